//! A set of so few keys that each can have a byte, which is quicker to reach than a bit.

use super::Answer;

/// A set of the keys below `KEYS`, in which each key is its own slot.
#[derive(Clone, Debug)]
pub struct Small<const KEYS: usize>([bool; KEYS]);

impl<const KEYS: usize> Small<KEYS> {
    /// The set with no key.
    pub const EMPTY: Self = Self([false; KEYS]);

    /// If `look` is set, looks a key up; if `insert` is set too, adds it.
    #[inline(always)]
    pub fn access(&mut self, look: bool, insert: bool, key: usize) -> Answer {
        let Some(held) = self.0.get_mut(key).filter(|_| look) else { return Answer::NONE };
        let found = *held;
        if insert && !found {
            *held = true;
        }
        Answer { found, refused: false, placed: insert && !found, slot: key }
    }

    /// Forgets every key.
    pub fn clear(&mut self) {
        self.0.fill(false);
    }
}
