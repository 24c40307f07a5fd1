//! The benchmark: it prints the tables of `docs/measurements.md`. Times are compared only within one run.

mod boards;
mod compiling;
#[path = "../cost/mod.rs"]
mod cost;
mod data;
mod decoding;
mod edits;
mod firmware;
mod fpga;
mod growth;
mod host;
mod hyper;
mod interfaces;
mod lanes;
mod measure;
#[path = "../pico/mod.rs"]
mod pico;
mod proofs;
mod scaling;
mod spot;
mod sweep;
mod taps;

#[path = "../support/mod.rs"]
mod support;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Long captures, beside mawk, rtlola-cli, r2u2_cli and wellen
    Host,
    /// The examples on longer and longer captures
    Scaling,
    /// Instructions and bytes in QEMU, beside hand-written code and rtlola2rust
    Firmware,
    /// Formulas over runs, beside RVHyper
    Hyper,
    /// Each feature through each interface
    Interfaces,
    /// Properties that keep much, on ten times the events
    Growth,
    /// Buses in sigrok sessions, beside sigrok-cli
    Decoding,
    /// Refusals and compile times of random specs
    Compiling,
    /// Many live obligations
    Data,
    /// Models and lanes
    Lanes,
    /// Event rates of the emulated boards
    Boards,
    /// The costs that `build` works out, beside the instructions in QEMU
    Costs,
    /// The Pico on real captures and fast buses
    Pico,
    /// The iCEBreaker on real captures
    Icebreaker,
    /// Cells, block RAMs and clocks
    Fpga,
    /// The proofs of the examples, the library and the baselines
    Proofs,
    /// What `prove` says of seeded edits to monitors
    Edits,
    /// A hundred million events through the Verilog's stores
    Sweep,
    /// Stream formulas, beside Spot's monitors
    Spot,
}

#[derive(Parser)]
struct Arguments {
    /// What to measure [default: everything]
    parts: Vec<Part>,
    /// RVHyper's program. EAHyper's must be beside it, as `eahyper`
    #[arg(long)]
    rvhyper: Option<PathBuf>,
    /// Spot's `ltl2tgba`
    #[arg(long)]
    spot: Option<PathBuf>,
    /// RTLola's interpreter
    #[arg(long)]
    rtlola_cli: Option<PathBuf>,
    /// RTLola's compiler to Rust
    #[arg(long)]
    rtlola2rust: Option<PathBuf>,
    /// R2U2's program
    #[arg(long)]
    r2u2_cli: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let arguments = Arguments::parse();
    for part in
        Part::value_variants().iter().filter(|part| arguments.parts.is_empty() || arguments.parts.contains(part))
    {
        let folder = tempfile::tempdir().unwrap();
        match (part, &arguments.spot) {
            (Part::Hyper, _) => hyper::measure(folder.path(), arguments.rvhyper.as_deref()),
            (Part::Host, _) => host::measure(
                folder.path(),
                host::Peers { rtlola: arguments.rtlola_cli.as_deref(), r2u2: arguments.r2u2_cli.as_deref() },
            ),
            (Part::Scaling, _) => scaling::measure(folder.path()),
            (Part::Firmware, _) => firmware::measure(folder.path(), arguments.rtlola2rust.as_deref()),
            (Part::Boards, _) => boards::measure(folder.path()),
            (Part::Costs, _) => boards::measure_costs(folder.path()),
            (Part::Pico, _) => taps::measure_pico(folder.path()),
            (Part::Icebreaker, _) => taps::measure_icebreaker(folder.path()),
            (Part::Fpga, _) => fpga::measure(folder.path()),
            (Part::Proofs, _) => proofs::measure(folder.path()),
            (Part::Edits, _) => edits::measure(folder.path()),
            (Part::Sweep, _) => sweep::measure(folder.path()),
            (Part::Interfaces, _) => interfaces::measure(folder.path()),
            (Part::Growth, _) => growth::measure(folder.path()),
            (Part::Decoding, _) => decoding::measure(folder.path()),
            (Part::Compiling, _) => compiling::measure(folder.path()),
            (Part::Data, _) => data::measure(folder.path()),
            (Part::Lanes, _) => lanes::measure(folder.path()),
            (Part::Spot, Some(spot)) => spot::measure(spot),
            (Part::Spot, None) => eprintln!("left out: the comparison with Spot, which needs --spot"),
        }
    }
}
