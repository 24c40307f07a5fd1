//! Yosys, nextpnr and the bitstream packers. Every step works in one folder, on files with fixed names.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use twinwatch_wiring::Pull;

use crate::chip::{Chip, Family};
use twinwatch_tools::{ECPPACK, ICEPACK, NEXTPNR_ECP5, NEXTPNR_ICE40, Tool, YOSYS};

/// The design, which the caller writes.
pub const SOURCE: &str = "design.v";
/// The design in the chip's own cells.
pub const NETLIST: &str = "netlist.v";

/// What is lacking if a placement fails with this share of the logic cells in use.
const CROWDED: &str = "logic cells, too many to place";
const CROWDED_PERCENT: u64 = 85;
/// Above this share the placer may search for ever.
const HOPELESS_PERCENT: u64 = 95;

/// A design on its way to a chip.
pub struct Flow<'a> {
    /// Where [`SOURCE`] is.
    pub folder: &'a Path,
    /// The name of its top module.
    pub top: &'a str,
    /// The chip.
    pub chip: Chip,
}

/// What Yosys made of a design.
#[derive(Clone, Debug, Serialize)]
pub struct Cells {
    /// Lookup tables.
    pub luts: u64,
    /// Flip-flops.
    pub flip_flops: u64,
    /// Block RAMs of the family's smallest size.
    pub block_rams: u64,
    /// The number of cells of each type.
    pub by_type: BTreeMap<String, u64>,
    #[serde(skip)]
    pins: usize,
}

/// How much there is of one resource of the chip.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Share {
    /// What the design takes.
    pub used: u64,
    /// What the chip has.
    pub available: u64,
}

/// What nextpnr made of a design.
#[derive(Clone, Debug, Serialize)]
pub struct Layout {
    /// Logic cells.
    pub logic_cells: Share,
    /// Block RAMs.
    pub block_rams: Share,
    /// The highest clock, unless the design was not routed or has no path from one register to another.
    pub mhz: Option<f64>,
    /// The nets and cells on the path that sets that clock, from its start.
    #[serde(skip)]
    pub critical_path: Vec<String>,
    /// The resources of which the chip has too little.
    pub lacking: BTreeMap<String, Share>,
}

/// How to place and route.
#[derive(Clone, Copy)]
pub struct Goal<'a> {
    /// The clock to aim for.
    pub mhz: f64,
    /// The placer's seed.
    pub seed: u32,
    /// The package's pin for each port, if they are not the placer's choice.
    pub pins: Option<&'a [Pin]>,
}

/// One bit of a port, on a pin.
#[derive(Clone, Debug)]
pub struct Pin {
    /// The bit.
    pub port: String,
    /// The pin's name in the datasheet.
    pub site: String,
    /// Its resistor. An iCE40 has none to ground.
    pub pull: Pull,
}

/// The constraints that put ports on pins: a PCF file for an iCE40, and else an LPF file.
pub fn constraints(family: Family, pins: &[Pin]) -> String {
    let line = |Pin { port, site, pull }: &Pin| match family {
        Family::Ice40 => format!("set_io -pullup {} {port} {site}\n", if *pull == Pull::Up { "yes" } else { "no" }),
        _ => {
            let pull = format!("{pull:?}").to_uppercase();
            format!(
                "LOCATE COMP \"{port}\" SITE \"{site}\";\nIOBUF PORT \"{port}\" PULLMODE={pull} IO_TYPE=LVCMOS33;\n"
            )
        }
    };
    pins.iter().map(line).collect()
}

