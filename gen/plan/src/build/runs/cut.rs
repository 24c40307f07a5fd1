//! Cutting the stream into runs.

use rustc_hash::FxHashMap;
use twinwatch_circuit::{Builder, Node, OutputId, RegisterId, SectionId, bits_for};
use twinwatch_lang::{self as lang, TermId};

use crate::build::delay::Clock;
use crate::build::lowering::Lowering;
use crate::build::past::Condition;
use crate::build::state::{detail, restarting, sticky};
use crate::expression::Values;
use crate::limits::EVENT_BITS;
use crate::readout::RunCoverage;
use crate::store_plan::RunShape;

/// The count of runs fits one word of a bus, so that it can be read while it changes. It saturates.
const RUN_COUNT_BITS: u32 = 32;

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
    /// A loss keeps the property from seeing this event.
    pub is_blind: Node,
    /// Whether a run can stop without ending.
    pub can_be_abandoned: bool,
    pub coverage: Option<RunCoverage>,
    /// On the host: the number of events of the longest run.
    pub longest: Option<OutputId>,
}

impl Cut {
    /// The event begins a run.
    pub fn begins(&self, b: &mut Builder) -> Node {
        b.and(self.step, self.first)
    }

    /// The events of the open run.
    pub fn clock(&self) -> Clock<'static> {
        Clock { step: self.step, first: self.first, axes: &[] }
    }

    /// Each first event as a run of its own.
    pub fn first_events(&self, b: &mut Builder) -> Cut {
        let always = b.bit(true);
        Cut { step: self.begins(b), first: always, last: always, ..*self }
    }
}

/// The cuts that have been built, which properties share.
#[derive(Default)]
pub struct Cuts(FxHashMap<(usize, Option<TermId>), Cut>);

impl Cuts {
    pub fn get(&mut self, lowering: &mut Lowering, runs: usize, reset: Option<TermId>) -> Cut {
        *self.0.entry((runs, reset)).or_insert_with(|| {
            let declaration = lowering.spec.runs[runs].clone();
            lowering.within(SectionId::SHARED, |lowering| cut(lowering, &declaration, reset))
        })
    }
}

/// What an event does to the open run, if it belongs to it.
struct Ending {
    last: Node,
    overlap: Node,
    unsure: Node,
}

fn cut(lowering: &mut Lowering, runs: &lang::Runs, reset: Option<TermId>) -> Cut {
    let name = &runs.name;
    let shape = RunShape::of(runs, &lowering.spec.terms);
    let when = lowering.optional_condition(runs.when, true);
    let unless = lowering.optional_condition(runs.unless, false);
    let reset = lowering.optional_condition(reset, false);
    let never = lowering.b.bit(false);
    let (start, marks) = match runs.cut {
        lang::Cut::Every(_) => (lowering.optional_condition(None, true), never),
        lang::Cut::Marked(first) => (lowering.optional_condition(None, true), lowering.condition(first, false).holds),
        lang::Cut::Between { start, .. } => (lowering.condition(start, false), never),
    };
    let b = &mut lowering.b;
    let dropped = b.or(unless.holds, reset.holds);
    let may_be_dropped = b.or(dropped, unless.unsure);
    let seen = b.and_not(when.holds, may_be_dropped);
    let (open_register, was_open) = restarting(b, lowering.target, &format!("{name}_open"), 1, 0u32);
    let open = if shape.is_single_event() { never } else { b.and_not(was_open, marks) };
    let first = b.not(open);
    b.name(first, &format!("{name}_first"));
    let within = b.or(open, start.holds);
    let step = b.and(seen, within);
    b.name(step, &format!("{name}_step"));

    let ending = ending(lowering, runs, Clock { step, first, axes: &[] }, seen, start);
    let b = &mut lowering.b;
    let changes = b.or(step, dropped);
    let stays_open = b.and_not(step, ending.last);
    b.drive(open_register, changes, stays_open);

    let (started_register, stored) = b.register(&format!("{name}_started"), EVENT_BITS, 0u32, &[]);
    let started = b.mux(first, lowering.now, stored);
    b.drive(started_register, step, started);

    let may_be_within = b.or(within, start.unsure);
    let may_be_seen = b.or(when.holds, when.unsure);
    let unless_matters = b.mux(may_be_seen, may_be_within, open);
    let unsure = [b.and(when.unsure, may_be_within), b.and(unless.unsure, unless_matters), ending.unsure];
    let unsure = b.some(unsure);
    let mut cut = Cut {
        step,
        first,
        last: ending.last,
        reset: reset.holds,
        started,
        overlap: b.name(ending.overlap, &format!("{name}_overlap")),
        unsure: b.and_not(unsure, dropped),
        unsure_of_reset: reset.unsure,
        is_blind: never,
        can_be_abandoned: runs.unless.is_some() || lowering.target.is_host(),
        coverage: None,
        longest: None,
    };
    if lowering.target.is_host() {
        cut.longest = shape.length.is_none().then(|| longest_run(b, name, &cut));
        cut.coverage = Some(RunCoverage {
            count: run_count(b, name, &cut),
            is_open: detail(b, open_register, "a run is open"),
            started: (!shape.is_single_event()).then(|| detail(b, started_register, "when the latest run began")),
        });
    }
    cut
}

