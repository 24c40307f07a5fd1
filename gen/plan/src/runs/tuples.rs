//! What both pools of runs have in common: what is stored of an event, and comparing the open run with tuples of slots.

use std::collections::BTreeSet;

use twinwatch_circuit::{AxisId, Node};
use twinwatch_lang::{Op, Span, TermId, Terms, Type};

use super::strategy::{Redundancy, Tuples};
use super::{Job, Search};
use crate::Reason;
use crate::automaton::{Automaton, Edge, State};
use crate::lower::{Clock, Frame, Lowering, Value};
use crate::rewrite::{OPEN, Rewrite};

/// The `capacity` of a pool unless the spec gives one.
pub const DEFAULT_RUNS: u64 = 16;

/// The largest terms in `roots` that read one stored run and nothing else, as they read in the open run.
pub fn own_terms(terms: &mut Terms, roots: &[TermId]) -> BTreeSet<TermId> {
    let (mut own, mut seen, mut open) = (BTreeSet::new(), BTreeSet::new(), roots.to_vec());
    while let Some(term) = open.pop() {
        let facts = terms.facts(term);
        if facts.runs & !(1 << OPEN) == 0 || !seen.insert(term) {
            continue;
        }
        if facts.runs.count_ones() == 1 && facts.variables.is_empty() && terms[term].op != Op::Not {
            own.insert(terms.local(term));
        } else {
            open.extend(&terms[term].args);
        }
    }
    own
}

impl Tuples {
    /// What must be stored of an event: the terms that are compared, or the signals under them if those are narrower.
    pub fn stored_terms(&self, terms: &mut Terms) -> Vec<TermId> {
        let parts = self.networks.iter().flat_map(|network| network.parts());
        // The automaton of a negation finds a tuple bad by ending with it.
        let ends = parts.clone().any(|part| part.inverted).then_some(self.ends);
        let dominance = if let Redundancy::Dominated(automata) = &self.redundancy { &automata[..] } else { &[] };
        let roots: Vec<TermId> =
            parts.map(|part| &part.automaton).chain(dominance).flat_map(Automaton::terms).chain(ends).collect();
        let derived = own_terms(terms, &roots);
        let signals: BTreeSet<TermId> = derived
            .iter()
            .flat_map(|&term| terms.under(term))
            .filter(|&term| matches!(terms[term].op, Op::Of(..)))
            .collect();
        let bits =
            |stored: &BTreeSet<TermId>| stored.iter().map(|&term| terms.range(term).smallest_type().width).sum::<u32>();
        if bits(&signals) < bits(&derived) { signals } else { derived }.into_iter().collect()
    }

    /// The automata that go bad once the open run is not covered by a stored one, and the other way round.
    pub fn escapes(&self, terms: &mut Terms, stored: &[TermId]) -> Option<[Automaton<TermId>; 2]> {
        let always = terms.int(true);
        let differs = match &self.redundancy {
            Redundancy::None => return None,
            Redundancy::Dominated(automata) => return Some(automata.clone()),
            Redundancy::AllButOne => terms.int(false),
            Redundancy::Duplicates => stored.iter().fold(terms.int(false), |any, &term| {
                let old = terms.with_roles(term, &[1]);
                let equal = terms.make(Op::Equal, &[old, term]);
                let differs = terms.not(equal);
                terms.or(any, differs)
            }),
        };
        let edges = [(always, Some(0)), (differs, None)].map(|(guard, to)| Edge::new(guard, to, Vec::new()));
        let automaton = Automaton { states: vec![State::plain(String::new(), edges.into())] };
        Some([automaton.clone(), automaton])
    }
}

/// The stored runs, as the open run meets them at this event.
pub struct Slots {
    pub axes: Vec<AxisId>,
    /// Where the terms of each stored role have their values.
    pub frame: Frame,
    /// For each axis: its slot holds a run that takes part at this event.
    pub present: Vec<Node>,
}

