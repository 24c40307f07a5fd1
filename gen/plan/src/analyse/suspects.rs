//! Which stored runs can conflict with the open one at an event, judged by three events of each: this one, the one
//! before, and the first. The host looks those up, and need not follow the others.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use twinwatch_lang::{Definition, Op, Signal, SignalId, Span, Spec, TermId, Terms};

use crate::automaton::Automaton;
use crate::logic::{Dimension, Logic, bdd, sieve};
use crate::rewrite::{OPEN, Rewrite};
use crate::store_plan::{Moments, SuspectsPlan};

/// A larger automaton would have too many meshes.
const MOST_STATES: usize = 64;

/// The terms for the signals of runs that guards read, unless they read anything else.
fn run_leaves(terms: &Terms, guards: impl Iterator<Item = TermId>) -> Option<BTreeSet<TermId>> {
    let mut leaves = BTreeSet::new();
    for term in terms.under_all(guards) {
        match terms[term].op {
            Op::Of(..) => _ = leaves.insert(term),
            Op::Signal(_) => return None,
            ref op if op.is_past() => return None,
            _ => {}
        }
    }
    Some(leaves)
}

/// A made-up signal that stands for the one in `leaf` at an earlier event.
fn earlier_signal(spec: &mut Spec, leaf: TermId, name: &str) -> TermId {
    let range = spec.terms.range(leaf).clone();
    let definition = Definition::Planned(Vec::new());
    spec.signals.push(Signal { name: name.to_owned(), ty: range.smallest_type(), definition });
    spec.terms.leaf(Op::Of(OPEN, SignalId(spec.signals.len() - 1)), range, Span::default())
}

/// A condition on both runs, with each signal exchanged for the one that `moment` picks.
fn moved(terms: &mut Terms, guard: TermId, signals: &[Moments], moment: fn(&Moments) -> TermId) -> TermId {
    let mut replaced = FxHashMap::default();
    for (signal, role) in signals.iter().flat_map(|signal| [(signal, OPEN), (signal, 1)]) {
        replaced.insert(terms.with_roles(signal.now, &[role]), terms.with_roles(moment(signal), &[role]));
    }
    terms.substitute(guard, &mut replaced)
}

fn reachable(pair: &Automaton<TermId>, start: usize) -> BTreeSet<usize> {
    let mut reached = BTreeSet::from([start]);
    let mut open = vec![start];
    while let Some(state) = open.pop() {
        open.extend(pair.states[state].edges.iter().filter_map(|edge| edge.to).filter(|&to| reached.insert(to)));
    }
    reached
}

/// What a conflict after the first event asks of the three events. `bad` has the conflicts of each state.
fn later_conflict(terms: &mut Terms, pair: &Automaton<TermId>, bad: &[TermId], signals: &[Moments]) -> Option<TermId> {
    let mut logic = Logic::default();
    pair.terms().for_each(|guard| logic.announce(terms, guard));
    let any_bad = terms.any(bad.iter().copied());
    let any_bad = logic.bdd(terms, any_bad).ok()?;
    // That a check has held so far singles out no run, and would only take a place among the keys. An equality takes none,
    // and may be the premise too, as in `a.state == b.state -> next a.state == b.state`.
    let is_check = |dimension: &Dimension| {
        let ends = [0, dimension.regions() - 1];
        dimension.runs.count_ones() > 1 && ends.iter().any(|&end| bdd::overlap(&any_bad, &dimension.within(end)))
    };
    let checks = logic.support(&any_bad).into_iter().map(|index| &logic.dimensions[index]).filter(|it| is_check(it));
    let checks: Vec<[TermId; 2]> = checks.map(|dimension| [dimension.left, dimension.right]).collect();
    let mut earlier = |terms: &mut Terms, guards: Vec<TermId>, moment| {
        let any = terms.any(guards);
        let any = logic.bdd(terms, any).ok()?;
        let is_agreed = |it: &Dimension| it.equality().is_some_and(|equal| bdd::implies(&any, &it.within(equal)));
        let premise = logic.exists(&any, |it| checks.contains(&[it.left, it.right]) && !is_agreed(it));
        let premise = logic.term(terms, &premise);
        Some(moved(terms, premise, signals, moment))
    };
    let starts: Vec<(TermId, BTreeSet<usize>)> =
        pair.states[0].edges.iter().filter_map(|edge| Some((edge.guard, reachable(pair, edge.to?)))).collect();
    let mut conflicts = Vec::new();
    for (state, &now) in bad.iter().enumerate() {
        let entries = pair.edges().filter(|(_, edge)| edge.to == Some(state)).map(|(_, edge)| edge.guard);
        let previous = earlier(terms, entries.collect(), |signal| signal.previous)?;
        let openings = starts.iter().filter(|(_, reached)| reached.contains(&state)).map(|&(guard, _)| guard);
        let first = earlier(terms, openings.collect(), |signal| signal.first)?;
        conflicts.push(terms.all([now, previous, first]));
    }
    Some(terms.any(conflicts))
}

/// The sieves for the automaton of a pair, if they have any key.
pub fn plan(spec: &mut Spec, pair: &Automaton<TermId>) -> Option<SuspectsPlan> {
    (pair.states.len() <= MOST_STATES).then_some(())?;
    let leaves = run_leaves(&spec.terms, pair.terms())?;
    let leaves: BTreeSet<TermId> = leaves.into_iter().map(|leaf| spec.terms.local(leaf)).collect();
    let moments = |now: TermId| {
        let [previous, first] = ["previous", "first"].map(|name| earlier_signal(spec, now, name));
        Moments { now, previous, first }
    };
    let signals: Vec<Moments> = leaves.into_iter().map(moments).collect();
    let terms = &mut spec.terms;
    let bad: Vec<TermId> = pair.states.iter().map(|state| state.bad(terms)).collect();
    let later = later_conflict(terms, pair, &bad, &signals)?;
    let sieves = [bad[0], later].map(|condition| sieve(terms, condition));
    let is_of_use = !signals.is_empty() && sieves.iter().any(|it| it.keys().next().is_some());
    let [at_start, later] = sieves;
    is_of_use.then_some(SuspectsPlan { signals, at_start, later })
}
