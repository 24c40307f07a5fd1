//! The wires that never leave their slot. Each is declared inside its loop: as a part of one vector for all slots, it
//! would wake every slot in an event-driven simulator whenever it changed in one.

use crate::netlist::{Bits, Loop, NetId, NetKind, Netlist};

/// Whether a selection stays inside its net's word of the present slot.
fn is_of_own_slot(netlist: &Netlist, bits: &Bits<NetId>) -> bool {
    let word = netlist.word(bits.of);
    bits.strides == word.strides && bits.low + bits.width <= word.width
}

/// For each net, whether only the block that drives it reads it, and there only its own slot. Those in `listed` are
/// named outside any loop.
pub fn local_wires(netlist: &Netlist, listed: &[NetId]) -> Vec<bool> {
    let mut blocks: Vec<Option<&[Loop]>> = vec![None; netlist.nets.len()];
    for statement in netlist.statements().filter(|statement| !statement.loops.is_empty()) {
        for id in statement.action.targets() {
            blocks[id.0] = matches!(netlist.nets[id.0].kind, NetKind::Wire).then_some(&statement.loops);
        }
    }
    for statement in netlist.statements() {
        for bits in statement.action.operands().into_iter().flat_map(|expr| expr.leaves()) {
            blocks[bits.of.0].take_if(|block| *block != statement.loops || !is_of_own_slot(netlist, bits));
        }
    }
    listed.iter().for_each(|id| blocks[id.0] = None);
    blocks.iter().map(Option::is_some).collect()
}
