//! The events of an archive's runs by their keys, to find the few runs that can conflict with the open one right now.
//!
//! An event's place is a digest of its position and of all in which two runs must have agreed so far, and then its keys.
//! An unknown key could be any.

use indexmap::{IndexMap, IndexSet};
use twinwatch_circuit::Node;

use super::model::{Bound, Mesh, Sieves};
use super::positions::Positions;
use super::prefixes::ROOT;
use super::pure::Pure;
use crate::store::catalogue::digest;
use crate::store::point_tree::{AXES, Bounds, Point, PointTree};

/// A run's events, as the automaton and as the sieves read them.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub events: &'a [u64],
    pub signals: &'a [u64],
}

/// The events by the keys of some meshes, which all have the same.
#[derive(Default)]
struct Tree {
    points: PointTree,
    meshes: Vec<Mesh>,
    /// The sets of keys that were known in some event, as masks. An event is filed by those alone.
    masks: IndexSet<u32>,
}

pub struct Suspects {
    logic: Pure,
    /// The number of words of an event.
    words: usize,
    /// For first events, and for the others.
    trees: [Vec<Tree>; 2],
    /// For each run that has been filed, the serial number of the last open run that met it.
    met: Vec<u64>,
    serial: u64,
    /// The digest of the open run's events so far, until it has met all runs.
    group: Option<u64>,
    /// How many events have been filed.
    pub events: u64,
}

fn trees(meshes: &[Mesh]) -> Vec<Tree> {
    let mut trees = IndexMap::<_, Tree>::new();
    for mesh in meshes {
        let keys: Vec<[Node; 2]> = mesh.bounds().map(|bound| [bound.interval.key, bound.has_key]).collect();
        trees.entry((keys, mesh.equal.len())).or_default().meshes.push(mesh.clone());
    }
    trees.into_values().collect()
}

/// A bit for each bound of a mesh, from the node that `bit` picks.
fn mask(logic: &Pure, mesh: &Mesh, bit: fn(&Bound) -> Node) -> u32 {
    mesh.bounds().zip(0..).map(|(bound, index)| u32::from(logic.is_set(bit(bound))) << index).sum()
}

/// The point of the values that `part` picks of the bounds in `mask`. The other coordinates are `blank`.
fn point(logic: &Pure, mesh: &Mesh, start: [u64; 2], mask: u32, part: fn(&Bound) -> Node, blank: u64) -> Point {
    let mut values = mesh.bounds().zip(0..).map(|(it, index)| (mask >> index & 1 == 1).then(|| logic.value(part(it))));
    let mut point = [blank; AXES];
    point[0] = digest(values.by_ref().take(mesh.equal.len()).flatten().flatten().chain(&start));
    point[1..].iter_mut().zip(values).for_each(|(coordinate, value)| *coordinate = value.map_or(blank, |it| it[0]));
    point
}

impl Suspects {
    pub fn new(sieves: &Sieves, words: usize) -> Suspects {
        let trees = [&sieves.at_start, &sieves.later].map(|meshes| trees(meshes));
        Suspects { logic: Pure::new(&sieves.logic), words, trees, met: Vec::new(), serial: 0, group: None, events: 0 }
    }

    /// Works out the keys and the bounds of an event.
    fn look_at(&mut self, run: Run, position: usize) {
        let words = self.logic.words();
        for (input, position) in [position, position.saturating_sub(1), 0].into_iter().enumerate() {
            self.logic.load(input, &run.signals[position * words..][..words]);
        }
        self.logic.evaluate();
    }

    /// Adds a run, unless it has an unknown value where it would have to agree. Returns whether it has.
    pub fn insert(&mut self, positions: &Positions, run: Run, number: usize) -> bool {
        let mut group = Some(ROOT);
        let groups = run.events.chunks(self.words).enumerate().map(|(position, event)| {
            group = positions.at(position).subgroup(group?, event);
            group
        });
        let Some(groups) = groups.collect::<Option<Vec<u64>>>() else { return false };
        self.met.resize(self.met.len().max(number + 1), 0);
        self.events += groups.len() as u64;
        for (position, group) in groups.into_iter().enumerate() {
            self.look_at(run, position);
            for Tree { points, meshes, masks } in &mut self.trees[position.min(1)] {
                let known = mask(&self.logic, &meshes[0], |bound| bound.has_key);
                masks.insert(known);
                let keys = point(&self.logic, &meshes[0], [group, known.into()], known, |it| it.interval.key, 0);
                points.insert(keys, number as u64);
            }
        }
        true
    }

    /// Says that a new run is open.
    pub fn begin(&mut self) {
        self.serial += 1;
        self.group = Some(ROOT);
    }

    /// The runs that the meshes hold at the event that has been looked at, unless an unknown value hides where those are.
    fn search(&self, position: usize, group: u64) -> Option<Vec<usize>> {
        let mut found = Vec::new();
        for Tree { points, meshes, masks } in &self.trees[position.min(1)] {
            for mesh in meshes.iter().filter(|mesh| self.logic.is_set(mesh.when)) {
                let bounded = mask(&self.logic, mesh, |bound| bound.has_ends);
                for &known in masks {
                    ((known & !bounded).trailing_zeros() as usize >= mesh.equal.len()).then_some(())?;
                    let start = [group, known.into()];
                    let low = point(&self.logic, mesh, start, known & bounded, |it| it.interval.low, 0);
                    let high = point(&self.logic, mesh, start, known & bounded, |it| it.interval.high, u64::MAX);
                    points.search_round(Bounds { low, high }, &mut |run| {
                        found.push(run as usize);
                        false
                    });
                }
            }
        }
        Some(found)
    }

    /// Those of `all` its runs that may conflict with the open one at its latest event, but for those that it has met.
    pub fn find(&mut self, positions: &Positions, open: Run, all: &[usize]) -> Vec<usize> {
        let Some(group) = self.group else { return Vec::new() };
        let position = open.events.len() / self.words - 1;
        self.look_at(open, position);
        let group = positions.at(position).subgroup(group, &open.events[position * self.words..]);
        let found = group.and_then(|group| self.search(position, group));
        self.group = group.filter(|_| found.is_some());
        let mut found = found.unwrap_or_else(|| all.to_vec());
        found.retain(|&run| std::mem::replace(&mut self.met[run], self.serial) != self.serial);
        found.sort_unstable();
        found
    }
}
