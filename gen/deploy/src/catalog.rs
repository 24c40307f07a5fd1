//! Boards of both kinds.

use std::path::Path;

use anyhow::{Context, Result, bail};
use twinwatch_board::{Board, built_in_boards, find_board};
use twinwatch_fpga_board::Board as FpgaBoard;
use twinwatch_lang::closest;
use twinwatch_wiring::Pinout;

/// A board of either kind.
pub enum AnyBoard {
    /// A microcontroller.
    Microcontroller(Box<Board>),
    /// An FPGA.
    Fpga(Box<FpgaBoard>),
}

impl AnyBoard {
    /// The boards that come with twinwatch.
    pub fn built_in() -> Vec<AnyBoard> {
        let microcontrollers = built_in_boards().into_iter().map(Box::new).map(AnyBoard::Microcontroller);
        microcontrollers.chain(FpgaBoard::all().into_iter().map(Box::new).map(AnyBoard::Fpga)).collect()
    }

    /// The board of this name, or else in the folder that it names from `base`.
    pub fn find(name: &str, base: &Path) -> Result<Option<AnyBoard>> {
        match FpgaBoard::find(name) {
            Some(board) => Ok(Some(AnyBoard::Fpga(Box::new(board)))),
            None => Ok(find_board(name, base)?.map(Box::new).map(AnyBoard::Microcontroller)),
        }
    }

    /// The board that a user names on the command line.
    pub fn named(name: &str) -> Result<AnyBoard> {
        AnyBoard::find(name, Path::new(""))?
            .with_context(|| format!("there is no board `{name}`: {}", instead_of(name)))
    }

    /// Its name and its pins.
    pub fn pinout(&self) -> Pinout<'_> {
        match self {
            AnyBoard::Microcontroller(board) => board.pinout(),
            AnyBoard::Fpga(board) => board.pinout(),
        }
    }

    /// The board, if QEMU can run it.
    pub fn emulated(&self) -> Result<&Board> {
        match self {
            AnyBoard::Microcontroller(board) => twinwatch_board::emulation(board).map(|_| &**board),
            AnyBoard::Fpga(board) => {
                bail!("`{}` is an FPGA board, and only a microcontroller can be emulated", board.name)
            }
        }
    }
}

/// What to try instead of a board that there is not.
pub fn instead_of(name: &str) -> String {
    let boards = AnyBoard::built_in();
    let names = || boards.iter().map(|board| board.pinout().board);
    let near = closest(name, names()).or_else(|| names().find(|own| name.len() > 2 && own.contains(name)));
    let near = near.map_or(String::new(), |near| format!("did you mean `{near}`? "));
    format!("{near}`twinwatch boards` lists them; a board of your own goes by the path of its folder")
}
