//! Choosing the store for a formula over runs, by what the formula means.

use twinwatch_lang::{Op, Span, TermId, Terms, Type};

use super::Job;
use super::clash::{self, Clash};
use super::relation::Triple;
use super::tree::{self, Level};
use crate::automaton::{Automaton, Compiler, Goal, Network, Refusal};
use crate::logic::Logic;
use crate::lower::Lowering;
use crate::rewrite::{OPEN, Rewrite};
use crate::{Relation, Stores};

pub struct Strategy {
    /// What the open run must satisfy with itself.
    pub alone: Network,
    pub store: Store,
    pub relation: Option<Relation>,
    /// The automaton of a pair, for those who want to see it.
    pub pair: Option<Automaton<TermId>>,
}

pub enum Store {
    None,
    Tables(Vec<Clash>),
    Tree(Vec<Level>),
    Pool(Tuples),
}

/// What a pool compares.
pub struct Tuples {
    /// What must hold of the open run with one stored run, with two, and so on.
    pub networks: Vec<Network>,
    pub redundancy: Redundancy,
    /// Which events are worth storing, where a run is one event.
    pub useful: TermId,
    /// That the open run and a stored one both end.
    pub ends: TermId,
}

/// Which runs need no slot.
pub enum Redundancy {
    /// None: the formula can tell equal runs apart, or counts them.
    None,
    /// Those that equal a stored run in all that is read of them.
    Duplicates,
    /// Those that ask no more of future runs than another. The first automaton goes bad where the open run may ask
    /// more than a stored one, and the second where the stored one may.
    Dominated([Automaton<TermId>; 2]),
    /// All but the longest: the relation is an equivalence.
    AllButOne,
}

/// Every way to let some of `count` variables stand for the open run, and the others for stored runs 1, 2 and so on.
fn casts(count: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..(1usize << count) - 1).map(move |stored| {
        let role = |variable: usize| {
            if stored >> variable & 1 == 1 { (stored & ((2 << variable) - 1)).count_ones() as usize } else { OPEN }
        };
        (0..count).map(role).collect()
    })
}

fn tells_runs_apart(terms: &Terms, formula: TermId) -> bool {
    terms.under(formula).iter().any(|&term| matches!(terms[term].op, Op::SameRun(..) | Op::EarlierRun(..)))
}

impl Lowering {
    /// The term that says that every run in these roles ends at this event.
    pub(super) fn all_end(&mut self, job: &Job, stored: usize) -> TermId {
        if self.b.constant(job.cut.last).is_some() {
            return self.spec.terms.int(self.b.is_ones(job.cut.last));
        }
        let terms = &mut self.spec.terms;
        // Runs of one length that are both still there end together.
        (0..=if job.cut.length.is_some() { 0 } else { stored }).fold(terms.int(true), |all, role| {
            let ends = terms.leaf(Op::Of(role, self.end_of_run), Type::BOOL.range(), Span::default());
            terms.and(all, ends)
        })
    }

    pub(super) fn strategy(&mut self, job: &Job, mut logic: Logic) -> Result<Strategy, Refusal> {
        let casts: Vec<(Vec<usize>, TermId)> = casts(job.variables)
            .map(|roles| {
                let ends = self.all_end(job, roles.iter().copied().max().unwrap_or(OPEN));
                (roles, ends)
            })
            .collect();
        let goals = |stored: usize| -> Vec<Goal> {
            let matching = casts.iter().enumerate().filter(|(_, (roles, _))| roles.iter().max() == Some(&stored));
            matching.map(|(roles, _)| Goal { term: job.formula, negated: false, roles }).collect()
        };
        let mut compiler = Compiler::new(&mut self.spec, &mut logic, job.formula, casts.clone());
        let network = |compiler: &mut Compiler, goals: &[Goal]| match job.cut.is_single_event() {
            true => compiler.part(goals).map(|part| Network::Part(part.into())),
            false => {
                Ok(Network::gate(true, goals.iter().map(|&goal| compiler.network(goal)).collect::<Result<_, _>>()?))
            }
        };
        let alone = network(&mut compiler, &goals(0))?;
        let mut strategy = Strategy { alone, store: Store::None, relation: None, pair: None };
        if job.variables == 1 || job.window == Some(0) {
            return Ok(strategy);
        }

        let pair = (job.variables == 2).then(|| compiler.deterministic(&goals(1))).flatten();
        let mut symmetric = false;
        if pair.is_some()
            && let [Some(forwards), Some(backwards)] =
                [0, 1].map(|order| compiler.deterministic(&goals(1)[order..=order]))
        {
            symmetric = forwards.is_equivalent(&backwards);
            let transitive = Triple::new(compiler.logic, &mut compiler.spec.terms, &forwards)
                .is_some_and(|triple| triple.is_transitive());
            strategy.relation = Some(Relation { reflexive: !strategy.alone.can_fail(), symmetric, transitive });
        }
        let is_equivalence = strategy.relation.is_some_and(|relation| relation.symmetric && relation.transitive);
        if let Some(pair) = &pair {
            let (logic, terms) = (&mut *compiler.logic, &mut compiler.spec.terms);
            strategy.pair = Some(pair.in_terms(logic, terms));
            let store = match job.cut.is_single_event() {
                _ if !pair.has_bad_edge() => Some(Store::None),
                _ if job.window.is_some() || self.options.stores != Stores::Cheapest => None,
                true => clash::cover(logic, terms, &pair.states[0].guard_to(None)).map(Store::Tables),
                // One run of a known length is less to keep than a chain of nodes.
                false if is_equivalence && job.cut.length.is_some() => None,
                false => tree::levels(logic, terms, pair).map(Store::Tree),
            };
            if let Some(store) = store {
                return Ok(Strategy { store, ..strategy });
            }
        }

        let networks =
            (1..job.variables).map(|stored| network(&mut compiler, &goals(stored)[usize::from(symmetric)..]));
        let networks: Vec<Network> = networks.collect::<Result<_, _>>()?;
        let terms = &mut self.spec.terms;
        let redundancy = match &pair {
            _ if job.window.is_some() || job.variables > 2 && tells_runs_apart(terms, job.formula) => Redundancy::None,
            _ if is_equivalence => Redundancy::AllButOne,
            Some(pair) => Triple::new(&mut logic, terms, pair)
                .and_then(|mut triple| triple.dominance(terms))
                .map_or(Redundancy::Duplicates, Redundancy::Dominated),
            None => Redundancy::Duplicates,
        };
        let useful = match pair.filter(|_| job.cut.is_single_event() && job.window.is_none()) {
            Some(pair) => {
                let useful = logic.exists(&pair.states[0].guard_to(None), |dimension| dimension.runs != 1 << 1);
                logic.term(terms, &useful)
            }
            None => terms.int(true),
        };
        Ok(Strategy { store: Store::Pool(Tuples { networks, redundancy, useful, ends: casts[1].1 }), ..strategy })
    }
}

impl Store {
    /// Terms in which the runs of every bad tuple agree at their first event.
    pub fn key(&self) -> Vec<TermId> {
        match self {
            Store::Tables(clashes) => {
                let first = clashes.iter().take(1).flat_map(|clash| &clash.key);
                first.filter(|part| clashes.iter().all(|clash| clash.key.contains(part))).copied().collect()
            }
            Store::Tree(levels) => levels[0].inputs.clone(),
            Store::None | Store::Pool(_) => Vec::new(),
        }
    }
}
