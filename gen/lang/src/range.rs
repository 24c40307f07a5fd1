//! Types, and the ranges of values that expressions can take.

use std::fmt;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};

/// `uN` or `iN`. `bool` is `u1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    /// Whether values are in two's complement.
    pub signed: bool,
    /// The number of bits.
    pub width: u32,
}

impl Type {
    /// `bool`.
    pub const BOOL: Type = Type::unsigned(1);
    /// That of the number that stands for a text.
    pub const TEXT: Type = Type::unsigned(32);

    /// `uN`.
    pub const fn unsigned(width: u32) -> Type {
        Type { signed: false, width }
    }

    /// Every value of the type.
    pub fn range(self) -> Range {
        let count = BigInt::one() << self.width;
        if self.signed {
            Range::new(-(&count >> 1u32), (count >> 1u32) - 1)
        } else {
            Range::new(BigInt::zero(), count - 1)
        }
    }

    /// The smallest type that holds the values of both.
    pub fn join(self, other: Type) -> Type {
        let signed = self.signed || other.signed;
        let width = |ty: Type| ty.width + u32::from(signed && !ty.signed);
        Type { signed, width: width(self).max(width(other)) }
    }

    /// The value of this type that has the same low bits as `value`.
    pub fn wrap(self, value: &BigInt) -> BigInt {
        let count = BigInt::one() << self.width;
        let low: BigInt = value & (&count - 1);
        if self.signed && low.bit(u64::from(self.width) - 1) { low - count } else { low }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Type::BOOL => f.write_str("bool"),
            Type { signed, width } => write!(f, "{}{width}", if signed { 'i' } else { 'u' }),
        }
    }
}

/// The integers from `low` to `high`, both included.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    /// The least value.
    pub low: BigInt,
    /// The greatest value.
    pub high: BigInt,
}

impl Range {
    /// `low..=high`.
    pub fn new(low: impl Into<BigInt>, high: impl Into<BigInt>) -> Range {
        Range { low: low.into(), high: high.into() }
    }

    /// One value.
    pub fn only(value: BigInt) -> Range {
        Range::new(value.clone(), value)
    }

    /// The value, if there is just one.
    pub fn single(&self) -> Option<&BigInt> {
        (self.low == self.high).then_some(&self.low)
    }

    /// How many values there are.
    pub fn count(&self) -> BigInt {
        &self.high - &self.low + 1
    }

    /// Whether every value of `inner` is one of these.
    pub fn contains(&self, inner: &Range) -> bool {
        self.low <= inner.low && inner.high <= self.high
    }

    /// The smallest range that contains both.
    pub fn union(&self, other: &Range) -> Range {
        Range::new((&self.low).min(&other.low).clone(), (&self.high).max(&other.high).clone())
    }

    /// The values of both, if there are any.
    pub fn intersection(&self, other: &Range) -> Option<Range> {
        let common = Range::new((&self.low).max(&other.low).clone(), (&self.high).min(&other.high).clone());
        (common.low <= common.high).then_some(common)
    }

    /// The smallest type that holds these values.
    pub fn smallest_type(&self) -> Type {
        let magnitude = |value: &BigInt| if value.is_negative() { (!value).bits() } else { value.bits() } as u32;
        let signed = self.low.is_negative();
        Type { signed, width: (magnitude(&self.low).max(magnitude(&self.high)) + u32::from(signed)).max(1) }
    }

    /// The range of an operation that is monotone in each operand while the other is held.
    pub(crate) fn corners(&self, other: &Range, operation: impl Fn(&BigInt, &BigInt) -> BigInt) -> Range {
        let side =
            |left: &BigInt| Range::only(operation(left, &other.low)).union(&Range::only(operation(left, &other.high)));
        side(&self.low).union(&side(&self.high))
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}..={}", self.low, self.high)
    }
}
