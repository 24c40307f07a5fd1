//! Reasoning by meaning. A condition becomes a BDD over *dimensions*: differences between two terms, each cut into
//! regions at the constants that it is compared with.
//!
//! A dimension has a variable for each cut, and lies in the region below the first cut whose variable is set. Every
//! assignment thus names a real region, so equal conditions have equal BDDs however they were spelled.

pub mod bdd;
mod conditions;
mod dimension;
mod fuel;
mod linear;
mod normal;
mod rebuild;
mod sides;
mod sieve;
#[cfg(test)]
mod tests;
mod variable;

pub use bdd::{Bdd, TooLarge};
pub use conditions::Logic;
pub use dimension::Dimension;
pub use fuel::Fuel;
pub use linear::simplest_difference;
pub use sieve::{Mesh, Sieve, sieve};
pub use variable::{Point, covering, generic, is_monotone, points};
