//! The BBC micro:bit v1. TIMER0 tells the time, TIMER1 samples, GPIOTE interrupts at each edge of the strobe,
//! and TIMER2 counts those edges, so that none is missed unnoticed.

use core::sync::atomic::{AtomicU16, Ordering};

use cortex_m::peripheral::NVIC;
pub use cortex_m_rt::entry;
use embedded_hal::digital::OutputPin;
use embedded_hal_nb::{nb, serial};
use embedded_io::{Write, WriteReady};
use nrf51_hal::Clocks;
use nrf51_hal::gpio::{Disconnected, Level, Pin};
use nrf51_hal::pac::{self, Interrupt, interrupt};
use nrf51_hal::uart::{self, Baudrate, Parity, Uart};
use runtime::{Chip, Nonblocking, Parts, Pull, Settings, Tap, WideCounter};

use crate::CAPTURE;
use crate::wiring::SETTINGS;

const CONSOLE_TX: u8 = 24;
const CONSOLE_RX: u8 = 25;
/// One LED of the display. Neither its row nor its column is on the edge connector.
const LED_ROW: u8 = 13;
const LED_COLUMN: u8 = 7;
/// How often the strobe is polled where there is no GPIOTE, as in QEMU.
const POLL_HZ: u32 = 20_000;

static TIME: WideCounter = WideCounter::new();
/// The count of TIMER2 when it was last read.
static EDGES: AtomicU16 = AtomicU16::new(0);

pub struct Board;

fn registers() -> pac::Peripherals {
    // SAFETY: after `start`, interrupts and the main loop share no register that either reads and then changes.
    unsafe { pac::Peripherals::steal() }
}

fn pin(number: u8) -> Pin<Disconnected> {
    // SAFETY: twinwatch has checked that no pin is wired twice, and that none is one of those above.
    unsafe { Pin::from_psel_bits(number.into()) }
}

fn has_edge_latch() -> bool {
    registers().GPIOTE.config[0].read().mode().is_event()
}

impl Chip for Board {
    const SETTINGS: Settings = SETTINGS;
    const TICKS_PER_SECOND: u32 = 16_000_000;

    fn ticks(&self) -> u64 {
        TIME.now(|| {
            let timer = registers().TIMER0;
            timer.tasks_capture[0].write(|w| unsafe { w.bits(1) });
            timer.cc[0].read().bits()
        })
    }

    fn read_port(&self) -> u64 {
        registers().GPIO.in_.read().bits().into()
    }

    fn take_edges(&self) -> u32 {
        let pac::Peripherals { GPIOTE: gpiote, TIMER2: counter, .. } = registers();
        // An edge after this interrupts again, whether or not it is counted now.
        gpiote.events_in[0].reset();
        gpiote.events_in[0].read();
        counter.tasks_capture[0].write(|w| unsafe { w.bits(1) });
        let count = counter.cc[0].read().bits() as u16;
        let edges = count.wrapping_sub(EDGES.load(Ordering::Relaxed));
        EDGES.store(count, Ordering::Relaxed);
        edges.into()
    }

    fn listen(&self, listening: bool) {
        match listening {
            true => registers().GPIOTE.intenset.write(|w| w.in0().set()),
            false => registers().GPIOTE.intenclr.write(|w| w.in0().clear()),
        }
    }

    fn sleep(&self) -> bool {
        // Waking would delay the capture of an edge, so the chip sleeps only between polls.
        let is_polled = SETTINGS.strobe().is_some() && !has_edge_latch();
        if is_polled {
            cortex_m::asm::wfi();
        }
        is_polled
    }
}

const fn baudrate(baud: u32) -> Baudrate {
    match baud {
        1200 => Baudrate::BAUD1200,
        2400 => Baudrate::BAUD2400,
        4800 => Baudrate::BAUD4800,
        9600 => Baudrate::BAUD9600,
        14400 => Baudrate::BAUD14400,
        19200 => Baudrate::BAUD19200,
        28800 => Baudrate::BAUD28800,
        31250 => Baudrate::BAUD31250,
        38400 => Baudrate::BAUD38400,
        56000 => Baudrate::BAUD56000,
        57600 => Baudrate::BAUD57600,
        76800 => Baudrate::BAUD76800,
        115200 => Baudrate::BAUD115200,
        230400 => Baudrate::BAUD230400,
        250000 => Baudrate::BAUD250000,
        _ => panic!("the nRF51 has no such baud rate"),
    }
}

/// Makes TIMER1 interrupt at a rate. It has 16 bits, so slow rates need the prescaler.
fn start_ticker(hz: u32) {
    let timer = registers().TIMER1;
    let cycles = (Board::TICKS_PER_SECOND + hz / 2) / hz;
    let prescaler = u32::BITS - (cycles >> 16).leading_zeros();
    timer.prescaler.write(|w| unsafe { w.bits(prescaler) });
    timer.cc[0].write(|w| unsafe { w.bits(cycles >> prescaler) });
    timer.shorts.write(|w| w.compare0_clear().enabled());
    timer.intenset.write(|w| w.compare0().set());
    timer.tasks_start.write(|w| unsafe { w.bits(1) });
    unsafe { NVIC::unmask(Interrupt::TIMER1) };
}

