//! A circuit with no state, which an extern evaluates for itself.

use twinwatch_circuit::{Circuit, Node};

use crate::instruction::Instruction;
use crate::program::Program;

pub struct Pure {
    program: Program,
    values: Vec<u64>,
}

impl Pure {
    pub fn new(circuit: &Circuit) -> Pure {
        let program = Program::compile(circuit);
        Pure { values: program.initial.clone(), program }
    }

    /// The number of words of its first input.
    pub fn words(&self) -> usize {
        self.program.inputs[0].words()
    }

    pub fn load(&mut self, input: usize, words: &[u64]) {
        self.program.inputs[input].load(&mut self.values, words);
    }

    pub fn evaluate(&mut self) {
        for instruction in &self.program.sections[0].evaluate {
            match instruction {
                Instruction::Narrow(operation) => _ = operation.run(&mut self.values),
                Instruction::Wide(wide) => wide.run(&mut self.values),
                Instruction::Other(_) => unreachable!("the circuit is pure"),
            }
        }
    }

    pub fn value(&self, node: Node) -> &[u64] {
        &self.values[self.program.place(node).range()]
    }

    pub fn is_set(&self, node: Node) -> bool {
        self.values[self.program.place(node).at] != 0
    }
}
