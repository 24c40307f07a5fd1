//! The spec as it is written.

use num_bigint::BigInt;

use crate::{Quantifier, Span};

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ItemKind {
    Input { name: Name, ty: Name, origin: Option<Origin> },
    Const { name: Name, ty: Option<Name>, value: Expr },
    Let { name: Name, ty: Option<Name>, value: Expr },
    Reg { name: Name, ty: Name, start: Option<Expr>, next: Expr },
    Fn { name: Name, parameters: Vec<(Name, Name)>, result: Name, body: Expr },
    Lanes { name: Name, count: Expr, fields: Vec<(Name, Name)> },
    Assume(Expr),
    Runs { name: Name, cut: Cut, when: Option<Expr>, unless: Option<Expr> },
    Property { name: Name, clauses: Box<Clauses>, body: PropertyBody },
}

#[derive(Debug)]
pub enum Origin {
    Path(String),
    Time(i8),
    FirstEvent,
}

#[derive(Debug)]
pub enum Cut {
    Each,
    Every(Expr),
    Marked(Expr),
    Between { start: Expr, done: Expr, ignoring_restarts: bool },
}

#[derive(Debug, Default)]
pub struct Clauses {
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
pub struct Register {
    pub name: Name,
    pub ty: Name,
    pub start: Option<Expr>,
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

#[derive(Debug)]
pub struct Expr {
    pub kind: Box<ExprKind>,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Int(BigInt),
    Bool(bool),
    Name(Name),
    /// Parentheses around one expression, or a tuple.
    Group(Vec<Expr>),
    Field(Expr, Name),
    /// `x[high:low]`, or `x[high]`.
    Index(Expr, Expr, Option<Expr>),
    Call(Name, Vec<Expr>),
    Prev {
        count: Option<Expr>,
        value: Expr,
        when: Option<Expr>,
    },
    Unary(Unary, Expr),
    Cast(Expr, Name),
    Binary(Binary, Expr, Expr),
    InRange(Expr, Interval),
    If(Expr, Expr, Expr),
    Prefix(Prefix, Expr),
    Quantified {
        quantifier: Quantifier,
        names: Vec<Name>,
        domain: Domain,
        body: Expr,
    },
    Freeze {
        name: Name,
        value: Expr,
        body: Expr,
    },
    Fixpoint {
        greatest: bool,
        name: Name,
        parameters: Vec<(Name, Name, Expr)>,
        body: Expr,
    },
}

#[derive(Debug)]
pub struct Interval {
    pub low: Expr,
    pub high: Expr,
}

#[derive(Debug)]
pub enum Domain {
    /// Runs, lanes or a type.
    Named(Name),
    Interval(Interval),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Flip,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Mul,
    Div,
    Rem,
    Add,
    Sub,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitXor,
    BitOr,
    Compare(Comparison),
    Until,
    WeakUntil,
    Since,
    And,
    Or,
    Implies,
    Iff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// The prefix temporal operators.
#[derive(Debug)]
pub enum Prefix {
    Initially,
    Next(Option<Expr>),
    Always(Option<Interval>),
    Never(Option<Interval>),
    Eventually(Option<Interval>),
    Once(Option<Interval>),
    Historically(Option<Interval>),
    /// `[g]`.
    Necessity(Expr),
    /// `<g>`.
    Possibility(Expr),
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        Expr { kind: Box::new(kind), span }
    }

    /// The expression without the parentheses around it.
    pub fn bare(&self) -> &Expr {
        match &*self.kind {
            ExprKind::Group(members) if members.len() == 1 => members[0].bare(),
            _ => self,
        }
    }
}
