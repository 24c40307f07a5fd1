//! Properties of the stream itself: formulas, and `automaton` blocks.

mod budget;
mod describe;
mod witness;

use twinwatch_lang::{Automaton, Diagnostic, Op, Property, Span, Target, TermId};

use crate::automaton::{Compiler, Goal, Network, Part, Refusal, branching};
use crate::logic::Logic;
use crate::lower::{Clock, Frame, Lowering, View};
use crate::quantifier::Few;
use crate::realise::Outcome;
use crate::rewrite::Rewrite;
use crate::verdict::Findings;
use crate::{Planned, Reason, Stores};

/// With at most this many values, a quantifier is written out before anything else is tried.
const TINY_DOMAIN: u32 = 4;

fn can_overflow(network: &Network) -> bool {
    network.parts().iter().any(|part| {
        part.automaton.states.iter().any(|state| state.is_stored())
            && part.layout.slices.as_ref().is_none_or(|slices| slices.table.is_none())
    })
}

impl Lowering {
    /// Where a part of a property stands. Equal terms are one term, so its own span may lie in another property.
    pub fn place(&self, property: &Property, term: TermId) -> Span {
        Some(self.spec.terms.facts(term).span)
            .filter(|&span| property.span.contains(span) && span != Span::default())
            .unwrap_or(property.span)
    }

    /// Runs `build` with a logic that looks into conditions, and if that is too much with one that does not.
    fn compiled<T>(
        &mut self,
        property: &Property,
        formula: TermId,
        few: Few,
        build: impl Fn(&mut Compiler) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let mut attempt = |mut logic: Logic| {
            let mut compiler = Compiler::new(&mut self.spec, &mut logic, formula, Vec::new());
            (compiler.wants_truth, compiler.writes_out) = (property.reset.is_none(), few == Few::WrittenOut);
            (compiler.pools_only, compiler.capacity) = (self.options.stores == Stores::Pools, property.capacity);
            build(&mut compiler)
        };
        attempt(Logic::default()).or_else(|refusal| {
            if refusal == Refusal::Budget { attempt(Logic::coarse()).map_err(|_| refusal) } else { Err(refusal) }
        })
    }

    /// A quantifier over few values is guessed or written out, whichever works and can never be full.
    fn conjunct(&mut self, property: &Property, goal: Goal) -> Planned<Network> {
        let (terms, span) = (&self.spec.terms, self.place(property, goal.term));
        let spanning = terms.under(goal.term).into_iter().filter(|&term| terms.facts(term).future);
        let count = |term: TermId| {
            if let Op::Quantified(_, variable) = terms[term].op { self.few_values(variable) } else { None }
        };
        let ways = match spanning.filter_map(count).max() {
            None => &[Few::Guessed][..],
            Some(..=TINY_DOMAIN) => &[Few::WrittenOut, Few::Guessed],
            Some(_) => &[Few::Guessed, Few::WrittenOut],
        };
        let mut best: Option<Result<Network, Refusal>> = None;
        for &few in ways {
            let term = self.without_quantifiers(goal.term, few)?;
            match self.compiled(property, term, few, |compiler| compiler.network(goal.with(term))) {
                Ok(network)
                    if !can_overflow(&network)
                        || property.capacity.is_some()
                        || self.options.stores == Stores::Pools =>
                {
                    return Ok(network);
                }
                attempt => best = best.filter(Result::is_ok).or(Some(attempt)),
            }
        }
        best.unwrap_or(Err(Refusal::Budget)).map_err(|refusal| refusal.at(span))
    }

    pub fn on_stream(&mut self, property: &Property, formula: TermId) -> Planned<Findings> {
        let mut networks = Vec::new();
        for conjunct in (Goal { term: formula, negated: false, roles: 0 }).operands(&self.spec.terms, true) {
            let network = self.conjunct(property, conjunct)?;
            if !(network.can_fail() || network.can_hold() || network.is_valid()) {
                return Err(Diagnostic::error(
                    self.place(property, conjunct.term),
                    "no finite observation can decide this",
                )
                .label("whatever has happened, it can still turn out either way")
                .help("give it a bound, such as `eventually[0..=N]` or `always[0..=N]`"));
            }
            networks.push(network);
        }
        let network = Network::gate(true, networks);
        let verdicts = [network.can_fail(), network.can_hold() && property.reset.is_none()];
        let mut findings = self.watched(property, &network, verdicts, |this, clock, frame| {
            let ends = this.b.bit(false);
            this.network("", &network, clock, ends, frame, true)
        })?;
        findings.explanation.fragment =
            crate::automaton::fragment(&self.spec.terms, formula, describe::is_deterministic(&network));
        findings.explanation.fails_for_good = !network.can_fail_again();
        if network.is_valid() {
            findings.explanation.notes.push("it is always true".to_owned());
        } else if verdicts == [false; 2] {
            let warning = Diagnostic::warning(property.span, "this property can give no verdict")
                .help("with `reset` a formula can only be violated, and this one cannot be; give it a bound");
            self.spec.warnings.push(warning);
        }
        Ok(findings)
    }

