//! The signals behind a verdict. A monitor keeps none, so files are read again, and the end of a pipe is kept.

mod chunk;
mod draft;
mod recorder;

pub use recorder::{Recorder, replay};
