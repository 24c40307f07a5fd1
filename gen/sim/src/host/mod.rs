//! What only the host has. To the circuit each of these is an extern.

pub mod archive;
mod constraint;
mod harmless;
pub mod index;
pub mod listing;
pub mod model;
mod positions;
mod prefixes;
mod pure;
pub mod queue;
pub mod running;
mod suspects;
mod symbolic;
