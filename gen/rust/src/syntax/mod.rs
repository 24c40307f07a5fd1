//! The small part of Rust that monitors are written in: a tree, its analysis, and its text. It knows no circuit.

mod border;
pub mod expression;
pub mod outline;
pub mod print;
pub mod statement;
pub mod tidy;
pub mod usage;
