//! How a property is monitored, in words for `check` and for the headers of generated code.

use twinwatch_circuit::OutputId;

use crate::readout::{Reading, Reason};

/// How a property is monitored.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// Whether it can be violated.
    pub can_be_violated: bool,
    /// Whether it can be satisfied.
    pub can_be_satisfied: bool,
    /// The fragment of recHML that it is in, or the kind of automaton that it is.
    pub fragment: Option<String>,
    /// What the states stand for that the witness of an instance can name.
    pub obligations: Vec<String>,
    /// Each value of an instance, with the values of the stream that it can be taken from.
    pub origins: Vec<(String, Vec<String>)>,
    /// Whether one violation is all that it can have, even for those who ask for every one.
    pub fails_for_good: bool,
    /// On the host: the output with the number of events of its longest run, if runs can differ in that.
    pub longest_run: Option<OutputId>,
    /// On the host: the outputs with the key of its latest run, which the runs that it can clash with have too.
    pub key: Vec<Reading<OutputId>>,
    /// On the host: what must happen for it to check anything, unless any event or run will do.
    pub trigger: Option<String>,
    /// Its stores.
    pub stores: Vec<Store>,
    /// When it would be incomplete.
    pub limits: Vec<(Reason, String)>,
    /// What it does after events were missed.
    pub after_loss: String,
    /// What the relation between two runs is like, if there is one and it could be analysed.
    pub relation: Option<Relation>,
    /// Each value of a witness that is a class of a model, with the signals whose values that class lumps together.
    pub classes: Vec<(String, Vec<String>)>,
    /// Anything else worth knowing.
    pub notes: Vec<String>,
    /// Its automata.
    pub automata: Vec<Drawing>,
}

/// A place where a property remembers.
#[derive(Clone, Debug)]
pub struct Store {
    /// What kind it is.
    pub kind: StoreKind,
    /// What it holds.
    pub holds: String,
}

/// The kinds of store, cheapest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StoreKind {
    /// A fixed set of registers.
    Registers,
    /// A table with an entry for every key.
    DirectTable,
    /// A table with room for some of the keys.
    HashedTable,
    /// A `queue`.
    Queue,
    /// A table of the beginnings of runs.
    Tree,
    /// Slots that are all compared with each event.
    Pool,
    /// On the host, one BDD for all runs.
    Constraints,
}

impl StoreKind {
    /// What `check` calls it.
    pub fn name(self) -> &'static str {
        match self {
            StoreKind::Registers => "registers",
            StoreKind::DirectTable => "direct table",
            StoreKind::HashedTable => "hashed table",
            StoreKind::Queue => "queue",
            StoreKind::Tree => "tree",
            StoreKind::Pool => "pool",
            StoreKind::Constraints => "constraints",
        }
    }
}

/// What a formula over two runs is like as a relation. `false` means that it could not be shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relation {
    /// No run fails with itself, so that comparison is dropped.
    pub reflexive: bool,
    /// The order of the two does not matter, so one of the two comparisons is dropped.
    pub symmetric: bool,
    /// Together with symmetry, this lets one run stand for all.
    pub transitive: bool,
}

impl Relation {
    pub(crate) fn is_equivalence(self) -> bool {
        self.symmetric && self.transitive
    }
}

/// An automaton, ready to be drawn.
#[derive(Clone, Debug)]
pub struct Drawing {
    /// What it watches.
    pub title: String,
    /// What its one final state means.
    pub verdict: String,
    /// What each state stands for. The first is the initial one.
    pub states: Vec<String>,
    /// From a state, to a state or the final one, with a label.
    pub edges: Vec<(usize, Option<usize>, String)>,
}

impl Explanation {
    pub(crate) fn store(&mut self, kind: StoreKind, holds: impl Into<String>) {
        self.stores.push(Store { kind, holds: holds.into() });
    }

    /// The limit of a hashed table whose entries are called `noun`.
    pub(crate) fn limit_of_buckets(&mut self, noun: &str, capacity: u64) {
        let when = format!("a new {noun} finds its buckets full, which is rare up to {}", counted(capacity, noun));
        self.limit(Reason::Capacity, when);
    }

    pub(crate) fn limit(&mut self, reason: Reason, when: impl Into<String>) {
        let limit = (reason, when.into());
        if !self.limits.contains(&limit) {
            self.limits.push(limit);
        }
    }
}

/// `count` and a noun, in the plural unless there is one.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
