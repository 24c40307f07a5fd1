//! What the automaton of a pair of runs can do at each position.

use std::collections::BTreeSet;

use super::model::{Archive, PairEdge};
use crate::store::catalogue::digest;

const MOST_POSITIONS: usize = 1024;

/// What holds of every pair of runs that gets to one position.
pub struct Position {
    /// The states that its automaton can be in.
    states: BTreeSet<usize>,
    /// The edges that leave those.
    pub edges: Vec<PairEdge>,
    /// The bits in which it must agree to go on or to conflict.
    agreed: Vec<u64>,
    /// Those of them that say that a value is unknown.
    unknown: Vec<u64>,
}

impl Position {
    fn new(archive: &Archive, states: BTreeSet<usize>, words: usize) -> Position {
        let mask = |bits: &mut dyn Iterator<Item = u32>| {
            let mut mask = vec![0; words];
            bits.for_each(|bit| mask[bit as usize / 64] |= 1 << (bit % 64));
            mask
        };
        let edges = Vec::from_iter(archive.edges.iter().filter(|edge| states.contains(&edge.from)).cloned());
        let first = edges.iter().take(1).flat_map(|edge| edge.agreed.iter().copied());
        let bits = first.filter(|bit| edges.iter().all(|edge| edge.agreed.contains(bit)));
        let unknown = mask(&mut bits.clone().filter(|&bit| bit >= archive.value_bits));
        let agreed = mask(&mut bits.clone());
        Position { agreed, unknown, states, edges }
    }

    /// The part of a group that agrees with an event, unless a value is unknown.
    pub fn subgroup(&self, group: u64, event: &[u64]) -> Option<u64> {
        let is_known = event.iter().zip(&self.unknown).all(|(word, mask)| word & mask == 0);
        let key = event.iter().zip(&self.agreed).fold(group, |key, (word, mask)| digest(&[key, word & mask, 1]));
        is_known.then_some(key)
    }
}

/// The positions of a run in turn.
pub struct Positions {
    distinct: Vec<Position>,
    /// The one that follows the last of those.
    repeated: usize,
}

impl Positions {
    pub fn new(archive: &Archive, words: usize) -> Positions {
        let mut distinct: Vec<Position> = Vec::new();
        let mut states = BTreeSet::from([0]);
        loop {
            let edges = archive.edges.iter().filter(|edge| states.contains(&edge.from));
            let mut next: BTreeSet<usize> = edges.filter_map(|edge| edge.to).collect();
            // Cycles of several lengths could take very long to come round together.
            if distinct.len() > MOST_POSITIONS {
                next.extend(&states);
            }
            distinct.push(Position::new(archive, states, words));
            if let Some(repeated) = distinct.iter().position(|position| position.states == next) {
                return Positions { distinct, repeated };
            }
            states = next;
        }
    }

    pub fn at(&self, position: usize) -> &Position {
        let period = self.distinct.len() - self.repeated;
        &self.distinct[position.checked_sub(self.repeated).map_or(position, |past| self.repeated + past % period)]
    }
}
