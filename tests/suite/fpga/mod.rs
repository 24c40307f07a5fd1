//! Monitors on FPGAs.

mod boards;
mod designs;
mod formal;
mod synth;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::support::*;

const TWINWATCH: &str = env!("CARGO_BIN_EXE_twinwatch");

/// The properties of the hand-written baselines.
const DIRECT: &str = include_str!("direct.tw");
const HASHED: &str = include_str!("hashed.tw");

/// Where `tests/install-tools` puts the programs from PyPI.
fn python_programs() -> PathBuf {
    let programs = root().join("target/python/bin");
    assert!(programs.is_dir(), "run tests/install-tools");
    programs
}

/// The usual path, with those programs and twinwatch before it.
fn path() -> OsString {
    let (own, usual) = (Path::new(TWINWATCH).parent().unwrap().to_owned(), std::env::var_os("PATH").unwrap());
    std::env::join_paths([python_programs(), own].into_iter().chain(std::env::split_paths(&usual))).unwrap()
}

fn run_on(path: impl AsRef<OsStr>, desk: &Desk, program: impl AsRef<OsStr>, arguments: &str) -> Outcome {
    let mut command = assert_cmd::Command::new(program);
    Outcome::of(command.current_dir(desk.path("")).env("PATH", path).args(arguments.split_whitespace()))
}

/// Runs a program, with arguments that have spaces between them.
fn run(desk: &Desk, program: impl AsRef<OsStr>, arguments: &str) -> Outcome {
    run_on(path(), desk, program, arguments)
}

fn example(name: &str) -> String {
    std::fs::read_to_string(root().join("examples").join(name)).unwrap()
}
