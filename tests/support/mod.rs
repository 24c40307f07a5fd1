//! What the test programs share. Each of them uses only a part.
#![allow(dead_code, unused_imports)]

pub mod board;
pub mod captures;
pub mod cases;
mod monitors;
mod outcome;
mod paths;
pub mod random;
pub mod rules;
pub mod samples;
mod scratch;
mod seeds;
pub mod shapes;
pub mod wires;

pub use monitors::{Trace, compile, plan};
pub use outcome::{Outcome, TWINWATCH, command};
pub use paths::{entries, example, example_path, root};
pub use scratch::{Scratch, findings};
pub use seeds::seeds;
