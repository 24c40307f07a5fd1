//! What surrounds a monitor on a board.

pub mod protocol;
