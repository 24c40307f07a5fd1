//! How a session judges.

/// How a session judges. The default is that of `twinwatch run` with no option, but with no scenes and no memory limit.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Go on after a violation, and list every one.
    pub all: bool,
    /// The system has stopped at the end of each capture, so what it still owes is a violation.
    pub finished: bool,
    /// The properties that pass although the events gave them nothing to check.
    pub allow_unexercised: Waiver,
    /// Give each verdict the signals that led to it. For that, files are read a second time.
    pub scenes: bool,
    /// Give those scenes the spec's other signals too, for a page or a waveform.
    pub context: bool,
    /// Give them these signals of the captures too, which the spec need not declare. No verdict depends on them.
    pub signals: Vec<String>,
    /// Only the report's text is wanted, so no file is read again for times and lines that the text leaves out.
    pub text_only: bool,
    /// When to give up.
    pub memory_limit: Option<MemoryLimit>,
    /// How to make events of a capture.
    pub captures: twinwatch_trace::Options,
}

/// Which properties a rule is waived for.
#[derive(Clone, Debug, Default)]
pub enum Waiver {
    /// None.
    #[default]
    None,
    /// These properties, and all of these instances of modules.
    Named(Vec<String>),
    /// All.
    All,
}

/// Above this limit a session takes no more events, and the undecided properties are incomplete. Above half of it,
/// further violations are counted and not listed.
#[derive(Clone, Copy, Debug)]
pub struct MemoryLimit {
    /// The limit.
    pub bytes: u64,
    /// Tells how many bytes are in use, which only the program's allocator knows.
    pub in_use: fn() -> u64,
}

impl Settings {
    /// Whether more than this share of the memory limit is in use.
    pub(crate) fn uses_more_than(&self, share: f64) -> bool {
        self.memory_limit.is_some_and(|limit| (limit.in_use)() as f64 > limit.bytes as f64 * share)
    }
}
