//! Random specs against the reference semantics: the host simulation equals it, and fixed monitors keep their promises.

use twinwatch_lang::Type;
use twinwatch_plan::{StoreKind, Target};
use twinwatch_reference::{Verdict, judge};
use twinwatch_sim::Simulator;

use crate::oracle::{Damage, Tally, assert_batches_agree, examine, examine_all, monitor, sample, sweep};
use crate::support::random::{Family, Sample};
use crate::support::samples::LONG_DELAYS;
use crate::support::{Trace, compile, plan, seeds};

const COMMON: [(&str, usize); 3] = [("pending", 100), ("decided late", 100), ("needed an unknown value", 100)];
const RECOVERS: [(&str, usize); 1] = [("caught after a loss", 20)];
const STARVED: [(&str, usize); 2] = [("starved", 100), ("caught while starved", 20)];

#[test]
fn pairs_of_events() {
    let stores = [StoreKind::Registers, StoreKind::DirectTable, StoreKind::HashedTable, StoreKind::Pool]
        .map(|kind| (kind.name(), 10));
    sweep(Family::Pairs, 300, 40).assert_at_least(&[&COMMON[..], &STARVED, &stores, &RECOVERS].concat());
}

#[test]
fn temporal_formulas_over_runs() {
    let stores = [StoreKind::Tree, StoreKind::Pool, StoreKind::Constraints].map(|kind| (kind.name(), 30));
    sweep(Family::Runs, 300, 40).assert_at_least(&[&COMMON[..], &STARVED, &stores, &RECOVERS].concat());
}

#[test]
fn temporal_formulas_on_a_stream() {
    let tally = sweep(Family::Stream, 400, 30);
    tally.assert_at_least(&[&COMMON[..], &RECOVERS].concat());
    assert_eq!(tally.0["starved"], 0);
    assert!(tally.0["early"] * 5 < tally.0["decided late"], "{tally:?}");
}

#[test]
fn formulas_with_data() {
    let stores = [StoreKind::Registers, StoreKind::DirectTable, StoreKind::HashedTable, StoreKind::Pool]
        .map(|kind| (kind.name(), 5));
    sweep(Family::Data, 300, 24).assert_at_least(&[&COMMON[..], &STARVED, &stores, &RECOVERS].concat());
}

/// More of these are refused, since no fixed monitor holds them.
#[test]
fn data_bound_among_temporal_operators() {
    let tally = examine_all(Family::Nested, 100, 24);
    tally.assert_at_least(&[("pending", 50), ("decided late", 50), ("starved", 30), (StoreKind::Pool.name(), 15)]);
}

#[test]
fn register_automata() {
    let stores = [StoreKind::Registers, StoreKind::DirectTable, StoreKind::Pool].map(|kind| (kind.name(), 5));
    sweep(Family::Automata, 500, 24).assert_at_least(&[&COMMON[..], &STARVED, &stores, &RECOVERS].concat());
}

#[test]
fn what_the_host_finds_by_an_index() {
    sweep(Family::Indexed, 160, 36).assert_at_least(&[&COMMON[..], &[(StoreKind::Pool.name(), 80)]].concat());
}

#[test]
fn queues() {
    sweep(Family::Queues, 150, 40)
        .assert_at_least(&[&COMMON[..], &STARVED[..1], &[(StoreKind::Queue.name(), 100)]].concat());
}

#[test]
fn keyed_registers() {
    let stores = [StoreKind::DirectTable, StoreKind::HashedTable].map(|kind| (kind.name(), 20));
    sweep(Family::KeyedRegisters, 120, 40).assert_at_least(&[&COMMON[..], &[("starved", 10)], &stores].concat());
}

/// A fixed monitor keeps only a long window in a table.
#[test]
fn long_windows() {
    let formulas = ["a != b -> a.w != b.w", "a.w == b.w -> a.flag == b.flag", "a != b && a.flag -> a.w != b.w"];
    let mut tally = Tally::default();
    for (seed, formula) in seeds(6).zip(formulas.iter().cycle()) {
        // Keys come round again after about a window, and `flag` changes seldom.
        let source = format!(
            "input p, q, r: bool;\nreg count: u8 next if count >= 16 && (q || r) then 0 else min(count + 1, 30);\n\
reg flag: bool next flag != (count == 18);\nlet w = count << {};\nruns each_p = each when p || q || r || count > 0;\n\
property t reset count == 19 with window 17: forall a, b in each_p: {formula};\n",
            seed % 2 * 12
        );
        examine(&Sample::new(source, seed, 70), &mut tally);
    }
    tally.assert_at_least(&[(StoreKind::Queue.name(), 6), ("decided late", 6)]);
}

