//! Removing what no output needs.

use rustc_hash::FxHashSet;

use crate::circuit::Circuit;
use crate::id::{MemoryId, Node, PoolId, RegisterId, State, TableId};
use crate::interface::Output;
use crate::op::Op;

/// The nodes and the state that some outputs depend on, now or at a later event.
pub struct Needed {
    nodes: Vec<bool>,
    state: FxHashSet<State>,
}

impl Needed {
    /// What the outputs that `wanted` picks depend on.
    pub fn by(circuit: &Circuit, wanted: impl Fn(&Output) -> bool) -> Needed {
        let mut needed = Needed { nodes: vec![false; circuit.nodes.len()], state: FxHashSet::default() };
        let mut states: Vec<State> = circuit
            .outputs
            .iter()
            .filter(|output| wanted(output))
            .map(|output| State::Register(output.register))
            .collect();
        let mut nodes: Vec<Node> = circuit
            .all_nodes()
            .filter(|&node| matches!(circuit[node].op, Op::Extern(id) if id.0 < circuit.externs.len()))
            .collect();
        for external in &circuit.externs {
            nodes.extend(&external.drivers);
            states.extend(&external.keeps);
        }
        let interrupting = circuit.interrupting_values();
        while !(states.is_empty() && nodes.is_empty()) {
            for state in states.drain(..).filter(|&state| needed.state.insert(state)) {
                nodes.extend(circuit.drivers(state));
                if let State::Register(register) = state {
                    nodes.extend(&interrupting[register.0]);
                }
            }
            while let Some(node) = nodes.pop() {
                if !std::mem::replace(&mut needed.nodes[node.0], true) {
                    nodes.extend(&circuit[node].args);
                    states.extend(circuit.state_of(node));
                }
            }
        }
        needed
    }

    /// Whether a node is needed.
    pub fn node(&self, node: Node) -> bool {
        self.nodes[node.0]
    }

    /// Whether a piece of state is needed.
    pub fn state(&self, state: State) -> bool {
        self.state.contains(&state)
    }
}

/// Keeps the items that are needed, and gives the new index of each old one.
fn compact<T>(items: &mut Vec<T>, needed: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut new_index = Vec::with_capacity(items.len());
    let mut kept = 0;
    items.retain(|_| {
        let keep = needed(new_index.len());
        new_index.push(if keep { kept } else { usize::MAX });
        kept += usize::from(keep);
        keep
    });
    new_index
}

/// The circuit with only the outputs that `wanted` picks, and what they depend on.
pub fn prune(mut circuit: Circuit, wanted: impl Fn(&Output) -> bool) -> Circuit {
    let needed = Needed::by(&circuit, &wanted);
    let kept: Vec<bool> = circuit.outputs.iter().map(wanted).collect();
    let outputs = compact(&mut circuit.outputs, |index| kept[index]);
    let nodes = compact(&mut circuit.nodes, |index| needed.node(Node(index)));
    let registers = compact(&mut circuit.registers, |index| needed.state(State::Register(RegisterId(index))));
    let tables = compact(&mut circuit.tables, |index| needed.state(State::Table(TableId(index))));
    let memories = compact(&mut circuit.memories, |index| needed.state(State::Memory(MemoryId(index))));
    let pools = compact(&mut circuit.pools, |index| needed.state(State::Pool(PoolId(index))));
    let renumber = |node: &mut Node| node.0 = nodes[node.0];
    for node in &mut circuit.nodes {
        node.args.iter_mut().for_each(renumber);
        match &mut node.op {
            Op::Register(id, _) => id.0 = registers[id.0],
            Op::Lookup(id) => id.0 = tables[id.0],
            Op::Read(id, _) | Op::ReadThrough(id) => id.0 = memories[id.0],
            Op::Allocate(id) => id.0 = pools[id.0],
            _ => {}
        }
    }
    for external in &mut circuit.externs {
        for state in &mut external.keeps {
            match state {
                State::Register(id) => id.0 = registers[id.0],
                State::Table(id) => id.0 = tables[id.0],
                State::Memory(id) => id.0 = memories[id.0],
                State::Pool(id) => id.0 = pools[id.0],
            }
        }
    }
    for enumeration in &mut circuit.enumerations {
        enumeration.registers.retain(|&register| needed.state(State::Register(register)));
        enumeration.registers.iter_mut().for_each(|register| register.0 = registers[register.0]);
    }
    for part in &mut circuit.parts {
        part.retain(|&node| needed.node(node));
    }
    // The axes of a pool that is gone stay behind, and nothing mentions them.
    circuit.axes.iter_mut().for_each(|axis| axis.pool.0 = pools.get(axis.pool.0).copied().unwrap_or(usize::MAX));
    circuit.outputs.iter_mut().for_each(|output| output.register.0 = registers[output.register.0]);
    for assignments in circuit.interruptions_mut() {
        assignments.retain(|&(register, _)| needed.state(State::Register(register)));
        assignments.iter_mut().for_each(|(register, _)| register.0 = registers[register.0]);
    }
    for rearming in circuit.sections.iter_mut().map(|section| &mut section.rearming) {
        rearming.keeps_history &= rearming.may_miss.is_none_or(|node| needed.node(node));
        rearming.nodes_mut().into_iter().for_each(|node| *node = node.filter(|&node| needed.node(node)));
    }
    circuit.references_mut().for_each(renumber);
    for section in &mut circuit.sections {
        section.settled_by.retain(|output| kept[output.0]);
        section.settled_by.iter_mut().for_each(|output| output.0 = outputs[output.0]);
    }
    circuit
}
