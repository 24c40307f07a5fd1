//! What a circuit means: one step of it, as Verilog wires with no state.
//!
//! This is the definition that a monitor is proved against, so it takes nothing from the back end. Each node is one
//! wire for each tuple of slots, written straight from the words of [`Op`]. What the state holds before the step, and
//! what tables and memories answer, are wires that nothing here drives.

use std::fmt::{Display, Write};

use twinwatch_circuit::{
    AxisId, Circuit, Lookup, MemoryId, Node, Op, Operation, Pool, PoolId, Port, RegisterId, bits_for,
};

/// The wire that says whether there is an event.
pub const HAPPENS: &str = "happens";
/// The bits that name a bank and a way.
pub const PLACE_BITS: u64 = 3;

/// The slot that each of some axes stands for.
pub type Slots = Vec<(AxisId, u64)>;

/// One request to a pool: of the circuit's request with this index, and made by this slot if each makes one.
#[derive(Clone, Copy)]
struct Request {
    index: usize,
    parent: Option<u64>,
}

pub struct Meaning<'a> {
    pub circuit: &'a Circuit,
    /// What the name of each wire starts with.
    prefix: String,
    pub text: String,
}

/// Words side by side, the least significant first.
pub fn joined(words: impl IntoIterator<Item = String>) -> String {
    let mut words: Vec<String> = words.into_iter().collect();
    words.reverse();
    format!("{{{}}}", words.join(", "))
}

/// The word with this index in a vector of them.
pub fn word(vector: &str, index: u64, width: u64) -> String {
    format!("{vector}[{} +: {width}]", index * width)
}

/// About how many wires a circuit's meaning has.
pub fn size(circuit: &Circuit) -> u64 {
    let requests =
        |pool: &Pool| circuit[pool.allocate].args[1..].iter().map(|&node| circuit.extent(&circuit[node].axes)).sum();
    let allocators = circuit.pools.iter().map(|pool| pool.slots.saturating_mul(requests(pool)));
    circuit.nodes.iter().map(|node| circuit.extent(&node.axes)).chain(allocators).fold(0, u64::saturating_add)
}

fn slot_in(slots: &Slots, axis: AxisId) -> u64 {
    slots.iter().rfind(|(own, _)| *own == axis).expect("a node varies over the axes of its operands").1
}

fn with_slot(slots: &Slots, axis: AxisId, slot: u64) -> Slots {
    slots.iter().copied().chain([(axis, slot)]).collect()
}

impl<'a> Meaning<'a> {
    /// `inputs` has a wire for each input of the circuit.
    pub fn new(circuit: &'a Circuit, prefix: &str, inputs: &[String]) -> Self {
        let mut meaning = Meaning { circuit, prefix: prefix.to_owned(), text: String::new() };
        let registers = (0..circuit.registers.len()).map(RegisterId);
        registers.clone().for_each(|id| meaning.declare_register(id));
        for (id, pool) in circuit.pools.iter().enumerate() {
            meaning.declare(&meaning.live(PoolId(id)), pool.slots);
        }
        for node in circuit.all_nodes() {
            for slots in meaning.tuples(&circuit[node].axes) {
                meaning.define(node, &slots, inputs);
            }
        }
        registers.for_each(|id| meaning.update_register(id));
        meaning
    }

    /// Every tuple of slots, the last axis varying fastest.
    pub fn tuples(&self, axes: &[AxisId]) -> Vec<Slots> {
        axes.iter().fold(vec![Vec::new()], |outer, &axis| {
            let slots = 0..self.circuit.extent(&[axis]);
            outer.iter().flat_map(|tuple| slots.clone().map(move |slot| with_slot(tuple, axis, slot))).collect()
        })
    }

    pub fn value_in(&self, node: Node, slots: &Slots) -> String {
        let own = self.circuit[node].axes.iter().map(|&axis| format!("_{}", slot_in(slots, axis)));
        format!("{}n{}{}", self.prefix, node.0, own.collect::<String>())
    }

    /// The value of a node that varies over no axis.
    pub fn value(&self, node: Node) -> String {
        self.value_in(node, &Vec::new())
    }