/// A long `prev[n]` is a ring in RAM.
#[test]
fn long_delays() {
    let mut tally = Tally::default();
    for (seed, source) in seeds(24).zip(LONG_DELAYS.iter().cycle()) {
        assert!(!plan(source, Target::Device).circuit.memories.is_empty(), "{source}");
        examine(&Sample::new(source.to_string(), seed, 90), &mut tally);
    }
    tally.assert_at_least(&[("decided late", 20), ("needed an unknown value", 20), ("caught after a loss", 1)]);
}

/// No order of the inputs gives one small BDD for all the ways to stay, so they remain several edges.
#[test]
fn transitions_with_one_effect_take_one_slot() {
    for bits in [14, 40] {
        let inputs = String::from_iter((0..bits).map(|bit| format!(", x{bit}, y{bit}")));
        let pairs = (0..bits).map(|bit| (bit, bit)).chain((0..bits).map(|bit| (bit, bits - 1 - bit)));
        let stays = String::from_iter(pairs.map(|(x, y)| format!("on x{x} && y{y} goto waiting;\n")));
        let source = format!(
            "input v, w: u14;\ninput p{inputs}: bool;\nautomaton t with capacity 2 {{\nreg held: u14;\nreg other: u14;\n\
             state idle initial {{ on true goto idle; on p goto waiting {{ held = v; other = w; }} }}\n\
             state waiting {{\n{stays}on (v & held) == (w ^ other) + 3 goto violated;\n}}\n}}\n"
        );
        let event = |(v, p)| Vec::from_iter([vec![v, 0, p], vec![1; 2 * bits]].concat().into_iter().map(Into::into));
        let trace: Trace = [(7, 1), (0, 0), (0, 0), (0, 0), (3, 0)].map(event).into();
        let said = monitor(&compile(&source), &plan(&source, Target::Device), &trace, &Damage::default());
        assert_eq!((said.incomplete, said.verdict), (None, Some((Verdict::Violated, 4))));

        let mut tally = Tally::default();
        examine(&Sample::new(source, 0, 20), &mut tally);
        tally.assert_at_least(&[(StoreKind::Pool.name(), 1)]);
    }
}

#[test]
fn two_wide_keys_with_one_digest_are_no_repeat() {
    let source = "input key: u96; runs all = each; property t: forall a, b in all: a != b -> a.key != b.key;";
    let twin = (1u64 << 32) + 270_369;
    let trace: Trace = [0, twin, 5 << 32, twin].map(|key| vec![key.into()]).into();
    let said = monitor(&compile(source), &plan(source, Target::Device), &trace, &Damage::default());
    assert_eq!((said.incomplete, said.verdict), (Some((1, "capacity")), Some((Verdict::Violated, 3))));
    assert_eq!(said.witness, [(1, 1), (3, 3)]);
}

/// As automata these would hold too many values, or guess more than once.
#[test]
fn values_bound_within_a_few_events() {
    let formulas = [
        "always (p -> exists x in u14: always[1..=2] next (w != x -> q))",
        "always (p -> forall x in u14: eventually[1..=3] next[2] (q -> w + 1 != x))",
        "always (p -> (!q weak_until freeze x = w: next[2] eventually[0..=6] (q && w == x)))",
    ];
    let mut tally = Tally::default();
    for (seed, formula) in (0..).zip(formulas) {
        let source = format!("input p, q: bool;\ninput w: u14;\nproperty t: {formula};\n");
        examine(&Sample::new(source, seed, 16), &mut tally);
    }
    assert_eq!((tally.0.get("refused"), tally.0.get("cannot fail")), (None, None));
}

/// The capture ends before the event that `next` speaks of.
#[test]
fn a_debt_is_seen_through_constants_and_equal_cases() {
    let soon = "eventually[0..=2] q";
    let formulas = [
        (format!("CHECKED -> {soon}"), true),
        (format!("!CHECKED || {soon}"), true),
        (format!("(!CHECKED && q) || {soon}"), true),
        (format!("if CHECKED then {soon} else q"), true),
        (format!("if CHECKED then q else {soon}"), false),
        (format!("if p then {soon} else eventually[0..=3] !q"), true),
        (format!("if p then {soon} else false"), true),
        (format!("if p then {soon} else q"), false),
    ];
    for (formula, is_owed) in formulas {
        let source = format!("const CHECKED = true;\ninput p, q: bool;\nproperty t: always (p -> next ({formula}));\n");
        let trace: Trace = vec![vec![1.into(), 0.into()]];
        let said = monitor(&compile(&source), &plan(&source, Target::Host), &trace, &Damage::default());
        assert_eq!(!said.owed.is_empty(), is_owed, "{formula}");
        examine(&Sample::new(source, 0, 6), &mut Tally::default());
    }
}

