//! Each feature of the language through each interface, so that a slow corner shows.

use std::path::Path;
use std::process::Command;

use twinwatch::Session;

use crate::measure::{on_cpu, printed, row, table, thread_seconds, twinwatch};

const EVENTS: u64 = 1_000_000;
const INPUTS: &str = "input s, d: bool; input k: u8; input v: u32;";

/// Each holds on [`event`], up to a last event that breaks it. Some have a value that `show` can print.
const FEATURES: [(&str, &str, Option<&str>); 11] = [
    ("invariant", "property p: always (d -> v != 0);", Some("v != 0")),
    ("past", "property p: always (d -> once[1..=2] s);", Some("once[1..=2] s")),
    (
        "direct table",
        "runs r = each when d; property p: forall a, b in r: a.k == b.k -> (a.v == 0) == (b.v == 0);",
        None,
    ),
    ("hashed table", "runs r = each when s; property p: forall a, b in r: a != b -> a.v != b.v;", None),
    ("window", "runs r = each when s; property p with window 1000: forall a, b in r: a != b -> a.v != b.v;", None),
    ("tree", "runs r = from s to d; property p: forall a, b in r: a.k == b.k -> always a.d == b.d;", None),
    (
        "durations",
        "runs r = from s to d; property p: forall a, b in r: a.k == b.k -> a.duration <= b.duration + 1;",
        None,
    ),
    (
        "pool of runs",
        "runs r = each when d; property p: forall a, b in r: abs(a.k - b.k) <= 1 -> a.v + 500_000 > 2 * b.v;",
        None,
    ),
    ("frozen value", "property p: always (d -> freeze x = v: next never (d && v == x));", None),
    ("queue", "queue q { push when s { v }; pop when d; } property p: always (d -> q.found && q.v == v);", Some("q.v")),
    ("keyed register", "reg last: u32 by k when d next v; property p: always (d -> v > last);", Some("last")),
];

/// Each steps a generated monitor through the events in a file, and ends with 1 if it has raised a flag.
const RUST_PROGRAM: &str = r#"fn main() {
    let mut monitor = Box::new(s::Monitor::new());
    let mut raised = 0;
    for event in std::fs::read("t.bin").unwrap().as_chunks::<8>().0 {
        let v = u32::from_ne_bytes(*event.last_chunk().unwrap());
        let flags = monitor.step(&s::Event { s: event[0] != 0, d: event[1] != 0, k: event[2], v });
        raised = flags.violated | flags.incomplete;
    }
    std::process::exit(raised as i32);
}"#;
const C_PROGRAM: &str = r#"#include <stdio.h>
#include "s/s.h"
static s_monitor monitor;
static struct { uint8_t s, d, k, padding; uint32_t v; } events[4096];
int main(void) {
    FILE *file = fopen("t.bin", "rb");
    s_init(&monitor);
    for (size_t count; (count = fread(events, sizeof *events, 4096, file)) > 0;)
        for (size_t i = 0; i < count; i++)
            s_step(&monitor, &(s_event){.s = events[i].s, .d = events[i].d, .k = events[i].k, .v = events[i].v});
    return s_read_flags(&monitor).violated | s_read_flags(&monitor).incomplete;
}"#;

/// Operations of three events, each with its own value, and a pause after each.
fn event(number: u64) -> [u64; 4] {
    let operation = number / 4;
    [u64::from(number.is_multiple_of(4)), u64::from(number % 4 == 2), operation % 256, operation + 1]
}

/// The last events repeat a value, shorten an operation and answer with 0.
fn events() -> impl Iterator<Item = [u64; 4]> {
    (0..EVENTS).map(event).chain([[1, 1, 0, EVENTS / 4], [0; 4], [0; 4], [0, 1, 0, 0]])
}

