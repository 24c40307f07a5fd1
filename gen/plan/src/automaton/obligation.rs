//! Obligations, and conjunctions of disjunctions of them.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use twinwatch_lang::{Op, Term, TermId, Terms};

use super::model::TimerKind;
use crate::limits::MAX_STATES;
use crate::logic::{Bdd, Fuel, TooLarge, bdd};
use crate::rewrite::Rewrite;

/// A formula or its negation, with a role for each of its run variables.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Goal {
    pub term: TermId,
    pub negated: bool,
    /// An index into the compiler's list of ways to give out roles.
    pub roles: usize,
}

impl Goal {
    /// A formula as it stands.
    pub fn of(term: TermId) -> Goal {
        Goal { term, negated: false, roles: 0 }
    }

    pub fn as_term(self, terms: &mut Terms) -> TermId {
        if self.negated { terms.not(self.term) } else { self.term }
    }

    pub fn with(self, term: TermId) -> Goal {
        Goal { term, ..self }
    }

    pub fn opposite(self) -> Goal {
        Goal { negated: !self.negated, ..self }
    }

    /// The same goal with no `!` at its top.
    pub fn bare(self, terms: &Terms) -> Goal {
        if terms[self.term].op == Op::Not { self.with(terms[self.term].args[0]).opposite().bare(terms) } else { self }
    }

    /// The operands of the conjunction, or the disjunction, that a goal is; the goal itself if it is none.
    pub fn operands(self, terms: &Terms, conjunction: bool) -> Vec<Goal> {
        let goal = self.bare(terms);
        let op = &terms[goal.term].op;
        let args = &terms[goal.term].args;
        let splits = matches!(op, Op::And | Op::Or | Op::Implies) && ((*op == Op::And) != goal.negated) == conjunction;
        if !(splits && terms.facts(goal.term).future) {
            return vec![goal];
        }
        let first = if *op == Op::Implies { goal.with(args[0]).opposite() } else { goal.with(args[0]) };
        [first, goal.with(args[1])].into_iter().flat_map(|operand| operand.operands(terms, conjunction)).collect()
    }

    /// Whether the goal's own operator fails when the run ends before it is met.
    pub fn is_strong(self, terms: &Terms) -> bool {
        matches!(terms[self.term].op, Op::Eventually(_) | Op::Until) != self.negated
    }

    /// Whether it has an `eventually` or an `until` that may have to be met.
    pub fn can_owe(self, terms: &Terms) -> bool {
        let mut open = vec![self];
        let mut seen = FxHashSet::default();
        while let Some(goal) = open.pop() {
            let Term { op, args } = &terms[goal.term];
            if !terms.facts(goal.term).future || !seen.insert(goal) {
                continue;
            }
            let is_strong = match op {
                Op::Always(_) | Op::Eventually(_) | Op::Until | Op::WeakUntil => goal.is_strong(terms),
                Op::Fixpoint(fixpoint) => fixpoint.greatest == goal.negated,
                _ => false,
            };
            if is_strong {
                return true;
            }
            for (index, &arg) in args.iter().enumerate() {
                let flips = index == 0 && matches!(op, Op::Not | Op::Implies);
                open.push(if flips { goal.with(arg).opposite() } else { goal.with(arg) });
                open.extend((*op == Op::Iff).then(|| goal.with(arg).opposite()));
            }
        }
        false
    }
}

/// The term of each fixpoint of a formula, by its number.
pub type Fixpoints = FxHashMap<usize, TermId>;

/// What formulas are if no event is left: `eventually`, `until` and going back to a `min` fail, `always`, `weak_until` and
/// going back to a `max` hold, and a condition is unknown unless its constants settle it.
struct NoEvents<'a> {
    terms: &'a Terms,
    fixpoints: &'a Fixpoints,
    is_stream: bool,
    known: FxHashMap<TermId, Option<bool>>,
}

