//! The body of the top module: nets, and the lines that declare and drive them.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use twinwatch_circuit::*;
use twinwatch_hdl::Module;

use super::schedule::Schedule;
use super::{FIXED_NAMES, KEYWORDS, Port as TopPort, REARM, module_prefix, range};
use crate::names::Names;

/// Verilator unrolls a generate loop this far by default, so a longer one is written as two.
const LONGEST_LOOP: u64 = 1024;

/// A named vector with a word for each tuple of slots of its axes, the last axis varying fastest.
#[derive(Clone)]
pub struct Net {
    pub name: String,
    pub width: u32,
    pub axes: Vec<AxisId>,
}

/// Lines that stand inside the same generate loops, or inside none.
#[derive(Default)]
pub struct Block {
    pub logic: Vec<String>,
    /// The pipeline's own registers, by the stage that they feed.
    pub pipeline: BTreeMap<u32, Vec<String>>,
    pub updates: Vec<String>,
}

/// The lines of one section.
#[derive(Default)]
pub struct Part {
    pub declarations: Vec<String>,
    pub blocks: BTreeMap<Vec<AxisId>, Block>,
}

pub struct Writer<'a> {
    pub circuit: &'a Circuit,
    pub schedule: Schedule,
    pub names: Names,
    pub node_names: Vec<String>,
    pub owners: Vec<Option<SectionId>>,
    /// How many times each node is read.
    pub readers: Vec<usize>,
    /// The net that has a node's value in a stage.
    pub nets: FxHashMap<(Node, u32), Net>,
    pub registers: Vec<Net>,
    /// For each pool, the one-hot words of its requests.
    pub taken: FxHashMap<PoolId, String>,
    /// For each pool, what says in a slot that each request takes it.
    pub takers: FxHashMap<PoolId, Vec<String>>,
    /// For each ROM, the name and the lines of its function.
    pub functions: IndexMap<std::sync::Arc<[u64]>, (String, Vec<String>)>,
    /// The genvar of each axis.
    pub genvars: Vec<String>,
    valid: Vec<String>,
    /// For each stage, the mask of the properties that start afresh there. Empty unless the monitor has that port.
    rearm: Vec<String>,
    prefix: String,
    parts: Vec<Part>,
    /// The bits of each net's word that nothing has read.
    unread: IndexMap<String, BigUint>,
    modules: BTreeSet<Module>,
}

impl<'a> Writer<'a> {
    pub fn new(circuit: &'a Circuit, name: &str, inputs: &[TopPort], schedule: Schedule) -> Self {
        let mut names = Names::default();
        [KEYWORDS, FIXED_NAMES, name]
            .into_iter()
            .chain(inputs.iter().map(|input| input.name.as_str()))
            .for_each(|words| names.reserve(words));
        let owners = circuit.owners();
        let input_net = |node: Node| match circuit[node].op {
            Op::Input(input) => Some((
                (node, 0),
                Net { name: inputs[input].name.clone(), width: inputs[input].width, axes: Vec::new() },
            )),
            _ => None,
        };
        let rearm = match inputs.iter().any(|input| input.name == REARM) {
            true => {
                let later = (1..=schedule.last).map(|stage| names.fresh(&format!("{REARM}_s{stage}")));
                [REARM.to_owned()].into_iter().chain(later).collect()
            }
            false => Vec::new(),
        };
        Writer {
            circuit,
            rearm,
            valid: (0..=schedule.last).map(|stage| names.fresh(&format!("valid_s{stage}"))).collect(),
            genvars: (0..circuit.axes.len()).map(|axis| names.fresh(&format!("i{axis}"))).collect(),
            schedule,
            names,
            node_names: node_names(circuit),
            owners,
            readers: circuit.readers(),
            nets: circuit.all_nodes().filter_map(input_net).collect(),
            registers: Vec::new(),
            taken: FxHashMap::default(),
            takers: FxHashMap::default(),
            functions: IndexMap::new(),
            prefix: module_prefix(name),
            parts: circuit.sections.iter().map(|_| Part::default()).collect(),
            unread: inputs.iter().map(|input| (input.name.clone(), ones(input.width))).collect(),
            modules: BTreeSet::new(),
        }
    }

    pub fn block(&mut self, section: SectionId, axes: &[AxisId]) -> &mut Block {
        self.parts[section.0].blocks.entry(axes.to_vec()).or_default()
    }

    /// A new net, which the caller declares.
    pub fn net(&mut self, wish: &str, suffix: &str, width: u32, axes: &[AxisId]) -> Net {
        let name = self.names.fresh_with(wish, suffix);
        self.unread.insert(name.clone(), ones(width));
        Net { name, width, axes: axes.to_vec() }
    }

