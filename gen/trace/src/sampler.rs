//! From values that change with time to events: at the edges of a clock, at regular moments, or at every step.

use num_bigint::BigInt;
use num_integer::Integer;
use twinwatch_lang::{Input, Source};

use crate::batch::{Batch, Event, ROWS};
use crate::{Edge, Error, Options, Result, Sink, Time};

/// Where events go.
pub struct Outlet<'a> {
    pub batch: Batch,
    pub sink: &'a mut dyn Sink,
    /// Somebody waits for each event, so none may stay behind while the reader waits for more.
    pub is_live: bool,
    pub path: std::path::PathBuf,
    pub events: u64,
}

impl Outlet<'_> {
    pub fn flush(&mut self) -> Result<()> {
        self.events += self.batch.rows as u64;
        let goes_on = self.batch.rows == 0 || self.sink.take(&mut self.batch);
        self.batch.clear();
        if goes_on { Ok(()) } else { Err(Error::Stopped) }
    }

    pub fn warn(&mut self, warning: &str) {
        self.sink.warn(format!("{}: {warning}", self.path.display()));
    }

    /// Call this before a read that may have to wait.
    pub fn before_waiting(&mut self) -> Result<()> {
        if self.is_live { self.flush() } else { Ok(()) }
    }
}

#[derive(Clone, Copy)]
pub enum Moments {
    EveryStep,
    Edges,
    /// Once in this many ticks.
    Regular(i128),
}

pub struct Sampler<'a, 'b> {
    pub outlet: &'a mut Outlet<'b>,
    /// The values and the clock as the current step has left them so far.
    pub now: Event,
    pub clock: Option<bool>,
    before: Event,
    clock_before: Option<bool>,
    /// The time of the current step, once there is one, and of the next regular moment.
    step: Option<Option<i128>>,
    due: Option<i128>,
    moments: Moments,
    edge: Edge,
    /// The femtoseconds of a tick, if they are known.
    tick: Option<i128>,
    /// The inputs that are the time, each with the femtoseconds of its unit.
    timers: Vec<(usize, i128)>,
    /// The inputs that mark the first event, and whether that is still to come.
    marks: Vec<usize>,
    is_first: bool,
    wants_times: bool,
}

impl<'a, 'b> Sampler<'a, 'b> {
    pub fn new(
        outlet: &'a mut Outlet<'b>,
        inputs: &[Input],
        options: &Options,
        has_clock: bool,
        tick: Option<i128>,
    ) -> Result<Self> {
        let moments = match options.sample.map(|period| period.in_ticks(tick)) {
            Some(None) if tick.is_none() => return Err("it does not say in what unit its times are\n  help: give `--sample` no unit, or name the unit with `--time COLUMN:UNIT`".into()),
            Some(ticks) => Moments::Regular(ticks.ok_or("`--sample` is no whole number of the capture's time units")?),
            None if has_clock => Moments::Edges,
            None => Moments::EveryStep,
        };
        let timer = |(index, input): (usize, &Input)| {
            if let Source::Time(exponent) = input.source {
                Some((index, crate::time::femtoseconds(exponent)))
            } else {
                None
            }
        };
        let timers: Vec<(usize, i128)> = inputs.iter().enumerate().filter_map(timer).collect();
        if let (Some(&(timer, _)), None) = (timers.first(), tick) {
            let help = "a waveform needs a `$timescale`, and a table `--time COLUMN:UNIT`";
            return Err(format!(
                "it does not say what time it is, which `{}` needs\n  help: {help}",
                inputs[timer].name
            )
            .into());
        }
        let (now, marks) = (
            Event::new(inputs),
            (0..inputs.len()).filter(|&input| inputs[input].source == Source::FirstEvent).collect(),
        );
        let (before, edge, wants_times) = (now.clone(), options.edge, options.wants_times);
        Ok(Sampler {
            outlet,
            now,
            clock: None,
            before,
            clock_before: None,
            step: None,
            due: None,
            moments,
            edge,
            tick,
            timers,
            marks,
            is_first: true,
            wants_times,
        })
    }

    /// Whether every step is an event that needs nothing but its values and its time.
    pub fn is_plain(&self) -> bool {
        matches!(self.moments, Moments::EveryStep) && self.marks.is_empty()
    }

    pub fn sample_every(&mut self, ticks: i128) {
        self.moments = Moments::Regular(ticks);
    }

    pub fn needs_time(&self) -> bool {
        self.wants_times || !self.timers.is_empty() || matches!(self.moments, Moments::Regular(_))
    }

    fn emit(&mut self, as_before: bool, ticks: Option<i128>) -> Result<()> {
        let event = if as_before { &mut self.before } else { &mut self.now };
        let exact = ticks.zip(self.tick).map(|(ticks, tick)| ticks.saturating_mul(tick));
        for &(input, unit) in &self.timers {
            event.set_number(
                event.whole(input),
                exact.map(|exact| BigInt::from(Integer::div_floor(&exact, &unit))).as_ref(),
            );
        }
        let is_first = std::mem::take(&mut self.is_first);
        self.marks.iter().for_each(|&input| event.set(event.whole(input), Some(&[is_first.into()])));
        self.outlet.batch.push(event);
        if let Some(time) = exact.map(Time::Exact).or(ticks.map(Time::Ticks)).filter(|_| self.wants_times) {
            self.outlet.batch.times.resize(self.outlet.batch.rows - 1, None);
            self.outlet.batch.times.push(Some(time));
        }
        if self.outlet.batch.rows == ROWS { self.outlet.flush() } else { Ok(()) }
    }

    /// Ends the current step, whose values hold until just before `until`.
    fn settle(&mut self, until: Option<i128>) -> Result<()> {
        let Some(ticks) = self.step.take() else { return Ok(()) };
        match self.moments {
            Moments::EveryStep => self.emit(false, ticks)?,
            Moments::Edges => {
                match (std::mem::replace(&mut self.clock_before, self.clock), self.clock, self.edge) {
                    (Some(false), Some(true), Edge::Rising | Edge::Both)
                    | (Some(true), Some(false), Edge::Falling | Edge::Both) => self.emit(true, ticks)?,
                    (None, Some(_), _) if !self.is_first => {
                        self.outlet.flush()?;
                        self.outlet.sink.lose();
                    }
                    _ => {}
                }
                self.before.copy(&self.now);
            }
            Moments::Regular(period) => {
                self.due = self.due.or(ticks);
                while let Some(due) = self.due.filter(|&due| until.map_or(Some(due) <= ticks, |until| due < until)) {
                    self.emit(false, Some(due))?;
                    self.due = Some(due.saturating_add(period));
                }
            }
        }
        Ok(())
    }

    /// Begins a step, at a time in ticks if it has one.
    #[inline]
    pub fn begin(&mut self, ticks: Option<i128>) -> Result<()> {
        self.settle(ticks)?;
        self.step = Some(ticks);
        Ok(())
    }

    /// Says that the current step has all its changes, so that its event need not wait for the next.
    pub fn complete(&mut self) -> Result<()> {
        if matches!(self.moments, Moments::Regular(_)) { Ok(()) } else { self.settle(None) }
    }

    pub fn finish(&mut self) -> Result<()> {
        self.settle(None)
    }
}
