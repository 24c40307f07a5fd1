//! The stores of a property over runs, in words.

use indexmap::IndexSet;
use twinwatch_lang::{Quantifier, Spec, TermId};

use super::draw::{drawing, drawings};
use super::properties::RunsPlan;
use super::runs::{Conflict, PoolPlan, Redundancy, RunShape, RunStore, Search, Test, TreePlan};
use crate::explanation::{Explanation, StoreKind, counted};
use crate::limits::is_direct;
use crate::readout::Reason;

pub fn describe_runs(spec: &Spec, RunsPlan { source, search, durations, .. }: &RunsPlan) -> Explanation {
    let universal = source.quantifier == Quantifier::Forall;
    let mut explanation = Explanation {
        can_be_violated: universal && search.can_find(),
        can_be_satisfied: !universal && search.can_find(),
        relation: search.relation,
        ..Explanation::default()
    };
    match &search.store {
        RunStore::None => explanation.store(StoreKind::Registers, "nothing of earlier runs"),
        RunStore::Tables { conflicts, capacity } => describe_tables(spec, conflicts, *capacity, &mut explanation),
        RunStore::Window { conflicts, runs } => {
            conflicts.chunks(1).for_each(|conflict| describe_tables(spec, conflict, *runs, &mut explanation));
            explanation.store(
                StoreKind::Queue,
                format!("the keys of the last {}, which leave in turn", counted(*runs, "run")),
            );
        }
        RunStore::Tree(tree) => describe_tree(spec, tree, &mut explanation),
        RunStore::Pool(pool) => describe_pool(search, pool, &mut explanation),
        RunStore::Archive { .. } => {
            explanation.store(StoreKind::Constraints, "what the runs so far ask of those to come")
        }
    }
    if let Some(durations) = durations {
        explanation.limit(Reason::Length, format!("a run has more than {}", counted(durations.length, "event")));
    }
    if RunShape::of(&spec.runs[source.runs], &spec.terms).can_overlap {
        explanation.limit(Reason::Overlap, format!("a run of `{}` starts inside another", spec.runs[source.runs].name));
    }
    if search.shape.is_single_event() {
        explanation.classes = source.classes.clone();
        return explanation;
    }
    explanation.automata = drawings(spec, &search.alone, "a run with itself");
    if let RunStore::Pool(pool) = &search.store {
        let stored =
            pool.checks.iter().flat_map(|check| drawings(spec, &check.network, "the new run with stored ones"));
        explanation.automata.extend(stored);
    } else {
        explanation.automata.extend(search.pair.iter().map(|pair| drawing(spec, pair, "two runs", "false")));
    }
    explanation
}

fn shown(spec: &Spec, terms: impl IntoIterator<Item = TermId>) -> Vec<String> {
    terms.into_iter().map(|term| spec.show(term, &[])).collect()
}

/// What is kept with each key.
fn kept(spec: &Spec, test: &Test) -> Option<String> {
    let amount = match test {
        Test::Always => return None,
        Test::Differs { agree: true, .. } => "one value",
        Test::Differs { agree: false, .. } => "two values",
        Test::Beyond { least: true, .. } => "the least value",
        Test::Beyond { least: false, .. } => "the greatest value",
    };
    Some(format!("{amount} of `{}`", shown(spec, test.old_terms()).join("`, `")))
}

fn describe_tables(spec: &Spec, conflicts: &[Conflict], capacity: u64, explanation: &mut Explanation) {
    for key in IndexSet::<&Vec<TermId>>::from_iter(conflicts.iter().map(|conflict| &conflict.key)) {
        let sharing = conflicts.iter().filter(|conflict| conflict.key == *key);
        let kept: Vec<String> = sharing.filter_map(|conflict| kept(spec, &conflict.test)).collect();
        let kept = if kept.is_empty() { "whether it has been seen".to_owned() } else { kept.join(" and ") };
        let bits: u32 = key.iter().map(|&part| spec.terms.range(part).smallest_type().width).sum();
        let name = format!("`{}` ({})", shown(spec, key.iter().copied()).join(", "), counted(bits.into(), "bit"));
        if key.is_empty() {
            explanation.store(StoreKind::Registers, kept);
        } else if is_direct(bits, capacity) {
            explanation.store(StoreKind::DirectTable, format!("for every {name}, {kept}"));
        } else {
            explanation.store(StoreKind::HashedTable, format!("for {} of {name}, {kept}", counted(capacity, "value")));
            explanation.limit_of_buckets("key", capacity);
        }
    }
}

fn describe_tree(spec: &Spec, tree: &TreePlan, explanation: &mut Explanation) {
    let levels = &tree.levels;
    let inputs: IndexSet<TermId> = levels.iter().flat_map(|level| &level.inputs).copied().collect();
    let branching = if inputs.is_empty() {
        "in one chain".to_owned()
    } else {
        format!("that branch on `{}`", shown(spec, inputs).join("`, `"))
    };
    let mut held = IndexSet::new();
    for level in levels {
        for conflict in &level.conflicts {
            let key = shown(spec, conflict.key.iter().copied().filter(|part| !level.inputs.contains(part)));
            let for_each = if key.is_empty() { String::new() } else { format!(" for each `{}`", key.join(", ")) };
            held.extend(kept(spec, &conflict.test).map(|kept| kept + &for_each));
        }
    }
    held.extend(tree.wait.map(|_| "how long its runs take".to_owned()));
    let holding =
        if held.is_empty() { String::new() } else { format!(", each with {}", Vec::from_iter(held).join(" and ")) };
    let nodes = if tree.never_fills() { "all the nodes".to_owned() } else { counted(tree.capacity, "node") };
    explanation.store(StoreKind::Tree, format!("{nodes} {branching}{holding}"));
    if !tree.never_fills() {
        explanation.limit_of_buckets("node", tree.capacity);
    }
    if let Some(wait) = tree.wait {
        explanation.limit(Reason::Length, format!("a run has more than {}", counted(wait.length, "event")));
    }
}

fn describe_pool(search: &Search, pool: &PoolPlan, explanation: &mut Explanation) {
    let size = counted(pool.slots, "run");
    let runs = match (search.window, &pool.redundancy) {
        (Some(window), _) => format!("the last {}", counted(window, "run")),
        _ if pool.never_fills => "one run, which stands for all".to_owned(),
        (_, Redundancy::None) => size.clone(),
        (_, Redundancy::Duplicates) => format!("{size}, without duplicates"),
        _ => format!("{size}, without duplicate and dominated ones"),
    };
    if search.shape.is_single_event() {
        explanation.store(StoreKind::Pool, runs);
    } else {
        let events = counted(pool.length, "event");
        explanation.store(StoreKind::Pool, format!("{runs}; {events} of each"));
        if pool.horizon != Some(pool.length) {
            explanation.limit(Reason::Length, format!("a run has more than {events}"));
        }
    }
    if !pool.never_fills {
        explanation.limit(Reason::Capacity, format!("more than {size} must be kept"));
    }
    if pool.checks.iter().any(|check| check.end_unevenly.is_some()) {
        explanation.limit(Reason::Uneven, "a run ends before another, and an `eventually` or `until` is still open");
    }
}
