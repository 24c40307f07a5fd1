//! Automata as circuits. A state with one instance is a bit with its registers beside it; others are in a table or a pool.

mod gates;
mod instance;
mod loose;
mod pool;
mod single;
mod slice_table;
mod slices;

use indexmap::IndexMap;
use twinwatch_circuit::{AxisId, Node};
use twinwatch_lang::TermId;

use crate::automaton::{Automaton, Layout};
use crate::lower::{Clock, Frame, Lowering, Value};
pub use gates::Outcome;
use instance::Instance;

/// What one step of an automaton does.
pub struct Step {
    /// An edge to the end is taken; `good` if it is the `satisfied` of a block.
    pub bad: Node,
    pub good: Node,
    /// For each state, whether it is active afterwards. The states of one store all count as active if any is.
    pub active: Vec<Node>,
    /// An unknown value is needed.
    pub unsure: Node,
    /// An instance found no room.
    pub overflow: Node,
    pub evidence: Vec<Evidence>,
}

/// An instance that may reach the end at this event.
#[derive(Clone)]
pub struct Evidence {
    pub reaches: Node,
    /// What its state stands for.
    pub label: String,
    /// The event at which it took its values.
    pub since: Node,
    pub values: Vec<(String, Value)>,
}

/// One step of an automaton, in the making. First every instance says where it goes, and then every state takes in
/// what has arrived.
struct Stepper<'a> {
    l: &'a mut Lowering,
    name: &'a str,
    automaton: &'a Automaton<TermId>,
    layout: &'a Layout,
    clock: Clock<'a>,
    frame: &'a mut Frame,
    /// The instance of each state that has just one, the due one of each delay line, and those of the default slice.
    singles: Vec<Option<Instance>>,
    /// What comes along each edge, by its state and position, unless it stays in its slice or its slot.
    arrivals: IndexMap<(usize, usize), Vec<Instance>>,
    step: Step,
}

impl Lowering {
    pub fn automaton(
        &mut self,
        name: &str,
        automaton: &Automaton<TermId>,
        layout: &Layout,
        clock: Clock,
        frame: &mut Frame,
    ) -> Step {
        let (never, states) = (self.b.bit(false), automaton.states.len());
        let step = Step {
            bad: never,
            good: never,
            active: vec![never; states],
            unsure: never,
            overflow: never,
            evidence: Vec::new(),
        };
        let mut stepper = Stepper {
            l: self,
            name,
            automaton,
            layout,
            clock,
            frame,
            singles: vec![None; states],
            arrivals: IndexMap::new(),
            step,
        };
        let singles = stepper.leave_singles();
        let slices = layout.slices.as_ref().map(|slices| stepper.leave_slices(slices));
        let loose = stepper.leave_loose();
        slices.into_iter().for_each(|slices| stepper.enter_slices(slices));
        loose.into_iter().for_each(|loose| stepper.enter_loose(loose));
        stepper.enter_singles(singles);
        stepper.step
    }
}

impl Stepper<'_> {
    /// Whether `bit` is set, in some slot if it varies over the axis of a store.
    fn anywhere(&mut self, axis: Option<AxisId>, bit: Node) -> Node {
        axis.map_or(bit, |axis| self.l.b.any(axis, self.clock.step, bit))
    }

    fn doubt(&mut self, axis: Option<AxisId>, bit: Node) {
        let bit = self.anywhere(axis, bit);
        self.step.unsure = self.l.b.or(self.step.unsure, bit);
    }

    /// Sends on what leaves `source` along an edge. Of the slots that send anything, all send the same.
    fn send(
        &mut self,
        (from, position): (usize, usize),
        source: &Instance,
        key: Option<Value>,
        arrival: &Instance,
        axis: Option<AxisId>,
    ) {
        let (state, taken) = (&self.automaton.states[from], self.anywhere(axis, arrival.active));
        if self.l.b.is_zero(taken) {
            return;
        }
        let mut pick = |word: Node| match axis.filter(|axis| self.l.b[word].axes.contains(axis)) {
            Some(axis) => self.l.b.first(axis, taken, arrival.active, word),
            None => word,
        };
        if state.edges[position].to.is_some() {
            let (values, since) = (
                arrival
                    .values
                    .iter()
                    .map(|value| Value { bits: pick(value.bits), known: value.known, ..*value })
                    .collect(),
                pick(arrival.since),
            );
            return self.arrivals.entry((from, position)).or_default().push(Instance {
                active: taken,
                values,
                since,
                ..arrival.clone()
            });
        }
        let held = state
            .key
            .zip(key)
            .into_iter()
            .chain(state.data().map(|register| (state.registers[register], source.values[register])));
        let (held, since): (Vec<_>, _) = (
            held.map(|(variable, value)| (variable, Value { bits: pick(value.bits), ..value })).collect(),
            pick(source.since),
        );
        let values =
            held.into_iter().map(|(variable, value)| (self.l.spec.variables[variable.0].name.clone(), value)).collect();
        self.step.evidence.push(Evidence { reaches: taken, label: state.label.0.clone(), since, values });
        let end = if state.edges[position].values.is_empty() { &mut self.step.bad } else { &mut self.step.good };
        *end = self.l.b.or(*end, taken);
    }

    /// What has arrived at a state, one instance for each edge.
    fn arrived(&mut self, state: usize) -> Vec<((usize, usize), Instance)> {
        let edges = self
            .arrivals
            .iter()
            .filter(|((from, position), _)| self.automaton.states[*from].edges[*position].to == Some(state));
        let edges: Vec<((usize, usize), Vec<Instance>)> =
            edges.map(|(&edge, arrivals)| (edge, arrivals.clone())).collect();
        edges
            .into_iter()
            .filter_map(|(edge, arrivals)| {
                Some((edge, arrivals.into_iter().reduce(|a, b| self.either(b.active, &b, &a))?))
            })
            .collect()
    }
}
