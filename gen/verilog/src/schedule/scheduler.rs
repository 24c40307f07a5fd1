//! Choosing a budget of delay, and the stages for it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::balance::Program;
use super::timing::Timing;
use super::units::{Constraint, Read, Units, element_vertex, ports_vertex};
use crate::dataflow::{Cone, Dataflow, Delay, ElementId, Source};

/// The most clocks from an event to its flags.
pub const MAX_LATENCY: u32 = 16;
/// A path this long allows some 170 MHz on an iCE40 HX.
const BUDGET: Delay = 36;
/// How far the other paths stay below the slowest loop, since delays are only estimates.
const LOOP_MARGIN: Delay = 10;
/// A flip-flop that the flags need counts as this many that only a witness needs, which may be left unconnected.
const FLAG_WEIGHT: i64 = 16;
/// With more units than this, finding the fewest flip-flops would take seconds, so each stays as early as it can be.
const MOST_BALANCED: usize = 8000;

/// The stage of each value and element. Those of dead ones mean nothing.
#[derive(Debug)]
pub struct Schedule {
    pub values: Vec<u32>,
    pub elements: Vec<u32>,
    /// The stage of the output ports.
    pub latency: u32,
}

/// The earliest stage of each unit, and the constraints that any other choice must meet too.
pub struct Earliest {
    constraints: Vec<Constraint>,
    stages: Vec<i32>,
    pub latency: u32,
}

pub struct Scheduler<'a> {
    flow: &'a Dataflow,
    units: &'a Units,
    for_flags: Cone,
}

impl<'a> Scheduler<'a> {
    pub fn new(flow: &'a Dataflow, units: &'a Units) -> Self {
        Scheduler {
            flow,
            units,
            for_flags: flow.cone(&flow.outputs[..if flow.flags == 0 { flow.outputs.len() } else { flow.flags }]),
        }
    }

    /// Stages with a latency in `wanted`, unless the stores alone take longer.
    pub fn earliest(&self, wanted: &RangeInclusive<u32>) -> Earliest {
        let timing = Timing::new(self.flow, self.units);
        let ports = self.unit(ports_vertex(self.flow));
        // Cutting much finer than a loop allows would buy nothing, and cost registers.
        let needed = (0..self.flow.elements.len()).filter(|&element| self.for_flags.elements[element]);
        let slowest =
            needed.map(|element| timing.loop_delays[self.unit(element_vertex(self.flow, ElementId(element)))]).max();
        let mut budget = BUDGET.max(slowest.unwrap_or(0).saturating_sub(LOOP_MARGIN));
        loop {
            let constraints = distinct(self.units.constraints.iter().copied().chain(timing.cuts(budget)));
            let mut stages = self.units.earliest.clone();
            stages[ports] = *wanted.start() as i32;
            constraints.iter().for_each(|it| stages[it.to] = stages[it.to].max(stages[it.from] + it.distance));
            if stages[ports] <= *wanted.end() as i32 || budget >= timing.longest_path() {
                return Earliest { constraints, latency: self.of_vertices(&stages).latency, stages };
            }
            // The stages shrink about as the budget grows, so those that would still leave far too many are not tried.
            let hopeless = budget * (stages[ports] as u32 / (2 * MAX_LATENCY));
            budget = hopeless.max(budget + budget / 8);
        }
    }

    /// The schedule with that latency and the fewest flip-flops.
    pub fn schedule(&self, Earliest { constraints, mut stages, .. }: Earliest) -> Schedule {
        if self.units.count <= MOST_BALANCED {
            self.balance(constraints, &mut stages);
        }
        self.of_vertices(&stages)
    }

    /// Everything in stage 0, for a dataflow whose stores are all plain.
    pub fn flat(&self) -> Schedule {
        let mut stages = self.units.earliest.clone();
        stages[self.unit(ports_vertex(self.flow))] = 1;
        self.of_vertices(&stages)
    }

    fn unit(&self, vertex: usize) -> usize {
        self.units.places[vertex].0
    }

    fn of_vertices(&self, stages: &[i32]) -> Schedule {
        let mut values: Vec<u32> =
            self.units.places.iter().map(|&(unit, offset)| (stages[unit] + offset) as u32).collect();
        let latency = values.pop().unwrap_or(0);
        let elements = values.split_off(self.flow.values.len());
        Schedule { values, elements, latency }
    }

    fn is_for_flags(&self, read: &Read) -> bool {
        match read.reader.checked_sub(self.flow.values.len()) {
            None => self.for_flags.values[read.reader],
            Some(element) => {
                self.for_flags.elements.get(element).copied().unwrap_or(self.for_flags.values[read.value.0])
            }
        }
    }

    /// Moves units later wherever that saves flip-flops. A value costs its bits in each stage up to its last reader's.
    fn balance(&self, constraints: Vec<Constraint>, stages: &mut Vec<i32>) {
        let inputs = self.flow.values.iter().enumerate().filter(|(_, value)| matches!(value.source, Source::Input(_)));
        let fixed = inputs.map(|(vertex, _)| vertex).chain([ports_vertex(self.flow)]).map(|vertex| self.unit(vertex));
        let mut program = Program { costs: vec![0; stages.len()], constraints, fixed: fixed.collect() };
        let mut reads = vec![Vec::new(); self.flow.values.len()];
        self.units.reads.iter().for_each(|read| reads[read.value.0].push(read));
        for (vertex, (value, reads)) in self.flow.values.iter().zip(&reads).enumerate() {
            let bits = (value.width * self.flow.extent(&value.axes)) as i64;
            let by_flags: Vec<&Read> = reads.iter().copied().filter(|read| self.is_for_flags(read)).collect();
            let terms = if by_flags.len() == reads.len() {
                vec![(reads, FLAG_WEIGHT)]
            } else {
                vec![(reads, 1), (&by_flags, FLAG_WEIGHT - 1)]
            };
            for (reads, weight) in terms {
                let mut readers: BTreeMap<usize, i32> = BTreeMap::new();
                for read in reads {
                    let (unit, offset) = self.units.places[read.reader];
                    let latest = readers.entry(unit).or_insert(i32::MIN);
                    *latest = (*latest).max(offset + read.offset);
                }
                let last_reader = match readers.keys().collect::<Vec<_>>()[..] {
                    [] => continue,
                    [&only] => only,
                    _ => {
                        let last = stages.len();
                        stages.push(readers.iter().map(|(&unit, offset)| stages[unit] + offset).max().unwrap_or(0));
                        program.costs.push(0);
                        program.constraints.extend(readers.iter().map(|(&from, &distance)| Constraint {
                            from,
                            to: last,
                            distance,
                        }));
                        last
                    }
                };
                program.costs[last_reader] += weight * bits;
                program.costs[self.unit(vertex)] -= weight * bits;
            }
        }
        program.minimise(stages);
    }
}

/// The strongest constraint for each pair of units, with each unit's own after those of what it reads.
fn distinct(constraints: impl Iterator<Item = Constraint>) -> Vec<Constraint> {
    let mut all: Vec<Constraint> = constraints.collect();
    all.sort_unstable_by_key(|it| (it.to, it.from, -it.distance));
    all.dedup_by_key(|it| (it.to, it.from));
    all
}
