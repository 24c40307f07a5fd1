//! The chips that designs are built for.

use serde::{Deserialize, Serialize};

/// Chips that share a tool flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// Lattice iCE40.
    Ice40,
    /// Lattice ECP5.
    Ecp5,
    /// Xilinx 7, for which there is synthesis only.
    Xilinx7,
}

/// A chip in a package.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Chip {
    /// Its name on the command line.
    pub name: &'static str,
    /// Its family.
    pub family: Family,
    /// What nextpnr calls the chip and its package.
    #[serde(skip)]
    pub(crate) nextpnr: [&'static str; 2],
    /// How many pins a design may have, at the least.
    #[serde(skip)]
    pub(crate) pins: usize,
}

impl Chip {
    /// Every chip. The first is the default.
    pub const ALL: [Chip; 8] = [
        Chip { name: "hx8k", family: Family::Ice40, nextpnr: ["--hx8k", "ct256"], pins: 206 },
        Chip { name: "hx1k", family: Family::Ice40, nextpnr: ["--hx1k", "tq144"], pins: 95 },
        Chip { name: "up5k", family: Family::Ice40, nextpnr: ["--up5k", "sg48"], pins: 39 },
        Chip { name: "ecp5-12f", family: Family::Ecp5, nextpnr: ["--12k", "CABGA381"], pins: 197 },
        Chip { name: "ecp5-25f", family: Family::Ecp5, nextpnr: ["--25k", "CABGA381"], pins: 197 },
        Chip { name: "ecp5-45f", family: Family::Ecp5, nextpnr: ["--45k", "CABGA381"], pins: 203 },
        Chip { name: "ecp5-85f", family: Family::Ecp5, nextpnr: ["--85k", "CABGA381"], pins: 205 },
        Chip { name: "xilinx7", family: Family::Xilinx7, nextpnr: ["", ""], pins: 0 },
    ];
}

impl std::str::FromStr for Chip {
    type Err = String;

    fn from_str(name: &str) -> Result<Chip, String> {
        let name = match name {
            "ice40" => "hx8k",
            "ecp5" => "ecp5-85f",
            "xc7" => "xilinx7",
            name => name,
        };
        let known = || format!("the chips are {}", Chip::ALL.map(|chip| chip.name).join(", "));
        Chip::ALL.into_iter().find(|chip| chip.name == name).ok_or_else(known)
    }
}
