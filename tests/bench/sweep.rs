//! A hundred million events through starved stores, in Verilator beside the host simulation.
//!
//! `cosim`'s stimulus is dear to find, so each of its episodes is played many times with all keys renamed. That keeps
//! which are equal, and changes which collide.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use twinwatch_circuit::{Circuit, OutputId, Role};
use twinwatch_cosim::{Episode, present, stimulus};
use twinwatch_plan::Target;
use twinwatch_sim::Simulator;
use twinwatch_verilog::Verilog;

use crate::measure::{output, row, table};

const EVENTS: usize = 100_000_000;
const FOUND_AT_ONCE: usize = 20_000;
const PLAYS: usize = 50;

const INPUTS: &str = "input go, back, clear: bool; input key, other: u32; input value: u4; runs calls = each when go;";
const STORES: [(&str, &str); 10] = [
    ("direct", "property p reset clear: forall a, b in calls: a.key[7:0] == b.key[7:0] -> a.value == b.value;"),
    ("hashed", "property p reset clear with capacity 8: forall a, b in calls: a != b -> a.key != b.key;"),
    ("values", "property p reset clear with capacity 8: forall a, b in calls: a.key == b.key -> a.value == b.value;"),
    ("window", "property p reset clear with window 32: forall a, b in calls: a != b -> a.key != b.key;"),
    ("recent", "property p reset clear with window 17: forall a, b in calls: a.key == b.key -> a.value == b.value;"),
    (
        "tree",
        "runs ops = every 3; property p reset clear with capacity 8:
            forall a, b in ops: a.back == b.back weak_until a.key != b.key;",
    ),
    (
        "slices",
        "property p reset clear with capacity 8: always (go -> freeze k = key: freeze v = value:
            next ((back && key == k -> value == v) weak_until (go && key == k)));",
    ),
    (
        "queue",
        "queue q reset clear with depth 2, capacity 2 { push when go by key { value }; pop when back by other; }
         property p: always (back && q.found -> q.value == value);",
    ),
    (
        "ids",
        "queue q reset clear with depth 4 { push when go by key[2:0] { value }; pop when back by other[2:0]; }
         property p: always ((back -> q.found && q.value == value) && q.oldest < 40);",
    ),
    (
        "register",
        "reg held: u4 by key when go with capacity 2 next if clear then 0 else value;
         property p: always (back -> held(other) == value);",
    ),
];

fn build(folder: &Path, verilog: &Verilog) {
    let inputs = verilog.inputs.iter().zip(2..).map(|(port, word)| format!("monitor.{} = word[{word}];", port.name));
    let outputs: Vec<String> = verilog.outputs.iter().map(|port| format!("monitor.{}", port.name)).collect();
    let ports = format!(
        "#define INPUT_COUNT {}\n#define SET_INPUTS {}\n#define OUTPUTS {}\n",
        verilog.inputs.len(),
        String::from_iter(inputs),
        outputs.join(", ")
    );
    for (name, text) in
        [("ports.h", &ports[..]), ("monitor.v", &verilog.file.text), ("sweep.cpp", include_str!("sweep.cpp"))]
    {
        std::fs::write(folder.join(name), text).unwrap();
    }
    let options =
        ["--cc", "--exe", "--build", "--x-initial", "unique", "--prefix", "Vmonitor", "-MAKEFLAGS", "OPT_FAST=-O2"];
    let built = output(Command::new("verilator").args(options).args(["monitor.v", "sweep.cpp"]).current_dir(folder));
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
}

#[derive(Default)]
struct Counts {
    /// The events that met an undecided property.
    events: usize,
    resets: usize,
    violations: usize,
    overflows: usize,
}

/// The words of some clocks, and what the monitor must give after each.
#[derive(Default)]
struct Script {
    inputs: Vec<u8>,
    expected: Vec<u8>,
}

