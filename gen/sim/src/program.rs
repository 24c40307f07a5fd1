//! A circuit as lists of instructions over one array of 64-bit words.

use indexmap::IndexSet;
use twinwatch_circuit::{
    AxisId, Change, Circuit, MemoryId, Node, Op, Operation, Pool, PoolId, Port, Register, RegisterId, SectionId, State,
};

use crate::host::index::{Index, Selector, index_of};
use crate::instruction::{
    ANSWER_WORDS, Allocate, Assignment, Call, Coordinates, ExternUpdate, Filing, Focus, Instruction, Lookup, Loop,
    Other, Query, Read, SectionProgram, TableUpdate, Write,
};
use crate::operator::narrow;
use crate::operator::wide::Wide;
use crate::place::Place;

pub struct Program {
    pub initial: Vec<u64>,
    pub inputs: Vec<Place>,
    pub registers: Vec<Place>,
    pub outputs: Vec<Place>,
    pub sections: Vec<SectionProgram>,
    pub on_loss: SectionProgram,
    pub on_restart: SectionProgram,
    pub on_power_up: SectionProgram,
    places: Vec<Place>,
}

impl Program {
    /// The word that holds the slot that an axis stands for.
    pub fn cursor(axis: AxisId) -> usize {
        axis.0
    }

    pub fn place(&self, node: Node) -> Place {
        self.places[node.0]
    }

    pub fn compile(circuit: &Circuit) -> Program {
        let mut program = Program {
            initial: vec![0; circuit.axes.len()],
            inputs: Vec::new(),
            registers: Vec::new(),
            outputs: Vec::new(),
            sections: Vec::new(),
            on_loss: SectionProgram::default(),
            on_restart: SectionProgram::default(),
            on_power_up: SectionProgram::default(),
            places: Vec::new(),
        };
        program.lay_out(circuit);
        let owners = circuit.owners();
        program.sections =
            (0..circuit.sections.len()).map(|id| program.section(circuit, SectionId(id), &owners)).collect();
        program.on_loss = program.interruption(circuit, &circuit.on_loss);
        program.on_restart = program.interruption(circuit, &circuit.on_restart);
        program.on_power_up = program.interruption(circuit, &circuit.on_power_up);
        program
    }

    fn reserve(&mut self, width: u32, value: &[u64]) -> Place {
        let place = Place { at: self.initial.len(), width };
        self.initial.extend(value);
        self.initial.resize(place.range().end, 0);
        place
    }

    /// Gives every node its place. A node that only names another value shares that value's place.
    fn lay_out(&mut self, circuit: &Circuit) {
        self.inputs = circuit.inputs.iter().map(|input| self.reserve(input.width, &[])).collect();
        self.registers = circuit
            .registers
            .iter()
            .map(|register| self.reserve(register.width, &register.start.to_u64_digits()))
            .collect();
        self.outputs = circuit.outputs.iter().map(|output| self.registers[output.register.0]).collect();
        for &Operation { ref op, ref args, width, .. } in &circuit.nodes {
            let place = match op {
                Op::Const(value) => self.reserve(width, &value.to_u64_digits()),
                Op::Live(_) => self.reserve(1, &[1]),
                Op::Input(input) => self.inputs[*input],
                Op::Register(register, axes) if axes.is_empty() => self.registers[register.0],
                Op::Slot(axis) => Place { at: Self::cursor(*axis), width },
                Op::ZeroExtend if width <= u64::BITS => Place { width, ..self.place(args[0]) },
                Op::Port(port, request) => {
                    let word = match port {
                        Port::Found => 0,
                        Port::Full | Port::Refused => 1,
                        Port::Slot => 2,
                    };
                    Place { at: self.place(args[0]).at + request * ANSWER_WORDS + word, width }
                }
                Op::Extern(id) => self.reserve(circuit[*id].results as u32 * u64::BITS, &[]),
                Op::Result(index) => Place { at: self.place(args[0]).at + index, width },
                Op::Lookup(_) | Op::Allocate(_) => self.reserve((args.len() * ANSWER_WORDS) as u32 * u64::BITS, &[]),
                _ => {
                    // A concatenation has a word for each of its steps.
                    (2..args.len()).filter(|_| *op == Op::Concat).for_each(|_| _ = self.reserve(1, &[]));
                    self.reserve(width, &[])
                }
            };
            self.places.push(place);
        }
    }

