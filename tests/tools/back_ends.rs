//! What users rely on in generated code, and that `cosim` would notice if it were wrong.

use crate::batch::assert_clean;
use crate::support::Scratch;
use crate::support::samples::{KEYED, LONG_DELAYS};

#[test]
fn stimulus_reaches_the_corners() {
    let report = Scratch::new().with("m.tw", KEYED).run("cosim m.tw --on native --json").exits(0).json();
    for corner in ["repeated_keys", "back_to_back", "violations", "resets", "overflows"] {
        assert!(report["stimulus"]["provoked"][corner].as_u64().unwrap() >= 10, "{corner} in {report}");
    }
}

#[test]
fn long_delays_agree_on_each_back_end() {
    for spec in &LONG_DELAYS[1..] {
        Scratch::new().with("m.tw", spec).run("cosim m.tw --on icarus,native --events 3000").exits(0);
    }
}

#[test]
fn cosim_catches_a_broken_monitor() {
    let faults = [
        ("out/m.v", "collided_q ? written_q : stored", "stored", "verilator,icarus"),
        ("out/m.v", "if (clear) written_q <=", "if (1'b0) written_q <=", "verilator,icarus"),
        ("out/m/src/store/hashed.rs", "in_second < in_first", "false", "native,qemu"),
    ];
    for (file, right, wrong, targets) in faults {
        let scratch = Scratch::new().with("m.tw", KEYED);
        scratch.run("cosim m.tw --on native --events 10 --out out").exits(0);
        let text = scratch.read(file);
        assert!(text.contains(right), "{file} has no `{right}`");
        let outcome = scratch
            .with(file, text.replace(right, wrong))
            .run(&format!("cosim m.tw --from out --on {targets} --events 3000"))
            .exits(1);
        assert_eq!(outcome.stdout.matches("DIFFERS").count(), 2, "{}", outcome.stdout);
    }
}

#[test]
fn tables_go_into_block_ram_and_an_unread_witness_costs_nothing() {
    for (key, capacity, rams, most_flip_flops) in [(8, 256, 2, 120), (32, 256, 16, 900)] {
        let spec = format!(
            "input k: u{key}; input v: u8; runs r = each; property t with capacity {capacity}: forall a, b in r: a.k == b.k -> a.v == b.v;"
        );
        let scratch = Scratch::new().with("m.tw", spec).with(
            "top.v",
            format!(
                "module top(input clk, rst, en, input [{}:0] k, input [7:0] v, output bad, full);
             m u(.clk(clk), .rst(rst), .en(en), .in_k(k), .in_v(v), .violated(bad), .incomplete(full)); endmodule",
                key - 1
            ),
        );
        scratch.run("gen m.tw --target verilog --out .").exits(0);
        scratch.tool("yosys", &["-q", "-p", "synth_ice40 -top top; tee -q -o cells stat", "m.v", "top.v"]).exits(0);
        let cells = scratch.read("cells");
        let count = |kind: &str| {
            cells
                .lines()
                .filter(|line| line.trim().starts_with(kind))
                .filter_map(|line| line.split_whitespace().last()?.parse::<u32>().ok())
                .sum::<u32>()
        };
        assert!(
            (1..=rams + 4).contains(&count("SB_RAM40"))
                && count("SB_RAM40") >= rams.min(16)
                && count("SB_DFF") <= most_flip_flops,
            "{cells}"
        );
    }
}

#[test]
fn two_monitors_share_a_design_and_a_program_in_a_workspace() {
    let program = "static FIRST: std::sync::Mutex<one::Monitor> = std::sync::Mutex::new(one::Monitor::new());
        fn step() {}
        fn main() {
            step();
            let event = |v| one::Event { go: true, forget: false, k: 5, v };
            assert_eq!([1, 2].map(|v| FIRST.lock().unwrap().step(&event(v)).violated), [0, 1]);
            let mut second = two::Monitor::new();
            second.lost();
            assert_eq!(second.step(&two::Event::default()).incomplete, 1);
        }";
    let manifest = "[package]\nname = \"both\"\nedition = \"2021\"\n[dependencies]\none.path = \"../one\"\ntwo.path = \"../two\"\n";
    let scratch = Scratch::new()
        .with("one.tw", KEYED)
        .with("two.tw", KEYED)
        .with("Cargo.toml", "[workspace]\nmembers = [\"both\", \"one\"]\nresolver = \"2\"\n")
        .with("both/Cargo.toml", manifest)
        .with("both/src/main.rs", program);
    for name in ["one", "two"] {
        scratch.run(&format!("gen {name}.tw --target rust --out {name}")).exits(0);
        scratch.run(&format!("gen {name}.tw --target verilog --out .")).exits(0);
    }
    scratch.tool("cargo", &["run", "--offline", "--manifest-path", "both/Cargo.toml"]).exits(0);
    scratch.tool("iverilog", &["-g2005", "-o", "both.vvp", "one.v", "two.v"]).exits(0);
}

#[test]
fn names_and_comments_stay_text() {
    let spec = "input type, self, wire, Event, clk: bool; input event: u4 from \"a*/b\"; input step: i3; input unused_one: u200;
        let module = type && self; reg begin: u4 next event; runs match = each when wire;
        property violated: forall fn_, b in match: /* */ fn_.begin == b.begin -> fn_.module == b.module; // `endmodule
        property Self: always (Event -> clk || step != -1);
        property self_: always (wire || clk);";
    for (stem, name) in [("3 way-mux", "monitor_3_way_mux"), ("core", "core_")] {
        let scratch = Scratch::new().with(&format!("{stem}.tw"), spec);
        scratch
            .run_with(&["cosim", &format!("{stem}.tw"), "--on", "icarus,native", "--events", "300", "--out", "out"])
            .exits(0);
        assert!(scratch.path(&format!("out/{name}/Cargo.toml")).exists());
        if stem != "core" {
            assert_clean(&scratch, &[name]);
        }
    }
}
