//! A number that is the same for two monitors only if the bytes of their state mean the same.
//!
//! It covers each piece of state, in the order in which it is saved, and all the logic that changes it. Names do not
//! count, and neither do the order of the nodes and logic that does not feed the state.

use crc::{CRC_64_XZ, Crc};
use rustc_hash::FxHashMap;
use twinwatch_circuit::{Circuit, Node, Op, State};

use crate::layout::{Layout, Member};

static CRC: Crc<u64> = Crc::<u64>::new(&CRC_64_XZ);

/// Goes up with each change to the meaning of an operator, or to the bytes of a store in `firmware/src/store`.
const REVISION: u32 = 2;

/// A CRC is linear, so that two differences could cancel once they are combined. The product prevents that.
fn digest(text: &str) -> u64 {
    CRC.checksum(text.as_bytes()).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn node_digests(circuit: &Circuit, positions: &FxHashMap<State, usize>) -> Vec<u64> {
    let mut digests: Vec<u64> = Vec::new();
    for node in circuit.all_nodes() {
        let operation = &circuit[node];
        let mut operands: Vec<u64> = operation.args.iter().map(|arg| digests[arg.0]).collect();
        if matches!(operation.op, Op::And | Op::Or | Op::Xor | Op::Add | Op::Mul | Op::Equal) {
            operands.sort();
        }
        let position = circuit.state_of(node).and_then(|state| positions.get(&state));
        let operator = match &operation.op {
            Op::Register(_, axes) => format!("Register{axes:?}"),
            Op::Read(_, axis) => format!("Read{axis:?}"),
            Op::ReadThrough(_) => "ReadThrough".to_owned(),
            Op::Lookup(_) => "Lookup".to_owned(),
            op => format!("{op:?}"),
        };
        digests.push(digest(&format!("{operator} {position:?} {} {operands:?}", operation.width)));
    }
    digests
}

/// The fingerprint of the state behind the flags, and that of what only the witness needs.
pub fn fingerprints(circuit: &Circuit, layout: &Layout) -> [u64; 2] {
    let masks = layout.masks.iter().flat_map(|&flag| (0..circuit.property_count()).map(move |bit| (flag, bit)));
    let flags: Vec<Option<State>> = masks.map(|(flag, bit)| circuit.flag(flag, bit).map(State::Register)).collect();
    let core: Vec<&Member> = layout.holders.iter().flat_map(|holder| &holder.members).collect();
    let record: Vec<&Member> = layout.holders.iter().flat_map(|holder| &holder.record).collect();
    let states = flags.iter().flatten().copied().chain(core.iter().chain(&record).map(|member| member.state));
    let digests = node_digests(circuit, &states.zip(0..).collect());

    let mut after_loss: FxHashMap<State, Vec<Node>> = FxHashMap::default();
    circuit.on_loss.iter().for_each(|&(id, value)| after_loss.entry(State::Register(id)).or_default().push(value));
    let logic = |state: State| {
        let nodes = circuit.drivers(state).into_iter().chain(after_loss.get(&state).into_iter().flatten().copied());
        nodes.map(|node: Node| digests[node.0]).collect::<Vec<u64>>()
    };
    let described = |members: &[&Member]| {
        let member = |it: &&Member| format!("{} {} {:?};", it.storage.ty, it.storage.start, logic(it.state));
        members.iter().map(member).collect::<String>()
    };
    let flags: Vec<Option<Vec<u64>>> = flags.into_iter().map(|flag| flag.map(logic)).collect();
    [digest(&format!("{REVISION} {:?} {flags:?} {}", layout.masks, described(&core))), digest(&described(&record))]
}
