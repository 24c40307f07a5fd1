//! `twinwatch run`.

use std::fmt::{self, Display, Formatter};
use std::path::PathBuf;

use anyhow::Result;
use bytesize::ByteSize;
use indicatif::{ProgressBar, ProgressStyle};
use twinwatch::capture::Options;
use twinwatch::view::{Evidence, Headline, Remarks, ReportFiles, Summary};
use twinwatch::{
    Feed, Finding, Monitor, Observer, Refused, Report, Session, Settings, SpecFile, Status, Target, Waiver,
};

use crate::capture::Capture;
use crate::output::print;
use crate::{memory, spec};

/// Less than this is read before a progress bar could be of use.
const LONG_BYTES: u64 = 16 << 20;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("drawn").multiple(true))]
pub struct Arguments {
    /// The spec: a .tw or .hltl file
    spec: PathBuf,
    /// Captures: VCD, FST, GHW, sigrok's .sr, CSV, JSON Lines, candump or RVHyper's .tr, also gzipped; `-` is standard input
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// Simulate the fixed monitor, whose stores do not grow
    #[arg(long)]
    bounded: bool,
    /// Go on after a violation, and list every one by its key
    #[arg(long)]
    all: bool,
    /// The system has stopped at the end of each capture, so what it still owes is a violation
    #[arg(long)]
    finished: bool,
    /// Let this property or instance pass although it had nothing to check; with no name, all of them
    #[arg(long, value_name = "PROPERTY", num_args = 0..=1, value_delimiter = ',', default_missing_value = "*")]
    allow_unexercised: Vec<String>,
    /// Give up as incomplete above this much memory, such as 16GiB [default: 4GiB]
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<ByteSize>,
    /// Write a web page with the waveforms of the deciding runs
    #[arg(long, value_name = "FILE.html", group = "drawn")]
    report: Option<PathBuf>,
    /// Write the deciding runs side by side, for GTKWave or Surfer
    #[arg(long, value_name = "FILE.vcd", group = "drawn")]
    witness: Option<PathBuf>,
    /// Draw these signals of the captures in both, although the spec does not declare them
    #[arg(long, value_name = "A,B,...", value_delimiter = ',', requires = "drawn")]
    signals: Vec<String>,
    /// Write a test report for CI
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    capture: Capture,
    #[arg(from_global)]
    json: bool,
}

/// Shows what happens while the captures are read.
struct Screen<'a> {
    arguments: &'a Arguments,
    bar: ProgressBar,
    /// The properties whose verdict has been shown.
    told: Vec<String>,
    /// How many warnings have been.
    warned: usize,
}

impl Observer for Screen<'_> {
    fn progress(&mut self, bytes: u64) {
        if bytes > LONG_BYTES && !self.bar.is_hidden() {
            if self.bar.length().is_none() {
                self.bar
                    .set_length(self.arguments.traces.iter().flat_map(|path| path.metadata()).map(|it| it.len()).sum());
            }
            self.bar.set_position(bytes);
        }
    }

    fn warning(&mut self, warning: &str) {
        self.warned += 1;
        self.bar.suspend(|| eprintln!("warning: {warning}"));
    }

    fn verdict(&mut self, finding: &Finding) {
        self.told.push(finding.name.clone());
        match self.arguments.json {
            true => eprintln!("{}", Headline(finding)),
            false => _ = print(format_args!("{}\n{}", Headline(finding), Evidence(finding)), &(), false),
        }
    }
}

/// The text of a report, less what has been told already.
struct Rest<'a> {
    report: &'a Report,
    told: &'a [String],
    files: &'a ReportFiles,
}

impl Display for Rest<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for finding in &self.report.properties {
            match self.told.contains(&finding.name) {
                true if self.report.properties.len() == 1 => Remarks(finding).fmt(f)?,
                true => write!(f, "{}\n{}", Headline(finding), Remarks(finding))?,
                false => finding.fmt(f)?,
            }
        }
        f.write_str(&self.report.footer())?;
        self.files.paths().try_for_each(|path| writeln!(f, "wrote {}", path.display()))
    }
}

fn settings(arguments: &Arguments, files: &ReportFiles) -> Settings {
    let allowed = &arguments.allow_unexercised;
    Settings {
        all: arguments.all,
        finished: arguments.finished,
        allow_unexercised: if allowed.iter().any(|name| name == "*") {
            Waiver::All
        } else {
            Waiver::Named(allowed.clone())
        },
        scenes: !arguments.json || files.paths().next().is_some(),
        context: files.page.is_some() || files.waveform.is_some(),
        signals: arguments.signals.iter().map(|name| name.trim().to_owned()).collect(),
        text_only: !arguments.json,
        memory_limit: Some(memory::limit(arguments.memory_limit)),
        captures: Options { wants_cheap_times: arguments.json, ..arguments.capture.options() },
    }
}

fn monitor(arguments: &Arguments, files: &ReportFiles) -> Result<Status> {
    files.check(&arguments.traces)?;
    let settings = settings(arguments, files);
    let file = SpecFile::read(&arguments.spec)?;
    let checked = file.compile_with(&arguments.capture.overrides()).map_err(|errors| Refused::of(&file, &errors))?;
    // Reading starts before planning, which takes as long as hundreds of small files.
    let feed = Feed::start(&arguments.traces, &checked, &settings.captures);
    let monitor = Monitor::plan(file, checked, if arguments.bounded { Target::BoundedHost } else { Target::Host })?;
    spec::show_warnings(&monitor);

    let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left")?;
    let bar = ProgressBar::no_length().with_style(style);
    let mut screen = Screen { arguments, bar, told: Vec::new(), warned: 0 };
    let mut session = Session::with(&monitor, settings.clone())?;
    let outcome = session.read_feed(feed, &mut screen);
    screen.bar.finish_and_clear();
    if outcome.is_err() {
        let untold = session.decided().into_iter().filter(|finding| !screen.told.contains(&finding.name));
        untold.for_each(|finding| eprintln!("note: before the error, {}", Headline(&finding)));
    }
    outcome?;

    let report = session.finish()?;
    report.warnings.iter().skip(screen.warned).for_each(|warning| screen.warning(warning));
    files.write(&Summary::new(&monitor, &report, &settings.captures))?;
    print(Rest { report: &report, told: &screen.told, files }, &report, arguments.json)?;
    Ok(report.status())
}

pub fn run(arguments: &Arguments) -> Result<Status> {
    let Arguments { report, junit, witness, traces, .. } = arguments;
    let files = ReportFiles { page: report.clone(), junit: junit.clone(), waveform: witness.clone() };
    let name = arguments.spec.file_stem().unwrap_or_default().to_string_lossy();
    // This comes first, so that not even a run that is killed leaves the report of the one before.
    files.withdraw(&name, "the run did not finish", traces)?;
    monitor(arguments, &files).inspect_err(|error| _ = files.withdraw(&name, &error.to_string(), traces))
}
