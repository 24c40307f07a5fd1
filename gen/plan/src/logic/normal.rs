//! Conditions in a normal form, whose only atom is `left - right <= cut`.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use rustc_hash::{FxBuildHasher, FxHashMap};
use twinwatch_lang::{Op, Term, TermId, Terms, Type};

use super::linear::{self, Form};
use super::sides::{Side, side};
use crate::rewrite::Rewrite;

/// A condition on one run or on the stream with more atoms than this is kept whole: nothing is gained by opening it.
const MOST_LOCAL_ATOMS: u32 = 12;
/// How many times in all an `if`, `abs`, `min` or `max` over several runs is split into its cases.
const MOST_SPLITS: u32 = 2000;

pub type PropId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Prop {
    Constant(bool),
    AtMost(TermId, TermId, BigInt),
    If(PropId, PropId, PropId),
}

#[derive(Default)]
pub struct Normaliser {
    pub props: IndexSet<Prop, FxBuildHasher>,
    /// The cuts that have been met since the dimensions were last laid out.
    pub wanted: IndexMap<(TermId, TermId), BTreeSet<BigInt>>,
    coarse: bool,
    opens_held_values: bool,
    conditions: FxHashMap<TermId, PropId>,
    /// For each form, and whether it is tested for `== 0` and not `< 0`.
    comparisons: FxHashMap<(Form, bool), PropId>,
    sizes: FxHashMap<TermId, u32>,
    splits: u32,
}

fn is_truth(terms: &Terms, term: TermId) -> bool {
    Type::BOOL.range().contains(terms.range(term))
}

fn spans_runs(terms: &Terms, term: TermId) -> bool {
    terms.facts(term).runs.count_ones() > 1
}

/// Whether one term reads a single run and the other a different one.
fn are_apart(terms: &Terms, a: TermId, b: TermId) -> bool {
    let a = terms.facts(a).runs;
    let b = terms.facts(b).runs;
    a.count_ones() == 1 && b.count_ones() == 1 && a != b
}

impl Normaliser {
    pub fn coarse() -> Normaliser {
        Normaliser { coarse: true, ..Normaliser::default() }
    }

    pub fn opening_held_values() -> Normaliser {
        Normaliser { opens_held_values: true, ..Normaliser::default() }
    }

    /// Whether a term is worth taking apart.
    fn opens(&self, terms: &Terms, term: TermId) -> bool {
        spans_runs(terms, term) || self.opens_held_values && side(terms, term) == Side::Both
    }

    fn constant(&mut self, value: bool) -> PropId {
        self.props.insert_full(Prop::Constant(value)).0
    }

    fn choice(&mut self, condition: PropId, then: PropId, otherwise: PropId) -> PropId {
        self.props.insert_full(Prop::If(condition, then, otherwise)).0
    }

    fn not(&mut self, prop: PropId) -> PropId {
        let no = self.constant(false);
        let yes = self.constant(true);
        self.choice(prop, no, yes)
    }

    fn size(&mut self, terms: &Terms, term: TermId) -> u32 {
        if let Some(&size) = self.sizes.get(&term) {
            return size;
        }
        let size = match terms[term].op {
            Op::Not | Op::And | Op::Or | Op::Implies | Op::Iff | Op::If => {
                terms[term].args.iter().fold(0, |total: u32, &arg| total.saturating_add(self.size(terms, arg)))
            }
            _ => 1,
        };
        self.sizes.insert(term, size);
        size
    }

    pub fn prop(&mut self, terms: &mut Terms, term: TermId) -> PropId {
        if let Some(&prop) = self.conditions.get(&term) {
            return prop;
        }
        let prop = self.open(terms, term);
        self.conditions.insert(term, prop);
        prop
    }

    fn open(&mut self, terms: &mut Terms, term: TermId) -> PropId {
        let Term { op, args } = terms[term].clone();
        let local = !spans_runs(terms, term) && terms.facts(term).variables.is_empty();
        let whole = self.coarse || local && self.size(terms, term) > MOST_LOCAL_ATOMS;
        let on_truths = args.iter().all(|&arg| is_truth(terms, arg));
        let no = self.constant(false);
        let yes = self.constant(true);
        match op {
            Op::Int(value) => self.constant(!value.is_zero()),
            Op::Not => {
                let operand = self.prop(terms, args[0]);
                self.not(operand)
            }
            _ if whole => self.flag(terms, term),
            Op::Freeze(variable) => {
                let body = terms.with_value(args[1], variable, args[0]);
                self.prop(terms, body)
            }
            Op::Iff | Op::Equal | Op::BitXor if on_truths => {
                let equal = if are_apart(terms, args[0], args[1]) {
                    self.compare(terms, Form::difference(terms, args[0], args[1]), true)
                } else {
                    let a = self.prop(terms, args[0]);
                    let b = self.prop(terms, args[1]);
                    let not_b = self.not(b);
                    self.choice(a, b, not_b)
                };
                if op == Op::BitXor { self.not(equal) } else { equal }
            }
            Op::Equal | Op::Less => self.compare(terms, Form::difference(terms, args[0], args[1]), op == Op::Equal),
            Op::And | Op::Or | Op::Implies | Op::If if on_truths => {
                let props: Vec<PropId> = args.iter().map(|&arg| self.prop(terms, arg)).collect();
                match op {
                    Op::And => self.choice(props[0], props[1], no),
                    Op::Or => self.choice(props[0], yes, props[1]),
                    Op::Implies => self.choice(props[0], props[1], yes),
                    _ => self.choice(props[0], props[1], props[2]),
                }
            }
            _ => self.flag(terms, term),
        }
    }

