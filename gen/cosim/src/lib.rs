//! Co-simulation: runs generated code on real tools, and compares it with the host simulation at every event.

mod firmware;
mod hardware;
mod stimulus;
mod target;

use std::path::Path;

use anyhow::Result;
use num_bigint::BigUint;
use twinwatch_circuit::{Circuit, Flag, OutputId, Role, Split};
use twinwatch_emit::{rust, verilog};
use twinwatch_sim::Simulator;

pub use stimulus::{Provoked, stimulus};
pub use target::Target;

/// The events between two resets of the monitor.
#[derive(Clone, Debug, Default)]
pub struct Episode {
    /// What to call it in a report.
    pub name: String,
    /// For each event, the words of all inputs: each input's in turn, least significant first.
    pub events: Vec<Vec<u64>>,
    /// The event before which the monitor is told that it missed some. Only firmware can be.
    pub lost_before: Option<usize>,
}

/// The first output in which generated code differs from the host simulation.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Difference {
    /// The name of the episode.
    pub episode: String,
    /// The event within it, unless none has come since the reset.
    pub event: Option<usize>,
    /// The output.
    pub output: String,
    /// What the host simulation has.
    pub expected: String,
    /// What the generated code has.
    pub found: String,
}

/// A monitor whose sources are in `folder`: `NAME.v`, and the crate in `NAME`.
pub struct Monitor<'a> {
    /// What it was generated from.
    pub circuit: &'a Circuit,
    /// Its parts, if it is distributed.
    pub split: Option<&'a Split>,
    /// The stem of its spec.
    pub stem: &'a str,
    /// Where it is.
    pub folder: &'a Path,
}

/// How one target did.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Comparison {
    /// How many events were compared.
    pub events: usize,
    /// Where it first went wrong.
    pub difference: Option<Difference>,
    /// What the user should know of how it ran.
    pub note: Option<String>,
}

impl Monitor<'_> {
    /// Its Verilog.
    pub fn verilog(&self) -> Result<verilog::Verilog> {
        Ok(self.split.map_or_else(
            || Ok(verilog::generate(self.circuit, self.stem)),
            |split| verilog::generate_split(split, self.stem),
        )?)
    }

    /// Its crate.
    pub fn firmware(&self) -> rust::Crate {
        self.split
            .map_or_else(|| rust::generate(self.circuit, self.stem), |split| rust::generate_split(split, self.stem))
    }

    /// Generates the Verilog and the crate, and writes them into the folder.
    pub fn write(&self) -> Result<()> {
        twinwatch_emit::write(self.folder, &[self.verilog()?.file])?;
        let generated = self.firmware();
        Ok(twinwatch_emit::write(&self.folder.join(&generated.name), &generated.files)?)
    }

    /// Builds the sources for a target, plays the episodes, and compares.
    pub fn compare(&self, target: Target, episodes: &[Episode]) -> Result<Comparison> {
        let work = tempfile::Builder::new().prefix("twinwatch").tempdir()?;
        match target {
            Target::Verilator | Target::Icarus => hardware::compare(self, target, episodes, work.path()),
            Target::Native | Target::Qemu => firmware::compare(self, target, episodes, work.path()),
        }
    }
}

/// The words of each input, given those of all.
fn inputs<'a>(circuit: &'a Circuit, mut event: &'a [u64]) -> impl Iterator<Item = &'a [u64]> {
    circuit
        .inputs
        .iter()
        .map(move |input| event.split_off(..input.width.div_ceil(u64::BITS) as usize).unwrap_or_default())
}

/// Gives a simulator the inputs of an event.
pub fn present(simulator: &mut Simulator, circuit: &Circuit, event: &[u64]) {
    inputs(circuit, event).enumerate().for_each(|(input, words)| simulator.set_input(input, words));
}

/// The outputs of a monitor: the three masks, and then the details.
struct Outputs {
    names: Vec<String>,
    details: Vec<OutputId>,
}

impl Outputs {
    fn new(circuit: &Circuit, with_details: bool) -> Outputs {
        let details = (0..circuit.outputs.len())
            .map(OutputId)
            .filter(|&id| with_details && matches!(circuit[id].role, Role::Detail { .. }));
        let details: Vec<OutputId> = details.collect();
        let names = Flag::ALL
            .iter()
            .map(|flag| flag.name())
            .chain(details.iter().map(|&id| circuit[circuit[id].register].name.as_str()));
        Outputs { names: names.map(str::to_owned).collect(), details }
    }

    /// Compares the simulator's outputs with `found`, in which an error is text that is no number.
    fn difference(
        &self,
        simulator: &Simulator,
        found: impl Iterator<Item = Result<BigUint, String>>,
        episode: &Episode,
        event: Option<usize>,
    ) -> Option<Difference> {
        let expected =
            simulator.flags().map(BigUint::from).into_iter().chain(self.details.iter().map(|&id| simulator.output(id)));
        let found = found.chain(std::iter::repeat_with(|| Err("nothing".to_owned())));
        let (index, (expected, found)) =
            expected.zip(found).enumerate().find(|(_, (expected, found))| found.as_ref() != Ok(expected))?;
        let show = |value: BigUint| if index < Flag::ALL.len() { format!("{value:#b}") } else { value.to_string() };
        Some(Difference {
            episode: episode.name.clone(),
            event,
            output: self.names[index].clone(),
            expected: show(expected),
            found: found.map_or_else(|text| text, show),
        })
    }
}
