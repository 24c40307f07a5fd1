//! What the rows of a table mean: which count, when they are, and what they give each input.

use num_bigint::BigInt;
use twinwatch_lang::{Input, Type};

use super::cell::{self, Radix};
use super::heading::Heading;
use super::quick::Target;
use super::record::Record;
use super::timing::{Timing, with_own_times};
use crate::batch::ROWS;
use crate::bind::{Signals, Tap, input_named};
use crate::sampler::{Outlet, Sampler};
use crate::{Options, Result, Signal};

struct Column<'s> {
    tap: Tap<'s>,
    input: String,
    radix: Option<Radix>,
    texts: Vec<(&'s str, Option<BigInt>)>,
}

pub struct Rows<'s, 'a, 'b> {
    columns: Vec<Column<'s>>,
    filters: Vec<(&'s Signal, &'s str, bool)>,
    clock: Option<&'s Signal>,
    timing: Timing<'s>,
    /// The number of cells that a row must have, and may have.
    widths: [usize; 2],
    count: i128,
    /// The line of a row with only empty cells that has followed others, until it has been mentioned.
    hollow: Option<usize>,
    has_warned: bool,
    pub sampler: Sampler<'a, 'b>,
}

/// What a spreadsheet puts into a cell that it cannot work out, such as `#DIV/0!`, or cannot fit.
fn is_spreadsheet_error(cell: &[u8]) -> bool {
    matches!(cell, b"#N/A" | b"#NV" | [b'#', b'#', b'#', .., b'#'] | [b'#', b'A'..=b'Z', .., b'!' | b'?'])
        && !cell.contains(&b' ')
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
            let mut texts: Vec<(&str, Option<BigInt>)> = texts.collect::<Result<_>>()?;
            texts.sort_by_key(|&(text, _)| text == "*");
            if radix.is_some_and(|radix| radix != Radix(10)) && texts.is_empty() {
                tap.require_sign(tap.signal.named_width())?;
            }
            Ok(Column { tap, radix, texts, input })
        };
        let columns = signals.all_taps(inputs, options)?.into_iter().map(column).collect::<Result<_>>()?;
        let filters = options.filters.iter().map(|(name, text, is_wanted)| {
            Ok((signals.require(&[name], "--where COLUMN=TEXT")?, text.as_str(), *is_wanted))
        });
        let (clock, timing) = (signals.clock(options, false)?, Timing::new(signals, heading, inputs, options)?);
        let mut sampler = Sampler::new(outlet, inputs, options, clock.is_some(), timing.unit().map(|_| 1))?;
        if let (Some(unit), Some(crate::Period::Ticks(count))) = (timing.unit(), options.sample) {
            sampler.sample_every(count.saturating_mul(unit));
        }
        let widths = [signals.0.last().map_or(0, |last| last.net + 1), heading.names.len()];
        Ok(Rows {
            columns,
            filters: filters.collect::<Result<_>>()?,
            clock,
            timing,
            widths,
            count: 0,
            hollow: None,
            has_warned: false,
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
        let is_timed = self.sampler.needs_time() && self.timing.exists();
        (self.sampler.is_plain() && !is_timed && self.filters.is_empty() && !self.columns.is_empty()).then_some(targets)
    }

    /// Mentions once that a row of empty cells, which may have been meant as unknown values, has turned out to be between others.
    pub fn goes_on(&mut self) {
        if let Some(line) = self.hollow.take().filter(|_| !std::mem::replace(&mut self.has_warned, true)) {
            self.sampler.outlet.warn(&format!("line {line} has only empty cells; such rows are no events, so write `x` for an event with unknown values"));
        }
    }

    /// Takes the row that ends in this line.
    pub fn take(&mut self, record: &Record, line: usize) -> Result<()> {
        let (cells, [least, most], first) = (record.cells, self.widths, record.cell(0));
        let is_text =
            |column: &Column| column.tap.signal.net == 0 && column.texts.iter().any(|(own, _)| own.as_bytes() == first);
        // A row with nothing in it is padding, unless its one cell could be an unknown value.
        if (0..cells).all(|column| record.cell(column).is_empty()) && (least > 1 || record.is_space()) {
            let is_among_events =
                cells > 1 && (self.count > 0 || self.sampler.outlet.batch.rows > 0 || self.sampler.outlet.events > 0);
            self.hollow = self.hollow.or(is_among_events.then_some(line));
            return Ok(());
        } else if first.starts_with(b"#") && !is_spreadsheet_error(first) && !self.columns.iter().any(is_text) {
            return Ok(());
        } else if cells < least || (most..cells).any(|column| !record.cell(column).is_empty()) {
            let count = if cells < least {
                format!("{cells} of the {least} cells that")
            } else {
                format!("{cells} cells, which is more than")
            };
            let help = "mend the row, or make it a comment with `#`; an unknown value is an empty cell";
            return Err(format!("line {line} has {count} the row of names has\n  help: {help}").into());
        }
        self.goes_on();
        self.count += 1;
        if self
            .filters
            .iter()
            .any(|&(column, text, is_wanted)| (record.cell(column.net) == text.as_bytes()) != is_wanted)
        {
            return Ok(());
        }
        let at = |signal: &Signal, cause: String| {
            format!("line {line}, column {} (`{}`): {cause}", signal.net + 1, signal.path.escape_debug())
        };
        let ticks = if self.sampler.needs_time() { self.timing.of(record, self.count - 1) } else { Ok(None) };
        let ticks = ticks.map_err(|(column, cause)| at(column, cause))?;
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
