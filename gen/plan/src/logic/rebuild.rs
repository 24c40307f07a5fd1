//! From a BDD back to a term, with as few comparisons as its regions need.

use biodivine_lib_bdd::BddPointer;
use num_bigint::BigInt;
use num_traits::Zero;
use rustc_hash::FxHashMap;
use twinwatch_lang::{Op, Range, TermId, Terms, Type};

use super::{Bdd, Dimension, Logic};
use crate::rewrite::Rewrite;

impl Dimension {
    /// `left - right == value`.
    pub fn equals(&self, terms: &mut Terms, value: &BigInt) -> TermId {
        if terms.truth(self.right) == Some(false) && *terms.range(self.left) == Type::BOOL.range() {
            return if value.is_zero() { terms.not(self.left) } else { self.left };
        }
        let right = terms.plus(self.right, value);
        terms.make(Op::Equal, &[self.left, right])
    }

    /// `left - right <= value`.
    pub fn at_most(&self, terms: &mut Terms, value: &BigInt) -> TermId {
        if *value == BigInt::from(-1) {
            return terms.make(Op::Less, &[self.left, self.right]);
        }
        let right = terms.plus(self.right, value);
        let above = terms.make(Op::Less, &[right, self.left]);
        terms.not(above)
    }
}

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

impl Logic {
    pub fn term(&mut self, terms: &mut Terms, bdd: &Bdd) -> TermId {
        if let Some(&term) = self.rebuilt.get(bdd) {
            return term;
        }
        let term = self.rebuild(terms, bdd, bdd.root_pointer(), &mut FxHashMap::default());
        self.rebuilt.insert(bdd.clone(), term);
        term
    }

    fn rebuild(
        &self,
        terms: &mut Terms,
        bdd: &Bdd,
        at: BddPointer,
        done: &mut FxHashMap<BddPointer, TermId>,
    ) -> TermId {
        if let Some(value) = at.as_bool() {
            return terms.int(value);
        }
        if let Some(&term) = done.get(&at) {
            return term;
        }
        let owner = self.owners[bdd.var_of(at).to_index()];
        let dimension = &self.dimensions[owner];
        let stretches = merged((0..dimension.regions()).map(|region| {
            let mut next = at;
            while !next.is_terminal() && self.owners[bdd.var_of(next).to_index()] == owner {
                let set = bdd.var_of(next).to_index() == dimension.first_variable + region;
                next = if set { bdd.high_link_of(next) } else { bdd.low_link_of(next) };
            }
            (dimension.values(region), self.rebuild(terms, bdd, next, done))
        }));
        let term = select(terms, dimension, stretches);
        done.insert(at, term);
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
