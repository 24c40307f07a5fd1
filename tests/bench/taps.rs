//! Real captures into the pins of the Pico and the iCEBreaker at their recorded speed, and the Pico's rates.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use twinwatch_lang::{Input, Source, Type};
use twinwatch_trace::{Options, Request};

use crate::measure::{output, printed, row, table, twinwatch};
use crate::pico::{CS, MISO, MOSI, SCK, Script};

const PICO_HZ: f64 = 125e6;
const WORD_TAP: &str = "board = 'pico'\nspi = { sck = 'GP2', cs = 'GP3', mosi = 'GP4', miso = 'GP5' }
    inputs = { sent = 'mosi', received = 'miso', index = 'index' }";
const WORDS: &str = "input sent, received: u8; input index: u16;";
/// A flash chip answers a command alike each time. It does not, since the probe sends other addresses too.
const SAME_ANSWER: &str = "let command = prev(sent when valid && index == 0);
    runs answers = each when valid && index > 0 && index < 8;
    property same: forall a, b in answers: a.command == b.command && a.index == b.index -> a.received == b.received;
    property read_only: never (valid && index == 0 && (sent == 0x02 || sent == 0xc7));";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn capture(name: &str, extension: &str) -> PathBuf {
    root().join(format!("../shared/captures/wires/{name}.{extension}"))
}

fn decoder(name: &str) -> String {
    std::fs::read_to_string(capture(name, "tw")).unwrap()
}

fn nonce_check() -> String {
    let spec = std::fs::read_to_string(root().join("examples/wiring/nonce.tw")).unwrap();
    spec.replace("input scl, sda: bool;", "input scl: bool from \"D1\"; input sda: bool from \"D0\";")
}

/// Each change of a capture's wires: its nanoseconds, and the levels with the first input of its decoder lowest.
fn changes(name: &str) -> Vec<(u64, u32)> {
    let mut spec = twinwatch_lang::compile(&decoder(name)).unwrap();
    spec.inputs.push(Input { source: Source::Time(-9), ..Input::named("", Type { width: 64, signed: false }) });
    let mut changes = Vec::new();
    let loss = twinwatch_trace::read(&capture(name, "sr"), &Request::from(&spec), &Options::default(), |event| {
        let (&time, wires) = event.words().split_last().unwrap();
        changes.push((time, wires.iter().rev().fold(0, |levels, &wire| levels << 1 | wire as u32)));
    });
    assert!(loss.unwrap().is_none());
    changes
}

/// Returns what `build --json` says.
fn build(folder: &Path, spec: &str, wiring: &str) -> Value {
    std::fs::write(folder.join("s.tw"), spec).unwrap();
    std::fs::write(folder.join("w.toml"), wiring).unwrap();
    let built = printed(twinwatch(folder).args("build s.tw --wiring w.toml --out out --json".split(' ')));
    serde_json::from_str(&built).unwrap()
}

fn last_json(command: &mut Command) -> Value {
    let output = output(command);
    let last = serde_json::Deserializer::from_slice(&output.stdout).into_iter().last();
    last.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr))).unwrap()
}

/// Checks that a board's reports end as the host's do on a capture. Returns the events and the verdicts in words.
fn agreed(folder: &Path, reports: &str, trace: &Path) -> [String; 2] {
    let host =
        last_json(twinwatch(folder).args(["run", "s.tw", "--bounded", "--json"]).arg(trace).arg("--allow-unexercised"));
    let board = last_json(twinwatch(folder).args(["watch", "s.tw", "--json", "--port", reports]));
    assert_eq!(board["events"], host["events"], "{board}");
    let findings = board["properties"].as_array().unwrap().iter().zip(host["properties"].as_array().unwrap());
    let verdicts = findings.map(|(board, host)| {
        for key in ["verdict", "event", "witness", "incomplete"] {
            assert_eq!(board[key], host[key], "{key} of {}", host["name"]);
        }
        let at = board["event"].as_u64().map_or(String::new(), |event| format!(" at {event}"));
        format!("{}{at}", board["verdict"].as_str().unwrap())
    });
    [board["events"].to_string(), verdicts.collect::<Vec<_>>().join(", ")]
}

