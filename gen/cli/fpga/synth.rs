//! `twinwatch synth`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use twinwatch_circuit::Flag;
use twinwatch_emit::{File, signature};
use twinwatch_fpga::flow::{Flow, Goal, Layout, NETLIST, SOURCE};
use twinwatch_fpga::{Chip, Family};
use twinwatch_plan::Target;

use crate::source::Source;
use crate::{Output, Status, generate};

/// What the placer aims for. It hardly changes what it reaches.
const GOAL_MHZ: f64 = 100.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// The spec: a .tw or .hltl file
    spec: PathBuf,
    /// hx8k, hx1k or up5k (iCE40); ecp5-12f, -25f, -45f or -85f; or xilinx7, which gets Yosys's estimate only
    #[arg(long, visible_alias = "device", default_value = "hx8k")]
    chip: Chip,
    /// Connect the reasons, event numbers and witnesses too, not only the flags
    #[arg(long)]
    witness: bool,
    /// Measure the monitor as split over its lanes
    #[arg(long)]
    distributed: bool,
    /// Place and route this many times, and report the median clock; 0 stops after synthesis
    #[arg(long, value_name = "N", default_value_t = 1)]
    seeds: u32,
    /// Keep the netlist and the tools' logs in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// The layout with the median clock.
fn median_layout(flow: &Flow, seeds: u32) -> Result<Layout> {
    let mut layouts = Vec::new();
    for seed in 1..=seeds {
        eprintln!("placing and routing with seed {seed}");
        layouts.push(flow.lay_out(Goal { mhz: GOAL_MHZ, seed, pins: None })?);
    }
    layouts.sort_by(|a, b| a.mhz.unwrap_or_default().total_cmp(&b.mhz.unwrap_or_default()));
    Ok(layouts.swap_remove((layouts.len() - 1) / 2))
}

pub fn synth(arguments: &Arguments) -> Result<Output> {
    let (source, work) = (Source::load(&arguments.spec, Target::Device)?, tempfile::tempdir()?);
    let monitor = source.monitor(source.split(arguments.distributed)?.as_ref(), work.path()).verilog()?;
    std::fs::write(work.path().join(SOURCE), &monitor.file.text)?;
    let (chip, details) = (arguments.chip, monitor.outputs[Flag::ALL.len()..].iter());
    let open: Vec<&str> = details.filter(|_| !arguments.witness).map(|port| port.name.as_str()).collect();
    let flow = Flow { folder: work.path(), top: &monitor.name, chip };
    eprintln!("synthesising");
    let cells = flow.synthesise(&open)?;
    let routes = chip.family != Family::Xilinx7 && arguments.seeds > 0;
    let layout =
        routes.then(|| flow.fit_pins(&cells).and_then(|()| median_layout(&flow, arguments.seeds))).transpose()?;

    let connected = if arguments.witness { "flags and witness" } else { "flags only" };
    let mut text = format!("monitor {} on {}, {connected}\n", monitor.name, chip.name);
    writeln!(text, "  LUTs         {}\n  flip-flops   {}", cells.luts, cells.flip_flops)?;
    match &layout {
        Some(layout @ Layout { logic_cells, block_rams, mhz, .. }) => {
            writeln!(text, "  logic cells  {} of {}", logic_cells.used, logic_cells.available)?;
            writeln!(text, "  block RAMs   {} of {}", block_rams.used, block_rams.available)?;
            match (layout.shortage(), mhz) {
                (Some(shortage), _) => {
                    writeln!(text, "  does not fit: {shortage}; lower `capacity`, or try another --chip")?
                }
                (None, Some(mhz)) => writeln!(text, "  clock        {mhz:.1} MHz")?,
                (None, None) => writeln!(text, "  clock        no path leads from one register to another")?,
            }
        }
        None => writeln!(text, "  block RAMs   {}\n  Yosys's estimate: nothing was placed or timed", cells.block_rams)?,
    }
    let mut files = Vec::new();
    if let Some(out) = &arguments.out {
        let kept = [NETLIST, "yosys.log", "nextpnr.log"].into_iter().filter_map(|file| {
            let text = format!("// {}\n{}", signature(), std::fs::read_to_string(work.path().join(file)).ok()?);
            Some(File { path: format!("{}_{file}", monitor.name).into(), text })
        });
        files = generate::write(out, &kept.collect::<Vec<_>>(), &mut text)?;
    }
    let fits = layout.as_ref().map(|layout| layout.lacking.is_empty());
    let json = json!({
        "name": monitor.name,
        "chip": chip.name,
        "witness": arguments.witness,
        "luts": cells.luts,
        "flip_flops": cells.flip_flops,
        "block_rams": cells.block_rams,
        "logic_cells": layout.as_ref().map(|layout| layout.logic_cells.used),
        "mhz": layout.as_ref().and_then(|layout| layout.mhz),
        "fits": fits,
        "cells": cells.by_type,
        "files": files,
    });
    Ok(Output { text, json, status: if fits == Some(false) { Status::BadInput } else { Status::Fine } })
}
