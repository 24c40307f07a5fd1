//! Reads a ring that DMA fills and never stops for.
//!
//! The reader empties each slot that it takes. A writer that laps it must fill the slot behind it before the one under
//! it, so an overrun shows in the ring itself, however many laps it lasts, with no count to read from the DMA.

use core::sync::atomic::{AtomicU32, Ordering, compiler_fence};

/// What an empty slot holds. A tap must never give this word.
pub const EMPTY: u32 = u32::MAX;

/// The memory of a ring. Accesses take effect in their order.
pub trait Slots: Copy {
    /// How many there are: a power of two.
    const COUNT: usize;

    /// Reads one.
    fn get(&self, index: usize) -> u32;
    /// Writes one.
    fn set(&self, index: usize, word: u32);
}

/// For a core that does not reorder its accesses, such as a Cortex-M0+.
impl<const N: usize> Slots for &[AtomicU32; N] {
    const COUNT: usize = N;

    #[inline(always)]
    fn get(&self, index: usize) -> u32 {
        compiler_fence(Ordering::SeqCst);
        self[index % N].load(Ordering::Relaxed)
    }

    #[inline(always)]
    fn set(&self, index: usize, word: u32) {
        compiler_fence(Ordering::SeqCst);
        self[index % N].store(word, Ordering::Relaxed);
    }
}

/// The writer has caught up with the reader, and nothing in the ring can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overrun;

/// The reading end of a ring.
pub struct Ring<S> {
    slots: S,
    position: usize,
}

impl<S: Slots> Ring<S> {
    /// A ring that must be cleared before it is read.
    pub const fn new(slots: S) -> Self {
        Self { slots, position: 0 }
    }

    /// Empties it. The writer must stand still, before the slot at `position`.
    pub fn clear(&mut self, position: usize) {
        (0..S::COUNT).for_each(|index| self.slots.set(index, EMPTY));
        self.position = position % S::COUNT;
    }

    /// Takes the oldest word, if there is one. `read_more` gets its slot, and may read what is stored in step with it
    /// elsewhere: no overrun has touched that either.
    #[inline(always)]
    pub fn take(&mut self, read_more: impl FnOnce(usize)) -> Result<Option<u32>, Overrun> {
        // Each access is a fence, after which fields would be read again.
        let Self { slots, position } = *self;
        let word = slots.get(position);
        if word == EMPTY {
            return Ok(None);
        }
        read_more(position);
        slots.set(position, EMPTY);
        // This comes last: it must also show that the slot was not written again before it was emptied.
        if slots.get((position + S::COUNT - 1) % S::COUNT) != EMPTY {
            return Err(Overrun);
        }
        self.position = (position + 1) % S::COUNT;
        Ok(Some(word))
    }
}

#[cfg(test)]
mod tests {
    use core::cell::Cell;

    use super::{Overrun, Ring, Slots};

    /// Four slots, and a writer of 0, 1, 2 and so on that may overtake every access.
    #[derive(Default)]
    struct Racing {
        slots: [Cell<u32>; 4],
        written: Cell<u32>,
        /// Before an access it writes again and again, each time with this many chances in a hundred.
        haste: Cell<u32>,
    }

    impl Racing {
        fn race(&self) {
            while fastrand::u32(..100) < self.haste.get() {
                self.slots[self.written.get() as usize % 4].set(self.written.get());
                self.written.set(self.written.get() + 1);
            }
        }
    }

    impl Slots for &Racing {
        const COUNT: usize = 4;

        fn get(&self, index: usize) -> u32 {
            self.race();
            self.slots[index].get()
        }

        fn set(&self, index: usize, word: u32) {
            self.race();
            self.slots[index].set(word);
        }
    }

    #[test]
    fn words_come_in_order_and_all_of_them_unless_there_is_an_overrun() {
        let mut overruns = 0;
        for seed in 0..5000 {
            fastrand::seed(seed);
            let racing = Racing::default();
            let mut ring = Ring::new(&racing);
            ring.clear(0);
            racing.haste.set([10, 20, 30, 80][seed as usize % 4]);
            let mut taken = 0;
            let outcome = (0..40).try_for_each(|turn| {
                if turn == 30 {
                    racing.haste.set(0);
                }
                if let Some(word) = ring.take(|_| {})? {
                    assert_eq!(word, taken, "seed {seed}");
                    taken += 1;
                }
                Ok(())
            });
            match outcome {
                Ok(()) => assert_eq!(taken, racing.written.get(), "seed {seed}"),
                Err(Overrun) => overruns += 1,
            }
        }
        assert!((1500..3500).contains(&overruns), "{overruns}");
    }
}
