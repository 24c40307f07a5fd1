//! A circuit in units, each of which can take many events before the next takes any. Only what feeds back on itself
//! must go event by event.

use std::collections::BTreeSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use twinwatch_circuit::{AxisId, Circuit, Node, Op, Operation, SectionId, State};

use super::columns::{Column, Columns};
use super::kernel::Loop;
use super::memo::Memo;
use crate::host::index::index_of;
use crate::host::model;
use crate::instruction::{Assignment, Call, Instruction, Lookup, Other, Read, SectionProgram, TableUpdate, Write};
use crate::place::Place;
use crate::program::Program;
use crate::sparse::Sparse;

/// A smaller loop gains nothing by sparse evaluation.
const FEWEST_SPARSE: usize = 32;

pub enum Work {
    /// A register of one word whose next value does not depend on its own.
    Delay(Assignment),
    /// A register that counts the events that enable it.
    Counter(Assignment),
    /// A table of one-word keys, or a memory of one-word cells with its ports, that does not feed back.
    Table(Box<TableUpdate>, Vec<Lookup>),
    Memory(Write, Vec<Read>),
    /// A growing queue that does not feed back, with its pop.
    Queue(Call, Place),
    Loop(Box<Loop>, Option<Memo>),
}

pub struct Unit {
    pub section: SectionId,
    pub work: Work,
}

impl Work {
    /// About what it costs for an event, in operators of a loop.
    pub fn cost(&self) -> usize {
        match self {
            Work::Delay(_) | Work::Counter(_) => 1,
            Work::Loop(own, Some(_)) => 1 + own.exports.len() / 2,
            Work::Table(..) | Work::Memory(..) | Work::Queue(..) => 4,
            Work::Loop(own, None) => 8 + own.imports.len() + own.exports.len() + own.program.evaluate.len() / 2,
        }
    }
}

/// What a node is computed from. That of an extern stands for its state too, and so reads its drivers.
fn read_by_node(circuit: &Circuit, node: Node) -> impl Iterator<Item = Node> {
    let drivers = if let Op::Extern(id) = circuit[node].op { &circuit[id].drivers[..] } else { &[] };
    circuit[node].args.iter().chain(drivers).copied()
}

/// The drivers of a piece of state, with those of its index.
fn read_by_state(circuit: &Circuit, state: State) -> impl Iterator<Item = Node> {
    let index = if let State::Pool(pool) = state { index_of(circuit, pool) } else { None };
    circuit.drivers(state).into_iter().chain(index.into_iter().flat_map(|index| circuit[index].drivers.clone()))
}

/// The nodes and the state of each unit, those that are read first.
fn strongly_connected(circuit: &Circuit, owners: &[Option<SectionId>]) -> Vec<(Vec<Node>, Vec<State>)> {
    let states: Vec<State> = circuit.all_state().collect();
    let count: usize = circuit.nodes.len();
    let vertices: FxHashMap<State, usize> = states.iter().copied().zip(count..).collect();
    let pool = |axis: &AxisId| vertices[&State::Pool(circuit[*axis].pool)];
    let mut reads = Vec::new();
    let mut ties = Vec::new();
    for node in circuit.all_nodes().filter(|node| owners[node.0].is_some()) {
        let Operation { op, args, axes, .. } = &circuit[node];
        reads.extend(read_by_node(circuit, node).map(|arg| (node.0, arg.0)));
        let folded = op.folded_axis();
        let partners = circuit
            .state_of(node)
            .map(|state| vertices[&state])
            .into_iter()
            .chain(axes.iter().chain(&folded).map(pool));
        ties.extend(
            partners
                .chain(matches!(op, Op::Port(..) | Op::Result(_)).then(|| args[0].0))
                .map(|partner| (node.0, partner)),
        );
    }
    for &state in &states {
        reads.extend(read_by_state(circuit, state).map(|driver| (vertices[&state], driver.0)));
        // A field that is only listed has no node to tie it to its pool.
        if let State::Register(register) = state {
            ties.extend(circuit[register].axes.iter().map(|axis| (vertices[&state], pool(axis))));
        }
    }
    let mut graph = DiGraph::<(), (), usize>::default();
    (0..count + states.len()).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(reads.into_iter().chain(ties.into_iter().flat_map(|(a, b)| [(a, b), (b, a)])));
    let unit = |mut members: Vec<NodeIndex<usize>>| {
        members.sort();
        let (nodes, own) = members.split_at(members.partition_point(|member| member.index() < count));
        (
            nodes.iter().map(|node| Node(node.index())).filter(|node| owners[node.0].is_some()).collect(),
            own.iter().map(|state| states[state.index() - count]).collect(),
        )
    };
    kosaraju_scc(&graph).into_iter().map(unit).collect()
}

