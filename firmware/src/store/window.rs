//! The keys of the last steps: two banks of six-way buckets, and a ring that says which way is vacated next.

use super::entry::Entry;
use super::saved::{Saved, save_fields};

const WAYS: usize = 6;
/// A place is a bucket's number above a way's. The way `WAYS` stands for no key.
const WAY_BITS: u32 = 3;

/// An integer that is wide enough for a step of a window, and for a place in its buckets.
pub trait Position: Copy {
    /// Zero.
    const FIRST: Self;

    /// The position with a number that fits.
    fn at(index: usize) -> Self;

    /// Its number.
    fn index(self) -> usize;
}

macro_rules! positions {
    ($($ty:ty)*) => {$(
        impl Position for $ty {
            const FIRST: Self = 0;

            fn at(index: usize) -> Self {
                index as Self
            }

            fn index(self) -> usize {
                self as usize
            }
        }
    )*};
}

positions!(u16 u32);

/// The lowest vacant way for each set of ways in use, since a Cortex-M0 cannot count zeros.
static LOWEST_VACANT: [u8; 1 << WAYS] = {
    let mut table = [0; 1 << WAYS];
    let mut used = 0;
    while used < table.len() {
        table[used] = used.trailing_ones() as u8;
        used += 1;
    }
    table
};

/// The keys of the last `LENGTH` steps. A new one takes the lowest way that is vacant in either of its buckets, and on
/// a tie the first bank's.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Window<Key, At, const BUCKETS: usize, const LENGTH: usize> {
    cursor: At,
    /// The cursor has gone round, so a key may leave at each step.
    is_filled: bool,
    /// For each bucket, a bit for each way in use.
    used: [[u8; BUCKETS]; 2],
    /// The place of each step's key.
    places: [At; LENGTH],
    /// The key in each way, and its step.
    keys: [[[Key; WAYS]; BUCKETS]; 2],
    steps: [[[At; WAYS]; BUCKETS]; 2],
}

impl<Key: Copy + PartialEq, At: Position, const BUCKETS: usize, const LENGTH: usize> Window<Key, At, BUCKETS, LENGTH> {
    /// The window before its first step. Its vacant slots hold `blank`.
    pub const fn new(blank: Key) -> Self {
        const { assert!(BUCKETS > 0 && LENGTH > 0) };
        Self {
            cursor: At::FIRST,
            is_filled: false,
            used: [[0; BUCKETS]; 2],
            places: [At::FIRST; LENGTH],
            keys: [[[blank; WAYS]; BUCKETS]; 2],
            steps: [[[At::FIRST; WAYS]; BUCKETS]; 2],
        }
    }

    /// A step, which a damaged image cannot take out of bounds.
    #[inline(always)]
    fn within(step: At) -> usize {
        if LENGTH.is_power_of_two() { step.index() % LENGTH } else { step.index().min(LENGTH - 1) }
    }

    /// Looks for a key in its two buckets. The slot is the step of the copy that was found.
    #[inline(always)]
    pub fn find(&self, key: Key, first: usize, second: usize) -> Entry {
        let first = first % BUCKETS;
        let second = second % BUCKETS;
        let step = self.search(0, first, &key).or_else(|| self.search(1, second, &key));
        let (place, way) = match [self.vacancy(0, first), self.vacancy(1, second)] {
            [in_first, in_second] if in_second < in_first => (BUCKETS + second, in_second),
            [in_first, _] => (first, in_first),
        };
        Entry { found: step.is_some(), full: way == WAYS, slot: step.unwrap_or(0), place, way }
    }

    #[inline(always)]
    fn vacancy(&self, bank: usize, bucket: usize) -> usize {
        LOWEST_VACANT[usize::from(self.used[bank][bucket]) % LOWEST_VACANT.len()].into()
    }

    #[inline(always)]
    fn search(&self, bank: usize, bucket: usize, key: &Key) -> Option<usize> {
        let used = self.used[bank][bucket];
        for way in [0, 1, 2, 3, 4, 5] {
            // The lower ways are mostly in use, and a key mostly differs. So the key is tested first, which the
            // compiler would undo if it could see the bits.
            if way >= WAYS / 2 && used >> way == 0 {
                break;
            } else if self.keys[bank][bucket][way] == *key && (core::hint::black_box(used) >> way) & 1 == 1 {
                return Some(self.steps[bank][bucket][way].index());
            }
        }
        None
    }

    /// Takes a step: the oldest key leaves, and this one comes if it `arrives` and has found room.
    #[inline(always)]
    pub fn step(&mut self, entry: Entry, key: Key, arrives: bool) {
        let cursor = Self::within(self.cursor);
        let used = self.used.as_flattened_mut();
        if self.is_filled {
            let leaving = self.places[cursor].index();
            used[(leaving >> WAY_BITS) % (2 * BUCKETS)] &= !(1 << (leaving % (1 << WAY_BITS)));
        }
        let bucket = entry.place % (2 * BUCKETS);
        let way = if arrives { entry.way } else { WAYS };
        if way < WAYS {
            used[bucket] |= 1 << way;
            self.steps.as_flattened_mut()[bucket][way] = At::at(cursor);
            self.keys.as_flattened_mut()[bucket][way] = key;
        }
        self.places[cursor] = At::at(bucket << WAY_BITS | way);
        if cursor == LENGTH - 1 {
            self.cursor = At::FIRST;
            self.is_filled = true;
        } else {
            self.cursor = At::at(cursor + 1);
        }
    }

    /// Forgets every key.
    pub fn clear(&mut self) {
        self.cursor = At::FIRST;
        self.is_filled = false;
        self.used.as_flattened_mut().fill(0);
    }
}

impl<Key: Saved, At: Saved, const BUCKETS: usize, const LENGTH: usize> Saved for Window<Key, At, BUCKETS, LENGTH> {
    save_fields! { save_to, load_from: cursor, is_filled, used, places, keys, steps, }
}
