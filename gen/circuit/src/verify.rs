//! The rules that every circuit obeys, and that the simulator and the back ends rely on.

use std::fmt::{self, Display, Formatter};

use crate::circuit::{Circuit, Operation};
use crate::id::{AxisId, Node, SectionId, State};
use crate::interface::Role;
use crate::op::{Op, Port};
use crate::store::table::{BANKS, TableKind, WAYS, WhenFull};
use crate::width::{GROWING, bits_for};

/// A rule of the circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// A node comes after its operands, and every node that is mentioned exists.
    Order,
    /// A node has the operands that its operator takes, and it, they and each driver have the right widths.
    Width,
    /// A node varies over the axes of its operands, and a driver over no axis that its state lacks.
    Axes,
    /// What a slot takes depends on no search of the other slots, since software changes them one by one.
    Slots,
    /// An answer is one that its store gives. A table changes through its own lookups, and does not both replace and
    /// remove. A read that sees a write has that write port as its operands.
    Port,
    /// No section reads the state of another, unless that is the shared one.
    Section,
    /// What a loss or a restart assigns depends on registers alone.
    Interruption,
    /// An output has no axes. A flag is one bit, and is given once. What settles a section is a bit of its own.
    Output,
    /// A circuit for a device has no extern, and no store that grows.
    Fixed,
}

/// A place where a circuit breaks a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    /// The rule.
    pub rule: Rule,
    /// The node or the state, as the printed circuit calls it.
    pub place: String,
}

impl Display for Breach {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} breaks the circuit's rule `{:?}`", self.place, self.rule)
    }
}

impl std::error::Error for Breach {}

type Checked = Result<(), Breach>;

fn require(holds: bool, rule: Rule, place: impl Display) -> Checked {
    if holds { Ok(()) } else { Err(Breach { rule, place: place.to_string() }) }
}

/// Checks every rule but [`Rule::Fixed`].
pub fn verify(circuit: &Circuit) -> Checked {
    order(circuit)?;
    for node in circuit.all_nodes() {
        require(has_right_widths(circuit, node), Rule::Width, node)?;
        require(circuit[node].axes == circuit.axes_of(&circuit[node].op, &circuit[node].args), Rule::Axes, node)?;
        require(uses_ports_rightly(circuit, node), Rule::Port, node)?;
    }
    circuit.all_state().try_for_each(|state| drivers(circuit, state))?;
    sections(circuit)?;
    interruptions(circuit)?;
    outputs(circuit)
}

/// Checks every rule, for a circuit that is to go on a device.
pub fn verify_fixed(circuit: &Circuit) -> Checked {
    verify(circuit)?;
    circuit.externs.iter().try_for_each(|external| require(false, Rule::Fixed, &external.name))?;
    circuit.all_state().try_for_each(|state| {
        let grows = match state {
            State::Register(_) => false,
            State::Table(id) => circuit[id].kind == TableKind::Growing,
            State::Memory(id) => circuit[id].depth >= GROWING,
            State::Pool(id) => circuit[id].slots >= GROWING,
        };
        require(!grows, Rule::Fixed, circuit.label(state).0)
    })
}

fn order(circuit: &Circuit) -> Checked {
    for node in circuit.all_nodes() {
        require(circuit[node].args.iter().all(|&arg| arg < node), Rule::Order, node)?;
    }
    circuit.clone().references_mut().try_for_each(|node| require(node.0 < circuit.nodes.len(), Rule::Order, node))
}

fn has_right_widths(circuit: &Circuit, node: Node) -> bool {
    let &Operation { ref op, ref args, width, .. } = &circuit[node];
    let widths: Vec<u32> = args.iter().map(|&arg| circuit[arg].width).collect();
    let is_divisor = |node: Node| circuit.constant(node).is_some_and(|divisor| divisor.bits() > 0);
    width > 0
        && match (op, &widths[..]) {
            (Op::Const(value), []) => value.bits() <= width.into(),
            (Op::Input(input), []) => circuit.inputs.get(*input).is_some_and(|input| input.width == width),
            (Op::Not, &[a]) | (Op::ShiftRight, &[a, _]) => a == width,
            (Op::And | Op::Or | Op::Xor | Op::Add | Op::Sub | Op::Mul, _) | (Op::Div | Op::Rem, _) => {
                widths == [width; 2] && (!matches!(op, Op::Div | Op::Rem) || is_divisor(args[1]))
            }
            (Op::Equal | Op::Less, [a, b]) => a == b && width == 1,
            (Op::Mux, _) => widths == [1, width, width],
            (Op::Slice(low), &[a]) => low + width <= a,
            (Op::Concat, parts) => parts.iter().sum::<u32>() == width,
            (Op::ZeroExtend | Op::SignExtend, &[a]) => a < width,
            (Op::Popcount, &[a]) => width == bits_for(a.into()),
            (Op::Rom(table), &[index]) => {
                table.len() == 1 << index && table.iter().all(|&entry| bits_for(entry) <= width)
            }
            (Op::Register(id, axes), []) => circuit[*id].width == width && circuit[*id].axes.len() == axes.len(),
            (Op::Read(id, _), &[address]) | (Op::ReadThrough(id), &[address, _, _, _]) => {
                circuit[*id].width == width && circuit[*id].address_width() == address
            }
            (Op::Lookup(id), _) => {
                let mut expected = vec![1, circuit[*id].key_width];
                if let Some(bucket_bits) = circuit[*id].kind.bucket_bits() {
                    expected.extend([bucket_bits; BANKS as usize]);
                    expected.push(circuit[*id].key_width + bucket_bits);
                    expected.extend((circuit[*id].when_full == WhenFull::Replace).then_some((BANKS * WAYS).ilog2()));
                }
                widths == expected && width == circuit[*id].slot_width()
            }
            (Op::Allocate(_), bits) => bits.len() > 1 && bits.iter().all(|&bit| bit == 1),
            (Op::Port(port, _), &[slot]) => width == if *port == Port::Slot { slot } else { 1 },
            (Op::Slot(axis), []) => width == bits_for(circuit.extent(&[*axis]) - 1),
            (Op::Live(_), []) | (Op::Any(_), [1, 1]) => width == 1,
            (Op::First(_), &[1, 1, value]) => value == width,
            (Op::Count(axis), [1, 1]) => width == bits_for(circuit.extent(&[*axis])),
            (Op::Extern(_), _) => true,
            (Op::Result(_), [_]) => width <= u64::BITS,
            _ => false,
        }
}

