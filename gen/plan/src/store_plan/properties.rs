//! The plan of each property.

use twinwatch_lang::{SignalId, Spec};

use super::queues::QueuePlan;
use super::recovery::Recovery;
use super::runs::Search;
use crate::automaton::Network;
use crate::history::History;
use crate::normalise::{Durations, RunFormula};
use crate::options::Options;

/// What each property of a spec keeps.
pub struct StorePlan {
    /// The spec, with the terms, signals and variables that the planner has added.
    pub(crate) spec: Spec,
    pub(crate) options: Options,
    /// A made-up signal: whether this event ends its run.
    pub(crate) end_of_run: SignalId,
    /// In the order of the spec's queues.
    pub(crate) queues: Vec<QueuePlan>,
    /// What is kept of the past for each value of a variable. Properties may share these.
    pub(crate) histories: Vec<History>,
    /// In the order of the spec's properties.
    pub(crate) properties: Vec<PropertyStores>,
}

pub struct PropertyStores {
    pub monitor: Monitor,
    /// On the host: what must happen for the property to check anything, unless any event or run will do.
    pub trigger: Option<Trigger>,
    /// How it goes on after missed events, if it does.
    pub recovery: Option<Recovery>,
}

pub enum Monitor {
    Stream(StreamPlan),
    Runs(Box<RunsPlan>),
}

impl Monitor {
    /// Whether some stream makes it give a verdict.
    pub fn can_decide(&self) -> bool {
        match self {
            Monitor::Stream(stream) => stream.can_be_violated || stream.can_be_satisfied,
            Monitor::Runs(runs) => runs.search.can_find(),
        }
    }
}

/// A formula on the stream, or an `automaton` block.
pub struct StreamPlan {
    pub network: Network,
    /// A block gives a verdict only by reaching it, and not by running out of obligations.
    pub is_block: bool,
    pub can_be_violated: bool,
    pub can_be_satisfied: bool,
    /// The fragment of recHML that it is in, or the kind of automaton that it is.
    pub fragment: Option<String>,
}

/// A formula over runs.
pub struct RunsPlan {
    pub source: RunFormula,
    pub search: Search,
    /// If the formula has durations, the search is over the single events of runs.
    pub durations: Option<Durations>,
}

/// A second monitor, of a formula that fails wherever the property is triggered.
pub struct Trigger {
    /// The trigger, in words.
    pub text: String,
    pub monitor: TriggerMonitor,
    /// Counting needs a store, so it stops here.
    pub limit: Option<u64>,
}

pub enum TriggerMonitor {
    Stream(Network),
    Runs(Box<Search>),
}
