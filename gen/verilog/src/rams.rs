//! The block RAMs of 4 kbit that stores take on an iCE40, worked out without running Yosys.

use twinwatch_circuit::{BANKS, WAYS, WINDOW_WAYS, bits_for};

/// The shapes of a block: depth and width.
const SHAPES: [(u64, u64); 4] = [(256, 16), (512, 8), (1024, 4), (2048, 2)];
/// What Yosys takes a block to cost, in flip-flops.
const BLOCK_COST: u64 = 64;
/// Up to this many bits of a key, `tw_direct` has no RAM.
pub const WIDEST_FLIP_FLOP_KEY: u32 = 6;

/// The blocks of `tw_ram`. Yosys takes the cheapest shape, or flip-flops if those are cheaper still.
pub fn ram(depth: u64, lanes: u64, width: u64) -> u64 {
    let bits = lanes * width;
    let choice = |(rows, columns): (u64, u64)| {
        let layers = depth.div_ceil(rows);
        // Only the widest shape has a write mask, with which lanes and layers can share a block.
        let count =
            if columns == 16 { (layers * bits).div_ceil(columns) } else { layers * lanes * width.div_ceil(columns) };
        let selection = if layers > 1 { (layers - 1) * bits + layers } else { 0 };
        (2 * BLOCK_COST * count + selection, count)
    };
    let (cost, count) = SHAPES.into_iter().map(choice).min().unwrap_or_default();
    if cost < 2 * depth * bits { count } else { 0 }
}

/// How many bits of a key pick the row in `tw_direct`.
pub fn direct_row_bits(key_bits: u32) -> u32 {
    match key_bits {
        ..=WIDEST_FLIP_FLOP_KEY => key_bits,
        7..=10 => key_bits - 4,
        _ => key_bits - (key_bits / 2 - 1),
    }
}

/// The blocks of one port of `tw_direct`.
pub fn direct(key_bits: u32) -> u64 {
    let rows = direct_row_bits(key_bits);
    if rows == key_bits { 0 } else { ram(1 << rows, 1 << (key_bits - rows), 1) }
}

/// The blocks of one port of `tw_occupancy`.
pub fn occupancy(address_bits: u32, width: u64, writers: u64) -> u64 {
    writers * (direct(address_bits) + ram(1 << address_bits, 1, width))
}

/// The blocks of one port of `tw_hashed`.
pub fn hashed(bucket_bits: u32, tag_bits: u32, writers: u64) -> u64 {
    BANKS * (occupancy(bucket_bits, WAYS, writers) + ram(1 << bucket_bits, WAYS, tag_bits.into()))
}

/// The blocks of `tw_window`. It keeps the step of each key only if that is read.
pub fn window(bucket_bits: u32, tag_bits: u32, length: u64, gives_steps: bool) -> u64 {
    let lanes = |width: u32| ram(1 << bucket_bits, WINDOW_WAYS, width.into());
    let steps = if gives_steps { lanes(bits_for(length - 1)) } else { 0 };
    let place_bits = 1 + bits_for(WINDOW_WAYS) + 1 + bucket_bits;
    BANKS * (occupancy(bucket_bits, WINDOW_WAYS, 1) + lanes(1) + lanes(tag_bits) + steps)
        + ram(length, 1, place_bits.into())
}
