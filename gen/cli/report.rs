//! What a monitor has found, for people and as JSON.

use std::fmt::{self, Display, Formatter};

use num_bigint::{BigInt, BigUint};
use serde::Serialize;
use twinwatch_circuit::OutputId;
use twinwatch_lang::{Body, Cut, Property};
use twinwatch_plan::{Reading, Readout, Reason, counted};
use twinwatch_sim::Simulator;

use crate::Status;
use crate::source::Source;

/// The outputs of a monitor, wherever it runs.
pub trait Outputs {
    /// The masks: violated, satisfied and incomplete.
    fn flags(&self) -> [u64; 3];
    /// The value of an output, unless the monitor has not told it.
    fn output(&self, output: OutputId) -> Option<BigUint>;
}

impl Outputs for Simulator<'_> {
    fn flags(&self) -> [u64; 3] {
        Simulator::flags(self)
    }

    fn output(&self, output: OutputId) -> Option<BigUint> {
        Some(Simulator::output(self, output))
    }
}

#[derive(Serialize)]
pub struct Report {
    events: u64,
    properties: Vec<Finding>,
    /// Each capture, with the number of its first event.
    #[serde(skip)]
    files: Vec<(String, u64)>,
}

#[derive(Serialize)]
struct Finding {
    name: String,
    verdict: &'static str,
    event: Option<u64>,
    incomplete: Option<&'static str>,
    incomplete_at: Option<u64>,
    witness: Vec<Run>,
    /// What the deciding instance of an automaton's state stood for.
    #[serde(skip_serializing_if = "Option::is_none")]
    obligation: Option<String>,
    /// The signals in which the two runs differ although the model cannot tell them apart.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    indistinguishable: Vec<String>,
    /// The event from which no verdict is possible.
    ended_at: Option<u64>,
    #[serde(skip)]
    origins: Vec<(String, Vec<String>)>,
    runs: Option<u64>,
    open_run: Option<bool>,
    premise_met: Option<bool>,
    #[serde(skip)]
    advice: Option<String>,
}

#[derive(Serialize)]
struct Run {
    first: u64,
    last: u64,
    #[serde(skip_serializing_if = "Values::is_empty")]
    values: Values,
}

/// Names, each with its value unless that is unknown.
#[derive(Default)]
struct Values(Vec<(String, Option<BigInt>)>);

impl Values {
    fn read(readings: &[Reading<OutputId>], outputs: &impl Outputs) -> Values {
        let value = |Reading { name, ty, at }: &Reading<OutputId>| {
            let bits = outputs.output(*at).filter(|bits| !bits.bit(ty.width.into()));
            (name.clone(), bits.map(|bits| ty.wrap(&bits.into())))
        };
        Values(readings.iter().map(value).collect())
    }

    fn get(&self, name: &str) -> Option<&BigInt> {
        self.0.iter().find(|(own, _)| own == name)?.1.as_ref()
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Serialize for Values {
    /// A value that a JSON reader could round is a string.
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = |value: &BigInt| {
            i64::try_from(value)
                .ok()
                .filter(|_| value.bits() <= 53)
                .map_or(serde_json::Value::from(value.to_string()), Into::into)
        };
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value.as_ref().map(json))))
    }
}

impl Display for Values {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let shown = self.0.iter().map(|(name, value)| match value {
            Some(value) if value.bits() > 8 && *value > BigInt::ZERO => format!("{name} = {value} ({value:#x})"),
            Some(value) => format!("{name} = {value}"),
            None => format!("{name} = unknown"),
        });
        f.write_str(&shown.collect::<Vec<_>>().join(", "))
    }
}

