//! Watching for the clashes that share a table: what is kept with each key, and when a new event clashes with it.

use indexmap::IndexMap;
use twinwatch_circuit::Node;
use twinwatch_lang::{Op, TermId};

use super::clash::{Clash, Test};
use crate::lower::{Lowering, Value};
use crate::table::{Column, Entry};

/// A clash, and what the current event has to do with it.
pub struct Watch<'a> {
    clash: &'a Clash,
    /// The events at which it applies.
    when: Node,
    /// This event must be remembered for it.
    pub store: Node,
    /// This event must be compared with those remembered.
    pub check: Node,
    /// One of those is called for, but needs an unknown value.
    pub unsure: Node,
}

/// What is remembered of one old event: columns that are all written together.
struct Record {
    name: String,
    entry: Entry,
    /// For each word of the current event, its column and the old word there. Parts of the key need none.
    words: IndexMap<Node, (Option<Column>, Node)>,
}

/// The outcome of comparing an event with what a table remembers.
#[derive(Default)]
pub struct Shelf {
    /// For each record: whether the event clashes with it, and its witness.
    pub hits: Vec<(Node, Vec<Node>)>,
    /// For each record: whether it is written.
    pub writes: Vec<Node>,
}

impl Clash {
    /// The terms of the old event that the test reads, and those of the new one.
    fn tested(&self, lowering: &Lowering) -> (Vec<TermId>, Vec<TermId>) {
        match &self.test {
            Test::Always => (Vec::new(), Vec::new()),
            Test::Differs { pairs, .. } => pairs.iter().copied().unzip(),
            Test::Beyond { old, holds, .. } => {
                let terms = &lowering.spec.terms;
                let new = terms
                    .under(*holds)
                    .into_iter()
                    .filter(|&term| matches!(terms[term].op, Op::Of(crate::rewrite::OPEN, _)));
                (vec![*old], new.collect())
            }
        }
    }

    /// What is kept with each key, in words.
    pub fn kept(&self, lowering: &Lowering) -> Option<String> {
        let shown: Vec<String> =
            self.tested(lowering).0.iter().map(|&term| format!("`{}`", lowering.spec.show(term, &[]))).collect();
        let amount = match self.test {
            Test::Always => return None,
            Test::Differs { agree: true, .. } => "one value",
            Test::Differs { agree: false, .. } => "two values",
            Test::Beyond { least: true, .. } => "the least value",
            Test::Beyond { least: false, .. } => "the greatest value",
        };
        Some(format!("{amount} of {}", shown.join(", ")))
    }
}

