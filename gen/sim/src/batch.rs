//! Taking many events at once: each unit in turn takes them all.

use twinwatch_circuit::Circuit;

use crate::columns::{Column, Columns};
use crate::instruction::{Assignment, Lookup, Write};
use crate::machine::Machine;
use crate::program::Program;
use crate::store::Probe;
use crate::units::{Loop, Unit, Work, units};

/// The most events that go through at once. With more, the columns would leave the processor's cache.
pub const MOST_ROWS: usize = 512;
const MOST_CELLS: usize = 1 << 22;
/// A loop whose registers have changed is not tried in columns for this many rounds.
const PATIENCE: u8 = 8;

pub struct Batcher {
    units: Vec<Unit>,
    /// For each unit, how many more rounds it goes event by event.
    rests: Vec<u8>,
    pub columns: Columns,
    pub most_rows: usize,
}

impl Batcher {
    pub fn new(circuit: &Circuit, program: &Program) -> Batcher {
        let (units, columns) = units(circuit, program);
        Batcher {
            rests: vec![0; units.len()],
            units,
            columns,
            most_rows: (MOST_CELLS / program.initial.len().max(1)).clamp(8, MOST_ROWS),
        }
    }

    /// Takes the events whose inputs are in the columns.
    pub fn run(&mut self, machine: &mut Machine, program: &Program) {
        let awake: Vec<bool> = program
            .sections
            .iter()
            .map(|section| section.settled_by.iter().all(|place| machine.values[place.at] == 0))
            .collect();
        for (Unit { work, .. }, rest) in
            self.units.iter_mut().zip(&mut self.rests).filter(|(unit, _)| awake[unit.section.0])
        {
            match work {
                Work::Delay(own) => scan(machine, &mut self.columns, own, false),
                Work::Counter(own) => scan(machine, &mut self.columns, own, true),
                Work::Lookup(lookup) => look_up(machine, &mut self.columns, lookup),
                Work::Memory(write, read) => remember(machine, &mut self.columns, write, *read),
                Work::Loop(own, _) if *rest == 0 && stands_still(machine, &mut self.columns, own) => {}
                Work::Loop(own, memo) => {
                    *rest = rest.checked_sub(1).unwrap_or(PATIENCE);
                    match memo {
                        Some(memo) => memo.run(machine, &mut self.columns, own),
                        None => event_by_event(machine, &mut self.columns, own),
                    }
                }
            }
        }
    }
}

fn scan(
    machine: &mut Machine,
    columns: &mut Columns,
    &Assignment { register, enable, next }: &Assignment,
    counts: bool,
) {
    let (mut value, rows) = (machine.values[register.at], columns.rows);
    if columns.column(enable.at) == Column::Uniform(0) || !counts && columns.column(next.at) == Column::Uniform(value) {
        columns.words[register.at] = Column::Uniform(value);
        return;
    }
    let (enable, next) = (columns.spelled(enable.at), (!counts).then(|| columns.spelled(next.at)));
    let (start, earlier, room) = columns.room(1);
    let (cells, mask) = (room.iter_mut().zip(&earlier[enable..enable + rows]), register.mask());
    match next {
        Some(next) => cells
            .zip(&earlier[next..])
            .for_each(|((cell, &enable), &next)| (*cell, value) = (value, if enable == 0 { value } else { next })),
        None => cells.for_each(|(cell, &enable)| (*cell, value) = (value & mask, value.wrapping_add(enable))),
    }
    machine.values[register.at] = value & mask;
    columns.finish(register.at, start);
}

