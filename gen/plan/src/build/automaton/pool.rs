//! A pool of entries.
//!
//! On the host it is indexed, so that an event visits only the slots that it can wake. Their timers and counters then
//! catch up.

use twinwatch_circuit::{AxisId, GROWING, Node, PoolId, Port, RegisterId, State};
use twinwatch_lang::VariableId;
use twinwatch_sim::{HostBuilder, Index, Interval, MOST_INTERVALS, Selector};

use super::counters::Counter;
use super::entry::{Shape, Word, adjusted};
use super::instance::{Instance, Instances, is_inhabited};
use super::stepper::Stepper;
use crate::automaton::{Order, Wakeup};
use crate::build::index::sift;
use crate::expression::{Value, Values};
use crate::limits::{DEFAULT_OBLIGATIONS, EVENT_BITS};
use crate::logic::sieve;

pub struct Pool {
    id: PoolId,
    pub axes: Vec<AxisId>,
    pub shape: Shape,
    fields: Vec<RegisterId>,
    sleep: Option<Sleep>,
    counters: Vec<Counter>,
}

/// What lets the host leave a slot alone.
#[derive(Clone, Copy)]
struct Sleep {
    /// The number of steps so far.
    steps: Node,
    /// The step at which a slot was last visited, and that at which it must next be.
    visited: RegisterId,
    alarm: RegisterId,
}

/// A new entry, if `wanted` is set. One that varies over the pool's axis is asked for by each slot.
pub struct Request {
    pub wanted: Node,
    pub words: Vec<Node>,
}

/// What became of a pool's requests.
pub struct Granted {
    pub refused: Vec<Node>,
    /// Some entry has an active instance afterwards.
    pub alive: Node,
}

impl Pool {
    pub fn new(stepper: &mut Stepper, name: &str, shape: Shape, axes: usize) -> Pool {
        let slots = stepper.lowering.target.sized(stepper.layout.capacity.unwrap_or(DEFAULT_OBLIGATIONS));
        let name = format!("{}{name}", stepper.scope.name);
        let declared: Vec<(String, u32)> = shape.words.iter().map(|it| (it.name(stepper), it.width(stepper))).collect();
        let b = &mut stepper.lowering.b;
        let (id, axes) = b.pool(&name, slots, axes);
        let fields: Vec<RegisterId> =
            declared.iter().map(|(name, width)| b.register(name, *width, 0u32, &axes[..1]).0).collect();
        let sleep = (slots == GROWING).then(|| {
            let (register, steps) = b.register(&format!("{name}_steps"), u64::BITS, 1u32, &[]);
            let next = b.increment(steps);
            b.drive(register, stepper.scope.clock.step, next);
            let mut field = |field: &str| b.register(&format!("{name}_{field}"), u64::BITS, 0u32, &axes[..1]).0;
            Sleep { steps, visited: field("visited"), alarm: field("alarm") }
        });
        shape.list(stepper, |b| {
            b.listing(&name, State::Pool(id), &Vec::from_iter(fields.iter().copied().map(State::Register)))
        });
        let wakeups = stepper.layout.wakeups.iter().filter(|it| sleep.is_some() && shape.states.contains(&it.state));
        let counters = wakeups.flat_map(|wakeup| Counter::all(stepper, wakeup, axes[0])).collect();
        Pool { id, axes, shape, fields, sleep, counters }
    }

    /// The words of the slot that `axis` stands for, and its instances as they are at this event.
    pub fn entry(&self, stepper: &mut Stepper, axis: AxisId) -> (Vec<Node>, Instances) {
        let words: Vec<Node> = self.fields.iter().map(|&it| stepper.lowering.b.read_register(it, &[axis])).collect();
        let mut instances = self.shape.decoded(stepper, &words);
        let b = &mut stepper.lowering.b;
        for (state, instance) in &mut instances {
            instance.active = b.and_not(instance.active, stepper.scope.clock.first);
            let Some(sleep) = self.sleep else { continue };
            for counter in self.counters.iter().filter(|counter| counter.state == *state) {
                instance.values[counter.register].bits = counter.value(b, axis);
            }
            let visited = b.read_register(sleep.visited, &[axis]);
            let next = b.increment(visited);
            let missed = b.sub(sleep.steps, next);
            for (register, age) in instance.values.iter_mut().enumerate() {
                if stepper.automaton.states[*state].is_timer(register) {
                    age.bits = adjusted(b, age.bits, &[missed], &[]);
                }
            }
        }
        (words, instances)
    }

