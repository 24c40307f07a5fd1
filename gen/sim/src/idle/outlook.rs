//! How each node moves, and for how long each piece of state bears that out, once the next event has been evaluated.

use twinwatch_circuit::{Change, Circuit, ExternId, MemoryId, Node, Op, PoolId, RegisterId, State};

use super::motion::{FOR_EVER, Motion, of_operator};
use crate::host::index::index_of;
use crate::host::model::result;
use crate::host::running::Running;
use crate::machine::Machine;
use crate::program::Program;

/// What a [`Motion`] says beyond a node's width and its value now.
#[derive(Clone, Copy)]
pub struct Course {
    pub slope: u64,
    pub lasts: u64,
}

impl Default for Course {
    fn default() -> Course {
        Course { slope: 0, lasts: FOR_EVER }
    }
}

/// What is needed of a node that is an operand.
#[derive(Clone, Copy)]
pub struct Track {
    /// Where its value is. With axes that is the value of one slot only, so nothing may be concluded from it.
    pub at: Option<u32>,
    pub width: u32,
    pub course: Course,
}

pub struct Outlook<'a> {
    pub circuit: &'a Circuit,
    pub program: &'a Program,
    pub machine: &'a Machine,
    /// For each node.
    pub tracks: &'a mut [Track],
}

