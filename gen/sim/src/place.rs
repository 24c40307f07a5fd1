//! Where values are kept: in one array of 64-bit words.

use num_bigint::BigUint;

/// Where a value is kept.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub at: usize,
    pub width: u32,
}

impl Place {
    #[inline]
    pub fn words(self) -> usize {
        self.width.div_ceil(u64::BITS) as usize
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.at..self.at + self.words()
    }

    /// The bits of the last word that belong to the value.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> (self.width.wrapping_neg() % u64::BITS)
    }

    /// Stores a value. Surplus bits are ignored.
    #[inline]
    pub fn load(self, values: &mut [u64], words: &[u64]) {
        for (index, word) in values[self.range()].iter_mut().enumerate() {
            *word = words.get(index).copied().unwrap_or(0);
        }
        values[self.range().end - 1] &= self.mask();
    }
}

/// Words, least significant first, as one number.
pub fn from_words(words: &[u64]) -> BigUint {
    BigUint::new(words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect())
}
