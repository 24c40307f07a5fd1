//! A circuit as lists of instructions over one array of 64-bit words.

use twinwatch_circuit::*;

use crate::Wide;

/// Where a value is kept.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub at: usize,
    pub width: u32,
}

impl Place {
    pub fn words(self) -> usize {
        self.width.div_ceil(u64::BITS) as usize
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.at..self.at + self.words()
    }

    /// The bits of the last word that belong to the value.
    pub fn mask(self) -> u64 {
        u64::MAX >> (self.width.wrapping_neg() % u64::BITS)
    }
}

/// An operator on operands and a result of one word each.
#[derive(Clone, Copy)]
pub enum Narrow {
    And,
    Or,
    Xor,
    Not,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    ShiftRight,
    Equal,
    Less,
    /// The third operand is the `extra` of the instruction.
    Mux,
    /// Shifts down by `extra`.
    Slice,
    /// Shifts the first operand up by `extra`, above the second.
    Join,
    /// Extends from `extra` bits.
    SignExtend,
    Popcount,
}

pub enum Instruction {
    Narrow { op: Narrow, result: u32, a: u32, b: u32, extra: u32, mask: u64 },
    Other(Box<Other>),
}

pub enum Other {
    Wide(Wide),
    Field {
        register: RegisterId,
        axes: Vec<AxisId>,
        result: Place,
    },
    Read {
        memory: MemoryId,
        axis: Option<AxisId>,
        address: Place,
        result: Place,
    },
    Lookup(Lookup),
    Allocate(Allocate),
    /// `First`, and `Any` as the first of a bit that is set.
    Search {
        each: Loop,
        when: Place,
        condition: Place,
        value: Place,
        result: Place,
    },
    /// Works out the next values of a pool's registers; `inner` holds the loops over further axes.
    Update {
        each: Loop,
        enable: Place,
        inner: Vec<Instruction>,
    },
    Stage {
        register: RegisterId,
        axes: Vec<AxisId>,
        next: Place,
    },
    /// Notes which slots of a pool's memory are written.
    Mark {
        each: Loop,
        memory: MemoryId,
        write: Place,
    },
}

pub struct Loop {
    pub axis: AxisId,
    pub pool: PoolId,
    pub body: Vec<Instruction>,
}

/// The answers of a table, or of a pool to one request, take three words: found, refused and the slot.
pub const ANSWER_WORDS: usize = 3;

#[derive(Clone)]
pub struct Lookup {
    pub table: TableId,
    pub access: Vec<Place>,
    pub clear: Place,
    pub answers: usize,
}

pub struct Allocate {
    pub each: Loop,
    pub keep: Place,
    pub requests: Vec<Place>,
    pub answers: usize,
}

pub struct Write {
    pub memory: MemoryId,
    pub pool: Option<PoolId>,
    pub address: Place,
    pub write: Place,
    pub value: Place,
}

pub struct Assignment {
    pub register: Place,
    pub enable: Place,
    pub next: Place,
}

#[derive(Default)]
pub struct SectionProgram {
    pub settled_by: Vec<Place>,
    pub evaluate: Vec<Instruction>,
    pub assignments: Vec<Assignment>,
    /// The registers of pools: each with its pool, and its value for each request.
    pub fields: Vec<(RegisterId, PoolId, Vec<Place>)>,
    pub lookups: Vec<Lookup>,
    pub writes: Vec<Write>,
    pub pools: Vec<PoolId>,
}

