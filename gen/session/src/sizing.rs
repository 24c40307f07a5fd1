//! How full the stores of a property have been, and how long its runs have taken.

use twinwatch_circuit::{SectionId, State};
use twinwatch_plan::{DeclaredStore, Plan, Reason, StoreKind};
use twinwatch_report::{Declared, Peak, Sizing, Spread, Value, Values};
use twinwatch_sim::Simulator;

/// A property that has been `decided` needs nothing after that event.
pub fn sizing(plan: &Plan, index: usize, simulator: &Simulator, decided: Option<u64>) -> Sizing {
    let property = &plan.properties[index];
    let explanation = &property.explanation;
    let has_store = |kind: StoreKind| explanation.stores.iter().any(|store| store.kind == kind);
    let matters =
        |reason: Reason| has_store(StoreKind::Constraints) || explanation.limits.iter().any(|limit| limit.0 == reason);
    let peak = |peak: twinwatch_sim::Peak| {
        let noun = match peak.state {
            Some(State::Table(_)) if has_store(StoreKind::Tree) => "node",
            Some(State::Table(_)) => "key",
            _ => "slot",
        };
        Peak { name: peak.name, noun, peak: peak.entries }
    };
    let stores: Vec<Peak> = simulator.peaks(property.section, decided).into_iter().map(peak).collect();
    let fullest = stores.iter().map(|store| store.peak.max(1)).max();
    let longest = explanation.longest_run.filter(|_| matters(Reason::Length));
    Sizing {
        stores,
        until: decided,
        declared: property.readout.declared.iter().filter_map(|store| declared(store, simulator, decided)).collect(),
        capacity: fullest.filter(|_| matters(Reason::Capacity)),
        length: longest.map(|output| simulator.output(output).iter_u64_digits().next().unwrap_or(1)),
    }
}

fn declared(store: &DeclaredStore, simulator: &Simulator, decided: Option<u64>) -> Option<Declared> {
    Some(match store {
        DeclaredStore::Queue { name, queue, has_capacity, has_length, .. } => {
            let peaks = simulator.queue_peaks(*queue, decided)?;
            Declared {
                name: name.clone(),
                depth: Some(peaks.depth.max(1)),
                capacity: has_capacity.then_some(peaks.keys.max(1)),
                length: has_length.then_some(peaks.age.max(1)),
            }
        }
        DeclaredStore::KeyedRegister { name, table } => {
            let peak = simulator.peaks(SectionId::SHARED, decided).into_iter().find(|peak| peak.name == *table)?;
            Declared { name: name.clone(), capacity: Some(peak.entries.max(1)), ..Declared::default() }
        }
    })
}

/// What each age or duration that a property compares has been, key by key.
pub fn spreads(plan: &Plan, index: usize, simulator: &Simulator) -> Vec<Spread> {
    let mut spreads = Vec::new();
    for statistics in plan.properties[index].readout.coverage.iter().flat_map(|coverage| &coverage.statistics) {
        spreads.extend(statistics.spreads(simulator).into_iter().map(|spread| Spread {
            name: statistics.name.clone(),
            key: Values(spread.key.into_iter().map(|(name, number)| Value::new(name, Some(number))).collect()),
            count: spread.count,
            least: spread.least,
            mean: spread.total as f64 / spread.count as f64,
            greatest: spread.greatest,
        }));
    }
    spreads
}
