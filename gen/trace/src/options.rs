//! What a user can say about how to read a capture.

use std::ops::Range;
use std::str::FromStr;

use crate::number::Radix;
use crate::time;

/// Which edges of a clock are events.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Edge {
    /// From 0 to 1.
    #[default]
    Rising,
    /// From 1 to 0.
    Falling,
    /// Either.
    Both,
}

/// When there is an event, if no clock says so.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampling {
    /// Once in this many femtoseconds.
    Period(i128),
    /// Once in this many of the capture's own units of time.
    Units(u64),
    /// This many times in a second.
    Rate(u64),
    /// At the start, and whenever an input changes.
    OnChange,
    /// At each row of a table, or each time that a waveform lists.
    Rows,
}

impl Sampling {
    /// The events in a second, rounded, if it says that and there is one.
    pub fn rate(self) -> Option<u64> {
        match self {
            Sampling::Rate(rate) => Some(rate),
            Sampling::Period(period @ 1..=time::SECOND) => ((time::SECOND + period / 2) / period).try_into().ok(),
            _ => None,
        }
    }
}

impl FromStr for Sampling {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let sampling = match text.trim() {
            "change" => Some(Sampling::OnChange),
            "rows" => Some(Sampling::Rows),
            text if text.ends_with("Hz") => time::rate(text).map(Sampling::Rate),
            text if text.ends_with('s') => time::span(text).filter(|&span| span > 0).map(Sampling::Period),
            text => text.parse().ok().filter(|&count| count > 0).map(Sampling::Units),
        };
        sampling.ok_or("expected a period such as `10ns`, a rate such as `2MHz`, `change` or `rows`")
    }
}

/// A test that the rows of a table must pass.
#[derive(Clone, Debug)]
pub struct Filter {
    /// The name of the column.
    pub column: String,
    /// The text that its cell is compared with.
    pub text: String,
    /// Whether the rows with that text are kept, or the others.
    pub keeps_equal: bool,
}

impl FromStr for Filter {
    type Err = &'static str;

    /// Reads `COLUMN=TEXT` or `COLUMN!=TEXT`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (column, text) = text.split_once('=').ok_or("it needs a `=`")?;
        Ok(Filter {
            column: column.trim_end_matches('!').trim().to_owned(),
            text: text.trim().to_owned(),
            keeps_equal: !column.ends_with('!'),
        })
    }
}

/// How to make events of a capture.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Inputs, each with the signal to read in place of its own.
    pub map: Vec<(String, String)>,
    /// Inputs, each with the signals that are its bits, the least significant first.
    pub join: Vec<(String, Vec<String>)>,
    /// The scope in which to look for signals.
    pub scope: Option<String>,
    /// The signal whose edges are the events.
    pub clock: Option<String>,
    /// Which of its edges.
    pub edge: Edge,
    /// When there is an event, for a capture that has no clock.
    pub sample: Option<Sampling>,
    /// Inputs, each with the radix of its cells in a table.
    pub radix: Vec<(String, Radix)>,
    /// Inputs, each with the number for each text that its signal holds.
    pub text: Vec<(String, Vec<(String, String)>)>,
    /// The tests that each row of a table must pass.
    pub filters: Vec<Filter>,
    /// A table's column of times, as `COLUMN` or `COLUMN:UNIT`.
    pub time: Option<String>,
    /// Whether batches have the time of each event.
    pub wants_times: bool,
    /// Likewise, unless a table's column would have to be parsed for that alone.
    pub wants_cheap_times: bool,
    /// Whether a batch may give many equal events as one row and a count. See [`crate::Batch::ends`].
    pub wants_repeats: bool,
    /// Lines of a table, in order, that an earlier reading has found to be one event each, and whose values and times
    /// are not wanted. Each stretch may come as one row that repeats.
    pub unwanted_lines: Vec<Range<u64>>,
}

impl Options {
    /// Whether they say that the edges of a clock are the events.
    pub(crate) fn asks_for_clock(&self) -> bool {
        self.clock.is_some() || self.edge != Edge::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sampling_is_a_period_a_rate_or_a_word() {
        assert_eq!("20ns".parse(), Ok(Sampling::Period(20_000_000)));
        assert_eq!("1.5 MHz".parse(), Ok(Sampling::Rate(1_500_000)));
        assert_eq!("3".parse(), Ok(Sampling::Units(3)));
        assert_eq!("rows".parse(), Ok(Sampling::Rows));
        assert_eq!(Sampling::Period(30_000_000).rate(), Some(33_333_333));
        for text in ["0", "0ns", "-1us", "0Hz", "fast"] {
            assert!(text.parse::<Sampling>().is_err(), "{text}");
        }
    }
}
