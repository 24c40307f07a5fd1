//! Where each event of a session has come from.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use twinwatch_report::{CaptureSummary, Place, Places};
use twinwatch_trace::{Origin, Time, is_live, is_rvhyper_trace};

use crate::error::Error;
use crate::feed::Feed;
use crate::origins::{Origins, read_again};

/// What a report calls the events that a program has given.
const STEPPED: &str = "the given events";

struct Capture {
    name: Arc<str>,
    /// Where it was read from, unless a program has given its events.
    path: Option<PathBuf>,
    first: u64,
    /// The optional inputs that it lacks.
    lacks: Vec<String>,
}

/// Those of a list of events that are in one file.
pub struct InFile<'a> {
    pub path: &'a Path,
    /// The file's first event.
    pub first: u64,
    /// Where they are in the list.
    pub indices: Range<usize>,
}

#[derive(Default)]
pub struct Timeline {
    captures: Vec<Capture>,
    pub origins: Origins,
    /// Whether there are several captures, or will be.
    pub spans_captures: bool,
}

impl Timeline {
    /// A capture begins with this event.
    pub fn begin(&mut self, path: Option<PathBuf>, first: u64) {
        let name = path.as_ref().map_or(STEPPED.into(), |path| path.to_string_lossy().into());
        self.captures.push(Capture { name, path, first, lacks: Vec::new() });
        self.spans_captures |= self.captures.len() > 1;
    }

    /// The latest capture lacks this optional input.
    pub fn lack(&mut self, input: &str) {
        self.captures.last_mut().into_iter().for_each(|capture| capture.lacks.push(input.to_owned()));
    }

    pub fn count(&self) -> usize {
        self.captures.len()
    }

    /// Whether the latest events are a program's.
    pub fn is_stepping(&self) -> bool {
        self.captures.last().is_some_and(|capture| capture.path.is_none())
    }

    fn capture_of(&self, event: u64) -> Option<&Capture> {
        self.captures[..self.captures.partition_point(|capture| capture.first <= event)].last()
    }

    /// The name of the capture that has the event before this one.
    pub fn name_before(&self, event: u64) -> &str {
        self.capture_of(event.saturating_sub(1)).map_or("", |capture| &capture.name)
    }

    /// The first event of the capture that has this one.
    pub fn start_of(&self, event: u64) -> u64 {
        self.capture_of(event).map_or(0, |capture| capture.first)
    }

    /// The paths of all captures, if they can be read again.
    pub fn files(&self) -> Option<Vec<PathBuf>> {
        self.captures.iter().map(|capture| capture.path.clone().filter(|path| !is_live(path))).collect()
    }

    /// The captures, given the number of all events.
    pub fn summaries(&self, events: u64) -> Vec<CaptureSummary> {
        let ends = self.captures.iter().skip(1).map(|next| next.first).chain([events]);
        let summary = |(capture, end): (&Capture, u64)| CaptureSummary {
            file: capture.name.clone(),
            first: capture.first,
            events: end.min(events).saturating_sub(capture.first),
            lacks: capture.lacks.clone(),
        };
        self.captures.iter().zip(ends).map(summary).collect()
    }

    /// Sorts some events, which come in order, into the files that they were read from.
    pub fn by_file<'a>(&'a self, events: &'a [u64]) -> impl Iterator<Item = InFile<'a>> {
        let index_of = |capture: &Capture| events.partition_point(|&event| event < capture.first);
        let ends = self.captures.iter().skip(1).map(index_of).chain([events.len()]);
        self.captures.iter().zip(ends).filter_map(move |(capture, end)| {
            let indices = Some(index_of(capture)..end).filter(|indices| !indices.is_empty())?;
            Some(InFile { path: capture.path.as_deref()?, first: capture.first, indices })
        })
    }

    /// The time and the line of some events, which come in order. What has been forgotten is read again from the feed
    /// that `open` gives for a file and the lines in it that are not wanted.
    pub fn origins_of(
        &self,
        events: &[u64],
        open: impl Fn(&Path, Vec<Range<u64>>) -> Feed,
    ) -> Result<Vec<Origin>, Error> {
        let mut origins = self.origins.recall(events);
        for InFile { path, first, indices } in self.by_file(events) {
            let (events, origins) = (&events[indices.clone()], &mut origins[indices]);
            if origins.iter().any(|origin| origin.time.is_none()) && !is_rvhyper_trace(path) && !is_live(path) {
                let wanted = events.iter().map(|&event| event..=event).collect();
                read_again(open(path, self.origins.unwanted_lines(first, wanted)), first, events, origins)?;
            }
        }
        Ok(origins)
    }

    /// The places of some events, given their origins.
    pub fn places(&self, events: &[u64], origin: impl Fn(u64) -> Origin) -> Places {
        let place = |&event: &u64| {
            let capture = self.capture_of(event)?;
            let Origin { time, line } = origin(event);
            let place = Place {
                file: capture.name.clone(),
                event: event - capture.first,
                time: time.map(|time| time.to_string().into()),
                seconds: time.and_then(Time::femtoseconds).map(|femtoseconds| femtoseconds as f64 / 1e15),
                line,
            };
            Some((event, place))
        };
        Places::new(events.iter().filter_map(place).collect(), self.spans_captures)
    }
}
