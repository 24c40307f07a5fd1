//! A circuit as a module with the ports of a monitor, and as a file that stands alone.

use std::collections::BTreeSet;

use askama::Template;
use twinwatch_circuit::{Circuit, Flag, Input, Op, Role};
use twinwatch_emit::{File, property_names, signature};
use twinwatch_hdl::Module;

use crate::dataflow::Kind;
use crate::holder::Holder;
use crate::names::{module_name_beside, module_prefix, names_in};
use crate::netlist::{Action, Netlist, Port};
use crate::pipeline::Pipeline;
use crate::schedule::MAX_LATENCY;
use crate::stage::{self, Shell};

/// A generated monitor.
#[derive(Clone, Debug)]
pub struct Verilog {
    /// The name of the top module.
    pub name: String,
    /// The number of clocks from an event to its flags.
    pub latency: u32,
    /// A port for each input of the circuit.
    pub inputs: Vec<Port>,
    /// The three masks, and then a port for each detail of the circuit.
    pub outputs: Vec<Port>,
    /// The generated modules, the top one first.
    pub netlists: Vec<Netlist>,
    /// Where they keep their state, as the top one sees it.
    pub holders: Vec<Holder>,
    /// The file.
    pub file: File,
}

/// A circuit as a module.
pub struct Generated {
    pub latency: u32,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    pub netlist: Netlist,
    pub holders: Vec<Holder>,
    /// The hand-written modules that it needs.
    pub stores: BTreeSet<Module>,
}

#[derive(Template)]
#[template(path = "monitor.v", escape = "none")]
struct Text<'a> {
    signature: String,
    name: &'a str,
    latency: u32,
    properties: Vec<&'a str>,
    links: Option<Vec<String>>,
    /// Verilator's warnings that do not apply.
    waived: Vec<&'static str>,
    modules: Vec<String>,
}

pub fn input_ports(circuit: &Circuit) -> Vec<Port> {
    let port = |input: &Input| {
        Port::new(&format!("in_{}", input.name), input.width, if input.signed { "two's complement" } else { "" })
    };
    circuit.inputs.iter().map(port).collect()
}

pub fn top_name(circuit: &Circuit, stem: &str) -> String {
    module_name_beside(stem, &input_ports(circuit).iter().map(|input| format!("{} ", input.name)).collect::<String>())
}

impl Generated {
    pub fn new(circuit: &Circuit, name: &str, pipeline: &Pipeline, rearm: Option<Port>) -> Generated {
        let mut names = names_in(name);
        let mut netlist = Netlist::new(name);
        let mut inputs = input_ports(circuit);
        inputs.iter().for_each(|input| names.reserve(&input.name));
        let masks = Flag::ALL.iter().map(|flag| Port::mask(flag.name(), circuit.property_count(), ""));
        let mut outputs: Vec<Port> = masks.filter(|mask| mask.width > 0).collect();
        for output in &circuit.outputs {
            if let Role::Detail { comment, signed, .. } = &output.role {
                let register = &circuit[output.register];
                outputs
                    .push(Port { signed: *signed, ..Port::new(&names.fresh(&register.name), register.width, comment) });
            }
        }
        let shell = Shell {
            inputs: inputs.iter().map(|port| netlist.input(port.clone())).collect(),
            rearm: rearm.clone().map(|port| netlist.input(port)),
            outputs: outputs.iter().map(|port| netlist.output(port.clone())).collect(),
            netlist,
            names,
        };
        inputs.extend(rearm);
        let flow = &pipeline.flow;
        let live = flow.elements.iter().zip(flow.cone(&flow.outputs).elements).filter(|(_, is_live)| *is_live);
        let stores = live
            .filter_map(|(element, _)| if let Kind::Instance(module, _) = element.kind { Some(module) } else { None });
        let (netlist, holders) = stage::netlist(circuit, pipeline, shell);
        Generated {
            latency: pipeline.schedule.latency,
            inputs,
            outputs,
            stores: stores.flat_map(Module::with_dependencies).collect(),
            netlist,
            holders,
        }
    }
}

/// The file with some modules, of which the first is the monitor for `whole`. `links` describes those of a distributed one.
pub fn assemble(whole: &Circuit, modules: Vec<Generated>, links: Option<Vec<String>>) -> Verilog {
    let mut texts = Vec::new();
    for Generated { netlist, stores, .. } in &modules {
        texts.push(netlist.to_string());
        texts.extend(stores.iter().map(|store| store.text(&module_prefix(&netlist.name)).trim_end().to_owned()));
    }
    let actions = || modules.iter().flat_map(|module| module.netlist.statements()).map(|statement| &statement.action);
    let has_open_port =
        actions().any(|it| matches!(it, Action::Instance(it) if it.outputs.iter().any(|(_, net)| net.is_none())));
    // One port of such a table may take its key from another's answer, which is a loop only for whole vectors.
    let has_plain_table =
        modules.iter().any(|it| it.stores.contains(&Module::PlainDirect) || it.stores.contains(&Module::PlainHashed));
    // A comparison of the spec may be constant for reasons that only Verilator finds, and it would then refuse the file.
    let compares = whole.nodes.iter().any(|node| node.op == Op::Less);
    let waived = [
        (texts.len() > 1, "DECLFILENAME"),
        (has_open_port, "PINCONNECTEMPTY"),
        (has_plain_table, "UNOPTFLAT"),
        (compares, "CMPCONST"),
        (compares, "UNSIGNED"),
    ];
    let top = &modules[0];
    let name = top.netlist.name.clone();
    let text = Text {
        signature: signature(),
        name: &name,
        latency: top.latency,
        properties: property_names(whole),
        links,
        waived: waived.into_iter().filter_map(|(applies, warning)| applies.then_some(warning)).collect(),
        modules: texts,
    };
    Verilog {
        file: File { path: format!("{name}.v").into(), text: format!("{text}\n") },
        latency: top.latency,
        inputs: top.inputs.clone(),
        outputs: top.outputs.clone(),
        holders: top.holders.clone(),
        netlists: modules.into_iter().map(|module| module.netlist).collect(),
        name,
    }
}

fn monitor(circuit: &Circuit, stem: &str, pipeline: &Pipeline, rearm: Option<Port>) -> Verilog {
    assemble(circuit, vec![Generated::new(circuit, &top_name(circuit, stem), pipeline, rearm)], None)
}

/// Generates the monitor for a spec whose file has this stem.
pub fn generate(circuit: &Circuit, stem: &str) -> Verilog {
    monitor(circuit, stem, &Pipeline::new(circuit, 1..=MAX_LATENCY), None)
}

/// Likewise, with one more input after those of the circuit: a mask of the properties that are to start afresh.
pub fn generate_rearmable(circuit: &Circuit, stem: &str) -> Verilog {
    let rearm =
        Port::mask("rearm", circuit.property_count(), "these properties forget everything, and this clock's event");
    monitor(circuit, stem, &Pipeline::new(circuit, 1..=MAX_LATENCY), Some(rearm))
}

/// The circuit with no pipeline and with the plainest of stores: what the monitor is proved against.
pub fn generate_plain(circuit: &Circuit, stem: &str) -> Verilog {
    monitor(circuit, stem, &Pipeline::plain(circuit), None)
}
