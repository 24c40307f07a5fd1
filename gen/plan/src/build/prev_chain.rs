//! `prev[n]` is a chain of `n` terms. A stretch of it that nothing else reads can be one delay line.

use rustc_hash::FxHashSet;
use twinwatch_lang::{Definition, Op, Spec, TermId, Terms};

/// The `prev` terms that have more than one reader.
pub struct Taps(FxHashSet<TermId>);

impl Taps {
    pub fn new(spec: &Spec) -> Taps {
        let terms = &spec.terms;
        let operands = terms.ids().flat_map(|term| terms[term].args.iter().copied());
        let named = spec.signals.iter().filter_map(|signal| match signal.definition {
            Definition::Let(term) | Definition::Reg { next: term, .. } => Some(term),
            _ => None,
        });
        let mut read = FxHashSet::default();
        Taps(operands.chain(named).filter(|&term| terms[term].op == Op::Prev && !read.insert(term)).collect())
    }

    /// What the `prev` term `last` delays since the tap before it, and by how many steps.
    pub fn stretch(&self, terms: &Terms, last: TermId) -> (TermId, u64) {
        let condition = terms[last].args[1];
        let (mut source, mut steps) = (terms[last].args[0], 1);
        while terms[source].op == Op::Prev && terms[source].args[1] == condition && !self.0.contains(&source) {
            (source, steps) = (terms[source].args[0], steps + 1);
        }
        (source, steps)
    }
}
