//! The values of a spec's signals at each event of some captures, for `twinwatch show`.

use std::io;
use std::path::PathBuf;

use twinwatch_circuit::{Circuit, OutputId};
use twinwatch_lang::{Definition, Overrides, SignalId, Spec, SpecFile, is_name};
use twinwatch_report::Refused;
use twinwatch_sim::{Moments, Simulator};
use twinwatch_trace::{Batch, Options, Sampling};

use crate::error::Error;
use crate::feed::{Events, Feed, Item};
use crate::shown::{Column, Printer, Row};
use crate::worker::Notice;

/// Some expressions of a spec, ready to be worked out.
pub struct Show {
    spec: Spec,
    options: Options,
    circuit: Circuit,
    /// The condition, if there is one, and then the values.
    outputs: Vec<OutputId>,
    columns: Vec<Column>,
    has_condition: bool,
}

/// The expressions in a list with commas between them. A comma in brackets or quotes belongs to its expression.
pub fn split_expressions(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let mut in_quotes = false;
    let is_between = |c: char| {
        in_quotes ^= c == '"';
        depth += if in_quotes { 0 } else { i32::from("([{".contains(c)) - i32::from(")]}".contains(c)) };
        c == ',' && depth == 0 && !in_quotes
    };
    list.split(is_between).map(str::trim).filter(|expression| !expression.is_empty()).collect()
}

/// Takes events, and prints those that meet the condition.
struct Player<'a> {
    show: &'a Show,
    printer: &'a mut dyn Printer,
    words: Vec<u64>,
}

impl Player<'_> {
    /// Prints events of a batch, whose first has the number `first`.
    fn print(&mut self, moments: &Moments, batch: &Batch, first: u64) -> io::Result<()> {
        let (condition, values) = self.show.outputs.split_at(self.show.has_condition.into());
        let mut print = |event: u64| {
            self.words.clear();
            values.iter().for_each(|&value| self.words.extend(moments.words(value, event)));
            let time = batch.time(event - first);
            self.printer.row(&Row { event, time, columns: &self.show.columns, words: &self.words })
        };
        // Above the bit of a condition is one that says that it is unknown.
        match condition {
            &[condition] => moments.at_one(condition).try_for_each(&mut print),
            _ => moments.events.clone().try_for_each(&mut print),
        }
    }

    fn play(&mut self, simulator: &mut Simulator, events: &Events) -> io::Result<()> {
        let Show { outputs, has_condition, .. } = self.show;
        let condition = &outputs[..usize::from(*has_condition)];
        let only_changes = self.printer.wants_only_changes();
        let first = simulator.events();
        let mut printed = Ok(());
        simulator.play(events.stimulus(), if only_changes { outputs } else { condition }, &mut |moments| {
            if printed.is_ok() {
                printed = self.print(moments, events.batch, first);
            }
            let prints_on = !only_changes && condition.iter().all(|&bit| moments.ends_at_one(bit));
            if prints_on && printed.is_ok() { 0 } else { u64::MAX }
        });
        printed
    }
}

impl Show {
    /// Prepares to show `values` at the events where `when` holds. With no values, it shows the spec's own signals, and
    /// not those inside instances.
    pub fn new(file: SpecFile, when: Option<&str>, values: &[&str], options: &Options) -> Result<Show, Refused> {
        let condition = when.map(|when| format!("({when}) != 0"));
        let probes: Vec<&str> = condition.as_deref().into_iter().chain(values.iter().copied()).collect();
        let file = file.with_probes(&probes);
        let overrides = Overrides { rate: options.sample.and_then(Sampling::rate) };
        let spec = file.compile_with(&overrides).map_err(|errors| Refused::of(&file, &errors))?;
        let (condition, probed) = spec.probes.split_at(when.is_some().into());
        let mut named: Vec<(&str, SignalId)> = values.iter().copied().zip(probed.iter().copied()).collect();
        if values.is_empty() {
            let all = spec.signals.iter().zip(0..).map(|(signal, id)| (signal.name.as_str(), SignalId(id)));
            let is_input = |id: SignalId| matches!(spec.signals[id.0].definition, Definition::Input(_));
            named.extend(all.filter(|&(name, id)| !spec.probes.contains(&id) && (is_input(id) || is_name(name))));
        }
        let signals: Vec<SignalId> = condition.iter().copied().chain(named.iter().map(|&(_, id)| id)).collect();
        let (circuit, readings) =
            twinwatch_plan::signals(&spec, &signals).map_err(|errors| Refused::of(&file, &errors))?;
        let column = |&(name, id): &(&str, SignalId)| Column {
            name: name.to_owned(),
            ty: spec.signals[id.0].ty,
            notation: spec.notation(id).clone(),
        };
        Ok(Show {
            columns: named.iter().map(column).collect(),
            outputs: readings.iter().map(|reading| reading.at).collect(),
            options: Options { wants_times: true, ..options.clone() },
            has_condition: when.is_some(),
            circuit,
            spec,
        })
    }

    /// Prints the events of captures, and tells `warn` what deserves a look. Returns whether none are missing.
    pub fn play(
        &self,
        paths: &[PathBuf],
        printer: &mut dyn Printer,
        mut warn: impl FnMut(&str),
    ) -> Result<bool, Error> {
        let mut feed = Feed::start(paths, &self.spec, &self.options);
        let is_live = feed.is_live;
        printer.begin(&self.columns, feed.request.texts.clone());
        let mut simulator = Simulator::new(&self.circuit);
        let mut player = Player { show: self, printer, words: Vec::new() };
        let mut has_begun = false;
        let mut is_whole = true;
        while let Some(item) = feed.next_item()? {
            match item {
                Item::Events(events) => {
                    if events.restarts {
                        simulator.restart();
                    }
                    if events.batch.rows() > 0 && !std::mem::replace(&mut has_begun, true) {
                        player.printer.heading(events.batch.time(0)).map_err(Error::Print)?;
                    }
                    player.play(&mut simulator, &events).map_err(Error::Print)?;
                    if is_live {
                        player.printer.flush().map_err(Error::Print)?;
                    }
                }
                Item::Notice(Notice::Loss(advice)) => {
                    warn(&format!("events are missing before event {}: {advice}", simulator.events()));
                    simulator.lost();
                    is_whole = false;
                }
                Item::Notice(Notice::PoweredUp) => simulator.powered_up(),
                Item::Notice(Notice::Lack(input)) => {
                    warn(&format!("the capture lacks `{}`, which is optional", self.spec.inputs[input].name))
                }
                Item::Notice(Notice::Warning(warning)) => warn(&warning),
            }
        }
        let heading = if has_begun { Ok(()) } else { player.printer.heading(None) };
        heading.and_then(|()| player.printer.finish()).map_err(Error::Print)?;
        Ok(is_whole)
    }
}
