//! Formulas that look only a few events ahead, as chains that look back.
//!
//! An automaton needs a state for each combination of what such a formula's parts still wait for. A chain has one for
//! each event of the wait, and asks there what the events so far have made of the formula. It decides at the same event,
//! and owes the same at the end of a capture. A value that it freezes is an earlier event's, and its quantifiers speak of
//! one event, so it needs no pool and no guess.

use rustc_hash::FxHashMap;
use twinwatch_lang::{Bound, Op, Quantifier, Term, TermId, Terms, VariableId};

use crate::rewrite::Rewrite;

/// The most events that a chain waits, and the most operators of its formula with every bound written out.
const LONGEST_CHAIN: u64 = 64;
const MOST_OPERATORS: u64 = 4096;

/// How far ahead a formula looks, and its size with every bound written out.
#[derive(Clone, Copy)]
struct Reach {
    events: u64,
    operators: u64,
}

/// The conditions under which a formula is true and false. Under neither, it is open.
#[derive(Clone, Copy)]
struct Truth {
    holds: TermId,
    fails: TermId,
}

struct Chains<'a> {
    terms: &'a mut Terms,
    reaches: FxHashMap<TermId, Option<Reach>>,
    /// Of a formula that began so many events ago, if more may come or if none does.
    truths: FxHashMap<(TermId, i64, bool), Truth>,
    /// A term of the present as it was so many events ago.
    earlier: FxHashMap<(TermId, i64), TermId>,
    rewritten: FxHashMap<TermId, TermId>,
}

/// The formula with a chain for each largest part that can be one. The quantifiers in those are still to be eliminated.
pub fn with_chains(terms: &mut Terms, formula: TermId) -> TermId {
    let (reaches, truths, earlier, rewritten) = Default::default();
    Chains { terms, reaches, truths, earlier, rewritten }.rewrite(formula)
}

/// The offsets at which an operator reads its operands.
fn offsets(op: &Op) -> Option<Bound> {
    match *op {
        Op::Not | Op::And | Op::Or | Op::Implies | Op::Iff | Op::If | Op::Freeze(_) | Op::Quantified(..) => {
            Some(Bound { low: 0, high: 0 })
        }
        Op::Next(count) => Some(Bound { low: count, high: count }),
        Op::Always(bound) | Op::Eventually(bound) => bound,
        _ => None,
    }
}

impl Truth {
    fn not(self) -> Truth {
        Truth { holds: self.fails, fails: self.holds }
    }
}

