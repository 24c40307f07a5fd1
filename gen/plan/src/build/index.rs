//! A sieve as the selectors of a pool's index on the host.

use twinwatch_circuit::Node;
use twinwatch_lang::TermId;
use twinwatch_sim::{Index, Interval, Selector};

use super::lowering::{Frame, Lowering};
use crate::expression::{Value, Values};
use crate::logic::Sieve;

/// Adds to `index` the visits to those slots of `candidates` that are in a mesh. `frame` reads a slot and the event.
///
/// Returns a bit of each slot that says whether all its keys are known. Only then is it sure to be found.
pub fn sift(
    lowering: &mut Lowering,
    frame: &mut Frame,
    sieve: &Sieve,
    candidates: &Selector,
    index: &mut Index,
) -> Node {
    let mut keys: Vec<Value> = Vec::new();
    for mesh in &sieve.meshes {
        let mut bounds: Vec<Value> = Vec::new();
        // A bound that does not fit its key is of a mesh that holds nothing at this event.
        let mut lowered = |key: TermId, ends: [TermId; 2]| {
            let key = lowering.lower(frame, key);
            let ends = ends.map(|end| lowering.lower(frame, end));
            keys.push(key);
            bounds.extend(ends);
            let [low, high] = ends.map(|end| lowering.b.fit(end, lowering.b.width(key.bits)));
            Interval { key: key.bits, low, high }
        };
        let equal =
            mesh.equal.iter().map(|&[key, value]| lowered(key, [value; 2])).map(|it| [it.key, it.low]).collect();
        let within = mesh.within.iter().map(|it| lowered(it.key, [it.low, it.high])).collect();
        let when = lowering.lower(frame, mesh.when);
        let b = &mut lowering.b;
        let may_hold = b.possibly(when);
        let when = b.and(candidates.when, may_hold);
        let is_bounded = b.all_known(&bounds);
        let is_blind = b.and_not(when, is_bounded);
        index.everywhere = b.or(index.everywhere, is_blind);
        let selector = Selector { when, equal, within, ..candidates.clone() };
        if !b.is_zero(when) && !index.selectors.contains(&selector) {
            index.selectors.push(selector);
        }
    }
    lowering.b.all_known(&keys)
}
