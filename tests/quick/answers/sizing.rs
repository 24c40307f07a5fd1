//! What a capture needs of a fixed monitor, and of the host's memory.

use serde_json::json;

use crate::support::{Scratch, findings};

fn table(header: &str, rows: u64, row: impl Fn(u64) -> String) -> String {
    (0..rows).map(row).fold(format!("{header}\n"), |table, row| table + &row + "\n")
}

#[test]
fn the_sizes_that_are_reported_are_enough_and_no_more() {
    let cases = [
        ("property t WITH: always (s -> freeze x = v: eventually[0..=9000] (d && x <= v));", json!([1, null])),
        ("runs r = each when s; property t WITH: forall a, b in r: a.v * b.v != 9999;", json!([12, null])),
        ("runs r = from s to d; property t WITH: forall a, b in r: always a.v * b.v != 9999;", json!([12, 5])),
    ];
    let table =
        table("s,d,v", 60, |event| format!("{},{},{event}", u8::from(event % 5 == 0), u8::from(event % 5 == 4)));
    for (property, sizes) in cases {
        let finding = |clauses: &str, options: &str| {
            findings(&format!("input s, d: bool; input v: u16; {}", property.replace("WITH", clauses)), &table, options)
                .remove(0)
        };
        let sizing = &finding("", "")["sizing"];
        assert_eq!(json!([sizing["capacity"], sizing["length"]]), sizes, "{property}");
        let (capacity, length) = (sizes[0].as_u64().unwrap(), sizes[1].as_u64());
        let incomplete = |capacity: u64, length: Option<u64>| {
            finding(
                &format!(
                    "with capacity {capacity}{}",
                    length.map_or(String::new(), |length| format!(", length {length}"))
                ),
                "--bounded",
            )["incomplete"]
                .clone()
        };
        assert_eq!(incomplete(capacity, length), json!(null), "{property}");
        assert!(capacity == 1 || incomplete(capacity - 1, length) == "capacity", "{property}");
        assert!(length.is_none_or(|length| incomplete(capacity, Some(length - 1)) == "length"), "{property}");
    }
}

#[test]
fn stores_that_may_have_missed_something_give_no_sizes() {
    // The runs differ only in their second event.
    let runs = table("s,d,v", 12, |event| if event % 2 == 0 { "1,0,0".to_owned() } else { format!("0,1,{event}") });
    let overlapping = runs.replacen("1,0,0", "1,0,0\n1,0,0", 1);
    let cases = [
        ("capacity 2, length 4", &runs, "capacity"),
        ("capacity 8, length 1", &runs, "length"),
        ("capacity 2, length 4", &overlapping, "overlap"),
    ];
    for (sizes, table, reason) in cases {
        let spec = format!(
            "input s, d: bool; input v: u16; runs r = from s to d;
             property t with {sizes}: forall a, b in r: always a.v * b.v != 9999;"
        );
        assert_eq!(findings(&spec, table, "")[0]["sizing"]["capacity"], 6, "{reason}");
        let bounded = findings(&spec, table, "--bounded").remove(0);
        assert_eq!(bounded["incomplete"], reason);
        assert_eq!(
            json!([bounded["sizing"]["capacity"], bounded["sizing"]["length"]]),
            json!([null, null]),
            "{reason}"
        );
    }
}

const UNIQUE: &str = "input v: u32; runs r = each; property t: forall a, b in r: a != b -> a.v != b.v;";

#[test]
fn keys_after_the_verdict_do_not_count() {
    let table = table("v", 5000, |event| if event == 700 { 0 } else { event }.to_string());
    assert_eq!(findings(UNIQUE, &table, "")[0]["sizing"]["capacity"], 700);
}

#[test]
fn at_the_memory_limit_a_property_is_incomplete() {
    let scratch =
        Scratch::new().with("s.tw", UNIQUE).with("t.csv", table("v", 500_000, |event| (event % 499_999).to_string()));
    let stopped = scratch.run("run s.tw t.csv --memory-limit 4MiB");
    assert!(!stopped.stdout.contains("a fixed monitor needs"));
    stopped.exits(3).says("incomplete (capacity)").says("--memory-limit");
    scratch.run("run s.tw t.csv --json").exits(1);
}
