//! A frozen value of which only one part is ever read, as in `b[31:6]`. Freezing that part makes it a key.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use twinwatch_lang::{Op, Spec, Term, TermId, Terms, Variable, VariableId};

use crate::rewrite::Rewrite;

/// The largest terms in `body` that take bits or digits of `variable`, or else the variable itself.
fn parts(terms: &Terms, body: TermId, variable: VariableId) -> BTreeSet<TermId> {
    let is_part = |mut term: TermId| loop {
        let Term { op, args } = &terms[term];
        let varying = Vec::from_iter(args.iter().copied().filter(|&arg| terms.as_int(arg).is_none()));
        match (op, &varying[..]) {
            (Op::Wrap(_) | Op::ShiftRight | Op::Div | Op::Rem | Op::BitAnd, &[whole]) => term = whole,
            _ => return *op == Op::Variable(variable),
        }
    };
    let mut parts = BTreeSet::new();
    let mut seen = BTreeSet::new();
    let mut open = vec![body];
    while let Some(term) = open.pop() {
        match terms.mentions(term, variable) && seen.insert(term) {
            true if is_part(term) => _ = parts.insert(term),
            true => open.extend(&terms[term].args),
            false => {}
        }
    }
    parts
}

/// `freeze variable = value: body` with a part in place of the whole, if that is all that is read.
fn narrowed(spec: &mut Spec, variable: VariableId, [value, body]: [TermId; 2]) -> Option<TermId> {
    let [part] = Vec::from_iter(parts(&spec.terms, body, variable))[..] else { return None };
    let whole = &spec.variables[variable.0];
    let range = spec.terms.range(part).clone();
    if spec.terms[part].args.is_empty() || range.count() > whole.range.count() {
        return None;
    }
    let narrow = VariableId(spec.variables.len());
    spec.variables.push(Variable {
        name: format!("({})", spec.show(part, &[])),
        range: range.clone(),
        span: whole.span,
    });
    let terms = &mut spec.terms;
    let read = terms.variable(narrow, range);
    let body = terms.substitute(body, &mut FxHashMap::from_iter([(part, read)]));
    let value = terms.with_value(part, variable, value);
    Some(terms.make(Op::Freeze(narrow), &[value, body]))
}

/// An equal formula that freezes no more than it reads.
pub fn freezing_parts(spec: &mut Spec, formula: TermId) -> TermId {
    let mut replaced = FxHashMap::default();
    for term in spec.terms.under(formula) {
        let rebuilt = spec.terms.substitute(term, &mut replaced);
        let Term { op, args } = spec.terms[rebuilt].clone();
        if let (Op::Freeze(variable), true) = (op, spec.terms.facts(rebuilt).future) {
            replaced.extend(narrowed(spec, variable, [args[0], args[1]]).map(|narrowed| (term, narrowed)));
        }
    }
    replaced[&formula]
}
