//! Sieves: where among many stored entries a condition on an entry and an event can hold.
//!
//! The condition is covered with *meshes*. Each bounds some keys, which depend on the entry alone, by values that depend
//! on the event alone. An index can then find the entries in a mesh without meeting the others.

use std::cmp::Reverse;
use std::ops::Range as Regions;

use indexmap::IndexMap;
use num_bigint::BigInt;
use num_traits::{One, Signed};
use twinwatch_lang::{Op, Range, TermId, Terms, Type};
use twinwatch_sim::{Interval, MOST_INTERVALS};

use super::bdd::{self, Bdd};
use super::conditions::Logic;
use super::dimension::Dimension;
use super::linear::Form;
use super::sides::{Side, side};
use super::variable::covering;
use crate::rewrite::Rewrite;

/// A condition that takes more than these is blurred: its narrowest dimensions are left open.
const MOST_MESHES: usize = 12;
const MOST_DIMENSIONS: usize = 16;
/// Two bounds on a key of more bits than this are taken to leave few entries.
const WIDEST_COARSE_KEY: u32 = 12;

pub struct Sieve {
    pub meshes: Vec<Mesh>,
    /// The meshes hold little more than the entries for which the condition is true.
    pub is_fine: bool,
}

#[derive(Clone)]
pub struct Mesh {
    /// The events at which it can hold anything.
    pub when: TermId,
    /// Keys, each with its value.
    pub equal: Vec<[TermId; 2]>,
    /// Of natural numbers of at most 64 bits.
    pub within: Vec<Interval<TermId>>,
}

impl Sieve {
    /// What it reads of an entry.
    pub fn keys(&self) -> impl Iterator<Item = TermId> {
        self.meshes.iter().flat_map(|mesh| {
            mesh.equal.iter().map(|&[key, _]| key).chain(mesh.within.iter().map(|interval| interval.key))
        })
    }

    /// Whether it can tell many entries apart.
    pub fn has_wide_key(&self, terms: &Terms) -> bool {
        self.keys().any(|key| terms.range(key).smallest_type().width > WIDEST_COARSE_KEY)
    }
}

/// A dimension as `sign * (subject + offset)`, where the offset depends on the event alone.
struct Solved {
    dimension: usize,
    sign: BigInt,
    subject: Subject,
    offset: TermId,
    /// Its bounds can leave few entries. Those of a `!=` cannot, nor those that are the same at every event.
    is_selective: bool,
}

#[derive(Clone, Copy)]
enum Subject {
    Key(TermId),
    /// `(key + shift) as T`, which is `whole`, as a difference of times is.
    Wrapped {
        whole: TermId,
        key: TermId,
        shift: TermId,
    },
}

fn solved(logic: &Logic, terms: &mut Terms, condition: &Bdd, index: usize) -> Option<Solved> {
    let dimension = &logic.dimensions[index];
    let form = Form::difference(terms, dimension.left, dimension.right);
    let (_, first) = form.factors.iter().find(|&(&leaf, _)| side(terms, leaf) != Side::Event)?;
    let sign = first.signum();
    let [stored, offset, mixed] = form.times(&sign).by_side(terms);
    let subject = match Vec::from_iter(&mixed.factors)[..] {
        [] => Subject::Key(stored.term(terms)),
        [(&whole, factor)] if factor.is_one() && stored.factors.is_empty() => {
            let Op::Wrap(Type { width: width @ ..=u64::BITS, .. }) = terms[whole].op else { return None };
            let mut inner = Form::default();
            inner.add(terms, terms[whole].args[0], BigInt::one());
            let [stored, shift, mixed] = inner.by_side(terms);
            let stored = mixed.factors.is_empty().then(|| stored.term(terms))?;
            let key = terms.make(Op::Wrap(Type::unsigned(width)), &[stored]);
            Subject::Wrapped { whole, key, shift: shift.term(terms) }
        }
        _ => return None,
    };
    let is_selective = dimension.side(terms) == Side::Both && !logic.is_key(condition, dimension);
    Some(Solved { dimension: index, sign, subject, offset: offset.term(terms), is_selective })
}

/// Some regions of each solved dimension, at some events.
struct Cube {
    regions: Vec<Regions<usize>>,
    events: Bdd,
    /// All of that together.
    whole: Bdd,
}

