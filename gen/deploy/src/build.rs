//! Builds a monitor for the board that a wiring file names.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use twinwatch_board::{Board, Design, events_per_second};
use twinwatch_fpga_board::{Bitstream, Board as FpgaBoard, Built, Reporting, WiredMonitor};
use twinwatch_report::Monitor;
use twinwatch_wiring::Tap;

use crate::catalog::AnyBoard;
use crate::product::Product;
use crate::wiring_file::WiringFile;

/// The edges of a strobe into an FPGA must be this many clocks apart.
const CLOCKS_PER_STROBE: u32 = 3;

/// Takes a warning or a step of the work, as lines for a terminal.
pub type Remark<'a> = &'a dyn Fn(&str);

/// What a build has made, and what that takes of its board.
#[derive(Serialize)]
pub struct BuildSummary {
    name: String,
    board: String,
    /// The board's chip, and how far it has been tried.
    #[serde(skip)]
    about_board: String,
    spec_hash: String,
    baud: u32,
    /// The rate that the board keeps up, whatever the events are.
    events_per_second: u64,
    #[serde(flatten)]
    usage: Usage,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Usage {
    Firmware {
        elf: PathBuf,
        uf2: Option<PathBuf>,
        project: PathBuf,
        flash: Share,
        ram: Share,
        /// How many events may wait.
        queue: u64,
        #[serde(skip)]
        console: String,
    },
    Fpga {
        bitstream: PathBuf,
        files: Vec<PathBuf>,
        reports: Reporting,
        logic_cells: Share,
        block_rams: Share,
        clock_mhz: f64,
        pll: bool,
        mhz: Option<f64>,
    },
}

#[derive(Serialize)]
struct Share {
    used: u64,
    total: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    monitor: Option<u64>,
}

impl Share {
    fn new(used: u64, total: impl Into<u64>) -> Share {
        Share { used, total: total.into(), monitor: None }
    }

