//! The signals behind a verdict. A monitor keeps none, so files are read again, and the end of a pipe is kept.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};

use num_bigint::BigUint;
use twinwatch_circuit::OutputId;
use twinwatch_plan::{Probe, Reading};
use twinwatch_report::{Excerpt, Finding, Scene, Signal, Step};
use twinwatch_sim::{Moments, Simulator, from_words};
use twinwatch_trace::{Batch, Time};

use crate::error::Error;
use crate::feed::{Events, Feed, Item};
use crate::timeline::Timeline;
use crate::worker::Notice;

/// How much of a pipe is kept.
const KEPT_BYTES: usize = 8 << 20;
/// Of a long run, about this many values are kept at its start, and as many on each side of the verdict.
const MOST_VALUES: u64 = 1 << 16;
/// For a verdict with no run, this many events are searched for those that the property saw, and this many shown.
const SEARCHED_BACK: u64 = 4096;
const SHOWN_BACK: usize = 32;
/// So many decoded words are shown before the end of each run.
const SHOWN_WORDS: usize = 64;
/// Of a pipe, fewer equal events than this are all kept.
const FEWEST_IDLE: u64 = 128;

/// What the probe gave at some events in a row.
struct Chunk {
    events: Range<u64>,
    /// The words of all outputs, for each event in turn.
    cells: Vec<u64>,
    times: Vec<Option<Time>>,
    /// How many events follow that were skipped. Each property sees them if it has seen the last one here.
    skipped: u64,
}

impl Chunk {
    fn bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + size_of_val(&self.times[..]) + size_of::<Chunk>()
    }
}

/// Makes chunks of what a probe gives, and reads them.
struct Layout<'a> {
    probe: &'a Probe,
    /// The session's number for the first event that the probe takes.
    first: u64,
    /// Where each output is among the words of an event.
    words: Vec<Range<usize>>,
    /// The outputs that say that a decoder gives a word, and those with all that say whether a property sees an event.
    strobes: Vec<OutputId>,
    watched: Vec<OutputId>,
}

/// Works out the signals that explain verdicts.
pub struct Recorder<'a> {
    layout: Layout<'a>,
    simulator: Simulator<'a>,
    kept: VecDeque<Chunk>,
    kept_bytes: usize,
}

impl<'a> Recorder<'a> {
    pub fn new(probe: &'a Probe, first: u64) -> Recorder<'a> {
        let circuit = &probe.circuit;
        let mut words: Vec<Range<usize>> = Vec::new();
        for output in &circuit.outputs {
            let start = words.last().map_or(0, |last| last.end);
            words.push(start..start + circuit[output.register].width.div_ceil(u64::BITS) as usize);
        }
        let strobes = Vec::from_iter(probe.context.iter().filter(|it| it.name.ends_with(".valid")).map(|it| it.at));
        let watched = probe.views.iter().map(|view| view.visible).chain(strobes.iter().copied()).collect();
        let layout = Layout { probe, first, words, strobes, watched };
        Recorder { layout, simulator: Simulator::new(circuit), kept: VecDeque::new(), kept_bytes: 0 }
    }

    /// Whether what it shows of an event depends on no other.
    fn has_no_memory(&self) -> bool {
        let circuit = &self.layout.probe.circuit;
        let reads_state = |node| circuit.state_of(node).is_some();
        self.layout.strobes.is_empty() && circuit.externs.is_empty() && !circuit.all_nodes().any(reads_state)
    }

    /// Hears that unknown values are no longer those of a power-up.
    pub fn powered_up(&mut self) {
        self.simulator.powered_up();
    }

    /// Records events for [`Self::recall`], and forgets the oldest. Of idle time only the end is kept.
    pub fn keep(&mut self, events: &Events) {
        if events.restarts {
            self.simulator.restart();
        }
        let start = self.simulator.events();
        while self.kept_bytes > KEPT_BYTES {
            self.kept_bytes -= self.kept.pop_front().map_or(0, |oldest| oldest.bytes());
        }
        self.simulator.play(events.stimulus(), &self.layout.watched, &mut |moments| {
            let chunk = self.layout.chunk(moments, events.batch, start);
            self.kept_bytes += chunk.bytes();
            self.kept.push_back(chunk);
            let last = moments.events.end - 1 - start;
            let end = events.batch.ends().get(events.batch.row_of(last)).filter(|&&end| end - last >= FEWEST_IDLE);
            end.map_or(0, |end| start + end - SHOWN_BACK as u64)
        });
    }

    /// Takes events, and fills the drafts with those that they need. The probe's events must be numbered as theirs are.
    fn fill(&mut self, events: &Events, drafts: &mut [Draft]) {
        if events.restarts {
            self.simulator.restart();
        }
        let start = self.simulator.events();
        let windows: Vec<Range<u64>> = drafts.iter().flat_map(Draft::windows).collect();
        self.simulator.play(events.stimulus(), &self.layout.watched, &mut |moments| {
            let next = moments.events.end + moments.skipped;
            let meets = |run: &Source| *run.events.start() < next && moments.events.start <= *run.events.end();
            let has_word = || self.layout.strobes.iter().any(|&strobe| moments.at_one(strobe).next().is_some());
            if drafts.iter().flat_map(|draft| &draft.runs).any(meets) || has_word() {
                let chunk = self.layout.chunk(moments, events.batch, start);
                drafts.iter_mut().for_each(|draft| self.layout.fill(draft, &chunk));
            }
            windows.iter().filter(|window| window.end > next).map(|window| window.start).min().unwrap_or(u64::MAX)
        });
    }

    /// The scene of a finding from what is kept, unless a run of it has been forgotten.
    pub fn recall(&self, index: usize, finding: &Finding, timeline: &Timeline) -> Option<Scene> {
        let mut draft = Draft::new(self.layout.probe, index, finding, timeline)?;
        let oldest = self.kept.front()?.events.start;
        if !draft.looks_back && draft.runs.iter().any(|run| *run.events.start() < oldest) {
            return None;
        }
        self.kept.iter().for_each(|chunk| self.layout.fill(&mut draft, chunk));
        draft.finish()
    }
}

impl Layout<'_> {
    fn width(&self) -> usize {
        self.words.last().map_or(0, |last| last.end)
    }

