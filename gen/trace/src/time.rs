//! Spans of time.

use std::str::FromStr;

use num_bigint::BigInt;

const UNITS: [(&str, i8); 6] = [("fs", -15), ("ps", -12), ("ns", -9), ("us", -6), ("ms", -3), ("s", 0)];

/// A span of time, such as `10ns`. With no unit it counts the capture's own.
#[derive(Clone, Copy, Debug)]
pub struct Period {
    count: u64,
    /// The unit is ten to this power of a second.
    exponent: Option<i8>,
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (count, exponent) = UNITS
            .iter()
            .find_map(|&(unit, exponent)| Some((text.strip_suffix(unit)?, Some(exponent))))
            .unwrap_or((text, None));
        let count = count.trim().parse().ok().filter(|&count| count > 0);
        count
            .map(|count| Period { count, exponent })
            .ok_or_else(|| "expected a whole number above 0 and a unit, as in `10ns`".to_owned())
    }
}

/// `count` units of `10^from` seconds, as a fraction of units of `10^to`.
pub fn converted(count: BigInt, from: i8, to: i8) -> (BigInt, BigInt) {
    let power = |exponent: i8| BigInt::from(10).pow(exponent.max(0) as u32);
    (count * power(from - to), power(to - from))
}

impl Period {
    /// The period in ticks of `factor * 10^exponent` seconds, if it is a whole number of them.
    pub(crate) fn in_ticks(self, tick: Option<(u32, i8)>) -> Option<u64> {
        let Some(own) = self.exponent else { return Some(self.count) };
        let (factor, exponent) = tick?;
        let (numerator, denominator) = converted(self.count.into(), own, exponent);
        let denominator = denominator * factor.max(1);
        (&numerator % &denominator == BigInt::ZERO).then(|| numerator / denominator)?.try_into().ok()
    }
}
