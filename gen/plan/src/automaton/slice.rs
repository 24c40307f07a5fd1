//! Slicing. Where a state has many instances, one of its registers becomes the *key*, and each value of the key gets a
//! slice: a copy of those states in which each has one instance again. All values that no event has told apart share
//! one default slice, which is how a guess is kept.

use std::collections::BTreeMap;

use twinwatch_lang::{Op, Range, TermId, Terms, VariableId};

use super::compiler::Compiler;
use super::guess::{guessed_registers, refreshed, separated, substituted};
use super::keeping::{choose_keeping, choose_keeping_around};
use super::model::{Automaton, Edge, Keeping, Order, State};
use super::refusal::Refusal;
use crate::logic::{Bdd, Logic, bdd, points};
use crate::rewrite::Rewrite;

/// How many choices of keys are tried.
const MOST_CHOICES: usize = 3;

/// Whether an edge leads from one instance among many to a place that cannot tell which one it came from.
fn is_ambiguous(automaton: &Automaton, from: usize, edge: &Edge, logic: &Logic, terms: &Terms) -> bool {
    let (source, Some(target)) = (&automaton.states[from], edge.to.map(|to| &automaton.states[to])) else {
        return false;
    };
    let reads_source = |term: TermId| !terms.facts(term).variables.is_empty();
    let mut asked = edge.spread.iter().flat_map(|spread| logic.support(spread)).map(|index| &logic.dimensions[index]);
    let asks_source =
        asked.any(|dimension| source.registers.iter().any(|&register| dimension.mentions(terms, register)));
    let is_unique = edge.spread.is_none() && (target.key.is_some() || target.keeping == Keeping::One);
    source.is_stored() && (asks_source || !is_unique && edge.values.iter().copied().any(reads_source))
}

/// Gives each state with many instances a key. `choice` picks among the registers where no earlier state does.
fn choose_keys(
    compiler: &mut Compiler,
    automaton: &Automaton,
    mut keys: Vec<Option<usize>>,
    choice: usize,
) -> Vec<Option<usize>> {
    for (index, state) in automaton.states.iter().enumerate() {
        if keys[index].is_none() && state.keeping == Keeping::Many {
            // A register in which one value dominates another is better left to a pool.
            let mut candidates: Vec<usize> =
                state.data().filter(|&register| state.orders[register] == Order::Neither).collect();
            candidates.sort_by_cached_key(|&register| {
                let points = |edge: &Edge| {
                    points(compiler.logic, &mut compiler.spec.terms, &edge.guard, state.registers[register]).len()
                };
                state.edges.iter().map(points).sum::<usize>() == 0
            });
            keys[index] = candidates.get(choice).or(candidates.first()).copied();
        }
        let Some(key) = keys[index].map(|register| Op::Variable(state.registers[register])) else { continue };
        for (to, edge) in state.edges.iter().filter_map(|edge| Some((edge.to?, edge))) {
            let copy = edge.values.iter().position(|&value| compiler.spec.terms[value].op == key);
            keys[to] = keys[to].or(copy.filter(|_| automaton.states[to].keeping == Keeping::Many));
        }
    }
    keys
}

/// A guard as cases, each a condition without `guess` and one on it that does not mention `held`.
fn guard_cases(
    compiler: &mut Compiler,
    guard: &Bdd,
    guess: VariableId,
    held: &[VariableId],
) -> Result<Vec<(Bdd, Bdd)>, Refusal> {
    let terms = &compiler.spec.terms;
    let mut cases = BTreeMap::new();
    let mut open = vec![(guard.clone(), bdd::constant(true))];
    while let Some((rest, spread)) = open.pop() {
        let mut dimensions = compiler.logic.support(&rest).into_iter().map(|index| &compiler.logic.dimensions[index]);
        match dimensions.find(|dimension| dimension.mentions(terms, guess)) {
            Some(dimension) if held.iter().any(|&variable| dimension.mentions(terms, variable)) => {
                return Err(Refusal::Guesses);
            }
            Some(dimension) => {
                open.extend((0..dimension.regions()).map(|region| dimension.within(region)).map(|within| {
                    (
                        compiler.logic.exists(&rest.and(&within), |other| std::ptr::eq(other, dimension)),
                        spread.and(&within),
                    )
                }))
            }
            None if rest.is_false() => {}
            None => {
                let (_, any) = cases.entry(rest.to_bytes()).or_insert((rest, bdd::constant(false)));
                *any = any.or(&spread);
            }
        }
        compiler.allowance = compiler.allowance.checked_sub(1).ok_or(Refusal::Budget)?;
    }
    Ok(cases.into_values().collect())
}

