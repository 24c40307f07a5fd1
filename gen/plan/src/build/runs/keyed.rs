//! Pairs of one-event runs in tables: one lookup for each key, however many runs there have been.

use indexmap::IndexMap;
use twinwatch_lang::TermId;

use super::conflicts::{Check, Recorder};
use super::job::{Found, Job};
use crate::build::entry::{Access, Entry};
use crate::build::lowering::Lowering;
use crate::readout::Reason;
use crate::store_plan::Conflict;

pub fn keyed(lowering: &mut Lowering, job: &Job, conflicts: &[Conflict], capacity: u64, found: &mut Found) {
    let mut tables: IndexMap<&[TermId], Vec<Check>> = IndexMap::new();
    for conflict in conflicts {
        tables.entry(&conflict.key).or_default().push(Check::new(lowering, conflict, job.cut.step));
    }
    for (index, (parts, checks)) in tables.iter().enumerate() {
        let name = if tables.len() == 1 { "seen".to_owned() } else { format!("seen{index}") };
        let key = parts.iter().map(|&part| lowering.current(part).bits).collect();
        let b = &mut lowering.b;
        let insert = b.some(checks.iter().map(|check| check.stores));
        let look = b.some(checks.iter().map(|check| check.compares).chain([insert]));
        // Firmware is quicker if it always looks than if it nearly always does.
        let regardless = b.or(look, job.cut.is_blind);
        let look = if b.is_ones(regardless) { regardless } else { look };
        let access = Access { look, insert, key, clear: job.cut.reset, restarts: false };
        let entry = Entry::replacing(b, lowering.target, &name, capacity, access);
        found.hits.extend(Recorder::run(lowering, &name, entry, insert, checks, &job.witness).hits);
        found.gaps.push((Reason::Capacity, entry.overflows));
        found.gaps.extend(checks.iter().map(|check| (Reason::UnknownValue, check.unsure)));
    }
}
