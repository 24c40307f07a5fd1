//! The pure operators of the [`Builder`], each with the rewrites that keep a circuit small.

use num_bigint::BigUint;
use num_traits::Zero;

use crate::builder::Builder;
use crate::circuit::Operation;
use crate::id::Node;
use crate::op::Op;
use crate::width::{bits_for, ones};

impl Builder {
    /// Whether a node is the constant 0.
    pub fn is_zero(&self, node: Node) -> bool {
        self.constant(node).is_some_and(BigUint::is_zero)
    }

    /// Whether a node is the constant with every bit set.
    pub fn is_ones(&self, node: Node) -> bool {
        self.constant(node).is_some_and(|value| value.count_ones() == u64::from(self.width(node)))
    }

    fn pure(&mut self, op: Op, args: &[Node], width: u32) -> Node {
        let values: Option<Vec<_>> = args.iter().map(|&arg| Some((self.constant(arg)?, self.width(arg)))).collect();
        match values.and_then(|values| op.evaluate(&values, width)) {
            Some(value) => self.word(width, value),
            None => self.node(op, args, width),
        }
    }

    /// Any pure operator, with a result of `width` bits.
    pub fn apply(&mut self, op: &Op, args: &[Node], width: u32) -> Node {
        match (op, args) {
            (Op::Not, &[a]) => self.not(a),
            (Op::And, &[a, b]) => self.and(a, b),
            (Op::Or, &[a, b]) => self.or(a, b),
            (Op::Xor, &[a, b]) => self.xor(a, b),
            (Op::Add, &[a, b]) => self.add(a, b),
            (Op::Sub, &[a, b]) => self.sub(a, b),
            (Op::Mul, &[a, b]) => self.mul(a, b),
            (Op::Equal, &[a, b]) => self.equal(a, b),
            (Op::Less, &[a, b]) => self.less(a, b),
            (Op::Mux, &[a, b, c]) => self.mux(a, b, c),
            (Op::Slice(low), &[a]) => self.slice(a, *low, width),
            (Op::Concat, _) => self.concat(args),
            (Op::ZeroExtend, &[a]) => self.resize(a, width),
            (Op::SignExtend, &[a]) => self.resize_signed(a, width),
            _ => self.pure(op.clone(), args, width),
        }
    }

    /// The operands of a commutative operator in one fixed order, with any constant last.
    fn ordered(&self, a: Node, b: Node) -> (Node, Node) {
        assert_eq!(self.width(a), self.width(b));
        if (self.constant(a).is_some(), a) <= (self.constant(b).is_some(), b) { (a, b) } else { (b, a) }
    }

    fn are_opposite(&self, a: Node, b: Node) -> bool {
        [(a, b), (b, a)].iter().any(|&(outer, inner)| self[outer].op == Op::Not && self[outer].args[0] == inner)
    }

    /// `!a`.
    pub fn not(&mut self, a: Node) -> Node {
        if self[a].op == Op::Not { self[a].args[0] } else { self.pure(Op::Not, &[a], self.width(a)) }
    }

    /// `a & b`.
    pub fn and(&mut self, a: Node, b: Node) -> Node {
        self.lattice(Op::And, a, b)
    }

    /// `a | b`.
    pub fn or(&mut self, a: Node, b: Node) -> Node {
        self.lattice(Op::Or, a, b)
    }

    /// `a & !b`.
    pub fn and_not(&mut self, a: Node, b: Node) -> Node {
        let b = self.not(b);
        self.and(a, b)
    }

    /// `!a | b`.
    pub fn implies(&mut self, a: Node, b: Node) -> Node {
        let a = self.not(a);
        self.or(a, b)
    }

    fn lattice(&mut self, op: Op, a: Node, b: Node) -> Node {
        let width = self.width(a);
        let (a, b) = self.ordered(a, b);
        let is_and = op == Op::And;
        let dual = if is_and { Op::Or } else { Op::And };
        let absorbing = |builder: &mut Self| builder.word(width, if is_and { BigUint::zero() } else { ones(width) });
        let (is_absorbing, is_neutral) =
            if is_and { (self.is_zero(b), self.is_ones(b)) } else { (self.is_ones(b), self.is_zero(b)) };
        if is_absorbing || self.are_opposite(a, b) {
            return absorbing(self);
        }
        if a == b || is_neutral {
            return a;
        }
        for (outer, inner) in [(a, b), (b, a)] {
            let Operation { op: outer_op, args, .. } = &self[outer];
            if *outer_op == op && args.iter().any(|&arg| self.are_opposite(arg, inner)) {
                return absorbing(self);
            }
            if args.contains(&inner) && (*outer_op == op || *outer_op == dual) {
                return if *outer_op == op { outer } else { inner };
            }
        }
        self.pure(op, &[a, b], width)
    }

