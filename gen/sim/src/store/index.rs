//! The slots of an indexed pool: which are in use, and where each is filed.

use super::catalogue::Catalogue;

#[derive(Default)]
pub struct Index {
    /// A bit for each slot, which says whether it is in use.
    in_use: Vec<u64>,
    /// The slots that have been given back. The last is taken first, while it is still in the cache.
    freed: Vec<u32>,
    used: usize,
    pub catalogues: Vec<Catalogue>,
}

impl Index {
    pub fn new(catalogues: Vec<Catalogue>) -> Index {
        Index { catalogues, ..Index::default() }
    }

    pub fn count(&self) -> usize {
        self.used
    }

    pub fn all(&self) -> impl Iterator<Item = u64> {
        let ones = |(&word, first): (&u64, u64)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| first + u64::from(rest.trailing_zeros()))
        };
        self.in_use.iter().zip((0..).step_by(u64::BITS as usize)).flat_map(ones).take(self.used)
    }

    /// The slot that will be taken after `earlier` others.
    pub fn vacant(&self, earlier: usize) -> u64 {
        self.freed.iter().nth_back(earlier).map_or((self.used + earlier) as u64, |&slot| slot.into())
    }

    /// Takes the first vacant slot.
    pub fn take(&mut self) {
        let slot = self.freed.pop().map_or(self.used, |slot| slot as usize);
        self.in_use.resize(self.in_use.len().max(slot / 64 + 1), 0);
        self.in_use[slot / 64] |= 1 << (slot % 64);
        self.used += 1;
    }

    pub fn free(&mut self, slot: u64) {
        self.catalogues.iter_mut().for_each(|catalogue| catalogue.file(slot, None));
        self.in_use[slot as usize / 64] &= !(1 << (slot % 64));
        self.freed.push(slot as u32);
        self.used -= 1;
        // A pool that is only ever emptied whole thus fills in order, which tells which run came first.
        if self.used == 0 {
            self.freed.clear();
        }
    }
}
