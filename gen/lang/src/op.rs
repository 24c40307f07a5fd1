//! The operators of checked terms.

use num_bigint::BigInt;

use crate::range::Type;

/// An index into [`Spec::signals`](crate::Spec::signals).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SignalId(pub usize);

/// `forall` or `exists`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quantifier {
    /// For all.
    Forall,
    /// For some.
    Exists,
}

/// A bound variable: a parameter, a quantified or frozen value, or a register of an automaton.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub usize);

/// The events `low..=high` from now, forwards or backwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    /// The nearest event.
    pub low: u64,
    /// The farthest event.
    pub high: u64,
}

/// What a term does with its operands. Values are mathematical integers, and truth values are 0 and 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A constant.
    Int(BigInt),
    /// A signal at the current event.
    Signal(SignalId),
    /// A signal in the run that the n-th run variable stands for.
    Of(usize, SignalId),
    /// A bound variable.
    Variable(VariableId),
    /// Two run variables stand for the same run.
    SameRun(usize, usize),
    /// The first run came before the second.
    EarlierRun(usize, usize),
    /// The number of events in the run that the n-th run variable stands for. Until the run has ended, it is only known
    /// to be at least the number so far.
    Duration(usize),
    /// `!a`.
    Not,
    /// `a && b`.
    And,
    /// `a || b`.
    Or,
    /// `a -> b`.
    Implies,
    /// `a <-> b`.
    Iff,
    /// `if a then b else c`.
    If,
    /// `a == b`.
    Equal,
    /// `a < b`.
    Less,
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a / b`, rounded down; `b` is a positive constant.
    Div,
    /// What `a / b` leaves.
    Rem,
    /// `a >> b`, rounded down; `b` is not negative.
    ShiftRight,
    /// `a & b`, in two's complement.
    BitAnd,
    /// `a | b`.
    BitOr,
    /// `a ^ b`.
    BitXor,
    /// The lesser of `a` and `b`.
    Min,
    /// The greater of `a` and `b`.
    Max,
    /// The magnitude of `a`.
    Abs,
    /// The number of ones in `a`, which is not negative.
    Popcount,
    /// `a as T`.
    Wrap(Type),
    /// `a` above `b`, which has this many bits. Neither is negative.
    Concat(u32),
    /// The entry of this table at the index `a`. Only the planner makes these.
    Rom(std::sync::Arc<[u64]>),
    /// Whether `a` is known.
    Known,
    /// `a` at the last earlier event where `b` held, or 0.
    Prev,
    /// `a` held at some event of the bound, or ever.
    Once(Option<Bound>),
    /// `a since b`.
    Since,
    /// `a` holds this many events from now, if the run gets that far.
    Next(u64),
    /// `always a`.
    Always(Option<Bound>),
    /// `eventually a`.
    Eventually(Option<Bound>),
    /// `a until b`.
    Until,
    /// `a weak_until b`.
    WeakUntil,
    /// `a` holds for all, or some, values of the variable.
    Quantified(Quantifier, VariableId),
    /// `b` holds with the variable set to the value that `a` has now.
    Freeze(VariableId),
    /// A fixpoint. Its operands are the arguments for its parameters, and then its body.
    Fixpoint(Fixpoint),
    /// The enclosing fixpoint of this number again, with the operands as its arguments.
    Recur(usize),
}

/// The head of a fixpoint.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fixpoint {
    /// What [`Op::Recur`] calls it.
    pub number: usize,
    /// `max`, not `min`.
    pub greatest: bool,
    /// Its parameters.
    pub parameters: Vec<VariableId>,
}

impl Op {
    /// The truth of a connective, whose operands may be unknown. That of any other operator is unknown.
    pub fn connect(&self, mut operand: impl FnMut(usize) -> Option<bool>) -> Option<bool> {
        let not = |a: Option<bool>| a.map(|a| !a);
        let either =
            |a: Option<bool>, b: Option<bool>| if a == Some(true) || b == Some(true) { Some(true) } else { a.and(b) };
        match self {
            Op::Not => not(operand(0)),
            Op::Or => either(operand(0), operand(1)),
            Op::And => not(either(not(operand(0)), not(operand(1)))),
            Op::Implies => either(not(operand(0)), operand(1)),
            Op::Iff => Some(operand(0)? == operand(1)?),
            Op::If => match operand(0) {
                Some(condition) => operand(if condition { 1 } else { 2 }),
                None => operand(1).filter(|&then| operand(2) == Some(then)),
            },
            _ => None,
        }
    }

    /// Whether the operator speaks of later events.
    pub fn is_future(&self) -> bool {
        matches!(
            self,
            Op::Next(_)
                | Op::Always(_)
                | Op::Eventually(_)
                | Op::Until
                | Op::WeakUntil
                | Op::Fixpoint(_)
                | Op::Recur(_)
        )
    }

    /// Whether the operator speaks of earlier events.
    pub fn is_past(&self) -> bool {
        matches!(self, Op::Prev | Op::Once(_) | Op::Since)
    }

    /// The variables that the operator binds in its last operand.
    pub fn binds(&self) -> &[VariableId] {
        match self {
            Op::Quantified(_, variable) | Op::Freeze(variable) => std::slice::from_ref(variable),
            Op::Fixpoint(fixpoint) => &fixpoint.parameters,
            _ => &[],
        }
    }
}
