//! `show` beside sigrok-cli, on sessions of buses that are never idle.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;

use crate::measure::{duration, on_cpu, printed, row, table, twinwatch};
use crate::support::wires::{self, CanFrame, Levels};

struct Bus {
    name: &'static str,
    /// Samples a second.
    rate: u64,
    /// It calls its wires as sigrok does, by their numbers, and the rate `RATE`.
    spec: &'static str,
    /// sigrok's decoder, and the annotation that it prints for each word.
    decoder: [&'static str; 2],
    /// The samples of its words.
    traffic: fn(&mut Rng, &Bus) -> Levels,
    words: usize,
}

fn held(levels: Levels, samples: usize) -> Levels {
    levels.into_iter().flat_map(|level| vec![level; samples]).collect()
}

fn spi(random: &mut Rng, &Bus { words, .. }: &Bus) -> Levels {
    let mut bits = || Vec::from_iter((0..8 * 50).map(|_| random.bool()));
    held((0..words / 50).flat_map(|_| wires::spi_transfer(0, &bits(), &bits())).collect(), 2)
}

fn i2c(random: &mut Rng, &Bus { words, .. }: &Bus) -> Levels {
    let transfer = |_| {
        let bytes = [0x50].into_iter().chain((0..10).map(|_| random.u8(..)));
        [wires::i2c_start(&Vec::from_iter(bytes.flat_map(|byte| wires::i2c_byte(byte, true)))), wires::i2c_stop()]
            .concat()
    };
    // The clock falls before the data changes.
    let levels: Levels = (0..words / 10).flat_map(transfer).collect();
    held(
        levels
            .windows(2)
            .flat_map(|pair| [vec![pair[1][0], pair[0][1]], pair[1].clone()])
            .chain(wires::i2c_stop())
            .collect(),
        5,
    )
}

fn uart(random: &mut Rng, &Bus { words, rate, .. }: &Bus) -> Levels {
    let frames = (0..words).flat_map(|_| wires::uart_frame(random.u64(..256), 8, 0)).collect();
    wires::sampled(&[wires::idle(2), frames, wires::idle(2)].concat(), rate as f64 / 115_200.0)
}

fn can(random: &mut Rng, &Bus { words, .. }: &Bus) -> Levels {
    let frame = |_| {
        let bytes = (0..8).map(|_| random.u8(..)).collect();
        CanFrame { id: random.u64(..0x700), code: 8, bytes, ..CanFrame::default() }.bits()
    };
    wires::sampled(&[wires::idle(12), (0..words).flat_map(frame).collect()].concat(), 32.0)
}

const fn sampled_uart(name: &'static str, rate: u64, words: usize) -> Bus {
    let spec = r#"use std::uart; sample RATE; input line: bool from "0";
        let bus = uart(line, BAUD = 115_200); let valid = bus.valid; let word = bus.data;"#;
    Bus { name, rate, spec, decoder: ["uart:rx=0:baudrate=115200", "uart=rx-data"], traffic: uart, words }
}

const BUSES: [Bus; 5] = [
    Bus {
        name: "SPI, 4 samples a clock",
        rate: 24_000_000,
        spec: r#"use std::spi; sample on change; input sck: bool from "0"; input cs_n: bool from "1";
            input mosi: bool from "2"; input miso: bool from "3"; let bus = spi(sck, cs_n, mosi, miso);
            let valid = bus.valid; let word = bus.sent;"#,
        decoder: ["spi:clk=0:cs=1:mosi=2:miso=3", "spi=mosi-data"],
        traffic: spi,
        words: 20_000,
    },
    Bus {
        name: "I2C, 20 samples a clock",
        rate: 8_000_000,
        spec: r#"use std::i2c; sample on change; input scl: bool from "0"; input sda: bool from "1";
            let bus = i2c(scl, sda); let valid = bus.valid && bus.index > 0; let word = bus.data;"#,
        decoder: ["i2c:scl=0:sda=1", "i2c=data-write"],
        traffic: i2c,
        words: 10_000,
    },
    sampled_uart("UART, 9 samples a bit", 1_000_000, 10_000),
    sampled_uart("UART, 208 samples a bit", 24_000_000, 2000),
    Bus {
        name: "CAN, 32 samples a bit",
        rate: 4_000_000,
        spec: r#"use std::can; sample RATE; input rx: bool from "0";
            let bus = can(rx, BITRATE = 125_000); let valid = bus.valid; let word = bus.id;"#,
        decoder: ["can:can_rx=0:nominal_bitrate=125000", "can=id"],
        traffic: can,
        words: 1000,
    },
];

fn sigrok(folder: &Path) -> Command {
    let mut command = Command::new("sigrok-cli");
    command.current_dir(folder);
    command
}

/// The number in one of sigrok's annotations: hexadecimal, or `Identifier: 291 (0x123)`.
fn annotated(line: &str) -> u64 {
    let last = line.rsplit(' ').next().unwrap().trim_start_matches("(0x").trim_end_matches(')');
    u64::from_str_radix(last, 16).unwrap_or_else(|_| panic!("{line}"))
}

pub fn measure(folder: &Path) {
    table("Decoding a sigrok session, in CPU time", &["Bus", "Words", "Samples", "`show`", "sigrok-cli", "Ratio"]);
    for bus @ Bus { name, rate, spec, decoder: [decoder, annotation], traffic, words } in &BUSES {
        let byte = |levels: &Vec<bool>| levels.iter().rev().fold(0, |high, &level| high << 1 | u8::from(level));
        let samples: Vec<u8> = traffic(&mut Rng::with_seed(1), bus).iter().map(byte).collect();
        std::fs::write(folder.join("raw"), &samples).unwrap();
        std::fs::write(folder.join("s.tw"), spec.replace("RATE;", &format!("{rate};"))).unwrap();
        printed(sigrok(folder).args([
            "-I",
            &format!("binary:numchannels=4:samplerate={rate}"),
            "-i",
            "raw",
            "-o",
            "t.sr",
        ]));

        let (own, shown) =
            on_cpu(twinwatch(folder).args(["show", "s.tw", "t.sr", "--when", "valid", "--values", "word"]));
        let (theirs, decoded) = on_cpu(sigrok(folder).args(["-i", "t.sr", "-P", decoder, "-A", annotation]));
        let [shown, decoded] = [&shown, &decoded].map(|output| str::from_utf8(&output.stdout).unwrap().lines());
        let shown: Vec<u64> = shown.skip(1).map(|line| line.rsplit(',').next().unwrap().parse().unwrap()).collect();
        assert!(shown.len() == *words && decoded.map(annotated).eq(shown), "{name}: the words differ");
        let sizes = [*words, samples.len()].map(|count| count.to_string());
        row(&[&[name.to_string()][..], &sizes, &[duration(own), duration(theirs), format!("{:.1}", theirs / own)]]
            .concat());
    }
}
