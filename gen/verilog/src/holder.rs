//! Where a monitor keeps each piece of its circuit's state, for a proof to look at.

use twinwatch_circuit::Node;
use twinwatch_hdl::Module;

use crate::forms::Store;

/// One of the circuits of a monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// The one that gives the flags: all of a monitor, or the combiner of a distributed one.
    Main,
    /// The first round of the site with this index.
    Local(usize),
    /// Its second round.
    Judge(usize),
}

/// What holds a piece of state.
#[derive(Clone, Debug)]
pub struct Holder {
    /// Whose state it is.
    pub part: Part,
    /// Which piece.
    pub store: Store,
    /// The stage in which it changes.
    pub stage: u32,
    /// Whether the flags depend on it.
    pub is_for_flags: bool,
    /// The path of its net or its instance, or of an instance for each slot.
    pub paths: Vec<String>,
    /// The instance, unless it is a net that the clock drives.
    pub held: Option<Held>,
}

/// A hand-written module that holds state.
#[derive(Clone, Debug)]
pub struct Held {
    /// What stands before the module's name.
    pub prefix: String,
    /// Which module.
    pub module: Module,
    /// Those of its parameters that are given.
    pub parameters: Vec<(&'static str, u64)>,
    /// The lookups of a table's ports, or the reads of a RAM's fields, from the least significant bits up.
    pub nodes: Vec<Node>,
}

impl Holder {
    /// As the module around `instance` sees it, whose events come there after some clocks.
    pub(crate) fn inside(&self, instance: &str, clocks: u32) -> Holder {
        let paths = self.paths.iter().map(|path| format!("{instance}.{path}")).collect();
        Holder { stage: self.stage + clocks, paths, ..self.clone() }
    }
}
