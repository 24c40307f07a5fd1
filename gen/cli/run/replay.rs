//! The signals behind a verdict. A monitor keeps none, so files are read again, and the end of a pipe is kept.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use twinwatch_circuit::OutputId;

use twinwatch_plan::{Probe, Reading, View};
use twinwatch_sim::{Simulator, from_words};
use twinwatch_trace::Time;
use twinwatch_view::{Excerpt, Scene, Signal, Step};

use super::feed::Delivery;
use crate::report::Finding;

/// How much of a pipe is kept.
const KEPT_BYTES: usize = 8 << 20;
/// Of a long run, about this many values are kept at its start, and as many on each side of the verdict.
const MOST_VALUES: u64 = 1 << 16;
/// For a verdict with no run, how many events are searched for those that the property saw, and how many it shows.
const LOOK_BACK: (u64, usize) = (4096, 32);

/// What the probe gave at some events in a row.
pub struct Chunk {
    events: std::ops::Range<u64>,
    columns: Vec<Vec<u64>>,
    times: Vec<Option<Time>>,
}

impl Chunk {
    fn bytes(&self) -> usize {
        self.columns.iter().map(|column| size_of_val(&column[..]) + size_of_val(column)).sum::<usize>()
            + size_of_val(&self.times[..])
            + size_of::<Chunk>()
    }
}

pub struct Recorder<'a> {
    probe: &'a Probe,
    simulator: Simulator<'a>,
    outputs: Vec<OutputId>,
    /// The columns of each output.
    places: Vec<std::ops::Range<usize>>,
    kept: VecDeque<Chunk>,
    kept_bytes: usize,
}

/// A scene that is being filled.
pub struct Shoot {
    property: usize,
    /// The events of each run, and how many of them the property has seen so far.
    runs: Vec<(RangeInclusive<u64>, u64)>,
    is_look_back: bool,
    scene: Scene,
}

impl<'a> Recorder<'a> {
    pub fn new(probe: &'a Probe) -> Recorder<'a> {
        let circuit = &probe.circuit;
        let place = |end: &mut usize, output: &twinwatch_circuit::Output| {
            Some(std::mem::replace(end, *end + circuit[output.register].width.div_ceil(u64::BITS) as usize)..*end)
        };
        let (outputs, places) =
            ((0..circuit.outputs.len()).map(OutputId).collect(), circuit.outputs.iter().scan(0, place).collect());
        Recorder { probe, simulator: Simulator::new(circuit), outputs, places, kept: VecDeque::new(), kept_bytes: 0 }
    }

    pub fn record(&mut self, Delivery { batch, columns, restarts, .. }: &Delivery) -> Chunk {
        if *restarts {
            self.simulator.restart();
        }
        let (first, columns) = (self.simulator.events(), self.simulator.record(batch.rows(), columns, &self.outputs));
        Chunk { events: first..self.simulator.events(), columns, times: batch.times.clone() }
    }

    pub fn events(&self) -> u64 {
        self.simulator.events()
    }

    /// Records events for [`Self::recall`], and forgets the oldest.
    pub fn keep(&mut self, delivery: &Delivery) {
        while self.kept_bytes > KEPT_BYTES {
            self.kept_bytes -= self.kept.pop_front().map_or(0, |oldest| oldest.bytes());
        }
        let chunk = self.record(delivery);
        self.kept_bytes += chunk.bytes();
        self.kept.push_back(chunk);
    }

    /// The scene from what is kept, unless a run of it has been forgotten.
    pub fn recall(&self, mut shoot: Shoot) -> Option<Scene> {
        let oldest = self.kept.front()?.events.start;
        self.kept.iter().for_each(|chunk| self.fill(&mut shoot, chunk));
        (shoot.is_look_back || shoot.runs.iter().all(|(events, _)| *events.start() >= oldest))
            .then(|| shoot.finish())
            .flatten()
    }

    /// An empty scene for a finding, if that has a verdict. A stream starts afresh at `file_start`.
    pub fn shoot(&self, index: usize, finding: &Finding, file_start: u64) -> Option<Shoot> {
        let (deciding_event, View { signals, compared, .. }) = (finding.event?, &self.probe.views[index]);
        let mut runs: Vec<RangeInclusive<u64>> = finding.witness.iter().map(|run| run.first..=run.last).collect();
        let is_look_back = runs.is_empty();
        runs.dedup();
        runs.extend(is_look_back.then(|| deciding_event.saturating_sub(LOOK_BACK.0).max(file_start)..=deciding_event));
        let signal = |(index, Reading { name, ty, .. }): (usize, &Reading<OutputId>)| Signal {
            name: name.clone(),
            ty: *ty,
            is_compared: index < *compared,
        };
        let name = |run: usize| if runs.len() > 1 { format!("run{run}") } else { String::new() };
        let excerpts = (0..runs.len()).map(|run| Excerpt { name: name(run), steps: Vec::new() }).collect();
        let scene = Scene { signals: signals.iter().enumerate().map(signal).collect(), runs: excerpts, deciding_event };
        Some(Shoot { property: index, runs: runs.into_iter().map(|events| (events, 0)).collect(), is_look_back, scene })
    }

    pub fn fill(&self, shoot: &mut Shoot, chunk: &Chunk) {
        let (view, shortest) = (
            &self.probe.views[shoot.property],
            shoot.runs.iter().map(|(events, _)| events.end() - events.start()).min().unwrap_or(0),
        );
        let room = (MOST_VALUES / (view.signals.len() as u64 + 1)).max(LOOK_BACK.1 as u64);
        for ((events, seen), excerpt) in shoot.runs.iter_mut().zip(&mut shoot.scene.runs) {
            for event in chunk.events.start.max(*events.start())..chunk.events.end.min(events.end() + 1) {
                let row = (event - chunk.events.start) as usize;
                let bits = |output: OutputId| {
                    from_words(
                        &chunk.columns[self.places[output.0].clone()]
                            .iter()
                            .map(|column| column[row])
                            .collect::<Vec<u64>>(),
                    )
                };
                if chunk.columns[self.places[view.visible.0].start][row] == 0 {
                    continue;
                } else if *seen < room || seen.abs_diff(shortest) < room || event == *events.end() {
                    let values = view.signals.iter().map(|signal| signal.value(bits(signal.at))).collect();
                    excerpt.steps.push(Step {
                        position: *seen,
                        event,
                        time: chunk.times.get(row).copied().flatten().map(|time| time.to_string()),
                        values,
                    });
                }
                *seen += 1;
            }
        }
    }
}

impl Shoot {
    pub fn last_event(&self) -> u64 {
        self.scene.deciding_event
    }

    /// The scene, unless it has no event.
    pub fn finish(mut self) -> Option<Scene> {
        for steps in self.scene.runs.iter_mut().map(|run| &mut run.steps).filter(|_| self.is_look_back) {
            steps.drain(..steps.len().saturating_sub(LOOK_BACK.1));
            // Counting from 0 would make the first of them look like a start.
            steps.iter_mut().for_each(|step| step.position += LOOK_BACK.1 as u64);
        }
        self.scene.runs.iter().all(|run| !run.steps.is_empty()).then_some(self.scene)
    }
}
