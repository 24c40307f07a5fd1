//! The store plan: what each property keeps, and why. It is plain data, between the analysis and the circuit.

mod describe;
mod describe_history;
mod describe_runs;
mod describe_stream;
mod draw;
mod owed_queues;
mod print;
mod properties;
mod queues;
mod recovery;
mod runs;

pub use describe::describe;
pub use properties::{Monitor, PropertyStores, RunsPlan, StorePlan, StreamPlan, Trigger, TriggerMonitor};
pub use queues::{DeclaredReads, QueuePlan, ages_asked};
pub use recovery::{Recovery, Resumes};
pub use runs::{
    ArchivePlan, Conflict, EdgeNeeds, Level, Moments, PoolPlan, Redundancy, RunShape, RunStore, Search, SuspectsPlan,
    Test, TreePlan, TupleCheck, Wait,
};
