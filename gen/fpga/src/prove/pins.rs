//! What each kind of store must be given for an event, what it answers, and in which clocks.
//!
//! This is the pipeline's side of each contract. The clocks follow from the module and its parameters, as they do in
//! the contract, and count from the one in which the store changes.

use twinwatch_circuit::{Change, Lookup, MemoryId, Node, Op, Port, TableId, TableKind};
use twinwatch_hdl::Module;

use super::bench::{Bench, Sample};
use super::meaning::{HAPPENS, Meaning, PLACE_BITS, joined, word};
use super::store::Store;

/// One instance of a store. Its methods give `None` if the back end's account of it fits no contract.
pub struct Pins<'a, 'b> {
    pub bench: &'a mut Bench<'b>,
    pub meaning: &'a Meaning<'a>,
    pub store: &'a Store,
    pub path: &'a str,
    pub stage: u32,
}

impl Pins<'_, '_> {
    fn at(&self, port: &str, width: u64, offset: i32) -> Option<Sample> {
        let clock = self.stage.checked_add_signed(offset)?;
        Some(Sample { path: format!("{}.{port}", self.path), width, clock, is_pin: true })
    }

    fn width(&self, node: Node) -> u64 {
        self.meaning.circuit[node].width.into()
    }

    /// A pin that must have a node's value, where that matters.
    fn operand(&mut self, port: &str, offset: i32, node: Node, when: &str) -> Option<()> {
        self.bench.expect(&self.at(port, self.width(node), offset)?, self.meaning.value(node), when);
        Some(())
    }

    /// A pin that changes the store, and so must be still unless an event asks for it.
    fn command(&mut self, port: &str, expected: String) -> Option<()> {
        self.bench.expect_always(&self.at(port, 1, 0)?, expected, "0");
        Some(())
    }

    /// A pin that must be set at least when a command is.
    fn warning(&mut self, port: &str, command: &str) -> Option<()> {
        let sample = self.at(port, 1, 0)?;
        self.bench.expect(&sample, "1'b1".to_owned(), command);
        self.bench.rest(&sample, "0");
        Some(())
    }

    /// Whether a lookup's key matters.
    fn asks(&self, lookup: Lookup) -> String {
        let changes = self.meaning.circuit[lookup.table].changes().filter(|change| change.lookup == lookup.node);
        let reasons = changes.map(|change| change.enable).chain([lookup.enable]).map(|node| self.meaning.value(node));
        format!("{HAPPENS} && |{}", joined(reasons))
    }

    fn changes(&self, change: Option<Change>) -> String {
        change.map_or("1'b0".to_owned(), |change| format!("{HAPPENS} && {}", self.meaning.value(change.enable)))
    }

    /// A pin with a field for each port of a table.
    fn keys(
        &mut self,
        port: &str,
        offset: i32,
        lookups: &[Lookup],
        of: impl Fn(&Lookup) -> Option<Node>,
    ) -> Option<()> {
        let width = self.width(of(&lookups[0])?);
        let sample = self.at(port, lookups.len() as u64 * width, offset)?;
        let taken = self.bench.take(&sample);
        for (index, lookup) in lookups.iter().enumerate() {
            let (found, expected) = (word(&taken, index as u64, width), self.meaning.value(of(lookup)?));
            self.bench.compare(&Sample { width, ..sample.clone() }, found, expected, &self.asks(*lookup));
        }
        Some(())
    }

    /// An output with a field for each port of a table.
    fn answers(&mut self, port: &str, offset: i32, lookups: &[Lookup], answer: &str, width: u64) -> Option<()> {
        let taken = self.bench.take(&self.at(port, lookups.len() as u64 * width, offset)?);
        for (index, lookup) in lookups.iter().enumerate() {
            self.bench.give(self.meaning.answer(lookup.node, answer), word(&taken, index as u64, width));
        }
        Some(())
    }

