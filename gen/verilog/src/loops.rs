//! What feeds back on itself in a circuit. No pipeline can cut that, so it decides the form of each store.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, VisitMap};
use rustc_hash::FxHashMap;
use twinwatch_circuit::{Circuit, Node, State};

/// The nodes and the state as one graph, in which the nodes come first.
pub struct Loops {
    graph: DiGraph<(), (), usize>,
    states: FxHashMap<State, usize>,
    /// For each vertex, the loop that it lies in.
    loops: Vec<Option<usize>>,
}

impl Loops {
    pub fn new(circuit: &Circuit) -> Loops {
        let states: FxHashMap<State, usize> = circuit.all_state().zip(circuit.nodes.len()..).collect();
        let mut graph = DiGraph::<(), (), usize>::default();
        (0..circuit.nodes.len() + states.len()).for_each(|_| _ = graph.add_node(()));
        for node in circuit.all_nodes() {
            graph.extend_with_edges(circuit[node].args.iter().map(|arg| (arg.0, node.0)));
            graph.extend_with_edges(circuit.state_of(node).map(|state| (states[&state], node.0)));
        }
        for state in circuit.all_state() {
            graph.extend_with_edges(circuit.drivers(state).iter().map(|driver| (driver.0, states[&state])));
        }
        let mut loops = vec![None; graph.node_count()];
        for (index, members) in kosaraju_scc(&graph).iter().enumerate().filter(|(_, members)| members.len() > 1) {
            members.iter().for_each(|member| loops[member.index()] = Some(index));
        }
        Loops { graph, states, loops }
    }

    pub fn is_in_loop(&self, node: Node) -> bool {
        self.loops[node.0].is_some()
    }

    /// Whether each of the two depends on the other.
    pub fn share_loop(&self, node: Node, state: State) -> bool {
        self.is_in_loop(node) && self.loops[node.0] == self.loops[self.states[&state]]
    }

    /// A test of whether a node depends on `from`, at this event or through state.
    pub fn fed_by(&self, from: Node) -> impl Fn(Node) -> bool + use<> {
        let mut search = Dfs::new(&self.graph, NodeIndex::new(from.0));
        while search.next(&self.graph).is_some() {}
        move |to| search.discovered.is_visited(&NodeIndex::<usize>::new(to.0))
    }
}
