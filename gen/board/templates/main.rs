//! A monitor on a board. `board` starts the chip and fills `CAPTURE` from its interrupts; `wiring` makes events of that.

#![no_std]
#![no_main]

mod board;
mod wiring;

use core::sync::atomic::AtomicU32;

use runtime::{Buffers, Capture, Station};
use wiring::Wired;

static CAPTURE: Capture<{ wiring::QUEUE }> = Capture::new();

#[unsafe(no_mangle)]
static mut TWINWATCH_MONITOR: Wired = Wired::NEW;

/// How many edges and bytes have been dealt with. Whatever drives an emulated board waits on it.
#[unsafe(no_mangle)]
static TWINWATCH_PROGRESS: AtomicU32 = AtomicU32::new(0);

#[unsafe(link_section = ".twinwatch")]
#[used]
static LABEL: [u8; include_bytes!("../image.json").len()] = *include_bytes!("../image.json");

#[board::entry]
fn main() -> ! {
    let monitor = &raw mut TWINWATCH_MONITOR;
    // SAFETY: this is the only reference, since `main` runs once.
    let monitor = unsafe { &mut *monitor };
    let buffers = Buffers {
        status: &mut [0; wiring::STATUS_BYTES],
        details: &mut [0; wiring::DETAILS_BYTES],
        event: &mut [0; wiring::EVENT_BYTES],
    };
    let mut station = Station::new(&board::Board, monitor, board::start(), buffers);
    loop {
        station.turn(&CAPTURE, &TWINWATCH_PROGRESS);
    }
}

/// The board falls silent, which `twinwatch watch` reports.
#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
