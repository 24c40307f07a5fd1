//! Small deterministic automata, on which questions about a formula's meaning are easy.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::minimise::without_harmless_states;
use super::model::{Automaton, Edge, State};
use crate::logic::{Bdd, bdd};

/// What is asked of a pair's automaton takes up to the cube of its states.
pub const FEW_STATES: usize = 48;
const MOST_CASES: usize = 48;

/// The minimal automaton that goes bad at the same events with at most one state active, if it has at most so many.
pub fn determinised(automaton: &Automaton, most_states: usize) -> Option<Automaton> {
    if automaton.states.iter().any(|state| !state.registers.is_empty()) {
        return None;
    }
    let mut sets = IndexSet::from([BTreeSet::from([0])]);
    let mut states = Vec::new();
    while let Some(set) = sets.get_index(states.len()).cloned() {
        let mut guards = BTreeMap::from([(None, bdd::constant(false))]);
        for edge in set.iter().flat_map(|&state| &automaton.states[state].edges) {
            let any = guards.entry(edge.to).or_insert_with(|| bdd::constant(false));
            *any = bdd::or(any, &edge.guard).ok()?;
        }
        let bad = guards[&None].clone();
        let mut cases = vec![(bad.not(), BTreeSet::new())];
        for (to, guard) in guards.iter().filter_map(|(to, guard)| Some(((*to)?, guard))) {
            let mut split = Vec::new();
            for (case, targets) in cases {
                split.push((bdd::and(&case, guard).ok()?, targets.iter().copied().chain([to]).collect()));
                split.push((bdd::and(&case, &guard.not()).ok()?, targets));
            }
            cases = split.into_iter().filter(|(case, _)| !case.is_false()).collect();
            if cases.len() > MOST_CASES {
                return None;
            }
        }
        let onward = cases
            .into_iter()
            .filter(|(_, targets)| !targets.is_empty())
            .map(|(guard, targets)| (guard, Some(sets.insert_full(targets).0)));
        let edges = onward.chain([(bad, None)]).filter(|(guard, _)| !guard.is_false());
        let labels: Vec<&str> = set.iter().map(|&state| automaton.states[state].label.0.as_str()).collect();
        let edges = edges.map(|(guard, to)| Edge::new(guard, to, Vec::new())).collect();
        let unmet = set.iter().any(|&state| automaton.states[state].unmet);
        states.push(State { unmet, ..State::plain(labels.join("\nand "), edges) });
        if sets.len() > most_states {
            return None;
        }
    }
    Some(without_harmless_states(Automaton { states }))
}

/// For a deterministic automaton in `state`, or in none: when it goes bad, and where it goes otherwise.
pub fn moves(automaton: &Automaton, state: Option<usize>) -> (Bdd, Vec<(Bdd, Option<usize>)>) {
    let Some(state) = state.map(|state| &automaton.states[state]) else {
        return (bdd::constant(false), vec![(bdd::constant(true), None)]);
    };
    let nowhere = state.edges.iter().fold(bdd::constant(true), |rest, edge| rest.and_not(&edge.guard));
    let onward = state.edges.iter().filter(|edge| edge.to.is_some()).map(|edge| (edge.guard.clone(), edge.to));
    (state.guard_to(None), onward.chain([(nowhere, None)]).filter(|(guard, _)| !guard.is_false()).collect())
}

/// Whether two deterministic automata go bad at the same events.
pub fn are_equivalent(automaton: &Automaton, other: &Automaton) -> bool {
    let mut pairs = IndexSet::from([(Some(0), Some(0))]);
    let mut done = 0;
    while let Some(&(first, second)) = pairs.get_index(done) {
        done += 1;
        let (bad, own_moves) = moves(automaton, first);
        let (other_bad, other_moves) = moves(other, second);
        if bad != other_bad {
            return false;
        }
        for (guard, to) in &own_moves {
            pairs.extend(
                other_moves.iter().filter(|(other, _)| bdd::overlap(guard, other)).map(|(_, other)| (*to, *other)),
            );
        }
    }
    true
}
