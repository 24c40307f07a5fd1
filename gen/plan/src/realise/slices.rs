//! Slices: the default one in registers, and those of the values that have split off from it in a pool or a table.
//!
//! A value that is not stored has the default slice. Whatever goes wrong, the stores hold nothing that is not truly
//! owed: where a value cannot be stored, the default gives up what that value does not owe.

use num_traits::ToPrimitive;
use twinwatch_circuit::{AxisId, Index, Node, bits_for};

use super::pool::{Instances, Pool, Request, Shape, Word};
use super::single::Kept;
use super::slice_table::Lookup;
use super::{Instance, Stepper};
use crate::automaton::Slices;
use crate::lower::Value;

/// One slice, once its instances have said where they go.
pub struct Leaving {
    /// The default slice has none.
    pub key: Option<Value>,
    /// It is there at all.
    pub exists: Node,
    axis: Option<AxisId>,
    /// The instances that stay in it.
    staying: Instances,
}

enum Store {
    /// With the slice of each slot, and those of the probes that have no slot yet, which start as the default.
    Pool(Pool, Leaving, Vec<Leaving>),
    Table(Lookup),
}

pub struct Sliced<'a> {
    slices: &'a Slices,
    states: Vec<usize>,
    kept: Vec<Kept>,
    default: Leaving,
    store: Store,
    /// A probe is unknown, so it is not known which values the default still stands for.
    blind: Node,
    /// If the values can run out: the register and the number of those that are stored, and how many there are.
    split: Option<(twinwatch_circuit::RegisterId, Node, u64)>,
}

impl<'a> Stepper<'a> {
    pub(super) fn slice_shape(&self, slices: &Slices) -> Shape {
        self.shape(
            (0..self.automaton.states.len()).filter(|&state| self.automaton.states[state].key.is_some()).collect(),
            Some(Word::Key(slices.key)),
        )
    }

    /// Takes the edges of a slice, and sends on what leaves it.
    pub(super) fn leave_slice(
        &mut self,
        instances: &[(usize, Instance)],
        key: Option<Value>,
        exists: Node,
        axis: Option<AxisId>,
    ) -> Leaving {
        let automaton =
            self.layout.slices.as_ref().filter(|_| key.is_none()).map_or(self.automaton, |slices| &slices.generic);
        let mut staying = Vec::new();
        for (from, instance) in instances {
            if self.l.b.is_zero(instance.active) {
                continue;
            }
            let (arrivals, doubt) = self.leave(automaton, *from, instance, key);
            for ((position, edge), arrival) in automaton.states[*from].edges.iter().enumerate().zip(arrivals) {
                match edge.to.filter(|&to| automaton.states[to].key.is_some() && edge.spread.is_none()) {
                    Some(to) => staying.push((to, arrival)),
                    None => {
                        let active = self.l.b.and(exists, arrival.active);
                        self.send((*from, position), instance, key, &Instance { active, ..arrival }, axis);
                    }
                }
            }
            let doubt = self.l.b.and(exists, doubt);
            self.doubt(axis, doubt);
        }
        Leaving { key, exists, axis, staying }
    }

    /// The instances of a slice after this event.
    pub(super) fn enter_slice(&mut self, slices: &Slices, states: &[usize], slice: &Leaving) -> Instances {
        let mut enter = |state: usize| {
            let mut arrivals: Vec<Instance> =
                slice.staying.iter().filter(|(to, _)| *to == state).map(|(_, arrival)| arrival.clone()).collect();
            for ((from, position), arrival) in self.arrived(state) {
                let automaton = if slice.key.is_some() { self.automaton } else { &slices.generic };
                let Some(spread) = automaton.states[from].edges[position].spread else { continue };
                let source = self.single_values(Some(from).filter(|&from| !automaton.states[from].is_stored()));
                let mut frame = self.frame_with(source.into_iter().chain(slice.key.map(|key| (slices.key, key))));
                let reaches = self.l.lower(&mut frame, spread);
                let doubt = [slice.exists, arrival.active, self.l.b.not(reaches.known)];
                let (doubt, reaches) = (self.l.b.all(doubt), self.l.surely(reaches));
                self.doubt(slice.axis, doubt);
                arrivals.push(Instance { active: self.l.b.and(arrival.active, reaches), ..arrival });
            }
            (state, self.best(state, arrivals))
        };
        states.iter().map(|&state| enter(state)).collect()
    }

