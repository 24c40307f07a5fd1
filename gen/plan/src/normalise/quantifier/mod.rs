//! Quantifiers over data. Each is moved inwards as far as it goes. One that then speaks of a single event is
//! eliminated, so no monitor ever searches; one that still spans events is written out, or left as a guess.

mod eliminate;
mod instances;
mod rebuild;
mod remove;
mod scope;

pub use eliminate::is_impossible;
pub use instances::{SmallDomain, joined, small_domain};
pub use remove::without_quantifiers;
