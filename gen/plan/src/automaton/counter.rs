//! Registers that only count, as an age does. Instances whose registers all count alike need no visit for that.

use twinwatch_lang::{Op, Term, TermId, Terms, VariableId};

use super::compiler::Compiler;
use super::model::{Automaton, Edge};
use crate::logic::simplest_difference;
use crate::rewrite::Rewrite;

/// What an edge adds to a register, within the register's type, provided that `holds` does.
#[derive(Clone, Copy)]
struct Increment {
    amount: TermId,
    holds: TermId,
}

fn is_of_event(terms: &Terms, term: TermId) -> bool {
    terms.facts(term).variables.is_empty()
}

/// `value` as `register` plus an amount that depends on the event alone.
fn increment(terms: &mut Terms, register: TermId, value: TermId) -> Option<Increment> {
    let Term { op, args } = terms[value].clone();
    let (condition, cases) = match op {
        Op::Wrap(ty) if ty == terms.range(register).smallest_type() => return increment(terms, register, args[0]),
        Op::If => (args[0], [args[1], args[2]]),
        Op::Min => (terms.make(Op::Less, &args), [args[0], args[1]]),
        Op::Max => (terms.make(Op::Less, &args), [args[1], args[0]]),
        _ => {
            let amount = simplest_difference(terms, value, register);
            return is_of_event(terms, amount).then(|| Increment { amount, holds: terms.int(true) });
        }
    };
    let cases = cases.map(|case| increment(terms, register, case));
    if let ([Some(then), Some(otherwise)], true) = (cases, is_of_event(terms, condition)) {
        let amount = terms.make(Op::If, &[condition, then.amount, otherwise.amount]);
        return Some(Increment { amount, holds: terms.choose(condition, then.holds, otherwise.holds) });
    }
    let conditions = [condition, terms.not(condition)];
    let cases = cases.into_iter().zip(conditions).filter_map(|(case, condition)| Some((case?, condition)));
    let (case, condition) = cases.min_by_key(|(case, _)| terms.truth(case.amount) == Some(false))?;
    Some(Increment { holds: terms.and(condition, case.holds), ..case })
}

/// What an edge of the state `from` adds to each data register, and when, if it does nothing else.
fn increments(
    compiler: &mut Compiler,
    automaton: &Automaton,
    from: usize,
    edge: &Edge,
) -> Option<(Vec<TermId>, TermId)> {
    let state = &automaton.states[from];
    let terms = &mut compiler.spec.terms;
    let mut uncounted = edge.clone();
    let mut all = (Vec::new(), terms.int(true));
    for register in state.data().filter(|_| edge.to == Some(from)) {
        let variable: VariableId = state.registers[register];
        uncounted.values[register] = terms.variable(variable, compiler.spec.variables[variable.0].range.clone());
        let Increment { amount, holds } = increment(terms, uncounted.values[register], edge.values[register])?;
        all.0.push(amount);
        all.1 = terms.and(all.1, holds);
    }
    automaton.stays(from, &uncounted, terms).then_some(all)
}

/// How the instances of a state count.
pub struct Counting {
    /// Each register that counts, with what this event adds to it.
    pub counters: Vec<(usize, TermId)>,
    /// For each edge, when it does no more than that.
    pub calm: Vec<TermId>,
}

/// `None` if no register of the state counts.
pub fn counting(compiler: &mut Compiler, automaton: &Automaton, index: usize) -> Option<Counting> {
    let state = &automaton.states[index];
    let edges: Vec<_> = state.edges.iter().map(|edge| increments(compiler, automaton, index, edge)).collect();
    let terms = &mut compiler.spec.terms;
    let zero = terms.int(0);
    let mut amounts = vec![zero; state.data().count()];
    for (edge, (own, _)) in state.edges.iter().zip(&edges).filter_map(|(edge, own)| Some((edge, own.as_ref()?))) {
        if own.iter().any(|&amount| amount != zero) {
            let can_be_taken = compiler.logic.for_some_values(terms, &edge.guard);
            let can_be_taken = compiler.logic.term(terms, &can_be_taken);
            for (amount, &own) in amounts.iter_mut().zip(own).filter(|(amount, own)| amount != own) {
                let is_certain = terms.truth(can_be_taken) == Some(true);
                *amount = if is_certain { own } else { terms.make(Op::If, &[can_be_taken, own, *amount]) };
            }
        }
    }
    let calm = |edge: Option<(Vec<TermId>, TermId)>| {
        let Some((own, holds)) = edge else { return zero };
        let differing = own.iter().zip(&amounts).filter(|(own, amount)| own != amount);
        let same: Vec<TermId> = differing.map(|(&own, &amount)| terms.make(Op::Equal, &[own, amount])).collect();
        terms.all(same.into_iter().chain([holds]))
    };
    let calm = edges.into_iter().map(calm).collect();
    let counters: Vec<(usize, TermId)> = state.data().zip(amounts).filter(|&(_, amount)| amount != zero).collect();
    (!counters.is_empty()).then_some(Counting { counters, calm })
}
