//! All that is known of one property.

use serde::Serialize;

use crate::incomplete::{Incomplete, serialize_incomplete};
use crate::place::Places;
use crate::scene::Scene;
use crate::sizing::Sizing;
use crate::spread::Spread;
use crate::value::Values;
use crate::verdict::{Reason, Status, Verdict};
use crate::violations::{Violation, Violations};
use crate::witness::Witness;

/// What a monitor has found of one property. Events are numbered from 0, and go on counting from one capture to the next.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Finding {
    /// The property.
    pub name: String,
    /// Its verdict. Only [`Finding::status`] tells whether it has passed.
    pub verdict: Verdict,
    /// The event that has decided it.
    pub event: Option<u64>,
    /// Why a verdict may have been missed.
    #[serde(flatten, serialize_with = "serialize_incomplete")]
    pub incomplete: Option<Incomplete>,
    /// Why it passes although it is unexercised.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excused: Option<Excuse>,
    /// How often it had something to check. Only the host counts that.
    #[serde(flatten)]
    pub triggers: Option<Triggers>,
    /// What has decided it.
    #[serde(flatten)]
    pub witness: Witness,
    /// What had begun and not ended at the end of a capture, the oldest first.
    pub open: Vec<Open>,
    /// The event from which no verdict is possible.
    pub ended_at: Option<u64>,
    /// How many runs it has seen, if it is about runs.
    pub runs: Option<u64>,
    /// Whether the last of them is still open.
    pub open_run: Option<bool>,
    /// Whether two different runs have met its premise, if it has one.
    pub premise_met: Option<bool>,
    /// What each age or duration that it compares has been, for each key.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spreads: Vec<Spread>,
    /// What it has needed of its stores.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sizing: Option<Sizing>,
    /// Every violation, if that was asked for and there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all: Option<Violations>,
    /// Where the captures have the events that are named here.
    #[serde(skip_serializing_if = "Places::is_empty")]
    pub places: Places,
    /// The signals behind the verdict, if they were asked for.
    #[serde(skip)]
    pub scene: Option<Scene>,
}

/// How often a property had something to check.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Triggers {
    /// How often its trigger has fired, or a run has met its premise. With neither, each event or run counts.
    #[serde(rename = "triggered")]
    pub count: u64,
    /// Whether counting has stopped there.
    #[serde(rename = "triggered_at_least", skip_serializing_if = "std::ops::Not::not")]
    pub is_capped: bool,
    /// The trigger or the premise, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trigger: Option<String>,
}

/// Why a property passes although it is unexercised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Excuse {
    /// The user has allowed that.
    Allowed,
    /// Another property of its module's instance was exercised.
    Instance,
}

/// Something that had begun and not ended at the end of a capture.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Open {
    /// What it is: an obligation, a run or a queue's entry.
    pub what: String,
    /// The event that opened it.
    pub event: u64,
    /// The values that it holds.
    #[serde(skip_serializing_if = "Values::is_empty")]
    pub values: Values,
    /// Whether the property is violated if it stays open for ever.
    pub owed: bool,
}

impl Finding {
    /// Whether it has passed, is violated, or was not fully checked.
    pub fn status(&self) -> Status {
        match (self.verdict, &self.incomplete) {
            (Verdict::Violated, _) => Status::Violation,
            (_, Some(_)) => Status::Incomplete,
            (_, None) => Status::Fine,
        }
    }

    /// Why it is incomplete, if it is.
    pub fn reason(&self) -> Option<Reason> {
        self.incomplete.as_ref().map(|incomplete| incomplete.reason)
    }

    /// Why it may have missed a verdict. A property that is only unexercised has missed none.
    pub fn gap(&self) -> Option<Reason> {
        self.reason().filter(|&reason| reason != Reason::Unexercised)
    }

    /// Makes its violation, if it has one, the whole list of them.
    pub fn list_as_only_violation(&mut self) {
        if let (Verdict::Violated, Some(event)) = (self.verdict, self.event) {
            let held = self.witness.runs.last().filter(|_| self.witness.obligation.is_some());
            let key = held.map(|held| held.values.clone()).unwrap_or_default();
            self.all.insert(Violations::default()).push(key, Violation { event, witness: self.witness.clone() });
        }
    }

    /// Every event that it names, once and in order.
    pub fn events(&self) -> Vec<u64> {
        let single = [self.event, self.incomplete.as_ref().and_then(|incomplete| incomplete.at), self.ended_at];
        let mut events: Vec<u64> = single.into_iter().flatten().chain(self.witness.events()).collect();
        events.extend(self.open.iter().map(|open| open.event));
        for violation in self.all.iter().flat_map(Violations::iter) {
            events.extend(violation.witness.events().filter(|&event| event != violation.event));
            events.push(violation.event);
        }
        events.sort_unstable();
        events.dedup();
        events
    }

    /// Replaces the number of every event that a monitor tells.
    pub fn renumber(&mut self, number: impl Fn(u64) -> u64) {
        let incomplete_at = self.incomplete.as_mut().and_then(|incomplete| incomplete.at.as_mut());
        let until = self.sizing.as_mut().and_then(|sizing| sizing.until.as_mut());
        let single = [self.event.as_mut(), incomplete_at, self.ended_at.as_mut(), until].into_iter().flatten();
        single.chain(self.open.iter_mut().map(|open| &mut open.event)).for_each(|event| *event = number(*event));
        self.witness.renumber(&number);
        for violation in self.all.iter_mut().flat_map(|all| all.groups.values_mut().flatten()) {
            violation.event = number(violation.event);
            violation.witness.renumber(&number);
        }
    }
}
