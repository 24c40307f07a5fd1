//! The dimensions of some conditions, and their BDDs.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};
use twinwatch_lang::{TermId, Terms};

use super::bdd::{Bdd, MAX_VARIABLES, TooLarge, and, constant, or};
use super::dimension::Dimension;
use super::linear;
use super::normal::{Normaliser, Prop, PropId};
use super::rebuild::term_of;

/// About the square root of the longest chain that a spec may have.
const CHAIN_GROUP: usize = 64;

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

    /// A logic that looks into terms of held values as it does into those of several runs.
    pub fn opening_held_values() -> Logic {
        Logic { normaliser: Normaliser::opening_held_values(), ..Logic::default() }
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
            let index = self.dimensions.len();
            let first_variable = self.owners.len();
            if first_variable + cuts.len() > MAX_VARIABLES.into() {
                return Err(TooLarge);
            }
            self.owners.resize(first_variable + cuts.len(), index);
            self.atoms.extend(
                cuts.iter().enumerate().map(|(position, cut)| ((left, right, cut.clone()), (index, position + 1))),
            );
            let range = linear::difference(terms, left, right);
            let runs = terms.facts(left).runs | terms.facts(right).runs;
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
            Prop::If(..) if self.link(prop, true).is_some() => self.build_chain(prop, true)?,
            Prop::If(..) if self.link(prop, false).is_some() => self.build_chain(prop, false)?,
            Prop::If(condition, then, otherwise) => {
                let condition = self.build(condition)?;
                or(&and(&condition, &self.build(then)?)?, &and(&condition.not(), &self.build(otherwise)?)?)?
            }
        };
        self.built.insert(prop, bdd.clone());
        Ok(bdd)
    }

    /// The two operands, if this is a conjunction or a disjunction as asked.
    fn link(&self, prop: PropId, is_conjunction: bool) -> Option<(PropId, PropId)> {
        let Prop::If(first, then, otherwise) = self.normaliser.props[prop] else { return None };
        let (second, settled) = if is_conjunction { (then, otherwise) } else { (otherwise, then) };
        (self.normaliser.props[settled] == Prop::Constant(!is_conjunction)).then_some((first, second))
    }

    /// A chain such as `a && b && c`. Each operation copies its operands, so a long one is joined in groups.
    fn build_chain(&mut self, chain: PropId, is_conjunction: bool) -> Result<Bdd, TooLarge> {
        let mut parts = Vec::new();
        let mut seen = FxHashSet::default();
        let mut open = vec![chain];
        while let Some(prop) = open.pop() {
            match self.link(prop, is_conjunction) {
                _ if !seen.insert(prop) => {}
                Some((first, second)) if !self.built.contains_key(&prop) => open.extend([second, first]),
                _ => parts.push(self.build(prop)?),
            }
        }
        let join = if is_conjunction { and } else { or };
        let joined = |parts: &[Bdd]| parts[1..].iter().try_fold(parts[0].clone(), |all, part| join(&all, part));
        joined(&parts.chunks(CHAIN_GROUP).map(joined).collect::<Result<Vec<Bdd>, TooLarge>>()?)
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
                let old_region = old.cuts.partition_point(|cut| *cut < new.values(region).low);
                or(&any, &and(&self.in_region(&bdd, old, old_region), &new.within(region))?)
            })
        })
    }

    /// The term for a BDD.
    pub fn term(&mut self, terms: &mut Terms, bdd: &Bdd) -> TermId {
        if let Some(&term) = self.rebuilt.get(bdd) {
            return term;
        }
        let term = term_of(terms, &self.dimensions, &self.owners, bdd);
        self.rebuilt.insert(bdd.clone(), term);
        term
    }

    /// Whether a BDD asks no more of a dimension than whether its sides are equal.
    pub fn is_key(&self, bdd: &Bdd, dimension: &Dimension) -> bool {
        let unequal = (0..dimension.regions()).filter(|&region| Some(region) != dimension.equality());
        let cases: Vec<Bdd> = unequal.map(|region| self.in_region(bdd, dimension, region)).collect();
        dimension.equality().is_some() && cases.windows(2).all(|pair| pair[0] == pair[1])
    }

    /// What is left of a BDD in one region of one of its dimensions.
    pub fn in_region(&self, bdd: &Bdd, dimension: &Dimension, region: usize) -> Bdd {
        self.exists(&bdd.and(&dimension.within(region)), |other| std::ptr::eq(other, dimension))
    }

    /// Whether a condition holds for some values of the variables.
    pub fn for_some_values(&self, terms: &Terms, bdd: &Bdd) -> Bdd {
        self.exists(bdd, |dimension| dimension.is_held(terms))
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
