//! A program of which little changes at each event, as a decoder between two bits. Only the operators whose operands
//! have changed are worked out again.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use twinwatch_circuit::SectionId;

use crate::instruction::{Instruction, SectionProgram};
use crate::machine::Machine;
use crate::operator::narrow::Operation;

/// A step here costs about as much as this many operators of a program that runs whole.
pub const STEP_COST: u64 = 2;

/// The steps are kept in groups, with a word of bits for each.
const GROUP: usize = u64::BITS as usize;

#[derive(Clone, Copy)]
enum Work {
    Operator(Operation),
    /// Any other instruction, by its index in its section.
    Instruction(usize),
    /// One word of a register.
    Assignment {
        register: usize,
        enable: usize,
        next: usize,
    },
    /// What fills the last group of a section.
    Padding,
}

struct Step {
    work: Work,
    /// The later steps of its own group that read what it writes, and where the other readers are in `marks`.
    near: u64,
    far: Range<u32>,
}

pub struct Sparse {
    steps: Vec<Step>,
    /// The groups of each section.
    sections: Vec<Range<usize>>,
    /// Sets of steps, each as some groups with their bits.
    marks: Vec<(usize, u64)>,
    /// The readers of each word that no step writes.
    imports: FxHashMap<usize, Range<u32>>,
    /// The steps that must be taken again, those that read a store and so are taken at each event, and all.
    stale: Vec<u64>,
    restless: Vec<u64>,
    all: Vec<u64>,
    /// The sections that the evaluated event runs, and its assignments that change their register, each with its value.
    pub awake: Vec<SectionId>,
    changes: Vec<(usize, u64)>,
    scratch: Vec<u64>,
    /// How many steps have been taken.
    pub taken: u64,
}

/// A step before its readers are known.
struct Draft {
    work: Work,
    /// None for a step that reads a store.
    reads: Option<Vec<usize>>,
    writes: Range<usize>,
}

fn drafts(section: &SectionProgram) -> impl Iterator<Item = Draft> {
    let instructions = section.evaluate.iter().enumerate().map(|(index, instruction)| {
        let (work, reads) = match instruction {
            Instruction::Narrow(operation) => (Work::Operator(*operation), Some(operation.operands().into())),
            Instruction::Wide(wide) => {
                (Work::Instruction(index), Some(wide.args.iter().flat_map(|place| place.range()).collect()))
            }
            Instruction::Other(_) => (Work::Instruction(index), None),
        };
        Draft { work, reads, writes: instruction.results() }
    });
    let assignments = section.assignments.iter().flat_map(|own| {
        own.register.range().zip(own.next.range()).map(|(register, next)| Draft {
            work: Work::Assignment { register, enable: own.enable.at, next },
            reads: Some(vec![own.enable.at, next]),
            writes: register..register + 1,
        })
    });
    instructions.chain(assignments)
}

fn by_group(steps: impl Iterator<Item = usize>) -> BTreeMap<usize, u64> {
    let mut groups = BTreeMap::new();
    steps.for_each(|step| *groups.entry(step / GROUP).or_default() |= 1 << (step % GROUP));
    groups
}

#[inline(always)]
fn mark(stale: &mut [u64], marks: &[(usize, u64)], readers: &Range<u32>) {
    marks[readers.start as usize..readers.end as usize].iter().for_each(|&(group, bits)| stale[group] |= bits);
}

impl Sparse {
    /// Each call takes the same sections again.
    pub fn new(programs: &[SectionProgram]) -> Sparse {
        let mut all_drafts: Vec<Draft> = Vec::new();
        let mut sections = Vec::new();
        for section in programs {
            let first = all_drafts.len() / GROUP;
            all_drafts.extend(drafts(section));
            let padding = || Draft { work: Work::Padding, reads: Some(Vec::new()), writes: 0..0 };
            all_drafts.resize_with(all_drafts.len().next_multiple_of(GROUP), padding);
            sections.push(first..all_drafts.len() / GROUP);
        }
        let mut readers: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        for (index, draft) in all_drafts.iter().enumerate() {
            draft.reads.iter().flatten().for_each(|&word| readers.entry(word).or_default().push(index));
        }
        let mut marks = Vec::new();
        let mut listed = |groups: BTreeMap<usize, u64>| {
            let start = marks.len() as u32;
            marks.extend(groups);
            start..marks.len() as u32
        };
        let mut steps = Vec::new();
        for (index, Draft { work, writes, .. }) in all_drafts.iter().enumerate() {
            let mut groups = by_group(writes.clone().filter_map(|word| readers.remove(&word)).flatten());
            // A register is written when the event is over.
            let near = if let Work::Assignment { .. } = work { None } else { groups.remove(&(index / GROUP)) };
            steps.push(Step { work: *work, near: near.unwrap_or(0), far: listed(groups) });
        }
        let imports = readers.into_iter().map(|(word, steps)| (word, listed(by_group(steps.into_iter())))).collect();
        let set = |is_in: fn(&Draft) -> bool| {
            let bits = |group: &[Draft]| group.iter().rev().fold(0, |bits, it| bits << 1 | u64::from(is_in(it)));
            Vec::from_iter(all_drafts.chunks(GROUP).map(bits))
        };
        let all = set(|draft| !matches!(draft.work, Work::Padding));
        Sparse {
            steps,
            sections,
            marks,
            imports,
            stale: all.clone(),
            restless: set(|draft| draft.reads.is_none()),
            all,
            awake: Vec::new(),
            changes: Vec::new(),
            scratch: Vec::new(),
            taken: 0,
        }
    }

