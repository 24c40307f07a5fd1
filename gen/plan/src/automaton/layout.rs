//! Where the instances of an automaton are kept.

use twinwatch_lang::{TermId, VariableId};

use super::model::Automaton;

/// A value that singles out the instances that hold it.
#[derive(Clone, PartialEq)]
pub struct Probe<Guard = TermId> {
    /// The key or register that is compared with it.
    pub variable: VariableId,
    /// The state that must be active for it to count, and whose registers `value` may read.
    pub reads: Option<usize>,
    pub value: TermId,
    /// The events at which that can make a difference.
    pub relevant: Guard,
}

/// When an instance of a stored state can do anything but stay as it is, other than when a timer runs out.
#[derive(Clone, PartialEq)]
pub struct Wakeup {
    pub state: usize,
    pub stirs: TermId,
    /// Each register that counts meanwhile, with what an event adds to it.
    pub counters: Vec<(usize, TermId)>,
    /// The positions of the edges along which they do.
    pub counting_edges: Vec<usize>,
}

impl Wakeup {
    /// For a state in which no register counts.
    pub fn new(state: usize, stirs: TermId) -> Wakeup {
        Wakeup { state, stirs, counters: Vec::new(), counting_edges: Vec::new() }
    }
}

#[derive(Clone, PartialEq)]
pub struct Slices {
    pub key: VariableId,
    /// The automaton as it is for a key that equals nothing.
    pub generic: Automaton<TermId>,
    /// The values that can get a slice of their own.
    pub probes: Vec<Probe>,
    /// If an event reaches one slice at most, so that a table will do.
    pub table: Option<SliceTable>,
}

#[derive(Clone, PartialEq)]
pub struct SliceTable {
    /// Every value that is looked up. No two are relevant at once.
    pub probes: Vec<Probe>,
    /// The events that end every slice.
    pub clear: TermId,
    /// A key that is in the table is in its one state, so nothing more needs to be stored.
    pub is_a_set: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Layout {
    pub capacity: Option<u64>,
    pub slices: Option<Slices>,
    pub wakeups: Vec<Wakeup>,
    /// Each state with a spreading edge, and the events at which that can reach all slices, with its target.
    pub broadcasts: Vec<(usize, TermId, usize)>,
    /// The edges, by state and position, that can be taken along with an earlier one that stays in the pool.
    pub forks: Vec<(usize, usize)>,
}
