//! Looking back: past operators, and conditions that may be unknown at power-up.

use twinwatch_circuit::{Builder, Node, bits_for};
use twinwatch_lang::{Bound, Type};

use super::delay::Clock;
use super::ring::Ring;
use super::state::{Cell, restarting};
use crate::expression::{Value, Values};
use crate::options::Target;

/// The events that something sees.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Seen {
    /// It sees this event.
    pub step: Node,
    /// It forgets at this event, and does not see it.
    pub reset: Node,
}

/// A `when`, `from`, `unless`, `reset` or assumption.
#[derive(Clone, Copy)]
pub struct Condition {
    /// It is known to hold, or it is an assumption that has never been known.
    pub holds: Node,
    /// It is unknown, although it has been known before.
    pub unsure: Node,
}

impl Condition {
    /// A condition that counts as `at_power_up` until it has been known at some `step`.
    pub fn new(b: &mut Builder, target: Target, value: Value, at_power_up: bool, step: Node) -> Condition {
        let (register, was_known) = restarting(b, target, "was_known", 1, 0u32);
        let is_known = b.and(step, value.known);
        let one = b.bit(true);
        b.drive(register, is_known, one);
        if target.is_host() {
            b.on_power_up(register, one);
        }
        let holds = if at_power_up { b.possibly(value) } else { b.surely(value) };
        Condition { holds, unsure: b.and_not(was_known, value.known) }
    }
}

/// What a `prev` is offered at an event.
#[derive(Clone, Copy)]
pub struct Sample {
    pub value: Value,
    pub is_taken: Node,
    /// Its condition is unknown.
    unsure: Node,
}

/// One past operator in the making.
pub struct Past<'a> {
    pub b: &'a mut Builder,
    pub target: Target,
    pub seen: Seen,
    pub name: String,
}

impl Past<'_> {
    /// What `prev(value when condition)` takes in.
    pub fn sample(&mut self, ty: Type, value: Value, condition: Value) -> Sample {
        let b = &mut *self.b;
        let value = b.convert(value, ty);
        let when = Condition::new(b, self.target, condition, false, self.seen.step);
        let wanted = b.or(when.holds, when.unsure);
        let is_taken = b.and(self.seen.step, wanted);
        Sample { value: Value { known: b.and_not(value.known, when.unsure), ..value }, is_taken, unsure: when.unsure }
    }

    /// The latest sample before this event, after the cell that holds it.
    pub fn previous(&mut self, ty: Type, Sample { value, is_taken, .. }: Sample) -> (Cell, Value) {
        let b = &mut *self.b;
        let reset = self.seen.reset;
        let (cell, old) = Cell::new(b, self.target, &self.name, ty, &0.into());
        let next = Value { bits: b.zero_if(reset, value.bits), known: b.or(reset, value.known), ..value };
        let enable = b.or(is_taken, reset);
        cell.drive(b, enable, next);
        (cell, old)
    }

    /// The sample from so many `steps` ago, out of a ring.
    pub fn long_ago(&mut self, sample: Sample, steps: u64) -> Value {
        let is_blurred = self.blurred(sample, steps);
        let b = &mut *self.b;
        let ring = Ring::new(b, self.target, &self.name, steps, sample.is_taken, self.seen.reset);
        let word = b.packed(sample.value);
        let oldest = ring.delayed(b, &format!("{}_ring", self.name), word);
        let is_filling = b.not(ring.is_filled);
        let oldest = b.zero_if(is_filling, oldest);
        let value = b.unpacked(oldest, sample.value);
        Value { known: b.and_not(value.known, is_blurred), ..value }
    }

    /// Whether one of the last `steps` samples may not have been one, so that nobody knows which is the oldest.
    fn blurred(&mut self, Sample { is_taken, unsure, .. }: Sample, steps: u64) -> Node {
        let b = &mut *self.b;
        if b.is_zero(unsure) {
            return unsure;
        }
        let width = bits_for(steps);
        let (register, left) = restarting(b, self.target, &format!("{}_unknown_for", self.name), width, 0u32);
        let is_over = b.equals(left, 0u32);
        let [one, all] = [1, steps].map(|count| b.word(width, count));
        let fewer = b.sub(left, one);
        let fewer = b.zero_if(is_over, fewer);
        let next = b.mux(unsure, all, fewer);
        let next = b.zero_if(self.seen.reset, next);
        let enable = b.or(is_taken, self.seen.reset);
        b.drive(register, enable, next);
        b.not(is_over)
    }

    /// `kept since trigger`.
    pub fn since(&mut self, kept: Value, trigger: Value) -> Value {
        self.monotone(&[kept, trigger], |past, bits| {
            let holds = |b: &mut Builder, held: Node| {
                let continued = b.and(bits[0], held);
                b.or(bits[1], continued)
            };
            let held = past.remember(&past.name.clone(), holds);
            holds(past.b, held)
        })
    }

    /// `once[low..=high] value`.
    pub fn once_within(&mut self, value: Value, Bound { low, high }: Bound) -> Value {
        self.monotone(&[value], |past, bits| {
            let begun = past.remember(&format!("{}_begun", past.name), |b, _| b.bit(true));
            let clock = Clock { step: past.seen.step, first: past.b.not(begun), axes: &[] };
            let delayed = clock.delayed(past.b, &past.name, bits[0], low);
            let lingering = clock.recently(past.b, &past.name, delayed, high - low);
            past.b.or(delayed, lingering)
        })
    }

    /// A monotone function of truth values is known where reading the unknown as false and as true give the same.
    fn monotone(&mut self, operands: &[Value], mut build: impl FnMut(&mut Self, &[Node]) -> Node) -> Value {
        let least: Vec<Node> = operands.iter().map(|&operand| self.b.surely(operand)).collect();
        let greatest: Vec<Node> = operands.iter().map(|&operand| self.b.possibly(operand)).collect();
        let bits = build(self, &least);
        self.b.name(bits, &format!("{}_holds", self.name));
        let other = if least == greatest { bits } else { build(self, &greatest) };
        Value { bits, known: self.b.equal(bits, other), signed: false }
    }

    /// A bit that starts clear and is clear again after each reset. `next` gets its old value.
    fn remember(&mut self, name: &str, next: impl FnOnce(&mut Builder, Node) -> Node) -> Node {
        let b = &mut *self.b;
        let (register, old) = restarting(b, self.target, name, 1, 0u32);
        let next = next(b, old);
        let enable = b.or(self.seen.step, self.seen.reset);
        let next = b.zero_if(self.seen.reset, next);
        b.drive(register, enable, next);
        old
    }
}
