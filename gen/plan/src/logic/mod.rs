//! Reasoning by meaning. A condition becomes a BDD over *dimensions*: differences between two terms, each cut into
//! regions at the constants that it is compared with.
//!
//! A dimension has a variable for each cut, and lies in the region below the first cut whose variable is set. Every
//! assignment thus names a real region, so equal conditions have equal BDDs however they were spelled.

mod linear;
mod normal;
mod rebuild;
mod variable;

use std::collections::BTreeSet;

pub use biodivine_lib_bdd::Bdd;
use biodivine_lib_bdd::{BddNode, BddPointer, BddVariable, op_function};
use indexmap::IndexMap;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use twinwatch_lang::{Range, TermId, Terms};

use normal::{Normaliser, Prop, PropId};
pub use variable::{Point, covering};

const MAX_VARIABLES: u16 = 16384;
const MAX_NODES: usize = 50_000;

/// A BDD would pass its budget.
#[derive(Debug)]
pub struct TooLarge;

/// A BDD from its nodes after the terminal for false. A set of variables would give the same, but names them all first.
fn of_nodes(nodes: &[BddNode]) -> Bdd {
    Bdd::from_nodes(&[&[BddNode::mk_zero(MAX_VARIABLES)], nodes].concat()).expect("the nodes are in order")
}

pub fn constant(value: bool) -> Bdd {
    of_nodes(&[BddNode::mk_one(MAX_VARIABLES)][..value.into()])
}

fn is_set(variable: BddVariable) -> Bdd {
    of_nodes(&[BddNode::mk_one(MAX_VARIABLES), BddNode::mk_node(variable, BddPointer::zero(), BddPointer::one())])
}

pub fn and(a: &Bdd, b: &Bdd) -> Result<Bdd, TooLarge> {
    Bdd::binary_op_with_limit(MAX_NODES, a, b, op_function::and).ok_or(TooLarge)
}

pub fn or(a: &Bdd, b: &Bdd) -> Result<Bdd, TooLarge> {
    Bdd::binary_op_with_limit(MAX_NODES, a, b, op_function::or).ok_or(TooLarge)
}

pub fn implies(a: &Bdd, b: &Bdd) -> bool {
    Bdd::binary_op_with_limit(1, a, b, op_function::and_not).is_some_and(|rest| rest.is_false())
}

/// Whether `a` implies the disjunction of `parts`. That is never built: a case that no part has usually turns up at once.
pub fn is_covered(a: &Bdd, parts: &[&Bdd]) -> Result<bool, TooLarge> {
    let mut rest = a.clone();
    while let Some(case) = rest.sat_witness() {
        let Some(part) = parts.iter().find(|part| part.eval_in(&case)) else { return Ok(false) };
        rest = Bdd::binary_op_with_limit(MAX_NODES, &rest, part, op_function::and_not).ok_or(TooLarge)?;
    }
    Ok(true)
}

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
    first_variable: usize,
}

impl Dimension {
    pub fn regions(&self) -> usize {
        self.cuts.len() + 1
    }

    pub fn variables(&self) -> impl Iterator<Item = BddVariable> + use<> {
        (self.first_variable..self.first_variable + self.cuts.len()).map(BddVariable::from_index)
    }

    /// The difference lies in one of the first `count` regions.
    pub fn below(&self, count: usize) -> Bdd {
        if count == self.regions() {
            return constant(true);
        }
        self.variables().take(count).fold(constant(false), |any, variable| any.or(&is_set(variable)))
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
}

/// The dimensions of some conditions, and the translation between terms and BDDs over them.
#[derive(Default)]
pub struct Logic {
    pub dimensions: Vec<Dimension>,
    normaliser: Normaliser,
    /// For each variable, its dimension.
    owners: Vec<usize>,
    /// For each comparison `left - right <= cut`, its dimension and the number of regions that satisfy it.
    atoms: FxHashMap<(TermId, TermId, BigInt), (usize, usize)>,
    /// For the two sides of a dimension that mentions a variable, the dimension that has all their cuts.
    latest: FxHashMap<(TermId, TermId), usize>,
    built: FxHashMap<PropId, Bdd>,
    rebuilt: FxHashMap<Bdd, TermId>,
}

impl Logic {
    /// A logic that does not look into conditions: for those whose BDDs would be too large.
    pub fn coarse() -> Logic {
        Logic { normaliser: Normaliser::coarse(), ..Logic::default() }
    }

