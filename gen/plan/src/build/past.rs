//! Looking back: past operators, and conditions that may be unknown at power-up.

use twinwatch_circuit::{Builder, Node};
use twinwatch_lang::{Bound, Type};

use super::delay::Clock;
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

/// One past operator in the making.
pub struct Past<'a> {
    pub b: &'a mut Builder,
    pub target: Target,
    pub seen: Seen,
    pub name: String,
}

impl Past<'_> {
    /// `prev(value when condition)`, after the cell that holds it.
    pub fn previous(&mut self, ty: Type, value: Value, condition: Value) -> (Cell, Value) {
        let b = &mut *self.b;
        let Seen { step, reset } = self.seen;
        let (cell, old) = Cell::new(b, self.target, &self.name, ty, &0.into());
        let value = b.convert(value, ty);
        let when = Condition::new(b, self.target, condition, false, step);
        let wanted = b.or(when.holds, when.unsure);
        let taken = b.and(step, wanted);
        let known = b.and_not(value.known, when.unsure);
        let next = Value { bits: b.zero_if(reset, value.bits), known: b.or(reset, known), ..value };
        let enable = b.or(taken, reset);
        cell.drive(b, enable, next);
        (cell, old)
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
