//! The ST Nucleo-F401RE. TIM2 tells the time, SysTick samples, and EXTI latches the strobe. Pin `n` of port A, B or C is
//! bit `n`, `16 + n` or `32 + n` of the port word.

use core::cell::RefCell;
use core::convert::Infallible;

use cortex_m::peripheral::NVIC;
use cortex_m::peripheral::syst::SystClkSource;
pub use cortex_m_rt::entry;
use cortex_m_rt::exception;
use critical_section::Mutex;
use embedded_hal::digital::{ErrorType, OutputPin};
use embedded_io::{Write, WriteReady};
use runtime::{Chip, Nonblocking, Parts, Pull, Settings, Tap, WideCounter};
use stm32f4xx_hal::pac::{self, Interrupt, gpioh, interrupt};
use stm32f4xx_hal::prelude::*;
use stm32f4xx_hal::rcc::{Config, Enable};
use stm32f4xx_hal::serial::{Rx, RxListen};

use crate::CAPTURE;
use crate::wiring::SETTINGS;

const CORE_HZ: u32 = 84_000_000;
const STROBE: u8 = if let Some(pin) = SETTINGS.strobe() { pin } else { 0 };
/// The strobe's line of EXTI.
const LINE_MASK: u32 = 1 << (STROBE % 16);

static TIME: WideCounter = WideCounter::new();
static CONSOLE: Mutex<RefCell<Option<Nonblocking<Rx<pac::USART2>>>>> = Mutex::new(RefCell::new(None));
static LINE: Mutex<RefCell<Option<Nonblocking<Rx<pac::USART1>>>>> = Mutex::new(RefCell::new(None));

pub struct Board;

fn registers() -> pac::Peripherals {
    // SAFETY: after `start`, interrupts and the main loop share no register that either reads and then changes.
    unsafe { pac::Peripherals::steal() }
}

/// The port of a pin.
fn port(pin: u8) -> &'static gpioh::RegisterBlock {
    let ports = [pac::GPIOA::ptr().cast(), pac::GPIOB::ptr().cast(), pac::GPIOC::ptr()];
    // SAFETY: all ports have the same registers, and differ only in their values after a reset.
    unsafe { &*ports[usize::from(pin / 16)] }
}

/// Sets the two bits that a pin has in MODER and in PUPDR.
fn configure(pin: u8, mode: u32, pull: u32) {
    let with = |bits: u32, field: u32| bits & !(0b11 << (pin % 16 * 2)) | field << (pin % 16 * 2);
    port(pin).pupdr().modify(|r, w| unsafe { w.bits(with(r.bits(), pull)) });
    port(pin).moder().modify(|r, w| unsafe { w.bits(with(r.bits(), mode)) });
}

impl Chip for Board {
    const SETTINGS: Settings = SETTINGS;
    const TICKS_PER_SECOND: u32 = 1_000_000;

    fn ticks(&self) -> u64 {
        TIME.now(|| registers().TIM2.cnt().read().bits())
    }

    fn read_port(&self) -> u64 {
        let read = |first: u8| match SETTINGS.inputs >> first & 0xffff {
            0 => 0,
            _ => u64::from(port(first).idr().read().bits() & 0xffff) << first,
        };
        read(0) | read(16) | read(32)
    }

    fn take_edges(&self) -> u32 {
        let pending = registers().EXTI.pr().read().bits() & LINE_MASK;
        registers().EXTI.pr().write(|w| unsafe { w.bits(pending) });
        (pending != 0).into()
    }

    fn listen(&self, listening: bool) {
        // A line that is masked in EXTI latches nothing, so it is masked in the NVIC.
        let source = match STROBE % 16 {
            0 => Interrupt::EXTI0,
            1 => Interrupt::EXTI1,
            2 => Interrupt::EXTI2,
            3 => Interrupt::EXTI3,
            4 => Interrupt::EXTI4,
            5..=9 => Interrupt::EXTI9_5,
            _ => Interrupt::EXTI15_10,
        };
        if listening { unsafe { NVIC::unmask(source) } } else { NVIC::mask(source) }
    }
}

/// An output that is chosen by its number.
struct Output(u8);

impl Output {
    fn new(pin: u8) -> Self {
        configure(pin, 0b01, 0b00);
        Self(pin)
    }
}

impl ErrorType for Output {
    type Error = Infallible;
}

impl OutputPin for Output {
    fn set_low(&mut self) -> Result<(), Infallible> {
        port(self.0).bsrr().write(|w| unsafe { w.bits(1 << (16 + self.0 % 16)) });
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        port(self.0).bsrr().write(|w| unsafe { w.bits(1 << (self.0 % 16)) });
        Ok(())
    }
}

