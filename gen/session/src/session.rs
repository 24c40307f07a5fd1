//! A monitor at work on the host.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use twinwatch_lang::Notation;
use twinwatch_plan::Probe;
use twinwatch_report::{Finding, Incomplete, Monitor, Reason, Report, Scene, Verdict, label};
use twinwatch_sim::Stimulus;
use twinwatch_trace::{Options, Origin, Request};

use crate::bystanders;
use crate::context::context;
use crate::error::Error;
use crate::exercise;
use crate::feed::{Feed, Item};
use crate::inputs::{InputId, InputKey, InputValue, Inputs};
use crate::prefixes;
use crate::regression::Regression;
use crate::replay::{Recorder, replay};
use crate::settings::Settings;
use crate::timeline::Timeline;
use crate::worker::{Notice, marks_captures};

/// The memory is looked at after this many events.
const ROWS_AT_ONCE: u64 = 512;
/// Likewise for equal events, most of which are skipped.
const EQUAL_AT_ONCE: u64 = 1 << 16;

/// Hears what happens while captures are read.
pub trait Observer {
    /// So many bytes of files have been read.
    fn progress(&mut self, _bytes: u64) {}
    /// Something in a capture deserves a look. The report has that too.
    fn warning(&mut self, _warning: &str) {}
    /// A verdict has fallen on a pipe, which may not end for a long time.
    fn verdict(&mut self, _finding: &Finding) {}
}

impl Observer for () {}

/// A monitor at work. Give it events with [`set`](Self::set) and [`step`](Self::step), or captures with
/// [`read`](Self::read), and then ask for the report with [`finish`](Self::finish).
///
/// Each capture is one test of a regression, and so is each series of steps.
pub struct Session<'a> {
    monitor: &'a Monitor,
    settings: Settings,
    /// What is asked of captures. It has the number of each text.
    request: Request,
    inputs: Inputs<'a>,
    regression: Regression<'a>,
    timeline: Timeline,
    warnings: Vec<String>,
    /// The scenes that were taken from a pipe, for each property.
    scenes: Vec<Option<Scene>>,
    is_out_of_memory: bool,
    is_broken: bool,
}

impl<'a> Session<'a> {
    /// A session that has seen no event, with the default settings.
    ///
    /// # Panics
    /// If the monitor was planned for a device, where no value is unknown.
    pub fn new(monitor: &'a Monitor) -> Session<'a> {
        let is_for_host = monitor.plan.properties.iter().all(|property| property.readout.coverage.is_some());
        assert!(is_for_host, "a session needs a monitor for `Target::Host` or `Target::BoundedHost`");
        Session {
            monitor,
            settings: Settings::default(),
            request: Request::from(&monitor.spec),
            inputs: Inputs::new(&monitor.spec.inputs),
            regression: Regression::new(monitor),
            timeline: Timeline::default(),
            warnings: Vec::new(),
            scenes: vec![None; monitor.spec.properties.len()],
            is_out_of_memory: false,
            is_broken: false,
        }
    }

    /// Likewise, with other settings. It fails if they name a property that the spec lacks.
    pub fn with(monitor: &'a Monitor, settings: Settings) -> Result<Session<'a>, Error> {
        exercise::check_waiver(&settings.allow_unexercised, &monitor.spec)?;
        let mut session = Session::new(monitor);
        session.regression.is_finished = settings.finished;
        if settings.all {
            session.regression.list_all();
        }
        Ok(Session { settings, ..session })
    }

    /// The input with this name, for [`set`](Self::set) in a loop that must be quick.
    pub fn input(&self, name: &str) -> Result<InputId, Error> {
        self.inputs.find(name.into())
    }

    /// Gives an input a value, which it keeps until it gets another. A value that does not fit is an error.
    #[inline]
    pub fn set<'k>(
        &mut self,
        input: impl Into<InputKey<'k>>,
        value: impl Into<InputValue>,
    ) -> Result<&mut Self, Error> {
        let input = self.inputs.find(input.into())?;
        self.inputs.set(input, value.into())?;
        Ok(self)
    }

    /// Likewise, for an input of the type `text`, or of an enum with a variant of this name.
    pub fn set_text<'k>(&mut self, input: impl Into<InputKey<'k>>, text: &str) -> Result<&mut Self, Error> {
        let input = self.inputs.find(input.into())?;
        let number = self.inputs.number_of(input, text, &self.request.texts)?;
        self.set(input, number)
    }