/// Makes each edge of the strobe an event of GPIOTE, and has TIMER2 count those with no help from the core.
fn count_edges(strobe: u8) {
    let pac::Peripherals { GPIOTE: gpiote, PPI: ppi, TIMER2: counter, .. } = registers();
    counter.mode.write(|w| w.mode().counter());
    counter.tasks_start.write(|w| unsafe { w.bits(1) });
    ppi.ch[0].eep.write(|w| unsafe { w.bits(gpiote.events_in[0].as_ptr() as u32) });
    ppi.ch[0].tep.write(|w| unsafe { w.bits(counter.tasks_count.as_ptr() as u32) });
    ppi.chenset.write(|w| w.ch0().set());
    gpiote.config[0].write(|w| unsafe { w.mode().event().polarity().toggle().psel().bits(strobe) });
}

pub fn start() -> Parts<impl Write + WriteReady, impl OutputPin, impl OutputPin> {
    let chip = registers();
    Clocks::new(chip.CLOCK).enable_ext_hfosc();
    chip.TIMER0.bitmode.write(|w| w.bitmode()._32bit());
    chip.TIMER0.prescaler.write(|w| unsafe { w.bits(0) });
    chip.TIMER0.tasks_start.write(|w| unsafe { w.bits(1) });

    for input in SETTINGS.input_pins().map(pin) {
        match SETTINGS.pull {
            Pull::None => _ = input.into_floating_input(),
            Pull::Up => _ = input.into_pullup_input(),
            Pull::Down => _ = input.into_pulldown_input(),
        }
    }
    let alarm = SETTINGS.alarm.map(|alarm| pin(alarm).into_push_pull_output(Level::Low));
    let led = pin(LED_ROW).into_push_pull_output(Level::Low);
    pin(LED_COLUMN).into_push_pull_output(Level::Low);

    // The one UART sends the reports, and listens to the tapped line if there is one.
    let rx = if let Tap::Serial { rx: Some(rx), .. } = SETTINGS.tap { rx } else { CONSOLE_RX };
    let rxd = pin(rx).into_floating_input();
    let txd = pin(CONSOLE_TX).into_push_pull_output(Level::High);
    let pins = uart::Pins { rxd, txd, cts: None, rts: None };
    let console = Uart::new(chip.UART0, pins, Parity::EXCLUDED, const { baudrate(SETTINGS.baud) });
    // The HAL takes the UART for busy until it has sent something.
    registers().UART0.txd.write(|w| unsafe { w.bits(0) });

    match SETTINGS.tap {
        Tap::Strobe { pin, .. } => {
            count_edges(pin);
            if has_edge_latch() { unsafe { NVIC::unmask(Interrupt::GPIOTE) } } else { start_ticker(POLL_HZ) }
        }
        Tap::Sampled(hz) => start_ticker(hz),
        Tap::Serial { .. } => {
            registers().UART0.intenset.write(|w| w.rxdrdy().set().error().set());
            unsafe { NVIC::unmask(Interrupt::UART0) };
        }
    }
    Parts { console, alarm, led }
}

/// The receiving half of the UART. The HAL's cannot be split off, and hides errors.
struct Receiver(pac::UART0);

impl serial::ErrorType for Receiver {
    type Error = serial::ErrorKind;
}

impl serial::Read for Receiver {
    fn read(&mut self) -> nb::Result<u8, serial::ErrorKind> {
        let Self(uart) = self;
        if uart.events_error.read().bits() != 0 {
            uart.events_error.reset();
            let causes = uart.errorsrc.read();
            let is_damaged = causes.parity().bit() || causes.framing().bit() || causes.break_().bit();
            uart.errorsrc.write(|w| unsafe { w.bits(causes.bits()) });
            // The damaged byte is somewhere among the six that may be waiting.
            for _ in 0..6 {
                if uart.events_rxdrdy.read().bits() != 0 {
                    uart.events_rxdrdy.reset();
                    uart.rxd.read();
                }
            }
            return Err(nb::Error::Other(if is_damaged {
                serial::ErrorKind::Other
            } else {
                serial::ErrorKind::Overrun
            }));
        }
        if uart.events_rxdrdy.read().bits() == 0 {
            return Err(nb::Error::WouldBlock);
        }
        uart.events_rxdrdy.reset();
        Ok(uart.rxd.read().bits() as u8)
    }
}

#[interrupt]
fn GPIOTE() {
    CAPTURE.edge(&Board);
}

#[interrupt]
fn TIMER1() {
    let timer = registers().TIMER1;
    timer.events_compare[0].reset();
    // Reading it back makes sure that it is clear before the handler returns.
    timer.events_compare[0].read();
    match SETTINGS.tap {
        Tap::Sampled(_) => _ = CAPTURE.sample(&Board),
        _ => CAPTURE.poll(&Board),
    }
}

#[interrupt]
fn UART0() {
    CAPTURE.receive(&Board, &mut Nonblocking::new(Receiver(registers().UART0)));
}
