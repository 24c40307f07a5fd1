//! How full the stores of a property have been, and what a fixed monitor would have needed.

use std::fmt::{Display, Formatter, Result};

use serde::Serialize;
use twinwatch_circuit::State;
use twinwatch_plan::{Plan, Reason, StoreKind, counted};
use twinwatch_sim::Simulator;

#[derive(Serialize)]
pub struct Sizing {
    stores: Vec<Use>,
    /// The last event that counts, if there is a verdict.
    until: Option<u64>,
    /// What to write after `with`, where that matters and is known.
    capacity: Option<u64>,
    length: Option<u64>,
}

#[derive(Serialize)]
struct Use {
    name: String,
    /// What its entries are.
    #[serde(skip)]
    noun: &'static str,
    peak: u64,
}

impl Sizing {
    /// A property that has been `decided` needs nothing after that event. One whose store `overflowed` needs more than it has shown.
    pub fn new(plan: &Plan, index: usize, simulator: &Simulator, decided: Option<u64>, overflowed: bool) -> Sizing {
        let (circuit, property) = (&plan.circuit, &plan.properties[index]);
        let has_store = |kind: StoreKind| property.explanation.stores.iter().any(|store| store.kind == kind);
        let matters = |reason: Reason| {
            has_store(StoreKind::Constraints) || property.explanation.limits.iter().any(|limit| limit.0 == reason)
        };
        let store = |state: State| {
            let (name, noun) = match state {
                State::Table(_) if has_store(StoreKind::Tree) => (circuit.label(state).0, "node"),
                State::Table(_) => (circuit.label(state).0, "key"),
                _ => (circuit.label(state).0, "slot"),
            };
            Some(Use { name: name.to_owned(), noun, peak: simulator.peak(state, decided)? })
        };
        let stores: Vec<Use> =
            circuit.all_state().filter(|&state| circuit.label(state).1 == property.section).filter_map(store).collect();
        let capacity =
            stores.iter().map(|store| store.peak.max(1)).max().filter(|_| matters(Reason::Capacity) && !overflowed);
        let longest = property.explanation.longest_run.filter(|_| matters(Reason::Length));
        Sizing {
            stores,
            until: decided,
            capacity,
            length: longest.map(|output| simulator.output(output).iter_u64_digits().next().unwrap_or(1)),
        }
    }
}

impl Display for Sizing {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let peaks: Vec<String> = self.stores.iter().map(|store| counted(store.peak, store.noun)).collect();
        let needs: Vec<String> = [("capacity", self.capacity), ("length", self.length)]
            .into_iter()
            .filter_map(|(clause, size)| Some(format!("{clause} {}", size?)))
            .collect();
        let so_far = if self.until.is_some() { " up to the verdict" } else { "" };
        match (peaks.is_empty(), needs.is_empty()) {
            (true, _) => Ok(()),
            (_, true) => writeln!(f, "  peak use{so_far}: {}", peaks.join(", ")),
            _ => writeln!(
                f,
                "  peak use{so_far}: {}; a fixed monitor needs `with {}` for that",
                peaks.join(", "),
                needs.join(", ")
            ),
        }
    }
}
