//! The least of a linear cost under difference constraints: here, the stages with the fewest flip-flops between them.
//!
//! From the earliest solution, the cheapest set of variables that can rise by one together is a minimum cut. The cost
//! is convex in such steps, so when no set gains any more, the solution is the best.

use std::collections::BTreeMap;

use petgraph::algo::dinics;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::EdgeRef;

use super::units::Constraint;

const UNCUTTABLE: u64 = 1 << 56;

pub struct Program {
    /// What each variable costs for each step that it rises.
    pub costs: Vec<i64>,
    pub constraints: Vec<Constraint>,
    /// The variables that stay as they are.
    pub fixed: Vec<usize>,
}

impl Program {
    /// Takes the least values that meet the constraints to the cheapest.
    pub fn minimise(&self, values: &mut [i32]) {
        loop {
            let rising = self.cheapest_rise(values);
            if rising.is_empty() {
                return;
            }
            rising.into_iter().for_each(|variable| values[variable] += 1);
        }
    }

    /// The smallest of the sets that gain most. Parts that no tight constraint joins are cut apart, which is far quicker.
    fn cheapest_rise(&self, values: &[i32]) -> Vec<usize> {
        let tight = self.constraints.iter().filter(|it| values[it.to] == values[it.from] + it.distance);
        let mut pushers = vec![Vec::new(); values.len()];
        tight.clone().for_each(|it| pushers[it.to].push(it.from));
        let is_stuck = reached(&pushers, self.fixed.clone());
        let tight = tight.filter(|it| !is_stuck[it.from]);
        let mut joined = UnionFind::new(values.len());
        tight.clone().for_each(|it| _ = joined.union(it.from, it.to));

        let mut parts: BTreeMap<usize, Part> = BTreeMap::new();
        let mut places = vec![0; values.len()];
        for variable in (0..values.len()).filter(|&variable| !is_stuck[variable]) {
            let part = parts.entry(joined.find_mut(variable)).or_default();
            places[variable] = part.variables.len();
            part.variables.push(variable);
        }
        tight.for_each(|it| {
            parts.entry(joined.find_mut(it.from)).or_default().pushes.push((places[it.from], places[it.to]))
        });
        parts.values().flat_map(|part| part.cheapest_rise(&self.costs)).collect()
    }
}

/// Variables that can rise, and which of them, by their places here, take which others along.
#[derive(Default)]
struct Part {
    variables: Vec<usize>,
    pushes: Vec<(usize, usize)>,
}

impl Part {
    fn cheapest_rise(&self, costs: &[i64]) -> impl Iterator<Item = usize> {
        let mut graph = DiGraph::<(), u64, usize>::default();
        self.variables.iter().for_each(|_| _ = graph.add_node(()));
        let source = graph.add_node(());
        let sink = graph.add_node(());
        for (place, cost) in self.variables.iter().map(|&it| costs[it]).enumerate().filter(|&(_, cost)| cost != 0) {
            let (from, to) = if cost < 0 { (source, NodeIndex::new(place)) } else { (NodeIndex::new(place), sink) };
            graph.add_edge(from, to, cost.unsigned_abs());
        }
        graph.extend_with_edges(self.pushes.iter().map(|&(from, to)| (from, to, UNCUTTABLE)));

        let (_, flows) = dinics(&graph, source, sink);
        let mut residual = vec![Vec::new(); graph.node_count()];
        for (edge, flow) in graph.edge_references().zip(flows) {
            if flow < *edge.weight() {
                residual[edge.source().index()].push(edge.target().index());
            }
            if flow > 0 {
                residual[edge.target().index()].push(edge.source().index());
            }
        }
        let rises = reached(&residual, vec![source.index()]);
        self.variables.iter().zip(rises).filter_map(|(&variable, rises)| rises.then_some(variable))
    }
}

/// For each vertex, whether a path leads to it from one of `open`.
fn reached(successors: &[Vec<usize>], mut open: Vec<usize>) -> Vec<bool> {
    let mut is_reached = vec![false; successors.len()];
    while let Some(vertex) = open.pop() {
        if !std::mem::replace(&mut is_reached[vertex], true) {
            open.extend(&successors[vertex]);
        }
    }
    is_reached
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, prop, prop_assert, prop_assert_eq, proptest};
    use proptest::test_runner::{Config, RngSeed};

    use super::{Constraint, Program};

    const FREE: usize = 4;
    const TOP: i32 = 3;

    proptest! {
        #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), ..Config::default() })]

        #[test]
        fn no_solution_is_cheaper(costs in any::<[i8; FREE]>(), pairs in prop::collection::vec((0..FREE, 0..FREE, -2..=0), 0..6)) {
            let below_top = (0..FREE).map(|from| Constraint { from, to: FREE, distance: 0 });
            let constraints = pairs.into_iter().map(|(from, to, distance)| Constraint { from, to, distance }).chain(below_top);
            let costs = costs.into_iter().map(i64::from).chain([0]).collect();
            let program = Program { costs, constraints: constraints.collect(), fixed: vec![FREE] };
            let is_solution = |values: &[i32; FREE + 1]| program.constraints.iter().all(|it| values[it.to] >= values[it.from] + it.distance);
            let cost = |values: [i32; FREE + 1]| values.iter().zip(&program.costs).map(|(&value, cost)| i64::from(value) * cost).sum::<i64>();

            let mut values = [0, 0, 0, 0, TOP];
            program.minimise(&mut values);
            let all = (0..1 << (2 * FREE)).map(|code: i32| [code & 3, code >> 2 & 3, code >> 4 & 3, code >> 6, TOP]);
            prop_assert!(is_solution(&values));
            prop_assert_eq!(Some(cost(values)), all.filter(is_solution).map(cost).min());
        }
    }
}
