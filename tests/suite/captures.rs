//! Reading tables, waveforms and RVHyper's files.

use crate::support::*;

const SPEC: &str = "input k: u8; input v: i8; property t: never (k == 31 && v == -1);";

#[test]
fn a_table_as_people_save_it_reads_like_a_clean_one() {
    let utf16 = "\u{feff}k\tv\r\n1\t2\r\n31\t-1\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "k,v\n1,2\n31,-1",
        "\u{feff}k, v\r\n1, 2\r\n\r\n0x1F, 0xff\r\n",
        "# a comment\nV;note;K\n2;\"a;b\";1\n-1;;31.0\n;;\n",
        "\"top.k\",\"top.v\"\n\"1\",2\n0b11111,-1\n",
    ];
    for bytes in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16]) {
        Desk::new().with("s.tw", SPEC).with("t.csv", bytes).run("run s.tw t.csv").exits(1).says("violated at event 1");
    }
    let desk = Desk::new().with("s.tw", SPEC);
    Outcome::of(command().arg("run").args([desk.path("s.tw"), "-".into()]).write_stdin("k,v\n31,-1\n")).exits(1);
}

#[test]
fn a_bad_table_gets_the_place_and_the_cause() {
    let cases = [
        ("k,v\n1,2\n3\n", "line 3 has 1 of the 2 cells"),
        ("k,v\n1,2\n256,1\n", "line 3, column 1 (`k`): 256 does not fit"),
        ("k,v\n1,2.5\n", "line 2, column 2 (`v`): `2.5` is not a whole number"),
        ("kk,v\n1,2\n", "no signal is called `k`"),
        ("a.k,b.k,v\n1,2,3\n", "`a.k`, `b.k`"),
        ("", "it is empty"),
    ];
    cases.iter().for_each(|(table, phrase)| {
        _ = Desk::new().with("s.tw", SPEC).with("t.csv", table).run("run s.tw t.csv").exits(2).says(phrase)
    });
    Desk::new().with("s.tw", SPEC).with("t.csv", "a.k,b.k,v\n1,31,-1\n").run("run s.tw t.csv --map k=b.k").exits(1);
    Desk::new().with("s.tw", SPEC).run("run s.tw absent.csv").exits(2).says("absent.csv");
}

const WAVE: &str = "$timescale 1ns $end $scope module top $end $var wire 1 ! clk $end $var wire 2 \" d [1:0] $end $upscope $end $enddefinitions $end\n";

#[test]
fn a_clock_samples_what_held_just_before_its_edge() {
    let wave = format!("{WAVE}#0\n1!\nb11 \"\n#5\n0!\nb01 \"\n#10\n1!\nb10 \"\n#15\n0!\n#2000\n1!\nb11 \"\n");
    let spec =
        "input d: u2; input t: u8 from time(us); property t: initially (d == 1 && t == 0 && next (d == 2 && t == 2));";
    let report = Desk::new().with("s.tw", spec).with("t.vcd", wave).run("run s.tw t.vcd --json").exits(0).json();
    assert_eq!((report["events"].as_u64(), report["properties"][0]["verdict"].as_str()), (Some(2), Some("satisfied")));
}

#[test]
fn a_damaged_waveform_is_an_error() {
    for body in ["#0\nb1q \"\n", "#0\n0!\n#9\n1!\n#5\n0!\n#7\n1!\n"] {
        Desk::new()
            .with("s.tw", "input d: u2; property t: always d == 0;")
            .with("t.vcd", format!("{WAVE}{body}"))
            .run("run s.tw t.vcd")
            .exits(2)
            .says("t.vcd");
    }
}

#[test]
fn waveforms_of_other_simulators_give_their_checksums() {
    let Some(folder) = shared("captures/waves") else { return };
    let expected: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    for wave in expected {
        let (signal, width, last) = (&wave["signal"], &wave["width"], wave["events"].as_u64().unwrap() - 1);
        let spec = format!(
            "input s: u{width} from {signal}; reg checksum: u32 next if known(s) then (checksum * 31 + s) as u32 else checksum;
             property t: next[{last}] checksum == {};",
            wave["checksum"]
        );
        let (desk, file) = (Desk::new().with("s.tw", spec), folder.join(wave["file"].as_str().unwrap()));
        let sampling = wave["clock"].as_str().map_or(["--sample", "1"], |clock| ["--clock", clock]);
        let report = desk
            .run_with(&[&["run", "s.tw", file.to_str().unwrap(), "--json"][..], &sampling].concat())
            .exits(0)
            .json();
        assert_eq!(
            (&report["events"], report["properties"][0]["verdict"].as_str()),
            (&wave["events"], Some("satisfied")),
            "{wave}"
        );
    }
}

#[test]
fn rvhypers_files_are_read_as_they_are() {
    let desk = Desk::new()
        .with("ni.hltl", "forall x. forall y.\r\n(out_0_x <-> out_0_y) W ~(in_0_x <-> in_0_y)\r\n")
        .with("a.tr", "in_0,in_1;out_0\n\nin_0;\n")
        .with("differs_first.tr", ";\n;out_0\n")
        .with("same.tr", " in_1 , in_0 ; out_0 \r\n\r\nin_0;\r\nin_0;out_0\r\n")
        .with("leaks.tr", "in_0;out_0\n\nin_0;out_0");
    for options in ["", "--bounded"] {
        desk.run(&format!("run ni.hltl a.tr differs_first.tr same.tr {options}")).exits(0).says("3 runs seen");
        desk.run(&format!("run ni.hltl a.tr differs_first.tr leaks.tr {options}"))
            .exits(1)
            .says("violated at event 7 (leaks.tr, event 2)")
            .says("(a.tr, event 0)");
    }
    desk.run("cosim ni.hltl a.tr leaks.tr --on icarus,native").exits(0).says("violated at event 5");
    // A trace is only a beginning, so what has not happened yet is not missing.
    desk.with("live.hltl", "forall x. forall y. F(b_x & b_y) & G !c_x").run("run live.hltl a.tr same.tr").exits(0);
}

#[test]
fn hltl_has_the_precedence_of_spot() {
    let shown = |formula: &str| {
        let spec = twinwatch_lang::compile_hltl(
            &format!("forall x. {}", formula.replace('a', "a_x").replace('b', "b_x").replace('c', "c_x")),
            "t",
        )
        .unwrap();
        let twinwatch_lang::Body::Runs(over) = &spec.properties[0].body else { panic!() };
        spec.show(over.formula, &[])
    };
    let cases = [
        ("G a -> b", "(G a) -> b"),
        ("a & b U c", "a & (b U c)"),
        ("a U b W c", "a U (b W c)"),
        ("a | b & c", "a | (b & c)"),
        ("a -> b <-> c", "a -> (b <-> c)"),
        ("a ^ b | c", "a ^ (b | c)"),
        ("!a U Xb", "(!a) U (X b)"),
        ("GFa && ~b", "(G (F a)) & !b"),
    ];
    cases.iter().for_each(|(bare, bracketed)| assert_eq!(shown(bare), shown(bracketed)));
    assert_ne!(shown("a & b U c"), shown("(a & b) U c"));
}
