//! A [`Session`] runs a monitor on the host, over captures or over events that a program gives it.
//!
//! From the outside in: `session` takes events from `feed` or `inputs`, `regression` makes each capture count, and
//! `judge` steps one simulator. At the end `prefixes`, `replay` and `bystanders` may read the captures again.

mod bystanders;
mod conditions;
mod context;
mod error;
mod exercise;
mod feed;
mod inputs;
mod judge;
mod listing;
mod open;
mod origins;
mod prefixes;
mod regression;
mod replay;
mod session;
mod settings;
mod show;
mod shown;
mod sizing;
mod timeline;
mod worker;

pub use error::Error;
pub use feed::Feed;
pub use inputs::{InputId, InputKey, InputValue};
pub use session::{Observer, Session};
pub use settings::{MemoryLimit, Settings, Waiver};
pub use show::{Show, split_expressions};
pub use shown::{Column, Printer, Row, Table, TableFormat, Waveform};
