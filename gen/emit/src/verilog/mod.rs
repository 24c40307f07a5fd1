//! The Verilog-2005 back end: one self-contained file, which takes an event on every clock.

mod expression;
mod schedule;
mod state;
mod writer;

use askama::Template;
use twinwatch_circuit::{Circuit, Flag};

use crate::names::monitor_name;
use crate::{File, signature};
use schedule::Schedule;
use writer::Writer;

/// The words of Verilog and SystemVerilog, since many tools read the one as the other.
const KEYWORDS: &str = include_str!("keywords.txt");
/// The names that every monitor has.
const FIXED_NAMES: &str = "clk rst en violated satisfied incomplete unused index";

/// A port of the top module.
#[derive(Clone, Debug)]
pub struct Port {
    /// Its name.
    pub name: String,
    /// Its number of bits.
    pub width: u32,
    /// Whether it is in two's complement.
    pub signed: bool,
    /// What it carries.
    pub comment: String,
}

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
    /// The file.
    pub file: File,
}

#[derive(Template)]
#[template(path = "monitor.v", escape = "none")]
struct Text<'a> {
    signature: String,
    name: &'a str,
    latency: u32,
    properties: Vec<&'a str>,
    ports: Vec<String>,
    body: Vec<String>,
    modules: Vec<String>,
}

/// The number of clocks from an event to its flags.
pub fn latency(circuit: &Circuit) -> u32 {
    Schedule::new(circuit).last + 1
}

/// `[high:0] `, or nothing for one bit.
pub fn range(width: u64) -> String {
    if width == 1 { String::new() } else { format!("[{}:0] ", width - 1) }
}

/// Generates the monitor for a spec whose file has this stem.
pub fn generate(circuit: &Circuit, stem: &str) -> Verilog {
    let port = |name: &str, width: u32, comment: &str| Port {
        name: name.to_owned(),
        width,
        signed: false,
        comment: comment.to_owned(),
    };
    let input = |input: &twinwatch_circuit::Input| {
        port(&format!("in_{}", input.name), input.width, if input.signed { "two's complement" } else { "" })
    };
    let inputs: Vec<Port> = circuit.inputs.iter().map(input).collect();
    let input_names: String = inputs.iter().map(|input| format!("{} ", input.name)).collect();
    let name = monitor_name(stem, &[KEYWORDS, FIXED_NAMES, &input_names]);
    let mut writer = Writer::new(circuit, &name, &inputs);

    let mut outputs: Vec<Port> =
        Flag::ALL.iter().map(|flag| port(flag.name(), circuit.property_count() as u32, "")).collect();
    for (register, comment, signed) in circuit.details() {
        outputs.push(Port {
            signed,
            ..port(&writer.names.fresh(&circuit[register].name), circuit[register].width, comment)
        });
    }
    let (latency, (body, modules)) = (writer.schedule.last + 1, writer.finish(&outputs));
    let control = [
        port("clk", 1, ""),
        port("rst", 1, "synchronous, active high; one clock forgets everything"),
        port("en", 1, "this clock is an event"),
    ];
    let text = Text {
        signature: signature(),
        name: &name,
        latency,
        properties: crate::property_names(circuit),
        ports: port_list(&[&control[..], &inputs].concat(), &outputs),
        body,
        modules: modules
            .into_iter()
            .map(|module| module.source().1.replace(twinwatch_hdl::PREFIX, &module_prefix(&name)))
            .collect(),
    };
    let file = File { path: format!("{name}.v").into(), text: format!("{text}\n") };
    Verilog { name, latency, inputs, outputs, file }
}

/// A function that looks its argument up in a table, whose commonest entry is the default.
fn rom_function(name: &str, table: &[u64], width: u32) -> Vec<String> {
    let (index_width, mut sorted) = (table.len().ilog2(), table.to_vec());
    sorted.sort_unstable();
    let commonest = sorted.chunk_by(u64::eq).max_by_key(|equal| equal.len()).map_or(0, |equal| equal[0]);
    let case =
        |label: String, entry: u64| format!("    {label}: {name} = {};", expression::literal(&entry.into(), width));
    let listed = table.iter().enumerate().filter(|(_, entry)| **entry != commonest);
    let head = [
        format!("function {}{name}(input {}index);", range(width.into()), range(index_width.into())),
        "  case (index)".to_owned(),
    ];
    let tail = [case("default".to_owned(), commonest), "  endcase".to_owned(), "endfunction".to_owned()];
    head.into_iter()
        .chain(listed.map(|(index, &entry)| case(expression::literal(&index.into(), index_width), entry)))
        .chain(tail)
        .collect()
}

/// What the names of a monitor's inner modules start with.
fn module_prefix(monitor: &str) -> String {
    format!("{monitor}_{}", twinwatch_hdl::PREFIX)
}

/// The declarations of the ports, in columns.
fn port_list(inputs: &[Port], outputs: &[Port]) -> Vec<String> {
    let directed = inputs.iter().map(|port| ("input ", port)).chain(outputs.iter().map(|port| ("output", port)));
    let is_mask = |port: &Port| Flag::ALL.iter().any(|flag| flag.name() == port.name);
    let ty = |port: &Port| {
        let bits = if is_mask(port) { format!("[{}:0] ", port.width - 1) } else { range(port.width.into()) };
        format!("{}{bits}", if port.signed { "signed " } else { "" })
    };
    let widest = |length: &dyn Fn(&Port) -> usize| inputs.iter().chain(outputs).map(length).max().unwrap_or(0);
    let (type_column, name_column, count) =
        (widest(&|port| ty(port).len()), widest(&|port| port.name.len() + 1), inputs.len() + outputs.len());
    let line = |(index, (direction, port)): (usize, (&str, &Port))| {
        let name = format!("{}{}", port.name, if index + 1 < count { "," } else { "" });
        let comment = if port.comment.is_empty() { String::new() } else { format!("  // {}", port.comment) };
        format!("{direction} wire {:type_column$}{name:name_column$}{comment}", ty(port)).trim_end().to_owned()
    };
    directed.enumerate().map(line).collect()
}
