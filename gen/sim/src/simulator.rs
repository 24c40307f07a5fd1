//! A running monitor.

use num_bigint::BigUint;
use twinwatch_circuit::{Circuit, ExternId, Flag, Node, OutputId, Role, SectionId, State};

use crate::activity::{Activity, Effort};
use crate::batch::batcher::Batcher;
use crate::host::listing::Row;
use crate::host::queue::QueuePeaks;
use crate::host::running::Running;
use crate::idle::Coaster;
use crate::machine::Machine;
use crate::moment::Moments;
use crate::place::from_words;
use crate::program::Program;
use crate::stimulus::Stimulus;
use crate::store::gauge::Gauge;

/// When coasting has not paid, so many events go in batches before it is tried again.
const SHORTEST_BURST: u64 = 64;
const LONGEST_BURST: u64 = 1 << 14;

/// The three masks, indexed by [`Flag`].
pub type Flags = [u64; 3];

/// The most entries that a table, a pool or an archive has had at once.
#[derive(Clone, Debug)]
pub struct Peak {
    /// The name of the store.
    pub name: String,
    /// The store, unless it is an archive.
    pub state: Option<State>,
    /// The number of entries.
    pub entries: u64,
}

/// A running monitor.
pub struct Simulator<'a> {
    circuit: &'a Circuit,
    program: Program,
    machine: Machine,
    /// The sections that the evaluated event runs.
    awake: Vec<SectionId>,
    batcher: Option<Batcher>,
    coaster: Option<Coaster>,
}

impl<'a> Simulator<'a> {
    /// A monitor that has seen no event.
    pub fn new(circuit: &'a Circuit) -> Self {
        let program = Program::compile(circuit);
        let machine = Machine::new(circuit, &program);
        Self { circuit, machine, program, awake: Vec::new(), batcher: None, coaster: None }
    }

    /// Sets an input for the next events, from words with the least significant first. Surplus bits are ignored.
    #[inline]
    pub fn set_input(&mut self, input: usize, words: &[u64]) {
        self.program.inputs[input].load(&mut self.machine.values, words);
    }

    /// Takes one event.
    pub fn step(&mut self) {
        self.evaluate();
        self.commit();
    }

    /// Takes many events, which is much quicker than one by one.
    pub fn steps(&mut self, events: Stimulus) {
        self.play(events, &[], &mut |_| u64::MAX);
    }

    /// Likewise, and shows them to `look` once they are taken. It is not shown idle events, which only move counters
    /// and change no `watched` output, up to the event whose number it has returned.
    pub fn play(&mut self, mut events: Stimulus, watched: &[OutputId], look: &mut dyn FnMut(&Moments) -> u64) {
        let Simulator { circuit, program, machine, .. } = self;
        let batcher = self.batcher.get_or_insert_with(|| Batcher::new(circuit, program));
        let mut coaster = events.has_repeats().then(|| {
            let coaster = self.coaster.get_or_insert_with(|| Coaster::new(circuit, program, batcher.cost()));
            coaster.watch(circuit, program, watched);
            coaster
        });
        let mut burst = SHORTEST_BURST;
        while events.count() > 0 {
            if let Some(coaster) = &mut coaster {
                let first = machine.event;
                coaster.coast(circuit, program, machine, &mut events, look);
                burst = if machine.event - first > burst { SHORTEST_BURST } else { LONGEST_BURST.min(4 * burst) };
            }
            let mut batches = events.split_off(if coaster.is_some() { burst } else { u64::MAX });
            while batches.count() > 0 {
                let batch = batches.split_off(batcher.most_rows as u64);
                batcher.run(machine, program, &batch);
                let taken = machine.event..machine.event + batch.count();
                machine.event = taken.end;
                let columns = Some(&batcher.columns);
                look(&Moments { program, columns, last: &machine.values, events: taken, skipped: 0 });
            }
        }
    }

    /// How many events it has taken.
    pub fn events(&self) -> u64 {
        self.machine.event
    }

    /// The peaks of a section's stores. With the event that has `decided` its property, later ones do not count.
    pub fn peaks(&self, section: SectionId, decided: Option<u64>) -> Vec<Peak> {
        let peak = |name: &str, state: Option<State>, gauge: &Gauge| Peak {
            name: name.to_owned(),
            state,
            entries: gauge.peak_until(decided.unwrap_or(u64::MAX)),
        };
        let own = self.circuit.all_state().filter(|&state| self.circuit.label(state).1 == section);
        let mut peaks: Vec<Peak> = own
            .filter_map(|state| Some(peak(self.circuit.label(state).0, Some(state), self.machine.gauge(state)?)))
            .collect();
        let externs = self.circuit.externs.iter().zip(&self.machine.externs);
        let archives = externs.filter_map(|(external, running)| match running {
            Running::Archive(archive) if external.section == section => {
                Some(peak(&external.name, None, &archive.gauge))
            }
            _ => None,
        });
        // They all stand for one pool, with the same runs.
        peaks.extend(archives.max_by_key(|peak| peak.entries));
        peaks
    }

