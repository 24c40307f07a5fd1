//! Cutting the stream into runs.

use twinwatch_circuit::{Node, OutputId, bits_for};
use twinwatch_lang::{self as lang, TermId};

use crate::EVENT_BITS;
use crate::lower::{Condition, Lowering};

/// Where the current event stands among the runs of one declaration, for the properties with one `reset`.
#[derive(Clone, Copy)]
pub struct Cut {
    /// The event belongs to a run.
    pub step: Node,
    /// If it does, it is the run's first.
    pub first: Node,
    /// If it does, it ends the run.
    pub last: Node,
    /// All runs so far are forgotten.
    pub reset: Node,
    /// The number of the run's first event.
    pub started: Node,
    pub overlap: Node,
    /// An unknown value leaves open whether the event belongs to a run.
    pub unsure: Node,
    /// An unknown value leaves open whether runs are forgotten.
    pub unsure_of_reset: Node,
    /// The length of every run that ends, if they all have one.
    pub length: Option<u64>,
    /// Whether a run can stop without ending.
    pub can_be_abandoned: bool,
    /// On the host: the number of runs, and whether one is open.
    pub count: Option<(OutputId, OutputId)>,
    /// On the host: the number of events of the longest run.
    pub longest: Option<OutputId>,
}

impl Cut {
    pub fn is_single_event(&self) -> bool {
        self.length == Some(1)
    }
}

impl Lowering {
    pub fn cut(&mut self, runs: usize, reset: Option<TermId>) -> Cut {
        if let Some(&cut) = self.cuts.get(&(runs, reset)) {
            return cut;
        }
        let declaration = self.spec.runs[runs].clone();
        let cut = self.shared(|this| this.new_cut(&declaration, reset));
        self.cuts.insert((runs, reset), cut);
        cut
    }

    fn new_cut(&mut self, runs: &lang::Runs, reset: Option<TermId>) -> Cut {
        let name = &runs.name;
        let [when, unless, reset] = [(runs.when, true), (runs.unless, false), (reset, false)]
            .map(|(term, absent)| self.optional_condition(term, absent));
        let dropped = self.b.or(unless.holds, reset.holds);
        let may_be_dropped = self.b.or(dropped, unless.unsure);
        let seen = self.b.and_not(when.holds, may_be_dropped);
        let (register, stored) = self.restarting(&format!("{name}_open"), 1, 0u32);
        let (always, never) = (self.b.bit(true), self.b.bit(false));
        let open = match runs.cut {
            lang::Cut::Every(1) => never,
            lang::Cut::Marked(first) => {
                let first = self.condition(first, false).holds;
                self.b.and_not(stored, first)
            }
            _ => stored,
        };
        let start = match runs.cut {
            lang::Cut::Between { start, .. } => self.condition(start, false),
            _ => Condition { holds: always, unsure: never },
        };
        let (first, within) = (self.b.not(open), self.b.or(open, start.holds));
        let step = self.b.and(seen, within);
        self.b.name(step, &format!("{name}_step"));

        let (last, overlap, unsure_within) = match runs.cut {
            lang::Cut::Every(length) => (self.counted_end(name, length, step, first), never, never),
            lang::Cut::Marked(_) => (never, never, never),
            lang::Cut::Between { done, ignoring_restarts, .. } => {
                let (done, watched) = (self.current(done), if ignoring_restarts { never } else { open });
                let (register, was_high) = self.b.register(&format!("{name}_start_was_high"), 1, 0u32, &[]);
                self.b.drive(register, step, start.holds);
                let (rises, needs_start) = (self.b.and_not(start.holds, was_high), self.b.or(first, watched));
                let unsure = [self.b.all([seen, needs_start, start.unsure]), self.b.and_not(step, done.known)];
                (self.surely(done), self.b.all([step, watched, rises]), self.b.some(unsure))
            }
        };
        let (changes, stays_open) = (self.b.or(step, dropped), self.b.and_not(step, last));
        self.b.drive(register, changes, stays_open);

        let (register, stored) = self.b.register(&format!("{name}_started"), EVENT_BITS, 0u32, &[]);
        let now = self.now;
        let started = self.b.mux(first, now, stored);
        self.b.drive(register, step, started);

        let (may_be_within, may_be_seen) = (self.b.or(within, start.unsure), self.b.or(when.holds, when.unsure));
        let (unsure_if_seen, unless_matters) =
            (self.b.and(when.unsure, may_be_within), self.b.mux(may_be_seen, may_be_within, open));
        let unsure = [unsure_if_seen, self.b.and(unless.unsure, unless_matters), unsure_within];
        let unsure = self.b.some(unsure);
        let length = if let lang::Cut::Every(length) = runs.cut { Some(length) } else { None };
        Cut {
            step,
            first,
            last,
            reset: reset.holds,
            started,
            overlap,
            unsure: self.b.and_not(unsure, dropped),
            unsure_of_reset: reset.unsure,
            length,
            can_be_abandoned: runs.unless.is_some() || self.on_host(),
            count: self.on_host().then(|| self.run_count(name, step, first, changes, stays_open)),
            longest: (self.on_host() && length.is_none()).then(|| self.longest_run(name, step, first)),
        }
    }

    /// Whether this is the last of a run's `length` events.
    fn counted_end(&mut self, name: &str, length: u64, step: Node, first: Node) -> Node {
        let (register, stored) = self.b.register(&format!("{name}_position"), bits_for(length - 1), 0u32, &[]);
        let position = self.b.zero_if(first, stored);
        let next = self.b.increment(position);
        self.b.drive(register, step, next);
        self.b.equals(position, length - 1)
    }

    fn longest_run(&mut self, name: &str, step: Node, first: Node) -> OutputId {
        let (counter, steps) = self.b.register(&format!("{name}_steps"), EVENT_BITS, 0u32, &[]);
        let (marker, marked) = self.b.register(&format!("{name}_steps_before"), EVENT_BITS, 0u32, &[]);
        let (register, longest) = self.b.register(&format!("{name}_longest"), EVENT_BITS, 0u32, &[]);
        let (next, before, begins) =
            (self.b.increment(steps), self.b.mux(first, steps, marked), self.b.and(step, first));
        let so_far = self.b.sub(next, before);
        let is_longer = self.b.less(longest, so_far);
        let grows = self.b.and(step, is_longer);
        for (register, enable, next) in [(counter, step, next), (marker, begins, steps), (register, grows, so_far)] {
            self.b.drive(register, enable, next);
        }
        self.detail(register, "the number of events of the longest run")
    }

    fn run_count(
        &mut self,
        name: &str,
        step: Node,
        first: Node,
        changes: Node,
        stays_open: Node,
    ) -> (OutputId, OutputId) {
        let (counter, count) = self.b.register(&format!("{name}_count"), EVENT_BITS, 0u32, &[]);
        let (begins, next) = (self.b.and(step, first), self.b.increment(count));
        self.b.drive(counter, begins, next);
        let (open, _) = self.restarting(&format!("{name}_left_open"), 1, 0u32);
        self.b.drive(open, changes, stays_open);
        (self.detail(counter, "the number of runs"), self.detail(open, "a run is open"))
    }
}
