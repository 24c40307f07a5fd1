//! The layout of a module: its ports, and each section's declarations and stages.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use indexmap::IndexMap;
use twinwatch_circuit::AxisId;
use twinwatch_emit::names::Names;

use super::expression::{Printer, literal, range};
use super::local::local_wires;
use super::unread::unread;
use crate::netlist::{Action, Expr, Instance, Loop, Net, NetId, NetKind, Netlist, Operator, Port, Section, Statement};

/// Verilator unrolls a generate loop this far by default, so a longer one is written as two.
const LONGEST_LOOP: u64 = 1024;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Declared {
    State,
    PipelineRegister,
    Wire,
    Genvar,
}

struct Layout<'a> {
    netlist: &'a Netlist,
    printer: Printer<'a>,
    names: Names,
    is_declared: Vec<bool>,
    genvars: BTreeSet<AxisId>,
    /// The declarations that stand at the top of the present section, in groups.
    declarations: BTreeMap<Declared, Vec<String>>,
    /// Those at the top of the present block.
    local_declarations: Vec<String>,
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| if line.is_empty() { line } else { format!("  {}", line.replace('\n', "\n  ")) })
}

fn enclosed(head: String, lines: Vec<String>, end: &str) -> Vec<String> {
    [head].into_iter().chain(indented(lines)).chain([end.to_owned()]).collect()
}

/// Groups of lines, with an empty line between any two.
fn paragraphs(groups: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    groups.into_iter().filter(|group| !group.is_empty()).collect::<Vec<_>>().join(&String::new())
}

/// The declarations of the ports, in columns.
fn port_list(nets: &[Net]) -> Vec<String> {
    let directed = nets.iter().filter_map(|net| match &net.kind {
        NetKind::Input(port) => Some(("input ", port)),
        NetKind::Output(port) => Some(("output", port)),
        _ => None,
    });
    let ports: Vec<(&str, &Port)> = directed.collect();
    let shape = |port: &Port| {
        let bits = if port.is_mask { format!("[{}:0] ", port.width - 1) } else { range(port.width.into()) };
        format!("{}{bits}", if port.signed { "signed " } else { "" })
    };
    let shape_column = ports.iter().map(|(_, port)| shape(port).len()).max().unwrap_or(0);
    let name_column = ports.iter().map(|(_, port)| port.name.len() + 1).max().unwrap_or(0);
    let line = |(index, (direction, port)): (usize, &(&str, &Port))| {
        let name = format!("{}{}", port.name, if index + 1 < ports.len() { "," } else { "" });
        let comment = if port.comment.is_empty() { String::new() } else { format!("  // {}", port.comment) };
        format!("{direction} wire {:shape_column$}{name:name_column$}{comment}", shape(port)).trim_end().to_owned()
    };
    ports.iter().enumerate().map(line).collect()
}

/// A function that looks its argument up in a table, whose commonest entry is the default.
fn rom_function(name: &str, table: &[u64]) -> Vec<String> {
    let index_width = table.len().ilog2().into();
    let width = twinwatch_circuit::bits_for(table.iter().copied().max().unwrap_or(0)).into();
    let mut sorted = table.to_vec();
    sorted.sort_unstable();
    let commonest = sorted.chunk_by(u64::eq).max_by_key(|equal| equal.len()).map_or(0, |equal| equal[0]);
    let case = |label: String, entry: u64| format!("{label}: {name} = {};", literal(&entry.into(), width));
    let listed = table.iter().enumerate().filter(|(_, entry)| **entry != commonest);
    let cases = listed.map(|(index, &entry)| case(literal(&index.into(), index_width), entry));
    let cases =
        enclosed("case (index)".to_owned(), cases.chain([case("default".to_owned(), commonest)]).collect(), "endcase");
    enclosed(format!("function {}{name}(input {}index);", range(width), range(index_width)), cases, "endfunction")
}

