//! The time that `prove` takes for every example, module of the library and baseline.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::measure::{output, row, table};

/// Every spec in these folders of the repository, or in their own folders.
pub fn specs(folders: &[&str]) -> Vec<PathBuf> {
    fn below(path: PathBuf) -> Vec<PathBuf> {
        match std::fs::read_dir(&path) {
            Ok(entries) => entries.flat_map(|entry| below(entry.unwrap().path())).collect(),
            Err(_) => path.extension().is_some_and(|it| it == "tw").then_some(path).into_iter().collect(),
        }
    }
    let mut specs: Vec<PathBuf> = folders.iter().flat_map(|folder| below(root().join(folder))).collect();
    specs.sort();
    specs
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// What `prove` says, and its seconds of CPU time with those of the tools.
pub fn prove(folder: &Path, spec: &Path, options: &[&str]) -> (Result<Value, String>, f64) {
    let mut command = Command::new("time");
    command.args([
        "--quiet",
        "--format=%U %S",
        "--output=time.txt",
        env!("CARGO_BIN_EXE_twinwatch"),
        "prove",
        "--json",
    ]);
    let output = output(command.arg(spec).args(options).current_dir(folder));
    let times = std::fs::read_to_string(folder.join("time.txt")).unwrap();
    let report = serde_json::from_slice(&output.stdout).ok().filter(|_| output.status.code() != Some(2));
    let seconds = times.split_whitespace().map(|seconds| seconds.parse::<f64>().unwrap()).sum();
    (report.ok_or_else(|| String::from_utf8_lossy(&output.stderr).into_owned()), seconds)
}

pub fn is_proved(report: &Value) -> bool {
    ["flags", "witness"].iter().all(|outputs| report[outputs]["result"] == "proved")
}

pub fn measure(folder: &Path) {
    let modules =
        |folder: &str| specs(&[folder]).iter().map(|path| path.file_name().unwrap().to_owned()).collect::<Vec<_>>();
    assert_eq!(modules("std"), modules("tests/bench/library"), "each module of the library needs a spec that uses it");

    table("Proofs, of flags and witness", &["Spec", "Result", "CPU seconds"]);
    for spec in specs(&["examples", "tests/baselines", "tests/bench/library", "tests/tools/fpga/stores"]) {
        let has_lanes = std::fs::read_to_string(&spec).unwrap().contains("\nlanes ");
        for options in [&[][..], &["--distributed"]].into_iter().take(1 + usize::from(has_lanes)) {
            let (report, seconds) = prove(folder, &spec, &[options, &["--proof-seconds", "600"]].concat());
            let result = match report {
                Ok(report) if is_proved(&report) => "proved".to_owned(),
                Ok(report) => format!("flags {}, witness {}", report["flags"], report["witness"]),
                Err(error) => error.lines().next().unwrap_or_default().to_owned(),
            };
            let name = [&[spec.strip_prefix(root()).unwrap().to_str().unwrap()], options].concat().join(" ");
            row(&[format!("`{name}`"), result, format!("{seconds:.1}")]);
        }
    }
}
