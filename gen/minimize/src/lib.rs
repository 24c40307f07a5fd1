//! Data minimality, offline: which values of its inputs a function over a finite domain tells apart.
//!
//! A function is *monolithically* minimal if no two inputs have the same result, and minimal in the *distributed*
//! sense if any two values of one input have different results for some values of the others.

mod minimiser;
mod text;

use std::hash::{Hash, Hasher};

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHasher};
use twinwatch_lang::Type;

pub use minimiser::{Kind, Minimiser, TooIrregular};

/// The most points of a domain.
pub const MAX_POINTS: usize = 1 << 24;
const UNSEEN: u32 = u32::MAX;

/// One input of a function.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Its least value in the domain.
    pub low: i128,
    /// How many values it has there.
    pub count: usize,
}

/// What is known of a function's results.
pub struct Observations {
    /// Its inputs. Through the points of the domain, the last one changes fastest.
    pub parameters: Vec<Parameter>,
    /// For each point, the number of its result.
    results: Vec<u32>,
    /// The different results.
    pub outputs: IndexSet<String>,
    /// A point that has had two results.
    pub conflict: Option<usize>,
}

/// Whether a function is minimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict<Witness> {
    /// It is.
    Minimal,
    /// It cannot tell these apart.
    NotMinimal(Witness),
    /// The observations do not settle it.
    Unknown,
}

impl Observations {
    /// No observations yet. The domain may have at most [`MAX_POINTS`] points.
    pub fn new(parameters: Vec<Parameter>) -> Observations {
        let results = vec![UNSEEN; parameters.iter().map(|parameter| parameter.count).product()];
        Observations { parameters, results, outputs: IndexSet::new(), conflict: None }
    }

    /// The number of points.
    pub fn points(&self) -> usize {
        self.results.len()
    }

    /// How far apart two points are that differ by one in this parameter.
    fn stride(&self, parameter: usize) -> usize {
        self.parameters[parameter + 1..].iter().map(|later| later.count).product()
    }

    /// The values at a point.
    pub fn values(&self, point: usize) -> Vec<i128> {
        self.parameters
            .iter()
            .enumerate()
            .map(|(index, own)| own.low + (point / self.stride(index) % own.count) as i128)
            .collect()
    }

    /// The point with these values, if it is in the domain.
    pub fn point(&self, values: &[i128]) -> Option<usize> {
        self.parameters.iter().zip(values).try_fold(0, |point, (own, value)| {
            Some(
                point * own.count
                    + usize::try_from(value.checked_sub(own.low)?).ok().filter(|&offset| offset < own.count)?,
            )
        })
    }

    /// Enters a result.
    pub fn observe(&mut self, point: usize, result: String) {
        let number = self.outputs.insert_full(result).0 as u32;
        if ![UNSEEN, number].contains(&std::mem::replace(&mut self.results[point], number)) {
            self.conflict = self.conflict.or(Some(point));
        }
    }

    /// The points that have no result.
    pub fn unseen(&self) -> impl Iterator<Item = usize> {
        (0..self.points()).filter(|&point| self.results[point] == UNSEEN)
    }

    /// Whether the observations are a function on the whole domain.
    pub fn are_whole(&self) -> bool {
        self.conflict.is_none() && self.unseen().next().is_none()
    }

    /// For each point, the first that is known to have its result.
    fn first_points(&self) -> impl Iterator<Item = usize> {
        let mut first = FxHashMap::default();
        self.results
            .iter()
            .enumerate()
            .map(move |(point, &result)| if result == UNSEEN { point } else { *first.entry(result).or_insert(point) })
    }

    /// For each value of a parameter, counted from its least, the first that is known to have the same results.
    pub fn representatives(&self, parameter: usize) -> Vec<usize> {
        let (stride, count) = (self.stride(parameter), self.parameters[parameter].count);
        let row = |value: usize| self.results.chunks(stride).skip(value).step_by(count).flatten();
        let mut classes: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        let representative = |value: usize| {
            let mut hasher = FxHasher::default();
            row(value).for_each(|result| result.hash(&mut hasher));
            let alike = classes.entry(hasher.finish()).or_default();
            alike.iter().copied().find(|&earlier| row(earlier).eq(row(value))).unwrap_or_else(|| {
                alike.extend(row(value).all(|&result| result != UNSEEN).then_some(value));
                value
            })
        };
        (0..count).map(representative).collect()
    }

    fn verdict<T>(&self, witness: Option<T>) -> Verdict<T> {
        match witness.filter(|_| self.conflict.is_none()) {
            Some(witness) => Verdict::NotMinimal(witness),
            None if self.are_whole() => Verdict::Minimal,
            None => Verdict::Unknown,
        }
    }

    /// Monolithic minimality. The witness is two points.
    pub fn monolithic(&self) -> Verdict<[usize; 2]> {
        self.verdict(
            self.first_points().enumerate().find(|(point, first)| point != first).map(|(point, first)| [first, point]),
        )
    }

    /// Distributed minimality. The witness is a parameter and two of its values.
    pub fn distributed(&self) -> Verdict<(usize, [i128; 2])> {
        self.verdict(self.parameters.iter().enumerate().find_map(|(index, own)| {
            let (value, first) =
                self.representatives(index).into_iter().enumerate().find(|(value, first)| value != first)?;
            Some((index, [first, value].map(|offset| own.low + offset as i128)))
        }))
    }
}