/// An edge of a state whose register `own` is its key, into one whose register `theirs` is.
fn sliced_edge(
    compiler: &mut Compiler,
    state: &State,
    edge: &Edge,
    [own, theirs]: [Option<usize>; 2],
    (key, read): (VariableId, TermId),
) -> Result<Vec<Edge>, Refusal> {
    let own = own.map(|register| state.registers[register]);
    let mut values = edge.values.clone();
    let new_key = theirs.map(|register| values.remove(register));
    let cases = match new_key.map(|value| (value, compiler.spec.terms[value].op.clone())) {
        None => vec![(edge.guard.clone(), None)],
        Some((_, Op::Variable(variable))) if Some(variable) == own => vec![(edge.guard.clone(), None)],
        Some((_, Op::Variable(guess))) if !state.registers.contains(&guess) => {
            if compiler.spec.variables[guess.0].range != compiler.spec.variables[key.0].range {
                return Err(Refusal::Guesses);
            }
            let spread = |compiler: &mut Compiler, (guard, spread): (Bdd, Bdd)| {
                Ok((guard, Some(substituted(compiler, &spread, guess, read)?)))
            };
            let cases = match own.is_some() || state.is_stored() {
                true => guard_cases(compiler, &edge.guard, guess, own.as_slice())?,
                false => vec![(
                    compiler.logic.exists(&edge.guard, |dimension| dimension.mentions(&compiler.spec.terms, guess)),
                    edge.guard.clone(),
                )],
            };
            cases.into_iter().map(|case| spread(compiler, case)).collect::<Result<_, Refusal>>()?
        }
        Some((value, _)) if own.is_some_and(|own| compiler.spec.terms.mentions(value, own)) => {
            return Err(Refusal::Guesses);
        }
        Some((value, _)) => {
            let equal = compiler.spec.terms.make(Op::Equal, &[read, value]);
            vec![(edge.guard.clone(), Some(compiler.bdd(equal)?))]
        }
    };
    let Some(own) = own else {
        return Ok(cases
            .into_iter()
            .map(|(guard, spread)| Edge { guard, to: edge.to, values: values.clone(), spread })
            .collect());
    };
    values.iter_mut().for_each(|value| *value = compiler.spec.terms.with_value(*value, own, read));
    cases
        .into_iter()
        .map(|(guard, spread)| {
            Ok(Edge { guard: substituted(compiler, &guard, own, read)?, to: edge.to, values: values.clone(), spread })
        })
        .collect()
}

/// The automaton with the registers that `keys` names replaced by one key.
fn with_keys(compiler: &mut Compiler, automaton: &Automaton, keys: &[Option<usize>]) -> Result<Automaton, Refusal> {
    let registers = automaton
        .states
        .iter()
        .zip(keys)
        .filter_map(|(state, key)| Some(&compiler.spec.variables[state.registers[(*key)?].0]));
    let Some((name, range)) = registers
        .map(|it| (it.name.clone(), it.range.clone()))
        .reduce(|(name, all), (_, one): (String, Range)| (name, all.union(&one)))
    else {
        return Ok(automaton.clone());
    };
    let key = compiler.register(usize::MAX, &name, &range);
    let mut sliced = automaton.clone();
    for (index, (state, new)) in automaton.states.iter().zip(&mut sliced.states).enumerate() {
        let edges = state
            .edges
            .iter()
            .map(|edge| sliced_edge(compiler, state, edge, [keys[index], edge.to.and_then(|to| keys[to])], key));
        new.edges = edges.collect::<Result<Vec<Vec<Edge>>, Refusal>>()?.concat();
        if let Some(register) = keys[index] {
            new.remove(register);
            new.key = Some(key.0);
        }
    }
    let sliced = refreshed(compiler, sliced)?;
    with_keeping(compiler, sliced, &[])
}

/// Decides again how each state is kept. A slice has room for one instance of each.
fn with_keeping(compiler: &Compiler, mut sliced: Automaton, pooled: &[usize]) -> Result<Automaton, Refusal> {
    choose_keeping_around(compiler, &mut sliced, pooled).map_err(Refusal::Unroll)?;
    let is_crowded = |state: &State| state.key.is_some() && state.keeping == Keeping::Many;
    if sliced.states.iter().any(is_crowded) { Err(Refusal::Guesses) } else { Ok(sliced) }
}

/// An automaton with a slice for each key if that holds everything, and else with slices for its guesses alone.
pub fn slice_by_key(compiler: &mut Compiler, automaton: &Automaton) -> Result<Automaton, Refusal> {
    if let Some(guessed) = guessed_registers(compiler, automaton) {
        for choice in (0..MOST_CHOICES).filter(|_| !compiler.pools_only).collect::<Vec<usize>>() {
            let keys = choose_keys(compiler, automaton, guessed.clone(), choice);
            let Ok(sliced) = with_keys(compiler, automaton, &keys) else { continue };
            let is_plain = sliced.states.iter().all(|state| state.keeping != Keeping::Many);
            if is_plain
                && !sliced
                    .edges()
                    .any(|(from, edge)| is_ambiguous(&sliced, from, edge, compiler.logic, &compiler.spec.terms))
            {
                return Ok(sliced);
            }
        }
    }
    let (mut copies, guessed) = separated(compiler, automaton)?;
    choose_keeping(compiler, &mut copies).map_err(Refusal::Unroll)?;
    let mut sliced = with_keys(compiler, &copies, &guessed)?;
    let mut pooled = Vec::new();
    loop {
        // A guess leaves its slice at one point, and its other registers are those of the default slice. So only pooled
        // instances can be confused, and what they lead to is pooled too.
        let ambiguous = sliced
            .edges()
            .filter(|&(from, edge)| is_ambiguous(&sliced, from, edge, compiler.logic, &compiler.spec.terms));
        let is_open = |&(from, edge): &(usize, &Edge)| {
            edge.spread.is_some()
                || sliced.states[from].key.is_none() && edge.to.is_some_and(|to| !sliced.states[to].is_stored())
        };
        let targets = ambiguous.filter(is_open).map(|(_, edge)| edge.to.filter(|_| edge.spread.is_none()));
        let targets: Vec<usize> = targets.collect::<Option<_>>().ok_or(Refusal::Guesses)?;
        if targets.is_empty() {
            return Ok(sliced);
        }
        pooled.extend(targets);
        sliced = with_keeping(compiler, sliced, &pooled)?;
    }
}
