//! The ways in which one unit takes a batch.

use super::columns::{Column, Columns, Loan};
use crate::host::running::Running;
use crate::instruction::{ANSWER_WORDS, Assignment, Call, Lookup, Read, SectionProgram, TableUpdate, Write};
use crate::machine::Machine;
use crate::place::Place;
use crate::sparse::{STEP_COST, Sparse};
use crate::store::table::Probe;

/// After a batch in which sparse evaluation has not paid, so many go without it.
const REST: u8 = 32;

/// A unit that feeds back on itself, or that has no quicker way.
pub struct Loop {
    pub program: SectionProgram,
    /// The words that it reads of other units, and those that they read of it.
    pub imports: Vec<usize>,
    pub exports: Vec<usize>,
    /// The words of its registers, if it has nothing else but operators of one word. Then it may be tried in columns
    /// with no register changing.
    pub plain: Option<Vec<usize>>,
    /// How many more batches go event by event before that is tried again.
    pub moving_batches: u8,
    /// If it is large enough to gain by that.
    pub sparse: Option<Sparse>,
    /// How many more batches go without it.
    pub dense_batches: u8,
}

pub fn scan(
    machine: &mut Machine,
    columns: &mut Columns,
    &Assignment { register, enable, next }: &Assignment,
    counts: bool,
) {
    let mut value = machine.values[register.at];
    let rows = columns.rows;
    if columns.column(enable.at) == Column::Uniform(0) || !counts && columns.column(next.at) == Column::Uniform(value) {
        columns.words[register.at] = Column::Uniform(value);
        return;
    }
    let enable = (columns.column(enable.at) != Column::Uniform(1)).then(|| columns.spelled(enable.at));
    let next = (!counts).then(|| columns.spelled(next.at));
    let (start, earlier, room) = columns.room(1);
    let [enables, nexts] = [enable, next].map(|start| start.map(|start| &earlier[start..start + rows]));
    let mask = register.mask();
    match (enables, nexts) {
        (Some(enables), Some(nexts)) => {
            for ((cell, &enable), &next) in room.iter_mut().zip(enables).zip(nexts) {
                (*cell, value) = (value, if enable == 0 { value } else { next });
            }
        }
        (Some(enables), None) => {
            for (cell, &enable) in room.iter_mut().zip(enables) {
                (*cell, value) = (value & mask, value.wrapping_add(enable));
            }
        }
        (None, Some(nexts)) => {
            room[0] = std::mem::replace(&mut value, nexts[rows - 1]);
            room[1..].copy_from_slice(&nexts[..rows - 1]);
        }
        (None, None) => room.iter_mut().for_each(|cell| (*cell, value) = (value & mask, value.wrapping_add(1))),
    }
    machine.values[register.at] = value & mask;
    columns.finish(register.at, start);
}

/// Runs a direct table that has one port and only grows, which is the commonest store. Returns whether it is one.
fn look_up_directly(machine: &mut Machine, columns: &mut Columns, update: &TableUpdate, lookups: &[Lookup]) -> bool {
    let ([lookup], Some((_, insert)), None) = (lookups, &update.insert, &update.remove) else { return false };
    if columns.column(update.clear.at) != Column::Uniform(0) {
        return false;
    }
    let rows = columns.rows;
    let keys = columns.spelled(lookup.key.at);
    if machine.tables[update.table.0].has_directly(columns.values(keys)) {
        columns.words[lookup.answers] = columns.column(lookup.enable.at);
        return true;
    }
    let operands = [lookup.key, lookup.enable, *insert].map(|place| columns.spelled(place.at));
    let (start, earlier, found) = columns.room(1);
    let operands = operands.map(|start| &earlier[start..start + rows]);
    let is_direct = machine.tables[update.table.0].find_and_insert(operands, found, machine.event);
    if is_direct {
        columns.finish(lookup.answers, start);
    }
    is_direct
}

pub fn look_up(machine: &mut Machine, columns: &mut Columns, update: &TableUpdate, lookups: &[Lookup]) {
    if look_up_directly(machine, columns, update, lookups) {
        return;
    }
    let rows = columns.rows;
    let operands = |lookup: &Lookup| {
        let placement: Vec<usize> = lookup.placement.iter().map(|place| columns.spelled(place.at)).collect();
        (columns.spelled(lookup.enable.at), columns.spelled(lookup.key.at), placement)
    };
    let ports: Vec<(usize, usize, Vec<usize>)> = lookups.iter().map(operands).collect();
    let mut change = |change: &Option<(Lookup, Place)>| {
        let (own, enable) = change.as_ref()?;
        Some((lookups.iter().position(|lookup| lookup.answers == own.answers)?, columns.spelled(enable.at)))
    };
    let insert = change(&update.insert);
    let remove = change(&update.remove);
    let clear = columns.spelled(update.clear.at);
    let table = &mut machine.tables[update.table.0];
    let (start, earlier, room) = columns.room(ANSWER_WORDS * ports.len());
    for row in 0..rows {
        let cell = |port: usize, word: usize| (port * ANSWER_WORDS + word) * rows + row;
        for (port, (enable, key, placement)) in ports.iter().enumerate() {
            let answers = if earlier[enable + row] != 0 {
                table.look_up(&[earlier[key + row]], |index| earlier[placement[index] + row])
            } else {
                Probe::answers(None)
            };
            (0..ANSWER_WORDS).for_each(|word| room[cell(port, word)] = answers[word]);
        }
        let changed = |change: Option<(usize, usize)>| {
            let (port, _) = change.filter(|&(_, enable)| earlier[enable + row] != 0)?;
            Some((earlier[ports[port].1 + row], std::array::from_fn(|word| room[cell(port, word)])))
        };
        if let Some((key, answers)) = changed(insert) {
            table.insert(&[key], answers, machine.event + row as u64);
        }
        if let Some((key, answers)) = changed(remove) {
            table.remove(&[key], answers);
        }
        if earlier[clear + row] != 0 {
            table.clear();
        }
    }
    let words = lookups.iter().flat_map(|lookup| lookup.answers..lookup.answers + ANSWER_WORDS);
    words.enumerate().for_each(|(index, word)| columns.finish(word, start + index * rows));
}

