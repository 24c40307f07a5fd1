//! The FPGA boards, and what they have.

use std::collections::BTreeMap;

use serde::Deserialize;
use twinwatch_fpga::{Chip, Family};
use twinwatch_wiring::{self as wiring, Pin, Pinout};

use crate::clock::{Clock, clocks};

/// An LED or a button.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fitting {
    /// Its pin.
    pub pin: String,
    /// Whether it is lit, or pressed, at a low level.
    #[serde(default)]
    pub active_low: bool,
}

/// What is on a board.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// What its maker calls it.
    pub title: String,
    /// How far it has been tried.
    pub tested: String,
    /// The chip behind each of its names.
    chips: BTreeMap<String, String>,
    /// What openFPGALoader calls it.
    pub(crate) loader: String,
    /// The pin of its oscillator.
    pub clock: String,
    /// The oscillator's frequency.
    pub hz: u32,
    /// The fastest clock that is worth trying on its chip.
    most_hz: u32,
    /// Whether the oscillator's pin is the one that an iCE40's PLL takes over.
    #[serde(default)]
    pub(crate) clock_is_on_pll_pad: bool,
    /// The pin that sends to the host.
    pub tx: String,
    /// What resets the monitor.
    pub button: Option<Fitting>,
    /// What shows a violation.
    pub red: Fitting,
    /// What shows that all is well.
    pub green: Fitting,
    /// A pin that something else on the board needs high.
    pub held_high: Option<String>,
    /// Its pins.
    pub pins: Vec<Pin>,
}

/// A board with one chip.
#[derive(Clone, Debug)]
pub struct Board {
    /// Its name in a wiring file.
    pub name: String,
    /// Its chip.
    pub chip: Chip,
    /// All else.
    pub has: Description,
}

impl Board {
    /// Every board.
    pub fn all() -> Vec<Board> {
        let variants = |text: &str| {
            let has: Description = wiring::parse_toml(text).expect("the descriptions are tested");
            let board = |(name, chip): (&String, &String)| Board {
                name: name.clone(),
                chip: chip.parse().expect("the descriptions are tested"),
                has: has.clone(),
            };
            has.chips.iter().map(board).collect::<Vec<_>>()
        };
        twinwatch_boards::FPGA_DESCRIPTIONS.iter().copied().flat_map(variants).collect()
    }

    /// The board with this name.
    pub fn find(name: &str) -> Option<Board> {
        Board::all().into_iter().find(|board| board.name.eq_ignore_ascii_case(name))
    }

    /// Its pins.
    pub fn pinout(&self) -> Pinout<'_> {
        Pinout { board: &self.name, pins: &self.has.pins }
    }

    /// The clocks that a tap on it can have, in order: its oscillator, and those of its PLL.
    pub fn clocks(&self) -> Vec<Clock> {
        clocks(self.chip.family, self.has.hz).into_iter().filter(|clock| clock.hz <= self.has.most_hz).collect()
    }

    pub(crate) fn bitstream_extension(&self) -> &'static str {
        if self.chip.family == Family::Ice40 { "bin" } else { "bit" }
    }

    pub(crate) fn constraints_extension(&self) -> &'static str {
        if self.chip.family == Family::Ice40 { "pcf" } else { "lpf" }
    }
}
