//! The runs of an archive by their beginnings, as far as two runs must agree in those to conflict.
//!
//! They form a trie, in which a group is named by a digest of its path, and is split only once it has several runs.

use rustc_hash::FxHashMap;

use super::positions::Positions;

const MOST_UNSPLIT: usize = 2;
const MOST_SAMPLES: usize = 8;

/// The group of all runs.
pub const ROOT: u64 = 0;

#[derive(Default)]
pub struct Prefixes {
    /// By their depth and their digest.
    groups: FxHashMap<(usize, u64), Vec<usize>>,
    /// For a group that is split, one run for each different last event of its path, until there are too many.
    samples: FxHashMap<(usize, u64), Vec<usize>>,
    /// The runs with an unknown value where they would have to agree. They could be in any group.
    pub strays: Vec<usize>,
}

impl Prefixes {
    /// The runs that have at least `depth` events, and agree in them.
    pub fn members(&self, depth: usize, group: u64) -> &[usize] {
        self.groups.get(&(depth, group)).map_or(&[], Vec::as_slice)
    }

    pub fn is_split(&self, depth: usize, group: u64) -> bool {
        self.members(depth, group).len() > MOST_UNSPLIT
    }

    /// Members of a split group that between them have every event that any has at `depth - 1`, if a few do.
    pub fn samples(&self, depth: usize, group: u64) -> Option<&[usize]> {
        self.samples.get(&(depth, group)).map(Vec::as_slice).filter(|samples| samples.len() <= MOST_SAMPLES)
    }

    pub fn all(&self) -> Vec<usize> {
        [self.members(0, ROOT), &self.strays].concat()
    }

    /// Adds the run with this number. Each event of `runs` has so many `words`.
    pub fn insert(&mut self, positions: &Positions, runs: &[Vec<u64>], words: usize, number: usize) {
        let mut events = runs[number].chunks(words).enumerate();
        if events.any(|(position, event)| positions.at(position).subgroup(ROOT, event).is_none()) {
            return self.strays.push(number);
        }
        let mut open = vec![(number, 0, ROOT)];
        while let Some((run, depth, group)) = open.pop() {
            let members = self.groups.entry((depth, group)).or_default();
            members.push(run);
            let unfiled = match members.len().cmp(&(MOST_UNSPLIT + 1)) {
                std::cmp::Ordering::Less => &[],
                std::cmp::Ordering::Equal => &members[..],
                std::cmp::Ordering::Greater => &members[members.len() - 1..],
            };
            for &run in unfiled.iter().filter(|_| depth > 0) {
                let last_event = |run: usize| &runs[run][(depth - 1) * words..depth * words];
                let samples = self.samples.entry((depth, group)).or_default();
                if samples.len() <= MOST_SAMPLES && samples.iter().all(|&sample| last_event(sample) != last_event(run))
                {
                    samples.push(run);
                }
            }
            open.extend(unfiled.iter().rev().filter_map(|&run| {
                let event = runs[run].get(depth * words..(depth + 1) * words)?;
                Some((run, depth + 1, positions.at(depth).subgroup(group, event)?))
            }));
        }
    }
}