impl Script {
    fn clock(&mut self, is_reset: bool, is_event: bool, event: &[u64]) {
        for word in [is_reset.into(), is_event.into()].iter().chain(event) {
            self.inputs.extend_from_slice(&word.to_le_bytes());
        }
    }

    /// The last events are still in the pipeline at the next reset.
    fn play(&mut self, circuit: &Circuit, latency: usize, episode: &Episode, random: &mut Rng, counts: &mut Counts) {
        let is_detail = |&id: &OutputId| matches!(circuit[id].role, Role::Detail { .. });
        let details: Vec<OutputId> = (0..circuit.outputs.len()).map(OutputId).filter(is_detail).collect();
        let outputs = |simulator: &Simulator| -> Vec<u8> {
            let details = details.iter().map(|&id| u64::try_from(simulator.output(id)).unwrap());
            simulator.flags().into_iter().chain(details).flat_map(u64::to_le_bytes).collect()
        };
        let renaming = random.u32(..);
        let renamings: Vec<u64> =
            circuit.inputs.iter().map(|it| if it.width == 32 { renaming.into() } else { 0 }).collect();
        let mut simulator = Simulator::new(circuit);
        let mut flags = simulator.flags();
        let mut shown = outputs(&simulator);
        let mut event = vec![0; renamings.len()];
        self.clock(true, random.bool(), &event);
        (0..latency).for_each(|_| self.expected.extend_from_slice(&shown));
        for original in &episode.events {
            if random.u8(..16) == 0 {
                self.clock(false, false, &event);
                self.expected.extend_from_slice(&shown);
            }
            for (index, input) in circuit.inputs.iter().enumerate() {
                event[index] = (original[index] ^ renamings[index]) & (u64::MAX >> (u64::BITS - input.width));
            }
            self.clock(false, true, &event);
            counts.events += usize::from(flags[0] == 0);
            present(&mut simulator, circuit, &event);
            simulator.step();
            // The other outputs change only with a flag.
            if simulator.flags() != flags {
                flags = simulator.flags();
                shown = outputs(&simulator);
            }
            self.expected.extend_from_slice(&shown);
        }
        (1..latency).for_each(|_| self.clock(false, random.bool(), &event));
        counts.resets += 1;
        counts.violations += flags[0] as usize;
        counts.overflows += flags[2] as usize;
    }
}

fn sweep(folder: &Path, name: &str, property: &str) -> Counts {
    let spec = twinwatch_lang::compile(&format!("{INPUTS}\n{property}")).unwrap();
    let circuit = &twinwatch_plan::plan(&spec, Target::Device).unwrap().circuit;
    let verilog = twinwatch_verilog::generate(circuit, name);
    build(folder, &verilog);
    let mut counts = Counts::default();
    let mut seed = 0;
    while counts.events < EVENTS / STORES.len() {
        seed += 1;
        let mut random = Rng::with_seed(seed);
        let mut script = Script::default();
        let (episodes, _) = stimulus(circuit, seed, FOUND_AT_ONCE);
        for episode in episodes.iter().cycle().take(PLAYS * episodes.len()) {
            script.play(circuit, verilog.latency as usize, episode, &mut random, &mut counts);
        }
        std::fs::write(folder.join("clocks"), &script.inputs).unwrap();
        let clocks = File::open(folder.join("clocks")).unwrap();
        let found = output(Command::new(folder.join("obj_dir/Vmonitor")).stdin(clocks)).stdout;
        assert!(found == script.expected, "`{name}` differs from the host simulation with seed {seed}");
    }
    counts
}

pub fn measure(folder: &Path) {
    table("Verilator beside the host simulation", &["Store", "Events", "Resets", "Violated", "Incomplete"]);
    for (name, property) in STORES {
        let own = folder.join(name);
        std::fs::create_dir(&own).unwrap();
        let Counts { events, resets, violations, overflows } = sweep(&own, name, property);
        row(&[name.to_owned(), events.to_string(), resets.to_string(), violations.to_string(), overflows.to_string()]);
    }
}
