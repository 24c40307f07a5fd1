//! When the rows of a table are.

use num_integer::Integer;
use twinwatch_lang::{Input, Source};

use super::heading::Heading;
use super::record::Record;
use crate::bind::{Signals, as_identifier};
use crate::{Options, Period, Result, Signal, time};

#[derive(Clone, Copy)]
enum Basis<'s> {
    None,
    /// So many rows come in a second. A column of times in no stated unit can only confirm that none is left out.
    Rate(i128, Option<&'s Signal>),
    /// A column has the time, in units of this many femtoseconds if that is known.
    Column(&'s Signal, Option<i128>),
}

pub struct Timing<'s> {
    basis: Basis<'s>,
    /// Whether events depend on the time, so that it must be right. Otherwise it is only shown.
    matters: bool,
    /// Whether `--sample` counts rows, which must then be equally far apart.
    is_evened: bool,
    /// What the column had in the row before, and how much that was above the one before it.
    latest: Option<i128>,
    stride: Option<i128>,
    next_row: i128,
}

/// The unit that the name of a column of times gives, in femtoseconds: `Time [s]`, `time_us`, or Saleae's `start_time`.
fn unit_in(name: &str) -> Option<i128> {
    let name = as_identifier(name);
    time::unit(if name == "start_time" { "s" } else { name.rsplit_once('_')?.1 })
}

/// Whether a column's name says that it has the time.
pub fn is_time(signal: &Signal) -> bool {
    let name = as_identifier(&signal.path);
    ["time", "timestamp", "start_time"]
        .iter()
        .any(|word| name == *word || name.starts_with(&format!("{word}_")) && unit_in(&name).is_some())
}

/// The inputs, of which one that is the time is read as it stands if the table has a column of its name.
pub fn with_own_times(inputs: &[Input], signals: &Signals, options: &Options) -> Vec<Input> {
    let has_column = |input: &Input| {
        matches!(input.source, Source::Time(_))
            && options.time.is_none()
            && signals.0.iter().any(|signal| signal.path == input.name)
    };
    inputs
        .iter()
        .map(|input| {
            if has_column(input) {
                Input { source: Source::Named(vec![input.name.clone()]), ..input.clone() }
            } else {
                input.clone()
            }
        })
        .collect()
}

impl<'s> Timing<'s> {
    pub fn new(signals: &'s Signals, heading: &Heading, inputs: &[Input], options: &Options) -> Result<Timing<'s>> {
        let (column, unit) = match &options.time {
            Some(given) => {
                let (name, unit) = given
                    .rsplit_once(':')
                    .and_then(|(name, unit)| Some((name, Some(time::unit(unit)?))))
                    .unwrap_or((given, None));
                (Some(signals.require(&[name], "--time COLUMN:UNIT")?), unit)
            }
            None => (signals.0.iter().find(|signal| is_time(signal)), None),
        };
        let basis = match (column, unit.or_else(|| unit_in(&column?.path)), heading.rate) {
            (_, None, Some(rate)) if options.time.is_none() => Basis::Rate(rate, column),
            (Some(column), unit, _) => Basis::Column(column, unit),
            _ if options.sample.is_some() => {
                return Err(
                    "`--sample` needs the time of each row\n  help: name its column with `--time COLUMN:UNIT`".into()
                );
            }
            _ => Basis::None,
        };
        let matters = options.sample.is_some() || inputs.iter().any(|input| matches!(input.source, Source::Time(_)));
        Ok(Timing {
            basis,
            matters,
            is_evened: matches!(options.sample, Some(Period::Ticks(_))),
            latest: None,
            stride: None,
            next_row: 0,
        })
    }

    pub fn exists(&self) -> bool {
        !matches!(self.basis, Basis::None)
    }

    /// The femtoseconds of the table's own unit, if they are known. Times are then in femtoseconds, and else in that unit.
    pub fn unit(&self) -> Option<i128> {
        match self.basis {
            Basis::None => None,
            Basis::Rate(rate, _) => Some(Integer::div_ceil(&time::femtoseconds(0), &rate)),
            Basis::Column(_, unit) => unit,
        }
    }

    /// The time of the row that has `earlier` others before it, those that are filtered out included.
    pub fn of(&mut self, record: &Record, earlier: i128) -> std::result::Result<Option<i128>, (&'s Signal, String)> {
        let (column, scale) = match self.basis {
            Basis::None => return Ok(None),
            Basis::Rate(_, column) => (column, 1),
            Basis::Column(column, unit) => (Some(column), unit.unwrap_or(1)),
        };
        let cell = column.map_or(&[][..], |column| record.cell(column.net));
        let read = |scale: i128| time::scaled(str::from_utf8(cell).ok()?, scale);
        let stated = read(scale);
        let before = std::mem::replace(&mut self.latest, stated);
        let stride = stated.zip(before).map(|(stated, before)| stated.saturating_sub(before));
        let is_consecutive = std::mem::replace(&mut self.next_row, earlier + 1) == earlier;
        let fault = match self.basis {
            Basis::Rate(..)
                if is_consecutive
                    && stride.is_some_and(|stride| self.stride.get_or_insert(stride).abs_diff(stride) > 1) =>
            {
                "rows are left out, so the sample rate does not give the time\n  help: name the unit with `--time COLUMN:UNIT`"
            }
            Basis::Rate(..) if self.is_evened => return Ok(self.unit().map(|unit| unit * earlier)),
            Basis::Rate(rate, _) => return Ok(Some(earlier * time::femtoseconds(0) / rate)),
            _ if stated.is_none() => "this is no time",
            Basis::Column(_, None) if read(1_000_000) != stated.map(|whole| whole.saturating_mul(1_000_000)) => {
                "a time with a fraction needs a unit\n  help: name it with `--time COLUMN:UNIT`"
            }
            _ if self.matters && stride.is_some_and(i128::is_negative) => {
                "the time goes back\n  help: sort the rows, or keep those of one analyser with `--where`"
            }
            _ => return Ok(stated),
        };
        match (column, self.basis) {
            (Some(column), _) if self.matters => Err((column, fault.to_owned())),
            (_, Basis::Rate(..)) => {
                self.basis = Basis::None;
                Ok(None)
            }
            _ => Ok(None),
        }
    }
}
