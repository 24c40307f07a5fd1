//! Checked expressions and formulas: one graph for the whole spec, in which equal terms are the same term.

use std::ops::Index;

use indexmap::IndexMap;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Quantifier, Range, SignalId, Span, Type};

/// A term in [`Terms`]. Operands have smaller ids than what uses them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TermId(u32);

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
    /// An input, `let` or `reg` at the current event.
    Signal(SignalId),
    /// A signal in the run that the n-th run variable stands for.
    Of(usize, SignalId),
    /// A bound variable.
    Variable(VariableId),
    /// Two run variables stand for the same run.
    SameRun(usize, usize),
    /// The first run came before the second.
    EarlierRun(usize, usize),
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
    /// Whether the operator speaks of later events.
    pub fn is_future(&self) -> bool {
        use Op::*;
        matches!(self, Next(_) | Always(_) | Eventually(_) | Until | WeakUntil | Fixpoint(_) | Recur(_))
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

/// An operator applied to operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    /// The operator.
    pub op: Op,
    /// Its operands.
    pub args: Vec<TermId>,
}

/// What is known of a term as a whole.
#[derive(Clone, Debug)]
pub struct Facts {
    /// The values that it can take.
    pub range: Range,
    /// Where it first stands in the source.
    pub span: Span,
    /// Whether it has a future operator.
    pub future: bool,
    /// Whether it reads the stream outside any run.
    pub reads_stream: bool,
    /// The run variables that it mentions, as a mask.
    pub runs: u32,
    /// Its free variables, in order.
    pub variables: Vec<VariableId>,
    /// The longest chain of operators in it.
    pub depth: u32,
}

/// The terms of a spec.
#[derive(Clone, Debug, Default)]
pub struct Terms(IndexMap<Term, Facts, FxBuildHasher>);

impl Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        self.0.get_index(id.0 as usize).expect("ids come from this graph").0
    }
}

impl Terms {
    /// What is known of a term.
    pub fn facts(&self, id: TermId) -> &Facts {
        &self.0[id.0 as usize]
    }

    /// The values that a term can take.
    pub fn range(&self, id: TermId) -> &Range {
        &self.facts(id).range
    }

    /// The value of a constant term.
    pub fn as_int(&self, id: TermId) -> Option<&BigInt> {
        match &self[id].op {
            Op::Int(value) => Some(value),
            _ => None,
        }
    }

    /// Whether a variable is free in a term.
    pub fn mentions(&self, id: TermId, variable: VariableId) -> bool {
        self.facts(id).variables.contains(&variable)
    }

    /// The term that reads a variable.
    pub fn variable(&mut self, variable: VariableId, range: Range) -> TermId {
        self.leaf(Op::Variable(variable), range, Span::default())
    }

    /// How many terms there are.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// A constant.
    pub fn int(&mut self, value: impl Into<BigInt>) -> TermId {
        let value = value.into();
        self.leaf(Op::Int(value.clone()), Range::only(value), Span::default())
    }

    /// A term with no operands, which takes values in `range`.
    pub fn leaf(&mut self, op: Op, range: Range, span: Span) -> TermId {
        self.intern(Term { op, args: Vec::new() }, range, span)
    }

    /// `op` applied to `args`. An operator of the present with constant operands becomes a constant.
    pub fn apply(&mut self, op: Op, args: &[TermId], span: Span) -> TermId {
        let range = self.range_of(&op, args);
        match range.single() {
            Some(value) if args.iter().all(|&arg| self.as_int(arg).is_some()) => self.int(value.clone()),
            _ => self.intern(Term { op, args: args.to_vec() }, range, span),
        }
    }

    /// `root` with each term that is a key of `replaced` exchanged for its value. The map is the cache too.
    pub fn substitute(&mut self, root: TermId, replaced: &mut FxHashMap<TermId, TermId>) -> TermId {
        if let Some(&done) = replaced.get(&root) {
            return done;
        }
        let Term { op, args } = self[root].clone();
        let new_args: Vec<TermId> = args.iter().map(|&arg| self.substitute(arg, replaced)).collect();
        let result = if new_args == args { root } else { self.apply(op, &new_args, self.facts(root).span) };
        replaced.insert(root, result);
        result
    }

    /// `root` and all the terms under it, operands first.
    pub fn under(&self, root: TermId) -> Vec<TermId> {
        let mut seen = std::collections::BTreeSet::from([root]);
        let mut open = vec![root];
        while let Some(term) = open.pop() {
            open.extend(self[term].args.iter().filter(|&&arg| seen.insert(arg)));
        }
        seen.into_iter().collect()
    }

