//! `twinwatch run`.

mod feed;
mod files;
mod replay;
mod sizing;
mod violations;
mod watch;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use bytesize::ByteSize;
use feed::Feed;
use replay::{Recorder, Shoot};
use twinwatch_plan::{Probe, Target, counted};
use twinwatch_trace::{Options, is_live, is_rvhyper_trace};
use watch::{Account, Watch};

use crate::report::{Captures, Finding, status};
use crate::source::{Source, compile};
use crate::{Capture, Output, memory};

#[derive(clap::Args)]
pub struct Arguments {
    /// The spec: a .tw or .hltl file
    spec: PathBuf,
    /// Captures: CSV, JSON Lines, VCD, FST, GHW or RVHyper's .tr, also gzipped; `-` is standard input
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// Simulate the fixed monitor, whose stores do not grow
    #[arg(long)]
    bounded: bool,
    /// Go on after a violation, and list every one by its key
    #[arg(long)]
    all: bool,
    /// Give up as incomplete above this much memory, such as 16GiB [default: 4GiB]
    #[arg(long, value_name = "SIZE")]
    memory_limit: Option<ByteSize>,
    #[command(flatten)]
    files: files::Arguments,
    #[command(flatten)]
    capture: Capture,
}

fn shoot(recorder: &Recorder, index: usize, finding: &Finding, captures: &Captures) -> Option<Shoot> {
    recorder.shoot(index, finding, captures.file_of(finding.event?).map_or(0, |file| file.1))
}

/// Reads the files again, as far as the last verdict.
fn replay(arguments: &Arguments, source: &Source, captures: &Captures, accounts: &mut [Account]) -> Result<()> {
    let probe = twinwatch_plan::probe(&source.spec);
    let mut recorder = Recorder::new(&probe);
    let mut shoots: Vec<Option<Shoot>> = accounts
        .iter()
        .enumerate()
        .map(|(index, account)| shoot(&recorder, index, &account.finding, captures))
        .collect();
    let last = shoots.iter().flatten().map(Shoot::last_event).max();
    let mut feed = Feed::start(
        &arguments.traces,
        &source.spec.inputs,
        Options { wants_times: true, ..arguments.capture.options() },
    )?;
    feed.shows_warnings = false;
    while Some(recorder.events()) <= last
        && let Some(delivery) = feed.next()?
    {
        let chunk = recorder.record(&delivery);
        shoots.iter_mut().flatten().for_each(|shoot| recorder.fill(shoot, &chunk));
    }
    accounts.iter_mut().zip(shoots).for_each(|(account, shoot)| account.scene = shoot.and_then(Shoot::finish));
    Ok(())
}

fn verdict(finding: &Finding, scene: Option<&twinwatch_view::Scene>, captures: &Captures) -> String {
    format!(
        "{}\n{}{}",
        finding.headline(captures),
        finding.evidence(captures),
        scene.map_or(String::new(), |scene| format!("\n{scene}\n"))
    )
}

/// What follows the verdict and its evidence.
fn remarks(Account { finding, sizing, all, .. }: &Account, captures: &Captures) -> Result<String> {
    Ok(format!(
        "{}{sizing}{}",
        finding.coverage(captures),
        all.as_ref().map_or(Ok(String::new()), |all| all.describe(captures))?
    ))
}

/// Monitors the captures. With a `probe` they are live, and each verdict is told when it falls.
fn monitor(
    arguments: &Arguments,
    source: &Source,
    mut feed: Feed,
    probe: Option<&Probe>,
    as_json: bool,
) -> Result<(u64, Captures, Vec<Account>)> {
    let (mut watch, mut recorder, limit) =
        (Watch::new(source, arguments.all), probe.map(Recorder::new), memory::limit(arguments.memory_limit));
    let (mut scenes, mut told, mut gave_up): (Vec<_>, u64, _) =
        (source.spec.properties.iter().map(|_| None).collect(), 0, None);
    let captures = |feed: &Feed| Captures { files: feed.files.clone(), are_several: arguments.traces.len() > 1 };
    while gave_up.is_none() {
        let delivery = match feed.next() {
            Ok(Some(delivery)) => delivery,
            Ok(None) => break,
            Err(error) => {
                let untold = (0..scenes.len()).filter(|index| (watch.decided() & !told) >> index & 1 == 1);
                untold.for_each(|index| {
                    eprintln!("note: before the error, {}", watch.finding(index).headline(&captures(&feed)))
                });
                return Err(error);
            }
        };
        if !watch.take(&delivery, limit) {
            gave_up = Some(format!(
                "the stores have outgrown {limit} of memory, so no more was read; raise `--memory-limit`"
            ));
        }
        let Some(recorder) = &mut recorder else { continue };
        recorder.keep(&delivery);
        let fresh = watch.decided() & !std::mem::replace(&mut told, watch.decided());
        for (index, scene) in scenes.iter_mut().enumerate().filter(|(index, _)| fresh >> index & 1 == 1) {
            let (finding, captures) = (watch.finding(index), captures(&feed));
            *scene = shoot(recorder, index, &finding, &captures).and_then(|shoot| recorder.recall(shoot));
            // Whoever has stopped listening has what they came for, and the exit status still tells the rest.
            _ = if as_json {
                writeln!(std::io::stderr(), "{}", finding.headline(&captures))
            } else {
                write!(std::io::stdout(), "{}", verdict(&finding, scene.as_ref(), &captures))
            };
        }
    }
    if feed.has_lost {
        watch.lose();
    }
    let accounts = scenes
        .into_iter()
        .enumerate()
        .map(|(index, scene)| Account { scene, ..watch.account(index, gave_up.as_deref()) })
        .collect();
    Ok((watch.simulator.events(), captures(&feed), accounts))
}

pub fn run(arguments: &Arguments, as_json: bool) -> Result<Output> {
    let (file, spec) = compile(&arguments.spec)?;
    arguments.files.check()?;
    // RVHyper's traces come in thousands, so they are not looked at unless they must be read again.
    let is_piped = arguments.traces.iter().any(|path| !is_rvhyper_trace(path) && is_live(path));
    // Reading starts before planning, which takes as long as hundreds of small files.
    let feed =
        Feed::start(&arguments.traces, &spec.inputs, Options { wants_times: is_piped, ..arguments.capture.options() })?;
    let source = Source::plan(file, spec, if arguments.bounded { Target::BoundedHost } else { Target::Host })?;
    let probe = is_piped.then(|| twinwatch_plan::probe(&source.spec));
    let (events, captures, mut accounts) = monitor(arguments, &source, feed, probe.as_ref(), as_json)?;
    let wants_scenes =
        (!as_json || arguments.files.are_wanted()) && accounts.iter().any(|account| account.finding.event.is_some());
    if wants_scenes && !arguments.traces.iter().any(|path| is_live(path)) {
        replay(arguments, &source, &captures, &mut accounts)?;
    }
    let mut text = String::new();
    for account in &accounts {
        let (finding, is_told) = (&account.finding, probe.is_some() && account.finding.event.is_some());
        match is_told {
            true if accounts.len() == 1 => {}
            true => text += &format!("{}\n", finding.headline(&captures)),
            false => text += &verdict(finding, account.scene.as_ref(), &captures),
        }
        text += &remarks(account, &captures)?;
    }
    text += &format!("{}\n", counted(events, "event"));
    text += &arguments.files.write(&source, &arguments.capture.options(), events, &captures, &accounts)?;
    Ok(Output {
        text,
        status: status(accounts.iter().map(|account| &account.finding)),
        json: serde_json::json!({ "events": events, "properties": accounts }),
    })
}
