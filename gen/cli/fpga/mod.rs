//! The commands for FPGAs.

use anyhow::Result;

use crate::Output;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn execute(command: &Command) -> Result<Output> {
    match *command {}
}
