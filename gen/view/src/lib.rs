//! Showing what a monitor has found: in a terminal, as a web page, as a waveform and as a test report.

mod junit;
mod page;
mod terminal;
mod waveform;

use std::collections::BTreeSet;

pub use junit::junit;
use num_bigint::BigInt;
pub use page::page;
use twinwatch_lang::Type;
pub use waveform::waveform;

/// What there is to say of the captures as a whole.
pub struct Summary<'a> {
    /// The line that marks a file as generated.
    pub signature: &'a str,
    /// The name of the monitor.
    pub monitor: &'a str,
    /// Which captures it has seen.
    pub subject: String,
    /// The inputs that the captures have under another name, each with that name.
    pub aliases: Vec<(&'a str, String)>,
    /// One for each property.
    pub outcomes: Vec<Outcome<'a>>,
}

/// What has become of one property.
pub struct Outcome<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its declaration.
    pub source: &'a str,
    /// How it has done.
    pub grade: Grade,
    /// Its verdict in one line.
    pub headline: String,
    /// All else that is said of it.
    pub details: String,
    /// The events behind its verdict.
    pub scene: Option<&'a Scene>,
}

/// How a property has done.
#[derive(Clone, Copy, PartialEq)]
pub enum Grade {
    /// It is satisfied or pending, and nothing was missed.
    Passed,
    /// It is violated.
    Violated,
    /// A verdict may have been missed.
    Incomplete,
}

/// The runs that decided a property, or the end of the stream that did. It displays as a table.
pub struct Scene {
    /// The signals that matter.
    pub signals: Vec<Signal>,
    /// The runs, the oldest first.
    pub runs: Vec<Excerpt>,
    /// The event of the verdict.
    pub deciding_event: u64,
}

/// A signal of a scene.
pub struct Signal {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Whether the formula reads it, so that a difference in it counts.
    pub is_compared: bool,
}

/// The events of a run. Of a very long one, some in the middle are left out.
pub struct Excerpt {
    /// What to call it, if there are several.
    pub name: String,
    /// Its events, in order.
    pub steps: Vec<Step>,
}

/// One event of a run.
pub struct Step {
    /// How many events of the run come before it.
    pub position: u64,
    /// Its number in the stream.
    pub event: u64,
    /// Its time, if the capture has one.
    pub time: Option<String>,
    /// The value of each signal, unless that is unknown.
    pub values: Vec<Option<BigInt>>,
}

impl Excerpt {
    fn at(&self, position: u64) -> Option<&Step> {
        self.steps.binary_search_by_key(&position, |step| step.position).ok().map(|index| &self.steps[index])
    }
}

impl Signal {
    /// A value as engineers read it: wide unsigned ones in hexadecimal, unless they are small.
    fn show(&self, value: &Option<BigInt>) -> String {
        match value {
            Some(value) if !self.ty.signed && value.bits() > 8 => format!("{value:#x}"),
            Some(value) => value.to_string(),
            None => "x".to_owned(),
        }
    }
}

impl Scene {
    /// Whether two runs have different known values in a signal that the formula reads.
    fn differs(&self, signal: usize, position: u64) -> bool {
        let mut values = self.runs.iter().filter_map(|run| run.at(position)?.values[signal].as_ref());
        self.signals[signal].is_compared && values.next().is_some_and(|first| values.any(|value| value != first))
    }

    fn positions(&self) -> BTreeSet<u64> {
        self.runs.iter().flat_map(|run| &run.steps).map(|step| step.position).collect()
    }

    fn first_difference(&self) -> Option<u64> {
        self.positions()
            .into_iter()
            .find(|&position| (0..self.signals.len()).any(|signal| self.differs(signal, position)))
    }

    fn deciding_position(&self) -> Option<u64> {
        self.runs
            .iter()
            .flat_map(|run| &run.steps)
            .find(|step| step.event == self.deciding_event)
            .map(|step| step.position)
    }

    fn has_times(&self) -> bool {
        self.runs.iter().flat_map(|run| &run.steps).any(|step| step.time.is_some())
    }

    /// The positions within `margin` of the start, the first difference and the verdict, and the end of each run.
    fn focus(&self, margin: u64) -> Vec<u64> {
        let (positions, marks) = (self.positions(), [Some(0), self.first_difference(), self.deciding_position()]);
        let is_end =
            |position: u64| self.runs.iter().any(|run| run.steps.last().is_some_and(|last| last.position == position));
        let is_short = positions.len() as u64 <= 5 * margin;
        positions
            .into_iter()
            .filter(|&position| {
                is_short || is_end(position) || marks.iter().flatten().any(|mark| mark.abs_diff(position) <= margin)
            })
            .collect()
    }
}
