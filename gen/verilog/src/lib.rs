//! The Verilog-2005 back end: one self-contained file, which takes an event on every clock.
//!
//! ```text
//! circuit ── lower ──> dataflow ── schedule ──> stages ── stage ──> netlist ── print ──> Verilog
//! ```
//!
//! `lower` makes each store an instance whose pins lie a fixed number of stages apart. `schedule` gives every value
//! and instance a stage. `pipeline` repeats those two with slower forms of the stores until every loop closes.

mod dataflow;
mod expr;
mod forms;
mod holder;
mod loops;
mod lower;
mod monitor;
mod names;
pub mod netlist;
mod pipeline;
mod print;
mod rams;
mod schedule;
mod split;
mod stage;
mod usage;

pub use forms::Store;
pub use holder::{Held, Holder, Part};
pub use monitor::{Verilog, generate, generate_plain, generate_rearmable};
pub use names::{is_keyword, module_name, module_prefix};
pub use netlist::Port;
pub use pipeline::Footprint;
pub use print::range;
pub use rams::direct_row_bits;
pub use split::{TooSlow, generate_split};
