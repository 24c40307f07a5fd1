//! The kinds of state.

use num_bigint::BigUint;

use crate::*;

/// The number of slots of a store that grows as needed. Only the host has such stores.
pub const GROWING: u64 = 1 << 32;

/// A word that is kept from one event to the next: one, or one for each tuple of live slots.
#[derive(Clone, Debug)]
pub struct Register {
    /// Its name.
    pub name: String,
    /// Whose it is.
    pub section: SectionId,
    /// Its number of bits.
    pub width: u32,
    /// The axes that it ranges over. If there are any it has no start value, and must be set before it is needed.
    pub axes: Vec<AxisId>,
    /// Its value before the first event.
    pub start: BigUint,
    /// Whether it takes `next`. This varies over no axis.
    pub enable: Node,
    /// Its value for the following event. Of other slots it may read only state that has fewer axes.
    pub next: Node,
    /// If it is a field of a pool: for each request, the value that the new slot starts with. For a request that
    /// each slot makes, that may vary over the slots.
    pub on_allocate: Vec<Node>,
}

/// A set of keys that gives each key a slot, at which memories keep what belongs to it. Keys leave only all at once.
#[derive(Clone, Debug)]
pub struct Table {
    /// Its name.
    pub name: String,
    /// Whose it is.
    pub section: SectionId,
    /// The number of bits of a key.
    pub key_width: u32,
    /// How a key finds its slot.
    pub kind: TableKind,
    /// Whether to forget every key at the end of this event.
    pub clear: Node,
    /// Whether it also does so between two captures on the host.
    pub restarts: bool,
}

/// How a key finds its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableKind {
    /// The key is the slot.
    Direct,
    /// Two banks of buckets with [`WAYS`] keys each. A new key goes to the emptier of its two buckets, or on a tie to
    /// the first bank's. The slot is the bank, the bucket and the way, in that order. Equal keys must come with equal
    /// buckets, and no bucket may depend on the table's own answers.
    Hashed {
        /// The number of bits of a bucket's number.
        bucket_bits: u32,
    },
    /// Keys get the slots 0, 1, 2 and so on, without end.
    Growing,
}

/// The number of keys in a bucket.
pub const WAYS: u64 = 4;

impl Table {
    /// The number of slots.
    pub fn slots(&self) -> u64 {
        match self.kind {
            TableKind::Direct => 1 << self.key_width,
            TableKind::Hashed { bucket_bits } => (2 * WAYS) << bucket_bits,
            TableKind::Growing => GROWING,
        }
    }
}

/// Cells of which one is read, and perhaps written, at each event. A cell that was never written holds anything, and
/// the address may not depend on what the memory holds.
#[derive(Clone, Debug)]
pub struct Memory {
    /// Its name.
    pub name: String,
    /// Whose it is.
    pub section: SectionId,
    /// The number of bits of a cell.
    pub width: u32,
    /// The number of cells.
    pub depth: u64,
    /// If set, each slot of this axis's pool has its own cells, and a slot is also written when it is allocated.
    pub axis: Option<AxisId>,
    /// The cell. This varies over no axis.
    pub address: Node,
    /// Whether the cell takes `value`.
    pub write: Node,
    /// What is written. This varies over no axis.
    pub value: Node,
}

/// An allocator of slots. At each event it drops first; then the requests take the lowest free slots, in order.
#[derive(Clone, Debug)]
pub struct Pool {
    /// Its name.
    pub name: String,
    /// Whose it is.
    pub section: SectionId,
    /// The number of slots.
    pub slots: u64,
    /// The axis that its fields range over.
    pub axis: AxisId,
    /// Its [`Op::Allocate`].
    pub allocate: Node,
    /// Which slots can matter at an event. Only the host has this.
    pub index: Option<Index>,
}

/// A promise about a pool: a slot that is not singled out is kept, may be left as it is, and adds nothing to any fold.
/// Nothing here depends on a fold.
#[derive(Clone, Debug)]
pub struct Index {
    /// Every slot is singled out.
    pub everywhere: Node,
    /// The other ways to be.
    pub watches: Vec<Watch>,
}

/// If `when` is set, the slots in which `field` is `value` are singled out.
#[derive(Clone, Debug, PartialEq)]
pub struct Watch {
    /// The node that reads a register of the pool.
    pub field: Node,
    /// Whether this counts.
    pub when: Node,
    /// What is looked for.
    pub value: Node,
}

