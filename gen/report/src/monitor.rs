//! A spec that has been checked and planned.

use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

use twinwatch_circuit::{Circuit, Split};
use twinwatch_lang::{Diagnostic, Spec, SpecFile};
use twinwatch_plan::{Options, Plan};

/// A spec, and the circuit that monitors it.
pub struct Monitor {
    /// Its name: the stem of the spec's file.
    pub stem: String,
    /// The checked spec.
    pub spec: Spec,
    /// The circuit, and what is needed to understand it.
    pub plan: Plan,
    /// The spec's text.
    pub file: SpecFile,
    resuming: OnceLock<Circuit>,
}

/// A file is refused. This displays the reasons with their lines of the file; `{:#}` does so in a terminal's colours.
#[derive(Clone, thiserror::Error)]
pub struct Refused(Vec<String>);

/// Why a spec on disk gives no monitor.
#[derive(thiserror::Error)]
pub enum LoadError {
    /// The file cannot be read.
    #[error(transparent)]
    Unreadable(#[from] std::io::Error),
    /// The spec is refused.
    #[error(transparent)]
    Refused(#[from] Refused),
}

impl Monitor {
    /// Reads, checks and plans a `.tw` or `.hltl` file.
    pub fn load(path: impl AsRef<Path>, options: impl Into<Options>) -> Result<Monitor, LoadError> {
        Ok(Monitor::compile(SpecFile::read(path.as_ref())?, options)?)
    }

    /// Checks and plans a spec.
    pub fn compile(file: SpecFile, options: impl Into<Options>) -> Result<Monitor, Refused> {
        let spec = file.compile().map_err(|errors| Refused::of(&file, &errors))?;
        Monitor::plan(file, spec, options)
    }

    /// Plans a spec that has been checked.
    pub fn plan(file: SpecFile, spec: Spec, options: impl Into<Options>) -> Result<Monitor, Refused> {
        let plan = twinwatch_plan::plan(&spec, options).map_err(|errors| Refused::of(&file, &errors))?;
        Ok(Monitor { stem: file.stem(), spec, plan, file, resuming: OnceLock::new() })
    }

    /// What was accepted but deserves a look, each with its lines of the spec, in a terminal's colours.
    pub fn warnings(&self) -> Vec<String> {
        self.plan.warnings.iter().map(|warning| self.file.render(warning)).collect()
    }

    /// Its circuit, changed so that each property that can fail more than once goes on after a violation.
    pub fn resuming_circuit(&self) -> &Circuit {
        let resumed = self.plan.properties.iter().enumerate().filter(|(_, it)| !it.explanation.fails_for_good);
        self.resuming.get_or_init(|| twinwatch_circuit::resuming(&self.plan.circuit, resumed.map(|(index, _)| index)))
    }

    /// The monitor in a part for each lane, if that is `wanted`.
    pub fn split(&self, wanted: bool) -> Result<Option<Split>, Refused> {
        let split = wanted.then(|| twinwatch_plan::split(&self.spec)).transpose();
        split.map_err(|error| Refused::of(&self.file, &[error]))
    }
}

impl Refused {
    /// A refusal with these reasons, each as [`Diagnostic::render`] gives it.
    pub fn new(reasons: impl IntoIterator<Item = String>) -> Refused {
        Refused(reasons.into_iter().collect())
    }

    /// The refusal of a spec.
    pub fn of(file: &SpecFile, errors: &[Diagnostic]) -> Refused {
        Refused::new(errors.iter().map(|error| file.render(error)))
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let coloured = self.0.join("\n\n");
        if f.alternate() { f.write_str(&coloured) } else { write!(f, "{}", anstream::adapter::strip_str(&coloured)) }
    }
}

// `unwrap` and a test that returns an error print this form, and the reasons must be readable there.
impl fmt::Debug for Refused {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}
