//! Memories. Each read port is an element with a copy of the RAM, whose stage is the one in which that is written.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use twinwatch_circuit::{Lookup, MemoryId, Needed, Node, Op, ReadPort, Role, State, TableId};
use twinwatch_hdl::Module;

use super::draft::{Draft, LATE, output, valid};
use super::pool::Pool;
use super::table::{Table, can_hint, slot_of};
use crate::dataflow::{Delay, ElementId, Expr, Kind, Output, Pin, gates};
use crate::expr::Operator;
use crate::forms::{FLIP_FLOPS, Offer, Store};
use crate::rams;

/// A RAM answers late in the clock, and one multiplexer follows it.
const RAM_DELAY: Delay = 17;
/// The way to a RAM's port, which lies at the edge of the logic.
const WRITE_SETUP: Delay = 9;
const FLIP_FLOP_SETUP: Delay = 26;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `tw_memory`, for a read that does not feed the write.
    Simple,
    /// `tw_bypassed_memory`, whose answer comes a stage before the write: through a register, or else at once.
    Bypassed { is_registered: bool },
    /// `tw_column`, for a read that decides whether its table keeps the key.
    Column { read: Lookup, write: Lookup },
    /// Flip-flops.
    Plain,
}

/// A read port of memories that share a RAM.
pub struct Port {
    /// The memories, from the least significant bits up, each with its node for this port.
    fields: Vec<(MemoryId, ReadPort)>,
    form: Form,
    element: ElementId,
    word: Expr,
}

/// The memories in groups that share a RAM: they are written together, read at the same cells, and make no new loop.
fn packs(draft: &Draft, reads: &[Vec<ReadPort>]) -> Vec<Vec<MemoryId>> {
    let circuit = draft.circuit;
    let for_flags = Needed::by(circuit, |output| matches!(output.role, Role::Flag(..)));
    let shape = |id: MemoryId| {
        let memory = &circuit[id];
        let reads = reads[id.0].iter().map(|read| (read.address, read.sees_write, &circuit[read.node].axes));
        let use_ = (memory.section, for_flags.state(State::Memory(id)));
        (memory.depth, memory.axis, memory.write.enable, memory.write.address, reads.collect::<Vec<_>>(), use_)
    };
    let fed = |ports: &Vec<ReadPort>| {
        Vec::from_iter(
            ports.iter().map(|&ReadPort { node, .. }| (node, LazyCell::new(move || draft.loops.fed_by(node)))),
        )
    };
    let fed: Vec<_> = reads.iter().map(fed).collect();
    let closes_loop = |from: MemoryId, to: MemoryId| {
        let value = circuit[to].write.value;
        fed[from.0].iter().any(|(read, feeds)| feeds(value) && !draft.loops.share_loop(*read, State::Memory(to)))
    };
    let mut packs: Vec<Vec<MemoryId>> = Vec::new();
    let mut alike: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for id in (0..circuit.memories.len()).map(MemoryId) {
        let candidates = alike.entry(shape(id)).or_default();
        let fits =
            |&&pack: &&usize| packs[pack].iter().all(|&other| !closes_loop(id, other) && !closes_loop(other, id));
        match candidates.iter().find(fits) {
            Some(&pack) => packs[pack].push(id),
            None => {
                candidates.push(packs.len());
                packs.push(vec![id]);
            }
        }
    }
    packs
}

fn offers(draft: &mut Draft, fields: &[(MemoryId, ReadPort)]) -> Vec<Offer<Form>> {
    let circuit = draft.circuit;
    let (id, read) = fields[0];
    let shares_loop = |state: State| fields.iter().any(|(_, read)| draft.loops.share_loop(read.node, state));
    let is_in_loop = fields.iter().any(|&(id, _)| shares_loop(State::Memory(id)));
    let lookups = slot_of(circuit, read.address).zip(slot_of(circuit, circuit[id].write.address));
    let column = lookups.filter(|(read, write)| read.table == write.table && shares_loop(State::Table(read.table)));
    let mut offers = Vec::new();
    if let Some((lookup, write)) = column.filter(|(lookup, _)| !read.sees_write && can_hint(draft, lookup.table)) {
        offers.push((Form::Column { read: lookup, write }, 0));
    }
    if is_in_loop && !read.sees_write {
        offers.extend([(Form::Bypassed { is_registered: true }, 4), (Form::Bypassed { is_registered: false }, 1)]);
    } else {
        offers.push((Form::Simple, 4));
    }
    offers.push((Form::Plain, FLIP_FLOPS + fields.iter().map(|&(id, _)| circuit.bits(State::Memory(id))).sum::<u64>()));
    offers
}

/// Every read port of every memory.
pub fn declare(draft: &mut Draft) -> Vec<Port> {
    let circuit = draft.circuit;
    let mut ports = Vec::new();
    let reads = circuit.read_ports();
    for pack in packs(draft, &reads) {
        let reads = Vec::from_iter(pack.iter().map(|&id| (id, &reads[id.0])));
        for port in 0..reads[0].1.len() {
            ports.push(Port::declare(draft, reads.iter().map(|&(id, own)| (id, own[port])).collect()));
        }
    }
    ports
}

