//! Times and spans of time, which are exact to the femtosecond.

use std::fmt;
use std::str::FromStr;

use crate::Time;

const UNITS: [(&str, i8); 7] = [("fs", -15), ("ps", -12), ("ns", -9), ("us", -6), ("µs", -6), ("ms", -3), ("s", 0)];

/// The femtoseconds in ten to this power of a second.
pub fn femtoseconds(exponent: i8) -> i128 {
    10i128.pow((15 + exponent).max(0) as u32)
}

/// The femtoseconds of a unit such as `ns`.
pub fn unit(name: &str) -> Option<i128> {
    UNITS.iter().find(|(own, _)| name.eq_ignore_ascii_case(own)).map(|&(_, exponent)| femtoseconds(exponent))
}

/// A decimal number such as `0.25` or `1e-6`, times `scale`, rounded towards 0.
pub fn scaled(text: &str, scale: i128) -> Option<i128> {
    let (mantissa, exponent) = text
        .split_once(['e', 'E'])
        .map_or(Some((text, 0)), |(mantissa, exponent)| Some((mantissa, exponent.parse::<i16>().ok()?)))?;
    let (whole, fraction) = mantissa.split_once(['.', ',']).unwrap_or((mantissa, ""));
    let fraction = fraction.get(..fraction.len().min(18))?;
    let (digits, shift) = (
        format!("{whole}{fraction}").parse::<i128>().ok()?.checked_mul(scale)?,
        i32::from(exponent) - fraction.len() as i32,
    );
    let power = 10i128.checked_pow(shift.unsigned_abs());
    if shift < 0 { Some(power.map_or(0, |power| digits / power)) } else { digits.checked_mul(power?) }
}

/// A span of time, such as `10ns`. With no unit it counts the capture's own.
#[derive(Clone, Copy, Debug)]
pub enum Period {
    /// In femtoseconds.
    Exact(i128),
    /// In the capture's own unit.
    Ticks(i128),
}

impl FromStr for Period {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let period = match UNITS.iter().find_map(|&(unit, exponent)| Some((text.trim().strip_suffix(unit)?, exponent)))
        {
            Some((count, exponent)) => scaled(count.trim(), femtoseconds(exponent)).map(Period::Exact),
            None => text.trim().parse().ok().map(Period::Ticks),
        };
        period
            .filter(|period| matches!(period, Period::Exact(1..) | Period::Ticks(1..)))
            .ok_or_else(|| "expected a number above 0 and a unit, as in `10ns`".to_owned())
    }
}

impl Period {
    /// The period in ticks of this many femtoseconds, if it is a whole number of them.
    pub(crate) fn in_ticks(self, tick: Option<i128>) -> Option<i128> {
        match self {
            Period::Ticks(count) => Some(count),
            Period::Exact(span) => tick.filter(|tick| span % tick == 0).map(|tick| span / tick),
        }
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (&Time::Exact(exact), false) = (self, *self == Time::Exact(0)) else {
            let (Time::Exact(ticks) | Time::Ticks(ticks)) = self;
            return write!(f, "{ticks}");
        };
        let fitting = UNITS
            .iter()
            .rev()
            .filter(|(name, _)| name.is_ascii())
            .find(|&&(_, exponent)| exact.unsigned_abs() >= femtoseconds(exponent) as u128);
        let (name, exponent) = fitting.copied().unwrap_or(UNITS[0]);
        let (unit, digits, sign) =
            (femtoseconds(exponent) as u128, (15 + exponent) as usize, if exact < 0 { "-" } else { "" });
        let number = format!("{}.{:0digits$}", exact.unsigned_abs() / unit, exact.unsigned_abs() % unit);
        write!(f, "{sign}{} {name}", number.trim_end_matches('0').trim_end_matches('.'))
    }
}
