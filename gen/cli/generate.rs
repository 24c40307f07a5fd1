//! `twinwatch gen`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use serde_json::json;
use twinwatch::{Monitor, Status};
use twinwatch_circuit::Split;
use twinwatch_cosim::Design;
use twinwatch_emit::File;
use twinwatch_fpga::{bind, bus, formal};
use twinwatch_plan::Target;

use crate::output::Output;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    /// DIR/NAME.v, in Verilog-2005
    Verilog,
    /// DIR as a no_std crate
    Rust,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Bus {
    /// DIR/NAME_axi_lite.v
    Axi4Lite,
    /// DIR/NAME_wishbone.v
    Wishbone,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("site").multiple(true))]
pub struct Arguments {
    /// The spec: a .tw or .hltl file, whose stem names the monitor
    spec: PathBuf,
    /// What to write
    #[arg(long)]
    target: Language,
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Split it into a monitor for each lane, and a combiner
    #[arg(long)]
    distributed: bool,
    /// Add a C header, and build a static library: for this machine, or for a Rust target
    #[arg(long, value_name = "TARGET", require_equals = true, conflicts_with_all = ["distributed", "bus", "site"])]
    c_api: Option<Option<String>>,
    /// Leave the witness out of the C library, which saves RAM and instructions
    #[arg(long, requires = "c_api")]
    no_witness: bool,
    /// Add a journal to the crate, which keeps the monitor in flash through power cuts
    #[arg(long, conflicts_with_all = ["distributed", "c_api"])]
    journal: bool,
    /// Also write a block of registers for this bus, and DIR/NAME.h
    #[arg(long, conflicts_with_all = ["distributed", "site"])]
    bus: Option<Bus>,
    /// Also write DIR/NAME_instance.vh, an instance to paste into your design
    #[arg(long, group = "site")]
    snippet: bool,
    /// Also write DIR/NAME_bind.sv, which in simulation puts the monitor into this module and prints its witnesses
    #[arg(long, value_name = "MODULE", group = "site")]
    bind: Option<String>,
    /// Also write DIR/NAME_formal.sv, which asserts the properties for a formal tool, and its instance DIR/NAME_formal.vh
    #[arg(long, group = "site", conflicts_with = "distributed")]
    formal: bool,
    /// Assume this property there, or with a `*` at its end all that start so
    #[arg(long, value_name = "PROPERTY", value_delimiter = ',', requires = "formal")]
    assume: Vec<String>,
    /// The clock in your design
    #[arg(long, value_name = "SIGNAL", default_value = "clk", requires = "site")]
    clock: String,
    /// Its reset, active high: write `!resetn` for one that is active low
    #[arg(long, value_name = "SIGNAL", default_value = "rst", requires = "site")]
    reset: String,
    /// What says that a clock is an event
    #[arg(long, value_name = "SIGNAL", default_value = "1'b1", requires = "site")]
    enable: String,
    /// Connect an input to this signal, not to the one of its own name
    #[arg(long, value_name = "INPUT=SIGNAL", value_parser = crate::capture::assignment::<String>, requires = "site")]
    map: Vec<(String, String)>,
}

/// The name and the files of the monitor with a register block.
fn on_bus(source: &Monitor, bus: Bus) -> Result<(String, Vec<File>)> {
    let plan = twinwatch_plan::plan_rearmable(&source.spec).map_err(|errors| anyhow!("{}", errors[0].message))?;
    let bus = match bus {
        Bus::Axi4Lite => bus::Bus::AxiLite,
        Bus::Wishbone => bus::Bus::Wishbone,
    };
    bus::generate(&plan, &source.stem, bus).map(|(monitor, files)| (monitor.name, files))
}

/// Writes files below `folder`, and says so in `text`. Returns their paths.
pub fn write(folder: &Path, files: &[File], text: &mut String) -> Result<Vec<String>> {
    twinwatch_emit::write(folder, files)?;
    let paths: Vec<String> = files.iter().map(|file| folder.join(&file.path).display().to_string()).collect();
    text.extend(paths.iter().map(|path| format!("wrote {path}\n")));
    Ok(paths)
}

/// The monitor in one piece, or in those of `split`.
pub fn design<'a>(monitor: &'a Monitor, split: Option<&'a Split>) -> Design<'a> {
    split.map_or(Design::new(&monitor.plan.circuit, &monitor.stem), |split| Design::distributed(split, &monitor.stem))
}

pub fn generate(arguments: &Arguments) -> Result<Output> {
    let source = crate::spec::load(&arguments.spec, Target::Device)?;
    let split = source.split(arguments.distributed)?;
    let mut text = String::new();
    let monitor = design(&source, split.as_ref());
    let Arguments { bus, snippet, bind: target, clock, reset, enable, map, .. } = arguments;
    if let Some(target) = &arguments.c_api {
        ensure!(matches!(arguments.target, Language::Rust), "--c-api needs --target rust");
        let generated = monitor.firmware();
        let paths =
            twinwatch_capi::build(&source.plan, &generated, !arguments.no_witness, &arguments.out, target.as_deref())?;
        let paths: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
        text.extend(paths.iter().map(|path| format!("wrote {path}\n")));
        return Ok(Output { text, json: json!({ "name": generated.name, "files": paths }), status: Status::Fine });
    }
    ensure!(!arguments.journal || matches!(arguments.target, Language::Rust), "--journal needs --target rust");
    let uses = arguments.formal.then(|| formal::Uses::new(&source.plan, &arguments.assume)).transpose()?;
    let (name, files) = match (arguments.target, bus) {
        (Language::Verilog, Some(bus)) => on_bus(&source, *bus)?,
        (Language::Verilog, None) => {
            let generated = monitor.verilog()?;
            let Monitor { spec, plan, .. } = &source;
            let site =
                bind::Site { clock: clock.clone(), reset: reset.clone(), enable: enable.clone(), map: map.clone() };
            ensure!(target.is_none() || split.is_none(), "--bind prints witnesses, which a distributed monitor lacks");
            let bound = target.as_ref().map(|target| bind::bind(spec, plan, &generated, target, &site)).transpose()?;
            let instance = snippet.then(|| bind::snippet(spec, &generated, &site)).transpose()?;
            let checker = uses.as_ref().map(|uses| formal::checker(spec, plan, &generated, uses, &site)).transpose()?;
            let extras = instance.into_iter().chain(bound).chain(checker.into_iter().flatten());
            (generated.name, [generated.file].into_iter().chain(extras).collect())
        }
        (Language::Rust, _) => {
            ensure!(bus.is_none() && !snippet && target.is_none(), "--bus, --snippet and --bind need --target verilog");
            ensure!(uses.is_none(), "--formal needs --target verilog");
            let journaled =
                arguments.journal.then(|| twinwatch_rust::generate_with_journal(monitor.circuit, monitor.stem));
            let generated = journaled.transpose()?.unwrap_or_else(|| monitor.firmware());
            (generated.name, generated.files)
        }
    };
    let paths = write(&arguments.out, &files, &mut text)?;
    let mut json = json!({ "name": name, "files": paths });
    if let Some(uses) = uses {
        text += &uses.to_string();
        json["properties"] = json!(uses);
    }
    Ok(Output { text, json, status: Status::Fine })
}
