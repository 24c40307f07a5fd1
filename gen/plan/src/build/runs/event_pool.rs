//! The pool of one-event runs: the general store, in which each event meets every stored one.

use twinwatch_circuit::{Port, RegisterId};

use super::event_index::{Visits, Window};
use super::job::{Found, Job};
use super::tuples::{Slots, escapes, never_bad, pool_hit, slot_count, slot_frame, wants_index, window_cursor};
use crate::build::delay::Clock;
use crate::build::lowering::Lowering;
use crate::build::state::{sticky, subject};
use crate::expression::{Value, Values};
use crate::readout::Reason;
use crate::store_plan::PoolPlan;

pub fn event_pool(lowering: &mut Lowering, job: &Job, plan: &PoolPlan, found: &mut Found) {
    let cut = job.cut;
    let size = slot_count(plan, lowering.target);
    let (pool, axes) = lowering.b.pool("runs", size, job.search.variables - 1);
    let axis = axes[0];
    let mut fields: Vec<(RegisterId, Value)> = Vec::new();
    for &term in &plan.stored {
        let value = lowering.current(term);
        let b = &mut lowering.b;
        let word = b.packed(value);
        let (field, _) = b.register(&format!("old_{}", subject(b, value.bits)), b.width(word), 0u32, &[axis]);
        b.on_allocate(field, vec![word]);
        fields.push((field, value));
    }
    let oldest = window_cursor(&mut lowering.b, job, size, cut.step);
    let frame = slot_frame(lowering, &axes, &plan.stored, oldest, |b, axis| {
        let read = |&(field, model): &(RegisterId, Value)| {
            let word = b.read_register(field, &[axis]);
            b.unpacked(word, model)
        };
        fields.iter().map(read).collect()
    });
    // A loss puts this back to 0, so that a window starts empty.
    let b = &mut lowering.b;
    let is_current = if oldest.is_some() { sticky(b, "is_current", cut.step).1 } else { b.bit(true) };
    let mut slots = Slots { present: vec![is_current; axes.len()], axes, frame };
    let culprits = slots.compare(lowering, job, plan, cut.step, found);

    let useful = lowering.current(plan.useful);
    let useful = lowering.b.possibly(useful);
    let mut wanted = lowering.b.and(cut.step, useful);
    let mut replaced = lowering.b.bit(false);
    let mut twin = None;
    if let Some([forwards, backwards]) = escapes(plan, &mut lowering.spec.terms) {
        let clock = Clock { axes: &[axis], ..cut.clock() };
        let covers = never_bad(lowering, "covers", &forwards, clock, &mut slots.frame);
        let is_beaten = never_bad(lowering, "is_beaten", &backwards, clock, &mut slots.frame);
        let b = &mut lowering.b;
        twin = Some((wanted, covers));
        let is_covered = b.any(axis, wanted, covers);
        b.name(is_covered, "is_covered");
        wanted = b.and_not(wanted, is_covered);
        if covers != is_beaten && job.search.variables == 2 {
            replaced = b.and(wanted, is_beaten);
        }
    }
    if wants_index(job, plan, lowering.target) {
        let window = oldest.map(|oldest| Window { oldest, is_current });
        let visits = Visits { pool, cut, fields: &fields, fails: culprits[0].fails, twin, window };
        visits.index(lowering, &mut slots.frame, plan);
    }
    let b = &mut lowering.b;
    if let Some(oldest) = oldest {
        let slot = b.slot(axis);
        let is_oldest = b.equal(slot, oldest);
        let leaves = b.implies(is_current, is_oldest);
        replaced = b.and(cut.step, leaves);
    }
    let dropped = b.or(replaced, cut.reset);
    let keep = b.not(dropped);
    b.name(keep, "slot_kept");
    b.name(wanted, "slot_wanted");
    let allocation = b.allocate(pool, keep, &[wanted]);
    let refused = if plan.never_fills { b.bit(false) } else { b.answer(allocation, Port::Refused, 0) };
    found.gaps.push((Reason::Capacity, refused));
    let own = b.answer(allocation, Port::Slot, 0);
    let placed = b.and_not(wanted, refused);
    found.hits.push(pool_hit(b, job, &culprits, own, size, placed));
}
