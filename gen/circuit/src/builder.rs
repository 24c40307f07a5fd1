//! Building a circuit. Equal nodes are built once, and simplified as they are built.

use std::any::Any;
use std::hash::BuildHasher;
use std::ops::Deref;
use std::sync::Arc;

use hashbrown::HashTable;
use num_bigint::BigUint;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::circuit::{Circuit, Operation, Section};
use crate::external::Extern;
use crate::id::{AxisId, ExternId, MemoryId, Node, OutputId, PoolId, RegisterId, SectionId, State, TableId};
use crate::interface::{Enumeration, Input, Output, Role};
use crate::op::{Op, Port};
use crate::prune::prune;
use crate::store::memory::{Memory, WritePort};
use crate::store::pool::{Axis, Pool};
use crate::store::register::Register;
use crate::store::table::{BANKS, Change, Placement, Table, TableKind, WAYS, WhenFull};
use crate::width::{bits_for, ones};

/// What a table's lookup port answers.
#[derive(Clone, Copy, Debug)]
pub struct Answer {
    /// The port.
    pub lookup: Node,
    /// It looked, and the table holds the key.
    pub found: Node,
    /// It looked, and the table neither holds the key nor has a vacant slot for it.
    pub full: Node,
    /// Where the key is, or where an insertion would put it.
    pub slot: Node,
}

/// A circuit under construction.
pub struct Builder {
    circuit: Circuit,
    /// The nodes, each with the hash of its operator, operands and width.
    built: HashTable<(u64, Node)>,
    section: SectionId,
    /// For each table that replaces, what names the next victim.
    victims: FxHashMap<TableId, Node>,
}

impl Deref for Builder {
    type Target = Circuit;

    fn deref(&self) -> &Circuit {
        &self.circuit
    }
}

impl Default for Builder {
    fn default() -> Self {
        Builder::from(Circuit { sections: vec![Section::default()], ..Circuit::default() })
    }
}

impl From<Circuit> for Builder {
    /// Builds on from a circuit. No new node is merged with one that is already there.
    fn from(circuit: Circuit) -> Self {
        Self { circuit, built: HashTable::new(), section: SectionId::SHARED, victims: FxHashMap::default() }
    }
}

impl Builder {
    /// The circuit, without what no output needs.
    pub fn finish(self) -> Circuit {
        prune(self.circuit, |_| true)
    }

    /// The nodes alone.
    pub(crate) fn into_nodes(self) -> Vec<Operation> {
        self.circuit.nodes
    }

    /// Says which spec this is.
    pub fn identify(&mut self, identity: [u64; 2]) {
        self.circuit.identity = identity;
    }

    /// Gives names to the numbers of some inputs and registers.
    pub fn enumerate(&mut self, enumeration: Enumeration) {
        self.circuit.enumerations.push(enumeration);
    }

    /// A new section.
    pub fn section(&mut self, name: &str) -> SectionId {
        self.circuit.sections.push(Section { name: name.to_owned(), ..Section::default() });
        SectionId(self.sections.len() - 1)
    }

    /// Puts the state that is built from now on into `section`, and returns the section that was current.
    pub fn enter(&mut self, section: SectionId) -> SectionId {
        std::mem::replace(&mut self.section, section)
    }

    /// A section, to comment on it or to say what settles it.
    pub fn section_mut(&mut self, section: SectionId) -> &mut Section {
        &mut self.circuit.sections[section.0]
    }

    fn qualified(&self, name: &str) -> String {
        match self[self.section].name.as_str() {
            "" => name.to_owned(),
            section => format!("{section}_{name}"),
        }
    }

    /// Names a node within the current section, unless it has a name.
    pub fn name(&mut self, node: Node, name: &str) -> Node {
        self.name_exactly(node, &self.qualified(name));
        node
    }

    pub(crate) fn name_exactly(&mut self, node: Node, name: &str) {
        if !self[node].args.is_empty() {
            self.circuit.nodes[node.0].name.get_or_insert_with(|| name.to_owned());
        }
    }

    /// The number of bits of a node.
    pub fn width(&self, node: Node) -> u32 {
        self[node].width
    }

    /// A node as it is given, with no simplification.
    pub(crate) fn node(&mut self, op: Op, args: &[Node], width: u32) -> Node {
        let hash = FxBuildHasher.hash_one((&op, args, width));
        let is_equal = |other: &Operation| other.op == op && other.args == args && other.width == width;
        if let Some(&(_, node)) = self.built.find(hash, |&(other, node)| other == hash && is_equal(&self[node])) {
            return node;
        }
        let axes = self.axes_of(&op, args);
        let node = Node(self.nodes.len());
        self.circuit.nodes.push(Operation { op, args: args.to_vec(), width, axes, name: None });
        self.built.insert_unique(hash, (hash, node), |&(hash, _)| hash);
        node
    }