impl Lowering {
    /// A frame in which role `r` reads `values(r's axis)` for the `stored` terms. Slots fill in order, and with a
    /// window they are reused in order from `oldest` on.
    pub fn slot_frame(
        &mut self,
        axes: &[AxisId],
        stored: &[TermId],
        oldest: Option<Node>,
        values: impl Fn(&mut Self, AxisId) -> Vec<Value>,
    ) -> Frame {
        let mut frame = self.frame();
        let mut ranks = Vec::new();
        for (&axis, role) in axes.iter().zip(1..) {
            for (&term, value) in stored.iter().zip(values(self, axis)) {
                frame.set(self.spec.terms.with_roles(term, &[role]), value);
            }
            let slot = self.b.slot(axis);
            let rank = oldest.map_or(slot, |oldest| {
                let reused = self.b.less(slot, oldest);
                self.b.concat(&[reused, slot])
            });
            for &(other, other_slot, other_rank) in &ranks {
                let (same, earlier, later) =
                    (self.b.equal(other_slot, slot), self.b.less(other_rank, rank), self.b.less(rank, other_rank));
                for (op, holds) in [
                    (Op::SameRun(other, role), same),
                    (Op::EarlierRun(other, role), earlier),
                    (Op::EarlierRun(role, other), later),
                ] {
                    frame.set(self.spec.terms.leaf(op, Type::BOOL.range(), Span::default()), self.certain(holds));
                }
            }
            ranks.push((role, slot, rank));
        }
        frame
    }

    /// Which slot a window reuses next. It moves on at each event where `advance` is set.
    pub(super) fn window_cursor(&mut self, job: &Job, slots: u64, advance: Node) -> Option<Node> {
        job.window?;
        let (register, cursor) = self.b.register("oldest", twinwatch_circuit::bits_for(slots - 1), 0u32, &[]);
        let (last, following) = (self.b.equals(cursor, slots - 1), self.b.increment(cursor));
        let (enable, back) = (self.b.or(advance, job.cut.reset), self.b.or(last, job.cut.reset));
        let next = self.b.zero_if(back, following);
        self.b.drive(register, enable, next);
        Some(cursor)
    }

    /// For each depth of `axes`, whether `condition` holds for some slots of the axes from that depth on.
    fn nested_any(&mut self, axes: &[AxisId], present: &[Node], when: Node, condition: Node) -> Vec<Node> {
        let mut found = vec![condition];
        for (depth, &axis) in axes.iter().enumerate().rev() {
            found[0] = self.b.and(present[depth], found[0]);
            let when = if depth == 0 { when } else { self.b.bit(true) };
            found.insert(0, self.b.any(axis, when, found[0]));
        }
        found
    }

    /// Compares the open run with every tuple of stored ones. Returns whether one is bad, and for each stored role
    /// whether that tuple has a run in it, and its slot.
    pub(super) fn compare(
        &mut self,
        tuples: &Tuples,
        slots: &mut Slots,
        step: Node,
        job: &Job,
        search: &mut Search,
    ) -> Vec<(Node, Node)> {
        let mut culprits: Vec<(Node, Node)> = Vec::new();
        for (network, count) in tuples.networks.iter().zip(1..) {
            let axes = &slots.axes[..count];
            let (clock, ends) = (Clock { step, first: job.cut.first, axes }, self.all_end(job, count));
            let ends = self.lower(&mut slots.frame, ends).bits;
            let outcome = self.network(&format!("with{count}_"), network, clock, ends, &mut slots.frame, true);
            search.gaps.push((Reason::UnknownValue, self.nested_any(axes, &slots.present, step, outcome.unsure)[0]));
            let found = self.nested_any(axes, &slots.present, step, outcome.fails);
            let hit = self.b.name(found[0], "clashes");
            for role in 0..count {
                let slot = (0..=role).rev().fold(self.b.slot(axes[role]), |slot, depth| {
                    let when = if depth == 0 { hit } else { self.b.bit(true) };
                    self.b.first(axes[depth], when, found[depth + 1], slot)
                });
                match culprits.get_mut(role) {
                    Some((any, earlier)) => (*any, *earlier) = (self.b.or(*any, hit), self.b.mux(hit, slot, *earlier)),
                    None => culprits.push((hit, slot)),
                }
            }
        }
        culprits
    }

    /// Enters the hit of a pool, with a witness from a log that is written at `own` slot whenever `write` is set.
    pub(super) fn pool_witness(
        &mut self,
        job: &Job,
        culprits: &[(Node, Node)],
        own: Node,
        slots: u64,
        write: Node,
        search: &mut Search,
    ) {
        let witness = culprits.iter().enumerate().map(|(role, &(hit, slot))| {
            let address = self.b.mux(hit, slot, own);
            let logged = self.log(&format!("log{role}"), job, address, slots, write);
            logged
                .iter()
                .zip(&job.witness)
                .map(|(&old, &new)| if role == 0 { old } else { self.b.mux(hit, old, new) })
                .collect()
        });
        let witness = witness.collect();
        search.hits.push((culprits[0].0, witness));
    }
}
