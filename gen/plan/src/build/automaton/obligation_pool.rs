//! The general store: a pool with one instance in each slot.
//!
//! An instance follows its first enabled edge in place, and asks for a slot for each further one. A newcomer takes no
//! slot if a stored instance asks as much, and frees those that ask less.

use rustc_hash::FxHashMap;
use twinwatch_circuit::Node;
use twinwatch_sim::Index;

use super::edges::{arrived, leave, send};
use super::entry::{Choice, Shape, Word};
use super::instance::{Instance, Instances, covers};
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

/// What can become of a slot. It is in one state, so at most one choice of each list is made.
#[derive(Default)]
struct Moves {
    in_place: Vec<Choice>,
    /// For each request, one fork of each state.
    forks: Vec<Vec<Choice>>,
    /// For each state, whether the slot is in it and takes an edge within the pool.
    stays: Vec<Node>,
}

impl Moves {
    /// Adds the edges of one state that stay in the pool, and sends on what takes the others.
    fn add(&mut self, stepper: &mut Stepper, pool: &Pool, from: usize, instance: &Instance) {
        let automaton = stepper.automaton;
        let axis = pool.axes[0];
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
            let state = edge.to.expect("an edge within the pool leads to a state");
            let arrival = &departures.arrivals[position];
            let stays = automaton.stays(from, edge, &stepper.lowering.spec.terms);
            let changes = !(stays || pool.only_counts(stepper, from, position));
            let b = &mut stepper.lowering.b;
            let first = b.bit(changes);
            let choice = |when: Node| Choice { when, state, instance: arrival.clone(), first };

            let can_fork = stepper.layout.forks.contains(&(from, position));
            self.in_place.push(choice(if can_fork { b.and_not(arrival.active, earlier) } else { arrival.active }));
            // Guards that are too large to join leave several edges with one effect, and a copy would fork again.
            let is_made = effects.entry((state, &edge.values)).or_insert(b.bit(false));
            let is_new = b.and_not(arrival.active, *is_made);
            *is_made = b.or(*is_made, arrival.active);
            if can_fork {
                if forks == self.forks.len() {
                    self.forks.push(Vec::new());
                }
                self.forks[forks].push(choice(b.and(is_new, earlier)));
                forks += 1;
            }
            earlier = b.or(earlier, arrival.active);
        }
        self.stays.push(earlier);
    }
}

/// A request for the entry of whichever choice is made, if any is.
fn request(stepper: &mut Stepper, pool: &Pool, mut choices: Vec<Choice>) -> Request {
    let b = &mut stepper.lowering.b;
    choices.retain(|choice| !b.is_zero(choice.when));
    let wanted = b.some(choices.iter().map(|choice| choice.when));
    Request { wanted, words: pool.shape.one_of(stepper, &choices) }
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
        let mut moves = Moves::default();
        for (from, instance) in &instances {
            moves.add(stepper, &pool, *from, instance);
        }
        let next = request(stepper, &pool, moves.in_place).words;
        let mut forks: Vec<Request> = moves.forks.into_iter().map(|fork| request(stepper, &pool, fork)).collect();
        let b = &mut stepper.lowering.b;
        // Being a duplicate decides only whether a slot forks, since what the child takes may read no other slot.
        forks.iter_mut().for_each(|fork| fork.wanted = b.and_not(fork.wanted, duplicate));
        forks.retain(|fork| !b.is_zero(fork.wanted));
        let stays = b.some(moves.stays);
        Some(ObligationPool { stays: b.and_not(stays, duplicate), pool, next, forks })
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

        let entering = |(state, instance): (usize, Instance)| {
            request(stepper, &self.pool, vec![Choice { when: instance.active, state, instance, first: never }])
        };
        let requests: Vec<Request> = newcomers.into_iter().map(entering).chain(self.forks).collect();
        let alive = self.pool.renew(stepper, &self.next, keep, &requests, index).alive;
        self.pool.shape.states.iter().for_each(|&state| stepper.step.active[state] = alive);
    }
}
