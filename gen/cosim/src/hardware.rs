//! The Verilog in a simulator: every output is compared on every clock, idle ones and those around a reset too.

use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use askama::Template;
use num_bigint::BigUint;
use twinwatch_circuit::ones;
use twinwatch_emit::verilog::{self, Verilog, range};
use twinwatch_sim::{Simulator, from_words};

use crate::{Comparison, Episode, Monitor, Outputs, Target, inputs, present};
use twinwatch_tools::run;

#[derive(Template)]
#[template(path = "bench.v", escape = "none")]
struct Bench<'a> {
    monitor: &'a Verilog,
}

impl Bench<'_> {
    fn range(&self, port: &verilog::Port) -> String {
        range(port.width.into())
    }
}

#[derive(Clone, Copy)]
enum Clock {
    Reset,
    /// `en` is low, and the inputs are noise.
    Idle,
    Event(usize),
    /// An event that is still in the pipeline when the next reset comes, and must leave no trace.
    Doomed,
}

/// The clocks of an episode. Events mostly come back to back, which is the hard case.
fn clocks(episode: &Episode, latency: u32) -> Vec<Clock> {
    let mut random = fastrand::Rng::with_seed(episode.events.len() as u64);
    let mut clocks = vec![Clock::Reset];
    for event in 0..episode.events.len() {
        clocks.push(Clock::Event(event));
        clocks.extend(std::iter::repeat_n(Clock::Idle, if random.u8(..8) == 0 { random.usize(1..=3) } else { 0 }));
    }
    clocks.extend((1..latency).map(|_| if random.u8(..4) == 0 { Clock::Idle } else { Clock::Doomed }));
    clocks
}

fn write_stimulus(monitor: &Monitor, episodes: &[&Episode], latency: u32, path: &Path) -> Result<()> {
    let (mut file, mut random) = (BufWriter::new(File::create(path)?), fastrand::Rng::with_seed(0));
    let words: u32 = monitor.circuit.inputs.iter().map(|input| input.width.div_ceil(u64::BITS)).sum();
    for episode in episodes {
        for clock in clocks(episode, latency) {
            let noise: Vec<u64> = (0..words).map(|_| random.u64(..)).collect();
            let (rst, en, event) = match clock {
                Clock::Reset => (1, random.u8(..2), &noise),
                Clock::Idle => (0, 0, &noise),
                Clock::Event(event) => (0, 1, &episode.events[event]),
                Clock::Doomed => (0, 1, random.choice(&episode.events).unwrap_or(&noise)),
            };
            write!(file, "{rst} {en}")?;
            for (words, input) in inputs(monitor.circuit, event).zip(&monitor.circuit.inputs) {
                write!(file, " {:x}", from_words(words) & ones(input.width))?;
            }
            writeln!(file)?;
        }
    }
    Ok(file.flush()?)
}

fn simulate(target: Target, bench: &str, work: &Path) -> Result<()> {
    if target == Target::Icarus {
        run(
            Command::new("iverilog").args([
                "-g2005",
                "-DOWN_CLOCK",
                "-s",
                bench,
                "-o",
                "bench",
                "bench.v",
                "monitor.v",
            ]),
            work,
        )?;
        return run(Command::new("vvp").args(["-n", "bench"]), work).map(drop);
    }
    std::fs::write(work.join("main.cpp"), include_str!("../templates/main.cpp"))?;
    let quick_build = ["-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0"];
    let options =
        ["--cc", "--exe", "--build", "-j", "0", "--x-initial", "unique", "--prefix", "Vbench", "--top-module", bench];
    run(Command::new("verilator").args(options).args(quick_build).args(["bench.v", "monitor.v", "main.cpp"]), work)?;
    run(&mut Command::new(work.join("obj_dir/Vbench")), work).map(drop)
}

pub fn compare(monitor: &Monitor, target: Target, episodes: &[Episode], work: &Path) -> Result<Comparison> {
    let generated = monitor.verilog()?;
    let source = monitor.folder.join(&generated.file.path);
    std::fs::copy(&source, work.join("monitor.v")).with_context(|| format!("cannot read {}", source.display()))?;
    std::fs::write(work.join("bench.v"), Bench { monitor: &generated }.to_string())?;
    let episodes: Vec<&Episode> = episodes.iter().filter(|episode| episode.lost_before.is_none()).collect();
    write_stimulus(monitor, &episodes, generated.latency, &work.join("stimulus.txt"))?;
    simulate(target, &format!("{}_bench", generated.name), work)?;

    let (outputs, mut lines) =
        (Outputs::new(monitor.circuit, true), BufReader::new(File::open(work.join("outputs.txt"))?).lines());
    let mut comparison = Comparison { events: 0, difference: None, note: None };
    for episode in episodes {
        let (mut simulator, clocks, mut last_event) =
            (Simulator::new(monitor.circuit), clocks(episode, generated.latency), None);
        for index in 0..clocks.len() {
            if let Some(Clock::Event(event)) =
                (index + 1).checked_sub(generated.latency as usize).map(|entered| clocks[entered])
            {
                present(&mut simulator, monitor.circuit, &episode.events[event]);
                simulator.step();
                (last_event, comparison.events) = (Some(event), comparison.events + 1);
            }
            let line = lines.next().transpose()?.unwrap_or_default();
            let found = line
                .split_whitespace()
                .map(|digits| BigUint::parse_bytes(digits.as_bytes(), 16).ok_or_else(|| digits.to_owned()));
            comparison.difference = outputs.difference(&simulator, found, episode, last_event);
            if comparison.difference.is_some() {
                return Ok(comparison);
            }
        }
    }
    Ok(comparison)
}
