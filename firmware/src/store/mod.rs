//! The stores of a monitor. A generated crate gets a copy of each file that it needs.

mod cells;
mod direct;
mod entry;
mod hashed;
mod image;
mod mask;
mod pool;
mod saved;
mod small;
mod wide;
mod window;

pub use cells::Cells;
pub use direct::Direct;
pub use entry::Entry;
pub use hashed::Hashed;
pub use image::{Format, ImageError, Opened, Part, Persistent};
pub use mask::Mask;
pub use pool::{Forks, Grant, Pool};
pub use saved::{Saved, Sink, Source};
pub use small::Small;
pub use wide::Wide;
pub use window::{Position, Window};
