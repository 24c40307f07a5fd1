//! The language: what expressions mean, and what is said of bad specs.

use crate::support::{Scratch, findings};

#[test]
fn expressions_have_their_mathematical_values() {
    let facts = [
        "a + b == 450",
        "a - b == -50",
        "a * s == -1400",
        "-s == 7",
        "s / 2 == -4",
        "s % 3 == 2",
        "s >> 1 == -4",
        "a << 3 == 1600",
        "(a + b) as u8 == 194",
        "a as i8 == -56",
        "~a == 55",
        "~s == 6",
        "(a & s) == 200",
        "(a | 7) == 207",
        "(a ^ b) == 50",
        "abs(s) == 7",
        "min(a, s) == -7",
        "max(a, b, 3) == 250",
        "popcount(b) == 6",
        "concat(a, b) == 0xc8fa",
        "a[7:4] == 12",
        "a[3]",
        "!a[0]",
        "s < a",
        "a in 200..=201",
        "!(s in 0..=9)",
        "(a, b) != (b, a)",
        "(if s < 0 then a else b) == 200",
        "1 + 2 * 3 == 7",
        "(false -> false -> false)",
        "wide + 1 == 0x1_0000_0000_0000_0000_0000_0000_0000_0000",
        "wide / 0xffff_ffff_ffff_ffff == 0x1_0000_0000_0000_0001",
        "triple(a) == 600",
        "prev(a) == 0",
        "held == 5",
        "(exists n in 0..=9: n * 20 + 20 == a)",
        "!(forall n in u8: n < a)",
    ];
    let declarations =
        "input a, b: u8; input s: i4; input wide: u128; fn triple(x: u8) -> u10 = 3 * x; reg held: u8 = 5 next a;\n";
    let properties: String = facts
        .iter()
        .enumerate()
        .map(|(index, fact)| format!("property p{index}: initially (b > 0 && ({fact}));\n"))
        .collect();
    let found =
        findings(&format!("{declarations}{properties}"), &format!("a,b,s,wide\n200,250,-7,{}\n", u128::MAX), "");
    facts.iter().zip(found).for_each(|(fact, found)| assert_eq!(found["verdict"], "satisfied", "{fact}"));
}

#[test]
fn the_past_includes_now() {
    let spec = "input p, q: bool; input n: u4;
        property since_: never (p since q); property once_: never once[2..=3] q; property always_so: never historically[0..=1] p;
        property last: never prev(n when p) == 3;";
    let found = findings(spec, "p,q,n\n0,0,1\n1,0,3\n1,1,4\n0,0,5\n0,0,6\n", "");
    assert_eq!(found.iter().map(|it| it["event"].as_u64().unwrap()).collect::<Vec<_>>(), [2, 4, 2, 2]);
}

#[test]
fn each_fault_gets_one_error_with_its_cause() {
    let cases = [
        ("input a: u8; property p: always a;", "u8"),
        ("input a: u0; property p: always a;", "from 1 to 1024 bits"),
        ("input a: bool; input a: bool; property p: always a;", "declared twice"),
        ("input a, b: u8; property p: always a / b == 1;", "constant"),
        ("input a: u8; property p: always a / 0 == 1;", ":1:37"),
        ("input a: u8; property p: always a[8];", ":1:"),
        ("input a: u8; property p: always 1 < a < 3;", ":1:"),
        ("input a: u8; let b: u4 = a; property p: always b == 1;", "may not fit"),
        ("input a: u8; fn f(x: u8) -> u8 = f(x); property p: always f(a) == 1;", "cannot be recursive"),
        ("input a: bool; let b = next a; property p: always b;", ":1:24"),
        (
            "input a: bool; runs r = each; property p when a: forall x in r: x.a;",
            "`when` is only for formulas with no run quantifier",
        ),
        ("input a: bool; property p: always a", "`;`"),
        ("input a: bool; /* property p: always a;", "comment"),
        ("input a: bool;", "no property"),
        (
            "input k: u8; runs r = every 4; property p: forall a, b in r: always freeze x = a.k: eventually b.k == x;",
            "repeats under a run quantifier",
        ),
        (
            "input k, v: u32; property p: forall x, y in u32: k != x weak_until (v == y && k != y);",
            "more than one live guess",
        ),
        (
            "input k: u16; automaton m { reg r: u16; state s initial { on true goto t { r = any; } } state t { on k < r goto violated; } }",
            "`r` is guessed",
        ),
        (
            "input a, b: bool; automaton m { state s initial { on a goto violated; on b goto satisfied; } }",
            "only a deterministic automaton",
        ),
        ("input a: bool; automaton m { state s initial { on a goto violted; } }", "did you mean `violated`?"),
    ];
    for (spec, phrase) in cases {
        let outcome = Scratch::new().with("bad.tw", spec).run("check bad.tw").exits(2).says(phrase);
        assert_eq!(outcome.stderr.matches("error:").count(), 1, "{}", outcome.stderr);
    }
}

