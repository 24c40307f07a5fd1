//! Events as a simulator takes them: in columns, where a row may stand for many equal events.

use std::ops::Range;

/// Some events. There is a column for each word of each input in turn, with no bit above the input's width.
#[derive(Clone)]
pub struct Stimulus<'a> {
    pub(crate) columns: &'a [&'a [u64]],
    /// For each row, the number of events up to its end. It is empty if each row is one event.
    ends: &'a [u64],
    /// The events that are meant, counted from the first row's first.
    pub(crate) events: Range<u64>,
}

impl<'a> Stimulus<'a> {
    /// One event for each of `rows`.
    pub fn new(rows: usize, columns: &'a [&'a [u64]]) -> Stimulus<'a> {
        Stimulus { columns, ends: &[], events: 0..rows as u64 }
    }

    /// The same rows, where `ends` has for each the number of events up to its end, or is empty.
    pub fn with_ends(self, ends: &'a [u64]) -> Stimulus<'a> {
        Stimulus { ends, events: ends.last().map_or(self.events, |&end| 0..end), ..self }
    }

    /// The number of events.
    pub fn count(&self) -> u64 {
        self.events.end - self.events.start
    }

    /// Whether a row may stand for several events.
    pub fn has_repeats(&self) -> bool {
        !self.ends.is_empty()
    }

    /// Removes up to `most` events from the front, and returns them.
    pub fn split_off(&mut self, most: u64) -> Stimulus<'a> {
        let start = self.events.start;
        self.events.start += most.min(self.count());
        Stimulus { events: start..self.events.start, ..*self }
    }

    /// The rows that have the events.
    fn row_range(&self) -> Range<usize> {
        let row = |event: u64| {
            if self.has_repeats() { self.ends.partition_point(|&end| end <= event) } else { event as usize }
        };
        if self.events.is_empty() { 0..0 } else { row(self.events.start)..row(self.events.end - 1) + 1 }
    }

    /// Each of them, with how many of the events it stands for.
    pub(crate) fn rows(&self) -> impl Iterator<Item = (usize, u64)> + use<'a> {
        let ends = self.ends;
        let Range { start: mut next, end } = self.events;
        self.row_range().map(move |row| {
            let until = ends.get(row).map_or(next + 1, |&own| own.min(end));
            (row, until - std::mem::replace(&mut next, until))
        })
    }

    /// A column's value in each of them.
    pub fn values(&self, column: usize) -> &'a [u64] {
        &self.columns[column][self.row_range()]
    }

    /// Writes a column's value at each event.
    pub(crate) fn spell(&self, column: usize, mut cells: &mut [u64]) {
        if self.has_repeats() {
            for (row, count) in self.rows() {
                cells.split_off_mut(..count as usize).unwrap_or_default().fill(self.columns[column][row]);
            }
        } else {
            cells.copy_from_slice(self.values(column));
        }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }
}
