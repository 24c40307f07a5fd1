//! What `run` and `check` say.

use serde_json::json;

use crate::support::{Scratch, findings, root};

const KEYED: &str = "input go: bool; input k, v: u8; runs calls = each when go; property t: forall a, b in calls: a.k == b.k -> a.v == b.v;";

fn finding(spec: &str, table: &str) -> serde_json::Value {
    let [grown, fixed] = ["", "--bounded"].map(|options| findings(spec, table, options).remove(0));
    assert_eq!(grown, fixed);
    grown
}

#[test]
fn the_offending_runs_are_shown_by_name_and_value() {
    let scratch = Scratch::new().with("s.tw", KEYED).with("t.csv", "go,k,v\n1,3,7\n0,3,9\n1,4,1\n1,3,8\n");
    scratch
        .run("run s.tw t.csv")
        .exits(1)
        .says("violated at event 3")
        .says("run at event 0: k = 3, v = 7")
        .says("run at event 3: k = 3, v = 8");
    assert_eq!(
        scratch.run("run s.tw t.csv --json").json()["properties"][0]["witness"][0],
        json!({ "first": 0, "last": 0, "values": { "k": 3, "v": 7 } })
    );
}

#[test]
fn nothing_passes_without_having_been_checked() {
    let scratch = Scratch::new()
        .with("s.tw", KEYED)
        .with("one.csv", "go,k,v\n1,3,7\n0,3,9\n")
        .with("apart.csv", "go,k,v\n1,3,7\n1,4,9\n")
        .with("none.csv", "go,k,v\n");
    scratch.run("run s.tw one.csv").exits(3).says("unexercised").says("1 run seen");
    scratch.run("run s.tw none.csv").exits(3).says("unexercised");
    scratch.run("run s.tw apart.csv").exits(3).says("no two runs met the premise");
    scratch.run("run s.tw apart.csv --allow-unexercised").exits(0).says("not exercised, which is allowed");
    scratch.run("run s.tw apart.csv --allow-unexercised t").exits(0);
    let open = "input s, d: bool; runs ops = from s to d; property t: forall a, b in ops: always a.d == b.d;";
    Scratch::new()
        .with("s.tw", open)
        .with("t.csv", "s,d\n1,0\n0,1\n1,0\n")
        .run("run s.tw t.csv")
        .exits(0)
        .says("2 runs seen, the last still open");
}

#[test]
fn an_unknown_value_counts_only_where_it_is_needed() {
    let idle = finding(KEYED, "go,k,v\nx,x,x\n0,z,\n1,3,7\n0,x,x\n1,3,8\n");
    assert_eq!((&idle["event"], &idle["incomplete"]), (&json!(4), &json!(null)));
    for table in ["go,k,v\n1,3,7\n1,3,x\n", "go,k,v\n1,3,7\nx,3,8\n", "go,k,v\n1,0,7\n1,x,8\n"] {
        let needed = finding(KEYED, table);
        assert_eq!(
            (&needed["verdict"], &needed["incomplete"], &needed["incomplete_at"]),
            (&json!("pending"), &json!("unknown_value"), &json!(1))
        );
    }
    let guarded = finding("input v: u8; property t: always (known(v) -> v < 9);", "v\n1\nx\n9\n");
    assert_eq!((&guarded["event"], &guarded["incomplete"]), (&json!(2), &json!(null)));
}

#[test]
fn several_files_share_their_runs_and_nothing_else() {
    let spec = format!(
        "{KEYED} property repeats: always freeze x = v: next never v == x; property last: always prev(k) != 3;"
    );
    let scratch =
        Scratch::new().with("s.tw", spec).with("a.csv", "go,k,v\n1,1,8\n1,3,7\n").with("b.csv", "v,k,go\n8,3,1\n");
    for options in ["", "--bounded"] {
        let report = scratch.run(&format!("run s.tw a.csv b.csv --json {options}")).exits(1).json();
        assert_eq!(
            report["properties"].as_array().unwrap().iter().map(|it| it["event"].as_u64()).collect::<Vec<_>>(),
            [Some(2), None, None]
        );
    }
    scratch.run("run s.tw a.csv b.csv").says("(b.csv, event 0)");
}

#[test]
fn an_obligation_says_what_it_holds_and_since_when() {
    for bound in [10, 40] {
        let spec = format!(
            "input req, rsp: bool; input id: u16; property t: always (req -> freeze x = id: eventually[1..={bound}] (rsp && id == x));"
        );
        let table = format!("req,rsp,id\n1,0,7\n1,0,0x1003\n0,1,7\n{}", "0,0,0\n".repeat(50));
        assert_eq!(
            finding(&spec, &table)["witness"],
            json!([{ "first": 1, "last": 1 + bound, "values": { "x": 0x1003 } }])
        );
        Scratch::new()
            .with("s.tw", spec)
            .with("t.csv", table)
            .run("run s.tw t.csv")
            .exits(1)
            .says("x = 4099 (0x1003), taken from `id` at event 1");
    }
}

#[test]
fn run_says_when_no_verdict_is_possible_any_more() {
    let spec = "input v: u16; automaton block { reg r: u16;
        state scan initial { on v != 0 goto scan; on v != 0 goto watch { r = v; } }
        state watch { on v == r goto violated; on v != r && v != 0 goto watch; } }";
    assert_eq!(finding(spec, "v\n1\n2\n")["ended_at"], json!(null));
    Scratch::new()
        .with("s.tw", spec)
        .with("t.csv", "v\n1\n2\n0\n1\n")
        .run("run s.tw t.csv")
        .exits(0)
        .says("ended at event 2: no verdict is possible");
    let open_ended = "input a, b: bool; property t: if a then (always eventually b) else (always b);";
    assert_eq!(findings(open_ended, "a,b\n1,1\n1,0\n", "--finished")[0]["verdict"], "violated");
}

