//! A distributed monitor: a module for each site, one for the combiner, and a top level that only wires them.

use std::fmt::{self, Display, Formatter};
use std::ops::RangeInclusive;

use twinwatch_circuit::{Circuit, Link, Split};
use twinwatch_emit::names::Names;

use crate::holder::{Holder, Part};
use crate::monitor::{Generated, Verilog, assemble, input_ports, top_name};
use crate::names::names_in;
use crate::netlist::{Action, Expr, Instance, NetId, NetKind, Netlist, Port, Section, Statement};
use crate::pipeline::Pipeline;
use crate::schedule::MAX_LATENCY;

/// A distributed monitor would take this many clocks, which is more than the contract allows.
#[derive(Debug)]
pub struct TooSlow(pub u32);

impl Display for TooSlow {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let TooSlow(clocks) = self;
        write!(
            f,
            "the flags of the distributed monitor would take {clocks} clocks, and the limit is {MAX_LATENCY}; split the spec"
        )
    }
}

impl std::error::Error for TooSlow {}

/// A module that is only wires and instances.
struct Wrapper {
    netlist: Netlist,
    names: Names,
    statements: Vec<Statement>,
    inputs: Vec<Port>,
    outputs: Vec<Port>,
    input_nets: Vec<NetId>,
    output_nets: Vec<NetId>,
    holders: Vec<Holder>,
}

impl Wrapper {
    fn new(name: &str, inputs: Vec<Port>, outputs: Vec<Port>) -> Wrapper {
        let mut netlist = Netlist::new(name);
        let mut names = names_in(name);
        inputs.iter().chain(&outputs).for_each(|port| names.reserve(&port.name));
        let input_nets = inputs.iter().map(|port| netlist.input(port.clone())).collect();
        let output_nets = outputs.iter().map(|port| netlist.output(port.clone())).collect();
        Wrapper {
            netlist,
            names,
            statements: Vec::new(),
            inputs,
            outputs,
            input_nets,
            output_nets,
            holders: Vec::new(),
        }
    }

    fn push(&mut self, action: Action) {
        self.statements.push(Statement { stage: None, loops: Vec::new(), action });
    }

    fn net(&mut self, wish: &str, kind: NetKind, width: u32) -> NetId {
        self.netlist.push(self.names.fresh(wish), kind, width.into(), &[])
    }

    /// `en` as it was some clocks ago.
    fn delayed(&mut self, clocks: u32) -> NetId {
        (1..=clocks).fold(Netlist::ENABLE, |before, stage| {
            let net = self.net(&format!("valid_s{stage}"), NetKind::Register, 1);
            let value = self.netlist.read(before).and(self.netlist.read(Netlist::RESET).not());
            self.push(Action::Clocked(net, vec![(Expr::bit(true), value)]));
            net
        })
    }

    /// An instance that takes each event after some clocks.
    fn instance(&mut self, module: &Generated, label: &str, clocks: u32, inputs: Vec<Expr>, outputs: &[NetId]) {
        let enable = self.delayed(clocks);
        let control = [("clk", Netlist::CLOCK), ("rst", Netlist::RESET), ("en", enable)];
        let control = control.map(|(port, net)| (port.to_owned(), self.netlist.read(net)));
        let instance = Instance {
            module: module.netlist.name.clone(),
            name: self.names.fresh(&format!("u_{label}")),
            parameters: Vec::new(),
            inputs: control.into_iter().chain(module.inputs.iter().map(|port| port.name.clone()).zip(inputs)).collect(),
            outputs: module.outputs.iter().zip(outputs).map(|(port, &net)| (port.name.clone(), Some(net))).collect(),
        };
        self.holders.extend(module.holders.iter().map(|holder| holder.inside(&instance.name, clocks)));
        self.push(Action::Instance(instance));
    }

    /// An instance of one round of a site, with a new wire for each output.
    fn round(&mut self, module: &Generated, label: &str, clocks: u32, inputs: Vec<Expr>) -> Vec<Expr> {
        let wire = |port: &Port| self.net(&format!("{label}_{}", port.name), NetKind::Wire, port.width);
        let outputs: Vec<NetId> = module.outputs.iter().map(wire).collect();
        self.instance(module, label, clocks, inputs, &outputs);
        self.read(&outputs)
    }

    fn read(&self, nets: &[NetId]) -> Vec<Expr> {
        nets.iter().map(|&net| self.netlist.read(net)).collect()
    }

    /// The values of a link, given the net that carries it.
    fn unpacked(&self, link: &Link, net: NetId) -> Vec<Expr> {
        let value = |low: &mut u64, &(_, width): &(usize, u32)| {
            let start = std::mem::replace(low, *low + u64::from(width));
            Some(Expr::Bits(self.netlist.word(net).part(start, width.into())))
        };
        link.values.iter().scan(0, value).collect()
    }

    fn finish(self, latency: u32) -> Generated {
        let sections = vec![Section { comment: Vec::new(), statements: self.statements }];
        let netlist = Netlist { sections, ..self.netlist };
        Generated {
            latency,
            inputs: self.inputs,
            outputs: self.outputs,
            netlist,
            stores: Default::default(),
            holders: self.holders,
        }
    }
}

