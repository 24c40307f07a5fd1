//! Values that may be unknown. On a device nothing is, and all the logic for it folds away.

use num_bigint::{BigInt, BigUint};
use twinwatch_circuit::Node;
use twinwatch_lang::Type;

use super::Lowering;

/// An integer in the circuit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value {
    /// Its bits, which mean nothing unless it is known.
    pub bits: Node,
    pub known: Node,
    pub signed: bool,
}

/// The low bits of `value` in two's complement.
pub fn bits_of(value: &BigInt, width: u32) -> BigUint {
    Type::unsigned(width).wrap(value).into_parts().1
}

impl Lowering {
    /// An unsigned value that is always known.
    pub fn certain(&mut self, bits: Node) -> Value {
        Value { bits, known: self.b.bit(true), signed: false }
    }

    pub fn constant(&mut self, value: &BigInt, ty: Type) -> Value {
        let bits = self.b.word(ty.width, bits_of(value, ty.width));
        Value { signed: ty.signed, ..self.certain(bits) }
    }

    /// The low `width` bits of a value in two's complement.
    pub fn fit(&mut self, value: Value, width: u32) -> Node {
        if value.signed { self.b.resize_signed(value.bits, width) } else { self.b.resize(value.bits, width) }
    }

    pub fn convert(&mut self, value: Value, ty: Type) -> Value {
        Value { bits: self.fit(value, ty.width), known: value.known, signed: ty.signed }
    }

    pub fn type_of(&self, value: Value) -> Type {
        Type { signed: value.signed, width: self.b.width(value.bits) }
    }

    /// Whether a truth value is known to hold.
    pub fn surely(&mut self, value: Value) -> Node {
        self.b.and(value.bits, value.known)
    }

    /// Whether a truth value is not known to fail.
    pub fn possibly(&mut self, value: Value) -> Node {
        self.b.implies(value.known, value.bits)
    }

    pub fn all_known(&mut self, values: &[Value]) -> Node {
        self.b.all(values.iter().map(|value| value.known))
    }

    pub fn negation(&mut self, value: Value) -> Value {
        Value { bits: self.b.not(value.bits), ..value }
    }

    pub fn disjunction(&mut self, a: Value, b: Value) -> Value {
        let settled = [self.all_known(&[a, b]), self.surely(a), self.surely(b)];
        Value { bits: self.b.or(a.bits, b.bits), known: self.b.some(settled), signed: false }
    }

    pub fn conjunction(&mut self, a: Value, b: Value) -> Value {
        let (not_a, not_b) = (self.negation(a), self.negation(b));
        Value { bits: self.b.and(a.bits, b.bits), ..self.disjunction(not_a, not_b) }
    }

    /// A choice between values of one type. An unknown condition does no harm if they are equal.
    pub fn choice(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let chosen_known = self.b.mux(condition.bits, then.known, otherwise.known);
        let agree = [then.known, otherwise.known, self.b.equal(then.bits, otherwise.bits)];
        let agree = self.b.all(agree);
        let known = self.b.mux(condition.known, chosen_known, agree);
        Value { bits: self.b.mux(condition.bits, then.bits, otherwise.bits), known, signed: then.signed }
    }

    /// A value as one word to store: its bits, under one more that says if it is unknown where it can be.
    pub fn packed(&mut self, value: Value) -> Node {
        let unknown = self.b.not(value.known);
        if self.b.is_zero(unknown) { value.bits } else { self.b.concat(&[unknown, value.bits]) }
    }

    /// The value in a word that was packed from one like `model`.
    pub fn unpacked(&mut self, word: Node, model: Value) -> Value {
        let width = self.b.width(model.bits);
        let unknown = self.b.shift_right_by(word, width);
        Value { bits: self.b.slice(word, 0, width), known: self.b.equals(unknown, 0u32), signed: model.signed }
    }
}
