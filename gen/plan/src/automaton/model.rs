//! Automata as data.

use twinwatch_lang::{Op, TermId, Terms, VariableId};

use crate::logic::{Bdd, Logic, bdd};
use crate::rewrite::Rewrite;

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
    /// The register by which its instances are sliced, if they are. It is not among the others.
    pub key: Option<VariableId>,
    /// For each register, which of two values asks more.
    pub orders: Vec<Order>,
    /// How its instances are kept; with a key, those of one slice.
    pub keeping: Keeping,
    /// Whether it counts as unmet if no event follows. A formula's own automaton says so where it surely is, as with an
    /// `eventually`; that of its negation says so unless it surely is not.
    pub unmet: bool,
    /// Whether it opens new obligations, as `always` does, and so outlasts the failure of one.
    pub spawns: bool,
    pub edges: Vec<Edge<Guard>>,
}

/// What a state stands for, for people. It does not tell states apart.
#[derive(Clone, Default)]
pub struct Label(pub String);

impl Label {
    /// Its lines are alternatives.
    pub fn as_one_line(&self) -> String {
        self.0.replace('\n', " || ")
    }
}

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
    /// The values of the target's registers. At the end, a value marks the `satisfied` of an `automaton` block.
    pub values: Vec<TermId>,
    /// Which keys of the target the edge is taken for, unless the target has none or keeps that of the source.
    pub spread: Option<Guard>,
}

/// Which of two values of a register asks more of the future, so that an instance with the other can be dropped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Greater,
    Less,
    Neither,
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
    /// Only the one whose register asks most matters.
    Extreme,
    /// They wait in a delay line, which each enters at this age.
    Line(u64),
    /// Any number matter.
    Many,
}

impl<Guard> Edge<Guard> {
    pub fn new(guard: Guard, to: Option<usize>, values: Vec<TermId>) -> Self {
        Edge { guard, to, values, spread: None }
    }
}

impl<Guard> State<Guard> {
    pub fn plain(label: String, edges: Vec<Edge<Guard>>) -> Self {
        State {
            label: Label(label),
            registers: Vec::new(),
            timers: Vec::new(),
            key: None,
            orders: Vec::new(),
            keeping: Keeping::One,
            unmet: false,
            spawns: false,
            edges,
        }
    }

    pub fn is_timer(&self, register: usize) -> bool {
        self.timers.iter().any(|timer| timer.register == register)
    }

    /// Takes out a register that is not a timer.
    pub fn remove(&mut self, register: usize) {
        self.registers.remove(register);
        self.timers.iter_mut().for_each(|timer| timer.register -= usize::from(timer.register > register));
    }

    /// The registers that are not timers.
    pub fn data(&self) -> impl Iterator<Item = usize> {
        (0..self.registers.len()).filter(|&register| !self.is_timer(register))
    }

    /// The variables of those registers.
    pub fn data_variables(&self) -> impl Iterator<Item = VariableId> {
        self.data().map(|register| self.registers[register])
    }

    /// Those variables, after its key.
    pub fn held(&self) -> impl Iterator<Item = VariableId> {
        self.key.into_iter().chain(self.data_variables())
    }

    /// Whether its instances are in a table or a pool.
    pub fn is_stored(&self) -> bool {
        self.key.is_some() || self.is_pooled()
    }

    /// Whether each of its instances takes a slot of the pool.
    pub fn is_pooled(&self) -> bool {
        self.keeping == Keeping::Many
    }
}

impl State {
    fn guards_to(&self, to: Option<usize>) -> impl Iterator<Item = &Bdd> {
        self.edges.iter().filter(move |edge| edge.to == to).map(|edge| &edge.guard)
    }

    /// When it takes an edge to `to`. Determinising has shown that this is of a fair size.
    pub fn guard_to(&self, to: Option<usize>) -> Bdd {
        self.guards_to(to).fold(bdd::constant(false), |any, guard| any.or(guard))
    }