/// A name for each table of constants, after the net that it first feeds.
fn roms(netlist: &Netlist, names: &mut Names) -> IndexMap<Arc<[u64]>, String> {
    let mut roms = IndexMap::new();
    for Statement { action, .. } in netlist.statements() {
        let target = action.targets().first().map_or("model", |net| &netlist.nets[net.0].name);
        for operand in action.operands() {
            operand.walk(&mut |expr| {
                if let Expr::Apply(Operator::Rom(table), ..) = expr {
                    roms.entry(table.clone()).or_insert_with(|| names.fresh(&format!("table_for_{target}")));
                }
            });
        }
    }
    roms
}

impl Layout<'_> {
    /// Declares a net at the top of its section or block, unless it is declared.
    fn declare(&mut self, id: NetId) {
        let Net { name, kind, width, axes } = &self.netlist.nets[id.0];
        if std::mem::replace(&mut self.is_declared[id.0], true) {
            return;
        }
        if self.printer.is_local[id.0] {
            return self.local_declarations.push(format!("wire {}{name};", range(*width)));
        }
        let (keyword, group) = match kind {
            NetKind::State => ("reg", Declared::State),
            NetKind::Register => ("reg", Declared::PipelineRegister),
            _ => ("wire", Declared::Wire),
        };
        let bits =
            if axes.is_empty() { range(*width) } else { format!("[{}:0] ", width * self.netlist.extent(axes) - 1) };
        self.declarations.entry(group).or_default().push(format!("{keyword:4} {bits:8}{name};"));
    }

    fn target(&mut self, id: NetId) -> String {
        self.declare(id);
        self.printer.bits(&self.netlist.word(id))
    }

    fn expr(&mut self, expr: &Expr) -> String {
        expr.leaves().into_iter().for_each(|bits| self.declare(bits.of));
        self.printer.expr(expr)
    }

    fn instance(&mut self, Instance { module, name, parameters, inputs, outputs }: &Instance) -> Vec<String> {
        let parameters: Vec<String> = parameters.iter().map(|(name, value)| format!(".{name}({value})")).collect();
        let parameters = if parameters.is_empty() { String::new() } else { format!(" #({})", parameters.join(", ")) };
        let mut ports: Vec<String> =
            inputs.iter().map(|(port, value)| format!(".{port}({})", self.expr(value))).collect();
        ports.extend(
            outputs.iter().map(|(port, net)| format!(".{port}({})", net.map_or(String::new(), |net| self.target(net)))),
        );
        ports.iter_mut().rev().skip(1).for_each(|port| port.push(','));
        enclosed(format!("{module}{parameters} {name} ("), ports, ");")
    }

    /// Statements that stand inside the same loops: the assignments, the instances, and what the clock does.
    fn block(&mut self, statements: &[&Statement]) -> Vec<String> {
        let mut assignments = Vec::new();
        for statement in statements {
            if let Action::Assign(id, value) = &statement.action {
                let value = self.expr(value);
                let Net { name, width, axes, .. } = &self.netlist.nets[id.0];
                let is_one_word = axes.is_empty() || self.printer.is_local[id.0];
                assignments.push(if is_one_word && !std::mem::replace(&mut self.is_declared[id.0], true) {
                    format!("wire {}{name} = {value};", range(*width))
                } else {
                    format!("assign {} = {value};", self.target(*id))
                });
            }
        }
        let mut groups = vec![assignments];
        let mut clocked = Vec::new();
        for statement in statements {
            match &statement.action {
                Action::Assign(..) => {}
                Action::Instance(instance) => groups.push(self.instance(instance)),
                Action::Clocked(id, cases) => {
                    for (index, (condition, value)) in cases.iter().enumerate() {
                        let otherwise = if index == 0 { "" } else { "else " };
                        let guard = if condition.is_bit(true) {
                            String::new()
                        } else {
                            format!("if ({}) ", self.expr(condition))
                        };
                        clocked.push(format!("{otherwise}{guard}{} <= {};", self.target(*id), self.expr(value)));
                    }
                }
            }
        }
        groups
            .extend((!clocked.is_empty()).then(|| enclosed("always @(posedge clk) begin".to_owned(), clocked, "end")));
        paragraphs([std::mem::take(&mut self.local_declarations)].into_iter().chain(groups))
    }

    fn in_loops(&mut self, loops: &[Loop], mut lines: Vec<String>) -> Vec<String> {
        for &Loop { axis, ref label } in loops.iter().rev() {
            let (i, slots) = &self.netlist.axes[axis.0];
            if self.genvars.insert(axis) {
                self.declarations.entry(Declared::Genvar).or_default().push(format!("genvar {i};"));
            }
            if *slots <= LONGEST_LOOP {
                lines = enclosed(format!("for ({i} = 0; {i} < {slots}; {i} = {i} + 1) begin : {label}"), lines, "end");
                continue;
            }
            let from = self.names.fresh(&format!("{i}_from"));
            self.declarations.entry(Declared::Genvar).or_default().push(format!("genvar {from};"));
            let inner = format!(
                "for ({i} = {from}; {i} < {from} + {LONGEST_LOOP} && {i} < {slots}; {i} = {i} + 1) begin : {label}"
            );
            let outer =
                format!("for ({from} = 0; {from} < {slots}; {from} = {from} + {LONGEST_LOOP}) begin : {label}_group");
            lines = enclosed(outer, enclosed(inner, lines, "end"), "end");
        }
        if loops.is_empty() { lines } else { enclosed("generate".to_owned(), lines, "endgenerate") }
    }

    fn section(&mut self, Section { comment, statements }: &Section) -> Vec<String> {
        let stages: Vec<&[Statement]> = statements.chunk_by(|a, b| a.stage == b.stage).collect();
        let mut body = Vec::new();
        for statements in &stages {
            let mut blocks: BTreeMap<&[Loop], Vec<&Statement>> = BTreeMap::new();
            statements.iter().for_each(|statement| blocks.entry(&statement.loops).or_default().push(statement));
            let blocks = blocks.iter().map(|(loops, statements)| {
                let lines = self.block(statements);
                self.in_loops(loops, lines)
            });
            let lines = paragraphs(blocks.collect::<Vec<_>>());
            body.push(statements[0].stage.map(|stage| format!("// Stage {stage}")).into_iter().chain(lines).collect());
        }
        let line = |(index, line): (usize, &String)| format!("// {}{line}", if index == 0 { "---- " } else { "" });
        let head = [comment.iter().enumerate().map(line).collect()];
        paragraphs(head.into_iter().chain(std::mem::take(&mut self.declarations).into_values()).chain(body))
    }
}

