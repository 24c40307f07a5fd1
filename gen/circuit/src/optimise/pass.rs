//! The pass: every node is built again, with what the analyses have found.

use super::guards::settled_choices;
use super::significance::Significance;
use crate::builder::Builder;
use crate::circuit::{Circuit, Operation};
use crate::id::{Node, RegisterId, State};
use crate::op::{Op, Port};
use crate::prune::prune;

/// Each round may find what the one before has uncovered. Two or three find all but a trifle.
const MOST_ROUNDS: usize = 4;

/// A circuit with the same outputs at every event, and with the same ids for them and for its externs. It has no
/// register that never changes, no choice that its readers have already made, and no bit of state that is always 0.
pub fn optimise(mut circuit: Circuit) -> Circuit {
    let size = |circuit: &Circuit| (circuit.nodes.len(), circuit.registers.len());
    for _ in 0..MOST_ROUNDS {
        let before = size(&circuit);
        circuit = prune(rebuilt(circuit), |_| true);
        if size(&circuit) == before {
            break;
        }
    }
    circuit
}

/// What a circuit does for as long as no event is missed.
pub fn without_losses(circuit: &Circuit) -> Circuit {
    let mut b = Builder::from(Circuit { on_loss: Vec::new(), ..circuit.clone() });
    let never = b.bit(false);
    for dormant in (0..circuit.registers.len()).map(RegisterId).filter(|&id| circuit.is_dormant(id)) {
        let next = b[dormant].next;
        b.drive(dormant, never, next);
    }
    optimise(b.finish())
}

/// Whether nothing ever gives a register another value than its first.
fn is_constant(circuit: &Circuit, id: RegisterId) -> bool {
    let register = &circuit[id];
    let is_start = |value: Node| circuit.constant(value) == Some(&register.start);
    let is_disabled = circuit.constant(register.enable).is_some_and(|enable| !enable.bit(0));
    let mut interruptions = circuit.interruptions().filter(|&&(set, _)| set == id);
    register.axes.is_empty()
        && (is_disabled || is_start(register.next))
        && interruptions.all(|&(_, value)| is_start(value))
}

/// Makes each register and memory of `circuit`, a copy of the state of `old`, as narrow as it may be.
fn narrow_state(circuit: &mut Circuit, old: &Circuit, bits: &Significance) {
    circuit.registers.iter_mut().zip(&bits.registers).for_each(|(register, &bits)| register.width = bits.max(1));
    circuit.memories.iter_mut().zip(&bits.memories).for_each(|(memory, &bits)| memory.width = bits.max(1));
    let outputs = old.outputs.iter().map(|output| output.register);
    let enumerated = old.enumerations.iter().flat_map(|enumeration| enumeration.registers.iter().copied());
    let watched =
        old.externs.iter().flat_map(|external| &external.drivers).filter_map(|&driver| match old.state_of(driver) {
            Some(State::Register(id)) => Some(id),
            _ => None,
        });
    outputs.chain(enumerated).chain(watched).for_each(|id| circuit.registers[id.0].width = old[id].width);
}

fn rebuilt(mut old: Circuit) -> Circuit {
    let nodes = std::mem::take(&mut old.nodes);
    let mut state = old.clone();
    let old = &Circuit { nodes, ..old };
    let bits = Significance::of(old);
    let choices = settled_choices(old);
    narrow_state(&mut state, old, &bits);
    let mut b = Builder::from(state.clone());
    let mut new: Vec<Node> = Vec::with_capacity(old.nodes.len());
    for node in old.all_nodes() {
        let Operation { op, args, width, axes, name } = &old[node];
        let args: Vec<Node> = args.iter().map(|arg| new[arg.0]).collect();
        let simple = choices[node.0]
            .map_or_else(|| simplified(&mut b, old, node, &args, bits.nodes[node.0]), |chosen| new[chosen.0]);
        // What a pool does depends on the axes of its drivers.
        let own = if b[simple].axes == *axes { simple } else { verbatim(&mut b, op, &args, *width) };
        if let Some(name) = name {
            b.name_exactly(own, name);
        }
        new.push(own);
    }
    // Each value is cut to the width of the state that takes it.
    state.references_mut().for_each(|node| *node = new[node.0]);
    for register in &mut state.registers {
        let width = register.width;
        register
            .on_allocate
            .iter_mut()
            .chain([&mut register.next])
            .for_each(|value| *value = cut(&mut b, *value, width));
    }
    state.memories.iter_mut().for_each(|memory| memory.write.value = cut(&mut b, memory.write.value, memory.width));
    for (register, value) in state.interruptions_mut().into_iter().flatten() {
        let width = b[*register].width;
        *value = cut(&mut b, *value, width);
    }
    for table in &mut state.tables {
        [&mut table.insert, &mut table.remove]
            .into_iter()
            .for_each(|change| *change = change.filter(|change| !b.is_zero(change.enable)));
    }
    Circuit { nodes: b.into_nodes(), ..state }
}

