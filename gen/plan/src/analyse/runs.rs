//! Choosing the store for a formula over runs.

use twinwatch_lang::{Cut, Diagnostic, Op, Property, Quantifier, SignalId, Span, Spec, TermId, Terms, Type};

use super::pool::{self, PoolSizes};
use super::relation::Triple;
use super::uneven::can_end_unevenly;
use super::{conflict, tree};
use crate::automaton::{
    Automaton, Compiler, Goal, Keeping, Network, Refusal, are_equivalent, compile_deterministic,
    compile_deterministic_to_run, compile_network, compile_part,
};
use crate::explanation::Relation;
use crate::limits::{DEFAULT_KEYS, LARGEST_POOLED_WINDOW, Planned};
use crate::logic::{Fuel, Logic, sieve};
use crate::normalise::RunFormula;
use crate::options::{Options, Stores, Target};
use crate::reads::tells_runs_apart;
use crate::rewrite::{OPEN, Rewrite};
use crate::store_plan::{Conflict, Redundancy, RunShape, RunStore, Search, Test, TupleCheck};

/// A formula that every tuple of runs must satisfy.
#[derive(Clone)]
pub struct Job {
    pub span: Span,
    pub formula: TermId,
    pub variables: usize,
    pub shape: RunShape,
    pub sizes: PoolSizes,
    pub end_of_run: SignalId,
    /// What ends a run, if a tuple that is cut short must be reported.
    pub done: Option<TermId>,
    pub options: Options,
}

impl Job {
    pub fn new(spec: &Spec, property: &Property, source: &RunFormula, end_of_run: SignalId, options: Options) -> Job {
        let runs = &spec.runs[source.runs];
        let shape = RunShape::of(runs, &spec.terms);
        let done = match runs.cut {
            Cut::Between { done, .. } if source.quantifier == Quantifier::Forall && shape.always_ends.is_none() => {
                Some(done)
            }
            _ => None,
        };
        let sizes = PoolSizes {
            capacity: property.capacity,
            length: property.length,
            window: property.window,
            can_be_abandoned: runs.unless.is_some() || options.target.is_host(),
        };
        let RunFormula { span, formula, .. } = *source;
        Job { span, formula, variables: source.variables.len(), shape, sizes, end_of_run, done, options }
    }

    /// Whether no run says anything of which others there are.
    pub fn runs_stand_alone(&self) -> bool {
        self.shape.is_single_event() && self.sizes.window.is_none()
    }

    /// Whether its store keeps any number of runs.
    fn grows(&self) -> bool {
        self.options.target == Target::Host && self.sizes.window.is_none()
    }

    /// For the open run and each of `stored` others, the term that says that it ends at this event.
    fn ends(&self, terms: &mut Terms, stored: usize) -> Vec<TermId> {
        if let Some(ends) = self.shape.always_ends {
            return vec![terms.int(ends)];
        }
        // Runs of one length that are both still there end together.
        let last = if self.shape.length.is_some() { OPEN } else { stored };
        (0..=last).map(|role| terms.leaf(Op::Of(role, self.end_of_run), Type::BOOL.range(), Span::default())).collect()
    }

    pub fn all_end(&self, terms: &mut Terms, stored: usize) -> TermId {
        let ends = self.ends(terms, stored);
        terms.all(ends)
    }

