//! The stores of the host. Each takes memory only for what has been put into it.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use twinwatch_circuit::{TableKind, WAYS};

use crate::gauge::Gauge;

/// Cells of equal size that read as 0 until they are written.
#[derive(Clone, Default)]
pub struct Cells(Vec<u64>);

impl Cells {
    #[inline]
    pub fn read(&self, index: usize, into: &mut [u64]) {
        match (self.0.get(index * into.len()..(index + 1) * into.len()), into) {
            (Some([word]), [only]) => *only = *word,
            (Some(words), into) => into.copy_from_slice(words),
            (None, into) => into.fill(0),
        }
    }

    /// A cell of one word.
    #[inline]
    pub fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }

    /// The words of a cell that has been written.
    pub fn get(&self, index: usize, words: usize) -> &[u64] {
        &self.0[index * words..][..words]
    }

    #[inline]
    pub fn write(&mut self, index: usize, value: &[u64]) {
        let end = (index + 1) * value.len();
        if self.0.len() < end {
            self.0.resize(end, 0);
        }
        self.0[end - value.len()..end].copy_from_slice(value);
    }
}

/// The index of a tuple of slots. Their bits are interleaved, so it does not depend on how far the pool will grow.
#[inline]
pub fn tuple_index(slots: impl ExactSizeIterator<Item = u64>) -> usize {
    let count = slots.len();
    let spread = |(position, slot): (usize, u64)| match count {
        1 => slot,
        _ => (0..(u64::BITS - slot.leading_zeros()) as usize)
            .map(|bit| (slot >> bit & 1) << (bit * count + position))
            .sum(),
    };
    slots.enumerate().map(spread).sum::<u64>() as usize
}

/// Where a key is, or would go.
#[derive(Clone, Copy, PartialEq)]
pub enum Probe {
    Found(u64),
    Vacant(u64),
    Full,
}

#[derive(Clone)]
pub enum Keys {
    Direct(Vec<u64>),
    /// The keys of each bucket, one after the other, by the number of its first slot.
    Hashed {
        bucket_bits: u32,
        buckets: FxHashMap<u64, Vec<u64>>,
    },
    Growing(IndexSet<u64, FxBuildHasher>),
    GrowingWide(IndexSet<Box<[u64]>, FxBuildHasher>),
}

impl Keys {
    pub fn new(kind: TableKind, key_width: u32) -> Keys {
        match kind {
            TableKind::Direct => Keys::Direct(vec![0; (1usize << key_width).div_ceil(64)]),
            TableKind::Hashed { bucket_bits } => Keys::Hashed { bucket_bits, buckets: FxHashMap::default() },
            TableKind::Growing if key_width <= u64::BITS => Keys::Growing(IndexSet::default()),
            TableKind::Growing => Keys::GrowingWide(IndexSet::default()),
        }
    }

    #[inline(always)]
    pub fn probe(&self, key: &[u64], bucket: impl Fn(usize) -> u64) -> Probe {
        let numbered = |index: Option<usize>, count: usize| {
            index.map_or(Probe::Vacant(count as u64), |index| Probe::Found(index as u64))
        };
        match self {
            Keys::Direct(bits) if bits[key[0] as usize / 64] >> (key[0] % 64) & 1 == 1 => Probe::Found(key[0]),
            Keys::Direct(_) => Probe::Vacant(key[0]),
            Keys::Growing(keys) => numbered(keys.get_index_of(&key[0]), keys.len()),
            Keys::GrowingWide(keys) => numbered(keys.get_index_of(key), keys.len()),
            Keys::Hashed { bucket_bits, buckets } => {
                let mut emptiest = (WAYS, 0);
                for bank in 0..2 {
                    let first = ((bank as u64) << bucket_bits | bucket(bank)) * WAYS;
                    let mut ways = buckets.get(&first).map_or(&[][..], Vec::as_slice).chunks(key.len());
                    emptiest = emptiest.min((ways.len() as u64, first));
                    if let Some(way) = ways.position(|stored| stored == key) {
                        return Probe::Found(first + way as u64);
                    }
                }
                if emptiest.0 == WAYS { Probe::Full } else { Probe::Vacant(emptiest.1 + emptiest.0) }
            }
        }
    }

    /// Puts a key in the slot that [`Self::probe`] found vacant.
    pub fn insert(&mut self, key: &[u64], slot: u64) {
        match self {
            Keys::Direct(bits) => bits[slot as usize / 64] |= 1 << (slot % 64),
            Keys::Hashed { buckets, .. } => buckets.entry(slot - slot % WAYS).or_default().extend(key),
            Keys::Growing(keys) => drop(keys.insert(key[0])),
            Keys::GrowingWide(keys) => drop(keys.insert(key.into())),
        }
    }

    pub fn clear(&mut self) {
        match self {
            Keys::Direct(bits) => bits.fill(0),
            Keys::Hashed { buckets, .. } => *buckets = FxHashMap::default(),
            Keys::Growing(keys) => *keys = IndexSet::default(),
            Keys::GrowingWide(keys) => *keys = IndexSet::default(),
        }
    }
}

pub struct Table {
    pub keys: Keys,
    pub count: u64,
    pub gauge: Gauge,
    /// The key or first bucket that the event before used.
    pub last_address: Option<u64>,
}

impl Table {
    pub fn new(kind: TableKind, key_width: u32) -> Table {
        Table { keys: Keys::new(kind, key_width), count: 0, gauge: Gauge::default(), last_address: None }
    }

    pub fn insert(&mut self, key: &[u64], slot: u64, event: u64) {
        self.keys.insert(key, slot);
        self.count += 1;
        self.gauge.note(event, self.count);
    }

    pub fn clear(&mut self) {
        if std::mem::take(&mut self.count) > 0 {
            self.keys.clear();
        }
    }
}
