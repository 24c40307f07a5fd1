//! What `prove` has shown, as text and as JSON.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use twinwatch_emit::File;
use twinwatch_report::Status;

/// What is known of some outputs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum Conclusion {
    /// They are right after any number of clocks.
    Proved,
    /// They are right in the first clocks after a reset.
    Bounded {
        /// How many.
        depth: u32,
        /// Why there is no proof.
        why: String,
    },
    /// They are wrong.
    Failed {
        /// After how many clocks.
        depth: u32,
        /// Whether those start at a reset. Otherwise they start in a state that is like the plain monitor's.
        from_reset: bool,
    },
    /// Nothing is known.
    NotChecked {
        /// Why.
        why: String,
    },
}

/// The result of a proof.
#[derive(Clone, Debug, Serialize)]
pub struct Proof {
    /// The monitor's name.
    pub name: String,
    /// The clocks from an event to its flags.
    pub latency: u32,
    /// The three masks.
    pub flags: Conclusion,
    /// Reasons, event numbers and witnesses, if they were looked at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Conclusion>,
    /// The stores whose contracts were proved, by their modules.
    pub contracts: Vec<String>,
    /// The stores that are too large for that and too plain to need it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub definitions: Vec<String>,
    /// What differs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub differing: Vec<String>,
    /// The clocks that lead there.
    #[serde(skip)]
    pub waveform: Option<File>,
}

impl Proof {
    fn conclusions(&self) -> impl Iterator<Item = (&'static str, &Conclusion)> {
        [("flags", &self.flags)].into_iter().chain(self.witness.as_ref().map(|witness| ("witness", witness)))
    }

    /// Only a proof is fine.
    pub fn status(&self) -> Status {
        let status = |(_, conclusion): (&str, &Conclusion)| match conclusion {
            Conclusion::Proved => Status::Fine,
            Conclusion::Failed { .. } => Status::Violation,
            _ => Status::Incomplete,
        };
        self.conclusions().map(status).fold(Status::Fine, Status::and)
    }
}

impl Display for Proof {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "monitor {}, from arbitrary registers and RAMs", self.name)?;
        let differing = self.differing.join(", ");
        for (label, conclusion) in self.conclusions() {
            write!(f, "  {label:8} ")?;
            match conclusion {
                Conclusion::Proved => writeln!(f, "proved, for any number of clocks"),
                Conclusion::Bounded { depth, why } => writeln!(f, "equal for {depth} clocks; no full proof: {why}"),
                Conclusion::Failed { depth, from_reset: true } => {
                    writeln!(f, "differ at clock {depth}, in {differing}")
                }
                Conclusion::Failed { .. } => {
                    writeln!(f, "differ in {differing}, from the state at the start of the waveform")
                }
                Conclusion::NotChecked { why } => writeln!(f, "not checked: {why}"),
            }?;
        }
        if self.flags == Conclusion::Proved {
            if !self.contracts.is_empty() {
                writeln!(f, "  stores   each proved at its size: {}", self.contracts.join(", "))?;
            }
            let definitions: String = self.definitions.iter().map(|module| format!("{module}, ")).collect();
            writeln!(
                f,
                "  trusted  the way from the spec to the circuit, {definitions}the chip's RAMs, Yosys and ABC"
            )?;
        }
        Ok(())
    }
}
