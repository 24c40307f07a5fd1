//! From values that change with time to events: at the edges of a clock, at regular moments, or at each step or change.

use twinwatch_lang::Type;

use crate::batch::{Grid, Origin};
use crate::error::{Error, Result};
use crate::event::{Event, Field};
use crate::job::Job;
use crate::options::{Edge, Sampling};
use crate::outlet::Outlet;
use crate::sink::Loss;
use crate::time::{Period, Scale, Timebase};
use crate::timer::Timer;

/// The most events of one capture: what a monitor's counter of events holds.
const MOST_EVENTS: u64 = (1 << 48) - 1;

/// Which moments are events.
#[derive(Clone, Copy, PartialEq)]
enum Moments {
    Steps,
    /// Those at which one of the first so many inputs changes.
    Changes(usize),
    Edges(Edge),
    Regular(Period),
}

/// A moment at which values may change: a row of a table, or a time of a waveform.
#[derive(Clone, Copy, Default)]
pub struct Step {
    pub time: Option<i128>,
    pub line: Option<u64>,
}

/// Gives events their times and marks, and sends them on.
struct Emitter {
    timers: Vec<Timer>,
    marks: Vec<usize>,
    scale: Scale,
    wants_times: bool,
    has_emitted: bool,
}

impl Emitter {
    #[inline]
    fn emit(&mut self, event: &mut Event, step: Step, outlet: &mut Outlet) -> Result<()> {
        self.complete(event, step.time, outlet)?;
        let time = step.time.filter(|_| self.wants_times).map(|time| self.scale.time(time));
        outlet.push(event, Origin { time, line: step.line })
    }

    /// Sets the inputs of the next event that tell its time, or whether it is the first.
    #[inline]
    fn complete(&mut self, event: &mut Event, time: Option<i128>, outlet: &mut Outlet) -> Result<()> {
        for timer in &mut self.timers {
            if let Some(loss) = time.and_then(|time| timer.set(time, event)) {
                outlet.lose(loss)?;
            }
        }
        for &input in &self.marks {
            event.set(Field::whole(input, Type::BOOL), Some(&[(!self.has_emitted).into()]));
        }
        self.has_emitted = true;
        Ok(())
    }
}

pub struct Sampler<'a, 'b> {
    pub outlet: &'a mut Outlet<'b>,
    /// The values and the clock as the current step has left them so far.
    pub now: Event,
    pub clock: Option<bool>,
    /// With a clock, the same as the step before has left them. Otherwise the latest event.
    before: Event,
    clock_before: Option<bool>,
    /// Whether inputs have taken known values since the clock became unknown.
    has_run_unclocked: bool,
    step: Option<Step>,
    moments: Moments,
    /// For regular moments: their grid, and the index and the time of the next.
    grid: Option<Grid>,
    next_index: u64,
    next_time: i128,
    wants_repeats: bool,
    emitter: Emitter,
}

fn moments(job: &Job, has_clock: bool, timebase: Option<Timebase>) -> Result<Moments> {
    let period = match (job.options.sample, timebase) {
        (None, _) if has_clock => return Ok(Moments::Edges(job.options.edge)),
        (None | Some(Sampling::Rows), _) => return Ok(Moments::Steps),
        (Some(Sampling::OnChange), _) => return Ok(Moments::Changes(job.monitored)),
        (_, None) => {
            return Err(Error::with_help(
                "sampling needs the time of each row",
                "name its column with `--time COLUMN:UNIT`",
            ));
        }
        (Some(Sampling::Units(count)), Some(timebase)) => timebase.unit.multiplied(count),
        (_, Some(Timebase { scale: Scale::Unnamed, .. })) => {
            return Err(Error::with_help(
                "it does not say in what unit its times are",
                "give `--sample` a number of those units, or name a table's unit with `--time COLUMN:UNIT`",
            ));
        }
        (Some(Sampling::Period(span)), _) => Period::new(span, 1),
        (Some(Sampling::Rate(rate)), _) => Period::of_rate(rate),
    };
    Ok(Moments::Regular(period))
}

impl<'a, 'b> Sampler<'a, 'b> {
    pub fn new(outlet: &'a mut Outlet<'b>, job: &Job, has_clock: bool, timebase: Option<Timebase>) -> Result<Self> {
        let scale = timebase.map_or(Scale::Unnamed, |timebase| timebase.scale);
        if let Some(timer) = job.timers().next().filter(|_| scale == Scale::Unnamed) {
            return Err(Error::with_help(
                format!("it does not say what time it is, which `{}` needs", timer.name),
                "a waveform needs a `$timescale`, and a table `--time COLUMN:UNIT`",
            ));
        }
        let emitter = Emitter {
            timers: job.timers().cloned().collect(),
            marks: job.marks().collect(),
            scale,
            wants_times: job.options.wants_times || job.options.wants_cheap_times,
            has_emitted: false,
        };
        Ok(Sampler {
            moments: moments(job, has_clock, timebase)?,
            outlet,
            now: job.blank_event(),
            clock: None,
            before: job.blank_event(),
            clock_before: None,
            has_run_unclocked: false,
            step: None,
            grid: None,
            next_index: 0,
            next_time: i128::MIN,
            wants_repeats: job.options.wants_repeats,
            emitter,
        })
    }

