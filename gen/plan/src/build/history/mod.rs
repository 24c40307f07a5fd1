//! The stores that keep the past for each value of a variable.

mod pool;
mod reads;
mod set;
mod sleep;

pub use reads::Histories;
