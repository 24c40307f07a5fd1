//! Looking back: past operators, delay lines, and conditions that may be unknown at power-up.

use twinwatch_circuit::{AxisId, Node, bits_for};
use twinwatch_lang::{Bound, Diagnostic, Op, TermId};

use super::{Frame, Lowering, Value};

/// The longest delay line, in events.
pub const MAX_DELAY: u64 = 1 << 20;
/// A longer delay line is a ring in RAM, not a shift register.
const LONGEST_SHIFT_REGISTER: u64 = 256;
/// A shift register is cut into words that every processor shifts in one instruction.
const SHIFT_WORD: u64 = 32;

/// The events that something sees.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct View {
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

impl Lowering {
    /// A condition that counts as `at_power_up` until it has been known once.
    pub fn condition(&mut self, term: TermId, at_power_up: bool) -> Condition {
        if let Some(&condition) = self.conditions.get(&(term, at_power_up)) {
            return condition;
        }
        let condition = self.shared(|this| {
            let (value, always) = (this.current(term), this.b.bit(true));
            this.powered_up(value, at_power_up, always)
        });
        self.conditions.insert((term, at_power_up), condition);
        condition
    }

    /// A condition that is always `absent` if it was left out.
    pub fn optional_condition(&mut self, term: Option<TermId>, absent: bool) -> Condition {
        let term = term.unwrap_or_else(|| self.spec.terms.int(absent));
        self.condition(term, false)
    }

    fn powered_up(&mut self, value: Value, at_power_up: bool, step: Node) -> Condition {
        let (register, was_known) = self.restarting("was_known", 1, 0u32);
        let (known_now, one) = (self.b.and(step, value.known), self.b.bit(true));
        self.b.drive(register, known_now, one);
        let holds = if at_power_up { self.possibly(value) } else { self.surely(value) };
        Condition { holds, unsure: self.b.and_not(was_known, value.known) }
    }

    pub(super) fn look_back(&mut self, view: View, term: TermId) -> Value {
        if let Some(&value) = self.past.get(&(view, term)) {
            return value;
        }
        let value = self.shared(|this| this.past_operator(view, term));
        self.past.insert((view, term), value);
        value
    }

    fn past_operator(&mut self, view: View, term: TermId) -> Value {
        let twinwatch_lang::Term { op, args } = self.spec.terms[term].clone();
        let mut frame = Frame::new(view);
        let operands: Vec<Value> = args.iter().map(|&arg| self.lower(&mut frame, arg)).collect();
        let subject = match self.spec.terms[args[args.len() - 1 - usize::from(op == Op::Prev)]].op {
            Op::Signal(signal) => self.spec.signals[signal.0].name.as_str(),
            _ => "value",
        };
        match op {
            Op::Prev => self.previous(&format!("prev_{subject}"), view, term, operands[0], operands[1]),
            Op::Once(Some(Bound { low, .. })) if low > MAX_DELAY => {
                let message = format!("this needs a delay line of {low} events, and the limit is {MAX_DELAY}");
                self.errors.push(Diagnostic::error(self.spec.terms.facts(term).span, message));
                operands[0]
            }
            _ => {
                let name = format!("{}_{subject}", if op == Op::Since { "since" } else { "once" });
                self.monotone(&operands, |this, bits| match op {
                    Op::Once(Some(bound)) => this.once_within(&name, view, bits[0], bound),
                    Op::Once(None) => {
                        let always = this.b.bit(true);
                        this.since(&name, view, always, bits[0])
                    }
                    _ => this.since(&name, view, bits[0], bits[1]),
                })
            }
        }
    }

    /// A monotone function of truth values is known where reading the unknown as false and as true give the same.
    fn monotone(&mut self, operands: &[Value], mut build: impl FnMut(&mut Self, &[Node]) -> Node) -> Value {
        let least: Vec<Node> = operands.iter().map(|&operand| self.surely(operand)).collect();
        let greatest: Vec<Node> = operands.iter().map(|&operand| self.possibly(operand)).collect();
        let bits = build(self, &least);
        let other = if least == greatest { bits } else { build(self, &greatest) };
        Value { bits, known: self.b.equal(bits, other), signed: false }
    }

