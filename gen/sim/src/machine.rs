//! The state of a running monitor, and the interpreter of its program.

use num_bigint::BigUint;
use twinwatch_circuit::{AxisId, Circuit, PoolId, RegisterId, State, WhenFull};

use crate::activity::{Activity, Effort};
use crate::host::index;
use crate::host::running::Running;
use crate::instruction::{
    ANSWER_WORDS, Allocate, Assignment, Coordinates, Filing, Focus, Instruction, Lookup, Loop, Other, Query, Read,
    SectionProgram, TableUpdate, Write,
};
use crate::place::{Place, from_words};
use crate::program::{Program, catalogues};
use crate::store::catalogue::{Catalogue, digest};
use crate::store::cells::{Bank, Cells, Field, Tuples};
use crate::store::gauge::Gauge;
use crate::store::index::Index;
use crate::store::point_tree::{Bounds, Point};
use crate::store::pool::Slots;
use crate::store::table::{Probe, Table};

pub struct Machine {
    /// The number of the current event.
    pub event: u64,
    pub values: Vec<u64>,
    pub fields: Vec<Field>,
    pub memories: Vec<Bank>,
    pub tables: Vec<Table>,
    pub pools: Vec<Slots>,
    pub externs: Vec<Running>,
    tuples: Tuples,
    visits: u64,
    scratch: Vec<u64>,
}

fn empty_index(index: index::Index) -> Index {
    Index::new(catalogues(&index).iter().map(|keys| Catalogue::new(!keys.ordered.is_empty())).collect())
}

fn point(values: &[u64], Coordinates { hashed, ordered }: &Coordinates) -> Point {
    let ordered = |axis: usize| ordered.get(axis).map_or(0, |&at| values[at]);
    [digest(hashed.iter().map(|&at| &values[at])), ordered(0), ordered(1), ordered(2)]
}

impl Machine {
    pub fn new(circuit: &Circuit, program: &Program) -> Machine {
        Machine {
            values: program.initial.clone(),
            fields: program.registers.iter().map(|place| Field { words: place.words(), ..Field::default() }).collect(),
            memories: vec![Bank::default(); circuit.memories.len()],
            tables: circuit
                .tables
                .iter()
                .map(|table| Table::new(table.kind, table.key_width, table.when_full == WhenFull::Replace))
                .collect(),
            pools: (0..circuit.pools.len())
                .map(PoolId)
                .map(|pool| Slots::new(circuit[pool].slots, index::Index::of(circuit, pool).map(empty_index)))
                .collect(),
            externs: circuit.externs.iter().map(Running::new).collect(),
            tuples: Tuples::default(),
            visits: 0,
            event: 0,
            scratch: Vec::new(),
        }
    }

    /// What a pool's register holds in a slot, or a memory at an address.
    pub fn cell(&self, circuit: &Circuit, field: State, index: u64) -> BigUint {
        let (cells, width) = match field {
            State::Register(id) => (Some(&self.fields[id.0].cells), circuit[id].width),
            State::Memory(id) => (self.memories[id.0].slots.first(), circuit[id].width),
            State::Table(_) | State::Pool(_) => (None, 0),
        };
        let mut words = vec![0; width.div_ceil(u64::BITS) as usize];
        cells.iter().for_each(|cells| cells.read(index as usize, &mut words));
        from_words(&words)
    }

    fn is_set(&self, place: Place) -> bool {
        self.values[place.at] != 0
    }

    pub fn run(&mut self, instructions: &[Instruction]) {
        for instruction in instructions {
            match instruction {
                Instruction::Narrow(operation) => _ = operation.run(&mut self.values),
                Instruction::Wide(wide) => wide.run(&mut self.values),
                Instruction::Other(other) => self.other(other),
            }
        }
    }

    /// Runs a loop's body in each live slot, until `visit` returns true.
    fn each(&mut self, each: &Loop, mut visit: impl FnMut(&mut Self, u64) -> bool) -> bool {
        (0..self.pools[each.pool.0].live.len()).any(|index| {
            let slot = self.pools[each.pool.0].live[index];
            self.values[Program::cursor(each.axis)] = slot;
            self.visits += 1;
            self.run(&each.body);
            visit(self, slot)
        })
    }

    fn tuple(&mut self, axes: &[AxisId]) -> usize {
        self.tuples.number(axes.iter().map(|&axis| self.values[Program::cursor(axis)]))
    }

