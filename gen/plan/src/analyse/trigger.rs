//! What must happen on the stream for a property to check anything.
//!
//! With `false` in place of what a formula asks, it fails wherever it asks anything. The failures of that *mutant* are
//! counted by a second monitor.

use indexmap::IndexSet;
use twinwatch_lang::{
    Automaton, Definition, Destination, Op, Property, Quantifier, QueueRead, SignalId, Spec, Term, TermId,
};

use super::guards::{Guarded, conjuncts, opened};
use super::stream::conjunct_network;
use crate::automaton::{Goal, Network};
use crate::logic::Fuel;
use crate::normalise::Conjunct;
use crate::options::Stores;
use crate::reads::signals_read;
use crate::rewrite::Rewrite;
use crate::store_plan::{Trigger, TriggerMonitor};

/// Where counting triggers needs a store, it stops here.
pub const MOST_COUNTED: u64 = 10_000;
/// Past this many parts, the rest of a formula counts as triggered.
const MOST_MUTATED: usize = 2000;
/// How many triggers of one property are named.
const MOST_NAMED: usize = 4;

/// Triggers have fuel of their own, so that the host refuses just what a device does.
#[derive(Default)]
pub struct TriggerFuels {
    /// For guards within guards, which can ask more than the property itself.
    pub nested: Fuel,
    /// For outermost guards, which must not go without because of those.
    pub outermost: Fuel,
}

struct Mutant {
    formula: TermId,
    /// The trigger in words, if there is one.
    text: Option<String>,
}

struct Mutator<'a> {
    spec: &'a mut Spec,
    allowance: usize,
    /// Whether it looks for further guards inside what a guard demands.
    is_nesting: bool,
}

/// If guards within guards are too much to monitor, the outermost ones are the trigger.
pub fn stream_trigger(spec: &mut Spec, property: &Property, source: TermId, fuels: &TriggerFuels) -> Option<Trigger> {
    [(true, &fuels.nested), (false, &fuels.outermost)].into_iter().find_map(|(is_nesting, fuel)| {
        let mut mutator = Mutator { spec, allowance: MOST_MUTATED, is_nesting };
        let Mutant { formula, text } = mutator.mutant(Goal::of(source), true);
        monitored(spec, property, formula, text?, fuel)
    })
}

/// A block is triggered by what takes it out of its initial states.
pub fn block_trigger(spec: &mut Spec, property: &Property, block: &Automaton, fuel: &Fuel) -> Option<Trigger> {
    let mut guards = Vec::new();
    for transition in block.states.iter().filter(|state| state.initial).flat_map(|state| &state.transitions) {
        match transition.target {
            Destination::State(to) if !block.states[to].initial || !transition.assignments.is_empty() => {
                guards.push(transition.guard)
            }
            _ => {}
        }
    }
    let is_plain = |&guard: &TermId| spec.terms.facts(guard).variables.is_empty() && spec.terms.truth(guard).is_none();
    if guards.is_empty() || !guards.iter().all(is_plain) {
        return None;
    }
    let leaves = spec.terms.any(guards);
    let stays = spec.terms.not(leaves);
    let formula = spec.terms.make(Op::Always(None), &[stays]);
    monitored(spec, property, formula, format!("`{}`", spec.show(leaves, &[])), fuel)
}

/// A mutant that no fixed monitor can hold, or that cannot fail, tells nothing.
fn monitored(spec: &mut Spec, property: &Property, mutant: TermId, text: String, fuel: &Fuel) -> Option<Trigger> {
    let conjuncts = Conjunct::all(spec, property, mutant, fuel).ok()?;
    let networks =
        conjuncts.iter().map(|conjunct| conjunct_network(spec, property, conjunct, Stores::Cheapest, fuel).ok());
    let network = Network::gate(true, networks.collect::<Option<_>>()?);
    let limit = network.states().any(|state| state.is_stored()).then_some(MOST_COUNTED);
    network.can_fail().then_some(Trigger { text, monitor: TriggerMonitor::Stream(network), limit })
}

