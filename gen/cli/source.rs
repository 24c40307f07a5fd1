//! A spec on disk: reading it, checking it, and showing what is wrong with it.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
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
}

impl Source {
    pub fn load(path: &Path, options: impl Into<Options>) -> Result<Source> {
        let mut bytes = Vec::new();
        let read =
            std::fs::File::open(path).and_then(|file| file.take(4 * MAX_SOURCE_BYTES as u64).read_to_end(&mut bytes));
        read.with_context(|| format!("cannot read {}", path.display()))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let show = |diagnostics: &[Diagnostic]| {
            diagnostics
                .iter()
                .for_each(|diagnostic| anstream::eprintln!("{}\n", diagnostic.render(&path.to_string_lossy(), &text)));
            Refused
        };
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let is_hltl = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hltl"));
        let spec = if is_hltl { twinwatch_lang::compile_hltl(&text, &stem) } else { twinwatch_lang::compile(&text) }
            .map_err(|errors| show(&errors))?;
        let plan = twinwatch_plan::plan(&spec, options).map_err(|errors| show(&errors))?;
        show(&plan.warnings);
        Ok(Source { stem, spec, plan })
    }
}
