//! `gen` and `cosim`, as far as they need no tool.

use crate::support::samples::KEYED;
use crate::support::{Outcome, Scratch, command};

#[test]
fn a_missing_tool_gets_its_install_command() {
    let scratch = Scratch::new().with("m.tw", KEYED);
    let without_tools = |options: &[&str]| {
        Outcome::of(command().env("PATH", "").arg("cosim").arg(scratch.path("m.tw")).args(options)).exits(2)
    };
    without_tools(&["--on", "icarus"]).says("sudo apt install iverilog");
    without_tools(&[]).says("skipping verilator").says("none of the tools");
    Outcome::of(
        command()
            .env("PATH", "")
            .arg("gen")
            .arg(scratch.path("m.tw"))
            .args(["--target", "rust", "--out"])
            .arg(scratch.path("out")),
    )
    .exits(0);
}

#[test]
fn generating_is_repeatable_and_destroys_nothing() {
    let scratch = Scratch::new().with("m.tw", KEYED).with("mine/src/lib.rs", "// mine");
    let [first, second] = ["a", "b"].map(|folder| {
        scratch.run(&format!("gen m.tw --target verilog --out {folder}")).exits(0);
        scratch.read(&format!("{folder}/m.v"))
    });
    assert_eq!(first, second);
    scratch.run("gen m.tw --target verilog --out a").exits(0);
    scratch.run("gen m.tw --target rust --out mine").exits(2).says("did not generate it");
    assert_eq!(
        (scratch.read("mine/src/lib.rs").as_str(), scratch.path("mine/Cargo.toml").exists()),
        ("// mine", false)
    );
}

#[test]
fn a_monitor_with_a_bus_is_not_taken_for_an_edited_one() {
    let scratch = Scratch::new().with("s.tw", "input p: bool; property t: always p;");
    scratch.run("gen s.tw --target verilog --out . --bus axi4-lite").exits(0);
    scratch.run("prove s.tw --verilog s.v").exits(2).says("generated with `--bus`");
}

#[test]
fn a_guess_that_is_never_compared_needs_no_slot() {
    let spec = "input p, q, r, clear: bool; input k, v: u2; automaton t reset clear with capacity 3 { reg x: u2; reg y: u2 = 1;
        state s0 initial { on !clear goto s0; on clear goto s1 { x = any; } }
        state s1 { on y <= k && clear goto satisfied; on !(y <= k) goto s1; on 1 != y goto s2; }
        state s2 { on p && v == x && q goto satisfied; on !(p && v == x) goto s2; on p && v == x && r goto s0;
            on y <= k && q goto s1; } }";
    let scratch = Scratch::new().with("s.tw", spec);
    scratch.run("check s.tw").exits(0).says("pool");
    scratch.run("gen s.tw --target verilog --out .").exits(0);
}