impl Outlook<'_> {
    fn value(&self, node: Node) -> &[u64] {
        &self.machine.values[self.program.place(node).range()]
    }

    #[inline(always)]
    fn of(&self, node: Node) -> Motion {
        let Track { at, width, course: Course { slope, lasts } } = self.tracks[node.0];
        Motion { width, start: at.map_or(1, |at| self.machine.values[at as usize]), slope, lasts }
    }

    fn steady(&self, nodes: &[Node]) -> u64 {
        nodes.iter().map(|&node| self.of(node).steady()).min().unwrap_or(FOR_EVER)
    }

    /// What a register of a section that is awake gains at the next event.
    pub fn slope(&self, id: RegisterId) -> u64 {
        let register = &self.circuit[id];
        let place = self.program.registers[id.0];
        let moves = place.words() == 1 && register.axes.is_empty() && self.value(register.enable)[0] != 0;
        if moves { self.value(register.next)[0].wrapping_sub(self.machine.values[place.at]) & place.mask() } else { 0 }
    }

    /// Whether no slot of a pool is visited.
    fn is_vacant(&self, pool: PoolId) -> bool {
        self.machine.pools[pool.0].live.is_empty()
    }

    /// Whether every cell of a memory with no axis has this value, as those of a delay line have after a while.
    fn is_uniform(&self, memory: MemoryId, value: &[u64]) -> bool {
        let depth = self.circuit[memory].depth;
        self.machine.memories[memory.0]
            .slots
            .first()
            .map_or(value.iter().all(|&word| word == 0), |cells| cells.are_all(value, depth))
    }

    /// The course of a node, given those of its operands.
    pub fn course(&self, node: Node) -> Course {
        let operation = &self.circuit[node];
        let steady = || self.steady(&operation.args);
        let still = |lasts: u64| Course { slope: 0, lasts };
        if !operation.axes.is_empty() {
            let is_unused = operation.axes.iter().any(|&axis| self.is_vacant(self.circuit[axis].pool));
            return still(if is_unused { FOR_EVER } else { steady() });
        }
        match &operation.op {
            Op::Register(register, _) => Course { slope: self.slope(*register), lasts: FOR_EVER },
            Op::Any(axis) | Op::First(axis) | Op::Count(axis) if self.is_vacant(self.circuit[*axis].pool) => {
                still(FOR_EVER)
            }
            Op::Any(_) | Op::First(_) | Op::Count(_) | Op::Lookup(_) => {
                still(steady().max(self.of(operation.args[0]).zero()))
            }
            Op::Read(memory, _) if steady() == 1 && self.is_uniform(*memory, self.value(node)) => still(FOR_EVER),
            Op::Result(index) => Course { slope: self.result_slope(operation.args[0], *index), lasts: steady() },
            Op::Extern(external) => still(self.extern_rests(*external, &operation.args)),
            Op::Read(..) | Op::ReadThrough(_) | Op::Allocate(_) | Op::Port(..) => still(steady()),
            op => {
                let Motion { width, start, .. } = self.of(node);
                let motion = |operands: &[Motion]| of_operator(op, operands, width, start);
                let Motion { slope, lasts, .. } = match operation.args[..] {
                    [a] => motion(&[self.of(a)]),
                    [a, b] => motion(&[self.of(a), self.of(b)]),
                    [a, b, c] => motion(&[self.of(a), self.of(b), self.of(c)]),
                    ref many => motion(&Vec::from_iter(many.iter().map(|&operand| self.of(operand)))),
                };
                Course { slope, lasts }
            }
        }
    }

    /// The ages in a queue grow.
    fn result_slope(&self, call: Node, index: usize) -> u64 {
        let Op::Extern(external) = self.circuit[call].op else { return 0 };
        match (&self.machine.externs[external.0], index) {
            (Running::Queue(..), result::AGE) => self.value(call)[result::FOUND],
            (Running::Queue(..), result::OLDEST) => (self.value(call)[result::COUNT] > 0).into(),
            _ => 0,
        }
    }

    /// For how many events an extern takes nothing in, and gives the same results but for ages.
    fn extern_rests(&self, external: ExternId, operands: &[Node]) -> u64 {
        let lasts = match &self.machine.externs[external.0] {
            Running::Queue(queue, _) => {
                let head_key = &operands[2 + queue.key_words()..][..queue.key_words()];
                self.of(operands[1]).zero().min(self.steady(&operands[..1])).min(self.steady(head_key))
            }
            Running::Archive(_) => self.of(operands[0]).zero(),
            Running::Stateless => self.steady(operands),
        };
        lasts.max(1)
    }

    /// For how many events an extern that is called here keeps what it holds.
    pub fn call_rests(&self, call: Node, external: ExternId) -> u64 {
        let operands = &self.circuit[call].args;
        let driver = self.of(self.circuit[external].drivers[0]);
        match &self.machine.externs[external.0] {
            Running::Queue(queue, _) => {
                let stays = if queue.is_empty() { FOR_EVER } else { self.of(operands[0]).zero().min(driver.zero()) };
                stays.min(self.of(operands[1]).zero())
            }
            Running::Archive(_) => self.of(operands[0]).zero().min(driver.zero()),
            Running::Stateless => FOR_EVER,
        }
    }

    fn register_rests(&self, id: RegisterId) -> u64 {
        let register = &self.circuit[id];
        let enable = self.of(register.enable);
        let next = self.of(register.next);
        let place = self.program.registers[id.0];
        let follows = if !register.axes.is_empty() {
            self.machine.fields[id.0].is_unchanged().then_some(next.steady())
        } else if place.words() == 1 {
            let gain = next.start.wrapping_sub(self.machine.values[place.at]) & place.mask();
            (next.slope == gain && gain == self.slope(id)).then_some(next.lasts)
        } else {
            (self.value(register.next) == &self.machine.values[place.range()]).then_some(next.steady())
        };
        match register.axes.iter().any(|&axis| self.is_vacant(self.circuit[axis].pool)) {
            true => FOR_EVER,
            false => enable.zero().max(follows.unwrap_or(0).min(enable.steady())),
        }
    }

    fn memory_rests(&self, id: MemoryId) -> u64 {
        let memory = &self.circuit[id];
        let write = memory.write;
        let off = self.of(write.enable).zero();
        if memory.axis.is_some() {
            return if self.machine.memories[id.0].marked.is_empty() { self.of(write.enable).steady() } else { 0 };
        } else if off > 0 {
            return off;
        }
        let value = self.value(write.value);
        let mut cell = vec![0; value.len()];
        let address = self.of(write.address);
        self.machine.memories[id.0].slots.iter().for_each(|cells| cells.read(address.start as usize, &mut cell));
        let address_lasts = match cell == value {
            true if address.steady() == 1 && self.is_uniform(id, value) => FOR_EVER,
            true => address.steady(),
            false => 0,
        };
        address_lasts.min(self.of(write.value).steady())
    }

    /// For how many events a state stays as it is, or a register moves evenly.
    pub fn rests(&self, state: State) -> u64 {
        match state {
            State::Register(id) => self.register_rests(id),
            State::Memory(id) => self.memory_rests(id),
            State::Table(id) => {
                let table = &self.circuit[id];
                // It changes nothing to insert a key that is there, or to remove one that is not.
                let idles = |change: Option<Change>, found: u64| {
                    change.map_or(FOR_EVER, |Change { lookup, enable }| {
                        let is_moot = self.value(lookup)[0] == found && !table.kind.is_window();
                        self.of(enable).zero().max(if is_moot { self.of(lookup).steady() } else { 0 })
                    })
                };
                let is_blank = self.machine.tables[id.0].count == 0 && !table.kind.is_window();
                let uncleared = if is_blank { FOR_EVER } else { self.of(table.clear).zero() };
                idles(table.insert, 1).min(idles(table.remove, 0)).min(uncleared)
            }
            State::Pool(id) => {
                let slots = &self.machine.pools[id.0];
                let focus =
                    index_of(self.circuit, id).map_or(FOR_EVER, |index| self.steady(&self.circuit[index].drivers));
                let stays = slots.granted.is_empty() && !slots.refused && slots.kept.len() == slots.live.len();
                if stays { focus.min(self.of(self.circuit[id].allocate).steady()) } else { 0 }
            }
        }
    }
}
