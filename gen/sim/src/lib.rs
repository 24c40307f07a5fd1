//! The host simulator. It runs any circuit, with fixed stores or growing ones, and knows nothing of properties.
//!
//! A circuit is compiled to a `program` of instructions over one array of words, which a `machine` runs one event at a
//! time. `batch` runs the same instructions over many events at once, and `idle` skips those at which nothing happens.
//! `store` holds each kind of state, and `host` what only the host has: a planner adds that through [`HostBuilder`].

mod activity;
mod batch;
mod host;
mod idle;
mod instruction;
mod machine;
mod moment;
mod operator;
mod place;
mod program;
mod simulator;
mod sparse;
mod stimulus;
mod store;

pub use activity::{Activity, Effort};
pub use host::index::{Index, Interval, MOST_INTERVALS, Selector};
pub use host::listing::Row;
pub use host::model::{
    Archive, ArchiveAnswer, ArchiveEvent, Bound, HostBuilder, Mesh, PairEdge, Patience, QueueEnds, QueueHead, Sieves,
};
pub use host::queue::QueuePeaks;
pub use moment::Moments;
pub use place::from_words;
pub use simulator::{Flags, Peak, Simulator};
pub use stimulus::Stimulus;
