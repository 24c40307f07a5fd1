//! What a probe gave at some events, and what a draft takes from that.

use std::ops::Range;

use num_bigint::BigUint;
use twinwatch_circuit::OutputId;
use twinwatch_plan::Probe;
use twinwatch_report::{Step, decoder_of_strobe};
use twinwatch_sim::{Moments, from_words};
use twinwatch_trace::{Batch, Time};

use super::draft::Draft;

/// So many decoded words are shown before the end of each run.
const SHOWN_WORDS: usize = 64;

/// What the probe gave at some events in a row.
pub struct Chunk {
    pub events: Range<u64>,
    /// The words of all outputs, for each event in turn.
    cells: Vec<u64>,
    times: Vec<Option<Time>>,
    /// How many events follow that were skipped. Each property sees them if it has seen the last one here.
    skipped: u64,
}

impl Chunk {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + size_of_val(&self.times[..]) + size_of::<Chunk>()
    }
}

/// Makes chunks of what a probe gives, and reads them.
pub struct Layout<'a> {
    pub probe: &'a Probe,
    /// The session's number for the first event that the probe takes.
    first: u64,
    /// Where each output is among the words of an event.
    words: Vec<Range<usize>>,
    /// The outputs that say that a decoder gives a word, and those with all that say whether a property sees an event.
    pub strobes: Vec<OutputId>,
    pub watched: Vec<OutputId>,
}

impl<'a> Layout<'a> {
    pub fn new(probe: &'a Probe, first: u64) -> Layout<'a> {
        let circuit = &probe.circuit;
        let mut words: Vec<Range<usize>> = Vec::new();
        for output in &circuit.outputs {
            let start = words.last().map_or(0, |last| last.end);
            words.push(start..start + circuit[output.register].width.div_ceil(u64::BITS) as usize);
        }
        let strobes = probe.context.iter().filter(|it| decoder_of_strobe(&it.name, it.ty).is_some());
        let strobes = Vec::from_iter(strobes.map(|it| it.at));
        let watched = probe.views.iter().map(|view| view.visible).chain(strobes.iter().copied()).collect();
        Layout { probe, first, words, strobes, watched }
    }

    fn width(&self) -> usize {
        self.words.last().map_or(0, |last| last.end)
    }

    /// `start` is the probe's number for the first event of the batch.
    pub fn chunk(&self, moments: &Moments, batch: &Batch, start: u64) -> Chunk {
        let Moments { events, skipped, .. } = moments;
        let mut cells = Vec::with_capacity(self.width() * (events.end - events.start) as usize);
        for event in events.clone() {
            (0..self.words.len()).for_each(|output| cells.extend(moments.words(OutputId(output), event)));
        }
        let times = events.clone().map(|event| batch.time(event - start)).collect();
        Chunk { events: self.first + events.start..self.first + events.end, cells, times, skipped: *skipped }
    }

    fn bits(&self, chunk: &Chunk, output: OutputId, row: usize) -> BigUint {
        from_words(&chunk.cells[row * self.width()..][self.words[output.0].clone()])
    }

    pub fn fill(&self, draft: &mut Draft, chunk: &Chunk) {
        let view = &self.probe.views[draft.property];
        let is_set = |output: OutputId, event: u64| {
            chunk.cells[(event - chunk.events.start) as usize * self.width() + self.words[output.0].start] == 1
        };
        let shortest = draft.shortest();
        let room = draft.room();
        let step = |position: u64, event: u64| {
            let row = (event - chunk.events.start) as usize;
            let values = draft.readings.iter().map(|it| it.value(self.bits(chunk, it.at, row))).collect();
            Step { position, event, time: chunk.times[row].map(|time| time.to_string()), values }
        };
        let has_word = |&event: &u64| self.strobes.iter().any(|&strobe| is_set(strobe, event));
        for (run, excerpt) in draft.runs.iter_mut().zip(&mut draft.scene.runs) {
            let until_its_end = chunk.events.start..chunk.events.end.min(run.events.end() + 1);
            let words: Vec<u64> = until_its_end.rev().filter(has_word).take(SHOWN_WORDS).collect();
            excerpt.words.drain(..(excerpt.words.len() + words.len()).saturating_sub(SHOWN_WORDS));
            excerpt.words.extend(words.into_iter().rev().map(|event| step(0, event)));
            for event in chunk.events.start.max(*run.events.start())..chunk.events.end.min(run.events.end() + 1) {
                if !is_set(view.visible, event) {
                    continue;
                }
                if run.seen < room || run.seen.abs_diff(shortest) < room || event == *run.events.end() {
                    excerpt.steps.push(step(run.seen, event));
                }
                run.seen += 1;
            }
            if is_set(view.visible, chunk.events.end - 1) {
                let end = (chunk.events.end + chunk.skipped).min(run.events.end() + 1);
                run.seen += end.saturating_sub(chunk.events.end.max(*run.events.start()));
            }
        }
    }
}
