//! The values of the inputs at one event.

use num_bigint::BigInt;
use twinwatch_lang::{Input, Type};

/// The values of the inputs at one event.
#[derive(Clone, Debug)]
pub struct Event {
    words: Vec<u64>,
    /// Where each input's words start, and where the last one's end.
    starts: Vec<usize>,
    known: Vec<bool>,
}

impl Event {
    /// An event at which every input is unknown.
    pub(crate) fn new(inputs: &[Input]) -> Event {
        let mut starts = vec![0];
        inputs
            .iter()
            .for_each(|input| starts.push(starts[starts.len() - 1] + input.ty.width.div_ceil(u64::BITS) as usize));
        Event { words: vec![0; starts[inputs.len()]], starts, known: vec![false; inputs.len()] }
    }

    /// The bits of an input in two's complement, least significant word first; 0 if it is unknown.
    #[inline]
    pub fn bits(&self, input: usize) -> &[u64] {
        &self.words[self.starts[input]..self.starts[input + 1]]
    }

    /// Whether an input is known.
    #[inline]
    pub fn is_known(&self, input: usize) -> bool {
        self.known[input]
    }

    /// The words of all inputs, in order.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    fn fill(&mut self, input: usize, known: bool, mut words: impl Iterator<Item = u64>) {
        self.known[input] = known;
        self.words[self.starts[input]..self.starts[input + 1]]
            .iter_mut()
            .for_each(|word| *word = words.next().unwrap_or(0));
    }

    pub(crate) fn set_unknown(&mut self, input: usize) {
        self.fill(input, false, std::iter::empty());
    }

    #[inline]
    pub(crate) fn set_small(&mut self, input: usize, bits: u64) {
        self.fill(input, true, std::iter::once(bits));
    }

    /// Sets an input to the low bits of `value`.
    pub(crate) fn set(&mut self, input: usize, ty: Type, value: &BigInt) {
        self.fill(input, true, Type::unsigned(ty.width).wrap(value).iter_u64_digits());
    }
}
