//! Which site works out which node.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use twinwatch_circuit::{
    Circuit, Input, Node, Op, Role, Site, Split, State, declare_inputs, excerpt, node_names, prune, with_inputs,
};
use twinwatch_lang::{Diagnostic, Spec};

use super::narrowest;
use crate::passes::plan_distributable;

/// Parts that need a word of this many bits gather where it has been sent already. Others spread over the lanes.
const WIDE: u32 = 8;

/// Whose inputs a value depends on, now or through state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    /// None, so every site can work it out.
    Nobody,
    /// Inputs of no lane, which any site may see.
    Shared,
    Lane(usize),
    Several,
}

impl Reach {
    fn join(self, other: Reach) -> Reach {
        if matches!((self, other), (Reach::Lane(a), Reach::Lane(b)) if a != b) {
            Reach::Several
        } else {
            self.max(other)
        }
    }
}

struct Splitter<'a> {
    circuit: &'a Circuit,
    reach: Vec<Reach>,
}

fn reaches(circuit: &Circuit, of_input: &[Reach]) -> Vec<Reach> {
    let combined = circuit
        .outputs
        .iter()
        .map(|output| output.register)
        .chain(circuit.on_loss.iter().map(|&(register, _)| register));
    let mut states: BTreeMap<State, Reach> =
        combined.map(|register| (State::Register(register), Reach::Several)).collect();
    let mut reach = vec![Reach::Nobody; circuit.nodes.len()];
    loop {
        let before = states.clone();
        for node in circuit.all_nodes() {
            let op = &circuit[node].op;
            let own = if let Op::Input(input) = op {
                Some(&of_input[*input])
            } else {
                circuit.state_of(node).and_then(|state| states.get(&state))
            };
            reach[node.0] = circuit[node]
                .args
                .iter()
                .map(|arg| reach[arg.0])
                .fold(own.copied().unwrap_or(Reach::Nobody), Reach::join);
            // A table takes in the operands of its lookup.
            states.extend(
                circuit
                    .state_of(node)
                    .filter(|_| matches!(op, Op::Lookup(_) | Op::Read(..) | Op::ReadThrough(_)))
                    .map(|state| (state, reach[node.0])),
            );
        }
        for state in circuit.all_state() {
            let own = states.entry(state).or_insert(Reach::Nobody);
            *own = circuit.drivers(state).iter().map(|driver| reach[driver.0]).fold(*own, Reach::join);
        }
        if states == before {
            return reach;
        }
    }
}

impl Splitter<'_> {
    /// Whether a node is one word, which a link can carry.
    fn is_word(&self, node: Node) -> bool {
        self.circuit[node].axes.is_empty() && !matches!(self.circuit[node].op, Op::Lookup(_) | Op::Allocate(_))
    }

    /// The first words for which `stops` holds on every way back from `roots`, through state too.
    fn frontier(&self, roots: &[Node], stops: impl Fn(Node) -> bool) -> BTreeSet<Node> {
        let mut seen = FxHashSet::default();
        let mut open = roots.to_vec();
        let mut found = BTreeSet::new();
        while let Some(node) = open.pop() {
            if self.is_word(node) && stops(node) {
                found.insert(node);
            } else if seen.insert(node) {
                open.extend(&self.circuit[node].args);
                open.extend(self.circuit.state_of(node).into_iter().flat_map(|state| self.circuit.drivers(state)));
            }
        }
        found
    }

    /// What must be sent, and by whom, for `roots` to be worked out where only the `given` nodes are.
    fn needs(&self, roots: &[Node], given: impl Fn(Node) -> bool) -> BTreeMap<Reach, BTreeSet<Node>> {
        let mut needs: BTreeMap<Reach, BTreeSet<Node>> = BTreeMap::new();
        for node in self.frontier(roots, |node| given(node) || matches!(self.reach[node.0], Reach::Lane(_))) {
            needs.entry(if given(node) { Reach::Several } else { self.reach[node.0] }).or_default().insert(node);
        }
        for (&lane, nodes) in needs.iter_mut().filter(|(reach, _)| **reach != Reach::Several) {
            *nodes = narrowest::cut(self.circuit, nodes, |node| self.reach[node.0] == lane);
        }
        let is_sent = |node: Node| needs.values().any(|nodes| nodes.contains(&node));
        let mut shared = self.frontier(roots, |node| is_sent(node) || self.reach[node.0] == Reach::Shared);
        shared.retain(|&node| !is_sent(node));
        needs.insert(Reach::Shared, shared);
        needs
    }

    /// For each node that a lane works out for the combiner from what others send, that lane.
    fn hosts(&self, lanes: usize) -> BTreeMap<Node, usize> {
        let mut hosts = BTreeMap::new();
        let mut load = vec![0; lanes];
        let mut present = vec![BTreeSet::new(); lanes];
        for part in &self.circuit.parts {
            let mixed: Vec<Node> = part
                .iter()
                .copied()
                .filter(|&node| self.reach[node.0] == Reach::Several && !hosts.contains_key(&node))
                .collect();
            let needed: Vec<Node> = self
                .needs(&mixed, |_| false)
                .into_iter()
                .filter(|(reach, _)| *reach != Reach::Shared)
                .flat_map(|(_, nodes)| nodes)
                .collect();
            let is_wide = needed.iter().any(|&node| self.circuit[node].width >= WIDE);
            let cost = |host: usize| {
                let sent = needed.iter().filter(|node| {
                    self.reach[node.0] != Reach::Lane(host) && !(is_wide && present[host].contains(*node))
                });
                (
                    sent.map(|&node| self.circuit[node].width).sum::<u32>(),
                    if is_wide { -load[host] } else { load[host] },
                )
            };
            if let Some(host) = (0..lanes).filter(|_| !needed.is_empty()).min_by_key(|&host| cost(host)) {
                load[host] += 1;
                present[host].extend(needed);
                hosts.extend(mixed.into_iter().map(|node| (node, host)));
            }
        }
        // A gate whose inputs are all at one lane is there too.
        for node in self
            .circuit
            .all_nodes()
            .filter(|&node| self.reach[node.0] == Reach::Several && matches!(self.circuit[node].op, Op::And | Op::Or))
        {
            let place = |arg: &Node| {
                if let Reach::Lane(lane) = self.reach[arg.0] { Some(lane) } else { hosts.get(arg).copied() }
            };
            if let [Some(a), Some(b)] = self.circuit[node].args.iter().map(place).collect::<Vec<_>>()[..]
                && a == b
                && self.is_word(node)
            {
                hosts.entry(node).or_insert(a);
            }
        }
        hosts
    }
}

