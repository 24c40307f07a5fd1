//! How many instances of each state can be active at once, and so what it takes to keep them.

use indexmap::IndexSet;
use num_traits::ToPrimitive;
use twinwatch_lang::{TermId, Terms, VariableId};

use super::compiler::Compiler;
use super::model::{Automaton, Edge, Keeping, Order, State, TimerKind};
use super::order::choose_orders;
use crate::logic::{Bdd, Dimension, Logic, bdd};

/// Past this many pairs of edges, every state with registers is taken to have many instances.
const MOST_PAIRS: usize = 200_000;
/// The fuel for one of them.
const STEPS_PER_PAIR: usize = 100;

/// How two instances are related.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kinship {
    /// They are one and the same.
    Same,
    /// Both have a key, and it is the same.
    Twins,
    /// Anything else.
    Strangers,
}

/// When an edge is taken by an instance that does not go bad.
struct Taken {
    own: Bdd,
    /// As far as the event says.
    event: Bdd,
    /// As far as the event and the key of the target say.
    slice: Bdd,
    /// It leads to one instance at most.
    is_single: bool,
}

/// The way to keep a state that can have several instances with one key.
fn keeping_of_several(automaton: &Automaton, index: usize, terms: &Terms) -> Keeping {
    let State { orders, timers, key, .. } = &automaton.states[index];
    let waits = key.is_none()
        && !timers.is_empty()
        && timers.iter().all(|timer| timer.kind == TimerKind::Delay { alone: true });
    match orders[..] {
        [] => return Keeping::One,
        [Order::Greater | Order::Less] => return Keeping::Extreme,
        [Order::Neither] if waits => {}
        _ => return Keeping::Many,
    }
    let arriving = automaton.edges().filter(|(_, edge)| edge.to == Some(index));
    let ages = arriving.map(|(from, edge)| (from, terms.as_int(edge.values[0]).and_then(ToPrimitive::to_u64)));
    let entries: IndexSet<Option<u64>> =
        ages.filter(|&(from, age)| from != index || age.is_some()).map(|(_, age)| age).collect();
    match entries.first() {
        Some(&Some(age)) if entries.len() == 1 => Keeping::Line(age),
        _ => Keeping::Many,
    }
}

fn taken(state: &State, edge: &Edge, bad: &Bdd, logic: &Logic, terms: &Terms) -> Taken {
    let own = edge.guard.and_not(bad);
    let event = logic.for_some_values(terms, &own);
    let reads = |dimension: &Dimension| state.registers.iter().any(|&register| dimension.mentions(terms, register));
    let slice = edge.spread.as_ref().map_or(own.clone(), |spread| event.and(spread));
    let is_known = |variable: &VariableId| state.registers.contains(variable) || state.key == Some(*variable);
    let is_single = edge.values.iter().all(|&value| terms.facts(value).variables.iter().all(is_known));
    Taken { slice: logic.exists(&slice, reads), own, event, is_single }
}

/// The states that can have two instances with one key at once, found by following pairs of instances.
fn crowded_states(compiler: &Compiler, automaton: &Automaton, several: &[Keeping]) -> Vec<bool> {
    let (logic, terms) = (&*compiler.logic, &compiler.spec.terms);
    let taken = |state: &State| {
        let bad = state.surely_to(None);
        state.edges.iter().map(|edge| taken(state, edge, &bad, logic, terms)).collect()
    };
    let taken: Vec<Vec<Taken>> = automaton.states.iter().map(taken).collect();
    let mut crowded = vec![false; automaton.states.len()];
    let mut pairs: IndexSet<(usize, usize, Kinship)> =
        (0..automaton.states.len()).map(|state| (state, state, Kinship::Same)).collect();
    let mut done = 0;
    let mut work = 0;
    while let Some(&(first, second, kinship)) = pairs.get_index(done) {
        done += 1;
        for (a, a_taken) in automaton.states[first].edges.iter().zip(&taken[first]) {
            for (b, b_taken) in automaton.states[second].edges.iter().zip(&taken[second]) {
                let (Some(to_a), Some(to_b), same) = (a.to, b.to, kinship == Kinship::Same) else { continue };
                let [a_when, b_when] = [a_taken, b_taken].map(|taken| if same { &taken.own } else { &taken.event });
                if !bdd::overlap(a_when, b_when) {
                    continue;
                }
                let is_shared =
                    |&variable: &VariableId| kinship == Kinship::Twins && automaton.states[first].key == Some(variable);
                let alike = (to_a, &a.values) == (to_b, &b.values)
                    && if same {
                        a_taken.is_single
                    } else {
                        a.values.iter().all(|&value| terms.facts(value).variables.iter().all(is_shared))
                    };
                let keyed = [to_a, to_b].iter().all(|&to| automaton.states[to].key.is_some());
                let spreads = a.spread.is_some() || b.spread.is_some();
                let meet =
                    keyed && (spreads || kinship != Kinship::Strangers) && bdd::overlap(&a_taken.slice, &b_taken.slice);
                let apart = if keyed { spreads || kinship == Kinship::Strangers } else { !alike };
                for (kinship, _) in
                    [(Kinship::Twins, meet && !alike), (Kinship::Strangers, apart)].into_iter().filter(|case| case.1)
                {
                    let share_a_place = to_a == to_b && (kinship == Kinship::Twins || !keyed);
                    crowded[to_a] |= share_a_place;
                    if !share_a_place || matches!(several[to_a], Keeping::Many | Keeping::Line(_)) {
                        pairs.insert((to_a.min(to_b), to_a.max(to_b), kinship));
                    }
                }
            }
        }
        let edge_pairs = taken[first].len() * taken[second].len();
        work += edge_pairs;
        if work > MOST_PAIRS || compiler.fuel.burn(STEPS_PER_PAIR * edge_pairs).is_err() {
            return vec![true; automaton.states.len()];
        }
    }
    crowded
}

/// Decides how each state is kept. A state that holds nothing but timers must not need a pool: the error is
/// the operator to unroll instead.
pub fn choose_keeping(compiler: &Compiler, automaton: &mut Automaton) -> Result<(), TermId> {
    choose_keeping_around(compiler, automaton, &[])
}

/// Likewise, given that the states in `pooled` keep all their instances, and so may crowd those after them.
pub fn choose_keeping_around(compiler: &Compiler, automaton: &mut Automaton, pooled: &[usize]) -> Result<(), TermId> {
    let terms = &compiler.spec.terms;
    automaton.states.iter_mut().for_each(|state| (state.keeping, state.orders) = (Keeping::One, Vec::new()));
    if automaton.states.iter().all(|state| state.registers.is_empty()) {
        return Ok(());
    }
    choose_orders(automaton, compiler.logic, terms);
    let mut several: Vec<Keeping> =
        (0..automaton.states.len()).map(|index| keeping_of_several(automaton, index, terms)).collect();
    for &index in pooled {
        (several[index], automaton.states[index].keeping) = (Keeping::Many, Keeping::Many);
    }
    let crowded = crowded_states(compiler, automaton, &several);
    let is_open = |index: usize| crowded[index] && !pooled.contains(&index);
    for (index, state) in automaton.states.iter_mut().enumerate().filter(|&(index, _)| is_open(index)) {
        state.keeping = several[index];
        if let Some(timer) = state.timers.iter().min_by_key(|timer| timer.limit)
            && state.keeping == Keeping::Many
            && state.data().next().is_none()
        {
            return Err(timer.operator);
        }
    }
    Ok(())
}