impl Mutator<'_> {
    fn constant(&mut self, value: bool) -> Mutant {
        Mutant { formula: self.spec.terms.int(value), text: None }
    }

    fn is_untriggered(&self, mutant: &Mutant) -> bool {
        self.spec.terms.truth(mutant.formula) == Some(false)
    }

    /// `is_outermost` says that no guard has been passed on the way here.
    fn mutant(&mut self, goal: Goal, is_outermost: bool) -> Mutant {
        if self.allowance == 0 || !(is_outermost || self.is_nesting) {
            return self.constant(false);
        }
        self.allowance -= 1;
        let goal = opened(self.spec, goal);
        let Term { op, args } = self.spec.terms[goal.term].clone();
        let last = args.last().map_or(goal, |&arg| goal.with(arg));
        let around = match (op, goal.negated) {
            (Op::And, false) | (Op::Or | Op::Implies, true) => return self.conjunction(goal, is_outermost),
            (Op::And, true) | (Op::Or | Op::Implies, false) => return self.disjunction(goal, is_outermost),
            (Op::If, _) => return self.choice(goal, &args),
            (Op::Int(_), _) => return self.constant(self.spec.terms.truth(goal.term) != Some(goal.negated)),
            (Op::Recur(_), false) => return Mutant { formula: goal.term, text: None },
            (Op::Always(bound), false) | (Op::Eventually(bound), true) => Op::Always(bound),
            (Op::Quantified(quantifier, variable), negated) if (quantifier == Quantifier::Forall) != negated => {
                Op::Quantified(Quantifier::Forall, variable)
            }
            (op @ (Op::Next(_) | Op::Freeze(_)), _) => op,
            (Op::Fixpoint(fixpoint), false) if fixpoint.greatest => Op::Fixpoint(fixpoint),
            (Op::Until | Op::WeakUntil, false) if is_outermost => {
                let kept = self.mutant(goal.with(args[0]), true);
                return Mutant { formula: self.spec.terms.make(Op::WeakUntil, &[kept.formula, args[1]]), ..kept };
            }
            _ => return self.demand(goal.term, is_outermost),
        };
        let inner = self.mutant(last, is_outermost);
        if self.is_untriggered(&inner) {
            return inner;
        }
        let operands = [&args[..args.len() - 1], &[inner.formula]].concat();
        Mutant { formula: self.spec.terms.make(around, &operands), ..inner }
    }

    /// What is asked of nothing but queues is not checked until one of them has had an entry.
    fn demand(&mut self, term: TermId, is_outermost: bool) -> Mutant {
        let push = |signal: SignalId| match self.spec.signals[signal.0].definition {
            Definition::Queue(queue, QueueRead::Age | QueueRead::Count | QueueRead::Reached(_)) => {
                Some(self.spec.queues[queue].push)
            }
            _ => None,
        };
        let pushes: Option<IndexSet<TermId>> = signals_read(self.spec, &[term]).into_iter().map(push).collect();
        let fails = self.constant(false);
        match pushes.filter(|pushes| is_outermost && !pushes.is_empty()) {
            Some(pushes) => {
                let pushed = self.spec.terms.any(pushes);
                self.guarded(pushed, fails)
            }
            None => fails,
        }
    }

    /// A conjunction is triggered with any of its parts.
    fn conjunction(&mut self, goal: Goal, is_outermost: bool) -> Mutant {
        let parts = conjuncts(self.spec, goal).into_iter().map(|part| self.mutant(part, is_outermost)).collect();
        self.any_of(parts)
    }

    fn any_of(&mut self, parts: Vec<Mutant>) -> Mutant {
        if parts.iter().any(|part| self.is_untriggered(part)) {
            return self.constant(false);
        }
        let formula = self.spec.terms.all(parts.iter().map(|part| part.formula));
        let mut texts = Vec::from_iter(IndexSet::<String>::from_iter(parts.into_iter().filter_map(|part| part.text)));
        if texts.len() > MOST_NAMED {
            texts.splice(MOST_NAMED.., ["another like them".to_owned()]);
        }
        Mutant { formula, text: (!texts.is_empty()).then(|| texts.join(" or ")) }
    }

    fn choice(&mut self, goal: Goal, args: &[TermId]) -> Mutant {
        let otherwise = self.spec.terms.not(args[0]);
        let cases = [(args[0], args[1]), (otherwise, args[2])].map(|(guard, demand)| {
            let demand = self.mutant(goal.with(demand), false);
            self.guarded(guard, demand)
        });
        self.any_of(cases.into())
    }

    fn disjunction(&mut self, goal: Goal, is_outermost: bool) -> Mutant {
        let Guarded { mut guards, demands } = Guarded::read(self.spec, goal, is_outermost);
        let terms = &mut self.spec.terms;
        // In `id == x -> !valid` the comparison is the check itself: values that all differ have passed.
        let is_plain = |term: TermId| !terms.facts(term).future && terms.facts(term).variables.is_empty();
        if demands.iter().all(|demand| is_plain(demand.term)) {
            let parts = |&guard: &TermId| match self.spec.terms.facts(guard).variables.is_empty() {
                true => vec![Goal::of(guard)],
                false => conjuncts(self.spec, Goal::of(guard)),
            };
            let conditions = guards.iter().flat_map(parts);
            let mut conditions: Vec<Goal> = conditions.collect();
            conditions.retain(|condition| self.spec.terms.facts(condition.term).variables.is_empty());
            guards = conditions.into_iter().map(|condition| condition.as_term(&mut self.spec.terms)).collect();
        }
        let guard = self.spec.terms.all(guards);
        let demand = match demands[..] {
            [demand] => self.mutant(demand, is_outermost && self.spec.terms.truth(guard) == Some(true)),
            _ => self.constant(false),
        };
        self.guarded(guard, demand)
    }

    fn guarded(&mut self, guard: TermId, demand: Mutant) -> Mutant {
        let terms = &mut self.spec.terms;
        let idle = terms.not(guard);
        let formula = terms.or(idle, demand.formula);
        if terms.truth(guard) == Some(true) {
            return demand;
        } else if terms.truth(formula).is_some() {
            return Mutant { formula, text: None };
        }
        let guard = self.spec.show(guard, &[]);
        let text = demand.text.map_or(format!("`{guard}`"), |inner| format!("`{guard}` and then {inner}"));
        Mutant { formula, text: Some(text) }
    }
}