    /// A constant, cut to `width` bits.
    pub fn word(&mut self, width: u32, value: impl Into<BigUint>) -> Node {
        let value: BigUint = value.into();
        self.node(Op::Const(if value.bits() > width.into() { value & ones(width) } else { value }), &[], width)
    }

    /// A constant bit.
    pub fn bit(&mut self, value: bool) -> Node {
        self.word(1, value)
    }

    /// A new input.
    pub fn input(&mut self, input: Input) -> Node {
        let width = input.width;
        self.circuit.inputs.push(input);
        self.node(Op::Input(self.inputs.len() - 1), &[], width)
    }

    /// A new register that keeps its value until it is driven, and the node that reads it.
    pub fn register(
        &mut self,
        name: &str,
        width: u32,
        start: impl Into<BigUint>,
        axes: &[AxisId],
    ) -> (RegisterId, Node) {
        let id = RegisterId(self.registers.len());
        let enable = self.bit(false);
        let next = self.word(width, 0u32);
        let name = self.qualified(name);
        let section = self.section;
        let start = start.into();
        let register =
            Register { name, section, width, axes: axes.to_vec(), start, enable, next, on_allocate: Vec::new() };
        self.circuit.registers.push(register);
        (id, self.read_register(id, axes))
    }

    /// A register in the slots that `axes` stand for.
    pub fn read_register(&mut self, register: RegisterId, axes: &[AxisId]) -> Node {
        self.node(Op::Register(register, axes.to_vec()), &[], self[register].width)
    }

    /// Gives a register the value `next` at each event where `enable` is set.
    pub fn drive(&mut self, register: RegisterId, enable: Node, next: Node) {
        assert!(self[enable].axes.is_empty() && self.width(next) == self[register].width);
        assert!(self[next].axes.iter().all(|axis| self[register].axes.contains(axis)));
        let stays = self[next].op == Op::Register(register, self[register].axes.clone());
        let enable = if stays { self.bit(false) } else { enable };
        // What is never stored must not keep its sources alive.
        let next = if self.is_zero(enable) { self.word(self.width(next), 0u32) } else { next };
        let register = &mut self.circuit.registers[register.0];
        (register.enable, register.next) = (enable, next);
    }

    /// Makes a register a field of its pool, with its value in the new slot of each request.
    pub fn on_allocate(&mut self, register: RegisterId, values: Vec<Node>) {
        assert!(values.iter().all(|&value| self.width(value) == self[register].width));
        self.circuit.registers[register.0].on_allocate = values;
    }

    /// Sets a register when events were missed.
    pub fn on_loss(&mut self, register: RegisterId, value: Node) {
        self.circuit.on_loss.push((register, value));
    }

    /// Sets a register between two captures.
    pub fn on_restart(&mut self, register: RegisterId, value: Node) {
        self.circuit.on_restart.push((register, value));
    }

    /// Sets a register once a capture's power-up is over.
    pub fn on_power_up(&mut self, register: RegisterId, value: Node) {
        self.circuit.on_power_up.push((register, value));
    }

    /// Lets a register be read from outside.
    pub fn output(&mut self, register: RegisterId, role: Role) -> OutputId {
        self.circuit.outputs.push(Output { register, role });
        OutputId(self.outputs.len() - 1)
    }

    /// A new table with no port yet. It refuses when it is full.
    pub fn add_table(&mut self, name: &str, key_width: u32, kind: TableKind) -> TableId {
        let table = Table {
            name: self.qualified(name),
            section: self.section,
            key_width,
            kind,
            when_full: WhenFull::Refuse,
            insert: None,
            remove: None,
            clear: self.bit(false),
            restarts: false,
        };
        self.circuit.tables.push(table);
        TableId(self.tables.len() - 1)
    }

    /// Makes a hashed table with no port yet replace when it is full. The low bits of `turn` pick the victim.
    pub fn replace_when_full(&mut self, table: TableId, turn: Node) {
        let victim = self.resize(turn, (BANKS * WAYS).ilog2());
        self.victims.insert(table, victim);
        self.circuit.tables[table.0].when_full = WhenFull::Replace;
    }

