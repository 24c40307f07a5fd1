//! Tables.

use rustc_hash::FxHashMap;
use twinwatch_circuit::{BANKS, TableKind, WAYS};

use super::gauge::Gauge;
use super::window::Window;

/// Where a key is, or would go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    Found(u64),
    Vacant(u64),
    /// With the slot that it would take from another key.
    Full(u64),
}

impl Probe {
    /// The answers of a lookup, in the order of their words: found, full and the slot.
    pub fn answers(probe: Option<Probe>) -> [u64; 3] {
        match probe {
            None => [0, 0, 0],
            Some(Probe::Found(slot)) => [1, 0, slot],
            Some(Probe::Vacant(slot)) => [0, 0, slot],
            Some(Probe::Full(slot)) => [0, 1, slot],
        }
    }
}

#[derive(Clone, Default)]
struct Bucket {
    /// A bit for each way that holds a key.
    occupied: u8,
    keys: Vec<u64>,
}

enum Keys {
    Direct(Vec<u64>),
    /// The buckets that have been used, by the number of their first slot.
    Hashed {
        bucket_bits: u32,
        buckets: FxHashMap<u64, Bucket>,
    },
    Window(Box<Window>),
    Growing(FxHashMap<u64, u32>),
    GrowingWide(FxHashMap<Box<[u64]>, u32>),
}

pub struct Table {
    keys: Keys,
    replaces: bool,
    /// The slots that a growing table has been given back.
    freed: Vec<u32>,
    pub count: u64,
    pub gauge: Gauge,
    /// The key or first bucket that the event before used.
    pub last_address: Option<u64>,
}

impl Table {
    pub fn new(kind: TableKind, key_width: u32, replaces: bool) -> Table {
        let keys = match kind {
            TableKind::Direct => Keys::Direct(vec![0; (1usize << key_width).div_ceil(64)]),
            TableKind::Hashed { bucket_bits } => Keys::Hashed { bucket_bits, buckets: FxHashMap::default() },
            TableKind::Window { length, .. } => Keys::Window(Window::new(length).into()),
            TableKind::Growing if key_width <= u64::BITS => Keys::Growing(FxHashMap::default()),
            TableKind::Growing => Keys::GrowingWide(FxHashMap::default()),
        };
        Table { keys, replaces, freed: Vec::new(), count: 0, gauge: Gauge::default(), last_address: None }
    }

    /// The answers of a lookup, in the order of their words. `placement` is that of [`Self::probe`].
    #[inline(always)]
    pub fn look_up(&mut self, key: &[u64], placement: impl Fn(usize) -> u64) -> [u64; 3] {
        match &mut self.keys {
            Keys::Window(window) => window.look_up(key, placement),
            _ => Probe::answers(Some(self.probe(key, placement))),
        }
    }

    /// `placement` gives the key's bucket in each bank, and then the victim.
    #[inline(always)]
    pub fn probe(&self, key: &[u64], placement: impl Fn(usize) -> u64) -> Probe {
        let numbered = |slot: Option<&u32>| match slot {
            Some(&slot) => Probe::Found(slot.into()),
            None => Probe::Vacant(self.freed.last().map_or(self.count, |&slot| slot.into())),
        };
        match &self.keys {
            Keys::Direct(bits) if bits[key[0] as usize / 64] >> (key[0] % 64) & 1 == 1 => Probe::Found(key[0]),
            Keys::Direct(_) => Probe::Vacant(key[0]),
            Keys::Window(_) => unreachable!("a window may be both found and full"),
            Keys::Growing(slots) => numbered(slots.get(&key[0])),
            Keys::GrowingWide(slots) => numbered(slots.get(key)),
            Keys::Hashed { bucket_bits, buckets } => {
                let first_slot = |bank: u64| (bank << bucket_bits | placement(bank as usize)) * WAYS;
                let unused = Bucket::default();
                // The lowest vacant way, and its slot.
                let mut lowest = (u32::MAX, 0);
                for first in (0..BANKS).map(first_slot) {
                    let Bucket { occupied, keys } = buckets.get(&first).unwrap_or(&unused);
                    let mut ways = keys.chunks(key.len()).zip(0..);
                    if let Some((_, way)) = ways.find(|&(stored, way)| occupied >> way & 1 == 1 && stored == key) {
                        return Probe::Found(first + way);
                    }
                    lowest = lowest.min((occupied.trailing_ones(), first + u64::from(occupied.trailing_ones())));
                }
                if u64::from(lowest.0) < WAYS {
                    return Probe::Vacant(lowest.1);
                }
                let victim = if self.replaces { placement(BANKS as usize) } else { 0 };
                Probe::Full(first_slot(victim / WAYS) + victim % WAYS)
            }
        }
    }

    /// Whether an insertion that got these answers stores its key.
    pub fn takes(&self, [found, full, _]: [u64; 3]) -> bool {
        (found == 0 || matches!(self.keys, Keys::Window(_))) && (full == 0 || self.replaces)
    }

