//! The commands for development boards.

use anyhow::Result;

use crate::Output;

#[derive(clap::Subcommand)]
pub enum Command {}

pub fn execute(command: &Command) -> Result<Output> {
    match *command {}
}
