//! The main loop: from the tap to the monitor, and from the monitor to the alarm and the console.

use embedded_hal::digital::OutputPin;
use embedded_io::{Write, WriteReady};

use super::chip::{Chip, Parts};
use super::protocol::{Decoder, Message};
use super::reporter::Reporter;
use super::settings::Tap;
use super::source::{Captured, Source};
use super::watched::Watched;

/// How often the status is repeated, and the LED blinks.
const BEATS_PER_SECOND: u32 = 4;
/// The description goes before one in this many repeats.
const REPEATS_PER_DESCRIPTION: u8 = 4;
/// Reading the timer costs as much as a small monitor's step, so it is read once in this many turns.
const TURNS_PER_LOOK: u8 = 32;

/// Room for frames.
pub struct Buffers<'a> {
    /// For the longest status, on the wire.
    pub status: &'a mut [u8],
    /// For the longest details.
    pub details: &'a mut [u8],
    /// For an event on the wire, if the tap takes frames.
    pub event: &'a mut [u8],
}

/// All that the main loop works on.
pub struct Station<'a, C, W, Console, Alarm, Led> {
    chip: &'a C,
    watched: &'a mut W,
    parts: Parts<Console, Alarm, Led>,
    reporter: Reporter<'a>,
    decoder: Decoder<&'a mut [u8]>,
    flags: [u64; 3],
    events: u64,
    /// The number that the next framed event must have.
    sequence: u32,
    /// For how many beats a frame has stood unfinished.
    stalled: u32,
    turns: u8,
    next_beat: u64,
    repeats: u8,
    blink: bool,
}

impl<'a, C, W, Console, Alarm, Led> Station<'a, C, W, Console, Alarm, Led>
where
    C: Chip,
    W: Watched,
    Console: Write + WriteReady,
    Alarm: OutputPin,
    Led: OutputPin,
{
    /// A station whose monitor has seen no event.
    pub fn new(chip: &'a C, watched: &'a mut W, parts: Parts<Console, Alarm, Led>, buffers: Buffers<'a>) -> Self {
        let mut reporter = Reporter::new(buffers.status, buffers.details);
        reporter.describe::<W>();
        Self {
            chip,
            watched,
            parts,
            reporter,
            decoder: Decoder::new(buffers.event),
            flags: [0; 3],
            events: 0,
            sequence: 0,
            stalled: 0,
            turns: 0,
            next_beat: chip.ticks() + u64::from(C::TICKS_PER_SECOND / BEATS_PER_SECOND),
            repeats: 0,
            blink: false,
        }
    }

    /// Takes at most [`Source::BATCH`] entries, and sends at most one byte.
    #[inline]
    pub fn turn<S: Source>(&mut self, source: &mut S) {
        let mut was_idle = true;
        let mut samples: u32 = 0;
        for _ in 0..S::BATCH {
            let Some(captured) = source.take() else { break };
            samples += u32::from(self.take(captured));
            was_idle = false;
        }
        if !was_idle {
            self.events += u64::from(samples);
            self.notice();
        }
        self.turns += 1;
        if !self.reporter.is_idle() {
            self.reporter.work(self.watched, self.events, &mut self.parts.console);
        } else if self.parts.console.write_ready().unwrap_or(true) && was_idle {
            // Asking at every turn lets the console send a byte that it has held back, and answer a host on USB.
            self.turns |= if source.sleep() { TURNS_PER_LOOK } else { 0 };
        }
        if self.turns >= TURNS_PER_LOOK {
            self.turns = 0;
            self.beat();
        }
    }

    /// Returns whether that was a sample for the monitor.
    #[inline]
    fn take(&mut self, captured: Captured) -> bool {
        match (captured, C::SETTINGS.tap) {
            (Captured::Lost, _) => self.watched.lost(),
            (Captured::Sample { word, .. }, Tap::Serial { framed: true, rx, .. }) => {
                self.take_byte(word as u8, rx.is_none());
            }
            (Captured::Sample { word, ticks }, _) => {
                self.watched.sample(word, ticks);
                return true;
            }
        }
        false
    }

    fn take_byte(&mut self, byte: u8, is_from_host: bool) {
        self.stalled = 0;
        match self.decoder.push(byte) {
            None => return,
            Some(Ok(Message::Event { sequence, inputs })) if inputs.len() == W::INPUT_BYTES => {
                if sequence != self.sequence {
                    self.watched.lost();
                }
                // A frame that comes twice is one event, and would look like two.
                if self.events == 0 || sequence.wrapping_add(1) != self.sequence {
                    self.watched.frame(inputs);
                    self.events += 1;
                }
                self.sequence = sequence.wrapping_add(1);
            }
            Some(Ok(Message::Reset)) if is_from_host => {
                self.watched.reset();
                self.reporter.restart();
                self.events = 0;
                self.sequence = 0;
            }
            Some(_) => self.watched.lost(),
        }
        if is_from_host {
            self.reporter.request(0);
        }
    }

    /// Shows any change of the flags.
    #[inline]
    fn notice(&mut self) {
        let flags = self.watched.flags();
        let changes = flags.iter().zip(&self.flags).fold(0, |changes, (now, before)| changes | (now ^ before));
        // The mask tells the compiler that it need not compare the high words.
        if changes & (u64::MAX >> (u64::BITS as usize - W::PROPERTIES)) != 0 {
            self.reporter.request(flags.iter().zip(&self.flags).fold(0, |risen, (now, before)| risen | now & !before));
            self.flags = flags;
            self.show();
        }
    }

    fn show(&mut self) {
        let [violated, _, incomplete] = self.flags.map(|mask| mask != 0);
        if let Some(alarm) = &mut self.parts.alarm {
            alarm.set_state(violated.into()).ok();
        }
        self.parts.led.set_state((violated || incomplete && self.blink).into()).ok();
    }

    fn beat(&mut self) {
        let now = self.chip.ticks();
        if now < self.next_beat {
            return;
        }
        self.next_beat = now + u64::from(C::TICKS_PER_SECOND / BEATS_PER_SECOND);
        self.blink = !self.blink;
        self.stalled = if self.decoder.is_in_frame() { self.stalled.saturating_add(1) } else { 0 };
        if self.stalled > BEATS_PER_SECOND {
            self.watched.lost();
            self.notice();
        }
        // On a slow line the last round may not be over, and to begin again would starve its last properties.
        if self.reporter.is_idle() {
            self.repeats = (self.repeats + 1) % REPEATS_PER_DESCRIPTION;
            if self.repeats == 0 {
                self.reporter.describe::<W>();
            }
            self.reporter.request(self.flags[0] | self.flags[1] | self.flags[2]);
        }
        self.show();
    }
}