fn uses_ports_rightly(circuit: &Circuit, node: Node) -> bool {
    let Operation { op, args, axes, .. } = &circuit[node];
    match *op {
        Op::Port(port, request) => match circuit[args[0]].op {
            Op::Lookup(id) if circuit[id].kind == TableKind::Direct => request == 0 && port == Port::Found,
            Op::Lookup(_) => request == 0 && port != Port::Refused,
            Op::Allocate(_) => request + 1 < circuit[args[0]].args.len() && matches!(port, Port::Refused | Port::Slot),
            _ => false,
        },
        Op::Result(index) => matches!(circuit[args[0]].op, Op::Extern(id) if index < circuit[id].results),
        Op::Lookup(_) | Op::Extern(_) => axes.is_empty(),
        Op::Read(id, axis) => {
            let is_shared = axis.is_none() || args[0] == circuit[id].write.address;
            axis.is_some() == circuit[id].axis.is_some() && is_shared && circuit[args[0]].axes.is_empty()
        }
        Op::ReadThrough(id) => {
            let write = circuit[id].write;
            args[1..] == [write.enable, write.address, write.value] && circuit[id].axis.is_none() && axes.is_empty()
        }
        _ => true,
    }
}

/// Whether any of these depends on a fold whose result differs from slot to slot.
fn searches_for_each_slot(circuit: &Circuit, values: &[Node]) -> bool {
    let varying = circuit.cone(values, |node| !circuit[node].axes.is_empty());
    varying.into_iter().any(|node| circuit[node].op.folded_axis().is_some())
}

fn drivers(circuit: &Circuit, state: State) -> Checked {
    let name = circuit.label(state).0;
    let driver = |node: Node, width: u32, axes: &[AxisId]| {
        require(circuit[node].width == width, Rule::Width, name)?;
        require(circuit[node].axes.iter().all(|axis| axes.contains(axis)), Rule::Axes, name)
    };
    match state {
        State::Register(id) => {
            let register = &circuit[id];
            require(register.start.bits() <= register.width.into(), Rule::Width, name)?;
            driver(register.enable, 1, &[])?;
            let values = [&register.on_allocate[..], &[register.next]].concat();
            require(!searches_for_each_slot(circuit, &values), Rule::Slots, name)?;
            values.iter().try_for_each(|&value| driver(value, register.width, &register.axes))
        }
        State::Memory(id) => {
            let memory = &circuit[id];
            require(!searches_for_each_slot(circuit, &[memory.write.enable]), Rule::Slots, name)?;
            driver(memory.write.enable, 1, memory.axis.as_slice())?;
            driver(memory.write.address, memory.address_width(), &[])?;
            driver(memory.write.value, memory.width, &[])
        }
        State::Table(id) => {
            let table = &circuit[id];
            let may_replace = table.remove.is_none() && matches!(table.kind, TableKind::Hashed { .. });
            require(table.when_full == WhenFull::Refuse || may_replace, Rule::Port, name)?;
            require(!table.kind.is_window() || circuit.lookups()[id.0].len() == 1, Rule::Port, name)?;
            for change in table.changes() {
                require(circuit[change.lookup].op == Op::Lookup(id), Rule::Port, name)?;
                driver(change.enable, 1, &[])?;
            }
            driver(table.clear, 1, &[])
        }
        State::Pool(id) => require(circuit[circuit[id].allocate].op == Op::Allocate(id), Rule::Port, name),
    }
}

