//! From formulas to an automaton, by asking of each obligation what it needs now and what it leaves for later.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::{FxHashMap, FxHashSet};
use twinwatch_lang::{Op, Quantifier, Range, SMALL_DOMAIN, Spec, Term, TermId, Terms, VariableId};

use super::compiler::Compiler;
use super::model::{Automaton, Edge, State, Timer};
use super::obligation::{Argument, Clause, Goal, Obligation, Owed, Phase, limit};
use super::refusal::Refusal;
use crate::limits::{MAX_REGISTERS, MAX_STATES};
use crate::logic::{Bdd, bdd};
use crate::rewrite::Rewrite;

/// A bound up to this costs no more in states than in a counter.
const SHORT_BOUND: u64 = 3;
const FEW_ALIKE: usize = 2;
const MOST_FIXED_VALUES: u32 = 16;
/// A clause with a register in the place of each value that it holds; the registers; their timers; their values.
type Successor = (Clause, Vec<VariableId>, Vec<Timer>, Vec<TermId>);

type Values = BTreeMap<VariableId, Argument>;

/// Whether a frozen value can be part of the state, if no register will do.
pub fn has_few_values(spec: &Spec, variable: VariableId) -> bool {
    spec.variables[variable.0].range.count() <= MOST_FIXED_VALUES.into()
}

pub struct Progress<'c, 'a> {
    pub compiler: &'c mut Compiler<'a>,
    /// The bounded operators whose ages are states, and not registers.
    pub unrolled: &'c FxHashSet<TermId>,
    /// Whether an obligation that could be put off for ever was met.
    pub has_liveness: bool,
    /// Whether the automaton is that of a formula's negation.
    is_negation: bool,
    expanded: FxHashMap<(Goal, Vec<Argument>), Owed>,
    /// The quantified formulas that have a guess of their own.
    guesses: IndexSet<(Goal, Vec<Argument>)>,
}

impl<'c, 'a> Progress<'c, 'a> {
    pub fn new(compiler: &'c mut Compiler<'a>, unrolled: &'c FxHashSet<TermId>) -> Self {
        Progress {
            compiler,
            unrolled,
            has_liveness: false,
            is_negation: false,
            expanded: FxHashMap::default(),
            guesses: IndexSet::new(),
        }
    }

    fn terms(&mut self) -> &mut Terms {
        &mut self.compiler.spec.terms
    }

    /// The automaton for the conjunction of `goals`, or for their disjunction, with at most `budget` states.
    pub fn automaton(&mut self, goals: &[Goal], conjunction: bool, budget: usize) -> Result<Automaton, Refusal> {
        let mut start: Clause = goals
            .iter()
            .map(|goal| Obligation { goal: goal.bare(self.terms()), arguments: Vec::new(), age: None, remainder: None })
            .collect();
        start.sort();
        let conjoined = conjunction && start.len() > 1;
        self.is_negation = !conjunction;
        let initial = self.state(&start, conjoined, Vec::new(), Vec::new());
        // A conjunction is no clause, so it cannot be met again: it gets a key that no clause has.
        let mut states = IndexMap::from([((start.clone(), conjoined), initial)]);
        let mut done = 0;
        while let Some(((clause, conjoined), _)) = states.get_index(done) {
            let clause = clause.clone();
            let conjoined = *conjoined;
            let mut owed = Owed::now(&bdd::constant(conjoined));
            for obligation in &clause {
                let goal = obligation.goal;
                let terms = &self.compiler.spec.terms;
                let unbounded =
                    matches!(terms[goal.term].op, Op::Always(None) | Op::Eventually(None) | Op::Until | Op::WeakUntil);
                self.has_liveness |= unbounded && goal.is_strong(terms);
                let more = self.resume(obligation)?;
                owed = self.join(owed, more, conjoined)?;
            }
            for (clause, guard) in owed.without_implied(self.compiler.fuel)?.0 {
                let (to, values) = if clause.is_empty() {
                    (None, Vec::new())
                } else {
                    let (clause, registers, timers, values) = self.with_registers(clause, budget)?;
                    let entry = states.entry((clause, false));
                    let index = entry.index();
                    let clause = entry.key().0.clone();
                    entry.or_insert_with(|| self.state(&clause, false, registers, timers));
                    (Some(index), values)
                };
                states[done].edges.push(Edge::new(guard, to, values));
            }
            done += 1;
            if states.len() > budget {
                return Err(Refusal::Budget);
            }
        }
        Ok(Automaton { states: states.into_values().collect() })
    }

