//! The state that changes only after a loss. A method of its own steps that, before and apart from the usual step.

use rustc_hash::FxHashSet;
use twinwatch_circuit::{Circuit, Node, Op, Operation, RegisterId, State};

#[derive(Clone)]
pub struct Recovery {
    /// Unless this is set, none of the state changes.
    pub waker: RegisterId,
    pub states: FxHashSet<State>,
    /// What that state is worked out from.
    pub nodes: FxHashSet<Node>,
}

/// Whether a bit is clear while `waker` is.
fn is_asleep(circuit: &Circuit, waker: RegisterId, bit: Node) -> bool {
    let Operation { op, args, .. } = &circuit[bit];
    match op {
        Op::Register(id, _) => *id == waker,
        Op::And => args.iter().any(|&arg| circuit[arg].op == Op::Register(waker, Vec::new())),
        _ => false,
    }
}

/// The dormant register of which a node is the value after this event.
fn announced(circuit: &Circuit, node: Node) -> Option<RegisterId> {
    let (Op::Mux, &[enable, next, before]) = (&circuit[node].op, &circuit[node].args[..]) else { return None };
    let Op::Register(id, _) = circuit[before].op else { return None };
    (circuit.is_dormant(id) && [enable, next] == [circuit[id].enable, circuit[id].next]).then_some(id)
}

/// Takes that state out of the usual step, if that reads only what some of its registers become. Those are then read
/// in its place.
pub fn separate(circuit: &mut Circuit) -> Option<Recovery> {
    let waker = (0..circuit.registers.len()).find_map(|id| circuit.waker(RegisterId(id)))?;
    let (states, others): (Vec<State>, Vec<State>) = circuit.all_state().partition(|&state| match state {
        State::Register(id) => circuit[id].axes.is_empty() && is_asleep(circuit, waker, circuit[id].enable),
        State::Memory(id) => is_asleep(circuit, waker, circuit[id].write.enable),
        State::Table(_) | State::Pool(_) => false,
    });
    let drivers = |states: &[State]| Vec::from_iter(states.iter().flat_map(|&state| circuit.drivers(state)));
    let nodes = circuit.cone(&drivers(&states), |_| true);
    let usual = circuit.cone(&drivers(&others), |node| announced(circuit, node).is_none());
    let states = FxHashSet::from_iter(states);
    let is_read = usual.iter().any(|&node| circuit.state_of(node).is_some_and(|state| states.contains(&state)));
    if is_read || nodes.iter().any(|&node| announced(circuit, node).is_some()) {
        return None;
    }
    for node in circuit.all_nodes() {
        if let Some(id) = announced(circuit, node) {
            let own = &mut circuit.nodes[node.0];
            *own = Operation { op: Op::Register(id, Vec::new()), args: Vec::new(), name: None, ..own.clone() };
        }
    }
    Some(Recovery { waker, states, nodes: FxHashSet::from_iter(nodes) })
}
