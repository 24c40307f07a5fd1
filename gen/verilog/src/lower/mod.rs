//! From a circuit to a dataflow. Each kind of store is one file, which declares its element, gives its answers, and
//! connects its pins once all nodes are lowered.

mod draft;
mod memory;
mod operator;
mod pool;
mod register;
mod table;
mod window;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use twinwatch_circuit::{Circuit, Flag, Node, Op, PoolId, RegisterId, TableId};

use crate::dataflow::{Dataflow, Expr, Pin, Source};
use crate::forms::Forms;
use crate::loops::Loops;
use draft::Draft;
use pool::Pool;
use register::Register;
use table::Table;
use window::Window;

/// The circuit with each store in its present form. The outputs are the masks, if it has properties, and its details.
pub fn lower(circuit: &Circuit, loops: &Loops, forms: &mut Forms) -> Dataflow {
    let draft = &mut Draft::new(circuit, loops, forms);
    let registers: Vec<Register> =
        (0..circuit.registers.len()).map(|id| Register::declare(draft, RegisterId(id))).collect();
    let memories = memory::declare(draft);
    let gives_hints = |id: TableId| memories.iter().any(|port| port.hinting_table() == Some(id));
    let mut tables = BTreeMap::new();
    let mut windows = BTreeMap::new();
    for id in (0..circuit.tables.len()).map(TableId) {
        match Window::declare(draft, id) {
            Some(window) => _ = windows.insert(id, window),
            None => _ = tables.insert(id, Table::declare(draft, id, gives_hints(id))),
        }
    }
    let mut pools: Vec<Pool> = (0..circuit.pools.len()).map(|id| Pool::declare(draft, PoolId(id))).collect();
    let reads: FxHashMap<Node, &memory::Port> =
        memories.iter().flat_map(|port| port.nodes().map(move |node| (node, port))).collect();

    for (node, owner) in circuit.all_nodes().zip(circuit.owners()) {
        let expr = match circuit[node].op {
            Op::Input(input) => {
                let value = draft.push(draft.name(node), circuit[node].width.into(), Vec::new(), Source::Input(input));
                draft.flow.read(value)
            }
            Op::Register(id, ref axes) => registers[id.0].before(draft, axes),
            Op::Read(..) | Op::ReadThrough(_) => reads[&node].answer(draft, node),
            Op::Live(axis) => pools[circuit[axis].pool.0].live(axis),
            Op::Lookup(_) => continue,
            Op::Allocate(id) => {
                pools[id.0].allocate(draft);
                continue;
            }
            Op::Port(port, request) => {
                match (circuit.lookup(circuit[node].args[0]), &circuit[circuit[node].args[0]].op) {
                    (Some(lookup), _) if circuit[lookup.table].kind.is_window() => {
                        windows[&lookup.table].answer(draft, node, lookup, port)
                    }
                    (Some(lookup), _) => tables[&lookup.table].answer(draft, node, lookup, port),
                    (None, Op::Allocate(id)) => pools[id.0].answer(draft, node, port, request),
                    _ => unreachable!("only tables and pools answer"),
                }
            }
            _ => operator::lower(draft, node, owner.unwrap_or(twinwatch_circuit::SectionId::SHARED)),
        };
        draft.set(node, expr);
    }

    registers.iter().for_each(|register| register.connect(draft, &pools));
    tables.values().for_each(|table| table.connect(draft));
    windows.values().for_each(|window| window.connect(draft));
    memories.iter().for_each(|port| port.connect(draft, &tables, &pools));

    let mut outputs = Vec::new();
    for flag in Flag::ALL.into_iter().filter(|_| circuit.property_count() > 0) {
        let bit =
            |property: usize| circuit.flag(flag, property).map_or(Expr::bit(false), |id| registers[id.0].after(draft));
        outputs.push(Expr::concat((0..circuit.property_count()).rev().map(bit)));
    }
    draft.flow.flags = outputs.len();
    for output in circuit.outputs.iter().filter(|output| !matches!(output.role, twinwatch_circuit::Role::Flag(..))) {
        outputs.push(registers[output.register.0].after(draft));
    }
    draft.flow.outputs = outputs.into_iter().map(|expr| Pin::new("output", expr, 0, 0)).collect();
    std::mem::take(&mut draft.flow)
}