    /// Whether all these bits are set.
    pub fn all(&mut self, bits: impl IntoIterator<Item = Node>) -> Node {
        self.balanced(bits.into_iter().collect(), true, Self::and)
    }

    /// Whether any of these bits is set.
    pub fn some(&mut self, bits: impl IntoIterator<Item = Node>) -> Node {
        self.balanced(bits.into_iter().collect(), false, Self::or)
    }

    fn balanced(&mut self, mut nodes: Vec<Node>, empty: bool, join: fn(&mut Self, Node, Node) -> Node) -> Node {
        while nodes.len() > 1 {
            nodes =
                nodes.chunks(2).map(|pair| pair.get(1).map_or(pair[0], |&last| join(self, pair[0], last))).collect();
        }
        nodes.pop().unwrap_or_else(|| self.bit(empty))
    }

    /// `a ^ b`.
    pub fn xor(&mut self, a: Node, b: Node) -> Node {
        match self.ordered(a, b) {
            (a, b) if a == b => self.word(self.width(a), 0u32),
            (a, b) if self.is_zero(b) => a,
            (a, b) if self.is_ones(b) => self.not(a),
            (a, b) => self.pure(Op::Xor, &[a, b], self.width(a)),
        }
    }

    /// `a + b`.
    pub fn add(&mut self, a: Node, b: Node) -> Node {
        match self.ordered(a, b) {
            (a, b) if self.width(a) == 1 => self.xor(a, b),
            (a, b) if self.is_zero(b) => a,
            (a, b) => self.pure(Op::Add, &[a, b], self.width(a)),
        }
    }

    /// `a - b`.
    pub fn sub(&mut self, a: Node, b: Node) -> Node {
        if a == b || self.is_zero(b) || self.width(a) == 1 {
            self.xor(a, b)
        } else if let Some(narrow) = self.narrow_width(&[a, b], 1) {
            let width = self.width(a);
            let [a, b] = [a, b].map(|operand| self.resize(operand, narrow));
            let difference = self.pure(Op::Sub, &[a, b], narrow);
            self.resize_signed(difference, width)
        } else {
            self.pure(Op::Sub, &[a, b], self.width(a))
        }
    }

    /// The bits that some operands need, with `spare` more, if that is at most half of what they have.
    fn narrow_width(&self, operands: &[Node], spare: u32) -> Option<u32> {
        let needed = operands.iter().map(|&operand| self.significant_bits(operand)).max()? + spare;
        (2 * needed <= self.width(operands[0])).then_some(needed)
    }

    /// The `n` of a constant `2^n`.
    fn exponent(&self, node: Node) -> Option<u32> {
        self.constant(node).filter(|value| value.count_ones() == 1).map(|value| value.bits() as u32 - 1)
    }

    /// `a * b`.
    pub fn mul(&mut self, a: Node, b: Node) -> Node {
        let (a, b) = self.ordered(a, b);
        match self.exponent(b) {
            Some(count) => self.shift_left_by(a, count),
            None if self.width(a) == 1 || self.is_zero(b) => self.and(a, b),
            None => self.pure(Op::Mul, &[a, b], self.width(a)),
        }
    }

    /// `a / b`, for a constant `b` above 0.
    pub fn div(&mut self, a: Node, b: Node) -> Node {
        match self.exponent(b) {
            Some(count) => self.shift_right_by(a, count),
            None => self.pure(Op::Div, &[a, b], self.width(a)),
        }
    }

    /// `a % b`, for a constant `b` above 0.
    pub fn rem(&mut self, a: Node, b: Node) -> Node {
        match self.exponent(b) {
            Some(0) => self.word(self.width(a), 0u32),
            Some(count) => {
                let low = self.slice(a, 0, count);
                self.resize(low, self.width(a))
            }
            None => self.pure(Op::Rem, &[a, b], self.width(a)),
        }
    }

    /// `a << count`.
    pub fn shift_left_by(&mut self, a: Node, count: u32) -> Node {
        let width = self.width(a);
        if count == 0 || count >= width {
            return if count == 0 { a } else { self.word(width, 0u32) };
        }
        let parts = [self.slice(a, 0, width - count), self.word(count, 0u32)];
        self.concat(&parts)
    }