    /// A lookup port. Only a hashed table has a `placement`.
    pub fn look_up(
        &mut self,
        table: TableId,
        name: &str,
        enable: Node,
        key: Node,
        placement: Option<Placement>,
    ) -> Answer {
        let place = placement
            .into_iter()
            .flat_map(|it| it.buckets.into_iter().chain([it.whole]))
            .chain(self.victims.get(&table).copied());
        let operands: Vec<Node> = [enable, key].into_iter().chain(place).collect();
        let lookup = self.node(Op::Lookup(table), &operands, self[table].slot_width());
        self.name(lookup, name);
        let [found, full, slot] = [Port::Found, Port::Full, Port::Slot].map(|port| self.answer(lookup, port, 0));
        Answer { lookup, found, full, slot }
    }

    fn change(&mut self, port: Answer, enable: Node) -> (&mut Table, Option<Change>) {
        let table = self.lookup(port.lookup).expect("an answer comes from a lookup").table;
        let change = (!self.is_zero(enable)).then_some(Change { lookup: port.lookup, enable });
        (&mut self.circuit.tables[table.0], change)
    }

    /// Adds the key of a port at each event where `enable` is set, which it may be only if the port looks.
    pub fn insert(&mut self, port: Answer, enable: Node) {
        let (table, change) = self.change(port, enable);
        table.insert = change;
    }

    /// Likewise takes it out.
    pub fn remove(&mut self, port: Answer, enable: Node) {
        let (table, change) = self.change(port, enable);
        table.remove = change;
    }

    /// Empties a table at each event where `clear` is set, and if it `restarts` between two captures too.
    pub fn clear_table(&mut self, table: TableId, clear: Node, restarts: bool) {
        let table = &mut self.circuit.tables[table.0];
        table.clear = clear;
        table.restarts = restarts;
    }

    /// One answer of a lookup, or of a pool's allocation to one request.
    pub fn answer(&mut self, access: Node, port: Port, request: usize) -> Node {
        let lookup = self.lookup(access).map(|lookup| (self[lookup.table].kind, lookup.key));
        match (port, lookup) {
            (Port::Slot, Some((TableKind::Direct, key))) => key,
            (Port::Full, Some((TableKind::Direct | TableKind::Growing, _))) => self.bit(false),
            (Port::Slot, _) => self.node(Op::Port(port, request), &[access], self.width(access)),
            _ => self.node(Op::Port(port, request), &[access], 1),
        }
    }

    /// A new memory that nothing reads or writes yet.
    pub fn add_memory(&mut self, name: &str, width: u32, depth: u64) -> MemoryId {
        let depth = depth.max(2);
        let write = WritePort {
            enable: self.bit(false),
            address: self.word(bits_for(depth - 1), 0u32),
            value: self.word(width, 0u32),
        };
        let name = self.qualified(name);
        self.circuit.memories.push(Memory { name, section: self.section, width, depth, axis: None, write });
        MemoryId(self.memories.len() - 1)
    }

    /// Gives the cell at `address` the `value` at each event where `enable` is set.
    pub fn write_at(&mut self, memory: MemoryId, enable: Node, address: Node, value: Node) {
        let address = self.resize(address, self[memory].address_width());
        self.circuit.memories[memory.0].write = WritePort { enable, address, value };
    }

    /// The cell at `address`, from before the event.
    pub fn read_at(&mut self, memory: MemoryId, address: Node) -> Node {
        let address = self.resize(address, self[memory].address_width());
        self.node(Op::Read(memory, None), &[address], self[memory].width)
    }

    /// The cell at `address` after this event's write, which must have been given.
    pub fn read_through(&mut self, memory: MemoryId, address: Node) -> Node {
        let address = self.resize(address, self[memory].address_width());
        let write = self[memory].write;
        self.node(Op::ReadThrough(memory), &[address, write.enable, write.address, write.value], self[memory].width)
    }

    /// A new memory that is read and written at one `address`, and the node that reads it.
    pub fn memory(
        &mut self,
        name: &str,
        width: u32,
        depth: u64,
        address: Node,
        axis: Option<AxisId>,
    ) -> (MemoryId, Node) {
        let id = self.add_memory(name, width, depth);
        self.circuit.memories[id.0].axis = axis;
        self.write_at(id, self[id].write.enable, address, self[id].write.value);
        (id, self.read_memory(id, axis))
    }

    /// The cell of such a memory, in the slot that `axis` stands for.
    pub fn read_memory(&mut self, memory: MemoryId, axis: Option<AxisId>) -> Node {
        self.node(Op::Read(memory, axis), &[self[memory].write.address], self[memory].width)
    }