fn through_library(spec: &str) -> f64 {
    let begun = thread_seconds();
    let monitor = twinwatch::compile(spec).unwrap();
    let mut session = Session::new(&monitor);
    let inputs = ["s", "d", "k", "v"].map(|name| session.input(name).unwrap());
    for values in events() {
        inputs.into_iter().zip(values).for_each(|(input, value)| _ = session.set(input, value).unwrap());
        session.step().unwrap();
    }
    assert!(session.finish().unwrap()["p"].event >= Some(EVENTS), "{spec}");
    thread_seconds() - begun
}

/// Builds `s.tw` into a program in each language, and times those.
fn generated(folder: &Path) -> [f64; 2] {
    let tool = |line: &str| {
        let mut words = line.split(' ');
        printed(Command::new(words.next().unwrap()).args(words).current_dir(folder))
    };
    printed(twinwatch(folder).args(["gen", "s.tw", "--target", "rust", "--c-api", "--no-witness", "--out", "s"]));
    tool("rustc -O --edition 2024 --crate-type rlib --crate-name s s/src/lib.rs");
    tool("rustc -O --edition 2024 --extern s=libs.rlib main.rs -o in_rust");
    tool("cc -O2 main.c -Ls -ls -o in_c");
    ["in_rust", "in_c"].map(|program| violating(Command::new(folder.join(program)).current_dir(folder)))
}

fn violating(command: &Command) -> f64 {
    let (seconds, output) = on_cpu(command);
    assert_eq!(output.status.code(), Some(1), "{command:?}: {output:?}");
    seconds
}

fn showing(folder: &Path, value: &str) -> f64 {
    let (seconds, output) = on_cpu(twinwatch(folder).args(["show", "s.tw", "t.csv", "--when", "d", "--values", value]));
    assert_eq!(output.stdout.iter().filter(|&&byte| byte == b'\n').count() as u64, 1 + EVENTS / 4 + 2, "{value}");
    seconds
}

pub fn measure(folder: &Path) {
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.join(name), bytes).unwrap();
    let rows = events().map(|[s, d, k, v]| format!("{s},{d},{k},{v}\n"));
    write("t.csv", rows.fold("s,d,k,v\n".to_owned(), |text, row| text + &row).as_bytes());
    let packed = |[s, d, k, v]: [u64; 4]| [[s, d, k, 0].map(|byte| byte as u8), (v as u32).to_ne_bytes()].concat();
    write("t.bin", &Vec::from_iter(events().flat_map(packed)));
    write("main.rs", RUST_PROGRAM.as_bytes());
    write("main.c", C_PROGRAM.as_bytes());
    let columns = ["Feature", "`--json`", "Text", "`--all`", "Reports", "Pipe", "Library", "`show`", "Rust", "C"];
    table("Features by interface, in nanoseconds of CPU time for an event", &columns);
    for (feature, property, value) in FEATURES {
        let spec = format!("{INPUTS} {property}");
        write("s.tw", spec.as_bytes());
        let run = |options: &str| {
            violating(twinwatch(folder).args(["run", "s.tw", "t.csv"]).args(options.split_whitespace()))
        };
        let pipe = ["-c", r#"cat t.csv | "$0" run s.tw -"#, env!("CARGO_BIN_EXE_twinwatch")];
        let times = [
            run("--json"),
            run(""),
            run("--all --json"),
            run("--report r.html --witness w.vcd --junit j.xml"),
            violating(Command::new("sh").args(pipe).current_dir(folder)),
            (0..5).map(|_| through_library(&spec)).fold(f64::MAX, f64::min),
        ];
        let times = times.map(Some).into_iter().chain([value.map(|value| showing(folder, value))]);
        let cell =
            |seconds: Option<f64>| seconds.map_or(String::new(), |it| format!("{:.0}", it * 1e9 / EVENTS as f64));
        row(&Vec::from_iter(
            [feature.to_owned()].into_iter().chain(times.chain(generated(folder).map(Some)).map(cell)),
        ));
    }
}
