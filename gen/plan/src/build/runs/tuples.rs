//! What both pools of runs have in common: comparing the open run with tuples of slots.

use twinwatch_circuit::{AxisId, Builder, GROWING, Node, bits_for};
use twinwatch_lang::{Op, Span, TermId, Terms, Type};
use twinwatch_sim::Selector;

use super::job::{Found, Hit, Job};
use super::witness::log;
use crate::automaton::{Automaton, Edge, Layout, State};
use crate::build::automaton::{Scope, network_outcome, step};
use crate::build::delay::Clock;
use crate::build::lowering::{Frame, Lowering};
use crate::expression::{Value, Values};
use crate::options::Target;
use crate::readout::Reason;
use crate::rewrite::Rewrite;
use crate::store_plan::{PoolPlan, Redundancy};

/// The stored runs, as the open run meets them at this event.
pub struct Slots {
    pub axes: Vec<AxisId>,
    /// Where the terms of each stored role have their values.
    pub frame: Frame,
    /// For each axis: its slot holds a run that takes part at this event.
    pub present: Vec<Node>,
}

/// One stored role of the tuple that is bad, if there is one.
pub struct Culprit {
    takes_part: Node,
    slot: Node,
    /// For each tuple of slots up to this role: it is bad with the open run.
    pub fails: Node,
}

pub fn slot_count(plan: &PoolPlan, target: Target) -> u64 {
    if plan.never_fills { plan.slots } else { target.sized(plan.slots) }
}

/// Whether the host looks its slots up, and does not meet them all.
pub fn wants_index(job: &Job, plan: &PoolPlan, target: Target) -> bool {
    slot_count(plan, target) == GROWING || target == Target::Host && job.search.window.is_some()
}

/// Singles out the slot that a window gives back, at the events where `when` is set.
pub fn oldest_slot(b: &mut Builder, axis: AxisId, oldest: Node, when: Node) -> Selector {
    Selector { equal: vec![[b.slot(axis), oldest]], ..Selector::new(when, b.bit(true)) }
}

/// The automata that go bad once the open run is not covered by a stored one, and the other way round.
pub fn escapes(plan: &PoolPlan, terms: &mut Terms) -> Option<[Automaton<TermId>; 2]> {
    let differs = match &plan.redundancy {
        Redundancy::None => return None,
        Redundancy::Dominated(automata) => return Some(automata.clone()),
        Redundancy::AllButOne => terms.int(false),
        Redundancy::Duplicates => plan.stored.iter().fold(terms.int(false), |any, &term| {
            let old = terms.with_roles(term, &[1]);
            let equal = terms.make(Op::Equal, &[old, term]);
            let differs = terms.not(equal);
            terms.or(any, differs)
        }),
    };
    let edges = [(terms.int(true), Some(0)), (differs, None)].map(|(guard, to)| Edge::new(guard, to, Vec::new()));
    let automaton = Automaton { states: vec![State::plain(String::new(), edges.into())] };
    Some([automaton.clone(), automaton])
}

/// Whether an automaton has surely not gone bad so far.
pub fn never_bad(
    lowering: &mut Lowering,
    name: &str,
    automaton: &Automaton<TermId>,
    clock: Clock,
    frame: &mut Frame,
) -> Node {
    let scope = Scope { name: &format!("{name}_"), clock, ends: lowering.b.bit(false), explains: false };
    let step = step(lowering, automaton, &Layout::default(), scope, frame);
    let b = &mut lowering.b;
    let may_be_bad = b.or(step.bad, step.unsure);
    let has_escaped = clock.ever(b, &format!("{name}_no_longer"), may_be_bad);
    let holds = b.not(has_escaped);
    b.name(holds, name)
}

/// Which slot a window reuses next. It moves on at each event where `advance` is set.
pub fn window_cursor(b: &mut Builder, job: &Job, slots: u64, advance: Node) -> Option<Node> {
    job.search.window?;
    let (register, cursor) = b.register("oldest", bits_for(slots - 1), 0u32, &[]);
    let is_last = b.equals(cursor, slots - 1);
    let following = b.increment(cursor);
    let enable = b.or(advance, job.cut.reset);
    let wraps = b.or(is_last, job.cut.reset);
    let next = b.zero_if(wraps, following);
    b.drive(register, enable, next);
    Some(cursor)
}

