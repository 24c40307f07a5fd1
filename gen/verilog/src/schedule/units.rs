//! The loops of a dataflow, each of which must close within its events' distance.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::dataflow::{Cone, Dataflow, ElementId, Expr, Source, ValueId, values_in};

/// `to` lies at least `distance` stages after `from`, which may be less than none.
#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    pub from: usize,
    pub to: usize,
    pub distance: i32,
}

/// A value is read `offset` stages from the vertex `reader`.
#[derive(Clone, Copy, Debug)]
pub struct Read {
    pub value: ValueId,
    pub reader: usize,
    pub offset: i32,
}

/// The vertices are the values, then the elements, and last the output ports together.
pub struct Units {
    pub live: Cone,
    pub reads: Vec<Read>,
    /// For each vertex: its unit, and its stage from that of the unit. What a unit reads has a smaller number.
    pub places: Vec<(usize, i32)>,
    pub count: usize,
    /// Between units.
    pub constraints: Vec<Constraint>,
    /// For each unit, the earliest stage that leaves none of its pins before stage 0.
    pub earliest: Vec<i32>,
}

pub fn element_vertex(flow: &Dataflow, element: ElementId) -> usize {
    flow.values.len() + element.0
}

pub fn ports_vertex(flow: &Dataflow) -> usize {
    flow.values.len() + flow.elements.len()
}

/// Whether a register must stand between a value and its readers.
pub fn is_registered(flow: &Dataflow, value: ValueId) -> bool {
    matches!(&flow.values[value.0].source, Source::Output(output) if output.is_registered)
}

fn reads(flow: &Dataflow, live: &Cone) -> Vec<Read> {
    let mut reads = Vec::new();
    let mut add = |expr: &Expr, reader: usize, offset: i32| {
        reads.extend(values_in(expr).map(|value| Read { value, reader, offset }))
    };
    for (index, value) in flow.values.iter().enumerate().filter(|(index, _)| live.values[*index]) {
        if let Source::Logic { expr, .. } = &value.source {
            add(expr, index, 0);
        }
    }
    for (index, element) in flow.elements.iter().enumerate().filter(|(index, _)| live.elements[*index]) {
        element.pins.iter().for_each(|pin| add(&pin.expr, element_vertex(flow, ElementId(index)), pin.offset));
    }
    flow.outputs.iter().for_each(|pin| add(&pin.expr, ports_vertex(flow), 0));
    reads
}

/// The cycles of a graph in which each vertex has at most one successor.
fn cycles(successors: &[Option<usize>]) -> Vec<Vec<usize>> {
    let mut reached_from = vec![None; successors.len()];
    let mut cycles = Vec::new();
    for start in 0..successors.len() {
        let path = |from: usize| std::iter::successors(Some(from), |&vertex| successors[vertex]);
        let end = path(start).find(|&vertex| {
            let was_reached = reached_from[vertex].is_some();
            reached_from[vertex].get_or_insert(start);
            was_reached
        });
        if let Some(end) = end.filter(|&end| reached_from[end] == Some(start)) {
            cycles.push(path(end).skip(1).take_while(|&vertex| vertex != end).chain([end]).collect());
        }
    }
    cycles
}

/// Raises `stages` until they meet the constraints, or returns some cycles of those that cannot be met.
fn settle(stages: &mut [i32], constraints: &[Constraint]) -> Result<(), Vec<Vec<usize>>> {
    let mut raised_by = vec![None; stages.len()];
    for round in 1u64.. {
        let mut is_settled = true;
        for &Constraint { from, to, distance } in constraints {
            if stages[to] < stages[from] + distance {
                stages[to] = stages[from] + distance;
                raised_by[to] = Some(from);
                is_settled = false;
            }
        }
        if is_settled {
            break;
        }
        // Vertices that have raised each other would do so for ever.
        let endless = if round.is_power_of_two() { cycles(&raised_by) } else { Vec::new() };
        if !endless.is_empty() {
            return Err(endless);
        }
    }
    Ok(())
}

