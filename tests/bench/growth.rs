//! How the host's time grows with the runs or obligations that a property keeps.

use std::path::Path;

use crate::measure::{duration, on_cpu, row, table, twinwatch};
use crate::support::shapes::{SHAPES, Shape};

fn seconds(folder: &Path, shape: &Shape, count: u64) -> f64 {
    std::fs::write(folder.join("s.tw"), shape.spec(count)).unwrap();
    let rows = shape.events(count).map(|[p, q, k, v, t]| format!("{p},{q},{k},{v},{t}\n"));
    std::fs::write(folder.join("t.csv"), rows.fold("p,q,k,v,t\n".to_owned(), |text, row| text + &row)).unwrap();
    let (seconds, output) = on_cpu(twinwatch(folder).args(["run", "s.tw", "t.csv", "--json"]));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert!(report["properties"][0]["event"].as_u64() >= Some(count), "{}: {report}", shape.name);
    seconds
}

pub fn measure(folder: &Path) {
    table("Ten times the events, in CPU time", &["Property", "20,000 events", "200,000 events", "Ratio"]);
    for shape in &SHAPES {
        let [few, many] = [20_000, 200_000].map(|count| seconds(folder, shape, count));
        row(&[shape.name.to_owned(), duration(few), duration(many), format!("{:.1}", many / few)]);
    }
    wide_binding(folder);
}

/// A waveform of one event, in which each input is in another scope.
fn wide_binding(folder: &Path) {
    let [few, many] = [(50, 2000), (500, 20_000)].map(|(inputs, scopes): (usize, usize)| {
        let scope = |it| format!("$scope module unit{it} $end $var wire 1 s{it} net{it} $end $upscope $end\n");
        let header: String = (0..scopes).map(scope).collect();
        let values: String = (0..scopes).map(|it| format!("0s{it}\n")).collect();
        let dump = format!("$var wire 1 c clk $end\n{header}$enddefinitions $end\n#0\n0c\n{values}#1\n1c\n");
        std::fs::write(folder.join("t.vcd"), dump).unwrap();
        let names = Vec::from_iter((0..scopes).step_by(scopes / inputs).map(|it| format!("net{it}")));
        let spec = format!("input {}: bool; property x: always ({});", names.join(", "), names.join(" || "));
        std::fs::write(folder.join("s.tw"), spec).unwrap();
        let (seconds, output) = on_cpu(twinwatch(folder).args(["run", "s.tw", "t.vcd", "--json"]));
        assert_eq!(output.status.code(), Some(1), "{output:?}");
        seconds
    });
    println!(
        "\nBinding 50 inputs among 2,000 scopes takes {}, and 500 among 20,000 {}.",
        duration(few),
        duration(many)
    );
}
