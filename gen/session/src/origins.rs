//! The time and the line of each event. As many are remembered as fit a budget, and the rest are read again.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};

use twinwatch_trace::{Batch, Origin, Outline};

use crate::error::Error;
use crate::feed::{Feed, Item};

/// What is kept of the first events, where the runs are that others are compared with, and again of the latest.
/// Evenly spaced events take next to nothing of it.
const KEPT_BYTES: usize = 4 << 20;
/// Fewer events than this are quicker to read again than to pass over.
const FEWEST_UNWANTED: u64 = 4096;

/// The outlines of batches, each with the number of its first event.
#[derive(Default)]
pub struct Origins {
    outlines: VecDeque<(u64, Outline)>,
    /// How many of them are kept for good.
    settled: usize,
    settled_bytes: usize,
    latest_bytes: usize,
}

impl Origins {
    pub fn note(&mut self, first: u64, batch: &Batch) {
        let outline = Outline::of(batch);
        if self.settled_bytes < KEPT_BYTES {
            self.settled += 1;
            self.settled_bytes += outline.bytes();
        } else {
            self.latest_bytes += outline.bytes();
        }
        self.outlines.push_back((first, outline));
        while self.latest_bytes > KEPT_BYTES {
            self.latest_bytes -= self.outlines.remove(self.settled).map_or(0, |(_, oldest)| oldest.bytes());
        }
    }

    /// Keeps the batches that have these events for good.
    pub fn pin(&mut self, events: &[u64]) {
        let last = events.iter().max();
        let mut index = self.settled;
        while let Some((first, outline)) = self.outlines.get(index).filter(|(first, _)| Some(first) <= last) {
            self.latest_bytes -= outline.bytes();
            if events.iter().any(|event| (*first..first + outline.events()).contains(event)) {
                index += 1;
            } else {
                self.outlines.remove(index);
            }
        }
        self.settled = index;
    }

    /// Lines that a second reading may pass over, if it only wants these events of the capture that starts at `first`.
    /// That one is always read, since it tells whether there are times.
    pub fn unwanted_lines(&self, first: u64, mut wanted: Vec<RangeInclusive<u64>>) -> Vec<Range<u64>> {
        let mut next = first + 1;
        wanted.sort_by_key(|events| *events.start());
        let mut unwanted = Vec::new();
        for events in wanted {
            let count = events.start().saturating_sub(next);
            if count >= FEWEST_UNWANTED
                && let [Origin { line: Some(start), .. }, Origin { line: Some(end), .. }] =
                    self.recall(&[next, *events.start()])[..]
                && start + count == end
            {
                unwanted.push(start..end);
            }
            next = next.max(events.end() + 1);
        }
        unwanted
    }

    /// What is remembered of some events, which come in order.
    pub fn recall(&self, events: &[u64]) -> Vec<Origin> {
        let mut origins = vec![Origin::default(); events.len()];
        self.outlines.iter().for_each(|(first, outline)| fill(*first, outline, events, &mut origins));
        origins
    }
}

/// Fills in the origins of those events that a batch has.
fn fill(first: u64, outline: &Outline, events: &[u64], origins: &mut [Origin]) {
    let start = events.partition_point(|&event| event < first);
    for (event, origin) in
        events.iter().zip(origins).skip(start).take_while(|&(event, _)| event - first < outline.events())
    {
        *origin = outline.origin(event - first);
    }
}

/// Completes the origins of some events from their capture, which starts at the event `first`.
pub fn read_again(mut feed: Feed, mut first: u64, events: &[u64], origins: &mut [Origin]) -> Result<(), Error> {
    let Some(last) = origins.iter().rposition(|origin| origin.time.is_none()).map(|index| events[index]) else {
        return Ok(());
    };
    let has_lines = origins.iter().all(|origin| origin.line.is_some());
    let start = first;
    while first <= last
        && let Some(item) = feed.next_item()?
    {
        let Item::Events(read) = item else { continue };
        if has_lines && first == start && read.batch.rows() > 0 && read.batch.time(0).is_none() {
            break;
        }
        fill(first, &Outline::of(read.batch), events, origins);
        first += read.batch.events();
    }
    Ok(())
}