fn ending(lowering: &mut Lowering, runs: &lang::Runs, clock: Clock, seen: Node, start: Condition) -> Ending {
    let never = lowering.b.bit(false);
    let last = match runs.cut {
        lang::Cut::Marked(_) => never,
        lang::Cut::Every(length) => {
            let name = format!("{}_position", runs.name);
            let position = clock.register(&mut lowering.b, &name, bits_for(length - 1), Builder::increment).now;
            let last = lowering.b.equals(position, length - 1);
            lowering.b.name(last, &format!("{}_last", runs.name))
        }
        lang::Cut::Between { done, .. } => {
            let done = lowering.current(done);
            let b = &mut lowering.b;
            let forbids_start =
                if RunShape::of(runs, &lowering.spec.terms).can_overlap { b.not(clock.first) } else { never };
            let needs_start = b.or(clock.first, forbids_start);
            let unsure = [b.all([seen, needs_start, start.unsure]), b.and_not(clock.step, done.known)];
            return Ending {
                last: b.surely(done),
                overlap: b.all([clock.step, forbids_start, start.holds]),
                unsure: b.some(unsure),
            };
        }
    };
    Ending { last, overlap: never, unsure: never }
}

/// The steps are counted in one stream and subtracted, since the host does that for many events at once.
fn longest_run(b: &mut Builder, name: &str, cut: &Cut) -> OutputId {
    let (counter, steps) = b.register(&format!("{name}_steps"), EVENT_BITS, 0u32, &[]);
    let next = b.increment(steps);
    b.drive(counter, cut.step, next);

    let (marker, marked) = b.register(&format!("{name}_steps_before"), EVENT_BITS, 0u32, &[]);
    let begins = cut.begins(b);
    b.drive(marker, begins, steps);

    let (register, longest) = b.register(&format!("{name}_longest"), EVENT_BITS, 0u32, &[]);
    let before = b.mux(cut.first, steps, marked);
    let so_far = b.sub(next, before);
    let is_longer = b.less(longest, so_far);
    let grows = b.and(cut.step, is_longer);
    b.drive(register, grows, so_far);
    detail(b, register, "the number of events of the longest run")
}

fn run_count(b: &mut Builder, name: &str, cut: &Cut) -> OutputId {
    let (counter, count) = b.register(&format!("{name}_count"), EVENT_BITS, 0u32, &[]);
    let begins = cut.begins(b);
    let next = b.increment(count);
    b.drive(counter, begins, next);
    detail(b, counter, "the number of runs")
}

/// For a section that may be reset at any time: leaves out the rest of a run whose beginning it has forgotten, which
/// would pass for a whole one. Returns the register that counts its runs.
pub fn rejoining(b: &mut Builder, cut: &mut Cut) -> RegisterId {
    let begins = cut.begins(b);
    let (_, has_joined) = sticky(b, "joined", begins);
    let follows = b.or(cut.first, has_joined);
    cut.step = b.and(cut.step, follows);

    let (counter, count) = b.register("runs", RUN_COUNT_BITS, 0u32, &[]);
    let next = b.increment_up_to(count, (1 << RUN_COUNT_BITS) - 1);
    b.drive(counter, begins, next);
    counter
}
