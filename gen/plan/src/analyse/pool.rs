//! The size of a pool of runs, and what it stores of each event.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use twinwatch_lang::{Diagnostic, Op, Span, Spec, TermId, Terms};
use twinwatch_sim::Patience;

use super::conflict::key_region;
use super::shared_key::shared_key;
use super::suspects;
use crate::automaton::Automaton;
use crate::explanation::counted;
use crate::limits::{DEFAULT_LENGTH, DEFAULT_RUNS, MAX_STORED_EVENTS, MAX_TUPLES, Planned};
use crate::logic::{Logic, Sieve, bdd};
use crate::options::Stores;
use crate::rewrite::{OPEN, Rewrite};
use crate::store_plan::{ArchivePlan, EdgeNeeds, PoolPlan, Redundancy, RunShape, TupleCheck};

/// Up to this many runs, comparing them one by one is quicker than building a constraint.
const FEW_RUNS: usize = 48;

/// What the spec says of a store's size.
#[derive(Clone, Copy)]
pub struct PoolSizes {
    pub capacity: Option<u64>,
    pub length: Option<u64>,
    pub window: Option<u64>,
    /// Whether a run can stop without ending.
    pub can_be_abandoned: bool,
}

pub fn plan(
    terms: &mut Terms,
    formula: TermId,
    shape: RunShape,
    sizes: PoolSizes,
    checks: Vec<TupleCheck>,
    redundancy: Redundancy,
    useful: TermId,
) -> PoolPlan {
    let one_is_enough = matches!(redundancy, Redundancy::AllButOne) && !shape.is_single_event();
    // A run of several events takes a slot while it is open.
    let slots = match sizes.window {
        Some(window) => window + u64::from(!shape.is_single_event()),
        None if one_is_enough => 1 + u64::from(shape.length.is_none() || sizes.can_be_abandoned),
        None => sizes.capacity.unwrap_or(DEFAULT_RUNS),
    };
    let horizon = horizon(terms, formula).into_iter().chain(shape.length).min();
    PoolPlan {
        stored: stored_terms(terms, &checks, &redundancy, Vec::new()),
        checks,
        redundancy,
        useful,
        shared_key: shared_key(terms, formula),
        sieve: None,
        slots,
        never_fills: one_is_enough || sizes.window.is_some(),
        length: sizes.length.or(shape.length).unwrap_or(DEFAULT_LENGTH).min(horizon.unwrap_or(u64::MAX)),
        horizon,
    }
}

pub fn check_size(pool: &PoolPlan, variables: usize, span: Span) -> Planned<()> {
    let tuples = u128::from(pool.slots).saturating_pow(variables as u32 - 1);
    let events = u128::from(pool.slots) * u128::from(pool.length);
    let excess = if tuples > MAX_TUPLES {
        format!("compare each event with {tuples} tuples of stored runs, and the limit is {MAX_TUPLES}")
    } else if events > MAX_STORED_EVENTS {
        format!("store {events} events, and the limit is {MAX_STORED_EVENTS}")
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(span, format!("this monitor would {excess}"))
        .label(format!("{} at once, in a pool of {}", counted(variables as u64, "run"), counted(pool.slots, "slot")))
        .help("lower `capacity`, `window` or `length`, or compare fewer runs"))
}

/// Lets the host find stored runs by a sieve. Those that are dominated then cost nothing, and are kept.
pub fn index(terms: &mut Terms, pool: &mut PoolPlan, sieve: Sieve) {
    if let Redundancy::Dominated(_) = pool.redundancy {
        pool.redundancy = Redundancy::Duplicates;
    }
    pool.stored = stored_terms(terms, &pool.checks, &pool.redundancy, sieve.keys().collect());
    pool.sieve = Some(sieve);
}

/// Lets the host find stored one-event runs by the key that they must share.
pub fn store_shared_key(terms: &mut Terms, pool: &mut PoolPlan) {
    let key = pool.shared_key.map(|key| terms.with_roles(key, &[1]));
    pool.stored = stored_terms(terms, &pool.checks, &pool.redundancy, key.into_iter().collect());
}

