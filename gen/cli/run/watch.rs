//! The monitor at work on the host.

use bytesize::ByteSize;
use serde::Serialize;
use twinwatch_plan::Reason;
use twinwatch_sim::Simulator;
use twinwatch_view::Scene;

use super::feed::Delivery;
use super::sizing::Sizing;
use super::violations::Violations;
use crate::memory;
use crate::report::{Finding, Values};
use crate::source::Source;

/// The memory is looked at after this many events.
const ROWS_AT_ONCE: usize = 512;

/// All that `run` has to say of one property.
#[derive(Serialize)]
pub struct Account {
    #[serde(flatten)]
    pub finding: Finding,
    pub sizing: Sizing,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub all: Option<Violations>,
    #[serde(skip)]
    pub scene: Option<Scene>,
}

pub struct Watch<'a> {
    source: &'a Source,
    pub simulator: Simulator<'a>,
    /// If every violation is wanted: for each property that has one, its first and all of them.
    listed: Option<Vec<Option<(Finding, Violations)>>>,
    /// The properties that stay violated.
    given_up: u64,
    /// The event before which the clock was first unknown.
    first_loss: Option<u64>,
}

impl<'a> Watch<'a> {
    pub fn new(source: &'a Source, lists_all: bool) -> Watch<'a> {
        let listed = lists_all.then(|| source.plan.properties.iter().map(|_| None).collect());
        Watch { source, simulator: Simulator::new(&source.plan.circuit), listed, given_up: 0, first_loss: None }
    }

    pub fn lose(&mut self) {
        self.first_loss.get_or_insert(self.simulator.events());
        self.simulator.lost();
    }

    /// Takes the events, unless the memory passes `limit` first. Returns whether it has taken all.
    pub fn take(&mut self, Delivery { batch, columns, restarts, follows_loss }: &Delivery, limit: ByteSize) -> bool {
        if *follows_loss {
            self.lose();
        }
        if *restarts {
            self.simulator.restart();
        }
        (0..batch.rows()).step_by(ROWS_AT_ONCE).all(|start| {
            let (end, has_room) =
                (batch.rows().min(start + ROWS_AT_ONCE), self.simulator.events() == 0 || memory::in_use() <= limit);
            if has_room {
                self.steps(end - start, &columns.iter().map(|column| &column[start..end]).collect::<Vec<&[u64]>>());
            }
            has_room
        })
    }

    fn steps(&mut self, rows: usize, columns: &[&[u64]]) {
        let Some(listed) = &mut self.listed else { return self.simulator.steps(rows, columns) };
        for row in 0..rows {
            self.simulator.set_inputs(columns, row);
            self.simulator.step();
            let violated = self.simulator.flags()[0] & !self.given_up;
            for (index, listed) in listed.iter_mut().enumerate().filter(|(index, _)| violated >> index & 1 == 1) {
                let (finding, explanation) = (
                    Finding::new(self.source, &self.simulator, index),
                    &self.source.plan.properties[index].explanation,
                );
                listed
                    .get_or_insert_with(|| (finding.clone(), Violations::default()))
                    .1
                    .add(Values::read(&explanation.key, &self.simulator), &finding);
                if explanation.fails_for_good { self.given_up |= 1 << index } else { self.simulator.resume(index) }
            }
        }
    }

    /// What is known of a property so far.
    pub fn finding(&self, index: usize) -> Finding {
        let latest = Finding::new(self.source, &self.simulator, index);
        match self.listed.as_ref().and_then(|listed| listed[index].as_ref()) {
            Some((first, _)) => Finding { runs: latest.runs, open_run: latest.open_run, ..first.clone() },
            None => latest,
        }
    }

    /// The properties with a verdict, as a mask.
    pub fn decided(&self) -> u64 {
        let ([violated, satisfied, _], listed) = (self.simulator.flags(), self.listed.iter().flatten().enumerate());
        listed.fold(violated | satisfied, |mask, (index, listed)| mask | u64::from(listed.is_some()) << index)
    }

    /// `gave_up` is what to do about it if the captures were not read to their end.
    pub fn account(&mut self, index: usize, gave_up: Option<&str>) -> Account {
        let (mut finding, mut latest) = (self.finding(index), Finding::new(self.source, &self.simulator, index));
        for finding in [&mut finding, &mut latest]
            .into_iter()
            .filter(|finding| finding.event.is_none() && finding.incomplete_at.is_none())
        {
            if let Some(advice) = gave_up {
                (finding.incomplete, finding.incomplete_at, finding.advice) =
                    (Some(Reason::Capacity.name()), Some(self.simulator.events()), Some(advice.to_owned()));
            }
        }
        if finding.incomplete == Some(Reason::LostEvents.name()) {
            let advice =
                "the clock was unknown before it, as during `$dumpoff`; capture each stretch in a file of its own";
            (finding.incomplete_at, finding.advice) = (self.first_loss, Some(advice.to_owned()));
        }
        let all = self.listed.as_mut().and_then(|listed| listed[index].take()).map(|(_, mut all)| {
            all.incomplete = latest.incomplete;
            all
        });
        let sizing = Sizing::new(
            &self.source.plan,
            index,
            &self.simulator,
            latest.event,
            latest.incomplete == Some(Reason::Capacity.name()),
        );
        Account { finding, sizing, all, scene: None }
    }
}
