//! Checked properties: formulas on the stream or over runs, and automata.

use num_bigint::BigInt;

use crate::lex::identifier;
use crate::op::{Quantifier, VariableId};
use crate::span::Span;
use crate::term::TermId;

/// A property or an automaton.
#[derive(Clone, Debug)]
pub struct Property {
    /// Its name. That of a module's property starts with its instance, as in `bus.held`.
    pub name: String,
    /// The `///` lines before it.
    pub documentation: String,
    /// Where it stands.
    pub span: Span,
    /// The declaration, without comments.
    pub text: String,
    /// Which events it sees.
    pub when: Option<TermId>,
    /// What makes it forget.
    pub reset: Option<TermId>,
    /// Its own assumption, and those made `for` signals that it reads.
    pub assuming: Option<TermId>,
    /// Whether it has an assumption of its own.
    pub assumes: bool,
    /// How many entries its fixed store holds.
    pub capacity: Option<u64>,
    /// How many events of a run its fixed store holds.
    pub length: Option<u64>,
    /// How far apart the runs of a tuple may be.
    pub window: Option<u64>,
    /// What it says.
    pub body: Body,
}

impl Property {
    /// Its name in generated code. No other property has the same.
    pub fn identifier(&self) -> String {
        identifier(&self.name)
    }

    /// The terms of its clauses and its body.
    pub fn terms(&self) -> Vec<TermId> {
        let mut terms: Vec<TermId> = [self.when, self.reset, self.assuming].into_iter().flatten().collect();
        match &self.body {
            Body::Runs(OverRuns { formula, .. }) | Body::Stream(formula) => terms.push(*formula),
            Body::Automaton(automaton) => {
                for transition in automaton.states.iter().flat_map(|state| &state.transitions) {
                    terms.push(transition.guard);
                    terms.extend(transition.assignments.iter().filter_map(|&(_, value)| value));
                }
            }
        }
        terms
    }

    /// The outermost instance that it belongs to.
    pub fn instance(&self) -> Option<&str> {
        self.name.split_once('.').map(|(instance, _)| instance)
    }
}

/// What a property says.
#[derive(Clone, Debug)]
pub enum Body {
    /// Something of tuples of runs.
    Runs(OverRuns),
    /// Something of the stream.
    Stream(TermId),
    /// That a register automaton reaches a verdict.
    Automaton(Automaton),
}

/// A formula under run quantifiers.
#[derive(Clone, Debug)]
pub struct OverRuns {
    /// The one kind of quantifier.
    pub quantifier: Quantifier,
    /// An index into [`Spec::runs`](crate::Spec::runs).
    pub runs: usize,
    /// The names of the run variables.
    pub variables: Vec<String>,
    /// The formula.
    pub formula: TermId,
}

/// A register automaton.
#[derive(Clone, Debug)]
pub struct Automaton {
    /// Its registers, with their start values.
    pub registers: Vec<(VariableId, BigInt)>,
    /// Its states.
    pub states: Vec<State>,
}

/// A state of an automaton.
#[derive(Clone, Debug)]
pub struct State {
    /// Its name.
    pub name: String,
    /// Whether a branch starts here.
    pub initial: bool,
    /// The ways out. Every enabled one is taken.
    pub transitions: Vec<Transition>,
}

/// A transition of an automaton.
#[derive(Clone, Debug)]
pub struct Transition {
    /// What enables it.
    pub guard: TermId,
    /// Where it leads.
    pub target: Destination,
    /// New values for registers; `None` is `any`.
    pub assignments: Vec<(VariableId, Option<TermId>)>,
    /// Where it stands.
    pub span: Span,
}

/// Where a transition leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// To the state with this index.
    State(usize),
    /// To a violation.
    Violated,
    /// To satisfaction.
    Satisfied,
}
