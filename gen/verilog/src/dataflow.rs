//! A monitor as hardware that is not yet cut into stages: values, and the elements that hold state.
//!
//! An element gets one stage, and each of its pins and outputs lies a fixed number of stages from that. This is how a
//! store tells the scheduler its latencies.

use num_bigint::BigUint;
use twinwatch_circuit::{AxisId, Node, SectionId};
use twinwatch_hdl::Module;

use crate::expr;
use crate::forms::Store;

/// A time within a clock, in tenths of what a four-input lookup table takes with its routing.
pub type Delay = u32;

/// A value. What logic reads has a smaller id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ElementId(pub usize);

/// What an expression reads. All but values are there in every stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Value(ValueId),
    Clock,
    /// The stage holds an event.
    Valid,
    /// The section forgets everything.
    Reset(SectionId),
}

pub type Expr = expr::Expr<Signal>;

#[derive(Debug, Default)]
pub struct Dataflow {
    pub values: Vec<Value>,
    pub elements: Vec<Element>,
    /// What drives each output port. All lie in one stage, whose number is the latency.
    pub outputs: Vec<Pin>,
    /// How many of the outputs are flags. They come first.
    pub flags: usize,
    /// The number of slots of each axis.
    pub extents: Vec<u64>,
}

/// A word for each event, or for each event and each tuple of slots.
#[derive(Debug)]
pub struct Value {
    pub name: String,
    /// Whether the name tells a role of its own, which earns it a wire.
    pub has_role: bool,
    pub width: u64,
    pub axes: Vec<AxisId>,
    pub source: Source,
}

#[derive(Debug)]
pub enum Source {
    /// The input port with this index, in stage 0.
    Input(usize),
    Logic {
        expr: Expr,
        /// The same in one piece, for when no register separates this from the value that is its first half.
        whole: Option<(ValueId, Expr)>,
    },
    Output(Output),
}

/// An output of an element.
#[derive(Clone, Debug)]
pub struct Output {
    pub element: ElementId,
    pub port: &'static str,
    /// Its stage, from the element's.
    pub offset: i32,
    /// When it is ready: after the clock, or if it `follows_pins`, after them.
    pub delay: Delay,
    pub follows_pins: bool,
    /// Whether a register must stand between it and its readers.
    pub is_registered: bool,
    /// What a reset makes of its copies in later stages, unless they may keep anything.
    pub after_reset: Option<BigUint>,
}

#[derive(Debug)]
pub struct Element {
    pub name: String,
    pub section: SectionId,
    /// There is one for each tuple of slots of these.
    pub axes: Vec<AxisId>,
    pub kind: Kind,
    pub pins: Vec<Pin>,
    pub outputs: Vec<ValueId>,
    /// The store that this is one form of.
    pub store: Option<Store>,
    /// The lookups of its ports, or the reads of its fields.
    pub nodes: Vec<Node>,
    /// What one of them takes on an iCE40.
    pub block_rams: u64,
}

#[derive(Debug)]
pub enum Kind {
    /// Its pins are conditions and values in turn, and the first condition that holds gives the next value. An output
    /// a stage early is that next value, and any other the register itself.
    Register,
    /// A module of `hdl`, with its parameters.
    Instance(Module, Vec<(&'static str, u64)>),
}

/// An input of an element.
#[derive(Debug)]
pub struct Pin {
    pub port: &'static str,
    pub expr: Expr,
    /// Its stage, from the element's.
    pub offset: i32,
    /// How long before the clock it must be there.
    pub setup: Delay,
}

/// What the outputs of one kind depend on.
pub struct Cone {
    pub values: Vec<bool>,
    pub elements: Vec<bool>,
}

impl Pin {
    pub fn new(port: &'static str, expr: Expr, offset: i32, setup: Delay) -> Pin {
        Pin { port, expr, offset, setup }
    }

    pub fn clock() -> Pin {
        Pin::new("clk", ambient(Signal::Clock), 0, 0)
    }
}

/// A bit that is there in every stage.
pub fn ambient(signal: Signal) -> Expr {
    Expr::Bits(expr::Bits::new(signal, 1))
}

/// The values that an expression reads, as often as it reads them.
pub fn values_in(expr: &Expr) -> impl Iterator<Item = ValueId> {
    expr.leaves().into_iter().filter_map(|bits| if let Signal::Value(value) = bits.of { Some(value) } else { None })
}

/// The delay of any function of so many bits.
pub fn gates(inputs: u64) -> Delay {
    (5.0 * (inputs.max(1) as f64).log2()).round() as Delay
}

impl Dataflow {
    pub fn extent(&self, axes: &[AxisId]) -> u64 {
        axes.iter().map(|axis| self.extents[axis.0]).product()
    }

    /// The strides of a word of `width` bits for each tuple of slots, the last axis varying fastest.
    pub fn strides(&self, axes: &[AxisId], width: u64) -> Vec<(AxisId, u64)> {
        axes.iter().enumerate().map(|(position, &axis)| (axis, width * self.extent(&axes[position + 1..]))).collect()
    }

    /// A value's word in the slots that `axes` stand for.
    pub fn read_in(&self, value: ValueId, axes: &[AxisId]) -> Expr {
        let width = self.values[value.0].width;
        Expr::Bits(expr::Bits { of: Signal::Value(value), strides: self.strides(axes, width), low: 0, width })
    }

    pub fn read(&self, value: ValueId) -> Expr {
        self.read_in(value, &self.values[value.0].axes)
    }

    pub fn outputs_of(&self, element: &Element) -> impl Iterator<Item = &Output> {
        element
            .outputs
            .iter()
            .filter_map(|id| if let Source::Output(output) = &self.values[id.0].source { Some(output) } else { None })
    }

    pub fn cone(&self, outputs: &[Pin]) -> Cone {
        let mut cone = Cone { values: vec![false; self.values.len()], elements: vec![false; self.elements.len()] };
        let mut open: Vec<ValueId> = outputs.iter().flat_map(|pin| values_in(&pin.expr)).collect();
        while let Some(value) = open.pop() {
            if std::mem::replace(&mut cone.values[value.0], true) {
                continue;
            }
            match &self.values[value.0].source {
                Source::Logic { expr, .. } => open.extend(values_in(expr)),
                Source::Output(Output { element, .. }) if !cone.elements[element.0] => {
                    cone.elements[element.0] = true;
                    open.extend(self.elements[element.0].pins.iter().flat_map(|pin| values_in(&pin.expr)));
                }
                _ => {}
            }
        }
        cone
    }
}
