//! A set of wide keys, in two banks of four-way buckets.

use super::entry::Entry;
use super::saved::{Saved, save_fields};

const WAYS: usize = 4;

/// A set of wide keys. A key has a bucket in each bank. A new one takes the lowest way that is vacant in either, and
/// on a tie the first bank's.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Hashed<Key, const BUCKETS: usize, const REMOVES: bool> {
    keys: [[[Key; WAYS]; BUCKETS]; 2],
    /// For each bucket, the number of its keys. If keys can leave it may have holes, and this has a bit for each way.
    used: [[u8; BUCKETS]; 2],
}

/// The lowest vacant way for each set of ways in use, since a Cortex-M0 cannot count zeros.
static LOWEST_VACANT: [u8; 1 << WAYS] = [0, 1, 0, 2, 0, 1, 0, 3, 0, 1, 0, 2, 0, 1, 0, 4];

impl<Key: Copy + PartialEq, const BUCKETS: usize, const REMOVES: bool> Hashed<Key, BUCKETS, REMOVES> {
    /// The set with no key. Its vacant slots hold `blank`.
    pub const fn new(blank: Key) -> Self {
        const { assert!(BUCKETS > 0) };
        Self { used: [[0; BUCKETS]; 2], keys: [[[blank; WAYS]; BUCKETS]; 2] }
    }

    /// Looks for a key in its two buckets.
    #[inline(always)]
    pub fn find(&self, key: Key, first: usize, second: usize) -> Entry {
        let first = first % BUCKETS;
        let second = second % BUCKETS;
        if let Some(entry) = self.search(0, first, &key).or_else(|| self.search(1, second, &key)) {
            return entry;
        }
        match [self.vacancy(0, first), self.vacancy(1, second)] {
            [in_first, in_second] if in_second < in_first => Self::entry(1, second, in_second),
            [in_first, _] if in_first < WAYS => Self::entry(0, first, in_first),
            _ => Entry { full: true, ..Entry::NONE },
        }
    }

    /// Likewise, but if both buckets are full the key's slot is that of `victim`: a bank, and below it a way.
    #[inline(always)]
    pub fn find_or_evict(&self, key: Key, first: usize, second: usize, victim: usize) -> Entry {
        let entry = self.find(key, first, second);
        if !entry.full {
            return entry;
        }
        let (bank, bucket) = if victim < WAYS { (0, first) } else { (1, second) };
        Entry { full: true, ..Self::entry(bank, bucket % BUCKETS, victim % WAYS) }
    }

    #[inline(always)]
    fn entry(bank: usize, bucket: usize, way: usize) -> Entry {
        let place = bank * BUCKETS + bucket;
        Entry { slot: place * WAYS + way, place, way, ..Entry::NONE }
    }

    #[inline(always)]
    fn vacancy(&self, bank: usize, bucket: usize) -> usize {
        let used = usize::from(self.used[bank][bucket]);
        if REMOVES { LOWEST_VACANT[used % LOWEST_VACANT.len()].into() } else { used }
    }

    #[inline(always)]
    fn search(&self, bank: usize, bucket: usize, key: &Key) -> Option<Entry> {
        let used = usize::from(self.used[bank][bucket]);
        // Over a range, the compiler would make `used` the bound, and not unroll the loop.
        for way in [0, 1, 2, 3] {
            let is_past_last = if REMOVES { used >> way == 0 } else { used <= way };
            if is_past_last {
                break;
            } else if self.keys[bank][bucket][way] == *key && (!REMOVES || (used >> way) & 1 == 1) {
                return Some(Entry { found: true, ..Self::entry(bank, bucket, way) });
            }
        }
        None
    }

    #[inline(always)]
    fn used_mut(&mut self, entry: Entry) -> &mut u8 {
        &mut self.used.as_flattened_mut()[entry.place % (2 * BUCKETS)]
    }

    /// Puts a key that was not found into its slot. If the table was full, that must be a victim's.
    #[inline(always)]
    pub fn insert(&mut self, entry: Entry, key: Key) {
        if entry.way >= WAYS {
            return;
        } else if REMOVES {
            *self.used_mut(entry) |= 1 << entry.way;
        } else if !entry.full {
            *self.used_mut(entry) = entry.way as u8 + 1;
        }
        self.keys.as_flattened_mut()[entry.place % (2 * BUCKETS)][entry.way] = key;
    }

    /// Forgets every key.
    pub fn clear(&mut self) {
        self.used.as_flattened_mut().fill(0);
    }
}

impl<Key: Copy + PartialEq, const BUCKETS: usize> Hashed<Key, BUCKETS, true> {
    /// Takes out a key that was found.
    #[inline(always)]
    pub fn remove(&mut self, entry: Entry) {
        *self.used_mut(entry) &= !(1 << (entry.way % WAYS));
    }
}

impl<Key: Saved, const BUCKETS: usize, const REMOVES: bool> Saved for Hashed<Key, BUCKETS, REMOVES> {
    save_fields! { save_to, load_from: used, keys, }
}
