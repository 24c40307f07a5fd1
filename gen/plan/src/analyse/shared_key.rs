//! A value that all the runs of a bad tuple share. The host compares a new run only with those that have its value.

use twinwatch_lang::{Op, Term, TermId, Terms};

use crate::rewrite::Rewrite;

/// The equalities that hold at the first event wherever `term` has this value, as far as its top tells.
fn equalities(terms: &Terms, term: TermId, value: bool) -> Vec<[TermId; 2]> {
    let mut open = vec![(term, value)];
    let mut seen = rustc_hash::FxHashSet::default();
    let mut found = Vec::new();
    while let Some((term, value)) = open.pop() {
        let Term { op, args } = &terms[term];
        match (op, value) {
            _ if !seen.insert(term) => {}
            (Op::Not, _) => open.push((args[0], !value)),
            (Op::And, true) | (Op::Or, false) => open.extend(args.iter().map(|&arg| (arg, value))),
            (Op::Implies, false) => open.extend([(args[0], true), (args[1], false)]),
            (Op::Always(bound), true) | (Op::Eventually(bound), false) if bound.is_none_or(|bound| bound.low == 0) => {
                open.push((args[0], value))
            }
            (Op::Equal, true) => found.push([args[0], args[1]]),
            _ => {}
        }
    }
    found
}

/// The widest term of the open run in which all runs agree wherever `formula` fails.
pub fn shared_key(terms: &mut Terms, formula: TermId) -> Option<TermId> {
    // Each term that two runs agree in, with those two as a mask.
    let mut links: Vec<(TermId, u32)> = Vec::new();
    for sides in equalities(terms, formula, false) {
        let runs = sides.map(|side| terms.facts(side).runs);
        let [left, right] = sides.map(|side| terms.local(side));
        if left == right && runs.iter().all(|runs| runs.count_ones() == 1) {
            links.push((left, runs[0] | runs[1]));
        }
    }
    let joins_all = |&&(key, first): &&(TermId, u32)| {
        let own = links.iter().filter(|link| link.0 == key).map(|link| link.1);
        let widen = |joined: u32| own.clone().filter(|runs| runs & joined != 0).fold(joined, |all, runs| all | runs);
        own.clone().fold(first, |joined, _| widen(joined)) == terms.facts(formula).runs
    };
    links.iter().filter(joins_all).map(|link| link.0).max_by_key(|&key| terms.range(key).count())
}
