//! Formulas with three values. `None` is what an event not yet seen would decide.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use num_bigint::BigInt;
use num_traits::Zero;
use twinwatch_lang::{Bound, Op, Quantifier, Spec, Term, TermId, VariableId};

use crate::arithmetic::{self, Interval};
use crate::logic::{all, any, not};

/// A domain with more values than this is only compared for equality, so the values that occur and a few more will do.
const LARGEST_LISTED_DOMAIN: u32 = 256;
const SMALL_VALUES: u32 = 8;

/// The values of the bound variables, and the term of each fixpoint that has been entered.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Bindings {
    pub values: BTreeMap<VariableId, Option<BigInt>>,
    fixpoints: BTreeMap<usize, TermId>,
}

/// A run, as far as it has come.
#[derive(Clone, Default)]
pub struct Run {
    /// Its number since the last reset.
    pub number: usize,
    pub events: Vec<usize>,
    pub ended: bool,
}

/// What becomes of the positions that have not been seen.
#[derive(Clone, Copy, PartialEq)]
enum Rest {
    /// They may still come.
    Open,
    /// All runs have ended, so `next`, `always` and `weak_until` hold there, and `eventually` and `until` fail.
    Ended,
    /// They will not come. This asks what is still owed: as for `Ended`, but `next` looks through to its operand.
    Stopped,
}

/// What a formula is evaluated on: the events that a property has seen, or a tuple of runs.
pub struct Scene<'a> {
    spec: &'a Spec,
    /// The value of each signal at each event of the whole trace.
    signals: &'a [Vec<BigInt>],
    pub events: &'a [usize],
    runs: &'a [&'a Run],
    /// How many positions have been seen.
    length: usize,
    rest: Rest,
    known: RefCell<HashMap<(TermId, usize, Bindings), Option<bool>>>,
}

impl<'a> Scene<'a> {
    pub fn of_stream(spec: &'a Spec, signals: &'a [Vec<BigInt>], events: &'a [usize]) -> Self {
        Scene { spec, signals, events, runs: &[], length: events.len(), rest: Rest::Open, known: RefCell::default() }
    }

