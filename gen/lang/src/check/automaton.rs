//! Register automata.

use super::*;
use crate::ast;

impl Checker<'_> {
    pub(super) fn automaton(
        &mut self,
        name: &Name,
        registers: &[ast::Register],
        states: &[ast::State],
    ) -> Checked<Automaton> {
        self.all_different(registers.iter().map(|register| &register.name))?;
        self.all_different(states.iter().map(|state| &state.name))?;
        if let Some(state) = states.iter().find(|state| verdict_named(&state.name).is_some()) {
            let error = Diagnostic::error(
                state.name.span,
                format!("`{}` is a verdict, not a state to declare", state.name.text),
            );
            return self.fail(error.help("remove this state; `goto` reaches the verdict without it"));
        }
        if !states.iter().any(|state| state.initial) {
            let error = Diagnostic::error(name.span, "this automaton has no initial state");
            return self.fail(error.help("mark one: `state idle initial { ... }`"));
        }
        let mut bound = Vec::new();
        for register in registers {
            let ty = self.ty(&register.ty)?;
            let start = self.start_value(&register.name, ty, register.start.as_ref())?;
            bound.push((self.bind(&register.name, ty.range(), Some(ty)), start));
        }
        let mut automaton = Automaton { registers: bound, states: Vec::new() };
        for state in states {
            let transitions =
                state.transitions.iter().map(|transition| self.transition(transition, &automaton, states));
            let transitions = transitions.collect::<Checked<_>>()?;
            automaton.states.push(State { name: state.name.text.clone(), initial: state.initial, transitions });
        }
        let mut targets =
            automaton.states.iter().flat_map(|state| &state.transitions).map(|transition| transition.target);
        if targets.all(|target| matches!(target, Target::State(_))) {
            let error = Diagnostic::error(name.span, "this automaton can give no verdict");
            return self.fail(error.help("add a transition such as `on error goto violated;`"));
        }
        self.guesses_of_automaton(&automaton)?;
        self.warn_of_unused_parts(&automaton, states);
        Ok(automaton)
    }

    fn transition(
        &mut self,
        transition: &ast::Transition,
        automaton: &Automaton,
        states: &[ast::State],
    ) -> Checked<Transition> {
        let guard = self.condition(&transition.guard)?;
        let name = &transition.target;
        let declared = states.iter().position(|state| state.name.text == name.text).map(Target::State);
        let Some(target) = declared.or(verdict_named(name)) else {
            let known = states.iter().map(|state| state.name.text.as_str()).chain(["violated", "satisfied"]);
            return self.fail(unknown(name, "state", known));
        };
        let mut assignments: Vec<(VariableId, Option<TermId>)> = Vec::new();
        for (name, value) in &transition.assignments {
            let registers =
                automaton.registers.iter().map(|&(variable, _)| (variable, &self.spec.variables[variable.0]));
            let Some((register, declared)) = registers.clone().find(|(_, variable)| variable.name == name.text) else {
                return self.fail(unknown(name, "register", registers.map(|(_, variable)| variable.name.as_str())));
            };
            if assignments.iter().any(|&(assigned, _)| assigned == register) {
                return self.fail(Diagnostic::error(name.span, format!("this transition sets `{}` twice", name.text)));
            }
            let (ty, holder) = (declared.range.smallest_type(), format!("`{}`", name.text));
            let value = value.as_ref().map(|value| self.fitting(value, ty, &holder)).transpose()?;
            assignments.push((register, value.map(|value| value.term)));
        }
        Ok(Transition { guard, target, assignments, span: transition.span })
    }

    fn warn_of_unused_parts(&mut self, automaton: &Automaton, states: &[ast::State]) {
        let terms = &self.spec.terms;
        let mut reached: Vec<usize> = (0..states.len()).filter(|&state| states[state].initial).collect();
        let mut read: FxHashSet<VariableId> = FxHashSet::default();
        let mut visited = 0;
        while let Some(&state) = reached.get(visited) {
            visited += 1;
            for transition in &automaton.states[state].transitions {
                let values = transition.assignments.iter().filter_map(|&(_, value)| value);
                read.extend(values.chain([transition.guard]).flat_map(|term| &terms.facts(term).variables));
                if let Target::State(next) = transition.target
                    && terms.as_int(transition.guard) != Some(&BigInt::ZERO)
                    && !reached.contains(&next)
                {
                    reached.push(next);
                }
            }
        }
        for (_, state) in states.iter().enumerate().filter(|(index, _)| !reached.contains(index)) {
            let warning = Diagnostic::warning(state.name.span, format!("state `{}` is unreachable", state.name.text));
            self.spec.warnings.push(warning.help("add a transition to it, or remove it"));
        }
        for (register, _) in automaton.registers.iter().filter(|(register, _)| !read.contains(register)) {
            let Variable { name, span, .. } = &self.spec.variables[register.0];
            let warning = Diagnostic::warning(*span, format!("register `{name}` is never read"));
            self.spec.warnings.push(warning.help("compare it in a guard, or remove it"));
        }
    }
}

fn verdict_named(name: &Name) -> Option<Target> {
    match name.text.as_str() {
        "violated" => Some(Target::Violated),
        "satisfied" => Some(Target::Satisfied),
        _ => None,
    }
}

fn unknown<'a>(name: &Name, kind: &str, known: impl Iterator<Item = &'a str>) -> Diagnostic {
    let error = Diagnostic::error(name.span, format!("this automaton has no {kind} `{}`", name.text));
    match closest(&name.text, known) {
        Some(meant) => error.help(format!("did you mean `{meant}`?")),
        None => error,
    }
}
