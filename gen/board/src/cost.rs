//! How many events a second a board keeps up with, if each is as costly as an event can be.
//!
//! The cycles are an estimate, for a Cortex-M0 with no wait for its flash, which the other cores match or beat. They come from
//! the circuit and not from a run, since no stimulus is sure to find the worst event. The boards' benchmark holds them
//! against what an emulator counts.

use twinwatch_circuit::{Circuit, Node, Op, State, TableKind, without_losses};
use twinwatch_wiring::{Connections, Feed, Tap};

use crate::description::Board;

/// A turn of a loop over the slots of a pool, without its body.
const SLOT_CYCLES: u64 = 12;
/// Reading the timer, widening it and changing its unit.
const TIME_CYCLES: u64 = 150;
/// The same, if the change of unit divides 64 bits in software.
const DIVIDED_TIME_CYCLES: u64 = 900;
/// Sorting the bits of a byte on an SPI bus into its two lines.
const SPI_BYTE_CYCLES: u64 = 50;
/// Moving one pin to its place in an input.
const PIN_CYCLES: u64 = 3;

fn words(bits: u32) -> u64 {
    bits.div_ceil(u32::BITS).max(1).into()
}

/// Evaluating a node once, with its share of moving values between registers and the stack.
fn operation_cycles(circuit: &Circuit, node: Node) -> u64 {
    let operation = &circuit[node];
    let widest = operation.args.iter().map(|&operand| circuit[operand].width).fold(operation.width, u32::max);
    let length = words(widest);
    match operation.op {
        Op::Const(_) | Op::ZeroExtend | Op::Input(_) => 0,
        Op::Not | Op::And | Op::Or | Op::Xor | Op::Slice(_) | Op::Register(..) => 2 * length,
        Op::Concat => 2 * length * operation.args.len() as u64,
        Op::Mul if length == 1 => 4,
        Op::Mul => 30 * length * length,
        Op::Div | Op::Rem => 8 * u64::from(widest) * length,
        Op::ShiftRight if length > 1 => 20 * length,
        Op::Popcount => 20 * length,
        Op::Read(..) | Op::Rom(_) => 4 + 2 * length,
        Op::Lookup(table) => match circuit[table].kind {
            TableKind::Direct => 12,
            TableKind::Window { .. } => 150 + 72 * words(circuit[table].key_width),
            _ => 50 + 64 * words(circuit[table].key_width),
        },
        _ => 4 * length,
    }
}

/// Giving a piece of state its next value.
fn update_cycles(circuit: &Circuit, state: State) -> u64 {
    match state {
        State::Register(id) => circuit.extent(&circuit[id].axes).saturating_mul(3 + 2 * words(circuit[id].width)),
        State::Memory(id) => {
            circuit.extent(circuit[id].axis.as_slice()).saturating_mul(6 + 2 * words(circuit[id].width))
        }
        State::Table(id) => {
            let table = &circuit[id];
            // Clearing writes a bit for each slot.
            let clearing = if circuit.constant(table.clear).is_some() { 0 } else { 40 + table.slots() / 8 };
            (14 + 2 * words(table.key_width)) * table.changes().count() as u64 + clearing
        }
        _ => 0,
    }
}

/// The cycles of a step in which every store is full and every part of the circuit is evaluated.
pub fn step_cycles(circuit: &Circuit) -> u64 {
    // At a rate that it keeps up, a board has no loss to get over.
    let circuit = &without_losses(circuit);
    let owners = circuit.owners();
    let operations = circuit.all_nodes().filter(|node| owners[node.0].is_some()).map(|node| {
        let operation = &circuit[node];
        let looped = operation.args.iter().map(|&operand| circuit.extent(&circuit[operand].axes)).max().unwrap_or(1);
        let own = circuit.extent(&operation.axes);
        // An operation that has fewer axes than its operands is a loop over the slots, and one inside a loop may index.
        let per_slot = if looped > own { SLOT_CYCLES } else { u64::from(own > 1) };
        own.max(looped).saturating_mul(operation_cycles(circuit, node) + per_slot)
    });
    operations.chain(circuit.all_state().map(|state| update_cycles(circuit, state))).fold(0, u64::saturating_add)
}

fn tap_cycles(board: &Board, connections: &Connections) -> u64 {
    let ring = board.ring_for(&connections.tap);
    let feed = |feed: &Feed| match feed {
        Feed::Pins(pins) => PIN_CYCLES * pins.chunk_by(|low, high| low.bit + 1 == high.bit).count() as u64,
        // The timer of a board with a ring counts microseconds.
        Feed::Time(..=-6) if ring.is_some() => TIME_CYCLES,
        Feed::Time(_) => DIVIDED_TIME_CYCLES,
        Feed::Index | Feed::Frame | Feed::Constant(_) => PIN_CYCLES,
    };
    let taking = u64::from(ring.map_or(board.tap_cycles, |ring| ring.tap_cycles));
    let taking = match &connections.tap {
        Tap::Spi(spi) => (taking + SPI_BYTE_CYCLES) * u64::from(spi.bits / 8),
        _ => taking,
    };
    taking + connections.feeds.iter().map(feed).sum::<u64>()
}

/// The rate of events that a board keeps up for ever, to three digits. Frames come no faster than their line allows.
pub fn events_per_second(circuit: &Circuit, board: &Board, connections: &Connections) -> u64 {
    let rate = u64::from(board.clock_hz) / step_cycles(circuit).saturating_add(tap_cycles(board, connections)).max(1);
    let unit = 10u64.pow(rate.checked_ilog10().unwrap_or(0).saturating_sub(2));
    rate / unit * unit
}
