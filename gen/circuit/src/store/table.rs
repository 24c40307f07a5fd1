//! Tables: sets of keys that give each key a slot, at which memories keep what belongs to it.
//!
//! A lookup port is a node, `Op::Lookup`, and a table has any number of them. All see the table from before the event.
//! Their answers are read through `Op::Port`:
//!
//! | Answer | With `enable` set | Otherwise |
//! |---|---|---|
//! | `Found` | The table holds the key | 0 |
//! | `Full` | It does not, and has no vacant slot for it | 0 |
//! | `Slot` | Where the key is, or else where an insertion would put it | Anything |
//!
//! No answer depends on [`Table::insert`] or [`Table::remove`], so those may depend on the answers, and on what
//! memories hold at the slots. A direct table has `Found` alone: its slot is the key, and it is never full.
//!
//! What a memory gives at the slot of a key that was not found is anything.

use crate::id::{Node, SectionId, TableId};
use crate::width::{GROWING, bits_for};

/// The number of banks of a hashed table. A key has one bucket in each.
pub const BANKS: u64 = 2;
/// The number of keys in a bucket.
pub const WAYS: u64 = 4;
/// The same in a window, which is always full and meets new neighbours for ever.
pub const WINDOW_WAYS: u64 = 6;

/// A set of keys. At the end of an event it inserts, then removes, and then clears.
#[derive(Clone, Debug)]
pub struct Table {
    /// Its name.
    pub name: String,
    /// Whose it is.
    pub section: SectionId,
    /// The number of bits of [`Lookup::key`].
    pub key_width: u32,
    /// How a key finds its slot.
    pub kind: TableKind,
    /// What an insertion does if its lookup says `Full`.
    pub when_full: WhenFull,
    /// Adds the key of its lookup, unless that was found.
    pub insert: Option<Change>,
    /// Takes out the key of its lookup, if that was found. Its slot is vacant from the next event.
    pub remove: Option<Change>,
    /// Whether to forget every key.
    pub clear: Node,
    /// Whether it also does so between two captures on the host.
    pub restarts: bool,
}

/// An insertion or a removal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    /// The lookup port that has the key.
    pub lookup: Node,
    /// Whether to make the change. Never set unless the lookup's `enable` is, but for the step of a window.
    pub enable: Node,
}

/// How a key finds its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableKind {
    /// The key is the slot.
    Direct,
    /// [`BANKS`] banks of buckets with [`WAYS`] ways each. The slot is the bank, the bucket and the way, the most
    /// significant first. A new key takes the lowest way that is vacant in either of its buckets, or on a tie the
    /// first bank's.
    ///
    /// The hash is ordinary logic in front of the lookup, so a back end sees only the buckets and a tag to compare.
    Hashed {
        /// The number of bits of a bucket's number.
        bucket_bits: u32,
    },
    /// The keys of the last `length` steps, in buckets like those of a hashed table but with [`WINDOW_WAYS`] ways.
    ///
    /// It has one lookup, and each removal is a step: the key that came `length` steps before leaves. An insertion
    /// needs a step, and adds its key even if that was found, so hardware need not wait for the comparison. `Full`
    /// says only that no way is vacant. The slot of a key that was found is the number of its step, modulo `length`;
    /// of several copies, that in the first bank and the lowest way counts.
    Window {
        /// The number of bits of a bucket's number. A bank has no more buckets than the window has steps.
        bucket_bits: u32,
        /// The number of steps. It is more than 16, so that no key leaves while it is still on its way in.
        length: u64,
    },
    /// There is always room. Only the host has this.
    Growing,
}

impl TableKind {
    /// The number of bits of a bucket's number, if keys have buckets.
    pub fn bucket_bits(self) -> Option<u32> {
        match self {
            TableKind::Hashed { bucket_bits } | TableKind::Window { bucket_bits, .. } => Some(bucket_bits),
            TableKind::Direct | TableKind::Growing => None,
        }
    }

    /// Whether it is a window.
    pub fn is_window(self) -> bool {
        matches!(self, TableKind::Window { .. })
    }
}

/// What a hashed table does with a new key whose buckets are full.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhenFull {
    /// It stays as it is. The lookup's slot is anything.
    Refuse,
    /// The key takes the way that [`Lookup::victim`] names, which is the lookup's slot. Such a table has no `remove`.
    Replace,
}

/// A node that asks a table, with its operands by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lookup {
    /// The node. Its name is the port's, and its width is that of a slot.
    pub node: Node,
    /// The table.
    pub table: TableId,
    /// Whether to look.
    pub enable: Node,
    /// What is stored and compared. In a hashed table that may be only the part of a key that no bucket implies.
    pub key: Node,
    /// In a hashed table, the key's bucket in each bank.
    pub buckets: Option<[Node; BANKS as usize]>,
    /// In a hashed table, a word that tells keys apart by itself, as wide as a tag and a bucket together. Software may
    /// store it in place of the tag, which then need not be worked out.
    pub whole: Option<Node>,
    /// In a table that replaces, a bank (the top bit) and a way (the two below it).
    pub victim: Option<Node>,
}

/// The operands of a lookup that only a hashed table has.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// [`Lookup::buckets`].
    pub buckets: [Node; BANKS as usize],
    /// [`Lookup::whole`].
    pub whole: Node,
}

impl Lookup {
    pub(crate) fn new(node: Node, table: TableId, operands: &[Node]) -> Lookup {
        Lookup {
            node,
            table,
            enable: operands[0],
            key: operands[1],
            buckets: operands.get(2..4).map(|buckets| [buckets[0], buckets[1]]),
            whole: operands.get(4).copied(),
            victim: operands.get(5).copied(),
        }
    }
}

impl Table {
    /// The number of slots.
    pub fn slots(&self) -> u64 {
        match self.kind {
            TableKind::Direct => 1 << self.key_width,
            TableKind::Hashed { bucket_bits } => (BANKS * WAYS) << bucket_bits,
            TableKind::Window { length, .. } => length,
            TableKind::Growing => GROWING,
        }
    }

    /// The number of bits of a slot's number.
    pub fn slot_width(&self) -> u32 {
        bits_for(self.slots() - 1)
    }

    /// The number of bits that it holds.
    pub fn bits(&self) -> u64 {
        let occupancy = if self.remove.is_some() { WAYS } else { bits_for(WAYS).into() };
        match self.kind {
            TableKind::Direct => self.slots(),
            TableKind::Window { bucket_bits, length } => {
                let places = (BANKS * WINDOW_WAYS) << bucket_bits;
                places * u64::from(self.key_width + 1) + length * u64::from(bits_for(places))
            }
            _ => self.slots() * u64::from(self.key_width) + self.slots() / WAYS * occupancy,
        }
    }

    /// Its insertion and its removal, if it has them.
    pub fn changes(&self) -> impl Iterator<Item = Change> {
        self.insert.into_iter().chain(self.remove)
    }

    pub(crate) fn drivers_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        let changes = self.insert.iter_mut().chain(&mut self.remove);
        changes.flat_map(|change| [&mut change.lookup, &mut change.enable]).chain([&mut self.clear])
    }
}
