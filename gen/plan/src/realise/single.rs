//! The states that need no store: those with one instance that matters, and delay lines.

use num_bigint::BigInt;
use twinwatch_circuit::{Node, RegisterId};
use twinwatch_lang::TermId;

use super::{Instance, Stepper};
use crate::EVENT_BITS;
use crate::automaton::{Edge, Keeping};

/// The registers that keep one instance.
pub struct Kept {
    pub state: usize,
    active: RegisterId,
    values: Vec<RegisterId>,
    since: Option<RegisterId>,
}

impl Stepper<'_> {
    /// Registers for one instance of a state, and that instance as it is at this event.
    pub(super) fn kept(&mut self, index: usize) -> (Kept, Instance) {
        let (state, axes) = (&self.automaton.states[index], self.clock.axes);
        let name = format!("{}state{index}", self.name);
        let (active, stored) = self.l.b.register(&name, 1, 0u32, axes);
        let now =
            if index == 0 { self.l.b.or(stored, self.clock.first) } else { self.l.b.and_not(stored, self.clock.first) };
        let register = |&variable: &twinwatch_lang::VariableId| {
            let (own, width) = (&self.l.spec.variables[variable.0].name, self.type_of(variable).width);
            let (register, bits) = self.l.b.register(&format!("{name}_{own}"), width, 0u32, axes);
            (register, self.typed(variable, bits))
        };
        let (registers, values) = state.registers.iter().map(register).unzip();
        let since = state.data().next().map(|_| self.l.b.register(&format!("{name}_since"), EVENT_BITS, 0u32, axes));
        let instance =
            Instance { active: now, values, since: since.map_or(self.l.now, |(_, since)| since), fresh: false };
        (Kept { state: index, active, values: registers, since: since.map(|(register, _)| register) }, instance)
    }

    pub(super) fn keep(&mut self, kept: &Kept, instance: &Instance) {
        let values = kept.values.iter().copied().zip(instance.values.iter().map(|value| value.bits));
        for (register, next) in
            values.chain([(kept.active, instance.active)]).chain(kept.since.zip(Some(instance.since)))
        {
            self.l.b.drive(register, self.clock.step, next);
        }
    }

    /// A delay line acts as two instances: the one whose wait is over, and one for all that are still waiting.
    fn line(&mut self, index: usize, age: u64, entered: Node) -> [Instance; 2] {
        let (state, name) = (&self.automaton.states[index], format!("{}state{index}", self.name));
        let (limit, ty) = (state.timers[0].limit, self.type_of(state.registers[0]));
        let due = self.l.delay_line(&name, self.clock, entered, limit - age);
        let earlier = self.l.recently(&name, self.clock, entered, limit - age - 1);
        [(due, limit), (self.l.b.or(entered, earlier), age)].map(|(active, age)| Instance {
            active,
            values: vec![self.l.constant(&BigInt::from(age), ty)],
            since: self.l.now,
            fresh: false,
        })
    }

    pub(super) fn leave_singles(&mut self) -> Vec<Kept> {
        let (automaton, mut all_kept) = (self.automaton, Vec::new());
        let is_entered = automaton.edges().any(|(_, edge)| edge.to == Some(0));
        for (index, state) in automaton.states.iter().enumerate().filter(|(_, state)| !state.is_stored()) {
            let for_ever = |edge: &Edge<TermId>| edge.to == Some(0) && self.l.spec.terms.as_int(edge.guard).is_some();
            let instance = if index == 0 && (!is_entered || state.edges.iter().any(for_ever)) {
                self.step.active[0] = self.l.b.bit(is_entered);
                Instance {
                    active: if is_entered { self.step.active[0] } else { self.clock.first },
                    since: self.l.now,
                    ..self.absent(0)
                }
            } else {
                let (kept, instance) = self.kept(index);
                all_kept.push(kept);
                instance
            };
            let instances = if let Keeping::Line(age) = state.keeping {
                self.line(index, age, instance.active).into()
            } else {
                vec![instance]
            };
            for instance in &instances {
                let (arrivals, doubt) = self.leave(automaton, index, instance, None);
                arrivals
                    .iter()
                    .enumerate()
                    .for_each(|(position, arrival)| self.send((index, position), instance, None, arrival, None));
                self.doubt(None, doubt);
            }
            // Of a delay line, only the instance whose wait is over leads anywhere.
            self.singles[index] = instances.into_iter().next();
        }
        all_kept
    }

    pub(super) fn enter_singles(&mut self, all_kept: Vec<Kept>) {
        for kept in all_kept {
            let arrivals: Vec<Instance> = self.arrived(kept.state).into_iter().map(|(_, arrival)| arrival).collect();
            self.step.active[kept.state] = self.l.b.some(arrivals.iter().map(|arrival| arrival.active));
            let is_line = matches!(self.automaton.states[kept.state].keeping, Keeping::Line(_));
            let best =
                self.best(kept.state, arrivals.into_iter().filter(|arrival| arrival.fresh || !is_line).collect());
            self.keep(&kept, &best);
        }
    }
}
