//! Making an automaton smaller.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use twinwatch_lang::TermId;

use super::model::{Automaton, Edge, State};
use crate::logic::{Bdd, bdd};

/// Guards are joined while that takes no more than twice their own nodes and this many. Past that, each further one
/// could double the size.
const SPARE_NODES: usize = 2000;

/// A state's edges with classes for their targets, those with the same effect joined.
type Signature = Vec<((Option<usize>, Vec<TermId>), Bdd)>;

/// The disjunction of some guards, in parts if it would be much larger than they are.
fn joined<'a>(guards: impl IntoIterator<Item = &'a Bdd>) -> Vec<Bdd> {
    let mut parts: Vec<Bdd> = Vec::new();
    let mut room = SPARE_NODES;
    for guard in guards {
        room += 2 * guard.size();
        match parts.last_mut().and_then(|last| Some((bdd::or_within(room, last, guard)?, last))) {
            Some((both, last)) => *last = both,
            None => {
                room = SPARE_NODES + 2 * guard.size();
                parts.push(guard.clone());
            }
        }
    }
    parts
}

fn predecessors(automaton: &Automaton) -> Vec<Vec<usize>> {
    let mut predecessors = vec![Vec::new(); automaton.states.len()];
    automaton
        .edges()
        .filter_map(|(from, edge)| Some((from, edge.to?)))
        .for_each(|(from, to)| predecessors[to].push(from));
    predecessors
}

/// For each state, whether a bad edge or an unmet state can be reached from it.
pub fn harmful_states(automaton: &Automaton) -> Vec<bool> {
    let predecessors = predecessors(automaton);
    let mut harmful = vec![false; automaton.states.len()];
    let is_at_risk = |state: &State| state.unmet || state.edges.iter().any(|edge| edge.to.is_none());
    let mut open: Vec<usize> =
        (0..automaton.states.len()).filter(|&state| is_at_risk(&automaton.states[state])).collect();
    while let Some(state) = open.pop() {
        if !std::mem::replace(&mut harmful[state], true) {
            open.extend(&predecessors[state]);
        }
    }
    harmful
}

/// Drops the edges to states that are not harmful.
pub fn without_harmless_states(mut automaton: Automaton) -> Automaton {
    let harmful = harmful_states(&automaton);
    automaton.states.iter_mut().for_each(|state| state.edges.retain(|edge| edge.to.is_none_or(|to| harmful[to])));
    minimised(automaton)
}

/// For each state, whether some state stays active after it whatever happens, until a bad edge is taken.
pub fn immortal_states(automaton: &Automaton) -> Vec<bool> {
    let predecessors = predecessors(automaton);
    let mut immortal = vec![true; automaton.states.len()];
    let mut open: Vec<usize> = (0..automaton.states.len()).collect();
    while let Some(state) = open.pop() {
        let lasting = automaton.states[state].edges.iter().filter(|edge| edge.to.is_none_or(|to| immortal[to]));
        if immortal[state] && !joined(lasting.map(|edge| &edge.guard)).iter().any(Bdd::is_true) {
            immortal[state] = false;
            open.extend(&predecessors[state]);
        }
    }
    immortal
}

fn signature(automaton: &Automaton, state: usize, classes: &[usize]) -> Signature {
    let mut effects: BTreeMap<_, Vec<&Bdd>> = BTreeMap::new();
    for Edge { guard, to, values, .. } in &automaton.states[state].edges {
        effects.entry((to.map(|to| classes[to]), values.clone())).or_default().push(guard);
    }
    let edges = effects.into_iter().map(|(effect, guards)| std::iter::repeat(effect).zip(joined(guards)));
    edges.flatten().collect()
}

/// For each state, its class of states that behave alike. Only states whose targets have moved are looked at again.
fn equivalence_classes(automaton: &Automaton) -> Vec<usize> {
    let mut kinds = FxHashMap::default();
    let kind = |state: &State| {
        let next = kinds.len();
        let timers = state.timers.iter().map(|timer| (timer.register, timer.kind, timer.limit));
        *kinds.entry((state.registers.clone(), timers.collect::<Vec<_>>(), state.unmet)).or_insert(next)
    };
    let mut classes: Vec<usize> = automaton.states.iter().map(kind).collect();
    let mut sizes = vec![0; kinds.len()];
    classes.iter().for_each(|&class| sizes[class] += 1);
    let predecessors = predecessors(automaton);
    let mut doubtful = (0..automaton.states.len()).collect::<Vec<usize>>();
    while !doubtful.is_empty() {
        let mut groups: IndexMap<(usize, Signature), Vec<usize>> = IndexMap::new();
        doubtful.drain(..).for_each(|state| {
            groups.entry((classes[state], signature(automaton, state, &classes))).or_default().push(state)
        });
        for ((class, _), members) in groups {
            // A doubtful state points into a new class, which no other member of its own does.
            if members.len() < sizes[class] {
                sizes[class] -= members.len();
                members.iter().for_each(|&state| classes[state] = sizes.len());
                sizes.push(members.len());
                doubtful.extend(members.iter().flat_map(|&state| &predecessors[state]));
            }
        }
        doubtful.sort_unstable();
        doubtful.dedup();
    }
    classes
}

/// Merges states that behave alike, and drops those that cannot be reached.
pub fn minimised(automaton: Automaton) -> Automaton {
    let classes = equivalence_classes(&automaton);
    let members: FxHashMap<usize, usize> =
        classes.iter().enumerate().rev().map(|(state, &class)| (class, state)).collect();
    let mut reached = indexmap::IndexSet::from([classes[0]]);
    let mut states = Vec::new();
    while let Some(class) = reached.get_index(states.len()) {
        let member = members[class];
        let edge = |((to, values), guard): ((Option<usize>, _), _)| {
            Edge::new(guard, to.map(|to| reached.insert_full(to).0), values)
        };
        let mut edges: Vec<Edge> = signature(&automaton, member, &classes).into_iter().map(edge).collect();
        edges.sort_by_key(|edge| edge.to);
        states.push(State { edges, ..automaton.states[member].clone() });
    }
    Automaton { states }
}
