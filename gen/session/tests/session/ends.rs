//! What is open at the end of a capture, and where a capture has its events.

use twinwatch_report::{Reason, Verdict};
use twinwatch_session::Settings;

use crate::support::{compile, run};

fn finished() -> Settings {
    Settings { finished: true, ..Settings::default() }
}

#[test]
fn each_capture_lists_what_it_leaves_open_and_only_a_stop_violates_that() {
    let monitor = compile(
        "input req, ack: bool; input id: u4;
        property p: always (req -> freeze x = id: eventually[1..=99] (ack && id == x));",
    );
    let tables = ["req,ack,id\n1,0,3\n1,0,5\n0,1,3\n", "req,ack,id\n1,0,7\n"];
    let report = run(&monitor, &tables, Settings::default());
    let open: Vec<_> = report["p"].open.iter().map(|open| (open.event, open.values.to_string())).collect();
    assert_eq!(open, [(1, "x = 5".to_owned()), (3, "x = 7".to_owned())]);
    assert_eq!((report.passed(), report["p"].triggers.as_ref().unwrap().count), (true, 3));
    assert_eq!(run(&monitor, &tables, finished())["p"].event, Some(2));

    let unsure = run(&monitor, &["req,ack,id\n1,0,3\n0,x,3\n"], finished());
    assert_eq!((unsure["p"].verdict, unsure["p"].reason()), (Verdict::Pending, Some(Reason::UnknownValue)));
}

#[test]
fn an_entry_is_owed_only_to_a_property_that_bounds_the_oldest() {
    let monitor = compile(
        "input put, take: bool; input tag: i4; input v: u8;
        queue q { push when put by tag { v }; pop when take by tag; }
        property solicited: always (take -> q.found && q.v == v); property answered: always q.oldest < 99;
        reg ripe: bool next ripe || q.oldest >= 1; reg stale: bool next q.oldest >= 50;
        property patient: always (take -> q.oldest >= 1);
        property patient_by_reg: always (take -> ripe || !q.found || v == 7);
        property patient_by_past: always (take -> next (once q.oldest >= 1));
        property presuming assuming q.oldest < 70: always (take -> q.found);
        automaton patient_block { state s initial { on true goto s; on take && q.oldest < 1 goto violated; } }
        property answered_by_reg: never stale;
        property answered_later: always (put -> next[2] q.oldest < 60);
        automaton answered_block { state s initial { on true goto s; on q.oldest >= 80 goto violated; } }",
    );
    let report = run(&monitor, &["put,take,tag,v\n1,0,1,7\n1,0,-2,8\n0,1,1,7\n"], finished());
    assert_eq!(report["solicited"].open[0].values.to_string(), "key = -2, v = 8");
    assert_eq!((report["solicited"].verdict, report["answered"].event), (Verdict::Pending, Some(2)));
    assert_eq!(report["answered"].witness.runs[0].first, 1);
    for name in ["patient", "patient_by_reg", "patient_by_past", "presuming", "patient_block"] {
        assert_eq!(report[name].verdict, Verdict::Pending, "{name}");
    }
    for name in ["answered_by_reg", "answered_later", "answered_block"] {
        assert!(report[name].witness.finished, "{name}");
    }
}

#[test]
fn every_listed_event_has_its_time_and_its_line() {
    let monitor = compile("input v: bool; property p: never v;");
    let time = |row: u64| 10 * row + row % 7;
    let rows = (0..20_000).map(|row| format!("{},{}\n", time(row), u8::from(row % 9000 == 17)));
    let long = rows.fold("time_ns,v\n".to_owned(), |table, row| table + &row);
    let report = run(&monitor, &["v\n0\n\n1\n", &long], Settings { all: true, ..Settings::default() });
    let place = |event: u64| report["p"].places.get(event).unwrap();
    assert_eq!((place(1).line, place(1).seconds), (Some(4), None));
    for row in [17, 9017, 18_017] {
        let place = place(row + 2);
        assert_eq!((place.event, place.line), (row, Some(row + 2)));
        assert_eq!((place.seconds.unwrap() * 1e9).round() as u64, time(row));
    }
}

