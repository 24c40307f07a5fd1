//! One automaton for a formula: its own or that of its negation, whichever is cheaper to keep.

use rustc_hash::FxHashSet;

use super::progress::Progress;
use super::*;
use crate::lower::MAX_DELAY;

/// Both readings of a formula are tried with this many states before either is given the whole budget.
const SMALL_BUDGET: usize = 64;
/// How many clauses may be made for each state of the budget, over all the tries at one automaton.
const CLAUSES_PER_STATE: usize = 100;
/// What a store counts as, in bits of registers.
const TABLE_COST: u64 = 1 << 22;
const POOL_COST: u64 = 1 << 24;

#[derive(Clone, PartialEq)]
pub struct Part {
    pub automaton: Automaton<TermId>,
    pub layout: Layout,
    /// The automaton is that of the negation, so its bad end makes the part true.
    pub inverted: bool,
    pub can_fail: bool,
    pub can_hold: bool,
    /// The part is true of every stream.
    pub is_valid: bool,
    /// For each state: whether it can still reach the bad end, and whether it can never be over.
    pub prospects: Vec<(bool, bool)>,
}

/// An automaton with its cost in bits, and where its instances are kept.
type Kept = (u64, Automaton, Layout);

/// A minimal automaton, and whether it has an obligation that can be put off for ever.
type Built = Result<(Automaton, bool), Refusal>;