    /// What a table says to a lookup, asked or not: `found`, `full`, `place`, `hint`, or in a window `step`.
    pub fn answer(&self, lookup: Node, answer: &str) -> String {
        format!("{}_{answer}", self.value(lookup))
    }

    /// A register before the step, with a word for each tuple of slots.
    pub fn before(&self, id: RegisterId) -> String {
        format!("{}r{}", self.prefix, id.0)
    }

    pub fn after(&self, id: RegisterId) -> String {
        format!("{}_after", self.before(id))
    }

    /// The live slots of a pool before the step.
    pub fn live(&self, id: PoolId) -> String {
        format!("{}pool{}", self.prefix, id.0)
    }

    pub fn live_after(&self, id: PoolId) -> String {
        format!("{}_after", self.live(id))
    }

    /// The slot at a place: its bank, the key's bucket there, and its way.
    pub fn slot_at(&self, lookup: Lookup, place: &str) -> String {
        let [first, second] = lookup.buckets.expect("a hashed key has buckets").map(|bucket| self.value(bucket));
        format!("{{{place}[2], {place}[2] ? {second} : {first}, {place}[1:0]}}")
    }

    /// Whether the step writes a memory, or that of one slot.
    pub fn writes(&self, id: MemoryId, slot: u64) -> String {
        let memory = &self.circuit[id];
        let slots = memory.axis.map(|axis| (axis, slot)).into_iter().collect();
        let allocated = memory.axis.into_iter().flat_map(|axis| self.takers(axis, slot)).map(|(_, takes)| takes);
        format!("{HAPPENS} && |{}", joined(allocated.chain([self.value_in(memory.write.enable, &slots)])))
    }

    fn declare(&mut self, name: &str, width: u64) {
        _ = writeln!(self.text, "  wire [{}:0] {name};", width - 1);
    }

    fn wire(&mut self, name: String, width: u64, value: impl Display) -> String {
        _ = writeln!(self.text, "  wire [{}:0] {name} = {value};", width - 1);
        name
    }

    /// The value of the first case whose condition holds.
    fn first(&mut self, name: &str, width: u64, cases: Vec<(String, String)>, otherwise: String) -> String {
        cases.into_iter().enumerate().rev().fold(otherwise, |later, (index, (condition, value))| {
            self.wire(format!("{name}_from{index}"), width, format!("{condition} ? {value} : {later}"))
        })
    }

    /// The number of ones among some bits. It adds halves, since a solver cannot tell a long chain of sums from a tree.
    fn ones(&mut self, name: &str, bits: &[String]) -> String {
        if let [bit] = bits {
            return bit.clone();
        }
        let (low, high) = bits.split_at(bits.len() / 2);
        let sum = format!("{} + {}", self.ones(&format!("{name}l"), low), self.ones(&format!("{name}h"), high));
        self.wire(name.to_owned(), bits_for(bits.len() as u64).into(), sum)
    }

    /// A table of constants, as a tree of choices by the bits of `index`.
    fn entry(&mut self, name: &str, width: u64, table: &[u64], index: &str) -> String {
        if table.iter().all(|entry| *entry == table[0]) {
            return format!("{width}'d{}", table[0]);
        }
        let (low, high) = table.split_at(table.len() / 2);
        let low = self.entry(&format!("{name}l"), width, low, index);
        let high = self.entry(&format!("{name}h"), width, high, index);
        self.wire(name.to_owned(), width, format!("{index}[{}] ? {high} : {low}", table.len().ilog2() - 1))
    }

