//! Where paths must be cut to fit a budget of delay.

use std::collections::BinaryHeap;

use super::delay::{Cost, cost};
use super::units::{Constraint, Units, element_vertex, is_registered};
use crate::dataflow::{Dataflow, Delay, ElementId, Expr, Source, ValueId, values_in};

/// What the user's own logic is taken to have spent before an input arrives.
const INPUT_DELAY: Delay = 6;

/// The end of some paths: a value, or a pin.
struct Endpoint {
    vertex: usize,
    /// Its stage, from the vertex's.
    offset: i32,
    /// What it takes if all that it reads comes from registers.
    own: Delay,
    /// The values that it reads, each with the delay from there to here.
    edges: Vec<(ValueId, Delay)>,
}

/// The values that a search backwards has reached, each with its longest way to where that began.
struct Frontier {
    values: BinaryHeap<ValueId>,
    tails: Vec<Option<Delay>>,
}

impl Frontier {
    fn reach(&mut self, value: ValueId, tail: Delay) {
        if self.tails[value.0].is_none() {
            self.values.push(value);
        }
        self.tails[value.0] = self.tails[value.0].max(Some(tail));
    }

    /// The latest value. All its readers have been taken by then.
    fn pop(&mut self) -> Option<(ValueId, Delay)> {
        let value = self.values.pop()?;
        Some((value, self.tails[value.0].take()?))
    }
}

pub struct Timing<'a> {
    units: &'a Units,
    /// The values in their order, and then the pins.
    endpoints: Vec<Endpoint>,
    /// For each endpoint, its longest path if nothing were cut.
    longest: Vec<Delay>,
    /// For each unit, the longest path within it.
    pub loop_delays: Vec<Delay>,
}

fn endpoints(flow: &Dataflow, units: &Units) -> Vec<Endpoint> {
    let mut readers = vec![Vec::new(); flow.values.len()];
    units.reads.iter().for_each(|read| readers[read.value.0].push(read.reader));
    let wiring = |value: ValueId| match &flow.values[value.0].source {
        Source::Logic { expr, .. } if expr.is_wiring() => Some(expr.clone()),
        _ => None,
    };
    let measure = |expr: &Expr, merged: &[Option<Cost>], more_inputs: u64, setup: Delay| {
        let cost = cost(expr, &|value| merged[value.0], &wiring).with_inputs(more_inputs);
        let edge =
            |value: ValueId| (value, cost.delay().saturating_sub(merged[value.0].map_or(0, Cost::delay)) + setup);
        let edges: Vec<(ValueId, Delay)> = values_in(expr).map(edge).collect();
        let own = edges.iter().map(|&(_, delay)| delay).max().unwrap_or(0);
        (cost, own, edges.into_iter().filter(|&(value, _)| !is_registered(flow, value)).collect::<Vec<_>>())
    };

    let mut merged: Vec<Option<Cost>> = vec![None; flow.values.len()];
    let mut endpoints = Vec::new();
    for (vertex, value) in flow.values.iter().enumerate() {
        let (own, edges) = match &value.source {
            _ if !units.live.values[vertex] => (0, Vec::new()),
            Source::Input(_) => (INPUT_DELAY, Vec::new()),
            Source::Logic { expr, .. } => {
                let (cost, own, edges) = measure(expr, &merged, 0, 0);
                merged[vertex] = (cost.is_gates() && readers[vertex].len() == 1).then_some(cost);
                (own, edges)
            }
            Source::Output(output) if output.follows_pins => {
                let pins = flow.elements[output.element.0].pins.iter();
                (output.delay, pins.flat_map(|pin| measure(&pin.expr, &merged, 0, output.delay).2).collect())
            }
            Source::Output(output) => (if output.is_registered { 0 } else { output.delay }, Vec::new()),
        };
        endpoints.push(Endpoint { vertex, offset: 0, own, edges });
    }
    for (index, element) in flow.elements.iter().enumerate().filter(|(index, _)| units.live.elements[*index]) {
        for pin in &element.pins {
            let (_, own, edges) = measure(&pin.expr, &merged, 0, pin.setup);
            endpoints.push(Endpoint { vertex: element_vertex(flow, ElementId(index)), offset: pin.offset, own, edges });
        }
    }
    endpoints
}

impl<'a> Timing<'a> {
    pub fn new(flow: &Dataflow, units: &'a Units) -> Self {
        let mut endpoints = endpoints(flow, units);
        let mut longest: Vec<Delay> = Vec::new();
        let mut within: Vec<Delay> = Vec::new();
        let mut loop_delays = vec![0; units.count];
        for endpoint in &mut endpoints {
            let (unit, offset) = units.places[endpoint.vertex];
            let is_inside = |value: ValueId| units.places[value.0].0 == unit;
            // Within a unit, a register stands between stages.
            endpoint
                .edges
                .retain(|&(value, _)| !is_inside(value) || units.places[value.0].1 == offset + endpoint.offset);
            let edges = endpoint.edges.iter();
            longest.push(edges.clone().map(|&(value, delay)| longest[value.0] + delay).fold(endpoint.own, Delay::max));
            let inside =
                edges.filter(|&&(value, _)| is_inside(value)).map(|&(value, delay)| within[value.0] + delay).max();
            within.push(inside.unwrap_or(0).max(endpoint.own));
            if inside.is_some() {
                loop_delays[unit] = loop_delays[unit].max(within[within.len() - 1]);
            }
        }
        Timing { units, endpoints, longest, loop_delays }
    }

    /// No budget above this cuts anything.
    pub fn longest_path(&self) -> Delay {
        self.longest.iter().copied().max().unwrap_or(0)
    }

    /// The constraints between units that keep each path within `budget`, or within that of the loop it ends in.
    pub fn cuts(&self, budget: Delay) -> Vec<Constraint> {
        let mut cuts = Vec::new();
        let mut open = Frontier { values: BinaryHeap::new(), tails: vec![None; self.endpoints.len()] };
        for endpoint in self.endpoints.iter().filter(|endpoint| endpoint.own > 0) {
            let unit = self.units.places[endpoint.vertex].0;
            let limit = budget.max(self.loop_delays[unit]).max(endpoint.own);
            let follow = |open: &mut Frontier, edges: &[(ValueId, Delay)], tail: Delay| {
                let too_long = edges.iter().filter(|&&(value, delay)| self.longest[value.0] + delay + tail > limit);
                too_long.for_each(|&(value, delay)| open.reach(value, delay + tail));
            };
            follow(&mut open, &endpoint.edges, 0);
            while let Some((value, tail)) = open.pop() {
                let start = &self.endpoints[value.0];
                if start.own == 0 || start.own + tail <= limit || self.units.places[value.0].0 == unit {
                    follow(&mut open, &start.edges, tail);
                } else {
                    let cut = Constraint { from: value.0, to: endpoint.vertex, distance: 1 - endpoint.offset };
                    cuts.push(self.units.between_units(cut));
                }
            }
        }
        cuts
    }
}
