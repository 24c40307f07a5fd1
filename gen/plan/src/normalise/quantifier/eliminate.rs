//! Eliminating quantifiers over one event: by cases, or through BDDs over the bits of every value.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use twinwatch_bits::{Bit, BooleanFunction, BooleanFunctionQuant, Fitting, Function, Space};
use twinwatch_circuit::Builder;
use twinwatch_lang::{Diagnostic, Op, Quantifier, Spec, TermId, Terms, VariableId};

use super::instances::{MAX_OPERATORS, clamped, copying_cost, joined, written_out};
use super::rebuild::{Leaves, as_equivalence};
use super::scope::equated;
use crate::expression::{Value, Values, evaluate};
use crate::limits::Planned;
use crate::logic::Fuel;
use crate::rewrite::Rewrite;

/// The most BDD nodes that one elimination makes.
const MAX_NODES: usize = 1 << 20;
/// Signals of up to this many bits in all are opened, even if what is computed from them is narrower.
const NARROW_SIGNALS: u32 = 24;

/// Whether a term is not computed from the values of its operands at this event.
fn is_signal(terms: &Terms, term: TermId) -> bool {
    terms[term].args.is_empty() || terms[term].op.is_past() || terms[term].op == Op::Known
}

/// The largest terms under `root`, other than constants, that `is_leaf` picks.
fn largest(terms: &Terms, root: TermId, is_leaf: impl Fn(TermId) -> bool) -> Vec<TermId> {
    let mut seen = BTreeSet::new();
    let mut open = vec![root];
    while let Some(term) = open.pop() {
        if seen.insert(term) && !is_leaf(term) {
            open.extend(&terms[term].args);
        }
    }
    seen.into_iter().filter(|&term| is_leaf(term) && terms.as_int(term).is_none()).collect()
}

/// A variable that is only compared for equality is one of the values that it is compared with, or none of them.
fn by_cases(spec: &mut Spec, quantifier: Quantifier, variable: VariableId, body: TermId) -> Option<TermId> {
    let terms = &spec.terms;
    let reads = |&term: &TermId| terms[term].args.iter().any(|&arg| terms[arg].op == Op::Variable(variable));
    let users = terms.under(body).into_iter().filter(reads).map(|user| Some((user, equated(terms, user, variable)?)));
    let users: Vec<(TermId, TermId)> =
        users.collect::<Option<_>>().filter(|_| terms[body].op != Op::Variable(variable))?;
    if spec.variables[variable.0].range.count() <= users.len().into()
        || users.len() * terms.under(body).len() > MAX_OPERATORS
    {
        return None;
    }
    let never = spec.terms.int(false);
    let mut cases = vec![spec.terms.substitute(body, &mut users.iter().map(|&(user, _)| (user, never)).collect())];
    for (_, value) in users {
        let value = clamped(spec, value, variable);
        cases.push(spec.terms.with_value(body, variable, value));
    }
    Some(joined(spec, quantifier, &cases))
}

