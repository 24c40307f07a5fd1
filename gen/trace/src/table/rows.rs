//! What the rows of a table mean: which count, when they are, and what they give each input.

use num_bigint::BigInt;
use twinwatch_lang::{Input, Source, Type};

use super::cell::{self, Radix};
use super::heading::Heading;
use super::quick::Target;
use super::record::Record;
use crate::batch::ROWS;
use crate::bind::{Signals, Tap, as_identifier, input_named};
use crate::sampler::{Outlet, Sampler};
use crate::{Options, Result, Signal, time};

struct Column<'s> {
    tap: Tap<'s>,
    input: String,
    radix: Option<Radix>,
    texts: Vec<(&'s str, Option<BigInt>)>,
}

#[derive(Clone, Copy)]
enum Timing<'s> {
    None,
    /// Each row is a tick.
    Rows,
    /// A column has the time. Its unit is this many ticks.
    Column(&'s Signal, i128),
}

pub struct Rows<'s, 'a, 'b> {
    columns: Vec<Column<'s>>,
    filters: Vec<(&'s Signal, &'s str, bool)>,
    clock: Option<&'s Signal>,
    timing: Timing<'s>,
    /// The number of cells that a row must have, and may have.
    widths: [usize; 2],
    count: i128,
    /// The time of the last row, if time must not go back.
    latest: Option<i128>,
    is_ordered: bool,
    pub sampler: Sampler<'a, 'b>,
}

/// The unit that the name of a column of times gives, in femtoseconds: `Time [s]`, `time_us`, or Saleae's `start_time`.
fn unit_in(name: &str) -> Option<i128> {
    let name = as_identifier(name);
    time::unit(if name == "start_time" { "s" } else { name.rsplit_once('_')?.1 })
}