/// Whole runs, each of which is compared with the open one by a deterministic automaton. Only the host has this.
#[derive(Clone, Debug)]
pub struct Archive {
    /// Its name.
    pub name: String,
    /// Whose it is.
    pub section: SectionId,
    /// Whether to forget every run at the end of this event.
    pub clear: Node,
    /// Pure logic, whose inputs are the words of a stored event and of the open run's at the same position.
    pub guards: Circuit,
    /// The edges of the automaton, which starts in state 0.
    pub edges: Vec<PairEdge>,
    /// The number of low bits of a word that are values. The bits above are clear unless one of those is unknown.
    pub value_bits: u32,
    /// With this many runs, they are turned into a constraint.
    pub patience: usize,
}

/// An edge of an archive's automaton.
#[derive(Clone, Copy, Debug)]
pub struct PairEdge {
    /// Its source.
    pub from: usize,
    /// Its target, unless it is a clash.
    pub to: Option<usize>,
    /// The node of the guards that says that it is taken.
    pub taken: Node,
    /// The one that says that this is not known.
    pub unsure: Node,
}

impl Index {
    /// Every node in it.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        self.watches.iter().flat_map(|watch| [watch.field, watch.when, watch.value]).chain([self.everywhere])
    }
}

/// A variable that stands for each live slot of a pool in turn.
#[derive(Clone, Debug)]
pub struct Axis {
    /// The pool.
    pub pool: PoolId,
}

/// Any piece of state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum State {
    /// A register.
    Register(RegisterId),
    /// A table.
    Table(TableId),
    /// A memory.
    Memory(MemoryId),
    /// A pool.
    Pool(PoolId),
    /// An archive.
    Archive(ArchiveId),
}

impl Circuit {
    /// Every piece of state.
    pub fn all_state(&self) -> impl Iterator<Item = State> + use<> {
        (0..self.registers.len())
            .map(|index| State::Register(RegisterId(index)))
            .chain((0..self.tables.len()).map(|index| State::Table(TableId(index))))
            .chain((0..self.memories.len()).map(|index| State::Memory(MemoryId(index))))
            .chain((0..self.pools.len()).map(|index| State::Pool(PoolId(index))))
            .chain((0..self.archives.len()).map(|index| State::Archive(ArchiveId(index))))
    }

    /// The name of a piece of state, and its section.
    pub fn label(&self, state: State) -> (&str, SectionId) {
        match state {
            State::Register(id) => (&self[id].name, self[id].section),
            State::Table(id) => (&self[id].name, self[id].section),
            State::Memory(id) => (&self[id].name, self[id].section),
            State::Pool(id) => (&self[id].name, self[id].section),
            State::Archive(id) => (&self[id].name, self[id].section),
        }
    }

    /// The nodes that decide the next value of a piece of state.
    pub fn drivers(&self, state: State) -> Vec<Node> {
        let allocation = |axis: &AxisId| self[self[*axis].pool].allocate;
        match state {
            State::Register(id) => {
                let Register { enable, next, on_allocate, axes, .. } = &self[id];
                let allocated = axes.first().filter(|_| !on_allocate.is_empty()).map(allocation);
                [*enable, *next].into_iter().chain(on_allocate.iter().copied()).chain(allocated).collect()
            }
            State::Table(id) => vec![self[id].clear],
            State::Memory(id) => {
                [self[id].write, self[id].value].into_iter().chain(self[id].axis.iter().map(allocation)).collect()
            }
            State::Pool(id) => self[id].index.iter().flat_map(Index::nodes).chain([self[id].allocate]).collect(),
            State::Archive(id) => vec![self[id].clear],
        }
    }

    /// The number of bits that a piece of state holds.
    pub fn bits(&self, state: State) -> u64 {
        match state {
            State::Register(id) => self.extent(&self[id].axes).saturating_mul(self[id].width.into()),
            State::Table(id) => match (&self[id], self[id].kind) {
                (table, TableKind::Direct) => table.slots(),
                (table, _) => {
                    table.slots() * u64::from(table.key_width) + table.slots() / WAYS * u64::from(bits_for(WAYS))
                }
            },
            State::Memory(id) => {
                self.extent(self[id].axis.as_slice()).saturating_mul(self[id].depth * u64::from(self[id].width))
            }
            State::Pool(id) => self[id].slots,
            State::Archive(_) => GROWING,
        }
    }
}
