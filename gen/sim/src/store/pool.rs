//! Which slots of a pool are live, and what the evaluated event does to them.

use super::gauge::Gauge;
use super::index::Index;

/// A request that got a slot.
#[derive(Clone, Copy)]
pub struct Grant {
    pub request: usize,
    /// The slot that made the request, if one did.
    pub parent: Option<u64>,
    pub slot: u64,
}

#[derive(Default)]
pub struct Slots {
    pub capacity: u64,
    /// In rising order. With an index, only those that this event visits.
    pub live: Vec<u64>,
    pub kept: Vec<u64>,
    pub granted: Vec<Grant>,
    pub refused: bool,
    pub index: Option<Index>,
    /// The most slots that have been in use at once.
    pub gauge: Gauge,
}

fn given_back(live: &[u64], kept: &[u64]) -> impl DoubleEndedIterator<Item = u64> {
    live.iter().copied().filter(|slot| kept.binary_search(slot).is_err())
}

impl Slots {
    pub fn new(capacity: u64, index: Option<Index>) -> Slots {
        Slots { capacity, index, ..Slots::default() }
    }

    pub fn in_use(&self) -> Vec<u64> {
        self.index.as_ref().map_or_else(|| self.live.clone(), |index| index.all().collect())
    }

    /// Gives a request the lowest slot that is neither kept nor granted. With an index it may be any that is free, but
    /// those that this event gives back come first.
    pub fn grant(&mut self, request: usize, parent: Option<u64>) -> Option<u64> {
        let earlier = self.granted.len();
        let released = self.live.len() - self.kept.len();
        let slot = match &self.index {
            Some(index) if released < index.count() => {
                given_back(&self.live, &self.kept).nth(earlier).unwrap_or_else(|| index.vacant(earlier - released))
            }
            _ => {
                let from = self.granted.last().map_or(0, |grant| grant.slot + 1);
                let above = &self.kept[self.kept.partition_point(|&slot| slot < from)..];
                from + above.iter().zip(from..).take_while(|&(&kept, slot)| kept == slot).count() as u64
            }
        };
        self.refused |= slot >= self.capacity;
        (slot < self.capacity).then(|| self.granted.push(Grant { request, parent, slot })).map(|()| slot)
    }

    pub fn commit(&mut self, event: u64) {
        let unvisited = self.index.as_ref().map_or(0, |index| index.count() - self.live.len());
        self.gauge.note(event, (unvisited + self.kept.len() + self.granted.len()) as u64);
        let Some(index) = &mut self.index else {
            std::mem::swap(&mut self.live, &mut self.kept);
            return self
                .granted
                .iter()
                .for_each(|grant| self.live.insert(self.live.partition_point(|&live| live < grant.slot), grant.slot));
        };
        given_back(&self.live, &self.kept).rev().for_each(|slot| index.free(slot));
        self.granted.iter().for_each(|_| index.take());
    }
}
