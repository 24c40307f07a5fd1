//! What a property over runs finds.

use twinwatch_circuit::{Builder, Node, OutputId, RegisterId, SectionId};
use twinwatch_lang::{Definition, Op, Quantifier, QueueRead, SignalId, Spec, TermId};

use super::cut::Cut;
use super::duration::{bring_up_to_date, events};
use super::job::Job;
use super::search::search;
use super::statistics::statistics;
use super::witness::witnesses;
use crate::build::declared::with_pushes;
use crate::build::findings::{Findings, HostFindings};
use crate::build::lowering::Lowering;
use crate::build::state::captured;
use crate::build::trigger::count_triggers;
use crate::expression::Values;
use crate::options::Target;
use crate::owed::Debts;
use crate::readout::{Reading, Reason};
use crate::statistics::Statistics;
use crate::store_plan::{Recovery, Resumes, RunsPlan, Search, StorePlan, Trigger, TriggerMonitor};

pub fn over_runs(
    lowering: &mut Lowering,
    stores: &StorePlan,
    plan: &RunsPlan,
    cut: Cut,
    trigger: Option<&Trigger>,
    recovery: Option<&Recovery>,
) -> Findings {
    let ends = lowering.b.certain(cut.last);
    lowering.define(stores.end_of_run, ends);
    let is_single_event = plan.search.shape.is_single_event();
    let is_universal = plan.source.quantifier == Quantifier::Forall;
    let shown = &if is_single_event { with_pushes(lowering, &plan.source.shown) } else { Vec::new() };
    let unless = lowering.spec.runs[plan.source.runs].unless;
    // On the host the statistics read these too, and go on after the verdict.
    let section = if lowering.target.is_host() { SectionId::SHARED } else { lowering.b.current_section() };
    let events = plan
        .durations
        .as_ref()
        .map(|durations| lowering.within(section, |lowering| events(lowering, durations, cut, unless)));
    let mut witness = vec![cut.started, events.as_ref().map_or(lowering.now, |events| events.latest)];
    witness.extend(shown.iter().map(|&signal| lowering.packed_signal(signal)));
    let job = Job { search: &plan.search, cut: events.as_ref().map_or(cut, |events| events.cut), witness };
    let first_register = lowering.b.registers.len();
    let (found, ledger) = search(lowering, &job, lowering.target.is_host() && is_universal && !is_single_event);
    if recovery.is_some_and(|recovery| recovery.resumes == Resumes::Afresh) {
        restart_on_loss(&mut lowering.b, first_register);
    }

    let mut findings = Findings::none(&mut lowering.b);
    let is_bad = lowering.b.some(found.hits.iter().map(|hit| hit.is_bad));
    *if is_universal { &mut findings.violated } else { &mut findings.satisfied } = is_bad;
    findings.runs = witnesses(lowering, &job, &found.hits, shown);
    if events.is_some() && lowering.target == Target::Host {
        findings.runs.iter_mut().for_each(|run| bring_up_to_date(&mut lowering.b, run, &job.witness));
    }
    findings.gaps = found.gaps;
    findings.gaps.extend(events.as_ref().map(|events| (Reason::Length, events.is_too_long)));
    // A run that is missed takes nothing from what the others prove, unless runs are counted or span events.
    let runs_stand_alone = is_single_event && plan.search.window.is_none() && events.is_none();
    if runs_stand_alone { &mut findings.gaps } else { &mut findings.stops }.push((Reason::UnknownValue, cut.unsure));
    findings.stops.extend([(Reason::UnknownValue, cut.unsure_of_reset), (Reason::Overlap, cut.overlap)]);
    findings.gaps.push((Reason::LostEvents, cut.is_blind));
    findings.survives_loss = recovery.is_some();

    findings.coverage = cut.coverage.map(|runs| HostFindings {
        ends: lowering.b.bit(false),
        key: plan.search.store.key().into_iter().map(|part| latest_key(lowering, &cut, part)).collect(),
        triggers: count_triggers(lowering, trigger.and_then(|it| it.limit), |lowering| match trigger {
            Some(Trigger { monitor: TriggerMonitor::Runs(mutant), .. }) => meets_premise(lowering, mutant, cut),
            _ => has_company(&mut lowering.b, &cut, plan.search.variables),
        }),
        statistics: measured(lowering, plan, &cut),
        runs: Some(runs),
        longest_run: cut.longest,
        debts: ledger.filter(|ledger| ledger.can_owe()).zip(runs.started).map(|(ledger, began_at)| Debts {
            has_begun: runs.is_open,
            began_at,
            ledger,
        }),
    });
    findings
}

/// Gives the property's plain registers from the `first` on their start values when events were missed.
fn restart_on_loss(b: &mut Builder, first: usize) {
    for id in (first..b.registers.len()).map(RegisterId) {
        if b[id].section == b.current_section() && b[id].axes.is_empty() {
            let start = b.word(b[id].width, b[id].start.clone());
            b.on_loss(id, start);
        }
    }
}

/// What each duration or age that the formula compares has been, under each key.
fn measured(lowering: &mut Lowering, plan: &RunsPlan, cut: &Cut) -> Vec<Statistics> {
    let mut signals = match &plan.durations {
        Some(durations) => vec![durations.elapsed],
        None if plan.search.shape.is_single_event() => plan.source.shown.clone(),
        None => Vec::new(),
    };
    signals.retain(|&signal| plan.durations.is_some() || is_age(&lowering.spec, signal));
    let ends = lowering.b.and(cut.step, cut.last);
    signals.into_iter().map(|signal| statistics(lowering, signal, &plan.search.store.key(), ends)).collect()
}

fn is_age(spec: &Spec, signal: SignalId) -> bool {
    match spec.signals[signal.0].definition {
        Definition::Queue(_, read) => read == QueueRead::Age,
        Definition::Let(term) => matches!(spec.terms[term].op, Op::Signal(other) if is_age(spec, other)),
        _ => false,
    }
}

/// An output with what a term was at the first event of the latest run.
fn latest_key(lowering: &mut Lowering, cut: &Cut, part: TermId) -> Reading<OutputId> {
    let value = lowering.current(part);
    let b = &mut lowering.b;
    let begins = cut.begins(b);
    let word = b.packed(value);
    Reading {
        name: lowering.spec.show(part, &[]),
        ty: b.type_of(value),
        at: captured(b, "latest_key", "the key of the latest run", begins, word),
    }
}

/// Whether this event begins a run that has something to be compared with.
fn has_company(b: &mut Builder, cut: &Cut, variables: usize) -> Node {
    let begins = cut.begins(b);
    if variables == 1 {
        return begins;
    }
    let (register, has_run) = b.register("has_run", 1, 0u32, &[]);
    let changes = b.or(begins, cut.reset);
    b.drive(register, changes, begins);
    b.and(begins, has_run)
}

/// Whether the open run meets the premise for the first time.
fn meets_premise(lowering: &mut Lowering, mutant: &Search, cut: Cut) -> Node {
    let cut = if mutant.shape.is_single_event() { cut.first_events(&mut lowering.b) } else { cut };
    let (found, _) = search(lowering, &Job { search: mutant, cut, witness: vec![lowering.now; 2] }, false);
    let b = &mut lowering.b;
    let meets = b.some(found.hits.iter().map(|hit| hit.is_bad));
    let has_met = cut.clock().register(b, "has_met", 1, |b, has_met| b.or(has_met, meets)).now;
    b.and_not(meets, has_met)
}