fn sections(circuit: &Circuit) -> Checked {
    let owners = circuit.owners();
    circuit.all_nodes().try_for_each(|node| {
        let (Some(state), Some(reader)) = (circuit.state_of(node), owners[node.0]) else { return Ok(()) };
        let (name, section) = circuit.label(state);
        require(section == reader || section == SectionId::SHARED, Rule::Section, name)
    })
}

fn interruptions(circuit: &Circuit) -> Checked {
    circuit.interruptions().try_for_each(|&(register, value)| {
        let name = &circuit[register].name;
        require(circuit[value].width == circuit[register].width, Rule::Width, name)?;
        let is_allowed = |node: &Node| circuit[*node].op.is_pure() || matches!(circuit[*node].op, Op::Register(..));
        let is_scalar = circuit[register].axes.is_empty() && circuit[value].axes.is_empty();
        require(is_scalar && circuit.cone(&[value], |_| true).iter().all(is_allowed), Rule::Interruption, name)
    })
}

fn outputs(circuit: &Circuit) -> Checked {
    for output in &circuit.outputs {
        let register = &circuit[output.register];
        let is_right = match output.role {
            Role::Flag(flag, property) => register.width == 1 && circuit.flag(flag, property) == Some(output.register),
            Role::Detail { .. } => true,
        };
        require(is_right && register.axes.is_empty(), Rule::Output, &register.name)?;
    }
    for (id, section) in circuit.sections.iter().enumerate() {
        for register in section.settled_by.iter().map(|&output| &circuit[circuit[output].register]) {
            require(register.width == 1 && register.section == SectionId(id), Rule::Output, &register.name)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{Rule, verify, verify_fixed};
    use crate::builder::Builder;
    use crate::circuit::Circuit;
    use crate::id::{Node, SectionId};
    use crate::interface::{Flag, Input, Role};
    use crate::store::table::{TableKind, WhenFull};

    /// A property that remembers a byte for each key.
    fn sound() -> Circuit {
        let mut b = Builder::default();
        let key = b.input(Input { name: "key".to_owned(), width: 8, signed: false });
        let section = b.section("p");
        b.enter(section);
        let always = b.bit(true);
        let table = b.add_table("seen", 8, TableKind::Growing);
        let port = b.look_up(table, "seen", always, key, None);
        b.insert(port, always);
        let memory = b.add_memory("values", 8, 256);
        b.write_at(memory, port.found, key, key);
        let value = b.read_through(memory, port.slot);
        let is_bad = b.equals(value, 7u32);
        let (flag, _) = b.register("violated", 1, 0u32, &[]);
        b.drive(flag, is_bad, always);
        b.on_loss(flag, always);
        b.output(flag, Role::Flag(Flag::Violated, 0));
        b.finish()
    }

    #[test]
    fn a_slot_takes_nothing_from_a_search_of_the_others() {
        let mut b = Builder::default();
        let always = b.bit(true);
        let (pool, axes) = b.pool("entries", 4, 2);
        b.allocate(pool, always, &[always]);
        let (field, own) = b.register("field", 1, 0u32, &axes[..1]);
        let other = b.read_register(field, &axes[1..]);
        let differs = b.xor(own, other);
        let any_differs = b.any(axes[1], always, differs);
        b.drive(field, always, any_differs);
        let is_bad = b.any(axes[0], always, own);
        let (flag, _) = b.register("violated", 1, 0u32, &[]);
        b.drive(flag, always, is_bad);
        b.output(flag, Role::Flag(Flag::Violated, 0));
        assert_eq!(verify(&b.finish()).map_err(|breach| breach.rule), Err(Rule::Slots));
    }

    #[test]
    fn each_rule_is_enforced() {
        assert_eq!(verify(&sound()), Ok(()));
        assert_eq!(verify_fixed(&sound()).unwrap_err().rule, Rule::Fixed);
        type Fault = fn(&mut Circuit);
        let faults: [(Rule, Fault); 9] = [
            (Rule::Order, |circuit| circuit.registers[0].enable = Node(99)),
            (Rule::Order, |circuit| circuit.nodes.reverse()),
            (Rule::Width, |circuit| circuit.registers[0].next = Node(0)),
            (Rule::Axes, |circuit| circuit.nodes[0].axes.push(crate::id::AxisId(0))),
            (Rule::Port, |circuit| circuit.tables[0].when_full = WhenFull::Replace),
            (Rule::Port, |circuit| circuit.memories[0].write.enable = circuit.registers[0].next),
            (Rule::Section, |circuit| circuit.registers[0].section = SectionId::SHARED),
            (Rule::Interruption, |circuit| circuit.on_loss[0].1 = circuit.registers[0].enable),
            (Rule::Output, |circuit| {
                circuit.registers.push(circuit.registers[0].clone());
                circuit.outputs.push(circuit.outputs[0].clone());
                circuit.outputs[1].register.0 = 1;
            }),
        ];
        for (rule, spoil) in faults {
            let mut circuit = sound();
            spoil(&mut circuit);
            assert_eq!(verify(&circuit).map_err(|breach| breach.rule), Err(rule));
        }
    }
}
