//! Properties over runs. `exists` is the mirror of `forall`, so every store looks for one thing: a bad tuple.

mod archive;
mod conflicts;
mod cut;
mod duration;
mod event_index;
mod event_pool;
mod job;
mod keyed;
mod node_key;
mod property;
mod run_index;
mod run_pool;
mod search;
mod statistics;
mod suspects;
mod tree;
mod tuples;
mod wait;
mod window;
mod witness;

pub use cut::{Cut, Cuts, rejoining};
pub use property::over_runs;
