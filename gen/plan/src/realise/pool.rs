//! What the stores of instances have in common: the words of an entry, and a pool of entries.
//!
//! On the host a pool is indexed, so that an event visits only the slots that it can stir. Their timers then catch up.

use indexmap::IndexSet;
use twinwatch_circuit::{AxisId, GROWING, Index, Node, PoolId, Port, RegisterId, Watch};
use twinwatch_lang::VariableId;

use super::{Instance, Stepper};
use crate::EVENT_BITS;
use crate::automaton::{DEFAULT_OBLIGATIONS, Probe};
use crate::lower::Value;

/// What a word of an entry holds. The words of slices belong to one state each, and those of other entries are shared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Word {
    Key(VariableId),
    Active(usize),
    Register(Option<usize>, VariableId),
    Since(Option<usize>),
    /// The entry has changed at its last step, and so may have become a duplicate.
    Changed,
}

/// An instance for each state of a store.
pub type Instances = Vec<(usize, Instance)>;

pub struct Shape {
    pub states: Vec<usize>,
    pub words: IndexSet<Word>,
}

impl Shape {
    pub fn word(&self, words: &[Node], word: Word) -> Option<Node> {
        Some(words[self.words.get_index_of(&word)?])
    }
}

pub struct Pool {
    id: PoolId,
    pub axes: Vec<AxisId>,
    pub shape: Shape,
    fields: Vec<RegisterId>,
    /// On the host: the number of steps so far, and the fields for when a slot was last visited and must next be.
    sleep: Option<(Node, [RegisterId; 2])>,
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

impl Stepper<'_> {
    pub(super) fn shape(&self, states: Vec<usize>, more: Option<Word>) -> Shape {
        let mut words: IndexSet<Word> = more.into_iter().collect();
        for &index in &states {
            let (state, owner) = (&self.automaton.states[index], self.automaton.states[index].key.map(|_| index));
            words.insert(Word::Active(index));
            words.extend(state.registers.iter().map(|&register| Word::Register(owner, register)));
            words.insert(Word::Since(owner));
        }
        Shape { states, words }
    }

    /// The name and the width of a word.
    pub(super) fn declared(&self, word: Word) -> (String, u32) {
        let prefix = |owner: Option<usize>| {
            format!("{}{}", self.name, owner.map_or("held".to_owned(), |state| format!("state{state}")))
        };
        let named = |owner, variable: VariableId| {
            (format!("{}_{}", prefix(owner), self.l.spec.variables[variable.0].name), self.type_of(variable).width)
        };
        match word {
            Word::Key(key) => named(None, key),
            Word::Active(state) => (format!("{}_active", prefix(Some(state))), 1),
            Word::Register(owner, register) => named(owner, register),
            Word::Since(owner) => (format!("{}_from", prefix(owner)), EVENT_BITS),
            Word::Changed => (format!("{}_changed", prefix(None)), 1),
        }
    }

    pub(super) fn decoded(&mut self, shape: &Shape, words: &[Node]) -> Instances {
        let instance = |&index: &usize| {
            let (state, word) = (&self.automaton.states[index], |word: Word| {
                shape.word(words, word).expect("the shape has every word of its states")
            });
            let owner = state.key.map(|_| index);
            let values = state
                .registers
                .iter()
                .map(|&register| self.typed(register, word(Word::Register(owner, register))))
                .collect();
            (
                index,
                Instance { active: word(Word::Active(index)), values, since: word(Word::Since(owner)), fresh: false },
            )
        };
        shape.states.iter().map(instance).collect()
    }

