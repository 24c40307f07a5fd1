//! Every violation of a property that goes on after each.

use twinwatch_circuit::OutputId;
use twinwatch_plan::Plan;
use twinwatch_report::{Reason, Violation, Violations, read_values, read_witness};
use twinwatch_sim::Moments;

pub struct Listing {
    pub property: usize,
    /// The output that is set after each violation.
    pub flag: OutputId,
    pub first: Option<Violation>,
    all: Violations,
    /// The first event of the run that was listed last. A run may go on failing, and counts once.
    latest_run: Option<u64>,
}

impl Listing {
    pub fn new(property: usize, flag: OutputId) -> Listing {
        Listing { property, flag, first: None, all: Violations::default(), latest_run: None }
    }

    /// Adds the violation at an event. With no room, it is only counted.
    pub fn add(&mut self, plan: &Plan, moments: &Moments, event: u64, has_room: bool) {
        let property = &plan.properties[self.property];
        let output = |output: OutputId| Some(moments.output(output, event));
        let violation = Violation { event, witness: read_witness(property, &output) };
        self.first.get_or_insert_with(|| violation.clone());
        let newest = violation.witness.runs.last();
        let run = newest.filter(|_| violation.witness.obligation.is_none()).map(|run| run.first);
        if run.is_some() && std::mem::replace(&mut self.latest_run, run) == run {
            return;
        }
        if !has_room {
            self.all.unlisted += 1;
            return;
        }
        match newest {
            Some(held) if run.is_none() => self.all.push(held.values.clone(), violation),
            _ => self.all.push(read_values(&property.explanation.key, &output), violation),
        }
    }

    /// Hands over the list, with the reason why there may be more.
    pub fn take(&mut self, incomplete: Option<Reason>) -> Violations {
        Violations { incomplete, ..std::mem::take(&mut self.all) }
    }
}