#[test]
fn a_scene_has_the_other_signals_only_on_request() {
    let monitor = compile("input v, other: u4; let twice = 2 * other; property p: never v == 1;");
    let names = |context: bool| {
        let report = run(&monitor, &["v,other\n1,3\n"], Settings { scenes: true, context, ..Settings::default() });
        let scene = report["p"].scene.clone().unwrap();
        assert!(!scene.to_string().contains("other"));
        scene.signals.into_iter().map(|signal| signal.name).collect::<Vec<_>>()
    };
    assert_eq!(names(false), ["v"]);
    assert_eq!(names(true), ["v", "other", "twice"]);
}

fn chosen(spec: &str, tables: &[&str], names: &[&str]) -> (Vec<String>, Vec<String>) {
    let signals = names.iter().map(|name| name.to_string()).collect();
    let report = run(&compile(spec), tables, Settings { scenes: true, signals, ..Settings::default() });
    let scene = report["p"].scene.clone().unwrap();
    let row = |(index, signal): (usize, &twinwatch_report::Signal)| {
        let cells: Vec<String> = scene.steps().map(|step| signal.show(step.values[index].as_ref())).collect();
        format!("{}: {}", signal.name, cells.join(" "))
    };
    (scene.signals.iter().enumerate().map(row).collect(), report.warnings)
}

#[test]
fn chosen_signals_are_read_from_the_file_of_each_run() {
    let spec = "input k, v: u4; runs r = each; property p: forall a, b in r: a.k == b.k -> a.v == b.v;";
    let tables = ["k,v,heat,mode\n0,0,1,1\n1,2,200,7\n", "k,v\n5,5\n", "mode,heat,k,v\nidle,,2,0\nbusy,-3,1,3\n"];
    let (rows, warnings) = chosen(spec, &tables, &["heat", "haet", "mode", "k"]);
    assert_eq!(rows, ["k: 1 1", "v: 2 3", "heat: 200 -3", "mode: 7 busy"]);
    assert!(matches!(&warnings[..], [warning] if warning.contains("did you mean `heat`")), "{warnings:?}");
}

#[test]
fn a_chosen_signal_makes_no_event() {
    let table = "v,noise\n0,1\n0,2\n1,3\n1,4\n1,5\n2,6\n";
    let (rows, _) = chosen("sample on change; input v: u4; property p: never v == 2;", &[table], &["noise"]);
    assert_eq!(rows, ["v: 0 1 2", "noise: 1 3 6"]);
}

#[test]
fn ages_are_measured_for_each_key_past_the_verdict() {
    let monitor = compile(
        "input s, d: bool; input op: u2; queue q { push when s { op }; pop when d; } runs r = each when d;
        property p: forall a, b in r: a.q.op == b.q.op -> a.q.age == b.q.age;",
    );
    let table = "s,d,op\n1,0,1\n1,1,1\n0,0,0\n0,1,0\n1,1,2\n1,1,1\n";
    let report = run(&monitor, &[table], Settings::default());
    let spreads = report["p"].spreads.iter().map(|it| (it.key.to_string(), it.least, it.mean, it.greatest));
    assert_eq!(spreads.collect::<Vec<_>>(), [("q.op = 1".to_owned(), 0, 1.0, 2), ("q.op = 2".to_owned(), 0, 0.0, 0)]);
    assert_eq!(report["p"].event, Some(3));
}

#[test]
fn a_run_that_a_capture_cuts_off_is_compared_with_longer_ones() {
    let monitor = compile(
        "input start, done: bool; runs ops = from start to done;
        property p: forall a, b in ops: a != b -> !(a.duration >= 3 && b.duration >= 5);",
    );
    let cut = "start,done\n1,0\n0,1\n1,0\n0,0\n0,0\n";
    let long = "start,done\n1,0\n0,1\n1,0\n0,0\n0,0\n0,0\n0,0\n0,1\n";
    for captures in [[cut, long], [long, cut]] {
        assert_eq!(run(&monitor, &captures, Settings::default())["p"].verdict, Verdict::Violated);
    }
    assert_eq!(run(&monitor, &[long], Settings::default())["p"].verdict, Verdict::Pending);
}