    pub fn table(&mut self, id: TableId, ports: &[Node]) -> Option<()> {
        let (meaning, store) = (self.meaning, self.store);
        let table = &meaning.circuit[id];
        let lookups: Vec<Lookup> = ports.iter().map(|&port| meaning.circuit.lookup(port)).collect::<Option<_>>()?;
        let (first, remover) = (*lookups.first()?, lookups[store.get("REMOVER") as usize]);
        let fits = table.insert.is_none_or(|insert| insert.lookup == first.node)
            && table.remove.is_none_or(|remove| remove.lookup == remover.node)
            && lookups.iter().all(|lookup| lookup.table == id);
        fits.then_some(())?;
        let (insert, remove) = (self.changes(table.insert), self.changes(table.remove));
        let found = |lookup: Lookup| meaning.answer(lookup.node, "found");
        let lead = -(store.get("LEAD") as i32);
        match (table.kind, store.module) {
            (TableKind::Direct, Module::Direct | Module::BypassedDirect) if table.remove.is_none() => {
                let (asked, latency) =
                    if store.module == Module::Direct { (-1, store.get("LATENCY")) } else { (-2, 1) };
                self.keys("keys", asked, &lookups, |lookup| Some(lookup.key))?;
                self.answers("found", asked + latency as i32, &lookups, "found", 1)?;
                self.operand("early_insert_key", -1, first.key, &insert)?;
                self.command("insert", insert)?;
            }
            (TableKind::Direct, Module::Occupancy) => {
                self.keys("addresses", lead, &lookups, |lookup| Some(lookup.key))?;
                self.answers("filled", 0, &lookups, "found", 1)?;
                let fill = if table.remove.is_some() { format!("{insert} && !{}", found(first)) } else { insert };
                for (port, command) in [("fill", fill), ("vacate", format!("{remove} && {}", found(remover)))] {
                    self.warning(&format!("may_{port}"), &command)?;
                    self.command(port, command)?;
                }
            }
            (TableKind::Direct, Module::PlainDirect) => {
                self.keys("keys", 0, &lookups, |lookup| Some(lookup.key))?;
                self.answers("found", 0, &lookups, "found", 1)?;
                self.command("insert", insert)?;
                self.command("remove", remove)?;
            }
            (TableKind::Hashed { .. }, Module::Hashed | Module::PlainHashed) => {
                self.keys("tags", lead, &lookups, |lookup| Some(lookup.key))?;
                self.keys("first_buckets", lead, &lookups, |lookup| Some(lookup.buckets?[0]))?;
                self.keys("second_buckets", lead, &lookups, |lookup| Some(lookup.buckets?[1]))?;
                let answered = -(store.get("ANSWER_EARLY") as i32);
                self.answers("found", answered, &lookups, "found", 1)?;
                self.answers("full", answered, &lookups, "full", 1)?;
                self.answers("places", answered, &lookups, "place", PLACE_BITS)?;
                if store.gives_hints() {
                    self.answers("hints", -2, &lookups, "hint", PLACE_BITS)?;
                }
                if let Some(victim) = first.victim {
                    self.operand("victim", answered, victim, &self.asks(first))?;
                }
                for (port, command) in [("insert", insert), ("remove", remove)] {
                    if store.module == Module::Hashed {
                        self.warning(&format!("may_{port}"), &command)?;
                    }
                    self.command(port, command)?;
                }
            }
            (TableKind::Window { .. }, Module::Window | Module::PlainWindow) if lookups.len() == 1 => {
                let (tagged, answered) = if store.module == Module::Window { (4, 6) } else { (0, 0) };
                self.keys("first_bucket", 0, &lookups, |lookup| Some(lookup.buckets?[0]))?;
                self.keys("second_bucket", 0, &lookups, |lookup| Some(lookup.buckets?[1]))?;
                self.keys("tag", tagged, &lookups, |lookup| Some(lookup.key))?;
                self.answers("full", tagged, &lookups, "full", 1)?;
                self.answers("found", answered, &lookups, "found", 1)?;
                self.answers("found_at", answered, &lookups, "step", store.get("STEP_BITS"))?;
                self.warning("step", &insert)?;
                self.command("insert", insert)?;
                self.command("step", remove)?;
            }
            _ => return None,
        }
        let clear = self.at("clear", 1, 0)?;
        self.bench.expect(&clear, format!("{HAPPENS} && {}", meaning.value(table.clear)), "1'b1");
        let clears = self.bench.probe(&clear.path, 1);
        self.bench.require(&clear.path, format!("!rst || {clears}"));
        Some(())
    }

