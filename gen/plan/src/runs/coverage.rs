//! On the host: whether a capture has given a property over runs anything to check.

use twinwatch_circuit::{Node, OutputId};
use twinwatch_lang::{Op, OverRuns, Property, Quantifier, Span, Type};

use super::{Cut, Job};
use crate::Target;
use crate::lower::Lowering;
use crate::rewrite::Rewrite;

impl Lowering {
    /// Whether this event begins a run that has something to be compared with.
    pub(super) fn enough_runs(&mut self, job: &Job) -> Node {
        let begins = self.b.and(job.cut.step, job.cut.first);
        if job.variables == 1 {
            return begins;
        }
        let (register, has_run) = self.b.register("has_run", 1, 0u32, &[]);
        let changes = self.b.or(begins, job.cut.reset);
        self.b.drive(register, changes, begins);
        self.b.and(begins, has_run)
    }

    /// For a formula `P -> ...` with `P` about first events: a second monitor, which looks for two runs that meet `P`.
    pub(super) fn premise(&mut self, property: &Property, over: &OverRuns, job: &Job) -> Option<OutputId> {
        let terms = &mut self.spec.terms;
        let is_implication =
            over.quantifier == Quantifier::Forall && job.variables == 2 && terms[over.formula].op == Op::Implies;
        let premise =
            is_implication.then(|| terms[over.formula].args[0]).filter(|&premise| !terms.facts(premise).future)?;
        let (unmet, same) = (terms.not(premise), terms.leaf(Op::SameRun(0, 1), Type::BOOL.range(), Span::default()));
        let (formula, always) = (terms.or(same, unmet), self.b.bit(true));
        let cut = Cut {
            step: self.b.and(job.cut.step, job.cut.first),
            first: always,
            last: always,
            length: Some(1),
            ..job.cut
        };
        let job = Job { formula, cut, capacity: None, witness: vec![self.now; 2], ..job.clone() };

        let section = self.b.section(&format!("{}_premise", property.name));
        let (outer, target) = (self.b.enter(section), std::mem::replace(&mut self.options.target, Target::Host));
        let output = self.search(&job, property.span).ok().map(|search| {
            let found = self.b.some(search.hits.iter().map(|&(hit, _)| hit));
            let (met, _) = self.sticky("met", found);
            self.detail(met, "two runs met the premise")
        });
        self.b.section_mut(section).settled_by.extend(output);
        self.b.enter(outer);
        self.options.target = target;
        output
    }
}
