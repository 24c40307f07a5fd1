//! Seeded random specs, as text, and traces for them.
//!
//! To add a kind of property, give it a file and a `Family`, and sweep it in `tests/quick/promises.rs`.

mod arithmetic;
mod data;
mod draw;
mod family;
mod indexed;
mod lanes;
mod models;
mod nested;
mod runs;
mod shrink;
mod specs;
mod stores;
mod temporal;
mod traces;

pub use draw::Draw;
pub use family::Family;
pub use shrink::Sample;
pub use specs::{property, spec};
pub use traces::traces;
