//! Many events, in columns.

use std::ops::Range;

use crate::event::Event;
use crate::request::Request;
use crate::time::{Period, Scale, Time};

/// The most rows of a batch. With a power of two, all columns would compete for the same lines of the cache.
pub const ROWS: usize = 4088;

/// Where in its capture an event is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Origin {
    /// Its time, if the capture has one and times are wanted.
    pub time: Option<Time>,
    /// Its line, from 1, if the capture is text.
    pub line: Option<u64>,
}

/// Moments at equal distances.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub start: i128,
    pub period: Period,
    pub scale: Scale,
}

impl Grid {
    pub fn moment(&self, index: u64) -> i128 {
        self.start + self.period.times(index)
    }
}

/// Events that are at the moments of a grid, from the one with the index `first` on.
#[derive(Clone, Debug)]
struct OnGrid {
    events: Range<u64>,
    grid: Grid,
    first: u64,
}

/// The lines of the rows from `row` up to the next entry: `line`, and then `step` more for each.
#[derive(Clone, Copy, Debug)]
struct Lines {
    row: usize,
    line: Option<u64>,
    step: u64,
}

impl Lines {
    fn of(&self, row: usize) -> Option<u64> {
        self.line.map(|line| line + (row - self.row) as u64 * self.step)
    }
}

/// Some events, in columns.
#[derive(Clone, Debug)]
pub struct Batch {
    /// A column for each word of each input, and then one for each input that says whether it is known.
    cells: Vec<u64>,
    rows: usize,
    /// For each row, the number of events up to its end. It is empty while each row is one event.
    ends: Vec<u64>,
    /// The time of each row, unless it is on a grid.
    times: Vec<Option<Time>>,
    grids: Vec<OnGrid>,
    lines: Vec<Lines>,
}

impl Batch {
    /// A batch with no events, which a sink can leave in place of one that it keeps.
    pub fn empty(request: &Request) -> Batch {
        let cells = vec![0; Batch::cell_count(request)];
        Batch { cells, rows: 0, ends: Vec::new(), times: Vec::new(), grids: Vec::new(), lines: Vec::new() }
    }

    fn cell_count(request: &Request) -> usize {
        request.inputs.iter().map(|input| input.ty.width.div_ceil(u64::BITS) as usize + 1).sum::<usize>() * ROWS
    }

    /// The most memory that a batch takes.
    pub fn bytes(request: &Request) -> usize {
        Batch::cell_count(request) * size_of::<u64>() + ROWS * size_of::<Option<Time>>()
    }

    /// The number of rows. Each is one event, unless repeats are wanted.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of events.
    pub fn events(&self) -> u64 {
        self.ends.last().copied().unwrap_or(self.rows as u64)
    }

    /// The values of each word of each input, and then for each input whether it is known.
    pub fn columns(&self) -> impl Iterator<Item = &[u64]> {
        self.cells.chunks(ROWS).map(|cells| &cells[..self.rows])
    }

    /// For each row, the number of events up to its end. It is empty if each row is one event.
    pub fn ends(&self) -> &[u64] {
        &self.ends
    }

    /// The row of an event, which is counted from the batch's first.
    pub fn row_of(&self, event: u64) -> usize {
        if self.ends.is_empty() { event as usize } else { self.ends.partition_point(|&end| end <= event) }
    }

    /// When such an event is, if the capture says so and times are wanted.
    pub fn time(&self, event: u64) -> Option<Time> {
        match self.grids.get(self.grids.partition_point(|it| it.events.end <= event)) {
            Some(OnGrid { events, grid, first }) if events.start <= event => {
                Some(grid.scale.time(grid.moment(first + (event - events.start))))
            }
            _ => self.times.get(self.row_of(event)).copied().flatten(),
        }
    }

