//! The values of the inputs at one event.

use std::ops::Range;

use num_bigint::{BigInt, BigUint};
use twinwatch_lang::Type;

/// The values of the inputs at one event.
#[derive(Clone, Debug)]
pub struct Event {
    /// The words of all inputs, and then for each input whether it is known: a row of a batch.
    cells: Vec<u64>,
    /// The bits that are unknown, which are clear in `cells`.
    unknown: Vec<u64>,
    /// Where each input's words start, and where the last one's end.
    starts: Vec<usize>,
}

/// Some bits of an input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub input: usize,
    pub low: u32,
    pub ty: Type,
}

impl Field {
    pub fn whole(input: usize, ty: Type) -> Field {
        Field { input, low: 0, ty }
    }
}

impl Event {
    /// An event at which inputs of these types are all 0.
    pub(crate) fn new(types: impl Iterator<Item = Type>) -> Event {
        let mut starts = vec![0];
        let mut words = 0;
        for ty in types {
            words += ty.width.div_ceil(u64::BITS) as usize;
            starts.push(words);
        }
        let mut cells = vec![0; words];
        cells.resize(words + starts.len() - 1, 1);
        Event { cells, unknown: vec![0; words], starts }
    }

    /// The bits of an input in two's complement, least significant word first; unknown ones are 0.
    pub fn bits(&self, input: usize) -> &[u64] {
        &self.cells[self.range(input)]
    }

    /// Whether an input is known.
    pub fn is_known(&self, input: usize) -> bool {
        self.cells[self.unknown.len() + input] != 0
    }

    /// The words of all inputs, in order.
    pub fn words(&self) -> &[u64] {
        &self.cells[..self.unknown.len()]
    }

    /// The value of an input of this type, unless it is unknown.
    pub(crate) fn number(&self, input: usize, ty: Type) -> Option<BigInt> {
        let bytes: Vec<u8> = self.bits(input).iter().flat_map(|word| word.to_le_bytes()).collect();
        self.is_known(input).then(|| ty.wrap(&BigUint::from_bytes_le(&bytes).into()))
    }

    /// Whether the first so many inputs are the same in both.
    #[inline]
    pub(crate) fn agrees_with(&self, other: &Event, inputs: usize) -> bool {
        let flags = self.unknown.len()..self.unknown.len() + inputs;
        [0..self.starts[inputs], flags].into_iter().all(|cells| self.cells[cells.clone()] == other.cells[cells])
    }

    pub(crate) fn range(&self, input: usize) -> Range<usize> {
        self.starts[input]..self.starts[input + 1]
    }

    pub(crate) fn cells(&self) -> &[u64] {
        &self.cells
    }

    /// Takes the cells of a row, after which only whole inputs may be set.
    pub(crate) fn load(&mut self, cells: impl Iterator<Item = u64>) {
        self.cells.iter_mut().zip(cells).for_each(|(own, cell)| *own = cell);
    }

    #[inline]
    fn set_masked(&mut self, word: usize, mask: u64, bits: Option<u64>) {
        self.cells[word] = self.cells[word] & !mask | bits.unwrap_or(0) & mask;
        self.unknown[word] = self.unknown[word] & !mask | if bits.is_some() { 0 } else { mask };
    }

    /// Sets a field from words with the least significant first, or makes it unknown.
    #[inline]
    pub(crate) fn set(&mut self, Field { input, low, ty }: Field, words: Option<&[u64]>) {
        let range = self.range(input);
        let shift = low % u64::BITS;
        for index in 0..ty.width.div_ceil(u64::BITS) {
            let mask = !u64::MAX.unbounded_shl(ty.width - index * u64::BITS);
            let bits = words.map(|words| words.get(index as usize).copied().unwrap_or(0));
            let word = range.start + (low / u64::BITS + index) as usize;
            self.set_masked(word, mask << shift, bits.map(|bits| bits << shift));
            let spilled = mask.unbounded_shr(u64::BITS - shift);
            if spilled != 0 {
                self.set_masked(word + 1, spilled, bits.map(|bits| bits >> (u64::BITS - shift)));
            }
        }
        self.cells[self.unknown.len() + input] = self.unknown[range].iter().all(|&bits| bits == 0).into();
    }

    /// Sets a field to the low bits of a number, or makes it unknown.
    pub(crate) fn set_number(&mut self, field: Field, value: Option<&BigInt>) {
        let words = value.map(|value| Type::unsigned(field.ty.width).wrap(value).to_u64_digits().1);
        self.set(field, words.as_deref());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_is_known_once_all_its_fields_are() {
        let mut event = Event::new([Type::BOOL, Type::unsigned(100)].into_iter());
        let low = Field { input: 1, low: 0, ty: Type::unsigned(60) };
        let high = Field { input: 1, low: 60, ty: Type::unsigned(40) };
        event.set(low, None);
        event.set(high, Some(&[u64::MAX]));
        assert!(event.is_known(0) && !event.is_known(1));
        event.set(low, Some(&[5]));
        assert!(event.is_known(1));
        assert_eq!(event.words(), [0, 0xf << 60 | 5, (1 << 36) - 1]);
    }
}