    fn word(&self, stepper: &mut Stepper, word: Word) -> Option<Node> {
        Some(stepper.lowering.b.read_register(self.fields[self.shape.words.get_index_of(&word)?], &self.axes[..1]))
    }

    /// Whether the slots of a state all count alike along an edge, so that none becomes a duplicate of another.
    pub fn only_counts(&self, stepper: &Stepper, state: usize, edge: usize) -> bool {
        let counts = |wakeup: &Wakeup| wakeup.state == state && wakeup.counting_edges.contains(&edge);
        self.sleep.is_some() && stepper.layout.wakeups.iter().any(counts)
    }

    /// A visit, if `when` is set, to the slots whose `word` is `value`.
    pub fn visit(&self, stepper: &mut Stepper, word: Word, when: Node, value: Node) -> Option<Selector> {
        let key = self.word(stepper, word)?;
        let b = &mut stepper.lowering.b;
        let when = b.and(stepper.scope.clock.step, when);
        (!b.is_zero(when)).then(|| Selector { equal: vec![[key, value]], ..Selector::new(when, b.bit(true)) })
    }

    /// The instance of a state as a slot has stored it.
    fn stored(&self, stepper: &mut Stepper, state: usize) -> Instance {
        let words = Vec::from_iter(self.fields.iter().map(|&it| stepper.lowering.b.read_register(it, &self.axes[..1])));
        self.shape.instance(stepper, state, &words)
    }

    /// The visits to the slots that can ask as much as a newcomer to a state, or less.
    pub fn visit_rivals(&self, stepper: &mut Stepper, state: usize, newcomer: &Instance) -> Vec<Selector> {
        if self.sleep.is_none() {
            return Vec::new();
        }
        let stored = self.stored(stepper, state);
        let own = &stepper.automaton.states[state];
        let b = &mut stepper.lowering.b;
        let mut rivals = Selector::new(b.and(stepper.scope.clock.step, newcomer.active), stored.active);
        let mut ordered = Vec::new();
        for register in own.data() {
            let [old, new] = [&stored, newcomer].map(|instance| instance.values[register]);
            let counter = self.counters.iter().find(|it| (it.state, it.register) == (state, register));
            match (own.orders[register], counter) {
                (Order::Neither, None) => rivals.equal.push([old.bits, new.bits]),
                (Order::Neither, Some(it)) => rivals.equal.push([it.base(b, self.axes[0]), it.base_for(b, new.bits)]),
                (order, None) if b.width(old.bits) <= u64::BITS => {
                    ordered.push((order, [old, new].map(|it| b.rank(it))))
                }
                _ => {}
            }
        }
        if !rivals.equal.is_empty() {
            // Whatever state a slot is in, one catalogue then serves the wakeups too.
            return vec![Selector { among: b.bit(true), ..rivals }];
        }
        let beyond = |direction: Order| {
            let interval = |&(order, [key, new]): &(Order, [Node; 2])| {
                let least = b.word(b.width(key), 0u32);
                let [low, high] = if order == direction { [new, b.not(least)] } else { [least, new] };
                Interval { key, low, high }
            };
            Selector { within: ordered.iter().take(MOST_INTERVALS).map(interval).collect(), ..rivals.clone() }
        };
        [Order::Greater, Order::Less].map(beyond).into()
    }

