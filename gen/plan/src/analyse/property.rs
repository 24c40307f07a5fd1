//! The plan of each property, and the refusal of those that cannot fail.

use twinwatch_lang::{Body, Diagnostic, Op, Property, Quantifier, SignalId, Spec};

use super::premise::premise;
use super::queue::queue_plans;
use super::recovery::recovery;
use super::runs::{Job, search};
use super::stream::{block_plan, stream_plan};
use super::trigger::{TriggerFuels, block_trigger, stream_trigger};
use crate::limits::Planned;
use crate::logic::Fuel;
use crate::normalise::{Formula, NormalSpec, RunFormula, over_events};
use crate::options::Options;
use crate::reads::has_operator;
use crate::store_plan::{Monitor, PropertyStores, RunShape, RunsPlan, StorePlan};

struct Fuels {
    monitors: Fuel,
    triggers: TriggerFuels,
}

pub fn analyse(normal: NormalSpec, options: Options) -> Result<StorePlan, Vec<Diagnostic>> {
    let NormalSpec { mut spec, end_of_run, histories, formulas, fuel } = normal;
    let mut properties = Vec::new();
    let mut errors = Vec::new();
    let fuels = Fuels { monitors: fuel, triggers: TriggerFuels::default() };
    for (property, formula) in spec.properties.clone().iter().zip(formulas) {
        match formula.and_then(|formula| property_stores(&mut spec, property, formula, end_of_run, options, &fuels)) {
            Ok(stores) => {
                let recovery = recovery(&mut spec, &histories, property, &stores.monitor);
                properties.push(PropertyStores { recovery, ..stores });
            }
            Err(error) => errors.push(error),
        }
        // The others might be refused only for what this one has used.
        if !errors.is_empty() && fuels.monitors.is_low() {
            break;
        }
    }
    let queues = queue_plans(&spec, !options.target.is_host()).unwrap_or_else(|error| {
        errors.push(error);
        Vec::new()
    });
    errors.dedup();
    if errors.is_empty() {
        Ok(StorePlan { queues, spec, options, end_of_run, histories, properties })
    } else {
        Err(errors)
    }
}

fn property_stores(
    spec: &mut Spec,
    property: &Property,
    formula: Formula,
    end_of_run: SignalId,
    options: Options,
    fuels: &Fuels,
) -> Planned<PropertyStores> {
    let on_host = options.target.is_host();
    let stores = match formula {
        Formula::Stream(source, conjuncts) => PropertyStores {
            monitor: Monitor::Stream(stream_plan(spec, property, source, &conjuncts, options.stores, &fuels.monitors)?),
            trigger: on_host.then(|| stream_trigger(spec, property, source, &fuels.triggers)).flatten(),
            recovery: None,
        },
        Formula::Automaton(block) => PropertyStores {
            monitor: Monitor::Stream(block_plan(spec, property, &block, options.stores, &fuels.monitors)?),
            trigger: on_host.then(|| block_trigger(spec, property, &block, &fuels.triggers.outermost)).flatten(),
            recovery: None,
        },
        Formula::Runs(source) => runs_stores(spec, property, source, end_of_run, options, fuels)?,
    };
    // A rule of a module may have nothing to say of one instance, such as a `ready` that is tied high.
    // That a model makes a property true, as one of minimality may, is an answer and no slip.
    let is_model = |op: &Op| matches!(op, Op::Quantified(..));
    let has_model = matches!(&property.body, Body::Runs(over) if has_operator(&spec.terms, over.formula, is_model));
    if property.instance().is_none()
        && !has_model
        && let Some(refusal) = cannot_fail(property, &stores.monitor)
    {
        return Err(refusal);
    }
    Ok(stores)
}

fn runs_stores(
    spec: &mut Spec,
    property: &Property,
    mut source: RunFormula,
    end_of_run: SignalId,
    options: Options,
    fuels: &Fuels,
) -> Planned<PropertyStores> {
    let mut job = Job::new(spec, property, &source, end_of_run, options);
    let has_duration = spec.terms.facts(job.formula).duration;
    let (search, durations) = if has_duration {
        let (formula, durations) = over_events(spec, property, job.formula, job.variables, options.target);
        let search =
            search(spec, &Job { formula, shape: RunShape::SINGLE_EVENTS, done: None, ..job }, &fuels.monitors)?;
        job.formula = durations.postponed;
        source.shown = durations.held.iter().map(|&(_, held)| held).chain([durations.elapsed]).collect();
        source.classes.clear();
        (search, Some(durations))
    } else {
        (search(spec, &job, &fuels.monitors)?, None)
    };
    let wants_premise = options.target.is_host() && source.quantifier == Quantifier::Forall;
    let trigger =
        wants_premise.then(|| premise(spec, &job, &source.variables, &search, &fuels.triggers.outermost)).flatten();
    Ok(PropertyStores {
        monitor: Monitor::Runs(RunsPlan { source, search, durations }.into()),
        trigger,
        recovery: None,
    })
}

fn cannot_fail(property: &Property, monitor: &Monitor) -> Option<Diagnostic> {
    const SLIP: &str = "look for a slip, such as `a.x == a.x`, or a limit that the signal's type cannot pass";
    let (why, help) = match monitor {
        Monitor::Stream(stream) if !stream.is_block && stream.network.is_valid() => {
            ("it is true of every stream", SLIP)
        }
        _ if monitor.can_decide() => return None,
        Monitor::Stream(stream) if stream.is_block => {
            ("no transition to a verdict can ever be taken", "let one lead to `violated` or `satisfied`")
        }
        Monitor::Stream(_) => {
            ("with `reset` a formula can only be violated, and this one cannot be", "give it a bound")
        }
        Monitor::Runs(runs) if runs.source.quantifier == Quantifier::Exists => ("no runs can satisfy it", SLIP),
        Monitor::Runs(_) => ("no runs can violate it", SLIP),
    };
    Some(Diagnostic::error(property.span, "this property cannot fail, so it checks nothing").label(why).help(help))
}
