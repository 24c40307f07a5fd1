//! A large loop of which little changes at each event, as a decoder between two bits. Only the operators whose operands
//! have changed are worked out again.

use rustc_hash::FxHashMap;

use crate::instruction::{Instruction, SectionProgram};
use crate::operator::narrow::Operation;

/// A smaller loop gains nothing.
const FEWEST_OPERATORS: usize = 32;
/// An operator costs about this many times as much here as when all are worked out in turn.
const OVERHEAD: usize = 3;
/// After a batch in which it has not paid, so many go without it.
const REST: u8 = 32;

/// Some steps, as the words of a set of bits that are not 0.
#[derive(Clone, Default)]
struct Readers(Vec<(usize, u64)>);

impl Readers {
    fn add(&mut self, step: usize) {
        match self.0.last_mut() {
            Some((word, bits)) if *word == step / 64 => *bits |= 1 << (step % 64),
            _ => self.0.push((step / 64, 1 << (step % 64))),
        }
    }

    #[inline(always)]
    fn mark(&self, stale: &mut [u64]) {
        self.0.iter().for_each(|&(word, bits)| stale[word] |= bits);
    }
}

#[derive(Clone, Copy)]
enum Step {
    Operator(Operation),
    /// One word of a register.
    Assignment {
        register: usize,
        enable: usize,
        next: usize,
    },
}

pub struct Sparse {
    /// In order, each with the readers of what it writes.
    steps: Vec<(Step, Readers)>,
    /// The readers of each word that comes from another unit.
    imports: FxHashMap<usize, Readers>,
    /// A bit for each step that must be taken again.
    stale: Vec<u64>,
    /// The assignments of this event that change their register, each with its value.
    changes: Vec<(usize, u64)>,
    /// The steps and the events of the latest batch.
    taken: usize,
    events: usize,
    rest: u8,
}

impl Sparse {
    /// For a program with nothing but registers and operators of one word.
    pub fn new(program: &SectionProgram) -> Option<Sparse> {
        let operator =
            |it: &Instruction| if let Instruction::Narrow(it) = it { Some(Step::Operator(*it)) } else { None };
        let mut steps: Vec<Step> = program.evaluate.iter().map(operator).collect::<Option<_>>()?;
        (steps.len() >= FEWEST_OPERATORS).then_some(())?;
        for own in &program.assignments {
            let words = own.register.range().zip(own.next.range());
            steps.extend(words.map(|(register, next)| Step::Assignment { register, enable: own.enable.at, next }));
        }
        let mut readers: FxHashMap<usize, Readers> = FxHashMap::default();
        for (index, step) in steps.iter().enumerate() {
            let read = match *step {
                Step::Operator(operation) => operation.operands(),
                Step::Assignment { enable, next, .. } => [enable, next, next],
            };
            read.into_iter().for_each(|word| readers.entry(word).or_default().add(index));
        }
        let with_readers = |step: Step| {
            let written = match step {
                Step::Operator(operation) => operation.result as usize,
                Step::Assignment { register, .. } => register,
            };
            (step, readers.remove(&written).unwrap_or_default())
        };
        let steps: Vec<(Step, Readers)> = steps.into_iter().map(with_readers).collect();
        let stale = vec![0; steps.len().div_ceil(64)];
        Some(Sparse { steps, imports: readers, stale, changes: Vec::new(), taken: 0, events: 0, rest: 0 })
    }

    /// Begins a batch, before which anything may have changed. Returns whether it is worth using for that.
    pub fn begin(&mut self) -> bool {
        let [taken, events] = [&mut self.taken, &mut self.events].map(std::mem::take);
        let has_not_paid = OVERHEAD * taken.saturating_sub(self.steps.len()) > events * self.steps.len();
        self.rest = if has_not_paid { REST } else { self.rest.saturating_sub(1) };
        self.stale.fill(u64::MAX);
        self.stale[(self.steps.len() - 1) / 64] >>= self.steps.len().wrapping_neg() % 64;
        self.rest == 0
    }

    /// Hears that a word of another unit has changed.
    pub fn notice(&mut self, word: usize) {
        self.imports.get(&word).into_iter().for_each(|readers| readers.mark(&mut self.stale));
    }

    pub fn evaluate(&mut self, values: &mut [u64]) {
        self.events += 1;
        for word in 0..self.stale.len() {
            while self.stale[word] != 0 {
                let index = 64 * word + self.stale[word].trailing_zeros() as usize;
                self.stale[word] &= self.stale[word] - 1;
                self.taken += 1;
                match &self.steps[index] {
                    (Step::Operator(operation), readers) => {
                        let before = values[operation.result as usize];
                        operation.run(values);
                        if values[operation.result as usize] != before {
                            readers.mark(&mut self.stale);
                        }
                    }
                    &(Step::Assignment { register, enable, next }, _) => {
                        if values[enable] != 0 && values[next] != values[register] {
                            self.changes.push((index, values[next]));
                        }
                    }
                }
            }
        }
    }

    pub fn commit(&mut self, values: &mut [u64]) {
        for (index, value) in self.changes.drain(..) {
            if let (Step::Assignment { register, .. }, readers) = &self.steps[index] {
                values[*register] = value;
                readers.mark(&mut self.stale);
            }
        }
    }
}