impl Compiler<'_> {
    pub(super) fn allow(&mut self, states: usize) {
        self.allowance = states * CLAUSES_PER_STATE;
    }

    pub(super) fn finished(
        &mut self,
        automaton: &Automaton,
        layout: Layout,
        inverted: bool,
        [can_fail, can_hold, is_valid]: [bool; 3],
    ) -> Part {
        let prospects = automaton.harmful_states().into_iter().zip(automaton.immortal_states()).collect();
        Part {
            automaton: automaton.in_terms(self.logic, &mut self.spec.terms),
            layout,
            inverted,
            can_fail,
            can_hold,
            is_valid,
            prospects,
        }
    }

    /// One automaton for the conjunction of `goals`.
    pub fn part(&mut self, goals: &[Goal]) -> Result<Part, Refusal> {
        let opposites: Vec<Goal> = goals.iter().map(|goal| goal.opposite()).collect();
        let mut refusal = Refusal::Budget;
        for budget in [SMALL_BUDGET, MAX_STATES] {
            let [(direct, kept), (inverse, kept_inverse)] =
                [(goals, false), (&opposites, true)].map(|(goals, inverted)| self.reading(goals, inverted, budget));
            let can_reach = |own: &Built, other: &Built| match (own, other) {
                (Ok((own, _)), _) => own.has_bad_edge(),
                (_, other) => other.as_ref().is_ok_and(|(other, _)| !self.is_stream() || !other.immortal_states()[0]),
            };
            let (can_fail, can_hold) = (can_reach(&direct, &inverse), can_reach(&inverse, &direct));
            let abilities = [can_fail, can_hold, !can_fail && matches!(direct, Ok((_, false)))];
            let ((_, automaton, layout), inverted) = match (kept, kept_inverse) {
                (Ok(own), Ok(other)) if other.0 + 1 < own.0 => (other, true),
                (Ok(own), _) => (own, false),
                (_, Ok(other)) => (other, true),
                (Err(own), Err(other)) => {
                    let telling = |refusal: &Refusal| {
                        [Refusal::Budget, Refusal::Unbounded].iter().position(|vague| vague == refusal).unwrap_or(2)
                    };
                    refusal = [refusal, other, own].into_iter().max_by_key(telling).unwrap_or(own);
                    if ![own, other].contains(&Refusal::Budget) {
                        break;
                    }
                    continue;
                }
            };
            return Ok(self.finished(&automaton, layout, inverted, abilities));
        }
        Err(refusal)
    }

    /// The automaton for the conjunction of `goals`, or if `inverted` for their disjunction, and the cheapest way to keep it.
    fn reading(&mut self, goals: &[Goal], inverted: bool, budget: usize) -> (Built, Result<Kept, Refusal>) {
        let mut unrolled = FxHashSet::default();
        let mut best: Option<(Built, Result<Kept, Refusal>)> = None;
        self.allow(budget);
        loop {
            let built = self.automaton(goals, !inverted, budget, &mut unrolled);
            let trimmed = built.clone().map(|(automaton, _)| {
                if inverted || self.wants_truth { automaton } else { automaton.without_harmless_states() }
            });
            let kept = trimmed.and_then(|automaton| self.kept(automaton));
            // With a bound no longer than the pool, a register for each age costs no more and is never full.
            let short: Vec<TermId> = match &kept {
                Err(Refusal::Unroll(operator)) => vec![*operator],
                Ok((_, automaton, _)) if best.is_none() && !self.pools_only => {
                    let timers =
                        automaton.states.iter().filter(|state| state.is_stored()).flat_map(|state| &state.timers);
                    timers
                        .filter(|timer| timer.limit <= self.capacity.unwrap_or(DEFAULT_OBLIGATIONS))
                        .map(|timer| timer.operator)
                        .collect()
                }
                _ => Vec::new(),
            };
            let is_final = short.into_iter().filter(|&operator| unrolled.insert(operator)).count() == 0;
            best = match (best, kept) {
                (Some((_, Ok((cost, ..)))), Ok(kept)) if kept.0 < cost && kept.0 < TABLE_COST => {
                    Some((built, Ok(kept)))
                }
                (None, kept) if is_final || kept.is_ok() => Some((built, kept)),
                (best, _) => best,
            };
            if let Some(best) = best.take_if(|_| is_final) {
                return best;
            }
        }
    }

    /// Decides where the instances of an automaton are kept, if they can be at all.
    pub(super) fn kept(&mut self, mut automaton: Automaton) -> Result<Kept, Refusal> {
        automaton.choose_keeping(self.logic, &self.spec.terms).map_err(Refusal::Unroll)?;
        let guesses = automaton.edges().any(|(from, edge)| !self.guesses(&automaton.states[from], edge).is_empty());
        if self.is_stream() && (guesses || automaton.states.iter().any(State::is_stored)) {
            self.allowance = self.allowance.max(MAX_STATES);
            automaton = self.sliced(&automaton).or_else(|refusal| {
                let mut plain = self.without_narrow_registers(&automaton).map_err(|_| refusal)?;
                plain.choose_keeping(self.logic, &self.spec.terms).map_err(Refusal::Unroll)?;
                self.sliced(&plain).map_err(|_| refusal)
            })?;
        }
        let layout = if self.is_stream() { self.layout(&automaton)? } else { Layout::default() };
        let mut cost =
            layout.slices.as_ref().map_or(0, |slices| if slices.table.is_some() { TABLE_COST } else { POOL_COST });
        for State { registers, timers, keeping, .. } in &automaton.states {
            let bits: u32 =
                registers.iter().map(|register| self.spec.variables[register.0].range.smallest_type().width).sum();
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
    fn automaton(
        &mut self,
        goals: &[Goal],
        conjunction: bool,
        budget: usize,
        unrolled: &mut FxHashSet<TermId>,
    ) -> Built {
        loop {
            let mut progress = Progress::new(self, unrolled);
            let (built, has_liveness) = (progress.automaton(goals, conjunction, budget), progress.has_liveness);
            let kept = built.and_then(|automaton| self.pinned(automaton)).map(Automaton::minimised).and_then(
                |mut automaton| {
                    automaton.choose_keeping(self.logic, &self.spec.terms).map_err(Refusal::Unroll)?;
                    Ok((automaton, has_liveness))
                },
            );
            match kept {
                Err(Refusal::Unroll(operator)) if unrolled.insert(operator) => {}
                done => return done,
            }
        }
    }

    /// The deterministic automaton for the conjunction of `goals`, if it is small and needs no registers.
    pub fn deterministic(&mut self, goals: &[Goal]) -> Option<Automaton> {
        let mut unrolled = goals.iter().flat_map(|goal| self.spec.terms.under(goal.term)).collect();
        self.allow(SMALL_BUDGET);
        self.automaton(goals, true, SMALL_BUDGET, &mut unrolled).ok()?.0.without_harmless_states().deterministic()
    }
}