    fn other(&mut self, instruction: &Other) {
        match instruction {
            Other::Field { register, axes, result } => {
                let index = self.tuple(axes);
                self.fields[register.0].cells.read(index, &mut self.values[result.range()]);
            }
            Other::Read(Read { address, through: Some(write), result, .. })
                if self.is_set(write.write) && self.values[write.address.at] == self.values[address.at] =>
            {
                self.values.copy_within(write.value.range(), result.at)
            }
            Other::Read(Read { memory, axis, address, result, .. }) => {
                let slot = self.tuple(axis.as_slice());
                let address = self.values[address.at] as usize;
                let cells = self.memories[memory.0].slots.get(slot);
                cells.unwrap_or(&Cells::default()).read(address, &mut self.values[result.range()]);
            }
            Other::Lookup(lookup) => self.look_up(lookup),
            Other::Allocate(allocate) => self.allocate(allocate),
            Other::Call(call) => self.externs[call.external.0].call(call, &mut self.values, self.event),
            Other::Focus(focus) => self.focus(focus),
            Other::Count { each, when, condition, result } => {
                let mut count = 0;
                if self.is_set(*when) {
                    self.each(each, |machine, _| {
                        count += machine.values[condition.at];
                        false
                    });
                }
                self.values[result.at] = count;
            }
            Other::Fork { each, request, fields } => self.fork(each, *request, fields),
            Other::Search { each, when, condition, value, result } => {
                if self.is_set(*when) && self.each(each, |machine, _| machine.is_set(*condition)) {
                    self.values.copy_within(value.range(), result.at);
                } else {
                    self.values[result.range()].fill(0);
                }
            }
            Other::Update { each, enable, inner } => {
                if self.is_set(*enable) {
                    self.each(each, |machine, _| {
                        machine.run(inner);
                        false
                    });
                }
            }
            Other::Stage { register, axes, next } => {
                let index = self.tuple(axes) as u64;
                let staged = &mut self.fields[register.0].staged;
                staged.push(index);
                staged.extend(&self.values[next.range()]);
            }
            Other::Mark { each, memory, write } => {
                self.memories[memory.0].marked.clear();
                self.each(each, |machine, slot| {
                    if machine.is_set(*write) {
                        machine.memories[memory.0].marked.push(slot);
                    }
                    false
                });
            }
        }
    }

    fn answer(&mut self, at: usize, found: bool, refused: bool, slot: u64) {
        self.values[at..at + ANSWER_WORDS].copy_from_slice(&[found.into(), refused.into(), slot]);
    }

    fn look_up(&mut self, Lookup { table, enable, key, placement, answers }: &Lookup) {
        let words = if self.is_set(*enable) {
            self.tables[table.0].look_up(&self.values[key.range()], |index| self.values[placement[index].at])
        } else {
            Probe::answers(None)
        };
        self.values[*answers..][..ANSWER_WORDS].copy_from_slice(&words);
    }

    fn allocate(&mut self, Allocate { each, keep, requests, answers }: &Allocate) {
        let slots = &mut self.pools[each.pool.0];
        slots.kept.clear();
        slots.granted.clear();
        slots.refused = false;
        self.each(each, |machine, slot| {
            if machine.is_set(*keep) {
                machine.pools[each.pool.0].kept.push(slot);
            }
            false
        });
        for (request, (wanted, by_each)) in requests.iter().enumerate() {
            let mut slot = None;
            let mut refused = false;
            let mut ask = |machine: &mut Self, parent: Option<u64>| {
                if machine.is_set(*wanted) {
                    slot = machine.pools[each.pool.0].grant(request, parent);
                    refused |= slot.is_none();
                }
                false
            };
            match by_each {
                Some(each) => self.each(each, |machine, parent| ask(machine, Some(parent))),
                None => ask(self, None),
            };
            self.answer(answers + request * ANSWER_WORDS, false, refused, slot.unwrap_or(0));
        }
    }

