//! How many random specs are refused, and how long the worst takes.

use std::collections::BTreeMap;
use std::path::Path;

use crate::measure::{cpu_seconds, duration, row, table, twinwatch};
use crate::support::random::{self, Draw, Family};

const SPECS: u64 = 500;

pub fn measure(folder: &Path) {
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
