//! Instances of states: taking their edges, comparing them, and choosing among them.

use twinwatch_circuit::Node;
use twinwatch_lang::{TermId, Type, VariableId};

use super::Stepper;
use crate::EVENT_BITS;
use crate::automaton::{Automaton, Keeping, Order};
use crate::lower::{Frame, Value};

/// An instance of a state. Its values are always known, since an edge that needs an unknown one is not taken.
#[derive(Clone)]
pub struct Instance {
    pub active: Node,
    pub values: Vec<Value>,
    /// The event at which it took its data from the stream.
    pub since: Node,
    /// Whether it is new: it has no data and no count from the instance that it comes from.
    pub fresh: bool,
}

impl Stepper<'_> {
    pub(super) fn type_of(&self, variable: VariableId) -> Type {
        self.l.spec.variables[variable.0].range.smallest_type()
    }

    pub(super) fn typed(&mut self, variable: VariableId, bits: Node) -> Value {
        Value { signed: self.type_of(variable).signed, ..self.l.certain(bits) }
    }

    /// An instance that is not active.
    pub(super) fn absent(&mut self, state: usize) -> Instance {
        let types: Vec<Type> =
            self.automaton.states[state].registers.iter().map(|&register| self.type_of(register)).collect();
        let values = types.into_iter().map(|ty| self.l.constant(&0.into(), ty)).collect();
        Instance { active: self.l.b.bit(false), values, since: self.l.b.word(EVENT_BITS, 0u32), fresh: true }
    }

    /// The frame of the event, with values for some variables.
    pub(super) fn frame_with(&mut self, values: impl IntoIterator<Item = (VariableId, Value)>) -> Frame {
        let mut frame = self.frame.clone();
        for (variable, value) in values {
            let range = self.l.spec.variables[variable.0].range.clone();
            frame.set(self.l.spec.terms.variable(variable, range), value);
        }
        frame
    }

    /// The registers of the one instance that a state has outside any store.
    pub(super) fn single_values(&self, state: Option<usize>) -> Vec<(VariableId, Value)> {
        let values = |state: usize| {
            Some(
                self.automaton.states[state]
                    .registers
                    .iter()
                    .copied()
                    .zip(self.singles[state].as_ref()?.values.clone()),
            )
        };
        state.and_then(values).into_iter().flatten().collect()
    }

    /// What leaves an instance along each edge that its state has in `automaton`, and whether that needs an unknown value.
    pub(super) fn leave(
        &mut self,
        automaton: &Automaton<TermId>,
        from: usize,
        instance: &Instance,
        key: Option<Value>,
    ) -> (Vec<Instance>, Node) {
        let state = &automaton.states[from];
        let values: Vec<(VariableId, Value)> =
            state.registers.iter().copied().zip(instance.values.iter().copied()).chain(state.key.zip(key)).collect();
        let mut own = (!values.is_empty()).then(|| self.frame_with(values));
        let (mut arrivals, mut doubts) = (Vec::new(), Vec::new());
        for edge in &state.edges {
            let guard = self.l.lower(own.as_mut().unwrap_or(self.frame), edge.guard);
            let (possible, terms) = (self.l.possibly(guard), &self.l.spec.terms);
            let mut read = edge.values.iter().flat_map(|&value| &terms.facts(value).variables).peekable();
            let keeps_key = state.key.is_some()
                && edge.spread.is_none()
                && edge.to.is_some_and(|to| automaton.states[to].key.is_some());
            let fresh = read.peek().is_none();
            let carries = keeps_key
                || read.any(|&variable| {
                    state.key == Some(variable) || state.data().any(|register| state.registers[register] == variable)
                });
            let mut arrival = edge.to.map_or(Instance { values: Vec::new(), ..instance.clone() }, |to| self.absent(to));
            if !self.l.b.is_zero(possible) {
                for (value, &term) in arrival.values.iter_mut().zip(&edge.values) {
                    let new = self.l.lower(own.as_mut().unwrap_or(self.frame), term);
                    *value = self.l.convert(new, self.l.type_of(*value));
                }
            }
            let certain = [self.l.surely(guard), self.l.all_known(&arrival.values)];
            let certain = self.l.b.all(certain);
            doubts.push(self.l.b.and_not(possible, certain));
            let values = arrival
                .values
                .iter()
                .map(|value| Value { signed: value.signed, ..self.l.certain(value.bits) })
                .collect();
            arrivals.push(Instance {
                active: self.l.b.and(instance.active, certain),
                values,
                since: if carries { instance.since } else { self.l.now },
                fresh,
            });
        }
        let doubt = self.l.b.some(doubts);
        (arrivals, self.l.b.and(instance.active, doubt))
    }

    /// An instance that is active if either is, with the values of `then` if `condition` is set.
    pub(super) fn either(&mut self, condition: Node, then: &Instance, otherwise: &Instance) -> Instance {
        if self.l.b.is_zero(otherwise.active) && condition == then.active {
            return then.clone();
        }
        let b = &mut self.l.b;
        let values = then
            .values
            .iter()
            .zip(&otherwise.values)
            .map(|(new, old)| Value { bits: b.mux(condition, new.bits, old.bits), ..*old })
            .collect();
        Instance {
            values,
            active: b.or(then.active, otherwise.active),
            since: b.mux(condition, then.since, otherwise.since),
            fresh: then.fresh && otherwise.fresh,
        }
    }

    /// Whether the values of `one` ask at least as much as those of `other`; with `exactly`, whether they are the same.
    pub(super) fn covers(&mut self, state: usize, one: &Instance, other: &Instance, exactly: bool) -> Node {
        let pairs = one.values.iter().zip(&other.values).zip(&self.automaton.states[state].orders);
        let short = pairs.map(|((&one, &other), order)| match order {
            Order::Greater if !exactly => self.l.is_less(one, other),
            Order::Less if !exactly => self.l.is_less(other, one),
            _ => {
                let equal = self.l.are_equal(one, other);
                self.l.b.not(equal)
            }
        });
        let short: Vec<Node> = short.collect();
        let short = self.l.b.some(short);
        self.l.b.not(short)
    }

    /// The one instance that stands for all that arrive at a state. Of equal ones, the first stays.
    pub(super) fn best(&mut self, index: usize, arrivals: Vec<Instance>) -> Instance {
        let (state, absent) = (&self.automaton.states[index], self.absent(index));
        let arrivals = arrivals.into_iter().filter(|arrival| !self.l.b.is_zero(arrival.active));
        let (fresh, counted): (Vec<Instance>, Vec<Instance>) = arrivals.partition(|arrival| arrival.fresh);
        let mut better = |best: Instance, other: Instance| {
            let holds_its_place = match state.keeping {
                // A timer that starts now is never older than one that has been counted on.
                Keeping::Extreme if state.is_timer(0) && best.fresh != other.fresh => {
                    self.l.b.bit(state.orders[0] == Order::Greater)
                }
                Keeping::Extreme => self.covers(index, &best, &other, false),
                _ => self.l.b.bit(true),
            };
            let (stays, unbeaten) = (self.l.b.implies(other.active, holds_its_place), best.active);
            let stays = self.l.b.and(unbeaten, stays);
            self.either(stays, &best, &other)
        };
        let finalists = [counted, fresh].map(|arrivals| arrivals.into_iter().reduce(&mut better));
        finalists.into_iter().flatten().reduce(better).unwrap_or(absent)
    }
}
