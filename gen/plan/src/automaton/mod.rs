//! Register automata that look for a bad beginning. Every enabled edge is taken, and one that leads nowhere is bad.
//!
//! A state stands for a disjunction of obligations, and the states that are active together for their conjunction. So a
//! formula is false, in three values, exactly when a bad edge is taken, and true exactly when no state is left.

mod block;
mod compile;
mod compiler;
mod counter;
mod deterministic;
mod fragment;
mod guess;
mod keeping;
mod layout;
mod minimise;
mod model;
mod narrow;
mod network;
mod obligation;
mod order;
mod place;
mod progress;
mod refusal;
mod slice;

pub use block::{branching, compile_block};
pub use compile::{
    compile_deterministic, compile_deterministic_to_run, compile_deterministic_with_debts, compile_network,
    compile_part,
};
pub use compiler::Compiler;
pub use deterministic::{are_equivalent, moves};
pub use fragment::fragment;
pub use layout::{Layout, Probe, SliceTable, Slices, Wakeup};
pub use minimise::without_harmless_states;
pub use model::{Automaton, Edge, Keeping, Order, State};
pub use network::{Network, Part, Prospect};
pub use obligation::Goal;
pub use refusal::Refusal;