/// The low `width` bits of a value, over the same axes.
fn cut(b: &mut Builder, value: Node, width: u32) -> Node {
    let low = b.resize(value, width);
    if b[low].axes == b[value].axes { low } else { b.node(Op::Slice(0), &[value], width) }
}

/// A node with no simplification, but for the width of the state that it reads.
fn verbatim(b: &mut Builder, op: &Op, args: &[Node], width: u32) -> Node {
    let read = match *op {
        Op::Register(id, _) => b.node(op.clone(), args, b[id].width),
        Op::Read(id, _) => b.node(op.clone(), args, b[id].width),
        Op::ReadThrough(id) => {
            let value = cut(b, args[3], b[id].width);
            b.node(op.clone(), &[args[0], args[1], args[2], value], b[id].width)
        }
        _ => b.node(op.clone(), args, width),
    };
    b.resize(read, width)
}

/// A node of `old` over new operands. Only its low `bits` can be set.
fn simplified(b: &mut Builder, old: &Circuit, node: Node, args: &[Node], bits: u32) -> Node {
    let &Operation { ref op, width, .. } = &old[node];
    let is_never_filled = |lookup: Node| old.lookup(lookup).is_some_and(|lookup| old[lookup.table].insert.is_none());
    match op {
        _ if bits == 0 => b.word(width, 0u32),
        Op::Register(id, _) if is_constant(old, *id) => b.word(width, old[*id].start.clone()),
        Op::Port(Port::Found | Port::Full, _) if is_never_filled(old[node].args[0]) => b.bit(false),
        Op::Any(_) | Op::First(_) | Op::Count(_) if b.is_zero(args[0]) => b.word(width, 0u32),
        // The low bits of these depend only on the low bits of their operands.
        Op::And | Op::Or | Op::Xor | Op::Add | Op::Mul | Op::Mux if bits < width => {
            let narrow = |&arg: &Node| b.resize(arg, bits.min(b.width(arg)));
            let args: Vec<Node> = args.iter().map(narrow).collect();
            let low = b.apply(op, &args, bits);
            b.resize(low, width)
        }
        _ if op.is_pure() => b.apply(op, args, width),
        _ => verbatim(b, op, args, width),
    }
}

#[cfg(test)]
mod tests {
    use super::optimise;
    use crate::builder::Builder;
    use crate::id::Node;
    use crate::interface::{Input, Role};
    use crate::naming::node_names;
    use crate::op::Op;

    fn input(b: &mut Builder, name: &str, width: u32) -> Node {
        b.input(Input { name: name.to_owned(), width, signed: false })
    }

    fn flag(b: &mut Builder, set: Node) {
        let (register, _) = b.register("flag", 1, 0u32, &[]);
        let one = b.bit(true);
        b.drive(register, set, one);
        b.output(register, Role::Detail { comment: String::new(), signed: false });
    }

    #[test]
    fn a_choice_goes_only_if_every_reader_has_made_it() {
        for has_unguarded_reader in [false, true] {
            let mut b = Builder::default();
            let found = input(&mut b, "found", 1);
            let cell = input(&mut b, "cell", 8);
            let zero = b.word(8, 0u32);
            let field = b.mux(found, cell, zero);
            let is_seven = b.equals(field, 7u32);
            let is_right = b.and(found, is_seven);
            flag(&mut b, is_right);
            if has_unguarded_reader {
                flag(&mut b, is_seven);
            }
            assert_eq!(optimise(b.finish()).nodes.iter().any(|node| node.op == Op::Mux), has_unguarded_reader);
        }
    }

    #[test]
    fn state_keeps_only_the_bits_that_can_change() {
        let mut b = Builder::default();
        let age = input(&mut b, "age", 5);
        let age = b.resize(age, 32);
        let always = b.bit(true);
        let (_, idle) = b.register("idle", 32, 3u32, &[]);
        let (register, last) = b.register("last", 32, 0u32, &[]);
        b.drive(register, always, age);
        let is_less = b.less(last, idle);
        flag(&mut b, is_less);
        let circuit = optimise(b.finish());
        let registers: Vec<(&str, u32)> = circuit.registers.iter().map(|it| (it.name.as_str(), it.width)).collect();
        assert_eq!(registers, [("last", 5), ("flag", 1)]);
    }

    #[test]
    fn a_node_with_no_role_is_called_after_what_it_feeds() {
        let mut b = Builder::default();
        let [req, ack, late] = ["req", "ack", "late"].map(|name| input(&mut b, name, 1));
        let waits = b.xor(req, ack);
        let overdue = b.and(waits, late);
        b.name(overdue, "overdue");
        flag(&mut b, overdue);
        assert_eq!(node_names(&b)[waits.0], "overdue_term");
    }
}
