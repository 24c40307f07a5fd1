//! A circuit, with what firmware must know of each node: how it is had, and whether the flags need it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use twinwatch_circuit::{
    AxisId, Circuit, MemoryId, Needed, Node, Op, Operation, PoolId, Port, RegisterId, SectionId, State, node_names,
};

use crate::rearm::{Bookkeeping, Rearmable};
use crate::recovery::Recovery;
use crate::stores::{memory, register, table};
use crate::update::{Call, Value};

/// How code gets the value of a node.
#[derive(Clone, Debug)]
pub enum Form {
    /// An operator on its operands.
    Pure,
    Input(usize),
    /// A register that is not an array.
    Field(RegisterId),
    /// A call that gives a word. Unless `enable` is set, the word is 0.
    Read {
        enable: Option<Node>,
        call: Call,
    },
    /// A read that must see this event's write, though it comes before that.
    Bypass(Call),
    /// A call that gives a `store::Entry`.
    Lookup {
        enable: Node,
        call: Call,
    },
    /// A part of a lookup's entry, or of a pool's answer to the request with this index.
    Answer(Port, usize),
    /// The slot that an axis stands for.
    Cursor(AxisId),
    /// The hash of this node, which has a function of its own.
    Hash(Node),
    Fold(AxisId),
    Allocate(PoolId),
}

pub struct Logic {
    pub circuit: Circuit,
    pub books: FxHashMap<SectionId, Bookkeeping>,
    pub recovery: Option<Recovery>,
    /// What is built without the witness.
    core: Needed,
    forms: Vec<Form>,
    names: Vec<String>,
    owners: Vec<Option<SectionId>>,
    written_first: FxHashSet<MemoryId>,
}

/// The circuit with the nodes that guards need: each register that settles a section, and some answers of tables.
fn with_guards(circuit: &Circuit) -> Circuit {
    let settling = circuit.sections.iter().flat_map(|section| &section.settled_by);
    let flags = settling.map(|&output| (Op::Register(circuit[output].register, Vec::new()), Vec::new()));
    let answers = circuit.tables.iter().flat_map(table::needed_answers);
    let answers = answers.map(|(port, lookup)| (Op::Port(port, 0), vec![lookup]));
    let mut whole = circuit.clone();
    for (op, args) in flags.chain(answers) {
        if !whole.nodes.iter().any(|node| node.op == op && node.args == args) {
            whole.nodes.push(Operation { op, args, width: 1, axes: Vec::new(), name: None });
        }
    }
    whole
}

/// The hash that a bucket, or an operand of its exclusive or, is cut from; and the one word that it is a function of.
fn hash_of(circuit: &Circuit, bucket: Node) -> Option<(Node, Node)> {
    let parts = if circuit[bucket].op == Op::Xor { circuit[bucket].args.clone() } else { vec![bucket] };
    let slices = parts.into_iter().filter(|&part| matches!(circuit[part].op, Op::Slice(_)));
    slices.map(|slice| circuit[slice].args[0]).find_map(|hash| Some((hash, source_of(circuit, hash)?)))
}

/// The earliest node that `hash` is a function of, with only unnamed arithmetic between them.
fn source_of(circuit: &Circuit, hash: Node) -> Option<Node> {
    let mut frontier = BTreeSet::from([hash]);
    let mut source = None;
    while let Some(node) = frontier.pop_last() {
        let Operation { op, args, name, .. } = &circuit[node];
        if frontier.is_empty() && node != hash {
            source = Some(node);
        }
        if !op.is_pure() || *op == Op::Mux || name.is_some() && node != hash {
            break;
        }
        frontier.extend(args.iter().filter(|&&arg| circuit.constant(arg).is_none()));
    }
    source
}

fn form(circuit: &Circuit, node: Node, written_first: &FxHashSet<MemoryId>) -> Form {
    let args = &circuit[node].args;
    let read = |call: Call| Form::Read { enable: None, call };
    if let Some(lookup) = circuit.lookup(node) {
        return Form::Lookup { enable: lookup.enable, call: table::find(circuit, &lookup) };
    }
    match circuit[node].op {
        Op::Input(input) => Form::Input(input),
        Op::Register(id, ref axes) if axes.is_empty() => Form::Field(id),
        Op::Register(id, ref axes) => read(register::read(id, axes)),
        Op::Read(id, axis) => read(memory::read(circuit, id, axis, args[0])),
        Op::ReadThrough(id) if written_first.contains(&id) => read(memory::read(circuit, id, None, args[0])),
        Op::ReadThrough(id) => Form::Bypass(memory::read(circuit, id, None, args[0])),
        Op::Port(port, request) => match circuit.lookup(args[0]).filter(|lookup| lookup.buckets.is_none()) {
            Some(direct) => Form::Read { enable: Some(direct.enable), call: table::find(circuit, &direct) },
            None => Form::Answer(port, request),
        },
        Op::Slot(axis) => Form::Cursor(axis),
        Op::Any(axis) | Op::First(axis) | Op::Count(axis) => Form::Fold(axis),
        Op::Allocate(pool) => Form::Allocate(pool),
        _ => Form::Pure,
    }
}

