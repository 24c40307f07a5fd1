//! The benchmark: it prints the tables of `docs/measurements.md`. Times are compared only within one run.

mod boards;
mod data;
mod fpga;
mod hyper;
mod lanes;
mod measure;
mod spot;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Formulas over runs, beside RVHyper
    Hyper,
    /// Many live obligations
    Data,
    /// Models and lanes
    Lanes,
    /// Event rates of the emulated boards
    Boards,
    /// Cells, block RAMs and clocks
    Fpga,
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
            (Part::Boards, _) => boards::measure(folder.path()),
            (Part::Fpga, _) => fpga::measure(folder.path()),
            (Part::Data, _) => data::measure(folder.path()),
            (Part::Lanes, _) => lanes::measure(folder.path()),
            (Part::Spot, Some(spot)) => spot::measure(spot),
            (Part::Spot, None) => eprintln!("left out: the comparison with Spot, which needs --spot"),
        }
    }
}
