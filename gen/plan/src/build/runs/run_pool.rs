//! The pool of longer runs. A run is recorded in a free slot while it is compared, position by position, with those
//! before it; if it turns out to add nothing, the slot is given back when the next run begins.

use twinwatch_circuit::{AxisId, Builder, Node, Port, RegisterId, bits_for};
use twinwatch_lang::TermId;

use super::cut::Cut;
use super::job::{Found, Job};
use super::run_index::index_by_key;
use super::tuples::{Slots, escapes, never_bad, pool_hit, slot_count, slot_frame, wants_index, window_cursor};
use crate::automaton::Automaton;
use crate::build::delay::Clock;
use crate::build::lowering::{Frame, Lowering};
use crate::expression::{Value, Values};
use crate::readout::Reason;
use crate::store_plan::PoolPlan;

/// Where the open run is recorded.
struct Recording {
    cut: Cut,
    axis: AxisId,
    /// How many events of a run are stored.
    length: u64,
    /// The position of this event in its run, as far as events are stored.
    position: Node,
    /// This event belongs to a run, and is not past what is stored.
    active: Node,
    /// Whether the latest run got a slot, and which.
    has_slot: Node,
    slot: Node,
    /// The number of events in each slot, unless all have the same.
    lengths: Option<RegisterId>,
}

/// What tells which slot is to be given back.
struct Spares {
    escapes: [Automaton<TermId>; 2],
    /// A stored run covers the latest one so far.
    covered: RegisterId,
    was_covered: Node,
    /// The latest run covers the one in this slot, to its end.
    beaten: Option<RegisterId>,
}

pub fn run_pool(lowering: &mut Lowering, job: &Job, plan: &PoolPlan, found: &mut Found) {
    let cut = job.cut;
    let size = slot_count(plan, lowering.target);
    let length = lowering.target.sized(plan.length).min(plan.horizon.unwrap_or(u64::MAX));
    let b = &mut lowering.b;
    let (pool, axes) = b.pool("runs", size, job.search.variables - 1);
    let begins = cut.begins(b);
    b.name(begins, "run_begins");
    let position = cut.clock().register(b, "position", bits_for(length), |b, it| b.increment_up_to(it, length)).now;
    let is_past = b.equals(position, length);
    if plan.horizon != Some(length) {
        found.gaps.push((Reason::Length, b.and(cut.step, is_past)));
    }
    let active = b.and_not(cut.step, is_past);
    b.name(active, "records");
    let (has_slot_register, has_slot) = b.register("has_slot", 1, 0u32, &[]);
    let (slot_register, slot) = b.register("slot", bits_for(size - 1), 0u32, &[]);
    let oldest = window_cursor(b, job, size, begins);
    let mut recording = Recording { cut, axis: axes[0], length, position, active, has_slot, slot, lengths: None };
    if job.search.shape.length.is_none() || cut.can_be_abandoned {
        recording.count_events(b);
    }
    if wants_index(job, plan, lowering.target) {
        index_by_key(lowering, pool, cut, plan, oldest);
    }
    let frame = recording.record(lowering, &axes, &plan.stored, oldest);

    let b = &mut lowering.b;
    let spares = escapes(plan, &mut lowering.spec.terms).map(|escapes| Spares::new(b, job, &recording, escapes));
    let mut kept = Vec::new();
    let mut present = Vec::new();
    for &axis in &axes {
        let is_latest = recording.is_latest(b, axis);
        let is_spare = match (oldest, &spares) {
            (Some(oldest), _) => {
                let slot = b.slot(axis);
                b.equal(slot, oldest)
            }
            (None, Some(spares)) => spares.is_spare(b, &recording, axis),
            (None, None) => b.bit(false),
        };
        let is_absent = b.mux(cut.first, is_spare, is_latest);
        let is_given_back = b.and(begins, is_spare);
        kept.push(b.not(is_given_back));
        let is_long_enough = recording.reaches_position(b, axis);
        let is_present = b.and_not(is_long_enough, is_absent);
        present.push(b.name(is_present, "slot_takes_part"));
    }
    let mut slots = Slots { axes, frame, present };
    let culprits = slots.compare(lowering, job, plan, active, found);
    let never = lowering.b.bit(false);
    let covered =
        spares.as_ref().map_or([never; 2], |it| [it.was_covered, it.update(lowering, &recording, &mut slots)]);

    let b = &mut lowering.b;
    let keep = b.and_not(kept[0], cut.reset);
    b.name(keep, "slot_kept");
    let allocation = b.allocate(pool, keep, &[begins]);
    let refused = b.answer(allocation, Port::Refused, 0);
    let granted = b.answer(allocation, Port::Slot, 0);
    let changes = b.or(begins, cut.reset);
    let placed = b.and_not(begins, refused);
    b.drive(has_slot_register, changes, placed);
    b.drive(slot_register, begins, granted);
    if job.search.window.is_none() {
        found.gaps.push((Reason::Capacity, overflow(b, &cut, changes, refused, covered)));
    }
    let own = b.mux(cut.first, granted, slot);
    let is_recorded = b.mux(cut.first, placed, has_slot);
    let write = b.and(cut.step, is_recorded);
    found.hits.push(pool_hit(b, job, &culprits, own, size, write));
}

