//! Generated Verilog as an engineer reads it.

use twinwatch_verilog::netlist::NetKind;

use crate::support::{entries, plan, root};

fn monitor(source: &str, name: &str) -> twinwatch_verilog::Verilog {
    twinwatch_verilog::generate(&plan(source, twinwatch_plan::Target::Device).circuit, name)
}

#[test]
fn the_top_modules_of_two_monitors() {
    let specs = [
        ("direct", include_str!("../baselines/direct.tw")),
        ("scoreboard", include_str!("../baselines/scoreboard.tw")),
    ];
    for (name, source) in specs {
        insta::assert_snapshot!(name, monitor(source, name).netlists[0].to_string());
    }
}

#[test]
fn no_name_in_an_example_is_made_of_operators() {
    let operators = ["and", "or", "not", "xor", "both", "either", "plus", "minus", "chosen", "inverse"];
    for path in entries(&root().join("examples")).iter().filter(|path| path.extension().is_some_and(|it| it == "tw")) {
        for net in &monitor(&std::fs::read_to_string(path).unwrap(), "example").netlists[0].nets {
            assert!(!net.name.split('_').any(|word| operators.contains(&word)), "{} in {}", net.name, path.display());
        }
    }
}

#[test]
fn a_pop_that_depends_on_its_entry_stays_in_block_ram() {
    let burst = monitor(
        "input req, rsp, last: bool; input a, b: u6;
         queue q { push when req by a { last }; pop when rsp && q.last by b; }
         property p: always (rsp -> q.found);",
        "m",
    )
    .file
    .text;
    assert!(burst.contains("m_tw_bypassed_memory #") && !burst.contains("tw_plain"), "{burst}");
}

#[test]
fn a_wire_that_stays_in_its_slot_is_declared_in_the_loop() {
    let pool = monitor(
        "input k, v: u16; runs r = each; property p with capacity 40: forall a, b in r: a.k <= b.k -> a.v <= b.v;",
        "m",
    );
    let text = pool.netlists[0].to_string();
    let per_slot = pool.netlists[0].nets.iter().filter(|net| !net.axes.is_empty());
    let vectors: Vec<&str> = per_slot
        .filter(|net| matches!(net.kind, NetKind::Wire) && text.contains(&format!("{}[", net.name)))
        .map(|net| net.name.as_str())
        .collect();
    assert!(text.contains("\n      wire "), "{text}");
    // What is left is read for all slots at once.
    for name in vectors {
        let is_whole = |(at, _)| !text[at + name.len()..].starts_with('[');
        assert!(text.match_indices(name).skip(1).any(is_whole), "{name} in {text}");
    }
}
