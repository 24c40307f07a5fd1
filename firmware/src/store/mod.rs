//! The stores of a monitor. A generated crate gets a copy of each file that it needs.

mod answer;
mod cells;
mod direct;
mod hashed;
mod pool;
mod small;
mod wide;

pub use answer::Answer;
pub use cells::Cells;
pub use direct::Direct;
pub use hashed::Hashed;
pub use pool::Pool;
pub use small::Small;
pub use wide::Wide;