    fn end_unevenly(&self, terms: &mut Terms, stored: usize) -> TermId {
        let ends = self.ends(terms, stored);
        terms.some_but_not_all(&ends)
    }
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

/// `formula` in each cast with so many stored runs.
fn goals(compiler: &Compiler, formula: TermId, stored: usize) -> Vec<Goal> {
    let matching = compiler.casts.iter().enumerate().filter(|(_, (roles, _))| roles.iter().max() == Some(&stored));
    matching.map(|(roles, _)| Goal { roles, ..Goal::of(formula) }).collect()
}

/// The conjuncts of a formula that relate runs. A run is judged with itself to its end, which settles all others.
fn relating_part(terms: &mut Terms, formula: TermId) -> TermId {
    let conjuncts = Goal::of(formula).operands(terms, true);
    let relating: Vec<Goal> =
        conjuncts.iter().copied().filter(|goal| terms.facts(goal.term).runs.count_ones() > 1).collect();
    if relating.len() == conjuncts.len() {
        return formula;
    }
    let relating: Vec<TermId> = relating.into_iter().map(|goal| goal.as_term(terms)).collect();
    terms.all(relating)
}

fn network(compiler: &mut Compiler, shape: RunShape, goals: &[Goal]) -> Result<Network, Refusal> {
    if shape.is_single_event() {
        return Ok(Network::Part(compile_part(compiler, goals)?.into()));
    }
    let networks: Result<Vec<Network>, Refusal> = goals.iter().map(|&goal| compile_network(compiler, goal)).collect();
    Ok(Network::gate(true, networks?))
}

pub fn search(spec: &mut Spec, job: &Job, fuel: &Fuel) -> Planned<Search> {
    let has_little_fuel = fuel.top_up();
    let mut search = choose_store(spec, job, Logic::default(), fuel)
        .or_else(|_| choose_store(spec, job, Logic::coarse(), fuel))
        .map_err(|refusal| refusal.or_starved(has_little_fuel).at(job.span))?;
    let checks = if let RunStore::Pool(pool) = &search.store { &pool.checks[..] } else { &[] };
    let networks = checks.iter().map(|check| &check.network).chain([&search.alone]);
    if networks.flat_map(Network::states).any(|state| state.keeping == Keeping::Many) {
        let message = "no fixed monitor can hold a `freeze` that repeats under a run quantifier";
        return Err(Diagnostic::error(job.span, message)
            .label("each tuple of runs would have to keep any number of values")
            .help("freeze once, outside `always` and `until`, or keep the value in a `reg` and read it as `a.name`"));
    }
    if let RunStore::Pool(plan) = &mut search.store {
        pool::check_size(plan, job.variables, job.span)?;
        let grows = job.grows() && !plan.never_fills;
        let terms = &mut spec.terms;
        let is_on_host = job.options.target == Target::Host;
        let can_be_sifted = (grows || is_on_host && job.sizes.window.is_some())
            && job.shape.is_single_event()
            && matches!(job.options.stores, Stores::Cheapest | Stores::Pools);
        let sieve = search.pair.as_ref().filter(|_| can_be_sifted).map(|pair| {
            let bad = pair.states[0].bad(terms);
            sieve(terms, bad)
        });
        let is_pool_wanted = job.options.stores == Stores::Pools;
        if let Some(sieve) = sieve.filter(|sieve| sieve.is_fine || is_pool_wanted || !grows) {
            pool::index(terms, plan, sieve);
        } else if let Some(pair) = search.pair.take_if(|_| grows && !is_pool_wanted) {
            let all_end = job.all_end(terms, 1);
            let mut archive = |pair| pool::archive(spec, pair, all_end, job.options.stores);
            search.store = RunStore::Archive { bad: archive(pair), cut_short: search.cut_short.take().map(archive) };
        } else if is_on_host && job.shape.is_single_event() {
            pool::store_shared_key(terms, plan);
        }
    }
    Ok(search)
}

fn choose_store(spec: &mut Spec, job: &Job, mut logic: Logic, fuel: &Fuel) -> Result<Search, Refusal> {
    let with_ends = |roles: Vec<usize>| {
        let ends = job.all_end(&mut spec.terms, roles.iter().copied().max().unwrap_or(OPEN));
        (roles, ends)
    };
    let casts = casts(job.variables).map(with_ends).collect();
    let relating = relating_part(&mut spec.terms, job.formula);
    let compiler = &mut Compiler::new(spec, &mut logic, fuel, job.formula, casts);
    let with_itself = goals(compiler, job.formula, 0);
    let mut search = Search {
        variables: job.variables,
        shape: job.shape,
        window: job.sizes.window,
        alone: network(compiler, job.shape, &with_itself)?,
        store: RunStore::None,
        relation: None,
        pair: None,
        cut_short: None,
    };
    if compiler.spec.terms.truth(relating) == Some(true) || job.variables == 1 || job.sizes.window == Some(0) {
        return Ok(search);
    }

    // What is said of a pair rests on where it goes bad alone, so it does not hold of one that can be cut short.
    let orders = goals(compiler, relating, 1);
    let is_uneven = job.done.is_some_and(|done| can_end_unevenly(compiler, &orders, job.end_of_run, done));
    let pair = (job.variables == 2 && !is_uneven).then(|| compile_deterministic(compiler, &orders)).flatten();
    if let Some(pair) = &pair {
        search.relation = relation(compiler, &orders, !search.alone.can_fail());
        search.pair = Some(pair.in_terms(compiler.logic, &mut compiler.spec.terms));
        if let Some(store) = keyed_store(compiler, job, pair, search.relation) {
            return Ok(Search { store, ..search });
        }
    }

    let is_symmetric = search.relation.is_some_and(|relation| relation.symmetric);
    let mut checks = Vec::new();
    for stored in 1..job.variables {
        let goals = goals(compiler, relating, stored);
        let network = network(compiler, job.shape, &goals[usize::from(is_symmetric)..])?;
        let terms = &mut compiler.spec.terms;
        let end_unevenly = is_uneven.then(|| job.end_unevenly(terms, stored));
        checks.push(TupleCheck { network, all_end: job.all_end(terms, stored), end_unevenly });
    }
    let has_values = checks.iter().flat_map(|it| it.network.states()).any(|state| state.data().next().is_some());
    if job.grows()
        && job.variables == 2
        && pair.is_none()
        && !has_values
        && let Some((pair, cut_short)) = compile_deterministic_to_run(compiler, &orders, checks[0].end_unevenly)
    {
        let mut in_terms = |automaton: Automaton| automaton.in_terms(compiler.logic, &mut compiler.spec.terms);
        search.pair = Some(in_terms(pair));
        search.cut_short = cut_short.map(in_terms);
    }
    let terms = &mut spec.terms;
    let redundancy = match &pair {
        _ if job.sizes.window.is_some() || job.variables > 2 && tells_runs_apart(terms, relating) => Redundancy::None,
        _ if search.relation.is_some_and(Relation::is_equivalence) => Redundancy::AllButOne,
        Some(pair) => Triple::new(&mut logic, terms, pair)
            .and_then(|mut triple| triple.dominance(terms))
            .map_or(Redundancy::Duplicates, Redundancy::Dominated),
        None => Redundancy::Duplicates,
    };
    let useful = match pair.filter(|_| job.runs_stand_alone()) {
        Some(pair) => {
            let useful = logic.exists(&pair.states[0].guard_to(None), |dimension| dimension.runs != 1 << 1);
            logic.term(terms, &useful)
        }
        None => terms.int(true),
    };
    let pool = pool::plan(terms, relating, job.shape, job.sizes, checks, redundancy, useful);
    Ok(Search { store: RunStore::Pool(pool), ..search })
}

/// What a formula over two runs is like as a relation. `orders` has it with the open run on either side.
fn relation(compiler: &mut Compiler, orders: &[Goal], reflexive: bool) -> Option<Relation> {
    let forwards = compile_deterministic(compiler, &orders[..1])?;
    let backwards = compile_deterministic(compiler, &orders[1..])?;
    let triple = Triple::new(compiler.logic, &mut compiler.spec.terms, &forwards);
    Some(Relation {
        reflexive,
        symmetric: are_equivalent(&forwards, &backwards),
        transitive: triple.is_some_and(|triple| triple.is_transitive()),
    })
}

/// A store in which each event needs a few lookups, however many runs there have been.
fn keyed_store(compiler: &mut Compiler, job: &Job, pair: &Automaton, relation: Option<Relation>) -> Option<RunStore> {
    let terms = &mut compiler.spec.terms;
    let capacity = job.sizes.capacity.unwrap_or(DEFAULT_KEYS);
    if !pair.has_bad_edge() {
        Some(RunStore::None)
    } else if job.options.stores != Stores::Cheapest {
        None
    } else if let Some(runs) = job.sizes.window {
        let is_worth_it = runs > LARGEST_POOLED_WINDOW || job.options.target.sized(runs) != runs;
        if !(is_worth_it && job.shape.is_single_event()) {
            return None;
        }
        let conflicts = conflict::cover(compiler.logic, terms, &pair.states[0].guard_to(None))?;
        let latest_stands_for_all = |conflict: &Conflict| {
            !conflict.key.is_empty() && matches!(conflict.test, Test::Always | Test::Differs { agree: true, .. })
        };
        conflicts.iter().all(latest_stands_for_all).then_some(RunStore::Window { conflicts, runs })
    } else if job.shape.is_single_event() {
        let conflicts = conflict::cover(compiler.logic, terms, &pair.states[0].guard_to(None))?;
        Some(RunStore::Tables { conflicts, capacity })
    } else if relation.is_some_and(Relation::is_equivalence) && job.shape.length.is_some() {
        // One run of a known length is less to keep than a chain of nodes.
        None
    } else {
        let runs = tree::Runs { length: job.shape.length, done: job.done, longest: job.sizes.length };
        tree::plan(compiler.logic, compiler.spec, pair, runs, capacity).map(RunStore::Tree)
    }
}