    /// The words for some instances, with `first` as the word that belongs to none of them, and zeros for the rest.
    pub(super) fn encoded(&mut self, shape: &Shape, instances: &[(usize, Instance)], first: Node) -> Vec<Node> {
        let widths: Vec<u32> = shape.words.iter().map(|&word| self.declared(word).1).collect();
        let mut words: Vec<Node> = widths.into_iter().map(|width| self.l.b.word(width, 0u32)).collect();
        words[0] = first;
        for (index, instance) in instances {
            let (state, owner) = (&self.automaton.states[*index], self.automaton.states[*index].key.map(|_| *index));
            let registers = state
                .registers
                .iter()
                .zip(&instance.values)
                .map(|(&register, value)| (Word::Register(owner, register), value.bits));
            for (word, node) in
                registers.chain([(Word::Active(*index), instance.active), (Word::Since(owner), instance.since)])
            {
                shape.words.get_index_of(&word).into_iter().for_each(|position| words[position] = node);
            }
        }
        words
    }

    pub(super) fn is_inhabited(&mut self, instances: &[(usize, Instance)]) -> Node {
        self.l.b.some(instances.iter().map(|(_, instance)| instance.active))
    }

    /// A count that starts at 0 with the stretch, and is `next(count)` after each step. Returns both.
    pub(super) fn tally(&mut self, name: &str, width: u32, next: impl FnOnce(&mut Self, Node) -> Node) -> [Node; 2] {
        let (register, stored) = self.l.b.register(&format!("{}{name}", self.name), width, 0u32, &[]);
        let count = self.l.b.zero_if(self.clock.first, stored);
        let next = next(self, count);
        self.l.b.drive(register, self.clock.step, next);
        [count, next]
    }

    /// `count` with the numbers in `gained` added, and those in `lost` taken away.
    pub(super) fn adjusted(&mut self, count: Node, gained: &[Node], lost: &[Node]) -> Node {
        let (b, changes) =
            (&mut self.l.b, gained.iter().map(|&by| (by, true)).chain(lost.iter().map(|&by| (by, false))));
        changes.fold(count, |count, (by, up)| {
            let by = b.resize(by, b.width(count));
            if up { b.add(count, by) } else { b.sub(count, by) }
        })
    }

    /// The value of a probe; whether it surely matters; and whether it may, though something about it is unknown.
    fn probed(&mut self, probe: &Probe) -> (Value, Node, Node) {
        let mut frame = self.frame_with(self.single_values(probe.reads));
        let range = self.l.spec.variables[probe.variable.0].range.clone();
        let fits = crate::rewrite::Rewrite::within(&mut self.l.spec.terms, probe.value, &range);
        let [value, fits, relevant] = [probe.value, fits, probe.relevant].map(|term| self.l.lower(&mut frame, term));
        let is_there =
            probe.reads.and_then(|state| Some(self.singles[state].as_ref()?.active)).unwrap_or(self.l.b.bit(true));
        let (is_there, relevant) = (self.l.certain(is_there), self.l.conjunction(relevant, fits));
        let relevant = self.l.conjunction(relevant, is_there);
        let (surely, possibly) = (self.l.surely(relevant), self.l.possibly(relevant));
        let (matters, bits) = (self.l.b.and(surely, value.known), self.l.fit(value, range.smallest_type().width));
        (self.typed(probe.variable, bits), matters, self.l.b.and_not(possibly, matters))
    }

    /// Likewise for several probes of one variable, of which those with the same value become one.
    pub(super) fn all_probed(&mut self, probes: &[Probe]) -> Vec<(Value, Node, Node)> {
        let mut all: Vec<(Value, Node, Node)> = Vec::new();
        for (value, matters, blind) in probes.iter().map(|probe| self.probed(probe)).collect::<Vec<_>>() {
            match all.iter_mut().find(|other| other.0 == value) {
                Some(other) => *other = (value, self.l.b.or(other.1, matters), self.l.b.or(other.2, blind)),
                None => all.push((value, matters, blind)),
            }
        }
        all
    }

