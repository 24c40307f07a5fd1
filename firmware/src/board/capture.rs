//! The taps, which run in interrupts, and the queue from them to the main loop.

use core::cell::RefCell;
use core::sync::atomic::Ordering;

use critical_section::Mutex;
use embedded_io::{Error, ErrorKind, Read, ReadReady};
use heapless::Deque;

use super::chip::Chip;
use super::emulation::EmulationPort;
use super::settings::{Edge, Parity, Tap};
use super::source::{Captured, Source};

/// For how many polls a strobe must keep a level before [`Capture::poll`] believes that it has seen every edge.
pub const STEADY_POLLS: u8 = 4;

/// A line has surely been idle for a whole byte if it has had time for so many more than it gave.
const PAUSE_BYTES: u64 = 2;

struct State<const N: usize> {
    queue: Deque<Captured, N>,
    /// The strobe, as it was last seen.
    level: bool,
    /// Whether the strobe may interrupt. After a loss it may not, or a flood would keep the main loop from saying so.
    listening: bool,
    /// While the strobe is polled: its last change, and how many polls it has yet to last.
    unsettled: Option<(Captured, u8)>,
    /// How many edges and bytes have been dealt with, wrapping.
    signals: u32,
    /// While a timer samples: when it last did, and how late that was, in 256ths of a tick.
    last_sample: Option<(u64, u64)>,
    /// For each serial line that has had a bad byte and no pause since: when it was last read.
    misframed: [Option<u64>; 2],
}

/// A queue of `N` entries, of which the last is kept for [`Captured::Lost`].
pub struct Capture<const N: usize>(Mutex<RefCell<State<N>>>);

impl<const N: usize> State<N> {
    #[inline]
    fn lose(&mut self) {
        if !matches!(self.queue.back(), Some(Captured::Lost)) {
            self.queue.push_back(Captured::Lost).ok();
        }
    }

    /// Returns whether there was room.
    #[inline]
    fn push(&mut self, sample: Captured) -> bool {
        let pushed = self.queue.len() + 1 < N && self.queue.push_back(sample).is_ok();
        if !pushed {
            self.lose();
        }
        pushed
    }

    /// Whether the sample at `now` follows the one before with none missed. A timer's interrupt does not say how many
    /// periods it stands for.
    #[inline]
    fn is_punctual<C: Chip>(&mut self, now: u64) -> bool {
        let period = const {
            let hz = if let Tap::Sampled(hz) = C::SETTINGS.tap { hz } else { 1 };
            256 * C::TICKS_PER_SECOND as u64 / hz as u64
        };
        // The timer's divider is rounded, so its period may be a little longer than was asked for.
        let lateness = self.last_sample.map_or(0, |(then, lateness)| {
            (lateness + 256 * now.wrapping_sub(then)).saturating_sub(period + period / 64)
        });
        let is_punctual = lateness <= period * 3 / 4;
        self.last_sample = Some((now, if is_punctual { lateness } else { 0 }));
        is_punctual
    }

    /// Learns the level of the strobe at a moment when no edge is latched, and listens from there.
    fn arm<C: Chip>(&mut self, chip: &C) {
        const TRIES: usize = 4;
        chip.take_edges();
        self.listening = (0..TRIES).any(|_| {
            self.level = strobe_level::<C>(chip.read_port());
            chip.take_edges() == 0
        });
        if self.listening { chip.listen(true) } else { self.lose() }
    }
}

#[inline]
fn strobe_level<C: Chip>(port: u64) -> bool {
    C::SETTINGS.strobe().is_some_and(|pin| port >> pin & 1 == 1)
}

/// Whether the edge that leads to `level` is an event.
#[inline]
fn is_event<C: Chip>(level: bool) -> bool {
    match C::SETTINGS.tap {
        Tap::Strobe { edge: Edge::Rising, .. } => level,
        Tap::Strobe { edge: Edge::Falling, .. } => !level,
        _ => true,
    }
}

/// How long a byte of a serial tap takes.
fn byte_ticks<C: Chip>() -> u64 {
    let Tap::Serial { baud, parity, .. } = C::SETTINGS.tap else { return 0 };
    let bits = if matches!(parity, Parity::None) { 10 } else { 11 };
    bits * u64::from(C::TICKS_PER_SECOND) / u64::from(baud.max(1))
}

#[inline]
fn stamped<C: Chip>(chip: &C, word: u64) -> Captured {
    Captured::Sample { word, ticks: if C::SETTINGS.timed { chip.ticks() } else { 0 } }
}

impl<const N: usize> Capture<N> {
    /// An empty queue.
    pub const fn new() -> Self {
        let state = State {
            queue: Deque::new(),
            level: false,
            listening: false,
            unsettled: None,
            signals: 0,
            last_sample: None,
            misframed: [None; 2],
        };
        Self(Mutex::new(RefCell::new(state)))
    }

    #[inline]
    fn with<R>(&self, work: impl FnOnce(&mut State<N>) -> R) -> R {
        critical_section::with(|section| work(&mut self.0.borrow_ref_mut(section)))
    }

    /// Call this when the strobe interrupts, which it must do at both its edges.
    #[inline]
    pub fn edge<C: Chip>(&self, chip: &C) {
        let edges = chip.take_edges();
        if edges == 0 {
            return;
        }
        let port = chip.read_port();
        // After a further edge, the pins that were just read may belong to another event.
        let is_alone = edges + chip.take_edges() == 1;
        let level = strobe_level::<C>(port);
        let sample = stamped(chip, port);
        self.with(|state| {
            state.signals = state.signals.wrapping_add(1);
            if state.listening && is_alone && level != state.level && (!is_event::<C>(level) || state.push(sample)) {
                state.level = level;
            } else {
                state.lose();
                state.listening = false;
                chip.listen(false);
            }
        });
    }