/// How rows are timed, and the femtoseconds of a tick.
fn timing<'s>(signals: &'s Signals, heading: &Heading, options: &Options) -> Result<(Timing<'s>, Option<i128>)> {
    let is_time = |signal: &&Signal| {
        let name = as_identifier(&signal.path);
        ["time", "timestamp", "start_time"]
            .iter()
            .any(|word| name == *word || name.starts_with(&format!("{word}_")) && unit_in(&name).is_some())
    };
    let (column, unit) = match (&options.time, heading.interval) {
        (Some(given), _) => {
            let (name, unit) = given
                .rsplit_once(':')
                .and_then(|(name, unit)| Some((name, Some(time::unit(unit)?))))
                .unwrap_or((given, None));
            (Some(signals.require(&[name], "--time COLUMN:UNIT")?), unit)
        }
        (None, Some(interval)) => return Ok((Timing::Rows, Some(interval.max(1)))),
        (None, None) => (signals.0.iter().find(is_time), None),
    };
    Ok(column.map_or((Timing::None, None), |column| match unit.or(unit_in(&column.path)) {
        Some(unit) => (Timing::Column(column, unit), Some(1)),
        None => (Timing::Column(column, 1), None),
    }))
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

impl<'s, 'a, 'b> Rows<'s, 'a, 'b> {
    pub fn new(
        signals: &'s Signals,
        heading: &Heading,
        inputs: &[Input],
        options: &'s Options,
        outlet: &'a mut Outlet<'b>,
    ) -> Result<Self> {
        let inputs = &with_own_times(inputs, signals, options);
        let column = |tap: Tap<'s>| {
            let (is_meant, input) = (
                |name: &str| input_named(inputs, name, "").ok() == Some(tap.field.input),
                inputs[tap.field.input].name.clone(),
            );
            let stated = heading.radices.iter().filter(|(name, _)| *name == tap.signal.path);
            let radix =
                options.radix.iter().filter(|(name, _)| is_meant(name)).chain(stated).next().map(|&(_, radix)| radix);
            let texts = options.text.iter().filter(|(name, _)| is_meant(name)).flat_map(|(_, texts)| texts);
            let texts = texts.map(|(text, number)| {
                Ok((
                    text.as_str(),
                    cell::number(number.as_bytes(), tap.field.ty, None, &input)
                        .map_err(|cause| format!("in `--text`, {cause}"))?,
                ))
            });
            Ok(Column { tap, radix, texts: texts.collect::<Result<_>>()?, input })
        };
        let columns = signals.all_taps(inputs, options)?.into_iter().map(column).collect::<Result<_>>()?;
        let filters = options.filters.iter().map(|(name, text, is_wanted)| {
            Ok((signals.require(&[name], "--where COLUMN=TEXT")?, text.as_str(), *is_wanted))
        });
        let (clock, (timing, tick)) = (signals.clock(options, false)?, timing(signals, heading, options)?);
        if options.sample.is_some() && matches!(timing, Timing::None) {
            return Err(
                "`--sample` needs the time of each row\n  help: name its column with `--time COLUMN:UNIT`".into()
            );
        }
        let mut sampler = Sampler::new(outlet, inputs, options, clock.is_some(), tick)?;
        if let (Timing::Column(_, unit), Some(crate::Period::Ticks(count))) = (timing, options.sample) {
            sampler.sample_every(count.saturating_mul(unit));
        }
        let widths = [signals.0.last().map_or(0, |last| last.net + 1), heading.names.len()];
        let is_ordered = options.sample.is_some() || inputs.iter().any(|input| matches!(input.source, Source::Time(_)));
        Ok(Rows {
            columns,
            filters: filters.collect::<Result<_>>()?,
            clock,
            timing,
            widths,
            count: 0,
            latest: None,
            is_ordered,
            sampler,
        })
    }

    /// Where each column's numbers go, if a row of plain numbers needs nothing more.
    pub fn targets(&self) -> Option<Vec<Target>> {
        let mut targets = vec![None; self.widths[1]];
        for Column { tap: Tap { signal, field }, radix, texts, .. } in &self.columns {
            let is_plain = *field == self.sampler.now.whole(field.input)
                && radix.is_none_or(|radix| radix == Radix(10))
                && texts.is_empty();
            let target = (
                self.sampler.now.range(field.input).start * ROWS,
                u64::try_from(field.ty.range().high).unwrap_or(u64::MAX),
            );
            targets[signal.net].replace(target).is_none().then_some(()).filter(|()| is_plain)?;
        }
        let is_timed = self.sampler.needs_time() && !matches!(self.timing, Timing::None);
        (self.sampler.is_plain() && !is_timed && self.filters.is_empty() && !self.columns.is_empty()).then_some(targets)
    }

    fn ticks(&mut self, record: &Record) -> std::result::Result<Option<i128>, (&'s Signal, String)> {
        self.count += 1;
        let Timing::Column(column, unit) = self.timing else {
            return Ok(matches!(self.timing, Timing::Rows).then_some(self.count - 1));
        };
        let cell = record.cell(column.net);
        let ticks = self.sampler.needs_time().then(|| time::scaled(str::from_utf8(cell).ok()?, unit)).flatten();
        match (ticks, std::mem::replace(&mut self.latest, ticks)) {
            (None, _) if self.is_ordered => Err((column, format!("`{}` is no time", cell.escape_ascii()))),
            (ticks, before) if self.is_ordered && ticks < before => Err((
                column,
                "the time goes back\n  help: sort the rows, or keep those of one analyser with `--where`".to_owned(),
            )),
            _ => Ok(ticks),
        }
    }

    /// Takes the row that ends in this line.
    pub fn take(&mut self, record: &Record, line: usize) -> Result<()> {
        let (cells, [least, most]) = (record.cells, self.widths);
        // A row with nothing in it is padding, unless its one cell could be an unknown value.
        let is_blank = (0..cells).all(|column| record.cell(column).is_empty()) && (least > 1 || record.is_space());
        if is_blank
            || record.cell(0).starts_with(b"#")
                && (cells < least
                    || self.columns.iter().any(|column| column.tap.signal.net == 0 && column.texts.is_empty()))
        {
            return Ok(());
        } else if cells < least || (most..cells).any(|column| !record.cell(column).is_empty()) {
            let help = "mend the row, or make it a comment with `#`; an unknown value is an empty cell";
            return Err(format!(
                "line {line} has {cells} of the {least} cells that the row of names has\n  help: {help}"
            )
            .into());
        } else if self
            .filters
            .iter()
            .any(|&(column, text, is_wanted)| (record.cell(column.net) == text.as_bytes()) != is_wanted)
        {
            return Ok(());
        }
        let at = |signal: &Signal, cause: String| {
            format!("line {line}, column {} (`{}`): {cause}", signal.net + 1, signal.path.escape_debug())
        };
        let ticks = self.ticks(record).map_err(|(column, cause)| at(column, cause))?;
        self.sampler.begin(ticks)?;
        if let Some(clock) = self.clock {
            self.sampler.clock = cell::number(record.cell(clock.net), Type::BOOL, None, "")
                .map_err(|cause| at(clock, cause))?
                .map(|level| level.bit(0));
        }
        for Column { tap: Tap { signal, field }, input, radix, texts } in &self.columns {
            let text = record.cell(signal.net);
            match (
                texts.iter().find(|(own, _)| own.as_bytes() == text || *own == "*"),
                cell::small(text, field.ty, *radix),
            ) {
                (Some((_, value)), _) => self.sampler.now.set_number(*field, value.as_ref()),
                (None, Some(value)) => self.sampler.now.set(*field, Some(&[value])),
                (None, None) => self.sampler.now.set_number(
                    *field,
                    cell::number(text, field.ty, *radix, input).map_err(|cause| at(signal, cause))?.as_ref(),
                ),
            }
        }
        self.sampler.complete()
    }
}
