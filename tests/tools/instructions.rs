//! What firmware costs, in counts that do not depend on the machine.

use twinwatch_cosim::Episode;
use twinwatch_plan::Target;
use twinwatch_rust::monitor_bytes;

use crate::cost::{self, CORES};
use crate::support::{Scratch, entries, plan, root};

#[test]
fn tables_are_as_cheap_as_written_by_hand() {
    let scratch = Scratch::new();
    for (spec, episode, means, worst) in [
        (cost::DIRECT, cost::direct_events(), [31.0, 22.0], 34),
        (cost::HASHED, cost::hashed_events(), [86.0, 72.0], 140),
    ] {
        let subject = cost::generated(spec, |_| vec![episode]);
        for (core, mean) in CORES.iter().zip(means) {
            let cost = cost::measure(&subject, core, &scratch.path(""));
            assert!(
                cost.mean() <= mean && cost.worst() <= worst,
                "{}: {} and {} for {spec}",
                core.name,
                cost.mean(),
                cost.worst()
            );
            assert_eq!(cost.ram, monitor_bytes(&plan(spec, Target::Device).circuit)[0]);
            assert!(
                cost.stack <= 64 && cost.flash <= 400,
                "{}: {} bytes of stack, {} of code",
                core.name,
                cost.stack,
                cost.flash
            );
        }
    }
}

#[test]
fn a_queue_costs_the_same_however_many_entries_are_open() {
    let scratch = Scratch::new();
    for (spec, has_ids, budget) in [(cost::SCOREBOARD, false, 95), (cost::IDS, true, 215)] {
        let subject = cost::generated(spec, |_| vec![cost::queue_events(has_ids, 100, 600)]);
        assert_eq!(subject.episodes[0].1, [0; 3]);
        let cost = cost::measure(&subject, &CORES[0], &scratch.path(""));
        eprintln!("{:.1} instructions, {} at worst", cost.mean(), cost.worst());
        assert!(cost.mean() <= budget as f64 && cost.worst() <= 2 * budget, "{spec}");
    }
}

#[test]
fn a_window_costs_one_lookup() {
    let subject = cost::generated(cost::WINDOW, |_| vec![cost::hashed_events()]);
    let cost = cost::measure(&subject, &CORES[0], &Scratch::new().path(""));
    eprintln!("{:.1} instructions, {} at worst", cost.mean(), cost.worst());
    assert!(cost.worst() <= 200);
}

#[test]
fn a_hidden_event_does_no_work_however_full_the_store_is() {
    let properties = [
        "runs r = each when go; property t: forall a, b in r: a != b -> a.v != b.v;",
        "runs r = each when go; property t: forall a, b in r: a.v * b.v != 99991;",
        "runs r = every 2 when go; property t: forall a, b in r: always a.v * b.v != 99991;",
        "property t when go: always freeze x = v: next always v * x != 99991;",
    ];
    let (scratch, events): (_, Vec<Vec<u64>>) =
        (Scratch::new(), (2..12).map(|v| vec![1, v]).chain([vec![0, 1]]).collect());
    for property in properties {
        let subject = cost::generated(&format!("input go: bool; input v: u16; {property}"), |_| {
            vec![Episode { events: events.clone(), ..Episode::default() }]
        });
        let counts = cost::measure(&subject, &CORES[0], &scratch.path("")).instructions;
        assert!(counts[10] <= 50 && counts[9] > 50, "{counts:?} for {property}");
    }
}

#[test]
fn check_gives_the_size_of_the_monitor_exactly() {
    let scratch = Scratch::new();
    for path in entries(&root().join("examples")).iter().filter(|path| path.extension().is_some_and(|it| it == "tw")) {
        scratch.put("m.tw", std::fs::read(path).unwrap());
        let (report, bytes) = (
            scratch.run("check m.tw --json").json(),
            monitor_bytes(&plan(&scratch.read("m.tw"), Target::Device).circuit),
        );
        assert_eq!([&report["ram_bytes"], &report["with_witness"]["ram_bytes"]], bytes);
        scratch.run("gen m.tw --target rust --out m").exits(0);
        let claim = format!(
            "const _: [(); if cfg!(feature = \"witness\") {{ {} }} else {{ {} }}] = [(); size_of::<Monitor>()];",
            bytes[1], bytes[0]
        );
        scratch.put("m/src/lib.rs", scratch.read("m/src/lib.rs") + &claim);
        for (target, feature) in
            crate::batch::EMBEDDED_TARGETS.into_iter().flat_map(|target| [(target, "plain"), (target, "witness")])
        {
            let options = format!(
                "m/src/lib.rs --edition 2021 --crate-type lib --emit metadata --target {target} --cfg feature=\"{feature}\""
            );
            scratch.tool("rustc", &options.split(' ').collect::<Vec<_>>()).exits(0);
        }
    }
}
