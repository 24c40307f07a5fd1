//! Tables. An element's stage is the one in which it inserts, removes and clears; its keys come some stages before.

use twinwatch_circuit::{Change, Circuit, Lookup, Node, Port, State, TableId, TableKind, WhenFull};
use twinwatch_hdl::Module;

use super::draft::{Draft, LATE, output, reset};
use crate::dataflow::{Delay, ElementId, Expr, Kind, Output, Pin, gates};
use crate::forms::{FLIP_FLOPS, Offer, Store};
use crate::rams;

/// How many stages before its decision a table in RAM needs its keys: as a rule, and if it gives hints.
const LEAD: i32 = 3;
const HINTING_LEAD: i32 = 5;
/// The bits that name a bank and a way.
const PLACE_BITS: u64 = 3;
/// Such a table compares and decodes its keys in the clock in which they come.
const KEY_SETUP: Delay = 28;
const CHANGE_SETUP: Delay = 12;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `tw_direct`, which answers in the stage of its changes or in the next.
    Direct { is_late: bool },
    /// `tw_bypassed_direct`, which answers a stage before its changes.
    BypassedDirect,
    /// A direct table in `tw_occupancy`, which can remove, and answers from a register.
    Occupancy,
    /// `tw_hashed`.
    Hashed { answers_early: bool },
    /// Flip-flops.
    Plain,
}

pub struct Table {
    id: TableId,
    form: Form,
    element: ElementId,
    /// The one that inserts comes first.
    ports: Vec<Lookup>,
    remover: usize,
    lead: i32,
    /// The outputs, each with a field for each port. Only a hashed table has all.
    found: Expr,
    full: Option<Expr>,
    places: Option<Expr>,
    hints: Option<Expr>,
}

/// Whether the table's changes depend on its answers.
fn is_in_loop(draft: &Draft, id: TableId) -> bool {
    let table = &draft.circuit[id];
    let mut decisions = table.changes().map(|change| change.enable).chain([table.clear]);
    decisions.any(|node| draft.loops.share_loop(node, State::Table(id)))
}

fn offers(draft: &Draft, id: TableId) -> Vec<Offer<Form>> {
    let table = &draft.circuit[id];
    let prompt = (Form::Direct { is_late: false }, 2);
    let bypassed = (Form::BypassedDirect, 3);
    let mut offers = match table.kind {
        TableKind::Direct if table.remove.is_some() && table.key_width <= 3 => vec![],
        TableKind::Direct if table.remove.is_some() => vec![(Form::Occupancy, 0)],
        TableKind::Direct if table.key_width <= rams::WIDEST_FLIP_FLOP_KEY => vec![prompt, bypassed],
        TableKind::Direct if is_in_loop(draft, id) => vec![(Form::Occupancy, 0), prompt, bypassed],
        TableKind::Direct => vec![(Form::Direct { is_late: true }, 0), prompt, bypassed],
        _ => vec![(Form::Hashed { answers_early: false }, 0), (Form::Hashed { answers_early: true }, 3)],
    };
    offers.push((Form::Plain, FLIP_FLOPS + table.bits()));
    offers
}

/// Whether a table is hashed, and in a form that can give hints.
pub fn can_hint(draft: &mut Draft, id: TableId) -> bool {
    let offers = offers(draft, id);
    matches!(draft.forms.choose(Store::Table(id), &offers), Form::Hashed { .. })
}

/// The lookup whose slot a node is.
pub fn slot_of(circuit: &Circuit, node: Node) -> Option<Lookup> {
    let twinwatch_circuit::Op::Port(Port::Slot, _) = circuit[node].op else { return None };
    circuit.lookup(circuit[node].args[0])
}

