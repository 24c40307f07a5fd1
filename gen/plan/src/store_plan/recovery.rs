//! How a property goes on after events were missed.

use twinwatch_lang::TermId;

pub struct Recovery {
    pub resumes: Resumes,
    /// The terms with a past that its formula reads. It sees no event at which a loss leaves one of them in doubt.
    pub observed: Vec<TermId>,
    /// Whether anything that it reads has a past, its conditions included.
    pub reads_past: bool,
}

/// When a property can give a verdict again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resumes {
    /// At once, with all the runs that it has kept.
    WithItsRuns,
    /// At once, having forgotten everything.
    Afresh,
    /// With the run that follows an event after which none is open, having forgotten the earlier ones.
    BetweenRuns,
    AtReset,
}

impl Recovery {
    /// Whether nothing has to be done for it.
    pub fn is_free(&self) -> bool {
        self.resumes == Resumes::WithItsRuns && !self.reads_past
    }
}

/// What a property does after a loss, in words.
pub fn describe_recovery(recovery: Option<&Recovery>) -> String {
    let Some(Recovery { resumes, reads_past, .. }) = recovery else { return "it gives no more verdicts".to_owned() };
    let when = match resumes {
        Resumes::WithItsRuns => "it goes on, and keeps its runs",
        Resumes::Afresh => "it starts afresh",
        Resumes::BetweenRuns => "it starts afresh between two runs",
        Resumes::AtReset => "it starts afresh at its next `reset`",
    };
    format!("{when}{}", if *reads_past { ", once what it reads no longer depends on the missed events" } else { "" })
}
