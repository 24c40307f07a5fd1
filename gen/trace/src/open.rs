//! Opening a capture: unpacking it, decoding its text, and telling its format.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Result;

const BUFFER_BYTES: u64 = 1 << 18;
/// The longest line. A file with a longer one is no capture, and must not use up the memory.
pub const LONGEST_LINE: usize = 1 << 24;

pub type Bytes = BufReader<Box<dyn Read>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Vcd,
    /// FST or GHW.
    Binary,
    Table,
    JsonLines,
    Propositions,
}

pub struct Capture {
    pub format: Format,
    pub bytes: Bytes,
    pub is_live: bool,
}

struct Counted(File, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer).inspect(|&count| _ = self.1.fetch_add(count as u64, Ordering::Relaxed))
    }
}

/// Text whose lines end in a carriage return alone, as Excel's "Macintosh" format has them.
struct Returns<R>(R);

impl<R: Read> Read for Returns<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0
            .read(buffer)
            .inspect(|&count| buffer[..count].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n'))
    }
}

/// Whether a capture is a pipe, which can be read only once.
pub fn is_live(path: &Path) -> bool {
    path == Path::new("-") || path.metadata().is_ok_and(|about| !about.is_file())
}

/// Reads a line with its end into `line`. Returns whether there was one.
pub fn read_line(bytes: &mut Bytes, line: &mut Vec<u8>) -> Result<bool> {
    line.clear();
    match bytes.take(LONGEST_LINE as u64).read_until(b'\n', line)? {
        LONGEST_LINE => Err(format!("it has a line of more than {LONGEST_LINE} bytes, which is the limit").into()),
        count => Ok(count > 0),
    }
}

/// The first bytes of a reader, or as many as it has, and a reader that still has them.
fn peeked(mut reader: Box<dyn Read>, count: u64) -> Result<(Vec<u8>, Box<dyn Read>)> {
    let mut start = Vec::new();
    reader.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}

pub fn open(path: &Path, progress: &Arc<AtomicU64>) -> Result<Capture> {
    let (reader, size): (Box<dyn Read>, Option<u64>) = if path == Path::new("-") {
        (Box::new(std::io::stdin()), None)
    } else {
        let file = File::open(path)?;
        let size = Some(file.metadata()?).filter(|about| about.is_file()).map(|about| about.len());
        (Box::new(Counted(file, progress.clone())), size)
    };
    let capacity = size.map_or(BUFFER_BYTES, |size| (2 * size).clamp(512, BUFFER_BYTES)) as usize;
    let (mut start, mut reader) = peeked(Box::new(BufReader::with_capacity(capacity.min(8192), reader)), 4)?;
    if start.starts_with(&[0x1f, 0x8b]) {
        (start, reader) = peeked(Box::new(flate2::read::MultiGzDecoder::new(reader)), 4)?;
    }
    let is_binary = matches!(start[..], [0 | 0xfe, 0, 0, 0] | [b'G', b'H', b'D', b'L'])
        && !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("csv"));
    if !is_binary {
        let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
            .strip_bom(true)
            .utf8_passthru(true)
            .build_with_buffer(reader, vec![0; capacity.min(8192)]);
        reader = Box::new(decoder?);
    }
    // What follows looks at the first buffer, which should have whole lines. A pipe may have no more yet.
    if size.is_some() && !crate::is_rvhyper_trace(path) {
        (_, reader) = peeked(reader, capacity as u64)?;
    }
    let (mut bytes, mut blank) = (BufReader::with_capacity(capacity, reader), Vec::new());
    while !is_binary
        && blank.len() < LONGEST_LINE
        && !bytes.fill_buf()?.is_empty()
        && bytes.buffer().trim_ascii().is_empty()
    {
        blank.extend(bytes.buffer());
        bytes.consume(bytes.capacity());
    }
    let format = match bytes.buffer().trim_ascii_start().first() {
        _ if is_binary => Format::Binary,
        _ if crate::is_rvhyper_trace(path) => Format::Propositions,
        Some(b'$') => Format::Vcd,
        Some(b'{') => Format::JsonLines,
        _ => Format::Table,
    };
    let is_mac_text =
        !is_binary && !bytes.buffer().contains(&b'\n') && bytes.buffer().trim_ascii_end().contains(&b'\r');
    if is_mac_text {
        bytes = BufReader::with_capacity(capacity, Box::new(Returns(Cursor::new(blank).chain(bytes))));
    } else if !blank.is_empty() {
        bytes = BufReader::with_capacity(capacity, Box::new(Cursor::new(blank).chain(bytes)));
    }
    Ok(Capture { format, bytes, is_live: size.is_none() })
}
