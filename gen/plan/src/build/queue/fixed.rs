//! A queue of fixed size. All its parts are built, and those that nothing reads are pruned.

use twinwatch_circuit::{Builder, Node, bits_for};
use twinwatch_lang::{self as lang, QueueRead};

use super::ages::Ages;
use super::counter::{Context, Counter, plus_bit};
use super::deadline::Deadline;
use super::order::{Order, Sizes};
use crate::readout::Reason;
use crate::store_plan::QueuePlan;

#[derive(Clone, Copy)]
enum Spoils {
    Everything,
    Ages,
    Deadline(u64),
}

#[derive(Clone)]
pub struct Fixed {
    pub order: Order,
    ages: Ages,
    deadlines: Vec<Deadline>,
    /// The entries of all keys.
    entries: Counter,
    empty_pop_decides: bool,
    /// Once it is closed: what makes reads wrong from this event on, and which ones.
    faults: Vec<(Spoils, Node)>,
}

impl Fixed {
    pub fn new(
        b: &mut Builder,
        context: &Context,
        declared: &lang::Queue,
        plan: &QueuePlan,
        asked: &[u64],
        keys: Option<[Node; 2]>,
    ) -> Fixed {
        let asked = if keys.is_some() { asked } else { &[] };
        let ticket_life = asked.iter().copied().max().unwrap_or(0);
        let order =
            Order::new(b, context, Sizes { depth: declared.depth, capacity: declared.capacity, ticket_life }, keys);
        let deadline = |&age: &u64| Deadline::new(b, context, order, age, plan.deciding_ages.contains(&age));
        let deadlines = asked.iter().map(deadline).collect();
        Fixed {
            order,
            deadlines,
            ages: Ages::new(b, context, order, declared.length, keys.is_some()),
            entries: context.counter(b, "entries", bits_for(order.addresses)),
            empty_pop_decides: plan.empty_pop_decides,
            faults: Vec::new(),
        }
    }

    fn or_zero(&self, b: &mut Builder, word: Node) -> Node {
        let zero = b.word(b.width(word), 0u32);
        b.mux(self.order.found, word, zero)
    }

    /// What `word` was at the push of the head, or 0.
    pub fn of_head(&self, b: &mut Builder, context: &Context, part: &str, word: Node) -> Node {
        let stored = self.order.of_head(b, context, part, word);
        self.or_zero(b, stored)
    }

    pub fn age(&self, b: &mut Builder) -> Node {
        self.or_zero(b, self.ages.of_head)
    }

    pub fn count(&self, b: &mut Builder, context: &Context) -> Node {
        let count = plus_bit(b, self.order.count.unwrap_or(self.entries.value), context.push);
        b.zero_if(context.reset, count)
    }

    pub fn has_reached(&self, b: &mut Builder, age: u64) -> Node {
        match self.deadlines.iter().find(|deadline| deadline.age == age) {
            Some(deadline) => deadline.is_reached,
            None => {
                let has_reached = self.ages.head_has_reached(b, age);
                b.and(self.order.found, has_reached)
            }
        }
    }

    /// Whether an entry of a queue with keys is exactly so old.
    pub fn falls_due(&self, b: &mut Builder, age: u64) -> Node {
        b.some(self.deadlines.iter().filter(|deadline| deadline.age == age).map(|deadline| deadline.falls_due))
    }

    pub fn close(&mut self, b: &mut Builder, context: &Context, wanted: Node) {
        let pop = b.and(wanted, self.order.found);
        b.name(pop, &context.name("pop"));
        // If the order does not wait for `found`, no comparison lies in its loop.
        self.order.close(b, context, if self.empty_pop_decides { wanted } else { pop });
        self.ages.close(b, context, pop);
        self.deadlines.iter().for_each(|deadline| deadline.close(b, context, self.ages, pop));
        self.entries.count_both_ways(b, context.push, pop);

        let pops_nothing = if self.empty_pop_decides { b.and_not(wanted, self.order.found) } else { b.bit(false) };
        let spoils = b.or(self.order.overflows, pops_nothing);
        let is_spoiled = context.has_happened(b, "is_spoiled", spoils);
        self.faults.push((Spoils::Everything, b.or(self.order.overflows, is_spoiled)));
        let was_too_old = context.has_happened(b, "was_too_old", self.ages.too_old);
        self.faults.push((Spoils::Ages, b.or(self.ages.too_old, was_too_old)));
        for deadline in self.deadlines.iter().filter(|deadline| deadline.decides()) {
            let has_passed = context.has_happened(b, &format!("age{}_has_passed", deadline.age), deadline.falls_due);
            self.faults.push((Spoils::Deadline(deadline.age), has_passed));
        }
    }

    pub fn stops(&self, reads: &[QueueRead], needs_ages: bool) -> impl Iterator<Item = (Reason, Node)> {
        self.faults.iter().filter_map(move |&(spoils, fault)| match spoils {
            Spoils::Everything => Some((Reason::Capacity, fault)),
            Spoils::Ages => needs_ages.then_some((Reason::Length, fault)),
            Spoils::Deadline(age) => reads.contains(&QueueRead::Reached(age)).then_some((Reason::Length, fault)),
        })
    }
}
