//! The conformance cases, on the host and on every back end.

use std::path::Path;

use serde_json::Value;

use crate::support::*;

fn conforms(case: &Path) {
    let spec = case.join(case.file_name().unwrap()).with_extension("tw");
    let expected: serde_json::Map<String, Value> =
        serde_json::from_slice(&std::fs::read(case.join("expected.json")).unwrap()).unwrap();
    let agrees = |report: &Value, trace: &str, on_device: bool| {
        let (found, expected) = (report["properties"].as_array().unwrap(), expected[trace].as_array().unwrap());
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(expected) {
            // Only the host knows when a capture has ended.
            for (key, value) in
                expected.as_object().unwrap().iter().filter(|(_, value)| !(on_device && *value == "unexercised"))
            {
                assert_eq!(&found[key], value, "{key} of {} on {trace}", spec.display());
            }
        }
    };
    for trace in expected.keys() {
        for mode in [&[][..], &["--bounded"]] {
            let outcome = Outcome::of(command().arg("run").args([&spec, &case.join(trace)]).arg("--json").args(mode));
            agrees(&outcome.json(), trace, false);
            let has = |key: &str, test: fn(&Value) -> bool| {
                expected[trace].as_array().unwrap().iter().any(|property| test(&property[key]))
            };
            outcome.exits(if has("verdict", |verdict| verdict == "violated") {
                1
            } else {
                3 * i32::from(has("incomplete", Value::is_string))
            });
        }
    }
    let everywhere = ["--on", "verilator,icarus,native,qemu", "--json"];
    let report = Outcome::of(
        command().arg("cosim").arg(&spec).args(expected.keys().map(|trace| case.join(trace))).args(everywhere),
    )
    .exits(0)
    .json();
    assert_eq!(report["targets"].as_array().unwrap().len(), 4);
    expected.keys().enumerate().for_each(|(index, trace)| agrees(&report["traces"][index]["host"], trace, true));
}

fn family(name: &str) {
    shared("cases").iter().flat_map(|cases| entries(&cases.join(name))).for_each(|case| conforms(&case));
}

#[test]
fn pairs() {
    family("pairs");
}

#[test]
fn temporal() {
    family("temporal");
}

#[test]
fn data() {
    family("data");
}

#[test]
fn graybox() {
    family("graybox");
}

#[test]
fn lanes() {
    family("lanes");
}

#[test]
fn refusals_say_what_their_first_lines_ask() {
    let Some(folder) = shared("cases/refused") else { return };
    for spec in entries(&folder) {
        let phrases: &[&str] = match spec.file_stem().unwrap().to_str().unwrap() {
            "alternation" => &["no finite observation", "`lanes`", "model"],
            "ambiguous_always" => &["`(always req) -> next ack`", "`always (req -> next ack)`"],
            "ambiguous_until" => &["`(a && b) weak_until c`", "`a && (b weak_until c)`"],
            "circular" => &["`x` and `y` depend on each other", "`reg`"],
            "forgot_always" => &["first event alone", "`always (", "`initially ("],
            "may_not_fit" => &["can reach 256", "as u8", "min(count + 1, 255)"],
            "nested_guesses" => &["no fixed monitor", "`and` nested with `or`"],
            "ordered_guess" => &["only be compared with `==` and `!=`", "`freeze x = "],
            "recurrence" => &["no finite observation", "eventually[0..=N]"],
            "too_large" => &["1000000000000000 tuples", "the limit is 65536"],
            "unguarded" => &["`X` must stand under a step"],
            "unknown_name" => &[":3:22", "unknown name `don`", "did you mean `done`?"],
            "which_run" => &["`key` needs a run", "`a.key` or `b.key`"],
            other => panic!("what must the message for {other} say?"),
        };
        let outcome = phrases
            .iter()
            .fold(Outcome::of(command().arg("check").arg(&spec)).exits(2), |outcome, phrase| outcome.says(phrase));
        assert_eq!((outcome.stderr.matches("error:").count(), outcome.stdout.as_str()), (1, ""), "{}", outcome.stderr);
    }
}
