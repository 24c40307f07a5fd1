//! The events of an archive's runs by their keys, to find the few runs that can conflict with the open one right now.
//!
//! An event's place is a digest of its position and of all in which two runs must have agreed so far, and then its keys.

use indexmap::IndexMap;
use twinwatch_circuit::Node;

use super::index::Selector;
use super::model::Sieves;
use super::positions::Positions;
use super::prefixes::ROOT;
use super::pure::Pure;
use crate::program::Keys;
use crate::store::catalogue::digest;
use crate::store::point_tree::{Bounds, Point, PointTree};

/// A run's events, as the automaton and as the sieves read them.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub events: &'a [u64],
    pub signals: &'a [u64],
}

/// Selectors with the same keys share a tree.
type Tree = (PointTree, Vec<Selector>);

pub struct Suspects {
    logic: Pure,
    /// The number of words of an event.
    words: usize,
    /// For first events, and for the others.
    trees: [Vec<Tree>; 2],
    /// For each run that has been filed, the serial number of the last open run that met it.
    met: Vec<u64>,
    serial: u64,
    /// The digest of the open run's events so far.
    group: u64,
    /// How many events have been filed.
    pub events: u64,
}

fn trees(selectors: &[Selector]) -> Vec<Tree> {
    let mut trees = IndexMap::<Keys, Tree>::new();
    selectors.iter().for_each(|selector| trees.entry(Keys::of(selector)).or_default().1.push(selector.clone()));
    trees.into_values().collect()
}

fn point(logic: &Pure, group: u64, equal: impl Iterator<Item = Node>, ordered: impl Iterator<Item = Node>) -> Point {
    let mut point = Point::default();
    point[0] = digest(equal.flat_map(|node| logic.value(node)).chain([&group]));
    point[1..].iter_mut().zip(ordered).for_each(|(coordinate, node)| *coordinate = logic.value(node)[0]);
    point
}

impl Suspects {
    pub fn new(sieves: &Sieves, words: usize) -> Suspects {
        let trees = [&sieves.at_start, &sieves.later].map(|selectors| trees(selectors));
        Suspects { logic: Pure::new(&sieves.logic), words, trees, met: Vec::new(), serial: 0, group: ROOT, events: 0 }
    }

    /// Works out the keys and the bounds of an event. Returns the digest that follows `group`.
    fn look_at(&mut self, positions: &Positions, run: Run, position: usize, group: u64) -> u64 {
        let words = self.logic.words();
        for (input, position) in [position, position.saturating_sub(1), 0].into_iter().enumerate() {
            self.logic.load(input, &run.signals[position * words..][..words]);
        }
        self.logic.evaluate();
        let event = &run.events[position * self.words..][..self.words];
        positions.at(position).subgroup(group, event).expect("what is made of known signals is known")
    }

    /// Adds a run in which every signal is known.
    pub fn insert(&mut self, positions: &Positions, run: Run, number: usize) {
        self.met.resize(self.met.len().max(number + 1), 0);
        let mut group = ROOT;
        for position in 0..run.events.len() / self.words {
            group = self.look_at(positions, run, position, group);
            for (tree, selectors) in &mut self.trees[position.min(1)] {
                let Selector { equal, within, .. } = &selectors[0];
                let keys = point(&self.logic, group, equal.iter().map(|it| it[0]), within.iter().map(|it| it.key));
                tree.insert(keys, number as u64);
            }
            self.events += 1;
        }
    }

    /// Says that a new run is open.
    pub fn begin(&mut self) {
        self.serial += 1;
        self.group = ROOT;
    }

    /// Whether the open run meets a filed one for the first time.
    pub fn meets(&mut self, run: usize) -> bool {
        std::mem::replace(&mut self.met[run], self.serial) != self.serial
    }

    /// The runs that may conflict with the open one at its latest event, but for those that it has met.
    pub fn find(&mut self, positions: &Positions, open: Run) -> Vec<usize> {
        let position = open.events.len() / self.words - 1;
        self.group = self.look_at(positions, open, position, self.group);
        let mut found = Vec::new();
        for (tree, selectors) in &self.trees[position.min(1)] {
            for Selector { equal, within, .. } in selectors.iter().filter(|it| self.logic.is_set(it.when)) {
                let values = || equal.iter().map(|it| it[1]);
                let low = point(&self.logic, self.group, values(), within.iter().map(|it| it.low));
                let high = point(&self.logic, self.group, values(), within.iter().map(|it| it.high));
                tree.search_round(Bounds { low, high }, &mut |run| {
                    found.push(run as usize);
                    false
                });
            }
        }
        found.retain(|&run| self.meets(run));
        found.sort_unstable();
        found
    }
}