    fn section(&self, circuit: &Circuit, id: SectionId, owners: &[Option<SectionId>]) -> SectionProgram {
        let nodes: Vec<Node> =
            circuit.all_nodes().filter(|node| owners[node.0] == Some(id) && circuit[*node].axes.is_empty()).collect();
        let states: Vec<State> = circuit.all_state().filter(|&state| circuit.label(state).1 == id).collect();
        let settled_by = circuit[id].settled_by.iter().map(|output| self.outputs[output.0]).collect();
        SectionProgram { settled_by, ..self.part(circuit, &nodes, &states) }
    }

    /// What works out `nodes`, which have no axes, and changes `states`.
    pub fn part(&self, circuit: &Circuit, nodes: &[Node], states: &[State]) -> SectionProgram {
        let lookups = nodes.iter().filter_map(|&node| self.lookup(circuit, node)).collect();
        let mut section =
            SectionProgram { evaluate: self.focused(circuit, states, nodes), lookups, ..SectionProgram::default() };
        for &node in nodes {
            if let Op::Extern(external) = circuit[node].op {
                section.externs.push(ExternUpdate { external, driver: self.place(circuit[external].drivers[0]) });
            }
        }
        let mut registers = Vec::new();
        for &state in states {
            match state {
                State::Register(register) => {
                    registers.push(register);
                    if let Some(&axis) = circuit[register].axes.first() {
                        section.fields.push((register, circuit[axis].pool, self.all(&circuit[register].on_allocate)));
                    }
                }
                State::Memory(memory) => {
                    let write = circuit[memory].write.enable;
                    if let Some(axis) = circuit[memory].axis {
                        let each = self.each(circuit, &[write], &[], axis);
                        section.evaluate.push(other(Other::Mark { each, memory, write: self.place(write) }));
                    }
                    section.writes.push(self.write(circuit, memory));
                }
                State::Pool(pool) => section.pools.push((pool, self.filing(circuit, pool))),
                State::Table(table) => {
                    let change =
                        |change: Change| Some((self.lookup(circuit, change.lookup)?, self.place(change.enable)));
                    section.tables.push(TableUpdate {
                        table,
                        insert: circuit[table].insert.and_then(change),
                        remove: circuit[table].remove.and_then(change),
                        clear: self.place(circuit[table].clear),
                    });
                }
            }
        }
        for group in circuit.update_groups(registers) {
            if circuit[group[0]].axes.is_empty() {
                section.assignments.extend(group.iter().map(|&register| Assignment {
                    register: self.registers[register.0],
                    enable: self.place(circuit[register].enable),
                    next: self.place(circuit[register].next),
                }));
            } else {
                section.evaluate.extend(self.update(circuit, &group, 0));
            }
        }
        for &(pool, _) in &section.pools {
            let Pool { axis, allocate, .. } = &circuit[pool];
            let fields = section.fields.iter().filter(|field| field.1 == pool && !field.2.is_empty());
            for (request, _) in
                circuit[*allocate].args[1..].iter().enumerate().filter(|&(_, &wanted)| !circuit[wanted].axes.is_empty())
            {
                let values: Vec<Node> = fields.clone().map(|field| circuit[field.0].on_allocate[request]).collect();
                let each = self.each(circuit, &values, &[], *axis);
                let fields = fields.clone().map(|field| (field.0, field.2[request])).collect();
                section.evaluate.push(other(Other::Fork { each, request, fields }));
            }
        }
        section
    }

    /// The instructions for `nodes`. What the indexes of a section's pools need comes first, and then their choice of slots.
    fn focused(&self, circuit: &Circuit, states: &[State], nodes: &[Node]) -> Vec<Instruction> {
        let pools = states.iter().filter_map(|state| if let &State::Pool(pool) = state { Some(pool) } else { None });
        let indexes = pools.clone().filter_map(|pool| index_of(circuit, pool));
        let drivers: Vec<Node> = indexes.flat_map(|index| &circuit[index].drivers).copied().collect();
        let needed = circuit.cone(&drivers, |_| true);
        let (early, late): (Vec<Node>, Vec<Node>) = nodes.iter().partition(|node| needed.binary_search(node).is_ok());
        self.instructions(circuit, &early, &[])
            .into_iter()
            .chain(pools.filter_map(|pool| self.focus(circuit, pool)).map(Other::Focus).map(other))
            .chain(self.instructions(circuit, &late, &[]))
            .collect()
    }

