//! Every violation of a property, for `--all`.

use std::fmt::Write;

use indexmap::IndexMap;
use serde::Serialize;
use twinwatch_plan::counted;

use crate::report::{Captures, Finding, Run, Values};

#[derive(Serialize)]
struct Violation {
    event: Option<u64>,
    witness: Vec<Run>,
}

#[derive(Default)]
pub struct Violations {
    by_key: IndexMap<Values, Vec<Violation>>,
    /// The first event of the run that was listed last. A run may go on failing, and counts once.
    latest_run: Option<u64>,
    /// Why there may be more.
    pub incomplete: Option<&'static str>,
}

impl Violations {
    /// The values that an obligation holds are its key.
    pub fn add(&mut self, key: Values, finding: &Finding) {
        let newest = finding.witness.last();
        let (key, run) = match newest {
            Some(held) if finding.obligation.is_some() => (held.values.clone(), None),
            _ => (key, newest.map(|run| run.first)),
        };
        if run.is_none() || std::mem::replace(&mut self.latest_run, run) != run {
            self.by_key
                .entry(key)
                .or_default()
                .push(Violation { event: finding.event, witness: finding.witness.clone() });
        }
    }

    pub fn describe(&self, captures: &Captures) -> Result<String, std::fmt::Error> {
        let (mut text, count) = (String::new(), self.by_key.values().map(|list| list.len() as u64).sum());
        let caveat = self.incomplete.map_or(String::new(), |reason| format!(", and there may be more ({reason})"));
        writeln!(text, "  {} in all{caveat}", counted(count, "violation"))?;
        for (key, list) in &self.by_key {
            if !key.is_empty() {
                writeln!(text, "    {key}: {}", counted(list.len() as u64, "violation"))?;
            }
            for Violation { event, witness } in list {
                let runs: String = witness.iter().map(|run| format!("; {}", captures.run(run))).collect();
                writeln!(text, "     {}{runs}", captures.at(*event))?;
            }
        }
        Ok(text)
    }
}

impl Serialize for Violations {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let groups: Vec<_> =
            self.by_key.iter().map(|(key, list)| serde_json::json!({ "key": key, "violations": list })).collect();
        serde_json::json!({ "incomplete": self.incomplete, "groups": groups }).serialize(serializer)
    }
}
