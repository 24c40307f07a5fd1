use twinwatch_lang::Diagnostic;

use super::property::analyse;
use super::trigger::{TriggerFuels, stream_trigger};
use crate::normalise::{Formula, normalise};
use crate::options::Target;
use crate::readout::Reason;
use crate::store_plan::{StorePlan, describe};

const SIGNALS: &str = "input req, ack, ok, start, done: bool; input k: u4; input v, w: u32;
    let bad = req && !ok;
    runs each_one = each; runs ops = from start to done;";

fn analysed(formula: &str, target: Target) -> Result<StorePlan, Vec<Diagnostic>> {
    let spec = twinwatch_lang::compile(&format!("{SIGNALS} property p: {formula};")).unwrap();
    analyse(normalise(&spec)?, target.into())
}

fn trigger(formula: &str) -> Option<String> {
    describe(&analysed(formula, Target::Host).unwrap(), 0).trigger
}

#[test]
fn the_plan_of_a_table() {
    let plan = analysed("forall a, b in each_one: a.k == b.k -> abs(a.v - b.v) <= 2", Target::Device);
    insta::assert_snapshot!(plan.unwrap().to_string());
}

#[test]
fn the_plan_of_a_tree() {
    let plan = analysed("forall a, b in ops: a.k == b.k -> always a.done == b.done", Target::Device);
    insta::assert_snapshot!(plan.unwrap().to_string());
}

#[test]
fn the_plan_of_a_deadline() {
    let plan = analysed("always (req -> eventually[1..=100] ack)", Target::Host);
    insta::assert_snapshot!(plan.unwrap().to_string());
}

#[test]
fn a_trigger_does_not_depend_on_spelling() {
    for formula in [
        "always (req -> eventually[1..=9] ack)",
        "always (!req || (eventually[1..=9] ack))",
        "never (req && (always[1..=9] !ack))",
        "!(eventually (req && (next !ack)))",
        "always (if req then next ack else true)",
        "always (req -> ok)",
        "always (ok || !req)",
        "never (req && v == 0)",
        "never bad",
        "always (req && !ok -> false)",
        "max X: ([req] ack) && ([true] X)",
        "always (req -> freeze n = v: next always v != n)",
    ] {
        assert_eq!(trigger(formula).as_deref(), Some("`req`"), "{formula}");
    }
}

#[test]
fn triggers_nest_and_join() {
    assert_eq!(trigger("always (start -> next (req -> ack))").unwrap(), "`start` and then `req`");
    assert_eq!(trigger("always ((req -> ok) && (ack -> !ok))").unwrap(), "`req` or `ack`");
    assert_eq!(trigger("never (req && ack)").unwrap(), "`req || ack`");
}

#[test]
fn a_trigger_outlasts_the_fuel_for_nested_guards() {
    let hard =
        "(eventually[1..=3] next[2] req) && (eventually[2..=6] next[2] ack) && (always[1..=3] eventually[1..=4] done)";
    let starved = |formula: String| {
        let spec = twinwatch_lang::compile(&format!("{SIGNALS} property p: {formula};")).unwrap();
        let mut normal = normalise(&spec).unwrap();
        let Ok(Formula::Stream(source, _)) = normal.formulas[0] else { panic!("{formula} is on the stream") };
        let fuels = TriggerFuels::default();
        fuels.nested.pay_for_nodes(1 << 24);
        stream_trigger(&mut normal.spec, &spec.properties[0], source, &fuels).unwrap().text
    };
    assert_eq!(starved(format!("always (start -> next (({hard}) -> ok))")), "`start`");
    assert!(starved(format!("always (({hard}) -> ok)")).starts_with("`(eventually"));
}

#[test]
fn what_every_event_checks_has_no_trigger() {
    for formula in ["never req", "always k < 9", "always (ok && (req -> ack))", "max X: ([req] false) && ([true] X)"] {
        assert_eq!(trigger(formula), None, "{formula}");
    }
}

