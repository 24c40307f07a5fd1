//! Formulas with three values. `None` is what an event not yet seen would decide.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive, Zero};
use twinwatch_lang::{Bound, Op, Quantifier, TermId, VariableId};

use crate::Stream;
use crate::runs::Run;

/// A domain with more values than this is only compared for equality, so the values that occur and a few more will do.
const LARGEST_LISTED_DOMAIN: u32 = 256;
const SMALL_VALUES: u32 = 8;

/// The values of the bound variables, and the term of each fixpoint that has been entered.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Bindings {
    pub values: BTreeMap<VariableId, Option<BigInt>>,
    fixpoints: BTreeMap<usize, TermId>,
}

/// What a formula is evaluated on: the events that a property has seen, or a tuple of runs.
pub struct Scene<'a> {
    pub stream: &'a Stream<'a>,
    pub events: &'a [usize],
    /// Each run with its number.
    runs: &'a [(usize, &'a Run)],
    /// How many positions have been seen.
    length: usize,
    /// Whether all runs end there.
    ended: bool,
    known: RefCell<HashMap<(TermId, usize, Bindings), Option<bool>>>,
}

fn not(value: Option<bool>) -> Option<bool> {
    value.map(|value| !value)
}

fn any(values: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(false);
    for value in values {
        match value {
            Some(true) => return value,
            Some(false) => {}
            None => result = None,
        }
    }
    result
}

fn all(values: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    not(any(values.into_iter().map(not)))
}

impl<'a> Scene<'a> {
    pub fn of_stream(stream: &'a Stream, events: &'a [usize]) -> Self {
        Scene { stream, events, runs: &[], length: events.len(), ended: false, known: RefCell::default() }
    }

