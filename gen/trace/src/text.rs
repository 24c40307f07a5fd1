//! The text of a capture, as a stream of lines.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, Read};
use std::rc::Rc;

use crate::error::{Error, Result};

/// The longest line. A file with a longer one is no capture, and must not use up the memory.
pub const LONGEST_LINE: usize = 1 << 24;

pub struct Text {
    pub bytes: BufReader<Box<dyn Read>>,
    /// How many lines have been taken.
    pub lines: u64,
    /// Whether the buffer has held all of the text from the start.
    pub is_in_buffer: bool,
    /// Set once a packed stream has turned out to end too soon.
    pub is_cut: Rc<Cell<bool>>,
}

impl Text {
    /// Reads a line with its end into `line`. Returns whether there was one.
    pub fn read_line(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        line.clear();
        let count = self.bytes.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', line)?;
        self.lines += u64::from(count > 0);
        if count == LONGEST_LINE {
            return Err(Error::new(format!(
                "line {} has more than {LONGEST_LINE} bytes, which is the limit",
                self.lines
            )));
        }
        Ok(count > 0)
    }

    /// Takes up to `most` lines without looking at them. Returns how many there were.
    pub fn skip_lines(&mut self, most: u64) -> io::Result<u64> {
        let mut left = most;
        while left > 0
            && let buffer @ [_, ..] = self.bytes.fill_buf()?
        {
            let mut ends = memchr::memchr_iter(b'\n', buffer);
            let count = left.min(ends.clone().count() as u64);
            left -= count;
            let length = if left > 0 { None } else { ends.nth(count as usize - 1) }.map_or(buffer.len(), |end| end + 1);
            self.bytes.consume(length);
        }
        self.lines += most - left;
        Ok(most - left)
    }

    /// The whole lines that are at hand, without taking them. On a pipe it waits for some text, but for no more.
    pub fn preview(&mut self) -> io::Result<&[u8]> {
        let is_all = self.is_in_buffer && !self.is_cut.get();
        let buffer = self.bytes.fill_buf()?;
        Ok(if is_all { buffer } else { whole_lines(buffer) })
    }

    /// Whether the next line can be read without waiting.
    pub fn has_line_at_hand(&self) -> bool {
        self.bytes.buffer().trim_ascii_start().contains(&b'\n')
    }
}

/// Some text up to the end of its last whole line.
pub fn whole_lines(text: &[u8]) -> &[u8] {
    &text[..memchr::memrchr(b'\n', text).map_or(0, |last| last + 1)]
}
