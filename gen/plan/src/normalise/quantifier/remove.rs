//! Removing every quantifier that speaks of a single event.

use rustc_hash::FxHashMap;
use twinwatch_lang::{Op, Spec, Term, TermId};

use super::eliminate::eliminate;
use super::instances::SmallDomain;
use super::scope::scoped;
use crate::limits::Planned;
use crate::logic::Fuel;

/// A term in which the only quantifiers span events.
pub struct Eliminated {
    pub term: TermId,
    /// The classes into which its quantifiers have sorted the values of a run.
    pub classes: Vec<TermId>,
}

pub fn without_quantifiers(spec: &mut Spec, root: TermId, small: SmallDomain, fuel: &Fuel) -> Planned<Eliminated> {
    let mut classes = Vec::new();
    if !spec.terms.under(root).iter().any(|&term| matches!(spec.terms[term].op, Op::Quantified(..))) {
        return Ok(Eliminated { term: root, classes });
    }
    let narrowed = scoped(spec, root, small, &mut FxHashMap::default());
    let term = eliminated(spec, narrowed, &mut FxHashMap::default(), &mut classes, fuel)?;
    Ok(Eliminated { term, classes })
}

fn eliminated(
    spec: &mut Spec,
    term: TermId,
    done: &mut FxHashMap<TermId, TermId>,
    classes: &mut Vec<TermId>,
    fuel: &Fuel,
) -> Planned<TermId> {
    if let Some(&result) = done.get(&term) {
        return Ok(result);
    }
    let Term { op, args } = spec.terms[term].clone();
    let facts = spec.terms.facts(term);
    let span = facts.span;
    let result = match op {
        Op::Quantified(quantifier, _) if !facts.future => {
            let mut variables = Vec::new();
            let mut body = term;
            while let Op::Quantified(inner, variable) = spec.terms[body].op
                && inner == quantifier
            {
                variables.push(variable);
                body = spec.terms[body].args[0];
            }
            let body = eliminated(spec, body, done, classes, fuel)?;
            eliminate(spec, quantifier, variables, body, classes, fuel)?
        }
        _ => {
            let operands =
                args.iter().map(|&arg| eliminated(spec, arg, done, classes, fuel)).collect::<Planned<Vec<TermId>>>()?;
            if operands == args { term } else { spec.terms.apply(op, &operands, span) }
        }
    };
    done.insert(term, result);
    Ok(result)
}
