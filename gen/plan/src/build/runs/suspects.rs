//! The sieves of an archive as logic of its own, which the host runs only once it needs them.

use twinwatch_circuit::{Input, Node, excerpt};
use twinwatch_sim::{Bound, Interval, Mesh, Sieves};

use crate::build::index::lowered_mesh;
use crate::build::lowering::Lowering;
use crate::expression::{Value, Values};
use crate::rewrite::{OPEN, Rewrite};
use crate::store_plan::SuspectsPlan;

fn nodes(Mesh { when, equal, within }: &mut Mesh) -> impl Iterator<Item = &mut Node> {
    let bounds = equal.iter_mut().chain(within);
    let of_bounds = bounds.flat_map(|Bound { interval: Interval { key, low, high }, has_key, has_ends }| {
        [key, low, high, has_key, has_ends]
    });
    of_bounds.chain([when])
}

/// The sieves, and the word that they read of this event.
pub fn sieves(lowering: &mut Lowering, plan: &SuspectsPlan) -> (Sieves, Node) {
    let values: Vec<Value> = plan.signals.iter().map(|signal| lowering.current(signal.now)).collect();
    let mut frame = lowering.frame();
    let b = &mut lowering.b;
    let parts: Vec<Node> = values.iter().map(|&value| b.packed(value)).collect();
    let event = b.concat(&parts);
    let width = b.width(event);
    let names = ["now", "previous", "first"];
    let inputs =
        names.map(|name| (b.register(name, width, 0u32, &[]).1, Input { name: name.into(), width, signed: false }));
    let mut low = width;
    for ((signal, model), part) in plan.signals.iter().zip(values).zip(parts) {
        low -= b.width(part);
        for (term, &(word, _)) in [signal.now, signal.previous, signal.first].into_iter().zip(&inputs) {
            let part = b.slice(word, low, b.width(part));
            // One run gives both: its keys as a stored run, and its bounds as the open one.
            for role in [OPEN, 1] {
                frame.set(lowering.spec.terms.with_roles(term, &[role]), b.unpacked(part, model));
            }
        }
    }
    let [mut at_start, mut later] = [&plan.at_start, &plan.later]
        .map(|sieve| Vec::from_iter(sieve.meshes.iter().map(|mesh| lowered_mesh(lowering, &mut frame, mesh))));
    let nodes: Vec<&mut Node> = at_start.iter_mut().chain(&mut later).flat_map(nodes).collect();
    let exports: Vec<(String, Node)> = nodes.iter().map(|node| ("term".to_owned(), **node)).collect();
    let logic = excerpt(&lowering.b, &inputs, &exports);
    nodes.into_iter().zip(logic.details()).for_each(|(node, (register, ..))| *node = logic[register].next);
    (Sieves { logic, at_start, later }, event)
}
