//! The hand-written Verilog that generated monitors embed.
//!
//! Every module's name starts with [`PREFIX`]. A monitor replaces that with its own name, so that two can share a design.

use std::collections::BTreeSet;

/// What the name of every module starts with.
pub const PREFIX: &str = "tw_";

/// What stands between a module's logic and its formal properties, which run to its end.
const PROPERTIES: &str = "\n`ifdef FORMAL\n";

macro_rules! modules {
    ($($(#[$doc:meta])* $variant:ident $name:literal [$($needs:ident),*],)*) => {
        /// One module.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Module {
            $($(#[$doc])* $variant,)*
        }

        impl Module {
            /// Every module, each after those that it instantiates.
            pub const ALL: &[Module] = &[$(Module::$variant),*];

            /// Its name after the prefix.
            pub fn name(self) -> &'static str {
                match self {
                    $(Module::$variant => $name,)*
                }
            }

            /// Its file.
            pub fn source(self) -> &'static str {
                match self {
                    $(Module::$variant => include_str!(concat!("../verilog/tw_", $name, ".v")),)*
                }
            }

            /// The modules that it instantiates.
            fn parts(self) -> &'static [Module] {
                match self {
                    $(Module::$variant => &[$(Module::$needs),*],)*
                }
            }
        }
    };
}

modules! {
    /// A block RAM.
    Ram "ram" [],
    /// A block RAM whose read sees the write beside it.
    Memory "memory" [Ram],
    /// A memory for a loop from its read to its write.
    BypassedMemory "bypassed_memory" [Memory],
    /// A memory for a loop through a hashed table.
    Column "column" [Ram],
    /// The direct table.
    Direct "direct" [Ram],
    /// The direct table, for a loop with a RAM in it.
    BypassedDirect "bypassed_direct" [Direct],
    /// Which slots of a table are filled.
    Occupancy "occupancy" [Memory, Direct],
    /// The tags of one bank of a hashed table.
    Bank "bank" [Ram],
    /// The hashed table.
    Hashed "hashed" [Occupancy, Bank],
    /// A wide counter.
    Counter "counter" [],
    /// A priority multiplexer.
    First "first" [],
    /// The keys of the last steps.
    Window "window" [Ram, Occupancy, First],
    /// The slot allocator.
    Pool "pool" [],
    /// What [`Module::Memory`] means.
    PlainMemory "plain_memory" [],
    /// What [`Module::Direct`] means.
    PlainDirect "plain_direct" [],
    /// What [`Module::Hashed`] means.
    PlainHashed "plain_hashed" [],
    /// What [`Module::Window`] means.
    PlainWindow "plain_window" [],
    /// The registers that a processor reads.
    Registers "registers" [],
    /// Their AXI4-Lite port.
    AxiLite "axi_lite" [],
    /// Their Wishbone port.
    Wishbone "wishbone" [],
    /// Pulses at any fraction of the clock's rate.
    Ticker "ticker" [],
    /// The time, in a unit of the spec.
    Timer "timer" [Ticker],
    /// Brings pins into the clock's domain.
    Synchroniser "synchroniser" [],
    /// Finds the edges of a strobe.
    Edges "edges" [Synchroniser],
    /// Makes events of pins and a strobe.
    Strobe "strobe" [Synchroniser, Edges],
    /// Makes events of the changes of pins.
    Changes "changes" [Synchroniser, Edges],
    /// A serial transmitter.
    Uart "uart" [Ticker],
    /// Puts a message into a frame of the wire protocol.
    Framer "framer" [],
    /// Reports a monitor's status, over and over.
    Reporter "reporter" [Ticker, Uart, Framer],
}

impl Module {
    /// The module itself, and all that it instantiates directly or not.
    pub fn with_dependencies(self) -> BTreeSet<Module> {
        self.parts().iter().flat_map(|part| part.with_dependencies()).chain([self]).collect()
    }

    /// Its text under another prefix. The formal properties stay behind, or they would join those of the user's design.
    pub fn text(self, prefix: &str) -> String {
        let source = self.source();
        let logic = source.split_once(PROPERTIES).map_or(source.to_owned(), |(logic, _)| format!("{logic}endmodule\n"));
        logic.replace(PREFIX, prefix)
    }
}
