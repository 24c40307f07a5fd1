//! The events that a property must not see after a loss.

use twinwatch_circuit::{AfterLoss, Node};
use twinwatch_lang::{Cut as Boundaries, Property, Runs};

use super::doubt::{is_any_doubted, surely};
use super::state::{Store, set_on_loss, shared};
use crate::build::lowering::{Frame, Lowering};
use crate::build::past::{Condition, Seen};
use crate::build::runs::Cut;
use crate::store_plan::{Recovery, Resumes, RunShape};

#[derive(Clone, Copy)]
pub struct Interruption {
    /// The property does not see this event.
    pub is_blind: Node,
    /// That is the first of a row, so it forgets what it has kept.
    pub forgets: Node,
}

fn doubts_conditions(lowering: &mut Lowering, conditions: &[Condition]) -> Node {
    is_any_doubted(lowering, conditions.iter().flat_map(|condition| [condition.holds, condition.unsure]))
}

/// Whether an event's meaning for a property is in doubt. `conditions` say whether it counts, and `step` that it does.
fn is_doubted(
    lowering: &mut Lowering,
    property: &Property,
    recovery: &Recovery,
    frame: &mut Frame,
    conditions: Node,
    step: Node,
) -> Node {
    let values: Vec<_> = recovery.observed.iter().map(|&term| lowering.lower(frame, term)).collect();
    let values = is_any_doubted(lowering, values.iter().flat_map(|value| [value.bits, value.known]));
    let reset = lowering.optional_condition(property.reset, false);
    let mut throughout = vec![reset];
    throughout.extend(property.assuming.map(|assumption| lowering.condition(assumption, true)));
    let throughout = doubts_conditions(lowering, &throughout);
    let b = &mut lowering.b;
    let doubts = [throughout, b.and_not(conditions, reset.holds), b.and(step, values)];
    b.some(doubts)
}

/// From a loss or a doubted event on, the property is blind up to an event at which it `resumes`, if it must wait for one.
fn interruption(lowering: &mut Lowering, is_doubted: Node, resumes: Option<Node>) -> Interruption {
    let Lowering { b, doubts, target, .. } = lowering;
    if b.is_zero(is_doubted) && resumes.is_none() {
        return Interruption { is_blind: is_doubted, forgets: is_doubted };
    }
    let name = b[b.current_section()].name.clone();
    let recovering = doubts.recovering(b, *target);
    let mut is_off = is_doubted;
    if let Some(resumes) = resumes {
        let (register, is_waiting) = set_on_loss(b, *target, &format!("{name}_waits"), 1, None);
        is_off = b.or(is_waiting, is_doubted);
        let waits = b.and_not(is_off, resumes);
        b.drive(register, recovering, waits);
        doubts.lasting.push(waits);
    }
    let is_blind = doubts.announced(b, *target, &format!("{name}_is_blind"), is_off);

    // Emptying a table takes firmware a while, so it is done once.
    let (register, was_blind) = shared(b, *target, &format!("{name}_was_blind"), 1);
    b.drive(register, recovering, is_off);
    let is_first = b.and_not(is_off, was_blind);
    Interruption { is_blind, forgets: doubts.announced(b, *target, &format!("{name}_forgets"), is_first) }
}

fn go_on(lowering: &mut Lowering, after_loss: AfterLoss) {
    let section = lowering.b.current_section();
    lowering.b.section_mut(section).after_loss = after_loss;
}

/// For a property that has `seen` the events of the stream. It must restart where it is blind.
pub fn interrupted_stream(
    lowering: &mut Lowering,
    property: &Property,
    recovery: Option<&Recovery>,
    seen: Seen,
) -> Interruption {
    let never = lowering.b.bit(false);
    let Some(recovery) = recovery else { return Interruption { is_blind: never, forgets: never } };
    go_on(lowering, AfterLoss::EmptiesTables);
    let when = lowering.optional_condition(property.when, true);
    let conditions = doubts_conditions(lowering, &[when]);
    let is_doubted = is_doubted(lowering, property, recovery, &mut Frame::new(seen), conditions, seen.step);
    let resumes = (recovery.resumes == Resumes::AtReset).then(|| surely(lowering, seen.reset));
    interruption(lowering, is_doubted, resumes)
}

/// Whether no run is open after this event, whatever came before, if its conditions are beyond doubt.
fn closes_any_run(lowering: &mut Lowering, runs: &Runs) -> Node {
    if RunShape::of(runs, &lowering.spec.terms).is_single_event() {
        return lowering.b.bit(true);
    }
    let unless = lowering.optional_condition(runs.unless, false);
    let Boundaries::Between { done, .. } = runs.cut else { return unless.holds };
    let when = lowering.optional_condition(runs.when, true);
    let done = lowering.condition(done, false);
    let b = &mut lowering.b;
    let is_seen = b.and_not(when.holds, unless.unsure);
    let ends = b.and(is_seen, done.holds);
    b.or(unless.holds, ends)
}

/// Takes the events at which a property is blind out of its runs.
pub fn interrupted_runs(
    lowering: &mut Lowering,
    property: &Property,
    recovery: Option<&Recovery>,
    runs: &Runs,
    cut: &mut Cut,
) {
    let Some(recovery) = recovery else { return };
    go_on(lowering, if recovery.resumes == Resumes::Afresh { AfterLoss::EmptiesTables } else { AfterLoss::GoesOn });
    let conditions: Vec<Condition> = runs.conditions().map(|term| lowering.condition(term, false)).collect();
    let conditions = doubts_conditions(lowering, &conditions);
    let mut frame = lowering.frame();
    let is_doubted = is_doubted(lowering, property, recovery, &mut frame, conditions, cut.step);
    let resumes = match recovery.resumes {
        Resumes::WithItsRuns | Resumes::Afresh => None,
        Resumes::AtReset => Some(surely(lowering, cut.reset)),
        Resumes::BetweenRuns => {
            let is_reset = surely(lowering, cut.reset);
            let closes = closes_any_run(lowering, runs);
            let closes = lowering.b.and_not(closes, conditions);
            Some(lowering.b.or(is_reset, closes))
        }
    };
    let Interruption { is_blind, forgets } = interruption(lowering, is_doubted, resumes);
    let b = &mut lowering.b;
    for bit in [&mut cut.step, &mut cut.overlap, &mut cut.unsure, &mut cut.unsure_of_reset] {
        *bit = b.and_not(*bit, is_blind);
    }
    cut.first = b.or(cut.first, is_blind);
    if recovery.resumes != Resumes::WithItsRuns {
        cut.reset = b.or(cut.reset, forgets);
    }
    cut.is_blind = is_blind;
}

/// Whether a property's assumption may seem to fail only because events were missed.
pub fn is_assumption_doubted(lowering: &mut Lowering, assumption: Condition) -> Node {
    let is_doubted = doubts_conditions(lowering, &[assumption]);
    let name = format!("{}_assumption_is_doubted", lowering.b[lowering.b.current_section()].name);
    lowering.doubts.announced(&mut lowering.b, lowering.target, &name, is_doubted)
}

/// Whether a store is in doubt from before this event.
pub fn is_store_doubted(lowering: &mut Lowering, store: Store) -> Node {
    let Lowering { b, doubts, target, .. } = lowering;
    let is_doubted = doubts.of_store(b, *target, store);
    doubts.announced(b, *target, &format!("{}_store_is_doubted", b[b.current_section()].name), is_doubted)
}
