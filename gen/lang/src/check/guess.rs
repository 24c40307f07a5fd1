//! A guess stands for all the values that have not been told apart, so nothing but equality may be asked of it.

use super::*;

impl Checker<'_> {
    /// Refuses a use of a guess, in any of `roots`, that is neither an equality nor a copy.
    fn only_compared(
        &mut self,
        guess: VariableId,
        roots: &[TermId],
        mut copies: Vec<(VariableId, TermId)>,
        span: Span,
    ) -> Checked<()> {
        let terms = &self.spec.terms;
        let all: Vec<TermId> = roots.iter().flat_map(|&root| terms.under(root)).collect();
        let parameters = |number: usize| {
            all.iter()
                .map(|&term| &terms[term].op)
                .find(|op| matches!(op, Op::Fixpoint(head) if head.number == number))
                .map_or(&[][..], Op::binds)
        };
        for Term { op, args } in all.iter().map(|&term| &terms[term]) {
            let bound = match op {
                Op::Recur(number) => parameters(*number),
                Op::Quantified(..) => &[],
                op => op.binds(),
            };
            copies.extend(bound.iter().copied().zip(args.iter().copied()));
        }
        let mut holders = vec![guess];
        let held = |holders: &[VariableId], term: TermId| matches!(terms[term].op, Op::Variable(variable) if holders.contains(&variable));
        while let Some(&(copy, _)) =
            copies.iter().find(|&&(copy, value)| !holders.contains(&copy) && held(&holders, value))
        {
            holders.push(copy);
        }
        let misuses = |&&term: &&TermId| {
            let allowed = matches!(terms[term].op, Op::Equal | Op::Freeze(_) | Op::Fixpoint(_) | Op::Recur(_));
            !allowed
                && terms[term].args.iter().any(|&arg| held(&holders, arg) && *terms.range(arg) != Type::BOOL.range())
        };
        let Some(&misuse) = all.iter().find(misuses) else { return Ok(()) };
        let Variable { name, range, .. } = &self.spec.variables[guess.0];
        let error = Diagnostic::error(
            terms.facts(misuse).span,
            format!("`{name}` is guessed, so it can only be compared with `==` and `!=`"),
        )
        .label("no fixed monitor can follow this for every value at once")
        .also(span, format!("this stands for {} values", range.count()));
        self.fail(error.help(match self.spec.variables[guess.0].span == span {
            true => format!("take the value from the stream with `freeze {name} = ...:`, which allows any use, or quantify over at most {SMALL_DOMAIN} values"),
            false => format!("take the value from the stream, as in `{name} = id;`, which allows any use"),
        }))
    }

    pub(super) fn guesses_of_formula(&mut self, formula: TermId) -> Checked<()> {
        for term in self.spec.terms.under(formula) {
            if let Op::Quantified(_, variable) = self.spec.terms[term].op
                && self.spec.terms.facts(term).future
                && self.spec.variables[variable.0].range.count() > SMALL_DOMAIN.into()
            {
                self.only_compared(variable, &[formula], Vec::new(), self.spec.variables[variable.0].span)?;
            }
        }
        Ok(())
    }

    pub(super) fn guesses_of_automaton(&mut self, automaton: &Automaton) -> Checked<()> {
        let transitions = automaton.states.iter().flat_map(|state| &state.transitions);
        let assignments = transitions.clone().flat_map(|transition| {
            transition.assignments.iter().map(|&(register, value)| (register, value, transition.span))
        });
        let copies: Vec<(VariableId, TermId)> =
            assignments.clone().filter_map(|(register, value, _)| Some((register, value?))).collect();
        let roots: Vec<TermId> =
            transitions.map(|transition| transition.guard).chain(copies.iter().map(|&(_, value)| value)).collect();
        let mut guesses = assignments.filter(|(_, value, _)| value.is_none());
        guesses.try_for_each(|(register, _, span)| self.only_compared(register, &roots, copies.clone(), span))
    }
}