    pub(super) fn pool(&mut self, name: &str, shape: Shape, axes: usize) -> Pool {
        let slots = self.l.sized(self.layout.capacity.unwrap_or(DEFAULT_OBLIGATIONS));
        let (name, declared): (String, Vec<(String, u32)>) =
            (format!("{}{name}", self.name), shape.words.iter().map(|&word| self.declared(word)).collect());
        let (id, axes) = self.l.b.pool(&name, slots, axes);
        let fields = declared.iter().map(|(name, width)| self.l.b.register(name, *width, 0u32, &axes[..1]).0).collect();
        let sleep = (slots == GROWING).then(|| {
            let (register, steps) = self.l.b.register(&format!("{name}_steps"), u64::BITS, 1u32, &[]);
            let next = self.l.b.increment(steps);
            self.l.b.drive(register, self.clock.step, next);
            (
                steps,
                ["visited", "alarm"]
                    .map(|field| self.l.b.register(&format!("{name}_{field}"), u64::BITS, 0u32, &axes[..1]).0),
            )
        });
        Pool { id, axes, shape, fields, sleep }
    }

    /// The words of the slot that `axis` stands for, and its instances as they are at this event.
    pub(super) fn entry(&mut self, pool: &Pool, axis: AxisId) -> (Vec<Node>, Instances) {
        let words: Vec<Node> = pool.fields.iter().map(|&field| self.l.b.read_register(field, &[axis])).collect();
        let mut instances = self.decoded(&pool.shape, &words);
        for (index, instance) in &mut instances {
            instance.active = self.l.b.and_not(instance.active, self.clock.first);
            let Some((steps, [visited, _])) = pool.sleep else { continue };
            let visited = self.l.b.read_register(visited, &[axis]);
            let next = self.l.b.increment(visited);
            let missed = self.l.b.sub(steps, next);
            for (_, age) in instance
                .values
                .iter_mut()
                .enumerate()
                .filter(|&(register, _)| self.automaton.states[*index].is_timer(register))
            {
                age.bits = self.adjusted(age.bits, &[missed], &[]);
            }
        }
        (words, instances)
    }

    /// The step at which a timer of an entry with these words next runs out, or 0.
    fn alarm(&mut self, shape: &Shape, words: &[Node], steps: Node) -> Node {
        let mut wait = self.l.b.word(u64::BITS, u64::MAX);
        for (index, instance) in self.decoded(shape, words) {
            for timer in &self.automaton.states[index].timers {
                let b = &mut self.l.b;
                let (age, limit) =
                    (b.resize(instance.values[timer.register].bits, u64::BITS), b.word(u64::BITS, timer.limit));
                let left = b.sub(limit, age);
                let (passed, sooner) = (b.less(limit, age), b.less(left, wait));
                let counts = [instance.active, sooner, b.not(passed)];
                let counts = b.all(counts);
                wait = b.mux(counts, left, wait);
            }
        }
        let (never, next) = (self.l.b.equals(wait, u64::MAX), self.l.b.increment(steps));
        let alarm = self.l.b.add(next, wait);
        self.l.b.zero_if(never, alarm)
    }

    /// A visit, if `when` is set, to the slots whose `word` is `value`.
    pub(super) fn watch(&mut self, pool: &Pool, word: Word, when: Node, value: Node) -> Option<Watch> {
        let field = self.l.b.read_register(pool.fields[pool.shape.words.get_index_of(&word)?], &pool.axes[..1]);
        Some(Watch { field, when: self.l.b.and(self.clock.step, when), value })
            .filter(|watch| !self.l.b.is_zero(watch.when))
    }

    /// The visits to the instances that this event can stir.
    fn stirred(&mut self, pool: &Pool) -> Vec<Watch> {
        let mut watches = Vec::new();
        for stirring in self.layout.stirrings.iter().filter(|stirring| pool.shape.states.contains(&stirring.state)) {
            let (always, key) = (self.l.lower(self.frame, stirring.always), self.automaton.states[stirring.state].key);
            let mut everyone = self.l.possibly(always);
            for probe in &stirring.probes {
                let (value, matters, blind) = self.probed(probe);
                let word = if key == Some(probe.variable) {
                    Word::Key(probe.variable)
                } else {
                    Word::Register(key.map(|_| stirring.state), probe.variable)
                };
                watches.extend(self.watch(pool, word, matters, value.bits));
                everyone = self.l.b.or(everyone, blind);
            }
            let set = self.l.b.bit(true);
            watches.extend(self.watch(pool, Word::Active(stirring.state), everyone, set));
        }
        watches
    }