    /// Adds a key whose lookup got these answers, unless it is there or is refused.
    #[inline]
    pub fn insert(&mut self, key: &[u64], answers @ [_, full, slot]: [u64; 3], event: u64) {
        if !self.takes(answers) {
            return;
        }
        match &mut self.keys {
            Keys::Direct(bits) => bits[slot as usize / 64] |= 1 << (slot % 64),
            Keys::Hashed { buckets, .. } => {
                let way = (slot % WAYS) as usize;
                let bucket = buckets.entry(slot - slot % WAYS).or_default();
                bucket.occupied |= 1 << way;
                bucket.keys.resize(WAYS as usize * key.len(), 0);
                bucket.keys[way * key.len()..][..key.len()].copy_from_slice(key);
            }
            Keys::Window(window) => window.insert(key),
            Keys::Growing(slots) => _ = slots.insert(key[0], slot as u32),
            Keys::GrowingWide(slots) => _ = slots.insert(key.into(), slot as u32),
        }
        self.freed.pop();
        self.count += 1 - full;
        self.gauge.note(event, self.count);
    }

    /// Whether it is a direct table, and has all these keys.
    pub fn has_directly(&self, keys: &[u64]) -> bool {
        let Keys::Direct(bits) = &self.keys else { return false };
        self.count == 64 * bits.len() as u64 || keys.iter().all(|&key| bits[key as usize / 64] >> (key % 64) & 1 == 1)
    }

    /// Looks up each key of a direct table where `looks` is set, and adds it where `inserts` is. The first is of `event`.
    /// Returns false, and does nothing, if the table is of another kind.
    pub fn find_and_insert(&mut self, [keys, looks, inserts]: [&[u64]; 3], found: &mut [u64], event: u64) -> bool {
        let Keys::Direct(bits) = &mut self.keys else { return false };
        for ((((&key, &looks), &inserts), found), event) in keys.iter().zip(looks).zip(inserts).zip(found).zip(event..)
        {
            let word = &mut bits[key as usize / 64];
            let is_there = *word >> (key % 64) & 1;
            *found = looks & is_there;
            if inserts & !is_there != 0 {
                *word |= 1 << (key % 64);
                self.count += 1;
                self.gauge.note(event, self.count);
            }
        }
        true
    }

    /// Takes out a key whose lookup got these answers, if it is there.
    #[inline]
    pub fn remove(&mut self, key: &[u64], [found, _, slot]: [u64; 3]) {
        match &mut self.keys {
            Keys::Window(window) => return self.count -= u64::from(window.step()),
            _ if found == 0 => return,
            Keys::Direct(bits) => bits[slot as usize / 64] &= !(1 << (slot % 64)),
            Keys::Hashed { buckets, .. } => {
                buckets.entry(slot - slot % WAYS).or_default().occupied &= !(1 << (slot % WAYS))
            }
            Keys::Growing(slots) => self.freed.extend(slots.remove(&key[0])),
            Keys::GrowingWide(slots) => self.freed.extend(slots.remove(key)),
        }
        self.count -= 1;
    }

    /// Each key with its slot, in the order of the slots.
    pub fn entries(&self) -> Vec<(Vec<u64>, u64)> {
        let mut entries: Vec<(Vec<u64>, u64)> = match &self.keys {
            Keys::Direct(bits) => (0..64 * bits.len() as u64)
                .filter(|key| bits[*key as usize / 64] >> (key % 64) & 1 == 1)
                .map(|key| (vec![key], key))
                .collect(),
            Keys::Hashed { buckets, .. } => buckets
                .iter()
                .flat_map(|(first, Bucket { occupied, keys })| {
                    let ways = keys
                        .chunks(keys.len() / WAYS as usize)
                        .zip(0..)
                        .filter(move |(_, way)| occupied >> way & 1 == 1);
                    ways.map(move |(key, way)| (key.to_vec(), first + way))
                })
                .collect(),
            Keys::Window(window) => window.entries().collect(),
            Keys::Growing(slots) => slots.iter().map(|(&key, &slot)| (vec![key], slot.into())).collect(),
            Keys::GrowingWide(slots) => slots.iter().map(|(key, &slot)| (key.to_vec(), slot.into())).collect(),
        };
        entries.sort_unstable_by_key(|&(_, slot)| slot);
        entries
    }

    pub fn clear(&mut self) {
        self.freed.clear();
        let was_empty = std::mem::take(&mut self.count) == 0;
        match &mut self.keys {
            Keys::Window(window) => window.clear(),
            _ if was_empty => {}
            Keys::Direct(bits) => bits.fill(0),
            Keys::Hashed { buckets, .. } => *buckets = FxHashMap::default(),
            Keys::Growing(slots) => *slots = FxHashMap::default(),
            Keys::GrowingWide(slots) => *slots = FxHashMap::default(),
        }
    }
}
