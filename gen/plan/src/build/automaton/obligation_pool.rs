//! The general store: a pool with one instance in each slot.
//!
//! An instance follows its first enabled edge in place, and asks for a slot for each further one. A newcomer takes no
//! slot if a stored instance asks as much, and frees those that ask less.

use rustc_hash::FxHashMap;
use twinwatch_circuit::Node;
use twinwatch_sim::Index;

use super::edges::{arrived, leave, send};
use super::entry::{Shape, Word};
use super::instance::{Instance, Instances, chosen, covers};
use super::pool::{Pool, Request};
use super::stepper::Stepper;
use crate::automaton::Order;

pub struct ObligationPool {
    pool: Pool,
    /// The words of each slot after this event, and whether it holds anything then.
    next: Vec<Node>,
    stays: Node,
    forks: Vec<Request>,
}

/// Whether one of `holders` is in the state of one of `others`, and asks as much.
fn holds(stepper: &mut Stepper, holders: &[(usize, Instance)], others: &[(usize, Instance)]) -> Node {
    let b = &mut stepper.lowering.b;
    let mut covered = Vec::new();
    for (state, holder) in holders {
        for (_, other) in others.iter().filter(|(others_state, _)| others_state == state) {
            let covers = covers(b, stepper.automaton.states[*state].orders.iter().copied(), holder, other);
            covered.push(b.all([holder.active, other.active, covers]));
        }
    }
    b.some(covered)
}

/// Whether a slot has changed into something that another slot covers. Of two such, the lower stays.
fn is_duplicate(stepper: &mut Stepper, pool: &Pool, has_changed: Node, instances: &Instances) -> Node {
    let [own, other] = pool.axes[..] else { return stepper.lowering.b.bit(false) };
    let (words, others) = pool.entry(stepper, other);
    let covers = holds(stepper, &others, instances);
    let b = &mut stepper.lowering.b;
    let own_slot = b.slot(own);
    let other_slot = b.slot(other);
    let is_lower = b.less(other_slot, own_slot);
    let prevails = b.implies(words[0], is_lower);
    let covers = b.and(prevails, covers);
    let is_duplicate = b.any(other, has_changed, covers);
    b.name(is_duplicate, &format!("{}is_duplicate", stepper.scope.name))
}

impl ObligationPool {
    /// Takes the edges of the pooled instances, if the automaton has any.
    pub fn leave(stepper: &mut Stepper) -> Option<ObligationPool> {
        let automaton = stepper.automaton;
        let states: Vec<usize> = (0..automaton.states.len()).filter(|&it| automaton.states[it].is_pooled()).collect();
        states.first()?;
        let shape = Shape::new(stepper, states, Word::Changed);
        let axes = 1 + usize::from(automaton.moves_in_pool(&stepper.lowering.spec.terms));
        let pool = Pool::new(stepper, "obligations", shape, axes);
        let (words, instances) = pool.entry(stepper, pool.axes[0]);
        let duplicate = is_duplicate(stepper, &pool, words[0], &instances);
        let mut this = ObligationPool { pool, next: words, stays: stepper.lowering.b.bit(false), forks: Vec::new() };
        for (from, instance) in &instances {
            this.leave_state(stepper, *from, instance);
        }
        let b = &mut stepper.lowering.b;
        // Being a duplicate decides only whether a slot forks, since what the child takes may read no other slot.
        this.forks.iter_mut().for_each(|fork| fork.wanted = b.and_not(fork.wanted, duplicate));
        this.forks.retain(|fork| !b.is_zero(fork.wanted));
        this.stays = b.and_not(this.stays, duplicate);
        Some(this)
    }

