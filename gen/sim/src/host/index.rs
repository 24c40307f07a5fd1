//! What a planner says of the slots of a pool that an event can concern.

use twinwatch_circuit::{Circuit, ExternId, Node, PoolId, State};

use crate::store::point_tree::AXES;

/// The most intervals of one selector.
pub const MOST_INTERVALS: usize = AXES - 1;

/// A promise about a pool: a slot that is not singled out is kept, may be left as it is, and adds nothing to any fold.
/// Nothing here depends on a fold.
#[derive(Clone, Debug)]
pub struct Index {
    /// Every slot is singled out.
    pub everywhere: Node,
    /// The other ways to be.
    pub selectors: Vec<Selector>,
}

/// Singles out the slots whose keys are as this event wants them. A key depends on its slot's number and registers alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Selector {
    /// Whether this counts.
    pub when: Node,
    /// A key of one bit, which must be set.
    pub among: Node,
    /// Keys, each with the value that it must have.
    pub equal: Vec<[Node; 2]>,
    /// The search is quickest if the first of these is the narrower.
    pub within: Vec<Interval<Node>>,
    /// Once a slot has been singled out in which this bit is set, this selector need find no other.
    pub suffices: Option<Node>,
}

/// A key of at most 64 bits, and its least and greatest value. If `low` is above `high`, the values go round through 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval<T> {
    /// The key.
    pub key: T,
    /// The first value.
    pub low: T,
    /// The last value.
    pub high: T,
}

impl Selector {
    /// All the slots in which `among` is set.
    pub fn new(when: Node, among: Node) -> Selector {
        Selector { when, among, equal: Vec::new(), within: Vec::new(), suffices: None }
    }
}

/// The model of an index. Its extern keeps the pool, and its drivers take the places of these nodes in turn, since a
/// circuit's nodes change their numbers.
pub struct Indexed(Index);

impl Index {
    fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        let selectors = self.selectors.iter_mut().flat_map(|Selector { when, among, equal, within, suffices }| {
            let within = within.iter_mut().flat_map(|Interval { key, low, high }| [key, low, high]);
            [when, among].into_iter().chain(equal.iter_mut().flatten()).chain(within).chain(suffices)
        });
        [&mut self.everywhere].into_iter().chain(selectors)
    }

    /// Its model and its drivers.
    pub(crate) fn flattened(mut self) -> (Indexed, Vec<Node>) {
        assert!(self.selectors.iter().all(|selector| selector.within.len() <= MOST_INTERVALS));
        let drivers = self.nodes_mut().map(|node| *node).collect();
        (Indexed(self), drivers)
    }

    /// The index of a pool, if it has one.
    pub(crate) fn of(circuit: &Circuit, pool: PoolId) -> Option<Index> {
        let external = &circuit[index_of(circuit, pool)?];
        let mut index = external.model::<Indexed>()?.0.clone();
        index.nodes_mut().zip(&external.drivers).for_each(|(node, &driver)| *node = driver);
        Some(index)
    }
}

/// The extern that is the index of a pool.
pub fn index_of(circuit: &Circuit, pool: PoolId) -> Option<ExternId> {
    (0..circuit.externs.len())
        .map(ExternId)
        .find(|&id| circuit[id].model::<Indexed>().is_some() && circuit[id].keeps == [State::Pool(pool)])
}