    /// Gives each slot its `next` words, frees those that `keep` leaves out, and serves the requests.
    pub(super) fn renew(
        &mut self,
        pool: &Pool,
        next: &[Node],
        keep: Node,
        requests: &[Request],
        mut index: Index,
    ) -> Granted {
        let (axis, step, reset) = (pool.axes[0], self.clock.step, self.frame.view.reset);
        for (position, &field) in pool.fields.iter().enumerate() {
            self.l.b.drive(field, step, next[position]);
            self.l.b.on_allocate(field, requests.iter().map(|request| request.words[position]).collect());
        }
        let (keep, idle) = (self.l.b.and_not(keep, self.clock.first), self.l.b.not(reset));
        let (kept, wanted): (Node, Vec<Node>) = (
            self.l.b.mux(step, keep, idle),
            requests.iter().map(|request| self.l.b.and(step, request.wanted)).collect(),
        );
        let allocation = self.l.b.allocate(pool.id, kept, &wanted);
        let refused: Vec<Node> =
            (0..requests.len()).map(|request| self.l.b.port(allocation, Port::Refused, request)).collect();
        self.step.overflow = self.l.b.some(refused.iter().copied().chain([self.step.overflow]));

        let inhabits = |this: &mut Self, words: &[Node], when: Node| {
            let instances = this.decoded(&pool.shape, words);
            let inhabited = this.is_inhabited(&instances);
            this.l.b.and(when, inhabited)
        };
        let stays = inhabits(self, next, keep);
        let newcomers: Vec<Node> =
            requests.iter().map(|request| inhabits(self, &request.words, request.wanted)).collect();
        let Some((steps, [visited, alarm])) = pool.sleep else {
            let newcomers: Vec<Node> = newcomers.into_iter().filter(|&bit| self.l.b[bit].axes.is_empty()).collect();
            let stays = self.anywhere(Some(axis), stays);
            return Granted { refused, alive: self.l.b.some(newcomers.into_iter().chain([stays])) };
        };
        let alarms: Vec<Node> = requests.iter().map(|request| self.alarm(&pool.shape, &request.words, steps)).collect();
        let next_alarm = self.alarm(&pool.shape, next, steps);
        for (field, next, new) in [(visited, steps, vec![steps; requests.len()]), (alarm, next_alarm, alarms)] {
            self.l.b.drive(field, step, next);
            self.l.b.on_allocate(field, new);
        }
        index.watches.extend(self.stirred(pool));
        if pool.shape.states.iter().any(|&state| !self.automaton.states[state].timers.is_empty()) {
            index.watches.push(Watch { field: self.l.b.read_register(alarm, &[axis]), when: step, value: steps });
        }
        let all = self.l.b.or(index.everywhere, self.clock.first);
        index.everywhere = self.l.b.mux(step, all, reset);
        self.l.b.index(pool.id, index);

        // The slots that are not visited cannot be asked, so those that are inhabited are counted.
        let (_, before) = self.entry(pool, axis);
        let before = self.is_inhabited(&before);
        let mut count = |bit: Node| if self.l.b[bit].axes.is_empty() { bit } else { self.l.b.count(axis, step, bit) };
        let (gained, lost): (Vec<Node>, Node) =
            (newcomers.into_iter().chain([stays]).map(&mut count).collect(), count(before));
        let [_, inhabited] = self.tally("inhabited", EVENT_BITS, |this, count| this.adjusted(count, &gained, &[lost]));
        let none = self.l.b.equals(inhabited, 0u32);
        Granted { refused, alive: self.l.b.not(none) }
    }
}
