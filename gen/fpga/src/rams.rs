//! The block RAMs of a monitor, worked out without running Yosys.

use twinwatch_circuit::{Circuit, TableKind, WAYS};

/// The shapes of an iCE40 block RAM: depth and width.
const SHAPES: [(u64, u64); 4] = [(256, 16), (512, 8), (1024, 4), (2048, 2)];
/// What Yosys takes a block to cost, in flip-flops.
const BLOCK_COST: u64 = 64;

/// The blocks of one memory. Yosys takes the cheapest shape, or flip-flops if those are cheaper still.
fn blocks(depth: u64, width: u64) -> u64 {
    let choice = |(rows, columns): (u64, u64)| {
        let layers = depth.div_ceil(rows);
        // Only the widest shape has a write mask, with which layers can share a block.
        let count = if columns == 16 { (layers * width).div_ceil(columns) } else { layers * width.div_ceil(columns) };
        let selection = if layers > 1 { (layers - 1) * width + layers } else { 0 };
        (2 * BLOCK_COST * count + selection, count)
    };
    let (cost, count) = SHAPES.into_iter().map(choice).min().unwrap_or_default();
    if cost < 2 * depth * width { count } else { 0 }
}

/// The blocks of `tw_direct`.
fn set_blocks(key_bits: u32) -> u64 {
    let column_bits = if key_bits > 10 { key_bits / 2 - 1 } else { 4 };
    if key_bits <= 5 { 0 } else { blocks(1 << (key_bits - column_bits), 1 << column_bits) }
}

/// The 4-kbit block RAMs that a circuit takes on an iCE40. Yosys finds fewer where it sees that stored bits are constant.
pub fn ice40_block_rams(circuit: &Circuit) -> u64 {
    let tables = circuit.tables.iter().map(|table| match table.kind {
        TableKind::Hashed { bucket_bits } => {
            let buckets = 1 << bucket_bits;
            2 * (set_blocks(bucket_bits) + blocks(buckets, WAYS) + WAYS * blocks(buckets, table.key_width.into()))
        }
        _ => set_blocks(table.key_width),
    });
    let memories =
        circuit.memories.iter().map(|it| circuit.extent(it.axis.as_slice()) * blocks(it.depth, it.width.into()));
    tables.chain(memories).sum()
}