pub struct Program {
    pub initial: Vec<u64>,
    pub inputs: Vec<Place>,
    pub registers: Vec<Place>,
    pub sections: Vec<SectionProgram>,
    pub on_loss: SectionProgram,
    pub on_restart: SectionProgram,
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
            sections: Vec::new(),
            on_loss: SectionProgram::default(),
            on_restart: SectionProgram::default(),
            places: Vec::new(),
        };
        program.lay_out(circuit);
        let owners = circuit.owners();
        program.sections =
            (0..circuit.sections.len()).map(|id| program.section(circuit, SectionId(id), &owners)).collect();
        program.on_loss = program.interruption(circuit, &circuit.on_loss);
        program.on_restart = program.interruption(circuit, &circuit.on_restart);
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
        for &Operation { ref op, ref args, width, .. } in &circuit.nodes {
            let place = match op {
                Op::Const(value) => self.reserve(width, &value.to_u64_digits()),
                Op::Live(_) => self.reserve(1, &[1]),
                Op::Input(input) => self.inputs[*input],
                Op::Register(register, axes) if axes.is_empty() => self.registers[register.0],
                Op::Slot(axis) => Place { at: Self::cursor(*axis), width },
                Op::ZeroExtend if width <= u64::BITS => Place { width, ..self.place(args[0]) },
                Op::Port(port, request) => {
                    Place { at: self.place(args[0]).at + request * ANSWER_WORDS + *port as usize, width }
                }
                Op::Lookup(_) | Op::Allocate(_) => self.reserve((args.len() * ANSWER_WORDS) as u32 * u64::BITS, &[]),
                _ => self.reserve(width, &[]),
            };
            self.places.push(place);
        }
    }

    fn section(&self, circuit: &Circuit, id: SectionId, owners: &[Option<SectionId>]) -> SectionProgram {
        let nodes: Vec<Node> =
            circuit.all_nodes().filter(|node| owners[node.0] == Some(id) && circuit[*node].axes.is_empty()).collect();
        let mut section = SectionProgram {
            settled_by: circuit[id]
                .settled_by
                .iter()
                .map(|&output| self.registers[circuit[output].register.0])
                .collect(),
            evaluate: self.instructions(circuit, &nodes, &[]),
            lookups: nodes.iter().filter_map(|&node| self.lookup(circuit, node)).collect(),
            ..SectionProgram::default()
        };
        let mut registers = Vec::new();
        for state in circuit.all_state().filter(|&state| circuit.label(state).1 == id) {
            match state {
                State::Register(register) => {
                    registers.push(register);
                    if let Some(&axis) = circuit[register].axes.first() {
                        section.fields.push((register, circuit[axis].pool, self.all(&circuit[register].on_allocate)));
                    }
                }
                State::Memory(memory) => {
                    let Memory { axis, address, write, value, .. } = circuit[memory];
                    if let Some(axis) = axis {
                        let each = self.each(circuit, &[write], &[], axis);
                        section.evaluate.push(other(Other::Mark { each, memory, write: self.place(write) }));
                    }
                    let [address, write, value] = [address, write, value].map(|node| self.place(node));
                    section.writes.push(Write {
                        memory,
                        pool: axis.map(|axis| circuit[axis].pool),
                        address,
                        write,
                        value,
                    });
                }
                State::Pool(pool) => section.pools.push(pool),
                State::Table(_) => {}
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
        section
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
        let Op::Lookup(table) = circuit[node].op else { return None };
        Some(Lookup {
            table,
            access: self.all(&circuit[node].args),
            clear: self.place(circuit[table].clear),
            answers: self.place(node).at,
        })
    }

    fn instructions(&self, circuit: &Circuit, nodes: &[Node], outer: &[AxisId]) -> Vec<Instruction> {
        let mut instructions = Vec::new();
        for &node in nodes {
            let Operation { op, args, .. } = &circuit[node];
            let (result, places) = (self.place(node), self.all(args));
            instructions.push(other(match op {
                Op::Const(_) | Op::Live(_) | Op::Input(_) | Op::Slot(_) | Op::Port(..) => continue,
                Op::Register(_, axes) if axes.is_empty() => continue,
                Op::Register(register, axes) => Other::Field { register: *register, axes: axes.clone(), result },
                Op::Read(memory, axis) => Other::Read { memory: *memory, axis: *axis, address: places[0], result },
                Op::Lookup(_) => Other::Lookup(self.lookup(circuit, node).expect("the node is a lookup")),
                Op::Allocate(pool) => Other::Allocate(Allocate {
                    each: self.each(circuit, &args[..1], outer, circuit[*pool].axis),
                    keep: places[0],
                    requests: places[1..].to_vec(),
                    answers: result.at,
                }),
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
                _ if places.iter().chain([&result]).all(|place| place.words() == 1) => {
                    narrow(op, &places, result, &mut instructions);
                    continue;
                }
                _ => Other::Wide(Wide { op: op.clone(), args: places, result }),
            }));
        }
        instructions
    }
}

fn other(instruction: Other) -> Instruction {
    Instruction::Other(Box::new(instruction))
}

fn narrow(op: &Op, args: &[Place], result: Place, instructions: &mut Vec<Instruction>) {
    let mut push = |op: Narrow, a: Place, b: Place, extra: u32| {
        let (a, b) = (a.at as u32, b.at as u32);
        instructions.push(Instruction::Narrow { op, result: result.at as u32, a, b, extra, mask: result.mask() });
    };
    let (op, extra) = match op {
        Op::ZeroExtend => return,
        Op::Concat => {
            for (index, &low) in args.iter().enumerate().skip(1) {
                push(Narrow::Join, if index == 1 { args[0] } else { result }, low, low.width);
            }
            return;
        }
        Op::Not => (Narrow::Not, 0),
        Op::And => (Narrow::And, 0),
        Op::Or => (Narrow::Or, 0),
        Op::Xor => (Narrow::Xor, 0),
        Op::Add => (Narrow::Add, 0),
        Op::Sub => (Narrow::Sub, 0),
        Op::Mul => (Narrow::Mul, 0),
        Op::Div => (Narrow::Div, 0),
        Op::Rem => (Narrow::Rem, 0),
        Op::ShiftRight => (Narrow::ShiftRight, 0),
        Op::Equal => (Narrow::Equal, 0),
        Op::Less => (Narrow::Less, 0),
        Op::Mux => (Narrow::Mux, args[2].at as u32),
        Op::Slice(low) => (Narrow::Slice, *low),
        Op::SignExtend => (Narrow::SignExtend, args[0].width),
        Op::Popcount => (Narrow::Popcount, 0),
        _ => unreachable!("{op:?} is not pure"),
    };
    push(op, args[0], *args.get(1).unwrap_or(&args[0]), extra);
}
