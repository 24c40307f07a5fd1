//! Giving every value and element of a dataflow a stage.
//!
//! Whatever feeds back on itself is one *unit*, whose members lie a fixed number of stages apart (`units`). Paths
//! between units are cut where they would pass the delay budget (`timing`). Among the schedules with the least latency
//! that this allows, the one with the fewest flip-flops is taken (`balance`).

mod balance;
mod delay;
mod scheduler;
mod timing;
mod units;

pub use scheduler::{Earliest, MAX_LATENCY, Schedule, Scheduler};
pub use units::Units;
