//! A store plan in words, for `check` and for the headers of generated code.

use super::describe_history::describe_history;
use super::describe_runs::describe_runs;
use super::describe_stream::describe_stream;
use super::properties::{Monitor, StorePlan};
use super::queues::describe_declared;
use super::recovery::describe_recovery;
use crate::explanation::Explanation;
use crate::readout::Reason;

/// How the property with this index is monitored.
pub fn describe(plan: &StorePlan, index: usize) -> Explanation {
    let spec = &plan.spec;
    let stores = &plan.properties[index];
    let mut explanation = match &stores.monitor {
        Monitor::Stream(stream) => describe_stream(spec, stream),
        Monitor::Runs(runs) => describe_runs(spec, runs),
    };
    describe_declared(spec, &plan.queues, &spec.properties[index], &mut explanation);
    let read = spec.signals_read(&spec.properties[index]);
    let histories =
        plan.histories.iter().filter(|history| history.signals().iter().any(|signal| read.contains(signal)));
    histories.for_each(|history| describe_history(history, &mut explanation));
    for &assumption in spec.assumptions.iter().chain(&spec.properties[index].assuming) {
        explanation.limit(Reason::Assumption, format!("`{}` fails", spec.show(assumption, &[])));
    }
    if !stores.monitor.can_decide() {
        explanation.notes.push("it cannot fail".to_owned());
    }
    explanation.after_loss = describe_recovery(stores.recovery.as_ref());
    explanation.trigger = stores.trigger.as_ref().map(|trigger| trigger.text.clone());
    explanation
}
