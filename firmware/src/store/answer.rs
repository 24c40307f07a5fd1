//! What a table or a pool says to one request.

/// What a table or a pool says to one request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The table already held the key.
    pub found: bool,
    /// A new entry found no room.
    pub refused: bool,
    /// A new entry was made.
    pub placed: bool,
    /// Where the entry was found or made.
    pub slot: usize,
}

impl Answer {
    /// Nothing was found, and nothing was asked for.
    pub const NONE: Answer = Answer { found: false, refused: false, placed: false, slot: 0 };
}
