//! The second pass: the cheapest store that is exact for each formula, chosen by what the formula means.

mod budget;
mod conflict;
mod decidable;
mod guards;
mod pool;
mod premise;
mod property;
mod queue;
mod recovery;
mod relation;
mod runs;
mod shared_key;
mod stream;
mod suspects;
#[cfg(test)]
mod tests;
mod tree;
mod trigger;
mod uneven;

pub use property::analyse;
