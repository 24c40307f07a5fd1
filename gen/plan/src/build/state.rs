//! Registers of the kinds that every part of a monitor needs.

use num_bigint::{BigInt, BigUint};
use twinwatch_circuit::{Builder, Node, Op, OutputId, RegisterId, Role};
use twinwatch_lang::Type;

use crate::expression::{Value, bits_of};
use crate::options::Target;

/// A register that is back at its start value in each capture, and the node that reads it.
pub fn restarting(
    b: &mut Builder,
    target: Target,
    name: &str,
    width: u32,
    start: impl Into<BigUint>,
) -> (RegisterId, Node) {
    let start = start.into();
    let (register, node) = b.register(name, width, start.clone(), &[]);
    if target.is_host() {
        let start = b.word(width, start);
        b.on_restart(register, start);
    }
    (register, node)
}

/// A bit that is set from the event after `set` was, for good.
pub fn sticky(b: &mut Builder, name: &str, set: Node) -> (RegisterId, Node) {
    let (register, node) = b.register(name, 1, 0u32, &[]);
    let one = b.bit(true);
    b.drive(register, set, one);
    (register, node)
}

/// An output that explains the flags.
pub fn detail(b: &mut Builder, register: RegisterId, comment: impl Into<String>) -> OutputId {
    b.output(register, Role::Detail { comment: comment.into(), signed: false })
}

/// A register that takes `value` at each event where `when` is set.
pub fn latch(b: &mut Builder, name: &str, when: Node, value: Node) -> RegisterId {
    let (register, _) = b.register(name, b.width(value), 0u32, &[]);
    b.drive(register, when, value);
    register
}

/// Such a register as an output.
pub fn captured(b: &mut Builder, name: &str, comment: impl Into<String>, when: Node, value: Node) -> OutputId {
    let register = latch(b, name, when, value);
    detail(b, register, comment)
}

/// A register for a value, with a second one that says whether it is unknown where that can be.
#[derive(Clone, Copy)]
pub struct Cell {
    pub bits: RegisterId,
    pub unknown: Option<RegisterId>,
}

impl Cell {
    /// A new cell, and what it holds.
    pub fn new(b: &mut Builder, target: Target, name: &str, ty: Type, start: &BigInt) -> (Cell, Value) {
        let (bits, node) = restarting(b, target, name, ty.width, bits_of(start, ty.width));
        let unknown = target.is_host().then(|| restarting(b, target, &format!("{name}_unknown"), 1, 0u32));
        let known = match unknown {
            Some((_, unknown)) => b.not(unknown),
            None => b.bit(true),
        };
        (Cell { bits, unknown: unknown.map(|(register, _)| register) }, Value { bits: node, known, signed: ty.signed })
    }

    pub fn drive(self, b: &mut Builder, enable: Node, next: Value) {
        b.drive(self.bits, enable, next.bits);
        if let Some(register) = self.unknown {
            let unknown = b.not(next.known);
            b.drive(register, enable, unknown);
        }
    }
}

/// What to call a copy of a word: by the input or the register that it is, or by its name.
pub fn subject(b: &Builder, word: Node) -> String {
    match (&b[word].op, &b[word].name) {
        (Op::Input(input), _) => b.inputs[*input].name.clone(),
        (Op::Register(register, _), _) => b[*register].name.clone(),
        (_, name) => name.as_deref().unwrap_or("value").to_owned(),
    }
}
