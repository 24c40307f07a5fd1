//! Dominance between two instances of one state: for each register, which of two values asks more of the future.

use twinwatch_lang::{Op, Terms, VariableId};

use super::model::{Automaton, Edge, Order, State, TimerKind};
use crate::logic::{Logic, is_monotone};

/// For each register of each state, whether moving its value upwards, or downwards, can only bring the bad end nearer.
fn monotone_registers(automaton: &Automaton, logic: &Logic, terms: &Terms, upwards: bool) -> Vec<Vec<bool>> {
    let by_guards = |state: &State| -> Vec<bool> {
        let bad = state.surely_to(None);
        let monotone = |(index, &register): (usize, &VariableId)| {
            let is_data = state.timers.iter().all(|timer| timer.register != index);
            let spreads = |edge: &Edge| {
                edge.spread
                    .iter()
                    .flat_map(|spread| logic.support(spread))
                    .any(|index| logic.dimensions[index].mentions(terms, register))
            };
            is_data
                && state
                    .edges
                    .iter()
                    .all(|edge| !spreads(edge) && is_monotone(logic, terms, &edge.guard.or(&bad), register, upwards))
        };
        state.registers.iter().enumerate().map(monotone).collect()
    };
    let mut monotone: Vec<Vec<bool>> = automaton.states.iter().map(by_guards).collect();
    // For each register of each state, those that hand their values on to it unchanged.
    let mut givers: Vec<Vec<Vec<(usize, usize)>>> = monotone.iter().map(|own| vec![Vec::new(); own.len()]).collect();
    let mut spoilt = Vec::new();
    for (from, edge) in automaton.edges() {
        for (target, &value) in edge.values.iter().enumerate() {
            let registers = automaton.states[from].registers.iter().enumerate();
            let read =
                registers.filter(|&(_, &register)| terms.mentions(value, register)).map(|(index, _)| (from, index));
            match edge.to {
                Some(to) if matches!(terms[value].op, Op::Variable(_)) && monotone[to][target] => {
                    givers[to][target].extend(read)
                }
                _ => spoilt.extend(read),
            }
        }
    }
    while let Some((state, register)) = spoilt.pop() {
        monotone[state][register] = false;
        spoilt.append(&mut givers[state][register]);
    }
    monotone
}

pub fn choose_orders(automaton: &mut Automaton, logic: &Logic, terms: &Terms) {
    let [greater, less] = [true, false].map(|upwards| monotone_registers(automaton, logic, terms, upwards));
    for (index, state) in automaton.states.iter_mut().enumerate() {
        let order = |register: usize| {
            let kinds: Vec<TimerKind> =
                state.timers.iter().filter(|timer| timer.register == register).map(|timer| timer.kind).collect();
            let all = |kind: TimerKind| !kinds.is_empty() && kinds.iter().all(|&own| own == kind);
            match (
                all(TimerKind::Deadline) || greater[index][register],
                all(TimerKind::Duration) || less[index][register],
            ) {
                (true, _) => Order::Greater,
                (_, true) => Order::Less,
                _ => Order::Neither,
            }
        };
        state.orders = (0..state.registers.len()).map(order).collect();
    }
}
