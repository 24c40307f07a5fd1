use twinwatch_circuit::{Builder, Circuit, Input};
use twinwatch_sim::{Simulator, Stimulus};

use super::hash::{mixed, placed};
use super::monitor::{Rearming, build};
use super::state::captured;
use crate::analyse::analyse;
use crate::normalise::normalise;
use crate::options::Target;

fn built(property: &str, target: Target) -> Circuit {
    let signals = "input req, ack: bool; input k: u8; input v: u32; runs r = each when req;";
    let spec = twinwatch_lang::compile(&format!("{signals} property p{property};")).unwrap();
    build(analyse(normalise(&spec).unwrap(), target.into()).unwrap(), Rearming::Never).unwrap().circuit
}

#[test]
fn each_store_of_the_plan_is_one_in_the_circuit() {
    for (property, tables, pools) in [
        (": always (req -> eventually[1..=100] ack)", 0, 0),
        (": forall a, b in r: a.k == b.k -> a.v == b.v", 1, 0),
        (": always (req -> freeze n = v: next always (req -> v != n))", 1, 0),
        (": forall a, b in r: popcount(a.v ^ b.v) != 1", 0, 1),
    ] {
        let circuit = built(property, Target::Device);
        assert_eq!([circuit.tables.len(), circuit.pools.len()], [tables, pools], "{property}");
    }
}

#[test]
fn a_device_has_nothing_of_what_the_host_keeps_track_of() {
    let is_for_host = |name: &str| ["trigger", "opened", "unknown", "known"].iter().any(|part| name.contains(part));
    let count = |target| {
        let circuit = built(": always (prev(req) -> eventually[1..=100] ack)", target);
        circuit.registers.iter().filter(|register| is_for_host(&register.name)).count()
    };
    assert_eq!(count(Target::Device), 0);
    assert!(count(Target::Host) > 0);
}

#[test]
fn the_tag_and_either_bucket_tell_keys_apart() {
    for (width, bucket_bits) in [(13, 1), (13, 9), (14, 6), (17, 2)] {
        let mut b = Builder::default();
        let key = b.input(Input { name: "key".to_owned(), width, signed: false });
        let mixed = mixed(&mut b, key, bucket_bits);
        let (tag, buckets) = placed(&mut b, mixed, bucket_bits);
        let always = b.bit(true);
        let outputs = buckets.map(|bucket| {
            let stored = b.concat(&[tag, bucket]);
            captured(&mut b, "stored", "", always, stored)
        });
        let keys: Vec<u64> = (0..1 << width).collect();
        let mut banks = [Vec::new(), Vec::new()];
        Simulator::new(&b.finish()).play(Stimulus::new(keys.len(), &[&keys]), &[], &mut |moments| {
            for (stored, output) in banks.iter_mut().zip(outputs) {
                stored.extend(moments.events.clone().flat_map(|event| moments.words(output, event)));
            }
            0
        });
        for mut stored in banks {
            stored.sort_unstable();
            assert!(stored == keys, "{width} bits in buckets of {bucket_bits}");
        }
    }
}

#[test]
fn a_full_table_still_finds_a_repeat_of_the_last_key() {
    let circuit = built(" with capacity 8: forall a, b in r: a != b -> a.v != b.v", Target::Device);
    let mut simulator = Simulator::new(&circuit);
    simulator.set_input(0, &[1]);
    for (nonce, flags) in (0..200).map(|nonce| (nonce * 7919, None)).chain([(1, Some([0, 0, 1])), (1, Some([1, 0, 1]))])
    {
        simulator.set_input(3, &[nonce]);
        simulator.step();
        assert!(flags.is_none_or(|flags| simulator.flags() == flags));
    }
}

#[test]
fn the_host_compares_three_runs_only_if_they_share_the_key() {
    let formula = " reset ack: forall a, b, c in r: a < b && b < c && a.v == b.v && b.v == c.v -> a.k + b.k != c.k";
    let circuit = built(formula, Target::Host);
    let mut simulator = Simulator::new(&circuit);
    (4..8).for_each(|known| simulator.set_input(known, &[1]));
    let mut step = |event: [u64; 4]| {
        event.iter().enumerate().for_each(|(input, &value)| simulator.set_input(input, &[value]));
        simulator.step();
        (simulator.flags()[0], simulator.effort().visits)
    };
    let (_, visits) = (0..300).map(|key| step([1, 0, 1, key])).last().unwrap();
    assert!(visits < 300, "{visits}");
    let after_reset = [[0, 1, 0, 0], [1, 0, 5, 9], [1, 0, 3, 9], [1, 0, 2, 9], [1, 0, 8, 7], [1, 0, 8, 9]];
    assert_eq!(after_reset.map(|event| step(event).0), [0, 0, 0, 0, 0, 1]);
}
