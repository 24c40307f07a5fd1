//! A difference of two terms, cut into regions.

use biodivine_lib_bdd::BddVariable;
use num_bigint::BigInt;
use num_traits::Zero;
use twinwatch_lang::{Op, Range, TermId, Terms, Type, VariableId};

use super::bdd::{Bdd, any_is_set, constant};
use super::linear::Form;
use super::sides::{Side, side};
use crate::rewrite::Rewrite;

/// `left - right`, cut into regions. A truth value is `left` with `right` 0 and the one cut 0.
#[derive(Clone, Debug)]
pub struct Dimension {
    /// Where two runs are compared, the side of the one with the higher number.
    pub left: TermId,
    pub right: TermId,
    /// The greatest value of each region but the last, rising.
    pub cuts: Vec<BigInt>,
    pub range: Range,
    /// The runs that it mentions, as a mask.
    pub runs: u32,
    pub(super) first_variable: usize,
}

impl Dimension {
    pub fn regions(&self) -> usize {
        self.cuts.len() + 1
    }

    pub fn variables(&self) -> impl DoubleEndedIterator<Item = BddVariable> + ExactSizeIterator + use<> {
        (self.first_variable..self.first_variable + self.cuts.len()).map(BddVariable::from_index)
    }

    /// The difference lies in one of the first `count` regions.
    pub fn below(&self, count: usize) -> Bdd {
        if count == self.regions() {
            return constant(true);
        }
        any_is_set(self.variables().take(count))
    }

    pub fn within(&self, region: usize) -> Bdd {
        self.below(region + 1).and_not(&self.below(region))
    }

    pub fn values(&self, region: usize) -> Range {
        let low = region.checked_sub(1).map_or(self.range.low.clone(), |below| &self.cuts[below] + 1);
        Range::new(low, self.cuts.get(region).unwrap_or(&self.range.high).clone())
    }

    /// The region in which the two sides are equal, if they have one to themselves.
    pub fn equality(&self) -> Option<usize> {
        (0..self.regions()).find(|&region| self.values(region).single() == Some(&BigInt::ZERO))
    }

    /// Whether it compares a term of one run with a term of another.
    pub fn is_separable(&self, terms: &Terms) -> bool {
        self.runs.count_ones() == 2
            && [self.left, self.right].iter().all(|&side| terms.facts(side).runs.count_ones() == 1)
    }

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

    pub fn mentions(&self, terms: &Terms, variable: VariableId) -> bool {
        terms.mentions(self.left, variable) || terms.mentions(self.right, variable)
    }

    pub(super) fn side(&self, terms: &Terms) -> Side {
        let sides = [self.left, self.right].map(|term| side(terms, term));
        if sides[0] == sides[1] { sides[0] } else { Side::Both }
    }

    /// Whether it mentions any variable.
    pub fn is_held(&self, terms: &Terms) -> bool {
        [self.left, self.right].iter().any(|&side| !terms.facts(side).variables.is_empty())
    }

    /// The factor of a variable in the difference, and the rest of that, if the variable occurs nowhere else.
    pub(super) fn linear_in(&self, terms: &Terms, variable: VariableId) -> Option<(BigInt, Form)> {
        let mut form = Form::difference(terms, self.left, self.right);
        let leaf = form.factors.keys().copied().find(|&leaf| terms[leaf].op == Op::Variable(variable))?;
        let factor = form.factors.remove(&leaf)?;
        form.factors.keys().all(|&other| !terms.mentions(other, variable)).then_some((factor, form))
    }
}
