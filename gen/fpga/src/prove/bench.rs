//! The harness of the pipeline's proof: it samples wires of the monitor at given clocks after an event, and at the end
//! compares them with what the circuit means.

use std::collections::BTreeMap;

use askama::Template;
use twinwatch_verilog::Verilog;

use crate::ports::shape;

/// A wire of the monitor in one clock after the event.
#[derive(Clone)]
pub struct Sample {
    /// The wire, below the monitor.
    pub path: String,
    pub width: u64,
    pub clock: u32,
    /// Whether a store takes it in that clock, and so need not if there is a reset. Otherwise it is state or an output.
    pub is_pin: bool,
}

/// What must be true of an event.
struct Check {
    subject: String,
    width: u64,
    found: String,
    expected: String,
    when: String,
    /// How many clocks from the event on must be without a reset.
    clocks: u32,
}

/// What a wire must be from a reset on, until an event can have come to it.
struct Rest {
    sample: Sample,
    value: String,
}

#[derive(Template)]
#[template(path = "proof/step.v", escape = "none")]
pub struct Bench<'a> {
    monitor: &'a Verilog,
    /// The wires of the circuit's meaning.
    meaning: String,
    /// The width of each wire that is looked at.
    probes: BTreeMap<String, u64>,
    samples: Vec<Sample>,
    /// Wires of the meaning, each with what drives it.
    givens: Vec<(String, String)>,
    checks: Vec<Check>,
    rests: Vec<Rest>,
    /// What must be true in every clock, each with its subject.
    invariants: Vec<(String, String)>,
}

impl<'a> Bench<'a> {
    pub fn new(monitor: &'a Verilog, meaning: String) -> Self {
        Bench {
            monitor,
            meaning,
            probes: BTreeMap::new(),
            samples: Vec::new(),
            givens: Vec::new(),
            checks: Vec::new(),
            rests: Vec::new(),
            invariants: Vec::new(),
        }
    }

    /// A wire of the monitor as it is now.
    pub fn probe(&mut self, path: &str, width: u64) -> String {
        self.probes.insert(path.to_owned(), width);
        format!("\\u_monitor.{path} ")
    }

    /// A wire that has the sample at the end.
    pub fn take(&mut self, sample: &Sample) -> String {
        self.probe(&sample.path, sample.width);
        self.samples.push(sample.clone());
        format!("sample{}_q", self.samples.len() - 1)
    }

    /// Drives a wire of the meaning.
    pub fn give(&mut self, wire: String, value: String) {
        self.givens.push((wire, value));
    }

    /// Checks a sample, where it matters.
    pub fn expect(&mut self, sample: &Sample, expected: String, when: &str) {
        let found = self.take(sample);
        self.compare(sample, found, expected, when);
    }

    /// Likewise, for a wire that is worked out from the sample.
    pub fn compare(&mut self, sample: &Sample, found: String, expected: String, when: &str) {
        let (subject, clocks) = (sample.path.clone(), sample.clock + u32::from(sample.is_pin));
        self.checks.push(Check { subject, width: sample.width, found, expected, when: when.to_owned(), clocks });
    }

    /// Checks a sample after every clock: with an event, without one, and from a reset on.
    pub fn expect_always(&mut self, sample: &Sample, expected: String, after_reset: &str) {
        self.expect(sample, expected, "1'b1");
        self.rest(sample, after_reset);
    }

    pub fn rest(&mut self, sample: &Sample, value: &str) {
        self.probe(&sample.path, sample.width);
        self.rests.push(Rest { sample: sample.clone(), value: value.to_owned() });
    }

    pub fn require(&mut self, subject: &str, condition: String) {
        self.invariants.push((subject.to_owned(), condition));
    }

    /// The clock by which every sample is taken.
    pub fn last_clock(&self) -> u32 {
        self.samples.iter().map(|sample| sample.clock).max().unwrap_or(0) + 1
    }

    /// What each bit of `differing` is about.
    pub fn subjects(&self) -> Vec<String> {
        let rests = self.rests.iter().map(|rest| &rest.sample.path);
        let invariants = self.invariants.iter().map(|(subject, _)| subject);
        self.checks.iter().map(|check| &check.subject).chain(rests).chain(invariants).cloned().collect()
    }
}
