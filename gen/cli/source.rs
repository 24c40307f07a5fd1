//! A spec on disk: reading it, checking it, and showing what is wrong with it.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use twinwatch_circuit::Split;
use twinwatch_cosim::Monitor;
use twinwatch_lang::{Diagnostic, MAX_SOURCE_BYTES, Spec};
use twinwatch_plan::{Options, Plan};

/// The spec is refused, and the reasons have been shown.
#[derive(Debug)]
pub struct Refused;

impl std::fmt::Display for Refused {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the spec is refused")
    }
}

impl std::error::Error for Refused {}

/// A spec that has been checked and planned.
pub struct Source {
    /// What names the monitor.
    pub stem: String,
    pub spec: Spec,
    pub plan: Plan,
    text: Text,
}

/// The text of a spec.
pub struct Text {
    path: PathBuf,
    text: String,
}

impl Text {
    pub fn read(path: &Path) -> Result<Text> {
        let mut bytes = Vec::new();
        let read =
            std::fs::File::open(path).and_then(|file| file.take(4 * MAX_SOURCE_BYTES as u64).read_to_end(&mut bytes));
        read.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Text { path: path.to_owned(), text: encoding_rs::UTF_8.decode(&bytes).0.into_owned() })
    }

    pub fn show(&self, diagnostics: &[Diagnostic]) -> Refused {
        diagnostics.iter().for_each(|diagnostic| {
            anstream::eprintln!("{}\n", diagnostic.render(&self.path.to_string_lossy(), &self.text))
        });
        Refused
    }

    fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn compile(&self) -> Result<Spec, Refused> {
        let is_hltl = self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hltl"));
        if is_hltl {
            twinwatch_lang::compile_hltl(&self.text, &self.stem())
        } else {
            twinwatch_lang::compile(&self.text)
        }
        .map_err(|errors| self.show(&errors))
    }
}

impl Source {
    pub fn load(path: &Path, options: impl Into<Options>) -> Result<Source> {
        let text = Text::read(path)?;
        let spec = text.compile()?;
        let plan = twinwatch_plan::plan(&spec, options).map_err(|errors| text.show(&errors))?;
        text.show(&plan.warnings);
        Ok(Source { stem: text.stem(), spec, plan, text })
    }

    /// The monitor in parts, if that is `wanted`.
    pub fn split(&self, wanted: bool) -> Result<Option<Split>, Refused> {
        wanted
            .then(|| twinwatch_plan::split(&self.spec, &self.plan).map_err(|error| self.text.show(&[error])))
            .transpose()
    }

    /// The monitor whose sources are in `folder`.
    pub fn monitor<'a>(&'a self, split: Option<&'a Split>, folder: &'a Path) -> Monitor<'a> {
        Monitor { circuit: split.map_or(&self.plan.circuit, |split| &split.whole), split, stem: &self.stem, folder }
    }
}