    /// Makes an event of the values that the inputs have now. Each must have been set, unless it is optional.
    #[inline]
    pub fn step(&mut self) -> Result<(), Error> {
        if self.inputs.push()? {
            self.flush();
        }
        Ok(())
    }

    /// Says that events were missed here. The undecided properties become incomplete, and no verdict rests on the gap.
    pub fn lose(&mut self) {
        self.flush();
        self.regression.lose("events were missed");
    }

    /// Has the monitor take the steps that wait.
    fn flush(&mut self) {
        let (rows, columns) = self.inputs.drain();
        if rows == 0 || self.is_out_of_memory {
            return;
        }
        if !self.timeline.is_stepping() {
            self.regression.next_capture(self.timeline.name_before(self.regression.events()));
            self.timeline.begin(None, self.regression.events());
        }
        self.is_out_of_memory = !take(&mut self.regression, &self.settings, Stimulus::new(rows, &columns));
    }

    /// Reads a capture. The path `-` is standard input.
    pub fn read(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.read_feed(Feed::of(&[path.as_ref().to_owned()], self.request.clone(), &self.settings.captures), &mut ())
    }

    /// Reads the captures of a feed, which was started for this spec and with the options of the settings.
    ///
    /// # Panics
    /// If the spec reads texts and the session has had events, since the feed has numbered its texts afresh.
    pub fn read_feed(&mut self, mut feed: Feed, observer: &mut dyn Observer) -> Result<(), Error> {
        self.flush();
        let has_texts = self.request.inputs.iter().any(|input| input.notation == Notation::Text);
        let is_own = feed.request.texts.are_shared_with(&self.request.texts);
        assert!(is_own || !has_texts || self.regression.events() == 0, "a feed of texts must come first; use `read`");
        self.request = feed.request.clone();
        let first = self.regression.events();
        let earlier = self.timeline.count();
        let paths = feed.paths.clone();
        let is_live = feed.is_live;
        self.timeline.spans_captures |= earlier + paths.len() > 1;
        let note_starts = |timeline: &mut Timeline, starts: &[u64]| {
            for (path, start) in paths.iter().zip(starts).skip(timeline.count() - earlier) {
                timeline.begin(Some(path.clone()), first + start);
            }
        };
        let probe = (is_live && self.settings.scenes).then(|| self.probe());
        let mut recorder = probe.as_ref().map(|probe| Recorder::new(probe, first));
        let mut told = self.regression.decided(true);
        while !self.is_out_of_memory {
            observer.progress(feed.progress());
            match feed.next_item().inspect_err(|_| self.is_broken = true)? {
                Some(Item::Events(events)) => {
                    if events.restarts {
                        self.regression.next_capture(self.timeline.name_before(self.regression.events()));
                    }
                    note_starts(&mut self.timeline, events.starts);
                    self.timeline.origins.note(self.regression.events(), events.batch);
                    self.is_out_of_memory = !take(&mut self.regression, &self.settings, events.stimulus());
                    recorder.iter_mut().for_each(|recorder| recorder.keep(&events));
                    if is_live {
                        self.tell_verdicts(&mut told, recorder.as_ref(), observer);
                    }
                }
                Some(Item::Notice(Notice::Loss(advice))) => self.regression.lose(&advice),
                Some(Item::Notice(Notice::PoweredUp)) => {
                    self.regression.powered_up();
                    recorder.iter_mut().for_each(Recorder::powered_up);
                }
                Some(Item::Notice(Notice::Lack(input))) => self.timeline.lack(&self.request.inputs[input].name),
                Some(Item::Notice(Notice::Warning(warning))) => {
                    observer.warning(&warning);
                    self.warnings.push(warning);
                }
                None => {
                    note_starts(&mut self.timeline, &feed.starts);
                    break;
                }
            }
        }
        Ok(())
    }