    pub fn of_automaton(&mut self, property: &Property, block: &Automaton) -> Planned<Findings> {
        let mut block = block.clone();
        for transition in block.states.iter_mut().flat_map(|state| &mut state.transitions) {
            for term in
                transition.assignments.iter_mut().filter_map(|(_, value)| value.as_mut()).chain([&mut transition.guard])
            {
                *term = self.without_quantifiers(*term, Few::Guessed)?;
            }
        }
        let transitions = block.states.iter().flat_map(|state| &state.transitions);
        let has_both = [Target::Violated, Target::Satisfied]
            .iter()
            .all(|&verdict| transitions.clone().any(|transition| transition.target == verdict));
        let mut logic = Logic::default();
        let branches = branching(&block, |a, b| {
            let both = self.spec.terms.and(a, b);
            logic.bdd(&mut self.spec.terms, both).is_ok_and(|both| both.is_false())
                || has_both && self.is_impossible(both)
        });
        let kind = match branches {
            Some(error) if has_both => {
                return Err(error.help(
                    "make the guards of each state exclude each other, or write one automaton for each verdict",
                ));
            }
            Some(_) if transitions.flat_map(|transition| &transition.assignments).any(|(_, value)| value.is_none()) => {
                "guessing"
            }
            Some(_) => "nondeterministic",
            None => "deterministic",
        };
        let always = self.spec.terms.int(true);
        let part: Part = self
            .compiled(property, always, Few::Guessed, |compiler| compiler.block(&block, kind == "deterministic"))
            .map_err(|refusal| refusal.at(property.span))?;
        let verdicts = [part.can_fail, part.can_hold];
        let mut findings =
            self.watched(property, &Network::Part(part.clone().into()), verdicts, |this, clock, frame| {
                this.block(&part, clock, frame)
            })?;
        findings.explanation.fragment = Some(format!("{kind} register automaton"));
        findings
            .explanation
            .automata
            .iter_mut()
            .for_each(|drawing| drawing.verdict = if verdicts[0] { "violated" } else { "satisfied" }.to_owned());
        if verdicts == [false; 2] {
            self.spec.warnings.push(
                Diagnostic::warning(property.span, "this automaton can give no verdict")
                    .help("no transition to one can ever be taken"),
            );
        }
        Ok(findings)
    }

    /// Runs automata on the events that a property sees. It can be violated and satisfied as `verdicts` says.
    fn watched(
        &mut self,
        property: &Property,
        network: &Network,
        verdicts: [bool; 2],
        run: impl FnOnce(&mut Self, Clock, &mut Frame) -> Outcome,
    ) -> Planned<Findings> {
        budget::check_pools(property, network, &self.spec.terms)?;
        let mut findings = Findings::new(self.b.bit(false));
        let (when, reset) =
            (self.optional_condition(property.when, true), self.optional_condition(property.reset, false));
        let hidden_unsure = self.b.and_not(when.unsure, reset.holds);
        findings.stops.push((Reason::UnknownValue, self.b.or(hidden_unsure, reset.unsure)));
        let view = View { step: self.b.and_not(when.holds, reset.holds), reset: reset.holds };
        let (register, begun) = self.restarting("begun", 1, 0u32);
        let (enable, next) = (self.b.or(view.step, view.reset), self.b.not(view.reset));
        self.b.drive(register, enable, next);
        let clock = Clock { step: view.step, first: self.b.not(begun), axes: &[] };
        let outcome = run(self, clock, &mut Frame::new(view));

        findings.gaps.extend(
            [(Reason::UnknownValue, outcome.unsure), (Reason::Capacity, outcome.overflow)]
                .map(|(reason, bit)| (reason, self.b.and(view.step, bit))),
        );
        let possible = verdicts.map(|possible| self.b.bit(possible));
        findings.violated = self.b.all([possible[0], view.step, outcome.fails]);
        findings.satisfied = self.b.all([possible[1], view.step, outcome.holds]);
        findings.exercised = view.step;
        if property.reset.is_none() {
            let open = [
                self.b.and(possible[0], outcome.may_fail),
                self.b.and(possible[1], outcome.may_hold),
                findings.violated,
                findings.satisfied,
            ];
            let open = self.b.some(open);
            findings.ends = self.b.and_not(view.step, open);
        }
        outcome.parts.iter().for_each(|nodes| self.b.part(nodes));
        [findings.explanation.can_be_violated, findings.explanation.can_be_satisfied] = verdicts;
        self.describe(network, &mut findings.explanation);
        self.stream_witness(&outcome, &mut findings);
        Ok(findings)
    }
}
