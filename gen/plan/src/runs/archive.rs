//! On the host, an archive takes the place of a pool for two runs: it turns each run into a constraint on those to come.

use twinwatch_circuit::{Archive, GROWING, Input, Node, PairEdge, Port};
use twinwatch_lang::TermId;

use super::tuples::own_terms;
use super::{Job, Search};
use crate::automaton::Automaton;
use crate::lower::{Lowering, Value};
use crate::rewrite::{OPEN, Rewrite};
use crate::{Reason, StoreKind, Stores};

/// Up to this many runs, comparing them one by one is quicker than building a constraint.
const FEW_RUNS: usize = 48;

impl Lowering {
    pub(super) fn archive(&mut self, job: &Job, pair: &Automaton<TermId>, search: &mut Search) {
        let terms = &mut self.spec.terms;
        let guards: Vec<TermId> = pair.terms().collect();
        let mirrored: Vec<TermId> = guards.iter().map(|&guard| terms.with_roles(guard, &[1, OPEN])).collect();
        let stored: Vec<TermId> = own_terms(terms, &[guards, mirrored].concat()).into_iter().collect();

        // An event is one word: a bit for each value that says if it is unknown, above the values.
        let values: Vec<Value> = stored.iter().map(|&term| self.current(term)).collect();
        let unknown: Vec<Node> = values.iter().map(|value| self.b.not(value.known)).collect();
        let padding = self.b.bit(false);
        let parts: Vec<Node> =
            [padding].into_iter().chain(unknown.iter().copied()).chain(values.iter().map(|value| value.bits)).collect();
        let (event, value_bits) =
            (self.b.concat(&parts), values.iter().map(|value| self.b.width(value.bits)).sum::<u32>());

        let (mut frame, width, mut inputs) = (self.frame(), self.b.width(event), Vec::new());
        for (name, role) in [("old", 1), ("new", OPEN)] {
            let (_, word) = self.b.register(name, width, 0u32, &[]);
            let mut top = value_bits;
            for ((&term, model), flag) in stored.iter().zip(&values).zip((value_bits..width - 1).rev()) {
                top -= self.b.width(model.bits);
                let (bits, unknown) = (self.b.slice(word, top, self.b.width(model.bits)), self.b.slice(word, flag, 1));
                frame.set(
                    self.spec.terms.with_roles(term, &[role]),
                    Value { bits, known: self.b.not(unknown), ..*model },
                );
            }
            inputs.push((word, Input { name: name.to_owned(), width, signed: false }));
        }
        let mut exports = Vec::new();
        for (_, edge) in pair.edges() {
            let guard = self.lower(&mut frame, edge.guard);
            exports.extend([("taken".to_owned(), self.surely(guard)), ("unsure".to_owned(), self.b.not(guard.known))]);
        }
        let guards = self.b.excerpt(&inputs, &exports);
        let nodes: Vec<Node> = guards.details().map(|(register, ..)| guards[register].next).collect();
        let edges = pair
            .edges()
            .zip(nodes.chunks(2))
            .map(|((from, edge), nodes)| PairEdge { from, to: edge.to, taken: nodes[0], unsure: nodes[1] })
            .collect();

        let (cut, patience) = (job.cut, if self.options.stores == Stores::Constraints { 0 } else { FEW_RUNS });
        let archive = Archive {
            name: "runs".to_owned(),
            section: self.b.current_section(),
            clear: cut.reset,
            guards,
            edges,
            value_bits,
            patience,
        };
        let any_unknown = self.b.some(unknown);
        let compare = self.b.archive(archive, [cut.step, cut.first, event, any_unknown]);
        let [hit, unsure, slot] = [Port::Found, Port::Refused, Port::Slot].map(|port| self.b.port(compare, port, 0));
        search.gaps.push((Reason::UnknownValue, unsure));
        search.hits.push((hit, vec![self.run_log(job, slot, GROWING, cut.step, hit)]));
        search.explanation.store(StoreKind::Constraints, "what the runs so far ask of those to come");
    }
}
