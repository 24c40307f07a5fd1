//! The premise of a formula over runs: what two runs must have in common for anything to be compared.
//!
//! It is taken from the BDD of the tuples that can still go bad, with the comparisons that are the check itself left
//! open. So a key is the premise on whichever side of a `->` it stands. Without one, the premise is what the formula spells.

use rustc_hash::FxHashMap;
use twinwatch_lang::{Op, Span, Spec, Term, TermId, Terms, Type};

use super::guards::Guarded;
use super::pool::PoolSizes;
use super::runs::{Job, search};
use super::trigger::MOST_COUNTED;
use crate::automaton::Goal;
use crate::logic::{Bdd, Dimension, Fuel, Logic, bdd};
use crate::options::Target;
use crate::reads::tells_runs_apart;
use crate::rewrite::Rewrite;
use crate::store_plan::{RunShape, RunStore, Search, Trigger, TriggerMonitor};

/// Where counting meets every stored run, it stops sooner.
const MOST_COUNTED_IN_POOL: u64 = 100;

pub fn premise(spec: &mut Spec, job: &Job, names: &[String], main: &Search, fuel: &Fuel) -> Option<Trigger> {
    let is_uniqueness = is_uniqueness(spec, job, main, fuel);
    let goal = Goal::of(job.formula).bare(&spec.terms);
    let at_first = premise_now(spec, goal, is_uniqueness);
    let (premise, shape) = match at_first {
        Some(premise) => (premise, RunShape::SINGLE_EVENTS),
        None => {
            let invariant = invariant(spec, goal)?;
            (premise_now(spec, invariant, is_uniqueness)?, job.shape)
        }
    };
    let terms = &mut spec.terms;
    let mut unmet = terms.not(premise);
    if at_first.is_none() {
        unmet = terms.make(Op::Always(None), &[unmet]);
    }
    let same = (1..job.variables).map(|other| terms.leaf(Op::SameRun(0, other), Type::BOOL.range(), Span::default()));
    let formula = match same.collect::<Vec<TermId>>() {
        same if same.is_empty() => unmet,
        same => {
            let one_run = terms.all(same);
            terms.or(one_run, unmet)
        }
    };
    let sizes = PoolSizes { capacity: None, ..job.sizes };
    let search =
        search(spec, &Job { formula, shape, sizes, done: None, options: Target::Host.into(), ..*job }, fuel).ok()?;
    let limit = match search.store {
        RunStore::None => None,
        RunStore::Tables { .. } | RunStore::Window { .. } => Some(MOST_COUNTED),
        _ => Some(MOST_COUNTED_IN_POOL),
    };
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let text = format!("`{}`", spec.show(premise, &names));
    search.can_find().then(|| Trigger { text, monitor: TriggerMonitor::Runs(search.into()), limit })
}

/// What a formula asks at every event, if it is one `always`.
fn invariant(spec: &mut Spec, goal: Goal) -> Option<Goal> {
    let [demand] = Guarded::read(spec, goal, false).demands[..] else { return None };
    let Term { op, args } = &spec.terms[demand.term];
    matches!((op, demand.negated), (Op::Always(None), false) | (Op::Eventually(None), true))
        .then(|| demand.with(args[0]))
}

/// Whether two runs that are equal in everything can be bad together. Then runs that differ have passed.
fn is_uniqueness(spec: &mut Spec, job: &Job, main: &Search, fuel: &Fuel) -> bool {
    let terms = &mut spec.terms;
    if !tells_runs_apart(terms, job.formula) {
        return !terms.facts(job.formula).future && main.alone.can_fail();
    }
    [true, false].into_iter().any(|is_in_order| {
        let terms = &mut spec.terms;
        let mut order = FxHashMap::default();
        for term in terms.under(job.formula) {
            match terms[term].op {
                Op::SameRun(first, second) => order.insert(term, terms.int(first == second)),
                Op::EarlierRun(first, second) => {
                    order.insert(term, terms.int(first != second && (first < second) == is_in_order))
                }
                _ => None,
            };
        }
        let twins = terms.substitute(job.formula, &mut order);
        let formula = terms.local(twins);
        let is_temporal = terms.facts(formula).future;
        search(spec, &Job { formula, variables: 1, ..*job }, fuel)
            .is_ok_and(|twins| twins.alone.can_fail() && !(is_temporal && main.alone.can_fail()))
    })
}

/// A condition under which a goal is true whatever comes after this event.
fn settled(terms: &mut Terms, goal: Goal, done: &mut FxHashMap<Goal, TermId>) -> TermId {
    if !terms.facts(goal.term).future {
        return goal.as_term(terms);
    } else if let Some(&condition) = done.get(&goal) {
        return condition;
    }
    let Term { op, args } = terms[goal.term].clone();
    let arg = |index: usize| goal.with(args[index]);
    let (parts, needs_all) = match (op, goal.negated) {
        (Op::Not, _) => (vec![arg(0).opposite()], true),
        (Op::And, false) | (Op::Or | Op::Until | Op::WeakUntil, true) => (vec![arg(0), arg(1)], true),
        (Op::And, true) | (Op::Or, false) => (vec![arg(0), arg(1)], false),
        (Op::Implies, negated) => (vec![arg(0).opposite(), arg(1)], negated),
        (Op::Until | Op::WeakUntil, false) => (vec![arg(1)], true),
        (Op::Eventually(bound), false) | (Op::Always(bound), true) if bound.is_none_or(|bound| bound.low == 0) => {
            (vec![arg(0)], true)
        }
        (Op::Freeze(variable), _) => (vec![goal.with(terms.with_value(args[1], variable, args[0]))], true),
        _ => (Vec::new(), false),
    };
    let parts: Vec<TermId> = parts.into_iter().map(|part| settled(terms, part, done)).collect();
    let condition = if needs_all { terms.all(parts) } else { terms.any(parts) };
    done.insert(goal, condition);
    condition
}

