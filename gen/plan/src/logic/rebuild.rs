//! From a BDD back to a term, with as few comparisons as its regions need.

use biodivine_lib_bdd::BddPointer;
use rustc_hash::FxHashMap;
use twinwatch_lang::{Range, TermId, Terms};

use super::bdd::Bdd;
use super::dimension::Dimension;
use crate::rewrite::Rewrite;

/// Joins neighbouring stretches that lead to the same place.
fn merged(stretches: impl IntoIterator<Item = (Range, TermId)>) -> Vec<(Range, TermId)> {
    let mut merged: Vec<(Range, TermId)> = Vec::new();
    for (range, outcome) in stretches {
        match merged.last_mut() {
            Some((last, same)) if *same == outcome => last.high = range.high,
            _ => merged.push((range, outcome)),
        }
    }
    merged
}

/// The term for a BDD. `owners` has the dimension of each variable.
pub fn term_of(terms: &mut Terms, dimensions: &[Dimension], owners: &[usize], bdd: &Bdd) -> TermId {
    Rebuilder { dimensions, owners, bdd, done: FxHashMap::default() }.rebuild(terms, bdd.root_pointer())
}

struct Rebuilder<'a> {
    dimensions: &'a [Dimension],
    owners: &'a [usize],
    bdd: &'a Bdd,
    done: FxHashMap<BddPointer, TermId>,
}

impl Rebuilder<'_> {
    fn rebuild(&mut self, terms: &mut Terms, at: BddPointer) -> TermId {
        if let Some(value) = at.as_bool() {
            return terms.int(value);
        }
        if let Some(&term) = self.done.get(&at) {
            return term;
        }
        let bdd = self.bdd;
        let owner = self.owners[bdd.var_of(at).to_index()];
        let dimension = &self.dimensions[owner];
        let is_own = |node: BddPointer| !node.is_terminal() && self.owners[bdd.var_of(node).to_index()] == owner;
        // What is left once the variables of all regions so far are clear.
        let mut beyond = at;
        let target = |region: usize| {
            let mut next = beyond;
            if is_own(beyond) && bdd.var_of(beyond).to_index() == dimension.first_variable + region {
                (next, beyond) = (bdd.high_link_of(beyond), bdd.low_link_of(beyond));
            }
            while is_own(next) {
                next = bdd.low_link_of(next);
            }
            next
        };
        let targets: Vec<BddPointer> = (0..dimension.regions()).map(target).collect();
        let outcomes = targets.into_iter().map(|target| self.rebuild(terms, target));
        let stretches = merged((0..dimension.regions()).map(|region| dimension.values(region)).zip(outcomes));
        let term = select(terms, dimension, stretches);
        self.done.insert(at, term);
        term
    }
}

/// Picks among stretches: single values by equality, the others by order.
fn select(terms: &mut Terms, dimension: &Dimension, stretches: Vec<(Range, TermId)>) -> TermId {
    let frequency = |outcome: TermId| stretches.iter().filter(|stretch| stretch.1 == outcome).count();
    let commonest = stretches.iter().max_by_key(|stretch| frequency(stretch.1)).cloned();
    let ordered = stretches.len() == 2 && terms.as_int(dimension.right).is_none();
    let (points, spans): (Vec<_>, Vec<_>) =
        stretches.iter().cloned().partition(|(range, _)| range.single().is_some() && !ordered);
    let mut spans = if spans.is_empty() { commonest.into_iter().collect() } else { merged(spans) };
    let (_, last) = spans.pop().expect("a dimension has regions");
    let by_order = spans.iter().rev().fold(last, |above, (range, outcome)| {
        let condition = dimension.at_most(terms, &range.high);
        terms.choose(condition, *outcome, above)
    });
    points.iter().rev().filter(|point| point.1 != by_order).fold(by_order, |otherwise, (range, outcome)| {
        let condition = dimension.equals(terms, &range.low);
        terms.choose(condition, *outcome, otherwise)
    })
}
