//! The nets of which some bits are never read. A module lists them, so that a linter knows that this is meant.

use num_bigint::BigUint;
use twinwatch_circuit::ones;

use crate::netlist::{Bits, NetId, NetKind, Netlist};

/// So many copies of a mask, `stride` bits apart.
fn repeated(mask: &BigUint, count: u64, stride: u64) -> BigUint {
    if count == 0 {
        return BigUint::ZERO;
    }
    let half = repeated(mask, count / 2, stride);
    let even = &half << (count / 2 * stride) | half;
    if count % 2 == 1 { even | mask << ((count - 1) * stride) } else { even }
}

/// The bits of its net's word that a selection reads in every slot.
fn covered(netlist: &Netlist, bits: &Bits<NetId>) -> BigUint {
    let net = &netlist.nets[bits.of.0];
    let is_diagonal =
        (1..bits.strides.len()).any(|index| bits.strides[..index].iter().any(|it| it.0 == bits.strides[index].0));
    if is_diagonal {
        return BigUint::ZERO;
    }
    let first = ones(bits.width.min(net.width) as u32) << (bits.low % net.width);
    let within_word = bits.strides.iter().filter(|&&(_, stride)| stride < net.width);
    within_word.fold(first, |mask, &(axis, stride)| repeated(&mask, netlist.extent(&[axis]), stride))
}

pub fn unread(netlist: &Netlist) -> Vec<NetId> {
    let mut read = vec![BigUint::ZERO; netlist.nets.len()];
    for statement in netlist.statements() {
        for bits in statement.action.operands().into_iter().flat_map(|expr| expr.leaves()) {
            read[bits.of.0] |= covered(netlist, bits);
        }
        if let crate::netlist::Action::Clocked(..) = statement.action {
            read[Netlist::CLOCK.0] = ones(1);
        }
    }
    let is_unread = |&index: &usize| {
        let net = &netlist.nets[index];
        !matches!(net.kind, NetKind::Output(_)) && read[index].trailing_ones() < net.width
    };
    (0..netlist.nets.len()).filter(is_unread).map(NetId).collect()
}