/// A run that found no slot is lost unless a stored one covers it. That is known when it ends, or the next begins.
fn overflow(b: &mut Builder, cut: &Cut, changes: Node, refused: Node, [was_covered, is_covered]: [Node; 2]) -> Node {
    let (register, was_refused) = b.register("refused", 1, 0u32, &[]);
    b.drive(register, changes, refused);
    let is_unrecorded = b.mux(cut.first, refused, was_refused);
    let this_is_lost = b.and_not(is_unrecorded, is_covered);
    let last_was_lost = b.and_not(was_refused, was_covered);
    let lost = [b.and(cut.last, this_is_lost), b.and(cut.first, last_was_lost)];
    let lost = b.some(lost);
    b.and(cut.step, lost)
}

impl Recording {
    fn is_latest(&self, b: &mut Builder, axis: AxisId) -> Node {
        let slot = b.slot(axis);
        let same = b.equal(slot, self.slot);
        let is_latest = b.and(self.has_slot, same);
        b.name(is_latest, "slot_is_latest")
    }

    /// The slot has had the open run from before this event.
    fn is_open(&self, b: &mut Builder) -> Node {
        let is_latest = self.is_latest(b, self.axis);
        b.and_not(is_latest, self.cut.first)
    }

    fn count_events(&mut self, b: &mut Builder) {
        let width = b.width(self.position);
        let (register, old) = b.register("length", width, 0u32, &[self.axis]);
        let so_far = b.increment(self.position);
        let is_open = self.is_open(b);
        let next = b.mux(is_open, so_far, old);
        b.drive(register, self.active, next);
        let one = b.word(width, 1u32);
        b.on_allocate(register, vec![one]);
        self.lengths = Some(register);
    }

    /// The run in a slot has an event at this position.
    fn reaches_position(&self, b: &mut Builder, axis: AxisId) -> Node {
        let Some(lengths) = self.lengths else { return b.bit(true) };
        let length = b.read_register(lengths, &[axis]);
        b.less(self.position, length)
    }

    /// That is its last.
    fn is_at_its_end(&self, b: &mut Builder) -> Node {
        let following = b.increment(self.position);
        let length = match self.lengths {
            Some(lengths) => b.read_register(lengths, &[self.axis]),
            None => b.word(b.width(self.position), self.length),
        };
        b.equal(following, length)
    }

    /// Writes the `stored` terms into the open run's slot, and gives each role what its slot has at this position.
    fn record(&self, lowering: &mut Lowering, axes: &[AxisId], stored: &[TermId], oldest: Option<Node>) -> Frame {
        let values: Vec<Value> = stored.iter().map(|&term| lowering.current(term)).collect();
        let b = &mut lowering.b;
        let words: Vec<Node> = values.iter().map(|&value| b.packed(value)).collect();
        let event = if words.is_empty() { b.bit(false) } else { b.concat(&words) };
        let (memory, _) = b.memory("events", b.width(event), self.length, self.position, Some(self.axis));
        let is_open = self.is_open(b);
        let write = b.and(self.active, is_open);
        b.write(memory, write, event);
        slot_frame(lowering, axes, stored, oldest, |b, axis| {
            let old = b.read_memory(memory, Some(axis));
            let mut top = b.width(old);
            let unpack = |(&word, &model): (&Node, &Value)| {
                top -= b.width(word);
                let word = b.slice(old, top, b.width(word));
                b.unpacked(word, model)
            };
            words.iter().zip(&values).map(unpack).collect()
        })
    }
}

impl Spares {
    fn new(b: &mut Builder, job: &Job, recording: &Recording, escapes: [Automaton<TermId>; 2]) -> Spares {
        let (covered, was_covered) = b.register("covered", 1, 0u32, &[]);
        let can_beat = job.search.variables == 2 && (recording.lengths.is_some() || escapes[0] != escapes[1]);
        let beaten = can_beat.then(|| b.register("beaten", 1, 0u32, &[recording.axis]).0);
        Spares { escapes, covered, was_covered, beaten }
    }

    /// A slot holds the latest run and another covers that, or it holds a run that the latest has beaten.
    fn is_spare(&self, b: &mut Builder, recording: &Recording, axis: AxisId) -> Node {
        let is_beaten = self.beaten.map_or(b.bit(false), |beaten| b.read_register(beaten, &[axis]));
        let is_replaced = b.and(recording.has_slot, is_beaten);
        let is_latest = recording.is_latest(b, axis);
        let is_spare = b.mux(self.was_covered, is_latest, is_replaced);
        b.name(is_spare, "slot_is_spare")
    }

    /// Returns whether a stored run covers the open one, this event included.
    fn update(&self, lowering: &mut Lowering, recording: &Recording, slots: &mut Slots) -> Node {
        let Recording { axis, active, cut, .. } = *recording;
        let [forwards, backwards] = &self.escapes;
        let clock = Clock { step: active, first: cut.first, axes: &[axis] };
        let covers = never_bad(lowering, "covers", forwards, clock, &mut slots.frame);
        if let Some(beaten) = self.beaten {
            let is_beaten = if forwards == backwards {
                covers
            } else {
                never_bad(lowering, "is_beaten", backwards, clock, &mut slots.frame)
            };
            let b = &mut lowering.b;
            let is_at_its_end = recording.is_at_its_end(b);
            let now = b.and(is_beaten, is_at_its_end);
            let old = b.read_register(beaten, &[axis]);
            let before = b.and_not(old, cut.first);
            let next = b.mux(slots.present[0], now, before);
            b.drive(beaten, active, next);
            let never = b.bit(false);
            b.on_allocate(beaten, vec![never]);
        }
        let b = &mut lowering.b;
        let covering = b.and(slots.present[0], covers);
        let is_covered = b.any(axis, active, covering);
        b.drive(self.covered, active, is_covered);
        b.mux(active, is_covered, self.was_covered)
    }
}
