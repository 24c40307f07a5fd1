//! Checked expressions and formulas: one graph for the whole spec, in which equal terms are the same term.

use std::ops::Index;

use indexmap::IndexMap;
use num_bigint::BigInt;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::interval;
use crate::op::{Op, VariableId};
use crate::range::Range;
use crate::span::Span;

/// A term in [`Terms`]. Operands have smaller ids than what uses them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TermId(u32);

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
    /// Where it first stands in the source. [`Terms::span_within`] finds its other uses.
    pub span: Span,
    /// Whether it has a future operator.
    pub future: bool,
    /// The truth of a condition that its constants settle, such as `p && false`.
    pub settled: Option<bool>,
    /// Whether it reads the stream outside any run.
    pub reads_stream: bool,
    /// Whether it has the duration of a run.
    pub duration: bool,
    /// The run variables that it mentions, as a mask.
    pub runs: u32,
    /// Its free variables, in order.
    pub variables: Vec<VariableId>,
    /// The longest chain of operators in it.
    pub depth: u32,
}

/// The terms of a spec.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    graph: IndexMap<Term, Facts, FxBuildHasher>,
    /// Each place where the source has a term.
    uses: FxHashMap<TermId, Vec<Span>>,
}

impl Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        self.graph.get_index(id.0 as usize).expect("ids come from this graph").0
    }
}

impl Terms {
    /// What is known of a term.
    pub fn facts(&self, id: TermId) -> &Facts {
        &self.graph[id.0 as usize]
    }

    /// The values that a term can take.
    pub fn range(&self, id: TermId) -> &Range {
        &self.facts(id).range
    }

    /// The first use of a term inside `outer`, such as the span of a property.
    pub fn span_within(&self, id: TermId, outer: Span) -> Option<Span> {
        let first = Some(self.facts(id).span).filter(|&span| span != Span::default());
        first.iter().chain(self.uses.get(&id).into_iter().flatten()).copied().find(|&span| outer.contains(span))
    }

    pub(crate) fn note_use(&mut self, id: TermId, span: Span) {
        self.uses.entry(id).or_default().push(span);
    }

    /// Every term, operands first.
    pub fn ids(&self) -> impl Iterator<Item = TermId> + use<> {
        (0..self.graph.len() as u32).map(TermId)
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
        self.graph.len()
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
        self.under_all([root])
    }

    /// `roots` and all the terms under them, operands first.
    pub fn under_all(&self, roots: impl IntoIterator<Item = TermId>) -> Vec<TermId> {
        let mut seen = std::collections::BTreeSet::from_iter(roots);
        let mut open = Vec::from_iter(seen.iter().copied());
        while let Some(term) = open.pop() {
            open.extend(self[term].args.iter().filter(|&&arg| seen.insert(arg)));
        }
        seen.into_iter().collect()
    }

    fn intern(&mut self, term: Term, range: Range, span: Span) -> TermId {
        if let Some(index) = self.graph.get_index_of(&term) {
            return TermId(index as u32);
        }
        let mut facts = Facts {
            range,
            span,
            future: term.op.is_future(),
            settled: None,
            reads_stream: matches!(term.op, Op::Signal(_)) || term.op.is_past(),
            duration: matches!(term.op, Op::Duration(_)),
            runs: 0,
            variables: Vec::new(),
            depth: 1,
        };
        match term.op {
            Op::Of(run, _) | Op::Duration(run) => facts.runs = 1 << run,
            Op::SameRun(first, second) | Op::EarlierRun(first, second) => facts.runs = 1 << first | 1 << second,
            Op::Variable(variable) => facts.variables.push(variable),
            _ => {}
        }
        for (index, &arg) in term.args.iter().enumerate() {
            let operand = self.facts(arg);
            let bound = if index + 1 == term.args.len() { term.op.binds() } else { &[] };
            facts.future |= operand.future;
            facts.reads_stream |= operand.reads_stream;
            facts.duration |= operand.duration;
            facts.runs |= operand.runs;
            facts.variables.extend(operand.variables.iter().filter(|variable| !bound.contains(variable)));
            facts.depth = facts.depth.max(operand.depth + 1);
        }
        facts.settled = if facts.future { None } else { self.settled(&term) };
        facts.variables.sort();
        facts.variables.dedup();
        TermId(self.graph.insert_full(term, facts).0 as u32)
    }

    fn settled(&self, Term { op, args }: &Term) -> Option<bool> {
        match op {
            Op::Int(value) => Some(*value != BigInt::ZERO),
            Op::Quantified(..) | Op::Freeze(_) => self.facts(args[args.len() - 1]).settled,
            _ => op.connect(|index| self.facts(args[index]).settled),
        }
    }

    fn range_of(&self, op: &Op, args: &[TermId]) -> Range {
        let constants: Option<Vec<&BigInt>> = args.iter().map(|&arg| self.as_int(arg)).collect();
        match constants.and_then(|constants| interval::fold(op, &constants)) {
            Some(value) => Range::only(value),
            None => interval::range(op, &args.iter().map(|&arg| self.range(arg)).collect::<Vec<_>>()),
        }
    }
}
