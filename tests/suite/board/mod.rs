//! Monitors on development boards.

mod c_api;
mod emulated;
mod flash;
mod images;
mod protocol;
mod watch;
mod wiring;

use std::path::{Path, PathBuf};

use serde_json::Value;
use twinwatch_board::image::Image;

use crate::support::{Desk, Outcome, command, root};

/// All firmware is built here, so that each HAL is compiled once.
fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("firmware")
}

fn example(name: &str) -> String {
    std::fs::read_to_string(root().join("examples/wiring").join(name)).unwrap()
}

/// Runs twinwatch. Clippy stands in for the compiler of any firmware, and so lints it at no further cost.
fn twinwatch(desk: &Desk, arguments: &str) -> Outcome {
    let mut command = command();
    command.current_dir(desk.path("")).env("CARGO_TARGET_DIR", target_folder());
    Outcome::of(command.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver").args(arguments.split_whitespace()))
}

/// Builds `s.tw` for `w.toml` in `out`. The firmware must give no warning.
fn build(spec: &str, wiring: &str) -> (Desk, Image) {
    let desk = Desk::new().with("s.tw", spec).with("w.toml", wiring);
    let built = twinwatch(&desk, "build s.tw --wiring w.toml --out out --json").exits(0);
    assert!(!built.stderr.contains(") generated "), "{}", built.stderr);
    let image = Image::read(&desk.path("out/s.elf")).unwrap();
    assert_eq!(built.json()["flash"]["used"], image.flash_bytes());
    (desk, image)
}

/// What a board can know of a report.
fn verdicts(report: &Value) -> Value {
    let known = |finding: &Value| {
        ["name", "verdict", "event", "incomplete", "witness", "obligation"].map(|key| finding[key].clone())
    };
    serde_json::json!([
        report["events"],
        report["properties"].as_array().unwrap().iter().map(known).collect::<Vec<_>>()
    ])
}

fn json_lines(outcome: &Outcome) -> Vec<Value> {
    outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// `watch`, with these arguments, ends on what the host says of `t.csv`. Returns the exit status.
#[track_caller]
fn watch_agrees(desk: &Desk, arguments: &str) -> i32 {
    let host = desk.run("run s.tw t.csv --bounded --json");
    let board = twinwatch(desk, &format!("watch s.tw --json {arguments}")).exits(host.status);
    assert_eq!(verdicts(json_lines(&board).last().unwrap()), verdicts(&host.json()));
    host.status
}
