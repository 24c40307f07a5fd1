//! How many random specs are refused, and how long the worst takes; and the same for specs that are large.

use std::collections::BTreeMap;
use std::path::Path;

use crate::measure::{cpu_seconds, duration, row, table, twinwatch};
use crate::support::random::{self, Draw, Family};

const SPECS: u64 = 500;

/// Each is a name, some text with a `*` in it, what goes there for each number `#` and the next one `@`, and how many times.
const LARGE: [(&str, &str, &str, u32); 8] = [
    ("64 hard quantifiers", "input a, b: u9; *", "property t#: always exists x in u9: (x * a) as u9 == b + #;", 64),
    (
        "64 pools of runs",
        "input k, v: u8; runs r = every 8; *",
        "property t#: forall a, b in r: a.k == b.k -> (a.v == b.v until eventually[1..=5] a.v < b.v + #);",
        64,
    ),
    (
        "1,900 deadlines",
        "input k: u32; input p: bool; property t: * always p;",
        "(always (k == # -> eventually[0..=9] p)) &&",
        1900,
    ),
    (
        "all pairs of 64 lanes, with a deadline",
        "lanes c[64] { p: bool, x: u8 } property t: forall a, b in c: always (a.p -> eventually[0..=5] b.x == a.x);",
        "",
        0,
    ),
    (
        "all pairs of 256 lanes",
        "lanes c[256] { p: bool, x: u8 } property t: always forall a, b in c: a.p && b.p -> a.x == b.x;",
        "",
        0,
    ),
    (
        "an automaton of 2,000 states",
        "input k: u16; automaton t { state s initial { on true goto s; on k == 0 goto s0; } * state s2000 { on true goto violated; } }",
        "state s# { on k == # goto s@; }",
        2000,
    ),
    (
        "a chain of 20,000 registers",
        "input r0: u32; * property t: always r20000 != 5;",
        "reg r@: u32 next (r# * 3) as u32;",
        20_000,
    ),
    ("200 signals under `prev[1000]`", "input x: u32; property t: always (* true);", "prev[1000](x + #) != x &&", 200),
];

fn large(folder: &Path) {
    table("Large specs, in CPU time", &["Spec", "`check`", "Verilog", "Rust"]);
    for (name, frame, part, count) in LARGE {
        let numbered = |number: u32| part.replace('@', &(number + 1).to_string()).replace('#', &number.to_string());
        std::fs::write(folder.join("s.tw"), frame.replacen('*', &String::from_iter((0..count).map(numbered)), 1))
            .unwrap();
        let time = |arguments: &str| {
            let (seconds, output) = cpu_seconds(twinwatch(folder).args(arguments.split(' ')));
            assert!(output.status.success(), "{name}: {}", String::from_utf8_lossy(&output.stderr));
            duration(seconds)
        };
        let commands = ["check s.tw", "gen s.tw --target verilog --out out", "gen s.tw --target rust --out out"];
        row(&Vec::from_iter([name.to_owned()].into_iter().chain(commands.map(time))));
    }
}

pub fn measure(folder: &Path) {
    random(folder);
    large(folder);
}

fn random(folder: &Path) {
    let columns = ["Family", "Specs", "Can decide nothing", "No fixed monitor", "Past a limit", "Slowest", "Its seed"];
    table("Compiling random specs, in CPU time", &columns);
    for family in [Family::Nested, Family::Data, Family::Automata, Family::Runs, Family::Stream, Family::DataPast] {
        let mut refusals: BTreeMap<&str, u64> = BTreeMap::new();
        let mut slowest = (0.0, 0);
        for seed in 0..SPECS {
            std::fs::write(folder.join("s.tw"), random::spec(&mut Draw::new(seed), family, 1)).unwrap();
            let (seconds, output) = cpu_seconds(twinwatch(folder).args(["check", "s.tw"]));
            assert!(matches!(output.status.code(), Some(0 | 2)), "{family:?} {seed}: {output:?}");
            if seconds > slowest.0 {
                slowest = (seconds, seed);
            }
            let said = String::from_utf8_lossy(&output.stderr);
            let kinds = [("cannot fail", columns[2]), ("no finite observation", columns[2]), ("no fixed", columns[3])];
            let kind = kinds.iter().find(|(words, _)| said.contains(words)).map_or(columns[4], |&(_, kind)| kind);
            *refusals.entry(kind).or_default() += u64::from(!output.status.success());
        }
        let counts = columns[2..5].iter().map(|kind| refusals.get(kind).unwrap_or(&0).to_string());
        let cells = [format!("{family:?}"), SPECS.to_string()].into_iter().chain(counts);
        row(&Vec::from_iter(cells.chain([duration(slowest.0), slowest.1.to_string()])));
    }
}