    /// For each state, whether two slices differ in it.
    pub(super) fn differences(&mut self, one: &Instances, other: &Instances) -> Vec<Node> {
        let differs = |((state, one), (_, other)): (&(usize, Instance), &(usize, Instance))| {
            let (same, either) = (self.covers(*state, one, other, true), self.l.b.or(one.active, other.active));
            let alike = self.l.b.all([one.active, other.active, same]);
            self.l.b.and_not(either, alike)
        };
        one.iter().zip(other).map(differs).collect()
    }

    fn default_slice(&mut self, slices: &Slices, states: &[usize]) -> (Vec<Kept>, Instances) {
        let (mut kept, mut instances) = (Vec::new(), Vec::new());
        for &state in states {
            let enters = |(_, edge): (usize, &crate::automaton::Edge<_>)| {
                edge.to == Some(state) && self.l.spec.terms.as_int(edge.spread.unwrap_or(edge.guard)) != Some(&0.into())
            };
            let (registers, instance) =
                if slices.generic.edges().any(enters) { Some(self.kept(state)).unzip() } else { (None, None) };
            kept.extend(registers);
            let instance = Instance { since: self.l.now, ..instance.unwrap_or_else(|| self.absent(state)) };
            self.singles[state] = Some(instance.clone());
            instances.push((state, instance));
        }
        (kept, instances)
    }

    /// Returns the store, the probes that are not in it, and whether one is unknown.
    fn leave_slice_pool(&mut self, slices: &Slices, default: &Instances) -> (Store, Vec<Node>, Node) {
        let pool = self.pool("values", self.slice_shape(slices), 1);
        let (axis, always) = (pool.axes[0], self.l.b.bit(true));
        let (words, instances) = self.entry(&pool, axis);
        let (key, exists) = (self.typed(slices.key, words[0]), self.l.b.not(self.clock.first));
        let entries = self.leave_slice(&instances, Some(key), exists, Some(axis));
        let (mut newcomers, mut blind): (Vec<Leaving>, Vec<Node>) = (Vec::new(), Vec::new());
        for (value, matters, unknown) in self.all_probed(&slices.probes) {
            let (asked, same) = (self.l.b.all([self.clock.step, exists, matters]), self.l.are_equal(key, value));
            let mut is_there = self.l.b.any(axis, asked, same);
            for earlier in &newcomers {
                let same = earlier.key.map_or(always, |earlier| self.l.are_equal(earlier, value));
                let same = self.l.b.and(earlier.exists, same);
                is_there = self.l.b.or(is_there, same);
            }
            let is_new = self.l.b.and_not(matters, is_there);
            newcomers.push(self.leave_slice(default, Some(value), is_new, None));
            blind.push(unknown);
        }
        let new = newcomers.iter().map(|slice| slice.exists).collect();
        (Store::Pool(pool, entries, newcomers), new, self.l.b.some(blind))
    }