    /// Gives that cell `value` at each event where `enable` is set.
    pub fn write(&mut self, memory: MemoryId, enable: Node, value: Node) {
        self.write_at(memory, enable, self[memory].write.address, value);
    }

    /// A new pool, and `axes` axes over it. Its fields range over the first.
    pub fn pool(&mut self, name: &str, slots: u64, axes: usize) -> (PoolId, Vec<AxisId>) {
        let pool = PoolId(self.pools.len());
        let first = self.axes.len();
        let name = self.qualified(name);
        let section = self.section;
        let allocate = self.bit(false);
        self.circuit.pools.push(Pool { name, section, slots, axis: AxisId(first), allocate });
        self.circuit.axes.extend((0..axes).map(|_| Axis { pool }));
        (pool, (first..first + axes).map(AxisId).collect())
    }

    /// The pool's [`Op::Allocate`].
    pub fn allocate(&mut self, pool: PoolId, keep: Node, requests: &[Node]) -> Node {
        let axis = self[pool].axis;
        let requests = requests
            .iter()
            .map(|&request| if self[request].axes.is_empty() { request } else { self.in_live_slot(axis, request) });
        let args: Vec<Node> = [keep].into_iter().chain(requests).collect();
        let allocate = self.node(Op::Allocate(pool), &args, bits_for(self[pool].slots - 1));
        self.circuit.pools[pool.0].allocate = allocate;
        allocate
    }

    /// A new extern, which looks into `keeps`.
    pub fn add_extern(&mut self, name: &str, model: impl Any + Send + Sync, keeps: Vec<State>) -> ExternId {
        let name = self.qualified(name);
        let model = Arc::new(model);
        self.circuit.externs.push(Extern {
            name,
            section: self.section,
            model,
            results: 0,
            drivers: Vec::new(),
            keeps,
        });
        ExternId(self.externs.len() - 1)
    }

    /// Gives an extern its operands. Returns its results, which have these widths, of at most 64 bits.
    pub fn call(&mut self, external: ExternId, operands: &[Node], widths: &[u32]) -> Vec<Node> {
        self.circuit.externs[external.0].results = widths.len();
        let call = self.node(Op::Extern(external), operands, 1);
        widths.iter().enumerate().map(|(index, &width)| self.node(Op::Result(index), &[call], width)).collect()
    }

    /// Gives an extern its drivers.
    pub fn drive_extern(&mut self, external: ExternId, drivers: Vec<Node>) {
        self.circuit.externs[external.0].drivers = drivers;
    }

    /// Says that some nodes carry one result together.
    pub fn part(&mut self, nodes: &[Node]) {
        self.circuit.parts.push(nodes.to_vec());
    }

    /// The section that state is put into.
    pub fn current_section(&self) -> SectionId {
        self.section
    }

    /// The number of live slots in which `condition` is set; 0 unless `when` is set.
    pub fn count(&mut self, axis: AxisId, when: Node, condition: Node) -> Node {
        if self.is_zero(when) || self.is_zero(condition) || self.extent(&[axis]) == 1 {
            return self.any(axis, when, condition);
        }
        let condition = self.in_live_slot(axis, condition);
        self.node(Op::Count(axis), &[when, condition], bits_for(self.extent(&[axis])))
    }

    /// The number of the slot that `axis` stands for.
    pub fn slot(&mut self, axis: AxisId) -> Node {
        self.node(Op::Slot(axis), &[], bits_for(self.extent(&[axis]) - 1))
    }

    fn in_live_slot(&mut self, axis: AxisId, condition: Node) -> Node {
        assert!(self[condition].axes.iter().all(|&other| other <= axis), "folds nest in the order of their axes");
        let live = self.node(Op::Live(axis), &[], 1);
        self.and(live, condition)
    }

    /// Whether `when` is set, and `condition` is in some live slot. Software skips the search unless `when` is set.
    pub fn any(&mut self, axis: AxisId, when: Node, condition: Node) -> Node {
        if self.is_zero(when) || self.is_zero(condition) {
            return self.bit(false);
        }
        let condition = self.in_live_slot(axis, condition);
        self.node(Op::Any(axis), &[when, condition], 1)
    }

    /// `value` in the lowest live slot where `condition` is set; 0 if there is none, or if `when` is not set.
    pub fn first(&mut self, axis: AxisId, when: Node, condition: Node, value: Node) -> Node {
        if self.is_zero(when) || self.is_zero(condition) || self.is_zero(value) {
            return self.word(self.width(value), 0u32);
        }
        let condition = self.in_live_slot(axis, condition);
        self.node(Op::First(axis), &[when, condition, value], self.width(value))
    }
}