/// What to do about an incomplete property.
fn advice(source: &Source, property: &Property, reason: Option<Reason>) -> String {
    let runs = if let Body::Runs(over) = &property.body { Some(&source.spec.runs[over.runs]) } else { None };
    match (reason, runs.map(|runs| &runs.cut)) {
        (None, None) => "it saw no event, so nothing was checked".to_owned(),
        (None, Some(_)) => "there were too few runs to compare, so nothing was checked".to_owned(),
        (Some(Reason::Capacity), _) => {
            "a store was full, so a verdict may have been missed; raise `with capacity N`".to_owned()
        }
        (Some(Reason::Length), _) => "a run was longer than what is stored of it; raise `with length N`".to_owned(),
        (Some(Reason::Overlap), Some(&Cut::Between { start, .. })) => {
            let start = source.spec.show(start, &[]);
            format!(
                "`{start}` rose inside a run; cut back-to-back operations with `from prev({start}) to ...`, or add `ignoring restarts`"
            )
        }
        (Some(Reason::Assumption), _) => "an assumption failed, so no verdict is given from there on".to_owned(),
        (Some(Reason::UnknownValue), _) => {
            "a value that it needs is unknown in the capture; `known(x)` can guard it".to_owned()
        }
        _ => "events were missed".to_owned(),
    }
}

/// Takes the classes of a model out of a witness. Returns the signals that differ within one class.
fn indistinguishable(classes: &[(String, Vec<String>)], witness: &mut [Run]) -> Vec<String> {
    let agree = |name: &str| witness.windows(2).all(|pair| pair[0].values.get(name) == pair[1].values.get(name));
    let lumped = classes.iter().filter(|(class, _)| agree(class)).flat_map(|(_, signals)| signals);
    let lumped: std::collections::BTreeSet<String> = lumped.filter(|signal| !agree(signal)).cloned().collect();
    witness.iter_mut().for_each(|run| run.values.0.retain(|(name, _)| classes.iter().all(|(class, _)| class != name)));
    lumped.into_iter().collect()
}

impl Finding {
    fn new(source: &Source, outputs: &impl Outputs, index: usize) -> Finding {
        let (property, Readout { event, reason, runs, instance, coverage }) =
            (&source.spec.properties[index], &source.plan.properties[index].readout);
        let told = |output: OutputId| outputs.output(output).map(|bits| bits.iter_u64_digits().next().unwrap_or(0));
        let number = |output: OutputId| told(output).unwrap_or(0);
        let [violated, satisfied, incomplete] = outputs.flags().map(|mask| mask >> index & 1 == 1);
        let (decided, reason) =
            (violated || satisfied, Reason::ALL.into_iter().find(|&known| known as u64 == number(*reason)));
        let unexercised =
            !decided && reason.is_none() && coverage.as_ref().is_some_and(|coverage| number(coverage.exercised) == 0);
        let explanation = &source.plan.properties[index].explanation;
        let instance = instance.as_ref().and_then(|(which, held)| {
            Some((explanation.obligations.get((number(*which) as usize).checked_sub(1)?)?, held))
        });
        let witness =
            runs.iter().chain(instance.map(|(_, held)| held)).filter(|run| decided && told(run.last).is_some()).map(
                |run| Run {
                    first: number(run.first),
                    last: number(run.last),
                    values: Values::read(&run.values, outputs),
                },
            );
        let mut witness: Vec<Run> = witness.collect();
        witness.sort_by_key(|run| run.first);
        witness
            .iter_mut()
            .filter(|_| instance.is_some())
            .for_each(|held| held.values.0.retain(|(_, value)| value.is_some()));
        let indistinguishable = indistinguishable(&explanation.classes, &mut witness);
        let counts = coverage.as_ref().and_then(|coverage| coverage.runs);
        Finding {
            name: property.name.clone(),
            verdict: if violated {
                "violated"
            } else if satisfied {
                "satisfied"
            } else {
                "pending"
            },
            event: told(*event).filter(|_| decided),
            incomplete: reason
                .map(Reason::name)
                .or(incomplete.then_some("unreported"))
                .or(unexercised.then_some("unexercised")),
            incomplete_at: coverage
                .as_ref()
                .filter(|_| reason.is_some())
                .map(|coverage| number(coverage.incomplete_at)),
            witness,
            obligation: instance.map(|(label, _)| label.clone()),
            indistinguishable,
            ended_at: coverage
                .as_ref()
                .filter(|_| !decided && reason.is_none())
                .and_then(|coverage| number(coverage.ended).checked_sub(1)),
            origins: explanation.origins.clone(),
            runs: counts.map(|(count, _)| number(count)),
            open_run: counts.map(|(_, open)| number(open) == 1),
            premise_met: coverage.as_ref().and_then(|coverage| coverage.premise_met).map(|met| number(met) == 1),
            advice: (reason.is_some() || unexercised)
                .then(|| advice(source, property, reason))
                .or(incomplete.then(|| "the board does not say why".to_owned())),
        }
    }
}