    /// Gives each slot its `next` words, frees those that `keep` leaves out, and serves the requests.
    pub fn renew(
        &self,
        stepper: &mut Stepper,
        next: &[Node],
        keep: Node,
        requests: &[Request],
        index: Index,
    ) -> Granted {
        let clock = stepper.scope.clock;
        let b = &mut stepper.lowering.b;
        // A pool has at least one request, even if the automaton turns out never to make one.
        let idle = requests.is_empty().then(|| Request {
            wanted: b.bit(false),
            words: next.iter().map(|&word| b.word(b.width(word), 0u32)).collect(),
        });
        let requests = if idle.is_some() { idle.as_slice() } else { requests };
        for (position, &field) in self.fields.iter().enumerate() {
            b.drive(field, clock.step, next[position]);
            b.on_allocate(field, requests.iter().map(|request| request.words[position]).collect());
        }
        let keep = b.and_not(keep, clock.first);
        let survives_idle = b.not(stepper.frame.seen.reset);
        let kept = b.mux(clock.step, keep, survives_idle);
        b.name(kept, &format!("{}slot_kept", stepper.scope.name));
        let mut wanted: Vec<Node> = requests.iter().map(|request| b.and(clock.step, request.wanted)).collect();
        wanted.iter_mut().for_each(|wanted| *wanted = b.name(*wanted, &format!("{}slot_wanted", stepper.scope.name)));
        let allocation = b.allocate(self.id, kept, &wanted);
        let refused: Vec<Node> =
            (0..requests.len()).map(|request| b.answer(allocation, Port::Refused, request)).collect();
        stepper.step.overflow = b.some(refused.iter().copied().chain([stepper.step.overflow]));

        let stays = self.inhabits(stepper, next, keep);
        let mut inhabited: Vec<Node> = requests.iter().map(|it| self.inhabits(stepper, &it.words, it.wanted)).collect();
        let alive = match self.sleep {
            Some(sleep) => {
                self.set_alarms(stepper, sleep, next, requests);
                self.set_counters(stepper, next, requests);
                self.set_index(stepper, sleep, index);
                inhabited.push(stays);
                self.has_inhabitants(stepper, inhabited)
            }
            None => {
                inhabited.retain(|&bit| stepper.lowering.b[bit].axes.is_empty());
                inhabited.push(stepper.anywhere(Some(self.axes[0]), stays));
                stepper.lowering.b.some(inhabited)
            }
        };
        Granted { refused, alive }
    }

    /// Whether `when` is set, and an entry with these words has an active instance.
    fn inhabits(&self, stepper: &mut Stepper, words: &[Node], when: Node) -> Node {
        let instances = self.shape.decoded(stepper, words);
        let inhabited = is_inhabited(&mut stepper.lowering.b, &instances);
        stepper.lowering.b.and(when, inhabited)
    }

    /// The step at which a timer of an entry with these words next runs out, or 0.
    fn alarm(&self, stepper: &mut Stepper, words: &[Node], steps: Node) -> Node {
        let instances = self.shape.decoded(stepper, words);
        let b = &mut stepper.lowering.b;
        let mut wait = b.word(u64::BITS, u64::MAX);
        for (state, instance) in instances {
            for timer in &stepper.automaton.states[state].timers {
                let age = b.resize(instance.values[timer.register].bits, u64::BITS);
                let limit = b.word(u64::BITS, timer.limit);
                let left = b.sub(limit, age);
                let has_passed = b.less(limit, age);
                let counts = [instance.active, b.less(left, wait), b.not(has_passed)];
                let counts = b.all(counts);
                wait = b.mux(counts, left, wait);
            }
        }
        let never = b.equals(wait, u64::MAX);
        let next = b.increment(steps);
        let alarm = b.add(next, wait);
        b.zero_if(never, alarm)
    }

    fn set_alarms(&self, stepper: &mut Stepper, sleep: Sleep, next: &[Node], requests: &[Request]) {
        let alarms: Vec<Node> =
            requests.iter().map(|request| self.alarm(stepper, &request.words, sleep.steps)).collect();
        let next_alarm = self.alarm(stepper, next, sleep.steps);
        let b = &mut stepper.lowering.b;
        b.drive(sleep.visited, stepper.scope.clock.step, sleep.steps);
        b.on_allocate(sleep.visited, vec![sleep.steps; requests.len()]);
        b.drive(sleep.alarm, stepper.scope.clock.step, next_alarm);
        b.on_allocate(sleep.alarm, alarms);
    }

