//! The boards and their pins, for `twinwatch boards`.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use twinwatch_board::{Board, built_in_files};
use twinwatch_wiring::Pin;

use crate::catalog::AnyBoard;

const PINS_PER_LINE: usize = 14;

/// Some boards, to be shown.
pub enum Listing {
    /// Each in brief.
    All(Vec<AnyBoard>),
    /// One in full.
    One(AnyBoard),
}

fn headline(board: &AnyBoard) -> String {
    match board {
        AnyBoard::Microcontroller(board) => {
            let Board { name, title, chip, tested, flash, ram, .. } = &**board;
            format!(
                "{name}: {title}, {chip}, {} KiB of flash, {} KiB of RAM; {tested}",
                flash.bytes >> 10,
                ram.bytes >> 10
            )
        }
        AnyBoard::Fpga(board) => {
            let mhz = board.has.hz / 1_000_000;
            format!(
                "{}: {}, an FPGA ({}) at {mhz} MHz; {}",
                board.name, board.has.title, board.chip.name, board.has.tested
            )
        }
    }
}

fn write_taps(f: &mut Formatter, board: &Board) -> fmt::Result {
    writeln!(f, "  reports     {}", board.console)?;
    let second = board.second_serial_rx.as_ref().map_or(String::new(), |pin| format!(" and for a second line {pin}"));
    writeln!(f, "  serial tap  {}{second}, or the console", board.serial_rx.as_deref().unwrap_or("any pin"))?;
    let strobes = if board.strobes.is_empty() { "any pin".to_owned() } else { board.strobes.join(" ") };
    writeln!(f, "  strobe      {strobes}")?;
    writeln!(
        f,
        "  sample      up to {} a second{}",
        board.most_sample_hz,
        if board.ring.is_some() { ", or on change" } else { "" }
    )?;
    if board.ring.is_some() {
        writeln!(f, "  SPI tap     cs, mosi and miso on three neighbouring pins")
    } else {
        Ok(())
    }
}

fn write_pins(f: &mut Formatter, pins: &[Pin]) -> fmt::Result {
    writeln!(f, "\n  {:8} {:18} Note", "Pin", "Labels")?;
    pins.iter().try_for_each(|Pin { name, labels, reserved, caution, .. }| {
        let note = reserved.as_ref().map(|purpose| format!("reserved: {purpose}"));
        let note = note.or(caution.as_ref().map(|caution| format!("also {caution}"))).unwrap_or_default();
        writeln!(f, "{}", format!("  {name:8} {:18} {note}", labels.join(" ")).trim_end())
    })
}

fn write_brief(f: &mut Formatter, board: &AnyBoard) -> fmt::Result {
    writeln!(f, "{}", headline(board))?;
    let free: Vec<&str> =
        board.pinout().pins.iter().filter(|pin| pin.reserved.is_none()).map(|pin| pin.name.as_str()).collect();
    for (line, pins) in free.chunks(PINS_PER_LINE).enumerate() {
        writeln!(f, "  {:5} {}", if line == 0 { "pins" } else { "" }, pins.join(" "))?;
    }
    writeln!(f)
}

impl Display for Listing {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Listing::All(boards) => {
                boards.iter().try_for_each(|board| write_brief(f, board))?;
                writeln!(
                    f,
                    "None has been tried on a physical board. `twinwatch boards NAME` shows labels and reserved pins."
                )
            }
            Listing::One(board) => {
                writeln!(f, "{}", headline(board))?;
                if let AnyBoard::Microcontroller(board) = board {
                    write_taps(f, board)?;
                }
                write_pins(f, board.pinout().pins)
            }
        }
    }
}

fn described(board: &AnyBoard) -> Value {
    match board {
        AnyBoard::Microcontroller(board) => json!({
            "name": board.name,
            "kind": "microcontroller",
            "title": board.title,
            "chip": board.chip,
            "target": board.target,
            "tested": board.tested,
            "qemu": board.qemu.as_ref().map(|qemu| &qemu.machine),
            "flash_bytes": board.flash.bytes,
            "ram_bytes": board.ram.bytes,
            "pins": board.pins,
        }),
        AnyBoard::Fpga(board) => json!({
            "name": board.name,
            "kind": "fpga",
            "title": board.has.title,
            "chip": board.chip.name,
            "tested": board.has.tested,
            "hz": board.has.hz,
            "pins": board.has.pins,
        }),
    }
}

impl Serialize for Listing {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let boards = match self {
            Listing::All(boards) => boards,
            Listing::One(board) => std::slice::from_ref(board),
        };
        json!({ "boards": boards.iter().map(described).collect::<Value>() }).serialize(serializer)
    }
}

/// The files of a board that has been copied.
#[derive(Serialize)]
pub struct Copied {
    files: Vec<PathBuf>,
}

/// Copies the files of a built-in microcontroller board to a folder, as the start of a user's own.
pub fn copy_board(name: &str, folder: &Path) -> Result<Copied> {
    AnyBoard::named(name)?;
    let texts = built_in_files(name).context("only a microcontroller board that comes with twinwatch can be copied")?;
    let files: Vec<PathBuf> = texts.iter().map(|(name, _)| folder.join(name)).collect();
    for path in &files {
        ensure!(!path.exists(), "{} exists; choose another folder", path.display());
    }
    files.iter().zip(texts).try_for_each(|(path, (_, text))| twinwatch_emit::write_file(path, text.as_bytes()))?;
    Ok(Copied { files })
}

impl Display for Copied {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.files.iter().try_for_each(|path| writeln!(f, "wrote {}", path.display()))
    }
}