/// Whether a dimension compares values of several runs, and not just their order.
fn relates_runs(terms: &Terms, dimension: &Dimension) -> bool {
    dimension.runs.count_ones() > 1 && !matches!(terms[dimension.left].op, Op::SameRun(..) | Op::EarlierRun(..))
}

/// Whether runs that are equal in a dimension are never worse off in `risk` than those that are not.
fn is_checked(logic: &Logic, risk: &Bdd, dimension: &Dimension) -> bool {
    dimension.equality().is_some_and(|equal| {
        let if_equal = logic.in_region(risk, dimension, equal);
        (0..dimension.regions()).all(|region| bdd::implies(&if_equal, &logic.in_region(risk, dimension, region)))
    })
}

/// Those of the `compared` dimensions that say which tuples are checked. The others are the check itself.
fn premise_dimensions(
    logic: &Logic,
    terms: &mut Terms,
    risk: &Bdd,
    compared: &[usize],
    spelled: &[usize],
) -> Vec<usize> {
    let (mut in_guard, mut in_demand): (Vec<usize>, Vec<usize>) = compared.iter().partition(|it| spelled.contains(it));
    // An order or a distance that is demanded, as of ranges that must not overlap, is a check.
    in_demand.retain(|&index| {
        let dimension = &logic.dimensions[index];
        let is_nearness = in_guard.is_empty() && terms.local(dimension.left) == terms.local(dimension.right);
        dimension.is_separable(terms)
            && !is_checked(logic, risk, dimension)
            && (is_nearness || logic.is_key(risk, dimension))
    });
    if !in_demand.is_empty() {
        // The formula is written backwards, as in `a.v != b.v -> a.k != b.k`.
        in_guard.retain(|&index| {
            let dimension = &logic.dimensions[index];
            !(dimension.is_separable(terms) && is_checked(logic, risk, dimension))
        });
    }
    [in_guard, in_demand].concat()
}

/// What `risk` asks of the `shared` dimensions and `guard` of single runs, unless every tuple has that.
fn in_common(logic: &Logic, terms: &Terms, risk: &Bdd, guard: &Bdd, shared: &[usize]) -> Option<Bdd> {
    let is_shared =
        |dimension: &Dimension| shared.iter().any(|&index| std::ptr::eq(dimension, &logic.dimensions[index]));
    let in_common = logic.exists(risk, |dimension| !is_shared(dimension));
    let filter = logic.exists(guard, |dimension| relates_runs(terms, dimension));
    let filter = logic.exists(&filter, |dimension| dimension.runs.count_ones() > 1 && in_common.is_true());
    bdd::and(&filter, &in_common).ok().filter(|premise| premise.as_bool().is_none())
}

/// The premise of a goal at one event, unless every tuple meets it.
fn premise_now(spec: &mut Spec, goal: Goal, is_uniqueness: bool) -> Option<TermId> {
    let mut guards = Guarded::read(spec, goal, true).guards;
    let terms = &mut spec.terms;
    guards.retain(|&guard| !terms.facts(guard).future);
    let guard = terms.all(guards);
    let safe = settled(terms, goal, &mut FxHashMap::default());
    let mut logic = Logic::default();
    logic.announce(terms, guard);
    let risk = logic.bdd(terms, safe).ok()?.not();
    let guard = logic.bdd(terms, guard).ok()?;

    let spelled = logic.support(&guard);
    let mut shared = logic.support(&risk);
    shared.retain(|&index| relates_runs(terms, &logic.dimensions[index]));
    let compared = shared.len();
    shared = premise_dimensions(&logic, terms, &risk, &shared, &spelled);
    if is_uniqueness && shared.len() == compared {
        // A counter that must rise under each key is checked only where a key comes twice.
        shared.retain(|&index| logic.is_key(&risk, &logic.dimensions[index]));
        if shared.len() == compared {
            shared.clear();
        }
    }
    let mut premise = in_common(&logic, terms, &risk, &guard, &shared)?;
    // A premise that only a violation meets could never pass. What the formula spells as its premise is tried instead.
    let violation = logic.exists(&risk, |dimension| dimension.runs.count_ones() > 1 && !relates_runs(terms, dimension));
    if !terms.facts(goal.term).future && bdd::implies(&premise, &violation) {
        shared.retain(|index| spelled.contains(index));
        premise = in_common(&logic, terms, &risk, &guard, &shared).filter(|it| !bdd::implies(it, &violation))?;
    }
    Some(logic.term(terms, &premise))
}
