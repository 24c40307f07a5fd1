//! A `reg` with a key: a table of the keys whose value is not the start value, and a column of those values.

use twinwatch_circuit::{Builder, MemoryId, Node, TableKind};
use twinwatch_lang::{self as lang, Type, identifier};

use super::past::Condition;
use super::state::sticky;
use super::table::{Table, value_or};
use crate::expression::{Value, Values};
use crate::options::Target;
use crate::readout::Reason;

#[derive(Clone)]
pub struct KeyedRegister {
    name: String,
    key_type: Type,
    pub table: Table,
    values: MemoryId,
    /// On the host: whether each value is unknown.
    unknown: Option<MemoryId>,
    start: Value,
    /// What has gone wrong with a write, once it has been given.
    pub stops: Vec<(Reason, Node)>,
}

impl KeyedRegister {
    pub fn new(b: &mut Builder, target: Target, declared: &lang::KeyedRegister, key_type: Type) -> KeyedRegister {
        let name = identifier(&declared.name);
        let table = Table::new(b, target, &format!("{name}_keys"), key_type.width, declared.capacity);
        let never = b.bit(false);
        b.clear_table(table.id, never, true);
        KeyedRegister {
            key_type,
            table,
            values: table.column(b, &format!("{name}_values"), declared.ty.width),
            unknown: target.is_host().then(|| table.column(b, &format!("{name}_unknown"), 1)),
            start: b.integer(&declared.start, declared.ty),
            stops: Vec::new(),
            name,
        }
    }

    /// The value of a key from before this event.
    pub fn read(&self, b: &mut Builder, key: Value) -> Value {
        let stored_key = b.convert(key, self.key_type);
        let fits = if b.type_of(key).join(self.key_type) == self.key_type {
            b.bit(true)
        } else {
            b.are_equal(key, stored_key)
        };
        let port = self.table.look_up(b, &format!("{}_entry", self.name), fits, stored_key.bits);
        let never = b.bit(false);
        let unknown = self.unknown.map_or(never, |column| value_or(b, column, port, never));
        Value {
            bits: value_or(b, self.values, port, self.start.bits),
            known: b.and_not(key.known, unknown),
            ..self.start
        }
    }

    pub fn write(&mut self, b: &mut Builder, key: Value, when: Condition, next: Value) {
        let always = b.bit(true);
        let stored_key = b.fit(key, self.key_type.width);
        let port = self.table.look_up(b, &format!("{}_entry", self.name), always, stored_key);
        let next = b.convert(next, b.type_of(self.start));
        b.name(next.bits, &format!("{}_next", self.name));
        // Every key has its slot in a direct table, so there is no room to give back.
        let is_start = if self.table.kind == TableKind::Direct {
            b.bit(false)
        } else {
            let is_equal = b.equal(next.bits, self.start.bits);
            b.and(is_equal, next.known)
        };
        b.name(is_start, &format!("{}_is_start", self.name));
        let insert = b.and_not(when.holds, is_start);
        let remove = b.and(when.holds, is_start);
        b.insert(port, insert);
        b.remove(port, remove);
        // Once a key is refused nobody trusts the register, so its write need not be held back.
        b.write_at(self.values, insert, port.slot, next.bits);
        let is_unknown = b.not(next.known);
        self.unknown.into_iter().for_each(|column| b.write_at(column, insert, port.slot, is_unknown));

        let overflows = b.and(insert, port.full);
        b.name(overflows, &format!("{}_overflows", self.name));
        // A property that is made pending again forgets that it was stopped.
        let (_, is_spoiled) = sticky(b, &format!("{}_is_spoiled", self.name), overflows);
        let writes_blindly = b.and_not(when.holds, key.known);
        self.stops = vec![
            (Reason::UnknownValue, b.or(when.unsure, writes_blindly)),
            (Reason::Capacity, b.or(overflows, is_spoiled)),
        ];
    }
}