    pub(super) fn leave_slices(&mut self, slices: &'a Slices) -> Sliced<'a> {
        let states = self.slice_shape(slices).states;
        let (kept, instances) = self.default_slice(slices, &states);
        let (store, newcomers, blind, slots) = match &slices.table {
            Some(table) => {
                let (lookup, newcomer, blind) = self.leave_slice_table(slices, table, &instances);
                let slots = lookup.slots();
                (Store::Table(lookup), vec![newcomer], blind, slots)
            }
            None => {
                let (store, newcomers, blind) = self.leave_slice_pool(slices, &instances);
                (
                    store,
                    newcomers,
                    blind,
                    self.l.sized(self.layout.capacity.unwrap_or(crate::automaton::DEFAULT_OBLIGATIONS)),
                )
            }
        };
        self.doubt(None, blind);
        let values = self.l.spec.variables[slices.key.0]
            .range
            .count()
            .to_u64()
            .filter(|&values| values <= slots + newcomers.len() as u64 && !kept.is_empty());
        let (mut exists, mut split) = (self.l.b.not(blind), None);
        if let Some(values) = values {
            let (register, stored) = self.l.b.register(&format!("{}split_off", self.name), bits_for(values), 0u32, &[]);
            let count = self.l.b.zero_if(self.clock.first, stored);
            let mentioned = self.adjusted(count, &newcomers, &[]);
            let none_left = self.l.b.equals(mentioned, values);
            (exists, split) = (self.l.b.and_not(exists, none_left), Some((register, count, values)));
        }
        Sliced { slices, states, kept, default: self.leave_slice(&instances, None, exists, None), store, blind, split }
    }

    /// The visits that a pool of slices needs besides those to stirred instances.
    fn slice_index(&mut self, slices: &Slices, pool: &Pool) -> Index {
        let mut index = Index { everywhere: self.l.b.bit(false), watches: Vec::new() };
        for (value, matters, _) in self.all_probed(&slices.probes) {
            index.watches.extend(self.watch(pool, Word::Key(slices.key), matters, value.bits));
        }
        for &(from, when, to) in &self.layout.broadcasts {
            let (when, source) = (
                self.l.lower(self.frame, when),
                self.singles[from]
                    .as_ref()
                    .filter(|_| !self.automaton.states[from].is_stored())
                    .map(|source| source.active),
            );
            let (when, source, clear) =
                (self.l.possibly(when), source.unwrap_or(self.l.b.bit(true)), self.l.b.bit(false));
            let when = self.l.b.and(when, source);
            if self.automaton.states[to].registers.is_empty() {
                index.watches.extend(self.watch(pool, Word::Active(to), when, clear));
            } else {
                index.everywhere = self.l.b.or(index.everywhere, when);
            }
        }
        index
    }

    pub(super) fn enter_slices(&mut self, Sliced { slices, states, kept, default, store, blind, split }: Sliced) {
        let mut default = self.enter_slice(slices, &states, &default);
        let Renewed { lost, placed, freed, alive, forgets } = match store {
            Store::Table(lookup) => self.enter_slice_table(slices, lookup),
            Store::Pool(pool, entries, newcomers) => {
                let renew = |this: &mut Self, slice: &Leaving| {
                    let instances = this.enter_slice(slices, &states, slice);
                    let (differences, key) =
                        (this.differences(&instances, &default), slice.key.expect("a stored slice has a key").bits);
                    let differs = this.l.b.some(differences.iter().copied());
                    (
                        Request {
                            wanted: this.l.b.and(slice.exists, differs),
                            words: this.encoded(&pool.shape, &instances, key),
                        },
                        differences,
                    )
                };
                let (own, _) = renew(self, &entries);
                let (requests, differences): (Vec<Request>, Vec<Vec<Node>>) =
                    newcomers.iter().map(|slice| renew(self, slice)).unzip();
                let index = self.slice_index(slices, &pool);
                let granted = self.renew(&pool, &own.words, own.wanted, &requests, index);
                let placed = requests
                    .iter()
                    .zip(&granted.refused)
                    .map(|(request, &refused)| self.l.b.and_not(request.wanted, refused))
                    .collect();
                let freed = self.l.b.and_not(entries.exists, own.wanted);
                let freed = self.l.b.count(pool.axes[0], self.clock.step, freed);
                Renewed {
                    lost: granted.refused.into_iter().zip(differences).collect(),
                    placed,
                    freed,
                    alive: granted.alive,
                    forgets: self.l.b.bit(false),
                }
            }
        };
        for (position, (_, instance)) in default.iter_mut().enumerate() {
            let lost: Vec<Node> = lost
                .iter()
                .map(|(refused, differences)| self.l.b.and(*refused, differences[position]))
                .chain([blind])
                .collect();
            let lost = self.l.b.some(lost);
            instance.active = self.l.b.and_not(instance.active, lost);
        }
        for kept in &kept {
            default
                .iter()
                .filter(|(state, _)| *state == kept.state)
                .for_each(|(_, instance)| self.keep(kept, instance));
        }
        let mut stands = self.is_inhabited(&default);
        if let Some((register, count, values)) = split {
            let next = self.adjusted(count, &placed, &[freed]);
            let next = self.l.b.zero_if(forgets, next);
            self.l.b.drive(register, self.clock.step, next);
            let none_left = self.l.b.equals(next, values);
            stands = self.l.b.and_not(stands, none_left);
        }
        let alive = self.l.b.or(alive, stands);
        states.iter().for_each(|&state| self.step.active[state] = alive);
    }
}

/// What a store has done with the slices at this event.
pub struct Renewed {
    /// For each new slice: whether it found no room, and in which states it differs from the default.
    pub lost: Vec<(Node, Vec<Node>)>,
    /// For each new slice, whether it is stored; and how many are not any more.
    pub placed: Vec<Node>,
    pub freed: Node,
    /// Some stored slice has an active instance.
    pub alive: Node,
    /// The store is emptied.
    pub forgets: Node,
}
