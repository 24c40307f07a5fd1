//! How the value of an operator moves when its operands move evenly.

use twinwatch_circuit::Op;

pub const FOR_EVER: u64 = u64::MAX;

/// A value that is `start + slope * k` at the k-th event from now, wrapped to its width, for each k below `lasts`.
/// A value of more than one word has no `start`, and its slope is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    pub width: u32,
    pub start: u64,
    pub slope: u64,
    pub lasts: u64,
}

fn ones(width: u32) -> u64 {
    !u64::MAX.unbounded_shl(width)
}

/// For how many events `start + slope * k` stays in `low..=high`, where it starts.
fn stays_within(start: i128, slope: i128, low: i128, high: i128) -> u64 {
    let room = if slope > 0 { high - start } else { start - low };
    // A division of words is much quicker. No slope exceeds a word, and too little room errs on the safe side.
    let [room, slope] = [room, slope.abs()].map(|it| u64::try_from(it).unwrap_or(u64::MAX));
    room.checked_div(slope).map_or(FOR_EVER, |steps| steps.saturating_add(1))
}

impl Motion {
    /// For how many events it keeps its value.
    pub fn steady(self) -> u64 {
        if self.slope == 0 { self.lasts } else { 1 }
    }

    /// For how many events it is 0.
    pub fn zero(self) -> u64 {
        if self.start == 0 && self.width <= u64::BITS { self.steady() } else { 0 }
    }

    fn signed_slope(self) -> i128 {
        let unused = u64::BITS.saturating_sub(self.width);
        ((self.slope << unused) as i64 >> unused).into()
    }

    /// For how many events it moves evenly and stays in `low..=high`.
    fn within(self, low: u64, high: u64) -> u64 {
        self.lasts.min(stays_within(self.start.into(), self.signed_slope(), low.into(), high.into()))
    }

    /// For how many events it does not wrap around.
    fn unwrapped(self) -> u64 {
        self.within(0, ones(self.width))
    }

    /// For how many events its quotient stays the same.
    fn same_quotient(self, divisor: u64) -> u64 {
        let low = self.start - self.start % divisor;
        self.within(low, low.saturating_add(divisor - 1).min(ones(self.width)))
    }

    /// Its slope as a value of some width, and how long that lasts.
    fn at_width(self, width: u32) -> (u64, u64) {
        if self.width >= width { (self.slope, self.lasts) } else { (self.signed_slope() as u64, self.unwrapped()) }
    }
}

/// For how many events `one - other`, as whole numbers, stays on its side of 0. `is_equality` tells 0 from what is above.
fn same_order(one: Motion, other: Motion, is_equality: bool) -> u64 {
    let difference = i128::from(one.start) - i128::from(other.start);
    let far = 1 << 100;
    let (low, high) = match difference {
        ..0 => (-far, -1),
        0 if is_equality => (0, 0),
        _ => (is_equality.into(), far),
    };
    stays_within(difference, one.signed_slope() - other.signed_slope(), low, high)
        .min(one.unwrapped())
        .min(other.unwrapped())
}

/// The slope of an operator on single words, one of which moves, and how long that lasts.
fn moving(op: &Op, operands: &[Motion], width: u32) -> Option<(u64, u64)> {
    let first = operands[0];
    let last = operands[operands.len() - 1];
    // Of two operands, the one that moves and the one that does not.
    let (mover, fixed) = if last.slope == 0 { (first, last) } else { (last, first) };
    let (slope, lasts) = mover.at_width(width);
    let with_fixed = |slope: u64, lasts: u64| Some((slope, lasts.min(fixed.steady())));
    match op {
        Op::Add | Op::Sub => {
            let [(one, first_lasts), (other, last_lasts)] = [first, last].map(|operand| operand.at_width(width));
            let slope = if matches!(op, Op::Add) { one.wrapping_add(other) } else { one.wrapping_sub(other) };
            Some((slope, first_lasts.min(last_lasts)))
        }
        Op::Not => Some((slope.wrapping_neg(), lasts)),
        Op::ZeroExtend | Op::Slice(0) => Some((slope, lasts)),
        Op::SignExtend => Some((first.signed_slope() as u64, first.same_quotient(1 << (first.width - 1)))),
        Op::Mul => with_fixed(slope.wrapping_mul(fixed.start), lasts),
        Op::Xor if fixed.start & ones(width - 1) == 0 => with_fixed(slope, lasts),
        Op::Xor if fixed.start == ones(width) => with_fixed(slope.wrapping_neg(), lasts),
        Op::Or if fixed.start == 0 => with_fixed(slope, lasts),
        Op::And if fixed.start == ones(width) => with_fixed(slope, lasts),
        Op::And if (fixed.start + 1).is_power_of_two() => with_fixed(slope, mover.same_quotient(fixed.start + 1)),
        Op::And if fixed.start != 0 => with_fixed(0, mover.same_quotient(1 << fixed.start.trailing_zeros())),
        Op::Slice(low) => Some((0, first.same_quotient(1 << low))),
        Op::ShiftRight if last.slope == 0 => with_fixed(0, first.same_quotient(1 << last.start.min(63))),
        Op::Div => with_fixed(0, first.same_quotient(last.start)),
        Op::Rem => with_fixed(first.signed_slope() as u64, first.same_quotient(last.start)),
        Op::Equal if first.slope == last.slope && first.width == last.width => Some((0, first.lasts.min(last.lasts))),
        Op::Equal | Op::Less => Some((0, same_order(first, last, matches!(op, Op::Equal)))),
        Op::Concat => {
            let join = |(slope, lasts): (u64, u64), part: &Motion| {
                (slope.unbounded_shl(part.width).wrapping_add(part.signed_slope() as u64), lasts.min(part.unwrapped()))
            };
            Some(operands.iter().fold((0, FOR_EVER), join))
        }
        _ => None,
    }
}

