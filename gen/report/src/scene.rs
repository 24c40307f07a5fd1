//! The signals behind a verdict, event by event.

use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;
use twinwatch_lang::Type;

use crate::value::Printable;

/// The runs that have decided a property, or the end of the stream that has. It displays as a table.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The signals.
    pub signals: Vec<Signal>,
    /// The runs, the oldest first.
    pub runs: Vec<Excerpt>,
    /// The event of the verdict.
    pub deciding_event: u64,
}

/// A signal of a scene.
#[derive(Clone, Debug)]
pub struct Signal {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Whether the formula reads it, so that a difference in it counts.
    pub is_compared: bool,
    /// Whether that is so only at the first event of a run.
    pub only_at_start: bool,
    /// Whether the property does not read it at all. Only a page or a waveform has room for such a signal.
    pub is_context: bool,
    /// Whether it is the capture's alone, so that a dot in its name means a scope, and no instance.
    pub is_bystander: bool,
    /// What its numbers stand for: the names of an enum, or text in its quotes.
    pub labels: BTreeMap<BigInt, Box<str>>,
}

/// The events of a run. Of a very long one, some in the middle are left out.
#[derive(Clone, Debug)]
pub struct Excerpt {
    /// What to call it, if there are several.
    pub name: String,
    /// Its events, in order.
    pub steps: Vec<Step>,
    /// The last events up to its end at which a decoder gave a word, whether or not they are its own.
    pub words: Vec<Step>,
}

/// One event of a run.
#[derive(Clone, Debug)]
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
    /// The step at a position.
    pub fn at(&self, position: u64) -> Option<&Step> {
        self.steps.binary_search_by_key(&position, |step| step.position).ok().map(|index| &self.steps[index])
    }
}

/// The instance whose words a signal marks, if that is the `valid` of one.
pub fn decoder_of_strobe(name: &str, ty: Type) -> Option<&str> {
    name.strip_suffix(".valid").filter(|_| ty.width == 1)
}

impl Signal {
    /// The instance whose words it marks, if it is the `valid` of one.
    pub fn marks_words_of(&self) -> Option<&str> {
        decoder_of_strobe(&self.name, self.ty).filter(|_| !self.is_bystander)
    }

    /// Its instance and its own name, if it could be a part of a decoder's words.
    pub fn as_word_part(&self) -> Option<(&str, &str)> {
        self.name.rsplit_once('.').filter(|_| self.ty.width > 1 && !self.is_bystander)
    }

    /// A value as engineers read it: an unsigned one in hexadecimal, unless it is small.
    pub fn show(&self, value: Option<&BigInt>) -> String {
        match value {
            Some(value) if self.labels.contains_key(value) => Printable(&self.labels[value]).to_string(),
            Some(value) if !self.ty.signed && value.bits() > 8 => format!("{value:#x}"),
            Some(value) => value.to_string(),
            None => "x".to_owned(),
        }
    }
}

impl Scene {
    /// Every step of every run.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.runs.iter().flat_map(|run| &run.steps)
    }

    /// Whether two runs have different known values in a signal that the formula reads.
    pub fn differs(&self, signal: usize, position: u64) -> bool {
        let mut values = self.runs.iter().filter_map(|run| run.at(position)?.values[signal].as_ref());
        let Signal { is_compared, only_at_start, .. } = self.signals[signal];
        let counts = is_compared && (position == 0 || !only_at_start);
        counts && values.next().is_some_and(|first| values.any(|value| value != first))
    }

    /// The positions at which some run has a step.
    pub fn positions(&self) -> BTreeSet<u64> {
        self.steps().map(|step| step.position).collect()
    }

    /// The first position at which some signal differs.
    pub fn first_difference(&self) -> Option<u64> {
        let differs = |&position: &u64| (0..self.signals.len()).any(|signal| self.differs(signal, position));
        self.positions().into_iter().find(differs)
    }

    /// The position of the verdict.
    pub fn deciding_position(&self) -> Option<u64> {
        self.steps().find(|step| step.event == self.deciding_event).map(|step| step.position)
    }

    /// Whether the events have times.
    pub fn has_times(&self) -> bool {
        self.steps().any(|step| step.time.is_some())
    }

    /// The positions within `margin` of the start, the first difference and the verdict, and the end of each run.
    pub fn focus(&self, margin: u64) -> Vec<u64> {
        let positions = self.positions();
        if positions.len() as u64 <= 5 * margin {
            return positions.into_iter().collect();
        }
        let marks = [Some(0), self.first_difference(), self.deciding_position()];
        let ends: Vec<u64> = self.runs.iter().filter_map(|run| Some(run.steps.last()?.position)).collect();
        let matters = |position: &u64| {
            ends.contains(position) || marks.iter().flatten().any(|mark| mark.abs_diff(*position) <= margin)
        };
        positions.into_iter().filter(matters).collect()
    }
}

/// Positions in order, with `None` for each gap between them.
pub fn with_gaps(positions: &[u64]) -> Vec<Option<u64>> {
    let stretches = positions.chunk_by(|a, b| a + 1 == *b).map(|stretch| stretch.iter().copied().map(Some).collect());
    stretches.collect::<Vec<Vec<Option<u64>>>>().join(&None)
}