    /// Likewise for a growing queue.
    pub fn queue_peaks(&self, queue: ExternId, decided: Option<u64>) -> Option<QueuePeaks> {
        let Running::Queue(queue, _) = &self.machine.externs[queue.0] else { return None };
        Some(queue.peaks(decided.unwrap_or(u64::MAX)))
    }

    /// What a listing or a growing queue holds now.
    pub fn rows(&self, listed: ExternId) -> Vec<Row> {
        if let Running::Queue(queue, _) = &self.machine.externs[listed.0] {
            return queue.rows();
        }
        let Some((&over, fields)) = self.circuit[listed].keeps.split_first() else { return Vec::new() };
        let entries: Vec<(Option<BigUint>, u64)> = match over {
            State::Table(table) => self.machine.tables[table.0]
                .entries()
                .into_iter()
                .map(|(key, slot)| (Some(from_words(&key)), slot))
                .collect(),
            State::Pool(pool) => self.machine.pools[pool.0].in_use().into_iter().map(|slot| (None, slot)).collect(),
            State::Register(_) | State::Memory(_) => Vec::new(),
        };
        let row = |(key, slot)| Row {
            key,
            values: fields.iter().map(|&field| self.machine.cell(self.circuit, field, slot)).collect(),
        };
        entries.into_iter().map(row).collect()
    }

    /// Works out what the inputs would do as the next event, and changes nothing unless there is an archive.
    pub fn evaluate(&mut self) {
        self.awake.clear();
        for (index, section) in self.program.sections.iter().enumerate() {
            if self.machine.is_awake(section) {
                self.machine.evaluate(section);
                self.awake.push(SectionId(index));
            }
        }
    }

    /// Takes the event that was evaluated last.
    pub fn commit(&mut self) {
        // The shared section goes last, since the others read its registers.
        for section in self.awake.iter().rev() {
            self.machine.commit(&self.program.sections[section.0]);
        }
        self.machine.event += 1;
    }

    /// The flags as they would be after the event that was evaluated last.
    pub fn next_flags(&self) -> Flags {
        self.masks(|register| {
            let definition = &self.circuit[register];
            let value = |node| self.machine.values[self.program.place(node).at];
            let taken = self.awake.contains(&definition.section) && value(definition.enable) != 0;
            if taken { value(definition.next) } else { self.machine.values[self.program.registers[register.0].at] }
        })
    }

    /// What the event that was evaluated last does to the stores. Ask before it is committed.
    pub fn activity(&self) -> Activity {
        let mut activity = Activity::default();
        for section in &self.awake {
            self.machine.observe(&self.program.sections[section.0], &mut activity);
        }
        activity
    }

    /// Tells the monitor that events were missed.
    pub fn lost(&mut self) {
        self.machine.interrupt(&self.program.on_loss);
        self.circuit.emptied_on_loss().for_each(|table| self.machine.tables[table.0].clear());
    }

    /// Tells the monitor that the unknown values in the rest of this capture are not those of a power-up.
    pub fn powered_up(&mut self) {
        self.machine.interrupt(&self.program.on_power_up);
    }

    /// Tells the monitor that another capture begins.
    pub fn restart(&mut self) {
        self.machine.interrupt(&self.program.on_restart);
        self.circuit
            .tables
            .iter()
            .enumerate()
            .filter(|(_, table)| table.restarts)
            .for_each(|(table, _)| self.machine.tables[table].clear());
        for running in &mut self.machine.externs {
            if let Running::Queue(queue, _) = running {
                queue.clear();
            }
        }
    }

    /// How much work the stores have taken so far.
    pub fn effort(&self) -> Effort {
        self.machine.effort()
    }

    /// The flags.
    pub fn flags(&self) -> Flags {
        self.masks(|register| self.machine.values[self.program.registers[register.0].at])
    }

    fn masks(&self, bit: impl Fn(twinwatch_circuit::RegisterId) -> u64) -> Flags {
        let mut flags = [0; Flag::ALL.len()];
        for output in &self.circuit.outputs {
            if let Role::Flag(flag, property) = output.role {
                flags[flag as usize] |= bit(output.register) << property;
            }
        }
        flags
    }

    /// The value that a node with no axes had at the event that was evaluated last.
    pub fn value(&self, node: Node) -> &[u64] {
        &self.machine.values[self.program.place(node).range()]
    }

    /// The value of an output.
    pub fn output(&self, output: OutputId) -> BigUint {
        from_words(&self.machine.values[self.program.outputs[output.0].range()])
    }
}
