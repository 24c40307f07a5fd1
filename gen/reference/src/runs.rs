//! Runs, and quantifiers over them.

use twinwatch_lang::{Cut, OverRuns, Quantifier, Runs};

use crate::formula::Scene;
use crate::{Stream, Verdict};

#[derive(Clone, Default)]
pub struct Run {
    pub events: Vec<usize>,
    pub ended: bool,
}

/// The runs since the last reset.
#[derive(Default)]
pub struct Cutter {
    runs: Vec<Run>,
    open: bool,
}

/// `start` rose inside a run.
pub struct Overlap;

impl Cutter {
    pub fn take(&mut self, stream: &Stream, declaration: &Runs, event: usize) -> Result<(), Overlap> {
        let holds = |condition, event| stream.holds(Some(condition), event, false);
        if stream.holds(declaration.unless, event, false) {
            self.open = false;
            return Ok(());
        }
        if !stream.holds(declaration.when, event, true) {
            return Ok(());
        }
        let before = self.runs.last().and_then(|run| run.events.last().copied()).filter(|_| self.open);
        match (&declaration.cut, before) {
            (&Cut::Between { start, .. }, None) if !holds(start, event) => return Ok(()),
            (&Cut::Between { start, ignoring_restarts: false, .. }, Some(before))
                if holds(start, event) && !holds(start, before) =>
            {
                return Err(Overlap);
            }
            (&Cut::Marked(first), _) if holds(first, event) => self.runs.push(Run::default()),
            (_, None) => self.runs.push(Run::default()),
            _ => {}
        }
        let run = self.runs.last_mut().expect("a run is open");
        run.events.push(event);
        run.ended = match declaration.cut {
            Cut::Every(length) => run.events.len() as u64 == length,
            Cut::Between { done, .. } => holds(done, event),
            Cut::Marked(_) => false,
        };
        self.open = !run.ended;
        Ok(())
    }

    /// Evaluates the formula on every tuple that has the latest run in it. The others have been evaluated as they are.
    pub fn decide(
        &self,
        stream: &Stream,
        over: &OverRuns,
        window: Option<u64>,
        witnesses: &mut Vec<Vec<(usize, usize)>>,
    ) -> Option<Verdict> {
        let (count, variables) = (self.runs.len(), over.variables.len() as u32);
        let deciding = over.quantifier == Quantifier::Exists;
        for number in 0..count.pow(variables) {
            let tuple: Vec<usize> = (0..variables).map(|variable| number / count.pow(variable) % count).collect();
            let counts = tuple.contains(&(count - 1))
                && tuple.iter().all(|&run| window.is_none_or(|window| (count - 1 - run) as u64 <= window));
            let runs: Vec<(usize, &Run)> = tuple.iter().map(|&run| (run, &self.runs[run])).collect();
            if counts && Scene::of_tuple(stream, &runs).truth(over.formula, 0, &Default::default()) == Some(deciding) {
                witnesses.push(runs.iter().map(|(_, run)| (run.events[0], run.events[run.events.len() - 1])).collect());
            }
        }
        (!witnesses.is_empty()).then_some(if deciding { Verdict::Satisfied } else { Verdict::Violated })
    }
}
