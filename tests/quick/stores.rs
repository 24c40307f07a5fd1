//! Which store a property gets, and what each holds.

use twinwatch_plan::StoreKind::{self, DirectTable, HashedTable, Pool, Registers, Tree};
use twinwatch_plan::{Options, Stores, Target};
use twinwatch_sim::Simulator;

use crate::support::shapes::SHAPES;
use crate::support::{Scratch, plan, seeds};

const INPUTS: &str = "input p, q: bool; input k, v, o: u8; input w, z: u32; runs calls = each; runs frames = every 6; runs ops = from p to q;";

fn kinds(formula: &str) -> Vec<StoreKind> {
    plan(&format!("{INPUTS} property t: {formula};"), Target::Device).properties[0]
        .explanation
        .stores
        .iter()
        .map(|store| store.kind)
        .collect()
}

#[test]
fn the_store_follows_from_the_meaning() {
    let cases: &[(&[StoreKind], &[&str])] = &[
        (
            &[DirectTable],
            &[
                "forall a, b in calls: a.k == b.k -> a.v == b.v",
                "forall a, b in calls: a.v != b.v -> a.k != b.k",
                "forall a, b in calls: !(a.k - b.k == 0 && (a.v ^ b.v) != 0)",
                "forall a, b in calls: (a.k ^ b.k) < 4 -> (a.v ^ b.v) <= 7",
                "forall a, b in calls: a.k < b.k || a.k > b.k || a.v <= b.v && b.v <= a.v",
                "exists a, b in calls: a.k == b.k && a.v != b.v",
                "forall a, b in calls: a.o in 1..=4 && b.o in 1..=4 && a.k == b.k -> a.v == b.v",
                "forall a, b in calls: a.k == b.k -> abs(a.w - b.w) <= 3",
                "forall a, b in calls: a < b && a.k == b.k -> a.w < b.w",
                "always freeze x = k: freeze y = w: next always (k == x -> w > y)",
                "forall a, b in calls: a.k != b.k -> exists n in u4: (a.k + n) / 32 != (b.k + n) / 32 && n == 0",
            ],
        ),
        (
            &[HashedTable],
            &[
                "forall a, b in calls: a != b -> a.w != b.w",
                "forall a, b in calls: a.w == b.w -> a == b",
                "always (p -> freeze x = w: next never (p && w[31:6] == x[31:6]))",
                "always freeze x = w: next never w == x",
                "forall x in u32: always (w == x -> next always w != x)",
                "forall x, y in u32: always (p && w == x && z == y -> next ((q && w == x -> z == y) weak_until (p && w == x)))",
            ],
        ),
        (&[HashedTable, HashedTable], &["forall a, b in calls: (a.k != b.k) + (a.v != b.v) == 1 -> a.o != b.o"]),
        (
            &[Tree],
            &[
                "forall a, b in frames: a.v == b.v weak_until a.k != b.k",
                "forall a, b in frames: !(a.k == b.k until (a.k == b.k && a.v != b.v))",
                "forall a, b in ops: a.k == b.k -> always a.q == b.q",
                "forall a, b in ops: (eventually a.q != b.q) -> a.k != b.k",
            ],
        ),
        (
            &[Pool],
            &[
                "forall a, b in calls: abs(a.k - b.k) <= 2 -> abs(a.v - b.v) <= 9",
                "forall a, b in frames: (eventually a.k != b.k) -> always a.p == b.p",
                "always (p -> freeze x = w: eventually[1..=100] (q && z == x))",
            ],
        ),
        (
            &[Registers],
            &[
                "always (p -> eventually[0..=100000] q)",
                "freeze x = w: next never w == x",
                "always freeze x = w: always w <= x + 100",
                "always (p -> freeze x = w: next[3] z == x)",
            ],
        ),
    ];
    cases.iter().for_each(|(expected, formulas)| {
        formulas.iter().for_each(|formula| assert_eq!(kinds(formula), *expected, "{formula}"))
    });
}

fn state_bits(property: &str) -> u64 {
    Scratch::new().with("s.tw", format!("{INPUTS} {property}")).run("check s.tw --json").exits(0).json()["state_bits"]
        .as_u64()
        .unwrap()
}

#[test]
fn costs_are_what_a_hand_written_monitor_has() {
    assert!(state_bits("property t: always (p -> eventually[0..=100000] q);") <= 17 + 6);
    assert!(state_bits("property t: always (p -> next[20] q);") <= 20 + 6);
    assert!(state_bits("property t: forall x in u32: [w == x] max X: ([w == x] false) && [w != x] X;") <= 32 + 6);
    let spellings = ["forall a, b in calls: a != b -> a.w != b.w", "always freeze x = w: next never w == x"];
    let [two_runs, frozen] = spellings.map(|formula| state_bits(&format!("property t: {formula};")));
    assert!(two_runs.abs_diff(frozen) <= 4, "{two_runs} and {frozen}");
}

