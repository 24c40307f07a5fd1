//! `twinwatch build`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use twinwatch_board::image::Image;
use twinwatch_board::memory;
use twinwatch_board::project::Design;
use twinwatch_plan::Target;

use super::wiring_file::WiringFile;
use crate::source::Source;
use crate::{Output, Status, fpga};

#[derive(clap::Args)]
pub struct Arguments {
    /// The spec: a .tw or .hltl file, whose stem names the image
    pub spec: PathBuf,
    /// The board, and which of its pins carries what
    #[arg(long, value_name = "FILE")]
    pub wiring: PathBuf,
    /// The folder for the image and its sources
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
}

/// Builds the firmware of a microcontroller in `folder`.
pub fn firmware(source: &Source, file: &WiringFile, folder: &Path) -> Result<Image> {
    let (Source { spec, plan, stem, .. }, board) = (source, &file.board()?);
    let connections = &board.connect(&file.wiring, &spec.inputs).map_err(|errors| file.show(&errors))?;
    file.show(&connections.warnings);
    let layout = memory::fit(spec, plan, board, connections, file.wiring.queue.as_ref().map(|queue| *queue.get_ref()))?;
    Image::build(&Design { spec, plan, stem, board, connections, layout }, folder)
}

pub fn build(arguments: &Arguments) -> Result<Output> {
    let (source, file) = (Source::load(&arguments.spec, Target::Device)?, WiringFile::read(&arguments.wiring)?);
    if let Some(board) = fpga::board::named(&file) {
        return Ok(fpga::board::build(&source, &file, &board, &arguments.out)?.1);
    }
    let image = firmware(&source, &file, &arguments.out)?;

    let (board, uf2) = (&image.label.board, image.uf2_path().map(|path| path.display().to_string()));
    let (elf, project) = (image.path.display().to_string(), arguments.out.display().to_string());
    let (flash, ram) = (image.flash_bytes() as u64, image.static_bytes);
    let share = |used: u64, all: u32| format!("{used} of {all} bytes ({}%)", (100 * used).div_ceil(all.into()));
    let mut text: String = [&elf].into_iter().chain(&uf2).map(|path| format!("wrote {path}\n")).collect();
    writeln!(text, "  board    {} ({}; {})", board.name, board.chip, board.tested)?;
    writeln!(text, "  flash    {}", share(flash, board.flash.bytes))?;
    let monitor = image.monitor_bytes;
    writeln!(
        text,
        "  RAM      {}, of which the monitor takes {monitor}; the rest is stack",
        share(ram, board.ram.bytes)
    )?;
    writeln!(text, "  reports  {}, at {} baud", board.console, image.label.connections.baud)?;
    writeln!(text, "  sources  {project}, a Cargo project")?;
    let json = json!({
        "name": image.label.name,
        "board": board.name,
        "spec_hash": format!("{:016x}", image.label.spec),
        "elf": elf,
        "uf2": uf2,
        "project": project,
        "baud": image.label.connections.baud,
        "flash": { "used": flash, "total": board.flash.bytes },
        "ram": { "used": ram, "total": board.ram.bytes, "monitor": monitor },
    });
    Ok(Output { text, json, status: Status::Fine })
}