fn look_up(machine: &mut Machine, columns: &mut Columns, Lookup { table, access, clear, answers }: &Lookup) {
    let (operands, clear, rows): (Vec<usize>, usize, usize) =
        (access.iter().map(|place| columns.spelled(place.at)).collect(), columns.spelled(clear.at), columns.rows);
    let (start, earlier, room) = columns.room(3);
    let (table, [look, insert, keys, clear]) = (
        &mut machine.tables[table.0],
        [operands[0], operands[1], operands[2], clear].map(|start| &earlier[start..start + rows]),
    );
    let (found, rest) = room.split_at_mut(rows);
    let (refused, slots) = rest.split_at_mut(rows);
    for row in 0..rows {
        (found[row], refused[row], slots[row]) =
            match (look[row] != 0).then(|| table.keys.probe(&[keys[row]], |bank| earlier[operands[3 + bank] + row])) {
                None => (0, 0, 0),
                Some(Probe::Found(slot)) => (1, 0, slot),
                Some(Probe::Full) => (0, insert[row], 0),
                Some(Probe::Vacant(slot)) => {
                    if insert[row] != 0 {
                        table.insert(&[keys[row]], slot, machine.event + row as u64);
                    }
                    (0, 0, slot)
                }
            };
        if clear[row] != 0 {
            table.clear();
        }
    }
    (0..3).for_each(|port| columns.finish(answers + port, start + port * rows));
}

fn remember(
    machine: &mut Machine,
    columns: &mut Columns,
    &Write { memory, address, write, value, .. }: &Write,
    read: usize,
) {
    let (cells, rows, addresses) = (machine.memories[memory.0].only(), columns.rows, columns.spelled(address.at));
    let written =
        (columns.column(write.at) != Column::Uniform(0)).then(|| [write, value].map(|place| columns.spelled(place.at)));
    let (start, earlier, room) = columns.room(1);
    let reads = room.iter_mut().zip(&earlier[addresses..addresses + rows]);
    match written {
        None => reads.for_each(|(cell, &address)| *cell = cells.word(address as usize)),
        Some([write, value]) => {
            reads.zip(&earlier[write..]).zip(&earlier[value..]).for_each(|(((cell, &address), &write), &value)| {
                *cell = cells.word(address as usize);
                if write != 0 {
                    cells.write(address as usize, &[value]);
                }
            })
        }
    }
    columns.finish(read, start);
}

/// Works a loop out in columns as if none of its registers changed. Returns whether that is so.
fn stands_still(machine: &Machine, columns: &mut Columns, own: &Loop) -> bool {
    let Some(words) = &own.plain else { return false };
    words.iter().for_each(|&word| columns.words[word] = Column::Uniform(machine.values[word]));
    let stays = |Assignment { register, enable, next }: &Assignment| {
        let enable = columns.column(enable.at);
        enable == Column::Uniform(0)
            || register.range().zip(next.range()).all(|(own, next)| {
                let next = columns.column(next);
                next == Column::Uniform(machine.values[own])
                    || (0..columns.rows)
                        .all(|row| columns.get(enable, row) == 0 || columns.get(next, row) == machine.values[own])
            })
    };
    own.program.assignments.iter().all(stays)
}

fn event_by_event(machine: &mut Machine, columns: &mut Columns, Loop { program, imports, exports, .. }: &Loop) {
    // A word of another unit may be one of its registers, which must come back.
    let (saved, mut varied): (Vec<u64>, Vec<(usize, Column)>) =
        (imports.iter().map(|&word| machine.values[word]).collect(), Vec::new());
    for &word in imports {
        match columns.column(word) {
            Column::Uniform(value) => machine.values[word] = value,
            column => varied.push((word, column)),
        }
    }
    let (start, rows) = (columns.room(exports.len()).0, columns.rows);
    for row in 0..rows {
        varied.iter().for_each(|&(word, column)| machine.values[word] = columns.get(column, row));
        machine.evaluate(program);
        exports
            .iter()
            .enumerate()
            .for_each(|(index, &word)| columns.set(start + index * rows + row, machine.values[word]));
        machine.commit(program);
        machine.event += 1;
    }
    machine.event -= rows as u64;
    exports.iter().enumerate().for_each(|(index, &word)| columns.finish(word, start + index * rows));
    imports.iter().zip(saved).for_each(|(&word, value)| machine.values[word] = value);
}
