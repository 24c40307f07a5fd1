//! Quantifiers over data. Each is moved inwards as far as it goes. One that then speaks of a single event is
//! eliminated, so no monitor ever searches; one that still spans events is written out, or left as a guess.

mod eliminate;
mod rebuild;
mod scope;

use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;
use twinwatch_lang::{Op, Quantifier, SMALL_DOMAIN, Term, TermId, VariableId};

use crate::Planned;
use crate::lower::Lowering;
use crate::rewrite::Rewrite;

/// What becomes of a quantifier that spans events and has few values.
#[derive(Clone, Copy, PartialEq)]
pub enum Few {
    /// It is treated like any other.
    Guessed,
    /// It gets a copy of its body for each value.
    WrittenOut,
}

impl Lowering {
    /// An equal term in which the only quantifiers span events.
    pub fn without_quantifiers(&mut self, root: TermId, few: Few) -> Planned<TermId> {
        let mut root = root;
        if self.spec.terms.under(root).iter().any(|&term| matches!(self.spec.terms[term].op, Op::Quantified(..))) {
            root = self.scoped(root, few, &mut FxHashMap::default());
            root = self.eliminated(root, &mut FxHashMap::default())?;
        }
        Ok(root)
    }

    /// How many values a variable has, if they are few.
    pub fn few_values(&self, variable: VariableId) -> Option<u32> {
        self.spec.variables[variable.0].range.count().to_u32().filter(|&count| count <= SMALL_DOMAIN)
    }

    /// The conjunction or the disjunction of `terms`, as a balanced tree.
    fn joined(&mut self, quantifier: Quantifier, terms: &[TermId]) -> TermId {
        let universal = quantifier == Quantifier::Forall;
        match terms {
            [] => self.spec.terms.int(universal),
            [only] => *only,
            _ => {
                let [a, b] =
                    [&terms[..terms.len() / 2], &terms[terms.len() / 2..]].map(|half| self.joined(quantifier, half));
                if universal { self.spec.terms.and(a, b) } else { self.spec.terms.or(a, b) }
            }
        }
    }

    /// The body for each value of a variable that has few.
    fn written_out(&mut self, quantifier: Quantifier, variable: VariableId, body: TermId) -> TermId {
        let low = self.spec.variables[variable.0].range.low.clone();
        let instance = |offset: u32| {
            let value = self.spec.terms.int(&low + offset);
            self.spec.terms.with_value(body, variable, value)
        };
        let count = self.spec.variables[variable.0].range.count().to_u32().unwrap_or(u32::MAX);
        let instances: Vec<TermId> = (0..count).map(instance).collect();
        self.joined(quantifier, &instances)
    }

    fn eliminated(&mut self, term: TermId, done: &mut FxHashMap<TermId, TermId>) -> Planned<TermId> {
        if let Some(&result) = done.get(&term) {
            return Ok(result);
        }
        let (Term { op, args }, facts) = (self.spec.terms[term].clone(), self.spec.terms.facts(term));
        let span = facts.span;
        let result = match op {
            Op::Quantified(quantifier, _) if !facts.future => {
                let (mut variables, mut body) = (Vec::new(), term);
                while let Op::Quantified(inner, variable) = self.spec.terms[body].op
                    && inner == quantifier
                {
                    variables.push(variable);
                    body = self.spec.terms[body].args[0];
                }
                let body = self.eliminated(body, done)?;
                self.eliminate(quantifier, variables, body)?
            }
            _ => {
                let operands = args.iter().map(|&arg| self.eliminated(arg, done)).collect::<Planned<Vec<TermId>>>()?;
                if operands == args { term } else { self.spec.terms.apply(op, &operands, span) }
            }
        };
        done.insert(term, result);
        Ok(result)
    }
}