    fn intern(&mut self, term: Term, range: Range, span: Span) -> TermId {
        if let Some(index) = self.0.get_index_of(&term) {
            return TermId(index as u32);
        }
        let mut facts = Facts {
            range,
            span,
            future: term.op.is_future(),
            reads_stream: matches!(term.op, Op::Signal(_)) || term.op.is_past(),
            runs: 0,
            variables: Vec::new(),
            depth: 1,
        };
        match term.op {
            Op::Of(run, _) => facts.runs = 1 << run,
            Op::SameRun(first, second) | Op::EarlierRun(first, second) => facts.runs = 1 << first | 1 << second,
            Op::Variable(variable) => facts.variables.push(variable),
            _ => {}
        }
        for (index, &arg) in term.args.iter().enumerate() {
            let operand = self.facts(arg);
            let bound = if index + 1 == term.args.len() { term.op.binds() } else { &[] };
            facts.future |= operand.future;
            facts.reads_stream |= operand.reads_stream;
            facts.runs |= operand.runs;
            facts.variables.extend(operand.variables.iter().filter(|variable| !bound.contains(variable)));
            facts.depth = facts.depth.max(operand.depth + 1);
        }
        facts.variables.sort();
        facts.variables.dedup();
        TermId(self.0.insert_full(term, facts).0 as u32)
    }

    /// Interval arithmetic. It is exact on constants, which makes it the constant folder too.
    fn range_of(&self, op: &Op, args: &[TermId]) -> Range {
        let arg = |index: usize| self.range(args[index]);
        let values: Option<Vec<&BigInt>> = args.iter().map(|&arg| self.as_int(arg)).collect();
        if let Some(value) = values.and_then(|values| fold(op, &values)) {
            return Range::only(value);
        }
        match op {
            Op::If => match self.as_int(args[0]) {
                Some(condition) => arg(if condition.is_zero() { 2 } else { 1 }).clone(),
                None => arg(1).union(arg(2)),
            },
            Op::Add => arg(0).corners(arg(1), |a, b| a + b),
            Op::Sub => arg(0).corners(arg(1), |a, b| a - b),
            Op::Mul => arg(0).corners(arg(1), |a, b| a * b),
            Op::Div => arg(0).corners(arg(1), |a, b| a.div_floor(b)),
            Op::ShiftRight => arg(0).corners(arg(1), |a, b| a >> b.to_u32().unwrap_or(u32::MAX)),
            Op::Min => arg(0).corners(arg(1), |a, b| a.min(b).clone()),
            Op::Max => arg(0).corners(arg(1), |a, b| a.max(b).clone()),
            Op::Concat(width) => arg(0).corners(arg(1), |a, b| (a << width) + b),
            Op::Rem => within_or_all(arg(0), Range::new(0, &arg(1).high - 1)),
            Op::Wrap(ty) => within_or_all(arg(0), ty.range()),
            Op::Abs => {
                let Range { low, high } = arg(0);
                Range::new(low.clone().max(-high).max(BigInt::zero()), low.abs().max(high.abs()))
            }
            Op::BitAnd | Op::BitOr | Op::BitXor => {
                let masks = [arg(0), arg(1)].into_iter().filter(|range| *op == Op::BitAnd && !range.low.is_negative());
                match masks.map(|range| &range.high).min() {
                    Some(high) => Range::new(0, high.clone()),
                    None => arg(0).union(arg(1)).smallest_type().range(),
                }
            }
            Op::Popcount => Range::new(0, arg(0).high.bits()),
            Op::Rom(table) => Range::new(0, table.iter().copied().max().unwrap_or(0)),
            Op::Prev => arg(0).union(&Range::new(0, 0)),
            _ => Type::BOOL.range(),
        }
    }
}

fn within_or_all(range: &Range, all: Range) -> Range {
    if all.contains(range) { range.clone() } else { all }
}

/// The value on constants of each operator whose interval rule is not exact there.
fn fold(op: &Op, values: &[&BigInt]) -> Option<BigInt> {
    Some(match (op, values) {
        (Op::Not, [a]) => a.is_zero().into(),
        (Op::And | Op::BitAnd, [a, b]) => *a & *b,
        (Op::Or | Op::BitOr, [a, b]) => *a | *b,
        (Op::BitXor, [a, b]) => *a ^ *b,
        (Op::Implies, [a, b]) => (a <= b).into(),
        (Op::Iff | Op::Equal, [a, b]) => (a == b).into(),
        (Op::Less, [a, b]) => (a < b).into(),
        (Op::Rem, [a, b]) => a.mod_floor(b),
        (Op::Wrap(ty), [a]) => ty.wrap(a),
        (Op::Popcount, [a]) => a.magnitude().count_ones().into(),
        (Op::Rom(table), [a]) => table.get(a.to_usize()?).copied()?.into(),
        (Op::Known, [_]) => 1.into(),
        _ => return None,
    })
}
