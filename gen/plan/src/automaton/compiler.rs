//! What the steps from one formula to its automata share: its conditions, its registers and its budget.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use twinwatch_lang::{Op, Range, Span, Spec, Term, TermId, Variable, VariableId};

use super::obligation::{Argument, Fixpoints, Goal, Obligation, Phase};
use super::refusal::Refusal;
use crate::logic::{Bdd, Fuel, Logic, TooLarge, bdd};
use crate::rewrite::{ROLES, Rewrite};
/// How many clauses may be made for each state of the budget, over all the tries at one automaton.
const CLAUSES_PER_STATE: usize = 100;

/// Turns the formula of one property into automata.
pub struct Compiler<'a> {
    pub spec: &'a mut Spec,
    pub logic: &'a mut Logic,
    pub(super) fuel: &'a Fuel,
    /// Each way to give roles to the run variables, with the term that says that all its runs end. A stream has none.
    pub casts: Vec<(Vec<usize>, TermId)>,
    /// Whether anybody wants to know that the formula is true.
    pub wants_truth: bool,
    /// Whether a quantifier over few values is written out, and not guessed.
    pub writes_out: bool,
    /// Whether a frozen value with few values is part of the state, and not held in a register.
    pub(super) fixes_frozen: bool,
    pub pools_only: bool,
    pub capacity: Option<u64>,
    pub(super) fixpoints: Fixpoints,
    needs: FxHashMap<TermId, Vec<VariableId>>,
    constants: FxHashMap<TermId, Option<bool>>,
    registers: FxHashMap<(usize, String, Range), (VariableId, TermId)>,
    /// How many more clauses may be made for the automaton at hand.
    pub(super) allowance: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(
        spec: &'a mut Spec,
        logic: &'a mut Logic,
        fuel: &'a Fuel,
        formula: TermId,
        casts: Vec<(Vec<usize>, TermId)>,
    ) -> Self {
        let mut fixpoints = FxHashMap::default();
        let mut conditions = vec![formula];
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
        let mut compiler = Compiler {
            spec,
            logic,
            fuel,
            casts,
            wants_truth: false,
            writes_out: false,
            fixes_frozen: false,
            pools_only: false,
            capacity: None,
            fixpoints,
            needs: FxHashMap::default(),
            constants: FxHashMap::default(),
            registers: FxHashMap::default(),
            allowance: 0,
        };
        for term in conditions {
            for roles in 0..compiler.casts.len().max(1) {
                let term = compiler.cast(Goal { roles, ..Goal::of(term) });
                compiler.logic.announce(&mut compiler.spec.terms, term);
            }
        }
        compiler
    }

    pub(super) fn is_stream(&self) -> bool {
        self.casts.is_empty()
    }

    /// Whether anybody asks what is still owed when no event follows. Of runs that never end, nobody does.
    pub(super) fn can_stop(&self) -> bool {
        self.casts.first().is_none_or(|&(_, ends)| self.spec.terms.truth(ends) != Some(false))
    }

    /// The goal's term with its runs in their roles.
    pub fn cast(&mut self, goal: Goal) -> TermId {
        self.casts.get(goal.roles).map_or(goal.term, |(roles, _)| self.spec.terms.with_roles(goal.term, roles))
    }

    pub(super) fn ends(&mut self, goal: Goal) -> Result<Bdd, TooLarge> {
        self.casts.get(goal.roles).map(|&(_, ends)| ends).map_or(Ok(bdd::constant(false)), |ends| self.bdd(ends))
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

    pub(super) fn show(&mut self, goal: Goal) -> String {
        let term = goal.with(self.cast(goal)).as_term(&mut self.spec.terms);
        self.spec.show(term, &ROLES)
    }

    pub(super) fn describe(&mut self, obligation: &Obligation) -> String {
        let age = match obligation.age {
            Some((Phase::Waiting, Argument::Fixed(age))) => format!(", waited {}", self.spec.show(age, &[])),
            Some((Phase::Within, Argument::Fixed(age))) => format!(", {} into its bound", self.spec.show(age, &[])),
            Some((Phase::Waiting, _)) => ", waiting".to_owned(),
            Some((Phase::Within, _)) => ", counting".to_owned(),
            None => String::new(),
        };
        self.show(obligation.goal) + &age
    }

    pub(super) fn allow(&mut self, states: usize) {
        self.allowance = states * CLAUSES_PER_STATE;
        self.fuel.ration(2);
    }

    /// The variables whose values a formula needs: its free ones, and those of the fixpoints that it goes back to.
    pub(super) fn needed(&mut self, term: TermId) -> Vec<VariableId> {
        if let Some(needed) = self.needs.get(&term) {
            return needed.clone();
        }
        let terms = &self.spec.terms;
        let mut needed: BTreeSet<VariableId> = terms.facts(term).variables.iter().copied().collect();
        if !self.fixpoints.is_empty() && terms.facts(term).future {
            let inside = terms.under(term);
            let outer = |&inner: &TermId| match terms[inner].op {
                Op::Recur(number) => {
                    Some(self.fixpoints[&number]).filter(|fixpoint| inside.binary_search(fixpoint).is_err())
                }
                _ => None,
            };
            for fixpoint in inside.iter().filter_map(outer).collect::<BTreeSet<TermId>>() {
                needed.extend(self.needed(fixpoint));
            }
        }
        self.needs.entry(term).or_insert(needed.into_iter().collect()).clone()
    }

    /// The value of a goal that no event can change. Only a stream is sure to have a next event.
    pub(super) fn constant(&mut self, goal: Goal) -> Result<Option<bool>, Refusal> {
        if !self.is_stream() {
            return Ok(None);
        }
        Ok(self.constant_term(goal.term)?.map(|value| value != goal.negated))
    }

    fn constant_term(&mut self, term: TermId) -> Result<Option<bool>, Refusal> {
        if let Some(&value) = self.constants.get(&term) {
            return Ok(value);
        }
        let Term { op, args } = self.spec.terms[term].clone();
        let value = if self.spec.terms.facts(term).future {
            let first = if op.binds().is_empty() { 0 } else { args.len() - 1 };
            let operands = if matches!(op, Op::Recur(_)) { &[] } else { &args[first..] };
            let operands: Vec<Option<bool>> =
                operands.iter().map(|&arg| self.constant_term(arg)).collect::<Result<_, _>>()?;
            match (&op, operands.as_slice()) {
                (Op::Always(None), &[a]) => a.filter(|a| !a),
                (Op::Until, &[_, b]) => b,
                (Op::WeakUntil, &[a, b]) => b.filter(|&b| b || a == Some(false)),
                (op, &[a]) if *op != Op::Not => a,
                _ => op.connect(|index| operands[index]),
            }
        } else {
            self.bdd(term)?.as_bool()
        };
        self.constants.insert(term, value);
        Ok(value)
    }
}
