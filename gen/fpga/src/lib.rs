//! Monitors on FPGAs: what they cost, proofs of them, and what connects them to a design.

pub mod bind;
pub mod bus;
mod chip;
mod critical;
pub mod flow;
pub mod formal;
pub mod ports;
pub mod prove;
pub mod synth;

pub use chip::{Chip, Family};