    fn in_bytes(&self) -> String {
        format!("{} of {} bytes ({}%)", self.used, self.total, (100 * self.used).div_ceil(self.total.max(1)))
    }
}

fn spec_hash(monitor: &Monitor) -> String {
    format!("{:016x}", monitor.spec.identity.source)
}

fn firmware(
    monitor: &Monitor,
    file: &WiringFile,
    board: &Board,
    out: &Path,
    remark: Remark,
) -> Result<(Product, BuildSummary)> {
    let Monitor { spec, plan, stem, .. } = monitor;
    let connections =
        twinwatch_board::connect(board, &file.wiring, spec, plan).map_err(|errors| file.refuse(&errors))?;
    connections.warnings.iter().for_each(|warning| remark(&(file.render(warning) + "\n")));
    let queue = file.wiring.queue.as_ref().map(|queue| *queue.get_ref());
    let image = twinwatch_board::build(&Design::new(spec, plan, stem, board, &connections, queue)?, out)?;

    let usage = Usage::Firmware {
        elf: image.path.clone(),
        uf2: image.uf2_path(),
        project: out.to_owned(),
        flash: Share::new(image.flash_bytes() as u64, board.flash.bytes),
        ram: Share {
            monitor: Some(image.monitor_bytes),
            ..Share::new(image.static_bytes, board.free_ram(&connections.tap))
        },
        queue: board
            .ring_for(&connections.tap)
            .map_or(image.queue_entries() as u64, |ring| u64::from(ring.entries) - 1),
        console: board.console.clone(),
    };
    let summary = BuildSummary {
        name: image.label.name.clone(),
        board: board.name.clone(),
        about_board: format!("{}; {}", board.chip, board.tested),
        spec_hash: spec_hash(monitor),
        baud: connections.baud,
        events_per_second: events_per_second(&plan.circuit, board, &connections),
        usage,
    };
    Ok((Product::Image(Box::new(image)), summary))
}

fn bitstream(
    monitor: &Monitor,
    file: &WiringFile,
    board: &FpgaBoard,
    out: &Path,
    remark: Remark,
) -> Result<(Product, BuildSummary)> {
    let Monitor { spec, plan, stem, .. } = monitor;
    let connected = twinwatch_fpga_board::connect(board, &file.wiring, spec);
    let (connections, clocks) = connected.map_err(|errors| file.refuse(&errors))?;
    connections.warnings.iter().for_each(|warning| remark(&(file.render(warning) + "\n")));
    let wired = WiredMonitor::new(board, &connections, spec, plan, stem);
    let product = Bitstream::place(out, &wired.monitor.name, board, connections.baud)?;
    let Built { bitstream, reporting, clock, layout } = twinwatch_fpga_board::build(&wired, &clocks, remark)?;
    if reporting != Reporting::Witness {
        remark(&format!("warning: for want of room, the board reports {reporting}"));
    }
    let mut files = Vec::from(twinwatch_fpga_board::sources(&wired, reporting, clock));
    files.extend([wired.constraints(clock), product.label_file()]);
    twinwatch_emit::write(out, &files)?;
    twinwatch_emit::write_file(&product.path, &bitstream)?;

    let usage = Usage::Fpga {
        bitstream: product.path.clone(),
        files: files.iter().map(|file| out.join(&file.path)).collect(),
        reports: reporting,
        logic_cells: Share::new(layout.logic_cells.used, layout.logic_cells.available),
        block_rams: Share::new(layout.block_rams.used, layout.block_rams.available),
        clock_mhz: clock.mhz(),
        pll: clock.is_from_pll(),
        mhz: layout.mhz,
    };
    let clocks_per_event = if matches!(connections.tap, Tap::Strobe { .. }) { CLOCKS_PER_STROBE } else { 1 };
    let summary = BuildSummary {
        name: product.label.name.clone(),
        board: board.name.clone(),
        about_board: format!("{}; {}", board.chip.name, board.has.tested),
        spec_hash: spec_hash(monitor),
        baud: connections.baud,
        events_per_second: (clock.hz / clocks_per_event).into(),
        usage,
    };
    Ok((Product::Bitstream(product), summary))
}

/// Builds a monitor that was planned for a device, and leaves the product and its sources in `out`.
pub fn build(monitor: &Monitor, file: &WiringFile, out: &Path, remark: Remark) -> Result<(Product, BuildSummary)> {
    match &file.board {
        AnyBoard::Microcontroller(board) => firmware(monitor, file, board, out, remark),
        AnyBoard::Fpga(board) => bitstream(monitor, file, board, out, remark),
    }
}

impl Display for BuildSummary {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let BuildSummary { board, about_board, baud, events_per_second, .. } = self;
        match &self.usage {
            Usage::Firmware { elf, uf2, project, flash, ram, queue, console } => {
                [elf].into_iter().chain(uf2).try_for_each(|path| writeln!(f, "wrote {}", path.display()))?;
                writeln!(f, "  board    {board} ({about_board})")?;
                writeln!(f, "  flash    {}", flash.in_bytes())?;
                let monitor = ram.monitor.unwrap_or_default();
                writeln!(f, "  RAM      {}, of which the monitor takes {monitor}; the rest is stack", ram.in_bytes())?;
                writeln!(f, "  rate     {events_per_second} events a second at the worst cost, and bursts of {queue}")?;
                writeln!(f, "  reports  {console}, at {baud} baud")?;
                writeln!(f, "  sources  {}, a Cargo project", project.display())
            }
            Usage::Fpga { bitstream, files, reports, logic_cells, block_rams, clock_mhz, pll, mhz } => {
                files.iter().chain([bitstream]).try_for_each(|path| writeln!(f, "wrote {}", path.display()))?;
                writeln!(f, "  board        {board} ({about_board})")?;
                writeln!(f, "  logic cells  {} of {}", logic_cells.used, logic_cells.total)?;
                writeln!(f, "  block RAMs   {} of {}", block_rams.used, block_rams.total)?;
                let source = if *pll { " from the PLL" } else { "" };
                writeln!(f, "  clock        {clock_mhz} MHz{source}; it would reach {:.1}", mhz.unwrap_or_default())?;
                writeln!(f, "  rate         {events_per_second} events a second")?;
                writeln!(f, "  reports      {reports}, on the USB serial port at {baud} baud")
            }
        }
    }
}
