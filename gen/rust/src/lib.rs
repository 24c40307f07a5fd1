//! The Rust back end: a circuit as a `no_std` crate with no dependencies, which allocates nothing and cannot panic.
//!
//! | Pass | Gives |
//! |---|---|
//! | `zeroed`, `rearm` | The circuit, without the tables that only hardware needs, and with the few registers that re-arming needs |
//! | `logic`, `layout` | How each node is had, and which struct holds each piece of state |
//! | `routines`, with `stores` | The guarded updates of `step` and `lost` |
//! | `schedule` | Nested blocks, with a place for each value |
//! | `write` | Statements and functions, in the tree of `syntax` |
//! | `machine`, `monitor`, `split` | Modules, as text |
//! | `package` | The crate, with the stores that it uses |

mod fingerprint;
mod interface;
mod layout;
mod logic;
mod machine;
mod methods;
mod monitor;
mod names;
mod native;
mod package;
mod rearm;
mod recovery;
mod routines;
mod schedule;
mod split;
mod stores;
mod syntax;
mod update;
mod write;
mod zeroed;

pub use interface::{Constant, Constants, Field};
pub use layout::{monitor_bytes, most_monitor_bytes, ram_bytes, saved_bytes};
pub use monitor::{EventTooLarge, generate, generate_with_journal};
pub use names::identifiers;
pub use native::Native;
pub use package::{Crate, package};
pub use split::generate_split;
