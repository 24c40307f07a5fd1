//! The pool of longer runs. A run is recorded in a free slot while it is compared, position by position, with those
//! before it; if it turns out to add nothing, the slot is given back when the next run begins.

use twinwatch_circuit::{AxisId, Node, Port, bits_for};
use twinwatch_lang::{Op, TermId, Terms};

use super::strategy::Tuples;
use super::tuples::Slots;
use super::{Job, Search};
use crate::lower::{Clock, Lowering, Value};
use crate::{Reason, counted};

/// The `length` of a run from one condition to another, unless the spec gives one.
const DEFAULT_LENGTH: u64 = 32;

/// How many events a formula can look at, if there is a limit.
fn horizon(terms: &Terms, formula: TermId) -> Option<u64> {
    let mut horizons = rustc_hash::FxHashMap::default();
    for term in terms.under(formula) {
        let operands = terms[term].args.iter().map(|arg| horizons[arg]).max().unwrap_or(1u64);
        let own = match terms[term].op {
            Op::Next(count) => count,
            Op::Always(Some(bound)) | Op::Eventually(Some(bound)) => bound.high,
            ref op if op.is_future() => return None,
            _ => 0,
        };
        horizons.insert(term, operands.saturating_add(own));
    }
    Some(horizons[&formula])
}

impl Job {
    /// How many events of a run are stored on a device, and how many could matter.
    pub fn lengths(&self, terms: &Terms) -> (u64, Option<u64>) {
        let needed = horizon(terms, self.formula).into_iter().chain(self.cut.length).min();
        (self.length.or(self.cut.length).unwrap_or(DEFAULT_LENGTH).min(needed.unwrap_or(u64::MAX)), needed)
    }
}

/// Where the open run is recorded.
struct Recording {
    /// The position of this event in its run, as far as events are stored.
    position: Node,
    /// This event belongs to a run, and is not past what is stored.
    active: Node,
    /// Whether the latest run got a slot, and which.
    has_slot: Node,
    slot: Node,
}

impl Lowering {
    fn is_latest(&mut self, recording: &Recording, axis: AxisId) -> Node {
        let slot = self.b.slot(axis);
        let same = self.b.equal(slot, recording.slot);
        self.b.and(recording.has_slot, same)
    }

    /// The position of this event, and whether it is stored. The number of stored events is returned too.
    fn position(&mut self, job: &Job, search: &mut Search) -> (Node, Node, u64) {
        let (fixed, needed) = job.lengths(&self.spec.terms);
        let length = self.sized(fixed).min(needed.unwrap_or(u64::MAX));
        let (register, stored) = self.b.register("position", bits_for(length), 0u32, &[]);
        let position = self.b.zero_if(job.cut.first, stored);
        let (past, next) = (self.b.equals(position, length), self.b.increment_up_to(position, length));
        self.b.drive(register, job.cut.step, next);
        if needed != Some(fixed) {
            search.gaps.push((
                Reason::Length,
                if needed == Some(length) { self.b.bit(false) } else { self.b.and(job.cut.step, past) },
            ));
            search.explanation.limit(Reason::Length, format!("a run has more than {}", counted(fixed, "event")));
        }
        (position, self.b.and_not(job.cut.step, past), length)
    }

