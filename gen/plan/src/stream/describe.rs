//! The stores of a property on the stream, in words.

use indexmap::{IndexMap, IndexSet};
use twinwatch_lang::VariableId;

use crate::automaton::{DEFAULT_OBLIGATIONS, Keeping, Network, Part};
use crate::lower::Lowering;
use crate::table::{DEFAULT_KEYS, is_direct};
use crate::{Explanation, Reason, StoreKind, counted};

/// Whether no state ever has two instances.
pub fn is_deterministic(network: &Network) -> bool {
    network
        .parts()
        .iter()
        .flat_map(|part| &part.automaton.states)
        .all(|state| state.keeping == Keeping::One && state.key.is_none())
}

impl Lowering {
    fn listed(&self, variables: impl Iterator<Item = VariableId>) -> String {
        let names: IndexSet<String> =
            variables.map(|variable| format!("`{}`", self.spec.variables[variable.0].name)).collect();
        names.into_iter().collect::<Vec<String>>().join(", ")
    }

    fn describe_stores(&self, Part { automaton, layout, .. }: &Part, explanation: &mut Explanation) {
        if let Some(slices) = &layout.slices {
            let (key, states) =
                (&self.spec.variables[slices.key.0], automaton.states.iter().filter(|state| state.key.is_some()));
            let (width, registers) = (
                key.range.smallest_type().width,
                self.listed(states.clone().flat_map(|state| state.registers.clone())),
            );
            let held = match (states.count() as u64, registers.as_str()) {
                _ if slices.table.as_ref().is_some_and(|table| table.is_a_set) => "whether it has been seen".to_owned(),
                (count, "") => counted(count, "automaton state"),
                (count, registers) => format!("{} with {registers}", counted(count, "automaton state")),
            };
            let guesses = slices
                .generic
                .edges()
                .any(|(_, edge)| edge.spread.is_some_and(|spread| self.spec.terms.as_int(spread) != Some(&0.into())));
            let (name, rest) = (
                format!("`{}` ({})", key.name, counted(width.into(), "bit")),
                if guesses { "; one default stands for all other values" } else { "" },
            );
            let capacity =
                layout.capacity.unwrap_or(if slices.table.is_some() { DEFAULT_KEYS } else { DEFAULT_OBLIGATIONS });
            let some = format!("for {} of {name}, {held}{rest}", counted(capacity, "value"));
            match slices.table {
                Some(_) if is_direct(width, capacity) => {
                    explanation.store(StoreKind::DirectTable, format!("for every {name}, {held}"))
                }
                Some(_) => {
                    explanation.store(StoreKind::HashedTable, some);
                    explanation.limit(
                        Reason::Capacity,
                        format!("a new key finds its buckets full, which is rare up to {}", counted(capacity, "key")),
                    );
                }
                None => {
                    explanation.store(StoreKind::Pool, some);
                    if key.range.count() > capacity.into() {
                        explanation.limit(
                            Reason::Capacity,
                            format!("more than {} of `{}` must be kept at once", counted(capacity, "value"), key.name),
                        );
                    }
                }
            }
        }
        let pooled = automaton.states.iter().filter(|state| state.is_pooled());
        let (registers, capacity) = (
            self.listed(pooled.flat_map(|state| state.registers.clone())),
            counted(layout.capacity.unwrap_or(DEFAULT_OBLIGATIONS), "obligation"),
        );
        if !registers.is_empty() {
            explanation.store(
                StoreKind::Pool,
                format!("{capacity} with {registers}, without duplicate, dominated and finished ones"),
            );
            explanation.limit(Reason::Capacity, format!("more than {capacity} are open at once"));
        }
    }

    /// For each variable, the values of the stream that it can take.
    fn origins(&self, parts: &[&Part]) -> Vec<(String, Vec<String>)> {
        let mut origins: IndexMap<String, IndexSet<String>> = IndexMap::new();
        for Part { automaton, layout, .. } in parts {
            let assigned = automaton
                .edges()
                .filter_map(|(_, edge)| Some(automaton.states[edge.to?].registers.iter().zip(&edge.values)))
                .flatten();
            let probed =
                layout.slices.iter().flat_map(|slices| &slices.probes).map(|probe| (&probe.variable, &probe.value));
            for (variable, &value) in
                assigned.chain(probed).filter(|&(_, &value)| self.spec.terms.facts(value).reads_stream)
            {
                origins
                    .entry(self.spec.variables[variable.0].name.clone())
                    .or_default()
                    .insert(self.spec.show(value, &[]));
            }
        }
        origins.into_iter().map(|(name, values)| (name, values.into_iter().collect())).collect()
    }

    pub(super) fn describe(&self, network: &Network, explanation: &mut Explanation) {
        let parts = network.parts();
        parts.iter().for_each(|part| self.describe_stores(part, explanation));
        if explanation.stores.is_empty() {
            let states = parts.iter().flat_map(|part| &part.automaton.states);
            let held =
                self.listed(states.clone().flat_map(|state| state.data().map(|register| state.registers[register])));
            let held = if held.is_empty() { held } else { format!(", with {held}") };
            explanation.store(StoreKind::Registers, counted(states.count() as u64, "automaton state") + &held);
        }
        (explanation.automata, explanation.origins) =
            (network.drawings(&self.spec, "the stream"), self.origins(&parts));
    }
}
