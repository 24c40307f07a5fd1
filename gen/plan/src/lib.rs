//! The planner: all the logic of a monitor is decided here, once, and comes out as a [`Circuit`].

mod automaton;
mod explain;
mod function;
mod logic;
mod lower;
mod probe;
mod quantifier;
mod readout;
mod realise;
mod rewrite;
mod runs;
mod split;
mod stream;
mod table;
mod verdict;

use twinwatch_circuit::Circuit;
use twinwatch_lang::{Body, Diagnostic, Property, Spec};

pub use explain::*;
pub use function::function;
use lower::Lowering;
pub use probe::{Probe, View, probe};
pub use readout::*;
pub use split::split;

/// The number of bits of an event's number. It saturates after 32 days at 100 MHz.
pub const EVENT_BITS: u32 = 48;

/// The most tuples of slots that a pool compares at each event.
const MAX_TUPLES: u128 = 1 << 16;

/// Where a monitor runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// In an FPGA or a microcontroller. The inputs of the circuit are those of the spec.
    Device,
    /// On captures, with the stores of the device. After the spec's inputs comes a bit for each: whether it is known.
    BoundedHost,
    /// Likewise, with stores that grow.
    Host,
}

/// How to plan.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Where the monitor runs.
    pub target: Target,
    /// Which stores to use.
    pub stores: Stores,
}

/// Which stores a plan uses. All give the same verdicts, so that each can be tested against the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stores {
    /// The cheapest that holds the property.
    Cheapest,
    /// The general lowering, even where a cheaper one would do.
    Pools,
    /// On the host, constraints from the first run on, wherever there can be any.
    Constraints,
}

impl From<Target> for Options {
    fn from(target: Target) -> Self {
        Self { target, stores: Stores::Cheapest }
    }
}

/// A monitor, and what is needed to understand it.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The monitor.
    pub circuit: Circuit,
    /// Its properties, in the order of the flags.
    pub properties: Vec<PropertyPlan>,
    /// What was accepted, but deserves a look.
    pub warnings: Vec<Diagnostic>,
}

/// One property of a monitor.
#[derive(Clone, Debug)]
pub struct PropertyPlan {
    /// Its name.
    pub name: String,
    /// The section of the circuit that holds its state.
    pub section: twinwatch_circuit::SectionId,
    /// How it is monitored.
    pub explanation: Explanation,
    /// Which outputs say what of it.
    pub readout: Readout,
}

type Planned<T> = Result<T, Diagnostic>;

/// Lowers a spec to a circuit. A property that no fixed monitor can hold is refused for every target alike.
pub fn plan(spec: &Spec, options: impl Into<Options>) -> Result<Plan, Vec<Diagnostic>> {
    if spec.properties.is_empty() {
        let help = "add one, such as `property same: forall a, b in calls: a.key == b.key -> a.value == b.value;`";
        return Err(vec![Diagnostic::unplaced("the spec has no property").help(help)]);
    }
    let mut lowering = Lowering::new(spec, options.into());
    let (mut properties, mut errors) = (Vec::new(), Vec::new());
    for (index, property) in spec.properties.iter().enumerate() {
        match lowering.property(index, property) {
            Ok(planned) => properties.push(planned),
            Err(error) => errors.push(error),
        }
    }
    lowering.drive_registers();
    errors.append(&mut lowering.errors);
    errors.sort_by_key(Diagnostic::span);
    errors.dedup();
    if !errors.is_empty() {
        return Err(errors);
    }
    Ok(Plan { circuit: lowering.b.finish(), properties, warnings: lowering.spec.warnings })
}

impl Lowering {
    fn property(&mut self, index: usize, property: &Property) -> Planned<PropertyPlan> {
        let section = self.b.section(&property.name);
        self.b.enter(section);
        self.classes.clear();
        let findings = match &property.body {
            Body::Runs(over) => self.over_runs(property, over)?,
            Body::Stream(formula) => self.on_stream(property, *formula)?,
            Body::Automaton(block) => self.of_automaton(property, block)?,
        };
        let (explanation, readout) = self.conclude(index, property, section, findings);
        Ok(PropertyPlan { name: property.name.clone(), section, explanation, readout })
    }
}
