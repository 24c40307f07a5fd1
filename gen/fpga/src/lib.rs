//! Monitors on FPGAs: what they cost, proofs of them, and what connects them to a design or to a board.

pub mod bind;
pub mod board;
pub mod bus;
mod chip;
pub mod flow;
mod ports;
pub mod prove;
mod rams;
pub mod tap;

pub use chip::{Chip, Family};
pub use rams::ice40_block_rams;
