//! Running a probe over events: those of a file that is read again, or those of a pipe as they come.

use std::collections::VecDeque;
use std::ops::Range;

use twinwatch_plan::Probe;
use twinwatch_report::{Finding, Scene};
use twinwatch_sim::Simulator;

use super::chunk::{Chunk, Layout};
use super::draft::{Draft, SHOWN_BACK, Source};
use crate::error::Error;
use crate::feed::{Events, Feed, Item};
use crate::timeline::Timeline;
use crate::worker::Notice;

/// How much of a pipe is kept.
const KEPT_BYTES: usize = 8 << 20;
/// Of a pipe, fewer equal events than this are all kept.
const FEWEST_IDLE: u64 = 128;

/// Works out the signals that explain verdicts.
pub struct Recorder<'a> {
    layout: Layout<'a>,
    simulator: Simulator<'a>,
    kept: VecDeque<Chunk>,
    kept_bytes: usize,
}

impl<'a> Recorder<'a> {
    pub fn new(probe: &'a Probe, first: u64) -> Recorder<'a> {
        let layout = Layout::new(probe, first);
        Recorder { layout, simulator: Simulator::new(&probe.circuit), kept: VecDeque::new(), kept_bytes: 0 }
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
