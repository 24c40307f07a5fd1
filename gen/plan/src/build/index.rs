//! A sieve as the selectors of a pool's index on the host.

use twinwatch_circuit::Node;
use twinwatch_lang::TermId;
use twinwatch_sim::{Bound, Index, Interval, Mesh, Selector};

use super::lowering::{Frame, Lowering};
use crate::expression::Values;
use crate::logic::{self, Sieve};

/// A mesh as logic. `frame` reads a stored entry and the event.
pub fn lowered_mesh(lowering: &mut Lowering, frame: &mut Frame, mesh: &logic::Mesh) -> Mesh {
    // A bound that does not fit its key is of a mesh that holds nothing at this event.
    let mut bound = |key: TermId, ends: [TermId; 2]| {
        let key = lowering.lower(frame, key);
        let ends = ends.map(|end| lowering.lower(frame, end));
        let [low, high] = ends.map(|end| lowering.b.fit(end, lowering.b.width(key.bits)));
        let interval = Interval { key: key.bits, low, high };
        Bound { interval, has_key: key.known, has_ends: lowering.b.all_known(&ends) }
    };
    let equal = mesh.equal.iter().map(|&[key, value]| bound(key, [value; 2])).collect();
    let within = mesh.within.iter().map(|it| bound(it.key, [it.low, it.high])).collect();
    let when = lowering.lower(frame, mesh.when);
    Mesh { when: lowering.b.possibly(when), equal, within }
}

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
    let mut has_keys = Vec::new();
    for mesh in &sieve.meshes {
        let mesh = lowered_mesh(lowering, frame, mesh);
        let b = &mut lowering.b;
        let when = b.and(candidates.when, mesh.when);
        has_keys.extend(mesh.bounds().map(|bound| bound.has_key));
        let is_bounded = b.all(mesh.bounds().map(|bound| bound.has_ends));
        let is_blind = b.and_not(when, is_bounded);
        index.everywhere = b.or(index.everywhere, is_blind);
        let equal = mesh.equal.iter().map(|bound| [bound.interval.key, bound.interval.low]).collect();
        let within = mesh.within.iter().map(|bound| bound.interval).collect();
        let selector = Selector { when, equal, within, ..candidates.clone() };
        if !b.is_zero(when) && !index.selectors.contains(&selector) {
            index.selectors.push(selector);
        }
    }
    lowering.b.all(has_keys)
}
