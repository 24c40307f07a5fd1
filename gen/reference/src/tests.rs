//! What the language means, on traces short enough to work out by hand. The front end's sugar is tested here too.

use num_bigint::BigInt;
use twinwatch_lang::{Spec, SpecFile};

use crate::{Judgement, Verdict};

fn compile(source: &str, probes: &[&str]) -> Spec {
    let file = SpecFile::new("spec.tw", source).with_probes(probes);
    file.compile().unwrap_or_else(|errors| panic!("{}", file.render(&errors[0])))
}

/// A trace from one string of digits for each input.
fn trace(columns: &[&str]) -> Vec<Vec<BigInt>> {
    let digit = |column: &str, event: usize| char::from(column.as_bytes()[event]).to_digit(16).unwrap().into();
    (0..columns[0].len()).map(|event| columns.iter().map(|column| digit(column, event)).collect()).collect()
}

/// Each expression must give its string of digits.
#[track_caller]
fn assert_values(source: &str, columns: &[&str], expected: &[(&str, &str)]) {
    let spec = compile(source, &expected.iter().map(|(expression, _)| *expression).collect::<Vec<_>>());
    let signals = crate::signals(&spec, &trace(columns));
    for (probe, (expression, digits)) in spec.probes.iter().zip(expected) {
        assert_eq!(
            signals.iter().map(|event| format!("{:x}", event[probe.0])).collect::<String>(),
            *digits,
            "{expression}"
        );
    }
}

fn judge(source: &str, columns: &[&str]) -> Vec<Judgement> {
    crate::judge(&compile(source, &[]), &trace(columns))
}

fn violations(source: &str, columns: &[&str]) -> Vec<Option<usize>> {
    let event = |judgement: Judgement| {
        judgement.verdict.filter(|(verdict, _)| *verdict == Verdict::Violated).map(|(_, event)| event)
    };
    judge(source, columns).into_iter().map(event).collect()
}

#[test]
fn the_first_event_is_no_change() {
    let expected = [
        ("rose(p)", "000100"),
        ("fell(p)", "001001"),
        ("changed(n)", "010010"),
        ("stable(n)", "101101"),
        ("stable(p, n)", "100000"),
        ("toggled(p)", "001101"),
    ];
    assert_values(
        "input p: bool; input n: u4; fn toggled(x: bool) -> bool = rose(x) || fell(x);",
        &["110110", "755566"],
        &expected,
    );
}

#[test]
fn a_variable_picks_a_bit_a_shift_or_a_lane() {
    let source = "input i: u2; input x: u3; lanes ports[4] { n: u4 }";
    let expected = [
        ("x[i]", "1010"),
        ("1 << i", "1248"),
        ("(x << i) as u4", "5a48"),
        ("ports[i].n", "9abc"),
        ("ports[3 - i].n", "cba9"),
    ];
    assert_values(source, &["0123", "5555", "9999", "aaaa", "bbbb", "cccc"], &expected);
}

#[test]
fn a_match_takes_its_first_arm_that_fits() {
    let source = "input go: bool; input n: u3;
        enum Phase { Idle, Busy = 4, Done }
        reg phase: Phase next match phase { Idle if go => Busy, Busy => Phase.Done, Done | Idle => Idle, _ => phase };
        let size = match n { 0 | 7 => 1, 1..=3 if go => 2, 1..=6 => 3 };";
    assert_values(source, &["011001", "012675"], &[("phase", "004500"), ("size", "122313")]);
}

#[test]
fn a_register_with_when_keeps_its_value() {
    let source = "input tick: bool; reg left: 1..=3 = 2 when tick next if left == 1 then 3 else left - 1;";
    assert_values(source, &["101101"], &[("left", "211322")]);
}

#[test]
fn each_instance_has_its_own_state_and_sees_its_callers_names() {
    let source = "input p, q: bool;
        module counter(tick: bool, const STEP = 1, const BITS = 2 + STEP) { reg n: u<BITS> when tick next (n + STEP) as u<BITS>; }
        module pair(p, tick) { let left = counter(p); let right = counter(STEP = 2, tick = tick); let tick = left.n + right.n; }
        let both = pair(q, tick = p);";
    let expected =
        [("both.left.n", "0012"), ("both.right.n", "0222"), ("both.tick", "0234"), ("both.right.BITS", "4444")];
    assert_values(source, &["1000", "0111"], &expected);
}