#[test]
fn relations_are_analysed_and_an_equivalence_keeps_one_run() {
    let cases = [
        ("always a.k == b.k", [true, true, true]),
        ("always a.k <= b.k", [true, false, true]),
        ("a.v == b.v weak_until a.k != b.k", [true, true, false]),
        ("always a.k < b.v", [false, false, false]),
    ];
    for (formula, expected) in cases {
        let relation = plan(&format!("{INPUTS} property t: forall a, b in frames: {formula};"), Target::Device)
            .properties[0]
            .explanation
            .relation
            .unwrap();
        assert_eq!([relation.reflexive, relation.symmetric, relation.transitive], expected, "{formula}");
    }
    assert!(state_bits("property t with capacity 99: forall a, b in frames: always a.k == b.k;") < 2 * 6 * 8);
}

/// Whether the first property is incomplete after these values of the first input, with the number of the event.
fn overflows_at(spec: &str, values: impl IntoIterator<Item = u64>) -> Option<usize> {
    let plan = plan(spec, Target::Device);
    let mut simulator = Simulator::new(&plan.circuit);
    values.into_iter().position(|value| {
        simulator.set_input(0, &[value]);
        simulator.step();
        assert_eq!(simulator.flags()[0], 0);
        simulator.flags()[2] != 0
    })
}

#[test]
fn a_pool_holds_exactly_its_capacity() {
    for capacity in [1, 2, 7] {
        let pools = [
            "runs r = each; property t CLAUSE: forall a, b in r: a.x * b.x != 1;",
            "property t CLAUSE: always freeze y = x: next always x * y != 1;",
            "property t CLAUSE: always freeze y = x: eventually[1..=999] (x * y == 1);",
            "property t CLAUSE: forall y in u16: (x - 9000 != y) weak_until x == y;",
        ];
        for pool in pools {
            let spec = format!("input x: u16; {}", pool.replace("CLAUSE", &format!("with capacity {capacity}")));
            let repeated = (2..).take(capacity).cycle().take(5 * capacity);
            assert_eq!(overflows_at(&spec, repeated.chain([99])), Some(5 * capacity), "{spec}");
        }
    }
}

#[test]
fn dominated_runs_and_obligations_take_no_slot() {
    let falling = || (100..900).rev();
    assert_eq!(
        overflows_at(
            "input x: u16; runs r = every 2; property t with capacity 2: forall a, b in r: always (a < b -> b.x <= a.x);",
            falling()
        ),
        None
    );
    assert_eq!(
        overflows_at(
            "input x: u16; property t with capacity 1: always freeze y = x: freeze z = x + 1: always (x < y + 9 || x < z);",
            falling()
        ),
        None
    );
}

#[test]
fn a_hashed_table_holds_its_capacity_in_999_of_1000_tries() {
    let mut random = fastrand::Rng::with_seed(1);
    for (capacity, tries) in
        [(16, 8000), (256, 5000), (1024, 4000)].map(|(capacity, tries)| (capacity, seeds(tries).count()))
    {
        let plan = plan(
            &format!(
                "input x: u64; runs r = each; property t with capacity {capacity}: forall a, b in r: a != b -> a.x != b.x;"
            ),
            Target::Device,
        );
        for pattern in ["random", "counting", "strided", "narrowly strided", "shifted"] {
            let overflows = |_: &usize| {
                let (mut simulator, start, any, shift) =
                    (Simulator::new(&plan.circuit), random.u64(..), random.u64(1..1 << 20), random.u32(..40));
                let any = if pattern == "narrowly strided" { 1 + any % 300 } else { any };
                for index in 0..capacity {
                    let stride =
                        [("counting", 1), ("strided", any), ("narrowly strided", any), ("shifted", 1 << shift)]
                            .into_iter()
                            .find(|kind| kind.0 == pattern);
                    simulator.set_input(
                        0,
                        &[stride.map_or(random.u64(..), |(_, stride)| start.wrapping_add(index * stride))],
                    );
                    simulator.step();
                }
                simulator.flags()[2] != 0
            };
            let failures = (0..tries).filter(overflows).count();
            eprintln!("{failures} of {tries} tries with {capacity} {pattern} keys overflow");
            assert!(failures * 1000 <= tries);
        }
    }
}