    pub fn of_tuple(stream: &'a Stream, runs: &'a [(usize, &'a Run)]) -> Self {
        let length = runs.iter().map(|(_, run)| run.events.len()).min().unwrap_or(0);
        let ended = runs.iter().all(|(_, run)| run.ended && run.events.len() == length);
        Scene { stream, events: &[], runs, length, ended, known: RefCell::default() }
    }

    /// A formula at a later position, which may be past the end. If the runs end before it, it counts as `missing`.
    fn later(&self, term: TermId, position: u64, bindings: &Bindings, missing: bool) -> Option<bool> {
        match position.min(self.length as u64) as usize {
            position if position < self.length || self.runs.is_empty() => self.truth(term, position, bindings),
            _ => self.ended.then_some(missing),
        }
    }

    pub fn truth(&self, term: TermId, position: usize, bindings: &Bindings) -> Option<bool> {
        if !self.stream.spec.terms.facts(term).future {
            return self.value(term, position, bindings).map(|value| !value.is_zero());
        }
        let key = (term, position, bindings.clone());
        if let Some(&truth) = self.known.borrow().get(&key) {
            return truth;
        }
        let truth = self.connective(term, position, bindings);
        self.known.borrow_mut().insert(key, truth);
        truth
    }

    fn connective(&self, term: TermId, position: usize, bindings: &Bindings) -> Option<bool> {
        let terms = &self.stream.spec.terms;
        let (args, here, end) = (&terms[term].args, position as u64, self.length as u64);
        let arg = |index: usize| self.truth(args[index], position, bindings);
        let span = |Bound { low, high }: Bound| (here + low).min(end)..=(here + high).min(end);
        let unseen = |missing: bool| self.ended.then_some(missing);
        let bind = |binder: TermId| {
            let mut inner = bindings.clone();
            inner.values.extend(
                terms[binder]
                    .op
                    .binds()
                    .iter()
                    .zip(args)
                    .map(|(&variable, &arg)| (variable, self.value(arg, position, bindings))),
            );
            if let Op::Fixpoint(fixpoint) = &terms[binder].op {
                inner.fixpoints.insert(fixpoint.number, binder);
            }
            self.truth(terms[binder].args[terms[binder].args.len() - 1], position, &inner)
        };
        match terms[term].op {
            Op::Not => not(arg(0)),
            Op::And => all((0..2).map(arg)),
            Op::Or => any((0..2).map(arg)),
            Op::Implies => any([not(arg(0)), arg(1)]),
            Op::Iff => Some(arg(0)? == arg(1)?),
            Op::If => arg(if arg(0)? { 1 } else { 2 }),
            Op::Next(count) => self.later(args[0], here + count, bindings, true),
            Op::Always(Some(bound)) => all(span(bound).map(|at| self.later(args[0], at, bindings, true))),
            Op::Eventually(Some(bound)) => any(span(bound).map(|at| self.later(args[0], at, bindings, false))),
            Op::Always(None) => {
                all((here..=end).map(|at| self.later(args[0], at, bindings, true)).chain([unseen(true)]))
            }
            Op::Eventually(None) => {
                any((here..=end).map(|at| self.later(args[0], at, bindings, false)).chain([unseen(false)]))
            }
            ref op @ (Op::Until | Op::WeakUntil) => {
                let last = if self.runs.is_empty() { self.length + 1 } else { self.length };
                (position..last).rev().fold(unseen(*op == Op::WeakUntil), |rest, at| {
                    any([self.truth(args[1], at, bindings), all([self.truth(args[0], at, bindings), rest])])
                })
            }
            Op::Quantified(quantifier, variable) => {
                let instances = self.domain(variable, &[term]).into_iter().map(|value| {
                    let mut inner = bindings.clone();
                    inner.values.insert(variable, Some(value));
                    self.truth(args[0], position, &inner)
                });
                if quantifier == Quantifier::Forall { all(instances) } else { any(instances) }
            }
            Op::Freeze(_) | Op::Fixpoint(_) => bind(term),
            Op::Recur(_) if position == self.length => None,
            Op::Recur(number) => bind(bindings.fixpoints[&number]),
            ref op => unreachable!("{op:?} is no connective"),
        }
    }

    /// The values to try for a variable that is compared within `scopes`.
    pub fn domain(&self, variable: VariableId, scopes: &[TermId]) -> BTreeSet<BigInt> {
        let (terms, range) = (&self.stream.spec.terms, &self.stream.spec.variables[variable.0].range);
        let from_low = (0u32..).map(|offset| &range.low + offset).take_while(|value| *value <= range.high);
        let is_present = |&scope: &TermId| !terms.facts(scope).future && terms[scope].op.binds() == [variable];
        if range.count() <= LARGEST_LISTED_DOMAIN.into() || scopes.iter().any(is_present) {
            return from_low.collect();
        }
        // A variable or a register that it meets holds a constant, a value of the stream, or a small one.
        let inputs = self.stream.inputs.iter().flatten().cloned().chain((0..SMALL_VALUES).map(BigInt::from));
        let closed = scopes
            .iter()
            .flat_map(|&scope| terms.under(scope))
            .filter(|&term| !terms.facts(term).future && terms.facts(term).variables.is_empty());
        let computed = closed.flat_map(|term| {
            (0..self.length).filter_map(move |position| self.value(term, position, &Bindings::default()))
        });
        let occurring: BTreeSet<BigInt> =
            inputs.chain(computed).filter(|value| range.low <= *value && *value <= range.high).collect();
        let fresh: Vec<BigInt> = from_low.filter(|value| !occurring.contains(value)).take(2).collect();
        occurring.into_iter().chain(fresh).collect()
    }

    pub fn value(&self, term: TermId, position: usize, bindings: &Bindings) -> Option<BigInt> {
        let twinwatch_lang::Term { op, args } = &self.stream.spec.terms[term];
        let arg = |index: usize| self.value(args[index], position, bindings);
        let held = |index: usize, at: usize| self.truth(args[index], at, bindings) == Some(true);
        Some(match op {
            Op::Int(value) => value.clone(),
            Op::Variable(variable) => bindings.values[variable].clone()?,
            Op::Not | Op::And | Op::Or | Op::Implies | Op::Iff | Op::Quantified(..) | Op::Freeze(_) => {
                self.connective(term, position, bindings)?.into()
            }
            Op::If => arg(if arg(0)?.is_zero() { 2 } else { 1 })?,
            _ if position >= self.length => return None,
            Op::Signal(signal) => self.stream.signal(*signal, self.events[position]),
            Op::Of(run, signal) => self.stream.signal(*signal, self.runs[*run].1.events[position]),
            Op::SameRun(a, b) => (self.runs[*a].0 == self.runs[*b].0).into(),
            Op::EarlierRun(a, b) => (self.runs[*a].0 < self.runs[*b].0).into(),
            Op::Prev => (0..position)
                .rev()
                .find(|&at| held(1, at))
                .map_or(Some(BigInt::zero()), |at| self.value(args[0], at, bindings))?,
            Op::Once(bound) => {
                let is_within = |distance: u64| bound.is_none_or(|bound| (bound.low..=bound.high).contains(&distance));
                (0..=position).any(|at| is_within((position - at) as u64) && held(0, at)).into()
            }
            Op::Since => (0..=position).any(|at| held(1, at) && (at + 1..=position).all(|after| held(0, after))).into(),
            Op::Known => BigInt::one(),
            Op::Equal => (arg(0)? == arg(1)?).into(),
            Op::Less => (arg(0)? < arg(1)?).into(),
            Op::Add => arg(0)? + arg(1)?,
            Op::Sub => arg(0)? - arg(1)?,
            Op::Mul => arg(0)? * arg(1)?,
            Op::Div => arg(0)?.div_floor(&arg(1)?),
            Op::Rem => arg(0)?.mod_floor(&arg(1)?),
            Op::ShiftRight => arg(0)? >> arg(1)?.to_u32().unwrap_or(u32::MAX),
            Op::BitAnd => arg(0)? & arg(1)?,
            Op::BitOr => arg(0)? | arg(1)?,
            Op::BitXor => arg(0)? ^ arg(1)?,
            Op::Min => arg(0)?.min(arg(1)?),
            Op::Max => arg(0)?.max(arg(1)?),
            Op::Abs => arg(0)?.abs(),
            Op::Popcount => arg(0)?.magnitude().count_ones().into(),
            Op::Concat(width) => arg(0)? * (BigInt::one() << *width) + arg(1)?,
            Op::Wrap(ty) => (arg(0)? - ty.range().low).mod_floor(&ty.range().count()) + ty.range().low,
            _ => unreachable!("{op:?} has no value at one event"),
        })
    }
}
