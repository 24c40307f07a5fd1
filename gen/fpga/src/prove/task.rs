//! One part of a proof: a harness around the shipped file, and how Yosys is to read the two.

/// The file with the monitor's text.
pub const SHIPPED: &str = "monitor.v";

/// Yosys would join the drivers of a net that has two, and so leave out every clock in which they differ.
const ONE_DRIVER: [&str; 2] = ["logger -werror Driver-driver", "logger -werror multiple.conflicting.drivers"];
/// A model checker has one clock for everything, so it would not see a flip-flop on another.
const ONE_CLOCK: [&str; 3] = [
    "select -assert-none t:$dff r:CLK_POLARITY<1 %i",
    "select -assert-none t:$dff t:$memwr* %u %x1:+[CLK] w:* %i w:clk %d",
    "select -assert-none t:$adff t:$aldff t:$dffsr t:$dlatch",
];

/// A design whose output `differs` must stay 0 for some clocks. Its output `differing` has a bit for each check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Task {
    /// What it is about, in a word.
    pub label: &'static str,
    pub top: String,
    /// Its modules, which replace those of the shipped file that have their names.
    pub harness: String,
    /// What each check is about.
    pub checks: Vec<String>,
    pub clocks: u32,
    /// Whether it compares two designs that work out the same values on their way.
    pub is_miter: bool,
}

impl Task {
    /// The Yosys commands that make one module of the shipped file and of the harness, which `read_harness` names with
    /// its options. The shipped file's start values are dropped, since a chip need not have them.
    pub fn script(&self, read_harness: &str) -> Vec<String> {
        let reads = [
            format!("read_verilog -defer {SHIPPED}"),
            format!("read_verilog -defer -overwrite {read_harness}"),
            format!("hierarchy -check -top {}", self.top),
        ];
        let flatten = ["proc", "memory_collect", "memory_map", "setattr -unset init A:top %n", "flatten", "opt_clean"];
        reads
            .into_iter()
            .chain(ONE_DRIVER.into_iter().chain(flatten).chain(["check"]).chain(ONE_CLOCK).map(str::to_owned))
            .collect()
    }
}
