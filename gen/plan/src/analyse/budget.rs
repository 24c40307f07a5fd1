//! Refusing pools of obligations that would take too much logic, before any of it is built.

use twinwatch_lang::{Diagnostic, Property, Terms};

use crate::automaton::{Network, Part};
use crate::limits::{DEFAULT_OBLIGATIONS, MAX_TUPLES, Planned};

/// The most states times transitions in the pools of a property.
const MAX_POOLED_SIZE: usize = 1 << 19;

/// A slot has a bit for each state, and each transition may ask for a new slot, which sets them all.
fn pooled_size(Part { automaton, .. }: &Part) -> usize {
    let is_pooled = |state: usize| automaton.states[state].is_pooled();
    let transitions = automaton.edges().filter(|(from, edge)| is_pooled(*from) || edge.to.is_some_and(is_pooled));
    transitions.count() * (0..automaton.states.len()).filter(|&state| is_pooled(state)).count()
}

pub fn check_pools(property: &Property, network: &Network, terms: &Terms) -> Planned<()> {
    let refuse = |cost: String, help: &str| Err(Diagnostic::error(property.span, cost).help(help));
    let pairs = u128::from(property.capacity.unwrap_or(DEFAULT_OBLIGATIONS)).pow(2);
    if pairs > MAX_TUPLES && network.parts().iter().any(|part| part.automaton.moves_in_pool(terms)) {
        return refuse(
            format!(
                "this monitor would compare {pairs} pairs of obligations at each event, and the limit is {MAX_TUPLES}"
            ),
            "lower `capacity`; obligations that change their values must be checked for duplicates",
        );
    }
    let size: usize = network.parts().into_iter().map(pooled_size).sum();
    if size > MAX_POOLED_SIZE {
        return refuse(
            format!("an obligation's states times its transitions would be {size}, and the limit is {MAX_POOLED_SIZE}"),
            "split the property, shorten nested bounds, or quantify over fewer values",
        );
    }
    Ok(())
}
