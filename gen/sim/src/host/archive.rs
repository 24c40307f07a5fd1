//! An archive of runs. At first, those that begin as the open run does are compared with it one by one. Once those are
//! many, sieves find the few that matter; and if they do not, a constraint takes in the runs, which then cost nothing.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use twinwatch_bits::Bit;

use super::constraint::{Constraint, Stop};
use super::model::{self, PairEdge};
use super::positions::Positions;
use super::prefixes::{Prefixes, ROOT};
use super::pure::Pure;
use super::suspects::{Run, Suspects};
use crate::store::gauge::Gauge;

/// What the stored runs say to one event.
pub struct Answer {
    pub culprit: Option<usize>,
    pub unsure: bool,
}

/// What stands in for the runs that are not compared one by one.
enum Summary {
    NotYet,
    /// With the number of comparisons before it was made, unless a constraint has been tried.
    Suspects(Box<Suspects>, Option<u64>),
    Constraint(Box<Constraint>),
    GivenUp,
}

pub struct Archive {
    definition: model::Archive,
    guards: Pure,
    /// The number of words of an event.
    words: usize,
    runs: Vec<Vec<u64>>,
    /// For each, what the sieves read of it.
    signals: Vec<Vec<u64>>,
    positions: Positions,
    /// The runs that are compared one by one.
    direct: Prefixes,
    /// The runs by their hash.
    hashes: FxHashMap<u64, usize>,
    /// The runs that are part of the summary.
    absorbed: Vec<usize>,
    summary: Summary,
    distinct: u64,
    /// The runs that a pool may have needed: all but those that are known to be duplicates.
    pub gauge: Gauge,
    open: Vec<u64>,
    open_signals: Vec<u64>,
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

impl Archive {
    pub fn new(definition: &model::Archive) -> Archive {
        let guards = Pure::new(&definition.guards);
        let words = guards.words();
        let (runs, signals, direct, hashes, absorbed, open, followed) = Default::default();
        let definition = definition.clone();
        Archive {
            positions: Positions::new(&definition, words),
            definition,
            guards,
            words,
            runs,
            signals,
            direct,
            hashes,
            absorbed,
            summary: Summary::NotYet,
            distinct: 0,
            gauge: Gauge::default(),
            open,
            open_signals: Vec::new(),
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
        if let Summary::Constraint(_) = self.summary { self.absorbed.len() } else { 0 }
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
            (self.signals, self.open_signals, self.group, self.most_followed) = Default::default();
            match &mut self.summary {
                Summary::Constraint(constraint) => constraint.clear(),
                other => *other = Summary::NotYet,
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
        if let Some(summary) = self.better_summary() {
            self.summary = summary;
            let mut earlier = [std::mem::take(&mut self.direct).all(), std::mem::take(&mut self.absorbed)].concat();
            earlier.sort_unstable();
            earlier.into_iter().for_each(|earlier| _ = self.file(earlier));
        }
        self.runs.push(run);
        self.signals.push(std::mem::take(&mut self.open_signals));
        if self.file(number) {
            self.hashes.insert(hash, number);
        } else {
            self.runs.pop();
            self.signals.pop();
        }
    }

    fn suspects(&self, since: Option<u64>) -> Option<Summary> {
        Some(Summary::Suspects(Suspects::new(self.definition.sieves.as_ref()?, self.words).into(), since))
    }

    /// An empty summary to take the place of one that leaves too many comparisons.
    fn better_summary(&self) -> Option<Summary> {
        let constraint = |share: f64| Summary::Constraint(Constraint::new(share).into());
        match self.summary {
            Summary::NotYet if self.most_followed >= self.definition.patience.followed => {
                let suspects = self.definition.patience.sieves_first.then(|| self.suspects(Some(self.comparisons)));
                Some(suspects.flatten().unwrap_or_else(|| constraint(1.0)))
            }
            Summary::Suspects(ref suspects, Some(since)) => {
                let for_each_event = (self.comparisons - since).checked_div(suspects.events)?;
                // On average, an event has had half of the runs before it.
                let share = 2.0 * for_each_event as f64 / self.absorbed.len() as f64;
                (for_each_event > self.definition.patience.suspected).then(|| constraint(share.min(1.0)))
            }
            _ => None,
        }
    }

    /// Enters a stored run into the summary, or else among the direct ones. Returns whether it is needed.
    fn file(&mut self, number: usize) -> bool {
        while let Summary::Constraint(constraint) = &mut self.summary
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
        let run = Run { events: &self.runs[number], signals: &self.signals[number] };
        if let Summary::Suspects(suspects, _) = &mut self.summary
            && suspects.insert(&self.positions, run, number)
        {
            self.absorbed.push(number);
        } else {
            self.direct.insert(&self.positions, &self.runs, self.words, number);
        }
        true
    }

    /// Moves the runs of the constraint into a larger one, or else back to where they were without one.
    fn refile(&mut self, stop: Stop) {
        let larger = match (std::mem::replace(&mut self.summary, Summary::GivenUp), stop) {
            (Summary::Constraint(full), Stop::Full) => full.enlarged(self.absorbed.len()),
            _ => None,
        };
        let larger = larger.map(|larger| Summary::Constraint(larger.into()));
        self.summary = larger.or_else(|| self.suspects(None)).unwrap_or(Summary::GivenUp);
        std::mem::take(&mut self.absorbed).into_iter().for_each(|run| _ = self.file(run));
    }

    /// Moves the automata of `pairs` over one position, and drops those that end there.
    fn advance(&mut self, pairs: &mut Vec<(usize, usize)>, position: usize) -> Answer {
        let event = position * self.words..(position + 1) * self.words;
        let mut answer = Answer { culprit: None, unsure: false };
        self.guards.load(1, &self.open[event.clone()]);
        self.comparisons += pairs.len() as u64;
        pairs.retain_mut(|(run, state)| {
            let Some(old) = self.runs[*run].get(event.clone()) else { return false };
            self.guards.load(0, old);
            self.guards.evaluate();
            let is_set = |node| self.guards.is_set(node);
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

    /// Whether the open run's event at a position may conflict with a run of the split group that it leads to.
    fn may_conflict(&mut self, position: usize, event: &[u64], group: u64) -> bool {
        let bad = || self.positions.at(position).edges.iter().filter(|edge| edge.to.is_none());
        self.guards.load(1, event);
        self.guards.evaluate();
        if !bad().any(|edge| self.guards.is_set(edge.possible)) {
            return false;
        }
        let Some(samples) = self.direct.samples(position + 1, group) else { return true };
        self.comparisons += samples.len() as u64;
        samples.iter().any(|&sample| {
            self.guards.load(0, &self.runs[sample][position * self.words..][..self.words]);
            self.guards.evaluate();
            bad().any(|edge| self.guards.is_set(edge.taken) || self.guards.is_set(edge.unsure))
        })
    }

    /// Narrows the group by one event. Returns its runs once they must be followed.
    fn due_runs(&mut self, position: usize, event: &[u64]) -> Vec<usize> {
        let Some(group) = self.group.take() else { return Vec::new() };
        let subgroup = self.positions.at(position).subgroup(group, event);
        let Some(subgroup) = subgroup.filter(|_| self.direct.is_split(position, group)) else {
            return self.direct.members(position, group).to_vec();
        };
        if self.direct.is_split(position + 1, subgroup) && !self.may_conflict(position, event, subgroup) {
            self.group = Some(subgroup);
            return Vec::new();
        }
        self.direct.members(position + 1, subgroup).to_vec()
    }

    /// Those runs of the summary that must be followed from the open run's latest event on.
    fn absorbed_due(&mut self, position: usize, is_known: bool) -> Vec<usize> {
        match (&mut self.summary, self.rest.take()) {
            (Summary::Suspects(suspects, _), _) => {
                suspects.find(&self.positions, Run { events: &self.open, signals: &self.open_signals }, &self.absorbed)
            }
            (Summary::Constraint(constraint), Some(rest)) => {
                let event = &self.open[position * self.words..];
                match is_known.then(|| constraint.after(&self.definition, &rest, position, event)) {
                    Some(Ok(rest)) => self.rest = Some(rest),
                    Some(Err(false)) => {}
                    // The constraint is broken, or cannot tell. Its runs know more.
                    _ => return self.absorbed.clone(),
                }
                Vec::new()
            }
            _ => Vec::new(),
        }
    }

    /// Compares one event of the open run, or of a new one if `first` is set. `signals` is what the sieves read of it.
    pub fn step(&mut self, first: bool, event: &[u64], is_known: bool, signals: &[u64]) -> Answer {
        if first {
            self.rest = None;
            self.close();
            self.followed = self.direct.strays.iter().map(|&run| (run, 0)).collect();
            self.group = Some(ROOT);
            self.open_signals.clear();
            match &mut self.summary {
                Summary::Suspects(suspects, _) => suspects.begin(),
                Summary::Constraint(constraint) => self.rest = Some(constraint.whole()),
                Summary::NotYet | Summary::GivenUp => {}
            }
        }
        let position = self.open.len() / self.words;
        let mut followed = std::mem::take(&mut self.followed);
        self.open.extend(event);
        if self.definition.sieves.is_some() {
            self.open_signals.extend(signals);
        }
        let mut late = self.due_runs(position, event);
        late.extend(self.absorbed_due(position, is_known));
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
