//! What goes on after events were missed. `promises` holds random specs to the reference; these must also find things.

use fastrand::Rng;
use num_bigint::BigInt;
use twinwatch_plan::Target;

use crate::decoders::shown;
use crate::oracle::{Damage, monitor};
use crate::support::wires::{Levels, Traffic, table};
use crate::support::{Trace, compile, plan, seeds};

const TARGETS: [Target; 3] = [Target::Device, Target::BoundedHost, Target::Host];

/// The event of a verdict. `|` parts the events of a script, each is its inputs' values, and `?` is one that is missed.
fn decided_at(declarations: &str, script: &str) -> Option<usize> {
    let source = format!("input a, b, r: bool; input k: u16; {declarations}");
    let events: Vec<&str> = script.split('|').map(str::trim).collect();
    let event = |event: &&str| {
        let number = event.split(' ').find_map(|word| word.parse().ok()).unwrap_or(0);
        ["a", "b", "r"]
            .map(|name| u32::from(event.contains(name)))
            .into_iter()
            .chain([number])
            .map(BigInt::from)
            .collect()
    };
    let trace: Trace = events.iter().map(event).collect();
    let damage = Damage::losing((0..events.len()).filter(|&event| events[event] == "?"));
    let [device, bounded, host] =
        TARGETS.map(|target| monitor(&compile(&source), &plan(&source, target), &trace, &damage));
    assert_eq!(device.incomplete.map(|(_, reason)| reason), Some("lost_events"), "{source}");
    assert_eq!([bounded.verdict, host.verdict], [device.verdict; 2], "{source}");
    device.verdict.map(|(_, event)| event)
}

#[track_caller]
fn assert_decided(declarations: &str, scripts: &[(&str, Option<usize>)]) {
    for &(script, event) in scripts {
        assert_eq!(decided_at(declarations, script), event, "{declarations} on {script}");
    }
}

#[test]
fn a_property_of_inputs_goes_on_at_once() {
    assert_decided("property p: always (a -> next b);", &[("a|?|", None), ("a|?|a|", Some(3))]);
    assert_decided("property p: eventually (a && next b);", &[("a|?|b", None), ("?|a|b", Some(2))]);
    let once = "property p: always (a -> freeze v = k: next always (b -> k != v));";
    assert_decided(once, &[("a 7|?|b 7", None), ("a 7|?|a 8|b 8", Some(3))]);
    assert_decided("property p: a until b;", &[("a|?|", None)]);
}

#[test]
fn a_window_starts_empty() {
    for window in [3, 40] {
        for formula in ["x != y -> x.k != y.k", "x.k == y.k -> x.a == y.a"] {
            let spec = format!("runs all = each; property p with window {window}: forall x, y in all: {formula};");
            assert_decided(&spec, &[("1|2|?|a 2|a 1", None), ("1|?|5|a 5", Some(3))]);
        }
    }
}

#[test]
fn runs_are_kept_unless_a_reset_may_have_been_missed() {
    let fresh =
        |clauses| format!("runs all = each when a; property p {clauses}: forall x, y in all: x != y -> x.k != y.k;");
    assert_decided(&fresh(""), &[("a 1|?|a 1", Some(2))]);
    assert_decided(&fresh("reset r"), &[("a 1|?|a 1", None), ("a 1|?|a 2|a 2", Some(3))]);
}

#[test]
fn the_past_is_trusted_once_it_has_been_seen_again() {
    assert_decided("property p: always (a -> prev(b));", &[("|?|a", None), ("|?||a", Some(3))]);
    assert_decided("property p: always (a -> once[0..=2] b);", &[("?|||a", Some(3)), ("?||a", None)]);
    assert_decided("property p: always (a -> once b);", &[("?||||a", None)]);
    let counted = "reg n: u4 next if r then 0 else (n + a) as u4; property p: always (b -> n == k);";
    assert_decided(counted, &[("a|?|b 2", None), ("a|?|r|a|b 2", Some(4))]);
    let shifted = "reg w: u2 next (w << 1 | a) as u2; property p: always (b -> w == k);";
    assert_decided(shifted, &[("?|a|b 3", None), ("?||a|b 3", Some(3))]);
}

