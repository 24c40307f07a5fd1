//! The event rates of the emulated boards.

pub fn measure(_folder: &std::path::Path) {}
