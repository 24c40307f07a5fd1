//! The past of every value of a variable: one state for all that no event has told apart, and a pool for the others.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;
use twinwatch_circuit::{AxisId, Builder, Node, Port, RegisterId};
use twinwatch_lang::{Op, Term, TermId, Terms, Type};

use super::sleep::Sleep;
use crate::build::past::Condition;
use crate::build::state::restarting;
use crate::expression::{Value, Values, operate};
use crate::history::{History, StatePool};
use crate::options::Target;
use crate::readout::Reason;

/// No pool could hold every value of a wider variable.
const WIDEST_EXHAUSTIBLE: u32 = 31;

/// One value of the variable at this event, or all those in the common state.
struct Candidate {
    /// Each part of its next state.
    next: Vec<Node>,
    is_next_known: Node,
    condition: Value,
    value: Value,
}

pub struct PoolBuilder<'a> {
    pub b: &'a mut Builder,
    pub target: Target,
    pub terms: &'a Terms,
    pub history: &'a History,
    pub pool: &'a StatePool,
    /// The value of each term of the stream that the pool reads.
    pub stream: &'a FxHashMap<TermId, Value>,
}

/// A value that the variable is compared with at this event.
struct Newcomer {
    key: Node,
    /// It lies in the domain, and neither a slot nor an earlier newcomer has it.
    is_new: Node,
    candidate: Candidate,
}