/// `all_end` says that both runs of the pair end.
pub fn archive(spec: &mut Spec, mut pair: Automaton<TermId>, all_end: TermId, stores: Stores) -> ArchivePlan {
    let terms = &mut spec.terms;
    // No event follows the end, so what the automaton would ask of one must not count.
    let mut logic = Logic::default();
    let goes_on = terms.not(all_end);
    for state in &mut pair.states {
        state.edges.retain(|edge| {
            let is_followed = terms.and(edge.guard, goes_on);
            edge.to.is_none() || !logic.bdd(terms, is_followed).is_ok_and(|it| it.is_false())
        });
    }
    let mut guards: Vec<TermId> = pair.terms().collect();
    guards.extend(pair.terms().map(|guard| terms.with_roles(guard, &[1, OPEN])));
    let stored = Vec::from_iter(own_terms(terms, &guards));
    let needs = pair.edges().map(|(_, edge)| edge_needs(&mut logic, terms, edge.guard, &stored)).collect();
    let suspects = (stores != Stores::Constraints).then(|| suspects::plan(spec, &pair)).flatten();
    // Narrow keys mostly make a small constraint, which does better than sieves.
    let has_wide_key = suspects.iter().flat_map(|it| [&it.at_start, &it.later]).any(|it| it.has_wide_key(&spec.terms));
    let patience = match stores {
        Stores::Constraints => Patience { followed: 0, sieves_first: false, suspected: 0 },
        Stores::Sieves => Patience { followed: 0, sieves_first: true, suspected: u64::MAX },
        Stores::Cheapest | Stores::Pools => {
            Patience { followed: FEW_RUNS, sieves_first: has_wide_key, suspected: FEW_RUNS as u64 }
        }
    };
    ArchivePlan { pair, stored, needs, suspects, patience }
}

fn edge_needs(logic: &mut Logic, terms: &mut Terms, guard: TermId, stored: &[TermId]) -> EdgeNeeds {
    let Ok(guard) = logic.bdd(terms, guard) else { return EdgeNeeds { agreed: Vec::new(), open: terms.int(true) } };
    let agreed = |index: usize| {
        let dimension = &logic.dimensions[index];
        bdd::implies(&guard, &dimension.within(key_region(terms, dimension)?)).then(|| terms.local(dimension.left))
    };
    let agreed = logic.support(&guard).into_iter().filter_map(agreed).collect();
    let is_at_hand = |side: TermId| stored.contains(&side) || terms.as_int(side).is_some();
    let open = logic.exists(&guard, |dimension| !(is_at_hand(dimension.left) && is_at_hand(dimension.right)));
    EdgeNeeds { agreed, open: logic.term(terms, &open) }
}

/// How many events a formula can look at, if there is a limit.
fn horizon(terms: &Terms, formula: TermId) -> Option<u64> {
    let mut horizons = FxHashMap::default();
    for term in terms.under(formula) {
        let operands = terms[term].args.iter().map(|arg| horizons[arg]).max().unwrap_or(1u64);
        let own = match terms[term].op {
            Op::Next(count) => count,
            Op::Always(Some(bound)) | Op::Eventually(Some(bound)) => bound.high,
            ref op if op.is_future() => return None,
            _ => 0,
        };
        horizons.insert(term, operands.saturating_add(own));
    }
    Some(horizons[&formula])
}

/// The largest terms in `roots` that read one stored run and nothing else, as they read in the open run.
fn own_terms(terms: &mut Terms, roots: &[TermId]) -> BTreeSet<TermId> {
    let mut own = BTreeSet::new();
    let mut seen = BTreeSet::new();
    let mut open = roots.to_vec();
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

/// The terms that are compared or in `roots`, or the signals under them if those are narrower.
fn stored_terms(
    terms: &mut Terms,
    checks: &[TupleCheck],
    redundancy: &Redundancy,
    mut roots: Vec<TermId>,
) -> Vec<TermId> {
    for check in checks {
        for part in check.network.parts() {
            roots.extend(part.automaton.terms());
            // The automaton of a negation finds a tuple bad by ending with it.
            roots.extend(part.inverted.then_some(check.all_end));
        }
        roots.extend(check.end_unevenly);
    }
    if let Redundancy::Dominated(automata) = redundancy {
        roots.extend(automata.iter().flat_map(|automaton| automaton.terms()));
    }
    let derived = own_terms(terms, &roots);
    let leaves = derived.iter().flat_map(|&term| terms.under(term));
    let signals: BTreeSet<TermId> = leaves.filter(|&term| matches!(terms[term].op, Op::Of(..))).collect();
    let bits = |stored: &BTreeSet<TermId>| stored.iter().map(|&it| terms.range(it).smallest_type().width).sum::<u32>();
    Vec::from_iter(if bits(&signals) < bits(&derived) { signals } else { derived })
}
