//! Register automata that look for a bad beginning. Every enabled edge is taken, and one that leads nowhere is bad.
//!
//! A state stands for a disjunction of obligations, and the states that are active together for their conjunction. So a
//! formula is false, in three values, exactly when a bad edge is taken, and true exactly when no state is left.

mod deterministic;
mod draw;
mod keeping;
mod minimise;
mod network;
mod obligation;
mod progress;
mod realise;

use twinwatch_lang::{TermId, Terms, VariableId};

pub use network::{Compiler, Network, Part, Refusal};
pub use obligation::Goal;

use crate::logic::{self, Bdd, Logic};

/// The most states of one automaton.
pub const MAX_STATES: usize = 4096;

/// State 0 is the initial one. Guards are BDDs while the automaton is reasoned about, and terms afterwards.
#[derive(Clone, PartialEq)]
pub struct Automaton<Guard = Bdd> {
    pub states: Vec<State<Guard>>,
}

#[derive(Clone, PartialEq)]
pub struct State<Guard = Bdd> {
    pub label: Label,
    pub registers: Vec<VariableId>,
    pub timers: Vec<Timer>,
    pub keeping: Keeping,
    pub edges: Vec<Edge<Guard>>,
}

/// What a state stands for, for people. It does not tell states apart.
#[derive(Clone, Default)]
pub struct Label(pub String);

impl PartialEq for Label {
    fn eq(&self, _: &Label) -> bool {
        true
    }
}

#[derive(Clone, PartialEq)]
pub struct Edge<Guard = Bdd> {
    pub guard: Guard,
    /// `None` is the bad end.
    pub to: Option<usize>,
    /// The values of the target's registers.
    pub values: Vec<TermId>,
}

/// A register that counts the age of a bounded obligation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Timer {
    pub register: usize,
    pub kind: TimerKind,
    /// The age at which it runs out.
    pub limit: u64,
    /// The operator that it counts for.
    pub operator: TermId,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TimerKind {
    /// Something must happen before it runs out, so the older of two asks more.
    Deadline,
    /// Something must last until it runs out, so the younger of two asks more.
    Duration,
    /// Something begins when it runs out. `alone` says that the state is nothing but this wait.
    Delay { alone: bool },
}

/// How the instances of a state, which differ in their registers, are kept.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Keeping {
    /// There is never more than one.
    #[default]
    One,
    /// Only the one whose timer is oldest matters.
    Oldest,
    /// Only the one whose timer is youngest matters.
    Youngest,
    /// They wait in a delay line, which each enters at this age.
    Line(u64),
    /// Any number matter.
    Many,
}

impl<Guard> State<Guard> {
    pub fn plain(label: String, edges: Vec<Edge<Guard>>) -> Self {
        State { label: Label(label), registers: Vec::new(), timers: Vec::new(), keeping: Keeping::One, edges }
    }
}

impl State {
    /// When it takes an edge to `to`.
    pub fn guard_to(&self, to: Option<usize>) -> Bdd {
        self.edges.iter().filter(|edge| edge.to == to).fold(logic::constant(false), |any, edge| any.or(&edge.guard))
    }
}

impl<Guard> Automaton<Guard> {
    pub fn edges(&self) -> impl Iterator<Item = (usize, &Edge<Guard>)> {
        self.states.iter().enumerate().flat_map(|(from, state)| state.edges.iter().map(move |edge| (from, edge)))
    }

    pub fn has_bad_edge(&self) -> bool {
        self.edges().any(|(_, edge)| edge.to.is_none())
    }

    pub fn map<Other>(&self, mut convert: impl FnMut(&Guard) -> Other) -> Automaton<Other> {
        let states = self.states.iter().map(|State { label, registers, timers, keeping, edges }| State {
            label: label.clone(),
            registers: registers.clone(),
            timers: timers.clone(),
            keeping: *keeping,
            edges: edges
                .iter()
                .map(|Edge { guard, to, values }| Edge { guard: convert(guard), to: *to, values: values.clone() })
                .collect(),
        });
        Automaton { states: states.collect() }
    }
}

impl Automaton {
    pub fn in_terms(&self, logic: &mut Logic, terms: &mut Terms) -> Automaton<TermId> {
        self.map(|guard| logic.term(terms, guard))
    }
}

impl Automaton<TermId> {
    /// Every guard and value.
    pub fn terms(&self) -> impl Iterator<Item = TermId> {
        self.edges().flat_map(|(_, edge)| edge.values.iter().copied().chain([edge.guard]))
    }
}
