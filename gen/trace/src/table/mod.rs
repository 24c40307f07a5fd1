//! Tables: separated values as analysers and spreadsheets write them, and JSON Lines.

mod cell;
mod heading;
mod quick;
mod record;
mod rows;

use std::collections::BTreeMap;
use std::io::BufRead;

pub use cell::Radix;
use heading::Heading;
use record::Record;
use rows::Rows;
use twinwatch_lang::{Input, Type};

use crate::batch::ROWS;
use crate::open::{Bytes, read_line};
use crate::sampler::Outlet;
use crate::{Options, Result, Signal};

/// How many rows are looked at for the widths of a table's signals.
const SAMPLE_ROWS: usize = 10_000;

pub fn read_separated(mut bytes: Bytes, inputs: &[Input], options: &Options, outlet: &mut Outlet) -> Result<()> {
    let score = |heading: &Heading| {
        let signals = heading.signals();
        let inputs = rows::with_own_times(inputs, &signals, options);
        let found = (0..inputs.len()).filter(|&input| signals.taps(&inputs, input, options).is_ok()).count();
        (found == inputs.len(), found)
    };
    let heading = Heading::read(&mut bytes, score)?;
    let (signals, mut parser, mut record, mut lines) =
        (heading.signals(), Record::parser(heading.delimiter), Record::default(), heading.lines);
    let mut rows = Rows::new(&signals, &heading, inputs, options, outlet)?;
    let targets = rows.targets();
    loop {
        let outlet = &mut *rows.sampler.outlet;
        if let Some(targets) = &targets {
            let (before, taken) =
                (outlet.batch.rows, quick::rows(bytes.buffer(), heading.delimiter, targets, &mut outlet.batch));
            lines += outlet.batch.rows - before;
            bytes.consume(taken);
        }
        if outlet.batch.rows == ROWS {
            outlet.flush()?;
            continue;
        } else if !bytes.buffer().trim_ascii_start().contains(&b'\n') {
            outlet.before_waiting()?;
        }
        let before = lines;
        if !record.read(&mut parser, &mut bytes, &mut lines)? {
            return rows.sampler.finish();
        }
        rows.take(&record, lines.max(before + 1))?;
    }
}

/// Reads the next line that is not blank. Returns its values by their paths.
fn json_line<'l>(
    bytes: &mut Bytes,
    line: &'l mut Vec<u8>,
    lines: &mut usize,
) -> Result<Option<BTreeMap<String, &'l str>>> {
    loop {
        *lines += 1;
        if !read_line(bytes, line)? {
            return Ok(None);
        } else if !line.trim_ascii().is_empty() {
            break;
        }
    }
    let mut values = BTreeMap::new();
    let flattened =
        serde_json::from_slice(line).and_then(|value| record::flatten(value, String::new(), 0, &mut values));
    flattened
        .map_err(|error| format!("line {lines}, column {}: this is no JSON object on one line", error.column()))?;
    Ok(Some(values))
}

pub fn read_json_lines(mut bytes: Bytes, inputs: &[Input], options: &Options, outlet: &mut Outlet) -> Result<()> {
    let (mut line, mut lines, mut record) = (Vec::new(), 0, Record::default());
    let first = json_line(&mut bytes, &mut line, &mut lines)?.unwrap_or_default();
    let heading = Heading { names: first.keys().cloned().collect(), ..Heading::default() };
    let signals = heading.signals();
    let mut rows = Rows::new(&signals, &heading, inputs, options, outlet)?;
    let mut values = Some(first);
    while let Some(own) = values {
        record.fill(heading.names.iter().map(|name| own.get(name).copied().unwrap_or("null")));
        rows.take(&record, lines)?;
        rows.sampler.outlet.before_waiting()?;
        values = json_line(&mut bytes, &mut line, &mut lines)?;
    }
    rows.sampler.finish()
}

pub fn signals(mut bytes: Bytes, is_json: bool) -> Result<Vec<Signal>> {
    let (mut line, mut lines, mut record, mut ranges) =
        (Vec::new(), 0, Record::default(), BTreeMap::<String, Option<twinwatch_lang::Range>>::new());
    let mut take = |name: &str, cell: &[u8], radix: Option<Radix>| {
        let range = ranges.entry(name.to_owned()).or_insert(Some(twinwatch_lang::Range::new(0, 0)));
        let value =
            cell::number(cell::bare(cell), Type { signed: true, width: twinwatch_lang::MAX_WIDTH }, radix, name).ok();
        *range = range
            .take()
            .zip(value)
            .map(|(range, value)| range.union(&twinwatch_lang::Range::only(value.unwrap_or_default())));
    };
    let mut heading = Heading::default();
    if is_json {
        while let Some(values) = json_line(&mut bytes, &mut line, &mut lines)?.filter(|_| lines < SAMPLE_ROWS) {
            values.iter().for_each(|(name, value)| take(name, value.as_bytes(), None));
            heading.names = if heading.names.is_empty() { values.into_keys().collect() } else { heading.names };
        }
    } else {
        let are_names = |heading: &Heading| {
            heading.signals().0.len() > 1 && heading.names.iter().any(|name| name.starts_with(char::is_alphabetic))
        };
        heading = Heading::read(&mut bytes, |heading| (are_names(heading), 0))?;
        let mut parser = Record::parser(heading.delimiter);
        while lines < SAMPLE_ROWS && record.read(&mut parser, &mut bytes, &mut lines)? {
            let radix = |name: &str| heading.radices.iter().find(|(own, _)| own == name).map(|&(_, radix)| radix);
            heading
                .names
                .iter()
                .zip(0..record.cells)
                .for_each(|(name, column)| take(name, record.cell(column), radix(name)));
        }
    }
    let measured = |signal: Signal| {
        let ty = ranges.get(&signal.path).cloned().flatten().map(|range| range.smallest_type());
        Signal { width: Some(ty.map_or(0, |ty| ty.width)), is_signed: ty.is_some_and(|ty| ty.signed), ..signal }
    };
    Ok(heading.signals().0.into_iter().map(measured).collect())
}