impl Report {
    pub fn new(source: &Source, outputs: &impl Outputs, events: u64, files: Vec<(String, u64)>) -> Report {
        Report {
            events,
            properties: (0..source.spec.properties.len()).map(|index| Finding::new(source, outputs, index)).collect(),
            files,
        }
    }

    pub fn status(&self) -> Status {
        if self.properties.iter().any(|finding| finding.verdict == "violated") {
            Status::Violation
        } else if self.properties.iter().any(|finding| finding.incomplete.is_some()) {
            Status::Incomplete
        } else {
            Status::Fine
        }
    }

    /// Where an event is, if there are several captures.
    fn origin(&self, event: u64) -> String {
        let file = self.files.iter().rfind(|&&(_, first)| first <= event).filter(|_| self.files.len() > 1);
        file.map_or(String::new(), |(name, first)| format!(" ({name}, event {})", event - first))
    }

    fn finding(&self, f: &mut Formatter, finding: &Finding) -> fmt::Result {
        let at = |event: Option<u64>| {
            event.map_or(String::new(), |event| format!(" at event {event}{}", self.origin(event)))
        };
        writeln!(f, "{}: {}{}", finding.name, finding.verdict, at(finding.event))?;
        if let (Some(obligation), [held]) = (&finding.obligation, &finding.witness[..]) {
            let sources = finding.origins.iter().filter(|(name, _)| held.values.get(name).is_some());
            let sources: Vec<String> = sources.map(|(_, values)| format!("`{}`", values.join("` or `"))).collect();
            let from = if sources.is_empty() { String::new() } else { format!(" from {}", sources.join(" and ")) };
            writeln!(f, "  {}, taken{from}{}", held.values, at(Some(held.first)))?;
            writeln!(f, "  still open{}: {obligation}", at(Some(held.last)))?;
        }
        for (index, run) in finding.witness.iter().enumerate().filter(|_| finding.obligation.is_none()) {
            let events = if run.first == run.last {
                format!("event {}", run.first)
            } else {
                format!("events {}-{}", run.first, run.last)
            };
            let values = if run.values.is_empty() { String::new() } else { format!(": {}", run.values) };
            match index.checked_sub(1) {
                Some(before) if finding.witness[before].first == run.first => writeln!(f, "  and the same run again")?,
                _ => writeln!(f, "  run at {events}{}{values}", self.origin(run.first))?,
            }
        }
        for signal in &finding.indistinguishable {
            let values: Vec<String> = finding
                .witness
                .iter()
                .filter_map(|run| Some(format!("{signal} = {}", run.values.get(signal)?)))
                .collect();
            writeln!(f, "  the model cannot tell {}", values.join(" from "))?;
        }
        if finding.ended_at.is_some() {
            writeln!(f, "  ended{}: no verdict is possible any more", at(finding.ended_at))?;
        }
        if let (Some(reason), Some(advice)) = (finding.incomplete, &finding.advice) {
            writeln!(f, "  incomplete ({reason}){}: {advice}", at(finding.incomplete_at))?;
        }
        if let Some(runs) = finding.runs {
            let open = if finding.open_run == Some(true) { ", the last still open" } else { "" };
            let vacuous = if finding.premise_met == Some(false) && finding.event.is_none() {
                "; no two runs met the premise"
            } else {
                ""
            };
            writeln!(f, "  {} seen{open}{vacuous}", counted(runs, "run"))?;
        }
        Ok(())
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.properties.iter().try_for_each(|finding| self.finding(f, finding))?;
        writeln!(f, "{}", counted(self.events, "event"))
    }
}
