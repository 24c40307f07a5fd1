//! A distributed monitor: a module for each site, one for the combiner, and a top level that only wires them.

use askama::Template;
use twinwatch_circuit::{Circuit, Link, Split};

use super::schedule::{MAX_LATENCY, Schedule};
use super::{Module, Port, Verilog, port_list, range};
use crate::names::Names;
use crate::{File, TooSlow, signature};

#[derive(Template)]
#[template(path = "split.v", escape = "none")]
struct Text<'a> {
    signature: String,
    name: &'a str,
    latency: u32,
    properties: Vec<&'a str>,
    links: Vec<String>,
    top: String,
    modules: Vec<String>,
}

/// A module that is only wires and instances.
struct Wrapper {
    names: Names,
    lines: Vec<String>,
}

fn bits(name: &str, total: u32, low: u32, width: u32) -> String {
    match width {
        _ if width == total => name.to_owned(),
        1 => format!("{name}[{low}]"),
        _ => format!("{name}[{}:{low}]", low + width - 1),
    }
}

/// The values of a link, given the vector that carries it.
fn unpacked(link: &Link, vector: &str) -> Vec<String> {
    link.values
        .iter()
        .scan(0, |low, &(_, width)| Some(bits(vector, link.bits(), std::mem::replace(low, *low + width), width)))
        .collect()
}

fn packed(link: &Link, details: &[String]) -> String {
    let values: Vec<&str> = link.values.iter().rev().map(|&(detail, _)| details[detail].as_str()).collect();
    if values.len() == 1 { values.concat() } else { format!("{{{}}}", values.join(", ")) }
}

impl Wrapper {
    fn new(ports: &[Port]) -> Wrapper {
        let mut names = Names::default();
        ports.iter().for_each(|port| names.reserve(&port.name));
        Wrapper { names, lines: Vec::new() }
    }

    fn wire(&mut self, wish: &str, width: u32) -> String {
        let name = self.names.fresh(wish);
        self.lines.push(format!("wire {}{name};", range(width.into())));
        name
    }

    /// `en` as it was some clocks ago.
    fn delayed(&mut self, clocks: u32) -> String {
        let name = self.names.fresh("valid_q");
        let shifted =
            if clocks == 1 { "en".to_owned() } else { format!("{{{}, en}}", bits(&name, clocks, 0, clocks - 1)) };
        self.lines.push(format!("reg  {}{name};", range(clocks.into())));
        self.lines.push(format!("always @(posedge clk) {name} <= rst ? {clocks}'d0 : {shifted};"));
        bits(&name, clocks, clocks - 1, 1)
    }

    fn instance<'a>(
        &mut self,
        module: &str,
        label: &str,
        en: &str,
        connections: impl Iterator<Item = (&'a Port, &'a String)>,
    ) {
        let connections = connections.map(|(port, net)| format!("  .{}({net}),", port.name));
        let head = [String::new(), format!("{module} {} (", self.names.fresh(&format!("u_{label}")))];
        self.lines.extend(head.into_iter().chain(connections).chain([
            format!("  .clk(clk), .rst(rst), .en({en})"),
            ");".to_owned(),
            String::new(),
        ]));
    }

    /// An instance of a circuit's module, with a new wire for each output.
    fn part(&mut self, module: &Module, label: &str, en: &str, inputs: &[String]) -> Vec<String> {
        let outputs: Vec<String> =
            module.outputs.iter().map(|port| self.wire(&format!("{label}_{}", port.name), port.width)).collect();
        self.instance(
            &module.name,
            label,
            en,
            module.inputs.iter().zip(inputs).chain(module.outputs.iter().zip(&outputs)),
        );
        outputs
    }

    fn text(self, name: &str, inputs: &[Port], outputs: &[Port]) -> String {
        let indented = |lines: Vec<String>| {
            lines.iter().map(|line| format!("{}\n", format!("  {line}").trim_end())).collect::<String>()
        };
        format!("module {name} (\n{});\n{}endmodule", indented(port_list(inputs, outputs)), indented(self.lines))
    }
}

/// The least number of clocks in which every one of some circuits can give its outputs, given a third of the whole.
fn clocks<'a>(circuits: impl Iterator<Item = &'a Circuit>) -> u32 {
    circuits.map(|circuit| Schedule::new(circuit, 1..=MAX_LATENCY / 3).last + 1).max().unwrap_or(1)
}

