//! The generated code of random and of awkward specs, in the hands of real tools.

use twinwatch_cosim::Target;

use crate::batch::{Subject, assert_agree, assert_all_clean};
use crate::support::random::{self, Draw, Family};
use crate::support::seeds;

/// A spec with some random properties that a device can monitor.
pub fn random_spec(family: Family, properties: usize, seed: u64) -> String {
    let mut draw = Draw::new(seed + 1000);
    let prelude = random::spec(&mut draw, family, 0);
    let is_accepted = |property: &String| {
        twinwatch_lang::compile(&format!("{prelude}{property}"))
            .is_ok_and(|spec| twinwatch_plan::plan(&spec, twinwatch_plan::Target::Device).is_ok())
    };
    let candidates = (0..).map(|index| random::property(&mut draw, family, index));
    let properties: String = candidates.filter(is_accepted).take(properties).collect();
    prelude + &properties
}

fn random_monitor(family: Family, properties: usize, seed: u64) -> Subject {
    let subject = Subject::new(&format!("{family:?}_{seed}").to_lowercase(), &random_spec(family, properties, seed));
    if family == Family::Lanes { subject.distributed() } else { subject }.with_stimulus(1500)
}

/// Each family comes with how many properties a monitor has.
fn random_monitors(families: &[(Family, usize)]) {
    let of_seed = |seed| families.iter().map(move |&(family, properties)| random_monitor(family, properties, seed));
    let subjects: Vec<Subject> = seeds(1).flat_map(of_seed).collect();
    assert_agree(&subjects, &Target::ALL);
    assert_all_clean(&subjects);
}

// Two batches keep two cores busy.
#[test]
fn random_runs_and_streams() {
    use Family::{Arithmetic, DataPast, Durations, Lanes, Pairs, Runs, Stream};
    let families = [(Arithmetic, 10), (Pairs, 12), (Runs, 10), (Stream, 16), (Lanes, 10)];
    random_monitors(&[&families[..], &[(DataPast, 6), (Durations, 4)]].concat());
}

#[test]
fn random_data() {
    use Family::{Automata, Data, KeyedRegisters, Model, Nested, Queues};
    random_monitors(&[(Data, 12), (Nested, 5), (Automata, 12), (Model, 8), (Queues, 4), (KeyedRegisters, 4)]);
}

#[test]
fn awkward_specs() {
    let degenerate = "input go: bool; input k, v: u8; runs calls = each when go;
        property all_ones: always (go -> v <= ((k | 240) | 15) && k != 7);
        property ends: always (go -> 0 >= k || v >= 255 || (k & 2) == 1);
        property valid with capacity 2: forall a, b in calls: a.k * b.v == b.v * a.k || a.go;
        property fails_alone with capacity 2: forall a, b in calls: (b.v != a.v <-> a < b) <-> a.k < b.k;";
    let forking_duplicates = "input p: bool; input k, v, s: u2;
        property forks with capacity 6: always (p -> freeze x = k: max X(y: u2 = k):
            x != 1 && (s != x -> next X((y + 1) as u2)) && (v != x -> next X(v)));";
    let long_and_wide = "input p, q: bool; input k: u140; input s: i32;
        property round_bounds: always (p -> s < 0 || k[31:0] > 0xffff);
        property late: always (p -> next[300] q); property past: always (q -> once[280..=290] p);
        property forks with capacity 5: always (p -> freeze x = k: always (q -> freeze y = k: next always (k != x + y || !p)));";
    let stores_and_losses = "use std::spi; input sck, cs_n, mosi, r: bool; input k: u14; input w: u96;
        let bus = spi(sck, cs_n, mosi, false, BITS = 2, STRICT = false); runs calls = each when sck;
        property recent reset r with window 19: forall a, b in calls: a != b -> a.k != b.k;
        property wide with capacity 4: forall a, b in calls: a != b -> a.w != b.w;
        property decoded: always (bus.valid && bus.index == 1 -> bus.sent != 3);";
    let subjects = [
        Subject::new("stores_and_losses", stores_and_losses).with_stimulus(3000),
        Subject::new("degenerate", degenerate).with_stimulus(200),
        Subject::new("forking_duplicates", forking_duplicates).with_stimulus(3000),
        Subject::new("long_and_wide", long_and_wide).with_stimulus(3000),
    ];
    assert_agree(&subjects, &Target::ALL);
    assert_all_clean(&subjects);
}
