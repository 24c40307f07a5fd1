//! From what a property finds at each event to its flags and witness. The promises of the contract are kept here.

use twinwatch_circuit::{Builder, Flag, Node, OutputId, Role, bits_for};
use twinwatch_lang::{Property, TermId};

use super::declared::{add_stops, declared_stores, entry_witnesses};
use super::findings::{Findings, HostFindings, InstanceWitness};
use super::loss::is_assumption_doubted;
use super::lowering::Lowering;
use super::stamp::EventNumber;
use super::state::{captured, detail, latch, restarting, sticky};
use crate::limits::EVENT_BITS;
use crate::readout::{Coverage, Reading, Readout, Reason, RunWitness};
use crate::store_plan::DeclaredReads;

/// How many obligations the comment on an output lists.
const MOST_LISTED: usize = 4;

/// Whether a property has a verdict from before this event, and whether it gets one now.
struct Decision {
    decided: Node,
    deciding: Node,
}

/// The flags and details of the property whose section is being built.
pub fn conclude(
    lowering: &mut Lowering,
    index: usize,
    property: &Property,
    mut findings: Findings,
    trigger_limit: Option<u64>,
) -> Readout {
    add_assumptions(lowering, property, &mut findings);
    let reads = DeclaredReads::of(&lowering.spec, property);
    add_stops(lowering, &reads, &mut findings);
    let b = &mut lowering.b;
    let silenced = silenced(b, &findings);
    let decision = verdicts(b, index, &findings, silenced);
    let (reason, becomes_incomplete) = incompleteness(b, index, &findings, &decision);

    let deciding = decision.deciding;
    let now = lowering.number;
    let event = captured(b, "event", format!("the event that decided `{}`", property.name), deciding, now.whole);
    let run =
        |(number, run)| run_witness(b, &format!("run{number}"), &format!("deciding run {number}"), run, deciding, now);
    let runs = findings.runs.iter().enumerate().map(run).collect();
    let instance = findings.instance.as_ref().map(|instance| instance_witness(b, instance, deciding, now));
    let taken_at = findings.instance.iter().flat_map(|instance| &instance.taken_at);
    let taken_at = taken_at.map(|&at| captured(b, "held_taken_at", "when a value was taken", deciding, at)).collect();
    let coverage = findings.coverage.map(|host| coverage(lowering, host, becomes_incomplete, trigger_limit));
    let entries = if findings.runs.is_empty() { entry_witnesses(lowering, &reads, deciding) } else { Vec::new() };
    Readout { entries, declared: declared_stores(lowering, &reads), event, reason, runs, instance, taken_at, coverage }
}

fn add_assumptions(lowering: &mut Lowering, property: &Property, findings: &mut Findings) {
    let assumptions: Vec<TermId> = lowering.spec.assumptions.iter().chain(&property.assuming).copied().collect();
    for term in assumptions {
        let assumption = lowering.condition(term, true);
        let broken = lowering.b.not(assumption.holds);
        lowering.b.name(broken, "assumption_fails");
        let is_doubted =
            if findings.survives_loss { is_assumption_doubted(lowering, assumption) } else { lowering.b.bit(false) };
        for (reason, stop) in [(Reason::Assumption, broken), (Reason::UnknownValue, assumption.unsure)] {
            findings.stops.push((reason, lowering.b.and_not(stop, is_doubted)));
        }
    }
}

/// Whether something has happened, now or before, after which no verdict could be trusted.
fn silenced(b: &mut Builder, findings: &Findings) -> Node {
    let stops = b.some(findings.stops.iter().map(|&(_, stop)| stop));
    b.name(stops, "stops");
    if findings.survives_loss && b.is_zero(stops) {
        return stops;
    }
    let (register, has_stopped) = sticky(b, "stopped", stops);
    if !findings.survives_loss {
        let one = b.bit(true);
        b.on_loss(register, one);
    }
    let silenced = b.or(has_stopped, stops);
    b.name(silenced, "silenced")
}

fn verdicts(b: &mut Builder, index: usize, findings: &Findings, silenced: Node) -> Decision {
    let mut verdicts = Vec::new();
    for (flag, found) in [(Flag::Violated, findings.violated), (Flag::Satisfied, findings.satisfied)] {
        if !b.is_zero(found) {
            b.name(found, &format!("looks_{}", flag.name()));
            verdicts.push((flag, found, b.register(flag.name(), 1, 0u32, &[])));
        }
    }
    let decided = b.some(verdicts.iter().map(|&(.., (_, is_set))| is_set));
    b.name(decided, "decided");
    let closed = b.or(decided, silenced);
    b.name(closed, "closed");
    let one = b.bit(true);
    let mut deciding = b.bit(false);
    for (flag, found, (register, _)) in verdicts {
        let falls = b.and_not(found, closed);
        let falls = b.and_not(falls, deciding);
        b.drive(register, falls, one);
        deciding = b.or(deciding, falls);
        let output = b.output(register, Role::Flag(flag, index));
        b.section_mut(b.current_section()).settled_by.push(output);
    }
    Decision { decided, deciding: b.name(deciding, "decides") }
}

