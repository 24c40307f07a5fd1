//! What the stores of a running monitor do.

/// What an event does to the stores.
#[derive(Clone, Copy, Debug, Default)]
pub struct Activity {
    /// A table already holds the key.
    pub repeated_key: bool,
    /// A table is accessed at the slot or bucket that the event before used.
    pub same_address: bool,
    /// A store takes a new entry.
    pub new_entry: bool,
    /// A store has no room for a new entry.
    pub overflow: bool,
    /// A store that held something forgets it all.
    pub cleared: bool,
}

/// How much work the stores of a monitor have taken.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// How many times a slot of a pool, or a run of an archive, has been visited.
    pub visits: u64,
    /// How many slots the pools have ever had in use at once, each.
    pub slots: u64,
    /// How many runs are part of a constraint.
    pub constrained_runs: u64,
}
