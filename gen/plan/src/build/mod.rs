//! The last pass: from a store plan to a circuit. It chooses nothing; it lays down what the plan says.

mod automaton;
mod declared;
mod delay;
mod entry;
mod enumerations;
mod findings;
mod function;
mod hash;
mod history;
mod index;
mod keyed_register;
mod loss;
mod lowering;
mod monitor;
mod past;
mod prev_chain;
mod probe;
mod queue;
mod ring;
mod runs;
mod stamp;
mod state;
mod stream;
mod stream_witness;
mod table;
#[cfg(test)]
mod tests;
mod trigger;
mod verdict;

pub use function::function;
pub use monitor::{Rearming, build};
pub use probe::{Probe, View, probe, signals};
