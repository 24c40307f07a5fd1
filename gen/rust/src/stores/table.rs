//! Tables: a byte or a bit for each key of a direct one, and buckets for a hashed one.

use num_bigint::BigUint;
use twinwatch_circuit::{
    BANKS, Change, Circuit, Lookup, Node, Op, Port, State, Table, TableId, TableKind, WAYS, WINDOW_WAYS, WhenFull,
};

use super::storage::{Footprint, Storage, bitmap, constant};
use crate::native::{Native, word};
use crate::update::{Argument, Call, Effect, Literal, Update};

/// A direct table with keys of at most this many bits has a byte for each.
const WIDEST_SMALL_KEY: u32 = 8;

fn stored(table: &Table) -> Native {
    word(table.key_width)
}

/// What a lookup compares. The whole key is at hand, and as a rule takes no more room than its tag.
fn stored_key(circuit: &Circuit, lookup: &Lookup) -> Node {
    lookup.whole.filter(|&whole| word(circuit[whole].width) == stored(&circuit[lookup.table])).unwrap_or(lookup.key)
}

pub fn storage(table: &Table) -> Storage {
    let slots = table.slots();
    match table.kind {
        TableKind::Direct if table.key_width <= WIDEST_SMALL_KEY => Storage {
            ty: format!("store::Small<{slots}>"),
            start: "store::Small::EMPTY".to_owned(),
            footprint: Footprint::array(Native::Bool, slots),
        },
        TableKind::Direct => {
            let (words, footprint) = bitmap(slots);
            Storage { ty: format!("store::Direct<{words}>"), start: "store::Direct::EMPTY".to_owned(), footprint }
        }
        TableKind::Window { bucket_bits, length } => window(stored(table), 1 << bucket_bits, length),
        _ => {
            let key = stored(table);
            let used = Footprint::array(Native::Unsigned(u8::BITS), slots / WAYS);
            Storage {
                ty: format!("store::Hashed<{}, {}, {}>", key.inner(), slots / WAYS / BANKS, table.remove.is_some()),
                start: format!("store::Hashed::new({})", constant(&BigUint::ZERO, key)),
                footprint: Footprint::of_struct([Footprint::array(key, slots), used]),
            }
        }
    }
}

fn window(key: Native, buckets: u64, length: u64) -> Storage {
    let places = BANKS * buckets * WINDOW_WAYS.next_power_of_two();
    let position = Native::Unsigned(if places.max(length) <= 1 << u16::BITS { u16::BITS } else { u32::BITS });
    let fields = [
        (position, 1),
        (Native::Bool, 1),
        (Native::Unsigned(u8::BITS), BANKS * buckets),
        (position, length),
        (key, BANKS * buckets * WINDOW_WAYS),
        (position, BANKS * buckets * WINDOW_WAYS),
    ];
    Storage {
        ty: format!("store::Window<{}, {}, {buckets}, {length}>", key.inner(), position.inner()),
        start: format!("store::Window::new({})", constant(&BigUint::ZERO, key)),
        footprint: Footprint::of_struct(fields.map(|(ty, count)| Footprint::array(ty, count))),
    }
}

/// Asks a table for a key. A direct one says whether it holds it, and a hashed one gives a `store::Entry`.
pub fn find(circuit: &Circuit, lookup: &Lookup) -> Call {
    let state = State::Table(lookup.table);
    let Some(buckets) = lookup.buckets else {
        return Call { state, method: "contains", arguments: vec![Argument::Index(lookup.key)] };
    };
    let places = buckets.into_iter().chain(lookup.victim).map(Argument::Index);
    let method = if lookup.victim.is_some() { "find_or_evict" } else { "find" };
    Call {
        state,
        method,
        arguments: std::iter::once(Argument::Word(stored_key(circuit, lookup))).chain(places).collect(),
    }
}

/// The answers that a table's changes depend on, each with the lookup that gives it.
pub fn needed_answers(table: &Table) -> impl Iterator<Item = (Port, Node)> {
    let refuses = table.kind != TableKind::Direct && table.when_full == WhenFull::Refuse;
    let full = table.insert.filter(|_| refuses).map(|insert| (Port::Full, insert.lookup));
    let answers = table.changes().map(|change| (Port::Found, change.lookup)).chain(full);
    answers.filter(|_| !table.kind.is_window())
}

/// A window's insertion and removal, which are one call.
fn window_step(circuit: &Circuit, id: TableId) -> Option<Update> {
    let Change { lookup, enable } = circuit[id].remove?;
    let arrives = match circuit[id].insert {
        Some(insert) if insert.enable != enable => Argument::Word(insert.enable),
        insert => Argument::Bit(insert.is_some()),
    };
    let arguments =
        vec![Argument::Word(lookup), Argument::Word(stored_key(circuit, &circuit.lookup(lookup)?)), arrives];
    let call = Call { state: State::Table(id), method: "step", arguments };
    Some(Update::new(vec![Literal::set(enable)], Effect::Change(call)))
}

/// The insertion and the removal. One acts on a key that was not found and the other on one that was, so they commute.
pub fn changes(circuit: &Circuit, id: TableId) -> Vec<Update> {
    let table = &circuit[id];
    if table.kind.is_window() {
        return Vec::from_iter(window_step(circuit, id));
    }
    let update = |(change, removes): (Option<Change>, bool)| {
        let Change { lookup, enable } = change?;
        let port = circuit.lookup(lookup)?;
        let key = stored_key(circuit, &port);
        let arguments = match port.buckets {
            None => vec![Argument::Index(key)],
            Some(_) if removes => vec![Argument::Word(lookup)],
            Some(_) => vec![Argument::Word(lookup), Argument::Word(key)],
        };
        let literal = |node: Node| match circuit[node].op {
            Op::Port(port, _)
                if circuit[node].args == [lookup] && needed_answers(table).any(|it| it == (port, lookup)) =>
            {
                Some(Literal { node, holds: removes && port == Port::Found })
            }
            _ => None,
        };
        let guard = std::iter::once(Literal::set(enable)).chain(circuit.all_nodes().filter_map(literal)).collect();
        let method = if removes { "remove" } else { "insert" };
        Some(Update::new(guard, Effect::Change(Call { state: State::Table(id), method, arguments })))
    };
    [(table.insert, false), (table.remove, true)].into_iter().filter_map(update).collect()
}

pub fn emptying(table: TableId) -> Effect {
    Effect::Change(Call { state: State::Table(table), method: "clear", arguments: Vec::new() })
}

pub fn clear(circuit: &Circuit, table: TableId) -> Update {
    Update::new(vec![Literal::set(circuit[table].clear)], emptying(table))
}
