//! On the host: registers that count in every slot of a pool at once.
//!
//! One total takes the increments of all events. A slot keeps how far its own value is from that, its *base*, which
//! stays as it is while the slot only counts.

use twinwatch_circuit::{AxisId, Builder, Node, RegisterId};
use twinwatch_lang::{Op, Span, TermId, Variable, VariableId};

use super::stepper::Stepper;
use crate::automaton::Wakeup;
use crate::expression::{Value, Values};
use crate::rewrite::Rewrite;

pub struct Counter {
    pub state: usize,
    pub register: usize,
    /// What this event adds is unknown.
    pub is_unsure: Node,
    /// The total before this event, and after it.
    total: Node,
    next_total: Node,
    base: RegisterId,
}

impl Counter {
    /// The counters of one state, in the pool that `axis` ranges over.
    pub fn all(stepper: &mut Stepper, wakeup: &Wakeup, axis: AxisId) -> Vec<Counter> {
        let counter = |&(register, amount): &(usize, TermId)| {
            let variable = stepper.automaton.states[wakeup.state].registers[register];
            let name = format!("{}_{}", stepper.state_name(wakeup.state), stepper.name_of(variable));
            let width = stepper.type_of(variable).width;
            let amount = stepper.lowering.lower(stepper.frame, amount);
            let b = &mut stepper.lowering.b;
            let (sum, total) = b.register(&format!("{name}_total"), width, 0u32, &[]);
            let added = b.fit(amount, width);
            let next_total = b.add(total, added);
            b.drive(sum, stepper.scope.clock.step, next_total);
            let (base, _) = b.register(&format!("{name}_base"), width, 0u32, &[axis]);
            Counter { state: wakeup.state, register, is_unsure: b.not(amount.known), total, next_total, base }
        };
        wakeup.counters.iter().map(counter).collect()
    }

    pub fn base(&self, b: &mut Builder, axis: AxisId) -> Node {
        b.read_register(self.base, &[axis])
    }

    /// The base of a slot that has `value` after this event.
    pub fn base_for(&self, b: &mut Builder, value: Node) -> Node {
        b.sub(value, self.next_total)
    }

    /// The value in a slot at this event.
    pub fn value(&self, b: &mut Builder, axis: AxisId) -> Node {
        let base = self.base(b, axis);
        b.add(base, self.total)
    }

    /// Gives each slot that is visited its `next` value, and the slot of each request its `first`.
    pub fn set(&self, b: &mut Builder, step: Node, next: Node, first: &[Node]) {
        let next = self.base_for(b, next);
        b.drive(self.base, step, next);
        let first = first.iter().map(|&value| self.base_for(b, value)).collect();
        b.on_allocate(self.base, first);
    }

    /// `condition` with the base in place of the register. Adds the variable for that to `values`.
    pub fn by_base(
        &self,
        stepper: &mut Stepper,
        condition: TermId,
        axis: AxisId,
        values: &mut Vec<(VariableId, Value)>,
    ) -> TermId {
        let register = stepper.automaton.states[self.state].registers[self.register];
        let ty = stepper.type_of(register);
        let [base, total] =
            [self.base(&mut stepper.lowering.b, axis), self.total].map(|it| stepper.typed(register, it));
        let total = stepper.lowering.add_signal("total".to_owned(), ty, total);
        let spec = &mut stepper.lowering.spec;
        let variable = VariableId(spec.variables.len());
        spec.variables.push(Variable { name: "base".to_owned(), range: ty.range(), span: Span::default() });
        values.push((variable, base));
        let terms = &mut spec.terms;
        let summands =
            [terms.variable(variable, ty.range()), terms.leaf(Op::Signal(total), ty.range(), Span::default())];
        let sum = terms.make(Op::Add, &summands);
        let value = terms.make(Op::Wrap(ty), &[sum]);
        terms.with_value(condition, register, value)
    }
}
