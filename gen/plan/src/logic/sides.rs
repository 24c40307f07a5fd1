//! Whether a term reads the current event, something that a store holds, or both.

use twinwatch_lang::{TermId, Terms};

use crate::rewrite::OPEN;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// A held value or a stored run.
    Stored,
    /// The stream or the open run, if anything.
    Event,
    Both,
}

pub fn side(terms: &Terms, term: TermId) -> Side {
    let facts = terms.facts(term);
    let is_stored = !facts.variables.is_empty() || facts.runs & !(1 << OPEN) != 0;
    match (is_stored, facts.reads_stream || facts.runs & 1 << OPEN != 0) {
        (false, _) => Side::Event,
        (true, false) => Side::Stored,
        (true, true) => Side::Both,
    }
}