pub fn eliminate(
    spec: &mut Spec,
    quantifier: Quantifier,
    mut variables: Vec<VariableId>,
    mut body: TermId,
    classes: &mut Vec<TermId>,
    fuel: &Fuel,
) -> Planned<TermId> {
    variables.retain(|&variable| by_cases(spec, quantifier, variable, body).map(|simpler| body = simpler).is_none());
    let Some(first) = variables.first() else { return Ok(body) };
    let span = spec.variables[first.0].span;
    let terms = &spec.terms;
    let copying = copying_cost(spec, body, &variables);
    let is_free = |term: TermId| !variables.iter().any(|&variable| terms.mentions(term, variable));

    let derived = largest(terms, body, is_free);
    let signals = largest(terms, body, |term| is_free(term) && is_signal(terms, term));
    let bits = |leaves: &[TermId]| leaves.iter().map(|&leaf| terms.range(leaf).smallest_type().width).sum::<u32>();
    let choices = if signals != derived && bits(&signals) <= bits(&derived).max(NARROW_SIGNALS) {
        vec![signals, derived]
    } else {
        vec![derived]
    };
    let room = usize::try_from(&copying).unwrap_or(usize::MAX).min(MAX_OPERATORS);
    for leaves in choices {
        let mut space = Space::new(MAX_NODES.min(fuel.affordable_nodes()));
        let outcome = blasted(spec, &mut space, quantifier, &variables, body, leaves);
        fuel.pay_for_nodes(space.nodes());
        let Ok((leaves, result)) = outcome else { continue };
        if let Ok(Some(term)) = as_equivalence(&mut spec.terms, &space, &leaves, &result, classes) {
            return Ok(term);
        }
        if result.node_count() <= room || leaves.fit_a_rom() && room == MAX_OPERATORS {
            return Ok(leaves.term(&mut spec.terms, &space, &[result]));
        }
    }
    if copying <= MAX_OPERATORS.into() {
        return Ok(variables.iter().fold(body, |body, &variable| written_out(spec, quantifier, variable, body)));
    }
    Err(Diagnostic::error(span, format!("eliminating this quantifier passes the limit of {MAX_NODES} BDD nodes, or of {MAX_OPERATORS} operators in the result"))
        .label(format!("written out, it would take {copying} operators"))
        .help("narrow its range or the values that it meets; products of wide values are the usual cause; all formulas of a spec share these nodes"))
}

/// Whether a condition can be shown to be false for all values of its signals and variables.
pub fn is_impossible(spec: &mut Spec, condition: TermId) -> bool {
    let leaves = largest(&spec.terms, condition, |term| is_signal(&spec.terms, term));
    blasted(spec, &mut Space::new(MAX_NODES), Quantifier::Exists, &[], condition, leaves)
        .is_ok_and(|(_, holds)| !holds.satisfiable())
}

/// The quantified formula as a function of the bits of `leaves`.
fn blasted(
    spec: &mut Spec,
    space: &mut Space,
    quantifier: Quantifier,
    variables: &[VariableId],
    body: TermId,
    leaves: Vec<TermId>,
) -> Fitting<(Leaves, Bit)> {
    let terms = &mut spec.terms;
    let universal = quantifier == Quantifier::Forall;
    let mut all = leaves.clone();
    let mut in_range = terms.int(true);
    let mut stand_ins = FxHashMap::default();
    for &variable in variables {
        // Its bits can spell more values than its range has, so they are read at their whole type first.
        let range = spec.variables[variable.0].range.clone();
        let whole = VariableId(spec.variables.len());
        let declared =
            twinwatch_lang::Variable { range: range.smallest_type().range(), ..spec.variables[variable.0].clone() };
        let own = terms.variable(variable, range.clone());
        let bits = terms.variable(whole, declared.range.clone());
        spec.variables.push(declared);
        let inside = terms.within(bits, &range);
        in_range = terms.and(in_range, inside);
        all.push(bits);
        stand_ins.insert(bits, own);
    }
    let all = Leaves::interleaved(terms, space, all)?;
    let mut b = Builder::default();
    let mut values = FxHashMap::default();
    let mut words = FxHashMap::default();
    for (leaf, word) in all.terms.iter().zip(&all.words) {
        let ty = spec.terms.range(*leaf).smallest_type();
        let (_, bits) = b.register("leaf", ty.width, 0u32, &[]);
        let value = Value { signed: ty.signed, ..b.certain(bits) };
        values.extend([leaf].into_iter().chain(stand_ins.get(leaf)).map(|&term| (term, value)));
        words.insert(bits, word.clone());
    }
    let roots = [in_range, body].map(|term| evaluate(&mut b, &mut spec.terms, &mut values, term).bits);
    let truths = space.evaluate(&b, &roots, words)?;
    let bound = all.words[leaves.len()..].iter().flatten().try_fold(space.constant(true), |cube, bit| cube.and(bit))?;
    let in_range = &truths[0][0];
    let holds = &truths[1][0];
    let result = if universal { in_range.imp(holds)?.forall(&bound)? } else { in_range.and(holds)?.exists(&bound)? };
    space.check()?;
    Ok((all.first(leaves.len()), result))
}
