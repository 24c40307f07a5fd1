//! The circuit that every property is lowered to, and all that the simulator and the back ends know.
//!
//! A circuit is untimed: it takes one step for each event, and every read sees the state from before the step. It is a
//! graph of operations on unsigned words around four kinds of state: [`Register`], [`Table`], [`Memory`] and [`Pool`].
//! The host has a fifth, the [`Archive`].

mod builder;
mod excerpt;
mod idle;
mod naming;
mod op;
mod print;
mod prune;
mod scope;
mod simplify;
mod split;
mod state;

pub use builder::Builder;
pub use naming::{legal, node_names};
pub use op::{Op, Port, ones};
pub use prune::Needed;
pub use split::{Link, Site, Split};
pub use state::*;

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident => $field:ident: $item:ty,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub usize);

        impl std::ops::Index<$id> for Circuit {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }
    )*};
}

ids! {
    /// A node. Operands have smaller ids than what uses them.
    Node => nodes: Operation,
    /// A register.
    RegisterId => registers: Register,
    /// A table.
    TableId => tables: Table,
    /// A memory.
    MemoryId => memories: Memory,
    /// A pool.
    PoolId => pools: Pool,
    /// An archive.
    ArchiveId => archives: Archive,
    /// An axis. Where folds nest, the outer axis has the smaller id.
    AxisId => axes: Axis,
    /// A section.
    SectionId => sections: Section,
    /// An output.
    OutputId => outputs: Output,
}

/// A monitor.
#[derive(Clone, Debug, Default)]
pub struct Circuit {
    /// What each event brings.
    pub inputs: Vec<Input>,
    /// The operations, operands first.
    pub nodes: Vec<Operation>,
    /// The registers.
    pub registers: Vec<Register>,
    /// The tables.
    pub tables: Vec<Table>,
    /// The memories.
    pub memories: Vec<Memory>,
    /// The pools.
    pub pools: Vec<Pool>,
    /// The archives.
    pub archives: Vec<Archive>,
    /// Groups of nodes that carry one result together. A monitor that is split computes each group in one place.
    pub parts: Vec<Vec<Node>>,
    /// The ways to range over a pool's slots.
    pub axes: Vec<Axis>,
    /// The parts of the monitor. The first is [`SectionId::SHARED`].
    pub sections: Vec<Section>,
    /// The registers that can be read from outside.
    pub outputs: Vec<Output>,
    /// What happens when events were missed. The values depend on registers alone, and are all read before any is set.
    pub on_loss: Vec<(RegisterId, Node)>,
    /// Likewise, what happens between two captures on the host.
    pub on_restart: Vec<(RegisterId, Node)>,
}

/// A value that each event brings.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its name.
    pub name: String,
    /// Its number of bits.
    pub width: u32,
    /// Whether people read it in two's complement.
    pub signed: bool,
}

/// What a node computes.
#[derive(Clone, Debug)]
pub struct Operation {
    /// The operator.
    pub op: Op,
    /// Its operands.
    pub args: Vec<Node>,
    /// The number of bits of the result.
    pub width: u32,
    /// The axes that the result varies over, in order.
    pub axes: Vec<AxisId>,
    /// What generated code should call it.
    pub name: Option<String>,
}

/// A part of the monitor whose state no other part reads, unless it is the shared one.
#[derive(Clone, Debug, Default)]
pub struct Section {
    /// The prefix of the names in it.
    pub name: String,
    /// The lines that generated code puts above it.
    pub comment: Vec<String>,
    /// Outputs of one bit. Once one of them is set, no output of the section changes, and software may skip it.
    pub settled_by: Vec<OutputId>,
}

impl SectionId {
    /// The section that all others may read.
    pub const SHARED: SectionId = SectionId(0);
}

/// A register that can be read from outside.
#[derive(Clone, Debug)]
pub struct Output {
    /// The register, whose name the output has.
    pub register: RegisterId,
    /// What it is for.
    pub role: Role,
}

/// What an output is for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is this bit of one of the three masks.
    Flag(Flag, usize),
    /// It explains the flags, and must cost nothing unless somebody reads it.
    Detail {
        /// What it holds.
        comment: String,
        /// Whether people read it in two's complement.
        signed: bool,
    },
}

/// The three masks, each with a bit for each property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    /// The property is violated.
    Violated,
    /// The property is satisfied.
    Satisfied,
    /// A verdict may have been missed.
    Incomplete,
}

impl Flag {
    /// All three, in the order of the ports.
    pub const ALL: [Flag; 3] = [Flag::Violated, Flag::Satisfied, Flag::Incomplete];

    /// The name of the port and of the field.
    pub fn name(self) -> &'static str {
        match self {
            Flag::Violated => "violated",
            Flag::Satisfied => "satisfied",
            Flag::Incomplete => "incomplete",
        }
    }
}

impl Circuit {
    /// Every node, operands first.
    pub fn all_nodes(&self) -> impl DoubleEndedIterator<Item = Node> + use<> {
        (0..self.nodes.len()).map(Node)
    }

    /// The number of bits in each mask. Every property has an `incomplete` flag.
    pub fn property_count(&self) -> usize {
        self.outputs.iter().filter(|output| matches!(output.role, Role::Flag(Flag::Incomplete, _))).count()
    }

    /// The register behind one bit of a mask, unless that bit is never set.
    pub fn flag(&self, flag: Flag, property: usize) -> Option<RegisterId> {
        self.outputs.iter().find(|output| output.role == Role::Flag(flag, property)).map(|output| output.register)
    }

    /// The outputs that are not flags: each register, its comment, and whether it is signed.
    pub fn details(&self) -> impl Iterator<Item = (RegisterId, &str, bool)> {
        self.outputs.iter().filter_map(|output| match &output.role {
            Role::Detail { comment, signed } => Some((output.register, comment.as_str(), *signed)),
            Role::Flag(..) => None,
        })
    }

    /// How many slots, or tuples of slots, these axes span.
    pub fn extent(&self, axes: &[AxisId]) -> u64 {
        axes.iter().fold(1, |count: u64, &axis| count.saturating_mul(self[self[axis].pool].slots))
    }

    /// The value of a constant node.
    pub fn constant(&self, node: Node) -> Option<&num_bigint::BigUint> {
        match &self[node].op {
            Op::Const(value) => Some(value),
            _ => None,
        }
    }
}

/// The number of bits, at least one, that can count from 0 to `greatest`.
pub fn bits_for(greatest: u64) -> u32 {
    (u64::BITS - greatest.leading_zeros()).max(1)
}
