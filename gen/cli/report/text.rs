//! Findings in words.

use std::fmt::{self, Display, Formatter};

use twinwatch_plan::counted;

use super::{Finding, Report, Run};

/// Where the events have come from.
pub struct Captures {
    /// Each capture, with the number of its first event.
    pub files: Vec<(String, u64)>,
    pub are_several: bool,
}

impl Captures {
    pub fn file_of(&self, event: u64) -> Option<&(String, u64)> {
        self.files[..self.files.partition_point(|&(_, first)| first <= event)].last()
    }

    /// Where an event is, if there are several captures.
    fn origin(&self, event: u64) -> String {
        self.file_of(event)
            .filter(|_| self.are_several)
            .map_or(String::new(), |(name, first)| format!(" ({name}, event {})", event - first))
    }

    pub fn at(&self, event: Option<u64>) -> String {
        event.map_or(String::new(), |event| format!(" at event {event}{}", self.origin(event)))
    }

    pub fn run(&self, Run { first, last, values }: &Run) -> String {
        let events = if first == last { format!("event {first}") } else { format!("events {first}-{last}") };
        format!("{events}{}{}{values}", self.origin(*first), if values.is_empty() { "" } else { ": " })
    }
}

fn indented(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("  {line}\n")).collect()
}

impl Finding {
    pub fn headline(&self, captures: &Captures) -> String {
        format!("{}: {}{}", self.name, self.verdict, captures.at(self.event))
    }

    /// The lines that say what has decided it.
    pub fn evidence(&self, captures: &Captures) -> String {
        if let (Some(obligation), [held]) = (&self.obligation, &self.witness[..]) {
            let sources = self.origins.iter().filter(|(name, _)| held.values.get(name).is_some());
            let sources: Vec<String> = sources.map(|(_, values)| format!("`{}`", values.join("` or `"))).collect();
            let from = if sources.is_empty() { String::new() } else { format!(" from {}", sources.join(" and ")) };
            return indented([
                format!("{}, taken{from}{}", held.values, captures.at(Some(held.first))),
                format!("still open{}: {obligation}", captures.at(Some(held.last))),
            ]);
        }
        let runs = self.witness.iter().enumerate().map(|(index, run)| match index.checked_sub(1) {
            Some(before) if self.witness[before].first == run.first => "and the same run again".to_owned(),
            _ => format!("run at {}", captures.run(run)),
        });
        let lumped = self.indistinguishable.iter().map(|signal| {
            let values: Vec<String> =
                self.witness.iter().filter_map(|run| Some(format!("{signal} = {}", run.values.get(signal)?))).collect();
            format!("the model cannot tell {}", values.join(" from "))
        });
        indented(runs.chain(lumped))
    }

    /// The lines that say how much has been checked.
    pub fn coverage(&self, captures: &Captures) -> String {
        let ended =
            self.ended_at.map(|event| format!("ended{}: no verdict is possible any more", captures.at(Some(event))));
        let incomplete = self
            .incomplete
            .zip(self.advice.as_ref())
            .map(|(reason, advice)| format!("incomplete ({reason}){}: {advice}", captures.at(self.incomplete_at)));
        let open = if self.open_run == Some(true) { ", the last still open" } else { "" };
        let vacuous =
            if self.premise_met == Some(false) && self.event.is_none() { "; no two runs met the premise" } else { "" };
        indented(
            [ended, incomplete, self.runs.map(|runs| format!("{} seen{open}{vacuous}", counted(runs, "run")))]
                .into_iter()
                .flatten(),
        )
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for finding in &self.properties {
            write!(
                f,
                "{}\n{}{}",
                finding.headline(&self.captures),
                finding.evidence(&self.captures),
                finding.coverage(&self.captures)
            )?;
        }
        writeln!(f, "{}", counted(self.events, "event"))
    }
}
