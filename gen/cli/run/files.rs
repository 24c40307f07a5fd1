//! The files that `run` can write.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use twinwatch_emit::{File, SIGNATURE};
use twinwatch_plan::counted;
use twinwatch_trace::Options;
use twinwatch_view::{Grade, Outcome, Summary};

use super::watch::Account;
use crate::report::Captures;
use crate::source::Source;

/// A report names this many captures.
const MOST_NAMED: usize = 8;

#[derive(clap::Args)]
#[group(id = "files")]
pub struct Arguments {
    /// Write a web page with the waveforms of the deciding runs
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write the deciding runs side by side, for GTKWave or Surfer
    #[arg(long, value_name = "FILE.vcd")]
    witness: Option<PathBuf>,
    /// Write a test report for CI
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
}

fn aliases<'a>(source: &'a Source, options: &'a Options) -> Vec<(&'a str, String)> {
    let declared = source.spec.inputs.iter().filter_map(|input| match &input.source {
        twinwatch_lang::Source::Named(names) if !names.contains(&input.name) => {
            Some((&input.name, names.first()?.clone()))
        }
        _ => None,
    });
    let joined = options.join.iter().map(|(input, channels)| (input, channels.join(", ")));
    let all = declared.chain(options.map.iter().map(|(input, signal)| (input, signal.clone()))).chain(joined);
    all.map(|(input, signal)| (input.as_str(), signal)).collect::<indexmap::IndexMap<_, _>>().into_iter().collect()
}

impl Arguments {
    fn paths(&self) -> Vec<&PathBuf> {
        [&self.report, &self.witness, &self.junit].into_iter().flatten().collect()
    }

    pub fn are_wanted(&self) -> bool {
        !self.paths().is_empty()
    }

    /// Fails now if writing would, and not after a long capture.
    pub fn check(&self) -> Result<()> {
        let paths = self.paths();
        for (index, path) in paths.iter().enumerate() {
            ensure!(!paths[..index].contains(path), "{} cannot be two reports; give each its own file", path.display());
            twinwatch_emit::ensure_replaceable(path)?;
        }
        Ok(())
    }

    /// Writes the files. Returns what to say of that.
    pub fn write(
        &self,
        source: &Source,
        options: &Options,
        events: u64,
        captures: &Captures,
        accounts: &[Account],
    ) -> Result<String> {
        let (mut text, mut outcomes) = (String::new(), Vec::new());
        for (account, property) in accounts.iter().zip(&source.spec.properties).filter(|_| self.are_wanted()) {
            let finding = &account.finding;
            outcomes.push(Outcome {
                name: &property.name,
                source: &property.text,
                grade: if finding.is_violated() {
                    Grade::Violated
                } else if finding.incomplete.is_some() {
                    Grade::Incomplete
                } else {
                    Grade::Passed
                },
                headline: finding.headline(captures),
                details: finding.evidence(captures) + &super::remarks(account, captures)?,
                scene: account.scene.as_ref(),
            });
        }
        let names: Vec<&str> = captures.files.iter().take(MOST_NAMED).map(|(name, _)| name.as_str()).collect();
        let names = if captures.files.len() > MOST_NAMED {
            counted(captures.files.len() as u64, "file")
        } else {
            names.join(", ")
        };
        let (subject, signature) =
            (format!("{} of {names}", counted(events, "event")), format!("{SIGNATURE} {}", env!("CARGO_PKG_VERSION")));
        let summary = Summary {
            signature: &signature,
            monitor: &source.stem,
            subject,
            aliases: aliases(source, options),
            outcomes,
        };
        let mut files =
            Vec::from_iter(self.report.clone().map(|path| File { path, text: twinwatch_view::page(&summary) }));
        files.extend(self.junit.clone().map(|path| File { path, text: twinwatch_view::junit(&summary) }));
        if let Some(path) = self.witness.clone() {
            files.push(File { path, text: twinwatch_view::waveform(&summary)? });
        }
        crate::generate::write(Path::new(""), &files, &mut text)?;
        Ok(text)
    }
}
