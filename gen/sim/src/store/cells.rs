//! The cells of a memory, or of a pool's field.

use rustc_hash::FxHashMap;

/// Cells of equal size that read as 0 until they are written.
#[derive(Clone, Default)]
pub struct Cells(Vec<u64>);

impl Cells {
    #[inline]
    pub fn read(&self, index: usize, into: &mut [u64]) {
        match (self.0.get(index * into.len()..(index + 1) * into.len()), into) {
            (Some([word]), [only]) => *only = *word,
            (Some(words), into) => into.copy_from_slice(words),
            (None, into) => into.fill(0),
        }
    }

    /// A cell of one word.
    #[inline]
    pub fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }

    /// Whether each of the first `count` cells has this value.
    pub fn are_all(&self, value: &[u64], count: u64) -> bool {
        let are_all_written = self.0.len() as u64 >= count * value.len() as u64;
        (are_all_written || value.iter().all(|&word| word == 0)) && self.0.chunks(value.len()).all(|cell| cell == value)
    }

    #[inline]
    pub fn write(&mut self, index: usize, value: &[u64]) {
        let end = (index + 1) * value.len();
        if self.0.len() < end {
            self.0.resize(end, 0);
        }
        self.0[end - value.len()..end].copy_from_slice(value);
    }
}

/// Numbers the tuples of several slots in the order in which they are met, since an index visits few of all there are.
#[derive(Default)]
pub struct Tuples(FxHashMap<(u64, u64), u64>);

impl Tuples {
    /// The number of a tuple. That of one slot is the slot's own.
    #[inline]
    pub fn number(&mut self, slots: impl Iterator<Item = u64>) -> usize {
        let extended = |start: u64, slot: u64| {
            let next = self.0.len() as u64;
            *self.0.entry((start, slot)).or_insert(next)
        };
        slots.reduce(extended).unwrap_or(0) as usize
    }
}

/// A register of a pool, and the values that the evaluated event gives it.
#[derive(Clone, Default)]
pub struct Field {
    pub words: usize,
    pub cells: Cells,
    /// For each change, the index of the cell and then its words.
    pub staged: Vec<u64>,
}

impl Field {
    /// Whether the evaluated event leaves every cell as it is.
    pub fn is_unchanged(&self) -> bool {
        let is_same = |change: &[u64]| {
            change[1..].iter().zip(change[0] as usize * self.words..).all(|(&word, at)| self.cells.word(at) == word)
        };
        self.staged.chunks(1 + self.words).all(is_same)
    }
}

/// A memory: one set of cells, or one for each slot of a pool.
#[derive(Clone, Default)]
pub struct Bank {
    pub slots: Vec<Cells>,
    pub marked: Vec<u64>,
}

impl Bank {
    /// The cells of a memory that belongs to no pool.
    pub fn only(&mut self) -> &mut Cells {
        self.slots.resize(1, Cells::default());
        &mut self.slots[0]
    }
}
