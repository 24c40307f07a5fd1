//! End-to-end tests that need no outside tool. They are one program, so that it is linked once.

mod answers;
mod board;
mod captures;
mod decoders;
mod distributed;
mod examples;
mod generating;
mod hostile;
#[cfg(unix)]
mod interrupt;
mod language;
mod layering;
mod losses;
mod manual;
mod minimize;
mod newcomer;
mod oracle;
mod promises;
mod reports;
mod stores;
#[path = "../support/mod.rs"]
mod support;
mod verilog;