    fn state(&mut self, clause: &Clause, conjoined: bool, registers: Vec<VariableId>, timers: Vec<Timer>) -> State {
        let labels: Vec<String> = clause.iter().map(|obligation| self.compiler.describe(obligation)).collect();
        let terms = &self.compiler.spec.terms;
        let is_unmet = |obligation: &Obligation| {
            let holds = obligation.at_the_end(terms, &self.compiler.fixpoints, self.compiler.is_stream());
            holds.map_or(self.is_negation, |holds| !holds)
        };
        let unmet = self.compiler.can_stop()
            && if conjoined { clause.iter().any(is_unmet) } else { clause.iter().all(is_unmet) };
        let spawns = clause.iter().any(|obligation| obligation.spawns(terms));
        State { registers, timers, unmet, spawns, ..State::plain(labels.join("\n"), Vec::new()) }
    }

    fn with_registers(&mut self, mut clause: Clause, budget: usize) -> Result<Successor, Refusal> {
        let mut held: IndexMap<(bool, TermId), (String, Range)> = IndexMap::new();
        let mut timers = Vec::new();
        for obligation in &clause {
            for (variable, argument) in
                self.compiler.needed(obligation.goal.term).into_iter().zip(&obligation.arguments)
            {
                let declared = &self.compiler.spec.variables[variable.0];
                if let Argument::Held(value) = argument {
                    held.entry((false, *value)).or_insert_with(|| (declared.name.clone(), declared.range.clone()));
                }
            }
            if let Some((phase, Argument::Held(age))) = obligation.age {
                let terms = &self.compiler.spec.terms;
                let operator = obligation.goal.term;
                let limit = limit(&terms[operator].op, phase);
                let entry = held.entry((true, age));
                timers.push(Timer {
                    register: entry.index(),
                    kind: obligation.timer_kind(terms, clause.len() == 1),
                    limit,
                    operator,
                });
                let (_, range) = entry.or_insert_with(|| ("age".to_owned(), Range::new(0, 0)));
                *range = range.union(&Range::new(0, limit));
            }
        }
        // Waits for one thing that pile up in a disjunction are cheaper as states than as a counter each.
        let piled = |pair: &&[Obligation]| {
            let is_counted_wait = |one: &Obligation| matches!(one.age, Some((Phase::Waiting, Argument::Held(_))));
            (pair[0].goal, &pair[0].arguments) == (pair[1].goal, &pair[1].arguments) && pair.iter().all(is_counted_wait)
        };
        if let Some(pair) = clause.windows(2).find(piled) {
            return Err(Refusal::Unroll(pair[0].goal.term));
        }
        // One obligation with ever more values is most likely endless, which is not worth finding out at the first try.
        let is_piling = |alike: &[Obligation]| alike.iter().filter(|one| one.age.is_none()).count() > FEW_ALIKE;
        if budget < MAX_STATES && !held.is_empty() && clause.chunk_by(|a, b| a.goal == b.goal).any(is_piling) {
            return Err(Refusal::Piling);
        }
        if held.len() > MAX_REGISTERS {
            let timer = timers.iter().min_by_key(|timer| timer.limit).filter(|_| 2 * timers.len() >= held.len());
            return Err(timer.map_or(Refusal::Unbounded, |timer| Refusal::Unroll(timer.operator)));
        }
        let registers: Vec<(VariableId, TermId)> = held
            .values()
            .enumerate()
            .map(|(index, (name, range))| self.compiler.register(index, name, range))
            .collect();
        for obligation in &mut clause {
            let data = obligation.arguments.iter_mut().map(|argument| (false, argument));
            for (is_timer, argument) in data.chain(obligation.age.as_mut().map(|(_, age)| (true, age))) {
                if let Argument::Held(value) = argument {
                    *value = registers[held.get_index_of(&(is_timer, *value)).expect("it was entered above")].1;
                }
            }
        }
        clause.sort();
        Ok((
            clause,
            registers.iter().map(|&(variable, _)| variable).collect(),
            timers,
            held.keys().map(|&(_, value)| value).collect(),
        ))
    }

