//! How many instances of each state can be active at once, and so what it takes to keep them.

use indexmap::IndexSet;
use num_traits::ToPrimitive;

use super::*;

/// Past this many pairs of edges, every state with registers is taken to have many instances.
const MOST_PAIRS: usize = 200_000;

impl Automaton {
    /// The way to keep a state that can have several instances.
    fn keeping_of_several(&self, index: usize, terms: &Terms) -> Keeping {
        let State { registers, timers, .. } = &self.states[index];
        let all = |kind: TimerKind| {
            registers.len() == 1 && !timers.is_empty() && timers.iter().all(|timer| timer.kind == kind)
        };
        if registers.is_empty() {
            return Keeping::One;
        } else if all(TimerKind::Deadline) {
            return Keeping::Oldest;
        } else if all(TimerKind::Duration) {
            return Keeping::Youngest;
        } else if !all(TimerKind::Delay { alone: true }) {
            return Keeping::Many;
        }
        let arriving = self.edges().filter(|(_, edge)| edge.to == Some(index));
        let ages = arriving.map(|(from, edge)| (from, terms.as_int(edge.values[0]).and_then(ToPrimitive::to_u64)));
        let entries: IndexSet<Option<u64>> =
            ages.filter(|&(from, age)| from != index || age.is_some()).map(|(_, age)| age).collect();
        match entries.first() {
            Some(&Some(age)) if entries.len() == 1 => Keeping::Line(age),
            _ => Keeping::Many,
        }
    }

    /// The states that can have two instances at once, found by following pairs of instances.
    fn crowded(&self, logic: &Logic, terms: &Terms, several: &[Keeping]) -> Vec<bool> {
        let reads_registers = |term: TermId| !terms.facts(term).variables.is_empty();
        // What two instances have in common is the event, and that neither has gone bad.
        let surviving = |state: &State| -> Vec<(Bdd, Bdd)> {
            let bad = state.guard_to(None);
            let guards = state.edges.iter().map(|edge| edge.guard.and_not(&bad));
            guards
                .map(|guard| (logic.exists(&guard, |it| reads_registers(it.left) || reads_registers(it.right)), guard))
                .collect()
        };
        let guards: Vec<Vec<(Bdd, Bdd)>> = self.states.iter().map(surviving).collect();
        let mut crowded = vec![false; self.states.len()];
        // Each entry is two states, and whether they are one and the same instance.
        let mut pairs: IndexSet<(usize, usize, bool)> =
            (0..self.states.len()).map(|state| (state, state, true)).collect();
        let (mut done, mut work) = (0, 0);
        while let Some(&(first, second, same)) = pairs.get_index(done) {
            done += 1;
            for (a, (a_event, a_guard)) in self.states[first].edges.iter().zip(&guards[first]) {
                for (b, (b_event, b_guard)) in self.states[second].edges.iter().zip(&guards[second]) {
                    let (Some(to_a), Some(to_b)) = (a.to, b.to) else { continue };
                    let merge = (to_a, &a.values) == (to_b, &b.values)
                        && (same || !a.values.iter().copied().any(reads_registers));
                    if merge || if same { a_guard.and(b_guard) } else { a_event.and(b_event) }.is_false() {
                        continue;
                    }
                    crowded[to_a] |= to_a == to_b;
                    if to_a != to_b || matches!(several[to_a], Keeping::Many | Keeping::Line(_)) {
                        pairs.insert((to_a.min(to_b), to_a.max(to_b), false));
                    }
                }
            }
            work += guards[first].len() * guards[second].len();
            if work > MOST_PAIRS {
                return vec![true; self.states.len()];
            }
        }
        crowded
    }

    /// Decides how each state is kept. A state that holds nothing but timers must not need a pool: the error is
    /// the operator to unroll instead.
    pub fn choose_keeping(&mut self, logic: &Logic, terms: &Terms) -> Result<(), TermId> {
        if self.states.iter().all(|state| state.registers.is_empty()) {
            return Ok(());
        }
        let several: Vec<Keeping> = (0..self.states.len()).map(|index| self.keeping_of_several(index, terms)).collect();
        let crowded = self.crowded(logic, terms, &several);
        for (index, state) in self.states.iter_mut().enumerate().filter(|&(index, _)| crowded[index]) {
            state.keeping = several[index];
            let only_timers =
                (0..state.registers.len()).all(|register| state.timers.iter().any(|timer| timer.register == register));
            if let Some(timer) = state.timers.iter().min_by_key(|timer| timer.limit)
                && state.keeping == Keeping::Many
                && only_timers
            {
                return Err(timer.operator);
            }
        }
        Ok(())
    }
}