impl NoEvents<'_> {
    fn truth(&mut self, term: TermId) -> Option<bool> {
        let terms = self.terms;
        if !terms.facts(term).future {
            return terms.facts(term).settled;
        } else if let Some(&truth) = self.known.get(&term) {
            return truth;
        }
        let Term { op, args } = &terms[term];
        let truth = match op {
            Op::Always(_) | Op::WeakUntil => Some(true),
            Op::Eventually(_) | Op::Until => Some(false),
            Op::Recur(number) => Some(matches!(&terms[self.fixpoints[number]].op, Op::Fixpoint(it) if it.greatest)),
            Op::Next(_) => self.at_next_event(args[0]),
            Op::Quantified(..) | Op::Freeze(_) | Op::Fixpoint(_) => self.truth(args[args.len() - 1]),
            _ => op.connect(|index| self.truth(args[index])),
        };
        self.known.insert(term, truth);
        truth
    }

    /// `next false` asks that a run ends, so it is no debt.
    fn at_next_event(&mut self, term: TermId) -> Option<bool> {
        self.truth(term).filter(|_| self.is_stream || self.terms.facts(term).future)
    }
}

/// The value of a variable or a timer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Argument {
    /// A constant that is part of the state.
    Fixed(TermId),
    /// A value for a register.
    Held(TermId),
}

impl Argument {
    pub fn term(self) -> TermId {
        let (Argument::Fixed(term) | Argument::Held(term)) = self;
        term
    }
}

/// How far a bounded operator has got.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Phase {
    /// Before the near end of its bound.
    Waiting,
    /// Between the ends.
    Within,
}

/// What must hold from an event on.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Obligation {
    pub goal: Goal,
    /// The values of the variables that the goal needs.
    pub arguments: Vec<Argument>,
    /// For a bounded operator that has begun: its phase, and the number of events that it has spent there.
    pub age: Option<(Phase, Argument)>,
    /// If it is all that is left of a bounded operator, what that is worth when no event follows.
    pub remainder: Option<bool>,
}

/// The age at which a phase of a bounded operator is over.
pub fn limit(op: &Op, phase: Phase) -> u64 {
    match (op, phase) {
        (Op::Next(count), Phase::Waiting) => *count,
        (Op::Always(Some(bound)) | Op::Eventually(Some(bound)), Phase::Waiting) => bound.low,
        (Op::Always(Some(bound)) | Op::Eventually(Some(bound)), Phase::Within) => bound.high - bound.low,
        _ => 0,
    }
}

impl Obligation {
    /// Its value if no event follows.
    pub fn at_the_end(&self, terms: &Terms, fixpoints: &Fixpoints, is_stream: bool) -> Option<bool> {
        let mut no_events = NoEvents { terms, fixpoints, is_stream, known: FxHashMap::default() };
        self.remainder.or_else(|| Some(no_events.at_next_event(self.goal.term)? != self.goal.negated))
    }

    /// Whether it opens others, event after event.
    pub fn spawns(&self, terms: &Terms) -> bool {
        let Term { op, args } = &terms[self.goal.term];
        match op {
            Op::Always(_) | Op::Eventually(_) => !self.goal.is_strong(terms),
            Op::Until | Op::WeakUntil => args.iter().any(|&arg| terms.facts(arg).future),
            op => matches!(op, Op::Fixpoint(_) | Op::Recur(_)),
        }
    }

    pub fn timer_kind(&self, terms: &Terms, alone: bool) -> TimerKind {
        match self.age {
            Some((Phase::Within, _)) if self.goal.is_strong(terms) => TimerKind::Deadline,
            Some((Phase::Within, _)) => TimerKind::Duration,
            _ => TimerKind::Delay { alone },
        }
    }

    /// Whether the two differ only in age, and this one asks more.
    fn asks_more_than(&self, other: &Obligation, terms: &Terms) -> bool {
        let (Some((Phase::Within, own)), Some((Phase::Within, others))) = (self.age, other.age) else { return false };
        // A constant age is fresh, so it is at most any that has been counted.
        let is_younger = |a: Argument, b: Argument| match (terms.as_int(a.term()), terms.as_int(b.term())) {
            (Some(a), Some(b)) => a < b,
            (a, b) => a.is_some() && b.is_none(),
        };
        let asks_more = if self.goal.is_strong(terms) { is_younger(others, own) } else { is_younger(own, others) };
        asks_more && (self.goal, &self.arguments) == (other.goal, &other.arguments)
    }
}

/// Obligations of which one must be met, in order. The empty clause cannot be.
pub type Clause = Vec<Obligation>;

/// What is owed after this event: each clause, if its guard holds now.
#[derive(Clone, Default)]
pub struct Owed(pub BTreeMap<Clause, Bdd>);

/// The fuel for copying, sorting and dropping one obligation of a clause.
const STEPS_PER_OBLIGATION: usize = 10;

