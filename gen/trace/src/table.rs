//! Tables: a row of names, and then a row for each event.

use std::io::{BufRead, Cursor, Read};

use csv::ByteRecord;
use num_bigint::BigInt;
use twinwatch_lang::{Input, Source, Type};

use crate::bind::Signals;
use crate::{Error, Event, Options, Result};

/// No value of an input needs more characters than this, even in binary.
const LONGEST_CELL: usize = 4096;

/// Reads up to the row of names. Returns that row, and the number of lines before it.
fn heading(text: &mut impl BufRead) -> Result<(Vec<u8>, u64)> {
    for skipped in 0.. {
        let mut line = Vec::new();
        if text.read_until(b'\n', &mut line)? == 0 {
            break;
        }
        if line.iter().any(|byte| !b" \t\r\n,;".contains(byte)) && !line.starts_with(b"#") {
            return Ok((line, skipped));
        }
    }
    Err(Error("it is empty; a table starts with a row of names".to_owned()))
}

pub fn read(
    mut text: impl BufRead,
    inputs: &[Input],
    options: &Options,
    emit: &mut impl FnMut(&mut Event),
) -> Result<()> {
    if options.sample.is_some() {
        return Err(Error("`--sample` is not supported yet for tables, where every row is an event".to_owned()));
    }
    let (heading, skipped) = heading(&mut text)?;
    let delimiter = *b"\t;,"
        .iter()
        .max_by_key(|&delimiter| heading.iter().filter(|byte| *byte == delimiter).count())
        .unwrap_or(&b',');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .flexible(true)
        .comment(Some(b'#'))
        .from_reader(Cursor::new(heading).chain(text));
    let unreadable = |error: csv::Error| Error(format!("cannot read it: {error}"));
    let names =
        reader.byte_headers().map_err(unreadable)?.iter().map(|name| String::from_utf8_lossy(bare(name)).into_owned());
    let signals = Signals(names.zip(0..).collect());
    let width = signals.0.iter().rposition(|(name, _)| !name.is_empty()).map_or(0, |last| last + 1);

    let mut columns = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        match &input.source {
            Source::Named(names) => columns.push((index, signals.of_input(input, names)?)),
            Source::Time(_) => columns.push((index, signals.of_input(input, std::slice::from_ref(&input.name))?)),
            Source::FirstEvent => {}
        }
    }
    let clock = options.clock.as_ref().map(|clock| signals.require(&[clock], "--clock SIGNAL")).transpose()?;
    let (mut row, mut event, mut clock_was_low) = (ByteRecord::new(), Event::new(inputs), false);
    while reader.read_byte_record(&mut row).map_err(unreadable)? {
        // A row with nothing in it is padding, unless its one cell could be an unknown value.
        if (width > 1 || !row.as_slice().is_empty()) && row.iter().all(|cell| bare(cell).is_empty()) {
            continue;
        }
        let line = skipped + row.position().map_or(0, csv::Position::line);
        if row.len() < width || row.iter().skip(signals.0.len()).any(|cell| !bare(cell).is_empty()) {
            return Err(Error(format!("line {line} has {} of the {width} cells that the first row names", row.len())));
        }
        let at = |name: &str, column: usize, cause: String| {
            Error(format!("line {line}, column {} (`{name}`): {cause}", column + 1))
        };
        if let Some((name, column)) = clock {
            let level = number(bare(&row[column]), Type::BOOL).map_err(|cause| at(name, column, cause))?;
            if clock_was_low && level == Some(1.into()) {
                emit(&mut event);
            }
            clock_was_low = level == Some(BigInt::ZERO);
        }
        for &(input, (name, column)) in &columns {
            cell(&row[column], input, inputs[input].ty, &mut event).map_err(|cause| at(name, column, cause))?;
        }
        if clock.is_none() {
            emit(&mut event);
        }
    }
    Ok(())
}

/// A cell without the spaces around it, and the quotes that such spaces hide from the reader.
fn bare(cell: &[u8]) -> &[u8] {
    let cell = cell.trim_ascii();
    cell.strip_prefix(b"\"").and_then(|cell| cell.strip_suffix(b"\"")).unwrap_or(cell)
}

#[inline]
fn cell(cell: &[u8], input: usize, ty: Type, event: &mut Event) -> std::result::Result<(), String> {
    const SAFE_DIGITS: usize = 19;
    let digit = |value: u64, &byte: &u8| byte.is_ascii_digit().then(|| value * 10 + u64::from(byte - b'0'));
    let plain = (1..=SAFE_DIGITS).contains(&cell.len()).then(|| cell.iter().try_fold(0, digit)).flatten();
    match plain.filter(|value| value.unbounded_shr(ty.width - u32::from(ty.signed)) == 0) {
        Some(value) => event.set_small(input, value),
        None => match number(bare(cell), ty)? {
            Some(value) => event.set(input, ty, &value),
            None => event.set_unknown(input),
        },
    }
    Ok(())
}

/// The value of a cell, unless it is unknown. In hexadecimal or binary, a signed value may be given as its bits.
fn number(cell: &[u8], ty: Type) -> std::result::Result<Option<BigInt>, String> {
    if cell.len() > LONGEST_CELL {
        return Err(format!("this cell has more than {LONGEST_CELL} characters"));
    }
    let shown = String::from_utf8_lossy(cell);
    let text = shown.to_lowercase().replace('_', "");
    let (negative, magnitude) =
        text.strip_prefix('-').map_or((false, text.strip_prefix('+').unwrap_or(&text)), |rest| (true, rest));
    let (digits, radix) = match (magnitude.split_at_checked(2), magnitude) {
        (_, "true") => ("1", 10),
        (_, "false") => ("0", 10),
        (Some(("0x", digits)), _) if !digits.is_empty() => (digits, 16),
        (Some(("0b", digits)), _) if !digits.is_empty() => (digits, 2),
        // A spreadsheet writes `12.0` for 12 where a column has gaps.
        _ => (magnitude.strip_suffix(".0").filter(|digits| !digits.is_empty()).unwrap_or(magnitude), 10),
    };
    let is_unknown = |digit: char| "xzu".contains(digit);
    if cell.is_empty()
        || digits.contains(is_unknown)
            && digits.chars().all(|digit| is_unknown(digit) || digit.is_digit(radix) && radix != 10)
    {
        return Ok(None);
    }
    let Some(value) = BigInt::parse_bytes(digits.as_bytes(), radix).filter(|_| !digits.starts_with(['-', '+'])) else {
        return Err(format!(
            "`{}` is not a whole number; values are written as `31`, `-31`, `0x1f`, `0b11111`, `true`, or `x` if unknown",
            shown.escape_debug()
        ));
    };
    let value = if negative { -value } else { value };
    let is_bit_pattern = radix != 10 && !negative && value.bits() <= ty.width.into();
    if is_bit_pattern || ty.range().low <= value && value <= ty.range().high {
        return Ok(Some(value));
    }
    Err(format!("{shown} does not fit the input's type `{ty}`"))
}