    fn coordinates(&self, hashed: impl Iterator<Item = Node>, ordered: impl Iterator<Item = Node>) -> Coordinates {
        Coordinates {
            hashed: hashed.flat_map(|node| self.place(node).range()).collect(),
            ordered: ordered.map(|node| self.place(node).at).collect(),
        }
    }

    fn focus(&self, circuit: &Circuit, pool: PoolId) -> Option<Focus> {
        let index = Index::of(circuit, pool)?;
        let axis = circuit[pool].axis;
        let catalogues = catalogues(&index);
        let query = |selector: &Selector| {
            let values = || selector.equal.iter().map(|&[_, value]| value);
            Query {
                catalogue: catalogues.get_index_of(&Keys::of(selector)).expect("each selector has a catalogue"),
                when: self.place(selector.when),
                low: self.coordinates(values(), selector.within.iter().map(|interval| interval.low)),
                high: self.coordinates(values(), selector.within.iter().map(|interval| interval.high)),
                suffices: selector.suffices.map(|bit| (self.place(bit), self.each(circuit, &[bit], &[], axis))),
            }
        };
        Some(Focus {
            pool,
            everywhere: self.place(index.everywhere),
            queries: index.selectors.iter().map(query).collect(),
            fields: (0..circuit.registers.len()).map(RegisterId).filter(|&id| circuit[id].axes == [axis]).collect(),
        })
    }

    fn filing(&self, circuit: &Circuit, pool: PoolId) -> Option<Filing> {
        let catalogues = catalogues(&Index::of(circuit, pool)?);
        let all = catalogues.iter().flat_map(|keys| keys.hashed.iter().chain(&keys.ordered).chain([&keys.among]));
        let each = self.each(circuit, &Vec::from_iter(all.copied()), &[], circuit[pool].axis);
        let placed = |Keys { among, hashed, ordered }| {
            (self.place(among), self.coordinates(hashed.into_iter(), ordered.into_iter()))
        };
        Some(Filing { each, catalogues: catalogues.into_iter().map(placed).collect() })
    }

    /// The loops from the axis at `depth` inwards that update a group of registers.
    fn update(&self, circuit: &Circuit, group: &[RegisterId], depth: usize) -> Vec<Instruction> {
        let Register { axes, enable, .. } = &circuit[group[0]];
        let Some(&axis) = axes.get(depth) else {
            let stage = |&register: &RegisterId| Other::Stage {
                register,
                axes: axes.clone(),
                next: self.place(circuit[register].next),
            };
            return group.iter().map(stage).map(other).collect();
        };
        let nexts: Vec<Node> = group.iter().map(|&register| circuit[register].next).collect();
        let each = self.each(circuit, &nexts, &axes[..depth], axis);
        vec![other(Other::Update { each, enable: self.place(*enable), inner: self.update(circuit, group, depth + 1) })]
    }

    fn interruption(&mut self, circuit: &Circuit, assignments: &[(RegisterId, Node)]) -> SectionProgram {
        let values: Vec<Node> = assignments.iter().map(|&(_, value)| value).collect();
        let enable = self.reserve(1, &[1]);
        let assign = |&(register, value): &(RegisterId, Node)| Assignment {
            register: self.registers[register.0],
            enable,
            next: self.place(value),
        };
        SectionProgram {
            evaluate: self.instructions(circuit, &circuit.cone(&values, |_| true), &[]),
            assignments: assignments.iter().map(assign).collect(),
            ..SectionProgram::default()
        }
    }

    fn all(&self, nodes: &[Node]) -> Vec<Place> {
        nodes.iter().map(|&node| self.place(node)).collect()
    }

    fn each(&self, circuit: &Circuit, roots: &[Node], outer: &[AxisId], axis: AxisId) -> Loop {
        let body = self.instructions(circuit, &circuit.loop_body(roots, outer, axis), &[outer, &[axis]].concat());
        Loop { axis, pool: circuit[axis].pool, body }
    }

