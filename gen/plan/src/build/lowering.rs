//! Terms of the present and the past, as nodes of the circuit.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use twinwatch_circuit::{self as circuit, Builder, Circuit, Node, SectionId, optimise, verify, verify_fixed};
use twinwatch_lang::{Bound, Definition, Diagnostic, Op, Signal, SignalId, Spec, Term, TermId, Type, identifier};

use super::delay::LONGEST_SHIFT_REGISTER;
use super::keyed_register::KeyedRegister;
use super::loss::{Doubts, Forgetting, Store};
use super::past::{Condition, Past, Seen};
use super::prev_chain::Taps;
use super::queue::{Ends, Queue};
use super::stamp::EventNumber;
use super::state::Cell;
use crate::expression::{Value, Values, operate};
use crate::limits::{EVENT_BITS, MAX_DELAY};
use crate::logic::Fuel;
use crate::normalise::{SmallDomain, without_quantifiers};
use crate::options::Target;
use crate::rewrite::Rewrite;
use crate::store_plan::{QueuePlan, ages_asked};

/// A `prev[n]` of fewer steps stays in registers, however wide it is.
const SHORTEST_RING: u64 = 17;

/// A circuit in the making, with the nodes that it has for the spec's signals so far.
pub struct Lowering {
    pub spec: Spec,
    pub b: Builder,
    pub target: Target,
    pub number: EventNumber,
    /// What a witness keeps of that.
    pub now: Node,
    pub doubts: Doubts,
    /// What each queue may leave out.
    pub queue_plans: Vec<QueuePlan>,
    /// Faults in expressions, which do not stop the lowering.
    errors: Vec<Diagnostic>,
    /// For the quantifiers in signals.
    fuel: Fuel,
    signals: FxHashMap<SignalId, Value>,
    /// The `reg`s whose next values are still to be lowered.
    undriven: Vec<(Cell, TermId, Type)>,
    /// The queues and keyed registers that have been read, each with whether it has been given its pop or its write.
    queues: BTreeMap<usize, (Queue, bool)>,
    keyed_registers: BTreeMap<usize, (KeyedRegister, bool)>,
    past: FxHashMap<(Seen, TermId), Value>,
    taps: Taps,
    conditions: FxHashMap<(TermId, bool), Condition>,
}

/// What the leaves of a term stand for. A signal of a run is that of the current event unless it is given a value.
#[derive(Clone)]
pub struct Frame {
    /// The events that past operators look back over.
    pub seen: Seen,
    values: FxHashMap<TermId, Value>,
}

impl Frame {
    pub fn new(seen: Seen) -> Frame {
        Frame { seen, values: FxHashMap::default() }
    }

    /// Gives a term its value, in the smallest type of the term's range.
    pub fn set(&mut self, term: TermId, value: Value) {
        self.values.insert(term, value);
    }
}

fn inputs(b: &mut Builder, spec: &Spec, target: Target) -> Vec<Value> {
    let add =
        |b: &mut Builder, name: String, ty: Type| b.input(circuit::Input { name, width: ty.width, signed: ty.signed });
    let bits: Vec<Node> = spec.inputs.iter().map(|input| add(b, input.name.clone(), input.ty)).collect();
    let value = |(input, bits): (&twinwatch_lang::Input, Node)| {
        let known = if target.is_host() { add(b, format!("{}_known", input.name), Type::BOOL) } else { b.bit(true) };
        Value { bits, known, signed: input.ty.signed }
    };
    spec.inputs.iter().zip(bits).map(value).collect()
}

fn event_number(b: &mut Builder, target: Target) -> EventNumber {
    let (counter, now) = b.register("event_number", EVENT_BITS, 0u32, &[]);
    let always = b.bit(true);
    // No capture is long enough to need saturation, and the host is quicker without it.
    let next = if target.is_host() { b.increment(now) } else { b.saturating_increment(now) };
    b.drive(counter, always, next);
    EventNumber::new(b, target, now)
}

impl Lowering {
    pub fn new(spec: Spec, target: Target) -> Lowering {
        let mut b = Builder::default();
        let inputs = inputs(&mut b, &spec, target);
        let signals = spec.signals.iter().enumerate().filter_map(|(id, signal)| match signal.definition {
            Definition::Input(input) => Some((SignalId(id), inputs[input])),
            _ => None,
        });
        let number = event_number(&mut b, target);
        Lowering {
            signals: signals.collect(),
            queue_plans: vec![QueuePlan::default(); spec.queues.len()],
            queues: BTreeMap::new(),
            keyed_registers: BTreeMap::new(),
            number,
            now: number.stamp,
            doubts: Doubts::default(),
            taps: Taps::new(&spec),
            spec,
            b,
            target,
            errors: Vec::new(),
            fuel: Fuel::default(),
            undriven: Vec::new(),
            past: FxHashMap::default(),
            conditions: FxHashMap::default(),
        }
    }