/// Cubes that together hold exactly when `condition` does, each as large as it can be.
fn cubes(logic: &Logic, terms: &Terms, solved: &[Solved], condition: &Bdd) -> Option<Vec<Cube>> {
    let dimensions: Vec<&Dimension> = solved.iter().map(|solved| &logic.dimensions[solved.dimension]).collect();
    let is_stored = |dimension: &Dimension| dimension.side(terms) != Side::Event;
    let inside = |regions: &[Regions<usize>]| {
        let sides = dimensions.iter().zip(regions).map(|(it, own)| it.below(own.end).and_not(&it.below(own.start)));
        sides.fold(bdd::constant(true), |all, side| all.and(&side))
    };
    let mut cubes = Vec::new();
    let mut uncovered = condition.clone();
    while !uncovered.is_false() {
        let mut point = uncovered.clone();
        let mut regions = Vec::new();
        for dimension in dimensions.iter().filter(|_| cubes.len() < MOST_MESHES) {
            let region = (0..dimension.regions()).find(|&region| !point.and(&dimension.within(region)).is_false())?;
            point = point.and(&dimension.within(region));
            regions.push(region..region + 1);
        }
        (regions.len() == dimensions.len()).then_some(())?;
        let events = logic.exists(&point, is_stored);
        for (index, dimension) in dimensions.iter().enumerate() {
            let own = std::mem::replace(&mut regions[index], 0..dimension.regions());
            let failing = inside(&regions).and(&events).and_not(condition);
            let holds = |region: &usize| failing.and(&dimension.within(*region)).is_false();
            let start = (0..own.start).rev().take_while(holds).last().unwrap_or(own.start);
            let last = (own.end..dimension.regions()).take_while(holds).last().unwrap_or(own.start);
            regions[index] = start..last + 1;
        }
        let events = logic.for_all(&inside(&regions).imp(condition), is_stored);
        let whole = inside(&regions).and(&events);
        uncovered = uncovered.and_not(&whole);
        cubes.push(Cube { regions, events, whole });
    }
    Some(covering(cubes, |cube| &cube.whole, condition))
}

/// What a mesh asks of one subject: to lie between the greatest of `lows` and the least of `highs`.
#[derive(Default)]
struct Limits {
    lows: Vec<TermId>,
    highs: Vec<TermId>,
    is_selective: bool,
}

impl Limits {
    fn add(&mut self, terms: &mut Terms, solved: &Solved, dimension: &Dimension, regions: &Regions<usize>) {
        self.is_selective |= solved.is_selective;
        let mut ends = [
            (regions.start > 0).then(|| dimension.values(regions.start).low),
            (regions.end < dimension.regions()).then(|| dimension.values(regions.end - 1).high),
        ];
        if solved.sign.is_negative() {
            ends.reverse();
        }
        for (end, limits) in ends.into_iter().zip([&mut self.lows, &mut self.highs]) {
            let Some(end) = end else { continue };
            let end = terms.int(end * &solved.sign);
            limits.push(Form::difference(terms, end, solved.offset).term(terms));
        }
    }

    /// The first and the last value within `range`, and whether there is any.
    fn ends(&self, terms: &mut Terms, range: &Range) -> ([TermId; 2], TermId) {
        let mut end = |op: Op, limits: &[TermId], own: &BigInt, is_moot: &dyn Fn(&Range) -> bool| {
            let own = limits.iter().all(|&limit| !is_moot(terms.range(limit))).then(|| terms.int(own.clone()));
            limits.iter().copied().chain(own).reduce(|a, b| terms.make(op.clone(), &[a, b])).expect("one is there")
        };
        let low = end(Op::Max, &self.lows, &range.low, &|limit| limit.low >= range.low);
        let high = end(Op::Min, &self.highs, &range.high, &|limit| limit.high <= range.high);
        let is_empty = terms.make(Op::Less, &[high, low]);
        ([low, high], terms.not(is_empty))
    }

    fn only_value(&self) -> Option<TermId> {
        self.lows.iter().copied().find(|low| self.highs.contains(low))
    }

    fn is_closed(&self) -> bool {
        !(self.lows.is_empty() || self.highs.is_empty())
    }
}

