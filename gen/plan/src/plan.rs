//! What the planner gives.

use twinwatch_circuit::{Circuit, SectionId};
use twinwatch_lang::Diagnostic;

use crate::explanation::Explanation;
use crate::options::Target;
use crate::readout::Readout;

/// A monitor, and what is needed to understand it.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Where it runs.
    pub target: Target,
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
    pub section: SectionId,
    /// How it is monitored.
    pub explanation: Explanation,
    /// Which outputs say what of it.
    pub readout: Readout,
}
