//! Automata as circuits: a bit for each state, and its registers beside it.

use num_bigint::BigInt;
use twinwatch_circuit::{Node, RegisterId};
use twinwatch_lang::{Op, Span};

use super::*;
use crate::lower::{Clock, Frame, Lowering, Value};

/// What is known of a formula after this event.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub fails: Node,
    pub holds: Node,
    /// An unknown value is needed at this event.
    pub unsure: Node,
}

/// An instance that is active at this event.
struct Instance {
    state: usize,
    active: Node,
    registers: Vec<Value>,
}

/// An edge that is taken into a state.
#[derive(Clone)]
struct Arrival {
    taken: Node,
    values: Vec<Value>,
    /// Whether its timer starts now, and is not counted on.
    fresh: bool,
}

/// The registers that keep a state's one instance.
struct Kept {
    active: RegisterId,
    values: Vec<RegisterId>,
}

/// What one step of an automaton does.
pub struct Step {
    pub bad: Node,
    /// Some state is active afterwards.
    pub alive: Node,
    pub unsure: Node,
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
        let (fails, holds) =
            (outcomes.iter().map(|outcome| outcome.fails), outcomes.iter().map(|outcome| outcome.holds));
        let (fails, holds) =
            if conjunction { (self.b.some(fails), self.b.all(holds)) } else { (self.b.all(fails), self.b.some(holds)) };
        let (unsure, settled) = (self.b.some(outcomes.iter().map(|outcome| outcome.unsure)), self.b.or(fails, holds));
        Outcome { fails, holds, unsure: self.b.and_not(unsure, settled) }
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

    fn part(&mut self, name: &str, part: &Part, clock: Clock, ends: Node, frame: &mut Frame, once: bool) -> Outcome {
        let step = self.automaton(name, &part.automaton, clock, frame);
        let bad = if once && !part.inverted { step.bad } else { self.ever(&format!("{name}reached"), clock, step.bad) };
        // An edge that was not taken for want of a value may have led to a state that is still active.
        let doubtful = self.ever(&format!("{name}doubtful"), clock, step.unsure);
        let alive = self.b.and_not(step.alive, ends);
        let open = self.b.some([bad, doubtful, alive]);
        let (over, unsure) = (self.b.not(open), self.b.and_not(step.unsure, bad));
        if part.inverted {
            Outcome { fails: over, holds: bad, unsure }
        } else {
            Outcome { fails: bad, holds: over, unsure }
        }
    }

    pub fn automaton(&mut self, name: &str, automaton: &Automaton<TermId>, clock: Clock, frame: &mut Frame) -> Step {
        let mut entered = vec![false; automaton.states.len()];
        automaton.edges().filter_map(|(_, edge)| edge.to).for_each(|to| entered[to] = true);
        let (mut instances, mut kept, mut lines) = (Vec::new(), Vec::new(), Vec::new());
        for (index, state) in automaton.states.iter().enumerate() {
            let name = format!("{name}state{index}");
            let for_ever = |edge: &Edge<TermId>| edge.to == Some(0) && self.spec.terms.as_int(edge.guard).is_some();
            if index == 0 && (!entered[0] || state.edges.iter().any(for_ever)) {
                instances.push(Instance {
                    state: 0,
                    active: if entered[0] { self.b.bit(true) } else { clock.first },
                    registers: Vec::new(),
                });
                continue;
            }
            let (active, stored) = self.b.register(&name, 1, 0u32, clock.axes);
            let now = if index == 0 { self.b.or(stored, clock.first) } else { self.b.and_not(stored, clock.first) };
            if let Keeping::Line(age) = state.keeping {
                instances.extend(self.line(&name, index, state, age, now, clock));
                lines.push((index, active));
                continue;
            }
            let (values, registers) = state
                .registers
                .iter()
                .map(|register| {
                    let declared = &self.spec.variables[register.0];
                    let ty = declared.range.smallest_type();
                    let (register, bits) =
                        self.b.register(&format!("{name}_{}", declared.name), ty.width, 0u32, clock.axes);
                    (register, Value { signed: ty.signed, ..self.certain(bits) })
                })
                .unzip();
            instances.push(Instance { state: index, active: now, registers });
            kept.push((index, Kept { active, values }));
        }

        let mut arrivals = vec![Vec::new(); automaton.states.len()];
        let (mut bad, mut unsure) = (Vec::new(), Vec::new());
        for instance in &instances {
            let state = &automaton.states[instance.state];
            let mut own = (!state.registers.is_empty())
                .then(|| self.with_registers(frame, &state.registers, &instance.registers));
            for edge in &state.edges {
                let (arrival, doubt) = self.take(edge, automaton, instance.active, own.as_mut().unwrap_or(frame));
                unsure.push(doubt);
                match edge.to {
                    Some(to) => arrivals[to].push(arrival),
                    None => bad.push(arrival.taken),
                }
            }
        }
        for (index, registers) in kept {
            self.keep(&registers, automaton.states[index].keeping, &arrivals[index], clock);
        }
        for (index, entrance) in lines {
            let entering =
                self.b.some(arrivals[index].iter().filter(|arrival| arrival.fresh).map(|arrival| arrival.taken));
            self.b.drive(entrance, clock.step, entering);
        }
        let alive = self.b.some(arrivals.iter().flatten().map(|arrival| arrival.taken));
        Step { bad: self.b.some(bad), alive, unsure: self.b.some(unsure) }
    }

