//! What stands before the rows of a table: titles, comments, what analysers say of their columns, and the names.

use std::io::BufRead;

use super::Radix;
use super::record::Record;
use crate::bind::Signals;
use crate::open::{Bytes, read_line};
use crate::{Result, Signal};

/// The row of names is among this many that are not comments.
const MOST_TITLES: usize = 100;
/// How Vivado starts the row below the names.
const RADIX_ROW: &str = "Radix - ";

#[derive(Clone, Default)]
pub struct Heading {
    pub names: Vec<String>,
    pub delimiter: u8,
    /// The columns whose radix the file gives.
    pub radices: Vec<(String, Radix)>,
    /// The rows for each second, if the file says.
    pub rate: Option<i128>,
    pub lines: usize,
    /// Whether the next line has as many cells, and whether any of them is like a value.
    pub fits_next: bool,
    pub precedes_numbers: bool,
}

impl Heading {
    pub fn signals(&self) -> Signals {
        Signals(
            self.names
                .iter()
                .cloned()
                .zip(0..)
                .filter(|(path, _)| !path.is_empty())
                .map(|(path, net)| Signal { path, net, width: None, is_signed: false })
                .collect(),
        )
    }

    /// Takes a comment of sigrok's. Returns the channels if it lists them.
    fn note(&mut self, comment: &str) -> Option<Vec<String>> {
        let (key, value) = comment.split_once(": ")?;
        if key.trim() == "Samplerate" {
            let (count, unit) = value.trim().split_once(' ')?;
            let scale = 1000i128.pow(["Hz", "kHz", "MHz", "GHz"].iter().position(|own| *own == unit)? as u32);
            self.rate = crate::time::scaled(count, scale).filter(|&rate| rate > 0);
        }
        key.trim().starts_with("Channels").then(|| value.split(',').map(|name| name.trim().to_owned()).collect())
    }

    /// What the heading would be with this line as its names.
    fn split(&self, line: &[u8], next: &[u8], delimiter: u8, channels: &[String]) -> Result<Heading> {
        let (mut names, values) = (Record::of_line(line, delimiter)?, Record::of_line(next, delimiter)?);
        names
            .iter_mut()
            .filter(|name| *name == "logic")
            .zip(channels)
            .for_each(|(name, channel)| name.clone_from(channel));
        let is_value = |cell: &String| {
            cell.starts_with(|c: char| c.is_ascii_digit() || c == '-')
                || cell.starts_with(RADIX_ROW)
                || ["true", "false", "x"].contains(&cell.to_lowercase().as_str())
        };
        Ok(Heading {
            fits_next: names.len() == values.len(),
            precedes_numbers: values.iter().any(is_value),
            names,
            delimiter,
            ..self.clone()
        })
    }

    /// Reads up to the first row that `score` finds perfect as the names, and Vivado's radix row after it. If there is
    /// no such row, the heading has the best one.
    pub fn read(bytes: &mut Bytes, score: impl Fn(&Heading) -> (bool, usize)) -> Result<Heading> {
        let (mut heading, mut line, mut best) = (Heading::default(), Vec::new(), None);
        let (mut channels, mut in_groups, mut titles) = (Vec::new(), false, 0);
        while titles < MOST_TITLES && read_line(bytes, &mut line)? {
            heading.lines += 1;
            let text = String::from_utf8_lossy(line.trim_ascii());
            // SignalTap lists each bus with its bits and its radix, before the data.
            if matches!(&*text, "Groups:" | "Data:") {
                in_groups = text == "Groups:";
            } else if in_groups {
                let radix = text
                    .rsplit(',')
                    .find(|cell| !cell.trim().is_empty())
                    .filter(|last| !last.contains(['|', '[']))
                    .and_then(Radix::stated);
                heading.radices.extend(text.split_once(" =").map(|(name, _)| name.to_owned()).zip(radix));
            } else if text.chars().any(|c| !" \t,;\"".contains(c)) {
                let comment = text.strip_prefix("; ").or(text.strip_prefix('#'));
                channels = comment.and_then(|comment| heading.note(comment)).unwrap_or(channels);
                titles += usize::from(comment.is_none());
                let next = bytes.fill_buf()?.trim_ascii_start().split(|&byte| byte == b'\n').next().unwrap_or_default();
                let mut readings = Vec::new();
                for delimiter in *b"|\t;," {
                    let reading =
                        heading.split(comment.map_or(&line[..], str::as_bytes), next, delimiter, &channels)?;
                    let (is_perfect, found) = score(&reading);
                    readings.push((
                        (is_perfect, found, reading.fits_next && reading.names.len() > 1, reading.names.len()),
                        reading,
                    ));
                }
                let Some((rank, reading)) = readings.into_iter().max_by_key(|(rank, _)| *rank) else { continue };
                // NumPy puts `#` before the names, but so may anybody before a list of them.
                if rank.0 && (comment.is_none() || reading.precedes_numbers && !text.starts_with(';')) {
                    return reading.with_radix_row(bytes);
                } else if comment.is_none() && best.as_ref().is_none_or(|(best, _)| rank > *best) {
                    best = Some((rank, reading.names));
                }
            }
        }
        heading.names = best.ok_or("it is empty; a table starts with a row of names")?.1;
        Ok(heading)
    }

    fn with_radix_row(mut self, bytes: &mut Bytes) -> Result<Heading> {
        let mut line = Vec::new();
        if bytes.fill_buf()?.starts_with(RADIX_ROW.as_bytes()) && read_line(bytes, &mut line)? {
            let radices = self.names.iter().zip(Record::of_line(&line[RADIX_ROW.len()..], self.delimiter)?);
            self.radices.extend(radices.filter_map(|(name, radix)| Some((name.clone(), Radix::stated(&radix)?))));
            self.lines += 1;
        }
        Ok(self)
    }
}