#[test]
fn a_premise_does_not_depend_on_spelling() {
    for (runs, formula) in [
        ("each_one", "a.k == b.k -> a.v == b.v"),
        ("each_one", "a.v != b.v -> a.k != b.k"),
        ("each_one", "!(a.k == b.k && a.v != b.v)"),
        ("each_one", "a.k == b.k -> abs(a.v - b.v) <= 2"),
        ("ops", "a.k == b.k -> always a.done == b.done"),
        ("ops", "(always a.done == b.done) || a.k != b.k"),
        ("ops", "a.v == b.v weak_until a.k != b.k"),
        ("ops", "always (a.k == b.k -> a.v == b.v)"),
        ("ops", "a.k == b.k -> ((always a.done == b.done) && (eventually[0..=9] a.done))"),
    ] {
        let trigger = trigger(&format!("forall a, b in {runs}: {formula}"));
        assert!(matches!(trigger.as_deref(), Some("`a.k == b.k`" | "`b.k == a.k`")), "{formula}: {trigger:?}");
    }
    let rising = trigger("forall a, b in each_one: a < b && a.k == b.k -> a.v < b.v").unwrap();
    assert!(rising.contains(".k == ") && !rising.contains(".v"), "{rising}");
}

#[test]
fn a_premise_is_what_is_spelled_unless_a_key_is_demanded() {
    let apart = "a.v < b.w || b.v < a.w";
    for (runs, formula, expected) in [
        ("each_one", format!("a.k != b.k -> {apart}"), Some("`b.k != a.k`")),
        ("each_one", format!("a.k == b.k -> a.ok || {apart}"), Some("`b.k == a.k`")),
        ("each_one", format!("a.k == b.k || {apart}"), None),
        ("each_one", "a.k != b.k -> abs(a.v - b.v) > 10".into(), Some("`b.k != a.k`")),
        ("each_one", "a.k == b.k && a.v != b.v -> a.w == b.w".into(), Some("`(b.k == a.k) && (b.v != a.v)`")),
        ("ops", "a.v != b.v -> always a.done == b.done".into(), Some("`b.v != a.v`")),
    ] {
        assert_eq!(trigger(&format!("forall a, b in {runs}: {formula}")).as_deref(), expected, "{formula}");
    }
    let near = trigger("forall a, b in each_one: abs(a.v - b.v) > 2 || a.w == b.w").unwrap();
    assert!(near.contains(".v") && !near.contains(".w"), "{near}");
}

#[test]
fn a_premise_is_never_the_violation_itself() {
    let trigger = trigger("forall a, b in each_one: (a.k == b.k) != (a.v == b.v) -> a.w != b.w").unwrap();
    assert!(trigger.contains(".k") && !trigger.contains(".w"), "{trigger}");
}

#[test]
fn keys_that_must_differ_need_no_premise() {
    for (runs, formula) in [
        ("each_one", "a != b -> a.v != b.v"),
        ("each_one", "a.v == b.v -> a == b"),
        ("each_one", "a != b && a.k == b.k -> a.v != b.v"),
        ("each_one", "a < b -> a.v < b.v"),
        ("ops", "initially (a.k == b.k -> a == b)"),
        ("ops", "a != b -> eventually a.v != b.v"),
    ] {
        assert_eq!(trigger(&format!("forall a, b in {runs}: {formula}")), None, "{formula}");
    }
}

#[test]
fn a_property_that_cannot_fail_is_refused() {
    for formula in [
        "forall a, b in each_one: a.k == b.k -> a.v == a.v",
        "forall a, b in ops: always a.k <= 15",
        "exists a in each_one: a.k > 15",
        "always (req -> req || ack)",
        "always k < 16",
    ] {
        let errors = analysed(formula, Target::Device).err().unwrap_or_default();
        assert!(errors.iter().any(|error| error.message.contains("cannot fail")), "{formula}");
    }
}

#[test]
fn only_a_tuple_that_can_be_cut_short_is_uneven() {
    for (formula, expected) in [
        ("always (a.done -> eventually[0..=2] b.done)", true),
        ("always a.done == b.done", false),
        ("(always a.done == b.done) && (eventually[0..=64] a.done)", false),
        ("a.k == b.k -> ((!a.done && !b.done) until (a.done && b.done))", false),
    ] {
        let explanation = describe(&analysed(&format!("forall a, b in ops: {formula}"), Target::Device).unwrap(), 0);
        assert_eq!(explanation.limits.iter().any(|(reason, _)| *reason == Reason::Uneven), expected, "{formula}");
    }
}
