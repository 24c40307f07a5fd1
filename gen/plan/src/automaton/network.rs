//! A formula as a network: automata joined by three-valued gates, so that independent parts add up and do not multiply.

use rustc_hash::{FxHashMap, FxHashSet};
use twinwatch_lang::{Diagnostic, Op, Range, Span, Spec, Variable};

use super::obligation::{Argument, Obligation, Phase};
use super::progress::Progress;
use super::*;
use crate::logic::TooLarge;
use crate::lower::MAX_DELAY;
use crate::rewrite::Rewrite;

/// Both readings of a formula are tried with this many states before either is given the whole budget.
const SMALL_BUDGET: usize = 64;
/// The most obligations that are unfolded for one property.
const MAX_UNFOLDINGS: u32 = 400_000;

/// Why a formula has no automaton.
pub enum Refusal {
    /// It needs too many states, or too large a BDD.
    Budget,
    /// It needs a delay line of this length.
    Delay(u64),
    /// It needs a disjunction over unboundedly many values.
    Unbounded,
    /// It may have one if this bounded operator is unrolled.
    Unroll(TermId),
}

impl From<TooLarge> for Refusal {
    fn from(_: TooLarge) -> Self {
        Refusal::Budget
    }
}

impl Refusal {
    pub fn at(self, span: Span) -> Diagnostic {
        match self {
            Refusal::Budget | Refusal::Unroll(_) => Diagnostic::error(
                span,
                format!("this formula needs an automaton of more than {MAX_STATES} states, which is the limit"),
            )
            .help("split it into several properties, shorten bounds that are nested, or count with a `reg`"),
            Refusal::Delay(length) => Diagnostic::error(
                span,
                format!("this needs a delay line of {length} events, and the limit is {MAX_DELAY}"),
            ),
            Refusal::Unbounded => {
                Diagnostic::error(span, "no fixed monitor can hold `and` nested with `or` over unboundedly many values")
                    .label("frozen or quantified values pile up inside one obligation")
                    .help("bound the inner operator, as in `eventually[0..=8]`, or quantify over at most 256 values")
            }
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Network {
    Part(Part),
    /// A conjunction if the flag is set, and else a disjunction.
    Gate(bool, Vec<Network>),
}

#[derive(Clone, PartialEq)]
pub struct Part {
    pub automaton: Automaton<TermId>,
    /// The automaton is that of the negation, so its bad end makes the part true.
    pub inverted: bool,
    pub can_fail: bool,
    pub can_hold: bool,
    /// The part is true of every stream.
    pub is_valid: bool,
}

impl Network {
    pub fn parts(&self) -> Vec<&Part> {
        match self {
            Network::Part(part) => vec![part],
            Network::Gate(_, inputs) => inputs.iter().flat_map(Network::parts).collect(),
        }
    }

    /// Whether it can be found to have `value`, or with `of_part` some other quality that behaves like that value.
    fn can(&self, value: bool, of_part: fn(&Part) -> bool) -> bool {
        match self {
            Network::Part(part) => of_part(part),
            Network::Gate(conjunction, inputs) if *conjunction == value => {
                inputs.iter().all(|input| input.can(value, of_part))
            }
            Network::Gate(_, inputs) => inputs.iter().any(|input| input.can(value, of_part)),
        }
    }

    pub fn can_fail(&self) -> bool {
        self.can(false, |part| part.can_fail)
    }

    pub fn can_hold(&self) -> bool {
        self.can(true, |part| part.can_hold)
    }

    pub fn is_valid(&self) -> bool {
        self.can(true, |part| part.is_valid)
    }

    pub fn gate(conjunction: bool, inputs: Vec<Network>) -> Network {
        let mut different = Vec::new();
        for input in inputs {
            if !different.contains(&input) {
                different.push(input);
            }
        }
        if different.len() == 1 { different.remove(0) } else { Network::Gate(conjunction, different) }
    }
}

/// Turns the formula of one property into automata.
pub struct Compiler<'a> {
    pub spec: &'a mut Spec,
    pub logic: &'a mut Logic,
    /// Each way to give roles to the run variables, with the term that says that all its runs end. A stream has none.
    pub casts: Vec<(Vec<usize>, TermId)>,
    /// Whether anybody wants to know that the formula is true.
    pub wants_truth: bool,
    pub(super) fixpoints: FxHashMap<usize, TermId>,
    pub(super) needs: FxHashMap<TermId, Vec<VariableId>>,
    pub(super) constants: FxHashMap<TermId, Option<bool>>,
    registers: FxHashMap<(usize, String, Range), (VariableId, TermId)>,
    unfoldings: u32,
}

impl<'a> Compiler<'a> {
    pub fn new(spec: &'a mut Spec, logic: &'a mut Logic, formula: TermId, casts: Vec<(Vec<usize>, TermId)>) -> Self {
        let (mut fixpoints, mut conditions) = (FxHashMap::default(), vec![formula]);
        for term in spec.terms.under(formula).into_iter().filter(|&term| spec.terms.facts(term).future) {
            let twinwatch_lang::Term { op, args } = &spec.terms[term];
            if let Op::Fixpoint(fixpoint) = op {
                fixpoints.insert(fixpoint.number, term);
            }
            conditions.extend(args.iter().skip(if matches!(op, Op::Recur(_)) {
                args.len()
            } else {
                op.binds().len().min(args.len() - 1)
            }));
        }
        conditions.retain(|&term| !spec.terms.facts(term).future && spec.terms.facts(term).variables.is_empty());
        let (needs, constants, registers) = Default::default();
        let mut compiler =
            Compiler { spec, logic, casts, wants_truth: false, fixpoints, needs, constants, registers, unfoldings: 0 };
        for term in conditions {
            for roles in 0..compiler.casts.len().max(1) {
                let term = compiler.cast(Goal { term, negated: false, roles });
                compiler.logic.announce(&mut compiler.spec.terms, term);
            }
        }
        compiler
    }

    pub(super) fn is_stream(&self) -> bool {
        self.casts.is_empty()
    }

    /// The goal's term with its runs in their roles.
    pub fn cast(&mut self, goal: Goal) -> TermId {
        self.casts.get(goal.roles).map_or(goal.term, |(roles, _)| self.spec.terms.with_roles(goal.term, roles))
    }

    pub(super) fn ends(&mut self, goal: Goal) -> Result<Bdd, TooLarge> {
        self.casts.get(goal.roles).map(|&(_, ends)| ends).map_or(Ok(logic::constant(false)), |ends| self.bdd(ends))
    }

    pub fn bdd(&mut self, condition: TermId) -> Result<Bdd, TooLarge> {
        self.logic.bdd(&mut self.spec.terms, condition)
    }

    pub(super) fn spend(&mut self) -> Result<(), Refusal> {
        self.unfoldings += 1;
        if self.unfoldings > MAX_UNFOLDINGS { Err(Refusal::Budget) } else { Ok(()) }
    }

    /// The variable for the register with this index, name and range in any state, and the term that reads it.
    pub(super) fn register(&mut self, index: usize, name: &str, range: &Range) -> (VariableId, TermId) {
        *self.registers.entry((index, name.to_owned(), range.clone())).or_insert_with(|| {
            let variable = VariableId(self.spec.variables.len());
            self.spec.variables.push(Variable { name: name.to_owned(), range: range.clone(), span: Span::default() });
            (variable, self.spec.terms.leaf(Op::Variable(variable), range.clone(), Span::default()))
        })
    }

    pub(super) fn describe(&mut self, obligation: &Obligation) -> String {
        let term = self.cast(obligation.goal);
        let term = if obligation.goal.negated { self.spec.terms.not(term) } else { term };
        let age = match obligation.age {
            Some((Phase::Waiting, Argument::Fixed(age))) => format!(", waited {}", self.spec.show(age, &[])),
            Some((Phase::Within, Argument::Fixed(age))) => format!(", {} into its bound", self.spec.show(age, &[])),
            Some((Phase::Waiting, _)) => ", waiting".to_owned(),
            Some((Phase::Within, _)) => ", counting".to_owned(),
            None => String::new(),
        };
        self.spec.show(term, &draw::ROLES) + &age
    }

    /// The operands of the conjunction, or the disjunction, that a goal is; the goal itself if it is none.
    pub fn operands(&self, goal: Goal, conjunction: bool) -> Vec<Goal> {
        let terms = &self.spec.terms;
        let goal = goal.bare(terms);
        let (op, args) = (&terms[goal.term].op, &terms[goal.term].args);
        let splits = matches!(op, Op::And | Op::Or | Op::Implies) && ((*op == Op::And) != goal.negated) == conjunction;
        if !(splits && terms.facts(goal.term).future) {
            return vec![goal];
        }
        let first = if *op == Op::Implies { goal.with(args[0]).opposite() } else { goal.with(args[0]) };
        [first, goal.with(args[1])].into_iter().flat_map(|operand| self.operands(operand, conjunction)).collect()
    }

    /// Whether gates would join more than one temporal part.
    fn has_several_parts(&self, goal: Goal) -> bool {
        [true, false].into_iter().any(|conjunction| {
            let operands = self.operands(goal, conjunction);
            let temporal: Vec<&Goal> =
                operands.iter().filter(|operand| self.spec.terms.facts(operand.term).future).collect();
            operands.len() > 1
                && (temporal.len() > 1 || temporal.iter().any(|&&operand| self.has_several_parts(operand)))
        })
    }

    pub fn network(&mut self, goal: Goal) -> Result<Network, Refusal> {
        if !self.has_several_parts(goal) {
            return self.part(&[goal]).map(Network::Part);
        }
        let conjunction = self.operands(goal, true).len() > 1;
        let inputs = self.operands(goal, conjunction).into_iter().map(|operand| self.network(operand));
        Ok(Network::gate(conjunction, inputs.collect::<Result<_, _>>()?))
    }

    /// One automaton for the conjunction of `goals`: its own, or that of its negation if that is cheaper.
    pub fn part(&mut self, goals: &[Goal]) -> Result<Part, Refusal> {
        let opposites: Vec<Goal> = goals.iter().map(|goal| goal.opposite()).collect();
        let mut refusal = Refusal::Budget;
        for budget in [SMALL_BUDGET, MAX_STATES] {
            let (direct, inverse) =
                (self.automaton(goals, true, budget, false), self.automaton(&opposites, false, budget, false));
            let can_reach =
                |own: &Result<(Automaton, bool), Refusal>, other: &Result<(Automaton, bool), Refusal>| match (
                    own, other,
                ) {
                    (Ok((own, _)), _) => own.has_bad_edge(),
                    (_, other) => other.as_ref().is_ok_and(|(other, _)| !other.is_immortal()),
                };
            let (can_fail, can_hold) = (can_reach(&direct, &inverse), can_reach(&inverse, &direct));
            let is_valid = !can_fail && matches!(direct, Ok((_, false)));
            let mut best: Option<(u64, Automaton, bool)> = None;
            for (attempt, inverted) in [(direct, false), (inverse, true)] {
                let attempt = attempt.and_then(|(automaton, _)| {
                    self.kept(if inverted || self.wants_truth {
                        automaton
                    } else {
                        automaton.without_harmless_states()
                    })
                });
                match attempt {
                    Ok((cost, automaton)) if best.as_ref().is_none_or(|best| cost + u64::from(inverted) < best.0) => {
                        best = Some((cost, automaton, inverted))
                    }
                    Ok(_) | Err(Refusal::Budget) => {}
                    Err(other) => refusal = other,
                }
            }
            if let Some((_, automaton, inverted)) = best {
                let automaton = automaton.in_terms(self.logic, &mut self.spec.terms);
                return Ok(Part { automaton, inverted, can_fail, can_hold, is_valid });
            }
        }
        Err(refusal)
    }

    /// An automaton with its cost in bits, if it can be kept at all.
    fn kept(&mut self, mut automaton: Automaton) -> Result<(u64, Automaton), Refusal> {
        const POOL: u64 = 1 << 24;
        automaton.choose_keeping(self.logic, &self.spec.terms).map_err(Refusal::Unroll)?;
        let mut cost = 0;
        for State { registers, timers, keeping, .. } in &automaton.states {
            let bits: u32 =
                registers.iter().map(|register| self.spec.variables[register.0].range.smallest_type().width).sum();
            cost += match keeping {
                Keeping::Line(_) if timers[0].limit > MAX_DELAY => return Err(Refusal::Delay(timers[0].limit)),
                Keeping::Line(_) => timers[0].limit,
                Keeping::Many => POOL + u64::from(bits),
                _ => 1 + u64::from(bits),
            };
        }
        Ok((cost, automaton))
    }

    /// A minimal automaton in which timers need no pool, and whether it has an obligation that can be put off for ever.
    fn automaton(
        &mut self,
        goals: &[Goal],
        conjunction: bool,
        budget: usize,
        timerless: bool,
    ) -> Result<(Automaton, bool), Refusal> {
        let mut unrolled = FxHashSet::default();
        if timerless {
            unrolled.extend(goals.iter().flat_map(|goal| self.spec.terms.under(goal.term)));
        }
        loop {
            let mut progress = Progress::new(self, &unrolled);
            let (built, has_liveness) = (progress.automaton(goals, conjunction, budget), progress.has_liveness);
            let kept = built.map(Automaton::minimised).and_then(|mut automaton| {
                automaton.choose_keeping(self.logic, &self.spec.terms).map_err(Refusal::Unroll)?;
                Ok((automaton, has_liveness))
            });
            match kept {
                Err(Refusal::Unroll(operator)) => unrolled.insert(operator),
                done => return done,
            };
        }
    }

    /// The deterministic automaton for the conjunction of `goals`, if it is small and needs no registers.
    pub fn deterministic(&mut self, goals: &[Goal]) -> Option<Automaton> {
        self.automaton(goals, true, SMALL_BUDGET, true).ok()?.0.without_harmless_states().deterministic()
    }
}