    fn probe(&self) -> Probe {
        let spec = &self.monitor.spec;
        twinwatch_plan::probe(spec, &if self.settings.context { context(spec) } else { Vec::new() })
    }

    /// Tells the verdicts that are not in the mask `told` yet.
    fn tell_verdicts(&mut self, told: &mut u64, recorder: Option<&Recorder>, observer: &mut dyn Observer) {
        let fresh = self.regression.decided(!self.timeline.spans_captures) & !*told;
        *told |= fresh;
        for index in (0..self.scenes.len()).filter(|index| fresh >> index & 1 == 1) {
            let mut finding = self.regression.finding(index);
            finding.scene = recorder.and_then(|recorder| recorder.recall(index, &finding, &self.timeline));
            self.annotate_from_memory(index, &mut finding);
            self.timeline.origins.pin(&finding.events());
            observer.verdict(&finding);
            self.scenes[index] = finding.scene;
        }
    }

    /// The verdict of a property on the events so far. Only the report tells whether a pending one has passed.
    pub fn verdict(&mut self, property: &str) -> Result<Verdict, Error> {
        self.flush();
        let names = || self.monitor.spec.properties.iter().map(|property| property.name.as_str());
        let index = names().position(|name| name == property);
        Ok(self.regression.verdict(index.ok_or_else(|| Error::no_such("property", property, names()))?))
    }

    /// The findings that have a verdict so far. They are true even after a capture has failed.
    pub fn decided(&mut self) -> Vec<Finding> {
        self.flush();
        let decided = (0..self.scenes.len()).filter(|&index| self.regression.verdict(index) != Verdict::Pending);
        let finding = |index: usize| {
            let mut finding = self.regression.finding(index);
            self.annotate_from_memory(index, &mut finding);
            finding
        };
        decided.map(finding).collect()
    }

    /// Ends the session, and says what it has found. It may read the captures again, and fails if one has failed.
    pub fn finish(mut self) -> Result<Report, Error> {
        if self.is_broken {
            return Err(Error::Broken);
        }
        self.flush();
        let events = self.regression.events();
        let mut report = Report {
            events,
            properties: self.regression.finish(self.timeline.spans_captures.then(|| self.timeline.name_before(events))),
            captures: self.timeline.summaries(events),
            warnings: std::mem::take(&mut self.warnings),
        };
        if self.is_out_of_memory {
            self.give_up(&mut report);
        } else {
            self.retry_stopped(&mut report.properties)?;
        }
        exercise::excuse_instances(&mut report.properties, &self.monitor.spec);
        exercise::blame_captures(&mut report, self.regression.unchecked());
        exercise::waive(&mut report.properties, &self.settings.allow_unexercised);
        self.add_scenes(&mut report.properties)?;
        self.annotate_all(&mut report.properties)?;
        self.add_bystanders(&mut report);
        Ok(report)
    }

    /// Gives a finding's events their places, and its values their labels.
    fn annotate(&self, index: usize, finding: &mut Finding, events: &[u64], origins: &[Origin]) {
        let spec = &self.monitor.spec;
        let origin = |event: u64| events.binary_search(&event).map_or(Origin::default(), |found| origins[found]);
        finding.places = self.timeline.places(&finding.events(), origin);
        label(finding, spec, &spec.properties[index], &|number| self.request.texts.get(number));
    }

    fn annotate_from_memory(&self, index: usize, finding: &mut Finding) {
        let events = finding.events();
        self.annotate(index, finding, &events, &self.timeline.origins.recall(&events));
    }

    fn annotate_all(&self, findings: &mut [Finding]) -> Result<(), Error> {
        let wanted = |finding: &Finding| match self.settings.text_only {
            true => finding.witness.entries.iter().flat_map(|entry| [entry.pushed, entry.read]).collect(),
            false => finding.events(),
        };
        let mut events: Vec<u64> = findings.iter().flat_map(wanted).collect();
        events.sort_unstable();
        events.dedup();
        let origins =
            self.timeline.origins_of(&events, |path, unwanted| self.reopen(&[path.to_owned()], true, unwanted))?;
        findings.iter_mut().enumerate().for_each(|(index, finding)| self.annotate(index, finding, &events, &origins));
        Ok(())
    }

