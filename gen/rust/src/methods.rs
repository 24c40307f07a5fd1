//! The methods of `Monitor` that depend on the circuit.

use rustc_hash::FxHashMap;
use twinwatch_circuit::{Flag, RegisterId, SectionId, State};

use crate::interface::Field;
use crate::machine::Machine;
use crate::routines;
use crate::syntax::expression::{Expression, Local, Reference};
use crate::syntax::outline;
use crate::syntax::statement::{Caller, Function, Statement};
use crate::write::context::Context;
use crate::write::convert::to_public;

/// For each section, the statements that tell it of a loss.
type Losses = FxHashMap<SectionId, Vec<Statement>>;

fn own(field: &str) -> Expression {
    Expression::Reference(Reference::Own).member(field)
}

fn changing(name: &str, body: Vec<Statement>) -> Function {
    Function { references: vec![(Reference::Own, true)], ..Function::new(name, Caller::Seldom, body) }
}

fn when(condition: Expression, then: Vec<Statement>) -> Statement {
    Statement::If { condition, then, otherwise: Vec::new() }
}

/// The index and the section of each property.
fn sections(context: &Context) -> impl Iterator<Item = (usize, SectionId)> {
    let circuit = &context.logic.circuit;
    (0..circuit.property_count())
        .filter_map(|index| Some((index, circuit[circuit.flag(Flag::Incomplete, index)?].section)))
}

/// The same of each that can keep its history.
pub fn keeping_history(context: &Context) -> impl Iterator<Item = (usize, SectionId)> {
    sections(context).filter(|(_, section)| context.logic.books.get(section).is_some_and(|book| book.has_gap.is_some()))
}

/// The parameter that has a bit for each property to be re-armed.
fn chosen() -> Local {
    Local { id: 0, name: "properties".into(), ty: "u64".into() }
}

fn is_chosen(context: &Context, property: usize) -> Expression {
    Expression::Local(chosen()).infix("&", context.property_bit(property)).infix("!=", Expression::count(0u32))
}

fn mask(flag: Flag) -> Expression {
    own(Reference::Verdicts.name()).member(flag.name())
}

fn clear(flag: Flag) -> Statement {
    Statement::Do(mask(flag).mutating_method("set", vec![Expression::Local(chosen()), Expression::Bool(false)]))
}

fn rearm(context: &Context, losses: &Losses) -> Function {
    let place = |register: RegisterId| context.place(State::Register(register), None);
    let renew = |(property, section): (usize, SectionId)| {
        let book = context.logic.books[&section];
        let holder = context.layout.holder(section);
        let new = Expression::Path(format!("{}State::NEW", holder.title));
        let mut body = vec![Statement::Assign { target: own(&holder.name), value: new }];
        body.extend(
            book.waiting.map(|waiting| Statement::Assign { target: place(waiting), value: Expression::Bool(true) }),
        );
        body.extend(book.has_missed.map(|has_missed| when(place(has_missed), losses[&section].clone())));
        when(is_chosen(context, property), body)
    };
    let body = context.layout.masks.iter().copied().map(clear).chain(sections(context).map(renew)).collect();
    Function { parameters: vec![chosen()], ..changing("rearm", body) }.about(
        "Makes the properties of a mask start afresh, from the next event or the next run that begins. The spec's\n\
         registers and queues go on as they are, so one that a loss has left in doubt makes it incomplete again.",
    )
}

/// What `rearm_keeping_history` does. A gap that a verdict has hidden counts as a loss.
fn clear_verdicts(context: &Context, losses: &Losses) -> Function {
    let show_gap = |(property, section): (usize, SectionId)| {
        let has_gap = context.place(State::Register(context.logic.books[&section].has_gap?), None);
        let is_hidden = mask(Flag::Incomplete).method("has", vec![context.property_bit(property)]).negated();
        Some(when(is_chosen(context, property).and(has_gap), vec![when(is_hidden, losses[&section].clone())]))
    };
    let verdicts = context.layout.masks.iter().copied().filter(|&flag| flag != Flag::Incomplete).map(clear);
    let body = verdicts.chain(keeping_history(context).filter_map(show_gap)).collect();
    Function { parameters: vec![chosen()], caller: Caller::Internal, ..changing("clear_verdicts", body) }
}

/// The method that fills a `Witness`.
fn explain(context: &Context, witness: &[Field]) -> Function {
    let assignment = |((register, ..), field): ((RegisterId, &str, bool), &Field)| Statement::Assign {
        target: Expression::Reference(Reference::Witness).member(&field.name),
        value: to_public(context.register(State::Register(register), None), field.width, field.ty),
    };
    let body = context.logic.circuit.details().zip(witness).map(assignment).collect();
    let references = vec![(Reference::Own, false), (Reference::Witness, true)];
    Function { only_with_witness: true, references, ..Function::new("explain", Caller::Internal, body) }
}

/// The method `step`, which after a loss first calls one that works out what is in doubt.
fn step(machine: &mut Machine) -> Function {
    let mut step = machine.step();
    let Some(recovery) = machine.context.logic.recovery.clone() else { return step };
    if !machine.context.logic.is_core_state(State::Register(recovery.waker)) {
        return step;
    }
    let body = machine.statements(routines::recover(&machine.context.logic, &recovery));
    let recover = Function { caller: Caller::Cold, ..outline::method("recover", body) };
    let call = outline::call(&recover, Expression::Reference(Reference::Own), |own, _| Expression::Reference(own));
    let is_recovering = machine.context.place(State::Register(recovery.waker), None);
    step.body.insert(0, when(is_recovering, vec![Statement::Do(call)]));
    machine.add(recover.about(
        "Works out which bits of the shared state a loss may have changed, and which properties must not see this event.",
    ));
    step
}

pub fn add_all(machine: &mut Machine, witness: &[Field], can_rearm: bool) {
    let flags = Expression::Reference(Reference::Own).method("flags", Vec::new());
    let step = step(machine).about("Takes one event, and returns the flags after it.");
    machine.add(Function { results: vec![(flags, "Flags".to_owned())], ..step });

    let order: Vec<SectionId> =
        routines::properties(&machine.context.logic.circuit).chain([SectionId::SHARED]).collect();
    let loss = |&section: &SectionId| (section, machine.statements(routines::lost(&machine.context.logic, section)));
    let losses: Losses = order.iter().map(loss).collect();
    machine.add(changing("lost", order.iter().flat_map(|section| losses[section].clone()).collect()).about(
        "Tells the monitor that the caller missed an event. Undecided properties become incomplete, and give no verdict\n\
         that the missed event could have changed.",
    ));
    if can_rearm {
        machine.add(rearm(&machine.context, &losses));
        machine.add(clear_verdicts(&machine.context, &losses));
    }
    machine.add(explain(&machine.context, witness));
}