    /// `a >> count`.
    pub fn shift_right_by(&mut self, a: Node, count: u32) -> Node {
        let width = self.width(a);
        if count >= width {
            return self.word(width, 0u32);
        }
        let high = self.slice(a, count, width - count);
        self.resize(high, width)
    }

    /// `a >> count`.
    pub fn shift_right(&mut self, a: Node, count: Node) -> Node {
        let width = self.width(a);
        if let Some(count) = self.constant(count) {
            return self.shift_right_by(a, u32::try_from(count).unwrap_or(u32::MAX));
        }
        // Back ends see only counts that are narrow enough to be an index.
        let needed = bits_for(u64::from(width) - 1).min(self.width(count));
        let beyond = self.shift_right_by(count, needed);
        let count = self.slice(count, 0, needed);
        let within = self.equals(beyond, 0u32);
        let zero = self.word(width, 0u32);
        let shifted = if width == 1 { self.and_not(a, count) } else { self.pure(Op::ShiftRight, &[a, count], width) };
        self.mux(within, shifted, zero)
    }

    /// The number of bits up to the highest that can be set.
    fn significant_bits(&self, node: Node) -> u32 {
        match &self[node].op {
            Op::Const(value) => (value.bits() as u32).max(1),
            Op::ZeroExtend => self.width(self[node].args[0]),
            _ => self.width(node),
        }
    }

    /// The operands of a comparison without the zeros above both, and the greatest value that each can have.
    fn narrowed(&mut self, a: Node, b: Node) -> [(Node, BigUint); 2] {
        assert_eq!(self.width(a), self.width(b));
        let width = self.significant_bits(a).max(self.significant_bits(b));
        [a, b].map(|node| {
            let greatest = self.constant(node).cloned().unwrap_or_else(|| ones(self.significant_bits(node)));
            (self.resize(node, width), greatest)
        })
    }

    /// `a == b`.
    pub fn equal(&mut self, a: Node, b: Node) -> Node {
        let (a, b) = self.ordered(a, b);
        let [(a, greatest), (b, _)] = self.narrowed(a, b);
        if a == b || self.constant(b).is_some_and(|value| *value > greatest) {
            return self.bit(a == b);
        }
        if self.width(a) == 1 && self.constant(b).is_some() {
            return if self.is_zero(b) { self.not(a) } else { a };
        }
        self.pure(Op::Equal, &[a, b], 1)
    }

    /// `a == value`.
    pub fn equals(&mut self, a: Node, value: impl Into<BigUint>) -> Node {
        let value: BigUint = value.into();
        if value.bits() > u64::from(self.width(a)) {
            return self.bit(false);
        }
        let value = self.word(self.width(a), value);
        self.equal(a, value)
    }

    /// `a < b`.
    pub fn less(&mut self, a: Node, b: Node) -> Node {
        let [(a, greatest_a), (b, greatest_b)] = self.narrowed(a, b);
        if a == b || self.is_zero(b) || self.constant(a).is_some_and(|value| *value >= greatest_b) {
            return self.bit(false);
        }
        if self.constant(b).is_some_and(|value| *value > greatest_a) {
            return self.bit(true);
        }
        if self.is_zero(a) || self.constant(b) == Some(&greatest_a) {
            let equal = self.equal(a, b);
            return self.not(equal);
        }
        if self.width(a) == 1 { self.and_not(b, a) } else { self.pure(Op::Less, &[a, b], 1) }
    }

    /// `then` if `condition` is set, else `otherwise`.
    pub fn mux(&mut self, condition: Node, then: Node, otherwise: Node) -> Node {
        assert_eq!(self.width(then), self.width(otherwise));
        if then == otherwise || self.constant(condition).is_some() {
            return if self.is_zero(condition) { otherwise } else { then };
        }
        if self[condition].op == Op::Not {
            return self.mux(self[condition].args[0], otherwise, then);
        }
        match self.width(then) {
            1 if self.is_ones(then) || then == condition => self.or(condition, otherwise),
            1 if self.is_zero(then) => self.and_not(otherwise, condition),
            1 if self.is_ones(otherwise) => self.implies(condition, then),
            1 if self.is_zero(otherwise) || otherwise == condition => self.and(condition, then),
            1 if self.are_opposite(then, otherwise) => self.xor(condition, otherwise),
            width => self.node(Op::Mux, &[condition, then, otherwise], width),
        }
    }

