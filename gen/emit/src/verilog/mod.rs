//! The Verilog-2005 back end: one self-contained file, which takes an event on every clock.

mod expression;
mod schedule;
mod split;
mod state;
mod writer;

use askama::Template;
use twinwatch_circuit::{Circuit, Flag};

use crate::names::monitor_name;
use crate::{File, signature};
use schedule::{MAX_LATENCY, Schedule};
pub use split::generate_split;
use writer::Writer;

/// The words of Verilog and SystemVerilog, since many tools read the one as the other.
const KEYWORDS: &str = include_str!("keywords.txt");
/// The names that every monitor has.
const FIXED_NAMES: &str = "clk rst en violated satisfied incomplete unused index rearm";

/// The input that restarts single properties.
const REARM: &str = "rearm";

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
    module: &'a str,
}

#[derive(Template)]
#[template(path = "module.v", escape = "none")]
struct ModuleText<'a> {
    name: &'a str,
    ports: Vec<String>,
    body: Vec<String>,
    /// Whether the file is named after this module.
    is_top: bool,
    modules: Vec<String>,
}

/// A circuit as a module, with the modules that it instantiates.
struct Module {
    name: String,
    latency: u32,
    inputs: Vec<Port>,
    outputs: Vec<Port>,
    text: String,
}

impl Port {
    /// An unsigned port.
    pub fn new(name: &str, width: u32, comment: &str) -> Port {
        Port { name: name.to_owned(), width, signed: false, comment: comment.to_owned() }
    }
}

impl Module {
    fn new(circuit: &Circuit, name: &str, latency: std::ops::RangeInclusive<u32>) -> Module {
        let is_top = *latency.end() == MAX_LATENCY;
        Module::scheduled(circuit, name, input_ports(circuit), Schedule::new(circuit, latency), is_top)
    }

    fn scheduled(circuit: &Circuit, name: &str, inputs: Vec<Port>, schedule: Schedule, is_top: bool) -> Module {
        let mut writer = Writer::new(circuit, name, &inputs, schedule);
        let masks = Flag::ALL.iter().map(|flag| Port::new(flag.name(), circuit.property_count() as u32, ""));
        let mut outputs: Vec<Port> = masks.filter(|mask| mask.width > 0).collect();
        for (register, comment, signed) in circuit.details() {
            outputs.push(Port {
                signed,
                ..Port::new(&writer.names.fresh(&circuit[register].name), circuit[register].width, comment)
            });
        }
        let (latency, (body, modules)) = (writer.schedule.last + 1, writer.finish(&outputs));
        let modules = modules.into_iter().map(|module| module.text(&module_prefix(name))).collect();
        let text = ModuleText { name, ports: port_list(&inputs, &outputs), body, is_top, modules }.to_string();
        Module { name: name.to_owned(), latency, inputs, outputs, text }
    }
}

/// The number of clocks from an event to its flags.
pub fn latency(circuit: &Circuit) -> u32 {
    Schedule::new(circuit, 1..=MAX_LATENCY).last + 1
}

/// `[high:0] `, or nothing for one bit.
pub fn range(width: u64) -> String {
    if width == 1 { String::new() } else { format!("[{}:0] ", width - 1) }
}

fn input_ports(circuit: &Circuit) -> Vec<Port> {
    let port = |input: &twinwatch_circuit::Input| {
        Port::new(&format!("in_{}", input.name), input.width, if input.signed { "two's complement" } else { "" })
    };
    circuit.inputs.iter().map(port).collect()
}

/// Whether a name must be escaped.
pub fn is_keyword(name: &str) -> bool {
    KEYWORDS.split_whitespace().any(|keyword| keyword == name)
}

/// A legal name for a module.
pub fn module_name(stem: &str) -> String {
    monitor_name(stem, &[KEYWORDS, FIXED_NAMES])
}

fn top_name(circuit: &Circuit, stem: &str) -> String {
    let input_names: String = input_ports(circuit).iter().map(|input| format!("{} ", input.name)).collect();
    monitor_name(stem, &[KEYWORDS, FIXED_NAMES, &input_names])
}

/// Generates the monitor for a spec whose file has this stem.
pub fn generate(circuit: &Circuit, stem: &str) -> Verilog {
    file(circuit, Module::new(circuit, &top_name(circuit, stem), 1..=MAX_LATENCY))
}

/// Likewise, with one more input after those of the circuit: a mask of the properties that are to start afresh.
pub fn generate_rearmable(circuit: &Circuit, stem: &str) -> Verilog {
    let comment = "these properties forget everything, and this clock's event";
    let inputs = [input_ports(circuit), vec![Port::new(REARM, circuit.property_count() as u32, comment)]].concat();
    let schedule = Schedule::new(circuit, 1..=MAX_LATENCY);
    file(circuit, Module::scheduled(circuit, &top_name(circuit, stem), inputs, schedule, true))
}

/// The circuit with no pipeline and with the plainest of stores: what the monitor is proved against.
pub fn generate_plain(circuit: &Circuit, stem: &str) -> Verilog {
    let (name, schedule) = (top_name(circuit, stem), Schedule::flat(circuit));
    file(circuit, Module::scheduled(circuit, &name, input_ports(circuit), schedule, true))
}

fn file(circuit: &Circuit, Module { name, latency, inputs, outputs, text }: Module) -> Verilog {
    let text = Text {
        signature: signature(),
        name: &name,
        latency,
        properties: crate::property_names(circuit),
        module: &text,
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
pub fn module_prefix(monitor: &str) -> String {
    format!("{monitor}_{}", twinwatch_hdl::PREFIX)
}

/// The declarations of the ports, in columns, with those that every module has.
fn port_list(inputs: &[Port], outputs: &[Port]) -> Vec<String> {
    let control = [
        Port::new("clk", 1, ""),
        Port::new("rst", 1, "synchronous, active high; one clock forgets everything"),
        Port::new("en", 1, "this clock is an event"),
    ];
    let inputs = &[&control[..], inputs].concat();
    let directed = inputs.iter().map(|port| ("input ", port)).chain(outputs.iter().map(|port| ("output", port)));
    let is_mask = |port: &Port| port.name == REARM || Flag::ALL.iter().any(|flag| flag.name() == port.name);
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
