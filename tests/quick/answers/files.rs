//! The files that a run writes.

use crate::support::samples::{LEAK, TIMING};
use crate::support::{Scratch, entries};

#[test]
fn junit_has_a_case_for_each_property() {
    let spec = "input v: u8; property passes: always (known(v) -> v < 9); property fails: never v == 2; property misses: never v == 7;";
    let scratch = Scratch::new().with("s.tw", spec).with("a<&\u{1}.csv", "v\n1\n2\nx\n");
    scratch.run_with(&["run", "s.tw", "a<&\u{1}.csv", "--junit", "j.xml"]).exits(1);
    let text = scratch.read("j.xml");
    let document = roxmltree::Document::parse(&text).unwrap();
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let cases: Vec<_> = cases
        .map(|case| (case.attribute("name").unwrap(), case.first_element_child().unwrap().tag_name().name()))
        .collect();
    assert_eq!(cases, [("passes", "system-out"), ("fails", "failure"), ("misses", "error")]);
}

#[test]
fn a_report_replaces_only_what_twinwatch_wrote() {
    let scratch = Scratch::new().with("s.tw", TIMING).with("t.csv", LEAK);
    for option in ["--report", "--witness", "--junit"] {
        (0..2).for_each(|_| _ = scratch.run(&format!("run s.tw t.csv {option} own")).exits(1));
        scratch.run(&format!("run s.tw t.csv {option} t.csv")).exits(2).says("twinwatch did not generate it");
        assert_eq!(scratch.read("t.csv"), LEAK);
    }
    scratch.run("run s.tw absent.csv --junit own --report t.csv").exits(2);
    assert!(scratch.read("own").contains("errors=\"1\""));
    assert_eq!(scratch.read("t.csv"), LEAK);
    scratch.run("run s.tw t.csv --witness own").exits(1);
    let witness = scratch.read("own");
    scratch.run("run s.tw own --witness own").exits(2).says("both a capture and a report");
    assert_eq!((scratch.read("own"), entries(&scratch.path("")).len()), (witness, 3));
}

#[test]
fn chosen_signals_are_drawn_though_the_spec_lacks_them() {
    let dump = "$scope module tb $end $var wire 1 ! clk $end $var wire 1 @ bad $end
        $scope module dut $end $var wire 1 v valid $end $var wire 12 s state [11:0] $end $upscope $end $upscope $end
        $enddefinitions $end #0 0! 0@ 0v b101010111100 s #5 1! #10 0! 1@ 1v bx s #15 1! #20 0!\n";
    let scratch = Scratch::new().with("s.tw", "input bad: bool; property p: never bad;").with("t.vcd", dump);
    let signals = "--signals dut.valid,dut.state,stat";
    scratch.run(&format!("run s.tw t.vcd {signals}")).exits(2).says("--report");
    let outcome = scratch.run(&format!("run s.tw t.vcd --report r.html --witness w.vcd {signals}"));
    outcome.exits(1).says("a chosen signal is not shown").says("did you mean `state`?");
    let page = scratch.read("r.html");
    assert!(page.contains("dut.state") && page.contains("0xabc") && !page.contains("Words of"));
    assert!(scratch.read("w.vcd").contains("b101010111100"));
}