    /// Where such an event is.
    pub fn origin(&self, event: u64) -> Origin {
        let row = self.row_of(event);
        let lines = self.lines[..self.lines.partition_point(|lines| lines.row <= row)].last();
        Origin { time: self.time(event), line: lines.and_then(|lines| lines.of(row)) }
    }

    pub(crate) fn times(&self) -> &[Option<Time>] {
        &self.times
    }

    /// A copy that only tells origins.
    pub(crate) fn without_values(&self, with_times: bool) -> Batch {
        let times = if with_times { self.times.clone() } else { Vec::new() };
        let Batch { rows, ends, grids, lines, .. } = self;
        Batch { cells: Vec::new(), rows: *rows, ends: ends.clone(), times, grids: grids.clone(), lines: lines.clone() }
    }

    pub(crate) fn bytes_of_origins(&self) -> usize {
        size_of_val(&*self.ends) + size_of_val(&*self.times) + size_of_val(&*self.grids) + size_of_val(&*self.lines)
    }

    pub(crate) fn clear(&mut self) {
        self.rows = 0;
        self.times.clear();
        self.lines.clear();
        self.ends.clear();
        self.grids.clear();
    }

    pub(crate) fn is_full(&self) -> bool {
        self.rows == ROWS
    }

    #[inline]
    pub(crate) fn push(&mut self, event: &Event, origin: Origin) {
        for (column, &value) in event.cells().iter().enumerate() {
            self.cells[column * ROWS + self.rows] = value;
        }
        if origin.time.is_some() {
            self.times.resize(self.rows, None);
            self.times.push(origin.time);
        }
        match self.lines.last_mut() {
            last if last.as_ref().and_then(|lines| lines.of(self.rows)) == origin.line => {}
            Some(Lines { row, line: Some(line), step }) if *row + 1 == self.rows && origin.line >= Some(*line) => {
                *step = origin.line.map_or(0, |next| next - *line);
            }
            _ => self.lines.push(Lines { row: self.rows, line: origin.line, step: 0 }),
        }
        self.add_rows(1);
    }

    #[inline]
    fn add_rows(&mut self, count: usize) {
        self.rows += count;
        if let Some(&end) = self.ends.last() {
            self.ends.extend(end + 1..=end + count as u64);
        }
    }

    /// Makes the last row stand for so many more events.
    #[inline]
    pub(crate) fn repeat_last(&mut self, more: u64) {
        if more > 0 {
            self.ends.extend(self.ends.len() as u64 + 1..=self.rows as u64);
            self.ends[self.rows - 1] += more;
        }
    }

    /// Says that the last events are at these moments of a grid.
    #[inline]
    pub(crate) fn place_last(&mut self, grid: &Grid, moments: Range<u64>) {
        let events = self.events() - (moments.end - moments.start)..self.events();
        match self.grids.last_mut() {
            // Each grid begins with its moment 0.
            Some(last) if moments.start > 0 && last.events.end == events.start => last.events.end = events.end,
            _ => self.grids.push(OnGrid { events, grid: *grid, first: moments.start }),
        }
    }

    /// The cells of all columns, [`ROWS`] for each, for a reader that fills rows itself and then calls [`Self::adopt`].
    pub(crate) fn cells(&mut self) -> &mut [u64] {
        &mut self.cells
    }

    /// Adds `count` rows from consecutive lines, whose cells have been written for the columns that `is_written` picks.
    /// The other columns are those of `event`.
    pub(crate) fn adopt(&mut self, count: usize, line: u64, event: &Event, is_written: impl Fn(usize) -> bool) {
        for (column, &value) in event.cells().iter().enumerate().filter(|&(column, _)| !is_written(column)) {
            self.cells[column * ROWS + self.rows..][..count].fill(value);
        }
        self.lines.push(Lines { row: self.rows, line: Some(line), step: 1 });
        self.add_rows(count);
    }

    pub(crate) fn read(&self, row: usize, event: &mut Event) {
        event.load(self.columns().map(|column| column[row]));
    }
}