    fn flag(&mut self, terms: &mut Terms, term: TermId) -> PropId {
        let zero = terms.int(0);
        let fails = self.at_most(terms, term, zero, BigInt::ZERO);
        self.not(fails)
    }

    fn at_most(&mut self, terms: &Terms, left: TermId, right: TermId, cut: BigInt) -> PropId {
        let range = linear::difference(terms, left, right);
        let divides = |cut: &BigInt| range.low <= *cut && *cut < range.high;
        if !divides(&cut) {
            return self.constant(cut >= range.high);
        }
        let cuts = self.wanted.entry((left, right)).or_default();
        // Two runs can always be asked for equality, which is what tables and the analyses need.
        if are_apart(terms, left, right) {
            cuts.extend([-BigInt::one(), BigInt::ZERO].into_iter().filter(divides));
        }
        cuts.insert(cut.clone());
        self.props.insert_full(Prop::AtMost(left, right, cut)).0
    }

    /// `form == 0`, or else `form < 0`.
    fn compare(&mut self, terms: &mut Terms, form: Form, equal: bool) -> PropId {
        let key = (form, equal);
        if let Some(&prop) = self.comparisons.get(&key) {
            return prop;
        }
        let form = &key.0;
        let prop = self
            .split(terms, form, equal)
            .or_else(|| self.bitwise(terms, form, equal))
            .unwrap_or_else(|| self.atom(terms, form, equal));
        self.comparisons.insert(key, prop);
        prop
    }

    /// Splits a summand that reads several runs into its cases, if it has any.
    fn split(&mut self, terms: &mut Terms, form: &Form, equal: bool) -> Option<PropId> {
        if self.splits >= MOST_SPLITS {
            return None;
        }
        let (leaf, [condition, then, otherwise]) = form
            .factors
            .keys()
            .find_map(|&leaf| Some((leaf, self.opens(terms, leaf).then(|| cases(terms, leaf))??)))?;
        self.splits += 1;
        // A bound on the greater of two is one on each, so it does not matter which that is.
        let is_extreme = !equal && matches!(terms[leaf].op, Op::Min | Op::Max);
        let condition = (!is_extreme).then(|| self.prop(terms, condition));
        let [then, otherwise] =
            [then, otherwise].map(|case| self.compare(terms, form.replacing(terms, leaf, case), equal));
        let needs_both = (terms[leaf].op == Op::Max) == form.factors[&leaf].is_positive();
        let settled = self.constant(!needs_both);
        Some(match condition {
            Some(condition) => self.choice(condition, then, otherwise),
            None if needs_both => self.choice(then, otherwise, settled),
            None => self.choice(then, settled, otherwise),
        })
    }

    /// Sees equality in a test of bits against zero, such as `(a.x ^ b.x) & 0xf0 == 0` or `(a.x ^ b.x) < 64`.
    fn bitwise(&mut self, terms: &mut Terms, form: &Form, equal: bool) -> Option<PropId> {
        let (&leaf, factor) = form.factors.first_key_value().filter(|_| form.factors.len() == 1)?;
        self.opens(terms, leaf).then_some(())?;
        // The test is `leaf < bound` or its opposite.
        let (bound, tests_zero) = match (equal, factor.is_positive()) {
            (true, _) if form.constant.is_zero() => (BigInt::one(), true),
            _ if equal || terms.range(leaf).low.is_negative() => return None,
            (_, true) => ((-&form.constant).div_ceil(factor), true),
            (_, false) => (form.constant.div_floor(&-factor) + 1, false),
        };
        let free_bits = bound.trailing_zeros().filter(|&zeros| bound.is_positive() && zeros + 1 == bound.bits())?;
        let tested = if free_bits == 0 {
            leaf
        } else {
            let shift = terms.int(free_bits);
            terms.make(Op::ShiftRight, &[leaf, shift])
        };
        let zero = is_zero(terms, tested)?;
        let zero = self.prop(terms, zero);
        Some(if tests_zero { zero } else { self.not(zero) })
    }