/// The `incomplete` flag. Returns the output for its reason, and whether it rises at this event.
fn incompleteness(b: &mut Builder, index: usize, findings: &Findings, decision: &Decision) -> (OutputId, Node) {
    let causes: Vec<(Reason, Node)> = findings.stops.iter().chain(&findings.gaps).copied().collect();
    for &(reason, cause) in &causes {
        b.name(cause, reason.role());
    }
    let cause = b.some(causes.iter().map(|&(_, cause)| cause));
    b.name(cause, "may_miss");
    b.section_mut(b.current_section()).rearming.may_miss = (!b.is_zero(cause)).then_some(cause);
    let settled = b.or(decision.decided, decision.deciding);
    let raised = b.and_not(cause, settled);
    let (flag, incomplete) = sticky(b, Flag::Incomplete.name(), raised);
    b.output(flag, Role::Flag(Flag::Incomplete, index));

    let width = bits_for(Reason::ALL.len() as u64);
    let none = b.word(width, 0u32);
    let code = causes.iter().rev().fold(none, |later, &(reason, cause)| {
        let code = b.word(width, reason as u32);
        b.mux(cause, code, later)
    });
    let (register, reason) = b.register("reason", width, 0u32, &[]);
    let rises = b.and_not(raised, incomplete);
    b.name(rises, "becomes_incomplete");
    b.drive(register, rises, code);

    let incomplete_after_loss = b.implies(decision.decided, incomplete);
    b.on_loss(flag, incomplete_after_loss);
    let keeps_reason = b.or(decision.decided, incomplete);
    let lost = b.word(width, Reason::LostEvents as u32);
    let reason_after_loss = b.mux(keeps_reason, reason, lost);
    b.on_loss(register, reason_after_loss);

    let on_device = Reason::ALL.into_iter().filter(|&reason| reason != Reason::UnknownValue);
    let codes: Vec<String> = on_device.map(|reason| format!("{} {}", reason as u32, reason.name())).collect();
    (detail(b, register, format!("why it is incomplete: {}", codes.join(", "))), rises)
}

fn run_witness(
    b: &mut Builder,
    prefix: &str,
    whose: &str,
    run: &RunWitness<Node>,
    deciding: Node,
    now: EventNumber,
) -> RunWitness<OutputId> {
    let mut end = |which: &str, stamp: Node| {
        let number = now.recalled(b, stamp);
        captured(b, &format!("{prefix}_{which}"), format!("the {which} event of {whose}"), deciding, number)
    };
    let first = end("first", run.first);
    let last = if run.last == run.first { first } else { end("last", run.last) };
    let reading = |Reading { name, ty, at }: &Reading<Node>| {
        let register = latch(b, &format!("{prefix}_{name}"), deciding, *at);
        let at = b.output(register, Role::Detail { comment: format!("`{name}` of {whose}"), signed: ty.signed });
        Reading { name: name.clone(), ty: *ty, at }
    };
    RunWitness { first, last, values: run.values.iter().map(reading).collect() }
}

fn instance_witness(
    b: &mut Builder,
    instance: &InstanceWitness,
    deciding: Node,
    now: EventNumber,
) -> (OutputId, RunWitness<OutputId>) {
    let states = instance.obligations.iter().zip(1..).map(|(label, number)| format!(", {number} `{label}`"));
    let comment = format!("what decided it: 0 nothing held{}", states.take(MOST_LISTED).collect::<String>());
    let number = captured(b, "obligation", comment, deciding, instance.number);
    (number, run_witness(b, "held", "what decided it", &instance.held, deciding, now))
}

fn coverage(
    lowering: &mut Lowering,
    host: HostFindings,
    becomes_incomplete: Node,
    trigger_limit: Option<u64>,
) -> Coverage {
    let b = &mut lowering.b;
    let (register, ended) = restarting(b, lowering.target, "ended", EVENT_BITS, 0u32);
    let goes_on = b.equals(ended, 0u32);
    let ends = b.and(host.ends, goes_on);
    let following = b.increment(lowering.now);
    b.drive(register, ends, following);
    Coverage {
        triggers: host.triggers,
        trigger_limit,
        ended: detail(b, register, "when no verdict was possible any more"),
        incomplete_at: captured(b, "incomplete_at", "when it became incomplete", becomes_incomplete, lowering.now),
        cut: host.runs,
        debts: host.debts,
        statistics: host.statistics,
    }
}
