//! For how many events a monitor, whose next event has been evaluated, will only count. Only the nodes that a moving
//! register reaches are looked at.

use twinwatch_circuit::{Circuit, Node, Op, RegisterId, SectionId, State};

use super::motion::FOR_EVER;
use super::outlook::{Course, Outlook, Track};
use crate::machine::Machine;
use crate::place::Place;
use crate::program::Program;
use crate::sparse::Sparse;

/// A value with more readers is not followed to see whether its next change matters,
const FEW_READERS: usize = 2;
/// unless it would otherwise take this many forecasts to get through.
const MOST_HOPS: u64 = 64;

#[derive(Clone, Default)]
struct Readers {
    nodes: Vec<Node>,
    /// Only those with no axes.
    registers: Vec<RegisterId>,
}

pub struct Forecaster {
    /// For each node.
    readers: Vec<Readers>,
    owners: Vec<Option<SectionId>>,
    /// For each word of a register with no axes, that register. For each register, the nodes that read it.
    register_at: Vec<RegisterId>,
    register_nodes: Vec<Vec<Node>>,
    /// The nodes of externs, whose results may move by themselves, and all state but the registers with no axes.
    externs: Vec<Node>,
    stores: Vec<State>,
    /// For each node. Only those in `unsteady` have another course than the default.
    tracks: Vec<Track>,
    unsteady: Vec<Node>,
    /// A bit for each node that is still to be looked at, and the registers to check then.
    pending: Vec<u64>,
    affected: Vec<RegisterId>,
    /// The registers that the latest forecast has moving, each with its slope.
    counters: Vec<(Place, u64)>,
    /// How many nodes and pieces of state have been looked at.
    pub visited: u64,
}

fn add(set: &mut [u64], nodes: &[Node]) {
    nodes.iter().for_each(|node| set[node.0 / 64] |= 1 << (node.0 % 64));
}

impl Forecaster {
    pub fn new(circuit: &Circuit, program: &Program) -> Forecaster {
        let owners = circuit.owners();
        let mut readers = vec![Readers::default(); circuit.nodes.len()];
        let mut register_nodes = vec![Vec::new(); circuit.registers.len()];
        let mut externs = Vec::new();
        for node in circuit.all_nodes().filter(|node| owners[node.0].is_some()) {
            circuit[node].args.iter().for_each(|operand| readers[operand.0].nodes.push(node));
            match circuit[node].op {
                Op::Register(register, _) => register_nodes[register.0].push(node),
                Op::Extern(_) | Op::Result(_) => externs.push(node),
                _ => {}
            }
        }
        let mut register_at = vec![RegisterId(0); program.initial.len()];
        let mut stores = Vec::new();
        for state in circuit.all_state() {
            match state {
                State::Register(id) if circuit[id].axes.is_empty() => {
                    register_at[program.registers[id.0].range()].fill(id);
                    [circuit[id].enable, circuit[id].next].iter().for_each(|node| readers[node.0].registers.push(id));
                }
                _ => stores.push(state),
            }
        }
        let track = |node: Node| Track {
            at: circuit[node].axes.is_empty().then(|| program.place(node).at as u32),
            width: circuit[node].width,
            course: Course::default(),
        };
        Forecaster {
            readers,
            owners,
            register_at,
            register_nodes,
            externs,
            stores,
            tracks: circuit.all_nodes().map(track).collect(),
            unsteady: Vec::new(),
            pending: vec![0; circuit.nodes.len().div_ceil(64)],
            affected: Vec::new(),
            counters: Vec::new(),
            visited: 0,
        }
    }

    /// For how many events, from the evaluated one on and up to `most`, each register moves as it does at that one, and
    /// nothing else changes.
    pub fn idle_events(
        &mut self,
        circuit: &Circuit,
        program: &Program,
        machine: &Machine,
        sparse: &Sparse,
        most: u64,
    ) -> u64 {
        self.unsteady.drain(..).for_each(|node| self.tracks[node.0].course = Course::default());
        self.affected.clear();
        self.counters.clear();
        let outlook = Outlook { circuit, program, machine, tracks: &mut self.tracks };
        for (word, _) in sparse.changes() {
            let register = self.register_at[word];
            self.affected.push(register);
            self.counters.push((program.registers[register.0], outlook.slope(register)));
            add(&mut self.pending, &self.register_nodes[register.0]);
        }
        add(&mut self.pending, &self.externs);
        let is_awake = |section: SectionId| machine.is_awake(&program.sections[section.0]);
        let mut lasts = most;
        for word in 0..self.pending.len() {
            while self.pending[word] != 0 {
                let node = Node(64 * word + self.pending[word].trailing_zeros() as usize);
                self.pending[word] &= self.pending[word] - 1;
                if lasts <= 1 || !self.owners[node.0].is_some_and(is_awake) {
                    continue;
                }
                self.visited += 1;
                let course = outlook.course(node);
                let Readers { nodes, registers } = &self.readers[node.0];
                let is_affordable = nodes.len() > FEW_READERS && course.lasts > most / MOST_HOPS;
                if course.slope == 0 && (course.lasts >= lasts || is_affordable) {
                    lasts = lasts.min(course.lasts);
                } else {
                    outlook.tracks[node.0].course = course;
                    self.unsteady.push(node);
                    add(&mut self.pending, nodes);
                    self.affected.extend(registers);
                }
            }
        }
        if lasts <= 1 {
            return lasts;
        }
        let states = self.affected.iter().map(|&register| State::Register(register)).chain(self.stores.iter().copied());
        let states = states.filter(|&state| is_awake(circuit.label(state).1)).map(|state| outlook.rests(state));
        let calls = self.externs.iter().filter_map(|&node| match circuit[node].op {
            Op::Extern(external) if is_awake(circuit[external].section) => Some(outlook.call_rests(node, external)),
            _ => None,
        });
        self.visited += (self.affected.len() + self.stores.len()) as u64;
        lasts.min(states.chain(calls).min().unwrap_or(FOR_EVER))
    }

    /// Takes so many more of the events of the latest forecast, after its first.
    pub fn advance(&self, machine: &mut Machine, count: u64) {
        for &(place, slope) in &self.counters {
            let value = &mut machine.values[place.at];
            *value = value.wrapping_add(slope.wrapping_mul(count)) & place.mask();
        }
        machine.event += count;
    }
}
