//! The events at which a section has nothing to do, such as those that its property does not see.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::circuit::{Circuit, Operation};
use crate::id::{Node, SectionId, State};
use crate::op::{Op, Port};

/// A gate is worth testing only if it has few parts, and only so many are tried.
const MOST_PARTS: usize = 3;
const MOST_TRIED: usize = 24;

/// Bits of which one must be set for a node to leave its resting value, besides the one that is assumed to be clear.
type Wakers = Option<BTreeSet<Node>>;

struct Search<'a> {
    circuit: &'a Circuit,
    is_cheap: &'a [bool],
    assumed: Node,
    known: FxHashMap<(Node, bool), Wakers>,
}

/// `second` is not searched where `first` settles it.
fn both(first: Wakers, second: impl FnOnce() -> Wakers) -> Wakers {
    Some(&first? | &second()?).filter(|parts| parts.len() < MOST_PARTS)
}

fn either(first: Wakers, second: impl FnOnce() -> Wakers) -> Wakers {
    if first.as_ref().is_some_and(BTreeSet::is_empty) {
        return first;
    }
    first.into_iter().chain(second()).min_by_key(BTreeSet::len)
}

impl Search<'_> {
    /// What can keep the bit `node` from being `resting`.
    fn wakers(&mut self, node: Node, resting: bool) -> Wakers {
        if let Some(known) = self.known.get(&(node, resting)) {
            return known.clone();
        }
        let Operation { op, args, .. } = &self.circuit[node];
        let found = match (op, resting) {
            (_, false) if node == self.assumed => Some(BTreeSet::new()),
            (Op::Const(value), _) => (value.bit(0) == resting).then(BTreeSet::new),
            (Op::Live(_), true) => Some(BTreeSet::new()),
            (Op::Not, _) => self.wakers(args[0], !resting),
            (Op::And, false) | (Op::Or, true) => {
                either(self.wakers(args[0], resting), || self.wakers(args[1], resting))
            }
            (Op::And, true) | (Op::Or, false) => both(self.wakers(args[0], resting), || self.wakers(args[1], resting)),
            (Op::Mux, _) => {
                let then = either(self.wakers(args[0], false), || self.wakers(args[1], resting));
                both(then, || self.wakers(args[2], resting))
            }
            (Op::Any(_), false) => either(self.wakers(args[0], false), || self.wakers(args[1], false)),
            (Op::Port(Port::Found | Port::Full | Port::Refused, request), false) => {
                let access = &self.circuit[args[0]];
                self.wakers(access.args[if matches!(access.op, Op::Allocate(_)) { 1 + request } else { 0 }], false)
            }
            _ => None,
        };
        let found = either(found, || (self.is_cheap[node.0] && !resting).then(|| BTreeSet::from([node])));
        self.known.insert((node, resting), found.clone());
        found
    }
}

/// The bits that say whether a section's state changes, each with the value at which it does not.
fn triggers(circuit: &Circuit, section: SectionId) -> Vec<(Node, bool)> {
    let own = |state: State| match state {
        State::Register(id) => vec![(circuit[id].enable, false)],
        State::Memory(id) => vec![(circuit[id].write.enable, false)],
        State::Table(id) => circuit[id]
            .changes()
            .map(|change| change.enable)
            .chain([circuit[id].clear])
            .map(|bit| (bit, false))
            .collect(),
        State::Pool(id) => {
            circuit[circuit[id].allocate].args.iter().enumerate().map(|(index, &bit)| (bit, index == 0)).collect()
        }
    };
    circuit.all_state().filter(|&state| circuit.label(state).1 == section).flat_map(own).collect()
}

/// A few bits that need no store, and that `may_use` allows. Unless one is set, no state of the section changes.
pub fn gate(circuit: &Circuit, section: SectionId, may_use: impl Fn(Node) -> bool) -> Option<Vec<Node>> {
    let mut is_plain = Vec::new();
    for Operation { op, args, axes, .. } in &circuit.nodes {
        let reads_store = !(op.is_pure() || matches!(op, Op::Input(_) | Op::Register(..)));
        is_plain.push(!reads_store && axes.is_empty() && args.iter().all(|arg| is_plain[arg.0]));
    }
    let is_cheap =
        |node: Node| is_plain[node.0] && circuit[node].width == 1 && circuit.constant(node).is_none() && may_use(node);
    let is_cheap: Vec<bool> = circuit.all_nodes().map(is_cheap).collect();
    let triggers = triggers(circuit, section);
    let cone =
        circuit.cone(&triggers.iter().map(|&(bit, _)| bit).collect::<Vec<Node>>(), |node| circuit[node].width == 1);
    let search = |assumed: Node| Search { circuit, is_cheap: &is_cheap, assumed, known: FxHashMap::default() };
    let gate = |assumed: Node| {
        let mut first = search(assumed);
        let mut parts = triggers
            .iter()
            .try_fold(BTreeSet::new(), |parts, &(bit, resting)| both(Some(parts), || first.wakers(bit, resting)))?;
        let is_needed = parts.iter().all(|&part| search(part).wakers(assumed, false) != Some(BTreeSet::new()));
        parts.extend(is_needed.then_some(assumed));
        let is_always_open =
            parts.iter().any(|&part| circuit[part].op == Op::Not && parts.contains(&circuit[part].args[0]));
        (!is_always_open).then(|| Vec::from_iter(parts))
    };
    // Of two gates the later is the narrower.
    cone.into_iter()
        .filter(|node| is_cheap[node.0])
        .take(MOST_TRIED)
        .filter_map(gate)
        .min_by_key(|parts| (parts.len(), std::cmp::Reverse(parts.last().copied())))
}