    /// Likewise for any automaton, but false if that is too large to work out.
    pub fn surely_to(&self, to: Option<usize>) -> Bdd {
        bdd::any(self.guards_to(to)).unwrap_or(bdd::constant(false))
    }
}

impl<Guard> Automaton<Guard> {
    pub fn edges(&self) -> impl Iterator<Item = (usize, &Edge<Guard>)> {
        self.states.iter().enumerate().flat_map(|(from, state)| state.edges.iter().map(move |edge| (from, edge)))
    }

    pub fn has_bad_edge(&self) -> bool {
        self.edges().any(|(_, edge)| edge.to.is_none())
    }

    /// Whether an edge of the state `from` leaves an instance as it is, but for its timers' counting.
    pub fn stays(&self, from: usize, edge: &Edge<Guard>, terms: &Terms) -> bool {
        let state = &self.states[from];
        let is_kept = |(index, &value): (usize, &TermId)| {
            let counts_on = terms[value].op == Op::Add && terms.as_int(terms[value].args[1]) == Some(&1.into());
            let read = if state.is_timer(index) && counts_on { terms[value].args[0] } else { value };
            terms[read].op == Op::Variable(state.registers[index]) && state.is_timer(index) == (read != value)
        };
        edge.to == Some(from) && edge.spread.is_none() && edge.values.iter().enumerate().all(is_kept)
    }

    /// The positions of the edges by which an instance without a key stays in the pool. One that changes nothing is first.
    pub fn pooled_edges(&self, from: usize, terms: &Terms) -> Vec<usize> {
        let is_pooled = |state: usize| self.states[state].is_pooled();
        let edges = &self.states[from].edges;
        let mut positions: Vec<usize> =
            (0..edges.len()).filter(|&position| is_pooled(from) && edges[position].to.is_some_and(is_pooled)).collect();
        positions.sort_by_key(|&position| !self.stays(from, &edges[position], terms));
        positions
    }

    /// Whether an instance can change while it is in the pool, and so become like another.
    pub fn moves_in_pool(&self, terms: &Terms) -> bool {
        let moves = |from: usize| {
            self.pooled_edges(from, terms)
                .into_iter()
                .any(|position| !self.stays(from, &self.states[from].edges[position], terms))
        };
        (0..self.states.len()).any(moves)
    }

    pub fn map<Other>(&self, mut convert: impl FnMut(&Guard) -> Other) -> Automaton<Other> {
        let mut edge = |Edge { guard, to, values, spread }: &Edge<Guard>| Edge {
            guard: convert(guard),
            to: *to,
            values: values.clone(),
            spread: spread.as_ref().map(&mut convert),
        };
        let states =
            self.states.iter().map(|State { label, registers, timers, key, orders, keeping, unmet, spawns, edges }| {
                State {
                    label: label.clone(),
                    registers: registers.clone(),
                    timers: timers.clone(),
                    key: *key,
                    orders: orders.clone(),
                    keeping: *keeping,
                    unmet: *unmet,
                    spawns: *spawns,
                    edges: edges.iter().map(&mut edge).collect(),
                }
            });
        Automaton { states: states.collect() }
    }
}

impl Automaton {
    pub fn in_terms(&self, logic: &mut Logic, terms: &mut Terms) -> Automaton<TermId> {
        self.map(|guard| logic.term(terms, guard))
    }
}

impl State<TermId> {
    /// When it goes bad.
    pub fn bad(&self, terms: &mut Terms) -> TermId {
        terms.any(self.edges.iter().filter(|edge| edge.to.is_none()).map(|edge| edge.guard))
    }
}

impl Automaton<TermId> {
    /// Every guard and value.
    pub fn terms(&self) -> impl Iterator<Item = TermId> {
        self.edges().flat_map(|(_, edge)| edge.values.iter().copied().chain([edge.guard]))
    }
}