/// The effort of the host for events that each have a value for every input.
fn effort(spec: &str, stores: Stores, events: impl Iterator<Item = [u64; 4]>) -> twinwatch_sim::Effort {
    let plan = plan(spec, Options { target: Target::Host, stores });
    let mut simulator = Simulator::new(&plan.circuit);
    for event in events {
        event.iter().chain(&[1; 4]).enumerate().for_each(|(input, &value)| simulator.set_input(input, &[value]));
        simulator.step();
    }
    assert_eq!(simulator.flags(), [0; 3], "{spec}");
    simulator.effort()
}

#[test]
fn the_host_visits_only_the_obligations_that_an_event_can_stir() {
    let properties = [
        "always (req -> freeze x = req_id: eventually[1..=99999] (rsp && rsp_id == x))",
        "forall x in u32: max X: !(rsp && rsp_id == x) && if req && req_id == x then next max Y: (if rsp && rsp_id == x then next X else next Y) else next X",
        "always (req -> freeze x = req_id: freeze y = req_id / 2: next ((rsp_id != y || rsp_id + x > 0) weak_until (rsp && rsp_id == x)))",
    ];
    for property in properties {
        let spec =
            format!("input req: bool; input req_id: u32; input rsp: bool; input rsp_id: u32; property t: {property};");
        let [few, many] = [10, 1000].map(|live: u64| {
            effort(
                &spec,
                Stores::Cheapest,
                (1..5000).map(|id| [1, id, u64::from(id > live), id.saturating_sub(live).max(1)]),
            )
        });
        // The monitor that counts triggers may hold as many again.
        assert!(many.visits < 2 * few.visits && (1000..2020).contains(&many.slots), "{property}: {few:?} and {many:?}");
    }
}

#[test]
fn runs_become_a_constraint_unless_that_outgrows_its_budget() {
    let events = |count: usize| {
        let mut random = fastrand::Rng::with_seed(1);
        (0..count).map(move |_| [random.u64(..), 0, 0, 0])
    };
    let inputs = "input i: u32; input p, q, r: bool; runs frames = every 4;";
    let distance =
        format!("{inputs} property t: forall a, b in frames: a == b || eventually[0..=2] popcount(a.i ^ b.i) > 4;");
    let opposites = distance.replace("popcount(a.i ^ b.i) > 4", "(a.i ^ b.i) != 0xffff_ffff");
    assert_eq!(effort(&opposites, Stores::Cheapest, events(40)).constrained_runs, 0);
    // With this many runs it outgrows its first room, and moves to a larger one.
    assert!(effort(&opposites, Stores::Cheapest, events(18_000)).constrained_runs > 4400);
    assert_eq!(effort(&distance, Stores::Cheapest, events(1200)).constrained_runs, 0);

    let guarded = format!("{inputs} property t: forall a, b in frames: (eventually a.i != b.i) -> always a.p == b.p;");
    let [few, many] = [400, 4000].map(|count| effort(&guarded, Stores::Cheapest, events(count)));
    assert!(many.visits < 2 * few.visits, "{few:?} and {many:?}");
}

/// A quarter of the runs begin with the same input, and any of them could have ended there.
#[test]
fn runs_that_only_begin_alike_are_not_compared() {
    let spec = "input i: u2; input o, start, end: bool; runs r = from start to end;
        property t: forall a, b in r: (always a.i == b.i) -> always a.o == b.o;";
    let mut random = fastrand::Rng::with_seed(1);
    let events = (0..8000).map(|event| [random.u64(..4), 0, u64::from(event % 8 == 0), u64::from(event % 8 == 7)]);
    let effort = effort(spec, Stores::Cheapest, events);
    assert!(effort.constrained_runs == 0 && effort.visits < 3 * 8000, "{effort:?}");
}

/// The keys are narrow, so a constraint is tried first, and does not pay.
#[test]
fn runs_of_one_state_machine_are_found_by_their_state_and_input() {
    let spec = "input i, s: u8; input p, q: bool; runs r = every 16;
        property t: forall a, b in r: always (a.s == b.s -> next (a.i == b.i -> a.s == b.s));";
    let [few, many] = [8000, 32_000].map(|count| {
        let mut random = fastrand::Rng::with_seed(1);
        let events = (0..count).scan(0, |state, _| {
            let input = random.u64(..4);
            *state = (*state * 5 + input + 1) % 251;
            Some([input, *state, 0, 0])
        });
        effort(spec, Stores::Cheapest, events)
    });
    assert!(many.constrained_runs == 0 && many.visits < 2 * few.visits, "{few:?} and {many:?}");
}