fn pico_on_captures(folder: &Path) {
    table(
        "The Pico in rp2040js, on captures at their recorded speed. Its reports on USB have the events, verdicts and \
         witnesses that `run --bounded` gives.",
        &["Capture", "Tap", "Events", "Verdicts", "Most waiting in the ring"],
    );
    let decoded = "let valid = bus.valid; let index = bus.index; let sent = bus.sent; let received = bus.received;";
    let on_pins = "board = 'pico'\ninputs = { sck = 'GP2', cs_n = 'GP3', mosi = 'GP4', miso = 'GP5' }";
    let cases = [
        ("spi_flash_probe", "changes", format!("{}{decoded}{SAME_ANSWER}", decoder("spi_flash_probe")), on_pins),
        ("i2c_secure_element", "changes", nonce_check(), "board = 'pico'\ninputs = { scl = 'GP2', sda = 'GP3' }"),
        ("spi_flash_probe", "SPI words", format!("{WORDS} let valid = true; {SAME_ANSWER}"), WORD_TAP),
    ];
    for (name, tap, spec, wiring) in cases {
        let mut trace = capture(name, "sr");
        if wiring == WORD_TAP {
            let mut show = twinwatch(folder);
            show.arg("show").args([capture(name, "tw"), trace]);
            let words = printed(show.args(["--when", "bus.valid", "--values", "bus.sent,bus.received,bus.index"]));
            trace = folder.join("words.csv");
            std::fs::write(&trace, words.replace("bus.", "")).unwrap();
        }
        build(folder, &spec, wiring);
        let changes = changes(name);
        let mut script = Script::new(changes[0].1 << SCK);
        for &(time, levels) in &changes[1..] {
            script.nanoseconds = time;
            script.set(&[SCK, CS, MOSI, MISO].map(|pin| (pin, levels << SCK >> pin & 1 == 1)), 0);
        }
        let waiting = script.run(folder, "out/s.uf2")["mostWaiting"].to_string();
        row(&[&[format!("`{name}`"), tap.to_owned()], &agreed(folder, "usb.bin", &trace)[..], &[waiting]].concat());
    }
}

fn pico_rates(folder: &Path) {
    /// Twenty transfers are more than the ring holds, so it cannot hide a rate that is too low.
    const TRANSFER: u32 = 1500;
    const BYTE_NANOSECONDS: u64 = 800;
    table(
        "SPI words at 10 MHz into a hashed table with keys of 32 bits, on the Pico in rp2040js. The last word violates the \
         property. A word's cycles are all those of the main loop while words wait.",
        &["Words", "A second", "Result", "Most waiting", "Cycles of a word", "Stated by `build`, a second"],
    );
    let spec = format!(
        "{WORDS} let key = concat(index, sent, received); let before = if index == 0 then 0 else prev(sent);
        runs words = each; property same with capacity 2048: forall a, b in words: a.key == b.key -> a.before == b.before;"
    );
    let stated = build(folder, &spec, WORD_TAP)["events_per_second"].as_f64().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let bytes: Vec<(u8, u8)> = (0..TRANSFER).map(|_| (random.u8(..), random.u8(..))).collect();
    for (words, rate) in
        [(4096_u32, 1_250_000), (20 * TRANSFER, 300_000), (20 * TRANSFER, stated as u64), (20 * TRANSFER, 1_250_000)]
    {
        let mut script = Script::new(1 << CS);
        let mut trace = "sent,received,index\n".to_owned();
        for done in (0..words).step_by(TRANSFER as usize) {
            let mut transfer = bytes[..TRANSFER.min(words - done) as usize].to_vec();
            if done + TRANSFER >= words {
                transfer.iter_mut().nth_back(1).unwrap().0 ^= 1;
            }
            script.transfer(&transfer, 50, 1_000_000_000 / rate - BYTE_NANOSECONDS);
            trace.extend(
                transfer.iter().enumerate().map(|(index, (sent, received))| format!("{sent},{received},{index}\n")),
            );
        }
        std::fs::write(folder.join("t.csv"), trace).unwrap();
        let figures = script.run(folder, "out/s.uf2");
        let finding =
            last_json(twinwatch(folder).args("watch s.tw --json --port usb.bin".split(' ')))["properties"][0].take();
        let (result, cycles) = if finding["incomplete"] == "lost_events" {
            // It goes on after each loss, so it may still see the last word.
            let found = finding["witness"][1]["values"]["key"].as_u64().map(|key| key >> 16);
            assert!(rate as f64 > stated && found.is_none_or(|index| index == u64::from(TRANSFER) - 1), "{finding}");
            (format!("`lost_events`, {}", finding["verdict"].as_str().unwrap()), String::new())
        } else {
            let cycles = figures["busyCycles"].as_f64().unwrap() / f64::from(words);
            let is_saturated = PICO_HZ / (rate as f64) < cycles;
            let [_, verdict] = agreed(folder, "usb.bin", Path::new("t.csv"));
            (verdict, if is_saturated { format!("{cycles:.0}") } else { String::new() })
        };
        row(&[
            words.to_string(),
            rate.to_string(),
            result,
            figures["mostWaiting"].to_string(),
            cycles,
            stated.to_string(),
        ]);
    }
}

