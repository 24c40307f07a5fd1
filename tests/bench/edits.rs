//! Seeded edits to monitors with each kind of store. `prove` must pass none that changes what the monitor does.
//!
//! Icarus is the second opinion on that: it plays random events to the monitor and to its edited copy.

use std::ops::Range;
use std::path::Path;
use std::process::Command;

use fancy_regex::Regex;

use crate::measure::{output, printed, row, table, twinwatch};
use crate::proofs::{is_proved, prove, specs};

/// For each monitor: so many to its generated modules, and as many to its hand-written ones.
const EDITS: u64 = 15;

/// What an edit replaces, and with what.
const SLIPS: &[(&str, &str)] = &[
    (" && ", " || "),
    (r" \|\| ", " && "),
    (" == ", " != "),
    (" != ", " == "),
    (" & ", " | "),
    (r" \| ", " & "),
    (r" \^ ", " | "),
    (r" \+ ", " - "),
    (" - ", " + "),
    (" < ", " > "),
    (r"[!~](?=[\w(])", ""),
    (r"!?\b\w+ && ", ""),
    ("1'b0", "1'b1"),
    ("1'b1", "1'b0"),
    (r"(?<='d)[1-9]\d*", "0"),
    (r"(?<='d)0\b", "1"),
    (r"(?<= <= )[^;]+(?=;)", "0"),
    (r"(?<= = )[^;]+(?=;)", "0"),
    (r"(?<=if \()[^()]+(?=\))", "1'b1"),
    (r"(?<=_s)2\b", "1"),
    (r"(?<=_s)3\b", "2"),
];

/// Lines that shape a module, and those that only keep a linter quiet.
const NO_LOGIC: &str =
    r"^\s*(//|/\*|`|(local)?param|input|output|module|for |function)|begin : |unused|#\(|\.[A-Z_]+\(";

struct Edit {
    place: Range<usize>,
    text: &'static str,
}

/// Every edit that can be made to a file: first to its generated modules, and then to its hand-written ones.
fn edits(verilog: &str) -> [Vec<Edit>; 2] {
    let no_logic = Regex::new(NO_LOGIC).unwrap();
    let slips: Vec<(Regex, &str)> = SLIPS.iter().map(|&(from, to)| (Regex::new(from).unwrap(), to)).collect();
    let (mut edits, mut start, mut is_by_hand) = ([Vec::new(), Vec::new()], 0, false);
    for line in verilog.split_inclusive('\n') {
        if line.starts_with("module ") {
            is_by_hand = line.contains(&format!("_{}", twinwatch_hdl::PREFIX));
        }
        let code = line.split("//").next().unwrap();
        for (from, text) in slips.iter().filter(|_| !no_logic.is_match(line).unwrap()) {
            let is_outside_brackets = |at: usize| code[..at].matches('[').count() == code[..at].matches(']').count();
            let found = from.find_iter(code).map(Result::unwrap);
            let found = found.filter(|it| is_outside_brackets(it.start()) && it.as_str() != *text);
            edits[usize::from(is_by_hand)]
                .extend(found.map(|it| Edit { place: start + it.start()..start + it.end(), text }));
        }
        start += line.len();
    }
    edits
}

/// A test bench that says whether a bit which the monitor `s` knows is otherwise in its copy `edited_s`.
fn bench(verilog: &str) -> String {
    let port = Regex::new(r"(?m)^  (input|output) +wire +(?:signed )?(\[\d+:0\])? *(\w+)").unwrap();
    let header = verilog.split("\n);").next().unwrap();
    let (mut declared, mut drawn, mut compared, mut connected) =
        (String::new(), String::new(), String::new(), [vec![], vec![]]);
    for (index, found) in port.captures_iter(header).map(Result::unwrap).enumerate() {
        let (range, name) = (found.get(2).map_or("", |it| it.as_str()), &found[3]);
        connected[0].push(format!(".{name}({name})"));
        if &found[1] == "output" {
            declared += &format!("  wire {range} {name}, edited_{name};\n");
            compared += &format!("      if (({name} ^ {name}) !== ({name} ^ edited_{name})) differs = 1;\n");
            connected[1].push(format!(".{name}(edited_{name})"));
            continue;
        }
        declared += &format!("  reg {range} {name};\n");
        connected[1].push(format!(".{name}({name})"));
        if !["clk", "rst"].contains(&name) {
            let value = if range.is_empty() {
                format!("($random & 7) <= biases[{index}*3 +: 3]")
            } else {
                "drawn(0)".to_owned()
            };
            drawn += &format!("      {name} = {value};\n");
        }
    }
    let [monitor, edited] = connected.map(|ports| ports.join(", "));
    let parts =
        [("DECLARED", declared), ("DRAWN", drawn), ("COMPARED", compared), ("MONITOR", monitor), ("EDITED", edited)];
    parts.iter().fold(include_str!("edits.v").to_owned(), |text, (mark, part)| text.replace(mark, part))
}

/// Compiles the test bench for an edited file. Returns the program without its addresses, unless the file is no Verilog.
fn compile(folder: &Path, edited: &str) -> Option<String> {
    let top = Regex::new(r"(?m)^(module | +)s(?=(_\w+)? +(#?\(|u_))").unwrap();
    std::fs::write(folder.join("renamed.v"), top.replace_all(edited, "${1}edited_s").as_ref()).unwrap();
    let arguments = ["-o", "bench", "bench.v", "s.v", "renamed.v"];
    output(Command::new("iverilog").args(arguments).current_dir(folder)).status.success().then(|| {
        let program = std::fs::read_to_string(folder.join("bench")).unwrap();
        Regex::new("0x[0-9a-f]+").unwrap().replace_all(&program, "").into_owned()
    })
}