    fn atom(&mut self, terms: &mut Terms, form: &Form, equal: bool) -> PropId {
        if form.factors.is_empty() {
            return self.constant(if equal { form.constant.is_zero() } else { form.constant.is_negative() });
        }
        // What is stored goes on the left: the older run, or a value that an automaton holds.
        let rank = |terms: &Terms, leaf: TermId| (terms.facts(leaf).runs, !terms.facts(leaf).variables.is_empty());
        let mut summands: Vec<(TermId, BigInt)> = form.factors.clone().into_iter().collect();
        summands.sort_by_cached_key(|&(leaf, _)| (std::cmp::Reverse(rank(terms, leaf)), terms.local(leaf)));
        let divisor =
            summands.iter().fold(BigInt::ZERO, |divisor, (_, factor)| divisor.gcd(factor)) * summands[0].1.signum();
        summands.iter_mut().for_each(|(_, factor)| *factor /= &divisor);
        let top = rank(terms, summands[0].0);
        let one_rank = summands.iter().all(|&(leaf, _)| rank(terms, leaf) == top);
        let (left, mut right): (Vec<_>, Vec<_>) = summands
            .into_iter()
            .partition(|(leaf, factor)| if one_rank { factor.is_positive() } else { rank(terms, *leaf) == top });
        right.iter_mut().for_each(|(_, factor)| *factor = -&*factor);
        let left = linear::sum(terms, &left);
        let right = linear::sum(terms, &right);
        // The form is now `divisor * (left - right) + constant`.
        let (floor, remainder) = (-&form.constant).div_mod_floor(&divisor);
        let below: BigInt = &floor - i32::from(remainder.is_zero());
        if !equal && divisor.is_positive() {
            return self.at_most(terms, left, right, below);
        }
        if equal && !remainder.is_zero() {
            return self.constant(false);
        }
        let at_most = self.at_most(terms, left, right, floor);
        if !equal {
            return self.not(at_most);
        }
        let less = self.at_most(terms, left, right, below);
        let no = self.constant(false);
        self.choice(less, no, at_most)
    }
}

/// A term as a condition and its two cases.
fn cases(terms: &mut Terms, leaf: TermId) -> Option<[TermId; 3]> {
    let Term { op, args } = terms[leaf].clone();
    let zero = terms.int(0);
    Some(match op {
        Op::If => [args[0], args[1], args[2]],
        Op::Abs => [terms.make(Op::Less, &[args[0], zero]), terms.make(Op::Sub, &[zero, args[0]]), args[0]],
        Op::Min => [terms.make(Op::Less, &args), args[0], args[1]],
        Op::Max => [terms.make(Op::Less, &args), args[1], args[0]],
        _ if is_truth(terms, leaf) => [leaf, terms.int(1), zero],
        _ => return None,
    })
}

/// A condition for `leaf == 0` that is nearer to an equality between runs.
fn is_zero(terms: &mut Terms, leaf: TermId) -> Option<TermId> {
    let Term { op, args } = terms[leaf].clone();
    let zero = terms.int(0);
    match op {
        Op::BitOr | Op::Concat(_) | Op::Popcount => {
            let zeros: Vec<TermId> = args.iter().map(|&arg| terms.make(Op::Equal, &[arg, zero])).collect();
            zeros.into_iter().reduce(|all, one| terms.and(all, one))
        }
        _ => differing(terms, leaf).map(|sides| terms.make(Op::Equal, &sides)),
    }
}

/// Two terms whose exclusive or is `leaf`, or at least is zero exactly when `leaf` is.
fn differing(terms: &mut Terms, leaf: TermId) -> Option<[TermId; 2]> {
    let Term { op, args } = terms[leaf].clone();
    let constant = |index: usize| args.get(index).is_some_and(|&arg| terms.as_int(arg).is_some());
    let (sides, fixed) = match op {
        Op::BitXor => return Some([args[0], args[1]]),
        Op::Wrap(_) if terms[args[0]].op == Op::Sub => {
            return Some([0, 1].map(|side| terms.make(op.clone(), &[terms[args[0]].args[side]])));
        }
        Op::Wrap(_) => (args[0], None),
        Op::BitAnd | Op::ShiftRight if constant(1) => (args[0], Some(args[1])),
        Op::BitAnd if constant(0) => (args[1], Some(args[0])),
        _ => return None,
    };
    // A wrapped difference is zero with the exclusive or, but its single bits are not.
    if matches!(terms[sides].op, Op::Wrap(_)) && terms[terms[sides].args[0]].op == Op::Sub {
        return None;
    }
    let sides = differing(terms, sides)?;
    Some(sides.map(|side| terms.make(op.clone(), &[side].into_iter().chain(fixed).collect::<Vec<_>>())))
}
