//! A running monitor.

use num_bigint::BigUint;
use twinwatch_circuit::{Circuit, ExternId, Flag, Node, Op, OutputId, Role, SectionId, State};

use crate::activity::{Activity, Effort};
use crate::batch::batcher::Batcher;
use crate::batch::columns::Columns;
use crate::host::listing::Row;
use crate::host::queue::QueuePeaks;
use crate::host::running::Running;
use crate::idle::Forecast;
use crate::machine::Machine;
use crate::moment::Moment;
use crate::place::from_words;
use crate::program::Program;
use crate::store::gauge::Gauge;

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
}

impl<'a> Simulator<'a> {
    /// A monitor that has seen no event.
    pub fn new(circuit: &'a Circuit) -> Self {
        let program = Program::compile(circuit);
        Self { circuit, machine: Machine::new(circuit, &program), program, awake: Vec::new(), batcher: None }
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

    /// Takes `count` events, which is much quicker than one by one. `columns` has the values of each word of each input
    /// in turn, with no bit above the input's width.
    pub fn steps(&mut self, count: usize, columns: &[&[u64]]) {
        self.record(count, columns, &[]);
    }

    /// Likewise, and returns what `outputs` were driven with at each event: a column for each of their words in turn.
    pub fn record(&mut self, count: usize, columns: &[&[u64]], outputs: &[OutputId]) -> Vec<Vec<u64>> {
        let words: Vec<usize> = outputs
            .iter()
            .flat_map(|&output| self.program.place(self.circuit[self.circuit[output].register].next).range())
            .collect();
        let mut recorded = vec![Vec::with_capacity(count); words.len()];
        self.in_batches(count, columns, |columns, _, _, _| {
            for (&word, values) in words.iter().zip(&mut recorded) {
                let column = columns.column(word);
                values.extend((0..columns.rows).map(|row| columns.get(column, row)));
            }
        });
        recorded
    }

    /// Takes events as [`Self::steps`] does. After each at which one of `flags` is set, `on_set` gets that flag's index
    /// and the outputs. The flags must not feed back on themselves.
    pub fn watch(
        &mut self,
        count: usize,
        columns: &[&[u64]],
        flags: &[OutputId],
        mut on_set: impl FnMut(usize, &Moment),
    ) {
        self.in_batches(count, columns, |columns, circuit, program, machine| {
            let columns = &*columns;
            let at = |row| Moment {
                circuit,
                program,
                columns,
                last: &machine.values,
                row,
                event: machine.event + row as u64,
            };
            for (index, &flag) in flags.iter().enumerate().filter(|&(_, &flag)| at(0).is_ever_set(flag)) {
                (0..columns.rows)
                    .map(at)
                    .filter(|moment| moment.is_set(flag))
                    .for_each(|moment| on_set(index, &moment));
            }
        });
    }

    /// Takes events, and lets `look` see the columns of each batch.
    fn in_batches(
        &mut self,
        count: usize,
        columns: &[&[u64]],
        mut look: impl FnMut(&mut Columns, &Circuit, &Program, &Machine),
    ) {
        let batcher = self.batcher.get_or_insert_with(|| Batcher::new(self.circuit, &self.program));
        for start in (0..count).step_by(batcher.most_rows) {
            let rows = start..count.min(start + batcher.most_rows);
            batcher.columns.begin(rows.len());
            for (word, values) in self.program.inputs.iter().flat_map(|input| input.range()).zip(columns) {
                let (start, _, room) = batcher.columns.room(1);
                room.copy_from_slice(&values[rows.clone()]);
                batcher.columns.finish(word, start);
            }
            batcher.run(&mut self.machine, &self.program);
            look(&mut batcher.columns, self.circuit, &self.program, &self.machine);
            self.machine.event += rows.len() as u64;
        }
    }

    /// Sets all inputs from one row of such columns.
    pub fn set_inputs(&mut self, columns: &[&[u64]], row: usize) {
        let words = self.program.inputs.iter().flat_map(|input| input.range());
        words.zip(columns).for_each(|(word, values)| self.machine.values[word] = values[row]);
    }

    /// Takes up to `most` events with the words of `row` as their inputs, as far as they only move counters and change
    /// no `watched` output. Returns how many it has taken.
    pub(crate) fn skip(&mut self, row: &[u64], most: u64, watched: &[OutputId]) -> u64 {
        let words = self.program.inputs.iter().flat_map(|input| input.range());
        words.zip(row).for_each(|(word, &value)| self.machine.values[word] = value);
        self.evaluate_without_archives();
        let forecast = Forecast::new(self.circuit, &self.program, &self.machine, &self.awake);
        if watched.iter().any(|&output| forecast.slope(self.circuit[output].register) != 0) {
            return 0;
        }
        let count = forecast.lasts().min(most);
        for (place, slope) in forecast.counters() {
            let value = &mut self.machine.values[place.at];
            *value = value.wrapping_add(slope.wrapping_mul(count)) & place.mask();
        }
        self.machine.event += count;
        count
    }

    /// Works out the next event as if no archive had a run to follow, since an archive cannot take a step back.
    fn evaluate_without_archives(&mut self) {
        let mut archives = Vec::new();
        for node in self.circuit.all_nodes() {
            if let Op::Extern(id) = self.circuit[node].op
                && let running @ Running::Archive(_) = &mut self.machine.externs[id.0]
            {
                archives.push((id, std::mem::replace(running, Running::Stateless)));
                self.machine.values[self.program.place(node).range()].fill(0);
            }
        }
        self.evaluate();
        archives.into_iter().for_each(|(id, archive)| self.machine.externs[id.0] = archive);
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
        for (external, running) in self.circuit.externs.iter().zip(&self.machine.externs) {
            if let Running::Archive(archive) = running
                && external.section == section
            {
                peaks.push(peak(&external.name, None, &archive.gauge));
            }
        }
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
            if section.settled_by.iter().all(|place| self.machine.values[place.at] == 0) {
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
        from_words(&self.machine.values[self.program.registers[self.circuit[output].register.0].range()])
    }
}