    /// A new `reg` or `wire`, declared at the top of its section.
    pub fn declare(&mut self, section: SectionId, kind: &str, wish: (&str, &str), width: u32, axes: &[AxisId]) -> Net {
        let net = self.net(wish.0, wish.1, width, axes);
        let bits = u64::from(width) * self.circuit.extent(axes);
        let bits = if axes.is_empty() { range(bits) } else { format!("[{}:0] ", bits - 1) };
        self.parts[section.0].declarations.push(format!("{kind:4} {bits:8}{};", net.name));
        net
    }

    /// The number of the tuple of slots that the genvars of `axes` stand for, times `scale`.
    pub fn offset(&self, axes: &[AxisId], scale: u64) -> String {
        let term = |(position, axis): (usize, &AxisId)| match scale * self.circuit.extent(&axes[position + 1..]) {
            1 => self.genvars[axis.0].clone(),
            stride => format!("{stride}*{}", self.genvars[axis.0]),
        };
        if axes.is_empty() { "0".to_owned() } else { axes.iter().enumerate().map(term).collect::<Vec<_>>().join(" + ") }
    }

    /// Some bits of a net's word.
    pub fn select(&self, net: &Net, low: u32, width: u32) -> String {
        let name = &net.name;
        if net.axes.is_empty() {
            return match width {
                _ if width == net.width => name.clone(),
                1 => format!("{name}[{low}]"),
                _ => format!("{name}[{}:{low}]", low + width - 1),
            };
        }
        let start =
            self.offset(&net.axes, net.width.into()) + &if low == 0 { String::new() } else { format!(" + {low}") };
        if width == 1 { format!("{name}[{start}]") } else { format!("{name}[{start} +: {width}]") }
    }

    /// A net's whole word, to be driven.
    pub fn target(&self, net: &Net) -> String {
        self.select(net, 0, net.width)
    }

    /// Some bits of a net's word, to be read.
    pub fn read(&mut self, net: &Net, low: u32, width: u32) -> String {
        self.mark_read(&net.name, ones(width) << low);
        self.select(net, low, width)
    }

    pub fn mark_read(&mut self, name: &str, bits: BigUint) {
        if let Some(unread) = self.unread.get_mut(name) {
            *unread ^= &*unread & bits;
        }
    }

    /// The bit that says that a stage holds an event.
    pub fn valid(&self, stage: u32) -> &str {
        &self.valid[stage as usize]
    }

    /// What makes the state of a section forget everything.
    pub fn reset(&self, section: SectionId, stage: u32) -> String {
        let circuit = self.circuit;
        let owns = |&property: &usize| {
            circuit.flag(Flag::Incomplete, property).is_some_and(|flag| circuit[flag].section == section)
        };
        let own =
            self.rearm.get(stage as usize).and_then(|mask| Some((mask, (0..circuit.property_count()).find(owns)?)));
        own.map_or("rst".to_owned(), |(mask, property)| format!("rst || {mask}[{property}]"))
    }

    /// An instance of a hand-written module, with its parameters and its ports.
    pub fn instance(
        &mut self,
        module: Module,
        name: &str,
        parameters: &[(&str, u64)],
        ports: &[(&str, &str)],
    ) -> Vec<String> {
        let module = if self.schedule.lead == 0 { module.plain() } else { module };
        self.modules.extend(module.with_dependencies());
        let parameters: Vec<String> = parameters.iter().map(|(name, value)| format!(".{name}({value})")).collect();
        let head = format!(
            "{}{} #({}) {} (",
            self.prefix,
            module.source().0,
            parameters.join(", "),
            self.names.fresh(&format!("u_{name}"))
        );
        let port = |(index, (name, value)): (usize, &(&str, &str))| {
            format!("  .{name}({value}){}", if index + 1 < ports.len() { "," } else { "" })
        };
        [head].into_iter().chain(ports.iter().enumerate().map(port)).chain([");".to_owned()]).collect()
    }

