//! Idle time: many events with the same inputs, at which nothing but counters moves.
//!
//! Suppose that each register goes on changing by what it changes at the next event. `motion` works out from that how
//! each operator's value moves and for how long, `outlook` for how long each register and store bears the supposition
//! out, and `forecast` follows the motion through the circuit. By induction that many events can be taken at once, with
//! exactly the result of taking each. `coaster` does so, and takes the events in between one by one.

mod coaster;
mod forecast;
mod motion;
mod outlook;

pub use coaster::Coaster;