#[test]
fn a_queue_pushes_then_reads_then_pops() {
    let source = "input put, take, rst: bool; input n: u4; queue q reset rst { push when put { n }; pop when take; }";
    let expected = [("q.found", "10111100"), ("q.n", "10333400"), ("q.age", "00012200"), ("q.count", "10122200")];
    assert_values(source, &["10110110", "11001000", "00000010", "12345678"], &expected);
}

#[test]
fn entries_of_one_key_leave_in_order() {
    let source =
        "input put, take: bool; input a, b: u4; queue q { push when put by a { n = a + b }; pop when take by b; }";
    let expected = [
        ("q.n", "00a33f0"),
        ("q.age", "0011250"),
        ("q.count", "1232210"),
        ("q.oldest >= 3", "0001110"),
        ("q.oldest == 4", "0000100"),
    ];
    assert_values(source, &["1110000", "0010110", "7210000", "8821170"], &expected);
}

#[test]
fn a_keyed_register_is_read_as_it_was_before_the_event() {
    let source = "input write: bool; input k, j: u2; reg n: u4 = 7 by k when write next (n + 1) as u4;";
    let expected = [("n", "78798"), ("n(j)", "77998"), ("n(1)", "78999"), ("exists i in u2: n(i) == 8", "01011")];
    assert_values(source, &["11100", "11212", "12112"], &expected);
}

#[test]
fn the_past_is_kept_for_each_value() {
    let source = "input open, close, access: bool; input handle: u32;
        property frozen: always (access -> freeze h = handle: !(close && handle == h) since (open && handle == h));
        property quantified: always forall h in u32: (access && handle == h -> once (open && handle == h));";
    assert_eq!(violations(source, &["1100000", "0001000", "0010111", "9aaa9ab"]), [Some(5), Some(6)]);
}

#[test]
fn an_open_run_that_is_too_long_is_a_violation_at_once() {
    let source = "input start, done: bool; runs ops = from start to done;
        property p: forall a, b in ops: abs(a.duration - b.duration) <= 1;";
    assert_eq!(violations(source, &["1010000", "0100000"]), [Some(5)]);
    assert_eq!(violations(source, &["1000100", "0001010"]), [Some(5)]);
    assert_eq!(violations(source, &["1000100", "0001000"]), [None]);
}

#[test]
fn an_assumption_for_a_signal_binds_those_that_read_it() {
    let source = "input p, bad: bool;
        module decoder(valid: bool) { let valid = valid; let error = bad; assume !error for valid; }
        let bus = decoder(p);
        reg seen: bool next bus.valid;
        property on_words: never seen;
        property on_errors: never bus.error;
        property apart: never p;";
    let said: Vec<_> = judge(source, &["0010", "0100"])
        .into_iter()
        .map(|it| (it.verdict.map(|(_, event)| event), it.incomplete))
        .collect();
    assert_eq!(said, [(None, Some((1, "assumption"))), (Some(1), None), (Some(2), None)]);
}

#[test]
fn a_start_that_stays_high_is_an_overlap() {
    let incomplete = |cut: &str| {
        let source = format!("input s, d: bool; runs r = {cut}; property p: forall a, b in r: always a.d == b.d;");
        judge(&source, &["110", "001"])[0].incomplete
    };
    assert_eq!(incomplete("from s to d"), Some((1, "overlap")));
    assert_eq!(incomplete("from s to d ignoring restarts"), None);
    assert_eq!(incomplete("from true to d"), None);
}

#[test]
fn a_tuple_that_is_cut_short_while_it_owes_is_uneven() {
    let incomplete = |formula: &str| {
        let source = format!("input s, d: bool; runs r = from s to d; property p: forall a, b in r: {formula};");
        judge(&source, &["1010000", "0100001"])[0].incomplete
    };
    assert_eq!(incomplete("always (a.d -> eventually[0..=2] b.d)"), Some((3, "uneven")));
    assert_eq!(incomplete("(always a.s == b.s) && eventually a.d"), None);
}

#[test]
fn only_what_must_come_is_owed() {
    let source = "input p, q: bool;
        property waits: always (p -> eventually[0..=3] q);
        property later: always (p -> next (!p until q));
        property least: always (p -> min X: q || next X);
        property both_cases: always next (if p then eventually[0..=3] p else (q until p));
        property one_case: always next (if p then !q else (q until p));
        property steps: always (p -> next q);
        property weak: always (p -> (!q weak_until q));";
    assert_eq!(
        judge(source, &["101", "010"]).iter().map(|it| it.owes).collect::<Vec<_>>(),
        [true, true, true, true, false, false, false]
    );
}