#[test]
fn what_passes_a_limit_is_refused_with_its_cost() {
    let doubling: String = (1..40).map(|n| format!("fn f{n}(x: u8) -> u8 = f{0}(f{0}(x) ^ 1);", n - 1)).collect();
    let cases = [
        (format!("input a: bool; property p: always {}a{};", "(".repeat(100_000), ")".repeat(100_000)), "limit"),
        (format!("input a: bool; property p: always (a{});", " && prev(a)".repeat(100_000)), "limit"),
        (format!("input a: u8; fn f0(x: u8) -> u8 = (x * 3) as u8; {doubling} property p: always f39(a) != 0;"), "limit"),
        (format!("input a: bool; {}", (0..65).map(|n| format!("property p{n}: always a;")).collect::<String>()), "65 properties"),
        ("input a, b: bool; property p: always (a -> next[99999999999] b);".to_owned(), "delay line of"),
        ("input a, b: u32; property p: always exists x in u32: x * a == b * x + 1;".to_owned(), "BDD nodes"),
        ("input a: u8; property p: always (a << 99999999999) == 0;".to_owned(), "1024"),
        ("lanes l[100000] { a: bool } property p: always forall x in l: x.a;".to_owned(), "256"),
        ("input k: u16; property p with capacity 999: always freeze x = k: always freeze y = k: next always x + y != k;".to_owned(), "998001 pairs"),
        ("input q, r: bool; input z: u14; property p with capacity 1: eventually (q && forall x in u14: next ((r -> z != x) weak_until (eventually[0..=7] (if r then z != x else true))));".to_owned(), "states times its transitions"),
    ];
    for (spec, phrase) in cases {
        Scratch::new().with("absurd.tw", spec).run("check absurd.tw").exits(2).says(phrase);
    }
}

#[test]
fn a_spec_as_an_editor_saves_it_reads_like_a_clean_one() {
    let clean = "// Über\ninput a: bool;\nproperty p: always a;\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = clean.chars().map(|c| c as u8).collect();
    for bytes in [clean.replace('\n', "\r\n").into_bytes(), format!("\u{feff}{clean}").into_bytes(), utf16, latin1] {
        Scratch::new()
            .with("saved.tw", bytes)
            .with("t.csv", "a\n1\n0\n")
            .run("run saved.tw t.csv")
            .exits(1)
            .says("violated at event 1");
    }
}

#[test]
fn unused_parts_of_an_automaton_get_warnings() {
    let spec = "input a: bool; automaton m { reg r: u8; state s initial { on a goto violated; } state lonely { on true goto s; } }";
    Scratch::new()
        .with("m.tw", spec)
        .run("check m.tw")
        .exits(0)
        .says("state `lonely` is unreachable")
        .says("register `r` is never read");
}

#[test]
fn the_grammar_colours_the_words_of_items_in_their_places() {
    let grammar: serde_json::Value =
        serde_json::from_str(include_str!("../../editors/twinwatch.tmLanguage.json")).unwrap();
    let rules = grammar["patterns"].as_array().unwrap().iter();
    let patterns: Vec<_> =
        rules.filter_map(|rule| Some(fancy_regex::Regex::new(rule["match"].as_str()?).unwrap())).collect();
    let is_coloured = |line: &str, word: &str| {
        let at = line.find(word).unwrap();
        patterns.iter().flat_map(|pattern| pattern.find_iter(line)).any(|found| found.unwrap().range().contains(&at))
    };
    let lines = [
        ("use std::spi;", "use std"),
        ("module m(x, const n = 1) {", "module const"),
        ("sample on change; require a;", "sample change require"),
        ("queue q with depth 4 { push when a by k; pop when b; }", "queue depth push by pop"),
        ("enum phase { a } input s: text; let x: u<n> = match s { _ => rose(b) };", "enum text u< match => rose"),
        ("assume ok for valid;", "for"),
    ];
    for (line, words) in lines {
        words.split(' ').for_each(|word| assert!(is_coloured(line, word), "{word}"));
        let signals = words.split(' ').filter(|word| twinwatch_lang::is_name(word));
        signals.for_each(|word| assert!(!is_coloured(&format!("x = {word} && y"), word), "{word}"));
    }
}
