//! What expressions and names stand for while they are being checked.

use std::rc::Rc;
use std::sync::Arc;

use crate::notation::Enumeration;
use crate::op::{SignalId, VariableId};
use crate::program::ScopeId;
use crate::range::{Range, Type};
use crate::span::Span;
use crate::spec::Sampling;
use crate::term::TermId;

/// A checked expression, at one of its uses.
#[derive(Clone, Copy)]
pub struct Value {
    pub term: TermId,
    /// What `~`, slices, `concat` and `popcount` see. `None` for a bare number, which has no width of its own.
    pub ty: Option<Type>,
    pub kind: Kind,
    pub span: Span,
}

impl Value {
    pub fn number(term: TermId, ty: Option<Type>, span: Span) -> Value {
        Value { term, ty, kind: Kind::Number, span }
    }

    pub fn truth(term: TermId, span: Span) -> Value {
        Value::number(term, Some(Type::BOOL), span)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    /// Of the `enum` with this index.
    Enum(usize),
    Text,
}

/// A type as a declaration gives it.
#[derive(Clone)]
pub struct DeclaredType {
    pub bits: Type,
    /// An `enum` or a range takes fewer values than its bits can hold.
    pub range: Range,
    pub kind: Kind,
}

impl DeclaredType {
    pub fn of_bits(bits: Type) -> DeclaredType {
        DeclaredType { bits, range: bits.range(), kind: Kind::Number }
    }
}

/// What a declaration gives its name to.
#[derive(Clone)]
pub enum Meaning {
    /// A constant, an input or a `let`.
    Value(Value),
    Register(SignalId, Value, DeclaredType),
    Sampling(Sampling),
    Enum(Rc<EnumType>),
    Function(Rc<Signature>),
    Lanes(Rc<LaneSignals>),
    Runs(usize),
    Queue(Rc<QueueType>),
    Keyed(Rc<KeyedType>),
}

pub struct EnumType {
    pub names: Arc<Enumeration>,
    pub ty: DeclaredType,
}

pub struct Signature {
    pub parameters: Vec<(VariableId, DeclaredType)>,
    pub result: DeclaredType,
    pub body: TermId,
}

pub struct LaneSignals {
    pub fields: Vec<String>,
    /// For each lane, the signal of each field.
    pub signals: Vec<Vec<Value>>,
}

pub struct QueueType {
    pub index: usize,
    pub fields: Vec<Value>,
    /// How deep the terms that its reads depend on are.
    pub depth: u32,
}

pub struct KeyedType {
    pub index: usize,
    pub ty: DeclaredType,
    pub key: Value,
}

/// What an expression stands for, which need not be a value.
#[derive(Clone)]
pub struct Operand {
    pub subject: Subject,
    /// The run variable that its path starts with.
    pub run: Option<usize>,
    pub span: Span,
}

#[derive(Clone)]
pub enum Subject {
    Value(Value),
    Tuple(Vec<Operand>),
    /// The run variable with this number.
    Run(usize),
    Runs(usize),
    Lanes(Rc<LaneSignals>),
    /// The lane whose number is this value.
    Lane(Rc<LaneSignals>, Value),
    Instance(ScopeId),
    Enum(Rc<EnumType>),
    Queue(Rc<QueueType>),
    /// `oldest` of a queue with a key, which can only be compared with a constant.
    Oldest(Rc<QueueType>),
}

impl From<Value> for Operand {
    fn from(value: Value) -> Operand {
        Operand { subject: Subject::Value(value), run: None, span: value.span }
    }
}