#[test]
fn a_property_with_a_reset_goes_on_from_there() {
    assert_decided("property p reset r: !a weak_until b;", &[("?|a", None), ("?|a|r|a", Some(3))]);
    let queue = "queue q reset r with depth 1 { push when a { k }; pop when b; }
                 property p: always (b -> q.found && q.k == k);";
    assert_decided(queue, &[("?|b 1", None), ("a 1|?|a 2|b 2|r|a 3|b 3|b 3", Some(7))]);
    let opened = "property p reset r: always (b -> freeze v = k: once (a && k == v));";
    assert_decided(opened, &[("?|b 1", None), ("?|r|a 1|b 1|b 2", Some(4))]);
    let timed =
        |clauses| format!("runs ops = from a to b; property p {clauses}: forall x, y in ops: always x.b == y.b;");
    assert_decided(&timed("reset r"), &[("a|?|b|a|b|a||b", None), ("a|?|r|a|b|a||b", Some(6))]);
    assert_decided(&timed(""), &[("a|?|b|a|b|a||b", None)]);
}

#[test]
fn an_assumption_may_have_failed_unseen() {
    assert_decided("assume k < 9; property p: never a;", &[("?|a", None)]);
    assert_decided("property p assuming k < 9: never a;", &[("?|a", None)]);
}

/// Some traffic with a pause after it, so that a wire with no clock falls silent.
fn with_pause(traffic: &Traffic) -> Levels {
    let rest = traffic.levels[traffic.levels.len() - 1].clone();
    [traffic.levels.clone(), vec![rest; 1500]].concat()
}

/// The decoder's words come in beside its wires, as they are without a loss. So one that differs after a loss is an alarm.
#[test]
fn a_decoder_is_trusted_from_the_next_frame() {
    for seed in seeds(3) {
        for sender in [Traffic::uart, Traffic::spi, Traffic::i2c, Traffic::can] {
            let random = &mut Rng::with_seed(seed);
            let traffic = sender(random);
            let decoder = traffic.spec.replace(");", ", STRICT = false);");
            // Noise takes the decoder into states that no sender does.
            let mut noisy = traffic.levels.clone();
            for _ in 0..10 {
                let event = random.usize(..noisy.len());
                noisy[event..].iter_mut().take(random.usize(1..40)).for_each(|levels| levels[0] = !levels[0]);
            }
            let levels = [noisy, with_pause(&traffic), traffic.levels.clone()].concat();
            let members: Vec<String> = traffic.members.iter().map(|member| format!("bus.{member}")).collect();
            let words =
                shown(&decoder, &table(traffic.wires, &levels), "true", &format!("bus.valid,{}", members.join(",")));

            let told = traffic.members.join(", ");
            let source = format!(
                "{decoder} input valid: bool; input {told}: u64; \
                 property same: always (bus.valid == valid && (bus.valid -> ({}, 0) == ({told}, 0)));",
                members.join(", ")
            );
            let event = |(levels, words): (&Vec<bool>, &Vec<u64>)| {
                levels.iter().map(|&level| level.into()).chain(words.iter().map(|&word| word.into())).collect()
            };
            let mut trace: Trace = levels.iter().zip(&words).map(event).collect();
            let resumed = levels.len() - traffic.levels.len();
            let lie = (resumed..levels.len()).find(|&event| words[event][0] == 1).unwrap();
            *trace[lie].last_mut().unwrap() ^= BigInt::from(1);

            let (spec, device) = (compile(&source), plan(&source, Target::Device));
            for _ in 0..4 {
                let gap = |_| {
                    let from = random.usize(..2 * traffic.levels.len());
                    from..(from + (1 << random.u32(..9))).min(2 * traffic.levels.len())
                };
                let said = monitor(&spec, &device, &trace, &Damage::losing((0..3).flat_map(gap)));
                assert_eq!(said.verdict.map(|(_, event)| event), Some(lie), "seed {seed}: {source}");
            }
        }
    }
}
