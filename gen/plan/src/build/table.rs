//! Tables: which kind a key gets, and its size.

use twinwatch_circuit::{Answer, BANKS, Builder, MemoryId, Node, Placement, TableId, TableKind, WAYS};

use super::hash::{mixed, placed};
use crate::limits::{WIDEST_DIRECT_KEY, is_direct};
use crate::options::Target;

/// Above this capacity a half-full table would overflow more often than once in a thousand tries.
const LARGEST_HALF_FULL: u64 = 2048;

/// How the keys of a table come and go.
#[derive(Clone, Copy, PartialEq)]
pub enum Turnover {
    /// They stay until it is cleared.
    Accumulates,
    /// They leave one by one. It then meets new neighbours for ever, and needs more spare room.
    Churns,
}

/// The number of bits of a bucket's number in a hashed table for `capacity` keys.
pub fn bucket_bits(capacity: u64, turnover: Turnover) -> u32 {
    let slots = capacity * if capacity <= LARGEST_HALF_FULL && turnover == Turnover::Accumulates { 2 } else { 4 };
    slots.div_ceil(BANKS * WAYS).next_power_of_two().ilog2().max(1)
}

/// A table in the making.
#[derive(Clone, Copy)]
pub struct Table {
    pub id: TableId,
    pub kind: TableKind,
}

impl Table {
    /// A table for at least `capacity` keys, which may lose them one by one.
    pub fn new(b: &mut Builder, target: Target, name: &str, key_width: u32, capacity: u64) -> Table {
        Table::with_turnover(b, target, name, key_width, capacity, Turnover::Churns)
    }

    pub fn with_turnover(
        b: &mut Builder,
        target: Target,
        name: &str,
        key_width: u32,
        capacity: u64,
        turnover: Turnover,
    ) -> Table {
        if target == Target::Host && key_width > WIDEST_DIRECT_KEY {
            Table::of_kind(b, name, key_width, TableKind::Growing)
        } else if is_direct(key_width, capacity) {
            Table::direct(b, name, key_width)
        } else {
            let bucket_bits = bucket_bits(capacity, turnover).min(key_width - 1);
            Table::of_kind(b, name, key_width - bucket_bits, TableKind::Hashed { bucket_bits })
        }
    }

    /// A table of the keys of the last `length` steps. Its buckets hold two keys on average.
    pub fn window(b: &mut Builder, name: &str, key_width: u32, length: u64) -> Table {
        let bucket_bits = length.div_ceil(2 * BANKS).next_power_of_two().ilog2();
        Table::of_kind(b, name, key_width - bucket_bits, TableKind::Window { bucket_bits, length })
    }

    /// A table in which each key is its own slot.
    pub fn direct(b: &mut Builder, name: &str, key_width: u32) -> Table {
        Table::of_kind(b, name, key_width, TableKind::Direct)
    }

    fn of_kind(b: &mut Builder, name: &str, stored_width: u32, kind: TableKind) -> Table {
        Table { id: b.add_table(name, stored_width, kind), kind }
    }

    pub fn is_hashed(self) -> bool {
        matches!(self.kind, TableKind::Hashed { .. })
    }

    /// A lookup port.
    pub fn look_up(self, b: &mut Builder, port: &str, enable: Node, key: Node) -> Answer {
        let mixed = self.mix(b, port, key);
        self.look_up_mixed(b, port, enable, mixed, key)
    }

    /// What stands for a key in this table. Whoever keeps a key to look it up again saves its hash by keeping this.
    pub fn mix(self, b: &mut Builder, port: &str, key: Node) -> Node {
        let Some(bucket_bits) = self.kind.bucket_bits() else { return key };
        let mixed = mixed(b, key, bucket_bits);
        b.name(mixed, &format!("{port}_hash"))
    }

    /// `whole` is the key on every port of the table, or else the mixed key on every port.
    pub fn look_up_mixed(self, b: &mut Builder, port: &str, enable: Node, mixed: Node, whole: Node) -> Answer {
        let Some(bucket_bits) = self.kind.bucket_bits() else { return b.look_up(self.id, port, enable, mixed, None) };
        let (tag, buckets) = placed(b, mixed, bucket_bits);
        b.name(tag, &format!("{port}_tag"));
        buckets.iter().enumerate().for_each(|(bank, &bucket)| _ = b.name(bucket, &format!("{port}_bucket{bank}")));
        b.look_up(self.id, port, enable, tag, Some(Placement { buckets, whole }))
    }

    /// A memory with a cell for each slot.
    pub fn column(self, b: &mut Builder, name: &str, width: u32) -> MemoryId {
        b.add_memory(name, width, b[self.id].slots())
    }
}

/// What a column holds for the key of a port, or `absent` if that was not found.
pub fn value_or(b: &mut Builder, column: MemoryId, port: Answer, absent: Node) -> Node {
    let stored = b.read_at(column, port.slot);
    b.mux(port.found, stored, absent)
}
