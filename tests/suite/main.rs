//! The end-to-end tests. They are one program, so that it is linked once.

mod back_ends;
mod board;
mod captures;
mod cases;
mod distributed;
mod examples;
mod fpga;
mod generated;
mod language;
mod minimize;
mod promises;
mod random;
mod reports;
mod stores;
mod support;
