//! A store of the shipped file: a hand-written module, with the parameters that its place in the circuit calls for.

use twinwatch_circuit::{Circuit, Op, WhenFull};
use twinwatch_hdl::Module;
use twinwatch_verilog::{Held, Store as Piece};

use super::library::{identity, parameters};

/// A proof of a larger plain store takes minutes.
const MOST_PLAIN_BITS: u64 = 1024;

/// A module with all of its parameters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Store {
    pub module: Module,
    /// What stands before its name in the file.
    pub prefix: String,
    pub parameters: Vec<(String, u64)>,
}

/// The parameters that decide what a store means. The back end is believed only about those that choose its form.
fn required(circuit: &Circuit, piece: Piece, held: &Held) -> Vec<(&'static str, u64)> {
    match piece {
        Piece::Register(id) => vec![("WIDTH", circuit[id].width.into())],
        Piece::Pool(_) => Vec::new(),
        Piece::Read(node) => {
            let (Op::Read(id, _) | Op::ReadThrough(id)) = circuit[node].op else { unreachable!("a port is a read") };
            let address_bits = circuit[id].address_width().into();
            let width = held.nodes.iter().map(|&field| u64::from(circuit[field].width)).sum();
            vec![
                ("WIDTH", width),
                ("DEPTH", circuit[id].depth),
                ("ADDRESS_BITS", address_bits),
                ("SLOT_BITS", address_bits),
            ]
        }
        Piece::Table(id) => {
            let table = &circuit[id];
            let remover = table.remove.and_then(|remove| held.nodes.iter().position(|&port| port == remove.lookup));
            let mut required = vec![
                ("WIDTH", 1),
                ("PORTS", held.nodes.len() as u64),
                ("REMOVER", remover.unwrap_or(0) as u64),
                ("REMOVES", table.remove.is_some().into()),
                ("REPLACES", (table.when_full == WhenFull::Replace).into()),
            ];
            required.extend(["KEY_BITS", "ADDRESS_BITS", "TAG_BITS"].map(|name| (name, table.key_width.into())));
            required.extend(table.kind.bucket_bits().map(|bits| ("BUCKET_BITS", bits.into())));
            required.extend([("LENGTH", table.slots()), ("STEP_BITS", table.slot_width().into())]);
            required
        }
    }
}

impl Store {
    pub fn new(circuit: &Circuit, piece: Piece, held: &Held) -> Store {
        let required = required(circuit, piece, held);
        let value = |(name, default): (String, u64)| {
            let given = required.iter().chain(&held.parameters).find(|(own, _)| *own == name);
            (name, given.map_or(default, |&(_, value)| value))
        };
        let parameters = parameters(held.module).into_iter().map(value).collect();
        Store { module: held.module, prefix: held.prefix.clone(), parameters }
    }

    /// A parameter, or 0 if the module has no such one.
    pub fn get(&self, name: &str) -> u64 {
        self.parameters.iter().find(|(own, _)| own == name).map_or(0, |&(_, value)| value)
    }

    /// The module's name in the file.
    pub fn name(&self) -> String {
        format!("{}{}", self.prefix, self.module.name())
    }

    /// What its stub shows, to tell it from that of any other module in the file.
    pub fn identity(&self) -> u64 {
        identity(self.module, &self.prefix)
    }

    /// The bits that it holds, if it is plain: a store that answers at once from flip-flops, all of which a proof keeps.
    pub fn plain_bits(&self) -> Option<u64> {
        match self.module {
            Module::PlainMemory => Some(self.get("DEPTH") * self.get("WIDTH")),
            Module::PlainDirect => Some(1 << self.get("KEY_BITS")),
            Module::PlainHashed => Some((8 << self.get("BUCKET_BITS")) * self.get("TAG_BITS")),
            _ => None,
        }
    }

    /// Whether it is to be taken for the definition of its kind, which a plain store nearly is, rather than be proved.
    pub fn is_definition(&self) -> bool {
        self.module == Module::PlainWindow || self.plain_bits() > Some(MOST_PLAIN_BITS)
    }

    /// Whether it tells, two clocks before it decides, where a key was before the last three events.
    pub fn gives_hints(&self) -> bool {
        self.module == Module::Hashed && self.get("LEAD") == 5
    }
}
