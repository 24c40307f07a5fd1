//! A netlist as text.

mod expression;
mod local;
mod module;
mod unread;

pub use expression::range;