    fn focus(&mut self, Focus { pool, everywhere, queries, fields }: &Focus) {
        let Some(index) = self.pools[pool.0].index.take() else { return };
        let mut live = std::mem::take(&mut self.pools[pool.0].live);
        live.clear();
        if self.is_set(*everywhere) {
            live.extend(index.all());
        } else {
            queries.iter().for_each(|query| self.query(&index, query, &mut live));
        }
        // In a large pool each part of a slot misses the cache. Read together, they all wait at once.
        for &slot in &live {
            let words = fields
                .iter()
                .map(|field| &self.fields[field.0])
                .map(|field| field.cells.word(slot as usize * field.words));
            let filed = index.catalogues.iter().map(|catalogue| catalogue.touch(slot));
            std::hint::black_box(words.chain(filed).fold(0, |all, word| all ^ word));
        }
        live.sort_unstable();
        live.dedup();
        self.pools[pool.0].live = live;
        self.pools[pool.0].index = Some(index);
    }

    fn query(&mut self, index: &Index, Query { catalogue, when, low, high, suffices }: &Query, found: &mut Vec<u64>) {
        if !self.is_set(*when) {
            return;
        }
        let wanted = Bounds { low: point(&self.values, low), high: point(&self.values, high) };
        index.catalogues[*catalogue].search(wanted, &mut |slot| {
            found.push(slot);
            suffices.as_ref().is_some_and(|(bit, each)| {
                self.values[Program::cursor(each.axis)] = slot;
                self.run(&each.body);
                self.is_set(*bit)
            })
        });
    }

    /// Files the slots that this event has kept or granted by the keys that they have now.
    fn refile(&mut self, Filing { each, catalogues }: &Filing) {
        let pool = each.pool.0;
        for position in 0..self.pools[pool].kept.len() + self.pools[pool].granted.len() {
            let Slots { kept, granted, .. } = &self.pools[pool];
            let slot = kept.get(position).copied().unwrap_or_else(|| granted[position - kept.len()].slot);
            self.values[Program::cursor(each.axis)] = slot;
            self.run(&each.body);
            let Some(index) = &mut self.pools[pool].index else { return };
            for (catalogue, (among, keys)) in index.catalogues.iter_mut().zip(catalogues) {
                catalogue.file(slot, (self.values[among.at] != 0).then(|| point(&self.values, keys)));
            }
        }
    }

    fn fork(&mut self, each: &Loop, request: usize, fields: &[(RegisterId, Place)]) {
        for position in 0..self.pools[each.pool.0].granted.len() {
            let grant = self.pools[each.pool.0].granted[position];
            let Some(parent) = grant.parent.filter(|_| grant.request == request) else { continue };
            self.values[Program::cursor(each.axis)] = parent;
            self.run(&each.body);
            for (register, value) in fields {
                self.fields[register.0].staged.extend([grant.slot].iter().chain(&self.values[value.range()]));
            }
        }
    }

    pub fn gauge(&self, state: State) -> Option<&Gauge> {
        match state {
            State::Table(table) => Some(&self.tables[table.0].gauge),
            State::Pool(pool) => Some(&self.pools[pool.0].gauge),
            State::Register(_) | State::Memory(_) => None,
        }
    }

    pub fn effort(&self) -> Effort {
        let archives = self.externs.iter().filter_map(|it| if let Running::Archive(it) = it { Some(it) } else { None });
        let constrained_runs = archives.clone().map(|archive| archive.absorbed() as u64).sum();
        Effort {
            visits: self.visits + archives.map(|archive| archive.comparisons).sum::<u64>(),
            slots: self.pools.iter().map(|slots| slots.gauge.peak_until(u64::MAX)).sum(),
            constrained_runs,
        }
    }

    /// Whether a section still runs.
    #[inline]
    pub fn is_awake(&self, section: &SectionProgram) -> bool {
        section.settled_by.iter().all(|&flag| !self.is_set(flag))
    }

    /// Forgets the changes that an earlier evaluation has staged.
    #[inline]
    pub fn unstage(&mut self, section: &SectionProgram) {
        section.fields.iter().for_each(|(register, ..)| self.fields[register.0].staged.clear());
    }

    pub fn evaluate(&mut self, section: &SectionProgram) {
        self.unstage(section);
        self.run(&section.evaluate);
    }

    fn answers(&self, lookup: &Lookup) -> [u64; ANSWER_WORDS] {
        std::array::from_fn(|word| self.values[lookup.answers + word])
    }

    /// The key and the answers of a change that this event makes.
    fn changed(&self, change: &Option<(Lookup, Place)>) -> Option<(Place, [u64; ANSWER_WORDS])> {
        change.as_ref().filter(|(_, enable)| self.is_set(*enable)).map(|(lookup, _)| (lookup.key, self.answers(lookup)))
    }

