//! Yosys and its model checker, at work on a task.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use indexmap::IndexSet;
use twinwatch_tools::{ABC, YOSYS};

use super::task::Task;
use super::waveform::Gates;

/// From one module to gates. `-keepdc` keeps what has no start value arbitrary, and `setundef` makes each x anything.
/// `aigmap` is quicker than `techmap` on the cells that it knows.
pub const TO_GATES: &str = "opt_expr -keepdc; opt_merge -keepdc; opt_clean; setundef -undriven -anyseq; dffunmap; aigmap; \
                        techmap; aigmap; setundef -undriven -anyseq";
/// Merges the gates that do the same. It leaves little of two like designs, and only slows down any other proof.
const SWEEP: &str = "&fraig -x -C 500; ";
const FAILED: &str = "was asserted in frame";
/// The seconds that a search may take to get ready.
const PATIENCE: u32 = 60;

/// The clocks that lead to a difference.
pub struct Counterexample {
    /// How many.
    pub depth: u32,
    /// What differs at their end.
    pub differing: Vec<String>,
    /// As a VCD.
    pub waveform: String,
}

/// What a model checker found.
pub enum Finding {
    /// Nothing can ever go wrong.
    Proved,
    /// Nothing can in so many clocks.
    Bounded(u32),
    Failed(Counterexample),
}

/// A task as gates, in a folder that has the shipped file.
struct Checker<'a> {
    folder: &'a Path,
    task: &'a Task,
    gates: Gates,
}

/// The number that follows `label` in `text`.
fn number_after(text: &str, label: &str) -> Option<u32> {
    text.rsplit_once(label)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn after(seconds: u32) -> Instant {
    Instant::now() + Duration::from_secs(seconds.into())
}

fn no_answer(said: &str) -> anyhow::Error {
    anyhow!("`{}` gave no answer:\n{said}", ABC.name)
}

impl<'a> Checker<'a> {
    /// Gives nothing if Yosys is not done by the deadline.
    fn new(folder: &'a Path, task: &'a Task, deadline: Instant) -> Result<Option<Self>> {
        ABC.find()?;
        std::fs::write(folder.join("harness.v"), &task.harness)?;
        let script = format!(
            "{}; {TO_GATES}; write_aiger -zinit -map model.map -L model.aig",
            task.script("harness.v").join("; ")
        );
        let said = YOSYS.run_until(folder, &["-q", "-p", &script], deadline).map_err(|error| {
            if error.to_string().contains("selection is not empty") {
                anyhow!("the Verilog has state that does not change at the rising edge of `clk` alone")
            } else {
                error
            }
        })?;
        said.map(|_| {
            Ok(Checker { folder, task, gates: Gates::read(&folder.join("model.aig"), &folder.join("model.map"))? })
        })
        .transpose()
    }

    /// Runs ABC on the output `differs`.
    fn abc(&self, commands: &str, deadline: Instant) -> Result<Option<String>> {
        let script = format!("read_aiger model.aig; cone -s -O {}; {commands}", self.gates.difference);
        ABC.run_until(self.folder, &["-c", &script], deadline)
    }

    /// The difference whose inputs ABC has written, after some lines that are not inputs.
    fn failure(&self, skipped_lines: usize) -> Result<Finding> {
        let text = std::fs::read_to_string(self.folder.join("inputs.txt"))?;
        let digits = text.lines().skip(skipped_lines).flat_map(|line| line.chars().map_while(|c| c.to_digit(2)));
        let run = self.gates.run(&digits.map(|digit| digit == 1).collect::<Vec<_>>())?;
        let failed = self.task.checks.iter().zip(run.last("differing")).filter(|(_, fails)| *fails);
        let differing: IndexSet<String> = failed.map(|(check, _)| check.clone()).collect();
        let differing = differing.into_iter().collect();
        Ok(Finding::Failed(Counterexample { depth: run.clocks(), differing, waveform: run.waveform()? }))
    }

    /// The quickest solver does not tell how a difference comes about, so then another finds it again.
    fn decide(&self, deadline: Instant) -> Result<Option<Finding>> {
        let Task { clocks, is_miter, .. } = *self.task;
        let unrolled = format!("frames -F {clocks} -i; orpos; &get; {}", if is_miter { SWEEP } else { "" });
        let Some(said) = self.abc(&format!("{unrolled}&glucose"), deadline)? else { return Ok(None) };
        match said.lines().filter_map(|line| line.split(' ').next()).find(|word| word.ends_with("SATISFIABLE")) {
            Some("UNSATISFIABLE") => return Ok(Some(Finding::Proved)),
            Some("SATISFIABLE") => {}
            _ => return Err(no_answer(&said)),
        }
        let (engine, skipped_lines) = if is_miter {
            (format!("{unrolled}&put; dsat; write_cex"), 0)
        } else {
            (format!("bmc3 -g -F {clocks}; write_cex -a"), 1)
        };
        self.abc(&format!("{engine} inputs.txt"), deadline)?.map(|_| self.failure(skipped_lines)).transpose()
    }

    fn search(&self, seconds: u32, proof_seconds: u32) -> Result<Finding> {
        // ABC keeps to its own limit of time only roughly, but tells how far it came.
        let run = |engine: &str, seconds: u32| {
            self.abc(&format!("dc2; {engine} -T {seconds}; write_cex -a inputs.txt"), after(4 * seconds + PATIENCE))
        };
        let Some(searched) = run(&format!("bmc3 -g -F {}", self.task.clocks), seconds)? else {
            return Ok(Finding::Bounded(0));
        };
        if searched.contains(FAILED) {
            return self.failure(1);
        }
        if searched.contains("Explored all reachable states") {
            return Ok(Finding::Proved);
        }
        let depth = number_after(&searched, "No output asserted in ").ok_or_else(|| no_answer(&searched))?;
        let proof = if proof_seconds > 0 { run("pdr", proof_seconds)?.unwrap_or_default() } else { String::new() };
        if proof.contains(FAILED) {
            return self.failure(1);
        }
        Ok(if proof.contains("Property proved") { Finding::Proved } else { Finding::Bounded(depth) })
    }
}

/// Checks a task that has done its work after its clocks, so that a search of those is a proof.
pub fn decide(folder: &Path, task: &Task, seconds: u32) -> Result<Finding> {
    let deadline = after(seconds);
    let Some(checker) = Checker::new(folder, task, deadline)? else { return Ok(Finding::Bounded(0)) };
    Ok(checker.decide(deadline)?.unwrap_or(Finding::Bounded(0)))
}

/// Searches a task's clocks. If there is time for that, it then tries a proof for all later ones.
pub fn search(folder: &Path, task: &Task, seconds: u32, proof_seconds: u32) -> Result<Finding> {
    let checker = Checker::new(folder, task, after(seconds + PATIENCE))?;
    checker.map_or(Ok(Finding::Bounded(0)), |checker| checker.search(seconds, proof_seconds))
}