fn latch_strobe() {
    let pac::Peripherals { SYSCFG: syscfg, EXTI: exti, .. } = registers();
    let choice = u32::from(STROBE / 16) << (STROBE % 4 * 4);
    match STROBE % 16 / 4 {
        0 => syscfg.exticr1().write(|w| unsafe { w.bits(choice) }),
        1 => syscfg.exticr2().write(|w| unsafe { w.bits(choice) }),
        2 => syscfg.exticr3().write(|w| unsafe { w.bits(choice) }),
        _ => syscfg.exticr4().write(|w| unsafe { w.bits(choice) }),
    };
    exti.rtsr().write(|w| unsafe { w.bits(LINE_MASK) });
    exti.ftsr().write(|w| unsafe { w.bits(LINE_MASK) });
    exti.imr().write(|w| unsafe { w.bits(LINE_MASK) });
}

fn start_sampling(hz: u32) {
    // SAFETY: nothing else uses SysTick.
    let mut ticker = unsafe { cortex_m::Peripherals::steal() }.SYST;
    // At an eighth of the core's clock, its 24 bits reach down to 1 Hz.
    ticker.set_clock_source(SystClkSource::External);
    ticker.set_reload((CORE_HZ / 8 + hz / 2) / hz - 1);
    ticker.clear_current();
    ticker.enable_interrupt();
    ticker.enable_counter();
}

pub fn start() -> Parts<impl Write + WriteReady, impl OutputPin, impl OutputPin> {
    let chip = registers();
    // The internal oscillator, since the first revision of the board has no other.
    let mut rcc = chip.RCC.freeze(Config::hsi().sysclk(CORE_HZ.Hz()));
    let port_a = chip.GPIOA.split(&mut rcc);
    pac::GPIOB::enable(&mut rcc);
    pac::GPIOC::enable(&mut rcc);
    pac::SYSCFG::enable(&mut rcc);
    pac::TIM2::enable(&mut rcc);
    chip.TIM2.psc().write(|w| unsafe { w.bits((rcc.clocks.timclk1().raw() / Board::TICKS_PER_SECOND - 1) as _) });
    // The prescaler takes effect at an update.
    chip.TIM2.egr().write(|w| w.ug().set_bit());
    chip.TIM2.cr1().write(|w| w.cen().set_bit());

    let pull = match SETTINGS.pull {
        Pull::None => 0b00,
        Pull::Up => 0b01,
        Pull::Down => 0b10,
    };
    SETTINGS.input_pins().for_each(|pin| configure(pin, 0b00, pull));
    let (alarm, led) = (SETTINGS.alarm.map(Output::new), port_a.pa5.into_push_pull_output());
    let console = chip.USART2.serial::<u8>((port_a.pa2, port_a.pa3), SETTINGS.baud.bps(), &mut rcc);
    let (console, mut console_reader) = console.expect("twinwatch has checked the baud rate").split();

    match SETTINGS.tap {
        Tap::Strobe { .. } => latch_strobe(),
        Tap::Sampled(hz) => start_sampling(hz),
        Tap::Serial { rx: None, .. } => {
            RxListen::listen(&mut console_reader);
            critical_section::with(|section| CONSOLE.replace(section, Some(Nonblocking::new(console_reader))));
            unsafe { NVIC::unmask(Interrupt::USART2) };
        }
        Tap::Serial { baud, .. } => {
            let line = chip.USART1.rx::<u8>(port_a.pa10, baud.bps(), &mut rcc);
            let mut line = line.expect("twinwatch has checked the baud rate");
            RxListen::listen(&mut line);
            critical_section::with(|section| LINE.replace(section, Some(Nonblocking::new(line))));
            unsafe { NVIC::unmask(Interrupt::USART1) };
        }
    }
    Parts { console: Nonblocking::new(console), alarm, led }
}

macro_rules! edge_handlers {
    ($($source:ident)*) => {$(
        #[interrupt]
        fn $source() {
            CAPTURE.edge(&Board);
        }
    )*};
}

edge_handlers!(EXTI0 EXTI1 EXTI2 EXTI3 EXTI4 EXTI9_5 EXTI15_10);

#[exception]
fn SysTick() {
    CAPTURE.sample(&Board);
}

#[interrupt]
fn USART1() {
    critical_section::with(|section| LINE.borrow_ref_mut(section).as_mut().map(|rx| CAPTURE.receive(&Board, rx)));
}

#[interrupt]
fn USART2() {
    critical_section::with(|section| CONSOLE.borrow_ref_mut(section).as_mut().map(|rx| CAPTURE.receive(&Board, rx)));
}