#[test]
fn a_value_that_is_dropped_raises_no_false_alarm() {
    let spec = "input req, rsp: bool; input asked, told: u16; property t with capacity 1: forall x in u16: !(rsp && told == x) weak_until (req && asked == x);";
    let found = findings(spec, "req,asked,rsp,told\n1,1,0,0\n1,2,0,0\n0,0,1,2\n0,0,1,1\n", "--bounded").remove(0);
    assert_eq!((&found["verdict"], &found["incomplete"]), (&json!("pending"), &json!("capacity")));
}

#[test]
fn a_value_may_be_bound_at_the_end_of_a_delay() {
    let table = "go,v\n1,1\n0,2\n0,3\n0,4\n0,5\n0,6\n0,7\n0,8\n0,7\n";
    for body in ["freeze x = v: next always v != x", "forall x in u16: always (v == x -> next always v != x)"] {
        let found =
            finding(&format!("input go: bool; input v: u16; property t: always (go -> next[6] {body});"), table);
        assert_eq!((&found["verdict"], &found["event"]), (&json!("violated"), &json!(8)), "{body}");
    }
}

#[test]
fn what_leaves_a_pool_together_is_all_kept() {
    let spec = "input v, z: u16; property t with capacity 30: always freeze x = v: always[1..=40] next[3] z <= x;";
    let found = finding(spec, "v,z\n9,0\n1,0\n9,0\n9,0\n9,0\n9,2\n");
    assert_eq!((&found["verdict"], &found["event"]), (&json!("violated"), &json!(5)));
}

#[test]
fn a_guess_ends_when_no_value_is_left() {
    let values: String = (0..300).rev().chain([0]).map(|value| format!("{value}\n")).collect();
    let found = finding(
        "input v: u9; property t with capacity 300: exists x in 0..=299: always v != x;",
        &format!("v\n{values}"),
    );
    assert_eq!((&found["verdict"], &found["event"]), (&json!("violated"), &json!(299)));
}

#[test]
fn the_spellings_of_the_papers_properties_agree() {
    let groups: [&[&str]; 3] = [
        &[
            "property a: forall x in u16: [t == x] max X: ([t == x] false) && [t != x] X;",
            "property b: freeze x = t: next never t == x;",
            "automaton c { reg r: u16; state s initial { on true goto w { r = t; } } state w { on t == r goto violated; on t != r goto w; } }",
            "reg later: bool next true; runs r = each; property d: forall a, b in r: !a.later && b.later -> a.t != b.t;",
        ],
        &[
            "property a: freeze x = t: next max X(p: u16 = x): t != p && freeze y = t: next X(y);",
            "property b: always forall x in u16: [t == x] t != x;",
            "automaton c { reg r: u16; state s initial { on true goto w { r = t; } } state w { on t == r goto violated; on t != r goto w { r = t; } } }",
            "runs r = each; property d with window 1: forall a, b in r: a < b -> a.t != b.t;",
        ],
        &[
            "property a: max X: (forall x in u16: [t == x] max Y: ([t == x] false) && [t != x] Y) && next X;",
            "property b: forall x in u16: t != x weak_until (t == x && next never t == x);",
            "automaton c { reg r: u16; state s initial { on true goto s; on true goto w { r = t; } } state w { on t == r goto violated; on true goto w; } }",
            "runs r = each; property d: forall a, b in r: a != b -> a.t != b.t;",
        ],
    ];
    let (mut random, mut violations) = (fastrand::Rng::with_seed(1), 0);
    for (group, _) in groups.iter().flat_map(|group| (0..12).map(move |round| (group, round))) {
        let table: String = (0..14).map(|_| format!("{}\n", random.u16(..24) * 1000)).collect();
        let events: Vec<_> =
            findings(&format!("input t: u16; {}", group.join("\n")), &format!("t\n{table}"), "--bounded")
                .iter()
                .map(|it| it["event"].as_u64())
                .collect();
        assert_eq!(events, [events[0]; 4], "{table}");
        violations += usize::from(events[0].is_some());
    }
    assert!((12..30).contains(&violations), "{violations}");
}

#[test]
fn a_page_lists_the_words_before_each_run_and_a_trigger_keeps_their_names() {
    let [spec, capture] = ["fresh_nonce.tw", "secure_element.sr"].map(|name| root().join("examples/wires").join(name));
    let spec = std::fs::read_to_string(spec).unwrap() + "property quiet: never (bus.valid && bus.data == 0x16);";
    let scratch = Scratch::new().with("s.tw", spec);
    scratch.run_with(&["run", "s.tw", capture.to_str().unwrap(), "--report", "r.html"]).exits(1).says("by `bus.valid`");
    let page = std::fs::read_to_string(scratch.path("r.html")).unwrap();
    let ends = ["the end of run0", "the end of run1", "the verdict"].map(|end| {
        let table = page.split(&format!("Words of bus up to {end}")).nth(1).unwrap();
        table.lines().find(|line| line.contains(">data<")).unwrap()
    });
    let nonce = "<td>52</td><td>44</td><td>72</td><td>fd</td></tr>";
    assert!(ends[0].ends_with(nonce) && ends[1].ends_with(nonce) && ends[2].ends_with("<td>16</td></tr>"), "{ends:?}");
}
