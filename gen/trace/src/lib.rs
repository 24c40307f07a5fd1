//! Captures in, events out: waveforms, logic analyser sessions, tables, logs, and the traces of RVHyper.
//!
//! A [`Reader`] opens a capture and tells its format (`open`), finds the signal of each input (`bind`), and lets that
//! format's reader (`wave`, `table`, `propositions`) play the values to a sampler (`sampler`), which makes the events.
//! They reach a [`Sink`] in batches.

mod batch;
mod bind;
mod bystanders;
mod error;
mod event;
mod job;
mod lexicon;
mod number;
mod open;
mod options;
mod outlet;
mod outline;
mod propositions;
mod reader;
mod request;
mod sampler;
mod sink;
mod table;
mod text;
mod time;
mod timer;
mod wave;

pub use batch::{Batch, Origin};
pub use bind::{Content, Signal, Signals, last_part, short_name};
pub use bystanders::{bystander, read_bystanders};
pub use error::Error;
pub use event::Event;
pub use lexicon::Texts;
pub use number::Radix;
pub use open::{is_live, is_rvhyper_trace};
pub use options::{Edge, Filter, Options, Sampling};
pub use outline::Outline;
pub use reader::{Reader, read, signals};
pub use request::Request;
pub use sink::{Loss, Sink};
pub use table::is_time;
pub use time::Time;