impl Lowering {
    pub fn watch<'a>(&mut self, clash: &'a Clash, when: Node) -> Watch<'a> {
        let (old, new) = clash.tested(self);
        let [(store, store_unsure), (check, check_unsure)] =
            [(clash.old_filter, old), (clash.new_filter, new)].map(|(filter, tested)| {
                let needed: Vec<Value> = clash.key.iter().chain(&tested).map(|&term| self.current(term)).collect();
                let filter = self.current(filter);
                let certain = [self.surely(filter), self.all_known(&needed)];
                let (certain, possible) = (self.b.all(certain), self.possibly(filter));
                (self.b.and(when, certain), self.b.and_not(possible, certain))
            });
        let unsure = self.b.or(store_unsure, check_unsure);
        Watch { clash, when, store, check, unsure: self.b.and(when, unsure) }
    }

    fn recall(&mut self, record: &mut Record, word: Node) -> Node {
        if let Some(&(_, old)) = record.words.get(&word) {
            return old;
        }
        let subject = match &self.b[word] {
            _ if word == self.now => "event",
            twinwatch_circuit::Operation { op: twinwatch_circuit::Op::Input(input), .. } => &self.b.inputs[*input].name,
            operation => operation.name.as_deref().unwrap_or("value"),
        };
        let (column, old) = self.column(record.entry, &format!("{}_{subject}", record.name), self.b.width(word));
        record.words.insert(word, (Some(column), old));
        old
    }

    /// Writes a record when `write` is set and there is room, and enters whether it is hit.
    fn file(&mut self, shelf: &mut Shelf, mut record: Record, write: Node, hit: Node, witness: &[Node]) {
        let witness = witness.iter().map(|&word| self.recall(&mut record, word)).collect();
        let write = self.b.and_not(write, record.entry.refused);
        for (word, (column, _)) in record.words {
            column.into_iter().for_each(|column| self.write_column(column, write, word));
        }
        shelf.hits.push((hit, witness));
        shelf.writes.push(write);
    }

    /// A bit for each key that is clear when the key is new, and is set for good by `set`. `set` gets the old bit.
    fn mark(&mut self, name: &str, entry: Entry, insert: Node, set: Node) -> Node {
        let (column, stored) = self.column(entry, name, 1);
        let old = self.b.and(entry.found, stored);
        let (write, value) = (self.b.and_not(insert, entry.refused), self.b.or(old, set));
        self.write_column(column, write, value);
        old
    }

    /// Compares the event with a table's `entry`, and remembers it. Of `witness` the old words are given for each hit.
    pub fn shelve(
        &mut self,
        name: &str,
        entry: Entry,
        insert: Node,
        watches: &[Watch],
        witness: &[Node],
        shelf: &mut Shelf,
    ) {
        for (index, watch) in watches.iter().enumerate() {
            let name = if watches.len() == 1 { name.to_owned() } else { format!("{name}{index}") };
            let key: Vec<Node> = watch.clash.key.iter().map(|&part| self.current(part).bits).collect();
            let record =
                |name: String| Record { name, entry, words: key.iter().map(|&part| (part, (None, part))).collect() };
            let unfiltered = watch.store == insert || watch.store == watch.when;
            let present = if unfiltered {
                entry.found
            } else {
                self.mark(&format!("{name}_present"), entry, insert, watch.store)
            };
            let (compared, mut write) = (self.b.and(watch.check, present), self.b.and_not(watch.store, present));
            let mut first = record(name.clone());
            let clashes = match &watch.clash.test {
                Test::Always => self.b.bit(true),
                Test::Beyond { old, least, holds } => {
                    let (value, mut frame) = (self.current(*old), self.frame());
                    let extreme = Value { bits: self.recall(&mut first, value.bits), ..value };
                    let beats = if *least { self.is_less(value, extreme) } else { self.is_less(extreme, value) };
                    let replaces = self.b.implies(present, beats);
                    write = self.b.and(watch.store, replaces);
                    frame.set(*old, extreme);
                    self.lower(&mut frame, *holds).bits
                }
                Test::Differs { pairs, agree } => {
                    let differs = self.differs(&mut first, pairs.iter().copied());
                    if !agree {
                        // Of two different values, one differs from whatever comes.
                        let is_second =
                            [watch.store, present, self.differs(&mut first, pairs.iter().map(|&(old, _)| (old, old)))];
                        let is_second = self.b.all(is_second);
                        let has_second = self.mark(&format!("{name}_mixed"), entry, insert, is_second);
                        let hit = [compared, has_second, self.b.not(differs)];
                        let (hit, write) = (self.b.all(hit), self.b.and_not(is_second, has_second));
                        self.file(shelf, record(format!("{name}_second")), write, hit, witness);
                    }
                    differs
                }
            };
            let hit = self.b.and(compared, clashes);
            self.b.name(clashes, &format!("{name}_clashes"));
            self.file(shelf, first, write, hit, witness);
        }
    }

    fn differs(&mut self, record: &mut Record, pairs: impl Iterator<Item = (TermId, TermId)>) -> Node {
        let equal = pairs.map(|(old, new)| {
            let (old, new) = (self.current(old), self.current(new));
            let old = Value { bits: self.recall(record, old.bits), ..old };
            self.are_equal(old, new)
        });
        let equal: Vec<Node> = equal.collect();
        let equal = self.b.all(equal);
        self.b.not(equal)
    }
}
