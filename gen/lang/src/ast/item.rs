//! Declarations.

use std::sync::Arc;

use super::expr::{Expr, TypeExpr, TypedName};
use super::name::Name;
use crate::span::Span;

#[derive(Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub span: Span,
    pub documentation: Arc<str>,
}

#[derive(Debug)]
pub enum ItemKind {
    Use(UsedFile),
    Module(Module),
    /// `None` is `on change`.
    Sample(Option<Expr>),
    Require {
        condition: Expr,
        message: String,
    },
    Enum(Enum),
    Input(Input),
    Const(Definition),
    /// An expression, or an instance of a module.
    Let(Definition),
    Reg(Box<Reg>),
    Queue(Box<Queue>),
    Fn(Function),
    Lanes(Lanes),
    /// With `signals`, it binds only the properties that read one of them.
    Assume {
        condition: Expr,
        signals: Vec<Expr>,
    },
    Runs(Runs),
    Property(Box<Property>),
}

impl ItemKind {
    pub fn name(&self) -> Option<&Name> {
        match self {
            ItemKind::Module(Module { name, .. })
            | ItemKind::Enum(Enum { name, .. })
            | ItemKind::Input(Input { name, .. })
            | ItemKind::Const(Definition { name, .. })
            | ItemKind::Let(Definition { name, .. })
            | ItemKind::Fn(Function { name, .. })
            | ItemKind::Lanes(Lanes { name, .. })
            | ItemKind::Runs(Runs { name, .. }) => Some(name),
            ItemKind::Reg(reg) => Some(&reg.register.name),
            ItemKind::Queue(queue) => Some(&queue.name),
            ItemKind::Property(property) => Some(&property.name),
            ItemKind::Use(_) | ItemKind::Sample(_) | ItemKind::Require { .. } | ItemKind::Assume { .. } => None,
        }
    }
}

#[derive(Debug)]
pub enum UsedFile {
    Path(Name),
    Library(Name),
}

#[derive(Debug)]
pub struct Module {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub items: Vec<Item>,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Name,
    pub is_constant: bool,
    pub ty: Option<TypeExpr>,
    pub default: Option<Expr>,
    pub span: Span,
    pub documentation: Arc<str>,
}

#[derive(Debug)]
pub struct Enum {
    pub name: Name,
    pub ty: Option<TypeExpr>,
    pub variants: Vec<(Name, Option<Expr>)>,
}

#[derive(Debug)]
pub struct Input {
    pub name: Name,
    pub ty: TypeExpr,
    pub default: Option<Arc<Expr>>,
    pub origin: Option<Origin>,
}

#[derive(Debug)]
pub enum Origin {
    Path(String),
    Time(i8),
    FirstEvent,
}

#[derive(Debug)]
pub struct Definition {
    pub name: Name,
    pub ty: Option<TypeExpr>,
    pub value: Expr,
    /// The `from "prefix"` of an instance.
    pub prefix: Option<Name>,
}

#[derive(Debug)]
pub struct Register {
    pub name: Name,
    pub ty: TypeExpr,
    pub start: Option<Expr>,
}

#[derive(Debug)]
pub struct Reg {
    pub register: Register,
    pub key: Option<Expr>,
    pub when: Option<Expr>,
    pub settles: Option<Expr>,
    pub capacity: Option<Expr>,
    pub next: Expr,
}

#[derive(Debug)]
pub struct Queue {
    pub name: Name,
    pub reset: Option<Expr>,
    pub depth: Option<Expr>,
    pub capacity: Option<Expr>,
    pub length: Option<Expr>,
    pub push: QueueEnd,
    pub fields: Vec<(Name, Expr)>,
    pub pop: QueueEnd,
}

#[derive(Debug)]
pub struct QueueEnd {
    pub when: Expr,
    pub key: Option<Expr>,
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub parameters: Vec<TypedName>,
    pub result: TypeExpr,
    pub body: Expr,
}

#[derive(Debug)]
pub struct Lanes {
    pub name: Name,
    pub count: Expr,
    pub fields: Vec<TypedName>,
}

#[derive(Debug)]
pub struct Runs {
    pub name: Name,
    pub cut: Cut,
    pub when: Option<Expr>,
    pub unless: Option<Expr>,
}

#[derive(Debug)]
pub enum Cut {
    Each,
    Every(Expr),
    Marked(Expr),
    Between { start: Expr, done: Expr, ignoring_restarts: bool },
}

#[derive(Debug)]
pub struct Property {
    pub name: Name,
    pub clauses: Clauses,
    pub body: PropertyBody,
}

#[derive(Debug, Default)]
pub struct Clauses {
    /// `if`: the constant that says whether the property is there at all.
    pub enabled: Option<Expr>,
    pub when: Option<Expr>,
    pub reset: Option<Expr>,
    pub assuming: Option<Expr>,
    pub capacity: Option<Expr>,
    pub length: Option<Expr>,
    pub window: Option<Expr>,
}

#[derive(Debug)]
pub enum PropertyBody {
    Formula(Expr),
    Automaton { registers: Vec<Register>, states: Vec<State> },
}

#[derive(Debug)]
pub struct State {
    pub name: Name,
    pub initial: bool,
    pub transitions: Vec<Transition>,
}

#[derive(Debug)]
pub struct Transition {
    pub guard: Expr,
    pub target: Name,
    /// `None` is `any`.
    pub assignments: Vec<(Name, Option<Expr>)>,
    pub span: Span,
}