impl Logic {
    pub fn new(monitor: &Rearmable) -> Logic {
        let monitor = Rearmable {
            circuit: with_guards(&monitor.circuit),
            books: monitor.books.clone(),
            recovery: monitor.recovery.clone(),
        };
        let core = monitor.core();
        let Rearmable { circuit, books, recovery } = monitor;
        let memories = (0..circuit.memories.len()).map(MemoryId);
        let reads = circuit.read_ports();
        let is_read_sooner = |id: MemoryId| {
            recovery.iter().any(|recovery| reads[id.0].iter().any(|read| recovery.nodes.contains(&read.node)))
        };
        let written_first = memories
            .filter(|&id| memory::is_written_first(&circuit, id, &reads[id.0]) && !is_read_sooner(id))
            .collect();
        let mut forms: Vec<Form> = circuit.all_nodes().map(|node| form(&circuit, node, &written_first)).collect();
        for (hash, source) in
            circuit.all_nodes().filter_map(|node| hash_of(&circuit, circuit.lookup(node)?.buckets?[1]))
        {
            forms[hash.0] = Form::Hash(source);
        }
        Logic {
            core,
            books,
            recovery,
            names: node_names(&circuit),
            owners: circuit.owners(),
            circuit,
            forms,
            written_first,
        }
    }

    pub fn form(&self, node: Node) -> &Form {
        &self.forms[node.0]
    }

    pub fn name(&self, node: Node) -> &str {
        &self.names[node.0]
    }

    pub fn is_core(&self, value: Value) -> bool {
        match value {
            Value::Node(node) => self.core.node(node),
            Value::Kept(pool) => self.is_core_state(State::Pool(pool)),
        }
    }

    /// Whether the witness takes a value from the code behind the flags. It works out again what is cheap and belongs
    /// to one property, so that the flags can leave that until they need it.
    pub fn is_lent_to_witness(&self, value: Value) -> bool {
        let Value::Node(node) = value else { return self.is_core(value) };
        let is_costly = matches!(self.form(node), Form::Lookup { .. } | Form::Fold(_) | Form::Allocate(_));
        self.is_core(value) && (is_costly || self.owners[node.0] == Some(SectionId::SHARED))
    }

    pub fn is_core_state(&self, state: State) -> bool {
        self.core.state(state)
    }

    pub fn is_written_first(&self, state: State) -> bool {
        matches!(state, State::Memory(id) if self.written_first.contains(&id))
    }

    /// The node that reads a register which settles a section.
    pub fn flag(&self, register: RegisterId) -> Node {
        let reads = |&node: &Node| matches!(self.form(node), Form::Field(own) if *own == register);
        self.circuit.all_nodes().find(reads).expect("every such register has been given a node")
    }

    /// The nodes that code reads to get a node's value with one expression.
    pub fn operands(&self, node: Node) -> Vec<Node> {
        match self.form(node) {
            Form::Read { enable, call } => enable.iter().copied().chain(call.nodes()).collect(),
            Form::Bypass(_) => [&self.circuit[node].args[..1], &self.circuit[node].args[..]].concat(),
            Form::Hash(source) => vec![*source],
            _ => self.circuit[node].args.clone(),
        }
    }

    /// The state that must still be as before the event when a value is worked out.
    pub fn state_read(&self, value: Value) -> Vec<State> {
        let circuit = &self.circuit;
        let in_slots = |pool: PoolId, roots: &[Node]| {
            let varying = circuit.cone(roots, |node| !circuit[node].axes.is_empty());
            varying.into_iter().filter_map(|node| circuit.state_of(node)).chain([State::Pool(pool)]).collect()
        };
        let node = match value {
            Value::Node(node) => node,
            Value::Kept(pool) => return in_slots(pool, &circuit[circuit[pool].allocate].args[..1]),
        };
        match self.form(node) {
            Form::Field(register) => vec![State::Register(*register)],
            Form::Read { call, .. } if self.is_written_first(call.state) => Vec::new(),
            Form::Read { call, .. } | Form::Bypass(call) | Form::Lookup { call, .. } => vec![call.state],
            Form::Fold(axis) => in_slots(circuit[*axis].pool, &circuit[node].args),
            Form::Allocate(pool) => in_slots(*pool, &circuit[node].args[1..]),
            _ => Vec::new(),
        }
    }
}
