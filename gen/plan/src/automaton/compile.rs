//! One automaton for a formula: its own or that of its negation, whichever is cheaper to keep.

use rustc_hash::FxHashSet;
use twinwatch_lang::{Op, TermId};

use super::compiler::Compiler;
use super::deterministic::{FEW_STATES, determinised};
use super::guess::{guesses_of, pinned};
use super::keeping::choose_keeping;
use super::layout::Layout;
use super::minimise::{harmful_states, immortal_states, minimised, without_harmless_states};
use super::model::{Automaton, Edge, Keeping, Label, State};
use super::narrow::without_narrow_registers;
use super::network::{Network, Part, Prospect};
use super::obligation::Goal;
use super::place::lay_out;
use super::progress::{Progress, has_few_values};
use super::refusal::Refusal;
use super::slice::slice_by_key;
use crate::limits::{DEFAULT_OBLIGATIONS, MAX_DELAY, MAX_STATES};
use crate::logic::{Bdd, bdd};

/// Both readings of a formula are tried with this many states before either is given the whole budget.
const SMALL_BUDGET: usize = 64;
const BUDGET_TO_RUN: usize = 600;
/// A reading whose values have piled up gets only one of so many parts of the fuel.
const PARTS_FOR_PILING: usize = 4;
/// The fuel for an edge, in making an automaton minimal and in choosing its stores.
const STEPS_PER_EDGE: usize = 500;
/// What a store counts as, in bits of registers.
const TABLE_COST: u64 = 1 << 22;
const POOL_COST: u64 = 1 << 24;

/// An automaton with its cost in bits, and where its instances are kept.
type Kept = (u64, Automaton, Layout);

/// A minimal automaton, and whether it has an obligation that can be put off for ever.
type Built = Result<(Automaton, bool), Refusal>;

pub fn finished(
    compiler: &mut Compiler,
    automaton: &Automaton,
    layout: Layout,
    negation_of: Option<Label>,
    [can_fail, can_hold, is_valid]: [bool; 3],
) -> Part {
    let prospects = harmful_states(automaton).into_iter().zip(immortal_states(automaton));
    let prospects = prospects.map(|(is_harmful, is_immortal)| Prospect { is_harmful, is_immortal }).collect();
    Part {
        automaton: automaton.in_terms(compiler.logic, &mut compiler.spec.terms),
        layout,
        inverted: negation_of.is_some(),
        negation_of,
        can_fail,
        can_hold,
        is_valid,
        prospects,
    }
}

/// One automaton for the conjunction of `goals`. Where registers cannot hold its frozen values, states may.
pub fn compile_part(compiler: &mut Compiler, goals: &[Goal]) -> Result<Part, Refusal> {
    let held = either_reading(compiler, goals);
    // A tuple of runs has no pool of its own.
    let is_kept = |part: &Part| compiler.is_stream() || !part.automaton.states.iter().any(State::is_pooled);
    let terms = &compiler.spec.terms;
    let is_fixable = |term: TermId| matches!(terms[term].op, Op::Freeze(it) if has_few_values(compiler.spec, it));
    if held.as_ref().is_ok_and(is_kept) || !terms.under_all(goals.iter().map(|it| it.term)).into_iter().any(is_fixable)
    {
        return held;
    }
    compiler.fixes_frozen = true;
    let fixed = either_reading(compiler, goals);
    compiler.fixes_frozen = false;
    fixed.or(held)
}

/// The cheaper of a formula's own automaton and that of its negation.
fn either_reading(compiler: &mut Compiler, goals: &[Goal]) -> Result<Part, Refusal> {
    let opposites: Vec<Goal> = goals.iter().map(|goal| goal.opposite()).collect();
    let mut refusal = Refusal::Budget;
    let mut have_piled = [false; 2];
    for budget in [SMALL_BUDGET, MAX_STATES] {
        let [(direct, kept), (inverse, kept_inverse)] =
            [(goals, false), (&opposites, true)].map(|(goals, inverted)| {
                let has_piled = &mut have_piled[usize::from(inverted)];
                compiler.allow(budget);
                if *has_piled {
                    compiler.fuel.ration(PARTS_FOR_PILING);
                }
                let (built, kept) = reading(compiler, goals, inverted, budget);
                *has_piled |= matches!(kept, Err(Refusal::Piling));
                (
                    built,
                    kept.map_err(
                        |refusal| if *has_piled && refusal == Refusal::Budget { Refusal::Unbounded } else { refusal },
                    ),
                )
            });
        let can_reach = |own: &Built, other: &Built| match (own, other) {
            (Ok((own, _)), _) => own.has_bad_edge(),
            (_, other) => other.as_ref().is_ok_and(|(other, _)| !compiler.is_stream() || !immortal_states(other)[0]),
        };
        let can_fail = can_reach(&direct, &inverse);
        let can_hold = can_reach(&inverse, &direct);
        let abilities = [can_fail, can_hold, !can_fail && matches!(direct, Ok((_, false)))];
        let ((_, automaton, layout), inverted) = match (kept, kept_inverse) {
            (Ok(own), Ok(other)) if other.0 + 1 < own.0 => (other, true),
            (Ok(own), _) => (own, false),
            (_, Ok(other)) => (other, true),
            (Err(own), Err(other)) => {
                let telling = |refusal: &Refusal| {
                    let vague = [Refusal::Piling, Refusal::Budget, Refusal::Unbounded];
                    vague.iter().position(|vague| vague == refusal).unwrap_or(vague.len())
                };
                refusal = [refusal, other, own].into_iter().max_by_key(telling).unwrap_or(own);
                if ![own, other].iter().any(|it| matches!(it, Refusal::Budget | Refusal::Piling)) {
                    break;
                }
                continue;
            }
        };
        let negation_of = inverted.then(|| Label(compiler.show(goals[0])));
        return Ok(finished(compiler, &automaton, layout, negation_of, abilities));
    }
    Err(refusal)
}

