//! Plain rows of decimal numbers, straight into columns. Any other row is left to the general reader.

use wide::u8x16;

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
const WIDEST_WINDOW: usize = 8192;
/// The most text that is read at once. A longer row is left to the general reader.
const MOST_BYTES: usize = u16::MAX as usize + 1 - BLOCK;
const MOST_DIGITS: usize = 20;

/// A copy of some text. Whatever a `u16` points at, a word can be read there with no check.
type Window = [u8; u16::MAX as usize + 1 + size_of::<u64>()];

/// For each number of digits, the least number that is written with so many. One with a leading 0 may be in another
/// radix, and is less.
const LEAST: [u64; 9] = [u64::MAX, 0, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000];

/// A bit for each byte that ends a cell.
#[inline(always)]
fn stops(block: &[u8; BLOCK], delimiter: u8) -> u64 {
    let ends = |bytes: u8x16| (bytes.simd_eq(delimiter) | bytes.simd_eq(b'\n')).to_bitmask();
    block.as_chunks().0.iter().rev().fold(0, |stops, &bytes| stops << 16 | u64::from(ends(u8x16::from_array(bytes))))
}

/// The number that 1 to 8 digits spell. It takes no branch that depends on how many they are.
#[inline(always)]
fn digits(text: &Window, start: u16, length: u16) -> Option<u64> {
    let word = u64::from_le_bytes(*text[start.into()..].first_chunk()?);
    let digits = (word ^ (ONES * u64::from(b'0'))).wrapping_shl(u32::from(length).wrapping_neg().wrapping_mul(8));
    let others = (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (others == 0).then_some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

/// Each of these gives the plain number in a cell, if that has no more digits than its name says.
#[inline(always)]
fn one_digit(text: &Window, start: u16, length: u16) -> Option<u64> {
    let digit = text[usize::from(start)].wrapping_sub(b'0');
    (length == 1 && digit < 10).then_some(digit.into())
}

#[inline(always)]
fn four_digits(text: &Window, start: u16, length: u16) -> Option<u64> {
    let word = u32::from_le_bytes(*text[start.into()..].first_chunk()?);
    let digits = (word ^ 0x3030_3030).wrapping_shl(u32::from(length).wrapping_neg().wrapping_mul(8));
    let others = (digits.wrapping_add(0x7676_7676) | digits) & 0x8080_8080;
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff;
    let value = u64::from(pairs.wrapping_mul(100 << 16 | 1) >> 16);
    (others == 0 && value >= *LEAST[..=4].get(usize::from(length))?).then_some(value)
}

#[inline(always)]
fn eight_digits(text: &Window, start: u16, length: u16) -> Option<u64> {
    digits(text, start, length).filter(|value| LEAST.get(usize::from(length)).is_some_and(|least| value >= least))
}

#[inline(always)]
fn any_digits(text: &Window, start: u16, length: u16) -> Option<u64> {
    if !(9..=MOST_DIGITS).contains(&length.into()) {
        return eight_digits(text, start, length);
    }
    let mut taken = (length - 1) % 8 + 1;
    let mut value = digits(text, start, taken).filter(|_| text[usize::from(start)] != b'0')?;
    while taken < length {
        value = value.checked_mul(100_000_000)?.checked_add(digits(text, start + taken, 8)?)?;
        taken += 8;
    }
    Some(value)
}

/// Lists where the cells in the whole blocks of `text` start, and where one more would.
fn find_starts(text: &[u8], delimiter: u8, starts: &mut Vec<u16>) -> usize {
    starts.resize(starts.len().max(text.len() + BLOCK), 0);
    let mut count = 1;
    for (index, block) in text.as_chunks().0.iter().enumerate() {
        let first = (index * BLOCK + 1) as u16;
        let mut stops = stops(block, delimiter);
        let found = stops.count_ones() as usize;
        // Writing a few too many is quicker than a loop whose end the processor cannot predict.
        for group in starts[count..count + found.next_multiple_of(4)].as_chunks_mut::<4>().0 {
            for start in group {
                *start = first + (stops | 1 << 63).trailing_zeros() as u16;
                stops &= stops.wrapping_sub(1);
            }
        }
        count += found;
    }
    count
}

/// The cells of one column, in rows that all have the same number.
struct Cells<'a> {
    text: &'a Window,
    /// Where the cells start, from this column's first on.
    starts: &'a [u16],
    width: usize,
    /// How many bytes lie between such a cell and the next.
    gap: u16,
}

impl Cells<'_> {
    /// Fills `values` for as long as `number` reads a cell. Returns how many rows that were.
    #[inline(never)]
    fn read(&self, greatest: u64, values: &mut [u64], number: impl Fn(&Window, u16, u16) -> Option<u64>) -> usize {
        let &Cells { text, starts, width, gap } = self;
        for (row, value) in values.iter_mut().enumerate() {
            let Some(&[start, next]) = starts.get(row * width..row * width + 2) else { return row };
            match number(text, start, next.wrapping_sub(start).wrapping_sub(gap)) {
                Some(read) if read <= greatest => *value = read,
                _ => return row,
            }
        }
        values.len()
    }
}