fn icebreaker_on_captures(folder: &Path) {
    table(
        "The iCEBreaker's top level as `build` leaves it, in Verilator from its pins to its serial line, on captures at their \
         recorded speed. Its reports have the events, verdicts and witnesses that `run --bounded` gives.",
        &["Capture", "Events", "Verdicts", "Logic cells", "MHz"],
    );
    let counting = "let before = prev(bus.sent when bus.valid); let has_begun = prev(once bus.valid);
        property counting: always (bus.valid && has_begun -> bus.sent == (before + 1) as u8);
        runs words = each when bus.valid; property fresh: forall a, b in words: a != b -> a.bus.sent != b.bus.sent;";
    let cases = [
        ("spi_mode0", decoder("spi_mode0") + counting, &["sck", "cs_n", "mosi"][..]),
        // Sixteen nonces of 32 bytes are wider than the chip's RAMs, so this compares their first eight.
        ("i2c_secure_element", nonce_check().replace("7, 32)", "7, 8)"), &["scl", "sda"]),
    ];
    for (name, spec, inputs) in cases {
        let pins: String = inputs.iter().zip(1..).map(|(input, pin)| format!("{input} = 'P1A{pin}'\n")).collect();
        let built = build(folder, &spec, &format!("board = 'icebreaker'\nbaud = 1000000\n[inputs]\n{pins}"));
        let changes = changes(name);
        // The bus stands still until the tap has started.
        let pauses = changes.windows(2).map(|pair| (pair[1].0 - pair[0].0, pair[1].1));
        let lines = [(0, changes[0].1), (20_000, changes[0].1)].into_iter().chain(pauses);
        std::fs::write(
            folder.join("levels.hex"),
            lines.map(|(pause, levels)| format!("{pause:x} {levels:x}\n")).collect::<String>(),
        )
        .unwrap();

        let ports: Vec<String> =
            inputs.iter().enumerate().map(|(bit, input)| format!(".in_{input}(levels[{bit}])")).collect();
        let mut verilator = Command::new("verilator");
        verilator
            .args("--binary --timing -O3 -Wno-fatal --top-module bus_bench -DLAST_MILLISECONDS=30 -o bench".split(' '));
        verilator.arg(format!("-DPORTS={}", ports.join(","))).arg(root().join("tests/tools/fpga/bus_bench.v"));
        printed(verilator.args(["out/s.v", "out/s_top.v"]).current_dir(folder));
        printed(Command::new(folder.join("obj_dir/bench")).current_dir(folder));
        let serial = std::fs::read_to_string(folder.join("serial.hex")).unwrap();
        let bytes: Vec<u8> = serial.lines().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect();
        std::fs::write(folder.join("serial.bin"), bytes).unwrap();
        let figures = [built["logic_cells"]["used"].to_string(), built["clock_mhz"].to_string()];
        row(&[&[format!("`{name}`")], &agreed(folder, "serial.bin", &capture(name, "sr"))[..], &figures].concat());
    }
}

pub fn measure_pico(folder: &Path) {
    pico_rates(folder);
    if capture("spi_mode0", "sr").exists() {
        pico_on_captures(folder);
    } else {
        eprintln!("left out: the Pico on captures, which needs ../shared");
    }
}

pub fn measure_icebreaker(folder: &Path) {
    if capture("spi_mode0", "sr").exists() {
        icebreaker_on_captures(folder);
    } else {
        eprintln!("left out: the iCEBreaker on captures, which needs ../shared");
    }
}
