//! The two UARTs. After an overrun the HAL's reader gives the next byte as good, so this reads the registers itself.

use embedded_hal_nb::{nb, serial};
use rp2040_hal::pac::{self, uart0};
use runtime::Parity;

/// The bits above a received byte: a bad frame, bad parity, a break, and an overrun before it.
const ERRORS: u32 = 0xf00;
const OVERRUN: u32 = 0x800;

#[derive(Clone, Copy)]
pub struct Uart(&'static uart0::RegisterBlock);

impl Uart {
    pub fn first() -> Self {
        // SAFETY: the main loop only sends, and an interrupt only receives.
        Self(unsafe { &*pac::UART0::ptr() })
    }

    pub fn second() -> Self {
        // SAFETY: likewise.
        Self(unsafe { &*pac::UART1::ptr() })
    }

    /// Sets eight data bits and one stop bit.
    pub fn configured(self, clock_hz: u32, baud: u32, parity: Parity) -> Self {
        // A bit is 16 ticks of the divided clock, and the divisor has 6 bits after its point.
        let divisor = (4 * clock_hz + baud / 2) / baud;
        self.0.uartibrd().write(|w| unsafe { w.bits(divisor >> 6) });
        self.0.uartfbrd().write(|w| unsafe { w.bits(divisor & 0x3f) });
        self.0.uartlcr_h().write(|w| unsafe {
            w.wlen().bits(0b11).pen().bit(parity != Parity::None).eps().bit(parity == Parity::Even)
        });
        self
    }

    pub fn enable(self, has_fifos: bool) {
        self.0.uartlcr_h().modify(|_, w| w.fen().bit(has_fifos));
        self.0.uartcr().write(|w| w.uarten().set_bit().txe().set_bit().rxe().set_bit());
    }

    /// Enables it, with an interrupt for what it receives.
    pub fn listen(self, has_fifos: bool) {
        self.enable(has_fifos);
        self.0.uartimsc().write(|w| w.rxim().set_bit().rtim().set_bit());
    }

    pub fn has_room(self) -> bool {
        self.0.uartfr().read().txff().bit_is_clear()
    }

    pub fn send(self, byte: u8) {
        self.0.uartdr().write(|w| unsafe { w.data().bits(byte) });
    }

    fn pop(self) -> Option<u32> {
        self.0.uartfr().read().rxfe().bit_is_clear().then(|| self.0.uartdr().read().bits())
    }
}

impl serial::ErrorType for Uart {
    type Error = serial::ErrorKind;
}

impl serial::Read for Uart {
    fn read(&mut self) -> nb::Result<u8, serial::ErrorKind> {
        let received = self.pop();
        // The status shows an overrun at once, even if no further byte comes to carry the news.
        if received.is_some_and(|word| word & ERRORS != 0) || self.0.uartrsr().read().oe().bit_is_set() {
            let dropped = received.into_iter().chain(core::iter::from_fn(|| self.pop()));
            let is_damaged = dropped.fold(0, |all, word| all | word) & ERRORS & !OVERRUN != 0;
            self.0.uartrsr().write(|w| unsafe { w.bits(0) });
            return Err(nb::Error::Other(if is_damaged {
                serial::ErrorKind::Other
            } else {
                serial::ErrorKind::Overrun
            }));
        }
        received.map(|word| word as u8).ok_or(nb::Error::WouldBlock)
    }
}
