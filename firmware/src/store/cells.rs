//! An array that cannot be indexed out of bounds.

/// An array that cannot be indexed out of bounds. Past its end, reads give the first cell and writes do nothing.
#[derive(Clone, Debug)]
pub struct Cells<T, const N: usize>([T; N]);

impl<T: Copy, const N: usize> Cells<T, N> {
    /// Cells that all hold `value`.
    pub const fn new(value: T) -> Self {
        Self::of([value; N])
    }

    /// Cells that hold `values`.
    pub const fn of(values: [T; N]) -> Self {
        const { assert!(N > 0) };
        Self(values)
    }

    /// What a cell holds.
    #[inline(always)]
    pub fn get(&self, index: usize) -> T {
        *self.0.get(index).unwrap_or(&self.0[0])
    }

    /// Writes a cell.
    #[inline(always)]
    pub fn set(&mut self, index: usize, value: T) {
        if let Some(cell) = self.0.get_mut(index) {
            *cell = value;
        }
    }
}