impl Table {
    pub fn declare(draft: &mut Draft, id: TableId, gives_hints: bool) -> Table {
        let circuit = draft.circuit;
        let table = &circuit[id];
        let offers = offers(draft, id);
        let form = draft.forms.choose(Store::Table(id), &offers);
        let mut ports: Vec<Lookup> = draft.lookups[id.0].clone();
        ports.sort_by_key(|port| table.insert.is_none_or(|insert| insert.lookup != port.node));
        let remover =
            table.remove.and_then(|remove| ports.iter().position(|port| port.node == remove.lookup)).unwrap_or(0);
        let lead = match form {
            Form::Direct { .. } => 1,
            Form::BypassedDirect => 2,
            Form::Plain => 0,
            _ if gives_hints => HINTING_LEAD,
            _ => LEAD,
        };
        let count = ports.len() as u64;
        let (kind, block_rams) = instance(table, form, count, remover as u64, lead as u64);
        let element = draft.element(&table.name, table.section, kind, Some(Store::Table(id)));
        draft.flow.elements[element.0].block_rams = count * block_rams;
        draft.flow.elements[element.0].nodes = ports.iter().map(|port| port.node).collect();

        let is_hashed = table.kind != TableKind::Direct;
        let (offset, delay) = match form {
            Form::Direct { is_late: true } => (1, 14),
            Form::Direct { .. } if table.key_width <= rams::WIDEST_FLIP_FLOP_KEY => (0, 4),
            Form::Occupancy => (0, 0),
            Form::Hashed { answers_early: false } => (0, 17),
            Form::BypassedDirect | Form::Hashed { answers_early: true } => (-1, LATE),
            Form::Direct { .. } | Form::Plain => (0, LATE),
        };
        let mut answer = |port: &'static str, role: &str, width: u64, offset: i32, delay: Delay| {
            let answer = Output { offset, ..output(element, port, delay) };
            let value = draft.output(format!("{}_{role}", table.name), count * width, answer);
            draft.flow.read(value)
        };
        let found = answer(if form == Form::Occupancy { "filled" } else { "found" }, "holds", 1, offset, delay);
        if form == Form::Occupancy {
            answer("early_filled", "early", 1, -1, LATE);
            answer("next_filled", "next", 1, -1, LATE);
        }
        let full = is_hashed.then(|| answer("full", "crowded", 1, offset, delay + 3));
        let places = is_hashed.then(|| answer("places", "place", PLACE_BITS, offset, delay + 13));
        let hints = matches!(form, Form::Hashed { .. }).then(|| answer("hints", "hint", PLACE_BITS, -2, 14));
        Table { id, form, element, ports, remover, lead, found, full, places, hints }
    }

    /// One port's field of an output.
    fn field(&self, draft: &mut Draft, output: &Expr, lookup: Node, name: String) -> Expr {
        let port = self.ports.iter().position(|port| port.node == lookup).expect("a lookup is a port of its table");
        let width = output.width() / self.ports.len() as u64;
        draft.field(name, output.clone(), port as u64 * width, width)
    }

    pub fn answer(&self, draft: &mut Draft, node: Node, lookup: Lookup, port: Port) -> Expr {
        let name = draft.name(node);
        let output = match port {
            Port::Found => Some(&self.found),
            Port::Full => self.full.as_ref(),
            _ => self.places.as_ref(),
        };
        let own = self.field(draft, output.expect("a direct table only finds"), lookup.node, name.clone());
        let answer = if port == Port::Slot { slot(draft, lookup, own) } else { draft.expr(lookup.enable).and(own) };
        if matches!(answer, Expr::Bits(_)) { answer } else { draft.logic(name, answer) }
    }

    /// The slot that a port's key had before the last three events.
    pub fn hint(&self, draft: &mut Draft, lookup: Lookup) -> Expr {
        let name = format!("{}_hint", draft.name(lookup.node));
        let place =
            self.field(draft, self.hints.as_ref().expect("a column's table gives hints"), lookup.node, name.clone());
        let slot = slot(draft, lookup, place);
        draft.logic(format!("{name}ed_slot"), slot)
    }

    pub fn connect(&self, draft: &mut Draft) {
        let table = &draft.circuit[self.id];
        let of_ports = |operand: &dyn Fn(&Lookup) -> Node| {
            Expr::concat(self.ports.iter().rev().map(|port| draft.expr(operand(port))))
        };
        let changes = |change: Option<Change>| change.map_or(Expr::bit(false), |change| draft.at_event(change.enable));
        let looks = |change: Option<Change>, port: usize| {
            change.map_or(Expr::bit(false), |_| draft.at_event(self.ports[port].enable))
        };
        let decision = |port: &'static str, expr: Expr| Pin::new(port, expr, 0, CHANGE_SETUP);
        let ahead = |port: &'static str, expr: Expr| Pin::new(port, expr, -self.lead, KEY_SETUP);
        let keys = of_ports(&|port| port.key);
        let insert = changes(table.insert);
        let remove = changes(table.remove);
        let may_insert = looks(table.insert, 0);
        let may_remove = looks(table.remove, self.remover);

        let mut pins = vec![Pin::clock()];
        match (table.kind, self.form) {
            (TableKind::Direct, Form::Direct { .. } | Form::BypassedDirect) => {
                let setup = gates(2 << rams::direct_row_bits(table.key_width));
                pins.push(Pin::new("keys", keys, -self.lead, setup));
                pins.push(Pin::new("early_insert_key", draft.expr(self.ports[0].key), -1, setup));
                pins.push(decision("insert", insert));
            }
            (TableKind::Direct, Form::Occupancy) => {
                let Expr::Bits(found) = &self.found else { unreachable!("an output is a value") };
                let holds = |port: usize| Expr::Bits(found.clone().part(port as u64, 1));
                pins.push(ahead("addresses", keys));
                pins.push(decision("may_fill", may_insert));
                pins.push(decision("fill", if table.remove.is_some() { insert.and(holds(0).not()) } else { insert }));
                pins.push(decision("may_vacate", may_remove));
                pins.push(decision("vacate", remove.and(holds(self.remover))));
            }
            (TableKind::Direct, _) => {
                pins.extend([ahead("keys", keys), decision("insert", insert), decision("remove", remove)])
            }
            (_, form) => {
                let bucket = |bank: usize| of_ports(&|port| port.buckets.expect("a hashed key has buckets")[bank]);
                let victim = self.ports[0].victim.map_or(Expr::word(PLACE_BITS, 0u32), |victim| draft.expr(victim));
                let answered = if form == (Form::Hashed { answers_early: true }) { -1 } else { 0 };
                pins.extend([
                    ahead("tags", keys),
                    ahead("first_buckets", bucket(0)),
                    ahead("second_buckets", bucket(1)),
                ]);
                pins.push(Pin::new("victim", victim, answered, KEY_SETUP));
                if form != Form::Plain {
                    pins.extend([decision("may_insert", may_insert), decision("may_remove", may_remove)]);
                }
                pins.extend([decision("insert", insert), decision("remove", remove)]);
            }
        }
        pins.push(decision("clear", reset(table.section).or(draft.at_event(table.clear))));
        draft.connect(self.element, pins);
    }
}

