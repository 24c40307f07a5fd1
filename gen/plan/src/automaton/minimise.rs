//! Making an automaton smaller.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::*;

/// A state's edges with classes for their targets, those with the same effect joined.
type Signature = Vec<((Option<usize>, Vec<TermId>), Bdd)>;

impl Automaton {
    fn predecessors(&self) -> Vec<Vec<usize>> {
        let mut predecessors = vec![Vec::new(); self.states.len()];
        self.edges()
            .filter_map(|(from, edge)| Some((from, edge.to?)))
            .for_each(|(from, to)| predecessors[to].push(from));
        predecessors
    }

    /// For each state, whether a bad edge can be reached from it.
    pub fn harmful_states(&self) -> Vec<bool> {
        let predecessors = self.predecessors();
        let mut harmful = vec![false; self.states.len()];
        let mut open: Vec<usize> = self.edges().filter(|(_, edge)| edge.to.is_none()).map(|(from, _)| from).collect();
        while let Some(state) = open.pop() {
            if !std::mem::replace(&mut harmful[state], true) {
                open.extend(&predecessors[state]);
            }
        }
        harmful
    }

    /// Drops the edges to states from which no bad edge can be reached.
    pub fn without_harmless_states(mut self) -> Automaton {
        let harmful = self.harmful_states();
        self.states.iter_mut().for_each(|state| state.edges.retain(|edge| edge.to.is_none_or(|to| harmful[to])));
        self.minimised()
    }

    /// For each state, whether some state stays active after it whatever happens, until a bad edge is taken.
    pub fn immortal_states(&self) -> Vec<bool> {
        let predecessors = self.predecessors();
        let mut immortal = vec![true; self.states.len()];
        let mut open: Vec<usize> = (0..self.states.len()).collect();
        while let Some(state) = open.pop() {
            let lasting = self.states[state].edges.iter().filter(|edge| edge.to.is_none_or(|to| immortal[to]));
            if immortal[state] && !lasting.fold(logic::constant(false), |any, edge| any.or(&edge.guard)).is_true() {
                immortal[state] = false;
                open.extend(&predecessors[state]);
            }
        }
        immortal
    }

    fn signature(&self, state: usize, classes: &[usize]) -> Signature {
        let mut effects = std::collections::BTreeMap::new();
        for Edge { guard, to, values, .. } in &self.states[state].edges {
            let any =
                effects.entry((to.map(|to| classes[to]), values.clone())).or_insert_with(|| logic::constant(false));
            *any = any.or(guard);
        }
        effects.into_iter().collect()
    }

    /// For each state, its class of states that behave alike. Only states whose targets have moved are looked at again.
    fn classes(&self) -> Vec<usize> {
        let mut kinds = FxHashMap::default();
        let kind = |state: &State| {
            let (next, timers) =
                (kinds.len(), state.timers.iter().map(|timer| (timer.register, timer.kind, timer.limit)));
            *kinds.entry((state.registers.clone(), timers.collect::<Vec<_>>())).or_insert(next)
        };
        let mut classes: Vec<usize> = self.states.iter().map(kind).collect();
        let mut sizes = vec![0; kinds.len()];
        classes.iter().for_each(|&class| sizes[class] += 1);
        let (predecessors, mut doubtful) = (self.predecessors(), (0..self.states.len()).collect::<Vec<usize>>());
        while !doubtful.is_empty() {
            let mut groups: IndexMap<(usize, Signature), Vec<usize>> = IndexMap::new();
            doubtful.drain(..).for_each(|state| {
                groups.entry((classes[state], self.signature(state, &classes))).or_default().push(state)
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
    pub fn minimised(self) -> Automaton {
        let classes = self.classes();
        let members: FxHashMap<usize, usize> =
            classes.iter().enumerate().rev().map(|(state, &class)| (class, state)).collect();
        let mut reached = indexmap::IndexSet::from([classes[0]]);
        let mut states = Vec::new();
        while let Some(class) = reached.get_index(states.len()) {
            let member = members[class];
            let edge = |((to, values), guard): ((Option<usize>, _), _)| {
                Edge::new(guard, to.map(|to| reached.insert_full(to).0), values)
            };
            let mut edges: Vec<Edge> = self.signature(member, &classes).into_iter().map(edge).collect();
            edges.sort_by_key(|edge| edge.to);
            states.push(State { edges, ..self.states[member].clone() });
        }
        Automaton { states }
    }
}