    fn leave_state(&mut self, stepper: &mut Stepper, from: usize, instance: &Instance) {
        let automaton = stepper.automaton;
        let axis = self.pool.axes[0];
        let departures = leave(stepper, automaton, from, instance, None);
        let inner = automaton.pooled_edges(from, &stepper.lowering.spec.terms);
        stepper.doubt(Some(axis), departures.doubt);
        for (position, arrival) in departures.arrivals.iter().enumerate().filter(|(it, _)| !inner.contains(it)) {
            send(stepper, (from, position), instance, None, arrival, Some(axis));
        }
        let mut earlier = stepper.lowering.b.bit(false);
        let mut forks = 0;
        let mut effects = FxHashMap::default();
        for position in inner {
            let edge = &automaton.states[from].edges[position];
            let arrival = &departures.arrivals[position];
            let stays = automaton.stays(from, edge, &stepper.lowering.spec.terms);
            let changes = !(stays || self.pool.only_counts(stepper, from, position));
            let changes = stepper.lowering.b.bit(changes);
            let placed = Instance { active: stepper.lowering.b.bit(true), ..arrival.clone() };
            let words = self.pool.shape.encoded(stepper, edge.to.map(|to| (to, placed)).as_slice(), changes);

            let b = &mut stepper.lowering.b;
            let in_place = b.and_not(arrival.active, earlier);
            self.next = if b.is_zero(self.stays) { words.clone() } else { chosen(b, in_place, &words, &self.next) };
            // Guards that are too large to join leave several edges with one effect, and a copy would fork again.
            let is_made = effects.entry((edge.to, &edge.values)).or_insert(b.bit(false));
            let is_new = b.and_not(arrival.active, *is_made);
            *is_made = b.or(*is_made, arrival.active);
            if stepper.layout.forks.contains(&(from, position)) {
                let wanted = b.and(is_new, earlier);
                // A slot is in one state, so the forks of different states can share a request.
                match self.forks.get_mut(forks) {
                    Some(fork) => {
                        *fork =
                            Request { words: chosen(b, wanted, &words, &fork.words), wanted: b.or(wanted, fork.wanted) }
                    }
                    None => self.forks.push(Request { wanted, words }),
                }
                forks += 1;
            }
            earlier = b.or(earlier, arrival.active);
            self.stays = b.or(self.stays, arrival.active);
        }
    }

    /// What arrives from outside the pool and is not covered yet. Adds to `index` the visits that tell that.
    fn newcomers(&self, stepper: &mut Stepper, stored: &Instances, index: &mut Index) -> Instances {
        let mut newcomers = Instances::new();
        for &state in &self.pool.shape.states {
            for ((from, _), arrival) in arrived(stepper, state) {
                let alone = [(state, arrival.clone())];
                let by_slot = holds(stepper, stored, &alone);
                let by_newcomer = holds(stepper, &newcomers, &alone);
                let b = &mut stepper.lowering.b;
                let asked = b.and(stepper.scope.clock.step, arrival.active);
                let by_slot = b.and(self.stays, by_slot);
                let by_slot = b.any(self.pool.axes[0], asked, by_slot);
                let covered = b.or(by_slot, by_newcomer);
                b.name(covered, &format!("{}is_covered", stepper.scope.name));
                let active = b.and_not(arrival.active, covered);
                if !stepper.automaton.states[from].is_stored() {
                    index.selectors.extend(self.pool.visit_rivals(stepper, state, &arrival));
                }
                newcomers.push((state, Instance { active, ..arrival }));
            }
        }
        newcomers
    }

    pub fn enter(self, stepper: &mut Stepper) {
        let never = stepper.lowering.b.bit(false);
        let stored = self.pool.shape.decoded(stepper, &self.next);
        let mut index = Index { everywhere: never, selectors: Vec::new() };
        let newcomers = self.newcomers(stepper, &stored, &mut index);

        let mut ordered = newcomers.clone();
        ordered
            .retain(|(state, _)| stepper.automaton.states[*state].orders.iter().any(|&order| order != Order::Neither));
        let beaten = holds(stepper, &ordered, &stored);
        let b = &mut stepper.lowering.b;
        let forking = b.some(self.forks.iter().map(|fork| fork.wanted));
        let beaten = b.and_not(beaten, forking);
        let keep = b.and_not(self.stays, beaten);

        let request = |(state, instance): (usize, Instance)| {
            let wanted = instance.active;
            let placed = Instance { active: stepper.lowering.b.bit(true), ..instance };
            Request { wanted, words: self.pool.shape.encoded(stepper, &[(state, placed)], never) }
        };
        let requests: Vec<Request> = newcomers.into_iter().map(request).chain(self.forks).collect();
        let alive = self.pool.renew(stepper, &self.next, keep, &requests, index).alive;
        self.pool.shape.states.iter().for_each(|&state| stepper.step.active[state] = alive);
    }
}
