//! The queues whose entries a property cannot leave waiting for ever.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use twinwatch_lang::{Body, Definition, Destination, Op, Property, QueueRead, Spec, Term, TermId};

/// What it does to a property if a term becomes true, or greater.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Effect {
    Helps,
    Harms,
    Either,
}

impl Effect {
    fn opposite(self) -> Effect {
        match self {
            Effect::Helps => Effect::Harms,
            Effect::Harms => Effect::Helps,
            Effect::Either => Effect::Either,
        }
    }

    /// The effect of an operand of `op`.
    fn of_operand(self, op: &Op, position: usize) -> Effect {
        match (op, position) {
            (Op::Not | Op::Implies | Op::Less, 0) | (Op::Sub, 1) => self.opposite(),
            (Op::Implies | Op::Less | Op::If, 1..) | (Op::Sub | Op::Prev, 0) => self,
            (Op::And | Op::Or | Op::Add | Op::Min | Op::Max | Op::Once(_) | Op::Since, _) => self,
            (Op::Freeze(_), 0) | (Op::Recur(_), _) => Effect::Either,
            (Op::Fixpoint(fixpoint), _) if position < fixpoint.parameters.len() => Effect::Either,
            (Op::Freeze(_) | Op::Quantified(..), _) => self,
            _ if op.is_future() => self,
            _ => Effect::Either,
        }
    }
}

/// The terms of a property on the stream. What a formula over runs or an assumption reads is no deadline.
fn roots(property: &Property) -> Vec<(TermId, Effect)> {
    let mut roots = match &property.body {
        Body::Runs(_) => return Vec::new(),
        Body::Stream(formula) => vec![(*formula, Effect::Helps)],
        Body::Automaton(block) => {
            let transitions = || block.states.iter().flat_map(|state| &state.transitions);
            let reaches = |verdict: Destination| transitions().any(|transition| transition.target == verdict);
            let taking = match [Destination::Violated, Destination::Satisfied].map(reaches) {
                [true, true] => Effect::Either,
                [true, false] => Effect::Harms,
                [false, _] => Effect::Helps,
            };
            let values = transitions().flat_map(|it| &it.assignments).filter_map(|&(_, value)| value);
            transitions().map(|it| (it.guard, taking)).chain(values.map(|value| (value, Effect::Either))).collect()
        }
    };
    roots.extend(property.when.into_iter().chain(property.reset).map(|condition| (condition, Effect::Either)));
    roots
}

/// The queues in which an entry that grows old can harm a property. In `take -> q.oldest >= 9` it can only help.
pub fn owed_queues(spec: &Spec, property: &Property) -> BTreeSet<usize> {
    let mut open = roots(property);
    let mut seen = FxHashSet::default();
    let mut owed = BTreeSet::new();
    let either = |term: TermId| (term, Effect::Either);
    while let Some((term, effect)) = open.pop() {
        if !seen.insert((term, effect)) {
            continue;
        }
        let Term { op, args } = &spec.terms[term];
        open.extend(args.iter().enumerate().map(|(position, &arg)| (arg, effect.of_operand(op, position))));
        let Op::Signal(signal) = op else { continue };
        match spec.signals[signal.0].definition {
            Definition::Input(_) => {}
            Definition::Let(value) | Definition::Reg { next: value, .. } => open.push((value, effect)),
            Definition::Planned(ref terms) => open.extend(terms.iter().copied().map(either)),
            Definition::Keyed { register, key } => {
                let register = &spec.keyed_registers[register];
                open.push((register.next, effect));
                open.extend([key, register.key].into_iter().chain(register.when).map(either));
            }
            Definition::Queue(queue, QueueRead::Reached(_)) if effect != Effect::Helps => _ = owed.insert(queue),
            // A pop that waits for an age is how entries expire, and no demand on them.
            Definition::Queue(..) => {}
        }
    }
    owed
}