    fn join(&mut self, a: Owed, b: Owed, conjunction: bool) -> Result<Owed, Refusal> {
        self.compiler.spend(if conjunction { b.0.len() } else { a.0.len() * b.0.len() })?;
        let fuel = self.compiler.fuel;
        fuel.burn(2 * b.steps_to_copy())?;
        Ok(if conjunction { a.and(b)? } else { a.or(b, self.terms(), fuel)? })
    }

    fn resume(&mut self, obligation: &Obligation) -> Result<Owed, Refusal> {
        let values =
            self.compiler.needed(obligation.goal.term).into_iter().zip(obligation.arguments.iter().copied()).collect();
        match obligation.age {
            Some((phase, age)) => self.bounded(obligation.goal, &values, phase, age.term()),
            None => self.expand(obligation.goal, &values),
        }
    }

    /// A term of the present, as it reads in this goal.
    fn concrete(&mut self, goal: Goal, values: &Values) -> TermId {
        let term = self.compiler.cast(goal);
        self.terms().with_values(term, |variable| values.get(&variable).map(|value| value.term()))
    }

    fn condition(&mut self, goal: Goal, values: &Values) -> Result<Bdd, Refusal> {
        let term = self.concrete(goal, values);
        let holds = self.compiler.bdd(term)?;
        Ok(if goal.negated { holds.not() } else { holds })
    }

    fn arguments(&mut self, goal: Goal, values: &Values) -> Vec<Argument> {
        self.compiler.needed(goal.term).iter().map(|variable| values[variable]).collect()
    }

    fn expand(&mut self, goal: Goal, values: &Values) -> Result<Owed, Refusal> {
        let key = (goal, self.arguments(goal, values));
        if let Some(owed) = self.expanded.get(&key) {
            return Ok(owed.clone());
        }
        self.compiler.spend(1)?;
        let owed = self.unfold(goal, values)?;
        self.expanded.insert(key, owed.clone());
        Ok(owed)
    }

    fn both(&mut self, goals: [Goal; 2], values: &Values, conjunction: bool) -> Result<Owed, Refusal> {
        let first = self.expand(goals[0], values)?;
        let second = self.expand(goals[1], values)?;
        self.join(first, second, conjunction)
    }

