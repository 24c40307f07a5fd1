//! The stores of a formula over runs. Each looks for one thing: a bad tuple.

use twinwatch_lang::{Cut, Op, Runs, TermId, Terms};
use twinwatch_sim::Patience;

use crate::automaton::{Automaton, Network};
use crate::explanation::Relation;
use crate::limits::is_direct;
use crate::logic::Sieve;
use crate::rewrite::{OPEN, Rewrite};

/// What a `runs` declaration says of all its runs.
#[derive(Clone, Copy)]
pub struct RunShape {
    /// The length of every run that ends, if they all have one.
    pub length: Option<u64>,
    /// Whether an event ends its run, if that is the same for all.
    pub always_ends: Option<bool>,
    /// Whether `start` inside a run is a fault.
    pub can_overlap: bool,
}

impl RunShape {
    pub const SINGLE_EVENTS: RunShape = RunShape { length: Some(1), always_ends: Some(true), can_overlap: false };

    pub fn of(runs: &Runs, terms: &Terms) -> RunShape {
        match runs.cut {
            Cut::Every(1) => RunShape::SINGLE_EVENTS,
            Cut::Every(length) => RunShape { length: Some(length), always_ends: None, can_overlap: false },
            Cut::Marked(_) => RunShape { length: None, always_ends: Some(false), can_overlap: false },
            Cut::Between { start, done, ignoring_restarts } => RunShape {
                length: None,
                always_ends: terms.truth(done),
                can_overlap: !ignoring_restarts && terms.truth(start).is_none(),
            },
        }
    }

    pub fn is_single_event(self) -> bool {
        self.length == Some(1)
    }
}

/// How bad tuples are found.
pub struct Search {
    pub variables: usize,
    pub shape: RunShape,
    pub window: Option<u64>,
    /// What the open run must satisfy with itself.
    pub alone: Network,
    pub store: RunStore,
    pub relation: Option<Relation>,
    /// The automaton of a pair, for those who want to see it.
    pub pair: Option<Automaton<TermId>>,
    /// For an archive: the automaton that goes bad where such a pair is cut short while it owes.
    pub cut_short: Option<Automaton<TermId>>,
}

impl Search {
    /// Whether any tuple can be bad.
    pub fn can_find(&self) -> bool {
        self.alone.can_fail()
            || match &self.store {
                RunStore::None => false,
                RunStore::Pool(pool) => pool.checks.iter().any(|check| check.network.can_fail()),
                _ => true,
            }
    }
}

/// What is kept of earlier runs.
pub enum RunStore {
    None,
    /// Runs of one event, in a table for each key.
    Tables {
        conflicts: Vec<Conflict>,
        capacity: u64,
    },
    /// For each conflict, a table of the keys of the last `runs` runs.
    Window {
        conflicts: Vec<Conflict>,
        runs: u64,
    },
    /// Runs that share their beginnings.
    Tree(TreePlan),
    /// Whole runs, which each event meets one by one.
    Pool(PoolPlan),
    /// On the host: whole runs, which are looked up, or made one constraint on those to come.
    Archive {
        bad: ArchivePlan,
        /// A second one finds the pairs that are `uneven`, if there can be any.
        cut_short: Option<ArchivePlan>,
    },
}

impl RunStore {
    /// Terms in which the runs of every bad tuple agree at their first event.
    pub fn key(&self) -> Vec<TermId> {
        match self {
            RunStore::Tables { conflicts, .. } | RunStore::Window { conflicts, .. } => {
                let first = conflicts.iter().take(1).flat_map(|conflict| &conflict.key);
                first.filter(|part| conflicts.iter().all(|conflict| conflict.key.contains(part))).copied().collect()
            }
            RunStore::Tree(tree) => tree.levels[0].inputs.clone(),
            RunStore::None | RunStore::Pool(_) | RunStore::Archive { .. } => Vec::new(),
        }
    }
}

/// An old and a new event are bad together if their keys are equal, each passes its filter, and the test holds.
#[derive(Clone, PartialEq)]
pub struct Conflict {
    /// The parts of the key, as they read at the current event. So do the filters.
    pub key: Vec<TermId>,
    pub old_filter: TermId,
    pub new_filter: TermId,
    pub test: Test,
}

#[derive(Clone, PartialEq)]
pub enum Test {
    /// No more is needed.
    Always,
    /// Some term of the old event differs from its partner in the new one.
    Differs {
        pairs: Vec<(TermId, TermId)>,
        /// Old events with one key cannot differ from each other without a conflict, so one of them stands for all.
        agree: bool,
    },
    /// `holds` is monotone in `old`, so the least or the greatest value of `old` stands for all.
    Beyond { old: TermId, least: bool, holds: TermId },
}

