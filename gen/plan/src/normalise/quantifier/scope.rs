//! Moving quantifiers inwards, and finding those whose value an equality fixes.

use rustc_hash::FxHashMap;
use twinwatch_lang::{Op, Quantifier, Spec, Term, TermId, Terms, VariableId};

use super::instances::{SmallDomain, can_copy, clamped, small_domain, written_out};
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
        (Op::Always(bound), true) | (Op::Eventually(bound), false) if bound.is_none_or(|bound| bound.low == 0) => {
            operand(0, value)
        }
        (Op::Until | Op::WeakUntil, true) => operand(0, true).filter(|&side| operand(1, true) == Some(side)),
        (Op::Until | Op::WeakUntil, false) => operand(1, false),
        (_, true) => equated(terms, term, variable),
        _ => None,
    }
}

pub fn scoped(spec: &mut Spec, term: TermId, small: SmallDomain, done: &mut FxHashMap<TermId, TermId>) -> TermId {
    if let Some(&result) = done.get(&term) {
        return result;
    }
    let Term { op, args } = spec.terms[term].clone();
    let span = spec.terms.facts(term).span;
    let operands: Vec<TermId> = args.iter().map(|&arg| scoped(spec, arg, small, done)).collect();
    let future = spec.terms.facts(term).future;
    let result = match op {
        Op::Quantified(quantifier, variable)
            if future && small == SmallDomain::WrittenOut && small_domain(spec, variable).is_some() =>
        {
            // Copies of a fixpoint would share its number, so the automaton writes those out itself.
            let is_recursive = |&inner: &TermId| matches!(spec.terms[inner].op, Op::Fixpoint(_));
            match spec.terms.under(operands[0]).iter().any(is_recursive) || !can_copy(spec, operands[0], &[variable]) {
                true => spec.terms.apply(op, &operands, span),
                false => written_out(spec, quantifier, variable, operands[0]),
            }
        }
        Op::Quantified(quantifier, variable) => {
            pushed(spec, quantifier, variable, operands[0], &mut FxHashMap::default())
        }
        Op::Freeze(variable) if !future => spec.terms.with_value(operands[1], variable, operands[0]),
        _ if operands == args => term,
        _ => spec.terms.apply(op, &operands, span),
    };
    done.insert(term, result);
    result
}

fn pushed(
    spec: &mut Spec,
    quantifier: Quantifier,
    variable: VariableId,
    body: TermId,
    done: &mut FxHashMap<(Quantifier, TermId), TermId>,
) -> TermId {
    let terms = &spec.terms;
    if let Some(result) = done.get(&(quantifier, body)).copied().or((!terms.mentions(body, variable)).then_some(body)) {
        return result;
    }
    let Term { op, args } = terms[body].clone();
    let universal = quantifier == Quantifier::Forall;
    let future = terms.facts(body).future;
    let span = terms.facts(body).span;
    let mentioning = args.iter().filter(|&&arg| terms.mentions(arg, variable)).count();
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
        let value = clamped(spec, value, variable);
        if future {
            spec.terms.apply(Op::Freeze(variable), &[value, body], span)
        } else {
            spec.terms.with_value(body, variable, value)
        }
    } else if distributes {
        let push = |(index, &arg): (usize, &TermId)| {
            let flips = index == 0 && matches!(op, Op::Not | Op::Implies);
            pushed(spec, if universal == flips { Quantifier::Exists } else { Quantifier::Forall }, variable, arg, done)
        };
        let operands: Vec<TermId> = args.iter().enumerate().map(push).collect();
        spec.terms.apply(op, &operands, span)
    } else {
        let swapped = matches!(op, Op::Quantified(inner, _) if inner == quantifier)
            .then(|| pushed(spec, quantifier, variable, args[0], done));
        match (swapped.filter(|&inner| !matches!(spec.terms[inner].op, Op::Quantified(..))), &op) {
            (Some(inner), &Op::Quantified(_, other)) => {
                pushed(spec, quantifier, other, inner, &mut FxHashMap::default())
            }
            _ => spec.terms.apply(Op::Quantified(quantifier, variable), &[body], span),
        }
    };
    done.insert((quantifier, body), result);
    result
}
