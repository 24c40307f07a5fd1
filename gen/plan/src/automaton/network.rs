//! A formula as a network: automata joined by three-valued gates, so that independent parts add up and do not multiply.

use rustc_hash::FxHashMap;
use twinwatch_lang::{Op, Range, Span, Spec, Variable};

use super::obligation::{Argument, Obligation, Phase};

use super::*;
use crate::logic::TooLarge;

use crate::rewrite::Rewrite;

#[derive(Clone, PartialEq)]
pub enum Network {
    Part(Box<Part>),
    /// A conjunction if the flag is set, and else a disjunction.
    Gate(bool, Vec<Network>),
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

    /// Whether each failure is one event's, and not the state of things from then on.
    pub fn can_fail_again(&self) -> bool {
        match self {
            Network::Part(part) => !part.inverted,
            Network::Gate(conjunction, inputs) => *conjunction && inputs.iter().all(Network::can_fail_again),
        }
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
    /// Whether a quantifier over few values is written out, and not guessed.
    pub writes_out: bool,
    pub pools_only: bool,
    pub capacity: Option<u64>,
    pub(super) fixpoints: FxHashMap<usize, TermId>,
    pub(super) needs: FxHashMap<TermId, Vec<VariableId>>,
    pub(super) constants: FxHashMap<TermId, Option<bool>>,
    registers: FxHashMap<(usize, String, Range), (VariableId, TermId)>,
    /// How many more clauses may be made for the automaton at hand.
    pub(super) allowance: usize,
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
        let mut compiler = Compiler {
            spec,
            logic,
            casts,
            wants_truth: false,
            writes_out: false,
            pools_only: false,
            capacity: None,
            fixpoints,
            needs,
            constants,
            registers,
            allowance: 0,
        };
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

    pub(super) fn spend(&mut self, clauses: usize) -> Result<(), Refusal> {
        self.allowance = self.allowance.checked_sub(clauses).ok_or(Refusal::Budget)?;
        Ok(())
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

    /// Whether gates would join more than one temporal part.
    fn has_several_parts(&self, goal: Goal) -> bool {
        [true, false].into_iter().any(|conjunction| {
            let operands = goal.operands(&self.spec.terms, conjunction);
            let temporal: Vec<&Goal> =
                operands.iter().filter(|operand| self.spec.terms.facts(operand.term).future).collect();
            operands.len() > 1
                && (temporal.len() > 1 || temporal.iter().any(|&&operand| self.has_several_parts(operand)))
        })
    }

    pub fn network(&mut self, goal: Goal) -> Result<Network, Refusal> {
        if !self.has_several_parts(goal) {
            return Ok(Network::Part(self.part(&[goal])?.into()));
        }
        let conjunction = goal.operands(&self.spec.terms, true).len() > 1;
        let inputs = goal.operands(&self.spec.terms, conjunction).into_iter().map(|operand| self.network(operand));
        Ok(Network::gate(conjunction, inputs.collect::<Result<_, _>>()?))
    }
}
