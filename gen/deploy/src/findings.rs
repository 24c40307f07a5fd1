//! What a board has told, as the report that `run` would give.

use twinwatch_plan::STAMP_BITS;
use twinwatch_protocol::{BoardState, PropertyState, Stretch};
use twinwatch_report::{
    Finding, Incomplete, Monitor, Reason, Report, Run, Value, Values, Verdict, Witness, label, witness_of_obligation,
    witness_of_runs,
};

fn run(stretch: &Stretch) -> Run {
    let values = stretch.values.iter().map(|value| Value::new(&value.name, Some(value.value.clone())));
    Run { first: stretch.first, last: stretch.last, values: Values(values.collect()) }
}

fn finding(monitor: &Monitor, told: &PropertyState, events: u64) -> Finding {
    // A board with another edition of the library may have a property that this one lacks.
    let index = monitor.spec.properties.iter().position(|property| property.name == told.name);
    let verdict = match (told.violated, told.satisfied) {
        (true, _) => Verdict::Violated,
        (false, true) => Verdict::Satisfied,
        (false, false) => Verdict::Pending,
    };
    let reason = told.reason.and_then(|code| Reason::from_code(code.into()));
    let reason =
        reason.or(told.incomplete.then_some(Reason::Unreported)).or((events == 0).then_some(Reason::Unexercised));
    let incomplete = reason.map(|reason| match (index, reason) {
        (_, Reason::Unexercised) => {
            Incomplete { reason, at: None, advice: "the board has had no event yet".to_owned() }
        }
        (Some(index), _) => Incomplete::of(&monitor.spec, &monitor.spec.properties[index], reason, None),
        (None, _) => Incomplete { reason, at: None, advice: "a verdict may have been missed".to_owned() },
    });
    let runs = told.witness.runs.iter().map(run).collect();
    let witness = match (index.map(|index| &monitor.plan.properties[index]), &told.witness.obligation) {
        (Some(planned), Some((obligation, held))) => witness_of_obligation(planned, obligation, run(held)),
        (Some(planned), None) => witness_of_runs(planned, runs),
        (None, _) => Witness { runs, ..Witness::default() },
    };
    let mut finding =
        Finding { name: told.name.clone(), verdict, event: told.event, incomplete, witness, ..Finding::default() };
    if let Some(index) = index {
        // Of the texts on a device, only the spec's literals are known.
        let text = |number: u64| monitor.spec.texts.get(usize::try_from(number).ok()?).cloned();
        label(&mut finding, &monitor.spec, &monitor.spec.properties[index], &text);
    }
    finding
}

/// A device gives an earlier event the latest number that has the bits which it has kept.
fn doubt_of_numbers(finding: &Finding) -> Option<String> {
    let is_ambiguous = |run: &Run| run.last >> STAMP_BITS > 0 && Some(run.first) != finding.event;
    finding.witness.runs.iter().any(is_ambiguous).then(|| {
        format!("the earlier events in the witness of `{}` may be a multiple of 2^{STAMP_BITS} too late", finding.name)
    })
}

pub fn report(monitor: &Monitor, state: &BoardState) -> Report {
    let properties: Vec<Finding> = state.properties.iter().map(|told| finding(monitor, told, state.events)).collect();
    let warnings = properties.iter().filter_map(doubt_of_numbers).collect();
    Report { events: state.events, properties, warnings, ..Report::default() }
}
