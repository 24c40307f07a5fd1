//! A set of small keys, in which each key is its own slot.

use super::Answer;

/// A set of the keys below `32 * WORDS`, in which each key is its own slot.
#[derive(Clone, Debug)]
pub struct Direct<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Direct<WORDS> {
    /// The set with no key.
    pub const EMPTY: Self = Self([0; WORDS]);

    /// If `look` is set, looks a key up; if `insert` is set too, adds it.
    #[inline(always)]
    pub fn access(&mut self, look: bool, insert: bool, key: usize) -> Answer {
        let Some(word) = self.0.get_mut(key / 32).filter(|_| look) else { return Answer::NONE };
        // A rotation needs no mask on its count.
        let bit = 1u32.rotate_right(key as u32);
        let found = *word & bit != 0;
        if insert && !found {
            *word |= bit;
        }
        Answer { found, refused: false, placed: insert && !found, slot: key }
    }

    /// Forgets every key.
    pub fn clear(&mut self) {
        self.0.fill(0);
    }
}
