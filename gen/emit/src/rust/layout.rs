//! The state of a monitor as the fields of two structs: `Monitor`, and `Record` for what only the witness needs.

use indexmap::IndexMap;
use num_bigint::BigUint;
use twinwatch_circuit::*;

use super::lines::Lines;
use super::step::Step;
use super::types::word;
use super::{FORBIDDEN, KEYWORDS};
use crate::names::Names;

/// Private names are cut to this length, so that every statement fits on a line.
const LONGEST_NAME: usize = 36;

/// A direct table with keys of at most this many bits has a byte for each.
const WIDEST_SMALL_KEY: u32 = 8;

/// A private name in snake case. If it is too long it loses its middle, since both ends tell names apart.
pub fn private_name(wish: &str) -> String {
    let name = legal(&wish.to_lowercase().replace('_', " "));
    let name = if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("signal_{name}") };
    match name.len().checked_sub(LONGEST_NAME) {
        Some(excess @ 1..) => legal(
            &format!("{} {}", &name[..LONGEST_NAME / 3], &name[LONGEST_NAME / 3 + excess + 1..]).replace('_', " "),
        ),
        _ => name.trim_end_matches('_').to_owned(),
    }
}

pub fn private_names() -> Names {
    let mut names = Names::default();
    // Clippy disallows the last three as placeholders.
    [FORBIDDEN, KEYWORDS, "child event record store foo baz quux"].into_iter().for_each(|words| names.reserve(words));
    names
}

pub struct Layout<'a> {
    circuit: &'a Circuit,
    /// Each field's name, and whether the flags need it.
    fields: IndexMap<State, (String, bool)>,
}

fn bitmap_words(bits: u64) -> u64 {
    bits.div_ceil(u32::BITS.into())
}

/// The type of each cell of a register or a memory, and how many cells there are if it is an array.
fn cells(circuit: &Circuit, state: State) -> Option<(u32, Option<u64>)> {
    match state {
        State::Register(id) => {
            Some((circuit[id].width, (!circuit[id].axes.is_empty()).then(|| circuit.extent(&circuit[id].axes))))
        }
        State::Memory(id) => {
            Some((circuit[id].width, Some(circuit[id].depth * circuit.extent(circuit[id].axis.as_slice()))))
        }
        _ => None,
    }
}

/// The size and the alignment of a piece of state. On the 32-bit microcontrollers, none is aligned to more than 8 bytes.
fn footprint(circuit: &Circuit, state: State) -> (u64, u64) {
    match (state, cells(circuit, state)) {
        (_, Some((width, count))) => (word(width).bytes() * count.unwrap_or(1), word(width).bytes().min(8)),
        (State::Table(id), _) if circuit[id].kind != TableKind::Direct => {
            let (slots, key) = (circuit[id].slots(), word(circuit[id].key_width).bytes());
            let alignment = key.min(8);
            ((slots * key + slots / WAYS).next_multiple_of(alignment), alignment)
        }
        (State::Table(id), _) if circuit[id].key_width <= WIDEST_SMALL_KEY => (circuit[id].slots(), 1),
        _ => (4 * bitmap_words(circuit.bits(state)), 4),
    }
}

/// The bytes of RAM that a piece of state takes in firmware.
pub fn ram_bytes(circuit: &Circuit, state: State) -> u64 {
    footprint(circuit, state).0
}

/// The size of a `Monitor` on a 32-bit microcontroller, without its witness and with it.
pub fn monitor_bytes(circuit: &Circuit) -> [u64; 2] {
    let layout = Layout::new(circuit, &circuit.needed_by(|output| matches!(output.role, Role::Flag(..))));
    let fields = |in_core: bool| {
        let states = layout.fields.iter().filter(move |(_, field)| field.1 == in_core);
        states.map(|(&state, _)| footprint(circuit, state))
    };
    let as_in_c = |fields: &mut dyn Iterator<Item = (u64, u64)>| {
        let (end, alignment) = fields.fold((0u64, 1), |(end, most), (size, alignment)| {
            (end.next_multiple_of(alignment) + size, alignment.max(most))
        });
        (end.next_multiple_of(alignment), alignment)
    };
    let record = as_in_c(&mut fields(false));
    [as_in_c(&mut fields(true)).0, as_in_c(&mut fields(true).chain([record])).0]
}

impl<'a> Layout<'a> {
    pub fn new(circuit: &'a Circuit, core: &Needed) -> Self {
        let mut names = private_names();
        let mut states: Vec<State> = circuit.all_state().collect();
        // Short instructions reach only the first few dozen bytes of a struct.
        states.sort_by_key(|&state| (ram_bytes(circuit, state), circuit.label(state).1));
        let field = |state: State| (state, (names.fresh(&private_name(circuit.label(state).0)), core.state(state)));
        Layout { circuit, fields: states.into_iter().map(field).collect() }
    }

    pub fn path(&self, state: State) -> String {
        let (name, in_core) = &self.fields[&state];
        format!("self.{}{name}", if *in_core { "" } else { "record." })
    }

    /// The fields of `Monitor` or of `Record`, and the struct expression that makes a new one.
    pub fn declare(&self, in_core: bool, last_value: Option<&str>, step: &mut Step) -> (Lines, Lines) {
        let (mut declarations, mut values) = (Lines::at(1), Vec::new());
        for (&state, (name, _)) in self.fields.iter().filter(|(_, field)| field.1 == in_core) {
            let (ty, value) = self.field(state, step);
            declarations.push(format!("{name}: {ty},"));
            values.push(format!("{name}: {value}"));
        }
        values.extend(last_value.map(str::to_owned));
        let mut new = Lines::at(2);
        new.list("Self {", &values, "}");
        (declarations, new)
    }

    fn field(&self, state: State, step: &mut Step) -> (String, String) {
        let circuit = self.circuit;
        match (state, cells(circuit, state)) {
            (State::Register(id), Some((width, None))) => {
                (word(width).inner(), step.literal(&circuit[id].start, word(width)).text)
            }
            (_, Some((width, count))) => {
                let blank = step.literal(&BigUint::ZERO, word(width)).text;
                (
                    format!("store::Cells<{}, {}>", word(width).inner(), count.unwrap_or(1)),
                    format!("store::Cells::new({blank})"),
                )
            }
            (State::Table(id), _) if circuit[id].kind != TableKind::Direct => {
                let (key, buckets) = (word(circuit[id].key_width), circuit[id].slots() / WAYS / 2);
                (
                    format!("store::Hashed<{}, {buckets}>", key.inner()),
                    format!("store::Hashed::new({})", step.literal(&BigUint::ZERO, key).text),
                )
            }
            (State::Table(id), _) if circuit[id].key_width <= WIDEST_SMALL_KEY => {
                (format!("store::Small<{}>", circuit[id].slots()), "store::Small::EMPTY".to_owned())
            }
            (State::Table(_), _) => {
                (format!("store::Direct<{}>", bitmap_words(circuit.bits(state))), "store::Direct::EMPTY".to_owned())
            }
            _ => (
                format!("store::Pool<{}, {}>", circuit.bits(state), bitmap_words(circuit.bits(state))),
                "store::Pool::EMPTY".to_owned(),
            ),
        }
    }
}