impl PoolBuilder<'_> {
    /// The answer to the pool's question, and what makes later answers untrustworthy.
    pub fn build(mut self) -> (Value, Vec<(Reason, Node)>) {
        let name = &self.history.name;
        let key_type = self.pool.domain.smallest_type();
        let (slots, axes) = self.b.pool(name, self.target.sized(self.history.capacity), 1);
        let axis = axes[0];
        // A pool keeps its slots from one capture to the next, so the first event of each drops them.
        let (begun_register, has_begun) = restarting(self.b, self.target, &format!("{name}_begun"), 1, 0u32);
        let always = self.b.bit(true);
        self.b.drive(begun_register, always, always);
        let is_current = if self.target.is_host() { has_begun } else { always };

        let widths: Vec<u32> = self.pool.state.iter().map(|&(part, _)| self.type_of(part).width).collect();
        let (common_registers, common_state): (Vec<RegisterId>, Vec<Node>) =
            widths.iter().map(|&width| restarting(self.b, self.target, &format!("{name}_common"), width, 0u32)).unzip();
        let (fields, own_state): (Vec<RegisterId>, Vec<Node>) =
            widths.iter().map(|&width| self.b.register(&format!("{name}_state"), width, 0u32, &[axis])).unzip();
        let (key_field, key) = self.b.register(&format!("{name}_value"), key_type.width, 0u32, &[axis]);

        let key = Value { signed: key_type.signed, ..self.b.certain(key) };
        let common = self.candidate(None, &common_state);
        let sleep = self.sleep(axis, &own_state);
        let own_state = sleep.as_ref().map_or(own_state.clone(), |sleep| sleep.caught_up(self.b, &own_state));
        let slot = self.candidate(Some(key), &own_state);
        let newcomers = self.newcomers(axis, is_current, key, &common_state);

        let (step, is_unsure) = self.step(axis, is_current, &slot, &common, &newcomers);
        let b = &mut *self.b;
        let reset = b.surely(self.stream[&self.pool.reset]);
        let changes = b.or(step, reset);
        for (&register, &next) in common_registers.iter().zip(&common.next) {
            let next = b.zero_if(reset, next);
            b.drive(register, changes, next);
        }
        for (part, (&field, &next)) in fields.iter().zip(&slot.next).enumerate() {
            b.drive(field, step, next);
            b.on_allocate(field, newcomers.iter().map(|newcomer| newcomer.candidate.next[part]).collect());
        }
        b.on_allocate(key_field, newcomers.iter().map(|newcomer| newcomer.key).collect());
        if let Some(sleep) = sleep {
            sleep.step(b, step, &slot.next, &Vec::from_iter(newcomers.iter().map(|it| &it.candidate.next[..])));
            let mentioned =
                Vec::from_iter(self.pool.compared.iter().map(|term| b.convert(self.stream[term], key_type)));
            let drops_all = b.implies(is_current, reset);
            sleep.index(b, key.bits, &mentioned, drops_all);
        }
        let is_common = is_same(b, &slot.next, &common.next);
        let rejoins = b.and(step, is_common);
        let dropped = b.or(rejoins, reset);
        let keep = b.and_not(is_current, dropped);
        b.name(keep, &format!("{name}_kept"));
        let mut request = |newcomer: &Newcomer| {
            let is_common = is_same(b, &newcomer.candidate.next, &common.next);
            let wanted = [step, newcomer.is_new, b.not(is_common)];
            let wanted = b.all(wanted);
            b.name(wanted, &format!("{name}_wanted"))
        };
        let requests: Vec<Node> = newcomers.iter().map(&mut request).collect();
        let allocation = b.allocate(slots, keep, &requests);
        let mut out_of_room: Vec<Node> =
            (0..requests.len()).map(|request| b.answer(allocation, Port::Refused, request)).collect();
        out_of_room.push(self.may_be_exhausted(&common, &requests));

        let answer = self.answer(axis, is_current, &slot, &common, &newcomers);
        (answer, vec![(Reason::Capacity, self.b.some(out_of_room)), (Reason::UnknownValue, is_unsure)])
    }

    fn type_of(&self, term: TermId) -> Type {
        self.terms.range(term).smallest_type()
    }

    /// An index, if the pool grows and a slot whose value is not mentioned only counts down and answers nothing.
    fn sleep(&mut self, axis: AxisId, state: &[Node]) -> Option<Sleep> {
        (self.target == Target::Host).then_some(())?;
        let idle = self.candidate(None, state);
        let may_answer = self.b.possibly(idle.condition);
        (self.b.is_zero(may_answer) && self.b.is_ones(idle.is_next_known)).then_some(())?;
        let mut values = self.values(None, state);
        let mut timers = Vec::new();
        for ((&counted_down, &old), &next) in self.pool.counted_down.iter().zip(state).zip(&idle.next) {
            let counted_down = self.evaluate(counted_down, &mut values);
            timers.push(next != old);
            (next == old || next == self.b.fit(counted_down, self.b.width(old))).then_some(())?;
        }
        Some(Sleep::new(self.b, &self.history.name, axis, timers))
    }

    fn values(&mut self, key: Option<Value>, state: &[Node]) -> FxHashMap<TermId, Value> {
        let mut values = self.stream.clone();
        values.extend(key.map(|key| (self.pool.variable, key)));
        for (&(part, _), &bits) in self.pool.state.iter().zip(state) {
            values.insert(part, Value { signed: self.type_of(part).signed, ..self.b.certain(bits) });
        }
        values
    }

    /// With no `key`, it stands for the values that equal nothing at this event.
    fn candidate(&mut self, key: Option<Value>, state: &[Node]) -> Candidate {
        let mut values = self.values(key, state);
        let mut next = Vec::new();
        for &(part, term) in &self.pool.state {
            let value = self.evaluate(term, &mut values);
            next.push(self.b.convert(value, self.type_of(part)));
        }
        Candidate {
            is_next_known: self.b.all_known(&next),
            next: next.iter().map(|value| value.bits).collect(),
            condition: self.evaluate(self.pool.question.condition, &mut values),
            value: self.evaluate(self.pool.question.value, &mut values),
        }
    }

    fn evaluate(&mut self, term: TermId, values: &mut FxHashMap<TermId, Value>) -> Value {
        if let Some(&value) = values.get(&term) {
            return value;
        }
        let Term { op, args } = &self.terms[term];
        let value =
            if *op == Op::Equal && args.contains(&self.pool.variable) && !values.contains_key(&self.pool.variable) {
                self.b.integer(&BigInt::ZERO, Type::BOOL)
            } else {
                let operands: Vec<Value> = args.iter().map(|&arg| self.evaluate(arg, values)).collect();
                operate(self.b, self.terms, term, &operands)
            };
        let value = self.b.convert(value, self.type_of(term));
        values.insert(term, value);
        value
    }

    fn newcomers(&mut self, axis: AxisId, is_current: Node, slot_key: Value, common_state: &[Node]) -> Vec<Newcomer> {
        let domain = &self.pool.domain;
        let ty = domain.smallest_type();
        let mut newcomers = Vec::new();
        for (index, term) in self.pool.compared.iter().enumerate() {
            let value = self.stream[term];
            let b = &mut *self.b;
            let has_it = b.are_equal(slot_key, value);
            let mut is_taken = vec![b.any(axis, is_current, has_it)];
            for earlier in self.pool.compared[..index].iter().map(|earlier| self.stream[earlier]) {
                let is_equal = b.are_equal(earlier, value);
                is_taken.push(b.and(is_equal, earlier.known));
            }
            if !domain.contains(self.terms.range(*term)) {
                let [low, high] = [&domain.low, &domain.high].map(|end| b.integer(end, ty));
                is_taken.extend([b.is_less(value, low), b.is_less(high, value)]);
            }
            let is_taken = b.some(is_taken);
            // An unknown value may be any, and what depends on which it is comes out unknown.
            let is_taken = b.and(is_taken, value.known);
            let is_new = b.not(is_taken);
            b.name(is_new, &format!("{}_is_new", self.history.name));
            let key = b.convert(value, ty);
            newcomers.push(Newcomer { key: key.bits, is_new, candidate: self.candidate(Some(key), common_state) });
        }
        newcomers
    }

    /// Whether the state moves on, and whether an unknown value keeps it from that. At power-up it just waits.
    fn step(
        &mut self,
        axis: AxisId,
        is_current: Node,
        slot: &Candidate,
        common: &Candidate,
        newcomers: &[Newcomer],
    ) -> (Node, Node) {
        let b = &mut *self.b;
        let counted = self.stream[&self.pool.step];
        let slot_is_unknown = b.not(slot.is_next_known);
        let mut unknown =
            vec![b.any(axis, is_current, slot_is_unknown), b.not(common.is_next_known), b.not(counted.known)];
        unknown.extend(newcomers.iter().map(|newcomer| b.and_not(newcomer.is_new, newcomer.candidate.is_next_known)));
        let unknown = b.some(unknown);
        let may_count = b.possibly(counted);
        let known = b.not(unknown);
        let moves = Condition::new(b, self.target, Value { known, ..counted }, false, may_count);
        (moves.holds, b.and(may_count, moves.unsure))
    }

    /// Whether the answer rests on the common state when every value may have left it.
    fn may_be_exhausted(&mut self, common: &Candidate, requests: &[Node]) -> Node {
        let b = &mut *self.b;
        let width = self.pool.domain.smallest_type().width;
        let is_asked = b.possibly(common.condition);
        if width > WIDEST_EXHAUSTIBLE || b.is_zero(is_asked) {
            return b.bit(false);
        }
        let room = u64::try_from(self.pool.domain.count()).expect("it is narrow").saturating_sub(requests.len() as u64);
        let (register, taken) = restarting(b, self.target, &format!("{}_taken", self.history.name), width + 1, 0u32);
        let room = b.word(width + 1, room);
        let has_room = b.less(taken, room);
        let more = requests.iter().fold(taken, |count, &request| {
            let one = b.resize(request, width + 1);
            b.add(count, one)
        });
        b.drive(register, has_room, more);
        b.and_not(is_asked, has_room)
    }

    fn answer(
        &mut self,
        axis: AxisId,
        is_current: Node,
        slot: &Candidate,
        common: &Candidate,
        newcomers: &[Newcomer],
    ) -> Value {
        let b = &mut *self.b;
        let verdict = |b: &mut Builder, candidate: &Candidate| {
            let is_met = b.surely(candidate.condition);
            let is_sure = b.and(is_met, candidate.value.known);
            let may_be_met = b.possibly(candidate.condition);
            (is_sure, b.and_not(may_be_met, is_sure))
        };
        let (is_sure, is_unsure) = verdict(b, slot);
        let mut bits = b.first(axis, is_current, is_sure, slot.value.bits);
        let mut sure = vec![b.any(axis, is_current, is_sure)];
        let mut unsure = vec![b.any(axis, is_current, is_unsure)];
        let always = b.bit(true);
        for (counts, candidate) in newcomers.iter().map(|own| (own.is_new, &own.candidate)).chain([(always, common)]) {
            let (is_sure, is_unsure) = verdict(b, candidate);
            let is_sure = b.and(counts, is_sure);
            bits = b.mux(is_sure, candidate.value.bits, bits);
            sure.push(is_sure);
            unsure.push(b.and(counts, is_unsure));
        }
        let sure = b.some(sure);
        let unsure = b.some(unsure);
        Value { bits: b.name(bits, &self.history.name), known: b.implies(unsure, sure), signed: slot.value.signed }
    }
}

fn is_same(b: &mut Builder, first: &[Node], second: &[Node]) -> Node {
    let parts: Vec<Node> = first.iter().zip(second).map(|(&first, &second)| b.equal(first, second)).collect();
    b.all(parts)
}
