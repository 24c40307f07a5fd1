//! The pool of one-event runs: the general store, in which each event meets every stored one.

use twinwatch_circuit::{Op, Port, RegisterId};

use super::strategy::Tuples;
use super::tuples::Slots;
use super::{Job, Search};
use crate::Reason;
use crate::lower::{Clock, Lowering, Value};

impl Lowering {
    pub(super) fn event_pool(&mut self, job: &Job, tuples: &Tuples, size: u64, search: &mut Search) {
        let cut = job.cut;
        let (pool, axes) = self.b.pool("runs", size, job.variables - 1);
        let stored = tuples.stored_terms(&mut self.spec.terms);
        let fields = stored.iter().map(|&term| {
            let value = self.current(term);
            let word = self.packed(value);
            let name = match &self.b[value.bits].op {
                Op::Input(input) => &self.b.inputs[*input].name,
                _ => self.b[value.bits].name.as_deref().unwrap_or("value"),
            };
            let (field, _) = self.b.register(&format!("old_{name}"), self.b.width(word), 0u32, &axes[..1]);
            self.b.on_allocate(field, vec![word]);
            (field, value)
        });
        let fields: Vec<(RegisterId, Value)> = fields.collect();
        let oldest = self.window_cursor(job, size, cut.step);
        let frame = self.slot_frame(&axes, &stored, oldest, |this, axis| {
            let read = |&(field, model): &(RegisterId, Value)| {
                let word = this.b.read_register(field, &[axis]);
                this.unpacked(word, model)
            };
            fields.iter().map(read).collect()
        });
        let mut slots = Slots { present: vec![self.b.bit(true); axes.len()], axes, frame };
        let culprits = self.compare(tuples, &mut slots, cut.step, job, search);

        let (axis, useful) = (slots.axes[0], self.current(tuples.useful));
        let useful = self.possibly(useful);
        let (mut wanted, mut replaced) = (self.b.and(cut.step, useful), self.b.bit(false));
        if let Some(escapes) = tuples.escapes(&mut self.spec.terms, &stored) {
            let clock = Clock { step: cut.step, first: cut.first, axes: &[axis] };
            let [covers, is_beaten] =
                escapes.each_ref().map(|escapes| self.never_bad("covered", escapes, clock, &mut slots.frame));
            let covered = self.b.any(axis, wanted, covers);
            wanted = self.b.and_not(wanted, covered);
            if covers != is_beaten && job.variables == 2 {
                replaced = self.b.and(wanted, is_beaten);
            }
        }
        if let Some(oldest) = oldest {
            let slot = self.b.slot(axis);
            let is_oldest = self.b.equal(slot, oldest);
            replaced = self.b.and(cut.step, is_oldest);
        }
        let dropped = self.b.or(replaced, cut.reset);
        let keep = self.b.not(dropped);
        let allocation = self.b.allocate(pool, keep, &[wanted]);
        let refused = if job.window.is_some() { self.b.bit(false) } else { self.b.port(allocation, Port::Refused, 0) };
        search.gaps.push((Reason::Capacity, refused));
        let (own, placed) = (self.b.port(allocation, Port::Slot, 0), self.b.and_not(wanted, refused));
        self.pool_witness(job, &culprits, own, size, placed, search);
    }
}
