//! What the rows of a table mean: which count, when they are, and what they give each input.

use twinwatch_lang::Type;

use super::column::{Column, columns};
use super::layout::Layout;
use super::quick::Target;
use super::record::Record;
use super::timing::{Spacing, Timing};
use crate::batch::{Origin, ROWS};
use crate::bind::{self, Bindings, CLOCK_NAMES, Signals};
use crate::error::{Error, Result, quoted};
use crate::event::{Event, Field};
use crate::job::Job;
use crate::number;
use crate::options::Sampling;
use crate::outlet::Outlet;
use crate::sampler::{Sampler, Step};
use crate::sink::Loss;
use crate::time::Scale;

/// A test that a row must pass.
struct Test {
    column: usize,
    text: Vec<u8>,
    keeps_equal: bool,
}

pub struct Rows<'a, 'b> {
    pub layout: Layout,
    pub sampler: Sampler<'a, 'b>,
    columns: Vec<Column>,
    tests: Vec<Test>,
    /// The column of the clock, and an event for its level.
    clock: Option<(Column, Event)>,
    /// A column that is called like a clock and is not used, and the level that it has had so far.
    idle_clock: Option<(usize, Option<u64>)>,
    /// How rows get their times, as long as anybody needs those.
    timing: Option<Timing>,
    wants_times: bool,
    latest_time: Option<i128>,
    /// Kept until the rows have turned out to be unevenly spaced, if that matters.
    spacing: Option<Spacing>,
    /// What the counter of a window's rows has in the next row.
    next_in_window: Option<u64>,
    /// How many rows there have been, those that fail a test included.
    count: u64,
    has_powered_up: bool,
}

fn level(cell: &[u8]) -> Result<Option<u64>> {
    Ok(number::parse(cell, Type::BOOL, None, "")?.map(|level| level.bit(0).into()))
}

/// A column of levels that is called `clk`, and that no input reads.
fn idle_clock(signals: &Signals, layout: &Layout, bindings: &Bindings) -> Option<usize> {
    let column = signals.slices(&CLOCK_NAMES, "", true).ok()??[0].signal.net;
    let is_read = bindings.taps.iter().any(|tap| tap.slice.signal.net == column);
    (!is_read && layout.first_cells(column).all(|cell| level(cell).is_ok())).then_some(column)
}

impl<'a, 'b> Rows<'a, 'b> {
    pub fn new(
        layout: Layout,
        signals: &Signals,
        bindings: &Bindings,
        job: &Job,
        outlet: &'a mut Outlet<'b>,
    ) -> Result<Self> {
        let mut tests = Vec::new();
        for filter in &job.options.filters {
            let column = signals.require(&filter.column, "--where COLUMN=TEXT")?.net;
            tests.push(Test { column, text: filter.text.clone().into_bytes(), keeps_equal: filter.keeps_equal });
        }
        let clock = bind::clock(signals, &job.options, false)?;
        let is_by_rows = clock.is_none() && job.options.sample.is_none();
        let doubling = layout.doubling_clock.filter(|_| is_by_rows);
        tests.extend(doubling.map(|column| Test { column, text: b"0".to_vec(), keeps_equal: false }));

        let timing = Timing::new(signals, &layout, job)?;
        let mut job = job.clone();
        if matches!((job.options.sample, &timing), (Some(Sampling::Rate(rate)), Some(timing)) if timing.has_rows_at(rate))
        {
            job.options.sample = Some(Sampling::Rows);
        }
        let sampler = Sampler::new(outlet, &job, clock.is_some(), timing.as_ref().map(|timing| timing.timebase))?;
        let has_stated_times = timing.as_ref().is_some_and(|timing| timing.column().is_some());
        let spacing = (is_by_rows && job.counts_events && has_stated_times).then(Spacing::default);
        let mut rows = Rows {
            columns: Vec::new(),
            tests,
            clock: clock.map(|slice| (Column::of_clock(slice, &layout), Event::new([Type::BOOL].into_iter()))),
            idle_clock: idle_clock(signals, &layout, bindings).filter(|_| is_by_rows).map(|column| (column, None)),
            timing: timing.filter(|_| sampler.depends_on_time() || job.options.wants_times || spacing.is_some()),
            wants_times: job.options.wants_times,
            latest_time: None,
            spacing,
            next_in_window: None,
            count: 0,
            has_powered_up: false,
            layout,
            sampler,
        };
        rows.rebind(bindings, &job)?;
        Ok(rows)
    }

    /// Reads the inputs from these columns from now on.
    pub fn rebind(&mut self, bindings: &Bindings, job: &Job) -> Result<()> {
        self.columns = columns(bindings.taps.clone(), job, &self.layout)?;
        bindings.start(job, &mut self.sampler.now);
        if bindings.lacking.iter().any(|&input| job.inputs[input].default.is_none()) {
            self.power_up()?;
        }
        Ok(())
    }