/// The quick way to run a unit, if it has one.
fn kernel(circuit: &Circuit, nodes: &[Node], program: &SectionProgram, place: impl Fn(Node) -> Place) -> Option<Work> {
    let ops: Vec<&Op> = nodes.iter().map(|&node| &circuit[node].op).collect();
    let is_inner = |word: usize| nodes.iter().any(|&node| place(node).range().contains(&word));
    let is_inner_node = |node: &Node| nodes.binary_search(node).is_ok();
    let ports = || nodes.iter().filter(|&&node| !matches!(circuit[node].op, Op::Port(..) | Op::Result(_)));
    let ports_feed_back = ports().any(|&port| circuit[port].args.iter().any(is_inner_node));
    let is_one = |node: Node| circuit.constant(node) == Some(&1u32.into());
    match (&ops[..], &program.assignments[..], &program.tables[..], &program.writes[..]) {
        ([] | [Op::Register(..)], [own], [], [])
            if own.register.words() == 1 && !is_inner(own.enable.at) && !is_inner(own.next.at) =>
        {
            Some(Work::Delay(*own))
        }
        ([Op::Register(..), Op::Add], [own], [], [])
            if own.register.words() == 1 && !is_inner(own.enable.at) && is_one(circuit[nodes[1]].args[1]) =>
        {
            Some(Work::Counter(*own))
        }
        (_, [], [update], []) => {
            let enables = update.insert.iter().chain(&update.remove).map(|&(_, enable)| enable);
            let is_alone = ports().count() == program.lookups.len()
                && program.lookups.iter().all(|lookup| lookup.key.words() == 1);
            (is_alone && !ports_feed_back && !enables.chain([update.clear]).any(|bit| is_inner(bit.at)))
                .then(|| Work::Table(update.clone().into(), program.lookups.clone()))
        }
        (_, [], [], [write]) if write.pool.is_none() && write.value.words() == 1 => {
            let read = |instruction: &Instruction| match instruction {
                Instruction::Other(other) => {
                    if let Other::Read(read) = **other {
                        Some(read)
                    } else {
                        None
                    }
                }
                _ => None,
            };
            let reads: Vec<Read> = program.evaluate.iter().filter_map(read).collect();
            let feeds_back =
                ports_feed_back || [write.write, write.address, write.value].iter().any(|driver| is_inner(driver.at));
            (reads.len() == nodes.len() && !feeds_back).then_some(Work::Memory(*write, reads))
        }
        ([Op::Extern(id), ..], [], [], []) if circuit[*id].model::<model::Queue>().is_some() => {
            let [Instruction::Other(other)] = &program.evaluate[..] else { return None };
            let Other::Call(call) = &**other else { return None };
            let pop = program.externs[0].driver;
            (ports().count() == 1 && !ports_feed_back && !is_inner(pop.at)).then(|| Work::Queue(call.clone(), pop))
        }
        _ => None,
    }
}

