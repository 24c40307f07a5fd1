//! Taking rows that repeat: event by event while something happens, and at a stroke while only counters move.

use twinwatch_circuit::{Circuit, OutputId};

use super::forecast::Forecaster;
use crate::machine::Machine;
use crate::moment::Moments;
use crate::program::Program;
use crate::sparse::{STEP_COST, Sparse};
use crate::stimulus::Stimulus;

/// Costs, in operators of a program that runs whole: of an event besides its steps, and of a node in a forecast.
const EVENT_COST: u64 = 10;
const NODE_COST: u64 = 6;
/// It may spend so much more than batches would, besides twice the whole program. It saves up no more than that either.
const CREDIT: u64 = 2000;
/// A forecast is made only for this many events.
const WORTH_A_FORECAST: u64 = 4;
/// With this many to gain, one is made at every eighth event whatever has changed.
const WORTH_ANY_FORECAST: u64 = 128;

/// What is known of a word of a register.
#[derive(Clone, Copy, Default)]
struct Habit {
    /// What it gained when it last changed, and the last gain that it had twice in a row.
    latest: u64,
    usual: u64,
    /// Its bits, if it is wide enough to count and is all of its register.
    mask: u64,
    /// Whether an event that changes it is never followed by skipped ones.
    is_watched: bool,
}

pub struct Coaster {
    sparse: Sparse,
    forecaster: Forecaster,
    /// For each word of the machine.
    habits: Vec<Habit>,
    /// What an event costs in a batch.
    batch_cost: u64,
}

impl Coaster {
    pub fn new(circuit: &Circuit, program: &Program, batch_cost: u64) -> Coaster {
        let mut habits = vec![Habit::default(); program.initial.len()];
        for place in program.registers.iter().filter(|place| place.words() == 1 && place.width > 1) {
            habits[place.at].mask = place.mask();
        }
        let sparse = Sparse::new(&program.sections);
        Coaster { sparse, forecaster: Forecaster::new(circuit, program), habits, batch_cost }
    }

    /// Watches these outputs, and the flags that put a section to sleep.
    pub fn watch(&mut self, circuit: &Circuit, program: &Program, watched: &[OutputId]) {
        self.habits.iter_mut().for_each(|habit| habit.is_watched = false);
        for &output in circuit.sections.iter().flat_map(|section| &section.settled_by).chain(watched) {
            program.outputs[output.0].range().for_each(|word| self.habits[word].is_watched = true);
        }
    }

    /// Whether the evaluated event changes something watched, and whether it only moves counters as they have before.
    fn study_changes(&mut self, values: &[u64]) -> (bool, bool) {
        let mut is_watched = false;
        let mut is_usual = true;
        for (word, next) in self.sparse.changes() {
            let habit = &mut self.habits[word];
            let gain = next.wrapping_sub(values[word]) & habit.mask;
            if std::mem::replace(&mut habit.latest, gain) == gain {
                habit.usual = gain;
            }
            is_watched |= habit.is_watched;
            is_usual &= gain != 0 && gain == habit.usual;
        }
        (is_watched, is_usual)
    }

    /// Takes events from the front of `stimulus`, for as long as that is cheaper than in batches.
    pub fn coast(
        &mut self,
        circuit: &Circuit,
        program: &Program,
        machine: &mut Machine,
        stimulus: &mut Stimulus,
        look: &mut dyn FnMut(&Moments) -> u64,
    ) {
        self.sparse.forget();
        // The first event that must not be skipped.
        let mut due: u64 = 0;
        let most_credit = CREDIT + 2 * STEP_COST * self.sparse.step_count();
        let mut credit = most_credit;
        let mut stepped: u64 = 0;
        for (row, mut left) in stimulus.rows() {
            for (word, values) in program.inputs.iter().flat_map(|input| input.range()).zip(stimulus.columns) {
                self.sparse.import(&mut machine.values, word, values[row]);
            }
            while left > 0 {
                let event = machine.event;
                self.sparse.evaluate(machine, &program.sections);
                let (is_watched, is_usual) = self.study_changes(&machine.values);
                // The last event of all is never skipped, so that gauges see it.
                let most = left.min(due.saturating_sub(event)).min(stimulus.count() - 1);
                let is_promising =
                    is_usual && most >= WORTH_A_FORECAST || most >= WORTH_ANY_FORECAST && stepped % 8 == 1;
                let count = match is_promising && !is_watched {
                    true => self.forecaster.idle_events(circuit, program, machine, &self.sparse, most).max(1),
                    false => 1,
                };
                self.sparse.commit(machine, &program.sections);
                let skipped = count - 1;
                let events = event..event + 1;
                due = look(&Moments { program, columns: None, last: &machine.values, events, skipped });
                if skipped > 0 {
                    self.forecaster.advance(machine, skipped);
                    self.sparse.notice_moves();
                }
                left -= count;
                stimulus.split_off(count);
                stepped += 1;

                let steps = std::mem::take(&mut self.sparse.taken);
                let cost = EVENT_COST + STEP_COST * steps + NODE_COST * std::mem::take(&mut self.forecaster.visited);
                let Some(rest) = credit.saturating_add(count.saturating_mul(self.batch_cost)).checked_sub(cost) else {
                    return;
                };
                credit = rest.min(most_credit);
            }
        }
    }
}
