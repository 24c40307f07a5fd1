//! On the host: a run of several events meets only the stored runs that began with its key.

use twinwatch_circuit::{Node, PoolId};
use twinwatch_sim::{HostBuilder, Index, Selector};

use super::cut::Cut;
use super::tuples::oldest_slot;
use crate::build::lowering::Lowering;
use crate::expression::Values;
use crate::store_plan::{PoolPlan, Redundancy};

/// Gives the pool an index, if all the runs of a bad tuple share a key, and so do a run and one that replaces it.
/// With a window, `oldest` is the slot that is reused next.
pub fn index_by_key(lowering: &mut Lowering, pool: PoolId, cut: Cut, plan: &PoolPlan, oldest: Option<Node>) {
    let (Some(key), Redundancy::None | Redundancy::Duplicates) = (plan.shared_key, &plan.redundancy) else { return };
    let key = lowering.current(key);
    let b = &mut lowering.b;
    let begins = cut.begins(b);
    let word = b.packed(key);
    let (field, stored) = b.register("key", b.width(word), 0u32, &[b[pool].axis]);
    b.on_allocate(field, vec![word]);
    let (register, latest) = b.register("latest_key", b.width(word), 0u32, &[]);
    b.drive(register, begins, word);

    // The slots of the latest key are visited once more as the next run begins, since that gives a spare one back.
    let mut index = Index { everywhere: cut.reset, selectors: Vec::new() };
    let goes_on = b.and_not(cut.step, cut.first);
    let is_latest_wanted = if let Redundancy::None = plan.redundancy { goes_on } else { cut.step };
    for (when, word) in [(is_latest_wanted, latest), (begins, word)] {
        let is_known = b.unpacked(word, key).known;
        let is_blind = b.and_not(when, is_known);
        index.everywhere = b.or(index.everywhere, is_blind);
        index.selectors.push(Selector { equal: vec![[stored, word]], ..Selector::new(when, b.bit(true)) });
    }
    let is_known = b.unpacked(stored, key).known;
    index.selectors.push(Selector::new(cut.step, b.not(is_known)));
    let axis = b[pool].axis;
    index.selectors.extend(oldest.map(|oldest| oldest_slot(b, axis, oldest, begins)));
    b.index(pool, index);
}
