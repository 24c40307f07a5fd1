//! The key of a tree's node.
//!
//! Where stores grow it is the parent's slot and the event's inputs. A fixed table must not wait for the parent's slot, so it
//! is the whole path if that is short, and else a digest of the path.

use twinwatch_circuit::{Builder, GROWING, Node, RegisterId, bits_for};

use super::cut::Cut;
use crate::build::entry::Entry;
use crate::build::hash::xorshift;
use crate::build::lowering::Lowering;
use crate::limits::is_direct;
use crate::options::Target;
use crate::store_plan::TreePlan;

const DIGEST_SEED: u32 = 0x9e37_79b9;
/// Up to this many nodes, two of them have one digest of 32 bits in fewer than one of a thousand trees.
const MOST_FOR_NARROW_DIGEST: u64 = 2048;

/// The shifts of two of Marsaglia's xorshift generators for 32 bits, and of two for 64.
const NARROW_SHIFTS: [[u32; 3]; 2] = [[13, 17, 5], [5, 7, 22]];
const WIDE_SHIFTS: [[u32; 3]; 2] = [[13, 7, 17], [12, 25, 27]];

pub struct NodeKey {
    pub parts: Vec<Node>,
    /// The slot of the open run's latest node, if the key has it.
    cursor: Option<(RegisterId, Node)>,
    /// For a digest: what a node must keep, to tell it from another with the same one.
    proof: Option<Node>,
}

impl NodeKey {
    /// `at_levels` says for each level whether the open run is there, and `inputs` are 0 where they do not count.
    pub fn new(lowering: &mut Lowering, cut: &Cut, plan: &TreePlan, at_levels: &[Node], inputs: &[Node]) -> NodeKey {
        if lowering.target == Target::Host {
            let b = &mut lowering.b;
            let cursor = b.register("node", bits_for(GROWING - 1), 0u32, &[]);
            let parts = [&[cut.first, b.zero_if(cut.first, cursor.1)], inputs].concat();
            return NodeKey { parts, cursor: Some(cursor), proof: None };
        }
        let Some(bits) = plan.path_bits else {
            let b = &mut lowering.b;
            let proof = b.concat(&[&[cut.first], inputs].concat());
            let digest = digest(b, cut, inputs, if plan.capacity <= MOST_FOR_NARROW_DIGEST { 32 } else { 64 });
            return NodeKey { parts: vec![digest], cursor: None, proof: Some(proof) };
        };
        let path = path(lowering, cut, plan, at_levels, bits);
        let width = (bits..).find(|&width| plan.never_fills() || !is_direct(width, plan.capacity)).unwrap_or(bits);
        NodeKey { parts: vec![lowering.b.resize(path, width)], cursor: None, proof: None }
    }

    /// Takes the table's answer. Returns the slot of the run's node before this event, and whether the node that was
    /// found belongs to another path. `has_parent` says that all the run's nodes so far were its own.
    ///
    /// A digest and the last inputs give the digest before. So a node that has the run's digest and inputs, and was
    /// made by a run that had its parent, has the run's own parent.
    pub fn answered(
        &mut self,
        b: &mut Builder,
        cut: &Cut,
        node: Entry,
        insert: Node,
        has_parent: Node,
    ) -> (Node, Node) {
        let (slot, _) = node.slot.expect("a node has a key");
        let (cursor, parent) = self.cursor.unwrap_or_else(|| b.register("node", b.width(slot), 0u32, &[]));
        let moves = b.and(cut.step, insert);
        b.drive(cursor, moves, slot);
        let Some(proof) = self.proof else { return (parent, b.bit(false)) };

        let is_new = [insert, b.not(node.found), b.not(node.refused)];
        let is_new = b.all(is_new);
        let [stored, had_parent] = [("nodes_inputs", proof), ("nodes_had_parent", has_parent)].map(|(name, word)| {
            let (column, old) = node.column(b, name, b.width(word));
            column.write(b, is_new, word);
            old
        });
        let has_inputs = b.equal(stored, proof);
        let is_own = b.and(has_inputs, had_parent);
        let is_stranger = b.and_not(node.found, is_own);
        (parent, b.name(is_stranger, "nodes_collide"))
    }
}

/// A 1, and after it the inputs of each event of the run.
fn path(lowering: &mut Lowering, cut: &Cut, plan: &TreePlan, at_levels: &[Node], bits: u32) -> Node {
    let (register, stored) = lowering.b.register("path", bits, 0u32, &[]);
    let root = lowering.b.word(bits, 1u32);
    let before = lowering.b.mux(cut.first, root, stored);
    let mut path = None;
    for (level, &is_here) in plan.levels.iter().zip(at_levels).rev() {
        let mut parts = vec![before];
        for &input in &level.inputs {
            let width = lowering.spec.terms.range(input).smallest_type().width;
            let value = lowering.current(input).bits;
            parts.push(lowering.b.resize(value, width));
        }
        let b = &mut lowering.b;
        parts.extend(level.inputs.is_empty().then(|| b.bit(false)));
        let longer = b.concat(&parts);
        let longer = b.resize(longer, bits);
        path = Some(path.map_or(longer, |otherwise| b.mux(is_here, longer, otherwise)));
    }
    let path = path.expect("a tree has a level");
    lowering.b.drive(register, cut.step, path);
    lowering.b.name(path, "path_next")
}

/// A hash of the run's inputs so far. For given inputs, an event's step is a permutation of it.
fn digest(b: &mut Builder, cut: &Cut, inputs: &[Node], bits: u32) -> Node {
    let [between_events, between_words] = if bits == 32 { NARROW_SHIFTS } else { WIDE_SHIFTS };
    let inputs = if inputs.is_empty() { b.bit(false) } else { b.concat(inputs) };
    let mut folded = b.word(bits, 0u32);
    for low in (0..b.width(inputs)).step_by(bits as usize) {
        let word = b.shift_right_by(inputs, low);
        let word = b.resize(word, bits);
        let mixed = xorshift(b, folded, between_words);
        folded = b.xor(mixed, word);
    }
    let (register, stored) = b.register("digest", bits, 0u32, &[]);
    let seed = b.word(bits, DIGEST_SEED);
    let before = b.mux(cut.first, seed, stored);
    let mixed = xorshift(b, before, between_events);
    let digest = b.xor(mixed, folded);
    b.drive(register, cut.step, digest);
    b.name(digest, "digest_next")
}
