//! Going on after events were missed.
//!
//! The spec's registers, queues and past operators step on as if nothing had been missed. Beside them, logic that runs
//! only after a loss works out which of their bits are in *doubt*: might be otherwise, had every event come. A property
//! sees no event at which something that it reads is in doubt.

mod doubt;
mod drive;
mod interruption;
mod state;

pub use drive::drive_doubts;
pub use interruption::{interrupted_runs, interrupted_stream, is_assumption_doubted, is_store_doubted};
pub use state::{Doubts, Forgetting, Store};