/// The automaton for the conjunction of `goals`, or if `inverted` for their disjunction, and the cheapest way to keep it.
fn reading(compiler: &mut Compiler, goals: &[Goal], inverted: bool, budget: usize) -> (Built, Result<Kept, Refusal>) {
    let mut unrolled = FxHashSet::default();
    let mut best: Option<(Built, Result<Kept, Refusal>)> = None;
    loop {
        let built = minimal_automaton(compiler, goals, !inverted, budget, &mut unrolled);
        let trimmed = built.clone().map(|(automaton, _)| {
            if inverted || compiler.wants_truth { automaton } else { without_harmless_states(automaton) }
        });
        let kept = trimmed.and_then(|automaton| choose_stores(compiler, automaton));
        // With a bound no longer than the pool, a register for each age costs no more and is never full.
        let short: Vec<TermId> = match &kept {
            Err(Refusal::Unroll(operator)) => vec![*operator],
            Ok((_, automaton, _)) if best.is_none() && !compiler.pools_only => {
                let timers = automaton.states.iter().filter(|state| state.is_stored()).flat_map(|state| &state.timers);
                timers
                    .filter(|timer| timer.limit <= compiler.capacity.unwrap_or(DEFAULT_OBLIGATIONS))
                    .map(|timer| timer.operator)
                    .collect()
            }
            _ => Vec::new(),
        };
        let is_final = short.into_iter().filter(|&operator| unrolled.insert(operator)).count() == 0;
        best = match (best, kept) {
            (Some((_, Ok((cost, ..)))), Ok(kept)) if kept.0 < cost && kept.0 < TABLE_COST => Some((built, Ok(kept))),
            (None, kept) if is_final || kept.is_ok() => Some((built, kept)),
            (best, _) => best,
        };
        if let Some(best) = best.take_if(|_| is_final) {
            return best;
        }
    }
}

/// Decides where the instances of an automaton are kept, if they can be at all.
pub fn choose_stores(compiler: &mut Compiler, mut automaton: Automaton) -> Result<Kept, Refusal> {
    compiler.fuel.burn(STEPS_PER_EDGE * automaton.edges().count())?;
    choose_keeping(compiler, &mut automaton).map_err(Refusal::Unroll)?;
    let guesses = automaton.edges().any(|(from, edge)| !guesses_of(compiler, &automaton.states[from], edge).is_empty());
    if compiler.is_stream() && (guesses || automaton.states.iter().any(State::is_stored)) {
        compiler.allowance = compiler.allowance.max(MAX_STATES);
        automaton = slice_by_key(compiler, &automaton).or_else(|refusal| {
            let mut plain = without_narrow_registers(compiler, &automaton).map_err(|_| refusal)?;
            choose_keeping(compiler, &mut plain).map_err(Refusal::Unroll)?;
            slice_by_key(compiler, &plain).map_err(|_| refusal)
        })?;
    }
    let layout = if compiler.is_stream() { lay_out(compiler, &automaton)? } else { Layout::default() };
    let mut cost =
        layout.slices.as_ref().map_or(0, |slices| if slices.table.is_some() { TABLE_COST } else { POOL_COST });
    for State { registers, timers, keeping, .. } in &automaton.states {
        let bits: u32 =
            registers.iter().map(|register| compiler.spec.variables[register.0].range.smallest_type().width).sum();
        cost += match keeping {
            Keeping::Line(_) if timers[0].limit > MAX_DELAY => return Err(Refusal::Delay(timers[0].limit)),
            Keeping::Line(_) => timers[0].limit,
            Keeping::Many => POOL_COST + u64::from(bits),
            _ => 1 + u64::from(bits),
        };
    }
    Ok((cost, automaton, layout))
}