    pub(super) fn run_pool(&mut self, job: &Job, tuples: &Tuples, size: u64, search: &mut Search) {
        let cut = job.cut;
        let (pool, axes) = self.b.pool("runs", size, job.variables - 1);
        let (axis, begins) = (axes[0], self.b.and(cut.step, cut.first));
        let (position, active, length) = self.position(job, search);
        let (has_slot_register, has_slot) = self.b.register("has_slot", 1, 0u32, &[]);
        let (slot_register, slot) = self.b.register("slot", bits_for(size - 1), 0u32, &[]);
        let recording = Recording { position, active, has_slot, slot };
        let is_open = self.is_latest(&recording, axis);
        let is_open = self.b.and_not(is_open, cut.first);

        let stored = tuples.stored_terms(&mut self.spec.terms);
        let oldest = self.window_cursor(job, size, begins);
        let frame = self.record(&recording, &axes, is_open, length, &stored, oldest);
        let lengths = (cut.length.is_none() || cut.can_be_abandoned).then(|| {
            let (register, old) = self.b.register("length", self.b.width(position), 0u32, &[axis]);
            let (so_far, one) = (self.b.increment(position), self.b.word(self.b.width(position), 1u32));
            let next = self.b.mux(is_open, so_far, old);
            self.b.drive(register, active, next);
            self.b.on_allocate(register, vec![one]);
            register
        });

        // A slot is given back if the window has moved past it, if it holds a run that another covers, or if that run beat it.
        let escapes = tuples.escapes(&mut self.spec.terms, &stored);
        let (covered_register, was_covered) = self.b.register("covered", 1, 0u32, &[]);
        let beaten = (escapes.is_some()
            && job.variables == 2
            && (lengths.is_some() || escapes.as_ref().is_some_and(|[a, b]| a != b)))
        .then(|| self.b.register("beaten", 1, 0u32, &[axis]).0);
        let [kept, present]: [Vec<Node>; 2] = {
            let each = axes.iter().map(|&axis| {
                let (is_latest, slot) = (self.is_latest(&recording, axis), self.b.slot(axis));
                let spare = match (oldest, beaten) {
                    (Some(oldest), _) => self.b.equal(slot, oldest),
                    _ if escapes.is_none() => self.b.bit(false),
                    (None, beaten) => {
                        let beaten = beaten.map_or(self.b.bit(false), |beaten| self.b.read_register(beaten, &[axis]));
                        let replaced = self.b.and(has_slot, beaten);
                        self.b.mux(was_covered, is_latest, replaced)
                    }
                };
                let (absent, kept) = (self.b.mux(cut.first, spare, is_latest), self.b.and(begins, spare));
                let long_enough = lengths.map_or(self.b.bit(true), |lengths| {
                    let length = self.b.read_register(lengths, &[axis]);
                    self.b.less(position, length)
                });
                (self.b.not(kept), self.b.and_not(long_enough, absent))
            });
            <(Vec<Node>, Vec<Node>)>::from_iter(each).into()
        };
        let mut slots = Slots { axes, frame, present };
        let culprits = self.compare(tuples, &mut slots, active, job, search);

        let mut covered = self.b.bit(false);
        if let Some([forwards, backwards]) = &escapes {
            let clock = Clock { step: active, first: cut.first, axes: &[axis] };
            let covers = self.never_bad("covered", forwards, clock, &mut slots.frame);
            let covering = self.b.and(slots.present[0], covers);
            let covered_now = self.b.any(axis, active, covering);
            covered = self.b.mux(active, covered_now, was_covered);
            self.b.drive(covered_register, active, covered_now);
            if let Some(beaten) = beaten {
                let is_beaten = if forwards == backwards {
                    covers
                } else {
                    self.never_bad("beats", backwards, clock, &mut slots.frame)
                };
                let (old, following) = (self.b.read_register(beaten, &[axis]), self.b.increment(position));
                let at_its_end = match lengths {
                    Some(lengths) => self.b.read_register(lengths, &[axis]),
                    None => self.b.word(self.b.width(position), length),
                };
                let at_its_end = self.b.equal(following, at_its_end);
                let (now, before, never) =
                    (self.b.and(is_beaten, at_its_end), self.b.and_not(old, cut.first), self.b.bit(false));
                let next = self.b.mux(slots.present[0], now, before);
                self.b.drive(beaten, active, next);
                self.b.on_allocate(beaten, vec![never]);
            }
        }

        let keep = self.b.and_not(kept[0], cut.reset);
        let allocation = self.b.allocate(pool, keep, &[begins]);
        let (refused, granted) = (self.b.port(allocation, Port::Refused, 0), self.b.port(allocation, Port::Slot, 0));
        let (changes, placed) = (self.b.or(begins, cut.reset), self.b.and_not(begins, refused));
        self.b.drive(has_slot_register, changes, placed);
        self.b.drive(slot_register, begins, granted);
        if job.window.is_none() {
            search.gaps.push((Reason::Capacity, self.overflow(job, changes, refused, covered, was_covered)));
        }
        let (own, recorded) = (self.b.mux(cut.first, granted, slot), self.b.mux(cut.first, placed, has_slot));
        let write = self.b.and(cut.step, recorded);
        self.pool_witness(job, &culprits, own, size, write, search);
    }

    /// Writes the `stored` terms into the open run's slot, and gives each role what its slot has at this position.
    fn record(
        &mut self,
        recording: &Recording,
        axes: &[AxisId],
        is_open: Node,
        length: u64,
        stored: &[TermId],
        oldest: Option<Node>,
    ) -> crate::lower::Frame {
        let values: Vec<Value> = stored.iter().map(|&term| self.current(term)).collect();
        let words: Vec<Node> = values.iter().map(|&value| self.packed(value)).collect();
        let event = if words.is_empty() { self.b.bit(false) } else { self.b.concat(&words) };
        let (memory, _) = self.b.memory("events", self.b.width(event), length, recording.position, Some(axes[0]));
        let write = self.b.and(recording.active, is_open);
        self.b.write(memory, write, event);
        self.slot_frame(axes, stored, oldest, |this, axis| {
            let (event, mut top) = (this.b.read_memory(memory, Some(axis)), this.b.width(event));
            let unpack = |(&word, &model): (&Node, &Value)| {
                top -= this.b.width(word);
                let word = this.b.slice(event, top, this.b.width(word));
                this.unpacked(word, model)
            };
            words.iter().zip(&values).map(unpack).collect()
        })
    }

    /// A run that found no slot is lost unless a stored one covers it. That is known when it ends, or the next begins.
    fn overflow(&mut self, job: &Job, changes: Node, refused: Node, covered: Node, was_covered: Node) -> Node {
        let (register, was_refused) = self.b.register("refused", 1, 0u32, &[]);
        self.b.drive(register, changes, refused);
        let unrecorded = self.b.mux(job.cut.first, refused, was_refused);
        let (lost_now, lost_before) = (self.b.and_not(unrecorded, covered), self.b.and_not(was_refused, was_covered));
        let lost = [self.b.and(job.cut.last, lost_now), self.b.and(job.cut.first, lost_before)];
        let lost = self.b.some(lost);
        self.b.and(job.cut.step, lost)
    }
}
