//! Memories: an array, which any number of ports can read.

use twinwatch_circuit::{AxisId, Circuit, Memory, MemoryId, Node, Op, ReadPort, State};

use super::storage::Storage;
use crate::native::word;
use crate::update::{Argument, Call, Effect, Literal, Update};

pub fn storage(circuit: &Circuit, memory: &Memory) -> Storage {
    Storage::cells(word(memory.width), memory.depth * circuit.extent(memory.axis.as_slice()))
}

fn cell(memory: &Memory, axis: Option<AxisId>, address: Node) -> Argument {
    Argument::Cell { axes: axis.into_iter().collect(), depth: memory.depth, address: Some(address) }
}

pub fn read(circuit: &Circuit, memory: MemoryId, axis: Option<AxisId>, address: Node) -> Call {
    Call { state: State::Memory(memory), method: "get", arguments: vec![cell(&circuit[memory], axis, address)] }
}

pub fn write(circuit: &Circuit, id: MemoryId) -> Effect {
    let memory = &circuit[id];
    let arguments = vec![cell(memory, memory.axis, memory.write.address), Argument::Word(memory.write.value)];
    Effect::Change(Call { state: State::Memory(id), method: "set", arguments })
}

pub fn update(circuit: &Circuit, memory: MemoryId) -> Update {
    Update::new(vec![Literal::set(circuit[memory].write.enable)], write(circuit, memory))
}

/// Whether the memory can be written before anything else happens. Its reads then see that write at no cost.
pub fn is_written_first(circuit: &Circuit, memory: MemoryId, reads: &[ReadPort]) -> bool {
    let needed = || circuit.cone(&circuit.drivers(State::Memory(memory)), |_| true);
    reads.iter().all(|port| port.sees_write)
        && !needed().into_iter().any(|node| matches!(circuit[node].op, Op::ReadThrough(_)))
}
