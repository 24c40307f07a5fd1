//! The `twinwatch` command.

mod board;
mod check;
mod cosim;
mod fpga;
mod generate;
mod minimize;
mod report;
mod run;
mod source;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};
use twinwatch_trace::Period;

/// The passes recurse as deep as a spec may nest.
const STACK_BYTES: usize = 256 << 20;

/// Compiles hyperproperties into fixed-size Verilog and no_std Rust, and checks both against a host simulation.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 nothing violated, 1 a violation or a disagreement, 2 bad usage or input, 3 something incomplete."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Report as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Check a spec, and explain how each property is monitored
    Check(check::Arguments),
    /// Monitor captures on this machine
    Run(run::Arguments),
    /// Write the monitor as Verilog or as a Rust crate
    Gen(generate::Arguments),
    /// Run the generated code, and compare it with the host simulation at every event
    Cosim(cosim::Arguments),
    /// Decide whether a function needs all the data that it gets, and write the minimiser that withholds the rest
    Minimize(minimize::Arguments),
    #[command(flatten)]
    Board(board::Command),
    #[command(flatten)]
    Fpga(fpga::Command),
}

/// How to make events of a capture.
#[derive(Args)]
struct Capture {
    /// Read an input from this signal, not from the one of its own name
    #[arg(long, value_name = "INPUT=SIGNAL", value_parser = mapping)]
    map: Vec<(String, String)>,
    /// Take the values just before each rising edge of this signal [default in a waveform: clk or clock]
    #[arg(long, value_name = "SIGNAL")]
    clock: Option<String>,
    /// Take the values once in each period, such as 10ns
    #[arg(long, value_name = "PERIOD", conflicts_with = "clock")]
    sample: Option<Period>,
}

fn mapping(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(input, signal)| (input.to_owned(), signal.to_owned())).ok_or("expected INPUT=SIGNAL")
}

impl Capture {
    /// Calls `sink` with each event of a capture.
    fn read(&self, path: &Path, spec: &twinwatch_lang::Spec, sink: impl FnMut(&twinwatch_trace::Event)) -> Result<()> {
        let options =
            twinwatch_trace::Options { map: self.map.clone(), clock: self.clock.clone(), sample: self.sample };
        twinwatch_trace::read(path, &spec.inputs, &options, sink)
            .map_err(|error| anyhow::anyhow!("{}: {error}", path.display()))
    }
}

/// The exit status.
#[derive(Clone, Copy)]
enum Status {
    Fine = 0,
    Violation = 1,
    BadInput = 2,
    Incomplete = 3,
}

/// What a command has to say, in both forms.
struct Output {
    text: String,
    json: serde_json::Value,
    status: Status,
}

fn execute(cli: Cli) -> Result<Status> {
    let Output { text, json, status } = match &cli.command {
        Command::Check(arguments) => check::check(arguments),
        Command::Run(arguments) => run::run(arguments),
        Command::Gen(arguments) => generate::generate(arguments),
        Command::Cosim(arguments) => cosim::cosim(arguments),
        Command::Minimize(arguments) => minimize::minimize(arguments),
        Command::Board(command) => board::execute(command),
        Command::Fpga(command) => fpga::execute(command),
    }?;
    match writeln!(std::io::stdout(), "{}", if cli.json { format!("{json:#}") } else { text.trim_end().to_owned() }) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(status),
    }
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    let worker = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(|| execute(cli));
    let outcome = worker
        .map_err(anyhow::Error::from)
        .and_then(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
    let status = outcome.unwrap_or_else(|error| {
        if !error.is::<source::Refused>() {
            eprintln!("error: {error:#}");
        }
        Status::BadInput
    });
    ExitCode::from(status as u8)
}