impl Units {
    /// Fails with the elements of some loops that take more stages than they have.
    pub fn new(flow: &Dataflow) -> Result<Units, Vec<Vec<ElementId>>> {
        let live = flow.cone(&flow.outputs);
        let reads = reads(flow, &live);
        let vertices = ports_vertex(flow) + 1;
        let constraint = |read: &Read| {
            let distance = i32::from(is_registered(flow, read.value)) - read.offset;
            Constraint { from: read.value.0, to: read.reader, distance }
        };
        let mut constraints: Vec<Constraint> = reads.iter().map(constraint).collect();
        let mut lowest = vec![0; vertices];
        for (index, value) in flow.values.iter().enumerate() {
            if let Source::Output(output) = &value.source {
                let element = element_vertex(flow, output.element);
                constraints.push(Constraint { from: element, to: index, distance: output.offset });
                constraints.push(Constraint { from: index, to: element, distance: -output.offset });
            }
        }
        for (index, element) in flow.elements.iter().enumerate() {
            lowest[element_vertex(flow, ElementId(index))] =
                element.pins.iter().map(|pin| -pin.offset).fold(0, i32::max);
        }

        let mut graph = DiGraph::<(), (), usize>::default();
        (0..vertices).for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(constraints.iter().map(|it| (it.from, it.to)));
        let members = kosaraju_scc(&graph);
        let mut units = vec![0; vertices];
        for (unit, members) in members.iter().rev().enumerate() {
            members.iter().copied().map(NodeIndex::index).for_each(|vertex| units[vertex] = unit);
        }
        let (inner, outer): (Vec<Constraint>, Vec<Constraint>) =
            constraints.iter().partition(|it| units[it.from] == units[it.to]);

        let mut offsets = vec![0; vertices];
        let elements = |cycle: Vec<usize>| {
            cycle.into_iter().filter_map(|vertex| vertex.checked_sub(flow.values.len())).map(ElementId).collect()
        };
        settle(&mut offsets, &inner).map_err(|cycles| Vec::from_iter(cycles.into_iter().map(elements)))?;
        delay_logic(flow, &inner, &mut offsets);

        let mut earliest = vec![i32::MIN; members.len()];
        (0..vertices)
            .for_each(|vertex| earliest[units[vertex]] = earliest[units[vertex]].max(lowest[vertex] - offsets[vertex]));
        let places = units.into_iter().zip(offsets).collect();
        let mut units = Units { live, reads, places, count: members.len(), constraints: Vec::new(), earliest };
        units.constraints = outer.into_iter().map(|constraint| units.between_units(constraint)).collect();
        Ok(units)
    }

    /// A constraint between two vertices as one between their units.
    pub fn between_units(&self, Constraint { from, to, distance }: Constraint) -> Constraint {
        let (from, from_offset) = self.places[from];
        let (to, to_offset) = self.places[to];
        Constraint { from, to, distance: distance + from_offset - to_offset }
    }
}

/// Moves the logic of each loop as late as it can be, so that it reads an early output only where it has to.
fn delay_logic(flow: &Dataflow, inner: &[Constraint], offsets: &mut [i32]) {
    let mut readers = vec![Vec::new(); offsets.len()];
    inner.iter().for_each(|constraint| readers[constraint.from].push(*constraint));
    for (index, value) in flow.values.iter().enumerate().rev() {
        let latest = readers[index].iter().map(|it| offsets[it.to] - it.distance).min();
        if let (Source::Logic { .. }, Some(latest)) = (&value.source, latest) {
            offsets[index] = latest;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Constraint, settle};

    #[test]
    fn a_loop_closes_unless_it_takes_more_stages_than_it_has() {
        let ring = |back: i32| {
            [(3, 0, 0), (0, 1, 1), (1, 2, 1), (2, 0, back)].map(|(from, to, distance)| Constraint {
                from,
                to,
                distance,
            })
        };
        let mut stages = [0; 4];
        assert_eq!(settle(&mut stages, &ring(-2)), Ok(()));
        assert_eq!(stages, [0, 1, 2, 0]);
        let mut cycle = settle(&mut [0; 4], &ring(-1)).unwrap_err().concat();
        cycle.sort();
        assert_eq!(cycle, [0, 1, 2]);
    }
}
