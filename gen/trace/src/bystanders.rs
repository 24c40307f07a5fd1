//! Signals that no input reads, and that are only wanted at a few events. They make no event of their own.

use std::path::Path;

use num_bigint::BigInt;
use twinwatch_lang::{Input, MAX_WIDTH, Notation, Source, Type};

use crate::batch::Batch;
use crate::bind::{Content, Signal};
use crate::error::{Error, Result};
use crate::event::Event;
use crate::options::Options;
use crate::reader::Reader;
use crate::request::Request;
use crate::sink::Sink;

/// An input that can read any of these signals, which are what `name` stands for in several captures.
pub fn bystander(name: &str, signals: &[Signal]) -> Result<Input> {
    let range =
        |signal: &Signal| Some(Type { signed: signal.is_signed, width: signal.width().filter(|&it| it > 0)? }.range());
    if let Some(Signal { path, content: Content::Unreadable(reason), .. }) = signals.first() {
        return Err(Error::new(format!("`{path}` cannot be read: {reason}")));
    } else if signals.iter().any(|signal| signal.width() > Some(MAX_WIDTH)) {
        return Err(Error::new(format!("`{name}` has more than {MAX_WIDTH} bits")));
    }
    let source = Source::Named(signals.iter().map(|signal| signal.path.clone()).collect());
    let ranges: Option<Vec<_>> = signals.iter().map(range).collect();
    Ok(match ranges.and_then(|ranges| ranges.into_iter().reduce(|all, next| all.union(&next))) {
        Some(range) => Input { source, ..Input::named(name, range.smallest_type()) },
        None => Input { source, notation: Notation::Text, ..Input::named(name, Type::TEXT) },
    })
}

/// Picks the values of the bystanders at some events.
struct Picker<'a> {
    request: &'a Request,
    wanted: &'a [u64],
    /// The number of the next batch's first event.
    first: u64,
    event: Event,
    picked: Vec<Vec<Option<BigInt>>>,
}

impl Sink for Picker<'_> {
    fn take(&mut self, batch: &mut Batch) -> bool {
        let end = self.first + batch.events();
        while let Some(event) = self.wanted.get(self.picked.len()).filter(|&&event| event < end) {
            batch.read(batch.row_of(event - self.first), &mut self.event);
            let bystanders = self.request.inputs.iter().enumerate().skip(self.request.monitored);
            self.picked.push(bystanders.map(|(index, input)| self.event.number(index, input.ty)).collect());
        }
        self.first = end;
        self.picked.len() < self.wanted.len()
    }

    /// The first reading has said it.
    fn warn(&mut self, _: String) {}
}

/// The values of a request's bystanders at some events of a capture, which come in order.
pub fn read_bystanders(
    path: &Path,
    request: &Request,
    options: &Options,
    events: &[u64],
) -> Result<Vec<Vec<Option<BigInt>>>> {
    let event = Event::new(request.inputs.iter().map(|input| input.ty));
    let mut picker = Picker { request, wanted: events, first: 0, event, picked: Vec::new() };
    let mut reader = Reader::new(request, &Options { wants_repeats: true, ..options.clone() }, &mut picker)?;
    match reader.read(path).and_then(|()| reader.flush()) {
        _ if picker.picked.len() == events.len() => Ok(picker.picked),
        Err(error) => Err(error),
        Ok(()) => Err(Error::new("it has changed since it was first read")),
    }
}
