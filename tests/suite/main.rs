//! The end-to-end tests. They are one program, so that it is linked once.

mod cases;
mod generated;
mod promises;
mod random;
mod support;