    /// Says that a condition will be needed. A cut that is first met after its dimension was laid out gets a
    /// dimension of its own, which is sound but hides how the two are related.
    pub fn announce(&mut self, terms: &mut Terms, condition: TermId) {
        self.normaliser.prop(terms, condition);
    }

    pub fn bdd(&mut self, terms: &mut Terms, condition: TermId) -> Result<Bdd, TooLarge> {
        let prop = self.normaliser.prop(terms, condition);
        let wanted = std::mem::take(&mut self.normaliser.wanted);
        self.lay_out(terms, wanted)?;
        self.build(prop)
    }

    fn lay_out(&mut self, terms: &Terms, wanted: IndexMap<(TermId, TermId), BTreeSet<BigInt>>) -> Result<(), TooLarge> {
        for ((left, right), cuts) in wanted {
            let mut cuts: Vec<BigInt> =
                cuts.into_iter().filter(|cut| !self.atoms.contains_key(&(left, right, cut.clone()))).collect();
            if cuts.is_empty() {
                continue;
            }
            // An equality on a variable must stay one region, so its new dimension takes over the cuts of the old one.
            if [left, right].iter().any(|&side| !terms.facts(side).variables.is_empty())
                && let Some(old) = self.latest.insert((left, right), self.dimensions.len())
            {
                cuts.extend(self.dimensions[old].cuts.iter().cloned());
                cuts.sort();
                self.built.clear();
            }
            let (index, first_variable) = (self.dimensions.len(), self.owners.len());
            if first_variable + cuts.len() > MAX_VARIABLES.into() {
                return Err(TooLarge);
            }
            self.owners.resize(first_variable + cuts.len(), index);
            self.atoms.extend(
                cuts.iter().enumerate().map(|(position, cut)| ((left, right, cut.clone()), (index, position + 1))),
            );
            let (range, runs) =
                (linear::difference(terms, left, right), terms.facts(left).runs | terms.facts(right).runs);
            self.dimensions.push(Dimension { left, right, cuts, range, runs, first_variable });
        }
        Ok(())
    }

    fn build(&mut self, prop: PropId) -> Result<Bdd, TooLarge> {
        if let Some(bdd) = self.built.get(&prop) {
            return Ok(bdd.clone());
        }
        let bdd = match self.normaliser.props[prop].clone() {
            Prop::Constant(value) => constant(value),
            Prop::AtMost(left, right, cut) => {
                let &(dimension, count) = self.atoms.get(&(left, right, cut)).ok_or(TooLarge)?;
                self.dimensions[dimension].below(count)
            }
            Prop::If(condition, then, otherwise) => {
                let condition = self.build(condition)?;
                or(&and(&condition, &self.build(then)?)?, &and(&condition.not(), &self.build(otherwise)?)?)?
            }
        };
        self.built.insert(prop, bdd.clone());
        Ok(bdd)
    }

    /// An equal BDD over no dimension that another has taken over.
    pub fn refreshed(&self, bdd: &Bdd) -> Result<Bdd, TooLarge> {
        self.support(bdd).into_iter().try_fold(bdd.clone(), |bdd, index| {
            let old = &self.dimensions[index];
            let Some(new) = self
                .latest
                .get(&(old.left, old.right))
                .filter(|&&latest| latest != index)
                .map(|&latest| &self.dimensions[latest])
            else {
                return Ok(bdd);
            };
            (0..new.regions()).try_fold(constant(false), |any, region| {
                let within = old.within(old.cuts.partition_point(|cut| *cut < new.values(region).low));
                or(&any, &and(&self.exists(&bdd.and(&within), |other| std::ptr::eq(other, old)), &new.within(region))?)
            })
        })
    }

    /// The dimensions that a BDD depends on, in order.
    pub fn support(&self, bdd: &Bdd) -> Vec<usize> {
        let owners: BTreeSet<usize> =
            bdd.support_set().iter().map(|variable| self.owners[variable.to_index()]).collect();
        owners.into_iter().collect()
    }

    /// Whether a BDD holds in some region of each dimension that `free` picks.
    pub fn exists(&self, bdd: &Bdd, free: impl Fn(&Dimension) -> bool) -> Bdd {
        bdd.exists_trigger(|variable| {
            self.owners.get(variable.to_index()).is_some_and(|&owner| free(&self.dimensions[owner]))
        })
    }

    /// Whether it holds in all of them.
    pub fn for_all(&self, bdd: &Bdd, free: impl Fn(&Dimension) -> bool) -> Bdd {
        self.exists(&bdd.not(), free).not()
    }
}