    fn previous(&mut self, name: &str, view: View, term: TermId, value: Value, when: Value) -> Value {
        let ty = self.spec.terms.range(term).smallest_type();
        let (cell, old) = self.cell(name, ty, &0.into());
        let (value, when) = (self.convert(value, ty), self.powered_up(when, false, view.step));
        let wanted = self.b.or(when.holds, when.unsure);
        let (taken, known) = (self.b.and(view.step, wanted), self.b.and_not(value.known, when.unsure));
        let next = Value { bits: self.b.zero_if(view.reset, value.bits), known: self.b.or(view.reset, known), ..value };
        let enable = self.b.or(taken, view.reset);
        self.drive_cell(cell, enable, next);
        old
    }

    /// A register that starts at 0 and is 0 again after each reset. `next` gets its old value.
    fn remember(&mut self, name: &str, width: u32, view: View, next: impl FnOnce(&mut Self, Node) -> Node) -> Node {
        let (register, old) = self.restarting(name, width, 0u32);
        let next = next(self, old);
        let (enable, next) = (self.b.or(view.step, view.reset), self.b.zero_if(view.reset, next));
        self.b.drive(register, enable, next);
        old
    }

    fn since(&mut self, name: &str, view: View, kept: Node, trigger: Node) -> Node {
        let holds = |this: &mut Self, held: Node| {
            let continued = this.b.and(kept, held);
            this.b.or(trigger, continued)
        };
        let held = self.remember(name, 1, view, holds);
        holds(self, held)
    }

    fn once_within(&mut self, name: &str, view: View, bit: Node, Bound { low, high }: Bound) -> Node {
        let begun = self.remember(&format!("{name}_begun"), 1, view, |this, _| this.b.bit(true));
        let clock = Clock { step: view.step, first: self.b.not(begun), axes: &[] };
        let delayed = self.delay_line(name, clock, bit, low);
        let lingering = self.recently(name, clock, delayed, high - low);
        self.b.or(delayed, lingering)
    }

    /// A register that reads as 0 at the first event. `next` gets that reading.
    fn clocked(&mut self, name: &str, width: u32, clock: Clock, next: impl FnOnce(&mut Self, Node) -> Node) -> Node {
        let (register, stored) = self.b.register(name, width, 0u32, clock.axes);
        let old = self.b.zero_if(clock.first, stored);
        let next = next(self, old);
        self.b.drive(register, clock.step, next);
        old
    }

    /// Whether `bit` was set at one of the `span` events before this one.
    pub fn recently(&mut self, name: &str, clock: Clock, bit: Node, span: u64) -> Node {
        if span == 0 {
            return self.b.bit(false);
        }
        let width = bits_for(span);
        let left = self.clocked(&format!("{name}_timer"), width, clock, |this, left| {
            let (expired, one, full) = (this.b.equals(left, 0u32), this.b.word(width, 1u32), this.b.word(width, span));
            let less = this.b.sub(left, one);
            let running = this.b.zero_if(expired, less);
            this.b.mux(bit, full, running)
        });
        let expired = self.b.equals(left, 0u32);
        self.b.not(expired)
    }

    /// What `bit` was `length` events ago, or 0 if that is before the first.
    pub fn delay_line(&mut self, name: &str, clock: Clock, bit: Node, length: u64) -> Node {
        if length > LONGEST_SHIFT_REGISTER && clock.axes.is_empty() {
            return self.ring(name, clock, bit, length);
        }
        (0..length).step_by(SHIFT_WORD as usize).fold(bit, |entering, done| {
            let width = (length - done).min(SHIFT_WORD) as u32;
            let word = self.clocked(&format!("{name}_delay"), width, clock, |this, word| {
                let longer = this.b.concat(&[word, entering]);
                this.b.slice(longer, 0, width)
            });
            self.b.slice(word, width - 1, 1)
        })
    }

    fn ring(&mut self, name: &str, clock: Clock, bit: Node, length: u64) -> Node {
        let cursor = self.clocked(&format!("{name}_cursor"), bits_for(length - 1), clock, |this, cursor| {
            let (last, next) = (this.b.equals(cursor, length - 1), this.b.increment(cursor));
            this.b.zero_if(last, next)
        });
        let last = self.b.equals(cursor, length - 1);
        let filled = self.clocked(&format!("{name}_filled"), 1, clock, |this, filled| this.b.or(filled, last));
        let (memory, oldest) = self.b.memory(&format!("{name}_ring"), 1, length, cursor, None);
        self.b.write(memory, clock.step, bit);
        self.b.and(filled, oldest)
    }
}

/// The events of one stretch or run, for state that starts afresh in each.
#[derive(Clone, Copy)]
pub struct Clock<'a> {
    /// This event counts.
    pub step: Node,
    /// If it does, it is the first.
    pub first: Node,
    /// The state is kept for each tuple of these.
    pub axes: &'a [AxisId],
}
