//! Captures in, events out: tables, waveforms, and the traces of RVHyper.

mod bind;
mod event;
mod propositions;
mod table;
mod time;
mod wave;

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

pub use event::Event;
pub use time::Period;
use twinwatch_lang::{Input, Source};

/// How to make events of a capture.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Inputs, each with the signal to read in place of its own.
    pub map: Vec<(String, String)>,
    /// The signal whose rising edges are the events.
    pub clock: Option<String>,
    /// The time between events, for a capture that has no clock.
    pub sample: Option<Period>,
}

/// What is wrong with a capture: the place in it if there is one, the cause, and what to do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Error(format!("cannot read it: {error}"))
    }
}

type Result<T> = std::result::Result<T, Error>;

/// Whether a file is one of RVHyper's traces.
pub fn is_rvhyper_trace(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tr"))
}

/// Calls `sink` with each event of a capture. The path `-` is standard input.
pub fn read(path: &Path, inputs: &[Input], options: &Options, mut sink: impl FnMut(&Event)) -> Result<()> {
    let inputs = bind::mapped(inputs, &options.map)?;
    let marks: Vec<usize> = (0..inputs.len()).filter(|&input| inputs[input].source == Source::FirstEvent).collect();
    let mut is_first = true;
    let mut emit = |event: &mut Event| {
        marks.iter().for_each(|&input| event.set_small(input, is_first.into()));
        is_first = false;
        sink(event);
    };
    let from_stdin = path == Path::new("-");
    let mut bytes = BufReader::new(if from_stdin {
        Box::new(std::io::stdin()) as Box<dyn Read>
    } else {
        Box::new(File::open(path)?)
    });
    let is_binary_wave = path
        .extension()
        .is_some_and(|extension| ["fst", "ghw"].iter().any(|known| extension.eq_ignore_ascii_case(known)));
    if is_binary_wave || bytes.fill_buf()?.trim_ascii_start().starts_with(b"$") {
        return wave::read((!from_stdin && path.is_file()).then_some(path), bytes, &inputs, options, &mut emit);
    }
    let text = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).utf8_passthru(true).build(bytes);
    if is_rvhyper_trace(path) {
        propositions::read(BufReader::new(text), &inputs, &mut emit)
    } else {
        table::read(BufReader::new(text), &inputs, options, &mut emit)
    }
}
