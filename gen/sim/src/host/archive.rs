//! An archive of runs. Those that the constraint has taken in cost nothing further; of the others, those that
//! begin as the open run does are compared one by one.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use twinwatch_bits::Bit;

use super::constraint::{Constraint, Stop};
use super::model::{self, PairEdge};
use super::positions::Positions;
use super::prefixes::{Prefixes, ROOT};
use crate::instruction::Instruction;
use crate::program::Program;
use crate::store::gauge::Gauge;

/// What the stored runs say to one event.
pub struct Answer {
    pub culprit: Option<usize>,
    pub unsure: bool,
}

enum Constraints {
    NotYet,
    Built(Box<Constraint>),
    GivenUp,
}

pub struct Archive {
    definition: model::Archive,
    /// What evaluates the guards.
    program: Program,
    values: Vec<u64>,
    /// The number of words of an event.
    words: usize,
    runs: Vec<Vec<u64>>,
    positions: Positions,
    /// The runs that are compared one by one.
    direct: Prefixes,
    /// The runs by their hash.
    hashes: FxHashMap<u64, usize>,
    /// The runs that are part of the constraint.
    absorbed: Vec<usize>,
    constraints: Constraints,
    distinct: u64,
    /// The runs that a pool may have needed: all but those that are known to be duplicates.
    pub gauge: Gauge,
    open: Vec<u64>,
    /// The open run has conflicted with another. If the monitor goes on, it is nothing to hold later runs to.
    has_conflicted: bool,

    /// What the constraint still asks of the open run, unless that is nothing or its runs are being followed.
    rest: Option<Bit>,
    /// The stored runs that can still conflict with the open one, each with the state of their automaton.
    followed: Vec<(usize, usize)>,
    /// The group of direct runs that agree with the open one so far, until they are followed.
    group: Option<u64>,
    /// The most runs that have had to be followed at once.
    most_followed: usize,
    /// How many times an event has been compared with a stored one.
    pub comparisons: u64,
}

fn evaluate(guards: &Program, values: &mut [u64]) {
    for instruction in &guards.sections[0].evaluate {
        match instruction {
            Instruction::Narrow(operation) => _ = operation.run(values),
            Instruction::Wide(wide) => wide.run(values),
            Instruction::Other(_) => unreachable!("guards are pure"),
        }
    }
}

impl Archive {
    pub fn new(definition: &model::Archive) -> Archive {
        let program = Program::compile(&definition.guards);
        let values = program.initial.clone();
        let words = program.inputs[0].words();
        let (runs, direct, hashes, absorbed, open, followed) = Default::default();
        let definition = definition.clone();
        let constraints = Constraints::NotYet;
        Archive {
            positions: Positions::new(&definition, words),
            definition,
            program,
            values,
            words,
            runs,
            direct,
            hashes,
            absorbed,
            constraints,
            distinct: 0,
            gauge: Gauge::default(),
            open,
            has_conflicted: false,
            rest: None,
            followed,
            group: None,
            most_followed: 0,
            comparisons: 0,
        }
    }

    /// The number that the open run will have.
    pub fn count(&self) -> usize {
        self.runs.len()
    }

    /// How many runs are part of the constraint.
    pub fn absorbed(&self) -> usize {
        self.absorbed.len()
    }

    pub fn commit(&mut self, event: u64, clears: bool) {
        self.gauge.note(event, self.distinct + u64::from(!self.open.is_empty()));
        if clears {
            self.clear();
        }
    }

    fn clear(&mut self) {
        self.distinct = 0;
        if !(self.runs.is_empty() && self.open.is_empty()) {
            (self.runs, self.direct, self.hashes, self.absorbed, self.open, self.followed, self.rest) =
                Default::default();
            (self.group, self.most_followed) = (None, 0);
            match &mut self.constraints {
                Constraints::Built(constraint) => constraint.clear(),
                other => *other = Constraints::NotYet,
            }
        }
    }

    /// Stores the open run, unless it asks nothing new.
    fn close(&mut self) {
        let run = std::mem::take(&mut self.open);
        let number = self.runs.len();
        let hash = FxBuildHasher.hash_one(&run);
        if std::mem::take(&mut self.has_conflicted)
            || run.is_empty()
            || self.hashes.get(&hash).is_some_and(|&twin| self.runs[twin] == run)
        {
            return;
        }
        self.distinct += 1;
        if matches!(self.constraints, Constraints::NotYet) && self.most_followed >= self.definition.patience {
            self.constraints = Constraints::Built(Box::default());
            std::mem::take(&mut self.direct).all().into_iter().for_each(|earlier| _ = self.file(earlier));
        }
        self.runs.push(run);
        if self.file(number) {
            self.hashes.insert(hash, number);
        } else {
            self.runs.pop();
        }
    }