    /// A value that is missing is not the `x` of a design that has not been reset yet.
    fn power_up(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.has_powered_up, true) { Ok(()) } else { self.sampler.outlet.powered_up() }
    }

    /// Where each column's numbers go, and an event with the other cells of a row, if a row of plain numbers needs
    /// nothing more.
    pub fn quick_plan(&self, job: &Job) -> Option<(Vec<Option<Target>>, Event)> {
        let mut targets = vec![None; self.layout.titles.len()];
        let mut event = self.sampler.now.clone();
        for column in &self.columns {
            let input = column.field.input;
            let target = Target { first_cell: event.range(input).start * ROWS, greatest: column.greatest_plain()? };
            if targets[column.index()].replace(target).is_some()
                || column.field != Field::whole(input, job.inputs[input].ty)
            {
                return None;
            }
            event.set(column.field, Some(&[]));
        }
        let is_watched = self.timing.is_some() || self.idle_clock.is_some() || self.layout.window_counter.is_some();
        let is_plain = self.sampler.takes_each_step() && self.tests.is_empty() && job.marks().next().is_none();
        (is_plain && !is_watched && !self.columns.is_empty()).then_some((targets, event))
    }

    fn place(&self, line: u64, column: usize) -> String {
        format!("line {line}, column {} ({})", column + 1, quoted(&self.layout.titles[column].name))
    }

    fn watch_window(&mut self, record: &Record) -> Result<()> {
        let Some(column) = self.layout.window_counter else { return Ok(()) };
        let count = number::small(record.cell(column), Type::unsigned(48), self.layout.titles[column].radix);
        let expected = std::mem::replace(&mut self.next_in_window, count.map(|count| count + 1));
        if expected.is_some() && expected != count { self.sampler.outlet.lose(Loss::Window) } else { Ok(()) }
    }

    fn watch_idle_clock(&mut self, record: &Record, line: u64) -> Result<()> {
        let Some((column, so_far)) = &mut self.idle_clock else { return Ok(()) };
        let column = *column;
        match level(record.cell(column)) {
            Ok(Some(level)) if *so_far.get_or_insert(level) != level => {
                let name = &self.layout.titles[column].name;
                let help = format!("take its rising edges with `--clock '{name}'`, or each row with `--sample rows`");
                let cause = "this clock toggles, so it is unclear whether its edges or the rows are the events";
                return Err(Error::with_help(cause, help).at(self.place(line, column)));
            }
            Ok(_) => {}
            Err(_) => self.idle_clock = None,
        }
        Ok(())
    }

    /// The time of a row. A fault in it is an error only if events depend on it; otherwise the time is only shown.
    fn time(&mut self, record: &Record, line: u64) -> Result<Option<i128>> {
        let Some(timing) = &mut self.timing else { return Ok(None) };
        let column = timing.column().unwrap_or(0);
        let scale = timing.timebase.scale;
        let time = match timing.of(record, self.count - 1) {
            Ok(time) if Some(time) < self.latest_time && self.sampler.depends_on_time() => {
                let help = "sort the rows, or keep those of one analyser with `--where`";
                return Err(Error::with_help("the time goes back", help).at(self.place(line, column)));
            }
            Ok(time) => time,
            Err(error) if self.sampler.depends_on_time() => return Err(error.at(self.place(line, column))),
            Err(_) => return Ok(None),
        };
        if let (Some(latest), Some(spacing)) = (self.latest_time.replace(time), &mut self.spacing)
            && let Some(extremes) = spacing.take(time - latest)
        {
            let [least, most] = <[i128; 2]>::from(extremes).map(|gap| scale.span(gap));
            self.sampler.outlet.warn(&format!(
                "its rows are unevenly spaced in time, from {least} to {most} apart by line {line}, and a bound such as \
                 `eventually[0..=9]` counts rows; to count time, give `--sample PERIOD` or use an input `from time(...)`"
            ));
            self.spacing = None;
            self.timing.take_if(|_| !self.wants_times && !self.sampler.depends_on_time());
        }
        Ok(Some(time))
    }

    /// Takes the row that ends in this line.
    pub fn take(&mut self, record: &Record, line: u64) -> Result<()> {
        self.count += 1;
        self.watch_window(record)?;
        if self.tests.iter().any(|test| (record.cell(test.column) == test.text) != test.keeps_equal) {
            return Ok(());
        }
        self.watch_idle_clock(record, line)?;
        let time = self.time(record, line)?;
        self.sampler.begin(Step { time, line: Some(line) })?;
        let mut is_whole = true;
        for column in &self.columns {
            let outcome = column.read(record.cell(column.index()), &mut self.sampler.now);
            is_whole &= outcome.map_err(|error| error.at(self.place(line, column.index())))?;
        }
        if let Some((column, event)) = &mut self.clock {
            let index = column.index();
            let outcome = column.read(record.cell(index), event);
            self.sampler.clock = event.is_known(0).then(|| event.words()[0] == 1);
            outcome.map_err(|error| error.at(self.place(line, index)))?;
        }
        if !is_whole {
            self.power_up()?;
        }
        self.sampler.complete()
    }

    /// Whether a row means the same whatever was in those before it. A time of day depends on the midnights that passed.
    pub fn stand_alone(&self) -> bool {
        self.sampler.takes_each_step()
            && self.timing.as_ref().is_none_or(|timing| timing.timebase.scale != Scale::OfDay)
    }

    /// Counts so many rows, from this line on, as events with no meaning.
    pub fn pass_over(&mut self, count: u64, line: u64) -> Result<()> {
        self.count += count;
        let Sampler { outlet, now, .. } = &mut self.sampler;
        outlet.push(now, Origin { time: None, line: Some(line) })?;
        outlet.batch.repeat_last(count - 1);
        // In one batch with the rows after it, they would all be taken as rows that repeat.
        outlet.flush()
    }

    /// Ends the table, which may have been cut off in a line.
    pub fn finish(&mut self, cut_line: Option<u64>) -> Result<()> {
        self.sampler.finish(None)?;
        cut_line.map_or(Ok(()), |line| self.sampler.outlet.cut_off(line))
    }
}
