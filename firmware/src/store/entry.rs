//! The answer of a table whose keys have buckets.

/// What a table says of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// It holds the key.
    pub found: bool,
    /// It does not, and has no vacant slot for it.
    pub full: bool,
    /// Where the key is, or else where it would go.
    pub slot: usize,
    /// The bucket that the key is in or would go to, counted through both banks, and its way.
    pub(super) place: usize,
    pub(super) way: usize,
}

impl Entry {
    /// The answer when nothing was asked.
    pub const NONE: Self = Self { found: false, full: false, slot: 0, place: 0, way: 0 };
}
