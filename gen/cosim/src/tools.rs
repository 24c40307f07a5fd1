//! The outside tools: which are needed, whether they are there, and running them.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

/// The Rust target of a Cortex-M0.
pub const CORTEX_M0: &str = "thumbv6m-none-eabi";

/// Where generated code can be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The Verilog in Verilator, from random power-up contents.
    Verilator,
    /// The Verilog in Icarus, where an unknown output is a difference.
    Icarus,
    /// The crate on this machine, with its witness and with overflow checks.
    Native,
    /// The crate for a Cortex-M0, on QEMU's micro:bit.
    Qemu,
}

impl Target {
    /// Every target.
    pub const ALL: [Target; 4] = [Target::Verilator, Target::Icarus, Target::Native, Target::Qemu];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Target::Verilator => "verilator",
            Target::Icarus => "icarus",
            Target::Native => "native",
            Target::Qemu => "qemu",
        }
    }

    /// What it needs and this machine lacks, with the command that installs it.
    pub fn missing(self) -> Option<String> {
        const RUST: (&str, &str) = ("cargo", "see https://rustup.rs");
        let programs: &[(&str, &str)] = match self {
            Target::Verilator => &[
                ("verilator", "sudo apt install verilator"),
                ("make", "sudo apt install make"),
                ("c++", "sudo apt install g++"),
            ],
            Target::Icarus => &[("iverilog", "sudo apt install iverilog"), ("vvp", "sudo apt install iverilog")],
            Target::Native => &[RUST],
            Target::Qemu => &[RUST, ("qemu-system-arm", "sudo apt install qemu-system-arm")],
        };
        if let Some((program, cure)) = programs.iter().find(|(program, _)| which::which(program).is_err()) {
            return Some(format!("`{program}` is not installed: {cure}"));
        }
        (self == Target::Qemu && !has_rust_target(CORTEX_M0))
            .then(|| format!("Rust's Cortex-M0 target is not installed: rustup target add {CORTEX_M0}"))
    }
}

fn has_rust_target(target: &str) -> bool {
    let folder = Command::new("rustc").args(["--print", "target-libdir", "--target", target]).output();
    folder.is_ok_and(|output| {
        output.status.success() && Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir()
    })
}

/// Runs a command in `folder`. If it fails, the error has the end of what it printed.
pub fn run(command: &mut Command, folder: &Path) -> Result<()> {
    const LINES_SHOWN: usize = 40;
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot start `{program}`"))?;
    if !output.status.success() {
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let lines: Vec<&str> = printed.lines().collect();
        bail!(
            "`{program}` failed ({}):\n{}",
            output.status,
            lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n")
        );
    }
    Ok(())
}