    /// A delay line acts as two instances: the one whose wait is over, and one for all that are still waiting.
    fn line(
        &mut self,
        name: &str,
        index: usize,
        state: &State<TermId>,
        age: u64,
        entered: Node,
        clock: Clock,
    ) -> [Instance; 2] {
        let (limit, ty) = (state.timers[0].limit, self.spec.variables[state.registers[0].0].range.smallest_type());
        let due = self.delay_line(name, clock, entered, limit - age);
        let earlier = self.recently(name, clock, entered, limit - age - 1);
        [(due, limit), (self.b.or(entered, earlier), age)].map(|(active, age)| Instance {
            state: index,
            active,
            registers: vec![self.constant(&BigInt::from(age), ty)],
        })
    }

    pub fn with_registers(&mut self, frame: &Frame, registers: &[VariableId], values: &[Value]) -> Frame {
        let mut frame = frame.clone();
        for (&register, &value) in registers.iter().zip(values) {
            let range = self.spec.variables[register.0].range.clone();
            frame.set(self.spec.terms.leaf(Op::Variable(register), range, Span::default()), value);
        }
        frame
    }

    /// An edge from an instance that is `active`, and whether it needs an unknown value.
    fn take(
        &mut self,
        edge: &Edge<TermId>,
        automaton: &Automaton<TermId>,
        active: Node,
        frame: &mut Frame,
    ) -> (Arrival, Node) {
        let guard = self.lower(frame, edge.guard);
        let registers = edge.to.map_or(&[][..], |to| &automaton.states[to].registers);
        let values = registers.iter().zip(&edge.values).map(|(register, &value)| {
            let value = self.lower(frame, value);
            self.convert(value, self.spec.variables[register.0].range.smallest_type())
        });
        let values: Vec<Value> = values.collect();
        let certain = [self.surely(guard), self.all_known(&values)];
        let (certain, possible) = (self.b.all(certain), self.possibly(guard));
        let doubt = self.b.and_not(possible, certain);
        let fresh = edge.values.first().is_some_and(|&value| self.spec.terms.as_int(value).is_some());
        (Arrival { taken: self.b.and(active, certain), values, fresh }, self.b.and(active, doubt))
    }

    fn keep(&mut self, kept: &Kept, keeping: Keeping, arrivals: &[Arrival], clock: Clock) {
        // Fresh timers meet each other first, and then counted ones, which are never younger.
        let (fresh, counted): (Vec<Arrival>, Vec<Arrival>) =
            arrivals.iter().cloned().partition(|arrival| arrival.fresh);
        let mut better = |best: Arrival, other: Arrival| {
            let is_better = match keeping {
                Keeping::Oldest | Keeping::Youngest if best.fresh != other.fresh => {
                    self.b.bit(other.fresh == (keeping == Keeping::Youngest))
                }
                Keeping::Oldest => self.is_less(best.values[0], other.values[0]),
                Keeping::Youngest => self.is_less(other.values[0], best.values[0]),
                _ => self.b.bit(true),
            };
            let preferred = self.b.implies(best.taken, is_better);
            let wins = self.b.and(other.taken, preferred);
            let values = best
                .values
                .iter()
                .zip(&other.values)
                .map(|(old, new)| Value { bits: self.b.mux(wins, new.bits, old.bits), ..*old });
            Arrival { values: values.collect(), taken: self.b.or(best.taken, other.taken), fresh: best.fresh }
        };
        let finalists = [fresh, counted].map(|arrivals| arrivals.into_iter().reduce(&mut better));
        let best = finalists.into_iter().flatten().reduce(better);
        let Some(Arrival { taken, values, .. }) = best else { return };
        self.b.drive(kept.active, clock.step, taken);
        kept.values.iter().zip(values).for_each(|(&register, value)| self.b.drive(register, clock.step, value.bits));
    }
}