/// The ports and the texts of the modules for one site.
fn site(
    split: &Split,
    index: usize,
    name: &str,
    [first, second]: [u32; 2],
    links: &[Link],
) -> (Vec<Port>, Vec<Port>, Vec<String>) {
    let (site, peer) =
        (&split.sites[index], |site: Option<usize>| site.map_or("combiner", |site| &split.sites[site].name));
    let (local, judge) = (
        Module::new(&site.local, &format!("{name}_local"), first..=first),
        Module::new(&site.judge, &format!("{name}_judge"), second..=second),
    );
    let incoming = links
        .iter()
        .filter(|link| link.to == Some(index))
        .map(|link| Port::new(&format!("from_{}", peer(Some(link.from))), link.bits(), ""));
    let inputs: Vec<Port> = local.inputs.iter().cloned().chain(incoming).collect();
    let outgoing: Vec<&Link> = links.iter().filter(|link| link.from == index).collect();
    let outputs: Vec<Port> =
        outgoing.iter().map(|link| Port::new(&format!("to_{}", peer(link.to)), link.bits(), "registered")).collect();
    let mut wrapper = Wrapper::new(&[&inputs[..], &outputs].concat());
    let own: Vec<String> = local.inputs.iter().map(|port| port.name.clone()).collect();
    let (mut offered, mut report) = (Vec::new(), Vec::new());
    if local.outputs.is_empty() {
        wrapper.lines.push(format!(
            "wire unused = &{{clk, rst, en, {}1'b0}};",
            own.iter().map(|name| format!("{name}, ")).collect::<String>()
        ));
    } else {
        offered = wrapper.part(&local, "local", "en", &own);
    }
    if !judge.outputs.is_empty() {
        let values = (0..split.sites.len()).flat_map(|from| match split.link(from, Some(index)) {
            link if from == index => link.values.iter().map(|&(detail, _)| offered[detail].clone()).collect(),
            link => unpacked(&link, &format!("from_{}", peer(Some(from)))),
        });
        let (values, en): (Vec<String>, String) = (values.collect(), wrapper.delayed(first));
        report = wrapper.part(&judge, "judge", &en, &values);
    }
    let assignments = outgoing.iter().zip(&outputs).map(|(link, port)| {
        format!("assign {} = {};", port.name, packed(link, if link.to.is_some() { &offered } else { &report }))
    });
    wrapper.lines.extend(assignments);
    let parts = [local, judge].into_iter().filter(|module| !module.outputs.is_empty()).map(|module| module.text);
    let texts = [wrapper.text(name, &inputs, &outputs)].into_iter().chain(parts).collect();
    (inputs, outputs, texts)
}

/// Generates the distributed monitor for a spec whose file has this stem. Its top level has the ports of the whole.
pub fn generate_split(split: &Split, stem: &str) -> Result<Verilog, TooSlow> {
    let (name, links) = (super::top_name(&split.whole, stem), split.links());
    let rounds =
        [clocks(split.sites.iter().map(|site| &site.local)), clocks(split.sites.iter().map(|site| &site.judge))];
    let combiner = Module::new(
        &split.combiner,
        &format!("{name}_combiner"),
        1..=MAX_LATENCY.saturating_sub(rounds[0] + rounds[1]).max(1),
    );
    let (latency, inputs) = (rounds[0] + rounds[1] + combiner.latency, super::input_ports(&split.whole));
    if latency > MAX_LATENCY {
        return Err(TooSlow(latency));
    }
    let (mut top, mut modules) = (Wrapper::new(&[&inputs[..], &combiner.outputs].concat()), Vec::new());
    let peer = |site: Option<usize>| site.map_or("combiner", |site| &split.sites[site].name);
    let wires: Vec<String> = links
        .iter()
        .map(|link| top.wire(&format!("{}_to_{}", peer(Some(link.from)), peer(link.to)), link.bits()))
        .collect();
    let carrying = |picks: &dyn Fn(&Link) -> bool| -> Vec<String> {
        links.iter().zip(&wires).filter(|(link, _)| picks(link)).map(|(_, wire)| wire.clone()).collect()
    };
    for (index, own) in split.sites.iter().enumerate() {
        let module = format!("{name}_{}", own.name);
        let (ports, outputs, texts) = site(split, index, &module, rounds, &links);
        let seen = own.inputs.iter().map(|&input| inputs[input].name.clone());
        let nets: Vec<String> =
            seen.chain(carrying(&|link| link.to == Some(index))).chain(carrying(&|link| link.from == index)).collect();
        top.instance(&module, &own.name, "en", ports.iter().chain(&outputs).zip(&nets));
        modules.extend(texts);
    }
    let reports =
        links.iter().zip(&wires).filter(|(link, _)| link.to.is_none()).flat_map(|(link, wire)| unpacked(link, wire));
    let (nets, en): (Vec<String>, String) = (
        reports.chain(combiner.outputs.iter().map(|port| port.name.clone())).collect(),
        top.delayed(rounds[0] + rounds[1]),
    );
    top.instance(&combiner.name, "combiner", &en, combiner.inputs.iter().chain(&combiner.outputs).zip(&nets));
    let unread: String = (0..inputs.len())
        .filter(|input| split.sites.iter().all(|site| !site.inputs.contains(input)))
        .map(|input| format!("{}, ", inputs[input].name))
        .collect();
    top.lines.extend((!unread.is_empty()).then(|| format!("wire unused = &{{{unread}1'b0}};")));
    modules.push(combiner.text);
    let links =
        links.iter().map(|link| format!("{} to {}: {}", peer(Some(link.from)), peer(link.to), link.bits())).collect();
    let top = top.text(&name, &inputs, &combiner.outputs);
    let text = Text {
        signature: signature(),
        name: &name,
        latency,
        properties: crate::property_names(&split.whole),
        links,
        top,
        modules,
    };
    let file = File { path: format!("{name}.v").into(), text: format!("{text}\n") };
    Ok(Verilog { name, latency, inputs, outputs: combiner.outputs, file })
}