/// A number of `range` as a natural one of at most 64 bits, in the same order.
fn natural(terms: &mut Terms, number: TermId, range: &Range) -> TermId {
    let natural = if range.low.is_negative() { terms.plus(number, &-&range.low) } else { number };
    let most = terms.int(u64::MAX);
    if range.smallest_type().width > u64::BITS { terms.make(Op::Min, &[natural, most]) } else { natural }
}

/// The mesh of a cube, and whether it is narrow.
fn mesh(logic: &mut Logic, terms: &mut Terms, solved: &[Solved], cube: &Cube) -> (Mesh, bool) {
    let mut subjects: IndexMap<TermId, (Subject, Limits)> = IndexMap::new();
    for (solved, regions) in solved.iter().zip(&cube.regions) {
        let dimension = &logic.dimensions[solved.dimension];
        let (Subject::Key(term) | Subject::Wrapped { whole: term, .. }) = solved.subject;
        if regions.len() < dimension.regions() {
            subjects
                .entry(term)
                .or_insert((solved.subject, Limits::default()))
                .1
                .add(terms, solved, dimension, regions);
        }
    }
    let width = |terms: &Terms, term: TermId| terms.range(term).smallest_type().width;
    let is_narrow = subjects.iter().any(|(&term, (_, it))| it.is_closed() && width(terms, term) > WIDEST_COARSE_KEY);
    subjects
        .sort_by_cached_key(|&term, (_, it)| (Reverse((it.is_selective, it.is_closed(), width(terms, term))), term));

    let mut mesh = Mesh { when: logic.term(terms, &cube.events), equal: Vec::new(), within: Vec::new() };
    for (term, (subject, limits)) in subjects {
        let range = terms.range(term).clone();
        let (ends, is_inhabited) = limits.ends(terms, &range);
        let is_single = terms.as_int(ends[0]).is_some_and(|low| terms.as_int(ends[1]) == Some(low));
        let value = limits.only_value().or(is_single.then_some(ends[0]));
        let (key, [low, high]) = match subject {
            Subject::Key(key) => match value {
                Some(value) => (key, [value; 2]),
                None => (natural(terms, key, &range), ends.map(|end| natural(terms, end, &range))),
            },
            Subject::Wrapped { key, shift, .. } => {
                let wrap = Op::Wrap(Type::unsigned(range.smallest_type().width));
                let unshifted = |end: TermId| {
                    let difference = terms.make(Op::Sub, &[end, shift]);
                    terms.make(wrap.clone(), &[difference])
                };
                (key, value.map_or(ends, |value| [value; 2]).map(unshifted))
            }
        };
        let can_hold = value.map_or(is_inhabited, |value| terms.within(value, &range));
        mesh.when = terms.and(mesh.when, can_hold);
        match value {
            Some(_) => mesh.equal.push([key, low]),
            None => mesh.within.push(Interval { key, low, high }),
        }
    }
    mesh.within.truncate(MOST_INTERVALS);
    (mesh, is_narrow)
}

/// Meshes that hold every entry for which `condition` is true. An entry is the held values, or the stored runs.
pub fn sieve(terms: &mut Terms, condition: TermId) -> Sieve {
    let mut logic = Logic::opening_held_values();
    let Ok(exact) = logic.bdd(terms, condition) else {
        let everything = Mesh { when: terms.int(true), equal: Vec::new(), within: Vec::new() };
        return Sieve { meshes: vec![everything], is_fine: false };
    };
    let support = logic.support(&exact).into_iter();
    let mut solved: Vec<Solved> = support.filter_map(|index| solved(&logic, terms, &exact, index)).collect();
    solved.sort_by_cached_key(|solved| Reverse(logic.dimensions[solved.dimension].range.count()));
    solved.truncate(MOST_DIMENSIONS);
    loop {
        let is_solved = |it: &Dimension| solved.iter().any(|own| std::ptr::eq(it, &logic.dimensions[own.dimension]));
        let blurred = logic.exists(&exact, |dimension| dimension.side(terms) != Side::Event && !is_solved(dimension));
        if let Some(cubes) = cubes(&logic, terms, &solved, &blurred) {
            let (meshes, are_narrow): (Vec<Mesh>, Vec<bool>) =
                cubes.iter().map(|cube| mesh(&mut logic, terms, &solved, cube)).unzip();
            return Sieve { meshes, is_fine: blurred == exact || !are_narrow.contains(&false) };
        }
        solved.truncate(solved.len() * 2 / 3);
    }
}
