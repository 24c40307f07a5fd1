//! Proving that a monitor's Verilog does what its circuit means.
//!
//! The proof has two parts, whose cost does not grow with the depth of any store. `step` cuts the stores out, and
//! follows one event through the pipeline, beside the circuit's `meaning`. `contract` proves what each store does, by
//! induction, and `pins` is where the two meet. If either fails, `flat` searches the whole design from its reset.

mod bench;
mod checker;
mod contract;
mod driver;
mod flat;
mod library;
mod meaning;
mod pins;
mod result;
mod sby;
mod step;
mod store;
mod task;
mod waveform;

pub use checker::TO_GATES;
pub use driver::{Claim, Effort, Scope, prove};
pub use result::{Conclusion, Proof};
