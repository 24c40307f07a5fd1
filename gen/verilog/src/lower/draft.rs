//! A dataflow under construction, and what each node of the circuit has become in it.

use rustc_hash::{FxHashMap, FxHashSet};
use twinwatch_circuit::{AxisId, Circuit, Lookup, Node, RegisterId, SectionId, node_names, ones};

use crate::dataflow::{
    Dataflow, Delay, Element, ElementId, Expr, Kind, Output, Pin, Signal, Source, Value, ValueId, ambient,
};
use crate::forms::{Forms, Store};
use crate::loops::Loops;

/// When an output is ready that comes from the end of a loop. Nothing should follow it within the clock.
pub const LATE: Delay = 40;

pub struct Draft<'a> {
    pub circuit: &'a Circuit,
    pub loops: &'a Loops,
    pub forms: &'a mut Forms,
    pub flow: Dataflow,
    /// The ports of each table.
    pub lookups: Vec<Vec<Lookup>>,
    /// For each enable, the bits of the words that share it.
    pub enabled_bits: FxHashMap<Node, u32>,
    /// The registers that are outputs.
    pub shown: FxHashSet<RegisterId>,
    names: Vec<String>,
    exprs: Vec<Option<Expr>>,
}

/// An output of an element, in the element's own stage unless it says otherwise.
pub fn output(element: ElementId, port: &'static str, delay: Delay) -> Output {
    Output { element, port, offset: 0, delay, follows_pins: false, is_registered: false, after_reset: None }
}

pub fn valid() -> Expr {
    ambient(Signal::Valid)
}

pub fn reset(section: SectionId) -> Expr {
    ambient(Signal::Reset(section))
}

impl<'a> Draft<'a> {
    pub fn new(circuit: &'a Circuit, loops: &'a Loops, forms: &'a mut Forms) -> Self {
        // An axis can outlive its pool.
        let extents = circuit.axes.iter().map(|axis| circuit.pools.get(axis.pool.0).map_or(0, |pool| pool.slots));
        let flow = Dataflow { extents: extents.collect(), ..Dataflow::default() };
        let mut enabled_bits = FxHashMap::default();
        for word in circuit.registers.iter().filter(|register| register.width > 1) {
            *enabled_bits.entry(word.enable).or_default() += word.width;
        }
        Draft {
            circuit,
            loops,
            forms,
            flow,
            lookups: circuit.lookups(),
            enabled_bits,
            shown: circuit.outputs.iter().map(|output| output.register).collect(),
            names: node_names(circuit),
            exprs: vec![None; circuit.nodes.len()],
        }
    }

    pub fn name(&self, node: Node) -> String {
        self.names[node.0].clone()
    }

    pub fn expr(&self, node: Node) -> Expr {
        self.exprs[node.0].clone().expect("operands are lowered first")
    }

    pub fn set(&mut self, node: Node, expr: Expr) {
        self.exprs[node.0] = Some(expr);
    }

    /// `condition`, while its stage holds an event.
    pub fn at_event(&self, condition: Node) -> Expr {
        valid().and(self.expr(condition))
    }

    pub fn push(&mut self, name: String, width: u64, axes: Vec<AxisId>, source: Source) -> ValueId {
        let has_role = !matches!(source, Source::Logic { .. });
        self.flow.values.push(Value { name, has_role, width, axes, source });
        ValueId(self.flow.values.len() - 1)
    }

    /// A new value, which the scheduler may put into a stage of its own.
    pub fn logic(&mut self, name: String, expr: Expr) -> Expr {
        if expr.leaves().is_empty() {
            return expr;
        }
        let value = self.push(name, expr.width(), expr.axes(), Source::Logic { expr, whole: None });
        self.flow.read(value)
    }

    /// Some bits of an expression. Verilog selects only from nets, so it may first get one with this name.
    pub fn select(&mut self, name: &str, expr: Expr, low: u64, width: u64) -> Expr {
        match expr {
            _ if width == expr.width() => expr,
            Expr::Bits(bits) => Expr::Bits(bits.part(low, width)),
            Expr::Const(value, _) => Expr::word(width, (value >> low) & ones(width as u32)),
            _ => {
                let value = self.push(name.to_owned(), expr.width(), expr.axes(), Source::Logic { expr, whole: None });
                self.select(name, self.flow.read(value), low, width)
            }
        }
    }

    /// Some bits of an expression as a value, so that a pipeline carries no more than those.
    pub fn field(&mut self, name: String, expr: Expr, low: u64, width: u64) -> Expr {
        if width == expr.width() {
            return expr;
        }
        let bits = self.select(&name, expr, low, width);
        self.logic(name, bits)
    }

    /// A node's words for all the slots of an axis, side by side.
    pub fn across(&mut self, node: Node, axis: AxisId) -> Expr {
        let expr = self.expr(node);
        let slots = self.flow.extent(&[axis]);
        let mut axes = expr.axes();
        if !axes.contains(&axis) {
            return expr.repeat(slots);
        }
        if let Expr::Bits(mut bits) = expr.clone()
            && bits.strides.iter().filter(|&&(own, _)| own == axis).eq([&(axis, bits.width)])
        {
            bits.strides.retain(|&(own, _)| own != axis);
            bits.width *= slots;
            return Expr::Bits(bits);
        }
        axes.sort_by_key(|&own| own == axis);
        let width = expr.width();
        let value = self.push(self.name(node), width, axes.clone(), Source::Logic { expr, whole: None });
        axes.pop();
        let strides = self.flow.strides(&axes, width * slots);
        Expr::Bits(crate::expr::Bits { of: Signal::Value(value), strides, low: 0, width: width * slots })
    }

    /// A new element, whose pins come later.
    pub fn element(&mut self, name: &str, section: SectionId, kind: Kind, store: Option<Store>) -> ElementId {
        self.flow.elements.push(Element {
            name: name.to_owned(),
            section,
            axes: Vec::new(),
            kind,
            pins: Vec::new(),
            outputs: Vec::new(),
            store,
            nodes: Vec::new(),
            block_rams: 0,
        });
        ElementId(self.flow.elements.len() - 1)
    }

    /// A new output of an element, with a word for each of that.
    pub fn output(&mut self, name: String, width: u64, output: Output) -> ValueId {
        let element = output.element.0;
        let value = self.push(name, width, self.flow.elements[element].axes.clone(), Source::Output(output));
        self.flow.elements[element].outputs.push(value);
        value
    }

    pub fn connect(&mut self, element: ElementId, pins: impl IntoIterator<Item = Pin>) {
        self.flow.elements[element.0].pins.extend(pins);
    }
}
