//! The keys of a window's last steps, placed as a device places them.

use rustc_hash::FxHashMap;
use twinwatch_circuit::{BANKS, WINDOW_WAYS};

/// A bank and a bucket.
type Bucket = (usize, u64);

/// A key, and where it is.
struct Resident {
    key: Vec<u64>,
    bucket: Bucket,
    way: usize,
}

pub struct Window {
    length: usize,
    cursor: usize,
    /// What came at each step. It grows during the first round.
    steps: Vec<Option<Resident>>,
    /// The step of the key in each way, for the buckets that have been used.
    buckets: FxHashMap<Bucket, [Option<usize>; WINDOW_WAYS as usize]>,
    /// Where the latest lookup would put its key, and that key if it is to go there.
    vacancy: Option<(Bucket, usize)>,
    arriving: Option<Resident>,
}

impl Window {
    pub fn new(length: u64) -> Window {
        let length = length as usize;
        Window { length, cursor: 0, steps: Vec::new(), buckets: FxHashMap::default(), vacancy: None, arriving: None }
    }

    /// Whether the key is found, whether its buckets are full, and the step of what was found.
    pub fn look_up(&mut self, key: &[u64], bucket_in: impl Fn(usize) -> u64) -> [u64; 3] {
        let buckets: [Bucket; BANKS as usize] = std::array::from_fn(|bank| (bank, bucket_in(bank)));
        let ways = buckets.map(|bucket| self.buckets.get(&bucket).copied().unwrap_or_default());
        let holds = |&step: &usize| self.steps[step].as_ref().is_some_and(|resident| resident.key == key);
        let found = ways.into_iter().flatten().flatten().find(holds);
        let vacancy = |bank: usize| Some((buckets[bank], ways[bank].iter().position(Option::is_none)?));
        self.vacancy = (0..buckets.len()).filter_map(vacancy).min_by_key(|&(_, way)| way);
        [found.is_some().into(), self.vacancy.is_none().into(), found.unwrap_or(0) as u64]
    }

    /// Adds the key of the latest lookup at the step that follows.
    pub fn insert(&mut self, key: &[u64]) {
        self.arriving = self.vacancy.map(|(bucket, way)| Resident { key: key.to_vec(), bucket, way });
    }

    /// Takes a step. Returns whether a key has left.
    pub fn step(&mut self) -> bool {
        self.steps.resize_with(self.steps.len().max(self.cursor + 1), || None);
        let arriving = self.arriving.take();
        if let Some(Resident { bucket, way, .. }) = arriving {
            self.buckets.entry(bucket).or_default()[way] = Some(self.cursor);
        }
        let leaving = std::mem::replace(&mut self.steps[self.cursor], arriving);
        if let Some(Resident { bucket, way, .. }) = leaving {
            self.buckets.entry(bucket).or_default()[way] = None;
        }
        self.cursor = (self.cursor + 1) % self.length;
        leaving.is_some()
    }

    /// Each key with its step.
    pub fn entries(&self) -> impl Iterator<Item = (Vec<u64>, u64)> {
        self.steps.iter().zip(0..).filter_map(|(resident, step)| Some((resident.as_ref()?.key.clone(), step)))
    }

    pub fn clear(&mut self) {
        *self = Window::new(self.length as u64);
    }
}
