//! The values of an event that single out instances.

use twinwatch_circuit::Node;

use super::stepper::Stepper;
use crate::automaton::Probe;
use crate::expression::{Value, Values};
use crate::rewrite::Rewrite;

/// A probe at this event.
#[derive(Clone, Copy)]
pub struct Probed {
    pub value: Value,
    /// It surely makes a difference.
    pub matters: Node,
    /// It may, though something about it is unknown.
    pub blind: Node,
}

fn probed(stepper: &mut Stepper, probe: &Probe) -> Probed {
    let mut frame = stepper.frame_with(probe.reads.map_or(Vec::new(), |state| stepper.single_values(state)));
    let lowering = &mut *stepper.lowering;
    let range = lowering.spec.variables[probe.variable.0].range.clone();
    let fits = lowering.spec.terms.within(probe.value, &range);
    let [value, fits, relevant] = [probe.value, fits, probe.relevant].map(|term| lowering.lower(&mut frame, term));

    let b = &mut lowering.b;
    let source = probe.reads.and_then(|state| stepper.singles[state].as_ref());
    let is_there = source.map_or(b.bit(true), |source| source.active);
    let is_there = b.certain(is_there);
    let relevant = b.conjunction(relevant, fits);
    let relevant = b.conjunction(relevant, is_there);
    let surely = b.surely(relevant);
    let possibly = b.possibly(relevant);
    let matters = b.and(surely, value.known);
    let bits = b.fit(value, range.smallest_type().width);
    let blind = b.and_not(possibly, matters);
    Probed { value: stepper.typed(probe.variable, bits), matters, blind }
}

/// Several probes of one variable, of which those with the same value become one.
pub fn all_probed(stepper: &mut Stepper, probes: &[Probe]) -> Vec<Probed> {
    let mut all: Vec<Probed> = Vec::new();
    for probe in probes {
        let new = probed(stepper, probe);
        match all.iter_mut().find(|old| old.value == new.value) {
            Some(old) => {
                old.matters = stepper.lowering.b.or(old.matters, new.matters);
                old.blind = stepper.lowering.b.or(old.blind, new.blind);
            }
            None => all.push(new),
        }
    }
    all
}