/// The motion of an operator with no state, whose value is `start` now.
#[inline(always)]
pub fn of_operator(op: &Op, operands: &[Motion], width: u32, start: u64) -> Motion {
    if let (Op::Mux, [select, if_set, if_clear]) = (op, operands) {
        let chosen = if select.start != 0 { if_set } else { if_clear };
        return Motion { width, start, slope: chosen.slope, lasts: chosen.lasts.min(select.steady()) };
    }
    let is_narrow = width <= u64::BITS && operands.iter().all(|operand| operand.width <= u64::BITS);
    let steady = operands.iter().map(|operand| operand.steady()).min().unwrap_or(FOR_EVER);
    // An operand may settle the result whatever the others do.
    let settles = |operand: &Motion| match op {
        Op::And | Op::Mul => operand.zero(),
        Op::Or if is_narrow && operand.start == ones(width) => operand.steady(),
        _ => 0,
    };
    let settled = operands.iter().map(settles).max().unwrap_or(0);
    let (slope, lasts) = if settled > 0 || !is_narrow || operands.iter().all(|operand| operand.slope == 0) {
        (0, steady.max(settled))
    } else {
        moving(op, operands, width).unwrap_or((0, 1))
    };
    Motion { width, start, slope: slope & ones(width), lasts }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The width of an operator's result for operands of 5 bits, and its value.
    fn apply(op: &Op, a: u64, b: u64) -> (u32, u64) {
        let (width, value) = match op {
            Op::Add => (5, a + b),
            Op::Sub => (5, a.wrapping_sub(b)),
            Op::Mul => (5, a * b),
            Op::And => (5, a & b),
            Op::Or => (5, a | b),
            Op::Xor => (5, a ^ b),
            Op::Div => (5, a / b),
            Op::Rem => (5, a % b),
            Op::ShiftRight => (5, a >> b),
            Op::Equal => (1, (a == b).into()),
            Op::Less => (1, (a < b).into()),
            Op::Concat => (10, a << 5 | b),
            Op::Not => (5, !a),
            Op::ZeroExtend => (8, a),
            Op::SignExtend => (8, (a ^ 16).wrapping_sub(16)),
            Op::Slice(low) => (2, a >> low),
            _ => unreachable!(),
        };
        (width, value & ones(width))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_motion_holds_for_as_long_as_it_says(
            choice in 0..17usize,
            starts in [0..32u64, 0..32u64],
            slopes in proptest::array::uniform2(proptest::sample::select(vec![0, 0, 1, 1, 2, 5, 16, 29, 31])),
        ) {
            use Op::*;
            let op = &[Add, Sub, Mul, And, Or, Xor, Div, Rem, ShiftRight, Equal, Less, Concat, Not, ZeroExtend, SignExtend, Slice(0), Slice(3)][choice];
            let mut operands = [0, 1].map(|index| Motion { width: 5, start: starts[index], slope: slopes[index], lasts: 100 });
            if matches!(op, Div | Rem) {
                operands[1] = Motion { start: starts[1].max(1), slope: 0, ..operands[1] };
            }
            let at = |event: u64| {
                let [a, b] = operands.map(|operand| (operand.start + operand.slope * event) % 32);
                apply(op, a, b)
            };
            let (width, start) = at(0);
            let motion = of_operator(op, &operands[..if choice < 12 { 2 } else { 1 }], width, start);
            prop_assert!(motion.lasts > 0);
            for event in 0..motion.lasts.min(100) {
                prop_assert_eq!(at(event).1, (start + motion.slope * event) & ones(width), "{:?} at {}: {:?}", op, event, motion);
            }
        }
    }
}