/// Splits a monitor that was planned for a device. Of its witness, the parts keep the event and the reason.
pub fn split(spec: &Spec) -> Result<Split, Diagnostic> {
    let lanes: Vec<(String, &Vec<usize>)> = spec
        .lanes
        .iter()
        .flat_map(|group| {
            group.inputs.iter().enumerate().map(|(lane, inputs)| (format!("{}_{lane}", group.name), inputs))
        })
        .collect();
    if lanes.is_empty() {
        return Err(Diagnostic::unplaced("the spec has no lanes to distribute the monitor over")
            .help("declare them, as in `lanes cores[3] { pc: u32 }`"));
    }
    let plan = plan_distributable(spec).map_err(|mut errors| errors.remove(0))?;
    let kept: Vec<_> = plan
        .properties
        .iter()
        .flat_map(|property| {
            [property.readout.event, property.readout.reason].map(|output| plan.circuit[output].register)
        })
        .collect();
    let whole =
        prune(plan.circuit.clone(), |output| matches!(output.role, Role::Flag(..)) || kept.contains(&output.register));
    let of_input: Vec<Reach> = (0..whole.inputs.len())
        .map(|input| lanes.iter().position(|(_, own)| own.contains(&input)).map_or(Reach::Shared, Reach::Lane))
        .collect();
    let splitter = Splitter { circuit: &whole, reach: reaches(&whole, &of_input) };
    let names = node_names(&whole);

    // The site after the lanes is that of the shared inputs.
    let hosts = splitter.hosts(lanes.len());
    let mut reports = vec![Vec::new(); lanes.len() + 1];
    let flags: Vec<Node> =
        whole.outputs.iter().flat_map(|output| whole.drivers(State::Register(output.register))).collect();
    for (reach, node) in splitter
        .needs(&flags, |node| hosts.contains_key(&node))
        .into_iter()
        .flat_map(|(reach, nodes)| nodes.into_iter().map(move |node| (reach, node)))
    {
        reports[if let Reach::Lane(lane) = reach { lane } else { hosts.get(&node).copied().unwrap_or(lanes.len()) }]
            .push(node);
    }
    reports.pop_if(|shared| shared.is_empty());
    let mut offers = vec![IndexSet::<Node>::new(); reports.len()];
    let mut received = vec![vec![Vec::new(); reports.len()]; reports.len()];
    for (site, report) in reports.iter().enumerate() {
        for (reach, nodes) in splitter.needs(report, |_| false) {
            let from = if let Reach::Lane(lane) = reach { lane } else { site };
            received[site][from].extend(nodes.into_iter().map(|node| offers[from].insert_full(node).0));
        }
    }

    let fed = |nodes: &mut dyn Iterator<Item = Node>| -> Vec<(Node, Input)> {
        let input = |(index, node): (usize, Node)| {
            (node, Input { name: format!("value{index}_{}", names[node.0]), width: whole[node].width, signed: false })
        };
        nodes.enumerate().map(input).collect()
    };
    let exported = |nodes: &mut dyn Iterator<Item = Node>| -> Vec<(String, Node)> {
        nodes.enumerate().map(|(index, node)| (format!("out{index}_{}", names[node.0]), node)).collect()
    };
    let site = |(site, received): (usize, Vec<Vec<usize>>)| {
        let offered: Vec<Node> = offers[site].iter().copied().collect();
        let read = splitter.frontier(&offered, |node| matches!(whole[node].op, Op::Input(_)));
        let node_of = |input: usize| read.iter().copied().find(|&node| whole[node].op == Op::Input(input));
        let inputs: Vec<usize> = (0..whole.inputs.len())
            .filter(|&input| of_input[input] == Reach::Lane(site) || node_of(input).is_some())
            .collect();
        let mut local = excerpt(
            &whole,
            &inputs
                .iter()
                .filter_map(|&input| Some((node_of(input)?, whole.inputs[input].clone())))
                .collect::<Vec<_>>(),
            &exported(&mut offered.iter().copied()),
        );
        declare_inputs(&mut local, inputs.iter().map(|&input| whole.inputs[input].clone()).collect());
        let arriving = fed(&mut received
            .iter()
            .zip(&offers)
            .flat_map(|(details, offer)| details.iter().map(|&detail| offer[detail])));
        let judge = excerpt(&whole, &arriving, &exported(&mut reports[site].iter().copied()));
        Site {
            name: lanes.get(site).map_or("shared".to_owned(), |(name, _)| name.clone()),
            inputs,
            local,
            received,
            judge,
        }
    };
    let sites = received.into_iter().enumerate().map(site).collect();
    let combiner = prune(with_inputs(&whole, &fed(&mut reports.iter().flatten().copied())), |_| true);
    Ok(Split { whole, sites, combiner })
}
