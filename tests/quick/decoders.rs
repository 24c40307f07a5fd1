//! The decoders of the standard library, on what a sender of our own puts on the wires.

use fastrand::Rng;

use crate::support::wires::{
    CanFrame, Levels, Traffic, bits, i2c_byte, i2c_start, i2c_stop, idle, sampled, spi_transfer, table, uart_frame,
};
use crate::support::{Scratch, seeds};

/// Some signals at each event where `when` holds.
pub fn shown(spec: &str, table: &str, when: &str, values: &str) -> Vec<Vec<u64>> {
    let scratch = Scratch::new().with("s.tw", spec).with("t.csv", table);
    let printed = scratch.run_with(&["show", "s.tw", "t.csv", "--when", when, "--values", values]).exits(0).stdout;
    let last_cells = |row: &str| {
        let cells: Vec<&str> = row.split(',').collect();
        cells[cells.len() - values.split(',').count()..].iter().map(|cell| cell.parse().unwrap()).collect()
    };
    printed.lines().skip(1).map(last_cells).collect()
}

#[test]
fn random_traffic_is_read_as_it_was_sent() {
    for seed in seeds(10) {
        for sender in [Traffic::uart, Traffic::spi, Traffic::i2c, Traffic::can] {
            let traffic = sender(&mut Rng::with_seed(seed));
            let members: Vec<String> = traffic.members.iter().map(|member| format!("bus.{member}")).collect();
            let values = format!("bus.error,{}", members.join(","));
            let read = shown(&traffic.spec, &table(traffic.wires, &traffic.levels), "bus.valid || bus.error", &values);
            let sent: Vec<_> = traffic.words.iter().map(|word| [&[0], &word[..]].concat()).collect();
            assert_eq!(read, sent, "seed {seed}: {}", traffic.spec);
        }
    }
}

/// A decoder called `bus`, in whose arguments `OPTIONS` stands for more.
struct Decoder {
    spec: &'static str,
    wires: &'static str,
    word: &'static str,
}

const UART: Decoder = Decoder {
    spec: "use std::uart; sample 8; input line: bool; let bus = uart(line, 1, PARITY = 2 OPTIONS);",
    wires: "line",
    word: "bus.data",
};
const SPI: Decoder = Decoder {
    spec: "use std::spi; input sck, cs_n, mosi, miso: bool; let bus = spi(sck, cs_n, mosi, miso OPTIONS);",
    wires: "sck,cs_n,mosi,miso",
    word: "bus.sent",
};
const I2C: Decoder = Decoder {
    spec: "use std::i2c; input scl, sda: bool; let bus = i2c(scl, sda OPTIONS);",
    wires: "scl,sda",
    word: "bus.data",
};
const CAN: Decoder = Decoder {
    spec: "use std::can; sample 8; input rx: bool; let bus = can(rx, 1 OPTIONS);",
    wires: "rx",
    word: "bus.id",
};

impl Decoder {
    fn words(&self, options: &str, table: &str) -> Vec<u64> {
        shown(&self.spec.replace("OPTIONS", options), table, "bus.valid", self.word).concat()
    }

    /// The exit status of a property that no word is 99.
    fn status(&self, options: &str, table: &str) -> i32 {
        let spec =
            format!("{} property p: always (bus.valid -> {} != 99);", self.spec.replace("OPTIONS", options), self.word);
        Scratch::new().with("s.tw", spec).with("t.csv", table).run("run s.tw t.csv").status
    }
}

fn uart(word: u64) -> Vec<bool> {
    [uart_frame(word, 8, 2), idle(12)].concat()
}

fn spi(word: u64, width: usize) -> Levels {
    spi_transfer(0, &bits(word, width), &bits(0, width))
}

fn i2c(bits: &[bool]) -> Levels {
    [i2c_start(bits), i2c_stop()].concat()
}

fn can(id: u64) -> CanFrame {
    CanFrame { id, code: 1, bytes: vec![0x5a], ..CanFrame::default() }
}

fn flipped(mut bits: Vec<bool>, at: usize) -> Vec<bool> {
    bits[at] = !bits[at];
    bits
}

