//! `gen --formal`: a spec's properties as assertions and assumptions.

use super::programs::run;
use crate::support::{Scratch, root};

#[test]
fn a_spec_finds_the_fault_of_a_slave_with_no_test_bench() {
    let scratch = Scratch::new();
    let demo = run(&scratch, root().join("examples/formal/demo"), "out").exits(0);
    demo.says("_answered_holds fails").says("WAITS 1: no assertion fails");
    assert!(scratch.read("out/fault0.vcd").contains("rvalid"));
    for file in ["out/axi_lite_formal.sv", "out/slave.v"] {
        scratch.tool("verilator", &["--lint-only", "-Wall", file]).exits(0);
    }
}

/// Whether an assertion of the spec can fail within some clocks, if all its inputs are free.
fn can_fail(spec: &str, options: &str, clocks: u32) -> bool {
    let scratch = Scratch::new().with("s.tw", spec);
    scratch.run(&format!("gen s.tw --target verilog --out . --formal {options}")).exits(0);
    let script = format!(
        "read_verilog -formal s_formal.sv; prep -flatten -top s_formal; memory_map; sat -seq {clocks} -prove-asserts -set-assumes"
    );
    scratch.tool("yosys", &["-p", &script]).exits(0).stdout.contains("model found: FAIL!")
}

#[test]
fn the_first_clock_counts_and_an_assumption_rules_out_its_traces() {
    let spec = "input x: u3; property low: always x < 4; property not_five: always x != 5;";
    assert!(can_fail(spec, "", 3) && can_fail(spec, "--assume not_five", 3));
    assert!(!can_fail(spec, "--assume low", 8));
}

#[test]
fn a_monitor_that_runs_out_of_room_fails_an_assertion() {
    let spec = "input req, rsp: bool; input a, b: u2;
        property answered with capacity 1: always (req -> freeze id = a: eventually[1..=40] (rsp && b == id));";
    assert!(can_fail(spec, "--assume answered", 6));
}

#[test]
fn a_property_that_no_finite_trace_violates_is_not_asserted() {
    let endless = "input a: bool; property comes: eventually a;";
    let scratch = Scratch::new().with("s.tw", endless).with("t.tw", format!("{endless} property stays: always a;"));
    scratch.run("gen s.tw --target verilog --out . --formal").exits(2).says("could never fail");
    scratch.run("gen t.tw --target verilog --out . --formal --assume stay").exits(2).says("the properties are");
    scratch.run("gen t.tw --target verilog --out . --formal").exits(0).says("no finite trace violates them: comes");
    assert!(!scratch.read("t_formal.sv").contains("p_comes"));
}
