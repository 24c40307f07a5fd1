//! Pairs of one-event runs that are near each other: a table of the keys in the window, and a ring that says which key
//! leaves it next.

use twinwatch_circuit::Node;

use super::conflicts::{Check, Recorder};
use super::cut::Cut;
use super::job::{Found, Job};
use crate::build::entry::Entry;
use crate::build::lowering::Lowering;
use crate::build::ring::Ring;
use crate::build::table::Table;
use crate::limits::is_direct;
use crate::options::Target;
use crate::readout::Reason;
use crate::store_plan::{Conflict, Test};

/// One conflict's keys in the window.
struct Keys<'a> {
    name: &'a str,
    cut: Cut,
    ring: Ring,
    runs: u64,
    check: &'a Check<'a>,
    key: Node,
}

pub fn window(lowering: &mut Lowering, job: &Job, conflicts: &[Conflict], runs: u64, found: &mut Found) {
    let cut = job.cut;
    let ring = Ring::new(&mut lowering.b, Target::Device, "window", runs, cut.step, cut.reset);
    for (index, conflict) in conflicts.iter().enumerate() {
        let name = &if conflicts.len() == 1 { "seen".to_owned() } else { format!("seen{index}") };
        let check = &Check::new(lowering, conflict, cut.step);
        let parts: Vec<Node> = conflict.key.iter().map(|&part| lowering.current(part).bits).collect();
        let key = lowering.b.concat(&parts);
        lowering.b.name(key, &format!("{name}_key"));
        let keys = Keys { name, cut, ring, runs, check, key };
        let is_unique = matches!(conflict.test, Test::Always) && check.stores == check.compares;
        let is_hashed = lowering.target != Target::Host && !is_direct(lowering.b.width(key), runs);
        let entry = if is_unique && is_hashed { keys.every_copy(lowering) } else { keys.latest_copy(lowering) };
        found.gaps.extend([(Reason::Capacity, entry.overflows), (Reason::UnknownValue, check.unsure)]);
        found.hits.extend(Recorder::latest(lowering, name, entry, check, &job.witness).hits);
    }
}

impl Keys<'_> {
    /// Where a key that comes again is a verdict, copies cannot crowd a bucket before that. So each run keeps its own
    /// place to the end, and the table needs no lookup to take it out.
    fn every_copy(&self, lowering: &mut Lowering) -> Entry {
        let Keys { name, cut, ring, runs, check, key } = *self;
        let b = &mut lowering.b;
        let table = Table::window(b, name, b.width(key), runs);
        b.clear_table(table.id, cut.reset, false);
        let port = table.look_up(b, name, check.stores, key);
        b.remove(port, cut.step);
        let mut entry = Entry::inserting(b, table, port, check.stores);
        entry.written_at = Some(ring.cursor);
        // The cell of a key that is refused is never read.
        entry.refused = b.bit(false);
        entry
    }

    /// Of the runs with one key the latest stands for all, since it is the last to leave.
    fn latest_copy(&self, lowering: &mut Lowering) -> Entry {
        let Keys { name, cut, ring, runs, check, key } = *self;
        let b = &mut lowering.b;
        let table = Table::new(b, lowering.target, name, b.width(key), runs);
        b.clear_table(table.id, cut.reset, false);
        let mixed = table.mix(b, name, key);
        let look = b.or(check.stores, check.compares);
        let port = table.look_up_mixed(b, name, look, mixed, mixed);
        let entry = Entry::inserting(b, table, port, check.stores);

        let old_key = ring.delayed(b, &format!("{name}_ring"), mixed);
        let was_stored = if check.stores == cut.step {
            cut.step
        } else {
            ring.delayed(b, &format!("{name}_was_stored"), check.stores)
        };
        let expires = b.all([cut.step, ring.is_filled, was_stored]);
        b.name(expires, &format!("{name}_expires"));
        let oldest = table.look_up_mixed(b, &format!("{name}_oldest"), expires, old_key, old_key);
        let places = table.column(b, &format!("{name}_place"), b.width(ring.cursor));
        let is_placed = b.and_not(check.stores, entry.refused);
        b.write_at(places, is_placed, port.slot, ring.cursor);
        let place = b.read_at(places, oldest.slot);
        let is_latest = b.equal(place, ring.cursor);
        let is_same_key = b.equal(mixed, old_key);
        let is_renewed = b.and(check.stores, is_same_key);
        let stays_away = b.not(is_renewed);
        let leaves = b.all([expires, oldest.found, is_latest, stays_away]);
        b.remove(oldest, leaves);
        entry
    }
}