/// As automata these have too many states.
#[test]
fn many_short_waits_at_once() {
    let formulas = [
        "eventually forall a, b in n: eventually[1..=3] next[2] (a.s || b.s)",
        "always exists a, b in n: always[1..=3] next[2] (a.s && !b.s)",
    ];
    let mut tally = Tally::default();
    for (seed, formula) in (0..).zip(formulas) {
        examine(&Sample::new(format!("lanes n[3] {{ s: bool }}\nproperty t: {formula};\n"), seed, 30), &mut tally);
    }
    assert_eq!(tally.0.get("refused"), None);
}

#[test]
fn the_past_of_a_value() {
    let stores = [StoreKind::HashedTable, StoreKind::Pool].map(|kind| (kind.name(), 8));
    sweep(Family::DataPast, 90, 24)
        .assert_at_least(&[&[("pending", 50), ("decided late", 50), ("starved", 10)][..], &stores].concat());
}

#[test]
fn durations_of_runs() {
    let stores = [StoreKind::Registers, StoreKind::DirectTable, StoreKind::HashedTable].map(|kind| (kind.name(), 3));
    sweep(Family::Durations, 60, 30)
        .assert_at_least(&[&[("pending", 100), ("decided late", 40)][..], &stores].concat());
}

#[test]
fn lanes_in_any_alternation() {
    sweep(Family::Lanes, 200, 24).assert_at_least(&COMMON);
}

#[test]
fn quantifiers_over_a_model() {
    sweep(Family::Model, 200, 16).assert_at_least(&[
        ("pending", 50),
        ("decided late", 50),
        (StoreKind::DirectTable.name(), 20),
    ]);
}

/// The witness carries the value of an expression out, so that it can be checked against the reference's.
#[test]
fn arithmetic_is_exact() {
    let is_exact = |sample: &Sample| {
        let source = &sample.source;
        let declarations = &source[..source.find("property").unwrap()];
        let spec = compile(source);
        let trace: Trace = sample.traces(&spec, &plan(source, Target::Device).circuit).concat();
        assert_batches_agree(&spec, &plan(source, Target::Host), &trace, &mut fastrand::Rng::with_seed(sample.seed));
        let probed = format!("{declarations}reg at: u8 next (at + 1) as u8;\n");
        let properties: String = (0..trace.len())
            .map(|event| format!("property p{event}: exists a in all: a.at == {event} && known(a.e0);\n"))
            .collect();
        let probes = plan(&format!("{probed}{properties}"), Target::Device);
        let mut simulator = Simulator::new(&probes.circuit);
        for values in &trace {
            values.iter().zip(&spec.inputs).enumerate().for_each(|(index, (value, input))| {
                simulator.set_input(index, &Type::unsigned(input.ty.width).wrap(value).to_u64_digits().1);
            });
            simulator.step();
        }
        let claim = |(event, property): (usize, &twinwatch_plan::PropertyPlan)| {
            let reading = property.readout.runs[0].values.iter().find(|reading| reading.name == "e0").unwrap();
            format!("(at == {event} -> e0 == {})", reading.ty.wrap(&simulator.output(reading.at).into()))
        };
        let claims: Vec<String> = probes.properties.iter().enumerate().map(claim).collect();
        let claimed = compile(&format!("{probed}property exact: always ({});", claims.join(" && ")));
        assert_eq!(judge(&claimed, &trace)[0].verdict, None, "{claims:?} on {trace:?}");
    };
    seeds(300).for_each(|seed| sample(Family::Arithmetic, seed, 4).check(is_exact));
}

#[test]
fn a_failure_shrinks_to_its_cause() {
    let source = "input p, q: bool;\ninput k: u2;\nlet unused = prev(p);\n\
        property t when q: always ((p || (k == 1)) -> ((next (q)) && (k != 3)));\n";
    let pretends_to_fail = |sample: &Sample| {
        let spec = compile(&sample.source);
        let Ok(plan) = twinwatch_plan::plan(&spec, Target::Device) else { return };
        let traces = sample.traces(&spec, &plan.circuit);
        assert!(!(sample.source.contains("k != 3") && traces.concat().iter().any(|event| event[2] == 2.into())));
    };
    let (_, smallest) = Sample::new(source.to_owned(), 0, 20).smallest_failure(pretends_to_fail).unwrap();
    let shown = format!("{smallest:?}");
    assert!(shown.ends_with("input k: u2;\nproperty t: always (k != 3);\n\np,q,k\n0,0,2\n"), "{shown}");
}
