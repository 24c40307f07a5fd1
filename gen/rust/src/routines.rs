//! The updates of each thing that a monitor does.

use twinwatch_circuit::{Circuit, RegisterId, Role, SectionId, State, TableId, gate};

use crate::logic::Logic;
use crate::recovery::Recovery;
use crate::stores::{memory, pool, register, table};
use crate::update::{Literal, Phases, Scope, Update, Value};

fn states(logic: &Logic, section: SectionId, in_core: bool) -> Vec<State> {
    let circuit = &logic.circuit;
    let is_flag = |state: State| {
        let flags = circuit.outputs.iter().filter(|output| matches!(output.role, Role::Flag(..)));
        flags.map(|output| State::Register(output.register)).any(|flag| flag == state)
    };
    let is_usual = |state: State| logic.recovery.as_ref().is_none_or(|recovery| !recovery.states.contains(&state));
    let belongs =
        |&state: &State| circuit.label(state).1 == section && logic.is_core_state(state) == in_core && is_usual(state);
    let mut states: Vec<State> = circuit.all_state().filter(belongs).collect();
    // Flags read the most and registers are read the most, so this order needs the fewest copies of old values.
    states.sort_by_cached_key(|&state| (!is_flag(state), matches!(state, State::Register(_))));
    states
}

/// The writes that come before everything else in a section.
fn first_writes(logic: &Logic, states: &[State]) -> Vec<Update> {
    let write = |&state: &State| match state {
        State::Memory(id) if logic.is_written_first(state) => Some(memory::update(&logic.circuit, id)),
        _ => None,
    };
    states.iter().filter_map(write).collect()
}

/// All other updates of these states.
fn commit(logic: &Logic, states: &[State]) -> Phases {
    let circuit = &logic.circuit;
    let mut changes = Vec::new();
    let mut clears = Vec::new();
    for &state in states.iter().filter(|&&state| pool::axes(circuit, state).is_empty()) {
        match state {
            State::Register(id) => changes.extend(register::updates(circuit, id)),
            State::Memory(id) if !logic.is_written_first(state) => changes.push(memory::update(circuit, id)),
            State::Table(id) => {
                changes.extend(table::changes(circuit, id));
                clears.push(table::clear(circuit, id));
            }
            _ => {}
        }
    }
    [vec![changes, clears], pool::phases(circuit, states)].concat()
}

fn for_witness(phases: Phases) -> Vec<Update> {
    vec![Update::within(Scope::Witness, phases)]
}

/// The phases of a section, around `others`, which read its state. The witness comes first, since it reads the rest.
fn section(logic: &Logic, section: SectionId, others: Phases) -> Phases {
    let core = states(logic, section, true);
    let record = states(logic, section, false);
    let first = vec![first_writes(logic, &core), for_witness(vec![first_writes(logic, &record)])];
    [first, others, vec![for_witness(commit(logic, &record))], commit(logic, &core)].concat()
}

/// A property's section. It is skipped once it is decided, while it waits for a run, and at events where it has nothing to do.
fn property(logic: &Logic, id: SectionId) -> Update {
    let circuit = &logic.circuit;
    let mut phases = section(logic, id, Vec::new());
    if let Some(wakers) = gate(circuit, id, |node| logic.is_core(Value::Node(node))) {
        phases = vec![vec![Update::within(Scope::Gate(wakers.into_iter().map(Literal::set).collect()), phases)]];
    }
    let undecided = circuit[id].settled_by.iter().map(|&output| Literal::clear(logic.flag(circuit[output].register)));
    let is_held = logic.books.get(&id).and_then(|book| book.is_held);
    Update {
        guard: undecided.chain(is_held.map(Literal::clear)).collect(),
        ..Update::within(Scope::Section(id, "step"), phases)
    }
}

/// The sections of the properties.
pub fn properties(circuit: &Circuit) -> impl Iterator<Item = SectionId> {
    let has_state = |&id: &SectionId| circuit.all_state().any(|state| circuit.label(state).1 == id);
    (1..circuit.sections.len()).map(SectionId).filter(has_state)
}

/// Takes one event.
pub fn step(logic: &Logic) -> Phases {
    let circuit = &logic.circuit;
    section(logic, SectionId::SHARED, properties(circuit).map(|id| vec![property(logic, id)]).collect())
}

/// Takes one event with the state that changes only after a loss.
pub fn recover(logic: &Logic, recovery: &Recovery) -> Phases {
    let own = |in_core: bool| {
        let is_own = |state: &State| recovery.states.contains(state) && logic.is_core_state(*state) == in_core;
        commit(logic, &Vec::from_iter(logic.circuit.all_state().filter(is_own)))
    };
    [vec![for_witness(own(false))], own(true)].concat()
}

/// Tells one section that events were missed. The shared one must come last, since the others read it.
pub fn lost(logic: &Logic, section: SectionId) -> Phases {
    let circuit = &logic.circuit;
    let assignments = |in_core: bool| {
        let belongs =
            |id: RegisterId| circuit[id].section == section && logic.is_core_state(State::Register(id)) == in_core;
        let own = circuit.on_loss.iter().filter(|&&(id, _)| belongs(id));
        own.flat_map(|&(id, value)| register::assignments(circuit, id, &[], value)).collect()
    };
    let emptied = |in_core: bool| {
        let belongs =
            |&id: &TableId| circuit[id].section == section && logic.is_core_state(State::Table(id)) == in_core;
        circuit.emptied_on_loss().filter(belongs).map(|id| Update::new(Vec::new(), table::emptying(id))).collect()
    };
    let phases = vec![for_witness(vec![assignments(false), emptied(false)]), assignments(true), emptied(true)];
    if section == SectionId::SHARED {
        phases
    } else {
        vec![vec![Update::within(Scope::Section(section, "lost"), phases)]]
    }
}
