//! What stands before the rows of a table: titles, comments, what analysers say of their columns, and the names.

use std::io::BufRead;

use super::Radix;
use super::record::Record;
use crate::bind::Signals;
use crate::open::{Bytes, read_line};
use crate::{Period, Result, Signal};

/// The row of names is among this many that are not comments.
const MOST_TITLES: usize = 100;

#[derive(Default)]
pub struct Heading {
    pub names: Vec<String>,
    pub delimiter: u8,
    /// The columns whose radix the file gives.
    pub radices: Vec<(String, Radix)>,
    /// The femtoseconds from one row to the next, if the file gives a sample rate.
    pub interval: Option<i128>,
    pub lines: usize,
    /// Whether the next line starts like a number.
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
            self.interval =
                "1s".parse::<Period>().ok()?.in_ticks(Some(1))?.checked_div(crate::time::scaled(count, scale)?);
        }
        key.trim().starts_with("Channels").then(|| value.split(',').map(|name| name.trim().to_owned()).collect())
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
                let radix = text.rsplit(',').find(|cell| !cell.trim().is_empty()).and_then(|radix| radix.parse().ok());
                heading.radices.extend(text.split_once(" =").map(|(name, _)| name.to_owned()).zip(radix));
            } else if text.chars().any(|c| !" \t,;\"".contains(c)) {
                let comment = text.strip_prefix("; ").or(text.strip_prefix('#'));
                channels = comment.and_then(|comment| heading.note(comment)).unwrap_or(channels);
                titles += usize::from(comment.is_none());
                heading.precedes_numbers =
                    bytes.fill_buf()?.first().is_some_and(|&next| next.is_ascii_digit() || next == b'-');
                for delimiter in *b",;\t|" {
                    (heading.names, heading.delimiter) =
                        (Record::of_line(comment.map_or(&line[..], str::as_bytes), delimiter)?, delimiter);
                    let unnamed = heading.names.iter_mut().filter(|name| *name == "logic");
                    unnamed.zip(&channels).for_each(|(name, channel)| name.clone_from(channel));
                    let (is_perfect, found) = score(&heading);
                    // NumPy puts `#` before the names, but so may anybody before a list of them.
                    if is_perfect && (comment.is_none() || heading.precedes_numbers && !text.starts_with(';')) {
                        return heading.with_radix_row(bytes);
                    }
                    let rank = (found, heading.names.len());
                    if comment.is_none() && best.as_ref().is_none_or(|(best, _)| rank > *best) {
                        best = Some((rank, heading.names.clone()));
                    }
                }
            }
        }
        heading.names = best.ok_or("it is empty; a table starts with a row of names")?.1;
        Ok(heading)
    }

    fn with_radix_row(mut self, bytes: &mut Bytes) -> Result<Heading> {
        const MARK: &str = "Radix - ";
        let mut line = Vec::new();
        if bytes.fill_buf()?.starts_with(MARK.as_bytes()) && read_line(bytes, &mut line)? {
            let radices = self.names.iter().zip(Record::of_line(&line[MARK.len()..], self.delimiter)?);
            self.radices.extend(radices.filter_map(|(name, radix)| Some((name.clone(), radix.parse().ok()?))));
            self.lines += 1;
        }
        Ok(self)
    }
}
