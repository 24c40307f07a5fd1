//! The circuit, and the questions that every pass asks of it.

use std::collections::BTreeSet;

use crate::external::Extern;
use crate::id::{AxisId, ExternId, MemoryId, Node, OutputId, PoolId, RegisterId, SectionId, State, TableId};
use crate::interface::{Enumeration, Flag, Input, Output, Role};
use crate::op::Op;
use crate::store::memory::{Memory, ReadPort, WritePort};
use crate::store::pool::{Axis, Pool};
use crate::store::register::Register;
use crate::store::table::{Lookup, Table};

/// A monitor.
#[derive(Clone, Debug, Default)]
pub struct Circuit {
    /// What identifies the spec: a digest of its source, and one of the library that it uses.
    pub identity: [u64; 2],
    /// The names that generated code gives to numbers.
    pub enumerations: Vec<Enumeration>,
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
    /// The black boxes. A device has none.
    pub externs: Vec<Extern>,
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
    /// Likewise, what happens on the host once a capture's power-up is over.
    pub on_power_up: Vec<(RegisterId, Node)>,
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
    /// What software needs to make it pending again.
    pub rearming: Rearming,
    /// What missed events do to it, besides [`Circuit::on_loss`].
    pub after_loss: AfterLoss,
}

/// What missed events do to a section.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AfterLoss {
    /// It gives no more verdicts. Even if it is re-armed, the shared state that it reads is not to be trusted.
    #[default]
    Stops,
    /// It goes on, and knows for itself what it can trust.
    GoesOn,
    /// Likewise, and its tables are emptied.
    EmptiesTables,
}

/// What software needs to make a property pending again. It keeps no node alive: one that is pruned becomes `None`.
#[derive(Clone, Debug, Default)]
pub struct Rearming {
    /// Over runs of several events: a run is open from before this event.
    pub in_run: Option<Node>,
    /// The event belongs to a run, unless every one does.
    pub run_step: Option<Node>,
    /// What it has stored stays true after its verdict.
    pub keeps_history: bool,
    /// Something happens that would make it incomplete if it were undecided.
    pub may_miss: Option<Node>,
}

impl Rearming {
    pub(crate) fn nodes_mut(&mut self) -> [&mut Option<Node>; 3] {
        [&mut self.in_run, &mut self.run_step, &mut self.may_miss]
    }
}

macro_rules! indexed_by {
    ($($id:ident => $field:ident: $item:ty,)*) => {$(
        impl std::ops::Index<$id> for Circuit {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }
    )*};
}