    /// `width` bits of `a`, from bit `low` up.
    pub fn slice(&mut self, a: Node, low: u32, width: u32) -> Node {
        assert!(width > 0 && low + width <= self.width(a));
        let Operation { op, args, width: whole, .. } = self[a].clone();
        let inner = args.first().map_or(0, |&arg| self.width(arg));
        match op {
            _ if width == whole => a,
            Op::Slice(offset) => self.slice(args[0], offset + low, width),
            Op::ZeroExtend | Op::SignExtend if low + width <= inner => self.slice(args[0], low, width),
            Op::SignExtend if low >= inner && width == 1 => self.slice(args[0], inner - 1, 1),
            Op::SignExtend if low == 0 => self.resize_signed(args[0], width),
            Op::ZeroExtend if low >= inner => self.word(width, 0u32),
            Op::ZeroExtend => {
                let part = self.slice(args[0], low, inner - low);
                self.resize(part, width)
            }
            Op::Concat => {
                let mut parts = Vec::new();
                let mut top = whole;
                for arg in args {
                    let bottom = top - self.width(arg);
                    let from = low.max(bottom);
                    let to = (low + width).min(top);
                    if from < to {
                        parts.push(self.slice(arg, from - bottom, to - from));
                    }
                    top = bottom;
                }
                self.concat(&parts)
            }
            _ => self.pure(Op::Slice(low), &[a], width),
        }
    }

    /// One or more words side by side, the most significant first.
    pub fn concat(&mut self, parts: &[Node]) -> Node {
        let width = parts.iter().map(|&part| self.width(part)).sum();
        match parts {
            [only] => *only,
            [first, rest @ ..] if self.is_zero(*first) => {
                let rest = self.concat(rest);
                self.resize(rest, width)
            }
            _ => self.pure(Op::Concat, parts, width),
        }
    }

    /// The low `width` bits of `a`, or `a` with zeros above it.
    pub fn resize(&mut self, a: Node, width: u32) -> Node {
        match &self[a] {
            node if width <= node.width => self.slice(a, 0, width),
            Operation { op: Op::ZeroExtend, args, .. } => self.resize(args[0], width),
            _ => self.pure(Op::ZeroExtend, &[a], width),
        }
    }

    /// The low `width` bits of `a`, or `a` with copies of its top bit above it.
    pub fn resize_signed(&mut self, a: Node, width: u32) -> Node {
        match self[a].op {
            _ if width <= self.width(a) => self.slice(a, 0, width),
            Op::ZeroExtend => self.resize(a, width),
            Op::SignExtend => self.resize_signed(self[a].args[0], width),
            _ => self.pure(Op::SignExtend, &[a], width),
        }
    }

    /// The entry of `table` at `index`. The table's length is a power of two above 1.
    pub fn rom(&mut self, table: std::sync::Arc<[u64]>, index: Node) -> Node {
        let index = self.resize(index, table.len().ilog2());
        let width = bits_for(table.iter().copied().max().unwrap_or(0));
        self.pure(Op::Rom(table), &[index], width)
    }

    /// The number of ones in `a`.
    pub fn popcount(&mut self, a: Node) -> Node {
        if self.width(a) == 1 { a } else { self.pure(Op::Popcount, &[a], bits_for(self.width(a).into())) }
    }

    /// `a + 1`, which wraps.
    pub fn increment(&mut self, a: Node) -> Node {
        let one = self.word(self.width(a), 1u32);
        self.add(a, one)
    }

    /// `a + 1`, unless that carries out of the word. Software has the carry for less than it compares a long word.
    pub fn saturating_increment(&mut self, a: Node) -> Node {
        let width = self.width(a);
        let longer = self.resize(a, width + 1);
        let sum = self.increment(longer);
        let carry = self.node(Op::Slice(width), &[sum], 1);
        let next = self.node(Op::Slice(0), &[sum], width);
        self.mux(carry, a, next)
    }

    /// `a + 1`, unless `a` is `limit`.
    pub fn increment_up_to(&mut self, a: Node, limit: u64) -> Node {
        let at_limit = self.equals(a, limit);
        let next = self.increment(a);
        self.mux(at_limit, a, next)
    }

    /// `a`, or 0 if `condition` is set.
    pub fn zero_if(&mut self, condition: Node, a: Node) -> Node {
        let zero = self.word(self.width(a), 0u32);
        self.mux(condition, zero, a)
    }
}
