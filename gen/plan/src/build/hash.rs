//! Where a key goes in a hashed table. This is ordinary logic, so it is the same on every back end.

use twinwatch_circuit::{Builder, Node};

/// For hashes of two widths, the shifts of each round that overflowed least in a search. Other widths scale them.
const NARROW_HASH: (u32, [[u32; 2]; 2]) = (16, [[5, 3], [7, 9]]);
const WIDE_HASH: (u32, [[u32; 2]; 2]) = (24, [[7, 6], [9, 10]]);

pub const DIGEST_BITS: u32 = 32;
/// Those of five of Marsaglia's xorshift generators, which is enough rounds for a key of 1,024 bits.
const DIGEST_SHIFTS: [[u32; 3]; 5] = [[13, 17, 5], [5, 7, 22], [7, 13, 25], [9, 11, 19], [11, 7, 12]];

/// A hash needs some bits more than its two buckets, or keys would collide in both.
pub fn hash_width(bucket_bits: u32) -> u32 {
    (3 * bucket_bits).clamp(NARROW_HASH.0, WIDE_HASH.0).max(2 * bucket_bits + 2)
}

/// A key with its hash in place of its low bits. No two keys give the same, so it can stand for the key.
pub fn mixed(b: &mut Builder, key: Node, bucket_bits: u32) -> Node {
    let width = b.width(key);
    let low = hash_width(bucket_bits).min(width);
    let hash = hash(b, key, low);
    if low == width {
        return hash;
    }
    let high = b.slice(key, low, width - low);
    b.concat(&[high, hash])
}

/// The tag and the buckets of a mixed key. The buckets are the two ends of the hash. The tag has their exclusive or in
/// place of both, so it and either bucket give the key back, and only the tag is stored.
pub fn placed(b: &mut Builder, mixed: Node, bucket_bits: u32) -> (Node, [Node; 2]) {
    let width = b.width(mixed);
    let hashed = hash_width(bucket_bits).min(width);
    let first = b.slice(mixed, 0, bucket_bits);
    // In a short key the two ends would overlap, and the buckets share the bits that the upper one lacks.
    let top_bits = bucket_bits.min(hashed - bucket_bits);
    let top = b.slice(mixed, hashed - top_bits, top_bits);
    let second = if top_bits == bucket_bits {
        top
    } else {
        let shared = b.slice(first, top_bits, bucket_bits - top_bits);
        b.concat(&[shared, top])
    };
    let rest = b.slice(mixed, bucket_bits, width - bucket_bits);
    let low = b.slice(first, 0, top_bits);
    let low = b.resize(low, width - bucket_bits);
    let under_top = b.shift_left_by(low, hashed - top_bits - bucket_bits);
    (b.xor(rest, under_top), [first, second])
}

/// The remainder of `word`, read as a polynomial over GF(2), by `x^bits + x + 1`. Keys that differ only within
/// `bits` neighbouring bits stay apart.
///
/// Squaring the trinomial doubles its exponents, so a long key is halved with two shifts and two exclusive ors.
fn folded(b: &mut Builder, mut word: Node, bits: u32) -> Node {
    while b.width(word) > bits {
        let width = b.width(word);
        let reduced = |scale: u32| (bits * scale).max(width - (bits - 1) * scale);
        let scales = (0..).map(|power| 1 << power).take_while(|scale| bits * scale < width);
        let scale = scales.min_by_key(|&scale| reduced(scale)).unwrap_or(1);
        let low = b.slice(word, 0, bits * scale);
        let high = b.slice(word, bits * scale, width - bits * scale);
        let low = b.resize(low, reduced(scale));
        let high = b.resize(high, reduced(scale));
        let tapped = b.shift_left_by(high, scale);
        let high = b.xor(high, tapped);
        word = b.xor(low, high);
    }
    b.resize(word, bits)
}

/// A hash of `bits` bits. Exclusive ors alone would crowd the keys of some strides together, so it adds too. Each
/// round can be undone.
pub fn hash(b: &mut Builder, key: Node, bits: u32) -> Node {
    let (tuned, rounds) = if bits < WIDE_HASH.0 { NARROW_HASH } else { WIDE_HASH };
    rounds.iter().fold(folded(b, key, bits), |word, round| {
        let [up, down] = round.map(|shift| shift * bits / tuned);
        let raised = b.shift_left_by(word, up);
        let sum = b.add(word, raised);
        let lowered = b.shift_right_by(sum, down);
        b.xor(sum, lowered)
    })
}

/// A permutation of the words but 0, with one cycle.
pub fn xorshift(b: &mut Builder, word: Node, [up, down, last]: [u32; 3]) -> Node {
    [(true, up), (false, down), (true, last)].into_iter().fold(word, |word, (is_left, count)| {
        let shifted = if is_left { b.shift_left_by(word, count) } else { b.shift_right_by(word, count) };
        b.xor(word, shifted)
    })
}

/// A hash of a wide key, from which its other bits give its lowest ones. The words are merged in pairs, so that the
/// logic is shallow, and with other shifts in each round, so that equal words do not cancel.
pub fn digest(b: &mut Builder, key: Node) -> Node {
    let lows = (0..b.width(key)).step_by(DIGEST_BITS as usize);
    let word = |low: u32| {
        let shifted = b.shift_right_by(key, low);
        b.resize(shifted, DIGEST_BITS)
    };
    let mut words: Vec<Node> = lows.map(word).collect();
    for shifts in DIGEST_SHIFTS {
        let merged = |pair: &[Node]| {
            let Some(&high) = pair.get(1) else { return pair[0] };
            let mixed = xorshift(b, high, shifts);
            b.xor(pair[0], mixed)
        };
        words = words.chunks(2).map(merged).collect();
    }
    words.into_iter().reduce(|all, word| b.xor(all, word)).expect("a key has bits")
}
