//! A set of wide keys, in two banks of four-way buckets.

use super::Answer;

const WAYS: usize = 4;

/// A set of wide keys, in two banks of four-way buckets. A key has one bucket in each, and goes to the emptier.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Hashed<Key, const BUCKETS: usize> {
    fills: [[u8; BUCKETS]; 2],
    keys: [[[Key; WAYS]; BUCKETS]; 2],
}

impl<Key: Copy + PartialEq, const BUCKETS: usize> Hashed<Key, BUCKETS> {
    /// The set with no key. Its unused slots hold `blank`.
    pub const fn new(blank: Key) -> Self {
        const { assert!(BUCKETS > 0) };
        Self { keys: [[[blank; WAYS]; BUCKETS]; 2], fills: [[0; BUCKETS]; 2] }
    }

    /// If `look` is set, looks for a key in its two buckets; if `insert` is set too, adds it.
    #[inline(always)]
    pub fn access(&mut self, look: bool, insert: bool, key: Key, first: usize, second: usize) -> Answer {
        if !look {
            return Answer::NONE;
        }
        let (first, second) = (first % BUCKETS, second % BUCKETS);
        if let Some(slot) = self.find(0, first, &key).or_else(|| self.find(1, second, &key)) {
            return Answer { found: true, slot, ..Answer::NONE };
        }
        match insert {
            true if self.fills[1][second] < self.fills[0][first] => self.place(1, second, key),
            true => self.place(0, first, key),
            false => Answer::NONE,
        }
    }

    #[inline(always)]
    fn find(&self, bank: usize, bucket: usize, key: &Key) -> Option<usize> {
        // With a fixed bound the compiler unrolls this loop.
        for way in 0..WAYS {
            if way >= self.fills[bank][bucket].into() {
                break;
            } else if self.keys[bank][bucket][way] == *key {
                return Some((bank * BUCKETS + bucket) * WAYS + way);
            }
        }
        None
    }

    #[inline(always)]
    fn place(&mut self, bank: usize, bucket: usize, key: Key) -> Answer {
        let way = usize::from(self.fills[bank][bucket]);
        let Some(vacant) = self.keys[bank][bucket].get_mut(way) else {
            return Answer { refused: true, ..Answer::NONE };
        };
        (*vacant, self.fills[bank][bucket]) = (key, way as u8 + 1);
        Answer { placed: true, slot: (bank * BUCKETS + bucket) * WAYS + way, ..Answer::NONE }
    }

    /// Forgets every key.
    pub fn clear(&mut self) {
        self.fills.as_flattened_mut().fill(0);
    }
}
