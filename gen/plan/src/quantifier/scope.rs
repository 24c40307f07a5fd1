//! Moving quantifiers inwards, and finding those whose value an equality fixes.

use rustc_hash::FxHashMap;
use twinwatch_lang::{Op, Quantifier, Term, TermId, Terms, VariableId};

use super::Few;
use crate::lower::Lowering;
use crate::rewrite::Rewrite;

/// The other side of a term that is `variable == side`.
pub fn equated(terms: &Terms, term: TermId, variable: VariableId) -> Option<TermId> {
    let Term { op: Op::Equal, args } = &terms[term] else { return None };
    let own = args.iter().position(|&arg| terms[arg].op == Op::Variable(variable))?;
    Some(args[1 - own]).filter(|&side| !terms.mentions(side, variable))
}

/// What the variable must equal for `term` to have the value `value`, if its top says so.
fn pinned(terms: &Terms, term: TermId, value: bool, variable: VariableId) -> Option<TermId> {
    let Term { op, args } = &terms[term];
    let operand = |index: usize, value: bool| pinned(terms, args[index], value, variable);
    match (op, value) {
        _ if !terms.mentions(term, variable) => None,
        (Op::Not, _) => operand(0, !value),
        (Op::And, true) | (Op::Or, false) => operand(0, value).or_else(|| operand(1, value)),
        (Op::Implies, false) => operand(0, true).or_else(|| operand(1, false)),
        (_, true) => equated(terms, term, variable),
        _ => None,
    }
}

impl Lowering {
    pub(super) fn scoped(&mut self, term: TermId, few: Few, done: &mut FxHashMap<TermId, TermId>) -> TermId {
        if let Some(&result) = done.get(&term) {
            return result;
        }
        let (Term { op, args }, span) = (self.spec.terms[term].clone(), self.spec.terms.facts(term).span);
        let operands: Vec<TermId> = args.iter().map(|&arg| self.scoped(arg, few, done)).collect();
        let future = self.spec.terms.facts(term).future;
        let result = match op {
            Op::Quantified(quantifier, variable)
                if future && few == Few::WrittenOut && self.few_values(variable).is_some() =>
            {
                // Copies of a fixpoint would share its number, so the automaton writes those out itself.
                let is_recursive = |&inner: &TermId| matches!(self.spec.terms[inner].op, Op::Fixpoint(_));
                match self.spec.terms.under(operands[0]).iter().any(is_recursive)
                    || !self.can_copy(operands[0], &[variable])
                {
                    true => self.spec.terms.apply(op, &operands, span),
                    false => self.written_out(quantifier, variable, operands[0]),
                }
            }
            Op::Quantified(quantifier, variable) => {
                self.pushed(quantifier, variable, operands[0], &mut FxHashMap::default())
            }
            Op::Freeze(variable) if !future => self.spec.terms.with_value(operands[1], variable, operands[0]),
            _ if operands == args => term,
            _ => self.spec.terms.apply(op, &operands, span),
        };
        done.insert(term, result);
        result
    }

    /// The value in a variable's range that is nearest to `value`.
    pub(super) fn clamped(&mut self, value: TermId, variable: VariableId) -> TermId {
        let (terms, room) = (&mut self.spec.terms, &self.spec.variables[variable.0].range);
        let range = terms.range(value).clone();
        let limits = [(Op::Max, &room.low, range.low < room.low), (Op::Min, &room.high, range.high > room.high)];
        limits.into_iter().filter(|(.., passed)| *passed).fold(value, |value, (op, limit, _)| {
            let limit = terms.int(limit.clone());
            terms.make(op, &[value, limit])
        })
    }

    fn pushed(
        &mut self,
        quantifier: Quantifier,
        variable: VariableId,
        body: TermId,
        done: &mut FxHashMap<(Quantifier, TermId), TermId>,
    ) -> TermId {
        let terms = &self.spec.terms;
        if let Some(result) =
            done.get(&(quantifier, body)).copied().or((!terms.mentions(body, variable)).then_some(body))
        {
            return result;
        }
        let (Term { op, args }, universal, future) =
            (terms[body].clone(), quantifier == Quantifier::Forall, terms.facts(body).future);
        let (span, mentioning) =
            (terms.facts(body).span, args.iter().filter(|&&arg| terms.mentions(arg, variable)).count());
        let distributes = match op {
            Op::Not | Op::Next(_) => true,
            Op::And => universal || mentioning == 1,
            Op::Or | Op::Implies => !universal || mentioning == 1,
            Op::Always(_) => universal,
            Op::Eventually(_) => !universal,
            Op::Freeze(_) => !terms.mentions(args[0], variable),
            _ => false,
        };
        let result = if let Some(value) = pinned(terms, body, !universal, variable) {
            let value = self.clamped(value, variable);
            if future {
                self.spec.terms.apply(Op::Freeze(variable), &[value, body], span)
            } else {
                self.spec.terms.with_value(body, variable, value)
            }
        } else if distributes {
            let push = |(index, &arg): (usize, &TermId)| {
                let flips = index == 0 && matches!(op, Op::Not | Op::Implies);
                self.pushed(
                    if universal == flips { Quantifier::Exists } else { Quantifier::Forall },
                    variable,
                    arg,
                    done,
                )
            };
            let operands: Vec<TermId> = args.iter().enumerate().map(push).collect();
            self.spec.terms.apply(op, &operands, span)
        } else {
            let swapped = matches!(op, Op::Quantified(inner, _) if inner == quantifier)
                .then(|| self.pushed(quantifier, variable, args[0], done));
            match (swapped.filter(|&inner| !matches!(self.spec.terms[inner].op, Op::Quantified(..))), &op) {
                (Some(inner), &Op::Quantified(_, other)) => {
                    self.pushed(quantifier, other, inner, &mut FxHashMap::default())
                }
                _ => self.spec.terms.apply(Op::Quantified(quantifier, variable), &[body], span),
            }
        };
        done.insert((quantifier, body), result);
        result
    }
}