fn part(circuit: &Circuit, part: Part, name: &str, latency: RangeInclusive<u32>) -> Generated {
    let mut generated = Generated::new(circuit, name, &Pipeline::new(circuit, latency), None);
    for holder in &mut generated.holders {
        holder.part = part;
        holder.is_for_flags |= part != Part::Main;
    }
    generated
}

/// The least number of clocks in which every one of some circuits can give its outputs, given a third of the whole.
fn clocks<'a>(circuits: impl Iterator<Item = &'a Circuit>) -> u32 {
    circuits.map(|circuit| Pipeline::new(circuit, 1..=MAX_LATENCY / 3).schedule.latency).max().unwrap_or(1)
}

fn peer(split: &Split, site: Option<usize>) -> &str {
    site.map_or("combiner", |site| &split.sites[site].name)
}

/// The module for one site, and those of its two rounds.
fn site(split: &Split, index: usize, name: &str, [first, second]: [u32; 2], links: &[Link]) -> Vec<Generated> {
    let site = &split.sites[index];
    let local = part(&site.local, Part::Local(index), &format!("{name}_local"), first..=first);
    let judge = part(&site.judge, Part::Judge(index), &format!("{name}_judge"), second..=second);
    let incoming: Vec<&Link> = links.iter().filter(|link| link.to == Some(index)).collect();
    let outgoing: Vec<&Link> = links.iter().filter(|link| link.from == index).collect();
    let received =
        incoming.iter().map(|link| Port::new(&format!("from_{}", peer(split, Some(link.from))), link.bits(), ""));
    let sent =
        outgoing.iter().map(|link| Port::new(&format!("to_{}", peer(split, link.to)), link.bits(), "registered"));
    let mut wrapper = Wrapper::new(name, local.inputs.iter().cloned().chain(received).collect(), sent.collect());
    let (own, received) = wrapper.input_nets.split_at(local.inputs.len());
    let own = wrapper.read(own);
    let received = received.to_vec();

    let offered = if local.outputs.is_empty() { Vec::new() } else { wrapper.round(&local, "local", 0, own) };
    let mut report = Vec::new();
    if !judge.outputs.is_empty() {
        let values = (0..split.sites.len()).flat_map(|from| match incoming.iter().position(|link| link.from == from) {
            Some(position) => wrapper.unpacked(incoming[position], received[position]),
            None => site.received[from].iter().map(|&detail| offered[detail].clone()).collect(),
        });
        let values = values.collect();
        report = wrapper.round(&judge, "judge", first, values);
    }
    for (link, net) in outgoing.iter().zip(wrapper.output_nets.clone()) {
        let details = if link.to.is_some() { &offered } else { &report };
        wrapper.push(Action::Assign(
            net,
            Expr::concat(link.values.iter().rev().map(|&(detail, _)| details[detail].clone())),
        ));
    }
    let rounds = [local, judge].into_iter().filter(|round| !round.outputs.is_empty());
    [wrapper.finish(first + second)].into_iter().chain(rounds).collect()
}

/// Generates the distributed monitor for a spec whose file has this stem. Its top level has the ports of the whole.
pub fn generate_split(split: &Split, stem: &str) -> Result<Verilog, TooSlow> {
    let name = top_name(&split.whole, stem);
    let links = split.links();
    let rounds =
        [clocks(split.sites.iter().map(|site| &site.local)), clocks(split.sites.iter().map(|site| &site.judge))];
    let reported = rounds[0] + rounds[1];
    let combiner =
        part(&split.combiner, Part::Main, &format!("{name}_combiner"), 1..=MAX_LATENCY.saturating_sub(reported).max(1));
    let latency = reported + combiner.latency;
    if latency > MAX_LATENCY {
        return Err(TooSlow(latency));
    }
    let mut top = Wrapper::new(&name, input_ports(&split.whole), combiner.outputs.clone());
    let ends = |link: &Link, to: &str| format!("{}{to}{}", peer(split, Some(link.from)), peer(split, link.to));
    let wires: Vec<(&Link, NetId)> =
        links.iter().map(|link| (link, top.net(&ends(link, "_to_"), NetKind::Wire, link.bits()))).collect();
    let mut modules = Vec::new();
    for (index, own) in split.sites.iter().enumerate() {
        let parts = site(split, index, &format!("{name}_{}", own.name), rounds, &links);
        let incoming = wires.iter().filter(|(link, _)| link.to == Some(index)).map(|&(_, wire)| wire);
        let inputs: Vec<NetId> = own.inputs.iter().map(|&input| top.input_nets[input]).chain(incoming).collect();
        let outputs: Vec<NetId> = wires.iter().filter(|(link, _)| link.from == index).map(|&(_, wire)| wire).collect();
        top.instance(&parts[0], &own.name, 0, top.read(&inputs), &outputs);
        modules.extend(parts);
    }
    let reports =
        wires.iter().filter(|(link, _)| link.to.is_none()).flat_map(|&(link, wire)| top.unpacked(link, wire)).collect();
    top.instance(&combiner, "combiner", reported, reports, &top.output_nets.clone());
    let modules = [top.finish(latency)].into_iter().chain(modules).chain([combiner]).collect();
    let links = links.iter().map(|link| format!("{}: {}", ends(link, " to "), link.bits())).collect();
    Ok(assemble(&split.whole, modules, Some(links)))
}
