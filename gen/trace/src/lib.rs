//! Captures in, events out: tables, waveforms, and the traces of RVHyper.

mod batch;
mod bind;
mod open;
mod propositions;
mod sampler;
mod table;
mod time;
mod wave;

use std::path::Path;

pub use batch::{Batch, Event, Time};
pub use bind::{Signal, Signals, as_identifier, last_part};
pub use open::is_live;
use open::{Capture, Format};
use sampler::Outlet;
pub use table::{Radix, is_time};
pub use time::Period;
use twinwatch_lang::{Input, Source};

/// Which edges of a clock are events.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Edge {
    /// From 0 to 1.
    #[default]
    Rising,
    /// From 1 to 0.
    Falling,
    /// Either.
    Both,
}

/// How to make events of a capture.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Inputs, each with the signal to read in place of its own.
    pub map: Vec<(String, String)>,
    /// Inputs, each with the signals that are its bits, the least significant first.
    pub join: Vec<(String, Vec<String>)>,
    /// The signal whose edges are the events.
    pub clock: Option<String>,
    /// Which of its edges.
    pub edge: Edge,
    /// The time between events, for a capture that has no clock.
    pub sample: Option<Period>,
    /// Inputs, each with the radix of its cells in a table.
    pub radix: Vec<(String, Radix)>,
    /// Inputs, each with the number for each text in its cells.
    pub text: Vec<(String, Vec<(String, String)>)>,
    /// Columns, each with a text, and whether a row counts if it has that text or if it has not.
    pub filters: Vec<(String, String, bool)>,
    /// A table's column of times, as `COLUMN` or `COLUMN:UNIT`.
    pub time: Option<String>,
    /// Whether batches have the time of each event.
    pub wants_times: bool,
}

/// Why reading has ended early.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// What is wrong with the capture: the place in it if there is one, the cause, and what to do.
    #[error("{0}")]
    Bad(String),
    /// A packed file ends too soon.
    #[error("it is cut off")]
    CutOff,
    /// The sink wants no more.
    #[error("reading was stopped")]
    Stopped,
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::UnexpectedEof {
            Error::CutOff
        } else {
            Error::Bad(format!("cannot read it: {error}"))
        }
    }
}

impl From<String> for Error {
    fn from(message: String) -> Self {
        Error::Bad(message)
    }
}

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Error::Bad(message.to_owned())
    }
}

type Result<T> = std::result::Result<T, Error>;

/// What takes the events of captures.
pub trait Sink {
    /// Takes some events. It may keep the batch, and leave an earlier one in its place. Returns whether it wants more.
    fn take(&mut self, batch: &mut Batch) -> bool;

    /// Hears that the clock was unknown for a while, so that events may be missing after those that it has taken.
    fn lose(&mut self) {
        self.warn("the clock is unknown for a while, so events may be missing there".to_owned());
    }

    /// Hears of something that was left out.
    fn warn(&mut self, warning: String) {
        eprintln!("warning: {warning}");
    }
}

impl<F: FnMut(&mut Batch) -> bool> Sink for F {
    fn take(&mut self, batch: &mut Batch) -> bool {
        self(batch)
    }
}

/// Whether a file is one of RVHyper's traces.
pub fn is_rvhyper_trace(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tr"))
}

/// Reads captures, one after the other, for the inputs of one spec.
pub struct Reader<'a> {
    inputs: Vec<Input>,
    options: &'a Options,
    outlet: Outlet<'a>,
    propositions: Option<propositions::Readers>,
    /// How many bytes of files have been read.
    pub progress: std::sync::Arc<std::sync::atomic::AtomicU64>,
}

impl<'a> Reader<'a> {
    /// A reader that has read nothing.
    pub fn new(inputs: &[Input], options: &'a Options, sink: &'a mut dyn Sink) -> Result<Reader<'a>> {
        let mut inputs = inputs.to_vec();
        for (name, signal) in &options.map {
            let index = bind::input_named(&inputs, name, "--map")?;
            inputs[index].source = Source::Named(vec![signal.clone()]);
        }
        let named =
            options.join.iter().map(|it| (&it.0, "--join")).chain(options.radix.iter().map(|it| (&it.0, "--radix")));
        named
            .chain(options.text.iter().map(|it| (&it.0, "--text")))
            .try_for_each(|(name, option)| bind::input_named(&inputs, name, option).map(drop))?;
        let outlet = Outlet {
            batch: Batch::new(&Event::new(&inputs)),
            sink,
            path: Default::default(),
            is_live: false,
            events: 0,
        };
        Ok(Reader { inputs, options, outlet, propositions: None, progress: Default::default() })
    }

    /// How many events there have been.
    pub fn events(&self) -> u64 {
        self.outlet.events + self.outlet.batch.rows as u64
    }

    /// Reads a capture; the path `-` is standard input. Its last events may wait for [`Self::flush`].
    pub fn read(&mut self, path: &Path) -> Result<()> {
        let Capture { format, bytes, is_live } = open::open(path, &self.progress)?;
        let (inputs, options, outlet) = (&self.inputs[..], self.options, &mut self.outlet);
        (outlet.is_live, outlet.path) = (is_live, path.to_owned());
        if matches!(format, Format::Vcd | Format::Binary)
            && !(options.filters.is_empty()
                && options.text.is_empty()
                && options.radix.is_empty()
                && options.time.is_none())
        {
            return Err("it is a waveform, and `--where`, `--text`, `--radix` and `--time` are for tables".into());
        }
        match format {
            Format::Vcd => wave::read_vcd(bytes, inputs, options, outlet),
            Format::Binary => wave::read_binary(path, bytes, inputs, options, outlet),
            Format::Table => table::read_separated(bytes, inputs, options, outlet),
            Format::JsonLines => table::read_json_lines(bytes, inputs, options, outlet),
            Format::Propositions => {
                let readers = self.propositions.take().map_or_else(|| propositions::Readers::new(inputs), Ok)?;
                self.propositions.insert(readers).read(bytes, outlet)
            }
        }
    }

    /// Hands the events that still wait to the sink.
    pub fn flush(&mut self) -> Result<()> {
        self.outlet.flush()
    }
}

/// Calls `sink` with each event of a capture.
pub fn read(path: &Path, inputs: &[Input], options: &Options, mut sink: impl FnMut(&Event)) -> Result<()> {
    let mut event = Event::new(inputs);
    let mut take = |batch: &mut Batch| {
        for row in 0..batch.rows {
            batch.read(row, &mut event);
            sink(&event);
        }
        true
    };
    let mut reader = Reader::new(inputs, options, &mut take)?;
    reader.read(path)?;
    reader.flush()
}

/// The signals of a capture. For a table, each has the width that its values need, or 0 if those are no numbers.
pub fn signals(path: &Path) -> Result<Signals> {
    let Capture { format, bytes, .. } = open::open(path, &Default::default())?;
    match format {
        Format::Vcd => wave::vcd_signals(bytes),
        Format::Binary => wave::binary_signals(path, bytes),
        Format::Table | Format::JsonLines => table::signals(bytes, format == Format::JsonLines),
        Format::Propositions => propositions::signals(bytes),
    }
    .map(Signals)
}