/// Whether the compiled test bench shows a difference. An edit can also make a loop of logic that never settles.
fn differs(folder: &Path) -> bool {
    let simulated = output(Command::new("timeout").args(["60", "vvp", "-n", "bench"]).current_dir(folder));
    !String::from_utf8_lossy(&simulated.stdout).contains("alike")
}

#[derive(Clone, Copy, Default)]
struct Tally {
    edits: u32,
    refuted: u32,
    unanswered: u32,
    proved: u32,
    seen: u32,
    seen_and_refuted: u32,
    seen_and_proved: u32,
    seconds: f64,
}

impl Tally {
    fn count(&mut self, is_seen: bool, is_refuted: bool, is_proved: bool, seconds: f64) {
        self.edits += 1;
        self.refuted += u32::from(is_refuted);
        self.unanswered += u32::from(!is_refuted && !is_proved);
        self.proved += u32::from(is_proved);
        self.seen += u32::from(is_seen);
        self.seen_and_refuted += u32::from(is_seen && is_refuted);
        self.seen_and_proved += u32::from(is_seen && is_proved);
        self.seconds += seconds;
    }

    fn print(&self, name: &str) {
        let counts = [
            self.edits,
            self.refuted,
            self.unanswered,
            self.proved,
            self.seen,
            self.seen_and_refuted,
            self.seen_and_proved,
        ];
        row(&[&[name.to_owned()], &counts.map(|count| count.to_string())[..], &[format!("{:.0}", self.seconds)]]
            .concat());
    }
}

/// Whether `prove` refutes `edited.v` with a waveform, whether it proves it, and its seconds.
fn judge(folder: &Path, options: &[&str]) -> (bool, bool, f64) {
    let run =
        |search: &[&str]| prove(folder, Path::new("s.tw"), &[options, &["--verilog", "edited.v"], search].concat());
    let (mut report, mut seconds) = run(&["--seconds", "0", "--proof-seconds", "600"]);
    // The search from the reset costs most, so it is only for what is still open.
    if report.as_ref().is_ok_and(|report| !is_proved(report) && report["waveform"].is_null()) {
        let (searched, more) = run(&["--seconds", "10", "--flags-only", "--proof-seconds", "0"]);
        (report, seconds) = (searched, seconds + more);
    }
    let waveform = report.as_ref().ok().and_then(|report| report["waveform"].as_str());
    (waveform.is_some_and(|path| folder.join(path).is_file()), report.is_ok_and(|report| is_proved(&report)), seconds)
}

pub fn measure(folder: &Path) {
    let columns = [
        "Monitor",
        "Edits",
        "Refuted",
        "No answer",
        "Proved",
        "Differ in simulation",
        "Of those refuted",
        "Of those proved",
        "CPU seconds",
    ];
    table("Seeded edits", &columns);
    let mut total = Tally::default();
    for spec in specs(&["tests/tools/fpga/stores"]) {
        let name = spec.file_stem().unwrap().to_str().unwrap();
        let options: &[&str] = if name == "lanes" { &["--distributed"] } else { &[] };
        std::fs::copy(&spec, folder.join("s.tw")).unwrap();
        printed(twinwatch(folder).args(["gen", "s.tw", "--target", "verilog", "--out", "."]).args(options));
        let verilog = std::fs::read_to_string(folder.join("s.v")).unwrap();
        std::fs::write(folder.join("bench.v"), bench(&verilog)).unwrap();
        let unedited = compile(folder, &verilog).unwrap();
        assert!(!differs(folder), "{name} differs from itself");

        let mut tally = Tally::default();
        let mut random = fastrand::Rng::with_seed(name.bytes().map(u64::from).sum());
        for mut edits in edits(&verilog) {
            random.shuffle(&mut edits);
            let legal = edits.iter().filter_map(|edit| {
                let edited = format!("{}{}{}", &verilog[..edit.place.start], edit.text, &verilog[edit.place.end..]);
                // An edit to what the parameters leave out is none.
                compile(folder, &edited).filter(|program| *program != unedited).map(|_| (edit, edited, differs(folder)))
            });
            for (edit, edited, is_seen) in legal.take(EDITS as usize) {
                std::fs::write(folder.join("edited.v"), &edited).unwrap();
                let (is_refuted, is_proved, seconds) = judge(folder, options);
                [&mut tally, &mut total]
                    .into_iter()
                    .for_each(|tally| tally.count(is_seen, is_refuted, is_proved, seconds));
                if !is_refuted {
                    let line = verilog[..edit.place.start].matches('\n').count();
                    let [before, after] = [&verilog, &edited].map(|text| text.lines().nth(line).unwrap().trim());
                    eprintln!("{name}: proved {is_proved}, differs in simulation {is_seen}\n  - {before}\n  + {after}");
                }
            }
        }
        tally.print(&format!("`{name}`"));
    }
    total.print("All");
    assert_eq!(total.seen_and_proved, 0, "an edit that changes a monitor was proved");
}