    fn define(&mut self, node: Node, slots: &Slots, inputs: &[String]) {
        let circuit = self.circuit;
        let Operation { op, args, width, .. } = &circuit[node];
        let width = u64::from(*width);
        let name = self.value_in(node, slots);
        let inner = format!("{name}_part");
        let operand = |index: usize| self.value_in(args[index], slots);
        let infix = |symbol: &str| format!("{} {symbol} {}", operand(0), operand(1));
        let across = |index: usize, axis: AxisId| -> Vec<String> {
            (0..circuit.extent(&[axis])).map(|slot| self.value_in(args[index], &with_slot(slots, axis, slot))).collect()
        };
        let value = match *op {
            Op::Const(ref value) => format!("{width}'h{value:x}"),
            Op::Input(input) => inputs[input].clone(),
            Op::Not => format!("~{}", operand(0)),
            Op::And => infix("&"),
            Op::Or => infix("|"),
            Op::Xor => infix("^"),
            Op::Add => infix("+"),
            Op::Sub => infix("-"),
            Op::Mul => infix("*"),
            Op::Div => infix("/"),
            Op::Rem => infix("%"),
            Op::ShiftRight => infix(">>"),
            Op::Equal => infix("=="),
            Op::Less => infix("<"),
            Op::Mux => format!("{} ? {} : {}", operand(0), operand(1), operand(2)),
            Op::Slice(low) => format!("{} >> {low}", operand(0)),
            Op::Concat => joined((0..args.len()).rev().map(operand)),
            Op::ZeroExtend => operand(0),
            Op::SignExtend => format!("$signed({})", operand(0)),
            Op::Popcount => {
                let bits: Vec<String> =
                    (0..circuit[args[0]].width).map(|bit| format!("{}[{bit}]", operand(0))).collect();
                self.ones(&inner, &bits)
            }
            Op::Rom(ref table) => self.entry(&inner, width, table, &operand(0)),
            Op::Register(id, ref axes) => {
                let index = axes.iter().fold(0, |outer, &axis| outer * circuit.extent(&[axis]) + slot_in(slots, axis));
                word(&self.before(id), index, width)
            }
            Op::Read(..) | Op::ReadThrough(_) => return self.declare(&name, width),
            Op::Lookup(_) => {
                let answers = [("found", 1), ("full", 1), ("place", PLACE_BITS), ("hint", PLACE_BITS), ("step", width)];
                return answers.into_iter().for_each(|(answer, width)| self.declare(&self.answer(node, answer), width));
            }
            Op::Allocate(id) => return self.allocate(id),
            Op::Port(port, request) => self.port(args[0], port, request),
            Op::Slot(axis) => format!("{width}'d{}", slot_in(slots, axis)),
            Op::Live(axis) => word(&self.live(circuit[axis].pool), slot_in(slots, axis), 1),
            Op::Any(axis) => format!("{} && |{}", operand(0), joined(across(1, axis))),
            Op::First(axis) => {
                let (asked, cases) = (operand(0), across(1, axis).into_iter().zip(across(2, axis)).collect());
                format!("{asked} ? {} : 0", self.first(&inner, width, cases, "0".to_owned()))
            }
            Op::Count(axis) => {
                let (asked, bits) = (operand(0), across(1, axis));
                format!("{asked} ? {} : 0", self.ones(&inner, &bits))
            }
            Op::Extern(_) | Op::Result(_) => unreachable!("only the host has externs"),
        };
        self.wire(name, width, value);
    }

    fn port(&self, asked: Node, port: Port, request: usize) -> String {
        let circuit = self.circuit;
        if let Op::Allocate(id) = circuit[asked].op {
            let own = self.requests(id).into_iter().enumerate().filter(|(_, own)| own.index == request);
            let answer = if port == Port::Slot { "slot" } else { "refused" };
            let answers = joined(own.map(|(turn, _)| format!("{}_{answer}{turn}", self.live(id))));
            return if port == Port::Slot { answers } else { format!("|{answers}") };
        }
        let lookup = circuit.lookup(asked).expect("only tables and pools answer");
        match port {
            Port::Slot if circuit[lookup.table].kind.is_window() => self.answer(asked, "step"),
            Port::Slot => self.slot_at(lookup, &self.answer(asked, "place")),
            Port::Found => format!("{} && {}", self.value(lookup.enable), self.answer(asked, "found")),
            Port::Full | Port::Refused => format!("{} && {}", self.value(lookup.enable), self.answer(asked, "full")),
        }
    }

