//! A design as gates, and the waveform of its ports for the inputs that a model checker has found.

use std::path::Path;

use anyhow::{Context, Result};
use flussab_aiger::aig::OrderedAig;
use flussab_aiger::binary::{Config, Parser};
use indexmap::IndexMap;
use vcd::{TimescaleUnit, Value, Writer};

/// The time of a clock, in nanoseconds.
const PERIOD: u64 = 10;

/// An and-inverter graph whose flip-flops start at 0. A literal is twice the number of a signal, and one more if negated.
pub struct Gates {
    graph: OrderedAig<u32>,
    /// The literals of each port, from its least significant bit.
    ports: IndexMap<String, Vec<u32>>,
    /// The index of the output `differs`.
    pub difference: usize,
}

/// The value of every signal in one clock.
struct Signals(Vec<bool>);

impl Signals {
    fn at(&self, literal: u32) -> bool {
        self.0[literal as usize / 2] ^ (literal % 2 == 1)
    }
}

/// Some clocks of a design, which end in a difference.
pub struct Run<'a> {
    gates: &'a Gates,
    clocks: Vec<Signals>,
}

impl Gates {
    /// Reads what Yosys writes: the graph, and a map with a line such as `output INDEX BIT PORT` for each bit of a port.
    pub fn read(graph: &Path, map: &Path) -> Result<Gates> {
        let graph = Parser::<u32>::from_read(std::fs::File::open(graph)?, Config::default())?.parse()?;
        let mut ports: IndexMap<String, Vec<u32>> = IndexMap::new();
        let mut difference = None;
        for line in std::fs::read_to_string(map)?.lines() {
            let [kind @ ("input" | "output"), index, bit, port] = line.split(' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            let (index, bit): (usize, usize) = (index.parse()?, bit.parse()?);
            let literals = ports.entry(port.to_owned()).or_default();
            literals.resize(literals.len().max(bit + 1), 0);
            literals[bit] = if kind == "input" { 2 * (index as u32 + 1) } else { graph.outputs[index] };
            difference = difference.or((port == "differs").then_some(index));
        }
        Ok(Gates { graph, ports, difference: difference.context("Yosys has lost the output `differs`")? })
    }

    /// Plays the inputs of clock after clock, as far as the first difference.
    pub fn run(&self, inputs: &[bool]) -> Result<Run<'_>> {
        let mut state = vec![false; self.graph.latches.len()];
        let mut clocks = Vec::new();
        for inputs in inputs.chunks_exact(self.graph.input_count) {
            let mut signals = Signals([&[false], inputs, &state].concat());
            for gate in &self.graph.and_gates {
                signals.0.push(gate.inputs.iter().all(|&input| signals.at(input)));
            }
            state = self.graph.latches.iter().map(|latch| signals.at(latch.next_state)).collect();
            let differs = signals.at(self.graph.outputs[self.difference]);
            clocks.push(signals);
            if differs {
                return Ok(Run { gates: self, clocks });
            }
        }
        anyhow::bail!("the model checker has found a difference that does not happen again")
    }
}

impl Run<'_> {
    pub fn clocks(&self) -> u32 {
        self.clocks.len() as u32
    }

    /// The bits of a port in the last clock.
    pub fn last(&self, port: &str) -> impl Iterator<Item = bool> {
        self.gates.ports[port].iter().map(|&literal| self.clocks[self.clocks.len() - 1].at(literal))
    }

    /// As a VCD, in which values change at the falling edge of the clock.
    pub fn waveform(&self) -> std::io::Result<String> {
        let mut bytes = Vec::new();
        let mut out = Writer::new(&mut bytes);
        out.timescale(1, TimescaleUnit::NS)?;
        out.add_module("proof")?;
        let clock = out.add_wire(1, "clk")?;
        let mut variables = Vec::new();
        for (port, literals) in self.gates.ports.iter().filter(|(port, _)| *port != "clk") {
            variables.push((out.add_wire(literals.len() as u32, &port.replace(['.', '[', ']'], "_"))?, literals));
        }
        out.upscope()?;
        out.enddefinitions()?;
        for (time, signals) in (0..).step_by(PERIOD as usize).zip(&self.clocks) {
            out.timestamp(time)?;
            out.change_scalar(clock, false)?;
            for &(code, literals) in &variables {
                match literals[..] {
                    [bit] => out.change_scalar(code, signals.at(bit))?,
                    _ => out.change_vector(code, literals.iter().rev().map(|&bit| Value::from(signals.at(bit))))?,
                }
            }
            out.timestamp(time + PERIOD / 2)?;
            out.change_scalar(clock, true)?;
        }
        out.timestamp(PERIOD * self.clocks.len() as u64)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
