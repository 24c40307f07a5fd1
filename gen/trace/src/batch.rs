//! The values of the inputs: at one event, and at many in columns.

use std::ops::Range;

use num_bigint::BigInt;
use twinwatch_lang::{Input, Type};

/// The most events of a batch. With a power of two, all columns would compete for the same lines of the cache.
pub const ROWS: usize = 4088;

/// The values of the inputs at one event.
#[derive(Clone, Debug)]
pub struct Event {
    words: Vec<u64>,
    /// The bits that are unknown, which are clear in `words`.
    unknown: Vec<u64>,
    /// Where each input's words start, and where the last one's end.
    starts: Vec<usize>,
    types: Vec<Type>,
}

/// Some bits of an input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Field {
    pub input: usize,
    pub low: u32,
    pub ty: Type,
}

fn ones(width: u32) -> u64 {
    !u64::MAX.unbounded_shl(width)
}

impl Event {
    /// An event at which every input is 0.
    pub(crate) fn new(inputs: &[Input]) -> Event {
        let mut starts = vec![0];
        inputs
            .iter()
            .for_each(|input| starts.push(starts[starts.len() - 1] + input.ty.width.div_ceil(u64::BITS) as usize));
        let words = vec![0; starts[inputs.len()]];
        Event { unknown: words.clone(), words, starts, types: inputs.iter().map(|input| input.ty).collect() }
    }

    pub(crate) fn range(&self, input: usize) -> Range<usize> {
        self.starts[input]..self.starts[input + 1]
    }

    /// The bits of an input in two's complement, least significant word first; unknown ones are 0.
    pub fn bits(&self, input: usize) -> &[u64] {
        &self.words[self.range(input)]
    }

    /// Whether an input is known.
    pub fn is_known(&self, input: usize) -> bool {
        self.unknown[self.range(input)].iter().all(|&bits| bits == 0)
    }

    /// The words of all inputs, in order.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    pub(crate) fn whole(&self, input: usize) -> Field {
        Field { input, low: 0, ty: self.types[input] }
    }

    /// Sets up to a word's worth of bits.
    #[inline]
    fn set_bits(&mut self, input: usize, low: u32, width: u32, bits: Option<u64>) {
        let (index, shift) = (self.starts[input] + (low / u64::BITS) as usize, low % u64::BITS);
        let [mask, value] = [u64::MAX, bits.unwrap_or(0)].map(|bits| u128::from(bits & ones(width)) << shift);
        for (index, mask, value) in
            [(index, mask as u64, value as u64), (index + 1, (mask >> 64) as u64, (value >> 64) as u64)]
        {
            if mask != 0 {
                self.words[index] = self.words[index] & !mask | value;
                self.unknown[index] =
                    if bits.is_some() { self.unknown[index] & !mask } else { self.unknown[index] | mask };
            }
        }
    }

    /// Sets a field from words with the least significant first, or makes it unknown.
    #[inline]
    pub(crate) fn set(&mut self, Field { input, low, ty }: Field, words: Option<&[u64]>) {
        for (index, done) in (0..ty.width).step_by(u64::BITS as usize).enumerate() {
            self.set_bits(
                input,
                low + done,
                (ty.width - done).min(u64::BITS),
                words.map(|words| words.get(index).copied().unwrap_or(0)),
            );
        }
    }

    /// Sets a field to the low bits of a number.
    pub(crate) fn set_number(&mut self, field: Field, value: Option<&BigInt>) {
        self.set(field, value.map(|value| Type::unsigned(field.ty.width).wrap(value).to_u64_digits().1).as_deref());
    }

    pub(crate) fn copy(&mut self, other: &Event) {
        self.words.copy_from_slice(&other.words);
        self.unknown.copy_from_slice(&other.unknown);
    }
}

/// When an event happened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    /// In femtoseconds.
    Exact(i128),
    /// In a unit that the capture does not name.
    Ticks(i128),
}

/// Some events, in columns.
#[derive(Clone, Debug)]
pub struct Batch {
    /// A column for each word of each input, and then one for each input that says whether it is known.
    cells: Vec<u64>,
    words: usize,
    pub(crate) rows: usize,
    /// The times of the events, as far as they are wanted and the capture has them.
    pub times: Vec<Option<Time>>,
}

impl Batch {
    pub(crate) fn new(event: &Event) -> Batch {
        let mut batch = Batch {
            cells: vec![0; (event.words.len() + event.types.len()) * ROWS],
            words: event.words.len(),
            rows: 0,
            times: Vec::new(),
        };
        batch.cells[batch.words * ROWS..].fill(1);
        batch
    }

    /// Makes it empty. Rows that are not pushed count as 0 and known.
    pub(crate) fn clear(&mut self) {
        self.cells
            .chunks_mut(ROWS)
            .enumerate()
            .for_each(|(column, cells)| cells[..self.rows].fill((column >= self.words).into()));
        (self.rows, _) = (0, self.times.clear());
    }

    /// The number of events.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The values of each word of each input, and then for each input whether it is known.
    pub fn columns(&self) -> impl Iterator<Item = &[u64]> {
        self.cells.chunks(ROWS).map(|cells| &cells[..self.rows])
    }

    /// The cells of all columns, [`ROWS`] for each.
    pub(crate) fn cells(&mut self) -> &mut [u64] {
        &mut self.cells
    }

    #[inline]
    pub(crate) fn push(&mut self, event: &Event) {
        let values =
            event.words.iter().copied().chain((0..event.types.len()).map(|input| event.is_known(input).into()));
        self.cells.iter_mut().skip(self.rows).step_by(ROWS).zip(values).for_each(|(cell, value)| *cell = value);
        self.rows += 1;
    }

    pub(crate) fn read(&self, row: usize, event: &mut Event) {
        event.words.iter_mut().zip(self.columns()).for_each(|(word, column)| *word = column[row]);
        for (input, known) in self.columns().skip(self.words).enumerate() {
            let range = event.range(input);
            event.unknown[range].fill(known[row] ^ 1);
        }
    }
}
