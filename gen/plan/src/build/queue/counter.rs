//! The registers of a queue.

use twinwatch_circuit::{Builder, Node, RegisterId};

use crate::build::state::restarting;
use crate::options::Target;

/// What all parts of one queue have in common.
#[derive(Clone)]
pub struct Context {
    pub name: String,
    pub target: Target,
    pub reset: Node,
    /// This event adds an entry. It never does at a reset.
    pub push: Node,
}

impl Context {
    pub fn name(&self, part: &str) -> String {
        format!("{}_{part}", self.name)
    }

    /// Whether `happens` has been set before this event and since the last reset. A property that is made pending
    /// again forgets that it was stopped, so the queue must remember.
    pub fn has_happened(&self, b: &mut Builder, part: &str, happens: Node) -> Node {
        let flag = self.counter(b, part, 1);
        let one = b.bit(true);
        flag.set(b, happens, one);
        b.and_not(flag.value, self.reset)
    }

    pub fn counter(&self, b: &mut Builder, part: &str, width: u32) -> Counter {
        let (register, value) = restarting(b, self.target, &self.name(part), width, 0u32);
        Counter { register, value, reset: self.reset }
    }
}

/// A register that wraps, and is 0 after a reset.
#[derive(Clone, Copy)]
pub struct Counter {
    register: RegisterId,
    /// Its value from before this event.
    pub value: Node,
    reset: Node,
}

impl Counter {
    pub fn count_up(self, b: &mut Builder, up: Node) {
        let next = b.increment(self.value);
        self.set(b, up, next);
    }

    pub fn count_both_ways(self, b: &mut Builder, up: Node, down: Node) {
        let changes = b.xor(up, down);
        let one = b.bit(true);
        let sign_and_one = b.concat(&[down, one]);
        let step = b.resize_signed(sign_and_one, b.width(self.value));
        let next = b.add(self.value, step);
        self.set(b, changes, next);
    }

    fn set(self, b: &mut Builder, enable: Node, next: Node) {
        let enable = b.or(enable, self.reset);
        let next = b.zero_if(self.reset, next);
        b.drive(self.register, enable, next);
    }
}

/// `count + bit`, which wraps.
pub fn plus_bit(b: &mut Builder, count: Node, bit: Node) -> Node {
    let bit = b.resize(bit, b.width(count));
    b.add(count, bit)
}