impl Chains<'_> {
    fn rewrite(&mut self, term: TermId) -> TermId {
        if !self.terms.facts(term).future {
            return term;
        } else if let Some(&rewritten) = self.rewritten.get(&term) {
            return rewritten;
        }
        let rewritten = match self.reach(term) {
            Some(reach) => self.chain(term, reach.events as i64),
            None => {
                let Term { op, args } = self.terms[term].clone();
                let args: Vec<TermId> = args.into_iter().map(|arg| self.rewrite(arg)).collect();
                self.terms.make(op, &args)
            }
        };
        self.rewritten.insert(term, rewritten);
        rewritten
    }

    fn reach(&mut self, term: TermId) -> Option<Reach> {
        if !self.terms.facts(term).future {
            return Some(Reach { events: 0, operators: 1 });
        } else if let Some(&reach) = self.reaches.get(&term) {
            return reach;
        }
        let Term { op, args } = self.terms[term].clone();
        let reach = offsets(&op).filter(|bound| bound.high <= LONGEST_CHAIN).and_then(|Bound { low, high }| {
            let parts: Vec<Reach> = args.into_iter().map(|arg| self.reach(arg)).collect::<Option<_>>()?;
            let events = high + parts.iter().map(|part| part.events).max()?;
            let operators = 1 + (high - low + 1) * parts.iter().map(|part| part.operators).sum::<u64>();
            (events <= LONGEST_CHAIN && operators <= MOST_OPERATORS).then_some(Reach { events, operators })
        });
        self.reaches.insert(term, reach);
        reach
    }

    fn chain(&mut self, formula: TermId, length: i64) -> TermId {
        // Another event comes. A constant in place of `prev(true)` would be decided without waiting for it.
        let always = self.terms.int(true);
        let is_later = self.terms.make(Op::Prev, &[always, always]);
        let goes_on = self.terms.make(Op::Eventually(Some(Bound { low: 1, high: 1 })), &[is_later]);
        let stops = self.terms.not(goes_on);

        let last = self.truth(formula, length, false).holds;
        (0..length).rev().fold(last, |rest, age| {
            let so_far = self.truth(formula, age, false);
            let at_end = self.truth(formula, age, true);
            let terms = &mut *self.terms;
            let later = terms.make(Op::Next(1), &[rest]);
            let owes_nothing = terms.not(at_end.fails);
            let pays = terms.or(owes_nothing, goes_on);
            let waits = terms.and(later, pays);
            let is_let_off = terms.and(at_end.holds, stops);
            let open = terms.or(waits, is_let_off);
            let has_not_failed = terms.not(so_far.fails);
            let may_hold = terms.and(has_not_failed, open);
            terms.or(so_far.holds, may_hold)
        })
    }

    fn all(&mut self, parts: &[Truth]) -> Truth {
        Truth {
            holds: self.terms.all(parts.iter().map(|part| part.holds)),
            fails: self.terms.any(parts.iter().map(|part| part.fails)),
        }
    }

    fn any(&mut self, parts: &[Truth]) -> Truth {
        self.all(&Vec::from_iter(parts.iter().map(|part| part.not()))).not()
    }

    /// `then` where `condition` holds, `otherwise` where it fails, and open where it is.
    fn choice(&mut self, condition: Truth, then: Truth, otherwise: Truth) -> Truth {
        let mut either = |then: TermId, otherwise: TermId| {
            let cases = [self.terms.and(condition.holds, then), self.terms.and(condition.fails, otherwise)];
            self.terms.any(cases)
        };
        Truth { holds: either(then.holds, otherwise.holds), fails: either(then.fails, otherwise.fails) }
    }

    /// What all cases agree on, which is so whatever would have chosen between them.
    fn agreement(&mut self, cases: &[Truth]) -> Truth {
        Truth { holds: self.all(cases).holds, fails: self.any(cases).fails }
    }

    fn constant(&mut self, value: Option<bool>) -> Truth {
        Truth { holds: self.terms.int(value == Some(true)), fails: self.terms.int(value == Some(false)) }
    }

    /// A term of the present as it was `age` events ago. A variable has the same value at every event.
    fn earlier(&mut self, term: TermId, age: i64) -> TermId {
        if age <= 0 || self.terms.as_int(term).is_some() || matches!(self.terms[term].op, Op::Variable(_)) {
            return term;
        } else if let Some(&earlier) = self.earlier.get(&(term, age)) {
            return earlier;
        }
        let earlier = if self.terms.facts(term).variables.is_empty() {
            let operands = [self.earlier(term, age - 1), self.terms.int(true)];
            self.terms.make(Op::Prev, &operands)
        } else {
            let Term { op, args } = self.terms[term].clone();
            let operands: Vec<TermId> = args.into_iter().map(|arg| self.earlier(arg, age)).collect();
            self.terms.make(op, &operands)
        };
        self.earlier.insert((term, age), earlier);
        earlier
    }

    fn quantified(&mut self, is_universal: bool, variable: VariableId, body: TermId) -> TermId {
        let quantifier = if is_universal { Quantifier::Forall } else { Quantifier::Exists };
        if self.terms.mentions(body, variable) {
            self.terms.make(Op::Quantified(quantifier, variable), &[body])
        } else {
            body
        }
    }

    /// What is known now of a formula at the event `age` events ago, which is still to come if that is negative.
    fn truth(&mut self, term: TermId, age: i64, is_end: bool) -> Truth {
        if let Some(&truth) = self.truths.get(&(term, age, is_end)) {
            return truth;
        }
        let truth = if self.terms.facts(term).future {
            self.of_connective(term, age, is_end)
        } else if age < 0 || self.terms.facts(term).settled.is_some() {
            self.constant(self.terms.facts(term).settled)
        } else {
            let holds = self.earlier(term, age);
            Truth { holds, fails: self.terms.not(holds) }
        };
        self.truths.insert((term, age, is_end), truth);
        truth
    }

    fn of_connective(&mut self, term: TermId, age: i64, is_end: bool) -> Truth {
        let Term { op, args } = self.terms[term].clone();
        let Bound { low, high } = offsets(&op).expect("the formula has a reach");
        if let Op::Freeze(variable) = op {
            let value = self.earlier(args[0], age);
            let Truth { holds, fails } = self.truth(args[1], age, is_end);
            let [holds, fails] = [holds, fails].map(|condition| self.terms.with_value(condition, variable, value));
            return Truth { holds, fails };
        }
        let mut parts = Vec::new();
        for age in (low..=high).map(|offset| age - offset as i64) {
            match op {
                Op::Always(_) | Op::Eventually(_) if is_end && age < 0 => {}
                _ => parts.extend(args.iter().map(|&arg| self.truth(arg, age, is_end))),
            }
        }
        match op {
            Op::Not => parts[0].not(),
            Op::Or | Op::Eventually(_) => self.any(&parts),
            Op::Implies => self.any(&[parts[0].not(), parts[1]]),
            Op::Iff => self.choice(parts[0], parts[1], parts[1].not()),
            Op::If if is_end && age < 0 && self.terms.facts(args[0]).settled.is_none() => self.agreement(&parts[1..]),
            Op::If => self.choice(parts[0], parts[1], parts[2]),
            Op::Quantified(quantifier, variable) => Truth {
                holds: self.quantified(quantifier == Quantifier::Forall, variable, parts[0].holds),
                fails: self.quantified(quantifier == Quantifier::Exists, variable, parts[0].fails),
            },
            _ => self.all(&parts),
        }
    }
}
