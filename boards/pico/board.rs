//! The Raspberry Pi Pico. The microsecond timer tells the time, SysTick samples, and the IO bank latches rising and
//! falling edges apart, so that no missed edge goes unnoticed.

use core::cell::RefCell;

use cortex_m::peripheral::NVIC;
use cortex_m::peripheral::syst::SystClkSource;
pub use cortex_m_rt::entry;
use cortex_m_rt::exception;
use critical_section::Mutex;
use embedded_hal::digital::{OutputPin, PinState};
use embedded_io::{Write, WriteReady};
use rp2040_hal::fugit::HertzU32;
use rp2040_hal::gpio::bank0::{Gpio0, Gpio1, Gpio5};
use rp2040_hal::gpio::{self, DynBankId, DynFunction, DynPinId, DynPullType, FunctionUart, Pin, PullDown, PullUp};
use rp2040_hal::gpio::{FunctionSioInput, FunctionSioOutput};
use rp2040_hal::pac::{self, Interrupt, interrupt};
use rp2040_hal::typelevel::OptionTNone;
use rp2040_hal::uart::{self, DataBits, Reader, StopBits, UartConfig, UartPeripheral};
use rp2040_hal::{Clock, Sio, Timer, Watchdog, clocks};
use runtime::{Chip, Parts, Pull, Settings, Tap, WideCounter};

use crate::CAPTURE;
use crate::wiring::SETTINGS;

#[unsafe(link_section = ".boot2")]
#[used]
static BOOT2: [u8; 256] = rp2040_boot2::BOOT_LOADER_W25Q080;

const CRYSTAL_HZ: u32 = 12_000_000;
const STROBE: usize = if let Some(pin) = SETTINGS.strobe() { pin as usize } else { 0 };
/// The strobe's two edges, in the interrupt register that it shares with seven other pins.
const EDGES: u32 = 0b1100 << (4 * (STROBE % 8));

type ConsolePins = (Pin<Gpio0, FunctionUart, PullDown>, Pin<Gpio1, FunctionUart, PullUp>);
type LinePins = uart::Pins<OptionTNone, rp2040_hal::typelevel::OptionTSome<LinePin>, OptionTNone, OptionTNone>;
type LinePin = Pin<Gpio5, FunctionUart, PullUp>;

static TIME: WideCounter = WideCounter::new();
static CONSOLE: Mutex<RefCell<Option<Reader<pac::UART0, ConsolePins>>>> = Mutex::new(RefCell::new(None));
static LINE: Mutex<RefCell<Option<Reader<pac::UART1, LinePins>>>> = Mutex::new(RefCell::new(None));

pub struct Board;

fn registers() -> pac::Peripherals {
    // SAFETY: after `start`, interrupts and the main loop share no register that either reads and then changes.
    unsafe { pac::Peripherals::steal() }
}

fn pin(num: u8) -> Pin<DynPinId, DynFunction, DynPullType> {
    // SAFETY: twinwatch has checked that no pin is wired twice, and that none is the console's or the LED's.
    unsafe { gpio::new_pin(DynPinId { bank: DynBankId::Bank0, num }) }
}

impl Chip for Board {
    const SETTINGS: Settings = SETTINGS;
    const TICKS_PER_SECOND: u32 = 1_000_000;

    fn ticks(&self) -> u64 {
        TIME.now(|| registers().TIMER.timerawl().read().bits())
    }

    fn read_port(&self) -> u64 {
        Sio::read_bank0().into()
    }

    fn take_edges(&self) -> u32 {
        let bank = registers().IO_BANK0;
        let edges = bank.intr(STROBE / 8).read().bits() & EDGES;
        bank.intr(STROBE / 8).write(|w| unsafe { w.bits(edges) });
        u32::from(edges != 0) + u32::from(edges == EDGES)
    }

    fn listen(&self, listening: bool) {
        registers().IO_BANK0.proc0_inte(STROBE / 8).write(|w| unsafe { w.bits(if listening { EDGES } else { 0 }) });
    }
}

fn format(baud: u32) -> UartConfig {
    UartConfig::new(HertzU32::Hz(baud), DataBits::Eight, None, StopBits::One)
}

