//! Nodes as expressions. Operands always have the width of their operator, so Verilog's sizing rules have no say.

use num_bigint::BigUint;
use twinwatch_circuit::*;
use twinwatch_hdl::Module;

use super::range;
use super::writer::{Net, Writer};

/// A longer expression gets a wire of its own.
const LONGEST_OPERAND: usize = 60;

#[derive(Clone)]
pub struct Expression {
    pub text: String,
    /// Its outermost operator, if it needs parentheses as an operand of another.
    operator: Option<&'static str>,
}

impl Expression {
    fn primary(text: String) -> Expression {
        Expression { text, operator: None }
    }

    /// The text as an operand of `operator`.
    pub fn under(&self, operator: &str) -> String {
        match self.operator {
            Some(own) if own != operator || !matches!(own, "&&" | "||" | "&" | "|" | "^") => format!("({})", self.text),
            _ => self.text.clone(),
        }
    }

    fn binary(&self, operator: &'static str, right: &Expression) -> Expression {
        Expression {
            text: format!("{} {operator} {}", self.under(operator), right.under(operator)),
            operator: Some(operator),
        }
    }
}

pub fn literal(value: &BigUint, width: u32) -> String {
    match width {
        1 => format!("1'b{value}"),
        _ if value.bits() <= 16 => format!("{width}'d{value}"),
        _ => format!("{width}'h{value:x}"),
    }
}

