//! One row of a table, from separated values or from a line of JSON.

use std::collections::BTreeMap;
use std::io::BufRead;

use csv_core::ReadRecordResult;
use serde_json::value::RawValue;

use super::cell::bare;
use crate::Result;
use crate::open::LONGEST_LINE;

/// JSON may nest this deep.
const DEEPEST: usize = 32;

#[derive(Default)]
pub struct Record {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    pub cells: usize,
}

impl Record {
    pub fn cell(&self, column: usize) -> &[u8] {
        bare(&self.bytes[column.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[column]])
    }

    /// Whether it has nothing but the end of its line.
    pub fn is_space(&self) -> bool {
        self.cells == 1 && self.ends[0] > 0 && self.bytes[..self.ends[0]].trim_ascii().is_empty()
    }

    /// Reads the next row, and adds the lines that it takes to `lines`. Returns whether there is one.
    pub fn read(&mut self, parser: &mut csv_core::Reader, text: &mut impl BufRead, lines: &mut usize) -> Result<bool> {
        let (mut used, first_line, mut ends_in_quote) = (0, *lines + 1, false);
        self.cells = 0;
        loop {
            let buffer = text.fill_buf()?;
            let (outcome, taken, written, cells) =
                parser.read_record(buffer, &mut self.bytes[used..], &mut self.ends[self.cells..]);
            *lines += buffer[..taken].iter().filter(|&&byte| byte == b'\n').count();
            let is_at_end = buffer.is_empty();
            ends_in_quote = buffer[..taken].last().map_or(ends_in_quote, |&last| last == b'"');
            text.consume(taken);
            (used, self.cells) = (used + written, self.cells + cells);
            match outcome {
                _ if used + self.cells > LONGEST_LINE => {
                    return Err(format!(
                        "line {lines}: a row has more than {LONGEST_LINE} bytes; is a quote left open?"
                    )
                    .into());
                }
                ReadRecordResult::Record
                    if is_at_end && !ends_in_quote && self.cell(self.cells - 1).contains(&b'\n') =>
                {
                    return Err(format!("line {first_line}: a quote is never closed").into());
                }
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.bytes.resize(2 * used + 64, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.cells + 8, 0),
                outcome => return Ok(outcome == ReadRecordResult::Record),
            }
        }
    }

    /// A parser for which only a line feed ends a row; a carriage return before it counts as space.
    pub fn parser(delimiter: u8) -> csv_core::Reader {
        csv_core::ReaderBuilder::new().delimiter(delimiter).terminator(csv_core::Terminator::Any(b'\n')).build()
    }

    /// The cells of one line, as text.
    pub fn of_line(line: &[u8], delimiter: u8) -> Result<Vec<String>> {
        let (mut record, mut line) = (Record::default(), line.strip_suffix(b"\n").unwrap_or(line));
        record.read(&mut Record::parser(delimiter), &mut line, &mut 0)?;
        Ok((0..record.cells).map(|column| String::from_utf8_lossy(record.cell(column)).into_owned()).collect())
    }

    /// Makes it the row with these cells.
    pub fn fill<'a>(&mut self, cells: impl Iterator<Item = &'a str>) {
        (self.bytes, self.ends) = Default::default();
        for cell in cells {
            self.bytes.extend(cell.as_bytes());
            self.ends.push(self.bytes.len());
        }
        self.cells = self.ends.len();
    }
}

/// Every number, text and truth value in a JSON value, by a path such as `cores[0].pc`.
pub fn flatten<'a>(
    value: &'a RawValue,
    path: String,
    depth: usize,
    into: &mut BTreeMap<String, &'a str>,
) -> serde_json::Result<()> {
    match value.get().as_bytes()[0] {
        b'{' if depth < DEEPEST => {
            serde_json::from_str::<BTreeMap<String, &RawValue>>(value.get())?.into_iter().try_for_each(
                |(key, value)| flatten(value, if depth == 0 { key } else { format!("{path}.{key}") }, depth + 1, into),
            )
        }
        b'[' if depth < DEEPEST => serde_json::from_str::<Vec<&RawValue>>(value.get())?
            .into_iter()
            .enumerate()
            .try_for_each(|(index, value)| flatten(value, format!("{path}[{index}]"), depth + 1, into)),
        _ => Ok(_ = into.insert(path, value.get())),
    }
}
