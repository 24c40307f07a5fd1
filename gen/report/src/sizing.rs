//! How full the stores of a property have been, and what a fixed monitor would have needed.

use std::fmt::{Display, Formatter, Result};

use serde::Serialize;
use twinwatch_plan::counted;

/// What a property has needed of its stores.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Sizing {
    /// The most that each store has held.
    pub stores: Vec<Peak>,
    /// The last event that counts, if there is a verdict.
    pub until: Option<u64>,
    /// The `capacity` that would have been enough, where that matters and is known.
    pub capacity: Option<u64>,
    /// Likewise, the `length`.
    pub length: Option<u64>,
    /// What would have been enough for each queue and keyed register that it reads.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub declared: Vec<Declared>,
}

/// The sizes that a queue or a keyed register has needed, of those that it has.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Declared {
    /// Its name in the spec.
    pub name: String,
    /// The most entries of one key.
    pub depth: Option<u64>,
    /// The most keys.
    pub capacity: Option<u64>,
    /// The greatest age.
    pub length: Option<u64>,
}

/// What to write after `with`.
fn clauses(sizes: &[(&str, Option<u64>)]) -> String {
    let given: Vec<String> = sizes.iter().filter_map(|&(clause, size)| Some(format!("{clause} {}", size?))).collect();
    given.join(", ")
}

/// The most that a store has held.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Peak {
    /// The store.
    pub name: String,
    /// What its entries are.
    #[serde(skip)]
    pub noun: &'static str,
    /// How many there were.
    pub peak: u64,
}

impl Sizing {
    /// Keeps only the peaks, of stores that did not get all that the capture had for them.
    pub fn forget_needs(&mut self) {
        *self = Sizing { stores: std::mem::take(&mut self.stores), until: self.until, ..Sizing::default() };
    }

    /// Makes it enough for a later capture too.
    pub fn cover(&mut self, later: &Sizing) {
        for (own, other) in self.stores.iter_mut().zip(&later.stores) {
            own.peak = own.peak.max(other.peak);
        }
        let greater = |own: Option<u64>, other: Option<u64>| Some(own?.max(other?));
        self.capacity = greater(self.capacity, later.capacity);
        self.length = greater(self.length, later.length);
        for (own, other) in self.declared.iter_mut().zip(&later.declared) {
            own.depth = greater(own.depth, other.depth);
            own.capacity = greater(own.capacity, other.capacity);
            own.length = greater(own.length, other.length);
        }
        self.until = self.until.or(later.until);
    }
}

impl Display for Sizing {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let so_far = if self.until.is_some() { " up to the verdict" } else { "" };
        for Declared { name, depth, capacity, length } in &self.declared {
            let needs = clauses(&[("depth", *depth), ("capacity", *capacity), ("length", *length)]);
            writeln!(f, "  peak use{so_far}: a fixed `{name}` needs `with {needs}`")?;
        }
        if self.stores.is_empty() {
            return Ok(());
        }
        let peaks: Vec<String> = self.stores.iter().map(|store| counted(store.peak, store.noun)).collect();
        write!(f, "  peak use{so_far}: {}", peaks.join(", "))?;
        let needs = clauses(&[("capacity", self.capacity), ("length", self.length)]);
        if !needs.is_empty() {
            write!(f, "; a fixed monitor needs `with {needs}` for that")?;
        }
        writeln!(f)
    }
}
