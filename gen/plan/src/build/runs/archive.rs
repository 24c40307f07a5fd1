//! On the host, an archive takes the place of a pool for two runs. It finds its runs by their keys, or turns them into a
//! constraint on those to come.

use twinwatch_circuit::{Builder, Circuit, GROWING, Input, Node, excerpt};
use twinwatch_lang::TermId;
use twinwatch_sim::{Archive, ArchiveAnswer, ArchiveEvent, HostBuilder, PairEdge};

use super::cut::Cut;
use super::job::{Found, Job};
use super::suspects::sieves;
use super::witness::logged_hit;
use crate::build::lowering::Lowering;
use crate::expression::{Value, Values};
use crate::readout::Reason;
use crate::rewrite::{OPEN, Rewrite};
use crate::store_plan::ArchivePlan;

pub fn archives(
    lowering: &mut Lowering,
    job: &Job,
    bad: &ArchivePlan,
    cut_short: Option<&ArchivePlan>,
    found: &mut Found,
) {
    let answer = archive(lowering, job.cut, bad);
    found.gaps.push((Reason::UnknownValue, answer.unsure));
    found.hits.push(logged_hit(lowering, job, answer.conflicts, answer.run, GROWING, job.cut.step));
    if let Some(plan) = cut_short {
        let answer = archive(lowering, job.cut, plan);
        found.gaps.extend([(Reason::UnknownValue, answer.unsure), (Reason::Uneven, answer.conflicts)]);
    }
}

fn archive(lowering: &mut Lowering, cut: Cut, plan: &ArchivePlan) -> ArchiveAnswer {
    // An event is one word: a bit for each value that says if it is unknown, above the values.
    let values: Vec<Value> = plan.stored.iter().map(|&term| lowering.current(term)).collect();
    let b = &mut lowering.b;
    let unknown: Vec<Node> = values.iter().map(|value| b.not(value.known)).collect();
    let mut parts = vec![b.bit(false)];
    parts.extend(unknown.iter().copied().chain(values.iter().map(|value| value.bits)));
    let event = b.concat(&parts);
    let value_bits = values.iter().map(|value| b.width(value.bits)).sum();

    let stored: Vec<(TermId, Value)> = plan.stored.iter().copied().zip(values).collect();
    let guards = guards(lowering, plan, &stored, value_bits);
    let nodes: Vec<Node> = guards.details().map(|(register, ..)| guards[register].next).collect();
    let b = &mut lowering.b;
    let mut edges = Vec::new();
    for (((from, edge), needs), nodes) in plan.pair.edges().zip(&plan.needs).zip(nodes.chunks(3)) {
        let fields = fields(b, &stored).filter(|(term, ..)| needs.agreed.contains(term));
        let agreed = fields.flat_map(|(_, value, low, flag)| (low..low + b.width(value.bits)).chain([flag])).collect();
        edges.push(PairEdge { from, to: edge.to, taken: nodes[0], unsure: nodes[1], possible: nodes[2], agreed });
    }
    let has_unknown = b.some(unknown);
    let never = b.bit(false);
    let (sieves, signals) = plan.suspects.as_ref().map(|plan| sieves(lowering, plan)).unzip();
    let signals = signals.unwrap_or(never);
    let Cut { step, first, reset: clear, .. } = cut;
    lowering.b.archive(
        "runs",
        Archive { guards, edges, value_bits, sieves, patience: plan.patience },
        ArchiveEvent { step, first, word: event, has_unknown, signals, clear },
    )
}

/// Each stored term with its value, the lowest bit of that in an event's word, and the bit that says that it is unknown.
fn fields(b: &Builder, stored: &[(TermId, Value)]) -> impl Iterator<Item = (TermId, Value, u32, u32)> {
    let value_bits: u32 = stored.iter().map(|(_, value)| b.width(value.bits)).sum();
    stored.iter().rev().zip(value_bits..).scan(0, |next, (&(term, value), flag)| {
        let low = std::mem::replace(next, *next + b.width(value.bits));
        Some((term, value, low, flag))
    })
}

/// Logic from the words of an old and a new event to the three nodes of each [`PairEdge`].
fn guards(lowering: &mut Lowering, plan: &ArchivePlan, stored: &[(TermId, Value)], value_bits: u32) -> Circuit {
    let mut frame = lowering.frame();
    let b = &mut lowering.b;
    let width = value_bits + stored.len() as u32 + 1;
    let mut inputs = Vec::new();
    for (name, role) in [("old", 1), ("new", OPEN)] {
        let (_, word) = b.register(name, width, 0u32, &[]);
        for (term, model, low, flag) in Vec::from_iter(fields(b, stored)) {
            let bits = b.slice(word, low, b.width(model.bits));
            let unknown = b.slice(word, flag, 1);
            frame.set(lowering.spec.terms.with_roles(term, &[role]), Value { bits, known: b.not(unknown), ..model });
        }
        inputs.push((word, Input { name: name.to_owned(), width, signed: false }));
    }
    let mut exports = Vec::new();
    for ((_, edge), needs) in plan.pair.edges().zip(&plan.needs) {
        let [guard, open] = [edge.guard, needs.open].map(|term| lowering.lower(&mut frame, term));
        exports.push(("taken".to_owned(), lowering.b.surely(guard)));
        exports.push(("unsure".to_owned(), lowering.b.not(guard.known)));
        exports.push(("possible".to_owned(), lowering.b.possibly(open)));
    }
    excerpt(&lowering.b, &inputs, &exports)
}
