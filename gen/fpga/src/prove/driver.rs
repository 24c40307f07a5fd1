//! The order in which proofs and searches are tried.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use twinwatch_circuit::{Circuit, Flag, Needed, Role, Split};
use twinwatch_emit::{File, signature};
use twinwatch_hdl::PREFIX;
use twinwatch_verilog::{Holder, Port, Verilog, generate_plain};

use super::checker::{self, Counterexample, Finding};
use super::library::{alteration, has};
use super::result::{Conclusion, Proof};
use super::task::{SHIPPED, Task};
use super::{contract, flat, meaning, sby, step};

/// Yosys would need many gigabytes for more.
const MOST_WIRES: u64 = 1 << 20;

/// How hard to try.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The time for each part of a proof.
    pub proof_seconds: u32,
    /// If there is no proof: the clocks to search for a difference, the first being a reset.
    pub depth: u32,
    /// The time for that search.
    pub seconds: u32,
}

/// Which outputs are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The three masks.
    Flags,
    /// Reasons, event numbers and witnesses too.
    Everything,
}

/// What is to be proved: that some Verilog does what a circuit means.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    /// The circuit.
    pub circuit: &'a Circuit,
    /// Its parts, if the monitor is distributed.
    pub split: Option<&'a Split>,
    /// What the back end makes of those. It only tells the proof where to look.
    pub monitor: &'a Verilog,
    /// The Verilog.
    pub shipped: &'a str,
}

/// How a proof by parts has ended.
enum Parts {
    Proved,
    Failed(Counterexample),
    /// Why there is no answer.
    Open(String),
}

/// The parts of a proof.
struct Outline {
    tasks: Vec<Task>,
    /// The stores that are trusted, since the file has them as the library does.
    definitions: Vec<&'static str>,
}

impl Claim<'_> {
    /// Fails if the Verilog is a monitor that can be re-armed. That is another circuit, and would only seem to differ.
    pub fn check_kind(&self) -> Result<()> {
        let declarations = self.shipped.lines().map(str::trim).filter(|line| line.starts_with("input"));
        let mut words = declarations.flat_map(|line| line.split("//").take(1)).flat_map(|line| line.split([' ', ',']));
        ensure!(
            !words.any(|word| word == "rearm"),
            "this monitor was generated with `--bus`, and its logic for re-arming has no proof; prove one from a plain `gen`"
        );
        Ok(())
    }

    fn compared(&self, scope: Scope) -> &[Port] {
        if scope == Scope::Flags { &self.monitor.outputs[..Flag::ALL.len()] } else { &self.monitor.outputs }
    }

    /// The parts of its proof, or why it has none.
    fn outline(&self, scope: Scope) -> Result<Outline, String> {
        if meaning::size(self.circuit) > MOST_WIRES {
            return Err("its pools are too large for a proof".to_owned());
        }
        let is_needed = |holder: &Holder| holder.is_for_flags || scope == Scope::Everything;
        let step = step::step(self.circuit, self.split, self.monitor, is_needed, self.compared(scope));
        let step = step.ok_or("a store is used in a way that no contract covers")?;
        let mut outline = Outline { tasks: vec![step.task], definitions: Vec::new() };
        for store in &step.stores {
            if let Some(why) = alteration(self.shipped, store.module, &store.prefix) {
                return Err(why);
            }
            if store.is_definition() && has(self.shipped, store.module, &store.prefix) {
                outline.definitions.push(store.module.name());
            } else {
                outline.tasks.push(contract::task(store).ok_or_else(|| format!("{} has no contract", store.name()))?);
            }
        }
        Ok(outline)
    }

    /// Its proof as a SymbiYosys project.
    pub fn project(&self, scope: Scope) -> Result<Vec<File>> {
        let outline = self.outline(scope).map_err(|why| anyhow!("there is no proof to write: {why}"))?;
        Ok(sby::project(&self.monitor.name, self.shipped, &outline.tasks, &outline.definitions))
    }
}

struct Prover<'a> {
    folder: &'a Path,
    claim: Claim<'a>,
    effort: Effort,
    proved: Vec<Task>,
    definitions: BTreeSet<&'static str>,
    counterexample: Option<Counterexample>,
}

