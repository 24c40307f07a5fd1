//! A compiled [`Monitor`], and a [`Report`] of what it has found, wherever it has run.
//!
//! A report is plain data. It displays as the text that the commands print, and serialises as their JSON.

mod finding;
mod incomplete;
mod labels;
mod monitor;
mod place;
mod read;
mod report;
mod scene;
mod sizing;
mod spread;
mod table;
mod text;
mod value;
mod verdict;
mod violations;
mod witness;

pub use finding::{Excuse, Finding, Open, Triggers};
pub use incomplete::Incomplete;
pub use labels::label;
pub use monitor::{LoadError, Monitor, Refused};
pub use place::{Place, Places};
pub use read::{Outputs, read_finding, read_report, read_values, read_witness, witness_of_obligation, witness_of_runs};
pub use report::{CaptureSummary, Report};
pub use scene::{Excerpt, Scene, Signal, Step, decoder_of_strobe, with_gaps};
pub use sizing::{Declared, Peak, Sizing};
pub use spread::Spread;
pub use text::{Details, Evidence, Headline, Remarks};
pub use value::{Value, Values};
pub use verdict::{Reason, Status, Verdict};
pub use violations::{Violation, Violations};
pub use witness::{Entry, Origin, Run, Witness};
