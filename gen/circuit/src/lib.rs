//! The circuit that every property is lowered to, and all that the simulator and the back ends know.
//!
//! A circuit is untimed: it takes one step for each event, and every read sees the state from before the step. It is a
//! graph of operations on unsigned words around four kinds of state: [`Register`], [`Table`], [`Memory`] and [`Pool`].

mod builder;
mod circuit;
mod excerpt;
mod external;
mod id;
mod idle;
mod interface;
mod naming;
mod op;
mod optimise;
mod print;
mod prune;
mod resuming;
mod simplify;
mod split;
mod store;
mod verify;
mod width;

pub use builder::{Answer, Builder};
pub use circuit::{AfterLoss, Circuit, Operation, Rearming, Section};
pub use excerpt::{declare_inputs, excerpt, with_inputs};
pub use external::Extern;
pub use id::{AxisId, ExternId, MemoryId, Node, OutputId, PoolId, RegisterId, SectionId, State, TableId};
pub use idle::gate;
pub use interface::{Enumeration, Flag, Input, Output, Role};
pub use naming::{legal, node_names};
pub use op::{Op, Port};
pub use optimise::pass::{optimise, without_losses};
pub use prune::{Needed, prune};
pub use resuming::resuming;
pub use split::{Link, Site, Split};
pub use store::memory::{Memory, ReadPort, WritePort};
pub use store::pool::{Axis, Pool};
pub use store::register::Register;
pub use store::table::{BANKS, Change, Lookup, Placement, Table, TableKind, WAYS, WINDOW_WAYS, WhenFull};
pub use verify::{Breach, Rule, verify, verify_fixed};
pub use width::{GROWING, bits_for, ones};
