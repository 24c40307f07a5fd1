//! Taking many events at once. The circuit is cut into units, and each in turn takes all the events of a batch.

pub mod batcher;
pub mod columns;
mod kernel;
mod memo;
mod units;