    /// Whether each step is one event.
    pub fn takes_each_step(&self) -> bool {
        self.moments == Moments::Steps
    }

    /// Whether the events depend on the times of the steps.
    pub fn depends_on_time(&self) -> bool {
        !self.emitter.timers.is_empty() || matches!(self.moments, Moments::Regular(_))
    }

    /// Ends the current step, and begins the next.
    #[inline]
    pub fn begin(&mut self, step: Step) -> Result<()> {
        self.settle(step.time)?;
        self.step = Some(step);
        Ok(())
    }

    /// Says that the current step has all its changes, so that its event need not wait for the next.
    pub fn complete(&mut self) -> Result<()> {
        if matches!(self.moments, Moments::Regular(_)) { Ok(()) } else { self.settle(None) }
    }

    /// Ends a capture whose last values hold until just before `end`, or else at their own time alone.
    pub fn finish(&mut self, end: Option<i128>) -> Result<()> {
        self.settle(end)?;
        if self.has_run_unclocked { self.outlet.lose(Loss::UnknownClock) } else { Ok(()) }
    }

    /// Ends a capture whose current step may lack changes. An edge is still sound, as it takes the values from before.
    pub fn finish_early(&mut self) -> Result<()> {
        if matches!(self.moments, Moments::Edges(_)) { self.settle(None) } else { Ok(()) }
    }

    /// Ends the current step, whose values hold until just before `until`.
    #[inline]
    fn settle(&mut self, until: Option<i128>) -> Result<()> {
        let Some(step) = self.step.take() else { return Ok(()) };
        match self.moments {
            Moments::Steps => self.emitter.emit(&mut self.now, step, self.outlet),
            // The times and marks in `now` are still those of the latest event.
            Moments::Changes(inputs) if self.emitter.has_emitted && self.now.agrees_with(&self.before, inputs) => {
                Ok(())
            }
            Moments::Changes(_) => {
                self.emitter.emit(&mut self.now, step, self.outlet)?;
                self.keep_values();
                Ok(())
            }
            Moments::Edges(edge) => self.settle_edge(edge, step),
            Moments::Regular(period) => {
                let time = step.time.unwrap_or(0);
                self.settle_regular(period, time, until.unwrap_or(time + 1), step.line)
            }
        }
    }

    #[inline]
    fn keep_values(&mut self) {
        self.before.load(self.now.cells().iter().copied());
    }

    #[inline]
    fn settle_edge(&mut self, edge: Edge, step: Step) -> Result<()> {
        match (std::mem::replace(&mut self.clock_before, self.clock), self.clock, edge) {
            (Some(false), Some(true), Edge::Rising | Edge::Both)
            | (Some(true), Some(false), Edge::Falling | Edge::Both) => {
                self.emitter.emit(&mut self.before, step, self.outlet)?;
            }
            (None, Some(_), _) if self.emitter.has_emitted => {
                self.has_run_unclocked = false;
                self.outlet.lose(Loss::UnknownClock)?;
            }
            (None, None, _) if self.emitter.has_emitted => {
                self.has_run_unclocked |= self.now.words() != self.before.words();
            }
            _ => {}
        }
        self.keep_values();
        Ok(())
    }

    fn settle_regular(&mut self, period: Period, time: i128, until: i128, line: Option<u64>) -> Result<()> {
        if until <= self.next_time {
            return Ok(());
        }
        let grid = *self.grid.get_or_insert(Grid { start: time, period, scale: self.emitter.scale });
        let index_at = |time: i128| period.starts_in(time - grid.start).filter(|&count| count <= MOST_EVENTS);
        let end = index_at(until).ok_or_else(|| {
            Error::with_help(
                format!("it has more than {MOST_EVENTS} samples, which is the limit"),
                "sample it less often",
            )
        })?;
        while self.next_index < end {
            let first = self.next_index;
            let time = if self.emitter.timers.is_empty() { 0 } else { grid.moment(first) };
            let is_marked = !self.emitter.has_emitted && !self.emitter.marks.is_empty();
            self.emitter.complete(&mut self.now, Some(time), self.outlet)?;
            self.outlet.push(&self.now, Origin { time: None, line })?;
            self.next_index += 1;
            if self.wants_repeats && !is_marked && self.next_index < end {
                let changes = self.emitter.timers.iter().filter_map(|timer| index_at(timer.next_change(time)));
                self.next_index = changes.fold(end, u64::min).max(self.next_index);
                self.outlet.batch.repeat_last(self.next_index - first - 1);
            }
            if self.emitter.wants_times {
                self.outlet.batch.place_last(&grid, first..self.next_index);
            }
        }
        self.next_time = grid.moment(end);
        Ok(())
    }
}
