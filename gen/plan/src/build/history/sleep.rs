//! On the host: leaving alone the slots of a history whose value an event does not mention. Their timers then catch up.

use twinwatch_circuit::{AxisId, Builder, Node, RegisterId};
use twinwatch_sim::{HostBuilder, Index, Selector};

use crate::expression::{Value, Values};

pub struct Sleep {
    axis: AxisId,
    /// For each part of the state: it counts down, and else it stays as it is.
    timers: Vec<bool>,
    /// The number of steps so far, and in each slot that of its last visit and of the one at which its timers run out.
    steps: (RegisterId, Node),
    visited: (RegisterId, Node),
    alarm: (RegisterId, Node),
}

impl Sleep {
    pub fn new(b: &mut Builder, name: &str, axis: AxisId, timers: Vec<bool>) -> Sleep {
        let mut register = |role: &str, axes: &[AxisId]| b.register(&format!("{name}_{role}"), u64::BITS, 0u32, axes);
        Sleep {
            axis,
            timers,
            steps: register("steps", &[]),
            visited: register("visited", &[axis]),
            alarm: register("alarm", &[axis]),
        }
    }

    /// The state of a slot at this event, from what it has stored.
    pub fn caught_up(&self, b: &mut Builder, stored: &[Node]) -> Vec<Node> {
        let following = b.increment(self.visited.1);
        let missed = b.sub(self.steps.1, following);
        let part = |(&stored, &is_timer): (&Node, &bool)| {
            if !is_timer {
                return stored;
            }
            let wide = b.resize(stored, u64::BITS);
            let has_run_out = b.less(wide, missed);
            let left = b.sub(wide, missed);
            let left = b.zero_if(has_run_out, left);
            b.resize(left, b.width(stored))
        };
        stored.iter().zip(&self.timers).map(part).collect()
    }

    fn alarm_for(&self, b: &mut Builder, state: &[Node]) -> Node {
        let mut longest = b.word(u64::BITS, 0u32);
        for (&part, _) in state.iter().zip(&self.timers).filter(|&(_, &is_timer)| is_timer) {
            let left = b.resize(part, u64::BITS);
            let is_longer = b.less(longest, left);
            longest = b.mux(is_longer, left, longest);
        }
        b.add(self.steps.1, longest)
    }

    /// At a `step`, the visited slots take the state `next`, and each request's slot its `first`.
    pub fn step(&self, b: &mut Builder, step: Node, next: &[Node], first: &[&[Node]]) {
        let (counter, steps) = self.steps;
        let following = b.increment(steps);
        b.drive(counter, step, following);
        b.drive(self.visited.0, step, steps);
        b.on_allocate(self.visited.0, vec![steps; first.len()]);
        let alarm = self.alarm_for(b, next);
        b.drive(self.alarm.0, step, alarm);
        let alarms = first.iter().map(|state| self.alarm_for(b, state)).collect();
        b.on_allocate(self.alarm.0, alarms);
    }

    /// Visits the slots whose `key` is one of `mentioned`, and all where `drops_all` is set.
    pub fn index(&self, b: &mut Builder, key: Node, mentioned: &[Value], drops_all: Node) {
        let always = b.bit(true);
        let by = |pair: [Node; 2]| Selector { equal: vec![pair], ..Selector::new(always, always) };
        let alarm = self.timers.contains(&true).then_some([self.alarm.1, self.steps.1]);
        let selectors = mentioned.iter().map(|value| [key, value.bits]).chain(alarm).map(by).collect();
        let is_known = b.all_known(mentioned);
        let everywhere = b.implies(is_known, drops_all);
        b.index(b[self.axis].pool, Index { everywhere, selectors });
    }
}
