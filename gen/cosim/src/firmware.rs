//! The crate in a small program that plays a file of events: on this machine, or on an emulated Cortex-M0.

use std::fs::File;
use std::io::{BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use askama::Template;
use twinwatch_circuit::{Role, ones};
use twinwatch_emit::rust::{self, Crate, Field, Native};
use twinwatch_sim::{Simulator, from_words};
use twinwatch_tools::run;

use crate::target::CORTEX_M0;
use crate::{Comparison, Episode, Monitor, Outputs, Target, present};

/// The RAM of a real micro:bit v1.
const MICROBIT_RAM: u64 = 16 << 10;
/// What the emulated chip gets beyond the monitor's state, so that no monitor's code is too large to try.
const SPARE_BYTES: u64 = 16 << 20;

/// The first word of each record of the stimulus.
const STEP: u64 = 0;
const RESET: u64 = 1;
const LOST: u64 = 2;

#[derive(Template)]
#[template(path = "player.rs.txt", escape = "none")]
struct Player<'a> {
    emulated: bool,
    /// Each field of the event, with the expression that reads it from the record.
    inputs: Vec<(&'a str, String)>,
    record_words: usize,
    /// The expression for each word of the witness.
    witness: Vec<String>,
    /// Room for the monitor, and for a copy of it while it is reset.
    stack_bytes: u64,
}

fn words(field: &Field) -> usize {
    field.width.div_ceil(u64::BITS) as usize
}

fn player(generated: &Crate, emulated: bool, stack_bytes: u64) -> Player<'_> {
    let mut record_words = 1;
    let read = |field: &Field| {
        let at = record_words;
        record_words += words(field);
        match field.ty {
            Native::Bool => format!("record[{at}] & 1 == 1"),
            Native::Words(_) => format!("core::array::from_fn(|word| record[{at} + word])"),
            ty if words(field) == 1 => format!("record[{at}] as {ty}"),
            ty => format!("(u128::from(record[{}]) << 64 | u128::from(record[{at}])) as {ty}", at + 1),
        }
    };
    let inputs =
        generated.event.iter().map(|field| field.name.as_str()).zip(generated.event.iter().map(read)).collect();
    let write = |(field, word): (&Field, usize)| match field.ty {
        Native::Words(_) => format!("witness.{}[{word}]", field.name),
        _ => format!("(witness.{} as u128 >> {}) as u64", field.name, 64 * word),
    };
    let witness = generated
        .witness
        .iter()
        .filter(|_| !emulated)
        .flat_map(|field| (0..words(field)).map(move |word| (field, word)));
    Player { emulated, inputs, record_words, witness: witness.map(write).collect(), stack_bytes }
}

fn write_stimulus(episodes: &[Episode], record_words: usize, path: &Path) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    let blank = vec![0; record_words - 1];
    let mut record = |command: u64, event: &[u64]| {
        [command].iter().chain(event).try_for_each(|word| file.write_all(&word.to_le_bytes()))
    };
    for episode in episodes {
        record(RESET, &blank)?;
        for (index, event) in episode.events.iter().enumerate() {
            if episode.lost_before == Some(index) {
                record(LOST, &blank)?;
            }
            record(STEP, event)?;
        }
    }
    Ok(file.flush()?)
}

fn build_and_play(monitor: &Monitor, generated: &Crate, player: &Player, work: &Path) -> Result<()> {
    // The crate is copied, so that the build leaves nothing in the user's folder and no path needs quoting.
    for file in &generated.files {
        let (from, to) = (monitor.folder.join(&generated.name).join(&file.path), work.join("monitor").join(&file.path));
        std::fs::create_dir_all(to.parent().unwrap_or(work))?;
        std::fs::copy(&from, to).with_context(|| format!("cannot read {}", from.display()))?;
    }
    let folder = work.join("player");
    std::fs::create_dir_all(folder.join("src"))?;
    let features = if player.emulated { "" } else { "\"witness\"" };
    let manifest =
        include_str!("../templates/player.toml").replace("$NAME", &generated.name).replace("$FEATURES", features);
    std::fs::write(folder.join("Cargo.toml"), manifest)?;
    std::fs::write(folder.join("src/main.rs"), player.to_string())?;
    let mut cargo = Command::new("cargo");
    cargo.args(["rustc", "--offline", "--quiet", "--target-dir", "target"]).env_remove("CARGO_BUILD_TARGET");
    if !player.emulated {
        run(&mut cargo, &folder)?;
        return run(&mut Command::new(folder.join("target/debug/twinwatch-player")), work).map(drop);
    }
    let memory = player.stack_bytes.next_multiple_of(1 << 16) + SPARE_BYTES;
    std::fs::write(folder.join("link.x"), include_str!("../templates/link.x").replace("$BYTES", &memory.to_string()))?;
    run(cargo.args(["--release", "--target", CORTEX_M0, "--", "-Clink-arg=-Tlink.x"]), &folder)?;
    let mut qemu = Command::new("qemu-system-arm");
    qemu.args(["-M", "microbit", "-display", "none", "-serial", "none", "-monitor", "none", "-semihosting"]);
    qemu.args(
        ["sram", "flash"].iter().flat_map(|kind| ["-global".to_owned(), format!("nrf51-soc.{kind}-size={memory}")]),
    );
    run(qemu.args(["-kernel", &format!("player/target/{CORTEX_M0}/release/twinwatch-player")]), work).map(drop)
}

pub fn compare(monitor: &Monitor, target: Target, episodes: &[Episode], work: &Path) -> Result<Comparison> {
    let (circuit, emulated) = (monitor.circuit, target == Target::Qemu);
    let generated = monitor.firmware();
    let built = circuit.needed_by(|output| !emulated || matches!(output.role, Role::Flag(..)));
    let bytes: u64 =
        circuit.all_state().filter(|&state| built.state(state)).map(|state| rust::ram_bytes(circuit, state)).sum();
    let player = player(&generated, emulated, 8 * bytes);
    write_stimulus(episodes, player.record_words, &work.join("stimulus.bin"))?;
    build_and_play(monitor, &generated, &player, work)?;

    let note = (emulated && bytes > MICROBIT_RAM)
        .then(|| format!("its {bytes} bytes need more RAM than a real micro:bit has"));
    let (mut comparison, outputs) =
        (Comparison { events: 0, difference: None, note }, Outputs::new(circuit, !emulated));
    let widths: Vec<u32> = [u64::BITS; 3]
        .into_iter()
        .chain(generated.witness.iter().filter(|_| !emulated).map(|field| field.width))
        .collect();
    let mut file = BufReader::new(File::open(work.join("outputs.bin"))?);
    for episode in episodes {
        let mut simulator = Simulator::new(circuit);
        for (index, event) in episode.events.iter().enumerate() {
            if episode.lost_before == Some(index) {
                simulator.lost();
            }
            present(&mut simulator, circuit, event);
            simulator.step();
            let mut word = |_| {
                let mut bytes = [0; 8];
                file.read_exact(&mut bytes).ok().map(|()| u64::from_le_bytes(bytes))
            };
            let found = widths.iter().map_while(|&width| {
                Some(Ok(from_words(&(0..width.div_ceil(u64::BITS)).map(&mut word).collect::<Option<Vec<u64>>>()?)
                    & ones(width)))
            });
            (comparison.difference, comparison.events) =
                (outputs.difference(&simulator, found, episode, Some(index)), comparison.events + 1);
            if comparison.difference.is_some() {
                return Ok(comparison);
            }
        }
    }
    Ok(comparison)
}
