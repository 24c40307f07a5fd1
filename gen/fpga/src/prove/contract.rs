//! Each store of the shipped file against its meaning, at the size in use, by induction.
//!
//! A contract follows one address, which may be any. Each RAM becomes the one cell at that address, and gives anything
//! for every other, so a proof costs no more for a deep store than for a shallow one.

use askama::Template;
use twinwatch_circuit::{WAYS, WINDOW_WAYS};
use twinwatch_hdl::Module;
use twinwatch_verilog::direct_row_bits;

use super::library::with_body;
use super::store::Store;
use super::task::Task;

const ONE_CELL: &str = include_str!("../../templates/proof/one_cell.v");

/// The array of flip-flops inside a plain store, as `cells`.
#[derive(Template)]
#[template(path = "proof/cells.v", escape = "none")]
struct Cells {
    array: &'static str,
    depth: u64,
    width: u64,
}

/// A `tw_direct` inside a store, and the key that is followed in it.
#[derive(Template)]
#[template(path = "proof/direct_state.v", escape = "none")]
struct DirectState<'a> {
    /// What its wires are called. `NAME_PORT` says whether that port's copy holds the key.
    name: String,
    path: String,
    key: &'a str,
    key_bits: u64,
    row_bits: u64,
    ports: u64,
}

/// A `tw_occupancy` inside a store, and the address that is followed in it.
#[derive(Template)]
#[template(path = "proof/occupancy_state.v", escape = "none")]
struct OccupancyState<'a> {
    /// What its wires are called. `NAME` is the bits in its RAMs, and `NAME_alike` says that every port has the same.
    name: String,
    path: String,
    address: &'a str,
    address_bits: u64,
    width: u64,
    ports: u64,
    copies: u64,
}

impl<'a> DirectState<'a> {
    fn new(name: String, path: String, key: &'a str, key_bits: u64, ports: u64) -> Self {
        DirectState { name, path, key, key_bits, row_bits: direct_row_bits(key_bits as u32).into(), ports }
    }
}

impl OccupancyState<'_> {
    fn written(&self, copy: &u64) -> DirectState<'_> {
        let path = format!("{}.g_copy[{copy}].u_written", self.path);
        DirectState::new(format!("{}_written{copy}", self.name), path, self.address, self.address_bits, self.ports)
    }
}

#[derive(Template)]
#[template(path = "proof/contract.v", escape = "none")]
struct Contract<'a> {
    store: &'a Store,
}

impl Contract<'_> {
    /// The clocks after which nothing but the followed cells is left of the state that it began in.
    fn induction_depth(&self) -> u64 {
        match self.store.module {
            Module::Occupancy | Module::Hashed => self.store.get("LEAD") + 5,
            Module::Column => 7,
            Module::Window => 10,
            Module::PlainMemory | Module::PlainDirect | Module::PlainHashed => 1,
            _ => 3,
        }
    }

    fn cells(&self) -> Cells {
        let store = self.store;
        match store.module {
            Module::PlainMemory => Cells { array: "cells_q", depth: store.get("DEPTH"), width: store.get("WIDTH") },
            _ => Cells { array: "tags_q", depth: 8 << store.get("BUCKET_BITS"), width: store.get("TAG_BITS") },
        }
    }

    /// The module with its parameters, as the monitor instantiates it.
    fn instance(&self) -> String {
        let parameters: Vec<String> =
            self.store.parameters.iter().map(|(name, value)| format!(".{name}({value})")).collect();
        format!("{} #({}) u_store", self.store.name(), parameters.join(", "))
    }

    fn direct(&self) -> DirectState<'static> {
        let path = if self.store.module == Module::Direct { "u_store" } else { "u_store.u_set" };
        DirectState::new(
            "stored".to_owned(),
            path.to_owned(),
            "followed",
            self.store.get("KEY_BITS"),
            self.store.get("PORTS"),
        )
    }

    fn occupancy(
        &self,
        name: String,
        path: String,
        address: &'static str,
        address_bits: u64,
        width: u64,
    ) -> OccupancyState<'static> {
        let copies = if self.store.get("REMOVER") == 0 { 1 } else { 2 };
        OccupancyState { name, path, address, address_bits, width, ports: self.store.get("PORTS").max(1), copies }
    }

    fn own_occupancy(&self) -> OccupancyState<'static> {
        self.occupancy("stored".to_owned(), "u_store".to_owned(), "followed", self.store.get("ADDRESS_BITS"), 1)
    }

    /// The bits of each way of a bank's followed bucket.
    fn bank_occupancy(&self, bank: &usize) -> OccupancyState<'static> {
        let (instance, ways) =
            if self.store.module == Module::Window { ("u_comings", WINDOW_WAYS) } else { ("u_occupancy", WAYS) };
        let path = format!("u_store.g_bank[{bank}].{instance}");
        self.occupancy(
            format!("stored{bank}"),
            path,
            ["followed0", "followed1"][*bank],
            self.store.get("BUCKET_BITS"),
            ways,
        )
    }
}

/// The proof of a store's contract, if it has one.
pub fn task(store: &Store) -> Option<Task> {
    use Module::*;
    let is_plain = store.plain_bits().is_some();
    let has_contract = is_plain
        || matches!(
            store.module,
            Memory | BypassedMemory | Column | Direct | BypassedDirect | Occupancy | Hashed | Window | Counter
        );
    let contract = Contract { store };
    has_contract.then(|| Task {
        label: store.module.name(),
        top: format!("{}contract", store.prefix),
        harness: format!("{}{contract}\n", with_body(Ram, &store.prefix, ONE_CELL)),
        checks: ["answers", "holds"].map(|check| format!("what {} {check}", store.name())).into(),
        clocks: contract.induction_depth() as u32 + 1,
        is_miter: is_plain,
    })
}