    fn lookup(&self, circuit: &Circuit, node: Node) -> Option<Lookup> {
        let lookup = circuit.lookup(node)?;
        Some(Lookup {
            table: lookup.table,
            enable: self.place(lookup.enable),
            key: self.place(lookup.key),
            placement: lookup.buckets.into_iter().flatten().chain(lookup.victim).map(|node| self.place(node)).collect(),
            answers: self.place(node).at,
        })
    }

    fn write(&self, circuit: &Circuit, memory: MemoryId) -> Write {
        let port = circuit[memory].write;
        Write {
            memory,
            pool: circuit[memory].axis.map(|axis| circuit[axis].pool),
            address: self.place(port.address),
            write: self.place(port.enable),
            value: self.place(port.value),
        }
    }

    fn instructions(&self, circuit: &Circuit, nodes: &[Node], outer: &[AxisId]) -> Vec<Instruction> {
        let mut instructions = Vec::new();
        for &node in nodes {
            let Operation { op, args, .. } = &circuit[node];
            let result = self.place(node);
            let places = self.all(args);
            instructions.push(other(match op {
                Op::Const(_) | Op::Live(_) | Op::Input(_) | Op::Slot(_) | Op::Port(..) | Op::Result(_) => continue,
                Op::Register(_, axes) if axes.is_empty() => continue,
                Op::Register(register, axes) => Other::Field { register: *register, axes: axes.clone(), result },
                Op::Read(memory, axis) => {
                    Other::Read(Read { memory: *memory, axis: *axis, address: places[0], through: None, result })
                }
                Op::ReadThrough(memory) => {
                    let through = Some(self.write(circuit, *memory));
                    Other::Read(Read { memory: *memory, axis: None, address: places[0], through, result })
                }
                Op::Lookup(_) => Other::Lookup(self.lookup(circuit, node).expect("the node is a lookup")),
                Op::Allocate(pool) => Other::Allocate(Allocate {
                    each: self.each(circuit, &args[..1], outer, circuit[*pool].axis),
                    keep: places[0],
                    requests: args[1..]
                        .iter()
                        .map(|&request| {
                            (
                                self.place(request),
                                circuit[request].axes.first().map(|&axis| self.each(circuit, &[request], outer, axis)),
                            )
                        })
                        .collect(),
                    answers: result.at,
                }),
                Op::Extern(external) => {
                    Other::Call(Call { external: *external, operands: places, results: result.range() })
                }
                Op::Count(axis) => Other::Count {
                    each: self.each(circuit, &args[1..], outer, *axis),
                    when: places[0],
                    condition: places[1],
                    result,
                },
                Op::Any(axis) | Op::First(axis) => {
                    let each = self.each(circuit, &args[1..], outer, *axis);
                    Other::Search {
                        each,
                        when: places[0],
                        condition: places[1],
                        value: places[places.len() - 1],
                        result,
                    }
                }
                _ if !matches!(op, Op::Rom(_)) && places.iter().chain([&result]).all(|place| place.words() == 1) => {
                    narrow::compile(op, &places, result, |operation| instructions.push(Instruction::Narrow(operation)));
                    continue;
                }
                _ => {
                    instructions.push(Instruction::Wide(Wide { op: op.clone(), args: places, result }.into()));
                    continue;
                }
            }));
        }
        instructions
    }
}

/// What one catalogue of an index goes by.
#[derive(PartialEq, Eq, Hash)]
pub struct Keys {
    among: Node,
    hashed: Vec<Node>,
    pub ordered: Vec<Node>,
}

impl Keys {
    fn of(selector: &Selector) -> Keys {
        Keys {
            among: selector.among,
            hashed: selector.equal.iter().map(|&[key, _]| key).collect(),
            ordered: selector.within.iter().map(|interval| interval.key).collect(),
        }
    }
}

/// Selectors with the same keys share a catalogue.
pub fn catalogues(index: &Index) -> IndexSet<Keys> {
    index.selectors.iter().map(Keys::of).collect()
}

fn other(instruction: Other) -> Instruction {
    Instruction::Other(Box::new(instruction))
}
