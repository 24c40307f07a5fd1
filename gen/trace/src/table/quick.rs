//! Plain rows of decimal numbers, straight into columns. Any other row is left to the general reader.

use crate::batch::{Batch, ROWS};
use crate::event::Event;

/// Where the numbers of a column go.
#[derive(Clone, Copy)]
pub struct Target {
    /// The first cell of their column in a batch.
    pub first_cell: usize,
    pub greatest: u64,
}

const ONES: u64 = u64::MAX / 255;
/// The ends of cells are looked for in this many bytes at once.
const BLOCK: usize = 64;
/// So much text and its cells stay in the nearest cache while each column is read.
const WIDEST_WINDOW: usize = 4096;

/// A bit for each byte that ends a cell, or may make its row a special one.
#[inline(always)]
fn stops(block: &[u8; BLOCK], delimiter: u8) -> u64 {
    let flags = block.map(|byte| u8::from((byte == delimiter) | (byte == b'\n') | (byte == b'"') | (byte == b'#')));
    let packed = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |stops, flags| stops << 8 | packed(flags))
}

/// The number that 1 to 8 digits at the start of `text` spell. It takes no branch that depends on how many they are.
#[inline(always)]
fn digits(text: &[u8], length: usize) -> Option<u64> {
    let digits = (u64::from_le_bytes(*text.first_chunk()?) ^ (ONES * u64::from(b'0'))) << (64 - 8 * length);
    let others = (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (others == 0).then_some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

/// The plain number in the first `length` bytes of `text`.
#[inline(always)]
fn number(text: &[u8], length: usize) -> Option<u64> {
    let is_padded = (*text.first()? == b'0') & (length > 1);
    let value = match length {
        1..=8 => digits(text, length)?,
        9..=24 => longer_number(text, length)?,
        _ => return None,
    };
    (!is_padded).then_some(value)
}

fn longer_number(text: &[u8], length: usize) -> Option<u64> {
    let first = (length - 1) % 8 + 1;
    let appended = |high: u64, at: usize| high.checked_mul(100_000_000)?.checked_add(digits(&text[at..], 8)?);
    (first..length).step_by(8).try_fold(digits(text, first)?, appended)
}

/// Lists where the cells in the whole blocks of `text` start, and where one more would.
fn find_starts(text: &[u8], delimiter: u8, starts: &mut Vec<u32>) -> usize {
    starts.resize(starts.len().max(text.len() + BLOCK), 0);
    let mut count = 1;
    for (block, first) in text.as_chunks().0.iter().zip((1..).step_by(BLOCK)) {
        let mut stops = stops(block, delimiter);
        let found = stops.count_ones() as usize;
        // Writing a few too many is quicker than a loop whose end the processor cannot predict.
        for group in starts[count..count + found.next_multiple_of(8)].as_chunks_mut::<8>().0 {
            for start in group {
                *start = first + stops.trailing_zeros();
                stops &= stops.wrapping_sub(1);
            }
        }
        count += found;
    }
    count
}

/// Reads one cell of each row into `cells`, for as long as those are plain. `starts` begins with the first such cell's,
/// and each row has `width`. Returns how many rows that were.
fn read_column<const IS_LAST: bool>(
    text: &[u8],
    starts: &[u32],
    width: usize,
    greatest: u64,
    cells: &mut [u64],
) -> usize {
    for (row, cell) in cells.iter_mut().enumerate() {
        let Some(&[start, next]) = starts.get(row * width..).and_then(|rest| rest.first_chunk()) else { return row };
        let (start, end) = (start as usize, next as usize - 1);
        let has_return = IS_LAST && end > start && text[end - 1] == b'\r';
        match number(&text[start..], end - start - usize::from(has_return)) {
            Some(value) if value <= greatest => *cell = value,
            _ => return row,
        }
    }
    cells.len()
}

/// Reads plain rows.
pub struct Quick {
    delimiter: u8,
    targets: Vec<Option<Target>>,
    /// An event with the cells that no column gives, and whether a column gives each cell.
    template: Event,
    is_written: Vec<bool>,
    starts: Vec<u32>,
}

impl Quick {
    pub fn new(delimiter: u8, targets: Vec<Option<Target>>, template: Event) -> Quick {
        let mut is_written = vec![false; template.cells().len()];
        targets.iter().flatten().for_each(|target| is_written[target.first_cell / ROWS] = true);
        Quick { delimiter, targets, template, is_written, starts: Vec::new() }
    }

    /// Takes the plain rows in the first `window` bytes into the cells from `row` on, column by column. Returns how
    /// many rows those are, how many bytes, and whether the rest may be plain too.
    fn take_within(&mut self, text: &[u8], window: usize, cells: &mut [u64], row: usize) -> (usize, usize, bool) {
        let width = self.targets.len();
        let count = find_starts(&text[..window], self.delimiter, &mut self.starts);
        let starts = &self.starts[..count];
        let whole = ((count - 1) / width).min(ROWS - row);
        let mut rows = whole;
        for (column, target) in self.targets.iter().enumerate() {
            let is_last = column + 1 == width;
            let stop = if is_last { b'\n' } else { self.delimiter };
            let ends = starts.iter().skip(column + 1).step_by(width).take(rows);
            rows = ends.take_while(|&&next| text[next as usize - 1] == stop).count();
            if let Some(Target { first_cell, greatest }) = target.filter(|_| rows > 0) {
                let read = if is_last { read_column::<true> } else { read_column::<false> };
                rows = read(text, &starts[column..], width, greatest, &mut cells[first_cell + row..][..rows]);
            }
        }
        (rows, starts[rows * width] as usize, rows == whole && row + rows < ROWS)
    }

    /// Takes plain rows from the start of `text` into a batch that is not full, and adds them to `lines`. Returns their bytes.
    pub fn take(&mut self, text: &[u8], batch: &mut Batch, lines: &mut u64) -> usize {
        let first = batch.rows();
        let (mut rows, mut taken) = (0, 0);
        // The window starts small, so that a table with few plain rows loses little.
        let mut window = BLOCK;
        loop {
            let rest = &text[taken..];
            let (more, bytes, may_go_on) = self.take_within(rest, window.min(rest.len()), batch.cells(), first + rows);
            (rows, taken) = (rows + more, taken + bytes);
            if !may_go_on || window >= rest.len() {
                break;
            } else if more == 0 || window < WIDEST_WINDOW {
                window *= 2;
            }
        }
        if rows > 0 {
            batch.adopt(rows, *lines + 1, &self.template, |column| self.is_written[column]);
            *lines += rows as u64;
        }
        taken
    }
}