indexed_by! {
    Node => nodes: Operation,
    RegisterId => registers: Register,
    TableId => tables: Table,
    MemoryId => memories: Memory,
    PoolId => pools: Pool,
    ExternId => externs: Extern,
    AxisId => axes: Axis,
    SectionId => sections: Section,
    OutputId => outputs: Output,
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

    /// The axes that an operator varies over, with these operands.
    pub(crate) fn axes_of(&self, op: &Op, args: &[Node]) -> Vec<AxisId> {
        let mut axes: Vec<AxisId> = args.iter().flat_map(|&arg| self[arg].axes.iter().copied()).collect();
        match op {
            Op::Register(_, own) => axes.extend(own),
            Op::Read(_, own) => axes.extend(own),
            Op::Slot(own) | Op::Live(own) => axes.push(*own),
            Op::Any(folded) | Op::First(folded) | Op::Count(folded) => axes.retain(|axis| axis != folded),
            Op::Allocate(_) => axes.clear(),
            _ => {}
        }
        axes.sort();
        axes.dedup();
        axes
    }

    /// If a register only counts up from 0: whether it stops at its top.
    pub fn counts(&self, id: RegisterId) -> Option<bool> {
        let Register { next, width, .. } = self[id];
        let operand = |node: Node, op: Op| (self[node].op == op).then(|| self[node].args[0]);
        let is_own = |node: Node| self[node].op == Op::Register(id, Vec::new());
        let incremented = |sum: Node| {
            operand(sum, Op::Add).filter(|_| self.constant(self[sum].args[1]).is_some_and(|step| *step == 1u32.into()))
        };
        let saturates = match self[next].args[..] {
            [carry, kept, low] if self[next].op == Op::Mux && is_own(kept) => {
                let sum = operand(carry, Op::Slice(width)).filter(|&sum| operand(low, Op::Slice(0)) == Some(sum));
                sum.and_then(|sum| operand(incremented(sum)?, Op::ZeroExtend)).is_some_and(is_own)
            }
            _ => false,
        };
        (self[id].start.bits() == 0 && (saturates || incremented(next).is_some_and(is_own))).then_some(saturates)
    }

    /// The register that enables this one, if that is a bit which is its own enable. Only missed events can set it.
    pub fn waker(&self, id: RegisterId) -> Option<RegisterId> {
        let Op::Register(waker, _) = self[self[id].enable].op else { return None };
        (self[waker].start.bits() == 0 && self[self[waker].enable].op == self[self[id].enable].op).then_some(waker)
    }

    /// Whether a register stands still until events are missed. Hardware misses none.
    pub fn is_dormant(&self, id: RegisterId) -> bool {
        self[id].axes.is_empty() && self.waker(id).is_some()
    }

    /// The tables that are emptied when events were missed.
    pub fn emptied_on_loss(&self) -> impl Iterator<Item = TableId> {
        (0..self.tables.len()).map(TableId).filter(|&id| self[self[id].section].after_loss == AfterLoss::EmptiesTables)
    }

    /// Every assignment that is not made by an event.
    pub fn interruptions(&self) -> impl Iterator<Item = &(RegisterId, Node)> {
        self.on_loss.iter().chain(&self.on_restart).chain(&self.on_power_up)
    }

    /// For each register, the values that those give it.
    pub(crate) fn interrupting_values(&self) -> Vec<Vec<Node>> {
        let mut values = vec![Vec::new(); self.registers.len()];
        self.interruptions().for_each(|&(register, value)| values[register.0].push(value));
        values
    }

    /// The lists of the assignments.
    pub(crate) fn interruptions_mut(&mut self) -> [&mut Vec<(RegisterId, Node)>; 3] {
        [&mut self.on_loss, &mut self.on_restart, &mut self.on_power_up]
    }

    /// Every mention of a node, but those by other nodes.
    pub(crate) fn references_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        let interruptions = self.on_loss.iter_mut().chain(&mut self.on_restart).chain(&mut self.on_power_up);
        self.registers
            .iter_mut()
            .flat_map(Register::drivers_mut)
            .chain(self.memories.iter_mut().flat_map(Memory::drivers_mut))
            .chain(self.tables.iter_mut().flat_map(Table::drivers_mut))
            .chain(self.pools.iter_mut().map(|pool| &mut pool.allocate))
            .chain(self.externs.iter_mut().flat_map(|external| &mut external.drivers))
            .chain(interruptions.map(|(_, value)| value))
            .chain(self.parts.iter_mut().flatten())
            .chain(self.sections.iter_mut().flat_map(|section| section.rearming.nodes_mut()).flatten())
    }

    /// The state that a node reads.
    pub fn state_of(&self, node: Node) -> Option<State> {
        match self[node].op {
            Op::Register(register, _) => Some(State::Register(register)),
            Op::Read(memory, _) | Op::ReadThrough(memory) => Some(State::Memory(memory)),
            Op::Lookup(table) => Some(State::Table(table)),
            Op::Allocate(pool) => Some(State::Pool(pool)),
            Op::Live(axis) => Some(State::Pool(self[axis].pool)),
            _ => None,
        }
    }

    /// A node as a table's lookup port, if it is one.
    pub fn lookup(&self, node: Node) -> Option<Lookup> {
        let Op::Lookup(table) = self[node].op else { return None };
        Some(Lookup::new(node, table, &self[node].args))
    }

    /// The lookup ports of each table.
    pub fn lookups(&self) -> Vec<Vec<Lookup>> {
        let mut ports = vec![Vec::new(); self.tables.len()];
        self.all_nodes().filter_map(|node| self.lookup(node)).for_each(|lookup| ports[lookup.table.0].push(lookup));
        ports
    }

    /// The read ports of each memory.
    pub fn read_ports(&self) -> Vec<Vec<ReadPort>> {
        let mut ports = vec![Vec::new(); self.memories.len()];
        for node in self.all_nodes() {
            if let Some(State::Memory(memory)) = self.state_of(node) {
                let sees_write = matches!(self[node].op, Op::ReadThrough(_));
                ports[memory.0].push(ReadPort { node, address: self[node].args[0], sees_write });
            }
        }
        ports
    }

    /// Every piece of state.
    pub fn all_state(&self) -> impl Iterator<Item = State> + use<> {
        (0..self.registers.len())
            .map(|index| State::Register(RegisterId(index)))
            .chain((0..self.tables.len()).map(|index| State::Table(TableId(index))))
            .chain((0..self.memories.len()).map(|index| State::Memory(MemoryId(index))))
            .chain((0..self.pools.len()).map(|index| State::Pool(PoolId(index))))
    }

    /// The name of a piece of state, and its section.
    pub fn label(&self, state: State) -> (&str, SectionId) {
        match state {
            State::Register(id) => (&self[id].name, self[id].section),
            State::Table(id) => (&self[id].name, self[id].section),
            State::Memory(id) => (&self[id].name, self[id].section),
            State::Pool(id) => (&self[id].name, self[id].section),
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
            State::Table(id) => {
                self[id].changes().flat_map(|change| [change.lookup, change.enable]).chain([self[id].clear]).collect()
            }
            State::Memory(id) => {
                let WritePort { enable, address, value } = self[id].write;
                [enable, address, value].into_iter().chain(self[id].axis.iter().map(allocation)).collect()
            }
            State::Pool(id) => vec![self[id].allocate],
        }
    }

    /// The number of bits that a piece of state holds.
    pub fn bits(&self, state: State) -> u64 {
        match state {
            State::Register(id) => self.extent(&self[id].axes).saturating_mul(self[id].width.into()),
            State::Table(id) => self[id].bits(),
            State::Memory(id) => {
                self.extent(self[id].axis.as_slice()).saturating_mul(self[id].depth * u64::from(self[id].width))
            }
            State::Pool(id) => self[id].slots,
        }
    }

    /// For each node, the one section whose state it drives; the shared section if there are several.
    /// A node that only an interruption needs has none.
    pub fn owners(&self) -> Vec<Option<SectionId>> {
        let mut owners: Vec<Option<SectionId>> = vec![None; self.nodes.len()];
        let claim = |owner: &mut Option<SectionId>, section: SectionId| {
            *owner = Some(if owner.is_none_or(|owner| owner == section) { section } else { SectionId::SHARED });
        };
        for state in self.all_state() {
            for driver in self.drivers(state) {
                claim(&mut owners[driver.0], self.label(state).1);
            }
        }
        for external in &self.externs {
            external.drivers.iter().for_each(|driver| claim(&mut owners[driver.0], external.section));
        }
        for node in self.all_nodes().rev() {
            if let Op::Extern(id) = self[node].op {
                claim(&mut owners[node.0], self[id].section);
            }
            if let Some(section) = owners[node.0] {
                self[node].args.iter().for_each(|arg| claim(&mut owners[arg.0], section));
            }
        }
        owners
    }

    /// For each node, how many times a step reads it.
    pub fn readers(&self) -> Vec<usize> {
        let owners = self.owners();
        let mut readers = vec![0; self.nodes.len()];
        let operands =
            self.all_nodes().filter(|node| owners[node.0].is_some()).flat_map(|node| self[node].args.clone());
        let drivers = self.all_state().flat_map(|state| self.drivers(state));
        let external = self.externs.iter().flat_map(|external| external.drivers.iter().copied());
        operands.chain(drivers).chain(external).for_each(|node| readers[node.0] += 1);
        readers
    }

    /// The nodes that a loop over `axis` evaluates to get `roots`, inside loops over `outer`; operands first.
    pub fn loop_body(&self, roots: &[Node], outer: &[AxisId], axis: AxisId) -> Vec<Node> {
        let mut nodes = self.cone(roots, |node| !self[node].axes.iter().all(|own| outer.contains(own)));
        nodes.retain(|&node| self[node].axes.iter().all(|own| *own == axis || outer.contains(own)));
        nodes
    }

    /// `roots` and what they are computed from at this event, as far as `within` holds; operands first.
    pub fn cone(&self, roots: &[Node], within: impl Fn(Node) -> bool) -> Vec<Node> {
        let mut seen = BTreeSet::new();
        let mut open = roots.to_vec();
        while let Some(node) = open.pop() {
            if within(node) && seen.insert(node) {
                open.extend(&self[node].args);
            }
        }
        seen.into_iter().collect()
    }

    /// The registers of a section that change, in groups that share their axes and their enable.
    pub fn update_groups(&self, registers: impl IntoIterator<Item = RegisterId>) -> Vec<Vec<RegisterId>> {
        let mut groups: indexmap::IndexMap<(&[AxisId], Node), Vec<RegisterId>> = indexmap::IndexMap::new();
        for id in registers {
            if self.constant(self[id].enable).is_none_or(|enable| enable.bit(0)) {
                groups.entry((&self[id].axes, self[id].enable)).or_default().push(id);
            }
        }
        groups.into_values().collect()
    }
}