impl Test {
    /// The terms of the old event that it reads.
    pub fn old_terms(&self) -> Vec<TermId> {
        match self {
            Test::Always => Vec::new(),
            Test::Differs { pairs, .. } => pairs.iter().map(|&(old, _)| old).collect(),
            Test::Beyond { old, .. } => vec![*old],
        }
    }

    /// Those of the new event.
    pub fn new_terms(&self, terms: &Terms) -> Vec<TermId> {
        match self {
            Test::Always => Vec::new(),
            Test::Differs { pairs, .. } => pairs.iter().map(|&(_, new)| new).collect(),
            Test::Beyond { holds, .. } => {
                terms.under(*holds).into_iter().filter(|&term| matches!(terms[term].op, Op::Of(OPEN, _))).collect()
            }
        }
    }
}

pub struct TreePlan {
    pub levels: Vec<Level>,
    pub capacity: u64,
    /// The bits that hold all the inputs on the way to any node, if those are few. They are then its key on a device.
    pub path_bits: Option<u32>,
    pub wait: Option<Wait>,
}

/// A last level at which runs only wait for their end. It takes one node, which counts their events.
#[derive(Clone, Copy)]
pub struct Wait {
    pub level: usize,
    /// How many events a device counts.
    pub length: u64,
}

impl Level {
    /// How many bits an event at this level adds to a path. With none, the path would not tell its depth.
    pub fn path_bits(&self, terms: &Terms) -> u32 {
        self.inputs.iter().map(|&input| terms.range(input).smallest_type().width).sum::<u32>().max(1)
    }
}

impl TreePlan {
    /// Whether every path has a node of its own on a device. That is kept to where it takes no more room.
    pub fn never_fills(&self) -> bool {
        self.path_bits.is_some_and(|bits| 1 << bits <= 2 * self.capacity && is_direct(bits, self.capacity))
    }
}

/// What holds at the events where a pair's automaton is in one state. The state follows from the position alone.
pub struct Level {
    /// The terms in which two runs must agree to stay together.
    pub inputs: Vec<TermId>,
    /// What each must satisfy as well.
    pub filter: TermId,
    pub next: Option<usize>,
    pub conflicts: Vec<Conflict>,
}

pub struct ArchivePlan {
    pub pair: Automaton<TermId>,
    /// What is stored of each event.
    pub stored: Vec<TermId>,
    /// One for each edge of `pair`.
    pub needs: Vec<EdgeNeeds>,
    pub suspects: Option<SuspectsPlan>,
    pub patience: Patience,
}

/// Where the stored runs are that can conflict with the open one at its first event, and at a later one.
pub struct SuspectsPlan {
    /// All that the sieves read, as it reads in the open run.
    pub signals: Vec<Moments>,
    pub at_start: Sieve,
    pub later: Sieve,
}

/// A signal at three events of a run.
pub struct Moments {
    pub now: TermId,
    pub previous: TermId,
    pub first: TermId,
}

/// What it takes for a pair of runs to follow an edge.
pub struct EdgeNeeds {
    /// The terms in which they must agree.
    pub agreed: Vec<TermId>,
    /// What the open run must satisfy.
    pub open: TermId,
}

pub struct PoolPlan {
    /// What must hold of the open run with one stored run, with two, and so on.
    pub checks: Vec<TupleCheck>,
    pub redundancy: Redundancy,
    /// What is stored of each event.
    pub stored: Vec<TermId>,
    /// Which events are worth storing, where a run is one event.
    pub useful: TermId,
    /// What all the runs of a bad tuple agree in at their first event.
    pub shared_key: Option<TermId>,
    /// On the host, for pairs of one-event runs: where the stored runs are that can be bad with the open one.
    pub sieve: Option<Sieve>,
    /// The number of slots on a device.
    pub slots: u64,
    /// Whether so many are enough for any stream.
    pub never_fills: bool,
    /// How many events of a run are stored on a device.
    pub length: u64,
    /// How many could matter.
    pub horizon: Option<u64>,
}

/// What must hold of the open run with some number of stored ones.
pub struct TupleCheck {
    pub network: Network,
    /// That all these runs end at this event.
    pub all_end: TermId,
    /// That some do and others do not, if the tuple can still owe something then.
    pub end_unevenly: Option<TermId>,
}

/// Which runs need no slot.
pub enum Redundancy {
    /// None: the formula can tell equal runs apart, or counts them.
    None,
    /// Those that equal a stored run in all that is read of them.
    Duplicates,
    /// Those that ask no more of future runs than another. The first automaton goes bad where the open run may ask
    /// more than a stored one, and the second where the stored one may.
    Dominated([Automaton<TermId>; 2]),
    /// All but the longest: the relation is an equivalence.
    AllButOne,
}