    /// `start` is the probe's number for the first event of the batch.
    fn chunk(&self, moments: &Moments, batch: &Batch, start: u64) -> Chunk {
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

    fn fill(&self, draft: &mut Draft, chunk: &Chunk) {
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

/// The events that an excerpt is taken from.
struct Source {
    events: RangeInclusive<u64>,
    /// How many of them the property has seen so far.
    seen: u64,
}

/// A scene that is being filled.
struct Draft {
    property: usize,
    /// Where the probe has each signal of the scene.
    readings: Vec<Reading<OutputId>>,
    runs: Vec<Source>,
    /// Whether the verdict has no run, so that the events before it are shown.
    looks_back: bool,
    scene: Scene,
}

impl Draft {
    /// An empty scene for a finding, if that has a verdict.
    fn new(probe: &Probe, property: usize, finding: &Finding, timeline: &Timeline) -> Option<Draft> {
        let deciding_event = finding.event?;
        let view = &probe.views[property];
        let mut runs: Vec<RangeInclusive<u64>> = finding.witness.runs.iter().map(|run| run.first..=run.last).collect();
        let looks_back = runs.is_empty();
        runs.dedup();
        if looks_back {
            let first = deciding_event.saturating_sub(SEARCHED_BACK).max(timeline.start_of(deciding_event));
            runs.push(first..=deciding_event);
        }
        let context = probe.context.iter().filter(|other| view.signals.iter().all(|own| own.name != other.name));
        let readings: Vec<Reading<OutputId>> = view.signals.iter().chain(context).cloned().collect();
        let signal = |(index, Reading { name, ty, .. }): (usize, &Reading<OutputId>)| Signal {
            name: name.clone(),
            ty: *ty,
            is_compared: index < view.compared,
            only_at_start: view.only_at_start.get(index) == Some(&true),
            is_context: index >= view.signals.len(),
            labels: Default::default(),
        };
        let name = |run: usize| if runs.len() > 1 { format!("run{run}") } else { String::new() };
        let scene = Scene {
            signals: readings.iter().enumerate().map(signal).collect(),
            runs: (0..runs.len())
                .map(|run| Excerpt { name: name(run), steps: Vec::new(), words: Vec::new() })
                .collect(),
            deciding_event,
        };
        let runs = runs.into_iter().map(|events| Source { events, seen: 0 }).collect();
        Some(Draft { property, readings, runs, looks_back, scene })
    }

    fn shortest(&self) -> u64 {
        self.runs.iter().map(|run| run.events.end() - run.events.start()).min().unwrap_or(0)
    }

    /// How many steps of a run are kept at its start, and on each side of the verdict.
    fn room(&self) -> u64 {
        (MOST_VALUES / (self.scene.signals.len() as u64 + 1)).max(SHOWN_BACK as u64)
    }

    /// The events that it may show.
    fn windows(&self) -> impl Iterator<Item = Range<u64>> {
        self.runs.iter().flat_map(|run| {
            let first = *run.events.start();
            let last = *run.events.end();
            let around = |event: u64| event.saturating_sub(self.room()).max(first)..(event + self.room()).min(last + 1);
            [first, first + self.shortest(), last]
                .map(|event| if self.looks_back { first..last + 1 } else { around(event) })
        })
    }

    /// The scene, unless it has no event.
    fn finish(mut self) -> Option<Scene> {
        for steps in self.scene.runs.iter_mut().map(|run| &mut run.steps).filter(|_| self.looks_back) {
            steps.drain(..steps.len().saturating_sub(SHOWN_BACK));
            // Counting from 0 would make the first of them look like a start.
            steps.iter_mut().for_each(|step| step.position += SHOWN_BACK as u64);
        }
        self.scene.runs.iter().all(|run| !run.steps.is_empty()).then_some(self.scene)
    }
}

/// Gives each finding with a verdict its scene. `open` reads from the session's first event, and is told which lines
/// are not wanted.
pub fn replay(
    probe: &Probe,
    open: impl FnOnce(Vec<Range<u64>>) -> Feed,
    timeline: &Timeline,
    findings: &mut [Finding],
) -> Result<(), Error> {
    let mut recorder = Recorder::new(probe, 0);
    let drafts = findings.iter().enumerate().filter_map(|(index, finding)| Draft::new(probe, index, finding, timeline));
    let mut drafts: Vec<Draft> = drafts.collect();
    let last = drafts.iter().map(|draft| draft.scene.deciding_event).max();
    let wanted = drafts.iter().flat_map(|draft| &draft.runs).map(|run| run.events.clone()).collect();
    let may_pass_over = !timeline.spans_captures && recorder.has_no_memory();
    let mut feed = open(if may_pass_over { timeline.origins.unwanted_lines(0, wanted) } else { Vec::new() });
    while Some(recorder.simulator.events()) <= last
        && let Some(item) = feed.next_item()?
    {
        match item {
            Item::Events(events) => recorder.fill(&events, &mut drafts),
            Item::Notice(Notice::PoweredUp) => recorder.powered_up(),
            Item::Notice(_) => {}
        }
    }
    for draft in drafts {
        let finding = &mut findings[draft.property];
        finding.scene = draft.finish();
    }
    Ok(())
}