/// A unit that goes event by event. `readers` counts the reads of each node in the whole circuit.
fn feedback(
    circuit: &Circuit,
    program: &Program,
    (nodes, states): (&[Node], &[State]),
    part: SectionProgram,
    readers: &[usize],
    outputs: &FxHashSet<State>,
) -> Work {
    let by_nodes = nodes.iter().flat_map(|&node| read_by_node(circuit, node));
    let read = by_nodes.chain(states.iter().flat_map(|&state| read_by_state(circuit, state)));
    let (inner, outer): (Vec<Node>, Vec<Node>) = read.partition(|node| nodes.binary_search(node).is_ok());
    let mut inner_reads = FxHashMap::<Node, usize>::default();
    inner.into_iter().for_each(|node| *inner_reads.entry(node).or_default() += 1);
    let words = |nodes: &mut dyn Iterator<Item = &Node>| {
        Vec::from_iter(nodes.flat_map(|&node| program.place(node).range()).collect::<BTreeSet<usize>>())
    };
    let imports = words(&mut outer.iter().filter(|&&node| circuit.constant(node).is_none()));
    let is_exported =
        |node: &&Node| circuit[**node].axes.is_empty() && readers[node.0] > inner_reads.get(node).copied().unwrap_or(0);
    let register = |state: &State| if let State::Register(id) = state { Some(program.registers[id.0]) } else { None };
    let shown = states.iter().filter(|state| outputs.contains(state)).filter_map(register);
    let exports = words(&mut nodes.iter().filter(is_exported)).into_iter().chain(shown.flat_map(Place::range));
    let exports = Vec::from_iter(BTreeSet::from_iter(exports));
    let registers = states.iter().map(register).collect::<Option<Vec<Place>>>().filter(|_| is_narrow(&part));
    // A word may be read at several widths, and its value fits the least.
    let narrowest = |&word: &usize| {
        outer.iter().map(|&node| program.place(node)).filter(|place| place.at == word).min_by_key(|place| place.width)
    };
    let memo = registers.as_ref().and_then(|registers| {
        Memo::new(registers, &imports.iter().map(narrowest).collect::<Option<Vec<Place>>>()?, exports.len())
    });
    let is_large = memo.is_none() && part.evaluate.len() >= FEWEST_SPARSE;
    let sparse = is_large.then(|| Sparse::new(std::slice::from_ref(&part)));
    let plain = registers.map(|registers| registers.into_iter().flat_map(|place| place.range()).collect());
    Work::Loop(
        Loop { program: part, imports, exports, plain, sparse, dense_batches: 0, moving_batches: 0 }.into(),
        memo,
    )
}

fn is_narrow(part: &SectionProgram) -> bool {
    part.evaluate.iter().all(|instruction| matches!(instruction, Instruction::Narrow(_)))
}

pub fn units(circuit: &Circuit, program: &Program) -> (Vec<Unit>, Columns) {
    let owners = circuit.owners();
    let readers = circuit.readers();
    let outputs = circuit.outputs.iter().map(|output| State::Register(output.register)).collect();
    let mut units = Vec::new();
    let mut producers = vec![None; program.initial.len()];
    let mut blank = vec![Column::Pending; program.initial.len()];
    for node in circuit.all_nodes().filter(|&node| matches!(circuit[node].op, Op::Const(_) | Op::Live(_))) {
        program.place(node).range().for_each(|word| blank[word] = Column::Uniform(program.initial[word]));
    }
    for (nodes, states) in strongly_connected(circuit, &owners) {
        let scalar: Vec<Node> = nodes.iter().copied().filter(|&node| circuit[node].axes.is_empty()).collect();
        let part = program.part(circuit, &scalar, &states);
        for instruction in &part.evaluate {
            if let Instruction::Narrow(operation) = instruction {
                producers[operation.result as usize] = Some(*operation);
            }
        }
        if is_narrow(&part) && states.is_empty() {
            continue;
        }
        let sections = states.iter().map(|&state| circuit.label(state).1);
        let section = sections.chain(nodes.iter().filter_map(|node| owners[node.0])).min().unwrap_or(SectionId::SHARED);
        let work = kernel(circuit, &nodes, &part, |node| program.place(node))
            .unwrap_or_else(|| feedback(circuit, program, (&nodes, &states), part, &readers, &outputs));
        units.push(Unit { section, work });
    }
    (units, Columns::new(blank, producers))
}