fn start_sampling(hz: u32, core_hz: u32) {
    // SysTick has 24 bits, so slow rates count the microsecond tick.
    let (source, source_hz) = match core_hz / hz < 1 << 24 {
        true => (SystClkSource::Core, core_hz),
        false => (SystClkSource::External, Board::TICKS_PER_SECOND),
    };
    // SAFETY: nothing else uses SysTick.
    let mut ticker = unsafe { cortex_m::Peripherals::steal() }.SYST;
    ticker.set_clock_source(source);
    ticker.set_reload((source_hz + hz / 2) / hz - 1);
    ticker.clear_current();
    ticker.enable_interrupt();
    ticker.enable_counter();
}

pub fn start() -> Parts<impl Write + WriteReady, impl OutputPin, impl OutputPin> {
    let pac::Peripherals { XOSC, CLOCKS, PLL_SYS, PLL_USB, RESETS: mut resets, WATCHDOG, .. } = registers();
    let (chip, mut watchdog) = (registers(), Watchdog::new(WATCHDOG));
    let clocks = clocks::init_clocks_and_plls(CRYSTAL_HZ, XOSC, CLOCKS, PLL_SYS, PLL_USB, &mut resets, &mut watchdog);
    let clocks = clocks.expect("the Pico's crystal suits the PLLs");
    Timer::new(chip.TIMER, &mut resets, &clocks);
    let pins = gpio::Pins::new(chip.IO_BANK0, chip.PADS_BANK0, Sio::new(chip.SIO).gpio_bank0, &mut resets);

    for mut input in SETTINGS.input_pins().filter_map(|input| pin(input).try_into_function::<FunctionSioInput>().ok()) {
        input.set_pull_type(match SETTINGS.pull {
            Pull::None => DynPullType::None,
            Pull::Up => DynPullType::Up,
            Pull::Down => DynPullType::Down,
        });
    }
    let alarm = SETTINGS.alarm.and_then(|alarm| pin(alarm).try_into_function::<FunctionSioOutput>().ok());
    let led = pins.gpio25.into_push_pull_output_in_state(PinState::Low);

    let uart_hz = clocks.peripheral_clock.freq();
    let console_pins: ConsolePins = (pins.gpio0.reconfigure(), pins.gpio1.reconfigure());
    let console = UartPeripheral::new(chip.UART0, console_pins, &mut resets).enable(format(SETTINGS.baud), uart_hz);
    let mut console = console.expect("twinwatch has checked the baud rate");
    // With its FIFO a UART interrupts late, and bytes would get the wrong time.
    console.set_fifos(!SETTINGS.timed);
    let (mut console_reader, console) = console.split();

    match SETTINGS.tap {
        Tap::Strobe { .. } => unsafe { NVIC::unmask(Interrupt::IO_IRQ_BANK0) },
        Tap::Sampled(hz) => start_sampling(hz, clocks.system_clock.freq().to_Hz()),
        Tap::Serial { rx: None, .. } => {
            console_reader.enable_rx_interrupt();
            critical_section::with(|section| CONSOLE.replace(section, Some(console_reader)));
            unsafe { NVIC::unmask(Interrupt::UART0_IRQ) };
        }
        Tap::Serial { baud, .. } => {
            let line_pins: LinePins = uart::Pins::default().rx(pins.gpio5.reconfigure());
            let line = UartPeripheral::new(chip.UART1, line_pins, &mut resets).enable(format(baud), uart_hz);
            let mut line = line.expect("twinwatch has checked the baud rate");
            line.set_fifos(!SETTINGS.timed);
            line.enable_rx_interrupt();
            critical_section::with(|section| LINE.replace(section, Some(line.split().0)));
            unsafe { NVIC::unmask(Interrupt::UART1_IRQ) };
        }
    }
    Parts { console, alarm, led }
}

#[interrupt]
fn IO_IRQ_BANK0() {
    CAPTURE.edge(&Board);
}

#[exception]
fn SysTick() {
    CAPTURE.sample(&Board);
}

#[interrupt]
fn UART0_IRQ() {
    critical_section::with(|section| CONSOLE.borrow_ref_mut(section).as_mut().map(|rx| CAPTURE.receive(&Board, rx)));
}

#[interrupt]
fn UART1_IRQ() {
    critical_section::with(|section| LINE.borrow_ref_mut(section).as_mut().map(|rx| CAPTURE.receive(&Board, rx)));
}