/// Whether `guard` implies the disjunction of `parts`. That is never built: a case that no part has usually turns up at
/// once.
fn is_covered(guard: &Bdd, parts: &[&Bdd], fuel: &Fuel) -> Result<bool, TooLarge> {
    let mut rest = guard.clone();
    while let Some(case) = rest.sat_witness() {
        fuel.burn_for_nodes(rest.size() + parts.len())?;
        let Some(part) = parts.iter().find(|part| part.eval_in(&case)) else { return Ok(false) };
        fuel.burn_for_nodes(rest.size() + part.size())?;
        rest = bdd::and(&rest, &part.not())?;
    }
    Ok(true)
}

impl Owed {
    /// In units of fuel.
    pub fn steps_to_copy(&self) -> usize {
        self.0.iter().map(|(clause, guard)| STEPS_PER_OBLIGATION * (1 + clause.len()) + guard.size()).sum()
    }

    /// Nothing, provided that `condition` holds.
    pub fn now(condition: &Bdd) -> Owed {
        Owed([(Vec::new(), condition.not())].into_iter().filter(|(_, fails)| !fails.is_false()).collect())
    }

    pub fn later(obligation: Obligation) -> Owed {
        Owed([(vec![obligation], bdd::constant(true))].into())
    }

    fn add(&mut self, clause: Clause, guard: Bdd) -> Result<(), TooLarge> {
        if !guard.is_false() {
            let guard = self.0.get(&clause).map_or(Ok(guard.clone()), |other| bdd::or(other, &guard))?;
            self.0.insert(clause, guard);
        }
        if self.0.len() > MAX_STATES { Err(TooLarge) } else { Ok(()) }
    }

    pub fn and(mut self, other: Owed) -> Result<Owed, TooLarge> {
        other.0.into_iter().try_for_each(|(clause, guard)| self.add(clause, guard))?;
        Ok(self)
    }

    pub fn or(self, other: Owed, terms: &Terms, fuel: &Fuel) -> Result<Owed, TooLarge> {
        if self.0.len() * other.0.len() > 16 * MAX_STATES {
            return Err(TooLarge);
        }
        let mut product = Owed::default();
        for (left, left_guard) in &self.0 {
            for (right, right_guard) in &other.0 {
                let mut all: Clause = left.iter().chain(right).cloned().collect();
                all.sort();
                all.dedup();
                fuel.burn(STEPS_PER_OBLIGATION * all.len())?;
                fuel.burn_for_nodes(left_guard.size() + right_guard.size())?;
                let weakest = all.iter().filter(|one| !all.iter().any(|other| one.asks_more_than(other, terms)));
                product.add(weakest.cloned().collect(), bdd::and(left_guard, right_guard)?)?;
            }
        }
        product.without_implied(fuel)
    }

    /// The same, but only where `condition` holds.
    pub fn when(self, condition: &Bdd) -> Result<Owed, TooLarge> {
        let mut owed = Owed::default();
        self.0.into_iter().try_for_each(|(clause, guard)| owed.add(clause, bdd::and(&guard, condition)?))?;
        Ok(owed)
    }

    /// Drops each clause that is only ever owed along with a part of itself.
    pub fn without_implied(self, fuel: &Fuel) -> Result<Owed, TooLarge> {
        fuel.burn(self.steps_to_copy() + self.0.len().pow(2) / 16)?;
        // With the obligations numbered, a bit for each rules out most pairs at once.
        let mut numbers: IndexSet<&Obligation, FxBuildHasher> = IndexSet::default();
        let members: Vec<Vec<usize>> =
            self.0.keys().map(|clause| clause.iter().map(|one| numbers.insert_full(one).0).collect()).collect();
        let sketch = |members: &Vec<usize>| members.iter().fold(0u128, |bits, number| bits | 1 << (number % 128));
        let (sketches, guards): (Vec<u128>, Vec<&Bdd>) = members.iter().map(sketch).zip(self.0.values()).unzip();
        let mut kept = Owed::default();
        for (whole, (clause, guard)) in self.0.iter().enumerate() {
            let parts: Vec<&Bdd> = (0..sketches.len())
                .filter(|&part| sketches[part] & !sketches[whole] == 0 && part != whole)
                .filter(|&part| members[part].iter().all(|number| members[whole].contains(number)))
                .map(|part| guards[part])
                .collect();
            if parts.is_empty() || !is_covered(guard, &parts, fuel)? {
                kept.0.insert(clause.clone(), guard.clone());
            }
        }
        Ok(kept)
    }
}