    pub fn step_count(&self) -> u64 {
        self.all.iter().map(|bits| u64::from(bits.count_ones())).sum()
    }

    /// Hears that anything may have changed.
    pub fn forget(&mut self) {
        self.stale.copy_from_slice(&self.all);
    }

    /// Gives a value to a word that no step writes.
    #[inline]
    pub fn import(&mut self, values: &mut [u64], word: usize, value: u64) {
        if std::mem::replace(&mut values[word], value) != value {
            self.imports.get(&word).into_iter().for_each(|readers| mark(&mut self.stale, &self.marks, readers));
        }
    }

    /// Works out the next event.
    pub fn evaluate(&mut self, machine: &mut Machine, programs: &[SectionProgram]) {
        self.awake.clear();
        self.changes.clear();
        for (index, section) in programs.iter().enumerate() {
            if machine.is_awake(section) {
                self.awake.push(SectionId(index));
                machine.unstage(section);
                for group in self.sections[index].clone() {
                    let stale = std::mem::take(&mut self.stale[group]) | self.restless[group];
                    if stale != 0 {
                        self.take_group(machine, section, group, stale);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn take_group(&mut self, machine: &mut Machine, section: &SectionProgram, group: usize, mut stale: u64) {
        let steps = &self.steps[GROUP * group..][..GROUP];
        let mut taken = 0;
        while stale != 0 {
            let position = stale.trailing_zeros() as usize;
            stale &= stale - 1;
            taken += 1;
            let Step { work, near, far } = &steps[position];
            let values = &mut machine.values[..];
            let has_changed = match *work {
                Work::Operator(ref operation) => {
                    let before = values[operation.result as usize];
                    operation.run(values) != before
                }
                Work::Assignment { register, enable, next } => {
                    if values[enable] != 0 && values[next] != values[register] {
                        self.changes.push((GROUP * group + position, values[next]));
                    }
                    false
                }
                Work::Instruction(index) => changes_results(machine, &section.evaluate[index], &mut self.scratch),
                Work::Padding => false,
            };
            if has_changed {
                stale |= near;
                mark(&mut self.stale, &self.marks, far);
            }
        }
        self.taken += taken;
    }

    fn register(&self, step: usize) -> usize {
        let Work::Assignment { register, .. } = self.steps[step].work else { unreachable!("only registers change") };
        register
    }

    /// The words of registers that the evaluated event changes, each with its next value.
    pub fn changes(&self) -> impl Iterator<Item = (usize, u64)> {
        self.changes.iter().map(|&(step, value)| (self.register(step), value))
    }

    /// Takes the event that was evaluated last.
    pub fn commit(&mut self, machine: &mut Machine, programs: &[SectionProgram]) {
        for section in self.awake.iter().map(|section| &programs[section.0]).filter(|section| section.has_stores()) {
            machine.commit_stores(section);
        }
        for &(step, value) in &self.changes {
            machine.values[self.register(step)] = value;
            mark(&mut self.stale, &self.marks, &self.steps[step].far);
        }
        machine.event += 1;
    }

    /// Hears that the registers which the last event has changed were moved further.
    pub fn notice_moves(&mut self) {
        self.changes.iter().for_each(|&(step, _)| self.stale[step / GROUP] |= 1 << (step % GROUP));
    }
}

/// Runs an instruction, and tells whether its results differ from those before.
#[inline(never)]
fn changes_results(machine: &mut Machine, instruction: &Instruction, before: &mut Vec<u64>) -> bool {
    before.clear();
    before.extend(&machine.values[instruction.results()]);
    machine.run(std::slice::from_ref(instruction));
    machine.values[instruction.results()] != **before
}
