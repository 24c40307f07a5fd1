//! The hand-written Verilog that generated monitors embed.
//!
//! Every module's name starts with [`PREFIX`]. A monitor replaces that with its own name, so that two can share a design.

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

            /// Its name after the prefix, and its file.
            pub fn source(self) -> (&'static str, &'static str) {
                match self {
                    $(Module::$variant => ($name, include_str!(concat!("../verilog/tw_", $name, ".v"))),)*
                }
            }

            /// The module itself, and all that it instantiates directly or not.
            pub fn with_dependencies(self) -> &'static [Module] {
                match self {
                    $(Module::$variant => &[$(Module::$needs,)* Module::$variant],)*
                }
            }
        }
    };
}

modules! {
    /// A block RAM.
    Ram "ram" [],
    /// A block RAM that can be read, changed and written back on every clock.
    Memory "memory" [Ram],
    /// The direct table.
    Direct "direct" [Ram, Memory],
    /// The hashed table.
    Hashed "hashed" [Ram, Memory, Direct],
    /// A priority multiplexer.
    First "first" [],
    /// The slot allocator.
    Pool "pool" [],
    /// What [`Module::Memory`] means.
    PlainMemory "plain_memory" [],
    /// What [`Module::Direct`] means.
    PlainDirect "plain_direct" [],
    /// What [`Module::Hashed`] means.
    PlainHashed "plain_hashed" [],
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
    /// A serial transmitter.
    Uart "uart" [Ticker],
    /// Puts a message into a frame of the wire protocol.
    Framer "framer" [],
    /// Reports a monitor's status, over and over.
    Reporter "reporter" [Ticker, Uart, Framer],
}

impl Module {
    /// The module that does the same without a clock's notice, in the most obvious way.
    pub fn plain(self) -> Module {
        match self {
            Module::Memory => Module::PlainMemory,
            Module::Direct => Module::PlainDirect,
            Module::Hashed => Module::PlainHashed,
            other => other,
        }
    }

    /// Its text under another prefix. The formal properties stay behind, or they would join those of the user's design.
    pub fn text(self, prefix: &str) -> String {
        let source = self.source().1;
        let logic = source.split_once(PROPERTIES).map_or(source.to_owned(), |(logic, _)| format!("{logic}endmodule\n"));
        logic.replace(PREFIX, prefix)
    }
}