pub fn remember(machine: &mut Machine, columns: &mut Columns, write: &Write, reads: &[Read]) {
    let cells = machine.memories[write.memory.0].only();
    if columns.column(write.write.at) == Column::Uniform(0) {
        let reads = reads.iter().map(|read| (read.result.at, read.address.at)).collect();
        return columns.loans.push(Loan { memory: write.memory, cells: std::mem::take(cells), reads });
    }
    let rows = columns.rows;
    let addresses: Vec<usize> = reads.iter().map(|read| columns.spelled(read.address.at)).collect();
    let port = [write.write, write.address, write.value].map(|place| columns.spelled(place.at));
    let (start, earlier, room) = columns.room(reads.len());
    let [enables, targets, values] = port.map(|start| &earlier[start..start + rows]);
    for row in 0..rows {
        let written = (enables[row] != 0).then_some(targets[row]);
        for (index, (read, start)) in reads.iter().zip(&addresses).enumerate() {
            let address = earlier[start + row];
            let is_bypassed = read.through.is_some() && written == Some(address);
            room[index * rows + row] = if is_bypassed { values[row] } else { cells.word(address as usize) };
        }
        if let Some(target) = written {
            cells.write(target as usize, &[values[row]]);
        }
    }
    reads.iter().enumerate().for_each(|(index, read)| columns.finish(read.result.at, start + index * rows));
}

/// Works a loop out in columns as if none of its registers changed. Returns whether that is so.
pub fn stands_still(machine: &Machine, columns: &mut Columns, own: &Loop) -> bool {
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

pub fn event_by_event(machine: &mut Machine, columns: &mut Columns, own: &mut Loop) {
    let Loop { program, imports, exports, sparse, dense_batches, .. } = own;
    let (imports, exports) = (&*imports, &*exports);
    *dense_batches = dense_batches.saturating_sub(1);
    let mut sparse = sparse.as_mut().filter(|_| *dense_batches == 0);
    sparse.iter_mut().for_each(|sparse| sparse.forget());
    // A word of another unit may be one of its registers, which must come back.
    let saved: Vec<u64> = imports.iter().map(|&word| machine.values[word]).collect();
    let mut varied: Vec<(usize, Column)> = Vec::new();
    for &word in imports {
        match columns.column(word) {
            Column::Uniform(value) => machine.values[word] = value,
            column => varied.push((word, column)),
        }
    }
    let start = columns.room(exports.len()).0;
    let rows = columns.rows;
    let programs = std::slice::from_ref(&*program);
    for row in 0..rows {
        let values = varied.iter().map(|&(word, column)| (word, columns.get(column, row)));
        if let Some(sparse) = &mut sparse {
            values.for_each(|(word, value)| sparse.import(&mut machine.values, word, value));
            sparse.evaluate(machine, programs);
        } else {
            values.for_each(|(word, value)| machine.values[word] = value);
            machine.evaluate(program);
        }
        exports
            .iter()
            .enumerate()
            .for_each(|(index, &word)| columns.set(start + index * rows + row, machine.values[word]));
        if let Some(sparse) = &mut sparse {
            sparse.commit(machine, programs);
        } else {
            machine.commit(program);
            machine.event += 1;
        }
    }
    if let Some(sparse) = sparse {
        let whole = sparse.step_count();
        if STEP_COST * std::mem::take(&mut sparse.taken).saturating_sub(whole) > whole * rows as u64 {
            *dense_batches = REST;
        }
    }
    machine.event -= rows as u64;
    exports.iter().enumerate().for_each(|(index, &word)| columns.finish(word, start + index * rows));
    imports.iter().zip(saved).for_each(|(&word, value)| machine.values[word] = value);
}

/// Runs a growing queue whose pop does not depend on what is read of it.
pub fn enqueue(machine: &mut Machine, columns: &mut Columns, call: &Call, pop: Place) {
    let Running::Queue(queue, operands) = &mut machine.externs[call.external.0] else { return };
    let rows = columns.rows;
    let starts: Vec<usize> = call.operands.iter().map(|operand| columns.spelled(operand.at)).collect();
    let pops = columns.spelled(pop.at);
    let (start, earlier, room) = columns.room(call.results.len());
    if queue.key_words() == 1 {
        queue.prefetch([2, 3].map(|operand| &earlier[starts[operand]..][..rows]));
    }
    let mut results = vec![0; call.results.len()];
    operands.resize(starts.len(), 0);
    for (row, event) in (0..rows).zip(machine.event..) {
        operands.iter_mut().zip(&starts).for_each(|(operand, start)| *operand = earlier[start + row]);
        queue.read(event, operands, &mut results);
        queue.commit(event, operands, earlier[pops + row] != 0);
        results.iter().enumerate().for_each(|(index, &result)| room[index * rows + row] = result);
    }
    call.results.clone().enumerate().for_each(|(index, word)| columns.finish(word, start + index * rows));
}
