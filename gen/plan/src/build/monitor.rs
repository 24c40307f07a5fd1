//! A whole monitor: a section for each property.

use twinwatch_circuit::{Builder, SectionId};
use twinwatch_lang::{Diagnostic, Property};

use super::enumerations::enumerations;
use super::history::Histories;
use super::loss::{drive_doubts, interrupted_runs};
use super::lowering::Lowering;
use super::runs::{Cut, Cuts, over_runs, rejoining};
use super::state::detail;
use super::stream::on_stream;
use super::verdict::conclude;
use crate::explanation::Explanation;
use crate::plan::{Plan, PropertyPlan};
use crate::store_plan::{Monitor, StorePlan, describe};

/// Whether a processor may make one property start afresh, by resetting its section alone.
#[derive(Clone, Copy, PartialEq)]
pub enum Rearming {
    Never,
    AnyTime,
}

pub fn build(plan: StorePlan, rearming: Rearming) -> Result<Plan, Vec<Diagnostic>> {
    let mut lowering = Lowering::new(plan.spec.clone(), plan.options.target);
    lowering.b.identify([plan.spec.identity.source, plan.spec.identity.library]);
    if rearming == Rearming::Never {
        lowering.queue_plans = plan.queues.clone();
    }
    let histories = Histories::build(&mut lowering, &plan.histories);
    let mut cuts = Cuts::default();
    let mut properties = Vec::new();
    for (index, (property, stores)) in plan.spec.properties.iter().zip(&plan.properties).enumerate() {
        let section = lowering.b.section(&property.identifier());
        lowering.b.enter(section);
        let mut run_count = None;
        let trigger = stores.trigger.as_ref();
        let recovery = stores.recovery.as_ref();
        let mut findings = match &stores.monitor {
            Monitor::Stream(stream) => on_stream(&mut lowering, property, stream, trigger, recovery),
            Monitor::Runs(runs) => {
                let mut cut = cuts.get(&mut lowering, runs.source.runs, property.reset);
                let boundaries = run_boundaries(&mut lowering.b, &cut);
                lowering.b.section_mut(section).rearming = boundaries;
                let declaration = &plan.spec.runs[runs.source.runs];
                interrupted_runs(&mut lowering, property, recovery, declaration, &mut cut);
                if rearming == Rearming::AnyTime {
                    run_count = Some(rejoining(&mut lowering.b, &mut cut));
                }
                over_runs(&mut lowering, &plan, runs, cut, trigger, recovery)
            }
        };
        findings.stops.extend(histories.stops(&plan.spec, property));
        let mut explanation = describe(&plan, index);
        // The circuit sees through more than the analysis does, such as a `let` that is always true.
        let can_owe = findings.coverage.as_ref().is_some_and(|host| host.debts.is_some());
        explanation.can_be_violated &= can_owe || !lowering.b.is_zero(findings.violated);
        if let Some(instance) = &findings.instance {
            explanation.obligations = instance.obligations.clone();
        }
        if let Some(host) = &findings.coverage {
            explanation.longest_run = host.longest_run;
            explanation.key = host.key.clone();
        }
        let readout = conclude(&mut lowering, index, property, findings, trigger.and_then(|trigger| trigger.limit));
        if let Some(counter) = run_count {
            detail(&mut lowering.b, counter, format!("the number of runs that `{}` has seen", property.name));
        }
        lowering.b.section_mut(section).comment = comment(property, &explanation);
        lowering.b.enter(SectionId::SHARED);
        properties.push(PropertyPlan { name: property.name.clone(), section, explanation, readout });
    }
    drive_doubts(&mut lowering);
    let mut circuit = lowering.finish()?;
    circuit.enumerations = enumerations(&circuit, &plan.spec, &properties);
    Ok(Plan { target: plan.options.target, circuit, properties, warnings: plan.spec.warnings })
}

/// What firmware must know to re-arm a property over runs.
fn run_boundaries(b: &mut Builder, cut: &Cut) -> twinwatch_circuit::Rearming {
    let in_run = b.not(cut.first);
    let [in_run, run_step] = [in_run, cut.step].map(|node| Some(node).filter(|&node| b.constant(node).is_none()));
    twinwatch_circuit::Rearming { in_run, run_step, keeps_history: true, may_miss: None }
}

/// What generated code says above a property: its text, its stores and its limits.
fn comment(property: &Property, explanation: &Explanation) -> Vec<String> {
    let quoted = property.text.lines().map(|line| format!("| {line}"));
    let stores = explanation.stores.iter().map(|store| format!("Store ({}): {}.", store.kind.name(), store.holds));
    let limits = explanation.limits.iter().map(|(reason, when)| format!("Incomplete ({}) if {when}.", reason.name()));
    quoted.chain(stores).chain(limits).collect()
}
