//! Automata as circuits. A state with one instance is a bit with its registers beside it; others are in a table or a pool.

mod counters;
mod edges;
mod entry;
mod gates;
mod instance;
mod obligation_pool;
mod pool;
mod probes;
mod single;
mod slice;
mod slice_pool;
mod slice_table;
mod slices;
mod step;
mod stepper;

pub use gates::{Outcome, block_outcome, network_outcome};
pub use step::step;
pub use stepper::{Evidence, Held, Scope};
