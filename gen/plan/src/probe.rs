//! A circuit that only works out the signals which explain a verdict, so that they can be shown.

use indexmap::IndexSet;
use twinwatch_circuit::{Circuit, Node, OutputId};
use twinwatch_lang::{Body, Cut, Op, Property, SignalId, Spec, TermId};

use crate::lower::Lowering;
use crate::{Reading, Target};

/// The signals that matter to each property. The inputs of the circuit are those of a host's monitor.
pub struct Probe {
    /// At each event, its outputs take the values of that event.
    pub circuit: Circuit,
    /// One for each property.
    pub views: Vec<View>,
}

/// What to show of one property.
pub struct View {
    /// What its formula reads, and then what decides which events and runs it gets.
    pub signals: Vec<Reading<OutputId>>,
    /// How many of them the formula reads.
    pub compared: usize,
    /// Whether it sees the event.
    pub visible: OutputId,
}

/// The terms of a property's formula, its other conditions, and its `when`.
fn parts(spec: &Spec, property: &Property) -> (Vec<TermId>, Vec<TermId>, Option<TermId>) {
    let mut conditions = Vec::from_iter(property.reset);
    match &property.body {
        Body::Stream(formula) => (vec![*formula], conditions, property.when),
        Body::Automaton(block) => {
            let transitions = block.states.iter().flat_map(|state| &state.transitions);
            let terms =
                transitions.flat_map(|it| it.assignments.iter().filter_map(|&(_, value)| value).chain([it.guard]));
            (terms.collect(), conditions, property.when)
        }
        Body::Runs(over) => {
            let runs = &spec.runs[over.runs];
            if let Cut::Between { start, done, .. } = runs.cut {
                conditions.extend([start, done]);
            }
            (vec![over.formula], conditions, runs.when)
        }
    }
}

/// The signals that terms read, in the order of their declaration.
pub(crate) fn signals_read(spec: &Spec, terms: &[TermId]) -> IndexSet<SignalId> {
    let signal = |term: TermId| {
        if let Op::Of(_, signal) | Op::Signal(signal) = spec.terms[term].op { Some(signal) } else { None }
    };
    let mut signals: IndexSet<SignalId> =
        terms.iter().flat_map(|&term| spec.terms.under(term)).filter_map(signal).collect();
    signals.sort();
    signals
}

impl Lowering {
    fn shown(&mut self, name: &str, value: Node) -> OutputId {
        let ((register, _), always) = (self.b.register(name, self.b.width(value), 0u32, &[]), self.b.bit(true));
        self.b.drive(register, always, value);
        self.detail(register, name)
    }

    /// The value of a signal in its own type, below a bit that is set if it is unknown.
    pub(crate) fn packed_signal(&mut self, signal: SignalId) -> Node {
        let value = self.signal(signal);
        let value = self.convert(value, self.spec.signals[signal.0].ty);
        self.packed(value)
    }
}

/// Plans the probe of a spec.
pub fn probe(spec: &Spec) -> Probe {
    let (mut lowering, mut views) = (Lowering::new(spec, Target::Host.into()), Vec::new());
    for property in &spec.properties {
        let (formula, conditions, when) = parts(spec, property);
        let (mut signals, visible) = (signals_read(spec, &formula), lowering.optional_condition(when, true).holds);
        let (compared, visible) = (signals.len(), lowering.shown("visible", visible));
        signals.extend(signals_read(spec, &conditions));
        let reading = |signal: SignalId| {
            let (declared, value) = (&spec.signals[signal.0], lowering.packed_signal(signal));
            Reading { name: declared.name.clone(), ty: declared.ty, at: lowering.shown(&declared.name, value) }
        };
        views.push(View { signals: signals.into_iter().map(reading).collect(), compared, visible });
    }
    lowering.drive_registers();
    Probe { circuit: lowering.b.finish(), views }
}
