//! The end-to-end tests. They are one program, so that it is linked once.

mod answers;
mod back_ends;
mod board;
mod captures;
mod cases;
#[path = "../cost/mod.rs"]
mod cost;
mod distributed;
mod examples;
mod fpga;
mod generated;
mod hostile;
mod instructions;
mod language;
mod manual;
mod minimize;
mod newcomer;
mod promises;
mod random;
mod reports;
mod stores;
mod support;
