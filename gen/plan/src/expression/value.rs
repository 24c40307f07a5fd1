//! Values that may be unknown. On a device nothing is, and all the logic for it folds away.

use num_bigint::{BigInt, BigUint};
use twinwatch_circuit::{Builder, Node};
use twinwatch_lang::Type;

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

/// Building with [`Value`]s.
pub trait Values {
    /// An unsigned value that is always known.
    fn certain(&mut self, bits: Node) -> Value;
    fn integer(&mut self, value: &BigInt, ty: Type) -> Value;
    fn type_of(&self, value: Value) -> Type;
    /// The low `width` bits of a value in two's complement.
    fn fit(&mut self, value: Value, width: u32) -> Node;
    fn convert(&mut self, value: Value, ty: Type) -> Value;
    /// Whether a truth value is known to hold.
    fn surely(&mut self, value: Value) -> Node;
    /// Whether a truth value is not known to fail.
    fn possibly(&mut self, value: Value) -> Node;
    fn all_known(&mut self, values: &[Value]) -> Node;
    fn negation(&mut self, value: Value) -> Value;
    fn disjunction(&mut self, a: Value, b: Value) -> Value;
    fn conjunction(&mut self, a: Value, b: Value) -> Value;
    /// A choice between values of one type. An unknown condition does no harm if they are equal.
    fn choice(&mut self, condition: Value, then: Value, otherwise: Value) -> Value;
    /// Whether the bits of two values stand for the same integer.
    fn are_equal(&mut self, a: Value, b: Value) -> Node;
    fn is_less(&mut self, a: Value, b: Value) -> Node;
    /// A word whose unsigned order is that of the value's type.
    fn rank(&mut self, value: Value) -> Node;
    /// A value as one word to store: its bits, under one more that says if it is unknown where it can be.
    fn packed(&mut self, value: Value) -> Node;
    /// The value in a word that was packed from one like `model`.
    fn unpacked(&mut self, word: Node, model: Value) -> Value;
}

impl Values for Builder {
    fn certain(&mut self, bits: Node) -> Value {
        Value { bits, known: self.bit(true), signed: false }
    }

    fn integer(&mut self, value: &BigInt, ty: Type) -> Value {
        let bits = self.word(ty.width, bits_of(value, ty.width));
        Value { signed: ty.signed, ..self.certain(bits) }
    }

    fn type_of(&self, value: Value) -> Type {
        Type { signed: value.signed, width: self.width(value.bits) }
    }

    fn fit(&mut self, value: Value, width: u32) -> Node {
        if value.signed { self.resize_signed(value.bits, width) } else { self.resize(value.bits, width) }
    }

    fn convert(&mut self, value: Value, ty: Type) -> Value {
        Value { bits: self.fit(value, ty.width), known: value.known, signed: ty.signed }
    }

    fn surely(&mut self, value: Value) -> Node {
        self.and(value.bits, value.known)
    }

    fn possibly(&mut self, value: Value) -> Node {
        self.implies(value.known, value.bits)
    }

    fn all_known(&mut self, values: &[Value]) -> Node {
        self.all(values.iter().map(|value| value.known))
    }

    fn negation(&mut self, value: Value) -> Value {
        Value { bits: self.not(value.bits), ..value }
    }

    fn disjunction(&mut self, a: Value, b: Value) -> Value {
        let settled = [self.all_known(&[a, b]), self.surely(a), self.surely(b)];
        Value { bits: self.or(a.bits, b.bits), known: self.some(settled), signed: false }
    }

    fn conjunction(&mut self, a: Value, b: Value) -> Value {
        let not_a = self.negation(a);
        let not_b = self.negation(b);
        Value { bits: self.and(a.bits, b.bits), ..self.disjunction(not_a, not_b) }
    }

    fn choice(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        let chosen_known = self.mux(condition.bits, then.known, otherwise.known);
        let equal = self.equal(then.bits, otherwise.bits);
        let agree = self.all([then.known, otherwise.known, equal]);
        let known = self.mux(condition.known, chosen_known, agree);
        Value { bits: self.mux(condition.bits, then.bits, otherwise.bits), known, signed: then.signed }
    }

    fn are_equal(&mut self, a: Value, b: Value) -> Node {
        let width = self.type_of(a).join(self.type_of(b)).width;
        let a = self.fit(a, width);
        let b = self.fit(b, width);
        self.equal(a, b)
    }

    fn is_less(&mut self, a: Value, b: Value) -> Node {
        let ty = self.type_of(a).join(self.type_of(b));
        let [a, b] = [a, b].map(|value| {
            let value = self.convert(value, ty);
            self.rank(value)
        });
        self.less(a, b)
    }

    fn rank(&mut self, value: Value) -> Node {
        let width = self.width(value.bits);
        let sign = self.word(width, BigUint::from(value.signed) << (width - 1));
        self.xor(value.bits, sign)
    }

    fn packed(&mut self, value: Value) -> Node {
        let unknown = self.not(value.known);
        if self.is_zero(unknown) { value.bits } else { self.concat(&[unknown, value.bits]) }
    }

    fn unpacked(&mut self, word: Node, model: Value) -> Value {
        let width = self.width(model.bits);
        let unknown = self.shift_right_by(word, width);
        Value { bits: self.slice(word, 0, width), known: self.equals(unknown, 0u32), signed: model.signed }
    }
}
