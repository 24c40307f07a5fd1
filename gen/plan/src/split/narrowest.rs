//! The fewest bits from which some values can be worked out: a minimum cut through the logic before them.

use std::collections::BTreeSet;

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::ford_fulkerson;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use twinwatch_circuit::{Circuit, Node, Op};

const UNCUT: u64 = 1 << 40;

/// The words to send in place of `wanted`, among those for which `is_own` holds. Of the narrowest choices it is the one
/// that leaves least to the receiver.
pub fn cut(circuit: &Circuit, wanted: &BTreeSet<Node>, is_own: impl Fn(Node) -> bool) -> BTreeSet<Node> {
    let is_pure = |node: Node| {
        let op = &circuit[node].op;
        !(circuit[node].args.is_empty()
            || circuit.state_of(node).is_some()
            || matches!(op, Op::Port(..))
            || op.folded_axis().is_some())
    };
    let operands =
        |node: Node| circuit[node].args.iter().copied().filter(|&arg| is_own(arg)).filter(move |_| is_pure(node));
    let mut nodes = wanted.clone();
    let mut open = Vec::from_iter(wanted.iter().copied());
    while let Some(node) = open.pop() {
        open.extend(operands(node).filter(|&arg| nodes.insert(arg)));
    }
    // Each node is an edge as wide as its word.
    let nodes = Vec::from_iter(nodes);
    let ends =
        |node: Node| [2, 3].map(|offset| NodeIndex::new(2 * nodes.partition_point(|&other| other < node) + offset));
    let source = NodeIndex::new(0);
    let sink = NodeIndex::new(1);
    let mut edges = Vec::new();
    for &node in &nodes {
        let [start, end] = ends(node);
        edges.push((start, end, u64::from(circuit[node].width)));
        edges.extend(operands(node).map(|arg| (ends(arg)[1], start, UNCUT)));
        edges.extend((!is_pure(node)).then_some((source, start, UNCUT)));
        edges.extend(wanted.contains(&node).then_some((end, sink, UNCUT)));
    }
    let graph = DiGraph::<(), u64>::from_edges(edges);
    let (_, flows) = ford_fulkerson(&graph, source, sink);
    let mut beyond = BTreeSet::from([sink]);
    let mut open = vec![sink];
    while let Some(vertex) = open.pop() {
        let with_room = graph
            .edges_directed(vertex, Incoming)
            .filter(|edge| flows[edge.id().index()] < *edge.weight())
            .map(|edge| edge.source());
        let with_flow = graph
            .edges_directed(vertex, Outgoing)
            .filter(|edge| flows[edge.id().index()] > 0)
            .map(|edge| edge.target());
        open.extend(with_room.chain(with_flow).filter(|&other| beyond.insert(other)));
    }
    nodes.iter().copied().filter(|&node| ends(node).map(|end| beyond.contains(&end)) == [false, true]).collect()
}