/// The slot at a place: its bank, the key's bucket there, and its way.
fn slot(draft: &mut Draft, lookup: Lookup, place: Expr) -> Expr {
    let [first, second] = lookup.buckets.expect("a hashed key has buckets").map(|bucket| draft.expr(bucket));
    let bank = draft.select("", place.clone(), 2, 1);
    let way = draft.select("", place, 0, 2);
    Expr::concat([bank.clone(), bank.mux(second, first), way])
}

/// The module for a form with its parameters, and the block RAMs of each of its ports.
fn instance(table: &twinwatch_circuit::Table, form: Form, ports: u64, remover: u64, lead: u64) -> (Kind, u64) {
    let key_bits = u64::from(table.key_width);
    let writers = if remover == 0 { 1 } else { 2 };
    let replaces = u64::from(table.when_full == WhenFull::Replace);
    let (module, mut parameters, block_rams) = match (table.kind, form) {
        (TableKind::Hashed { bucket_bits }, form) => {
            let mut parameters =
                vec![("TAG_BITS", key_bits), ("BUCKET_BITS", bucket_bits.into()), ("REPLACES", replaces)];
            if let Form::Hashed { answers_early } = form {
                parameters.extend([
                    ("LEAD", lead),
                    ("ANSWER_EARLY", answers_early.into()),
                    ("REMOVES", table.remove.is_some().into()),
                ]);
                (Module::Hashed, parameters, rams::hashed(bucket_bits, table.key_width, writers))
            } else {
                (Module::PlainHashed, parameters, 0)
            }
        }
        (_, Form::Direct { is_late }) => (
            Module::Direct,
            vec![("KEY_BITS", key_bits), ("LATENCY", 1 + u64::from(is_late))],
            rams::direct(table.key_width),
        ),
        (_, Form::BypassedDirect) => {
            (Module::BypassedDirect, vec![("KEY_BITS", key_bits)], rams::direct(table.key_width))
        }
        (_, Form::Occupancy) => {
            let parameters = vec![("WIDTH", 1), ("ADDRESS_BITS", key_bits), ("LEAD", lead)];
            (Module::Occupancy, parameters, rams::occupancy(table.key_width, 1, writers))
        }
        _ => (Module::PlainDirect, vec![("KEY_BITS", key_bits)], 0),
    };
    parameters.push(("PORTS", ports));
    parameters.extend(table.remove.map(|_| ("REMOVER", remover)));
    (Kind::Instance(module, parameters), block_rams)
}
