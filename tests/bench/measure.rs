//! Timing programs, and printing tables.

use std::path::Path;
use std::process::{Command, Output};
use std::time::Instant;

/// A program is run this many times, or for this many seconds if that is less.
const REPEATS: usize = 5;
const SECONDS: f64 = 6.0;

pub fn twinwatch(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_twinwatch"));
    command.current_dir(folder);
    command
}

pub fn output(command: &mut Command) -> Output {
    command.output().unwrap_or_else(|error| panic!("{:?} does not start: {error}", command.get_program()))
}

/// What a program that must succeed prints.
pub fn printed(command: &mut Command) -> String {
    let output = output(command);
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn least(mut run: impl FnMut() -> (f64, Output)) -> (f64, Output) {
    let (begun, mut runs) = (Instant::now(), Vec::new());
    while runs.is_empty() || runs.len() < REPEATS && begun.elapsed().as_secs_f64() < SECONDS {
        runs.push(run());
    }
    runs.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

/// The least time of several runs, in seconds, and what the program gave.
pub fn timed(command: &mut Command) -> (f64, Output) {
    least(|| {
        let start = Instant::now();
        let output = output(command);
        (start.elapsed().as_secs_f64(), output)
    })
}

/// The CPU time of one run, over all its threads. Bash tells it, in a last line of the standard error.
pub fn cpu_seconds(command: &Command) -> (f64, Output) {
    let mut shell = Command::new("bash");
    shell.args(["-c", r#"TIMEFORMAT=$'\n%3U %3S'; time "$@""#, "bash"]).env("LC_NUMERIC", "C");
    shell.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    let output = output(shell.arg(command.get_program()).args(command.get_args()));
    let said = String::from_utf8_lossy(&output.stderr);
    (said.lines().last().unwrap().split(' ').map(|time| time.parse::<f64>().unwrap()).sum(), output)
}

/// The least CPU time of several runs.
pub fn on_cpu(command: &Command) -> (f64, Output) {
    least(|| cpu_seconds(command))
}

/// The CPU time of this thread so far, as Linux tells it.
pub fn thread_seconds() -> f64 {
    let statistics = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    statistics.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9
}

pub fn duration(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1000.0) } else { format!("{seconds:.2} s") }
}

pub fn table(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}

/// The name and the text of each spec in `examples`.
pub fn examples() -> Vec<(String, String)> {
    let paths = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let specs = paths.filter(|path| path.extension().is_some_and(|extension| extension == "tw"));
    let mut examples: Vec<_> = specs
        .map(|path| (path.file_stem().unwrap().display().to_string(), std::fs::read_to_string(&path).unwrap()))
        .collect();
    examples.sort();
    examples
}
