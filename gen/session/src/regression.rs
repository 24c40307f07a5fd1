//! Several captures as one regression, in which each must hold.
//!
//! The runs of all captures are compared with each other, so one judge sees every event. A property on the stream is
//! judged afresh in each capture, and its findings are merged.

use twinwatch_lang::Body;
use twinwatch_report::{Finding, Incomplete, Monitor, Open, Reason, Verdict};
use twinwatch_sim::Stimulus;

use crate::conditions::deciding_inputs;
use crate::judge::Judge;
use crate::open::default_on;

/// What the captures that have ended say of a property.
#[derive(Clone, Default)]
struct Past {
    /// For a property on the stream, their findings as one.
    merged: Option<Finding>,
    /// For a property over runs, what they have left open, and its finding at the first end where that has violated it.
    open: Vec<Open>,
    defaulted: Option<Finding>,
    /// Whether one of them has exercised it.
    was_exercised: bool,
    /// The runs that it had seen at the end of the last.
    runs: u64,
    /// Why one of them does not pass, however well the others have exercised the property.
    unchecked: Option<Incomplete>,
}

pub struct Regression<'a> {
    monitor: &'a Monitor,
    lists_all: bool,
    /// Whether the system has stopped at the end of each capture.
    pub is_finished: bool,
    /// The properties on the stream, as a mask.
    on_stream: u64,
    /// Judges the properties over runs, and in the first capture the others too.
    across: Option<Judge<'a>>,
    /// Judges the properties on the stream in a later capture.
    within: Option<Judge<'a>>,
    /// The number of the current capture's first event.
    first: u64,
    events: u64,
    /// For each input, whether it has been known in the current capture.
    was_known: Vec<bool>,
    past: Vec<Past>,
}

impl<'a> Regression<'a> {
    pub fn new(monitor: &'a Monitor) -> Regression<'a> {
        let properties = &monitor.spec.properties;
        let on_stream = properties.iter().enumerate().filter(|(_, property)| !matches!(property.body, Body::Runs(_)));
        Regression {
            monitor,
            lists_all: false,
            is_finished: false,
            on_stream: on_stream.fold(0, |mask, (index, _)| mask | 1 << index),
            across: Some(Judge::new(monitor, 0)),
            within: None,
            first: 0,
            events: 0,
            was_known: vec![false; monitor.spec.inputs.len()],
            past: vec![Past::default(); properties.len()],
        }
    }

    pub fn events(&self) -> u64 {
        self.events
    }

    pub fn is_on_stream(&self, index: usize) -> bool {
        self.on_stream >> index & 1 == 1
    }

    fn judges(&mut self) -> impl Iterator<Item = &mut Judge<'a>> {
        self.across.iter_mut().chain(&mut self.within)
    }

    /// The judge of a property, and the number of that judge's first event.
    fn judge(&self, index: usize) -> (&Judge<'a>, u64) {
        let within = self.within.as_ref().filter(|_| self.is_on_stream(index));
        let judge = within.or(self.across.as_ref()).expect("every property has a judge");
        (judge, self.events - judge.events())
    }

    pub fn lose(&mut self, advice: &str) {
        self.judges().for_each(|judge| judge.lose(advice));
    }

    /// Has each property go on after a violation. This comes before any event.
    pub fn list_all(&mut self) {
        self.lists_all = true;
        self.across = Some(Judge::new(self.monitor, u64::MAX));
    }

    /// From now on, violations are only counted.
    pub fn stop_listing(&mut self) {
        self.judges().for_each(|judge| judge.has_room = false);
    }

    /// Takes events. The last columns say for each input whether it is known.
    pub fn take(&mut self, events: &Stimulus) {
        let first_known = events.width() - self.was_known.len();
        for (was_known, column) in self.was_known.iter_mut().zip(first_known..) {
            *was_known = *was_known || events.values(column).contains(&1);
        }
        self.judges().for_each(|judge| judge.take(events.clone()));
        self.events += events.count();
    }

