//! Exact arithmetic on wrapping words: each operation is done in a width that its result's range fits.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use twinwatch_circuit::Node;
use twinwatch_lang::{Op, Range, TermId, Type};

use super::{Lowering, Value};

impl Lowering {
    /// The operator of `term` applied to the values of its operands. `ty` holds the result.
    pub(super) fn operate(&mut self, term: TermId, args: &[Value], ty: Type) -> Value {
        let op = self.spec.terms[term].op.clone();
        let (bits, signed) = match op {
            Op::Not => return self.negation(args[0]),
            Op::And => return self.conjunction(args[0], args[1]),
            Op::Or => return self.disjunction(args[0], args[1]),
            Op::Implies => {
                let premise_fails = self.negation(args[0]);
                return self.disjunction(premise_fails, args[1]);
            }
            Op::If => {
                let (then, otherwise) = (self.convert(args[1], ty), self.convert(args[2], ty));
                return self.choice(args[0], then, otherwise);
            }
            Op::Known => return self.certain(args[0].known),
            Op::Wrap(target) => return self.convert(args[0], target),
            Op::Equal | Op::Iff => (self.are_equal(args[0], args[1]), false),
            Op::Less => (self.is_less(args[0], args[1]), false),
            Op::Min | Op::Max => {
                let less = self.is_less(args[0], args[1]);
                let (a, b) = (self.fit(args[0], ty.width), self.fit(args[1], ty.width));
                (if op == Op::Min { self.b.mux(less, a, b) } else { self.b.mux(less, b, a) }, ty.signed)
            }
            Op::Abs => {
                let (negative, bits, zero) =
                    (self.sign(args[0]), self.fit(args[0], ty.width), self.b.word(ty.width, 0u32));
                let opposite = self.b.sub(zero, bits);
                (self.b.mux(negative, opposite, bits), false)
            }
            Op::Div | Op::Rem => self.divided(term, args[0], ty),
            Op::ShiftRight => (self.shifted(args[0], args[1].bits), args[0].signed),
            Op::Popcount => (self.b.popcount(args[0].bits), false),
            Op::Rom(table) => (self.b.rom(table, args[0].bits), false),
            Op::Concat(width) => {
                let parts = [args[0].bits, self.fit(args[1], width)];
                (self.b.concat(&parts), false)
            }
            _ => {
                let (a, b) = (self.fit(args[0], ty.width), self.fit(args[1], ty.width));
                let bits = match op {
                    Op::Add => self.b.add(a, b),
                    Op::Sub => self.b.sub(a, b),
                    Op::Mul => self.b.mul(a, b),
                    Op::BitAnd => self.b.and(a, b),
                    Op::BitOr => self.b.or(a, b),
                    Op::BitXor => self.b.xor(a, b),
                    _ => unreachable!("{op:?} has no value at one event"),
                };
                (bits, ty.signed)
            }
        };
        Value { bits, known: self.all_known(args), signed }
    }

    fn sign(&mut self, value: Value) -> Node {
        if value.signed { self.b.slice(value.bits, self.b.width(value.bits) - 1, 1) } else { self.b.bit(false) }
    }

    pub fn are_equal(&mut self, a: Value, b: Value) -> Node {
        let width = self.type_of(a).join(self.type_of(b)).width;
        let (a, b) = (self.fit(a, width), self.fit(b, width));
        self.b.equal(a, b)
    }

    pub fn is_less(&mut self, a: Value, b: Value) -> Node {
        let ty = self.type_of(a).join(self.type_of(b));
        // Flipping the sign bits turns the signed order into the unsigned one.
        let bias = self.b.word(ty.width, BigUint::from(ty.signed) << (ty.width - 1));
        let [a, b] = [a, b].map(|value| {
            let bits = self.fit(value, ty.width);
            self.b.xor(bits, bias)
        });
        self.b.less(a, b)
    }

    fn shifted(&mut self, value: Value, count: Node) -> Node {
        let width = self.b.width(value.bits);
        if let Some(count) = self.b.constant(count).filter(|_| value.signed) {
            let count = u32::try_from(count).unwrap_or(u32::MAX).min(width - 1);
            return self.b.slice(value.bits, count, width - count);
        }
        // A negative number is shifted as its complement, so that ones come in.
        let sign = self.sign(value);
        let fill = self.b.resize_signed(sign, width);
        let complement = self.b.xor(value.bits, fill);
        let shifted = self.b.shift_right(complement, count);
        self.b.xor(shifted, fill)
    }

    /// Division that rounds down: a multiple of the divisor is added first, so that the dividend is not negative.
    fn divided(&mut self, term: TermId, dividend: Value, ty: Type) -> (Node, bool) {
        let terms = &self.spec.terms;
        let (range, divisor) = (terms.range(terms[term].args[0]).clone(), terms.range(terms[term].args[1]).low.clone());
        let quotient = terms[term].op == Op::Div;
        let multiples = (-&range.low).div_ceil(&divisor).max(BigInt::ZERO);
        let lift = &multiples * &divisor;
        let wide = Range::new(0, (&range.high + &lift).max(divisor.clone())).smallest_type();
        let (bits, lift, divisor) =
            (self.fit(dividend, wide.width), self.constant(&lift, wide), self.constant(&divisor, wide));
        let lifted = self.b.add(bits, lift.bits);
        if !quotient {
            return (self.b.rem(lifted, divisor.bits), false);
        }
        let (raised, multiples) = (self.b.div(lifted, divisor.bits), self.constant(&multiples, ty));
        let raised = self.b.resize(raised, ty.width);
        (self.b.sub(raised, multiples.bits), ty.signed)
    }
}
