//! The state of an extern.

use twinwatch_circuit::Extern;

use super::archive::Archive;
use super::model;
use super::queue::Queue;
use crate::instruction::{Call, ExternUpdate};

pub enum Running {
    Archive(Box<Archive>),
    /// With the operands of the event that was evaluated last.
    Queue(Box<Queue>, Vec<u64>),
    /// An index lives in its pool, and a listing needs no state.
    Stateless,
}

impl Running {
    pub fn new(external: &Extern) -> Running {
        if let Some(archive) = external.model() {
            Running::Archive(Archive::new(archive).into())
        } else if let Some(queue) = external.model::<model::Queue>() {
            Running::Queue(Queue::new(queue).into(), Vec::new())
        } else {
            Running::Stateless
        }
    }

    pub fn call(&mut self, Call { operands, results, .. }: &Call, values: &mut [u64], event: u64) {
        match self {
            Running::Archive(archive) => {
                let [in_run, first, unknown] = [0, 1, 3].map(|operand| values[operands[operand].at] != 0);
                let [event, signals] = [2, 4].map(|operand| &values[operands[operand].range()]);
                let answer = in_run.then(|| archive.step(first, event, !unknown, signals));
                let words = answer.map_or([0; 3], |answer| {
                    let run = answer.culprit.unwrap_or(archive.count());
                    [answer.culprit.is_some().into(), answer.unsure.into(), run as u64]
                });
                values[results.clone()].copy_from_slice(&words);
            }
            Running::Queue(queue, words) => {
                words.clear();
                words.extend(operands.iter().map(|operand| values[operand.at]));
                queue.read(event, words, &mut values[results.clone()]);
            }
            Running::Stateless => {}
        }
    }

    pub fn commit(&mut self, update: &ExternUpdate, values: &[u64], event: u64) {
        let is_driven = values[update.driver.at] != 0;
        match self {
            Running::Archive(archive) => archive.commit(event, is_driven),
            Running::Queue(queue, words) => queue.commit(event, words, is_driven),
            Running::Stateless => {}
        }
    }
}