/// The module in Verilog-2005.
impl Display for Netlist {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut names = Names::default();
        self.nets.iter().map(|net| &net.name).chain([&self.name]).for_each(|name| names.reserve(name));
        let roms = roms(self, &mut names);
        let unread = unread(self);
        let is_local = local_wires(self, &unread);
        let mut layout = Layout {
            netlist: self,
            printer: Printer { netlist: self, roms: &roms, is_local: &is_local },
            names,
            is_declared: self
                .nets
                .iter()
                .map(|net| matches!(net.kind, NetKind::Input(_) | NetKind::Output(_)))
                .collect(),
            genvars: BTreeSet::new(),
            declarations: BTreeMap::new(),
            local_declarations: Vec::new(),
        };
        let mut body: Vec<Vec<String>> = roms.iter().map(|(table, name)| rom_function(name, table)).collect();
        body.extend(self.sections.iter().map(|section| layout.section(section)));
        let unread: Vec<String> = unread.into_iter().map(|id| format!("    {},", self.nets[id.0].name)).collect();
        if !unread.is_empty() {
            let head = ["// Nothing needs some bits of these.", "wire unused = &{"].map(str::to_owned);
            body.push(head.into_iter().chain(unread).chain(["    1'b0};".to_owned()]).collect());
        }
        let head = enclosed(format!("module {} (", self.name), port_list(&self.nets), ");");
        head.into_iter().chain(indented(paragraphs(body))).try_for_each(|line| writeln!(f, "{line}"))?;
        write!(f, "endmodule")
    }
}
