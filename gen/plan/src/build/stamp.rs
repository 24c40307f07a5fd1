//! The numbers of earlier events, as a witness keeps them. A device keeps only their low bits.

use twinwatch_circuit::{Builder, Node};

use crate::limits::STAMP_BITS;
use crate::options::Target;

/// The number of the current event.
#[derive(Clone, Copy)]
pub struct EventNumber {
    pub whole: Node,
    /// What stores keep of it, with zeros above. The optimiser makes them as narrow.
    pub stamp: Node,
}

impl EventNumber {
    pub fn new(b: &mut Builder, target: Target, whole: Node) -> EventNumber {
        if target.is_host() {
            return EventNumber { whole, stamp: whole };
        }
        let low = b.resize(whole, STAMP_BITS);
        EventNumber { whole, stamp: b.resize(low, b.width(whole)) }
    }

    /// The number of the latest event so far that has this stamp.
    pub fn recalled(self, b: &mut Builder, stamp: Node) -> Node {
        if stamp == self.stamp {
            return self.whole;
        } else if self.stamp == self.whole {
            return stamp;
        }
        let [low, low_now] = [stamp, self.whole].map(|number| b.resize(number, STAMP_BITS));
        let turns = b.slice(self.whole, STAMP_BITS, b.width(self.whole) - STAMP_BITS);
        let has_turned = b.less(low_now, low);
        let one = b.word(b.width(turns), 1u32);
        let turn_before = b.sub(turns, one);
        let turn = b.mux(has_turned, turn_before, turns);
        b.concat(&[turn, low])
    }
}
