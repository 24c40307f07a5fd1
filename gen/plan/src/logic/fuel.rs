//! A bound on the work for one spec. It counts steps and not time, so that every machine refuses the same specs.

use std::cell::Cell;

use super::bdd::TooLarge;

/// Over a second's worth. A step is about as much as copying one node of a BDD.
const STEPS: usize = 80_000_000;
/// What a formula gets when others have used that up. Nearly all need less.
const LEAST_STEPS: usize = 400_000;

/// What it takes to make a node of a BDD over bits.
const STEPS_PER_NODE: usize = 60;

/// The work that all the attempts at a spec's formulas may still do.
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
    /// Begins another formula. Returns whether it gets much less than the first.
    pub fn top_up(&self) -> bool {
        self.left.set(self.left.get().max(LEAST_STEPS));
        self.reserve.set(0);
        self.is_low()
    }

    /// Whether a formula would now get much less than the first.
    pub fn is_low(&self) -> bool {
        self.left.get() < STEPS / 2
    }

    /// Gives the next attempt one of so many parts of what is left.
    pub fn ration(&self, parts: usize) {
        self.reserve.set(self.left.get() - self.left.get() / parts);
    }

    pub fn burn(&self, steps: usize) -> Result<(), TooLarge> {
        self.left.set(self.left.get().checked_sub(steps).filter(|&left| left >= self.reserve.get()).ok_or(TooLarge)?);
        Ok(())
    }

    /// How many nodes a BDD over bits may have.
    pub fn affordable_nodes(&self) -> usize {
        self.left.get().max(LEAST_STEPS) / STEPS_PER_NODE
    }

    /// For such a BDD, once it is made.
    pub fn pay_for_nodes(&self, nodes: usize) {
        self.left.set(self.left.get().saturating_sub(nodes * STEPS_PER_NODE));
    }

    /// For an operation on BDDs with so many nodes in all.
    pub fn burn_for_nodes(&self, nodes: usize) -> Result<(), TooLarge> {
        self.burn(20 + 2 * nodes)
    }
}
