//! Small deterministic automata, on which questions about a formula's meaning are easy.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;

use super::*;

const MOST_STATES: usize = 48;

impl Automaton {
    /// The minimal automaton that goes bad at the same events with at most one state active, if it is small.
    pub fn deterministic(&self) -> Option<Automaton> {
        if self.states.iter().any(|state| !state.registers.is_empty()) {
            return None;
        }
        let mut sets = IndexSet::from([BTreeSet::from([0])]);
        let mut states = Vec::new();
        while let Some(set) = sets.get_index(states.len()).cloned() {
            let mut guards = BTreeMap::from([(None, logic::constant(false))]);
            for edge in set.iter().flat_map(|&state| &self.states[state].edges) {
                let any = guards.entry(edge.to).or_insert_with(|| logic::constant(false));
                *any = logic::or(any, &edge.guard).ok()?;
            }
            let bad = guards[&None].clone();
            let mut cases = vec![(bad.not(), BTreeSet::new())];
            for (to, guard) in guards.iter().filter_map(|(to, guard)| Some(((*to)?, guard))) {
                let mut split = Vec::new();
                for (case, targets) in cases {
                    split.push((logic::and(&case, guard).ok()?, targets.iter().copied().chain([to]).collect()));
                    split.push((logic::and(&case, &guard.not()).ok()?, targets));
                }
                cases = split.into_iter().filter(|(case, _)| !case.is_false()).collect();
                if cases.len() > MOST_STATES {
                    return None;
                }
            }
            let onward = cases
                .into_iter()
                .filter(|(_, targets)| !targets.is_empty())
                .map(|(guard, targets)| (guard, Some(sets.insert_full(targets).0)));
            let edges = onward.chain([(bad, None)]).filter(|(guard, _)| !guard.is_false());
            let labels: Vec<&str> = set.iter().map(|&state| self.states[state].label.0.as_str()).collect();
            states.push(State::plain(
                labels.join("\nand "),
                edges.map(|(guard, to)| Edge::new(guard, to, Vec::new())).collect(),
            ));
            if sets.len() > MOST_STATES {
                return None;
            }
        }
        Some(Automaton { states }.without_harmless_states())
    }

    /// For a deterministic automaton in `state`, or in none: when it goes bad, and where it goes otherwise.
    pub fn moves(&self, state: Option<usize>) -> (Bdd, Vec<(Bdd, Option<usize>)>) {
        let Some(state) = state.map(|state| &self.states[state]) else {
            return (logic::constant(false), vec![(logic::constant(true), None)]);
        };
        let nowhere = state.edges.iter().fold(logic::constant(true), |rest, edge| rest.and_not(&edge.guard));
        let onward = state.edges.iter().filter(|edge| edge.to.is_some()).map(|edge| (edge.guard.clone(), edge.to));
        (state.guard_to(None), onward.chain([(nowhere, None)]).filter(|(guard, _)| !guard.is_false()).collect())
    }

    /// Whether two deterministic automata go bad at the same events.
    pub fn is_equivalent(&self, other: &Automaton) -> bool {
        let mut pairs = IndexSet::from([(Some(0), Some(0))]);
        let mut done = 0;
        while let Some(&(first, second)) = pairs.get_index(done) {
            done += 1;
            let ((bad, moves), (other_bad, other_moves)) = (self.moves(first), other.moves(second));
            if bad != other_bad {
                return false;
            }
            for (guard, to) in &moves {
                pairs.extend(
                    other_moves
                        .iter()
                        .filter(|(other, _)| !guard.and(other).is_false())
                        .map(|(_, other)| (*to, *other)),
                );
            }
        }
        true
    }
}