#[test]
fn a_value_that_is_unknown_while_it_does_not_count_costs_no_visits() {
    let spec = "input valid: bool; input k, v: u32; runs r = every 4;
        property t: forall a, b in r: a.k <= b.k -> always (a.valid && b.valid -> a.v <= b.v);";
    let plan = plan(spec, Target::Host);
    let mut simulator = Simulator::new(&plan.circuit);
    for number in 0..8000 {
        let key = fastrand::Rng::with_seed(number / 4).u64(..1 << 32);
        let valid = u64::from(number % 3 == 0);
        let [k_is_known, v_is_known] = [u64::from(number % 4 == 0), valid];
        let inputs = [valid, key, key / 2 * valid, 1, k_is_known, v_is_known];
        inputs.into_iter().enumerate().for_each(|(input, value)| simulator.set_input(input, &[value]));
        simulator.step();
    }
    assert_eq!(simulator.flags(), [0; 3]);
    assert!(simulator.effort().visits < 16_000, "{:?}", simulator.effort());
}

/// Only with hundreds of runs does an archive change from its trie to sieves, on to a constraint, and back.
#[test]
fn an_archive_agrees_with_a_pool_while_it_changes_its_ways() {
    let formulas = [
        "a.k + 30_000 < b.k -> always a.v <= b.v + 150",
        "(always abs(a.k - b.k) <= 3000) -> always abs(a.v - b.v) <= 150",
        "always (a.k == b.k -> next abs(a.v - b.v) <= 150)",
        "(eventually a.k * b.k % 64 == 3) -> always (a.v < 90 || a.v ^ b.v != 255)",
        "(next a.k < b.k) -> eventually (a.v + 50 > b.v)",
    ];
    let mut late = 0;
    for (formula, seed) in formulas.iter().flat_map(|formula| (0..3).map(move |seed| (formula, seed))) {
        let spec = format!("input k, v: u16; runs r = every 3; property t: forall a, b in r: initially ({formula});");
        let [by_archive, by_pool] = [Stores::Cheapest, Stores::Pools].map(|stores| {
            let plan = plan(&spec, Options { target: Target::Host, stores });
            let mut simulator = Simulator::new(&plan.circuit);
            let mut random = fastrand::Rng::with_seed(seed);
            (0..3000).position(|number| {
                // With the first seed, each run starts and ends at rest. The values drift apart.
                let key = if seed == 0 && number % 3 != 1 { 0 } else { random.u64(..1 << 13) << 3 };
                let inputs = [key, random.u64(..30 + number / 12), 1, 1];
                inputs.into_iter().enumerate().for_each(|(input, value)| simulator.set_input(input, &[value]));
                simulator.step();
                simulator.flags() != [0; 3]
            })
        });
        assert_eq!(by_archive, by_pool, "{formula}, seed {seed}");
        late += u32::from(by_pool > Some(300));
    }
    assert!(late >= 10, "{late}");
}

#[test]
fn the_work_for_an_event_does_not_grow_with_what_is_kept() {
    for shape in &SHAPES {
        let [few, many] = [1200, 4800].map(|count| {
            let plan = plan(&shape.spec(count), Target::Host);
            let mut simulator = Simulator::new(&plan.circuit);
            let violation = shape.events(count).position(|event| {
                event
                    .iter()
                    .chain(&[1; 5])
                    .enumerate()
                    .for_each(|(input, &value)| simulator.set_input(input, &[value]));
                simulator.step();
                simulator.flags() != [0; 3]
            });
            assert!(violation >= Some(count as usize), "{}: {violation:?}", shape.name);
            assert_eq!(simulator.flags(), [1, 0, 0], "{}", shape.name);
            simulator.effort().visits
        });
        assert!(many <= 6 * few + 4800, "{}: {few} and {many} visits", shape.name);
    }
}

#[test]
fn the_logic_of_a_pool_grows_with_its_transitions() {
    let nodes_for_each_state = |states: usize| {
        let step =
            |own: usize| format!("state s{own} {{ on k == x goto s{} {{ x = x ^ v; }} on p goto s{own}; }}", own + 1);
        let steps: String = (0..states).map(step).collect();
        let start = "reg x: u8; state start initial { on true goto start; on q goto s0 { x = k; } }";
        let end = format!("state s{states} {{ on o == x goto violated; }}");
        let plan = plan(&format!("{INPUTS} automaton t {{ {start} {steps} {end} }}"), Target::Device);
        assert!(plan.circuit.pools[0].name.ends_with("obligations"));
        plan.circuit.nodes.len() / states
    };
    let [few, many] = [10, 100].map(nodes_for_each_state);
    assert!(many <= few, "{few} and {many}");
}