    /// Enters a stored run into the constraint, or else among the direct ones. Returns whether it is needed.
    fn file(&mut self, number: usize) -> bool {
        while let Constraints::Built(constraint) = &mut self.constraints
            && Constraint::can_hold(&self.definition, &self.runs[number], self.words)
        {
            match constraint.absorb(&self.definition, &self.positions, &self.runs[number], self.words) {
                Ok(asks_more) => {
                    self.absorbed.extend(asks_more.then_some(number));
                    return asks_more;
                }
                Err(stop) => self.refile(stop),
            }
        }
        self.direct.insert(&self.positions, &self.runs, self.words, number);
        true
    }

    /// Moves the runs of the constraint into a larger one, or else among the direct ones.
    fn refile(&mut self, stop: Stop) {
        if let (Constraints::Built(full), Stop::Full) =
            (std::mem::replace(&mut self.constraints, Constraints::GivenUp), stop)
            && let Some(larger) = full.enlarged(self.absorbed.len())
        {
            self.constraints = Constraints::Built(Box::new(larger));
        }
        std::mem::take(&mut self.absorbed).into_iter().for_each(|run| _ = self.file(run));
    }

    /// Moves the automata of `pairs` over one position, and drops those that end there.
    fn advance(&mut self, pairs: &mut Vec<(usize, usize)>, position: usize) -> Answer {
        let event = position * self.words..(position + 1) * self.words;
        let mut answer = Answer { culprit: None, unsure: false };
        self.program.inputs[1].load(&mut self.values, &self.open[event.clone()]);
        self.comparisons += pairs.len() as u64;
        pairs.retain_mut(|(run, state)| {
            let Some(old) = self.runs[*run].get(event.clone()) else { return false };
            self.program.inputs[0].load(&mut self.values, old);
            evaluate(&self.program, &mut self.values);
            let is_set = |node| self.values[self.program.place(node).at] != 0;
            let mut edges = self.positions.at(position).edges.iter().filter(|edge| edge.from == *state);
            answer.unsure |= edges.clone().any(|edge| is_set(edge.unsure));
            match edges.find(|edge| is_set(edge.taken)) {
                Some(&PairEdge { to: Some(to), .. }) => *state = to,
                Some(_) => answer.culprit = answer.culprit.or(Some(*run)),
                None => return false,
            }
            true
        });
        answer
    }

    /// Whether the open run's event at a position may conflict with any.
    fn may_conflict(&mut self, position: usize, event: &[u64]) -> bool {
        self.program.inputs[1].load(&mut self.values, event);
        evaluate(&self.program, &mut self.values);
        let mut bad = self.positions.at(position).edges.iter().filter(|edge| edge.to.is_none());
        bad.any(|edge| self.values[self.program.place(edge.possible).at] != 0)
    }

    /// Narrows the group by one event. Returns its runs once they must be followed.
    fn due_runs(&mut self, position: usize, event: &[u64]) -> Vec<usize> {
        let Some(group) = self.group.take() else { return Vec::new() };
        let subgroup = self.positions.at(position).subgroup(group, event);
        let Some(subgroup) = subgroup.filter(|_| self.direct.is_split(position, group)) else {
            return self.direct.members(position, group).to_vec();
        };
        if self.direct.is_split(position + 1, subgroup) && !self.may_conflict(position, event) {
            self.group = Some(subgroup);
            return Vec::new();
        }
        self.direct.members(position + 1, subgroup).to_vec()
    }

    /// Compares one event of the open run, or of a new one if `first` is set.
    pub fn step(&mut self, first: bool, event: &[u64], is_known: bool) -> Answer {
        if first {
            self.rest = None;
            self.close();
            self.followed = self.direct.strays.iter().map(|&run| (run, 0)).collect();
            self.group = Some(ROOT);
            if let Constraints::Built(constraint) = &self.constraints {
                self.rest = Some(constraint.whole());
            }
        }
        let position = self.open.len() / self.words;
        let mut followed = std::mem::take(&mut self.followed);
        self.open.extend(event);
        let mut late = self.due_runs(position, event);
        if let (Some(rest), Constraints::Built(constraint)) = (self.rest.take(), &self.constraints) {
            match is_known.then(|| constraint.after(&self.definition, &rest, position, event)) {
                Some(Ok(rest)) => self.rest = Some(rest),
                Some(Err(false)) => {}
                // The constraint is broken, or cannot tell. Its runs know more.
                _ => late.extend(&self.absorbed),
            }
        }
        let mut late: Vec<(usize, usize)> = late.into_iter().map(|run| (run, 0)).collect();
        self.most_followed = self.most_followed.max(followed.len() + late.len());
        // None of these can have conflicted before, but one may have been lost to an unknown value.
        let mut was_unsure = false;
        for earlier in 0..if late.is_empty() { 0 } else { position } {
            was_unsure |= self.advance(&mut late, earlier).unsure;
        }
        followed.extend(late);
        let answer = self.advance(&mut followed, position);
        (self.followed, self.has_conflicted) = (followed, self.has_conflicted || answer.culprit.is_some());
        Answer { unsure: answer.unsure || was_unsure, ..answer }
    }
}
