//! All that a reader tells its sink, as text.

use std::io::Write;

use num_bigint::BigInt;
use twinwatch_lang::{Input, Notation};
use twinwatch_trace::{Batch, Loss, Options, Reader, Request, Sink};

struct Transcript {
    request: Request,
    entries: Vec<String>,
}

impl Transcript {
    fn event(&self, batch: &Batch, event: u64) -> String {
        let row = batch.row_of(event);
        let mut cells = batch.columns().map(|column| column[row]);
        let mut bits = |input: &Input| -> BigInt {
            (0..input.ty.width.div_ceil(64)).map(|word| BigInt::from(cells.next().unwrap()) << (64 * word)).sum()
        };
        let values: Vec<BigInt> = self.request.inputs.iter().map(&mut bits).collect();
        let shown = |((input, value), known): ((&Input, BigInt), u64)| match input.notation {
            _ if known == 0 => "x".to_owned(),
            Notation::Text => format!("{:?}", self.request.texts.get(value.try_into().unwrap()).unwrap()),
            _ => input.ty.wrap(&value).to_string(),
        };
        let values: Vec<String> = self.request.inputs.iter().zip(values).zip(cells).map(shown).collect();
        values.join(" ") + &batch.time(event).map(|time| format!(" @{time}")).unwrap_or_default()
    }
}

impl Sink for Transcript {
    fn take(&mut self, batch: &mut Batch) -> bool {
        let mut first = 0;
        while first < batch.events() {
            let end = batch.ends().get(batch.row_of(first)).map_or(first + 1, |&end| end);
            let last = self.event(batch, end - 1);
            self.entries.push(if end - first > 1 { format!("{} times up to {last}", end - first) } else { last });
            first = end;
        }
        self.entries.len() < 100_000
    }

    fn lose(&mut self, loss: Loss) {
        self.entries.push(format!("{loss:?}").split(' ').next().unwrap().to_owned());
    }

    fn powered_up(&mut self) {
        self.entries.push("powered".to_owned());
    }

    fn lack(&mut self, input: usize) {
        self.entries.push(format!("lacks {}", self.request.inputs[input].name));
    }

    fn warn(&mut self, warning: String) {
        self.entries.push(format!("warning: {}", warning.split_once(": ").unwrap().1));
    }
}

pub fn request(spec: &str) -> Request {
    Request::from(&twinwatch_lang::compile(spec).unwrap())
}

/// The events, losses and warnings of a capture with commas between them, and last any error.
pub fn read_for(capture: impl AsRef<[u8]>, request: &Request, options: &Options) -> String {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(capture.as_ref()).unwrap();
    let mut transcript = Transcript { request: request.clone(), entries: Vec::new() };
    let outcome = Reader::new(request, options, &mut transcript).and_then(|mut reader| {
        let outcome = reader.read(file.path());
        reader.flush().and(outcome)
    });
    transcript.entries.extend(outcome.err().map(|error| format!("error: {error}")));
    transcript.entries.join(", ")
}

pub fn read_with(capture: impl AsRef<[u8]>, spec: &str, options: &Options) -> String {
    read_for(capture, &request(spec), options)
}

pub fn read(capture: impl AsRef<[u8]>, spec: &str) -> String {
    read_with(capture, spec, &Options::default())
}

pub fn timed() -> Options {
    Options { wants_times: true, ..Options::default() }
}

pub fn sampled(sampling: &str) -> Options {
    Options { sample: Some(sampling.parse().unwrap()), ..Options::default() }
}

/// A VCD in nanoseconds, whose scope `tb` has a clock with the code `!` and these variables.
pub fn vcd(variables: &str, changes: &str) -> String {
    format!(
        "$timescale 1ns $end\n$scope module tb $end $var wire 1 ! clk $end {variables}\n$enddefinitions $end\n{changes}\n"
    )
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

#[track_caller]
pub fn assert_says(transcript: String, phrase: &str) {
    assert!(transcript.contains(phrase), "`{phrase}` is not in: {transcript}");
}
