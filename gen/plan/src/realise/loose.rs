//! The general store: a pool with one instance in each slot.
//!
//! An instance follows its first enabled edge in place, and asks for a slot for each further one. A newcomer takes no
//! slot if a stored instance asks as much, and frees those that ask less.

use twinwatch_circuit::{Index, Node};

use super::pool::{Instances, Pool, Request, Word};
use super::{Instance, Stepper};
use crate::automaton::Order;

pub struct Loose {
    pool: Pool,
    /// The words of each slot after this event, and whether it holds anything then.
    next: Vec<Node>,
    stays: Node,
    forks: Vec<Request>,
}

impl Stepper<'_> {
    fn chosen(&mut self, condition: Node, then: &[Node], otherwise: &[Node]) -> Vec<Node> {
        then.iter().zip(otherwise).map(|(&then, &otherwise)| self.l.b.mux(condition, then, otherwise)).collect()
    }

    /// Whether one of `holders` is in the state of one of `others`, and asks as much.
    fn holds(&mut self, holders: &[(usize, Instance)], others: &[(usize, Instance)]) -> Node {
        let pairs = holders
            .iter()
            .flat_map(|holder| others.iter().filter(|other| other.0 == holder.0).map(move |other| (holder, &other.1)));
        let covered = pairs.map(|((state, holder), other)| {
            let covers = self.covers(*state, holder, other, false);
            self.l.b.all([holder.active, other.active, covers])
        });
        let covered: Vec<Node> = covered.collect();
        self.l.b.some(covered)
    }

    /// Whether a slot has changed into something that another slot covers. Of two such, the lower stays.
    fn is_duplicate(&mut self, pool: &Pool, changed: Node, instances: &Instances) -> Node {
        let [own, other] = pool.axes[..] else { return self.l.b.bit(false) };
        let (words, others) = self.entry(pool, other);
        let (own, theirs) = (self.l.b.slot(own), self.l.b.slot(other));
        let (lower, covers) = (self.l.b.less(theirs, own), self.holds(&others, instances));
        let prevails = self.l.b.implies(words[0], lower);
        let covers = self.l.b.and(prevails, covers);
        self.l.b.any(other, changed, covers)
    }

    pub(super) fn leave_loose(&mut self) -> Option<Loose> {
        let automaton = self.automaton;
        let states: Vec<usize> =
            (0..automaton.states.len()).filter(|&state| automaton.states[state].is_pooled()).collect();
        states.first()?;
        let pool = self.pool(
            "obligations",
            self.shape(states, Some(Word::Changed)),
            1 + usize::from(automaton.moves_in_pool(&self.l.spec.terms)),
        );
        let axis = pool.axes[0];
        let (words, instances) = self.entry(&pool, axis);
        let duplicate = self.is_duplicate(&pool, words[0], &instances);
        let (mut next, mut stays, mut forks) = (words, self.l.b.bit(false), Vec::<Request>::new());
        for (from, instance) in &instances {
            let ((arrivals, doubt), inner) =
                (self.leave(automaton, *from, instance, None), automaton.pooled_edges(*from, &self.l.spec.terms));
            self.doubt(Some(axis), doubt);
            for (position, arrival) in arrivals.iter().enumerate().filter(|(position, _)| !inner.contains(position)) {
                self.send((*from, position), instance, None, arrival, Some(axis));
            }
            let (mut earlier, mut rank) = (self.l.b.bit(false), 0);
            for position in inner {
                let (edge, taken) = (&automaton.states[*from].edges[position], arrivals[position].active);
                let (changes, active) =
                    (self.l.b.bit(!automaton.stays(*from, edge, &self.l.spec.terms)), self.l.b.bit(true));
                let target = edge.to.map(|to| (to, Instance { active, ..arrivals[position].clone() }));
                let (words, in_place) =
                    (self.encoded(&pool.shape, target.as_slice(), changes), self.l.b.and_not(taken, earlier));
                next = if self.l.b.is_zero(stays) { words.clone() } else { self.chosen(in_place, &words, &next) };
                if self.layout.forks.contains(&(*from, position)) {
                    let wanted = [taken, earlier, self.l.b.not(duplicate)];
                    let wanted = self.l.b.all(wanted);
                    match forks.get(rank) {
                        Some(other) => {
                            forks[rank] = Request {
                                words: self.chosen(wanted, &words, &other.words),
                                wanted: self.l.b.or(wanted, other.wanted),
                            }
                        }
                        None => forks.push(Request { wanted, words }),
                    }
                    rank += 1;
                }
                (earlier, stays) = (self.l.b.or(earlier, taken), self.l.b.or(stays, taken));
            }
        }
        forks.retain(|fork| !self.l.b.is_zero(fork.wanted));
        Some(Loose { pool, next, stays: self.l.b.and_not(stays, duplicate), forks })
    }

    pub(super) fn enter_loose(&mut self, Loose { pool, next, stays, forks }: Loose) {
        let (axis, unchanged) = (pool.axes[0], self.l.b.bit(false));
        let (stored, forking) = (self.decoded(&pool.shape, &next), self.l.b.some(forks.iter().map(|fork| fork.wanted)));
        let (mut newcomers, mut index): (Instances, Index) =
            (Vec::new(), Index { everywhere: unchanged, watches: Vec::new() });
        for &state in &pool.shape.states {
            for ((from, _), arrival) in self.arrived(state) {
                let arrival = [(state, arrival)];
                let (covers, asked) =
                    (self.holds(&stored, &arrival), self.l.b.and(self.clock.step, arrival[0].1.active));
                let covers = self.l.b.and(stays, covers);
                let covered = [self.l.b.any(axis, asked, covers), self.holds(&newcomers, &arrival)];
                let (covered, [(_, arrival)]) = (self.l.b.some(covered), arrival);
                if !self.automaton.states[from].is_stored() {
                    let target = &self.automaton.states[state];
                    let (word, value) = match target.data().find(|&register| target.orders[register] == Order::Neither)
                    {
                        Some(register) => {
                            (Word::Register(None, target.registers[register]), arrival.values[register].bits)
                        }
                        None => (Word::Active(state), self.l.b.bit(true)),
                    };
                    index.watches.extend(self.watch(&pool, word, arrival.active, value));
                }
                newcomers.push((state, Instance { active: self.l.b.and_not(arrival.active, covered), ..arrival }));
            }
        }
        let ordered: Instances = newcomers
            .iter()
            .filter(|(state, _)| self.automaton.states[*state].orders.iter().any(|&order| order != Order::Neither))
            .cloned()
            .collect();
        let beaten = self.holds(&ordered, &stored);
        let beaten = self.l.b.and_not(beaten, forking);
        let request = |(state, instance): (usize, Instance)| {
            let placed = Instance { active: self.l.b.bit(true), ..instance };
            Request { wanted: instance.active, words: self.encoded(&pool.shape, &[(state, placed)], unchanged) }
        };
        let requests: Vec<Request> = newcomers.into_iter().map(request).chain(forks).collect();
        let keep = self.l.b.and_not(stays, beaten);
        let alive = self.renew(&pool, &next, keep, &requests, index).alive;
        pool.shape.states.iter().for_each(|&state| self.step.active[state] = alive);
    }
}