    /// Gives each `reg` and each queue that has been read what changes it, which may read further ones.
    pub fn drive_registers(&mut self) {
        self.b.enter(SectionId::SHARED);
        loop {
            if let Some((cell, next, ty)) = self.undriven.pop() {
                let always = self.b.bit(true);
                let next = self.current_as(next, ty);
                cell.drive(&mut self.b, always, next);
            } else if let Some((&index, _)) = self.queues.iter().find(|(_, (_, is_closed))| !is_closed) {
                self.closed_queue(index);
            } else if let Some((&index, _)) = self.keyed_registers.iter().find(|(_, (_, is_written))| !is_written) {
                self.written_register(index);
            } else {
                return;
            }
        }
    }

    /// The finished circuit, unless an expression was refused.
    pub fn complete(mut self) -> Result<Builder, Vec<Diagnostic>> {
        self.drive_registers();
        self.errors.sort_by_key(Diagnostic::span);
        self.errors.dedup();
        if self.errors.is_empty() { Ok(self.b) } else { Err(self.errors) }
    }

    /// The circuit, without what no output needs.
    pub fn finish(self) -> Result<Circuit, Vec<Diagnostic>> {
        let rules = if self.target.is_host() { verify } else { verify_fixed };
        let built = self.complete()?.finish();
        debug_assert_eq!(rules(&built), Ok(()), "{built}");
        let circuit = optimise(built);
        debug_assert_eq!(rules(&circuit), Ok(()), "{circuit}");
        Ok(circuit)
    }

    /// Builds state in another section.
    pub fn within<T>(&mut self, section: SectionId, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.b.enter(section);
        let built = build(self);
        self.b.enter(outer);
        built
    }

    /// A frame for the current event, in which the past is all events.
    pub fn frame(&mut self) -> Frame {
        Frame::new(Seen { step: self.b.bit(true), reset: self.b.bit(false) })
    }

    /// A term at the current event.
    pub fn current(&mut self, term: TermId) -> Value {
        let mut frame = self.frame();
        self.lower(&mut frame, term)
    }

    pub fn lower(&mut self, frame: &mut Frame, term: TermId) -> Value {
        if let Some(&value) = frame.values.get(&term) {
            return value;
        }
        let ty = self.spec.terms.range(term).smallest_type();
        let Term { op, args } = self.spec.terms[term].clone();
        let value = match op {
            Op::Signal(signal) | Op::Of(_, signal) => self.signal(signal),
            Op::Prev | Op::Once(_) | Op::Since => self.look_back(frame.seen, term),
            Op::Freeze(variable) => {
                let body = self.spec.terms.with_value(args[1], variable, args[0]);
                self.lower(frame, body)
            }
            Op::Quantified(..) => match without_quantifiers(&mut self.spec, term, SmallDomain::Guessed, &self.fuel) {
                Ok(plain) => self.lower(frame, plain.term),
                Err(error) => {
                    self.errors.push(error);
                    self.b.integer(&0.into(), ty)
                }
            },
            _ => {
                let operands: Vec<Value> = args.iter().map(|&arg| self.lower(frame, arg)).collect();
                operate(&mut self.b, &self.spec.terms, term, &operands)
            }
        };
        let value = self.b.convert(value, ty);
        frame.values.insert(term, value);
        value
    }

    /// Says what a made-up signal means for the property that is being built.
    pub fn define(&mut self, signal: SignalId, value: Value) {
        self.signals.insert(signal, value);
    }

