//! The planner: all the logic of a monitor is decided here, once, and comes out as a circuit.
//!
//! ```text
//! spec ─ normalise ─▶ formulas ─ analyse ─▶ store plan ─ build ─▶ circuit
//! ```
//!
//! [`plan`] runs these passes in order. [`store_plan`] stops before the last, with data that prints.

mod analyse;
mod automaton;
mod build;
mod explanation;
mod expression;
mod history;
mod limits;
mod logic;
mod normalise;
mod options;
mod owed;
mod passes;
mod plan;
mod readout;
mod reads;
mod rewrite;
mod split;
mod statistics;
mod store_plan;

pub use build::{Probe, View, function, probe, signals};
pub use explanation::{Drawing, Explanation, Relation, Store, StoreKind, counted};
pub use limits::{EVENT_BITS, STAMP_BITS};
pub use options::{Options, Stores, Target};
pub use owed::{Debts, Owed};
pub use passes::{plan, plan_rearmable, store_plan};
pub use plan::{Plan, PropertyPlan};
pub use readout::{
    Coverage, DeclaredStore, EntryWitness, Reading, Readout, Reason, RunCoverage, RunWitness, pushed_into,
};
pub use split::split;
pub use statistics::{Spread, Statistics};
pub use store_plan::StorePlan;