/// A minimal automaton in which timers alone need no pool. The operators that would are added to `unrolled`.
fn minimal_automaton(
    compiler: &mut Compiler,
    goals: &[Goal],
    conjunction: bool,
    budget: usize,
    unrolled: &mut FxHashSet<TermId>,
) -> Built {
    loop {
        let mut progress = Progress::new(compiler, unrolled);
        let built = progress.automaton(goals, conjunction, budget);
        let has_liveness = progress.has_liveness;
        let built = built.and_then(|it| Ok(compiler.fuel.burn(STEPS_PER_EDGE * it.edges().count()).map(|()| it)?));
        let kept = built.and_then(|automaton| pinned(compiler, automaton)).map(minimised).and_then(|mut automaton| {
            choose_keeping(compiler, &mut automaton).map_err(Refusal::Unroll)?;
            Ok((automaton, has_liveness))
        });
        match kept {
            Err(Refusal::Unroll(operator)) if unrolled.insert(operator) => {}
            done => return done,
        }
    }
}

/// Whether gates would join more than one temporal part.
fn has_several_parts(compiler: &Compiler, goal: Goal) -> bool {
    [true, false].into_iter().any(|conjunction| {
        let operands = goal.operands(&compiler.spec.terms, conjunction);
        let temporal: Vec<&Goal> =
            operands.iter().filter(|operand| compiler.spec.terms.facts(operand.term).future).collect();
        operands.len() > 1
            && (temporal.len() > 1 || temporal.iter().any(|&&operand| has_several_parts(compiler, operand)))
    })
}

pub fn compile_network(compiler: &mut Compiler, goal: Goal) -> Result<Network, Refusal> {
    if !has_several_parts(compiler, goal) {
        return Ok(Network::Part(compile_part(compiler, &[goal])?.into()));
    }
    let conjunction = goal.operands(&compiler.spec.terms, true).len() > 1;
    let inputs =
        goal.operands(&compiler.spec.terms, conjunction).into_iter().map(|operand| compile_network(compiler, operand));
    Ok(Network::gate(conjunction, inputs.collect::<Result<_, _>>()?))
}

/// The deterministic automaton for the conjunction of `goals`, if it is small and needs no registers.
pub fn compile_deterministic(compiler: &mut Compiler, goals: &[Goal]) -> Option<Automaton> {
    without_debts(unrolled(compiler, goals, SMALL_BUDGET)?, FEW_STATES)
}

/// Likewise, for an automaton that is only run and never reasoned about, and so may be larger. With it comes one that
/// goes bad where `cut` holds while `goals` owe anything, if that can happen.
pub fn compile_deterministic_to_run(
    compiler: &mut Compiler,
    goals: &[Goal],
    cut: Option<TermId>,
) -> Option<(Automaton, Option<Automaton>)> {
    let automaton = unrolled(compiler, goals, BUDGET_TO_RUN)?;
    let bad = without_debts(automaton.clone(), BUDGET_TO_RUN)?;
    let Some(cut) = cut else { return Some((bad, None)) };
    let cut_short = cut_short(automaton, &compiler.bdd(cut).ok()?)?;
    Some((bad, Some(cut_short).filter(Automaton::has_bad_edge)))
}

fn without_debts(mut automaton: Automaton, most_states: usize) -> Option<Automaton> {
    automaton.states.iter_mut().for_each(|state| state.unmet = false);
    determinised(&without_harmless_states(automaton), most_states)
}

/// A small deterministic automaton with states that say whether anything is owed in them.
pub fn compile_deterministic_with_debts(compiler: &mut Compiler, goals: &[Goal]) -> Option<Automaton> {
    determinised(&without_harmless_states(unrolled(compiler, goals, SMALL_BUDGET)?), FEW_STATES)
}

/// The automaton to run that goes bad where `cut` holds while this one owes anything, and nowhere else.
fn cut_short(automaton: Automaton, cut: &Bdd) -> Option<Automaton> {
    let mut automaton = determinised(&without_harmless_states(automaton), BUDGET_TO_RUN)?;
    let owes: Vec<bool> = automaton.states.iter().map(|state| state.unmet).collect();
    for state in &mut automaton.states {
        state.edges.retain(|edge| edge.to.is_some());
        let owing = state.edges.iter().filter(|edge| edge.to.is_some_and(|to| owes[to]));
        let is_cut_short = bdd::any(owing.map(|edge| &edge.guard)).ok()?.and(cut);
        state.edges.push(Edge::new(is_cut_short, None, Vec::new()));
        state.edges.retain(|edge| !edge.guard.is_false());
    }
    without_debts(automaton, BUDGET_TO_RUN)
}

/// An automaton without timers.
fn unrolled(compiler: &mut Compiler, goals: &[Goal], budget: usize) -> Option<Automaton> {
    let mut operators = goals.iter().flat_map(|goal| compiler.spec.terms.under(goal.term)).collect();
    compiler.allow(budget);
    let (automaton, _) = minimal_automaton(compiler, goals, true, budget, &mut operators).ok()?;
    Some(automaton)
}
