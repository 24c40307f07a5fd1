//! A scene in the making: which events it wants, and what it has of them.

use std::ops::{Range, RangeInclusive};

use twinwatch_circuit::OutputId;
use twinwatch_plan::{Probe, Reading};
use twinwatch_report::{Excerpt, Finding, Scene, Signal};

use crate::timeline::Timeline;

/// Of a long run, about this many values are kept at its start, and as many on each side of the verdict.
const MOST_VALUES: u64 = 1 << 16;
/// For a verdict with no run, this many events are searched for those that the property saw, and this many shown.
const SEARCHED_BACK: u64 = 4096;
pub const SHOWN_BACK: usize = 32;

/// The events that an excerpt is taken from.
pub struct Source {
    pub events: RangeInclusive<u64>,
    /// How many of them the property has seen so far.
    pub seen: u64,
}

/// A scene that is being filled.
pub struct Draft {
    pub property: usize,
    /// Where the probe has each signal of the scene.
    pub readings: Vec<Reading<OutputId>>,
    pub runs: Vec<Source>,
    /// Whether the verdict has no run, so that the events before it are shown.
    pub looks_back: bool,
    pub scene: Scene,
}

impl Draft {
    /// An empty scene for a finding, if that has a verdict.
    pub fn new(probe: &Probe, property: usize, finding: &Finding, timeline: &Timeline) -> Option<Draft> {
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
            is_bystander: false,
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

    pub fn shortest(&self) -> u64 {
        self.runs.iter().map(|run| run.events.end() - run.events.start()).min().unwrap_or(0)
    }

    /// How many steps of a run are kept at its start, and on each side of the verdict.
    pub fn room(&self) -> u64 {
        (MOST_VALUES / (self.scene.signals.len() as u64 + 1)).max(SHOWN_BACK as u64)
    }

    /// The events that it may show.
    pub fn windows(&self) -> impl Iterator<Item = Range<u64>> {
        self.runs.iter().flat_map(|run| {
            let first = *run.events.start();
            let last = *run.events.end();
            let around = |event: u64| event.saturating_sub(self.room()).max(first)..(event + self.room()).min(last + 1);
            [first, first + self.shortest(), last]
                .map(|event| if self.looks_back { first..last + 1 } else { around(event) })
        })
    }

    /// The scene, unless it has no event.
    pub fn finish(mut self) -> Option<Scene> {
        for steps in self.scene.runs.iter_mut().map(|run| &mut run.steps).filter(|_| self.looks_back) {
            steps.drain(..steps.len().saturating_sub(SHOWN_BACK));
            // Counting from 0 would make the first of them look like a start.
            steps.iter_mut().for_each(|step| step.position += SHOWN_BACK as u64);
        }
        self.scene.runs.iter().all(|run| !run.steps.is_empty()).then_some(self.scene)
    }
}
