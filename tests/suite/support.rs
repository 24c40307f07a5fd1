//! What the tests share: the command, scratch files, and monitors in memory.

use std::path::{Path, PathBuf};

use num_bigint::BigInt;
use serde_json::Value;
use twinwatch_lang::Spec;
use twinwatch_plan::{Options, Plan};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A folder of the material beside the checkout, if that is there at all.
pub fn shared(folder: &str) -> Option<PathBuf> {
    let shared = root().join("../shared");
    if !shared.is_dir() {
        eprintln!("skipped: there is no ../shared");
    }
    shared.is_dir().then(|| shared.join(folder))
}

/// The entries of a folder, in order. There must be some.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty(), "{} is empty", folder.display());
    paths
}

/// The seeds of a property test. `TWINWATCH_SWEEP=N` runs N times as many, and `TWINWATCH_SEED=N` only that one.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    setting("TWINWATCH_SEED").map_or(0..count * setting("TWINWATCH_SWEEP").unwrap_or(1), |seed| seed..seed + 1)
}

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut assert_cmd::Command) -> Outcome {
        let output = command
            .output()
            .unwrap_or_else(|error| panic!("{command:?} does not start, so run tests/install-tools: {error}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON:\n{}\n{}", self.stdout, self.stderr))
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Outcome {
        assert_eq!(self.status, status, "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Outcome {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no `{text}` in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }
}

pub fn command() -> assert_cmd::Command {
    assert_cmd::Command::new(env!("CARGO_BIN_EXE_twinwatch"))
}

/// A scratch folder, in which commands run.
pub struct Desk(tempfile::TempDir);

impl Desk {
    pub fn new() -> Desk {
        Desk(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn put(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Desk {
        self.put(name, contents);
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs twinwatch with arguments that have spaces between them.
    pub fn run(&self, arguments: &str) -> Outcome {
        self.run_with(&arguments.split_whitespace().collect::<Vec<_>>())
    }

    pub fn run_with(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(command().current_dir(self.0.path()).args(arguments))
    }

    /// Runs another program.
    pub fn tool(&self, program: &str, arguments: &[&str]) -> Outcome {
        Outcome::of(
            assert_cmd::Command::new(program)
                .current_dir(self.0.path())
                .env("CARGO_TARGET_DIR", self.path("target"))
                .args(arguments),
        )
    }
}

/// What `run` says of each property of a spec on a table.
pub fn findings(spec: &str, table: &str, options: &str) -> Vec<Value> {
    let report =
        Desk::new().with("s.tw", spec).with("t.csv", table).run(&format!("run s.tw t.csv --json {options}")).json();
    report["properties"].as_array().unwrap().clone()
}

pub fn compile(source: &str) -> Spec {
    twinwatch_lang::compile(source).unwrap_or_else(|errors| panic!("{}\n{source}", errors[0].render("spec", source)))
}

pub fn plan(source: &str, options: impl Into<Options>) -> Plan {
    twinwatch_plan::plan(&compile(source), options)
        .unwrap_or_else(|errors| panic!("{}\n{source}", errors[0].render("spec", source)))
}

/// A value for each input at each event.
pub type Trace = Vec<Vec<BigInt>>;
