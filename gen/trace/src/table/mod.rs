//! Tables: separated values as analysers and spreadsheets write them, and JSON Lines.

mod cell;
mod heading;
mod quick;
mod record;
mod rows;
mod timing;

use std::collections::BTreeMap;
use std::io::BufRead;

pub use cell::Radix;
use heading::Heading;
use record::Record;
use rows::Rows;
pub use timing::is_time;
use twinwatch_lang::{Input, MAX_WIDTH, Range, Type};

use crate::batch::ROWS;

use crate::open::{Bytes, read_line};
use crate::sampler::Outlet;
use crate::{Options, Result, Signal};

pub fn read_separated(mut bytes: Bytes, inputs: &[Input], options: &Options, outlet: &mut Outlet) -> Result<()> {
    let score = |heading: &Heading| {
        let signals = heading.signals();
        let inputs = timing::with_own_times(inputs, &signals, options);
        let found = (0..inputs.len()).filter(|&input| signals.taps(&inputs, input, options).is_ok()).count();
        (found == inputs.len(), found)
    };
    let heading = Heading::read(&mut bytes, score)?;
    let (signals, mut parser, mut record, mut lines) =
        (heading.signals(), Record::parser(heading.delimiter), Record::default(), heading.lines);
    let mut rows = Rows::new(&signals, &heading, inputs, options, outlet)?;
    let targets = rows.targets();
    loop {
        if let Some(targets) = &targets {
            let outlet = &mut *rows.sampler.outlet;
            let (before, taken) =
                (outlet.batch.rows, quick::rows(bytes.buffer(), heading.delimiter, targets, &mut outlet.batch));
            lines += outlet.batch.rows - before;
            bytes.consume(taken);
            if taken > 0 {
                rows.goes_on();
            }
        }
        let outlet = &mut *rows.sampler.outlet;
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

/// Widens a type so that it holds a cell. A column of text has none.
fn widen(ty: &mut Option<Type>, cell: &[u8], radix: Option<Radix>) {
    if let Some(old) = ty.filter(|&old| cell::small(cell, old, radix).is_none()) {
        let value = cell::number(cell, Type { signed: true, width: MAX_WIDTH }, radix, "").ok();
        *ty = value.map(|value| old.range().union(&Range::only(value.unwrap_or_default())).smallest_type());
    }
}

pub fn signals(mut bytes: Bytes, is_json: bool) -> Result<Vec<Signal>> {
    let (mut line, mut lines, mut record, mut heading, mut types) =
        (Vec::new(), 0, Record::default(), Heading::default(), Vec::new());
    if is_json {
        while let Some(values) = json_line(&mut bytes, &mut line, &mut lines)? {
            if heading.names.is_empty() {
                (heading.names, types) = (values.keys().cloned().collect(), vec![Some(Type::BOOL); values.len()]);
            }
            let cells = heading.names.iter().map(|name| cell::bare(values.get(name).unwrap_or(&"").as_bytes()));
            types.iter_mut().zip(cells).for_each(|(ty, cell)| widen(ty, cell, None));
        }
    } else {
        let are_names = |heading: &Heading| {
            let (has_words, has_one_name) =
                (heading.names.iter().any(|name| name.starts_with(char::is_alphabetic)), heading.names.len() == 1);
            has_words
                && heading.fits_next
                && heading.precedes_numbers
                && !(has_one_name && heading.names[0].contains([',', ';', '\t', '|']))
        };
        heading = Heading::read(&mut bytes, |heading| (are_names(heading), 0))?;
        let radix = |name: &String| heading.radices.iter().find(|(own, _)| own == name).map(|&(_, radix)| radix);
        let (mut parser, radices): (_, Vec<Option<Radix>>) =
            (Record::parser(heading.delimiter), heading.names.iter().map(radix).collect());
        types = vec![Some(Type::BOOL); radices.len()];
        while record.read(&mut parser, &mut bytes, &mut lines)? {
            let columns =
                types.iter_mut().zip(&radices).zip(0..record.cells).filter(|_| !record.cell(0).starts_with(b"#"));
            columns.for_each(|((ty, &radix), column)| widen(ty, record.cell(column), radix));
        }
    }
    let measured = |signal: Signal| {
        let ty: Option<Type> = types[signal.net];
        // A name such as `data[15:0]` says more than the values that happen to be there.
        let declared = signal.named_width().unwrap_or(0);
        Signal {
            width: Some(ty.map_or(0, |ty| ty.width.max(declared))),
            is_signed: ty.is_some_and(|ty| ty.signed),
            ..signal
        }
    };
    Ok(heading.signals().0.into_iter().map(measured).collect())
}
