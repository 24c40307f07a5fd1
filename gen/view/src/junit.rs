//! JUnit's XML, which CI servers read: a test case for each property.

use askama::Template;

use crate::{Grade, Summary};

#[derive(Template)]
#[template(path = "junit.xml")]
struct Suite<'a> {
    summary: &'a Summary<'a>,
    failures: usize,
    errors: usize,
}

/// The report, in which a violation is a failure and an incomplete property is an error.
pub fn junit(summary: &Summary) -> String {
    let count = |grade: Grade| summary.outcomes.iter().filter(|outcome| outcome.grade == grade).count();
    let text = Suite { summary, failures: count(Grade::Violated), errors: count(Grade::Incomplete) }.to_string();
    // XML has no way to write most control characters, and a file's name may have them.
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}") + "\n"
}