/// Each decoder, and the words 1 and 2 around something that it cannot read.
fn damaged_traffic() -> Vec<(&'static str, Decoder, Levels)> {
    let on_uart = |middle: Vec<bool>| sampled(&[idle(2), uart(1), middle, uart(2)].concat(), 8.0);
    let on_i2c = |middle: Levels| [i2c(&i2c_byte(1, true)), middle, i2c(&i2c_byte(2, true))].concat();
    let on_can = |middle: Vec<bool>| sampled(&[idle(11), can(1).bits(), middle, can(2).bits()].concat(), 8.0);
    let frame = can(0x2aa).bits();
    vec![
        ("parity", UART, on_uart(flipped(uart(7), 9))),
        ("stop bit", UART, on_uart(flipped(uart(7), 10))),
        ("break", UART, on_uart([vec![false; 30], idle(1)].concat())),
        ("half a word", SPI, [spi(1, 8), spi(7, 5), spi(2, 8)].concat()),
        ("half a byte", I2C, on_i2c(i2c(&bits(7, 5)))),
        ("no start", I2C, on_i2c(i2c(&i2c_byte(7, true))[3..].to_vec())),
        ("CRC", CAN, on_can(flipped(frame.clone(), 21))),
        ("CAN FD", CAN, on_can(CanFrame { is_fd: true, ..can(7) }.bits())),
        ("extended CAN FD", CAN, on_can(CanFrame { is_fd: true, is_extended: true, ..can(7) }.bits())),
        ("error flag", CAN, on_can([&frame[..25], &[false; 6], &idle(11)].concat())),
        ("late error flag", CAN, on_can([&frame[..frame.len() - 6], &[false; 6], &idle(11)].concat())),
    ]
}

#[test]
fn what_cannot_be_read_lets_no_property_pass() {
    for (damage, decoder, levels) in damaged_traffic() {
        let table = table(decoder.wires, &levels);
        assert_eq!(decoder.words("", &table), [1, 2], "{damage}");
        assert_eq!([decoder.status("", &table), decoder.status(", STRICT = false", &table)], [3, 0], "{damage}");
    }
}

#[test]
fn a_property_may_forbid_errors() {
    let spec = UART.spec.replace("OPTIONS", "") + "property clean: never bus.error;";
    let line = sampled(&[idle(2), flipped(uart(7), 9)].concat(), 8.0);
    Scratch::new().with("s.tw", spec).with("t.csv", table("line", &line)).run("run s.tw t.csv").exits(1);
}

#[test]
fn a_transfer_under_way_gives_nothing() {
    let cases = [
        (UART, "", sampled(&[&uart(0x55)[2..], &uart(2)].concat(), 8.0)),
        (UART, ", STARTS_IDLE = false", sampled(&[&uart(0x55)[1..], &uart(2)].concat(), 8.0)),
        (SPI, "", [&spi(0, 24)[5..], &spi(2, 8)].concat()),
        (I2C, "", [&i2c(&bits(0x155_5555, 27))[7..], &i2c(&i2c_byte(2, true))].concat()),
        (CAN, "", sampled(&[&can(0x7df).bits()[1..], &can(2).bits()].concat(), 8.0)),
    ];
    for (decoder, options, levels) in cases {
        let table = table(decoder.wires, &levels);
        assert_eq!((decoder.words(options, &table), decoder.status(options, &table)), (vec![2], 0), "{}", decoder.spec);
    }
}

#[test]
fn frames_that_a_uart_cannot_join_are_an_error() {
    let stream = uart_frame(0x55, 8, 2).repeat(4);
    let table = table("line", &sampled(&[&stream[2..], &idle(12), &uart(2)].concat(), 8.0));
    assert_eq!((UART.words("", &table), UART.status("", &table)), (vec![2], 3));
}

#[test]
fn wires_may_be_unknown_at_power_up_and_not_later() {
    let known = table("line", &sampled(&[idle(2), uart(1)].concat(), 8.0));
    assert_eq!(UART.status("", &known.replace("line\n", "line\nx\nx\n")), 0);
    assert_eq!(UART.status("", &(known + "x\n" + &"1\n".repeat(100))), 3);
}

#[test]
fn a_field_is_cut_out_of_each_packet() {
    let packets =
        "valid,index,data\n1,0,1\n1,1,2\n0,2,9\n1,2,3\n1,3,4\n1,4,5\n1,0,6\n1,1,7\n1,0,8\n1,1,9\n1,2,10\n1,3,11\n";
    for (arguments, values) in [
        ("FROM = 1, BYTES = 3", &[0x02_0304, 0x09_0a0b][..]),
        ("FROM = 1, BYTES = 3, LITTLE_ENDIAN = true", &[0x04_0302, 0x0b_0a09]),
        ("FROM = 0, BYTES = 1", &[1, 6, 8]),
    ] {
        let spec = format!(
            "use std::field; input valid: bool; input index, data: u8; let f = field(valid, index, data, {arguments});"
        );
        assert_eq!(shown(&spec, packets, "f.valid", "f.value").concat(), values, "{arguments}");
        assert_eq!(shown(&spec, packets, "valid && index == 4", "f.value").concat(), values[..1], "{arguments}");
    }
}
