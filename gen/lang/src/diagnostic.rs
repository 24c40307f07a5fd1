//! Errors and warnings, and their rendering in the style of rustc.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A stretch of the source, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
}

impl Span {
    /// From the start of `self` to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// Whether `inner` lies within `self`.
    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }

    /// The text that this span covers.
    pub fn of(self, source: &str) -> &str {
        &source[self.start..self.end]
    }
}

/// Whether a diagnostic refuses the spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The spec is refused.
    Error,
    /// The spec is accepted, but may not say what its author meant.
    Warning,
}

/// One fault in a spec: where it is, what causes it and what to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The cause.
    pub message: String,
    /// The places to show, each with a label that may be empty. The first is the fault itself.
    pub labels: Vec<(Span, String)>,
    /// Suggestions.
    pub help: Vec<String>,
}

impl Diagnostic {
    /// An error at `span`.
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self::unplaced(message).also(span, "")
    }

    /// A warning at `span`.
    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// An error about the spec as a whole.
    pub fn unplaced(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), labels: Vec::new(), help: Vec::new() }
    }

    /// Labels the place that was added last.
    pub fn label(mut self, text: impl Into<String>) -> Self {
        if let Some((_, label)) = self.labels.last_mut() {
            *label = text.into();
        }
        self
    }

    /// Points at one more place.
    pub fn also(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    /// Adds a suggestion.
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help.push(text.into());
        self
    }

    /// The place of the fault.
    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|(span, _)| *span)
    }

    /// The diagnostic with its lines of `source`, coloured with ANSI escapes.
    pub fn render(&self, path: &str, source: &str) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let annotations = self.labels.iter().enumerate().map(|(index, (span, label))| {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            kind.span(span.start..span.end).label((!label.is_empty()).then_some(label.as_str()))
        });
        let title = level.primary_title(self.message.as_str());
        let group = if self.labels.is_empty() {
            title.element(annotate_snippets::Origin::path(path))
        } else {
            title.element(Snippet::source(source).path(path).annotations(annotations))
        };
        Renderer::styled().render(&[group.elements(self.help.iter().map(|help| Level::HELP.message(help.as_str())))])
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST: usize = 200;
    let lower = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| name.len().max(candidate.len()) <= LONGEST)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= (name.len() / 3).max(1) && distance < name.len())
        .min()
        .map(|(_, candidate)| candidate)
}

/// Source text short enough to stand in a suggestion.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 160;
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.len() <= LONGEST { line } else { "...".to_owned() }
}
