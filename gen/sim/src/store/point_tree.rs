//! Points in order, in a B-tree that knows the bounds of each subtree and so finds those within a box.
//!
//! A search takes logarithmic time for each point found if the box has one value of the first coordinate, is open on
//! one side of the third, and leaves the fourth free. Else that depends on how alike the points next to each other are.

pub const AXES: usize = 4;

pub type Point = [u64; AXES];

/// A point, and the slot that is there.
type Entry = (Point, u64);

const MOST_IN_NODE: usize = 32;

/// A box with its edges.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: Point,
    pub high: Point,
}

impl Bounds {
    const EMPTY: Bounds = Bounds { low: [u64::MAX; AXES], high: [0; AXES] };

    fn of(point: Point) -> Bounds {
        Bounds { low: point, high: point }
    }

    fn joined(self, other: Bounds) -> Bounds {
        Bounds {
            low: std::array::from_fn(|axis| self.low[axis].min(other.low[axis])),
            high: std::array::from_fn(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    fn meets(&self, other: &Bounds) -> bool {
        (0..AXES)
            .fold(true, |all, axis| all & (self.low[axis] <= other.high[axis]) & (other.low[axis] <= self.high[axis]))
    }
}

enum Node {
    Leaf(Vec<Entry>),
    Branch(Vec<PointTree>),
}

pub struct PointTree {
    /// No entry is less, and every entry of the subtrees before is.
    least: Entry,
    bounds: Bounds,
    node: Node,
}

impl Default for PointTree {
    fn default() -> Self {
        PointTree::of(Node::Leaf(Vec::new()))
    }
}

/// The first two coordinates, in the order of the points. They compare in two instructions.
fn rank(point: &Point) -> u128 {
    u128::from(point[0]) << u64::BITS | u128::from(point[1])
}

/// The subtree in which an entry belongs.
fn place(subtrees: &[PointTree], entry: Entry) -> usize {
    subtrees.partition_point(|subtree| subtree.least <= entry).saturating_sub(1)
}

impl Node {
    fn len(&self) -> usize {
        match self {
            Node::Leaf(entries) => entries.len(),
            Node::Branch(subtrees) => subtrees.len(),
        }
    }

    fn bounds(&self) -> Bounds {
        match self {
            Node::Leaf(entries) => entries.iter().map(|entry| Bounds::of(entry.0)).fold(Bounds::EMPTY, Bounds::joined),
            Node::Branch(subtrees) => subtrees.iter().map(|subtree| subtree.bounds).fold(Bounds::EMPTY, Bounds::joined),
        }
    }
}

impl PointTree {
    fn of(node: Node) -> PointTree {
        let least = match &node {
            Node::Leaf(entries) => entries.first().copied().unwrap_or_default(),
            Node::Branch(subtrees) => subtrees[0].least,
        };
        PointTree { least, bounds: node.bounds(), node }
    }

    pub fn insert(&mut self, point: Point, slot: u64) {
        if let Some(upper) = self.add((point, slot)) {
            *self = PointTree::of(Node::Branch(vec![std::mem::take(self), upper]));
        }
    }

    /// Returns the upper half of this tree if it had to be split.
    fn add(&mut self, entry: Entry) -> Option<PointTree> {
        self.least = self.least.min(entry);
        self.bounds = self.bounds.joined(Bounds::of(entry.0));
        match &mut self.node {
            Node::Leaf(entries) => entries.insert(entries.partition_point(|&other| other < entry), entry),
            Node::Branch(subtrees) => {
                let at = place(subtrees, entry);
                let upper = subtrees[at].add(entry)?;
                subtrees.insert(at + 1, upper);
            }
        }
        if self.node.len() < MOST_IN_NODE {
            return None;
        }
        let upper = match &mut self.node {
            Node::Leaf(entries) => Node::Leaf(entries.split_off(MOST_IN_NODE / 2)),
            Node::Branch(subtrees) => Node::Branch(subtrees.split_off(MOST_IN_NODE / 2)),
        };
        self.bounds = self.node.bounds();
        Some(PointTree::of(upper))
    }

    pub fn remove(&mut self, point: Point, slot: u64) {
        self.take((point, slot));
        while let Node::Branch(subtrees) = &mut self.node
            && subtrees.len() <= 1
        {
            *self = subtrees.pop().unwrap_or_default();
        }
    }

    /// Only empty nodes are given back. The height never passes that of the most entries that there have been.
    fn take(&mut self, entry: Entry) {
        match &mut self.node {
            Node::Leaf(entries) => _ = entries.remove(entries.partition_point(|&other| other < entry)),
            Node::Branch(subtrees) => {
                let at = place(subtrees, entry);
                subtrees[at].take(entry);
                if subtrees[at].node.len() == 0 {
                    subtrees.remove(at);
                }
            }
        }
        let Bounds { low, high } = self.bounds;
        if (0..AXES).any(|axis| low[axis] != high[axis] && [low[axis], high[axis]].contains(&entry.0[axis])) {
            self.bounds = self.node.bounds();
        }
    }

    /// Visits the slots within `wanted`, until `visit` returns true. Returns whether it did. A side whose low end is above
    /// its high one goes round through 0.
    pub fn search_round(&self, wanted: Bounds, visit: &mut impl FnMut(u64) -> bool) -> bool {
        let Some(axis) = (1..AXES).find(|&axis| wanted.low[axis] > wanted.high[axis]) else {
            return self.search(&wanted, visit);
        };
        let [mut upper, mut lower] = [wanted; 2];
        upper.high[axis] = u64::MAX;
        lower.low[axis] = 0;
        self.search_round(upper, visit) || self.search_round(lower, visit)
    }

    fn search(&self, wanted: &Bounds, visit: &mut impl FnMut(u64) -> bool) -> bool {
        let (first, last) = (rank(&wanted.low), rank(&wanted.high));
        match &self.node {
            Node::Leaf(entries) => entries[entries.partition_point(|entry| rank(&entry.0) < first)..]
                .iter()
                .take_while(|entry| rank(&entry.0) <= last)
                .any(|&(point, slot)| Bounds::of(point).meets(wanted) && visit(slot)),
            Node::Branch(subtrees) => {
                let earlier = subtrees.partition_point(|subtree| rank(&subtree.least.0) < first);
                subtrees[earlier.saturating_sub(1)..]
                    .iter()
                    .take_while(|subtree| rank(&subtree.least.0) <= last)
                    .any(|subtree| subtree.bounds.meets(wanted) && subtree.search(wanted, visit))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_what_a_scan_does_while_the_tree_grows_and_shrinks() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut tree = PointTree::default();
        let mut entries: Vec<Entry> = Vec::new();
        let mut found_in_all = 0;
        for slot in 0..12_000 {
            let mut point = || [random.u64(..3), random.u64(..300), random.u64(..300), random.u64(..3)];
            let (new, wanted) = (point(), Bounds::of(point()).joined(Bounds::of(point())));
            if entries.is_empty() || random.u8(..10) < if slot < 5000 { 8 } else { 2 } {
                tree.insert(new, slot);
                entries.push((new, slot));
            } else {
                let (point, slot) = entries.remove(random.usize(..entries.len()));
                tree.remove(point, slot);
            }
            if slot % 16 == 0 {
                let mut found = Vec::new();
                tree.search(&wanted, &mut |slot| {
                    found.push(slot);
                    false
                });
                found.sort_unstable();
                let is_within =
                    |point: &Point| (0..AXES).all(|at| (wanted.low[at]..=wanted.high[at]).contains(&point[at]));
                assert!(entries.iter().filter(|entry| is_within(&entry.0)).map(|entry| &entry.1).eq(&found));
                found_in_all += found.len();
            }
        }
        assert!(found_in_all > 10_000 && entries.len() < MOST_IN_NODE);
    }
}
