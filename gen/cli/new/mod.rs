//! `twinwatch new`.

mod roles;

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;
use serde_json::json;

use crate::{Output, Status};

#[derive(Clone, Copy, ValueEnum)]
enum Template {
    /// An operation's time depends on its opcode alone
    #[value(alias = "constant_time")]
    ConstantTime,
    /// Public outputs depend on public inputs alone
    Noninterference,
    /// Critical outputs depend on trusted inputs alone
    Integrity,
    /// The behaviour does not depend on the mode
    Doping,
    /// Different inputs give different results
    Minimality,
    /// No value is used twice
    Uniqueness,
    /// Two copies do the same
    Lockstep,
    /// Each request is answered in time
    #[value(alias = "request_response")]
    RequestResponse,
}

impl Template {
    /// The stem of its file, and its text.
    fn spec(self) -> (&'static str, &'static str) {
        match self {
            Template::ConstantTime => ("constant_time", include_str!("constant-time.tw")),
            Template::Noninterference => ("noninterference", include_str!("noninterference.tw")),
            Template::Integrity => ("integrity", include_str!("integrity.tw")),
            Template::Doping => ("doping", include_str!("doping.tw")),
            Template::Minimality => ("minimality", include_str!("minimality.tw")),
            Template::Uniqueness => ("uniqueness", include_str!("uniqueness.tw")),
            Template::Lockstep => ("lockstep", include_str!("lockstep.tw")),
            Template::RequestResponse => ("request_response", include_str!("request-response.tw")),
        }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// What the spec says
    template: Template,
    /// The spec to write [default: the name of the template, with .tw]
    file: Option<PathBuf>,
    /// Take the inputs and their widths from this capture
    #[arg(long, value_name = "TRACE")]
    from: Option<PathBuf>,
    /// Give an input of the template this signal of the capture
    #[arg(long, value_name = "INPUT=SIGNAL", value_parser = crate::capture::assignment::<String>, requires = "from")]
    map: Vec<(String, String)>,
}

pub fn new(arguments: &Arguments) -> Result<Output> {
    let (stem, template) = arguments.template.spec();
    let (spec, to_check) = match &arguments.from {
        Some(path) => {
            let signals = twinwatch_trace::signals(path).map_err(|error| anyhow!("{}: {error}", path.display()))?;
            roles::cast(template, signals, &arguments.map)?
        }
        None => (template.to_owned(), Vec::new()),
    };
    let path = arguments.file.clone().unwrap_or_else(|| format!("{stem}.tw").into());
    // From here on the spec is the user's, so not even twinwatch replaces it.
    ensure!(!path.exists(), "cannot write {}: it exists; give another name after the template's", path.display());
    twinwatch_emit::write_file(&path, spec.as_bytes())?;
    let (notes, trace): (String, _) = (
        to_check.iter().map(|note| format!("  to check: {note}\n")).collect(),
        arguments.from.clone().unwrap_or("TRACE".into()),
    );
    let text = format!("wrote {0}\n{notes}next: twinwatch run {0} {1}", path.display(), trace.display());
    Ok(Output { text, json: json!({ "file": path.to_string_lossy(), "to_check": to_check }), status: Status::Fine })
}