    pub fn powered_up(&mut self) {
        self.judges().for_each(Judge::powered_up);
    }

    /// Ends the current capture, which is called `name`, and begins the next.
    pub fn next_capture(&mut self, name: &str) {
        if self.events == self.first {
            return;
        }
        self.end_capture(Some(name));
        let on_stream = self.on_stream;
        let has_runs = (0..self.past.len()).any(|index| !self.is_on_stream(index));
        self.across = self.across.take().filter(|_| has_runs);
        if let Some(across) = &mut self.across {
            across.forget(on_stream);
            across.restart();
        }
        self.within = (on_stream != 0).then(|| Judge::new(self.monitor, if self.lists_all { on_stream } else { 0 }));
        self.first = self.events;
        self.was_known.fill(false);
    }

    fn conclude(&mut self, index: usize) -> Finding {
        let offset = self.judge(index).1;
        let is_on_stream = self.is_on_stream(index);
        let judge = self.within.as_mut().filter(|_| is_on_stream).or(self.across.as_mut());
        let mut finding = judge.expect("every property has a judge").conclude(index);
        finding.renumber(|event| event + offset);
        finding
    }

    /// A capture has a `name` if there are others, which must not hide that it has checked nothing.
    fn end_capture(&mut self, name: Option<&str>) {
        for index in 0..self.past.len() {
            let is_on_stream = self.is_on_stream(index);
            let (judge, offset) = self.judge(index);
            let mut open = judge.open(index);
            open.iter_mut().for_each(|open| open.event += offset);
            let mut finding = if is_on_stream { self.conclude(index) } else { judge.finding(index) };
            if self.is_finished && finding.verdict == Verdict::Pending {
                default_on(&mut finding, self.monitor, index, &open, self.events.saturating_sub(1));
                if self.lists_all {
                    finding.list_as_only_violation();
                }
            }
            let is_unexercised = finding.reason() == Some(Reason::Unexercised);
            let is_idle = if is_on_stream { is_unexercised } else { finding.runs == Some(self.past[index].runs) };
            let unchecked = name.filter(|_| is_idle).and_then(|name| self.why_unchecked(index, name));
            let past = &mut self.past[index];
            past.unchecked = past.unchecked.take().or(unchecked);
            past.was_exercised |= !is_unexercised;
            past.runs = finding.runs.unwrap_or(0);
            if is_on_stream {
                past.merged = Some(merge(past.merged.take(), Finding { open, ..finding }));
            } else {
                past.open.append(&mut open);
                past.defaulted = past.defaulted.take().or(finding.witness.finished.then_some(finding));
            }
        }
    }

    /// Why the current capture does not pass, given that it has not exercised a property. It may just have been idle.
    fn why_unchecked(&self, index: usize, capture: &str) -> Option<Incomplete> {
        let spec = &self.monitor.spec;
        let property = &spec.properties[index];
        let can_be_violated = self.monitor.plan.properties[index].explanation.can_be_violated;
        // An instance may have a rule that cannot fail with its arguments.
        let advice = if self.is_on_stream(index) && !can_be_violated && property.instance().is_none() {
            format!("it can only be satisfied, and {capture} does not satisfy it")
        } else if self.was_known.contains(&false) {
            let inputs = deciding_inputs(spec, property);
            let input = inputs.into_iter().find(|&input| !self.was_known[input])?;
            format!("`{}` is never known in {capture}, so nothing was checked there", spec.inputs[input].name)
        } else {
            return None;
        };
        Some(Incomplete::unexercised(advice))
    }

    /// The properties whose verdict no further capture can change, as a mask. Only the last can satisfy a stream.
    pub fn decided(&self, is_only_capture: bool) -> u64 {
        let decided = |judge: &Option<Judge>, own: u64| {
            let [violated, satisfied] = judge.as_ref().map_or([0; 2], Judge::verdicts);
            (violated | satisfied & if is_only_capture { u64::MAX } else { !self.on_stream }) & own
        };
        let own = if self.within.is_some() { self.on_stream } else { 0 };
        decided(&self.across, !own) | decided(&self.within, own)
    }

