//! From the steps of automata to what is known of a formula, in three values.

use twinwatch_circuit::Node;

use super::Evidence;
use crate::automaton::{Network, Part};
use crate::lower::{Clock, Frame, Lowering};

/// What is known of a formula after this event.
#[derive(Clone)]
pub struct Outcome {
    pub fails: Node,
    pub holds: Node,
    /// Some continuation may still make it fail, or hold.
    pub may_fail: Node,
    pub may_hold: Node,
    /// An unknown value is needed at this event.
    pub unsure: Node,
    /// A store has no room at this event.
    pub overflow: Node,
    /// The instances that can reach an end, each with the value that this gives its part.
    pub evidence: Vec<(bool, Evidence)>,
    /// The outcomes under the top gate, or else this one: each as the nodes that carry it.
    pub parts: Vec<Vec<Node>>,
}

impl Lowering {
    /// `ends` says that no event follows. Only if `once` may `fails` be set at the first event that it could be alone.
    pub fn network(
        &mut self,
        name: &str,
        network: &Network,
        clock: Clock,
        ends: Node,
        frame: &mut Frame,
        once: bool,
    ) -> Outcome {
        let (conjunction, inputs) = match network {
            Network::Part(part) => return self.part(name, part, clock, ends, frame, once),
            Network::Gate(conjunction, inputs) => (*conjunction, inputs),
        };
        let outcome =
            |(index, input)| self.network(&format!("{name}{index}_"), input, clock, ends, frame, once && conjunction);
        let outcomes: Vec<Outcome> = inputs.iter().enumerate().map(outcome).collect();
        let mut join = |all: bool, bit: fn(&Outcome) -> Node| {
            if all { self.b.all(outcomes.iter().map(bit)) } else { self.b.some(outcomes.iter().map(bit)) }
        };
        let (fails, may_fail) = (join(!conjunction, |it| it.fails), join(!conjunction, |it| it.may_fail));
        let (holds, may_hold) = (join(conjunction, |it| it.holds), join(conjunction, |it| it.may_hold));
        let (unsure, overflow) = (join(false, |it| it.unsure), join(false, |it| it.overflow));
        let settled = self.b.or(fails, holds);
        let (unsure, overflow) = (self.b.and_not(unsure, settled), self.b.and_not(overflow, settled));
        let parts = outcomes.iter().map(|it| vec![it.fails, it.holds, it.overflow]).collect();
        Outcome {
            fails,
            holds,
            may_fail,
            may_hold,
            unsure,
            overflow,
            evidence: outcomes.into_iter().flat_map(|it| it.evidence).collect(),
            parts,
        }
    }

    /// Whether `bit` is set now, or has been since the first event.
    pub fn ever(&mut self, name: &str, clock: Clock, bit: Node) -> Node {
        if self.b.is_zero(bit) || self.b.is_ones(clock.first) {
            return bit;
        }
        let (register, stored) = self.b.register(name, 1, 0u32, clock.axes);
        let before = self.b.and_not(stored, clock.first);
        let ever = self.b.or(before, bit);
        self.b.drive(register, clock.step, ever);
        ever
    }

    /// The outcome of an `automaton` block, which gives a verdict only by reaching it.
    pub fn block(&mut self, part: &Part, clock: Clock, frame: &mut Frame) -> Outcome {
        let step = self.automaton("", &part.automaton, &part.layout, clock, frame);
        let (alive, evidence) = (
            self.b.some(step.active),
            step.evidence.into_iter().flat_map(|evidence| [(false, evidence.clone()), (true, evidence)]),
        );
        let parts = vec![vec![step.bad, step.good, step.overflow]];
        Outcome {
            fails: step.bad,
            holds: step.good,
            may_fail: alive,
            may_hold: alive,
            unsure: step.unsure,
            overflow: step.overflow,
            evidence: evidence.collect(),
            parts,
        }
    }

    fn part(&mut self, name: &str, part: &Part, clock: Clock, ends: Node, frame: &mut Frame, once: bool) -> Outcome {
        let step = self.automaton(name, &part.automaton, &part.layout, clock, frame);
        let bad = if once && !part.inverted { step.bad } else { self.ever(&format!("{name}reached"), clock, step.bad) };
        // An instance that was lost, for want of a value or of room, may still be active.
        let lost = self.b.or(step.unsure, step.overflow);
        let (doubtful, alive) =
            (self.ever(&format!("{name}doubtful"), clock, lost), self.b.some(step.active.iter().copied()));
        let alive = self.b.and_not(alive, ends);
        let open = self.b.some([bad, doubtful, alive]);
        let (over, unsure, overflow) =
            (self.b.not(open), self.b.and_not(step.unsure, bad), self.b.and_not(step.overflow, bad));

        let states = || part.automaton.states.iter().zip(&part.prospects).zip(&step.active);
        let may_be_bad = self.b.some(
            states()
                .filter(|((state, (harmful, _)), _)| *harmful || state.is_stored())
                .map(|(_, &active)| active)
                .chain([bad]),
        );
        let lasts = self.b.some(
            states()
                .filter(|((state, (_, immortal)), _)| *immortal && !state.is_stored())
                .map(|(_, &active)| active)
                .chain([bad]),
        );
        let mut sides = [(bad, may_be_bad), (over, self.b.not(lasts))];
        sides.rotate_left(usize::from(part.inverted));
        let [(fails, may_fail), (holds, may_hold)] = sides;
        let evidence = step.evidence.into_iter().map(|evidence| (part.inverted, evidence)).collect();
        Outcome {
            fails,
            holds,
            may_fail,
            may_hold,
            unsure,
            overflow,
            evidence,
            parts: vec![vec![fails, holds, overflow]],
        }
    }
}
