//! Cells, block RAMs and clocks.

pub fn measure(_folder: &std::path::Path) {}