    pub fn signal(&mut self, id: SignalId) -> Value {
        if let Some(&value) = self.signals.get(&id) {
            return value;
        }
        let Signal { name, ty, definition } = self.spec.signals[id.0].clone();
        let value = self.within(SectionId::SHARED, |lowering| match definition {
            Definition::Let(term) => {
                let value = lowering.current(term);
                lowering.b.name(value.bits, &name);
                value
            }
            Definition::Reg { start, next, settles } => {
                let (cell, value) = Cell::new(&mut lowering.b, lowering.target, &name, ty, &start);
                lowering.doubts.add_cell(cell, settles);
                lowering.undriven.push((cell, next, ty));
                value
            }
            Definition::Planned(_) => {
                lowering.errors.push(Diagnostic::unplaced(format!("the planner has no store for `{name}`")));
                lowering.b.integer(&0.into(), ty)
            }
            Definition::Queue(index, read) => {
                lowering.open_queue(index);
                let (queue, _) = &lowering.queues[&index];
                let value = lowering.doubts.within(&mut lowering.b, Store::Queue(index), |b| queue.read(b, read));
                lowering.b.name(value.bits, &name);
                value
            }
            Definition::Keyed { register, key } => {
                let key = lowering.current(key);
                lowering.open_register(register);
                let value = lowering.keyed_registers[&register].0.read(&mut lowering.b, key);
                lowering.b.name(value.bits, &lowering.spec.keyed_registers[register].name);
                value
            }
            Definition::Input(_) => unreachable!("inputs have their values from the start"),
        });
        self.signals.insert(id, value);
        value
    }

    /// A made-up signal with this value.
    pub fn add_signal(&mut self, name: String, ty: Type, value: Value) -> SignalId {
        let definition = Definition::Let(self.spec.terms.int(0));
        self.spec.signals.push(Signal { name, ty, definition });
        let signal = SignalId(self.spec.signals.len() - 1);
        self.define(signal, value);
        signal
    }

    fn current_as(&mut self, term: TermId, ty: Type) -> Value {
        let value = self.current(term);
        self.b.convert(value, ty)
    }

    fn open_queue(&mut self, index: usize) {
        if self.queues.contains_key(&index) {
            return;
        }
        let declared = self.spec.queues[index].clone();
        let ends = Ends {
            reset: self.optional_condition(declared.reset, false),
            push: self.condition(declared.push, false),
            keys: declared.keys.map(|keys| [keys.push, keys.pop].map(|key| self.current_as(key, keys.ty))),
            fields: declared.fields.iter().map(|field| self.current_as(field.value, field.ty)).collect(),
            now: self.now,
        };
        let ages: Vec<u64> = ages_asked(&self.spec, index).collect();
        let pushed = ends.fields.iter().chain(ends.keys.iter().map(|[key, _]| key));
        let takes = pushed.flat_map(|value| [value.bits, value.known]).chain([ends.push.holds]);
        let takes = takes.map(|word| (ends.push.holds, word)).collect();
        let name = identifier(&declared.name);
        self.doubts.declare(Store::Queue(index), Forgetting { name, reset: ends.reset.holds, takes, horizon: None });
        let open = |b: &mut Builder| Queue::open(b, self.target, &declared, &self.queue_plans[index], &ages, ends);
        let queue = self.doubts.within(&mut self.b, Store::Queue(index), open);
        self.queues.insert(index, (queue, false));
    }

    /// A queue that has been given its pop. No term may be half lowered, since the pop can read anything.
    pub fn closed_queue(&mut self, index: usize) -> &Queue {
        self.within(SectionId::SHARED, |lowering| {
            lowering.open_queue(index);
            let (mut queue, false) = lowering.queues[&index].clone() else { return };
            let pop = lowering.condition(lowering.spec.queues[index].pop, false);
            let key = lowering.spec.queues[index].keys.map_or(pop.holds, |keys| lowering.current(keys.pop).bits);
            lowering.doubts.feed(Store::Queue(index), [(pop.holds, key)]);
            lowering.doubts.within(&mut lowering.b, Store::Queue(index), |b| queue.close(b, pop));
            lowering.queues.insert(index, (queue, true));
        });
        &self.queues[&index].0
    }

    fn open_register(&mut self, index: usize) {
        let declared = &self.spec.keyed_registers[index];
        let key_type = self.spec.terms.range(declared.key).smallest_type();
        self.keyed_registers
            .entry(index)
            .or_insert_with(|| (KeyedRegister::new(&mut self.b, self.target, declared, key_type), false));
    }

    /// Likewise, a keyed register that has been given its write.
    pub fn written_register(&mut self, index: usize) -> &KeyedRegister {
        self.within(SectionId::SHARED, |lowering| {
            lowering.open_register(index);
            let (mut register, false) = lowering.keyed_registers[&index].clone() else { return };
            let declared = lowering.spec.keyed_registers[index].clone();
            let key = lowering.current(declared.key);
            let when = lowering.optional_condition(declared.when, true);
            let next = lowering.current(declared.next);
            register.write(&mut lowering.b, key, when, next);
            lowering.keyed_registers.insert(index, (register, true));
        });
        &self.keyed_registers[&index].0
    }

