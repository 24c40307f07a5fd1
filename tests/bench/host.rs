//! Long captures on the host, beside other tools.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Output};
use std::time::Instant;

use fastrand::Rng;

use crate::measure::{duration, row, table, timed, twinwatch};

const EVENTS: usize = 5_000_000;
const VCD_BYTES: u64 = 1 << 30;

/// Equal keys have equal values.
pub const RTLOLA: &str = "input key: UInt8
input value: UInt8
output first(k: UInt8): UInt8 spawn with key eval when key == k with first(k).offset(by: -1).defaults(to: value)
trigger first(key).hold(or: value) != value \"differs\"
";
const MAWK: &str = "NR > 1 { if (!($1 in v)) v[$1] = $2; else if (v[$1] != $2) { print NR - 2; exit 1 } }";

const ONCE: &str = "input a, b: bool; property recent: always (a -> once[0..=3] b);";
const C2PO: &str = "INPUT\n    a, b: bool;\n\nPTSPEC\n    a -> O[0,3] b;\n";

pub struct Peers<'a> {
    pub rtlola: Option<&'a Path>,
    pub r2u2: Option<&'a Path>,
}

fn write(path: &Path, lines: impl Iterator<Item = String>) {
    let mut file = BufWriter::new(File::create(path).unwrap());
    lines.for_each(|line| writeln!(file, "{line}").unwrap());
}

/// The seconds that twinwatch takes to find that the last of `events` is a violation.
fn own(folder: &Path, spec: &str, capture: &str, events: usize) -> f64 {
    std::fs::write(folder.join("spec.tw"), spec).unwrap();
    let (seconds, output) = timed(twinwatch(folder).args(["run", "spec.tw", capture, "--json"]));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(report["properties"][0]["event"], events - 1);
    seconds
}

fn beside(work: &str, own: f64, peer: &str, theirs: f64) {
    row(&[work.to_owned(), duration(own), peer.to_owned(), duration(theirs), format!("{:.1}", theirs / own)]);
}

fn lines(output: &Output) -> Vec<&str> {
    str::from_utf8(&output.stdout).unwrap().lines().collect()
}

fn keyed(folder: &Path, rtlola: Option<&Path>) {
    let mut random = Rng::with_seed(1);
    let rows = (0..EVENTS)
        .map(|event| (random.u32(..256), u32::from(event == EVENTS - 1)))
        .map(|(key, flip)| format!("{key},{}", (key * 7 % 256) ^ flip));
    let rows: Vec<String> = rows.collect();
    write(&folder.join("keys.csv"), ["key,value".to_owned()].into_iter().chain(rows.iter().cloned()));
    let (theirs, output) = timed(Command::new("mawk").args(["-F,", MAWK, "keys.csv"]).current_dir(folder));
    assert_eq!(lines(&output), [(EVENTS - 1).to_string()]);
    beside("equal keys", own(folder, crate::cost::DIRECT, "keys.csv", EVENTS), "mawk", theirs);
    let (as_text, output) = timed(twinwatch(folder).args(["run", "spec.tw", "keys.csv"]));
    assert!(lines(&output)[0].ends_with(&format!("violated at event {}", EVENTS - 1)), "{output:?}");
    beside("the same, with the runs printed side by side", as_text, "mawk", theirs);

    let Some(rtlola) = rtlola else { return };
    write(
        &folder.join("timed.csv"),
        ["key,value,time".to_owned()]
            .into_iter()
            .chain(rows.iter().zip(0..).map(|(row, time)| format!("{row},{time}"))),
    );
    std::fs::write(folder.join("direct.lola"), RTLOLA).unwrap();
    let options = "monitor direct.lola --offline relative-nanos --csv-in timed.csv --verbosity violations";
    let (theirs, output) = timed(Command::new(rtlola).args(options.split(' ')).current_dir(folder));
    assert!(
        matches!(lines(&output)[..], [only] if only.contains(&(EVENTS - 1).to_string()) && only.contains("differs")),
        "{output:?}"
    );
    beside(
        "equal keys, with a column of times",
        own(folder, crate::cost::DIRECT, "timed.csv", EVENTS),
        "rtlola-cli",
        theirs,
    );
}

