//! The outputs of a monitor after each of the events that it has just taken.

use std::ops::Range;

use num_bigint::BigUint;
use twinwatch_circuit::OutputId;

use crate::batch::columns::{Column, Columns};
use crate::place::from_words;
use crate::program::Program;

/// Some events in a row that have been taken.
pub struct Moments<'a> {
    pub(crate) program: &'a Program,
    /// If the events were a batch. A register's column has its values from before each.
    pub(crate) columns: Option<&'a Columns>,
    /// The machine's words after the last.
    pub(crate) last: &'a [u64],
    /// Their numbers.
    pub events: Range<u64>,
    /// How many idle events follow, which will not be shown.
    pub skipped: u64,
}

impl Moments<'_> {
    #[inline]
    fn places(&self, output: OutputId) -> Range<usize> {
        self.program.outputs[output.0].range()
    }

    /// A register without a column belongs to a section that sleeps.
    #[inline]
    fn column(&self, word: usize) -> Option<(&Columns, Column)> {
        self.columns.map(|columns| (columns, columns.words[word])).filter(|(_, column)| *column != Column::Pending)
    }

    /// The words of an output after one of the events, with the least significant first.
    #[inline]
    pub fn words(&self, output: OutputId, event: u64) -> impl ExactSizeIterator<Item = u64> {
        self.places(output).map(move |word| match self.column(word) {
            Some((columns, column)) if event + 1 < self.events.end => {
                columns.get(column, (event + 1 - self.events.start) as usize)
            }
            _ => self.last[word],
        })
    }

    /// The value of an output after one of the events.
    pub fn output(&self, output: OutputId, event: u64) -> BigUint {
        match self.words(output, event) {
            mut words if words.len() == 1 => words.next().unwrap_or(0).into(),
            words => from_words(&Vec::from_iter(words)),
        }
    }

    /// The events after which an output of one word is 1.
    #[inline]
    pub fn at_one(&self, output: OutputId) -> impl Iterator<Item = u64> {
        let word = self.places(output).start;
        let last = self.events.end - 1;
        let (is_always, varied) = match self.column(word) {
            Some((columns, Column::Varied(start))) => (false, &columns.values(start)[1..]),
            Some((_, column)) => (column == Column::Uniform(1), &[][..]),
            None => (self.last[word] == 1, &[][..]),
        };
        let uniform = if is_always { self.events.start..last } else { 0..0 };
        let varied = varied.iter().zip(self.events.start..).filter(|&(&value, _)| value == 1).map(|(_, event)| event);
        uniform.chain(varied).chain((self.last[word] == 1).then_some(last))
    }

    /// Whether an output of one word is 1 after the last of the events.
    #[inline]
    pub fn ends_at_one(&self, output: OutputId) -> bool {
        self.last[self.places(output).start] == 1
    }
}