    /// Marks what the events that were not taken could have changed.
    fn give_up(&self, report: &mut Report) {
        for (index, finding) in report.properties.iter_mut().enumerate() {
            let is_final = match finding.verdict {
                Verdict::Pending => false,
                Verdict::Violated => true,
                Verdict::Satisfied => !self.timeline.spans_captures || !self.regression.is_on_stream(index),
            };
            if !is_final && finding.gap().is_none() {
                let advice = "the stores have outgrown the memory limit, so no more was read; raise `--memory-limit`";
                let at = Some(report.events);
                finding.incomplete = Some(Incomplete { reason: Reason::Capacity, at, advice: advice.to_owned() });
            }
            if let Some(sizing) = finding.sizing.as_mut().filter(|_| !is_final) {
                sizing.forget_needs();
            }
            if let Some(all) = &mut finding.all {
                all.incomplete = all.incomplete.or(Some(Reason::Capacity));
            }
        }
    }

    fn reopen(&self, files: &[PathBuf], wants_times: bool, unwanted_lines: Vec<Range<u64>>) -> Feed {
        Feed::of(
            files,
            self.request.clone(),
            &Options { wants_times, unwanted_lines, ..self.settings.captures.clone() },
        )
    }

    fn retry_stopped(&self, findings: &mut [Finding]) -> Result<(), Error> {
        let is_stopped =
            |&index: &usize| !self.regression.is_on_stream(index) && prefixes::is_stopped(&findings[index]);
        let stopped: Vec<usize> = (0..findings.len()).filter(is_stopped).collect();
        if stopped.is_empty() || !self.timeline.spans_captures || marks_captures(&self.monitor.spec.inputs) {
            return Ok(());
        }
        let Some(files) = self.timeline.files() else { return Ok(()) };
        prefixes::retry(self.monitor, || self.reopen(&files, false, Vec::new()), &stopped, self.settings.all, findings)
    }

    fn add_scenes(&mut self, findings: &mut [Finding]) -> Result<(), Error> {
        if !self.settings.scenes || findings.iter().all(|finding| finding.event.is_none()) {
            return Ok(());
        }
        if let Some(files) = self.timeline.files() {
            return replay(&self.probe(), |unwanted| self.reopen(&files, true, unwanted), &self.timeline, findings);
        }
        for (finding, scene) in findings.iter_mut().zip(&mut self.scenes) {
            finding.scene = scene.take().filter(|scene| Some(scene.deciding_event) == finding.event);
        }
        Ok(())
    }

    /// They only help the reader, so what goes wrong with them costs no verdict.
    fn add_bystanders(&self, report: &mut Report) {
        let mut scenes: Vec<&mut Scene> = report.properties.iter_mut().flat_map(|it| &mut it.scene).collect();
        if self.settings.signals.is_empty() || scenes.is_empty() {
            return;
        }
        let mut warn = |cause: &dyn Display| report.warnings.push(format!("a chosen signal is not shown: {cause}"));
        if self.timeline.files().is_none() {
            warn(&"only files can be read again; declare it as an `input`");
        } else if let Err(error) =
            bystanders::add(&mut scenes, &self.request, &self.settings, &self.timeline, |error| warn(&error))
        {
            warn(&error);
        }
    }
}

/// Whether there is memory for more events. When it runs short, violations are only counted.
fn has_room(regression: &mut Regression, settings: &Settings) -> bool {
    if settings.uses_more_than(0.5) {
        regression.stop_listing();
    }
    regression.events() == 0 || !settings.uses_more_than(1.0)
}

/// Has the monitor take events, unless the memory passes its limit first. Returns whether it has taken all.
fn take(regression: &mut Regression, settings: &Settings, mut events: Stimulus) -> bool {
    let mut taken = 0;
    while events.count() > 0 && has_room(regression, settings) {
        // A store that grows with each of many equal events is caught before it has doubled.
        let part = events.split_off(if events.has_repeats() { EQUAL_AT_ONCE.max(taken) } else { ROWS_AT_ONCE });
        regression.take(&part);
        taken += part.count();
    }
    events.count() == 0
}
