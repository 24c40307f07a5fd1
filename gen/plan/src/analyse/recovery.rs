//! Whether a property can go on after events were missed, and from when. Every verdict that it then gives must be true
//! of the whole stream, whatever those events were.

use rustc_hash::FxHashSet;
use twinwatch_lang::{Automaton, Body, Cut, Destination, Op, Property, SignalId, Spec, Term, TermId, Terms};

use crate::automaton::Goal;
use crate::history::History;
use crate::reads::{has_history, has_operator, signals_read};
use crate::rewrite::Rewrite;
use crate::store_plan::{DeclaredReads, Monitor, Recovery, Resumes, RunShape, RunStore, RunsPlan, StreamPlan};

pub fn recovery(spec: &mut Spec, histories: &[History], property: &Property, monitor: &Monitor) -> Option<Recovery> {
    // An assumption that fails unseen would make every later verdict rest on a wrong model.
    if property.assumes || !spec.assumptions.is_empty() || !reads_only_what_resets(spec, histories, property) {
        return None;
    }
    let mut conditions = Vec::from_iter([property.when, property.reset, property.assuming].into_iter().flatten());
    let (resumes, mut observed) = match monitor {
        Monitor::Stream(plan) => {
            let body = Property { when: None, reset: None, assuming: None, ..property.clone() };
            (on_stream(spec, property, plan)?, present_parts(&spec.terms, body.terms())?)
        }
        Monitor::Runs(plan) => {
            conditions.extend(spec.runs[plan.source.runs].conditions());
            (over_runs(spec, property, plan)?, signals_of_runs(spec, plan))
        }
    };
    observed.retain(|&term| has_history(spec, term));
    let reads_past = !observed.is_empty() || conditions.into_iter().any(|term| has_history(spec, term));
    Some(Recovery { resumes, observed, reads_past })
}

/// A store that nothing empties keeps a loss for ever.
fn reads_only_what_resets(spec: &Spec, histories: &[History], property: &Property) -> bool {
    let declared = DeclaredReads::of(spec, property);
    let read = spec.signals_read(property);
    let is_read = |history: &&History| history.signals().iter().any(|signal| read.contains(signal));
    declared.keyed_registers.is_empty()
        && declared.queues.iter().all(|&(queue, _)| spec.queues[queue].reset.is_some())
        && histories.iter().filter(is_read).all(|history| spec.terms.truth(history.reset()) != Some(false))
}

fn on_stream(spec: &Spec, property: &Property, plan: &StreamPlan) -> Option<Resumes> {
    let starts_anywhere = match &property.body {
        Body::Automaton(block) => always_starts_anew(&spec.terms, block),
        Body::Stream(formula) => {
            let verdicts =
                [(plan.can_be_violated, Goal::of(*formula)), (plan.can_be_satisfied, Goal::of(*formula).opposite())];
            verdicts.into_iter().all(|(is_possible, goal)| !is_possible || fails_with_any_suffix(&spec.terms, goal))
        }
        Body::Runs(_) => false,
    };
    if starts_anywhere { Some(Resumes::Afresh) } else { property.reset.map(|_| Resumes::AtReset) }
}

/// Whether a formula fails on every stream of which it fails on some suffix.
fn fails_with_any_suffix(terms: &Terms, goal: Goal) -> bool {
    let mut open = vec![goal];
    let mut seen = FxHashSet::default();
    while let Some(goal) = open.pop() {
        let Term { op, args } = &terms[goal.term];
        match op {
            _ if !seen.insert(goal) || terms.truth(goal.term).is_some() => {}
            Op::Always(None) if !goal.negated => {}
            Op::Eventually(None) if goal.negated => {}
            Op::Not => open.push(goal.with(args[0]).opposite()),
            Op::Implies => open.extend([goal.with(args[0]).opposite(), goal.with(args[1])]),
            Op::And | Op::Or | Op::Next(_) | Op::Quantified(..) => open.extend(args.iter().map(|&arg| goal.with(arg))),
            // What reads no event, such as which of two lanes is which, is the same for every suffix.
            _ if !terms.facts(goal.term).reads_stream && !has_operator(terms, goal.term, is_temporal) => {}
            _ => return false,
        }
    }
    true
}

fn is_temporal(op: &Op) -> bool {
    op.is_past() || op.is_future()
}

/// Whether some branch is in the initial state, as at the start, at every event.
fn always_starts_anew(terms: &Terms, block: &Automaton) -> bool {
    block.states.iter().enumerate().filter(|(_, state)| state.initial).all(|(index, state)| {
        state.transitions.iter().any(|transition| {
            let stays = transition.target == Destination::State(index) && transition.assignments.is_empty();
            stays && terms.truth(transition.guard) == Some(true)
        })
    })
}

/// The largest parts of some formulas that have one value at each event, unless one looks back at a bound value.
fn present_parts(terms: &Terms, mut open: Vec<TermId>) -> Option<Vec<TermId>> {
    let mut parts = Vec::new();
    let mut seen = FxHashSet::default();
    while let Some(term) = open.pop() {
        let is_closed = !terms.facts(term).future && terms.facts(term).variables.is_empty();
        let looks_back = terms[term].op.is_past();
        // A quantifier is dear to eliminate a second time, and is in doubt only if one of its parts is.
        let is_quantified = || has_operator(terms, term, |op| matches!(op, Op::Quantified(..)));
        if !seen.insert(term) {
            continue;
        } else if is_closed && (looks_back || !is_quantified()) {
            parts.push(term);
        } else if looks_back {
            return None;
        } else {
            open.extend(&terms[term].args);
        }
    }
    Some(parts)
}

fn over_runs(spec: &Spec, property: &Property, plan: &RunsPlan) -> Option<Resumes> {
    let runs = &spec.runs[plan.source.runs];
    let shape = RunShape::of(runs, &spec.terms);
    let search = &plan.search;
    if shape.is_single_event() && plan.durations.is_none() {
        // A run that is missed takes nothing from what the others prove, unless runs are counted or forgotten.
        return Some(match search.store {
            _ if property.reset.is_none() && search.window.is_none() => Resumes::WithItsRuns,
            RunStore::None | RunStore::Tables { .. } | RunStore::Window { .. } => Resumes::Afresh,
            RunStore::Pool(_) if search.window.is_some() => Resumes::Afresh,
            _ => Resumes::BetweenRuns,
        });
    }
    // After an overlap that nobody saw, each `done` might belong to an earlier `start`.
    let ends_are_seen = matches!(runs.cut, Cut::Between { .. }) || runs.unless.is_some() || shape.is_single_event();
    if ends_are_seen && !shape.can_overlap {
        Some(Resumes::BetweenRuns)
    } else {
        property.reset.map(|_| Resumes::AtReset)
    }
}

fn signals_of_runs(spec: &mut Spec, plan: &RunsPlan) -> Vec<TermId> {
    let signals = signals_read(spec, &[plan.source.formula]);
    let read =
        |signal: SignalId| spec.terms.leaf(Op::Signal(signal), spec.signals[signal.0].ty.range(), plan.source.span);
    signals.into_iter().map(read).collect()
}