impl Prover<'_> {
    fn by_parts(&mut self, claim: Claim, scope: Scope) -> Result<Parts> {
        if self.effort.proof_seconds == 0 {
            return Ok(Parts::Open("--proof-seconds is 0".to_owned()));
        }
        let Outline { tasks, definitions } = match claim.outline(scope) {
            Ok(outline) => outline,
            Err(why) => return Ok(Parts::Open(why)),
        };
        std::fs::write(self.folder.join(SHIPPED), claim.shipped)?;
        for task in tasks {
            if !self.proved.contains(&task) {
                match checker::decide(self.folder, &task, self.effort.proof_seconds)? {
                    Finding::Proved => self.proved.push(task),
                    Finding::Failed(counterexample) => return Ok(Parts::Failed(counterexample)),
                    Finding::Bounded(_) => {
                        return Ok(Parts::Open(format!(
                            "the time ran out for the {}; raise --proof-seconds",
                            task.label
                        )));
                    }
                }
            }
        }
        self.definitions.extend(definitions);
        Ok(Parts::Proved)
    }

    /// Searches the whole design from its reset, unless it is too large.
    fn search(&mut self, scope: Scope, proof_seconds: u32) -> Result<Finding> {
        let Claim { circuit, monitor, shipped, .. } = self.claim;
        let needed = Needed::by(circuit, |output| scope == Scope::Everything || matches!(output.role, Role::Flag(..)));
        let bits: u64 = circuit.all_state().filter(|&state| needed.state(state)).map(|state| circuit.bits(state)).sum();
        if bits > flat::MOST_STATE_BITS || self.effort.seconds == 0 {
            return Ok(Finding::Bounded(0));
        }
        let plain = generate_plain(circuit, &format!("plain_{}", monitor.name));
        let clocks = self.effort.depth.max(self.least_depth());
        let task = flat::task(shipped, monitor, &plain, self.claim.compared(scope), clocks);
        std::fs::write(self.folder.join(SHIPPED), shipped)?;
        let finding = checker::search(self.folder, &task, self.effort.seconds, proof_seconds)?;
        // The plain rendering comes from the back end, so to be like it is enough only if it is right itself.
        let plain = Claim { circuit, split: None, monitor: &plain, shipped: &plain.file.text };
        let is_void = matches!(finding, Finding::Proved) && !matches!(self.by_parts(plain, scope)?, Parts::Proved);
        Ok(if is_void { Finding::Bounded(clocks) } else { finding })
    }

    /// An event at the first clock after reset shows in the outputs at this one.
    fn least_depth(&self) -> u32 {
        self.claim.monitor.latency + 2
    }

    fn failed(&mut self, counterexample: Counterexample, from_reset: bool) -> Conclusion {
        Conclusion::Failed { depth: self.counterexample.insert(counterexample).depth, from_reset }
    }

    /// Where a proof by parts has not succeeded, a search from the reset may tell more.
    fn conclude(&mut self, scope: Scope, parts: Parts) -> Result<Conclusion> {
        let finding = match parts {
            Parts::Proved => Finding::Proved,
            Parts::Failed(_) => self.search(scope, 0)?,
            Parts::Open(_) => self.search(scope, self.effort.proof_seconds)?,
        };
        Ok(match (finding, parts) {
            (Finding::Proved, _) | (_, Parts::Proved) => Conclusion::Proved,
            (Finding::Failed(counterexample), _) => self.failed(counterexample, true),
            (_, Parts::Failed(counterexample)) => self.failed(counterexample, false),
            (Finding::Bounded(depth), Parts::Open(why)) if depth >= self.least_depth() => {
                Conclusion::Bounded { depth, why }
            }
            (_, Parts::Open(why)) => Conclusion::NotChecked { why },
        })
    }
}

/// Proves a claim, or finds where it fails.
pub fn prove(claim: Claim, scope: Scope, effort: Effort) -> Result<Proof> {
    let scratch = twinwatch_tools::scratch()?;
    let mut prover = Prover {
        folder: scratch.path(),
        claim,
        effort,
        proved: Vec::new(),
        definitions: BTreeSet::new(),
        counterexample: None,
    };

    let whole = prover.by_parts(claim, scope)?;
    let (flags, witness) = match (scope, whole) {
        (Scope::Flags, whole) => (prover.conclude(scope, whole)?, None),
        (_, Parts::Proved) => (Conclusion::Proved, Some(Conclusion::Proved)),
        (_, whole) => {
            let parts = prover.by_parts(claim, Scope::Flags)?;
            let flags = prover.conclude(Scope::Flags, parts)?;
            let witness = prover.counterexample.is_none().then(|| prover.conclude(scope, whole)).transpose()?;
            (flags, witness)
        }
    };
    let Verilog { name, latency, .. } = claim.monitor;
    let modules: BTreeSet<&str> = prover.proved.iter().map(|task| task.label).filter(|&it| it != step::LABEL).collect();
    let waveform = |counterexample: &Counterexample| File {
        path: format!("{name}_difference.vcd").into(),
        text: format!("$comment {} $end\n{}", signature(), counterexample.waveform),
    };
    Ok(Proof {
        name: name.clone(),
        latency: *latency,
        flags,
        witness,
        contracts: modules.into_iter().map(|module| format!("{PREFIX}{module}")).collect(),
        definitions: prover.definitions.iter().map(|module| format!("{PREFIX}{module}")).collect(),
        waveform: prover.counterexample.as_ref().map(waveform),
        differing: prover.counterexample.map_or(Vec::new(), |counterexample| counterexample.differing),
    })
}