    /// Call this from a fast timer in an emulator that cannot latch edges. A level that lasts for fewer than
    /// [`STEADY_POLLS`] further polls is a loss. A pulse between two polls is not seen, so this is not for real signals.
    pub fn poll<C: Chip>(&self, chip: &C) {
        let port = chip.read_port();
        let level = strobe_level::<C>(port);
        self.with(|state| match state.unsettled.take() {
            _ if !state.listening => {}
            earlier if level != state.level => {
                if earlier.is_some() {
                    state.lose();
                }
                state.level = level;
                state.unsettled = Some((stamped(chip, port), STEADY_POLLS));
            }
            Some((sample, ..=1)) => {
                state.signals = state.signals.wrapping_add(1);
                if is_event::<C>(level) {
                    state.push(sample);
                }
            }
            earlier => state.unsettled = earlier.map(|(sample, polls)| (sample, polls - 1)),
        });
    }

    /// Call this at the rate of [`Tap::Sampled`]. A period with no call is a loss. Returns whether the queue had room.
    #[inline]
    pub fn sample<C: Chip>(&self, chip: &C) -> bool {
        let word = chip.read_port();
        let ticks = chip.ticks();
        self.with(|state| {
            if !state.is_punctual::<C>(ticks) {
                state.lose();
            }
            state.push(Captured::Sample { word, ticks: if C::SETTINGS.timed { ticks } else { 0 } })
        })
    }

    /// Call this when a serial line has received. An error of the line is a loss.
    pub fn receive(&self, chip: &impl Chip, line: &mut (impl Read + ReadReady)) {
        self.receive_line(chip, line, 0);
    }

    /// Likewise for line 0 or 1 of a tap with two. The number stands above each byte.
    pub fn receive_line<C: Chip>(&self, chip: &C, line: &mut (impl Read + ReadReady), number: u8) {
        let index = usize::from(number % 2);
        // After a bad byte a UART may take a data bit for a start bit, and what it then reads can look good.
        let misframed = self.with(|state| state.misframed[index]);
        for count in 0.. {
            let mut byte = [0];
            let read = match line.read_ready() {
                Ok(false) => {
                    let Some(before) = misframed else { return };
                    let now = chip.ticks();
                    let has_paused = count > 0 && now - before > (count + PAUSE_BYTES) * byte_ticks::<C>();
                    return self.with(|state| state.misframed[index] = (!has_paused).then_some(now));
                }
                ready => ready.and_then(|_| line.read(&mut byte)),
            };
            self.with(|state| {
                state.signals = state.signals.wrapping_add(1);
                match &read {
                    Ok(_) if misframed.is_none() => {
                        state.push(stamped(chip, u16::from_le_bytes([byte[0], number]).into()));
                    }
                    _ => state.lose(),
                }
            });
            if let Err(error) = read {
                // Frames have a checksum, and find their own beginnings.
                let is_framed = matches!(C::SETTINGS.tap, Tap::Serial { framed: true, .. });
                if misframed.is_some() || error.kind() == ErrorKind::InvalidData && !is_framed {
                    let now = chip.ticks();
                    self.with(|state| state.misframed[index] = Some(now));
                }
                return;
            }
        }
    }

    /// Offers a byte from a port that can wait, such as USB. `byte` is only asked for if the queue has room.
    pub fn receive_if_room(&self, chip: &impl Chip, byte: impl FnOnce() -> Option<u8>) {
        if self.with(|state| state.queue.len() + 1 < N)
            && let Some(byte) = byte()
        {
            let sample = stamped(chip, byte.into());
            self.with(|state| state.push(sample));
        }
    }
}

/// The main loop's end of a [`Capture`].
pub struct Queued<'a, C, const N: usize> {
    /// The queue.
    pub capture: &'a Capture<N>,
    /// The chip whose interrupts fill it.
    pub chip: &'a C,
    /// Where an emulator's host sees how far it has got.
    pub port: &'a EmulationPort,
}

impl<C: Chip, const N: usize> Source for Queued<'_, C, N> {
    /// When the queue is empty, this listens to the strobe unless it does already.
    #[inline]
    fn take(&mut self) -> Option<Captured> {
        let mut oldest = self.capture.with(|state| {
            let oldest = state.queue.pop_front();
            if oldest.is_none() {
                if C::SETTINGS.strobe().is_some() && !state.listening {
                    state.arm(self.chip);
                }
                self.port.progress.store(state.signals, Ordering::Relaxed);
            }
            oldest
        });
        if C::SETTINGS.timed
            && let Some(Captured::Sample { ticks, .. }) = &mut oldest
        {
            *ticks = self.port.ticks().unwrap_or(*ticks);
        }
        oldest
    }

    #[inline]
    fn sleep(&mut self) -> bool {
        self.capture.with(|state| {
            let is_deaf = C::SETTINGS.strobe().is_some() && !state.listening;
            let is_told = self.port.progress.load(Ordering::Relaxed) == state.signals;
            state.queue.is_empty() && !is_deaf && is_told && self.chip.sleep()
        })
    }
}

impl<const N: usize> Default for Capture<N> {
    fn default() -> Self {
        Self::new()
    }
}
