//! What is kept of runs so that a verdict can name them.

use twinwatch_circuit::{Node, OutputId};
use twinwatch_lang::{Definition, Signal, SignalId, TermId, Type};

use super::{Job, Search};
use crate::lower::Lowering;
use crate::{Reading, RunWitness};

impl Lowering {
    /// The signals that a formula reads, in the order of their declaration.
    pub(super) fn signals_read(&self, formula: TermId) -> Vec<(SignalId, Type)> {
        crate::probe::signals_read(&self.spec, &[formula])
            .into_iter()
            .map(|signal| (signal, self.spec.signals[signal.0].ty))
            .collect()
    }

    /// Adds the classes of a model to what a witness shows. Returns their names, each with the signals that it sorts.
    pub(super) fn show_classes(&mut self, shown: &mut Vec<(SignalId, Type)>) -> Vec<(String, Vec<String>)> {
        let mut classes = Vec::new();
        for class in std::mem::take(&mut self.classes).into_iter().collect::<indexmap::IndexSet<TermId>>() {
            let sorted: Vec<String> =
                self.signals_read(class).iter().map(|(signal, _)| self.spec.signals[signal.0].name.clone()).collect();
            let (name, ty) = (format!("class_of_{}", sorted.join("_")), self.spec.terms.range(class).smallest_type());
            if !self.spec.terms[class].args.is_empty()
                && self.spec.signals.iter().rev().take(classes.len()).all(|other| other.name != name)
            {
                shown.push((SignalId(self.spec.signals.len()), ty));
                self.spec.signals.push(Signal { name: name.clone(), ty, definition: Definition::Let(class) });
                classes.push((name, sorted));
            }
        }
        classes
    }

    /// Memories for the witness of the open run, and what they hold at `address`.
    pub(super) fn log(&mut self, name: &str, job: &Job, address: Node, depth: u64, write: Node) -> Vec<Node> {
        let mut logged = rustc_hash::FxHashMap::default();
        let mut column = |(index, &word): (usize, &Node)| {
            *logged.entry(word).or_insert_with(|| {
                let subject = ["first", "last"].get(index).unwrap_or(&"value");
                let (memory, old) =
                    self.b.memory(&format!("{name}_{subject}"), self.b.width(word), depth, address, None);
                self.b.write(memory, write, word);
                old
            })
        };
        job.witness.iter().enumerate().map(&mut column).collect()
    }

    /// Such memories for runs by their numbers. `address` is that of the open run, or at a `hit` that of the other.
    pub(super) fn run_log(&mut self, job: &Job, address: Node, depth: u64, write: Node, hit: Node) -> Vec<Node> {
        // Only the host can go on after a verdict, and so need the other run's entry again.
        let write = if self.on_host() { self.b.and_not(write, hit) } else { write };
        self.log("log", job, address, depth, write)
    }

    /// One witness for each variable: the stored runs of the bad tuple, and the open run for the rest.
    pub(super) fn witnesses(
        &mut self,
        job: &Job,
        search: &Search,
        shown: &[(SignalId, Type)],
    ) -> Vec<RunWitness<Node>> {
        let mut witness = |role: usize| {
            let mut candidates =
                search.hits.iter().map(|(hit, stored)| (*hit, stored.get(role).unwrap_or(&job.witness)));
            let mut words = candidates.next().map_or(&job.witness, |(_, words)| words).clone();
            for (hit, other) in candidates {
                words.iter_mut().zip(other).for_each(|(word, &other)| *word = self.b.mux(hit, other, *word));
            }
            let reading = |(&(signal, ty), &at): (&(SignalId, Type), &Node)| Reading {
                name: self.spec.signals[signal.0].name.clone(),
                ty,
                at,
            };
            RunWitness { first: words[0], last: words[1], values: shown.iter().zip(&words[2..]).map(reading).collect() }
        };
        (0..job.variables).map(&mut witness).collect()
    }

    /// An output with what a term was at the first event of the latest run.
    pub(super) fn key_part(&mut self, job: &Job, part: TermId) -> Reading<OutputId> {
        let (value, begins) = (self.current(part), self.b.and(job.cut.step, job.cut.first));
        let (ty, word) = (self.type_of(value), self.packed(value));
        let (register, _) = self.b.register("latest_key", self.b.width(word), 0u32, &[]);
        self.b.drive(register, begins, word);
        Reading { name: self.spec.show(part, &[]), ty, at: self.detail(register, "the key of the latest run") }
    }
}
