//! A set of wide keys, in two banks of four-way buckets.

use super::Answer;

const WAYS: usize = 4;

/// A set of wide keys, in two banks of four-way buckets. A key has one bucket in each, and goes to the emptier.
#[derive(Clone, Debug)]
pub struct Hashed<Key, const BUCKETS: usize> {
    keys: [[[Key; WAYS]; BUCKETS]; 2],
    fills: [[u8; BUCKETS]; 2],
}

struct Bucket<'a, Key> {
    keys: &'a mut [Key; WAYS],
    fill: &'a mut u8,
    first_slot: usize,
}

impl<Key: PartialEq> Bucket<'_, Key> {
    #[inline(always)]
    fn find(&self, key: &Key) -> Option<usize> {
        self.keys.iter().take((*self.fill).into()).position(|stored| stored == key).map(|way| self.first_slot + way)
    }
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
        let ([first_keys, second_keys], [first_fills, second_fills]) = (&mut self.keys, &mut self.fills);
        let first = Bucket { keys: &mut first_keys[first], fill: &mut first_fills[first], first_slot: first * WAYS };
        let second = Bucket {
            keys: &mut second_keys[second],
            fill: &mut second_fills[second],
            first_slot: (BUCKETS + second) * WAYS,
        };
        if let Some(slot) = first.find(&key).or_else(|| second.find(&key)) {
            return Answer { found: true, slot, ..Answer::NONE };
        }
        let emptier = if second.fill < first.fill { second } else { first };
        let fill = usize::from(*emptier.fill);
        match emptier.keys.get_mut(fill) {
            Some(vacant) if insert => {
                (*vacant, *emptier.fill) = (key, fill as u8 + 1);
                Answer { placed: true, slot: emptier.first_slot + fill, ..Answer::NONE }
            }
            _ => Answer { refused: insert, ..Answer::NONE },
        }
    }

    /// Forgets every key.
    pub fn clear(&mut self) {
        self.fills.as_flattened_mut().fill(0);
    }
}