impl Flow<'_> {
    fn read<T: DeserializeOwned>(&self, file: &str) -> Result<T> {
        let context = || format!("cannot read the tool's {file}");
        serde_json::from_slice(&std::fs::read(self.folder.join(file)).with_context(context)?).with_context(context)
    }

    fn nextpnr(&self) -> Result<Tool<'_>> {
        match self.chip.family {
            Family::Ice40 => Ok(NEXTPNR_ICE40),
            Family::Ecp5 => Ok(NEXTPNR_ECP5),
            Family::Xilinx7 => bail!("there is no place and route for Xilinx 7"),
        }
    }

    /// Synthesises the design, as if the outputs in `open` were left unconnected.
    pub fn synthesise(&self, open: &[&str]) -> Result<Cells> {
        #[derive(Deserialize)]
        struct Netlist {
            modules: BTreeMap<String, Module>,
        }
        #[derive(Deserialize)]
        struct Module {
            ports: BTreeMap<String, Port>,
            cells: BTreeMap<String, Cell>,
        }
        #[derive(Deserialize)]
        struct Port {
            bits: Vec<IgnoredAny>,
        }
        #[derive(Deserialize)]
        struct Cell {
            r#type: String,
        }

        let (top, synth) = match self.chip.family {
            Family::Ice40 => (self.top, "synth_ice40"),
            Family::Ecp5 => (self.top, "synth_ecp5"),
            Family::Xilinx7 => (self.top, "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf"),
        };
        let opened: String = open.iter().map(|port| format!("delete -port {top}/w:{port}\n")).collect();
        let script = format!(
            "read_verilog {SOURCE}\nhierarchy -top {top}\n{opened}{synth} -top {top}\n\
             write_json netlist.json\nwrite_verilog -noattr {NETLIST}\n"
        );
        std::fs::write(self.folder.join("synth.ys"), script)?;
        YOSYS.run(self.folder, &["-q", "-l", "yosys.log", "-s", "synth.ys"])?;

        let module = self.read::<Netlist>("netlist.json")?.modules.remove(top).context("Yosys lost the top module")?;
        let mut by_type = BTreeMap::<String, u64>::new();
        let cells = module.cells.into_values().filter(|cell| !cell.r#type.starts_with('$'));
        cells.for_each(|cell| *by_type.entry(cell.r#type).or_default() += 1);
        let count = |starts: &[&str]| -> u64 {
            by_type.iter().filter(|(name, _)| starts.iter().any(|start| name.starts_with(start))).map(|it| it.1).sum()
        };
        Ok(Cells {
            luts: count(&["SB_LUT4", "LUT"]),
            flip_flops: count(&["SB_DFF", "TRELLIS_FF", "FD"]),
            block_rams: count(&["SB_RAM40", "DP16KD", "PDPW16KD", "RAMB18"]) + 2 * count(&["RAMB36"]),
            pins: module.ports.values().map(|port| port.bits.len()).sum(),
            by_type,
        })
    }

    /// Takes away every port but the clock if the package has too few pins. Paths from and to pins are not timed anyway.
    pub fn fit_pins(&self, cells: &Cells) -> Result<()> {
        if cells.pins > self.chip.pins {
            let script =
                format!("read_json netlist.json; delete -port {0}/x:* {0}/w:clk %d; write_json netlist.json", self.top);
            YOSYS.run(self.folder, &["-q", "-p", &script])?;
        }
        Ok(())
    }

    /// Places and routes the synthesised design, if the chip has room for it.
    pub fn lay_out(&self, goal: Goal) -> Result<Layout> {
        let packed = self.run_nextpnr(goal, &["--pack-only"])?;
        let result = if self.chip.family == Family::Ice40 { "--asc" } else { "--textcfg" };
        if !packed.lacking.is_empty() {
            return Ok(packed);
        }
        // Cells share their clocks and enables in blocks, so the placer can run out of room before they are all used.
        let Share { used, available } = packed.logic_cells;
        let crowded = Layout { lacking: [(CROWDED.to_owned(), packed.logic_cells)].into(), ..packed };
        if 100 * used > HOPELESS_PERCENT * available {
            return Ok(crowded);
        }
        self.run_nextpnr(goal, &[result, "routed.txt"])
            .or_else(|error| if 100 * used > CROWDED_PERCENT * available { Ok(crowded) } else { Err(error) })
    }

    fn run_nextpnr(&self, goal: Goal, more: &[&str]) -> Result<Layout> {
        #[derive(Deserialize)]
        struct Report {
            #[serde(default)]
            fmax: BTreeMap<String, Clock>,
            utilization: BTreeMap<String, Share>,
            #[serde(default)]
            critical_paths: Vec<TimedPath>,
        }
        #[derive(Deserialize)]
        struct TimedPath {
            from: String,
            to: String,
            path: Vec<Segment>,
        }
        #[derive(Deserialize)]
        struct Segment {
            net: Option<String>,
            to: End,
        }
        #[derive(Deserialize)]
        struct End {
            cell: String,
        }
        #[derive(Deserialize)]
        struct Clock {
            achieved: f64,
        }

        let ([chip, package], mhz, seed) = (self.chip.nextpnr, goal.mhz.to_string(), goal.seed.to_string());
        let mut arguments = vec![chip, "--package", package, "--freq", &mhz, "--seed", &seed, "--timing-allow-fail"];
        arguments.extend(["--json", "netlist.json", "--report", "report.json", "-q", "-l", "nextpnr.log"]);
        if let Some(pins) = goal.pins {
            std::fs::write(self.folder.join("pins.txt"), constraints(self.chip.family, pins))?;
            arguments.extend([if self.chip.family == Family::Ice40 { "--pcf" } else { "--lpf" }, "pins.txt"]);
        }
        self.nextpnr()?.run(self.folder, &[&arguments, more].concat())?;

        let Report { fmax, utilization, critical_paths } = self.read("report.json")?;
        let clocked = critical_paths.into_iter().find(|path| path.from == path.to);
        let segments = clocked.into_iter().flat_map(|path| path.path);
        let share = |names: &[&str]| names.iter().find_map(|&name| utilization.get(name)).copied().unwrap_or_default();
        Ok(Layout {
            logic_cells: share(&["ICESTORM_LC", "TRELLIS_COMB"]),
            block_rams: share(&["ICESTORM_RAM", "DP16KD"]),
            mhz: fmax.values().map(|clock| clock.achieved).min_by(f64::total_cmp),
            critical_path: segments.map(|segment| segment.net.unwrap_or(segment.to.cell)).collect(),
            lacking: utilization
                .iter()
                .filter(|(_, it)| it.used > it.available)
                .map(|(name, it)| (name.clone(), *it))
                .collect(),
        })
    }

    /// The bitstream of the design as it was last laid out.
    pub fn bitstream(&self) -> Result<Vec<u8>> {
        match self.chip.family {
            Family::Ice40 => ICEPACK.run(self.folder, &["routed.txt", "bitstream"])?,
            _ => ECPPACK.run(self.folder, &["--compress", "routed.txt", "bitstream"])?,
        };
        Ok(std::fs::read(self.folder.join("bitstream"))?)
    }
}

impl Layout {
    /// What the chip has too little of, in words.
    pub fn shortage(&self) -> Option<String> {
        let words = |(name, share): (&String, &Share)| {
            let what = match name.as_str() {
                "ICESTORM_LC" | "TRELLIS_COMB" => "logic cells",
                "ICESTORM_RAM" | "DP16KD" => "block RAMs",
                "TRELLIS_FF" => "flip-flops",
                other => other,
            };
            format!("{} {what}, and the chip has {}", share.used, share.available)
        };
        let all: Vec<String> = self.lacking.iter().map(words).collect();
        (!all.is_empty()).then(|| format!("it needs {}", all.join("; ")))
    }
}
