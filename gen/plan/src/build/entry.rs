//! A table that each event asks for one key, and the cells that go with that key.

use twinwatch_circuit::{Answer, Builder, ExternId, MemoryId, Node, RegisterId, State, TableKind};
use twinwatch_sim::HostBuilder;

use super::hash::{DIGEST_BITS, digest};
use super::table::{Table, Turnover, bucket_bits};
use crate::options::Target;

/// A block RAM has at least so many bits of address, and a small table with a wider key than this keeps digests.
const RAM_ADDRESS_BITS: u32 = 8;
const WIDEST_TAG: u32 = 48;

/// One event's use of a table.
pub struct Access {
    pub look: Node,
    /// Whether to add the key if it is new. Never set unless `look` is.
    pub insert: Node,
    /// The parts of the key. With none, the table has one entry, in registers.
    pub key: Vec<Node>,
    pub clear: Node,
    /// Whether it starts afresh in each capture.
    pub restarts: bool,
}

/// A table's answer.
#[derive(Clone, Copy)]
pub struct Entry {
    pub found: Node,
    /// A new key found no room, and is not stored.
    pub refused: Node,
    /// Some key is lost for lack of room: the new one, or one that it has replaced.
    pub overflows: Node,
    /// The slot of the key, and the number of slots.
    pub slot: Option<(Node, u64)>,
    /// Where this event's words go, if that is not the slot.
    pub written_at: Option<Node>,
    table: Option<State>,
}

/// A word for each key.
#[derive(Clone, Copy)]
pub enum Column {
    Register(RegisterId),
    Memory(MemoryId),
}

impl Entry {
    /// A new table that refuses new keys when it is full, and its answer at this event.
    pub fn new(b: &mut Builder, target: Target, name: &str, capacity: u64, access: Access) -> Entry {
        Entry::build(b, target, name, capacity, access, false)
    }

    /// Likewise, but a new key takes the place of an old one. That is sound where nothing refers to an entry, and a
    /// key that is not found only costs a comparison.
    pub fn replacing(b: &mut Builder, target: Target, name: &str, capacity: u64, access: Access) -> Entry {
        let width: u32 = access.key.iter().map(|&part| b.width(part)).sum();
        let is_shallow = bucket_bits(capacity, Turnover::Accumulates) < RAM_ADDRESS_BITS;
        if target != Target::Host && width > WIDEST_TAG && is_shallow {
            Entry::by_digest(b, target, name, capacity, access)
        } else {
            Entry::build(b, target, name, capacity, access, true)
        }
    }

    /// A table reads all the tags of two buckets at once, so wide ones would take many RAMs that are nearly empty. This
    /// one holds digests, and a column the rest of each key. A key replaces another that has its digest.
    fn by_digest(b: &mut Builder, target: Target, name: &str, capacity: u64, access: Access) -> Entry {
        let key = b.concat(&access.key);
        let insert = access.insert;
        let access = Access { key: vec![digest(b, key)], ..access };
        let entry = Entry::build(b, target, name, capacity, access, true);
        let rest = b.slice(key, DIGEST_BITS, b.width(key) - DIGEST_BITS);
        let (column, stored) = entry.column(b, &format!("{name}_rest"), b.width(rest));
        column.write(b, insert, rest);
        let is_same = b.equal(stored, rest);
        let is_another = b.and_not(entry.found, is_same);
        let displaces = b.and(insert, is_another);
        b.name(displaces, &format!("{name}_displaces"));
        Entry { found: b.and(entry.found, is_same), overflows: b.or(entry.overflows, displaces), ..entry }
    }

    fn build(b: &mut Builder, target: Target, name: &str, capacity: u64, access: Access, replaces: bool) -> Entry {
        let Access { look, insert, key, clear, restarts } = access;
        let never = b.bit(false);
        if key.is_empty() {
            let (register, occupied) = b.register(&format!("{name}_used"), 1, 0u32, &[]);
            let enable = b.or(insert, clear);
            let next = b.not(clear);
            b.drive(register, enable, next);
            let found = b.and(look, occupied);
            return Entry { found, refused: never, overflows: never, slot: None, written_at: None, table: None };
        }
        let key = b.concat(&key);
        b.name(key, &format!("{name}_key"));
        let table = Table::with_turnover(b, target, name, b.width(key), capacity, Turnover::Accumulates);
        let mixed = table.mix(b, name, key);
        if let (true, TableKind::Hashed { bucket_bits }) = (replaces, table.kind) {
            // Bits that pick no bucket pick the victim, so no counter is needed.
            let spare = b.shift_right_by(mixed, bucket_bits);
            b.replace_when_full(table.id, spare);
        }
        let port = table.look_up_mixed(b, name, look, mixed, key);
        b.clear_table(table.id, clear, restarts);
        let entry = Entry::inserting(b, table, port, insert);
        if replaces { Entry { refused: never, ..entry } } else { entry }
    }

    /// Makes a port the one that inserts.
    pub fn inserting(b: &mut Builder, table: Table, port: Answer, insert: Node) -> Entry {
        b.insert(port, insert);
        let overflows = b.and(insert, port.full);
        let slot = Some((port.slot, b[table.id].slots()));
        let table = Some(State::Table(table.id));
        Entry { found: port.found, refused: overflows, overflows, slot, written_at: None, table }
    }

    pub fn slots(self) -> u64 {
        self.slot.map_or(1, |(_, slots)| slots)
    }

    /// A new column, and what it holds for this event's key. That is anything until it has been written.
    pub fn column(self, b: &mut Builder, name: &str, width: u32) -> (Column, Node) {
        match self.slot {
            Some((slot, slots)) => {
                let (memory, _) = b.memory(name, width, slots, self.written_at.unwrap_or(slot), None);
                (Column::Memory(memory), b.read_at(memory, slot))
            }
            None => {
                let (register, old) = b.register(name, width, 0u32, &[]);
                (Column::Register(register), old)
            }
        }
    }

    /// Lets the host list some columns for each key. The table must have a key.
    pub fn listing(self, b: &mut Builder, name: &str, columns: impl Iterator<Item = Column>) -> ExternId {
        let state = |column: Column| match column {
            Column::Register(register) => State::Register(register),
            Column::Memory(memory) => State::Memory(memory),
        };
        b.listing(name, self.table.expect("the table has a key"), &Vec::from_iter(columns.map(state)))
    }
}

impl Column {
    pub fn write(self, b: &mut Builder, write: Node, value: Node) {
        match self {
            Column::Register(register) => b.drive(register, write, value),
            Column::Memory(memory) => b.write(memory, write, value),
        }
    }
}