impl Port {
    fn declare(draft: &mut Draft, fields: Vec<(MemoryId, ReadPort)>) -> Port {
        let circuit = draft.circuit;
        let (id, read) = fields[0];
        let memory = &circuit[id];
        let offers = offers(draft, &fields);
        let form = draft.forms.choose(Store::Read(read.node), &offers);
        let width: u64 = fields.iter().map(|&(id, _)| u64::from(circuit[id].width)).sum();
        let address_bits = u64::from(memory.address_width());
        let shape = vec![("WIDTH", width), ("DEPTH", memory.depth), ("ADDRESS_BITS", address_bits)];
        let kind = match form {
            Form::Simple => Kind::Instance(Module::Memory, shape),
            Form::Bypassed { .. } => Kind::Instance(Module::BypassedMemory, shape),
            Form::Plain => Kind::Instance(Module::PlainMemory, shape),
            Form::Column { read, .. } => {
                let key_bits = key_parts(read).map(|part| u64::from(circuit[part].width)).sum();
                Kind::Instance(
                    Module::Column,
                    vec![("WIDTH", width), ("SLOT_BITS", address_bits), ("KEY_BITS", key_bits)],
                )
            }
        };
        let name = if fields.len() == 1 { draft.name(read.node) } else { format!("{}_row", draft.name(read.node)) };
        let element = draft.element(&name, memory.section, kind, Some(Store::Read(read.node)));
        draft.flow.elements[element.0].axes = memory.axis.into_iter().collect();
        draft.flow.elements[element.0].nodes = fields.iter().map(|(_, read)| read.node).collect();
        draft.flow.elements[element.0].block_rams =
            if form == Form::Plain { 0 } else { rams::ram(memory.depth, 1, width) };
        let answer = output(element, "read_value", LATE);
        let answer = match form {
            Form::Simple => Output { offset: read.sees_write.into(), delay: RAM_DELAY, ..answer },
            Form::Bypassed { is_registered } => Output { offset: -1, is_registered, ..answer },
            Form::Column { .. } => Output { offset: -1, is_registered: true, ..answer },
            Form::Plain => answer,
        };
        let value = draft.output(name, width, answer);
        let word = draft.flow.read_in(value, &circuit[read.node].axes);
        Port { fields, form, element, word }
    }

    /// The table whose hints this needs.
    pub fn hinting_table(&self) -> Option<TableId> {
        if let Form::Column { read, .. } = self.form { Some(read.table) } else { None }
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        self.fields.iter().map(|(_, read)| read.node)
    }

    /// The value of one of its nodes.
    pub fn answer(&self, draft: &mut Draft, node: Node) -> Expr {
        let circuit = draft.circuit;
        let low = self.nodes().take_while(|&other| other != node).map(|other| u64::from(circuit[other].width)).sum();
        let stored = draft.field(draft.name(node), self.word.clone(), low, circuit[node].width.into());
        match (&circuit[node].op, &circuit[node].args[..]) {
            (Op::ReadThrough(_), &[read, enable, address, value]) if self.form == Form::Plain => {
                let is_written = draft.expr(enable).and(draft.expr(read).binary(Operator::Equal, draft.expr(address)));
                draft.logic(draft.name(node), is_written.mux(draft.expr(value), stored))
            }
            _ => stored,
        }
    }

    pub fn connect(&self, draft: &mut Draft, tables: &BTreeMap<TableId, Table>, pools: &[Pool]) {
        let circuit = draft.circuit;
        let (id, read) = self.fields[0];
        let memory = &circuit[id];
        let takers = memory.axis.into_iter().flat_map(|axis| pools[circuit[axis].pool.0].takers(draft, axis));
        let write = takers.map(|taker| taker.reduce(Operator::Any)).fold(draft.expr(memory.write.enable), Expr::or);
        let value = Expr::concat(self.fields.iter().rev().map(|&(id, _)| draft.expr(circuit[id].write.value)));
        let compared = |port: &'static str, expr: Expr, offset: i32| {
            let setup = 2 + gates(2 * expr.width());
            Pin::new(port, expr, offset, setup)
        };
        let read_address = draft.expr(read.address);
        let write_address = draft.expr(memory.write.address);
        let addresses = match self.form {
            Form::Simple => {
                let offset = if read.sees_write { 0 } else { -1 };
                vec![compared("read_address", read_address, offset), compared("write_address", write_address, 0)]
            }
            Form::Bypassed { .. } => {
                vec![compared("read_address", read_address, -2), compared("early_write_address", write_address, -1)]
            }
            Form::Column { read, write } => {
                let hint = tables[&read.table].hint(draft, read);
                let key = |lookup: Lookup| Expr::concat(key_parts(lookup).map(|part| draft.expr(part)));
                vec![
                    compared("read_key", key(read), -2),
                    Pin::new("write_key", key(write), -2, 0),
                    Pin::new("hint", hint, -2, WRITE_SETUP),
                    Pin::new("write_slot", write_address, 1, WRITE_SETUP),
                ]
            }
            Form::Plain => vec![compared("read_address", read_address, 0), compared("write_address", write_address, 0)],
        };
        // Synthesis makes flip-flops of a few cells, and the enable must then reach each of a cell's.
        let is_wide_register = draft.flow.elements[self.element.0].block_rams == 0 && value.width() >= 16;
        let enable_setup = if is_wide_register { FLIP_FLOP_SETUP } else { WRITE_SETUP };
        let writes =
            [Pin::new("write", valid().and(write), 0, enable_setup), Pin::new("write_value", value, 0, WRITE_SETUP)];
        draft.connect(self.element, [Pin::clock()].into_iter().chain(addresses).chain(writes));
    }
}

/// What tells one hashed key from all others.
fn key_parts(lookup: Lookup) -> impl Iterator<Item = Node> {
    [lookup.key].into_iter().chain(lookup.buckets.map(|buckets| buckets[0]))
}
