//! `twinwatch prove`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use twinwatch::Target;
use twinwatch_fpga::prove::{self, Claim, Effort, Scope};

use crate::generate;
use crate::output::Output;

#[derive(clap::Args)]
pub struct Arguments {
    /// The spec: a .tw or .hltl file
    spec: PathBuf,
    /// Check this file, which `gen` wrote for the spec, not a fresh one
    #[arg(long, value_name = "FILE")]
    verilog: Option<PathBuf>,
    /// Check the monitor as split over its lanes
    #[arg(long)]
    distributed: bool,
    /// If there is no proof, the clocks to search for a difference
    #[arg(long, value_name = "CLOCKS", default_value_t = 24, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    depth: u32,
    /// The most time for that search; 0 makes none
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    seconds: u32,
    /// The most time for each part of the proof; 0 tries none
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    proof_seconds: u32,
    /// Leave out the reasons, event numbers and witnesses
    #[arg(long)]
    flags_only: bool,
    /// The folder for the waveform of a difference
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    /// Also write the proof into this folder, as a SymbiYosys project
    #[arg(long, value_name = "DIR")]
    sby: Option<PathBuf>,
}

pub fn prove(arguments: &Arguments) -> Result<Output> {
    let source = crate::spec::load(&arguments.spec, Target::Device)?;
    let split = source.split(arguments.distributed)?;
    let design = generate::design(&source, split.as_ref());
    let monitor = design.verilog()?;
    let shipped = match &arguments.verilog {
        Some(path) => std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?,
        None => monitor.file.text.clone().into_bytes(),
    };
    let Arguments { depth, seconds, proof_seconds, .. } = *arguments;
    let scope = if arguments.flags_only { Scope::Flags } else { Scope::Everything };
    let effort = Effort { depth, seconds, proof_seconds };
    let shipped = String::from_utf8_lossy(&shipped);
    let claim = Claim { circuit: design.circuit, split: design.split, monitor: &monitor, shipped: &shipped };
    claim.check_kind()?;
    let mut written = String::new();
    let project = arguments
        .sby
        .as_ref()
        .map(|folder| generate::write(folder, &claim.project(scope)?, &mut written))
        .transpose()?;
    let proof = prove::prove(claim, scope, effort)?;
    let mut output = Output::of(&proof, proof.status())?;
    output.text += &written;
    if let Some(files) = project {
        output.json["files"] = files.into();
    }
    if let Some(waveform) = proof.waveform {
        output.json["waveform"] = generate::write(&arguments.out, &[waveform], &mut output.text)?.concat().into();
    }
    Ok(output)
}
