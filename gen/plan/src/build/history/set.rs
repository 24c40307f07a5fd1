//! A set of values as a table with no memory: a key is in the set while it is in the table.

use rustc_hash::FxHashMap;
use twinwatch_circuit::{Answer, Node};
use twinwatch_lang::{SignalId, TermId};

use crate::build::loss::Store;
use crate::build::lowering::Lowering;
use crate::build::table::Table;
use crate::expression::{Value, Values};
use crate::history::{Change, History, Set};
use crate::readout::Reason;

pub struct SetBuilder<'a> {
    name: &'a str,
    set: &'a Set,
    table: Table,
    /// One lookup for each key that is read.
    reads: FxHashMap<TermId, Answer>,
}

impl<'a> SetBuilder<'a> {
    pub fn new(lowering: &mut Lowering, history: &'a History, store: Store, set: &'a Set) -> Self {
        let Lowering { b, doubts, target, .. } = lowering;
        let table = doubts.within(b, store, |b| Table::new(b, *target, &history.name, set.key.width, history.capacity));
        SetBuilder { name: &history.name, set, table, reads: FxHashMap::default() }
    }

    fn look_up(&self, lowering: &mut Lowering, port: &str, enable: Node, key: TermId) -> Answer {
        let key = lowering.current(key);
        let key = lowering.b.fit(key, self.set.key.width);
        self.table.look_up(&mut lowering.b, &format!("{}_{port}", self.name), enable, key)
    }

    pub fn read(&mut self, lowering: &mut Lowering, signal: SignalId) -> Value {
        let &(_, key) = self.set.reads.iter().find(|&&(own, _)| own == signal).expect("the signal reads this set");
        let always = lowering.b.bit(true);
        let port = if self.set.reads.len() == 1 { "read".to_owned() } else { format!("read{}", self.reads.len()) };
        let answer = self.look_up(lowering, &port, always, key);
        self.reads.insert(key, answer);
        Value { bits: answer.found, known: lowering.current(key).known, signed: false }
    }

    /// Makes its changes, and returns what makes its reads untrustworthy.
    pub fn finish(self, lowering: &mut Lowering) -> [(Reason, Node); 2] {
        let Set { insert, remove, clear, .. } = *self.set;
        let clear = lowering.condition(clear, false);
        let (inserts, insert_is_unsure) = decided(lowering, insert);
        let (removes, remove_is_unsure) =
            remove.map_or((lowering.b.bit(false), lowering.b.bit(false)), |own| decided(lowering, own));
        let shares_port = remove.is_some_and(|remove| remove.key == insert.key);
        let looks = if shares_port { lowering.b.or(inserts, removes) } else { inserts };
        let port =
            self.reads.get(&insert.key).copied().unwrap_or_else(|| self.look_up(lowering, "insert", looks, insert.key));
        lowering.b.insert(port, inserts);
        if let Some(Change { key, .. }) = remove {
            let own = self.reads.get(&key).copied().or(shares_port.then_some(port));
            let own = own.unwrap_or_else(|| self.look_up(lowering, "remove", removes, key));
            lowering.b.remove(own, removes);
        }
        let b = &mut lowering.b;
        b.clear_table(self.table.id, clear.holds, true);
        let is_dropped = [inserts, port.full, b.not(clear.holds)];
        let is_dropped = b.all(is_dropped);
        let is_unsure = b.or(insert_is_unsure, remove_is_unsure);
        let is_unsure = b.and_not(is_unsure, clear.holds);
        [(Reason::Capacity, is_dropped), (Reason::UnknownValue, b.or(is_unsure, clear.unsure))]
    }
}

/// Whether a change is made, and whether an unknown value leaves that or its key open.
fn decided(lowering: &mut Lowering, change: Change) -> (Node, Node) {
    let when = lowering.condition(change.when, false);
    let key = lowering.current(change.key);
    let b = &mut lowering.b;
    let lacks_key = b.and_not(when.holds, key.known);
    (b.and(when.holds, key.known), b.or(when.unsure, lacks_key))
}
