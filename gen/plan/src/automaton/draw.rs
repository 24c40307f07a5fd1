//! Automata in words, for `check`.

use twinwatch_lang::Spec;

use super::*;
use crate::Drawing;

/// What the runs of a tuple are called once they have their roles.
pub const ROLES: [&str; 6] = ["new", "old", "old2", "old3", "old4", "old5"];

impl Automaton<TermId> {
    pub fn drawing(&self, spec: &Spec, title: &str, verdict: &str) -> Drawing {
        let label = |edge: &Edge<TermId>| {
            let registers = edge.to.map_or(&[][..], |to| &self.states[to].registers);
            let assignments = registers
                .iter()
                .zip(&edge.values)
                .map(|(register, &value)| (&spec.variables[register.0].name, spec.show(value, &ROLES)));
            let changes =
                assignments.filter(|(name, value)| *name != value).map(|(name, value)| format!("\n{name} = {value}"));
            let guard =
                if spec.terms.as_int(edge.guard).is_some() { "true".to_owned() } else { spec.show(edge.guard, &ROLES) };
            let spread = edge.spread.zip(edge.to.and_then(|to| self.states[to].key)).map(|(spread, key)| {
                match spec.terms.as_int(spread) {
                    Some(_) => format!("\n{} = any", spec.variables[key.0].name),
                    None => format!("\nwith {}", spec.show(spread, &ROLES)),
                }
            });
            let end = (edge.to.is_none() && !edge.values.is_empty()).then(|| "\n(satisfied)".to_owned());
            [guard].into_iter().chain(spread).chain(changes).chain(end).collect::<String>()
        };
        Drawing {
            title: title.to_owned(),
            verdict: verdict.to_owned(),
            states: self.states.iter().map(|state| state.label.0.clone()).collect(),
            edges: self.edges().map(|(from, edge)| (from, edge.to, label(edge))).collect(),
        }
    }
}

impl Network {
    /// Each part that can decide anything.
    pub fn drawings(&self, spec: &Spec, title: &str) -> Vec<Drawing> {
        let parts = self.parts().into_iter().filter(|part| part.automaton.edges().next().is_some());
        parts.map(|part| part.automaton.drawing(spec, title, if part.inverted { "true" } else { "false" })).collect()
    }
}
