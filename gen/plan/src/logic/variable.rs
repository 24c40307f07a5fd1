//! How a condition depends on one variable: at which values it changes, and whether it is monotone.

use num_bigint::BigInt;
use num_traits::{One, Signed};
use twinwatch_lang::{TermId, Terms, VariableId};

use super::bdd::{Bdd, constant, implies};
use super::conditions::Logic;
use super::linear;
use crate::rewrite::Rewrite;

/// A dimension with more regions is not searched for an order, as that takes time in their square for each condition.
const MOST_ORDERED_REGIONS: usize = 128;

/// A value that a variable is compared with.
#[derive(Clone)]
pub struct Point {
    pub value: TermId,
    /// The variable has that value.
    pub at: Bdd,
}

/// The single values that the dimensions of a condition tell from their neighbours.
pub fn points(logic: &Logic, terms: &mut Terms, bdd: &Bdd, variable: VariableId) -> Vec<Point> {
    let mut points = Vec::new();
    for dimension in logic.support(bdd).into_iter().map(|index| &logic.dimensions[index]) {
        let Some((factor, rest)) =
            dimension.linear_in(terms, variable).filter(|(factor, _)| factor.magnitude().is_one())
        else {
            continue;
        };
        let mut summands: Vec<(TermId, BigInt)> =
            rest.factors.iter().map(|(&leaf, own)| (leaf, -own * &factor)).collect();
        summands.sort_by_key(|(_, factor)| factor.is_negative());
        for region in 0..dimension.regions() {
            let Some(offset) =
                dimension.values(region).single().map(|difference| (difference - &rest.constant) * &factor)
            else {
                continue;
            };
            let base = linear::sum(terms, &summands);
            points.push(Point { value: terms.plus(base, &offset), at: dimension.within(region) });
        }
    }
    points
}

/// What a condition is for a variable that is at none of its points, and the points where it is otherwise. `None`
/// if it asks more of the variable than equality.
pub fn generic(logic: &Logic, terms: &mut Terms, bdd: &Bdd, variable: VariableId) -> Option<(Bdd, Vec<Point>)> {
    let points = points(logic, terms, bdd, variable);
    let elsewhere = points.iter().fold(constant(true), |rest, point| rest.and_not(&point.at));
    let generic = logic.exists(&bdd.and(&elsewhere), |dimension| dimension.mentions(terms, variable));
    let exceptions = bdd.xor(&generic);
    exceptions.and(&elsewhere).is_false().then(|| (generic, covering(points, |point| &point.at, &exceptions)))
}

/// Whether a condition that holds for one value of a variable is known to hold for all greater ones, or for all lesser.
pub fn is_monotone(logic: &Logic, terms: &Terms, bdd: &Bdd, variable: VariableId, upwards: bool) -> bool {
    let mut dimensions = logic
        .support(bdd)
        .into_iter()
        .map(|index| &logic.dimensions[index])
        .filter(|dimension| dimension.mentions(terms, variable));
    dimensions.all(|dimension| {
        if dimension.regions() > MOST_ORDERED_REGIONS {
            return false;
        }
        let cases: Vec<Bdd> = (0..dimension.regions()).map(|region| logic.in_region(bdd, dimension, region)).collect();
        dimension.linear_in(terms, variable).is_some_and(|(factor, _)| {
            let from = usize::from(factor.is_positive() != upwards);
            cases.windows(2).all(|pair| implies(&pair[from], &pair[1 - from]))
        })
    })
}

/// As few of `items` as cover as much of `wanted` as they all do.
pub fn covering<T>(mut items: Vec<T>, covers: impl Fn(&T) -> &Bdd, wanted: &Bdd) -> Vec<T> {
    for index in (0..items.len()).rev() {
        let item = items.remove(index);
        if !items.iter().fold(wanted.and(covers(&item)), |rest, other| rest.and_not(covers(other))).is_false() {
            items.insert(index, item);
        }
    }
    items
}
