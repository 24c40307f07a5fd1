//! The slots of an indexed pool by their keys. Keys that must be equal are hashed into a point's first coordinate, since
//! a visit too many does no harm.

use rustc_hash::FxHashMap;

use super::point_tree::{Bounds, Point, PointTree};

const NONE: u32 = u32::MAX;

pub fn digest<'a>(words: impl IntoIterator<Item = &'a u64>) -> u64 {
    words.into_iter().fold(0, |digest: u64, word| digest.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23) ^ word)
}

pub enum Catalogue {
    Hashed(Lists),
    /// With the point of each slot that is filed.
    Ordered(PointTree, Vec<Option<Point>>),
}

impl Catalogue {
    pub fn new(is_ordered: bool) -> Catalogue {
        if is_ordered {
            Catalogue::Ordered(PointTree::default(), Vec::new())
        } else {
            Catalogue::Hashed(Lists::default())
        }
    }

    /// Moves a slot to a point, or takes it out.
    pub fn file(&mut self, slot: u64, point: Option<Point>) {
        match self {
            Catalogue::Hashed(lists) => lists.file(slot as usize, point.map(|point| point[0])),
            Catalogue::Ordered(tree, points) => {
                points.resize(points.len().max(slot as usize + 1), None);
                let old = std::mem::replace(&mut points[slot as usize], point);
                if old != point {
                    old.into_iter().for_each(|old| tree.remove(old, slot));
                    point.into_iter().for_each(|point| tree.insert(point, slot));
                }
            }
        }
    }

    /// Visits the slots within `wanted`, as [`PointTree::search_round`] does.
    pub fn search(&self, wanted: Bounds, visit: &mut impl FnMut(u64) -> bool) -> bool {
        match self {
            Catalogue::Hashed(lists) => lists.holders(wanted.low[0]).any(visit),
            Catalogue::Ordered(tree, _) => tree.search_round(wanted, visit),
        }
    }

    /// Reads what moving a slot will need, so that it is in the cache by then.
    pub fn touch(&self, slot: u64) -> u64 {
        let Catalogue::Hashed(lists) = self else { return 0 };
        let head = lists.links.get(slot as usize).and_then(|link| lists.heads.get(&link.value));
        head.map_or(0, |&head| head.into())
    }
}

/// A slot's place in the list of those with the same value.
#[derive(Clone, Copy)]
struct Link {
    value: u64,
    previous: u32,
    next: u32,
}

/// No slot comes after one that comes before it.
const UNFILED: Link = Link { value: 0, previous: 0, next: 0 };

#[derive(Default)]
pub struct Lists {
    heads: FxHashMap<u64, u32>,
    links: Vec<Link>,
}

impl Lists {
    fn holders(&self, value: u64) -> impl Iterator<Item = u64> {
        let next = |&slot: &u32| Some(self.links[slot as usize].next).filter(|&next| next != NONE);
        std::iter::successors(self.heads.get(&value).copied(), next).map(u64::from)
    }

    fn file(&mut self, slot: usize, value: Option<u64>) {
        let is_filed = |link: &&Link| (link.previous, link.next) != (UNFILED.previous, UNFILED.next);
        let old = self.links.get(slot).filter(is_filed).map(|link| link.value);
        if old != value {
            old.into_iter().for_each(|_| self.remove(slot));
            value.into_iter().for_each(|value| self.insert(slot, value));
        }
    }

    fn insert(&mut self, slot: usize, value: u64) {
        self.links.resize(self.links.len().max(slot + 1), UNFILED);
        let next = self.heads.insert(value, slot as u32).unwrap_or(NONE);
        self.links[slot] = Link { value, previous: NONE, next };
        if next != NONE {
            self.links[next as usize].previous = slot as u32;
        }
    }

    fn remove(&mut self, slot: usize) {
        let Link { value, previous, next } = std::mem::replace(&mut self.links[slot], UNFILED);
        if next != NONE {
            self.links[next as usize].previous = previous;
        }
        match (previous, next) {
            (NONE, NONE) => _ = self.heads.remove(&value),
            (NONE, _) => _ = self.heads.insert(value, next),
            _ => self.links[previous as usize].next = next,
        }
    }
}
