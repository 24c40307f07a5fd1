//! State that starts afresh in each stretch or run: counters, timers and delay lines.

use twinwatch_circuit::{AxisId, Builder, Node, bits_for};

/// A delay line of more bits is a ring in RAM, not a shift register.
pub const LONGEST_SHIFT_REGISTER: u64 = 256;
/// A shift register is cut into words that every processor shifts in one instruction.
const SHIFT_WORD: u64 = 32;

/// The events of one stretch or run.
#[derive(Clone, Copy)]
pub struct Clock<'a> {
    /// This event counts.
    pub step: Node,
    /// If it does, it is the first.
    pub first: Node,
    /// The state is kept for each tuple of these.
    pub axes: &'a [AxisId],
}

/// What a register reads as at this event, and what it takes.
pub struct Clocked {
    pub now: Node,
    pub next: Node,
}

impl Clock<'_> {
    /// A register that reads as 0 at the first event. `next` gets that reading.
    pub fn register(
        self,
        b: &mut Builder,
        name: &str,
        width: u32,
        next: impl FnOnce(&mut Builder, Node) -> Node,
    ) -> Clocked {
        let (register, stored) = b.register(name, width, 0u32, self.axes);
        let now = b.zero_if(self.first, stored);
        b.name(now, &format!("{name}_now"));
        let next = next(b, now);
        b.drive(register, self.step, next);
        Clocked { now, next }
    }

    /// Whether `bit` is set now, or has been since the first event.
    pub fn ever(self, b: &mut Builder, name: &str, bit: Node) -> Node {
        if b.is_zero(bit) || b.is_ones(self.first) {
            return bit;
        }
        let (register, stored) = b.register(name, 1, 0u32, self.axes);
        let before = b.and_not(stored, self.first);
        let ever = b.or(before, bit);
        b.drive(register, self.step, ever);
        ever
    }

    /// Whether `bit` was set at one of the `span` events before this one.
    pub fn recently(self, b: &mut Builder, name: &str, bit: Node, span: u64) -> Node {
        if span == 0 {
            return b.bit(false);
        }
        let width = bits_for(span);
        let left = self.register(b, &format!("{name}_timer"), width, |b, left| {
            let expired = b.equals(left, 0u32);
            let one = b.word(width, 1u32);
            let full = b.word(width, span);
            let less = b.sub(left, one);
            let running = b.zero_if(expired, less);
            b.mux(bit, full, running)
        });
        let expired = b.equals(left.now, 0u32);
        b.name(expired, &format!("{name}_expired"));
        b.not(expired)
    }

    /// What `bit` was `length` events ago, or 0 if that is before the first.
    pub fn delayed(self, b: &mut Builder, name: &str, bit: Node, length: u64) -> Node {
        if length > LONGEST_SHIFT_REGISTER && self.axes.is_empty() {
            let (oldest, is_filled) = self.ring(b, name, bit, length);
            return b.and(is_filled, oldest);
        }
        (0..length).step_by(SHIFT_WORD as usize).fold(bit, |entering, done| {
            let width = (length - done).min(SHIFT_WORD) as u32;
            let word = self.register(b, &format!("{name}_delay"), width, |b, word| {
                let longer = b.concat(&[word, entering]);
                b.slice(longer, 0, width)
            });
            b.slice(word.now, width - 1, 1)
        })
    }

    /// What `word` was `length` events ago, and whether there have been so many.
    pub fn ring(self, b: &mut Builder, name: &str, word: Node, length: u64) -> (Node, Node) {
        let cursor = self.register(b, &format!("{name}_cursor"), bits_for(length - 1), |b, cursor| {
            let wraps = b.equals(cursor, length - 1);
            let next = b.increment(cursor);
            b.zero_if(wraps, next)
        });
        let wraps = b.equals(cursor.now, length - 1);
        b.name(wraps, &format!("{name}_wraps"));
        let filled = self.register(b, &format!("{name}_filled"), 1, |b, filled| b.or(filled, wraps));
        let (memory, oldest) = b.memory(&format!("{name}_ring"), b.width(word), length, cursor.now, None);
        b.write(memory, self.step, word);
        (oldest, filled.now)
    }
}
