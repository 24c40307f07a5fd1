//! Properties of the stream itself: formulas, and `automaton` blocks.

use twinwatch_circuit::{Builder, Node, RegisterId, TableId};
use twinwatch_lang::Property;

use super::automaton::{Outcome, Scope, block_outcome, network_outcome};
use super::delay::Clock;
use super::findings::{Findings, HostFindings};
use super::loss::interrupted_stream;
use super::lowering::{Frame, Lowering};
use super::past::Seen;
use super::state::{captured, detail, restarting};
use super::stream_witness::instance_witness;
use super::trigger::count_triggers;
use crate::automaton::Network;
use crate::owed::Debts;
use crate::readout::Reason;
use crate::store_plan::{Recovery, StreamPlan, Trigger, TriggerMonitor};

/// Runs automata on the events that a property sees.
pub fn on_stream(
    lowering: &mut Lowering,
    property: &Property,
    plan: &StreamPlan,
    trigger: Option<&Trigger>,
    recovery: Option<&Recovery>,
) -> Findings {
    let when = lowering.optional_condition(property.when, true);
    let reset = lowering.optional_condition(property.reset, false);
    let b = &mut lowering.b;
    let mut findings = Findings::none(b);
    let hidden_unsure = b.and_not(when.unsure, reset.holds);
    let unsure = b.or(hidden_unsure, reset.unsure);
    let step = b.and_not(when.holds, reset.holds);
    let seen = Seen { step: b.name(step, "sees"), reset: reset.holds };

    // The past operators of the formula go on through an interruption, and its automata start again after it.
    let interruption = interrupted_stream(lowering, property, recovery, seen);
    let b = &mut lowering.b;
    findings.stops.push((Reason::UnknownValue, b.and_not(unsure, interruption.is_blind)));
    findings.gaps.push((Reason::LostEvents, interruption.is_blind));
    findings.survives_loss = recovery.is_some();
    let step = b.and_not(step, interruption.is_blind);
    let restarts = b.or(reset.holds, interruption.is_blind);
    let first_table = b.tables.len();
    let (begun, clock) = stretch(lowering, Seen { step, reset: restarts });
    let scope = Scope { name: "", clock, ends: lowering.b.bit(false), explains: lowering.target.is_host() };
    let mut frame = Frame::new(seen);
    let outcome = match &plan.network {
        Network::Part(part) if plan.is_block => block_outcome(lowering, part, scope, &mut frame),
        network => network_outcome(lowering, network, scope, &mut frame),
    };

    let b = &mut lowering.b;
    if recovery.is_some() {
        let never = b.bit(false);
        b.on_loss(begun, never);
        clear_own_tables(b, first_table, interruption.forgets);
    }
    findings.gaps.push((Reason::UnknownValue, b.and(step, outcome.unsure)));
    findings.gaps.push((Reason::Capacity, b.and(step, outcome.overflow)));
    if plan.can_be_violated {
        findings.violated = b.and(step, outcome.fails);
    }
    if plan.can_be_satisfied {
        findings.satisfied = b.and(step, outcome.holds);
    }
    outcome.parts.iter().for_each(|nodes| b.part(nodes));
    findings.instance = instance_witness(lowering, &outcome.evidence, &findings);
    if lowering.target.is_host() {
        let b = &mut lowering.b;
        let ends = if property.reset.is_some() { b.bit(false) } else { runs_out(b, plan, &outcome, &findings, step) };
        let debts = outcome.debts.filter(|ledger| ledger.can_owe()).map(|ledger| {
            let begins = b.and(step, clock.first);
            let began_at = captured(b, "began_at", "the first event of the stretch", begins, lowering.now);
            Debts { has_begun: detail(b, begun, "a stretch has begun"), began_at, ledger }
        });
        let triggers = count_triggers(lowering, trigger.and_then(|it| it.limit), |lowering| match trigger {
            Some(Trigger { monitor: TriggerMonitor::Stream(mutant), .. }) => failures(lowering, mutant, seen),
            _ => step,
        });
        findings.coverage = Some(HostFindings {
            statistics: Vec::new(),
            ends,
            triggers,
            runs: None,
            longest_run: None,
            key: Vec::new(),
            debts,
        });
    }
    findings
}

/// Gives the property's tables from the `first` on one more cause to be cleared.
fn clear_own_tables(b: &mut Builder, first: usize, cause: Node) {
    for id in (first..b.tables.len()).map(TableId) {
        if b[id].section == b.current_section() {
            let clear = b.or(b[id].clear, cause);
            b.clear_table(id, clear, b[id].restarts);
        }
    }
}

/// The events from one reset to the next, and the register that says that there has been one of them.
fn stretch(lowering: &mut Lowering, seen: Seen) -> (RegisterId, Clock<'static>) {
    let b = &mut lowering.b;
    let (register, has_begun) = restarting(b, lowering.target, "begun", 1, 0u32);
    let enable = b.or(seen.step, seen.reset);
    let next = b.not(seen.reset);
    b.drive(register, enable, next);
    let first = b.not(has_begun);
    (register, Clock { step: seen.step, first: b.name(first, "first"), axes: &[] })
}

/// Whether no verdict is possible after this event.
fn runs_out(b: &mut Builder, plan: &StreamPlan, outcome: &Outcome, findings: &Findings, step: Node) -> Node {
    let prospects = [(plan.can_be_violated, outcome.may_fail), (plan.can_be_satisfied, outcome.may_hold)];
    let prospects = prospects.into_iter().filter(|&(is_possible, _)| is_possible).map(|(_, prospect)| prospect);
    let is_open = b.some(prospects.chain([findings.violated, findings.satisfied]));
    b.and_not(step, is_open)
}

/// The events at which a mutant fails anew.
fn failures(lowering: &mut Lowering, mutant: &Network, seen: Seen) -> Node {
    let (_, clock) = stretch(lowering, seen);
    let scope = Scope { name: "", clock, ends: lowering.b.bit(false), explains: false };
    let fails = network_outcome(lowering, mutant, scope, &mut Frame::new(seen)).fails;
    let b = &mut lowering.b;
    let fails = b.and(seen.step, fails);
    if mutant.can_fail_again() {
        return fails;
    }
    let has_failed = clock.register(b, "has_failed", 1, |_, _| fails).now;
    b.and_not(fails, has_failed)
}