    /// The value of a signal in its own type, below a bit that is set if it is unknown.
    pub fn packed_signal(&mut self, signal: SignalId) -> Node {
        let value = self.signal(signal);
        let value = self.b.convert(value, self.spec.signals[signal.0].ty);
        self.b.packed(value)
    }

    /// A condition that counts as `at_power_up` until it has been known once.
    pub fn condition(&mut self, term: TermId, at_power_up: bool) -> Condition {
        if let Some(&condition) = self.conditions.get(&(term, at_power_up)) {
            return condition;
        }
        let condition = self.within(SectionId::SHARED, |lowering| {
            let value = lowering.current(term);
            let always = lowering.b.bit(true);
            Condition::new(&mut lowering.b, lowering.target, value, at_power_up, always)
        });
        self.conditions.insert((term, at_power_up), condition);
        condition
    }

    /// A condition that is always `absent` if it was left out.
    pub fn optional_condition(&mut self, term: Option<TermId>, absent: bool) -> Condition {
        let term = term.unwrap_or_else(|| self.spec.terms.int(absent));
        self.condition(term, false)
    }

    fn look_back(&mut self, seen: Seen, term: TermId) -> Value {
        if let Some(&value) = self.past.get(&(seen, term)) {
            return value;
        }
        let value = self.within(SectionId::SHARED, |lowering| lowering.past_operator(seen, term));
        self.past.insert((seen, term), value);
        value
    }

    fn past_operator(&mut self, seen: Seen, term: TermId) -> Value {
        let Term { op, mut args } = self.spec.terms[term].clone();
        let ty = self.spec.terms.range(term).smallest_type();
        let is_long = |&(_, steps): &(TermId, u64)| {
            steps >= SHORTEST_RING && steps * u64::from(ty.width) > LONGEST_SHIFT_REGISTER
        };
        let ring = (op == Op::Prev).then(|| self.taps.stretch(&self.spec.terms, term)).filter(is_long);
        args[0] = ring.map_or(args[0], |(source, _)| source);
        let mut frame = Frame::new(seen);
        let operands: Vec<Value> = args.iter().map(|&arg| self.lower(&mut frame, arg)).collect();
        let (operator, subject) = match op {
            Op::Prev => ("prev", args[0]),
            Op::Since => ("since", args[1]),
            _ => ("once", args[0]),
        };
        let subject = match self.spec.terms[subject].op {
            Op::Signal(signal) => self.spec.signals[signal.0].name.as_str(),
            _ => "value",
        };
        let mut past = Past { b: &mut self.b, target: self.target, seen, name: format!("{operator}_{subject}") };
        match op {
            Op::Prev => {
                let sample = past.sample(ty, operands[0], operands[1]);
                let Some((_, steps)) = ring else {
                    let (cell, old) = past.previous(ty, sample);
                    self.doubts.add_cell(cell, None);
                    return old;
                };
                let Past { b, target, name, .. } = past;
                let store = Store::Bounded(seen, term);
                let takes = [sample.value.bits, sample.value.known].map(|word| (sample.is_taken, word)).into();
                let horizon = Some((sample.is_taken, steps));
                self.doubts.declare(store, Forgetting { name: name.clone(), reset: seen.reset, takes, horizon });
                self.doubts.within(b, store, |b| Past { b, target, seen, name }.long_ago(sample, steps))
            }
            Op::Once(Some(Bound { low, .. })) if low > MAX_DELAY => {
                let message = format!("this needs a delay line of {low} events, and the limit is {MAX_DELAY}");
                self.errors.push(Diagnostic::error(self.spec.terms.facts(term).span, message));
                operands[0]
            }
            Op::Once(Some(bound)) => {
                let Past { b, target, name, .. } = past;
                let store = Store::Bounded(seen, term);
                let takes = vec![(seen.step, operands[0].bits), (seen.step, operands[0].known)];
                let horizon = Some((seen.step, bound.high));
                self.doubts.declare(store, Forgetting { name: name.clone(), reset: seen.reset, takes, horizon });
                self.doubts.within(b, store, |b| Past { b, target, seen, name }.once_within(operands[0], bound))
            }
            Op::Once(None) => {
                let always = past.b.integer(&1.into(), Type::BOOL);
                past.since(always, operands[0])
            }
            _ => past.since(operands[0], operands[1]),
        }
    }
}