    /// The lines of the body, and the modules that they instantiate.
    pub fn finish(mut self, outputs: &[TopPort]) -> (Vec<String>, BTreeSet<Module>) {
        self.all_state();
        let assignments = self.outputs(outputs);
        let mut lines = vec![String::new(), format!("wire {} = en;", self.valid[0])];
        if let [_, later @ ..] = &self.valid[..]
            && !later.is_empty()
        {
            lines.extend([format!("reg  {};", later.join(", ")), "always @(posedge clk) begin".to_owned()]);
            lines.extend(self.valid.windows(2).map(|pair| format!("  {} <= {} && !rst;", pair[1], pair[0])));
            lines.push("end".to_owned());
        }
        self.unread.shift_remove(REARM);
        let count = self.circuit.property_count();
        for pair in self.rearm.windows(2) {
            lines.push(format!("reg  [{}:0] {};", count - 1, pair[1]));
            lines.push(format!("always @(posedge clk) {} <= rst ? {count}'d0 : {};", pair[1], pair[0]));
        }
        lines.extend(
            self.functions.drain(..).flat_map(|(_, (_, function))| [String::new()].into_iter().chain(function)),
        );
        for (section, part) in self
            .circuit
            .sections
            .iter()
            .zip(std::mem::take(&mut self.parts))
            .filter(|(_, part)| !part.blocks.is_empty())
        {
            lines.extend([
                String::new(),
                format!("// ---- {}", if section.name.is_empty() { "Shared by all properties" } else { &section.name }),
            ]);
            lines.extend(section.comment.iter().map(|line| format!("// {line}")));
            let genvars: BTreeSet<&AxisId> = part.blocks.keys().flatten().collect();
            let genvars = genvars.iter().map(|axis| format!("genvar {};", self.genvars[axis.0]));
            lines.extend([String::new()].into_iter().chain(part.declarations).chain(genvars));
            for (axes, block) in part.blocks {
                lines.push(String::new());
                lines.extend(self.in_loops(&axes, block.lines()));
            }
        }
        lines.extend([String::new(), "// ---- Outputs".to_owned(), String::new()].into_iter().chain(assignments));
        let unread = self.unread.iter().filter(|(_, unread)| unread.bits() > 0).map(|(name, _)| format!("    {name},"));
        let unread: Vec<String> = unread.collect();
        if !unread.is_empty() {
            lines.extend([
                String::new(),
                "// Nothing needs some bits of these.".to_owned(),
                "wire unused = &{".to_owned(),
            ]);
            lines.extend(unread.into_iter().chain(["    1'b0};".to_owned()]));
        }
        lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
        (lines, self.modules)
    }

    fn outputs(&mut self, ports: &[TopPort]) -> Vec<String> {
        let circuit = self.circuit;
        let mut whole =
            |register: RegisterId| self.read(&self.registers[register.0].clone(), 0, circuit[register].width);
        let mut values = Vec::new();
        for flag in Flag::ALL.into_iter().filter(|_| circuit.property_count() > 0) {
            let bits: Vec<String> = (0..circuit.property_count())
                .rev()
                .map(|index| circuit.flag(flag, index).map_or("1'b0".to_owned(), &mut whole))
                .collect();
            values.push(if bits.len() == 1 { bits.concat() } else { format!("{{{}}}", bits.join(", ")) });
        }
        values.extend(circuit.details().map(|(register, ..)| whole(register)));
        ports.iter().zip(values).map(|(port, value)| format!("assign {} = {value};", port.name)).collect()
    }

    fn in_loops(&mut self, axes: &[AxisId], mut lines: Vec<String>) -> Vec<String> {
        let wrap = |head: String, lines: Vec<String>, end: &str| -> Vec<String> {
            let indented = lines.into_iter().map(|line| if line.is_empty() { line } else { format!("  {line}") });
            [head].into_iter().chain(indented).chain([end.to_owned()]).collect()
        };
        let mut declarations = Vec::new();
        for &axis in axes.iter().rev() {
            let (i, slots, label) =
                (self.genvars[axis.0].clone(), self.circuit.extent(&[axis]), self.names.fresh("g_slot"));
            if slots <= LONGEST_LOOP {
                lines = wrap(format!("for ({i} = 0; {i} < {slots}; {i} = {i} + 1) begin : {label}"), lines, "end");
                continue;
            }
            let from = self.names.fresh(&format!("{i}_from"));
            lines = wrap(
                format!(
                    "for ({i} = {from}; {i} < {from} + {LONGEST_LOOP} && {i} < {slots}; {i} = {i} + 1) begin : {label}"
                ),
                lines,
                "end",
            );
            lines = wrap(
                format!("for ({from} = 0; {from} < {slots}; {from} = {from} + {LONGEST_LOOP}) begin : {label}_group"),
                lines,
                "end",
            );
            declarations.push(format!("genvar {from};"));
        }
        if axes.is_empty() { lines } else { [declarations, wrap("generate".to_owned(), lines, "endgenerate")].concat() }
    }
}

impl Block {
    fn lines(self) -> Vec<String> {
        let mut lines = self.logic;
        for statements in [self.pipeline.into_values().flatten().collect(), self.updates] {
            if !statements.is_empty() {
                lines.extend([String::new(), "always @(posedge clk) begin".to_owned()]);
                lines.extend(statements.iter().map(|statement| format!("  {statement}")).chain(["end".to_owned()]));
            }
        }
        lines.into_iter().skip_while(String::is_empty).collect()
    }
}