    fn set_counters(&self, stepper: &mut Stepper, next: &[Node], requests: &[Request]) {
        for counter in &self.counters {
            let mut value =
                |words: &[Node]| self.shape.instance(stepper, counter.state, words).values[counter.register].bits;
            let (next, first) = (value(next), Vec::from_iter(requests.iter().map(|request| value(&request.words))));
            counter.set(&mut stepper.lowering.b, stepper.scope.clock.step, next, &first);
        }
    }

    /// Adds to `index` the visits to the instances of one state that this event can wake.
    fn wake(&self, stepper: &mut Stepper, wakeup: &Wakeup, index: &mut Index) {
        let state = &stepper.automaton.states[wakeup.state];
        let stored = self.stored(stepper, wakeup.state);
        let mut values: Vec<(VariableId, Value)> = state.registers.iter().copied().zip(stored.values).collect();
        if let Some((key, bits)) = state.key.and_then(|key| Some((key, self.word(stepper, Word::Key(key))?))) {
            values.push((key, stepper.typed(key, bits)));
        }
        let mut stirs = wakeup.stirs;
        for counter in self.counters.iter().filter(|counter| counter.state == wakeup.state) {
            stirs = counter.by_base(stepper, stirs, self.axes[0], &mut values);
            index.everywhere = stepper.lowering.b.or(index.everywhere, counter.is_unsure);
        }
        let mut frame = stepper.frame_with(values);
        let sieve = sieve(&mut stepper.lowering.spec.terms, stirs);
        let first = index.selectors.len();
        sift(stepper.lowering, &mut frame, &sieve, &Selector::new(stepper.scope.clock.step, stored.active), index);
        // Few slots have one value, so the states can share a catalogue of them.
        let is_by_value = |it: &&mut Selector| it.within.is_empty() && !it.equal.is_empty();
        index.selectors[first..].iter_mut().filter(is_by_value).for_each(|it| it.among = stepper.lowering.b.bit(true));
    }

    /// Adds to `index` the visits to the instances that this event or a timer can wake.
    fn set_index(&self, stepper: &mut Stepper, sleep: Sleep, mut index: Index) {
        for wakeup in stepper.layout.wakeups.iter().filter(|wakeup| self.shape.states.contains(&wakeup.state)) {
            self.wake(stepper, wakeup, &mut index);
        }
        let clock = stepper.scope.clock;
        let b = &mut stepper.lowering.b;
        if self.shape.states.iter().any(|&state| !stepper.automaton.states[state].timers.is_empty()) {
            let equal = vec![[b.read_register(sleep.alarm, &self.axes[..1]), sleep.steps]];
            index.selectors.push(Selector { equal, ..Selector::new(clock.step, b.bit(true)) });
        }
        let all = b.or(index.everywhere, clock.first);
        index.everywhere = b.mux(clock.step, all, stepper.frame.seen.reset);
        b.index(self.id, index);
    }

    /// The slots that are not visited cannot be asked, so those that are `inhabited` after this event are counted.
    fn has_inhabitants(&self, stepper: &mut Stepper, inhabited: Vec<Node>) -> Node {
        let (_, before) = self.entry(stepper, self.axes[0]);
        let clock = stepper.scope.clock;
        let b = &mut stepper.lowering.b;
        let before = is_inhabited(b, &before);
        let mut count = |bit: Node| if b[bit].axes.is_empty() { bit } else { b.count(self.axes[0], clock.step, bit) };
        let gained: Vec<Node> = inhabited.into_iter().map(&mut count).collect();
        let lost = count(before);
        let name = format!("{}inhabited", stepper.scope.name);
        let count = clock.register(b, &name, EVENT_BITS, |b, count| adjusted(b, count, &gained, &[lost])).next;
        let none = b.equals(count, 0u32);
        b.not(none)
    }
}
