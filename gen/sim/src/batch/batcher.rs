//! Taking many events at once: each unit in turn takes them all.

use twinwatch_circuit::Circuit;

use super::columns::{Column, Columns, is_uniform};
use super::kernel::{enqueue, event_by_event, look_up, remember, scan, stands_still};
use super::units::{Unit, Work, units};
use crate::machine::Machine;
use crate::program::Program;
use crate::stimulus::Stimulus;
use crate::store::gauge::MOST_ROWS;

const MOST_CELLS: usize = 1 << 22;
/// So many words of the machine cost as much in columns as one operator in a loop. Most are never asked for.
const CELLS_PER_OPERATOR: usize = 32;
/// A loop whose registers have changed is not tried in columns for this many rounds.
const PATIENCE: u8 = 8;

pub struct Batcher {
    units: Vec<Unit>,
    pub columns: Columns,
    pub most_rows: usize,
}

impl Batcher {
    pub fn new(circuit: &Circuit, program: &Program) -> Batcher {
        let (units, columns) = units(circuit, program);
        Batcher { units, columns, most_rows: (MOST_CELLS / program.initial.len().max(1)).clamp(8, MOST_ROWS) }
    }

    /// About what an event costs, in operators of a loop.
    pub fn cost(&self) -> u64 {
        (self.units.iter().map(|unit| unit.work.cost()).sum::<usize>() + self.columns.words.len() / CELLS_PER_OPERATOR)
            as u64
    }

    /// Takes up to `most_rows` events, but for counting them.
    pub fn run(&mut self, machine: &mut Machine, program: &Program, events: &Stimulus) {
        self.columns.begin(events.count() as usize);
        for (column, word) in program.inputs.iter().flat_map(|input| input.range()).enumerate() {
            self.columns.words[word] = match events.values(column) {
                values if is_uniform(values) => Column::Uniform(values[0]),
                _ => {
                    let (start, _, room) = self.columns.room(1);
                    events.spell(column, room);
                    Column::Varied(start)
                }
            };
        }
        let awake: Vec<bool> = program.sections.iter().map(|section| machine.is_awake(section)).collect();
        for Unit { work, .. } in self.units.iter_mut().filter(|unit| awake[unit.section.0]) {
            match work {
                Work::Delay(own) => scan(machine, &mut self.columns, own, false),
                Work::Counter(own) => scan(machine, &mut self.columns, own, true),
                Work::Table(update, lookups) => look_up(machine, &mut self.columns, update, lookups),
                Work::Memory(write, reads) => remember(machine, &mut self.columns, write, reads),
                Work::Queue(call, pop) => enqueue(machine, &mut self.columns, call, *pop),
                Work::Loop(own, _) if own.moving_batches == 0 && stands_still(machine, &mut self.columns, own) => {}
                Work::Loop(own, memo) => {
                    own.moving_batches = own.moving_batches.checked_sub(1).unwrap_or(PATIENCE);
                    match memo {
                        Some(memo) => memo.run(machine, &mut self.columns, own),
                        None => event_by_event(machine, &mut self.columns, own),
                    }
                }
            }
        }
        self.columns.loans.drain(..).for_each(|loan| *machine.memories[loan.memory.0].only() = loan.cells);
    }
}