    fn address(&self, lookup: &Lookup) -> Option<u64> {
        self.is_set(lookup.enable).then(|| self.values[lookup.placement.first().unwrap_or(&lookup.key).at])
    }

    pub fn commit(&mut self, section: &SectionProgram) {
        if section.has_stores() {
            self.commit_stores(section);
        }
        self.assign(&section.assignments);
    }

    /// Changes all but the plain registers, whose old values this may read.
    pub fn commit_stores(&mut self, section: &SectionProgram) {
        for TableUpdate { table, insert, remove, clear } in &section.tables {
            self.tables[table.0].last_address = insert.as_ref().and_then(|(lookup, _)| self.address(lookup));
            if let Some((key, answers)) = self.changed(insert) {
                self.tables[table.0].insert(&self.values[key.range()], answers, self.event);
            }
            if let Some((key, answers)) = self.changed(remove) {
                self.tables[table.0].remove(&self.values[key.range()], answers);
            }
            if self.is_set(*clear) {
                self.tables[table.0].clear();
            }
        }
        section.writes.iter().for_each(|write| self.write(write));
        for (register, pool, on_allocate) in &section.fields {
            let Field { words, cells, staged } = &mut self.fields[register.0];
            staged.chunks(1 + *words).for_each(|change| cells.write(change[0] as usize, &change[1..]));
            for grant in
                self.pools[pool.0].granted.iter().filter(|grant| grant.parent.is_none() && !on_allocate.is_empty())
            {
                cells.write(grant.slot as usize, &self.values[on_allocate[grant.request].range()]);
            }
        }
        for (pool, filing) in &section.pools {
            self.pools[pool.0].commit(self.event);
            filing.iter().for_each(|filing| self.refile(filing));
        }
        for update in &section.externs {
            self.externs[update.external.0].commit(update, &self.values, self.event);
        }
    }

    fn write(&mut self, Write { memory, pool, address, write, value }: &Write) {
        let Bank { slots, marked } = &mut self.memories[memory.0];
        let mut write_slot = |slot: u64| {
            slots.resize(slots.len().max(slot as usize + 1), Cells::default());
            slots[slot as usize].write(self.values[address.at] as usize, &self.values[value.range()]);
        };
        match pool {
            Some(pool) => marked
                .iter()
                .chain(self.pools[pool.0].granted.iter().map(|grant| &grant.slot))
                .for_each(|&slot| write_slot(slot)),
            None if self.values[write.at] != 0 => write_slot(0),
            None => {}
        }
    }

    /// Sets registers all at once: a next value may be another register's old one.
    fn assign(&mut self, assignments: &[Assignment]) {
        if let [Assignment { register, enable, next }] = assignments
            && register.words() == 1
        {
            self.values[register.at] = self.values[if self.is_set(*enable) { next.at } else { register.at }];
            return;
        }
        self.scratch.clear();
        for Assignment { register, enable, next } in assignments {
            if self.is_set(*enable) {
                for (to, from) in register.range().zip(next.range()) {
                    self.scratch.extend([to as u64, self.values[from]]);
                }
            }
        }
        self.scratch.chunks_exact(2).for_each(|change| self.values[change[0] as usize] = change[1]);
    }

    pub fn interrupt(&mut self, interruption: &SectionProgram) {
        self.run(&interruption.evaluate);
        self.assign(&interruption.assignments);
    }

    pub fn observe(&self, section: &SectionProgram, activity: &mut Activity) {
        for lookup in &section.lookups {
            let table = &self.tables[lookup.table.0];
            activity.repeated_key |= self.values[lookup.answers] != 0;
            activity.same_address |= table.last_address.is_some() && table.last_address == self.address(lookup);
        }
        for update in &section.tables {
            let table = &self.tables[update.table.0];
            if let Some((_, answers @ [_, full, _])) = self.changed(&update.insert) {
                activity.new_entry |= table.takes(answers);
                activity.overflow |= full != 0;
            }
            activity.cleared |= table.count > 0 && self.is_set(update.clear);
        }
        for slots in section.pools.iter().map(|(pool, _)| &self.pools[pool.0]) {
            activity.new_entry |= !slots.granted.is_empty();
            activity.overflow |= slots.refused;
            activity.cleared |= slots.kept.is_empty() && slots.granted.is_empty() && !slots.live.is_empty();
        }
    }
}