    /// A read port of memories that share a RAM, in one slot if each has its own.
    pub fn memory(&mut self, fields: &[Node], slot: u64) -> Option<()> {
        let meaning = self.meaning;
        let circuit = meaning.circuit;
        let width = self.store.get("WIDTH");
        let mut low = 0;
        for &read in fields {
            let (id, sees_write) = match circuit[read].op {
                Op::Read(id, _) => (id, false),
                Op::ReadThrough(id) => (id, true),
                _ => return None,
            };
            let (address, write) = (circuit[read].args[0], circuit[id].write);
            let writes = meaning.writes(id, slot);
            let answered = match (self.store.module, sees_write) {
                (Module::Column, false) => self.column(id, address, &writes)?,
                (module, _) => {
                    let (asked, answered, port, addressed) = match (module, sees_write) {
                        (Module::Memory, false) => (-1, 0, "write_address", 0),
                        (Module::Memory, true) => (0, 1, "write_address", 0),
                        (Module::BypassedMemory, false) => (-2, -1, "early_write_address", -1),
                        (Module::PlainMemory, _) => (0, 0, "write_address", 0),
                        _ => return None,
                    };
                    (circuit[id].depth == self.store.get("DEPTH")).then_some(())?;
                    self.operand("read_address", asked, address, HAPPENS)?;
                    self.operand(port, addressed, write.address, &writes)?;
                    answered
                }
            };
            let field = |vector: String| format!("{vector}[{low} +: {}]", circuit[id].width);
            let written = self.at("write_value", width, 0)?;
            let found = field(self.bench.take(&written));
            self.bench.compare(
                &Sample { width: self.width(read), ..written },
                found,
                meaning.value(write.value),
                &writes,
            );

            let mut answer = field(self.bench.take(&self.at("read_value", width, answered)?));
            if sees_write && self.store.module == Module::PlainMemory {
                let [read, written, value] = [address, write.address, write.value].map(|node| meaning.value(node));
                answer = format!("{writes} && {read} == {written} ? {value} : {answer}");
            }
            let slots = circuit[read].axes.iter().map(|&axis| (axis, slot)).collect();
            self.bench.give(meaning.value_in(read, &slots), answer);
            self.command("write", writes)?;
            low += circuit[id].width;
        }
        Some(())
    }

    /// The addresses of a `tw_column`, which keeps a value for each key of a table. Returns the clock of its answer.
    fn column(&mut self, id: MemoryId, address: Node, writes: &str) -> Option<i32> {
        let meaning = self.meaning;
        let circuit = meaning.circuit;
        let slot_of = |node: Node| match circuit[node].op {
            Op::Port(Port::Slot, _) => circuit.lookup(circuit[node].args[0]),
            _ => None,
        };
        let (reader, writer) = (slot_of(address)?, slot_of(circuit[id].write.address)?);
        let key_bits = self.store.get("KEY_BITS");
        let key = |lookup: Lookup| {
            let parts = [lookup.buckets?[0], lookup.key];
            let is_whole = parts.iter().map(|&part| u64::from(circuit[part].width)).sum::<u64>() == key_bits;
            (is_whole && lookup.table == writer.table).then(|| joined(parts.map(|part| meaning.value(part))))
        };
        let asks = self.asks(reader);
        self.bench.expect(&self.at("read_key", key_bits, -2)?, key(reader)?, &asks);
        self.bench.expect(&self.at("write_key", key_bits, -2)?, key(writer)?, writes);
        let hinted = meaning.slot_at(reader, &meaning.answer(reader.node, "hint"));
        self.bench.expect(&self.at("hint", self.width(address), -2)?, hinted, &asks);
        self.operand("write_slot", 1, circuit[id].write.address, writes)?;

        // It forwards by key, so a write must be at the slot of a key that the table was asked for.
        self.bench.expect(&self.at("write", 1, 0)?, "1'b0".to_owned(), &format!("!({})", self.asks(writer)));
        Some(-1)
    }
}
