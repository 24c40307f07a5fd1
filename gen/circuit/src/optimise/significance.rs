//! How many low bits of each value can ever be set. An age is a `u32`, but a device counts it in far fewer.

use crate::circuit::{Circuit, Operation};
use crate::id::{Node, RegisterId};
use crate::op::Op;

/// State that is still widening after this many rounds is a counter, and keeps all its bits.
const PATIENCE: u32 = 4;

/// The significant bits of each node, register and memory. With 0 the value is always 0.
pub struct Significance {
    pub nodes: Vec<u32>,
    pub registers: Vec<u32>,
    pub memories: Vec<u32>,
}

/// Whether a register plainly counts at every event. Were it widened bit by bit, its copies would seem to be counters too.
fn always_counts(circuit: &Circuit, id: RegisterId) -> bool {
    circuit.constant(circuit[id].enable).is_some_and(|enable| enable.bit(0)) && circuit.counts(id).is_some()
}

impl Significance {
    pub fn of(circuit: &Circuit) -> Significance {
        let at_first =
            |id| if always_counts(circuit, id) { circuit[id].width } else { circuit[id].start.bits() as u32 };
        let mut bits = Significance {
            nodes: vec![0; circuit.nodes.len()],
            registers: (0..circuit.registers.len()).map(RegisterId).map(at_first).collect(),
            memories: vec![0; circuit.memories.len()],
        };
        let mut widenings = vec![0; circuit.registers.len() + circuit.memories.len()];
        // Each write: the index of its state, its enable if it has one, and its value.
        let mut writes: Vec<(usize, Option<Node>, Node)> = Vec::new();
        for (index, register) in circuit.registers.iter().enumerate() {
            writes.push((index, Some(register.enable), register.next));
            writes.extend(register.on_allocate.iter().map(|&value| (index, None, value)));
        }
        writes.extend(circuit.interruptions().map(|&(id, value)| (id.0, None, value)));
        for (memory, index) in circuit.memories.iter().zip(circuit.registers.len()..) {
            writes.push((index, memory.axis.is_none().then_some(memory.write.enable), memory.write.value));
        }
        // In the order of their values, a chain of registers widens in one round.
        writes.sort_by_key(|&(_, enable, value)| enable.max(Some(value)));
        let mut has_widened = true;
        while std::mem::take(&mut has_widened) {
            let mut pending = writes.iter().peekable();
            for node in circuit.all_nodes() {
                bits.nodes[node.0] = bits.of_node(circuit, node).min(circuit[node].width);
                while let Some(&(index, enable, value)) =
                    pending.next_if(|&&(_, enable, value)| enable.max(Some(value)) == Some(node))
                {
                    let own = match index.checked_sub(circuit.registers.len()) {
                        None => &mut bits.registers[index],
                        Some(memory) => &mut bits.memories[memory],
                    };
                    if enable.is_none_or(|enable| bits.nodes[enable.0] > 0) && bits.nodes[value.0] > *own {
                        widenings[index] += 1;
                        *own = if widenings[index] > PATIENCE { circuit[value].width } else { bits.nodes[value.0] };
                        has_widened = true;
                    }
                }
            }
        }
        bits
    }

    fn of_node(&self, circuit: &Circuit, node: Node) -> u32 {
        let Operation { op, args, width, .. } = &circuit[node];
        let arg = |index: usize| self.nodes[args[index].0];
        match op {
            Op::Const(value) => value.bits() as u32,
            Op::And => arg(0).min(arg(1)),
            Op::Or | Op::Xor => arg(0).max(arg(1)),
            Op::Add => arg(0).max(arg(1)) + u32::from(arg(0).min(arg(1)) > 0),
            Op::Mul => arg(0) + arg(1),
            Op::Div | Op::Rem | Op::ShiftRight | Op::ZeroExtend => arg(0),
            Op::Mux if arg(0) == 0 => arg(2),
            Op::Mux => arg(1).max(arg(2)),
            Op::Slice(low) => arg(0).saturating_sub(*low),
            Op::Concat => args
                .iter()
                .fold(0, |high, part| if high == 0 { self.nodes[part.0] } else { high + circuit[*part].width }),
            Op::SignExtend if arg(0) < circuit[args[0]].width => arg(0),
            Op::First(_) => arg(2),
            Op::Register(id, _) => self.registers[id.0],
            Op::Read(id, _) | Op::ReadThrough(id) => self.memories[id.0],
            _ => *width,
        }
    }
}
