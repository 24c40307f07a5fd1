//! Registers. Each changes only while its stage holds an event.

use twinwatch_circuit::{AxisId, Node, RegisterId};
use twinwatch_hdl::Module;

use super::draft::{Draft, LATE, output, reset, valid};
use super::operator::first_of;
use super::pool::Pool;
use crate::dataflow::{Delay, ElementId, Expr, Kind, Output, Pin, ValueId};
use crate::expr::Operator;
use crate::forms::Store;

/// A wider counter is kept in two halves.
const WIDEST_COUNTER: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// It is read in the stage that writes it, or later.
    InStage,
    /// The next event reads its next value, a stage before.
    Early,
    /// It only counts, with `tw_counter`.
    Counter { saturates: bool },
}

pub enum Register {
    /// Nothing ever changes it.
    Constant(Expr),
    Changing(Changing),
}

pub struct Changing {
    id: RegisterId,
    form: Form,
    element: ElementId,
    before: ValueId,
}

/// The way from an enable to all the flip-flops that share it.
fn enable_setup(draft: &Draft, enable: Node) -> Delay {
    match draft.enabled_bits[&enable] {
        ..16 => 4,
        16..64 => 12,
        _ => 26,
    }
}

impl Register {
    pub fn declare(draft: &mut Draft, id: RegisterId) -> Register {
        let circuit = draft.circuit;
        let register = &circuit[id];
        let width = u64::from(register.width);
        let is_disabled = circuit.constant(register.enable).is_some_and(|enable| !enable.bit(0));
        if register.on_allocate.is_empty() && is_disabled || circuit.is_dormant(id) {
            return Register::Constant(Expr::word(width, register.start.clone()));
        }
        let is_output = draft.shown.contains(&id);
        let form = match circuit.counts(id).filter(|_| register.width > WIDEST_COUNTER && !is_output) {
            _ if draft.forms.is_plain => Form::InStage,
            Some(saturates) => Form::Counter { saturates },
            None => draft.forms.choose(Store::Register(id), &[(Form::InStage, 0), (Form::Early, 0)]),
        };
        let kind = match form {
            Form::Counter { saturates } => {
                Kind::Instance(Module::Counter, vec![("WIDTH", width), ("SATURATES", saturates.into())])
            }
            _ => Kind::Register,
        };
        let element = draft.element(&register.name, register.section, kind, Some(Store::Register(id)));
        draft.flow.elements[element.0].axes = register.axes.clone();
        let before = match form {
            Form::Early => Output { offset: -1, ..output(element, "next", LATE) },
            _ => output(element, "count", 0),
        };
        let before = draft.output(register.name.clone(), width, before);
        Register::Changing(Changing { id, form, element, before })
    }

    /// Its value before the event, in the slots that `axes` stand for.
    pub fn before(&self, draft: &Draft, axes: &[AxisId]) -> Expr {
        match self {
            Register::Constant(value) => value.clone(),
            Register::Changing(own) => draft.flow.read_in(own.before, axes),
        }
    }

    /// Its value after the event, which it has a stage later.
    pub fn after(&self, draft: &mut Draft) -> Expr {
        let Register::Changing(own) = self else { return self.before(draft, &[]) };
        let register = &draft.circuit[own.id];
        let after = Output { offset: 1, after_reset: Some(register.start.clone()), ..output(own.element, "after", 0) };
        let value = draft.output(format!("{}_out", register.name), register.width.into(), after);
        draft.flow.read(value)
    }

    pub fn connect(&self, draft: &mut Draft, pools: &[Pool]) {
        let Register::Changing(Changing { id, form, element, .. }) = *self else { return };
        let register = &draft.circuit[id];
        let setup = if register.width == 1 { 4 } else { enable_setup(draft, register.enable) };
        let enable = draft.at_event(register.enable);
        if let Form::Counter { .. } = form {
            let pins = [
                Pin::clock(),
                Pin::new("clear", reset(register.section), 0, 0),
                Pin::new("step", enable, 0, setup.max(20)),
            ];
            return draft.connect(element, pins);
        }
        let mut cases = Vec::new();
        match register.axes.first() {
            None => cases.push((reset(register.section), Expr::word(register.width.into(), register.start.clone()))),
            Some(&axis) if !register.on_allocate.is_empty() => {
                let takers = pools[draft.circuit[axis].pool.0].takers(draft, axis);
                for (taker, &value) in takers.into_iter().zip(&register.on_allocate) {
                    let value = if draft.circuit[value].axes.is_empty() {
                        draft.expr(value)
                    } else {
                        let values = draft.across(value, axis);
                        first_of(
                            draft,
                            &format!("{}_inherited", register.name),
                            register.section,
                            taker.clone(),
                            values,
                        )
                    };
                    cases.push((valid().and(taker.reduce(Operator::Any)), value));
                }
            }
            Some(_) => {}
        }
        cases.extend((!enable.is_bit(false)).then(|| (enable, draft.expr(register.next))));
        let pins = |(when, value)| [Pin::new("when", when, 0, setup), Pin::new("value", value, 0, 0)];
        draft.connect(element, cases.into_iter().flat_map(pins));
    }
}
