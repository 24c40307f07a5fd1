//! The first pass: each property as a formula that the analysis can take.

mod bounded;
mod duration;
mod formula;
mod frozen_part;
mod history;
mod quantifier;
#[cfg(test)]
mod tests;

pub use bounded::with_chains;
pub use duration::{Durations, over_events};
pub use formula::{Conjunct, Formula, NormalSpec, RunFormula, normalise};
pub use history::without_data_past;
pub use quantifier::{SmallDomain, is_impossible, without_quantifiers};