    /// The verdict of a property so far.
    pub fn verdict(&self, index: usize) -> Verdict {
        let [violated, satisfied] = self.judge(index).0.verdicts().map(|mask| mask >> index & 1 == 1);
        match self.past[index].merged.as_ref().map(|merged| merged.verdict) {
            earlier if violated || earlier == Some(Verdict::Violated) => Verdict::Violated,
            None | Some(Verdict::Satisfied) if satisfied => Verdict::Satisfied,
            _ => Verdict::Pending,
        }
    }

    /// What is known of a property so far, but for the list of its violations.
    pub fn finding(&self, index: usize) -> Finding {
        let (judge, offset) = self.judge(index);
        let mut finding = judge.finding(index);
        finding.renumber(|event| event + offset);
        merge(self.past[index].merged.as_ref().map(without_listing), finding)
    }

    /// Ends the last capture, which has a `name` if there are others, and gives every finding.
    pub fn finish(&mut self, name: Option<&str>) -> Vec<Finding> {
        if self.events > self.first || self.first == 0 {
            self.end_capture(name.filter(|_| self.events > 0));
        }
        let count = self.past.len();
        let finding = |index: usize| {
            let mut finding = self.past[index].merged.take().unwrap_or_else(|| self.conclude(index));
            let past = &mut self.past[index];
            finding.open.append(&mut past.open);
            if let Some(Finding { verdict, event, witness, all, .. }) = past.defaulted.take() {
                finding = Finding { verdict, event, witness, all: finding.all.take().or(all), ..finding };
            }
            if past.was_exercised {
                finding.incomplete.take_if(|incomplete| incomplete.reason == Reason::Unexercised);
            }
            finding
        };
        (0..count).map(finding).collect()
    }

    /// For each property, why one capture does not pass although the others may have exercised it.
    pub fn unchecked(&self) -> impl Iterator<Item = Option<Incomplete>> {
        self.past.iter().map(|past| past.unchecked.clone())
    }
}

fn without_listing(finding: &Finding) -> Finding {
    let Finding { name, verdict, event, incomplete, witness, .. } = finding;
    Finding {
        name: name.clone(),
        verdict: *verdict,
        event: *event,
        incomplete: incomplete.clone(),
        witness: witness.clone(),
        ..Finding::default()
    }
}

/// The finding of two captures: violated if one is, and satisfied if both are.
fn merge(earlier: Option<Finding>, mut later: Finding) -> Finding {
    let Some(mut merged) = earlier else { return later };
    let first_gap = merged.gap().or(later.gap());
    if merged.verdict != Verdict::Violated {
        if later.verdict == Verdict::Violated || merged.verdict == Verdict::Satisfied {
            merged.verdict = later.verdict;
            merged.event = later.event;
            merged.witness = later.witness;
            merged.incomplete.take_if(|incomplete| incomplete.reason == Reason::Unexercised);
        }
        if merged.gap().is_none() && later.incomplete.is_some() {
            merged.incomplete = later.incomplete;
        }
    }
    merged.ended_at = merged.ended_at.or(later.ended_at).filter(|_| merged.event.is_none());
    merged.open.append(&mut later.open);
    if let (Some(triggers), Some(later)) = (&mut merged.triggers, &later.triggers) {
        triggers.count += later.count;
        triggers.is_capped |= later.is_capped;
    }
    if let (Some(sizing), Some(later)) = (&mut merged.sizing, &later.sizing) {
        sizing.cover(later);
    }
    if let Some(later) = later.all {
        merged.all.get_or_insert_default().append(later);
    }
    if let Some(all) = &mut merged.all {
        all.incomplete = all.incomplete.or(first_gap);
    }
    merged
}
