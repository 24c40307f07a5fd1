//! The reference semantics: the language definition, word for word, on a checked spec.
//!
//! It keeps the whole trace, evaluates every formula afresh after every event, and shares no code with the planner.
//! Every value is known here. A trace with unknown values stands for all the ways to fill them in.

mod automaton;
mod formula;
mod runs;

use num_bigint::BigInt;
use num_traits::Zero;
use twinwatch_lang::{Body, Definition, Property, SignalId, Spec, TermId};

use formula::Scene;

/// A final verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The property is violated.
    Violated,
    /// The property is satisfied.
    Satisfied,
}

/// What the language says of one property on one trace.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Judgement {
    /// The verdict and its event, unless the property is pending.
    pub verdict: Option<(Verdict, usize)>,
    /// The event from which the undecided property is incomplete, and the name of the reason.
    pub incomplete: Option<(usize, &'static str)>,
    /// Every tuple of runs that decides it, each run as its first and last event so far.
    pub witnesses: Vec<Vec<(usize, usize)>>,
}

/// A trace, with the value of every signal at every event.
struct Stream<'a> {
    spec: &'a Spec,
    inputs: &'a [Vec<BigInt>],
    signals: std::cell::RefCell<std::collections::HashMap<(SignalId, usize), BigInt>>,
    all_events: Vec<usize>,
}

/// Judges every property of a spec on a trace, which has a value for each input at each event.
pub fn judge(spec: &Spec, trace: &[Vec<BigInt>]) -> Vec<Judgement> {
    let stream = Stream { spec, inputs: trace, signals: Default::default(), all_events: (0..trace.len()).collect() };
    // Going through the events in order keeps the recursion through registers shallow.
    stream
        .all_events
        .iter()
        .for_each(|&event| (0..spec.signals.len()).for_each(|signal| drop(stream.signal(SignalId(signal), event))));
    spec.properties.iter().map(|property| stream.judge(property)).collect()
}

impl Stream<'_> {
    fn signal(&self, id: SignalId, event: usize) -> BigInt {
        if let Some(value) = self.signals.borrow().get(&(id, event)) {
            return value.clone();
        }
        let value = match &self.spec.signals[id.0].definition {
            Definition::Input(input) => self.inputs[event][*input].clone(),
            Definition::Let(term) => self.value(*term, event),
            Definition::Reg { start, .. } if event == 0 => start.clone(),
            Definition::Reg { next, .. } => self.value(*next, event - 1),
        };
        self.signals.borrow_mut().insert((id, event), value.clone());
        value
    }

    /// An expression outside any formula, where the past is all events.
    fn value(&self, term: TermId, event: usize) -> BigInt {
        Scene::of_stream(self, &self.all_events)
            .value(term, event, &Default::default())
            .expect("the event has been seen")
    }

    fn holds(&self, condition: Option<TermId>, event: usize, if_absent: bool) -> bool {
        condition.map_or(if_absent, |condition| !self.value(condition, event).is_zero())
    }

    fn judge(&self, property: &Property) -> Judgement {
        let (mut seen, mut cut) = (Vec::new(), runs::Cutter::default());
        for event in 0..self.inputs.len() {
            let incomplete = |reason| Judgement { incomplete: Some((event, reason)), ..Judgement::default() };
            if self
                .spec
                .assumptions
                .iter()
                .chain(&property.assuming)
                .any(|&assumption| self.value(assumption, event).is_zero())
            {
                let overlaps = matches!(&property.body, Body::Runs(over) if !self.holds(property.reset, event, false) && cut.take(self, &self.spec.runs[over.runs], event).is_err());
                return incomplete(if overlaps { "overlap" } else { "assumption" });
            }
            if self.holds(property.reset, event, false) {
                (seen, cut) = Default::default();
                continue;
            }
            let mut witnesses = Vec::new();
            let verdict = match &property.body {
                Body::Runs(over) => match cut.take(self, &self.spec.runs[over.runs], event) {
                    Err(runs::Overlap) => return incomplete("overlap"),
                    Ok(()) => cut.decide(self, over, property.window, &mut witnesses),
                },
                _ if !self.holds(property.when, event, true) => None,
                body => {
                    seen.push(event);
                    let scene = Scene::of_stream(self, &seen);
                    let verdict = match body {
                        Body::Automaton(automaton) => automaton::verdict(&scene, automaton),
                        Body::Stream(formula) => scene
                            .truth(*formula, 0, &Default::default())
                            .map(|holds| if holds { Verdict::Satisfied } else { Verdict::Violated }),
                        Body::Runs(_) => None,
                    };
                    verdict.filter(|&verdict| {
                        verdict == Verdict::Violated || property.reset.is_none() || matches!(body, Body::Automaton(_))
                    })
                }
            };
            if let Some(verdict) = verdict {
                return Judgement { verdict: Some((verdict, event)), incomplete: None, witnesses };
            }
        }
        Judgement::default()
    }
}
