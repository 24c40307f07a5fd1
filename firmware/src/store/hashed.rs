//! A set of wide keys, in two banks of four-way buckets.

use super::Answer;

const WAYS: usize = 4;

/// A set of wide keys, in two banks of four-way buckets. A key has one bucket in each, and goes to the emptier.
#[derive(Clone, Debug)]
pub struct Hashed<Key, const BUCKETS: usize> {
    keys: [[[Key; WAYS]; BUCKETS]; 2],
    fills: [[u8; BUCKETS]; 2],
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
        let buckets = [first % BUCKETS, second % BUCKETS];
        let fills = [0, 1].map(|bank| usize::from(self.fills[bank][buckets[bank]]));
        let slot = |bank: usize, way: usize| (bank * BUCKETS + buckets[bank]) * WAYS + way;
        for bank in 0..2 {
            let mut ways = self.keys[bank][buckets[bank]].iter().take(fills[bank]);
            if let Some(way) = ways.position(|stored| *stored == key) {
                return Answer { found: true, slot: slot(bank, way), ..Answer::NONE };
            }
        }
        let bank = usize::from(fills[1] < fills[0]);
        match self.keys[bank][buckets[bank]].get_mut(fills[bank]) {
            Some(vacant) if insert => {
                *vacant = key;
                self.fills[bank][buckets[bank]] = fills[bank] as u8 + 1;
                Answer { placed: true, slot: slot(bank, fills[bank]), ..Answer::NONE }
            }
            _ => Answer { refused: insert, ..Answer::NONE },
        }
    }

    /// Forgets every key.
    pub fn clear(&mut self) {
        self.fills.as_flattened_mut().fill(0);
    }
}
