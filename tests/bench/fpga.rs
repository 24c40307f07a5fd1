//! Cells, block RAMs and clocks on an iCE40 HX8K: beside the hand-written baselines, and for every example.

use std::path::{Path, PathBuf};

use serde_json::Value;
use twinwatch_fpga::Chip;
use twinwatch_fpga::flow::{Flow, SOURCE};
use twinwatch_fpga::synth::median_layout;

use crate::measure::{output, printed, row, table, twinwatch};

const SEEDS: u32 = 3;

/// Logic cells, block RAMs and MHz of a spec's monitor.
fn generated(folder: &Path, spec: &Path, options: &[&str]) -> [String; 3] {
    let output = output(twinwatch(folder).args(["synth", "--json"]).args(options).arg(spec));
    let report: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{}: {}", spec.display(), String::from_utf8_lossy(&output.stderr)));
    let mhz = report["mhz"].as_f64().map_or("too large".to_owned(), |mhz| format!("{mhz:.0}"));
    [report["logic_cells"].to_string(), report["block_rams"].to_string(), mhz]
}

/// The same of a hand-written module.
fn by_hand(folder: &Path, file: &Path, top: &str) -> [String; 3] {
    std::fs::copy(file, folder.join(SOURCE)).unwrap();
    let flow = Flow { folder, top, chip: Chip::ALL[0] };
    flow.synthesise(&[]).unwrap();
    let median = median_layout(&flow, SEEDS, &|_| {}).unwrap();
    [median.logic_cells.used.to_string(), median.block_rams.used.to_string(), format!("{:.0}", median.mhz.unwrap())]
}

/// Every example and the spec of each baseline, with its path in the repository.
pub fn specs() -> Vec<(String, PathBuf)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut files = vec![root.join("examples"), root.join("tests/baselines")];
    while let Some(folder) = files.iter().position(|path| path.is_dir()).map(|index| files.swap_remove(index)) {
        files.extend(std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    }
    let specs = files.into_iter().filter(|path| path.extension().is_some_and(|it| it == "tw"));
    let mut specs: Vec<_> = specs.map(|path| (path.strip_prefix(root).unwrap().display().to_string(), path)).collect();
    specs.sort();
    specs
}

pub fn measure(folder: &Path) {
    let baselines = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/baselines");
    let title = "Beside hand-written monitors: flags only, median of three seeds";
    table(title, &["Monitor", "Logic cells", "Block RAMs", "MHz"]);
    for (name, top) in [("direct", "direct"), ("hashed", "hashed_fast"), ("scoreboard", "scoreboard"), ("ids", "ids")] {
        row(&[&[format!("{name}, by hand")], &by_hand(folder, &baselines.join(format!("{top}.v")), top)[..]].concat());
        let measured = generated(folder, &baselines.join(format!("{name}.tw")), &["--seeds", &SEEDS.to_string()]);
        row(&[&[format!("{name}, generated")], &measured[..]].concat());
    }

    let columns = ["Spec", "Logic cells", "Block RAMs", "MHz", "With witness: cells", "RAMs", "MHz", "`check`'s RAMs"];
    table("Every spec: the median of three seeds, and with the witness seed 1", &columns);
    for (name, spec) in specs() {
        let check: Value =
            serde_json::from_str(&printed(twinwatch(folder).args(["check", "--json"]).arg(&spec))).unwrap();
        let estimates = format!("{}, {}", check["block_rams"], check["with_witness"]["block_rams"]);
        let measured =
            [generated(folder, &spec, &["--seeds", &SEEDS.to_string()]), generated(folder, &spec, &["--witness"])]
                .concat();
        row(&[vec![format!("`{name}`")], measured, vec![estimates]].concat());
    }

    table("Block RAMs of 18 kbit in other families", &["Monitor", "ECP5", "Xilinx 7"]);
    for name in ["direct", "hashed", "window", "scoreboard", "ids"] {
        let spec = baselines.join(format!("{name}.tw"));
        let [ecp5, xilinx] =
            ["ecp5-25f", "xilinx7"].map(|chip| generated(folder, &spec, &["--chip", chip, "--seeds", "0"])[1].clone());
        row(&[name.to_owned(), ecp5, xilinx]);
    }
}