/// How many rows from the first have `width` cells and end as it does, and whether that is with a carriage return.
fn regular_rows(text: &Window, starts: &[u16], width: usize) -> (usize, bool) {
    let ending = |next: u16| [2, 1].map(|back| text[usize::from(next.wrapping_sub(back))]);
    let ends = || starts[1..].chunks_exact(width).map(|row| row[width - 1]);
    let has_return = ends().next().is_some_and(|next| ending(next) == *b"\r\n");
    let irregular = match has_return {
        true => ends().position(|next| ending(next) != *b"\r\n"),
        false => ends().position(|next| ending(next)[1] != b'\n'),
    };
    let rows = irregular.unwrap_or((starts.len() - 1) / width);
    // A line may also end within what was taken for a row.
    let mut line_ends = memchr::memchr_iter(b'\n', &text[..starts[rows * width].into()]);
    if line_ends.clone().count() == rows {
        return (rows, has_return);
    }
    (ends().take_while(|&next| line_ends.next() == Some(usize::from(next) - 1)).count(), has_return)
}

/// Reads plain rows.
pub struct Quick {
    delimiter: u8,
    targets: Vec<Option<Target>>,
    /// An event with the cells that no column gives, and whether a column gives each cell.
    template: Event,
    is_written: Vec<bool>,
    window: Box<Window>,
    starts: Vec<u16>,
}

impl Quick {
    pub fn new(delimiter: u8, targets: Vec<Option<Target>>, template: Event) -> Quick {
        let mut is_written = vec![false; template.cells().len()];
        targets.iter().flatten().for_each(|target| is_written[target.first_cell / ROWS] = true);
        let window = Box::new([0; size_of::<Window>()]);
        Quick { delimiter, targets, template, is_written, window, starts: Vec::new() }
    }

    /// Takes the plain rows of `text` into the cells from `row` on, column by column. Returns how many rows those are,
    /// how many bytes, and whether the rest may be plain too.
    fn take_within(&mut self, text: &[u8], cells: &mut [u64], row: usize) -> (usize, usize, bool) {
        let width = self.targets.len();
        let special = memchr::memchr2(b'"', b'#', text);
        let length = special.unwrap_or(text.len());
        self.window[..length].copy_from_slice(&text[..length]);
        self.window[length..length.next_multiple_of(BLOCK)].fill(0);
        let count = find_starts(&self.window[..length.next_multiple_of(BLOCK)], self.delimiter, &mut self.starts);
        let whole = ((count - 1) / width).min(ROWS - row);
        let starts = &self.starts[..=whole * width];
        let (mut rows, has_return) = regular_rows(&self.window, starts, width);
        for (column, target) in self.targets.iter().enumerate() {
            let Some(Target { first_cell, greatest }) = target.filter(|_| rows > 0) else { continue };
            let gap = 1 + u16::from(has_return && column + 1 == width);
            let column = Cells { text: &self.window, starts: &starts[column..], width, gap };
            let values = &mut cells[first_cell + row..][..rows];
            rows = match greatest {
                0..10 => column.read(greatest, values, one_digit),
                10..10_000 => column.read(greatest, values, four_digits),
                10_000..100_000_000 => column.read(greatest, values, eight_digits),
                _ => column.read(greatest, values, any_digits),
            };
        }
        (rows, starts[rows * width].into(), special.is_none() && rows == whole && row + rows < ROWS)
    }

    /// Takes plain rows from the start of `text` into a batch that is not full, and adds them to `lines`. Returns their bytes.
    pub fn take(&mut self, text: &[u8], batch: &mut Batch, lines: &mut u64) -> usize {
        let first = batch.rows();
        let (mut rows, mut taken) = (0, 0);
        // The window starts small, so that a table with few plain rows loses little.
        let mut window = BLOCK;
        loop {
            let rest = &text[taken..];
            let (more, bytes, may_go_on) =
                self.take_within(&rest[..window.min(rest.len())], batch.cells(), first + rows);
            (rows, taken) = (rows + more, taken + bytes);
            if !may_go_on || window >= rest.len() || more == 0 && window == MOST_BYTES {
                break;
            } else if more == 0 || window < WIDEST_WINDOW {
                window = MOST_BYTES.min(2 * window);
            }
        }
        if rows > 0 {
            batch.adopt(rows, *lines + 1, &self.template, |column| self.is_written[column]);
            *lines += rows as u64;
        }
        taken
    }
}
