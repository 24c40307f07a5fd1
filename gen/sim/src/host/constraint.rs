//! Many runs as one BDD over the events of a run to come, which is true where that run conflicts with any of them.
//!
//! Each position has a variable that says that the run gets that far, and then one for each bit of its event. So the
//! BDD becomes true at exactly the event where a pair's automaton goes bad, and each event walks a few nodes down.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use twinwatch_bits::{Bit, BooleanFunction, Fitting, Full, Space};

use super::harmless::Harmless;
use super::model::Archive;
use super::positions::Positions;
use super::symbolic::{Prospects, any_event, guards, stride, value_of};
use crate::place::from_words;

/// The most nodes, and the most variables.
const MAX_NODES: usize = 1 << 24;
const MAX_VARIABLES: usize = 1 << 12;
/// The room for nodes is taken at once and counts towards the limit on memory, so it starts small.
const FIRST_ROOM: usize = 1 << 20;
const GROWTH: usize = 4;
/// A constraint is not worth having once it has made more nodes than these: a first few, some for each bit of its runs,
/// and one for as many comparisons of two events as it saves in the time that a node takes.
const NODES_PER_BIT: usize = 4;
const COMPARISONS_PER_NODE: usize = 8;
const SAMPLED_EVERY: usize = 32;
const FIRST_NODES: usize = 1 << 18;
/// Working out the harmless runs costs about as much as adding this many. Each try doubles the wait for the next.
const FIRST_TOLERATED: usize = 16;
const MOST_CACHED_EVENTS: usize = 1 << 16;

pub struct Constraint {
    conflicts: Bit,
    /// For a stored event at a position, where each edge is taken.
    guards: FxHashMap<(usize, Vec<u64>), Vec<Bit>>,
    /// By their length, some runs that add nothing.
    harmless: FxHashMap<usize, Harmless>,
    /// How many other runs in a row have added nothing, and at how many those are worked out next.
    useless: usize,
    tolerated: usize,
    /// The runs that it holds, and how many more nodes it may make.
    runs: usize,
    credit: usize,
    /// The share of its runs that an event would have to be compared with if it were not there.
    share: f64,
    /// The number of nodes at which garbage is next collected.
    collect_at: usize,
    room: usize,
    space: Space,
}

/// Why a constraint takes no more runs.
pub enum Stop {
    /// It has outgrown its room.
    Full,
    /// It costs more than it saves.
    Costly,
}

impl From<Full> for Stop {
    fn from(_: Full) -> Self {
        Stop::Full
    }
}

impl Constraint {
    pub fn new(share: f64) -> Constraint {
        Constraint::with_room(FIRST_ROOM, share)
    }

    fn with_room(room: usize, share: f64) -> Constraint {
        let space = Space::new(room);
        Constraint {
            conflicts: space.constant(false),
            guards: FxHashMap::default(),
            harmless: FxHashMap::default(),
            useless: 0,
            tolerated: FIRST_TOLERATED,
            runs: 0,
            credit: FIRST_NODES,
            share,
            collect_at: FIRST_NODES,
            room,
            space,
        }
    }

    /// An empty one with more room, unless this has the most. It will absorb `again` runs again, and those stand for all.
    pub fn enlarged(self, again: usize) -> Option<Constraint> {
        let room = self.room * GROWTH;
        let runs = self.runs - again;
        let Constraint { credit, share, .. } = self;
        drop(self);
        (room <= MAX_NODES).then(|| Constraint { runs, credit, ..Constraint::with_room(room, share) })
    }

    /// Whether a run is short enough, and has no unknown value.
    pub fn can_hold(archive: &Archive, run: &[u64], words: usize) -> bool {
        run.len() / words * stride(archive) <= MAX_VARIABLES
            && run.chunks(words).all(|event| from_words(event).bits() <= archive.value_bits.into())
    }

    pub fn whole(&self) -> Bit {
        self.conflicts.clone()
    }

    pub fn clear(&mut self) {
        (self.conflicts, self.runs) = (self.space.constant(false), 0);
        self.harmless.clear();
    }

    /// The runs to come that conflict with a run.
    fn conflicts_with(&mut self, archive: &Archive, positions: &Positions, run: &[u64], words: usize) -> Fitting<Bit> {
        let space = &mut self.space;
        let mut prospects = Prospects::default();
        for (position, old) in run.chunks(words).enumerate().rev() {
            let edges = &positions.at(position).edges;
            let guards = match self.guards.entry((position, old.to_vec())) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(room) => {
                    let old = space.word(&from_words(old), archive.guards.inputs[0].width);
                    let new = any_event(space, archive, position, |variable| variable)?;
                    room.insert(guards(space, archive, edges, [old, new])?)
                }
            };
            let reached = space.variable(position * stride(archive))?;
            prospects = prospects.before(space, edges, guards, &reached)?;
        }
        Ok(prospects.of(space, 0))
    }

    /// Adds what a run asks of those to come. Returns whether that is anything new.
    pub fn absorb(
        &mut self,
        archive: &Archive,
        positions: &Positions,
        run: &[u64],
        words: usize,
    ) -> Result<bool, Stop> {
        let length = run.len() / words;
        if self.harmless.get(&length).is_some_and(|harmless| harmless.contains(archive, run, words)) {
            return Ok(false);
        }
        let asks_more = self.add(archive, positions, run, words)?;
        self.useless = if asks_more { 0 } else { self.useless + 1 };
        if self.useless >= self.tolerated {
            (self.useless, self.tolerated) = (0, 2 * self.tolerated);
            let harmless = Harmless::new(archive, positions, length, &self.conflicts, &self.space);
            self.harmless.extend(harmless.map(|harmless| (length, harmless)));
        }
        Ok(asks_more)
    }

    fn add(&mut self, archive: &Archive, positions: &Positions, run: &[u64], words: usize) -> Result<bool, Stop> {
        let nodes_before = self.space.nodes();
        let own = self.conflicts_with(archive, positions, run, words)?;
        // An operation may go through many more nodes than it makes.
        let passed = if self.runs.is_multiple_of(SAMPLED_EVERY) {
            SAMPLED_EVERY * self.space.overlap(&self.conflicts, &own)
        } else {
            0
        };
        let conflicts = self.conflicts.or(&own)?;
        let asks_more = std::mem::replace(&mut self.conflicts, conflicts) != self.conflicts;
        let saved = (self.runs as f64 * self.share) as usize;
        let earned = run.len() / words * (NODES_PER_BIT * stride(archive) + saved / COMPARISONS_PER_NODE);
        self.credit = (self.credit + earned)
            .checked_sub(self.space.nodes().saturating_sub(nodes_before) + passed / 2)
            .ok_or(Stop::Costly)?;
        self.runs += 1;
        let is_due = self.space.nodes() > self.collect_at;
        let crowded = self.room / 4 * 3;
        // The cache is never a reason to take more room.
        if self.guards.len() > MOST_CACHED_EVENTS || is_due && self.space.nodes() > crowded {
            self.guards.clear();
        }
        if is_due {
            self.space.collect();
            let nodes = self.space.nodes();
            self.collect_at = (3 * nodes).clamp(FIRST_NODES, self.room);
            if nodes > crowded {
                return Err(Stop::Full);
            }
        }
        Ok(asks_more)
    }

    /// What is left of `rest` after an event, or whether it is broken if that is settled.
    pub fn after(&self, archive: &Archive, rest: &Bit, position: usize, event: &[u64]) -> Result<Bit, bool> {
        let rest = self.space.descend(rest, |variable| value_of(archive, variable, position, event));
        self.space.truth(&rest).map_or(Ok(rest), Err)
    }
}
