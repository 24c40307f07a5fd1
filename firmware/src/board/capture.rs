//! The taps, which run in interrupts, and the queue from them to the main loop.

use core::cell::RefCell;
use core::sync::atomic::{AtomicU32, Ordering};

use critical_section::Mutex;
use embedded_io::{Read, ReadReady};
use heapless::Deque;

use super::chip::{Chip, Edge, Tap};

/// For how many polls a strobe must keep a level before [`Capture::poll`] believes that it has seen every edge.
pub const STEADY_POLLS: u8 = 4;

/// An entry of the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Captured {
    /// The port, or a byte, and when it was read.
    Sample {
        /// What was read.
        word: u64,
        /// The timer, or 0 if no input needs it.
        ticks: u64,
    },
    /// Events may have been missed at this place in the stream.
    Lost,
}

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

#[inline]
fn stamped<C: Chip>(chip: &C, word: u64) -> Captured {
    Captured::Sample { word, ticks: if C::SETTINGS.timed { chip.ticks() } else { 0 } }
}

impl<const N: usize> Capture<N> {
    /// An empty queue.
    pub const fn new() -> Self {
        let state = State { queue: Deque::new(), level: false, listening: false, unsettled: None, signals: 0 };
        Self(Mutex::new(RefCell::new(state)))
    }

    #[inline]
    fn with<R>(&self, work: impl FnOnce(&mut State<N>) -> R) -> R {
        critical_section::with(|section| work(&mut self.0.borrow_ref_mut(section)))
    }

    /// Call this when the strobe's latches interrupt, which they must do for both its edges: a level that has not
    /// changed then shows that a pulse was missed.
    #[inline]
    pub fn edge<C: Chip>(&self, chip: &C) {
        let edges = chip.take_edges();
        if edges == 0 {
            return;
        }
        let port = chip.read_port();
        // After a further edge, the pins that were just read may belong to another event.
        let is_alone = edges + chip.take_edges() == 1;
        let (level, sample) = (strobe_level::<C>(port), stamped(chip, port));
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

    /// Call this from a fast timer if the chip cannot latch edges. A level that lasts for fewer than [`STEADY_POLLS`]
    /// further polls is a loss; a pulse that falls wholly between two polls is not seen.
    pub fn poll<C: Chip>(&self, chip: &C) {
        let port = chip.read_port();
        let level = strobe_level::<C>(port);
        self.with(|state| match state.unsettled.take() {
            _ if !state.listening => {}
            earlier if level != state.level => {
                if earlier.is_some() {
                    state.lose();
                }
                (state.level, state.unsettled) = (level, Some((stamped(chip, port), STEADY_POLLS)));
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

    /// Call this at the rate of [`Tap::Sampled`]. Returns whether the queue had room.
    #[inline]
    pub fn sample(&self, chip: &impl Chip) -> bool {
        let sample = stamped(chip, chip.read_port());
        self.with(|state| state.push(sample))
    }

    /// Call this when a serial line has received. An error of the line is a loss.
    pub fn receive(&self, chip: &impl Chip, line: &mut (impl Read + ReadReady)) {
        loop {
            let mut byte = [0];
            let sample = match line.read_ready() {
                Ok(false) => return,
                ready => ready.and_then(|_| line.read(&mut byte)).map(|_| stamped(chip, byte[0].into())),
            };
            let is_sound = self.with(|state| {
                state.signals = state.signals.wrapping_add(1);
                sample.map(|sample| state.push(sample)).map_err(|_| state.lose()).is_ok()
            });
            if !is_sound {
                return;
            }
        }
    }

    /// Takes the oldest entry. If there is none, it listens to the strobe unless it does already, and tells `progress`
    /// how many edges and bytes have been dealt with.
    #[inline]
    pub fn next<C: Chip>(&self, chip: &C, progress: &AtomicU32) -> Option<Captured> {
        self.with(|state| {
            let oldest = state.queue.pop_front();
            if oldest.is_none() {
                if C::SETTINGS.strobe().is_some() && !state.listening {
                    state.arm(chip);
                }
                progress.store(state.signals, Ordering::Relaxed);
            }
            oldest
        })
    }

    /// Lets the chip sleep, unless there is work. Returns whether it has slept.
    #[inline]
    pub fn sleep<C: Chip>(&self, chip: &C, progress: &AtomicU32) -> bool {
        self.with(|state| {
            let is_deaf = C::SETTINGS.strobe().is_some() && !state.listening;
            state.queue.is_empty() && !is_deaf && progress.load(Ordering::Relaxed) == state.signals && chip.sleep()
        })
    }
}

impl<const N: usize> Default for Capture<N> {
    fn default() -> Self {
        Self::new()
    }
}
