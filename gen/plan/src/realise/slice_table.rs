//! Slices in a table, where an event reaches one of them at most.

use twinwatch_circuit::{Node, bits_for};

use super::Stepper;
use super::pool::{Instances, Shape, Word};
use super::slices::{Leaving, Renewed};
use crate::automaton::{Slices, Table};
use crate::lower::Value;
use crate::table::{Access, Column, DEFAULT_KEYS, Entry};

/// The slice that this event reaches.
pub struct Lookup {
    shape: Shape,
    entry: Entry,
    /// The column of each word that needs one.
    columns: Vec<(usize, Column)>,
    /// Whether to store the value if it is new, and in which states it then differs from the default.
    insert: Node,
    differences: Vec<Node>,
    /// The stored slice had an active instance.
    was_inhabited: Node,
    slice: Leaving,
    forgets: Node,
}

impl Lookup {
    pub fn slots(&self) -> u64 {
        self.entry.slot.map_or(1, |(_, slots)| slots)
    }
}

impl Stepper<'_> {
    /// Returns the lookup, whether its value is not in the table, and whether a probe is unknown.
    pub(super) fn leave_slice_table(
        &mut self,
        slices: &Slices,
        table: &Table,
        default: &Instances,
    ) -> (Lookup, Node, Node) {
        let (shape, probes): (Shape, Vec<(Value, Node, Node)>) =
            (self.slice_shape(slices), self.all_probed(&table.probes));
        let (nothing, ends) =
            (self.l.constant(&0.into(), self.type_of(slices.key)), self.l.lower(self.frame, table.clear));
        let (b, step) = (&mut self.l.b, self.clock.step);
        let first = probes.first().map_or(nothing, |probe| probe.0);
        let key = probes
            .iter()
            .fold(first, |key, &(value, matters, _)| Value { bits: b.mux(matters, value.bits, key.bits), ..key });
        let (exists, unknown_end) = (b.some(probes.iter().map(|probe| probe.1)), b.not(ends.known));
        let blind = b.some(probes.iter().map(|probe| probe.2).chain([unknown_end]));

        // An unknown probe may have changed any slice, so all are given up, unless nothing ever changes one.
        let ends = self.l.possibly(ends);
        let forgets = if table.is_a_set { ends } else { self.l.b.or(ends, blind) };
        let (look, clear) = (self.l.b.and(step, exists), self.l.b.mux(step, forgets, self.frame.view.reset));
        // A new value gets a slot if it would part from the default. A rehearsal, which sends nothing on, tells that.
        let never = self.l.b.bit(false);
        let [own, generic] = [Some(key), None].map(|key| {
            let slice = self.leave_slice(default, key, never, None);
            self.enter_slice(slices, &shape.states, &slice)
        });
        let differences = self.differences(&own, &generic);
        let differs = self.l.b.some(differences.iter().copied());
        let insert = self.l.b.and(look, differs);
        let access = Access { look, insert, key: vec![key.bits], digest: None, clear, restarts: true };
        let entry = self.l.table(&format!("{}values", self.name), self.layout.capacity.unwrap_or(DEFAULT_KEYS), access);

        let (mut words, mut columns) = (self.encoded(&shape, default, key.bits), Vec::new());
        for (position, &word) in shape.words.iter().enumerate().skip(1) {
            let (name, width) = self.declared(word);
            let (column, old) = self.l.column(entry, &name, width);
            let is_implied = table.is_a_set && matches!(word, Word::Active(_));
            words[position] = match is_implied {
                true => entry.found,
                false if default.iter().all(|(_, instance)| self.l.b.is_zero(instance.active)) && width > 1 => old,
                false => self.l.b.mux(entry.found, old, words[position]),
            };
            columns.extend((!is_implied).then_some((position, column)));
        }
        let instances = self.decoded(&shape, &words);
        let inhabited = self.is_inhabited(&instances);
        let (was_inhabited, slice) =
            (self.l.b.and(entry.found, inhabited), self.leave_slice(&instances, Some(key), exists, None));
        (
            Lookup { shape, entry, columns, insert, differences, was_inhabited, slice, forgets },
            self.l.b.and_not(exists, entry.found),
            blind,
        )
    }

    pub(super) fn enter_slice_table(&mut self, slices: &Slices, lookup: Lookup) -> Renewed {
        let Lookup { shape, entry, columns, insert, differences, was_inhabited, slice, forgets } = lookup;
        let instances = self.enter_slice(slices, &shape.states, &slice);
        let (inhabited, words) = (self.is_inhabited(&instances), self.encoded(&shape, &instances, entry.found));
        let (stored, not_placed) = (self.l.b.or(entry.found, insert), self.l.b.or(entry.found, entry.refused));
        let placed = self.l.b.and_not(insert, not_placed);
        let write = self.l.b.and_not(stored, entry.refused);
        columns.into_iter().for_each(|(position, column)| self.l.write_column(column, write, words[position]));
        self.step.overflow = self.l.b.or(self.step.overflow, entry.refused);
        let (gained, width) = (self.l.b.and(write, inhabited), bits_for(entry.slot.map_or(1, |(_, slots)| slots)));
        let [_, count] = self.tally("inhabited", width, |this, count| {
            let count = this.adjusted(count, &[gained], &[was_inhabited]);
            this.l.b.zero_if(forgets, count)
        });
        let none = self.l.b.equals(count, 0u32);
        Renewed {
            lost: vec![(entry.refused, differences)],
            placed: vec![placed],
            freed: self.l.b.bit(false),
            alive: self.l.b.not(none),
            forgets,
        }
    }
}
