//! Properties of the stream itself.

use twinwatch_lang::{Diagnostic, Property, Span, TermId};

use crate::automaton::{Compiler, Goal, Keeping, Network};
use crate::logic::Logic;
use crate::lower::{Clock, Frame, Lowering, View};
use crate::verdict::Findings;
use crate::{Planned, Reason, StoreKind, counted};

impl Lowering {
    /// Where a part of a property stands. Equal terms are one term, so its own span may lie in another property.
    pub fn place(&self, property: &Property, term: TermId) -> Span {
        Some(self.spec.terms.facts(term).span)
            .filter(|&span| property.span.contains(span) && span != Span::default())
            .unwrap_or(property.span)
    }

    fn stream_network(&mut self, property: &Property, formula: TermId, mut logic: Logic) -> Planned<Network> {
        let mut compiler = Compiler::new(&mut self.spec, &mut logic, formula, Vec::new());
        compiler.wants_truth = property.reset.is_none();
        let conjuncts = compiler.operands(Goal { term: formula, negated: false, roles: 0 }, true);
        let networks: Vec<_> = conjuncts.iter().map(|&conjunct| compiler.network(conjunct)).collect();
        let checked = conjuncts.iter().zip(networks).map(|(conjunct, network)| {
            let span = self.place(property, conjunct.term);
            let network = network.map_err(|refusal| refusal.at(span))?;
            if network.can_fail() || network.can_hold() || network.is_valid() {
                return Ok(network);
            }
            Err(Diagnostic::error(span, "no finite observation can decide this")
                .label("whatever has happened, it can still turn out either way")
                .help("give it a bound, such as `eventually[0..=N]` or `always[0..=N]`"))
        });
        Ok(Network::gate(true, checked.collect::<Planned<_>>()?))
    }

    pub fn on_stream(&mut self, property: &Property, formula: TermId) -> Planned<Findings> {
        let network = self.stream_network(property, formula, Logic::default()).or_else(|error| {
            let too_large = error.message.contains("limit");
            if too_large { self.stream_network(property, formula, Logic::coarse()) } else { Err(error) }
        })?;
        let states = network.parts().into_iter().flat_map(|part| &part.automaton.states);
        if states.clone().any(|state| state.keeping == Keeping::Many) {
            return Err(Diagnostic::error(property.span, "obligations over many values at once are not supported yet"));
        }
        let mut findings = Findings::new(self.b.bit(false));
        let (when, reset) =
            (self.optional_condition(property.when, true), self.optional_condition(property.reset, false));
        let hidden_unsure = self.b.and_not(when.unsure, reset.holds);
        findings.stops.push((Reason::UnknownValue, self.b.or(hidden_unsure, reset.unsure)));
        let view = View { step: self.b.and_not(when.holds, reset.holds), reset: reset.holds };

        let (register, begun) = self.restarting("begun", 1, 0u32);
        let (enable, next) = (self.b.or(view.step, view.reset), self.b.not(view.reset));
        self.b.drive(register, enable, next);
        let (clock, ends) = (Clock { step: view.step, first: self.b.not(begun), axes: &[] }, self.b.bit(false));
        let outcome = self.network("", &network, clock, ends, &mut Frame::new(view), false);
        findings.gaps.push((Reason::UnknownValue, self.b.and(view.step, outcome.unsure)));
        findings.exercised = view.step;

        let explanation = &mut findings.explanation;
        (explanation.can_be_violated, explanation.can_be_satisfied) =
            (network.can_fail(), network.can_hold() && property.reset.is_none());
        if explanation.can_be_violated {
            findings.violated = self.b.and(view.step, outcome.fails);
        }
        if explanation.can_be_satisfied {
            findings.satisfied = self.b.and(view.step, outcome.holds);
        }
        explanation.store(StoreKind::Registers, counted(states.count() as u64, "automaton state"));
        explanation.automata = network.drawings(&self.spec, "the stream");
        if network.is_valid() {
            explanation.notes.push("it is always true".to_owned());
        } else if !(explanation.can_be_violated || explanation.can_be_satisfied) {
            let warning = Diagnostic::warning(property.span, "this property can give no verdict")
                .help("with `reset` a formula can only be violated, and this one cannot be; give it a bound");
            self.spec.warnings.push(warning);
        }
        Ok(findings)
    }
}