impl Writer<'_> {
    fn section(&self, node: Node) -> SectionId {
        self.owners[node.0].unwrap_or(SectionId::SHARED)
    }

    fn base_name(&self, node: Node) -> String {
        self.node_names[node.0].clone()
    }

    /// A wire for a node in its own stage, which the caller drives.
    pub fn output_net(&mut self, node: Node) -> Net {
        let (stage, Operation { width, axes, .. }) = (self.schedule.of(node).unwrap_or(0), &self.circuit[node]);
        let net =
            self.declare(self.section(node), "wire", (&self.base_name(node), &format!("_s{stage}")), *width, axes);
        self.nets.insert((node, stage), net.clone());
        net
    }

    /// A node's value in a stage.
    pub fn value(&mut self, node: Node, stage: u32) -> Expression {
        let own = self.schedule.of(node);
        let Operation { op, args, name, width, .. } = &self.circuit[node];
        if *op == Op::Not && self.readers[args[0].0] > 1 {
            // The operand is carried to this stage anyway, or may as well be.
            return self.compute(node, stage);
        }
        let is_wiring = matches!(op, Op::Const(_) | Op::Slot(_) | Op::Not | Op::Slice(_) | Op::ZeroExtend);
        let has_net = self.nets.contains_key(&(node, stage))
            || op.state(self.circuit).is_some()
            || matches!(op, Op::Port(..) | Op::First(_));
        if own.is_none_or(|own| own == stage)
            && !has_net
            && name.is_none()
            && (self.readers[node.0] == 1 || is_wiring || own.is_none())
        {
            if is_wiring && self.readers[node.0] > 1 && own.is_some() {
                // The operand is about to be written out once for each reader.
                self.net_of(self.circuit[node].args[0], stage);
            }
            let expression = self.compute(node, stage);
            if expression.text.len() <= LONGEST_OPERAND || own.is_none() {
                return expression;
            }
            self.wire(node, stage, expression);
        }
        let net = self.net_of(node, stage);
        Expression::primary(self.read(&net, 0, *width))
    }

    fn wire(&mut self, node: Node, stage: u32, expression: Expression) {
        let (section, Operation { width, axes, .. }) = (self.section(node), &self.circuit[node]);
        let (name, suffix) = (self.base_name(node), format!("_s{stage}"));
        let (net, line) = if axes.is_empty() {
            let net = self.net(&name, &suffix, *width, axes);
            let line = format!("wire {}{} = {};", range((*width).into()), net.name, expression.text);
            (net, line)
        } else {
            let net = self.declare(section, "wire", (&name, &suffix), *width, axes);
            let line = format!("assign {} = {};", self.target(&net), expression.text);
            (net, line)
        };
        self.block(section, axes).logic.push(line);
        self.nets.insert((node, stage), net);
    }

    /// The net with a node's value in a stage. It is made, and carried there, if need be.
    pub fn net_of(&mut self, node: Node, stage: u32) -> Net {
        if let Some(net) = self.nets.get(&(node, stage)) {
            return net.clone();
        }
        let (section, Operation { op, args, width, axes, .. }) = (self.section(node), &self.circuit[node]);
        if self.schedule.of(node).is_some_and(|own| own < stage) {
            let before = self.value(node, stage - 1);
            let net = self.declare(section, "reg", (&self.base_name(node), &format!("_s{stage}")), *width, axes);
            let line = format!("{} <= {};", self.target(&net), before.text);
            self.block(section, axes).pipeline.entry(stage).or_default().push(line);
            self.nets.insert((node, stage), net);
        } else if let Op::First(axis) = op {
            self.first(node, stage, *axis, args);
        } else {
            let expression = self.compute(node, stage);
            self.wire(node, stage, expression);
        }
        self.nets[&(node, stage)].clone()
    }

    /// A node's words for all the slots of `axis` side by side, inside the loops over `outer`.
    pub fn across(&mut self, node: Node, stage: u32, outer: &[AxisId], axis: AxisId) -> String {
        let (section, Operation { width, axes, .. }) =
            (self.circuit[self.circuit[axis].pool].section, &self.circuit[node]);
        let net = if axes.last() == Some(&axis) {
            self.net_of(node, stage)
        } else {
            let (axes, value) = ([outer, &[axis]].concat(), self.value(node, stage));
            let net = self.declare(section, "wire", (&self.base_name(node), &format!("_each_s{stage}")), *width, &axes);
            let line = format!("assign {} = {};", self.target(&net), value.text);
            self.block(section, &axes).logic.push(line);
            net
        };
        self.mark_read(&net.name, ones(*width));
        match (&net.axes[..net.axes.len() - 1], u64::from(*width) * self.circuit.extent(&[axis])) {
            ([], _) => net.name,
            (outer, bits) => format!("{}[{} +: {bits}]", net.name, self.offset(outer, bits)),
        }
    }

    fn first(&mut self, node: Node, stage: u32, axis: AxisId, args: &[Node]) {
        let Operation { width, axes, .. } = &self.circuit[node];
        let (hits, values) = (self.across(args[1], stage, axes, axis), self.across(args[2], stage, axes, axis));
        let slots = self.circuit.extent(&[axis]);
        let hits = match self.circuit.constant(args[0]) {
            Some(_) => hits,
            None => format!("{} ? {hits} : {slots}'d0", self.value(args[0], stage).under("?")),
        };
        let net = self.output_net(node);
        let ports = [("hits", hits.as_str()), ("values", &values), ("value", &self.target(&net))];
        let lines = self.instance(Module::First, &net.name, &[("SLOTS", slots), ("WIDTH", (*width).into())], &ports);
        self.block(self.section(node), axes).logic.extend(lines);
    }

    fn compute(&mut self, node: Node, stage: u32) -> Expression {
        let circuit = self.circuit;
        let &Operation { ref op, ref args, width, ref axes, .. } = &circuit[node];
        let logical = |word: &'static str, bit: &'static str| if width == 1 { bit } else { word };
        let operator = match op {
            Op::And => logical("&", "&&"),
            Op::Or => logical("|", "||"),
            Op::Xor => "^",
            Op::Add => "+",
            Op::Sub => "-",
            Op::Mul => "*",
            Op::Div => "/",
            Op::Rem => "%",
            Op::ShiftRight => ">>",
            Op::Equal => "==",
            Op::Less => "<",
            Op::Not => {
                let operand = self.value(args[0], stage);
                return match (operand.operator, operand.text.split_once(" == ")) {
                    (Some("=="), Some((left, right))) if !right.contains(" == ") => {
                        Expression { text: format!("{left} != {right}"), operator: Some("!=") }
                    }
                    _ => Expression::primary(format!("{}{}", logical("~", "!"), operand.under("!"))),
                };
            }
            Op::Mux => {
                let [condition, then, otherwise] = [0, 1, 2].map(|index| self.value(args[index], stage).under(":"));
                return Expression { text: format!("{condition} ? {then} : {otherwise}"), operator: Some("?") };
            }
            Op::Any(axis) => {
                let any = Expression {
                    text: format!("|{}", self.across(args[1], stage, axes, *axis)),
                    operator: Some("any"),
                };
                return if circuit.constant(args[0]).is_some() {
                    any
                } else {
                    self.value(args[0], stage).binary("&&", &any)
                };
            }
            Op::Popcount => {
                let net = self.net_of(args[0], stage);
                return self.popcount(&net, width);
            }
            Op::Count(axis) => {
                let (name, slots) = (self.across(args[1], stage, axes, *axis), circuit.extent(&[*axis]) as u32);
                let count = self.popcount(&Net { name, width: slots, axes: Vec::new() }, width).under("?");
                let when = self.value(args[0], stage).under("?");
                return Expression { text: format!("{when} ? {count} : {width}'d0"), operator: Some("?") };
            }
            Op::Rom(table) => {
                return Expression::primary(format!("{}({})", self.rom(node, table), self.value(args[0], stage).text));
            }
            _ => return Expression::primary(self.wiring(node, stage)),
        };
        self.value(args[0], stage).binary(operator, &self.value(args[1], stage))
    }

    /// The operators that cost no logic.
    fn wiring(&mut self, node: Node, stage: u32) -> String {
        let circuit = self.circuit;
        let &Operation { ref op, ref args, width, .. } = &circuit[node];
        let inner = args.first().map_or(0, |&arg| circuit[arg].width);
        match op {
            Op::Const(value) => literal(value, width),
            Op::Slot(axis) => format!("{}[{}:0]", self.genvars[axis.0], width - 1),
            Op::Concat => {
                format!("{{{}}}", args.iter().map(|&arg| self.value(arg, stage).text).collect::<Vec<_>>().join(", "))
            }
            Op::ZeroExtend => {
                format!("{{{}, {}}}", literal(&BigUint::ZERO, width - inner), self.value(args[0], stage).text)
            }
            Op::SignExtend => {
                let net = self.net_of(args[0], stage);
                format!("{{{{{}{{{}}}}}, {}}}", width - inner, self.read(&net, inner - 1, 1), self.read(&net, 0, inner))
            }
            Op::Slice(low) => {
                let net = self.net_of(args[0], stage);
                self.read(&net, *low, width)
            }
            _ => unreachable!("{op:?} has a net from the start"),
        }
    }

    /// The name of the function that holds a table.
    fn rom(&mut self, node: Node, table: &std::sync::Arc<[u64]>) -> String {
        if let Some((name, _)) = self.functions.get(table) {
            return name.clone();
        }
        let name = self.names.fresh(&format!("{}_rom", self.base_name(node)));
        let lines = super::rom_function(&name, table, self.circuit[node].width);
        self.functions.entry(table.clone()).or_insert((name, lines)).0.clone()
    }

    fn popcount(&mut self, net: &Net, width: u32) -> Expression {
        const TERMS_ON_A_LINE: usize = 4;
        let zeros = literal(&BigUint::ZERO, width - 1);
        let terms: Vec<String> = (0..net.width).map(|bit| format!("{{{zeros}, {}}}", self.read(net, bit, 1))).collect();
        let lines: Vec<String> =
            terms.chunks(TERMS_ON_A_LINE).map(|terms| format!("({})", terms.join(" + "))).collect();
        Expression { text: lines.join(" +\n      "), operator: Some("+") }
    }
}