    pub fn of_tuple(spec: &'a Spec, signals: &'a [Vec<BigInt>], runs: &'a [&'a Run]) -> Self {
        let length = runs.iter().map(|run| run.events.len()).min().unwrap_or(0);
        let has_ended = runs.iter().all(|run| run.ended && run.events.len() == length);
        let rest = if has_ended { Rest::Ended } else { Rest::Open };
        Scene { spec, signals, events: &[], runs, length, rest, known: RefCell::default() }
    }

    /// A formula at the first position.
    pub fn holds(&self, formula: TermId) -> Option<bool> {
        self.truth(formula, 0, &Bindings::default())
    }

    /// Whether a formula would be false if nothing more came, because an `eventually`, an `until` or a `min` is not met.
    pub fn owes(&self, formula: TermId) -> bool {
        Scene { rest: Rest::Stopped, known: RefCell::default(), ..*self }.holds(formula) == Some(false)
    }

    /// What an operator makes of all that is never seen, if that is settled.
    fn unseen(&self, missing: bool) -> Option<bool> {
        (self.rest != Rest::Open).then_some(missing)
    }

    /// Whether a later position is sure to come, so that what holds whatever it brings holds there.
    fn looks_past_end(&self) -> bool {
        self.runs.is_empty() && self.rest == Rest::Open
    }

    /// A formula at a later position, which may be past the end. If the runs end before it, it counts as `missing`.
    fn later(&self, term: TermId, position: u64, bindings: &Bindings, missing: bool) -> Option<bool> {
        match position.min(self.length as u64) as usize {
            position if position < self.length || self.looks_past_end() => self.truth(term, position, bindings),
            _ => self.unseen(missing),
        }
    }

    pub fn truth(&self, term: TermId, position: usize, bindings: &Bindings) -> Option<bool> {
        if !self.spec.terms.facts(term).future {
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
        let terms = &self.spec.terms;
        let args = &terms[term].args;
        let here = position as u64;
        let end = self.length as u64;
        let arg = |index: usize| self.truth(args[index], position, bindings);
        let span = |Bound { low, high }: Bound| (here + low).min(end)..=(here + high).min(end);
        let unseen = |missing: bool| self.unseen(missing);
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
            // What both cases owe is owed, whatever the condition would have been.
            Op::If if self.rest == Rest::Stopped && arg(1) == arg(2) => arg(1),
            Op::If => arg(if arg(0)? { 1 } else { 2 }),
            Op::Next(count) if self.rest == Rest::Stopped => {
                // `next false` asks that a run ends, so it is no debt.
                let counts = here + count < end || self.runs.is_empty() || terms.facts(args[0]).future;
                self.truth(args[0], (here + count).min(end) as usize, bindings).filter(|_| counts)
            }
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
                let last = if self.looks_past_end() { self.length + 1 } else { self.length };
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
            Op::Recur(number) if position == self.length => {
                let is_greatest = matches!(&terms[bindings.fixpoints[&number]].op, Op::Fixpoint(head) if head.greatest);
                (self.rest == Rest::Stopped).then_some(is_greatest)
            }
            Op::Recur(number) => bind(bindings.fixpoints[&number]),
            ref op => unreachable!("{op:?} is no connective"),
        }
    }

    /// The values to try for a variable that is compared within `scopes`.
    pub fn domain(&self, variable: VariableId, scopes: &[TermId]) -> BTreeSet<BigInt> {
        let terms = &self.spec.terms;
        let range = &self.spec.variables[variable.0].range;
        let from_low = (0u32..).map(|offset| &range.low + offset).take_while(|value| *value <= range.high);
        let looks_back = |scope: TermId| {
            terms.under(scope).iter().any(|&term| terms[term].op.is_past() && terms.mentions(term, variable))
        };
        let is_present =
            |&scope: &TermId| !terms.facts(scope).future && terms[scope].op.binds() == [variable] && !looks_back(scope);
        if range.count() <= LARGEST_LISTED_DOMAIN.into() || scopes.iter().any(is_present) {
            return from_low.collect();
        }
        // A variable or a register that it meets holds a constant, a value of the stream, or a small one.
        let inputs = self.signals.iter().flatten().cloned().chain((0..SMALL_VALUES).map(BigInt::from));
        let closed = scopes
            .iter()
            .flat_map(|&scope| terms.under(scope))
            .filter(|&term| !terms.facts(term).future && terms.facts(term).variables.is_empty())
            .filter(|&term| !matches!(terms[term].op, Op::Quantified(..)));
        let computed = closed.flat_map(|term| {
            (0..self.length).filter_map(move |position| self.value(term, position, &Bindings::default()))
        });
        let occurring: BTreeSet<BigInt> =
            inputs.chain(computed).filter(|value| range.low <= *value && *value <= range.high).collect();
        let fresh: Vec<BigInt> = from_low.filter(|value| !occurring.contains(value)).take(2).collect();
        occurring.into_iter().chain(fresh).collect()
    }

    pub fn value(&self, term: TermId, position: usize, bindings: &Bindings) -> Option<BigInt> {
        let Term { op, args } = &self.spec.terms[term];
        let arg = |index: usize| self.value(args[index], position, bindings);
        let held = |index: usize, at: usize| self.truth(args[index], at, bindings) == Some(true);
        Some(match op {
            Op::Int(value) => value.clone(),
            Op::Variable(variable) => bindings.values[variable].clone()?,
            Op::Not | Op::And | Op::Or | Op::Implies | Op::Iff | Op::Quantified(..) | Op::Freeze(_) => {
                self.connective(term, position, bindings)?.into()
            }
            Op::If if position >= self.length && arg(1) == arg(2) => arg(1)?,
            Op::If => arg(if arg(0)?.is_zero() { 2 } else { 1 })?,
            _ if position >= self.length => return None,
            Op::Equal | Op::Less if self.spec.terms.facts(term).duration => {
                let [left, right] = [0, 1].map(|side| self.interval(args[side], position, bindings));
                arithmetic::compare(op, &left?, &right?)?.into()
            }
            Op::Signal(signal) => self.signals[self.events[position]][signal.0].clone(),
            Op::Of(run, signal) => self.signals[self.runs[*run].events[position]][signal.0].clone(),
            Op::SameRun(a, b) => (self.runs[*a].number == self.runs[*b].number).into(),
            Op::EarlierRun(a, b) => (self.runs[*a].number < self.runs[*b].number).into(),
            Op::Prev => (0..position)
                .rev()
                .find(|&at| held(1, at))
                .map_or(Some(BigInt::zero()), |at| self.value(args[0], at, bindings))?,
            Op::Once(bound) => {
                let is_within = |distance: u64| bound.is_none_or(|bound| (bound.low..=bound.high).contains(&distance));
                (0..=position).any(|at| is_within((position - at) as u64) && held(0, at)).into()
            }
            Op::Since => (0..=position).any(|at| held(1, at) && (at + 1..=position).all(|after| held(0, after))).into(),
            Op::Known => true.into(),
            _ => arithmetic::compute(op, &(0..args.len()).map(arg).collect::<Option<Vec<BigInt>>>()?),
        })
    }

    /// The values that a term may turn out to have. A run that has not ended is at least as long as it is so far.
    fn interval(&self, term: TermId, position: usize, bindings: &Bindings) -> Option<Interval> {
        let terms = &self.spec.terms;
        let Term { op, args } = &terms[term];
        match op {
            Op::Duration(run) => {
                let so_far = BigInt::from(self.runs[*run].events.len());
                let greatest = if self.runs[*run].ended { so_far.clone() } else { terms.range(term).high.clone() };
                Some(so_far..=greatest)
            }
            Op::Add | Op::Sub | Op::Mul | Op::Abs | Op::Min | Op::Max => {
                let operands = args.iter().map(|&arg| self.interval(arg, position, bindings));
                Some(arithmetic::spread(op, &operands.collect::<Option<Vec<Interval>>>()?))
            }
            _ => Some(match self.value(term, position, bindings) {
                Some(value) => value.clone()..=value,
                None => terms.range(term).low.clone()..=terms.range(term).high.clone(),
            }),
        }
    }
}
