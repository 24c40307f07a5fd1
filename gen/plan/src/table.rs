//! Tables: which kind a key gets, the shape and the hash of the hashed kind, and the cells that go with a key.

use twinwatch_circuit::{MemoryId, Node, Port, RegisterId, TableKind, WAYS};

use crate::lower::Lowering;
use crate::{StoreKind, Target};

/// The `capacity` of a table or a tree unless the spec gives one.
pub const DEFAULT_KEYS: u64 = 256;
/// A key of at most this many bits has a slot of its own whatever the capacity.
const WIDEST_DIRECT_KEY: u32 = 12;
/// Above this capacity a half-full table would overflow more often than once in a thousand tries.
const LARGEST_HALF_FULL: u64 = 1024;

/// For hashes of two widths, the shifts of each round that overflowed least in a search. Other widths scale them.
const NARROW_HASH: (u32, [[u32; 2]; 2]) = (16, [[5, 3], [7, 9]]);
const WIDE_HASH: (u32, [[u32; 2]; 2]) = (24, [[7, 6], [9, 10]]);

/// One event's use of a table.
pub struct Access {
    pub look: Node,
    /// Whether to add the key if it is new. Never set unless `look` is.
    pub insert: Node,
    /// The parts of the key. With none, the table has one entry, in registers.
    pub key: Vec<Node>,
    /// What to hash in place of the key. Equal keys must come with equal values of it.
    pub digest: Option<Node>,
    pub clear: Node,
    /// Whether it starts afresh in each capture.
    pub restarts: bool,
}

/// A table's answer.
#[derive(Clone, Copy)]
pub struct Entry {
    pub kind: StoreKind,
    pub found: Node,
    pub refused: Node,
    /// The slot of the key, and the number of slots.
    pub slot: Option<(Node, u64)>,
}

/// A word for each key.
#[derive(Clone, Copy)]
pub enum Column {
    Register(RegisterId),
    Memory(MemoryId),
}

/// Whether every key of this width has a slot of its own.
pub fn is_direct(width: u32, capacity: u64) -> bool {
    width <= WIDEST_DIRECT_KEY.max(capacity.max(1).ilog2())
}

/// The number of bits of a bucket's number in a hashed table for `capacity` keys.
fn bucket_bits(capacity: u64) -> u32 {
    let slots = capacity * if capacity <= LARGEST_HALF_FULL { 2 } else { 4 };
    slots.div_ceil(2 * WAYS).next_power_of_two().ilog2().max(1)
}

/// A hash needs some bits more than its two buckets, or keys would collide in both.
fn hash_bits(bucket_bits: u32) -> u32 {
    (3 * bucket_bits).clamp(NARROW_HASH.0, WIDE_HASH.0).max(2 * bucket_bits + 2)
}

impl Lowering {
    /// The number of slots of a hashed table.
    pub fn hashed_slots(&self, capacity: u64) -> u64 {
        self.sized((2 * WAYS) << bucket_bits(capacity))
    }

    pub fn table(&mut self, name: &str, capacity: u64, access: Access) -> Entry {
        let Access { look, insert, key, digest, clear, restarts } = access;
        if key.is_empty() {
            let (register, occupied) = self.b.register(&format!("{name}_used"), 1, 0u32, &[]);
            let (enable, next) = (self.b.or(insert, clear), self.b.not(clear));
            self.b.drive(register, enable, next);
            return Entry {
                kind: StoreKind::Registers,
                found: self.b.and(look, occupied),
                refused: self.b.bit(false),
                slot: None,
            };
        }
        let key = self.b.concat(&key);
        let (key, width) = (self.b.name(key, &format!("{name}_key")), self.b.width(key));
        let direct = digest.is_none() && is_direct(width, capacity);
        let mut operands = vec![look, insert, key];
        let kind = if self.options.target == Target::Host && (width > WIDEST_DIRECT_KEY || !direct) {
            TableKind::Growing
        } else if direct {
            TableKind::Direct
        } else {
            let bucket_bits = bucket_bits(capacity);
            let hash = self.hash(digest.unwrap_or(key), hash_bits(bucket_bits));
            for (bank, low) in [0, self.b.width(hash) - bucket_bits].into_iter().enumerate() {
                let bucket = self.b.slice(hash, low, bucket_bits);
                operands.push(self.b.name(bucket, &format!("{name}_bucket{bank}")));
            }
            TableKind::Hashed { bucket_bits }
        };
        let lookup = self.b.table(name, kind, &operands, clear, restarts);
        let slots = self.b.tables[self.b.tables.len() - 1].slots();
        Entry {
            kind: if direct { StoreKind::DirectTable } else { StoreKind::HashedTable },
            found: self.b.port(lookup, Port::Found, 0),
            refused: self.b.port(lookup, Port::Refused, 0),
            slot: Some((self.b.port(lookup, Port::Slot, 0), slots)),
        }
    }

    /// The remainder of `word`, read as a polynomial over GF(2), by `x^bits + x + 1`. Keys that differ only within
    /// `bits` neighbouring bits stay apart.
    ///
    /// Squaring the trinomial doubles its exponents, so a long key is halved with two shifts and two exclusive ors.
    fn folded(&mut self, mut word: Node, bits: u32) -> Node {
        while self.b.width(word) > bits {
            let width = self.b.width(word);
            let reduced = |scale: u32| (bits * scale).max(width - (bits - 1) * scale);
            let scales = (0..).map(|power| 1 << power).take_while(|scale| bits * scale < width);
            let scale = scales.min_by_key(|&scale| reduced(scale)).unwrap_or(1);
            let (low, high) =
                (self.b.slice(word, 0, bits * scale), self.b.slice(word, bits * scale, width - bits * scale));
            let (low, high) = (self.b.resize(low, reduced(scale)), self.b.resize(high, reduced(scale)));
            let tapped = self.b.shift_left_by(high, scale);
            let high = self.b.xor(high, tapped);
            word = self.b.xor(low, high);
        }
        self.b.resize(word, bits)
    }

    /// A hash of `bits` bits. Exclusive ors alone would crowd the keys of some strides together, so it adds too.
    fn hash(&mut self, key: Node, bits: u32) -> Node {
        let (tuned, rounds) = if bits < WIDE_HASH.0 { NARROW_HASH } else { WIDE_HASH };
        rounds.iter().fold(self.folded(key, bits), |word, round| {
            let [up, down] = round.map(|shift| shift * bits / tuned);
            let raised = self.b.shift_left_by(word, up);
            let sum = self.b.add(word, raised);
            let lowered = self.b.shift_right_by(sum, down);
            self.b.xor(sum, lowered)
        })
    }

    /// A new column, and what it holds for this event's key. That is anything until it has been written.
    pub fn column(&mut self, entry: Entry, name: &str, width: u32) -> (Column, Node) {
        match entry.slot {
            Some((slot, slots)) => {
                let (memory, old) = self.b.memory(name, width, slots, slot, None);
                (Column::Memory(memory), old)
            }
            None => {
                let (register, old) = self.b.register(name, width, 0u32, &[]);
                (Column::Register(register), old)
            }
        }
    }

    pub fn write_column(&mut self, column: Column, write: Node, value: Node) {
        match column {
            Column::Register(register) => self.b.drive(register, write, value),
            Column::Memory(memory) => self.b.write(memory, write, value),
        }
    }
}
