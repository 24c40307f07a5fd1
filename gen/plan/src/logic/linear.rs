//! Linear forms: sums of terms with constant factors.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};
use twinwatch_lang::{Op, Range, TermId, Terms};

use super::sides::{Side, side};
use crate::rewrite::Rewrite;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Form {
    pub factors: BTreeMap<TermId, BigInt>,
    pub constant: BigInt,
}

impl Form {
    /// `left - right`.
    pub fn difference(terms: &Terms, left: TermId, right: TermId) -> Form {
        let mut form = Form::default();
        form.add(terms, left, BigInt::one());
        form.add(terms, right, -BigInt::one());
        form
    }

    pub fn add(&mut self, terms: &Terms, term: TermId, factor: BigInt) {
        // Users come before their operands, so a term that is shared is opened once, with its whole factor.
        let mut open = BTreeMap::from([(term, factor)]);
        while let Some((term, factor)) = open.pop_last() {
            let args = &terms[term].args;
            let mut push = |term: TermId, factor: BigInt| *open.entry(term).or_default() += factor;
            let scaled = |by: usize| Some((args[1 - by], terms.as_int(args[by])?));
            match &terms[term].op {
                Op::Int(value) => self.constant += value * factor,
                op @ (Op::Add | Op::Sub) => {
                    push(args[1], if *op == Op::Add { factor.clone() } else { -&factor });
                    push(args[0], factor);
                }
                Op::Mul if scaled(0).or(scaled(1)).is_some() => {
                    scaled(0).or(scaled(1)).into_iter().for_each(|(inner, by)| push(inner, &factor * by));
                }
                _ => *self.factors.entry(term).or_default() += factor,
            }
        }
        self.factors.retain(|_, factor| !factor.is_zero());
    }

    /// The form with `term` in the place of `leaf`.
    pub fn replacing(&self, terms: &Terms, leaf: TermId, term: TermId) -> Form {
        let mut form = self.clone();
        let factor = form.factors.remove(&leaf).unwrap_or_default();
        form.add(terms, term, factor);
        form
    }

    pub fn times(&self, factor: &BigInt) -> Form {
        let factors = self.factors.iter().map(|(&leaf, own)| (leaf, own * factor)).collect();
        Form { factors, constant: &self.constant * factor }
    }

    /// Its summands that are stored, those of the event with its constant, and those that are both.
    pub fn by_side(&self, terms: &Terms) -> [Form; 3] {
        [Side::Stored, Side::Event, Side::Both].map(|own| {
            let mut form = self.clone();
            form.factors.retain(|&leaf, _| side(terms, leaf) == own);
            form.constant *= u8::from(own == Side::Event);
            form
        })
    }

    pub fn term(&self, terms: &mut Terms) -> TermId {
        let mut summands = Vec::from_iter(self.factors.clone());
        summands.sort_by_key(|(_, factor)| factor.is_negative());
        let sum = sum(terms, &summands);
        terms.plus(sum, &self.constant)
    }
}

/// `left - right`, without what cancels out.
pub fn simplest_difference(terms: &mut Terms, left: TermId, right: TermId) -> TermId {
    Form::difference(terms, left, right).term(terms)
}

/// The term for a sum.
pub fn sum(terms: &mut Terms, summands: &[(TermId, BigInt)]) -> TermId {
    let mut total = None;
    for (leaf, factor) in summands {
        let magnitude = terms.int(factor.abs());
        let scaled = if factor.magnitude().is_one() { *leaf } else { terms.make(Op::Mul, &[*leaf, magnitude]) };
        total = Some(match total {
            None if factor.is_positive() => scaled,
            _ => {
                let so_far = total.unwrap_or_else(|| terms.int(0));
                terms.make(if factor.is_positive() { Op::Add } else { Op::Sub }, &[so_far, scaled])
            }
        });
    }
    total.unwrap_or_else(|| terms.int(0))
}

/// The values of `left - right`.
pub fn difference(terms: &Terms, left: TermId, right: TermId) -> Range {
    let left = terms.range(left);
    let right = terms.range(right);
    Range::new(&left.low - &right.high, &left.high - &right.low)
}
