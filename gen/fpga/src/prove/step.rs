//! One event's way through the pipeline, from any state, beside one step of the circuit.
//!
//! The stores are cut out. The circuit's step starts from what each register holds and each store answers when the
//! event comes to it. Each store must then get the circuit's pins, and each register and output must take its value.
//! A reset must clear all that, and keep it still until an event arrives. By induction over the events, the monitor
//! and the circuit then never differ. The back end only says where to look: if that is wrong, the proof fails.

use std::collections::{BTreeMap, BTreeSet};

use twinwatch_circuit::{Circuit, Flag, RegisterId, Split};
use twinwatch_hdl::Module;
use twinwatch_verilog::{Holder, Part, Port, Store as Piece, Verilog};

use super::bench::{Bench, Sample};
use super::library::with_body;
use super::meaning::{Meaning, joined};
use super::pins::Pins;
use super::store::Store;
use super::task::Task;

pub const LABEL: &str = "pipeline";
const COUNTER_BODY: &str = "  reg [WIDTH-1:0] count_q;\n  assign count = count_q;\n  \
    always @(posedge clk) if (clear) count_q <= 0; else if (step && !(SATURATES && &count_q)) count_q <= count_q + 1;\n";

/// The pipeline's proof, and the stores whose contracts it takes for granted.
pub struct Step {
    pub task: Task,
    pub stores: BTreeSet<Store>,
}

/// The meaning of each circuit of a monitor, with the outputs of one as the inputs of the next.
fn meanings<'a>(circuit: &'a Circuit, split: Option<&'a Split>, monitor: &Verilog) -> BTreeMap<Part, Meaning<'a>> {
    let inputs: Vec<String> = monitor.inputs.iter().map(|port| format!("event_{}", port.name)).collect();
    let Some(split) = split else { return BTreeMap::from([(Part::Main, Meaning::new(circuit, "", &inputs))]) };
    let output = |meaning: &Meaning, index: usize| meaning.after(meaning.circuit.outputs[index].register);
    let mut parts = BTreeMap::new();
    for (index, site) in split.sites.iter().enumerate() {
        let own: Vec<String> = site.inputs.iter().map(|&input| inputs[input].clone()).collect();
        parts.insert(Part::Local(index), Meaning::new(&site.local, &format!("local{index}_"), &own));
    }
    let mut reports = Vec::new();
    for (index, site) in split.sites.iter().enumerate() {
        let sent =
            site.received.iter().enumerate().flat_map(|(from, details)| details.iter().map(move |&it| (from, it)));
        let received: Vec<String> = sent.map(|(from, detail)| output(&parts[&Part::Local(from)], detail)).collect();
        let judge = Meaning::new(&site.judge, &format!("judge{index}_"), &received);
        reports.extend((0..site.judge.outputs.len()).map(|detail| output(&judge, detail)));
        parts.insert(Part::Judge(index), judge);
    }
    parts.insert(Part::Main, Meaning::new(&split.combiner, "", &reports));
    parts
}

/// A wire that keeps state: the step starts from it, and a clock later it must be what the step has left.
fn state(bench: &mut Bench, now: Sample, [before, after]: [String; 2], start: Option<String>) {
    let taken = bench.take(&now);
    bench.give(before, taken);
    let next = Sample { clock: now.clock + 1, ..now };
    match start {
        Some(start) => bench.expect_always(&next, after, &start),
        None => bench.expect(&next, after, "1'b1"),
    }
}

/// The stub that stands for a store is of the kind and the size whose contract is proved.
fn identify(bench: &mut Bench, path: &str, store: &Store) {
    let shown = store.parameters.iter().cloned().chain([("kind".to_owned(), store.identity())]);
    for (name, value) in shown {
        let found = bench.probe(&format!("{path}.f_{name}"), 64);
        bench.require(path, format!("{found}== 64'd{value}"));
    }
}

fn follow(bench: &mut Bench, meaning: &Meaning, holder: &Holder, store: Option<&Store>) -> Option<()> {
    let circuit = meaning.circuit;
    for (slot, path) in holder.paths.iter().enumerate() {
        let wire = |path: String, width: u64| Sample { path, width, clock: holder.stage, is_pin: false };
        store.inspect(|store| identify(bench, path, store));
        match holder.store {
            Piece::Register(id) => {
                let path = if store.is_some() { format!("{path}.count") } else { path.clone() };
                let now = wire(path, circuit.bits(twinwatch_circuit::State::Register(id)));
                let start = circuit[id].axes.is_empty().then(|| meaning.start(id));
                state(bench, now, [meaning.before(id), meaning.after(id)], start);
            }
            Piece::Pool(id) => {
                let now = wire(format!("{path}.live"), circuit[id].slots);
                state(bench, now, [meaning.live(id), meaning.live_after(id)], Some("0".to_owned()));
            }
            Piece::Table(_) | Piece::Read(_) => {
                let nodes = &holder.held.as_ref()?.nodes;
                let mut pins = Pins { bench, meaning, store: store?, path, stage: holder.stage };
                match holder.store {
                    Piece::Table(id) => pins.table(id, nodes)?,
                    _ => pins.memory(nodes, slot as u64)?,
                }
            }
        }
    }
    Some(())
}

/// Each output port has the bits of its registers as the event has left them.
fn outputs(bench: &mut Bench, meaning: &Meaning, compared: &[Port], latency: u32) {
    let circuit = meaning.circuit;
    let masks = Flag::ALL.map(|flag| (0..circuit.property_count()).map(|bit| circuit.flag(flag, bit)).collect());
    let details = circuit.details().map(|(register, ..)| vec![Some(register)]);
    for (port, registers) in compared.iter().zip(masks.into_iter().chain(details)) {
        let bits =
            |of: &dyn Fn(RegisterId) -> String| joined(registers.iter().map(|it| it.map_or("1'b0".to_owned(), of)));
        let sample = Sample { path: port.name.clone(), width: port.width.into(), clock: latency, is_pin: false };
        bench.expect_always(&sample, bits(&|id| meaning.after(id)), &bits(&|id| meaning.start(id)));
    }
}

/// The proof for some outputs and the holders that they depend on, unless a store fits no contract.
pub fn step(
    circuit: &Circuit,
    split: Option<&Split>,
    monitor: &Verilog,
    is_needed: impl Fn(&Holder) -> bool,
    compared: &[Port],
) -> Option<Step> {
    let meanings = meanings(circuit, split, monitor);
    let mut bench = Bench::new(monitor, meanings.values().map(|meaning| meaning.text.as_str()).collect());
    let (mut stores, mut stubs) = (BTreeSet::new(), BTreeSet::new());
    for holder in &monitor.holders {
        let meaning = &meanings[&holder.part];
        // A pool's allocator is small enough to stay in.
        let held = holder.held.as_ref().filter(|held| held.module != Module::Pool);
        let store = held.map(|held| Store::new(meaning.circuit, holder.store, held));
        stubs.extend(held.map(|held| {
            with_body(held.module, &held.prefix, if held.module == Module::Counter { COUNTER_BODY } else { "" })
        }));
        if is_needed(holder) {
            follow(&mut bench, meaning, holder, store.as_ref())?;
            stores.extend(store);
        }
    }
    outputs(&mut bench, &meanings[&Part::Main], compared, monitor.latency);
    let task = Task {
        label: LABEL,
        top: format!("{}_step", monitor.name),
        harness: format!("{}{bench}\n", stubs.into_iter().collect::<String>()),
        checks: bench.subjects(),
        clocks: bench.last_clock() + 1,
        is_miter: true,
    };
    Some(Step { task, stores })
}
