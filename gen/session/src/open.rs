//! What is open at the end of a capture.

use twinwatch_lang::{Body, Cut, Queue};
use twinwatch_plan::{DeclaredStore, Owed};
use twinwatch_report::{Finding, Monitor, Open, Run, Value, Values, Verdict, witness_of_obligation};
use twinwatch_sim::{Row, Simulator};

fn owed(Owed { obligation, opened, values }: Owed) -> Open {
    let values = values.into_iter().map(|(name, number)| Value::new(name, Some(number)));
    Open { what: obligation, event: opened, values: Values(values.collect()), owed: true }
}

fn open_run(monitor: &Monitor, simulator: &Simulator, index: usize) -> Option<Open> {
    let Body::Runs(over) = &monitor.spec.properties[index].body else { return None };
    let runs = &monitor.spec.runs[over.runs];
    let cut = monitor.plan.properties[index].readout.coverage.as_ref()?.cut?;
    let can_end = !matches!(runs.cut, Cut::Marked(_));
    let event = simulator.output(cut.started?).try_into().ok()?;
    let open = Open { what: format!("a run of `{}`", runs.name), event, values: Values::default(), owed: false };
    (can_end && simulator.output(cut.is_open).bit(0)).then_some(open)
}

/// An entry as the simulator lists it: the event of its push, its fields, and a bit for each that is unknown.
fn entry(queue: &Queue, Row { key, values }: Row, owed: bool) -> Open {
    let unknown = values.get(queue.fields.len() + 1);
    let key = queue.keys.zip(key).map(|(keys, bits)| Value::new("key", Some(keys.ty.wrap(&bits.into()))));
    let fields = queue.fields.iter().zip(&values[1..]).zip(0..).map(|((field, bits), index)| {
        let is_known = !unknown.is_some_and(|mask| mask.bit(index));
        Value::new(&field.name, is_known.then(|| field.ty.wrap(&bits.clone().into())))
    });
    Open {
        what: format!("an entry of `{}`", queue.name),
        event: u64::try_from(&values[0]).unwrap_or(u64::MAX),
        values: Values(key.into_iter().chain(fields).collect()),
        owed,
    }
}

/// The entries of the growing queues that a property reads.
fn open_entries(monitor: &Monitor, simulator: &Simulator, index: usize) -> Vec<Open> {
    let mut open = Vec::new();
    for store in &monitor.plan.properties[index].readout.declared {
        let &DeclaredStore::Queue { declared, queue, is_owed, .. } = store else { continue };
        open.extend(simulator.rows(queue).into_iter().map(|row| entry(&monitor.spec.queues[declared], row, is_owed)));
    }
    open
}

/// What a pending property has open, the oldest first.
pub fn open_items(monitor: &Monitor, simulator: &Simulator, index: usize) -> Vec<Open> {
    let coverage = monitor.plan.properties[index].readout.coverage.as_ref();
    let debts = coverage.and_then(|coverage| coverage.debts.as_ref());
    let mut open = Vec::from_iter(open_run(monitor, simulator, index));
    open.extend(debts.into_iter().flat_map(|debts| debts.owed(simulator)).map(owed));
    open.extend(open_entries(monitor, simulator, index));
    open.sort_by_key(|open| open.event);
    open
}

/// The system has stopped after the event `last`, so a property that owes something in `open` is violated there.
pub fn default_on(finding: &mut Finding, monitor: &Monitor, index: usize, open: &[Open], last: u64) {
    let may_go_on = finding.gap().is_some();
    if finding.verdict == Verdict::Pending
        && !may_go_on
        && let Some(debt) = open.iter().find(|open| open.owed)
    {
        let held = Run { first: debt.event, last, values: debt.values.clone() };
        finding.verdict = Verdict::Violated;
        finding.event = Some(last);
        finding.witness = witness_of_obligation(&monitor.plan.properties[index], &debt.what, held);
        finding.witness.finished = true;
        finding.incomplete = None;
        finding.ended_at = None;
    }
}
