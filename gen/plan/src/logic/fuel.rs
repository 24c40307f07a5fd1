//! A bound on the work for one formula. It counts steps and not time, so that every machine refuses the same specs.

use std::cell::Cell;

use super::bdd::TooLarge;

/// About two seconds' worth. A step is about as much as copying one node of a BDD.
const STEPS: usize = 100_000_000;

/// The work that all the attempts at a formula may still do.
pub struct Fuel {
    left: Cell<usize>,
    /// What the current attempt must leave for those after it.
    reserve: Cell<usize>,
}

impl Default for Fuel {
    fn default() -> Fuel {
        Fuel { left: Cell::new(STEPS), reserve: Cell::new(0) }
    }
}

impl Fuel {
    /// Gives the next attempt one of so many parts of what is left.
    pub fn ration(&self, parts: usize) {
        self.reserve.set(self.left.get() - self.left.get() / parts);
    }

    pub fn burn(&self, steps: usize) -> Result<(), TooLarge> {
        self.left.set(self.left.get().checked_sub(steps).filter(|&left| left >= self.reserve.get()).ok_or(TooLarge)?);
        Ok(())
    }

    /// For an operation on BDDs with so many nodes in all.
    pub fn burn_for_nodes(&self, nodes: usize) -> Result<(), TooLarge> {
        self.burn(20 + 2 * nodes)
    }
}