    fn unfold(&mut self, goal: Goal, values: &Values) -> Result<Owed, Refusal> {
        if !self.terms().facts(goal.term).future {
            return Ok(Owed::now(&self.condition(goal, values)?));
        }
        let Term { op, args } = self.terms()[goal.term].clone();
        let arg = |index: usize| goal.with(args[index]);
        match op {
            Op::Not => self.expand(arg(0).opposite(), values),
            Op::And | Op::Or => self.both([arg(0), arg(1)], values, (op == Op::And) != goal.negated),
            Op::Implies => self.both([arg(0).opposite(), arg(1)], values, goal.negated),
            Op::Iff => {
                let left = Goal { negated: false, ..arg(0) };
                let forwards = self.both([left.opposite(), arg(1)], values, false)?;
                Ok(forwards.and(self.both([left, arg(1).opposite()], values, false)?)?)
            }
            Op::If => {
                let condition = self.condition(Goal { negated: false, ..arg(0) }, values)?;
                Ok(self
                    .expand(arg(1), values)?
                    .when(&condition)?
                    .and(self.expand(arg(2), values)?.when(&condition.not())?)?)
            }
            Op::Always(None) | Op::Eventually(None) => {
                let now = self.expand(arg(0), values)?;
                let later = self.again(goal, values)?;
                self.join(now, later, (op == Op::Always(None)) != goal.negated)
            }
            Op::Until | Op::WeakUntil => {
                let kept = self.expand(arg(0), values)?;
                let later = self.again(goal, values)?;
                let reached = self.expand(arg(1), values)?;
                let waiting = self.join(kept, later, !goal.negated)?;
                self.join(reached, waiting, goal.negated)
            }
            Op::Next(_) | Op::Always(_) | Op::Eventually(_) => {
                let zero = self.terms().int(0);
                self.bounded(goal, values, Phase::Waiting, zero)
            }
            Op::Freeze(variable) if self.compiler.fixes_frozen && has_few_values(self.compiler.spec, variable) => {
                self.by_cases(variable, [arg(0), arg(1)], values)
            }
            Op::Freeze(variable) => self.binding(goal, goal.term, &[variable], &args, values),
            Op::Fixpoint(fixpoint) => {
                self.has_liveness |= fixpoint.greatest == goal.negated;
                self.binding(goal, goal.term, &fixpoint.parameters, &args, values)
            }
            Op::Recur(number) => {
                let fixpoint = self.compiler.fixpoints[&number];
                let parameters = self.terms()[fixpoint].op.binds().to_vec();
                self.binding(goal, fixpoint, &parameters, &args, values)
            }
            Op::Quantified(quantifier, variable) => {
                self.quantified(arg(0), variable, (quantifier == Quantifier::Forall) != goal.negated, values)
            }
            _ => unreachable!("{op:?} cannot have an operand of the future"),
        }
    }

    /// The body of `binder`, with `variables` set to what `arguments` are now.
    fn binding(
        &mut self,
        goal: Goal,
        binder: TermId,
        variables: &[VariableId],
        arguments: &[TermId],
        values: &Values,
    ) -> Result<Owed, Refusal> {
        let mut inner = values.clone();
        for (&variable, &argument) in variables.iter().zip(arguments) {
            inner.insert(variable, Argument::Held(self.concrete(goal.with(argument), values)));
        }
        let body = *self.terms()[binder].args.last().expect("a binder has a body");
        self.expand(goal.with(body), &inner)
    }

    /// The body of a `freeze`, once for each value that the variable can get.
    fn by_cases(&mut self, variable: VariableId, [frozen, body]: [Goal; 2], values: &Values) -> Result<Owed, Refusal> {
        let frozen = self.concrete(frozen, values);
        let range = self.terms().range(frozen).clone();
        let mut owed = Owed::default();
        let mut inner = values.clone();
        for offset in (0u32..).take_while(|&offset| range.count() > offset.into()) {
            let value = self.terms().int(&range.low + offset);
            inner.insert(variable, Argument::Fixed(value));
            let is_it = self.terms().make(Op::Equal, &[frozen, value]);
            let case = self.expand(body, &inner)?.when(&self.compiler.bdd(is_it)?)?;
            owed = self.join(owed, case, true)?;
        }
        Ok(owed)
    }

