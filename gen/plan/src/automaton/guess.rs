//! Guesses. A variable that an edge mentions and its state does not hold is guessed: the edge is taken for every value
//! that passes the guard.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use twinwatch_lang::Op;

use super::*;
use crate::rewrite::Rewrite;

impl Compiler<'_> {
    pub(super) fn guesses(&self, state: &State, edge: &Edge) -> BTreeSet<VariableId> {
        let sides = self
            .logic
            .support(&edge.guard)
            .into_iter()
            .flat_map(|index| [self.logic.dimensions[index].left, self.logic.dimensions[index].right]);
        let variables =
            sides.chain(edge.values.iter().copied()).flat_map(|term| self.spec.terms.facts(term).variables.clone());
        variables.filter(|variable| !state.registers.contains(variable)).collect()
    }

    /// A condition with `value` in the place of `variable`.
    pub(super) fn substituted(&mut self, bdd: &Bdd, variable: VariableId, value: TermId) -> Result<Bdd, Refusal> {
        let term = self.logic.term(&mut self.spec.terms, bdd);
        let term = self.spec.terms.with_value(term, variable, value);
        Ok(self.bdd(term)?)
    }

    /// The same automaton, in which all comparisons of two terms share one dimension again.
    pub(super) fn refreshed(&mut self, mut automaton: Automaton) -> Result<Automaton, Refusal> {
        for guard in automaton
            .states
            .iter_mut()
            .flat_map(|state| &mut state.edges)
            .flat_map(|edge| edge.spread.iter_mut().chain([&mut edge.guard]))
        {
            *guard = self.logic.refreshed(guard)?;
        }
        Ok(automaton)
    }

    /// The edges that do what `edge` does without guessing `guess`, if it comes down to a few values.
    fn without_guess(&mut self, edge: &Edge, guess: VariableId) -> Result<Option<Vec<Edge>>, Refusal> {
        let Some((generic, points)) = self.logic.generic(&mut self.spec.terms, &edge.guard, guess) else {
            return Ok(None);
        };
        let range = self.spec.variables[guess.0].range.clone();
        let is_kept = edge.values.iter().any(|&value| self.spec.terms.mentions(value, guess));
        if !generic.is_false() && (is_kept || range.count() <= points.len().into()) {
            return Ok(None);
        }
        let mut edges = vec![Edge { guard: generic, ..edge.clone() }];
        for point in points {
            let fits = self.spec.terms.within(point.value, &range);
            let guard = self.substituted(&edge.guard.and(&point.at), guess, point.value)?.and(&self.bdd(fits)?);
            let values = edge.values.iter().map(|&value| self.spec.terms.with_value(value, guess, point.value));
            edges.push(Edge::new(guard, edge.to, values.collect()));
        }
        Ok(Some(edges.into_iter().filter(|edge| !edge.guard.is_false()).collect()))
    }

    /// Removes each guess that an equality settles. An edge may be left with one, which it puts into a register.
    pub(super) fn pinned(&mut self, mut automaton: Automaton) -> Result<Automaton, Refusal> {
        for state in &mut automaton.states {
            let mut open: Vec<Edge> = state.edges.drain(..).rev().collect();
            while let Some(edge) = open.pop() {
                let edge = Edge { guard: self.logic.refreshed(&edge.guard)?, ..edge };
                let guesses = self.guesses(state, &edge);
                let simpler = guesses.iter().find_map(|&guess| self.without_guess(&edge, guess).transpose());
                match simpler.transpose()? {
                    Some(edges) => open.extend(edges.into_iter().rev()),
                    None if guesses.len() > 1 => return Err(Refusal::Guesses),
                    None => state.edges.push(edge),
                }
                self.spend(guesses.len())?;
            }
        }
        self.refreshed(automaton)
    }

    /// The register into which an edge copies one of `variables`.
    pub(super) fn receiver(&self, edge: &Edge, variables: &[VariableId]) -> Result<Option<usize>, Refusal> {
        let terms = &self.spec.terms;
        let readers = (0..edge.values.len())
            .filter(|&index| variables.iter().any(|&variable| terms.mentions(edge.values[index], variable)));
        match readers.collect::<Vec<usize>>()[..] {
            [] => Ok(None),
            [only] if matches!(terms[edge.values[only]].op, Op::Variable(_)) => Ok(Some(only)),
            [_] => Err(Refusal::OrderedGuess),
            _ => Err(Refusal::Guesses),
        }
    }

    /// For each state, the register that can hold a guess, unless that is not always the same one.
    pub(super) fn guessed(&self, automaton: &Automaton) -> Option<Vec<Option<usize>>> {
        let (mut guessed, mut open) =
            (vec![None; automaton.states.len()], (0..automaton.states.len()).collect::<Vec<usize>>());
        while let Some(from) = open.pop() {
            let state = &automaton.states[from];
            for edge in &state.edges {
                let mut variables: Vec<VariableId> = self.guesses(state, edge).into_iter().collect();
                let is_fresh = !variables.is_empty();
                variables.extend(guessed[from].map(|register: usize| state.registers[register]));
                match (edge.to, self.receiver(edge, &variables).ok()?) {
                    (Some(to), Some(register)) => match guessed[to].replace(register) {
                        None => open.push(to),
                        Some(other) if other != register => return None,
                        Some(_) => {}
                    },
                    _ if is_fresh => return None,
                    _ => {}
                }
            }
        }
        Some(guessed)
    }

    /// An automaton with a copy of each state for each register that can hold a guess, and that register. A guess counts
    /// as an ordinary value once it has been found equal to one.
    pub(super) fn separated(&mut self, automaton: &Automaton) -> Result<(Automaton, Vec<Option<usize>>), Refusal> {
        let (mut copies, mut states) = (IndexSet::from([(0, None)]), Vec::new());
        while let Some(&(original, guessed)) = copies.get_index(states.len()) {
            let state: &State = &automaton.states[original];
            let (held, mut edges) = (guessed.map(|register: usize| state.registers[register]), Vec::new());
            for edge in &state.edges {
                let fresh: Vec<VariableId> = self.guesses(state, edge).into_iter().collect();
                let (from_guess, from_held) = (self.receiver(edge, &fresh)?, self.receiver(edge, held.as_slice())?);
                let mut parts = vec![(edge.guard.clone(), from_guess.or(from_held))];
                if !fresh.is_empty() && from_guess.is_none() {
                    return Err(Refusal::OrderedGuess);
                } else if let Some(held) = held.filter(|_| from_held.is_some()) {
                    let (generic, points) =
                        self.logic.generic(&mut self.spec.terms, &edge.guard, held).ok_or(Refusal::OrderedGuess)?;
                    parts =
                        points.iter().map(|point| (edge.guard.and(&point.at).and_not(&generic), from_guess)).collect();
                    parts.push((edge.guard.and(&generic), from_held));
                    if from_guess.is_some() && !generic.is_false() {
                        return Err(Refusal::Guesses);
                    }
                }
                let copy = |(guard, guessed)| Edge {
                    guard,
                    to: edge.to.map(|to| copies.insert_full((to, guessed)).0),
                    ..edge.clone()
                };
                edges.extend(parts.into_iter().filter(|(guard, _)| !guard.is_false()).map(copy));
            }
            states.push(State { edges, ..state.clone() });
        }
        Ok((Automaton { states }, copies.into_iter().map(|(_, guessed)| guessed).collect()))
    }
}
