//! On the host: which of the stored one-event runs an event must meet.

use twinwatch_circuit::{Builder, Node, PoolId, RegisterId};
use twinwatch_sim::{HostBuilder, Index, Selector};

use super::cut::Cut;
use super::tuples::oldest_slot;
use crate::build::index::sift;
use crate::build::lowering::{Frame, Lowering};
use crate::expression::{Value, Values};
use crate::rewrite::Rewrite;
use crate::store_plan::{PoolPlan, Redundancy};

#[derive(Clone, Copy)]
pub struct Window {
    /// The slot that is reused next.
    pub oldest: Node,
    /// No loss has emptied the window.
    pub is_current: Node,
}

pub struct Visits<'a> {
    pub pool: PoolId,
    pub cut: Cut,
    /// The field of each stored term, and its value at this event.
    pub fields: &'a [(RegisterId, Value)],
    /// The run in a slot is bad with the open one.
    pub fails: Node,
    /// If duplicates are not stored: whether one is looked for, and whether a slot holds one.
    pub twin: Option<(Node, Node)>,
    pub window: Option<Window>,
}

impl Visits<'_> {
    /// A field of a slot, and the word that this event has for it.
    fn words(&self, b: &mut Builder, (field, value): (RegisterId, Value)) -> [Node; 2] {
        [b.read_register(field, &[b[self.pool].axis]), b.packed(value)]
    }

    /// Gives the pool an index, if the plan allows one. `frame` reads a slot and the event.
    pub fn index(&self, lowering: &mut Lowering, frame: &mut Frame, plan: &PoolPlan) {
        let all = Selector::new(self.cut.step, lowering.b.bit(true));
        let mut index = Index { everywhere: self.cut.reset, selectors: Vec::new() };
        let is_known = if let Some(sieve) = &plan.sieve {
            let is_known =
                sift(lowering, frame, sieve, &Selector { suffices: Some(self.fails), ..all.clone() }, &mut index);
            if let Some((when, covers)) = self.twin {
                let compared = if let Redundancy::Duplicates = plan.redundancy { self.fields } else { &[] };
                let equal = compared.iter().map(|&field| self.words(&mut lowering.b, field)).collect();
                let is_known = lowering.b.all_known(&Vec::from_iter(compared.iter().map(|&(_, value)| value)));
                let when = lowering.b.and(when, is_known);
                index.selectors.push(Selector { when, equal, suffices: Some(covers), ..all.clone() });
            }
            is_known
        } else if let Some(key) = plan.shared_key {
            let old = lowering.spec.terms.with_roles(key, &[1]);
            let [old, new] = [old, key].map(|key| lowering.lower(frame, key));
            let b = &mut lowering.b;
            let is_blind = b.and_not(self.cut.step, new.known);
            index.everywhere = b.or(index.everywhere, is_blind);
            index.selectors.push(Selector { equal: vec![[old.bits, new.bits]], ..all.clone() });
            old.known
        } else {
            return;
        };
        if let Some(Window { oldest, is_current }) = self.window {
            let b = &mut lowering.b;
            let all_leave = b.and_not(self.cut.step, is_current);
            index.everywhere = b.or(index.everywhere, all_leave);
            index.selectors.push(oldest_slot(b, b[self.pool].axis, oldest, self.cut.step));
        }
        // An unknown key could be any.
        index.selectors.push(Selector { among: lowering.b.not(is_known), ..all });
        lowering.b.index(self.pool, index);
    }
}