fn past(folder: &Path, r2u2: &Path) {
    let (mut random, mut since) = (Rng::with_seed(1), 0);
    let event = |event: usize| {
        let b = event == 0 || event < EVENTS - 4 && random.u8(..4) == 0;
        since = if b { 0 } else { since + 1 };
        format!("{},{}", u8::from(event == EVENTS - 1 || since <= 3 && random.bool()), u8::from(b))
    };
    write(&folder.join("past.csv"), ["# a,b".to_owned()].into_iter().chain((0..EVENTS).map(event)));
    std::fs::write(folder.join("past.c2po"), C2PO).unwrap();
    let (theirs, output) = timed(Command::new(r2u2).args(["run", "past.c2po", "past.csv"]).current_dir(folder));
    assert_eq!(
        lines(&output).into_iter().filter(|line| line.ends_with(",F")).collect::<Vec<_>>(),
        [format!("0:{},F", EVENTS - 1)]
    );
    beside("`always (a -> once[0..=3] b)`", own(folder, ONCE, "past.csv", EVENTS), "r2u2_cli", theirs);
}

/// A dump of a design with 200 signals, of which a tenth change at each clock. Returns the number of events.
fn write_dump(path: &Path) -> usize {
    let code = |signal: usize| String::from_iter([signal % 94, signal / 94].map(|digit| (33 + digit as u8) as char));
    let width = |signal: usize| [1, 8, 8].get(signal).copied().unwrap_or([1, 1, 8, 32][signal % 4]);
    let name =
        |signal: usize| ["clk", "key", "value"].get(signal).map_or(format!("net{signal}"), |name| (*name).to_owned());
    let variables: String = (0..200)
        .map(|signal| format!("$var wire {} {} {} $end\n", width(signal), code(signal), name(signal)))
        .collect();
    let (mut file, mut random, mut bytes) = (BufWriter::new(File::create(path).unwrap()), Rng::with_seed(1), 0);
    write!(file, "$timescale 1ns $end\n$scope module top $end\n{variables}$upscope $end\n$enddefinitions $end\n")
        .unwrap();
    for event in 0.. {
        let (key, is_last, mut text) =
            (random.u64(..256), bytes >= VCD_BYTES, format!("#{}\n0{}\n", 10 * event, code(0)));
        let others = (0..20).map(|_| (random.usize(3..200), random.u64(..)));
        for (signal, value) in [(1, key), (2, (key * 7) ^ u64::from(is_last))].into_iter().chain(others) {
            let value = value % (1 << width(signal));
            text += &if width(signal) == 1 {
                format!("{value}{}\n", code(signal))
            } else {
                format!("b{value:b} {}\n", code(signal))
            };
        }
        text += &format!("#{}\n1{}\n", 10 * event + 5, code(0));
        bytes += text.len() as u64;
        file.write_all(text.as_bytes()).unwrap();
        if is_last {
            return event + 1;
        }
    }
    unreachable!()
}

fn waveform(folder: &Path) {
    let (events, mut loads) = (write_dump(&folder.join("long.vcd")), Vec::new());
    for _ in 0..3 {
        let (start, mut wave) = (Instant::now(), wellen::simple::read(folder.join("long.vcd")).unwrap());
        let signals: Vec<_> =
            wave.hierarchy().all_vars().take(3).map(|variable| wave.hierarchy()[variable].signal_ref()).collect();
        wave.load_signals_multi_threaded(&signals);
        loads.push(start.elapsed().as_secs_f64());
        assert_eq!(wave.time_table().len(), 2 * events);
    }
    let own = own(folder, crate::cost::DIRECT, "long.vcd", events);
    beside("equal keys, in a VCD of 1 GiB", own, "wellen, only loading", loads.into_iter().fold(f64::MAX, f64::min));
}

pub fn measure(folder: &Path, peers: Peers) {
    table("Beside other tools", &["Work", "twinwatch", "Peer", "Its time", "Ratio"]);
    keyed(folder, peers.rtlola);
    peers.r2u2.into_iter().for_each(|r2u2| past(folder, r2u2));
    waveform(folder);
}
