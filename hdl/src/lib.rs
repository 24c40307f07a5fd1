//! The hand-written Verilog that generated monitors embed.
//!
//! Every module's name starts with [`PREFIX`]. A monitor replaces that with its own name, so that two can share a design.

/// What the name of every module starts with.
pub const PREFIX: &str = "tw_";

/// One module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Module {
    /// A block RAM.
    Ram,
    /// A block RAM that can be read, changed and written back on every clock.
    Memory,
    /// The direct table.
    Direct,
    /// The hashed table.
    Hashed,
    /// A priority multiplexer.
    First,
    /// The slot allocator.
    Pool,
}

impl Module {
    /// Every module, each after those that it instantiates.
    pub const ALL: [Module; 6] =
        [Module::Ram, Module::Memory, Module::Direct, Module::Hashed, Module::First, Module::Pool];

    /// Its name after the prefix, and its text.
    pub fn source(self) -> (&'static str, &'static str) {
        match self {
            Module::Ram => ("ram", include_str!("../verilog/tw_ram.v")),
            Module::Memory => ("memory", include_str!("../verilog/tw_memory.v")),
            Module::Direct => ("direct", include_str!("../verilog/tw_direct.v")),
            Module::Hashed => ("hashed", include_str!("../verilog/tw_hashed.v")),
            Module::First => ("first", include_str!("../verilog/tw_first.v")),
            Module::Pool => ("pool", include_str!("../verilog/tw_pool.v")),
        }
    }

    /// The module itself, and all that it instantiates directly or not.
    pub fn with_dependencies(self) -> &'static [Module] {
        match self {
            Module::Memory => &[Module::Ram, Module::Memory],
            Module::Direct => &[Module::Ram, Module::Memory, Module::Direct],
            Module::Hashed => &[Module::Ram, Module::Memory, Module::Direct, Module::Hashed],
            Module::Ram => &[Module::Ram],
            Module::First => &[Module::First],
            Module::Pool => &[Module::Pool],
        }
    }
}