/// A frame in which each role reads the `values` of its axis for the `stored` terms. Slots fill in order, and with a
/// window they are reused in order from `oldest` on.
pub fn slot_frame(
    lowering: &mut Lowering,
    axes: &[AxisId],
    stored: &[TermId],
    oldest: Option<Node>,
    values: impl Fn(&mut Builder, AxisId) -> Vec<Value>,
) -> Frame {
    let mut frame = lowering.frame();
    let b = &mut lowering.b;
    let terms = &mut lowering.spec.terms;
    let mut ranks = Vec::new();
    for (&axis, role) in axes.iter().zip(1..) {
        for (&term, value) in stored.iter().zip(values(b, axis)) {
            frame.set(terms.with_roles(term, &[role]), value);
        }
        let slot = b.slot(axis);
        let rank = oldest.map_or(slot, |oldest| {
            let is_reused = b.less(slot, oldest);
            b.concat(&[is_reused, slot])
        });
        for &(other, other_slot, other_rank) in &ranks {
            for (op, holds) in [
                (Op::SameRun(other, role), b.equal(other_slot, slot)),
                (Op::EarlierRun(other, role), b.less(other_rank, rank)),
                (Op::EarlierRun(role, other), b.less(rank, other_rank)),
            ] {
                frame.set(terms.leaf(op, Type::BOOL.range(), Span::default()), b.certain(holds));
            }
        }
        ranks.push((role, slot, rank));
    }
    frame
}

impl Slots {
    /// For each depth of the first `count` axes, whether `condition` holds for some slots of those from that depth on.
    fn nested_any(&self, b: &mut Builder, count: usize, when: Node, condition: Node) -> Vec<Node> {
        let mut found = vec![condition];
        for (depth, &axis) in self.axes[..count].iter().enumerate().rev() {
            found[0] = b.and(self.present[depth], found[0]);
            let when = depth.checked_sub(1).map_or(when, |outer| self.present[outer]);
            found.insert(0, b.any(axis, when, found[0]));
        }
        found
    }

    /// Compares the open run with every tuple of stored ones, at the events where `step` is set.
    pub fn compare(
        &mut self,
        lowering: &mut Lowering,
        job: &Job,
        plan: &PoolPlan,
        step: Node,
        found: &mut Found,
    ) -> Vec<Culprit> {
        let mut culprits: Vec<Culprit> = Vec::new();
        for (check, count) in plan.checks.iter().zip(1..) {
            let axes = &self.axes[..count];
            let name = &format!("with{count}_");
            let ends = lowering.lower(&mut self.frame, check.all_end).bits;
            let scope = Scope { name, clock: Clock { step, first: job.cut.first, axes }, ends, explains: false };
            let outcome = network_outcome(lowering, &check.network, scope, &mut self.frame);
            // One search that mostly finds nothing is quicker than two.
            let is_suspect = if lowering.b.is_zero(outcome.unsure) || count == 1 {
                step
            } else {
                let may_fail = lowering.b.or(outcome.fails, outcome.unsure);
                self.nested_any(&mut lowering.b, count, step, may_fail)[0]
            };
            let is_unsure = self.nested_any(&mut lowering.b, count, is_suspect, outcome.unsure)[0];
            found.gaps.push((Reason::UnknownValue, is_unsure));
            if let Some(uneven) = check.end_unevenly {
                let uneven = lowering.lower(&mut self.frame, uneven).bits;
                let is_cut_short = lowering.b.and(uneven, outcome.owes);
                found.gaps.push((Reason::Uneven, self.nested_any(&mut lowering.b, count, step, is_cut_short)[0]));
            }
            let b = &mut lowering.b;
            let failing = self.nested_any(b, count, is_suspect, outcome.fails);
            let is_bad = b.name(failing[0], &format!("{name}finds_bad_tuple"));
            for role in 0..count {
                let slot = (0..=role).rev().fold(b.slot(axes[role]), |slot, depth| {
                    let when = if depth == 0 { is_bad } else { b.bit(true) };
                    b.first(axes[depth], when, failing[depth + 1], slot)
                });
                match culprits.get_mut(role) {
                    Some(other) => {
                        *other = Culprit {
                            takes_part: b.or(other.takes_part, is_bad),
                            slot: b.mux(is_bad, slot, other.slot),
                            ..*other
                        }
                    }
                    None => culprits.push(Culprit { takes_part: is_bad, slot, fails: outcome.fails }),
                }
            }
        }
        culprits
    }
}

/// The hit of a pool, with a witness from a log that is written at the open run's `own` slot whenever `write` is set.
pub fn pool_hit(b: &mut Builder, job: &Job, culprits: &[Culprit], own: Node, slots: u64, write: Node) -> Hit {
    let witness = |(role, culprit): (usize, &Culprit)| {
        let address = b.mux(culprit.takes_part, culprit.slot, own);
        let logged = log(b, &format!("log{role}"), job, address, slots, write);
        let word = |(&old, &new): (&Node, &Node)| if role == 0 { old } else { b.mux(culprit.takes_part, old, new) };
        logged.iter().zip(&job.witness).map(word).collect()
    };
    Hit { is_bad: culprits[0].takes_part, stored: culprits.iter().enumerate().map(witness).collect() }
}
