//! What a board must supply, and what its wiring asks of it.

use core::cell::Cell;

use critical_section::Mutex;
use embedded_hal::digital::InputPin;

/// The wiring. A pin is the number of its bit in [`Chip::read_port`].
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// What makes an event.
    pub tap: Tap,
    /// A bit for each pin that is read, the strobe included.
    pub inputs: u64,
    /// The resistor on those pins.
    pub pull: Pull,
    /// The pin that goes high on a violation.
    pub alarm: Option<u8>,
    /// The speed of the console.
    pub baud: u32,
    /// Whether any input comes from the timer.
    pub timed: bool,
}

/// What makes an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tap {
    /// An edge.
    Strobe {
        /// Of this pin.
        pin: u8,
        /// Of this kind.
        edge: Edge,
    },
    /// A timer, this many times a second.
    Sampled(u32),
    /// A serial line.
    Serial {
        /// The pin that receives, unless it is the console's.
        rx: Option<u8>,
        /// Its speed.
        baud: u32,
        /// Whether an event is a frame, and not a byte.
        framed: bool,
    },
}

/// Which edges of a strobe are events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    /// From low to high.
    Rising,
    /// From high to low.
    Falling,
    /// Either.
    Both,
}

/// The resistor on a pin that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pull {
    /// None.
    None,
    /// To the supply.
    Up,
    /// To ground.
    Down,
}

impl Settings {
    /// The strobe's pin, if there is one.
    pub const fn strobe(&self) -> Option<u8> {
        if let Tap::Strobe { pin, .. } = self.tap { Some(pin) } else { None }
    }

    /// Each pin that is read.
    pub fn input_pins(&self) -> impl Iterator<Item = u8> {
        let inputs = self.inputs;
        (0..64).filter(move |pin| inputs >> pin & 1 == 1)
    }
}

/// The pins and the timer of a chip. Interrupts and the main loop both call it.
pub trait Chip {
    /// How it is wired.
    const SETTINGS: Settings;
    /// The rate of [`Chip::ticks`].
    const TICKS_PER_SECOND: u32;

    /// A hardware timer that never wraps. The main loop reads it several times a second.
    fn ticks(&self) -> u64;

    /// The level of every pin in [`Settings::inputs`], in one access if the chip can.
    fn read_port(&self) -> u64;

    /// Clears the latches that edges of the strobe set, in either direction. Returns how many were set.
    fn take_edges(&self) -> u32;

    /// Lets those latches interrupt, or stops them.
    fn listen(&self, listening: bool);

    /// May wait until an interrupt is pending, if one comes several times a second. Returns whether it has waited.
    fn sleep(&self) -> bool {
        false
    }
}

/// What the main loop drives.
pub struct Parts<Console, Alarm, Led> {
    /// The serial port that reports leave by.
    pub console: Console,
    /// The pin of [`Settings::alarm`].
    pub alarm: Option<Alarm>,
    /// An LED that is lit by a high level.
    pub led: Led,
}

/// [`Chip::read_port`] for a chip that reads its pins one by one. Each comes with its number.
pub fn read_pins<P: InputPin>(pins: &mut [(u8, P)]) -> Result<u64, P::Error> {
    pins.iter_mut().try_fold(0, |port, (bit, pin)| Ok(port | u64::from(pin.is_high()?).wrapping_shl((*bit).into())))
}

/// Makes 64 bits of a 32-bit timer that is read at least once in each turn.
pub struct WideCounter(Mutex<Cell<u64>>);

impl WideCounter {
    /// A counter at 0.
    pub const fn new() -> Self {
        Self(Mutex::new(Cell::new(0)))
    }

    /// The count, given a way to read its low half.
    #[inline]
    pub fn now(&self, read: impl FnOnce() -> u32) -> u64 {
        critical_section::with(|section| {
            let count = self.0.borrow(section);
            count.set(count.get().wrapping_add(read().wrapping_sub(count.get() as u32).into()));
            count.get()
        })
    }
}

impl Default for WideCounter {
    fn default() -> Self {
        Self::new()
    }
}

const fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

/// Ticks as a count of units, of which a second has `PER_SECOND`, rounded down.
#[inline]
pub fn time<C: Chip, const PER_SECOND: u64>(ticks: u64) -> u64 {
    let (units, span) = const {
        let common = common_divisor(PER_SECOND, C::TICKS_PER_SECOND as u64);
        (PER_SECOND / common, C::TICKS_PER_SECOND as u64 / common)
    };
    // In two parts, since `ticks * units` would overflow long before the result does.
    (ticks / span).wrapping_mul(units).wrapping_add(ticks % span * units / span)
}