    fn quantified(
        &mut self,
        body: Goal,
        variable: VariableId,
        universal: bool,
        values: &Values,
    ) -> Result<Owed, Refusal> {
        let range = self.compiler.spec.variables[variable.0].range.clone();
        let Some(count) = range.count().to_u32().filter(|&count| count <= SMALL_DOMAIN && self.compiler.writes_out)
        else {
            // All the instances of a conjunction go their own ways, but those of a disjunction would have to stay together.
            let name = self.compiler.spec.variables[variable.0].name.clone();
            let mut inner = values.clone();
            let number = self
                .guesses
                .insert_full((
                    body,
                    self.compiler
                        .needed(body.term)
                        .iter()
                        .filter_map(|held| values.get(held).filter(|_| *held != variable))
                        .copied()
                        .collect(),
                ))
                .0;
            inner.insert(variable, Argument::Held(self.compiler.register(usize::MAX - 1 - number, &name, &range).1));
            return if universal { self.expand(body, &inner) } else { Err(Refusal::Unbounded) };
        };
        let mut owed = Owed::now(&bdd::constant(universal));
        let mut inner = values.clone();
        for offset in 0..count {
            inner.insert(variable, Argument::Fixed(self.terms().int(&range.low + offset)));
            let instance = self.expand(body, &inner)?;
            owed = self.join(owed, instance, universal)?;
        }
        Ok(owed)
    }

    /// An unbounded operator, again at the next event.
    fn again(&mut self, goal: Goal, values: &Values) -> Result<Owed, Refusal> {
        let strong = goal.is_strong(self.terms());
        self.later(goal, values, None, None, strong)
    }

    fn later(
        &mut self,
        goal: Goal,
        values: &Values,
        age: Option<(Phase, Argument)>,
        remainder: Option<bool>,
        strong: bool,
    ) -> Result<Owed, Refusal> {
        let goal = goal.bare(self.terms());
        let ends = self.compiler.ends(goal)?;
        let constant = if ends.is_true() { Some(!strong) } else { self.compiler.constant(goal)? };
        if let Some(value) = constant {
            return Ok(Owed::now(&bdd::constant(value)));
        }
        let owed = Owed::later(Obligation { goal, arguments: self.arguments(goal, values), age, remainder });
        Ok(if strong { owed.and(Owed::now(&ends.not()))? } else { owed })
    }

    /// A bounded operator that has spent `age` events in `phase`.
    fn bounded(&mut self, goal: Goal, values: &Values, phase: Phase, age: TermId) -> Result<Owed, Refusal> {
        let Term { op, args } = self.terms()[goal.term].clone();
        let zero = self.terms().int(0);
        let last = self.terms().int(limit(&op, phase));
        let over = self.terms().make(Op::Equal, &[age, last]);
        let over = self.compiler.bdd(over)?;
        let strong = goal.is_strong(self.terms());
        let mut going_on = Owed::default();
        if !over.is_true() {
            let older = self.terms().plus(age, &BigInt::from(1));
            going_on = self.bounded_later(goal, values, phase, older)?.when(&over.not())?;
        }
        match phase {
            Phase::Waiting if over.is_false() => Ok(going_on),
            Phase::Waiting => Ok(going_on.and(self.bounded(goal, values, Phase::Within, zero)?.when(&over)?)?),
            Phase::Within => {
                let rest = if strong { going_on.and(Owed::now(&over.not()))? } else { going_on };
                let now = self.expand(goal.with(args[0]), values)?;
                self.join(now, rest, !strong)
            }
        }
    }

    fn bounded_later(&mut self, goal: Goal, values: &Values, phase: Phase, age: TermId) -> Result<Owed, Refusal> {
        let Term { op, args } = self.terms()[goal.term].clone();
        let last = limit(&op, phase);
        let strong = goal.is_strong(self.terms());
        if self.terms().as_int(age) == Some(&last.into()) {
            let zero = self.terms().int(0);
            return match phase {
                Phase::Waiting => self.bounded_later(goal, values, Phase::Within, zero),
                Phase::Within => {
                    let remainder = (!matches!(op, Op::Next(_))).then_some(!strong);
                    self.later(goal.with(args[0]), values, None, remainder, strong)
                }
            };
        }
        let fixed = last <= SHORT_BOUND || self.unrolled.contains(&goal.term);
        self.later(
            goal,
            values,
            Some((phase, if fixed { Argument::Fixed(age) } else { Argument::Held(age) })),
            None,
            strong,
        )
    }
}
