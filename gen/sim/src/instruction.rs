//! What the simulator can be told to do.

use std::ops::Range;

use twinwatch_circuit::{AxisId, ExternId, MemoryId, PoolId, RegisterId, TableId};

use crate::operator::narrow::Operation;
use crate::operator::wide::Wide;
use crate::place::Place;

pub enum Instruction {
    Narrow(Operation),
    Wide(Box<Wide>),
    Other(Box<Other>),
}

impl Instruction {
    /// The words that it gives to the instructions after it.
    pub fn results(&self) -> Range<usize> {
        match self {
            Instruction::Narrow(operation) => operation.result as usize..operation.result as usize + 1,
            Instruction::Wide(wide) => wide.result.range(),
            Instruction::Other(other) => match &**other {
                Other::Field { result, .. }
                | Other::Read(Read { result, .. })
                | Other::Count { result, .. }
                | Other::Search { result, .. } => result.range(),
                Other::Lookup(Lookup { answers, .. }) => *answers..answers + ANSWER_WORDS,
                Other::Allocate(Allocate { answers, requests, .. }) => {
                    *answers..answers + requests.len() * ANSWER_WORDS
                }
                Other::Call(call) => call.results.clone(),
                Other::Focus(_)
                | Other::Fork { .. }
                | Other::Update { .. }
                | Other::Stage { .. }
                | Other::Mark { .. } => 0..0,
            },
        }
    }
}

/// What reads state, or ranges over slots.
pub enum Other {
    Field {
        register: RegisterId,
        axes: Vec<AxisId>,
        result: Place,
    },
    Read(Read),
    Lookup(Lookup),
    Allocate(Allocate),
    Call(Call),
    Focus(Focus),
    Count {
        each: Loop,
        when: Place,
        condition: Place,
        result: Place,
    },
    /// Works out the fields of the slots that were granted to a request of each slot.
    Fork {
        each: Loop,
        request: usize,
        fields: Vec<(RegisterId, Place)>,
    },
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

/// Picks the slots of an indexed pool that this event visits.
pub struct Focus {
    pub pool: PoolId,
    pub everywhere: Place,
    pub queries: Vec<Query>,
    /// All the registers of a slot.
    pub fields: Vec<RegisterId>,
}

/// A search in one catalogue of an index.
pub struct Query {
    pub catalogue: usize,
    pub when: Place,
    pub low: Coordinates,
    pub high: Coordinates,
    /// What ends it, and how that is worked out for a slot.
    pub suffices: Option<(Place, Loop)>,
}

/// Where the words of a point are.
pub struct Coordinates {
    pub hashed: Vec<usize>,
    pub ordered: Vec<usize>,
}

/// Works out where a slot belongs in each catalogue of an index, and whether it does at all.
pub struct Filing {
    pub each: Loop,
    pub catalogues: Vec<(Place, Coordinates)>,
}

/// The answers of a table, or of a pool to one request, take three words: found, full or refused, and the slot.
pub const ANSWER_WORDS: usize = 3;

#[derive(Clone)]
pub struct Lookup {
    pub table: TableId,
    pub enable: Place,
    pub key: Place,
    /// The buckets and the victim, as far as the table has them.
    pub placement: Vec<Place>,
    pub answers: usize,
}

/// What changes a table. Each change is a lookup and its enable.
#[derive(Clone)]
pub struct TableUpdate {
    pub table: TableId,
    pub insert: Option<(Lookup, Place)>,
    pub remove: Option<(Lookup, Place)>,
    pub clear: Place,
}

/// A read port of a memory.
#[derive(Clone, Copy)]
pub struct Read {
    pub memory: MemoryId,
    pub axis: Option<AxisId>,
    pub address: Place,
    /// The write that it sees.
    pub through: Option<Write>,
    pub result: Place,
}

/// The node of an extern.
#[derive(Clone)]
pub struct Call {
    pub external: ExternId,
    pub operands: Vec<Place>,
    pub results: Range<usize>,
}

/// An extern with a state of its own, and its one driver.
#[derive(Clone, Copy)]
pub struct ExternUpdate {
    pub external: ExternId,
    pub driver: Place,
}

pub struct Allocate {
    pub each: Loop,
    pub keep: Place,
    /// Each request, with a loop if each slot makes it.
    pub requests: Vec<(Place, Option<Loop>)>,
    pub answers: usize,
}

#[derive(Clone, Copy)]
pub struct Write {
    pub memory: MemoryId,
    pub pool: Option<PoolId>,
    pub address: Place,
    pub write: Place,
    pub value: Place,
}

#[derive(Clone, Copy)]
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
    pub tables: Vec<TableUpdate>,
    pub writes: Vec<Write>,
    pub pools: Vec<(PoolId, Option<Filing>)>,
    pub externs: Vec<ExternUpdate>,
}

impl SectionProgram {
    /// Whether it has any state but plain registers.
    #[inline]
    pub fn has_stores(&self) -> bool {
        self.fields.len() + self.tables.len() + self.writes.len() + self.pools.len() + self.externs.len() > 0
    }
}
