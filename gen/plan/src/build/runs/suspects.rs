//! The sieves of an archive as logic of its own, which the host runs only once it needs them.

use twinwatch_circuit::{Input, Node, excerpt};
use twinwatch_lang::TermId;
use twinwatch_sim::{Index, Selector, Sieves};

use crate::build::index::sift;
use crate::build::lowering::Lowering;
use crate::expression::Value;
use crate::rewrite::{OPEN, Rewrite};
use crate::store_plan::{Moments, SuspectsPlan};

/// The sieves. `values` has each of the plan's signals at this event, in the order in which a word holds them.
pub fn sieves(lowering: &mut Lowering, plan: &SuspectsPlan, values: &[Value]) -> Sieves {
    let mut frame = lowering.frame();
    let b = &mut lowering.b;
    let width = values.iter().map(|value| b.width(value.bits)).sum();
    let moments: [(&str, fn(&Moments<TermId>) -> TermId); 3] =
        [("now", |it| it.now), ("previous", |it| it.previous), ("first", |it| it.first)];
    let mut inputs = Vec::new();
    for (name, moment) in moments {
        let (_, word) = b.register(name, width, 0u32, &[]);
        let mut low = width;
        for (signal, &model) in plan.signals.iter().zip(values) {
            low -= b.width(model.bits);
            let value = Value { bits: b.slice(word, low, b.width(model.bits)), known: b.bit(true), ..model };
            // One run gives both: its keys as a stored run, and its bounds as the open one.
            for role in [OPEN, 1] {
                frame.set(lowering.spec.terms.with_roles(moment(signal), &[role]), value);
            }
        }
        inputs.push((word, Input { name: name.to_owned(), width, signed: false }));
    }
    let always = b.bit(true);
    let mut selectors = [&plan.at_start, &plan.later].map(|sieve| {
        let mut index = Index { everywhere: always, selectors: Vec::new() };
        sift(lowering, &mut frame, sieve, &Selector::new(always, always), &mut index);
        index.selectors
    });
    let nodes: Vec<&mut Node> = selectors.iter_mut().flatten().flat_map(Selector::nodes_mut).collect();
    let exports: Vec<(String, Node)> = nodes.iter().map(|node| ("term".to_owned(), **node)).collect();
    let logic = excerpt(&lowering.b, &inputs, &exports);
    nodes.into_iter().zip(logic.details()).for_each(|(node, (register, ..))| *node = logic[register].next);
    let [at_start, later] = selectors;
    Sieves { logic, at_start, later }
}
