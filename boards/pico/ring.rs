//! The main loop's end of the capture: from the ring to events, and a fresh start after anything that went wrong.

use core::sync::atomic::AtomicU32;

use runtime::ring::{Overrun, Ring};
use runtime::{Captured, Chip, CutShort, Source, SpiWords, Tap};

use super::dma;
use super::engine::Engine;

/// Longer than DMA takes over a word and its time.
const SETTLING_CYCLES: u32 = 64;

pub struct Captures<C: 'static> {
    chip: &'static C,
    engine: Engine,
    ring: Ring<&'static [AtomicU32; dma::ENTRIES]>,
    spi_words: SpiWords,
}

impl<C: Chip> Captures<C> {
    pub fn start(chip: &'static C) -> Self {
        let engine = Engine::new(&C::SETTINGS);
        let mut captures = Self { chip, engine, ring: Ring::new(dma::words()), spi_words: SpiWords::default() };
        dma::start(C::SETTINGS.timed);
        captures.restart();
        captures
    }

    /// Drops all that waits, since the place of a fault among it is not known.
    #[cold]
    #[inline(never)]
    fn restart(&mut self) -> Captured {
        self.engine.stop();
        cortex_m::asm::delay(SETTLING_CYCLES);
        self.ring.clear(dma::word_position());
        self.spi_words = SpiWords::default();
        self.engine.start();
        Captured::Lost
    }

    /// A time in full, given its low half.
    #[inline(always)]
    fn widened(&self, low_half: u32) -> u64 {
        let now = self.chip.ticks();
        now - u64::from((now as u32).wrapping_sub(low_half))
    }
}

impl<C: Chip> Source for Captures<C> {
    /// Serving USB costs a third as much as a small monitor's event.
    const BATCH: usize = 16;

    #[inline(always)]
    fn take(&mut self) -> Option<Captured> {
        let mut time = 0;
        let taken = self.ring.take(|slot| {
            if C::SETTINGS.timed {
                time = dma::time_at(slot);
            }
        });
        let bits = match taken {
            Ok(bits) if !self.engine.has_fault() => bits?,
            Ok(_) | Err(Overrun) => return Some(self.restart()),
        };
        let word = match C::SETTINGS.tap {
            Tap::Spi(spi) => match self.spi_words.push(&spi, bits) {
                Ok(word) => word?,
                Err(CutShort) => return Some(Captured::Lost),
            },
            // The program counts the pins from its strobe.
            Tap::Strobe { pin, .. } => bits.rotate_left(pin.into()).into(),
            _ => bits.into(),
        };
        Some(Captured::Sample { word, ticks: if C::SETTINGS.timed { self.widened(time) } else { 0 } })
    }
}