    /// The requests to a pool, in their turn.
    fn requests(&self, id: PoolId) -> Vec<Request> {
        let circuit = self.circuit;
        let of = |(index, &node): (usize, &Node)| {
            self.tuples(&circuit[node].axes)
                .into_iter()
                .map(move |slots| Request { index, parent: slots.first().map(|&(_, slot)| slot) })
        };
        circuit[circuit[id].allocate].args[1..].iter().enumerate().flat_map(of).collect()
    }

    /// Each request to the pool of an axis, and whether it takes this slot.
    fn takers(&self, axis: AxisId, slot: u64) -> Vec<(Request, String)> {
        let id = self.circuit[axis].pool;
        let takes = |(turn, request): (usize, Request)| (request, format!("{}_taken{turn}[{slot}]", self.live(id)));
        self.requests(id).into_iter().enumerate().map(takes).collect()
    }

    fn allocate(&mut self, id: PoolId) {
        let circuit = self.circuit;
        let pool = &circuit[id];
        let Operation { args, width, .. } = &circuit[pool.allocate];
        let live = self.live(id);
        let kept = joined((0..pool.slots).map(|slot| self.value_in(args[0], &vec![(pool.axis, slot)])));
        let mut busy = self.wire(format!("{live}_kept"), pool.slots, format!("{live} & {kept}"));
        for (turn, Request { index, parent }) in self.requests(id).into_iter().enumerate() {
            let wants = self.value_in(args[1 + index], &parent.map(|slot| (pool.axis, slot)).into_iter().collect());
            let free = (0..pool.slots).map(|slot| (format!("!{busy}[{slot}]"), format!("{width}'d{slot}"))).collect();
            let lowest = self.first(&format!("{live}_lowest{turn}"), (*width).into(), free, "0".to_owned());
            let slot = self.wire(format!("{live}_slot{turn}"), (*width).into(), lowest);
            let refused = self.wire(format!("{live}_refused{turn}"), 1, format!("{wants} && &{busy}"));
            let taken = format!("{wants} && !{refused} ? {}'d1 << {slot} : 0", pool.slots);
            let taken = self.wire(format!("{live}_taken{turn}"), pool.slots, taken);
            busy = self.wire(format!("{live}_busy{turn}"), pool.slots, format!("{busy} | {taken}"));
        }
        self.wire(self.live_after(id), pool.slots, format!("{HAPPENS} ? {busy} : {live}"));
    }

    fn declare_register(&mut self, id: RegisterId) {
        let register = &self.circuit[id];
        let count = self.circuit.extent(&register.axes);
        let bits = count * u64::from(register.width);
        let is_never_enabled = self.circuit.constant(register.enable).is_some_and(|enable| !enable.bit(0));
        if is_never_enabled && register.on_allocate.is_empty() || self.circuit.is_dormant(id) {
            self.wire(self.before(id), bits, format!("{{{count}{{{}}}}}", self.start(id)));
        } else {
            self.declare(&self.before(id), bits);
        }
    }

    /// A register's word before the first event.
    pub fn start(&self, id: RegisterId) -> String {
        format!("{}'h{:x}", self.circuit[id].width, self.circuit[id].start)
    }

    fn update_register(&mut self, id: RegisterId) {
        let register = &self.circuit[id];
        let width = register.width.into();
        let mut words = Vec::new();
        for (index, slots) in self.tuples(&register.axes).iter().enumerate() {
            let mut cases = Vec::new();
            if let Some(&(axis, slot)) = slots.first().filter(|_| !register.on_allocate.is_empty()) {
                for (Request { index, parent }, takes) in self.takers(axis, slot) {
                    let source = with_slot(slots, axis, parent.unwrap_or(slot));
                    cases.push((takes, self.value_in(register.on_allocate[index], &source)));
                }
            }
            cases.push((self.value(register.enable), self.value_in(register.next, slots)));
            let before = word(&self.before(id), index as u64, width);
            let name = format!("{}_{index}", self.after(id));
            let next = self.first(&name, width, cases, before.clone());
            words.push(self.wire(name, width, format!("{HAPPENS} ? {next} : {before}")));
        }
        self.wire(self.after(id), words.len() as u64 * width, joined(words));
    }
}
