//! The registers that a circuit needs so that single properties can be re-armed, and what is built without the witness.

use rustc_hash::FxHashMap;
use twinwatch_circuit::{
    AfterLoss, Circuit, Needed, Node, Op, Operation, Output, Register, RegisterId, Role, SectionId,
};

use crate::recovery::{Recovery, separate};
use crate::zeroed::with_zeroed_memories;

/// What re-arming needs of one property.
#[derive(Clone, Copy, Default)]
pub struct Bookkeeping {
    /// In the shared section: the property waits for a run to begin, since the rest of one would pass for a whole.
    pub waiting: Option<RegisterId>,
    /// It still waits at this event.
    pub is_held: Option<Node>,
    /// Its history has a gap, which `incomplete` does not show once there is a verdict.
    pub has_gap: Option<RegisterId>,
    /// In the shared section: events were missed, so the state there that the property reads may be wrong.
    pub has_missed: Option<RegisterId>,
}

/// A circuit whose properties can be re-armed.
pub struct Rearmable {
    pub circuit: Circuit,
    pub books: FxHashMap<SectionId, Bookkeeping>,
    pub recovery: Option<Recovery>,
}

fn add_node(circuit: &mut Circuit, op: Op, args: &[Node]) -> Node {
    circuit.nodes.push(Operation { op, args: args.to_vec(), width: 1, axes: Vec::new(), name: None });
    Node(circuit.nodes.len() - 1)
}

fn constant(circuit: &mut Circuit, value: bool) -> Node {
    add_node(circuit, Op::Const(value.into()), &[])
}

/// A bit that starts clear, and that nothing drives yet.
fn add_register(circuit: &mut Circuit, section: SectionId, name: String) -> RegisterId {
    let never = constant(circuit, false);
    circuit.registers.push(Register {
        name,
        section,
        width: 1,
        axes: Vec::new(),
        start: false.into(),
        enable: never,
        next: never,
        on_allocate: Vec::new(),
    });
    RegisterId(circuit.registers.len() - 1)
}

/// A bit that is set by `cause`, and when events are missed.
fn add_latch(circuit: &mut Circuit, section: SectionId, name: String, cause: Option<Node>) -> RegisterId {
    let id = add_register(circuit, section, name);
    let set = constant(circuit, true);
    circuit.on_loss.push((id, set));
    let register = &mut circuit.registers[id.0];
    register.enable = cause.unwrap_or(register.enable);
    register.next = set;
    id
}

/// The register `waiting`, and whether the property still waits at this event.
fn add_wait(circuit: &mut Circuit, section: SectionId, in_run: Node, run_step: Option<Node>) -> (RegisterId, Node) {
    let id = add_register(circuit, SectionId::SHARED, format!("waiting_{}", circuit[section].name));
    let is_waiting = add_node(circuit, Op::Register(id, Vec::new()), &[]);
    let first = add_node(circuit, Op::Not, &[in_run]);
    let begins = run_step.map_or(first, |step| add_node(circuit, Op::And, &[step, first]));
    let goes_on = add_node(circuit, Op::Not, &[begins]);
    circuit.registers[id.0].enable = add_node(circuit, Op::And, &[is_waiting, begins]);
    let is_held = add_node(circuit, Op::And, &[is_waiting, goes_on]);
    circuit.nodes[is_held.0].name = Some("waits_for_run".to_owned());
    (id, is_held)
}

/// Whether the flags of a section depend on shared state.
fn reads_shared(circuit: &Circuit, section: SectionId) -> bool {
    let is_own_flag =
        |output: &Output| matches!(output.role, Role::Flag(..)) && circuit[output.register].section == section;
    let needed = Needed::by(circuit, is_own_flag);
    circuit.all_state().any(|state| circuit.label(state).1 == SectionId::SHARED && needed.state(state))
}

impl Rearmable {
    /// A part of a distributed monitor, which cannot be re-armed.
    pub fn never(circuit: &Circuit) -> Rearmable {
        Rearmable { circuit: circuit.clone(), books: FxHashMap::default(), recovery: None }
    }

    pub fn new(circuit: &Circuit) -> Rearmable {
        let original = &with_zeroed_memories(circuit);
        let mut circuit = original.clone();
        let mut books = FxHashMap::default();
        let mut has_missed = None;
        for section in (1..original.sections.len()).map(SectionId) {
            let rearming = &original[section].rearming;
            let mut book = Bookkeeping::default();
            if let Some(in_run) = rearming.in_run {
                let (waiting, is_held) = add_wait(&mut circuit, section, in_run, rearming.run_step);
                book.waiting = Some(waiting);
                book.is_held = Some(is_held);
            }
            if rearming.keeps_history {
                // Its history must go on growing after its verdict.
                circuit.sections[section.0].settled_by.clear();
                book.has_gap = Some(add_latch(&mut circuit, section, "has_gap".to_owned(), rearming.may_miss));
            }
            if original[section].after_loss == AfterLoss::Stops && reads_shared(original, section) {
                let add = || add_latch(&mut circuit, SectionId::SHARED, "has_missed".to_owned(), None);
                book.has_missed = Some(*has_missed.get_or_insert_with(add));
            }
            books.insert(section, book);
        }
        let recovery = separate(&mut circuit);
        Rearmable { circuit, books, recovery }
    }

    /// What is built without the witness. A circuit with no flags is a round of a site, and all its outputs count.
    pub fn core(&self) -> Needed {
        let has_flags = self.circuit.property_count() > 0;
        let mut circuit = self.circuit.clone();
        circuit.outputs.retain(|output| !has_flags || matches!(output.role, Role::Flag(..)));
        let registers = self.books.values().flat_map(|book| [book.waiting, book.has_gap, book.has_missed]).flatten();
        let role = Role::Detail { comment: String::new(), signed: false };
        circuit.outputs.extend(registers.map(|register| Output { register, role: role.clone() }));
        Needed::by(&circuit, |_| true)
    }
}
