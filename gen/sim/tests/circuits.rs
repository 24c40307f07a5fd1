//! Random circuits and stores, each against a plainer way to get the same answers.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fastrand::Rng;
use num_bigint::BigUint;
use proptest::prelude::{ProptestConfig, any, prop_assert_eq, proptest};
use proptest::test_runner::RngSeed;
use twinwatch_circuit::{Builder, Circuit, Input, Node, OutputId, Placement, Role, State, TableKind, optimise, verify};
use twinwatch_sim::{HostBuilder, QueueEnds, Simulator, Stimulus};

const INPUT_WIDTHS: [u32; 5] = [1, 1, 1, 3, 3];

fn inputs(b: &mut Builder) -> [Node; 5] {
    INPUT_WIDTHS.map(|width| b.input(Input { name: format!("in{}", b.inputs.len()), width, signed: false }))
}

fn show(b: &mut Builder, value: Node) {
    let (register, _) = b.register("shown", b.width(value), 0u32, &[]);
    let always = b.bit(true);
    b.drive(register, always, value);
    b.output(register, Role::Detail { comment: String::new(), signed: false });
}

fn events(seed: u64, count: usize) -> Vec<[u64; 5]> {
    let mut random = Rng::with_seed(seed);
    // The first input is rare, so that it can clear a store.
    (0..count)
        .map(|_| {
            std::array::from_fn(|input| match input {
                0 => u64::from(random.u8(..24) == 0),
                _ => random.u64(..1 << INPUT_WIDTHS[input]),
            })
        })
        .collect()
}

fn outputs(circuit: &Circuit, simulator: &Simulator) -> Vec<BigUint> {
    (0..circuit.outputs.len()).map(|output| simulator.output(OutputId(output))).collect()
}

/// The outputs after each event.
fn stepped(circuit: &Circuit, events: &[[u64; 5]]) -> Vec<Vec<BigUint>> {
    let mut simulator = Simulator::new(circuit);
    let step = |event: &[u64; 5]| {
        event.iter().enumerate().for_each(|(input, &value)| simulator.set_input(input, &[value]));
        simulator.step();
        outputs(circuit, &simulator)
    };
    events.iter().map(step).collect()
}

/// Likewise, and checks that batches give the same at their ends.
fn run(circuit: &Circuit, events: &[[u64; 5]]) -> Vec<Vec<BigUint>> {
    const BATCH: usize = 5;
    verify(circuit).unwrap();
    let expected = stepped(circuit, events);
    let mut simulator = Simulator::new(circuit);
    for (batch, expected) in events.chunks(BATCH).zip(expected.chunks(BATCH)) {
        let columns: Vec<Vec<u64>> = (0..5).map(|input| batch.iter().map(|event| event[input]).collect()).collect();
        simulator.steps(Stimulus::new(batch.len(), &Vec::from_iter(columns.iter().map(Vec::as_slice))));
        assert_eq!(Some(&outputs(circuit, &simulator)), expected.last());
    }
    expected
}

/// Holds each event for a while. What is shown must be what stepping gives, and what is skipped must leave the first
/// output as it is. Returns how many events were skipped.
fn run_held(circuit: &Circuit, rows: &[[u64; 5]], seed: u64) -> u64 {
    let mut random = Rng::with_seed(seed);
    let counts = Vec::from_iter(rows.iter().map(|_| 1 + (random.usize(..200) >> random.u8(..8))));
    let held = rows.iter().zip(&counts).flat_map(|(&row, &count)| std::iter::repeat_n(row, count));
    let expected = stepped(circuit, &Vec::from_iter(held));
    let ends = Vec::from_iter((1..=rows.len()).map(|row| counts[..row].iter().sum::<usize>() as u64));
    let columns: [Vec<u64>; 5] = std::array::from_fn(|input| rows.iter().map(|row| row[input]).collect());
    let columns = columns.each_ref().map(Vec::as_slice);
    let (mut next, mut skipped) = (0, 0);
    Simulator::new(circuit).play(
        Stimulus::new(rows.len(), &columns).with_ends(&ends),
        &[OutputId(0)],
        &mut |moments| {
            assert_eq!(moments.events.start, next);
            for event in moments.events.clone() {
                let shown = (0..circuit.outputs.len()).map(|output| moments.output(OutputId(output), event));
                assert_eq!(Vec::from_iter(shown), expected[event as usize], "at {event}");
            }
            next = moments.events.end + moments.skipped;
            skipped += moments.skipped;
            assert!(expected[moments.events.end as usize - 1..next as usize].windows(2).all(|it| it[0][0] == it[1][0]));
            u64::MAX
        },
    );
    assert_eq!(next, expected.len() as u64);
    skipped
}

fn random_circuit(seed: u64, operators: usize) -> Circuit {
    const WIDTH: u32 = 12;
    let mut random = Rng::with_seed(seed);
    let mut b = Builder::default();
    let inputs = inputs(&mut b);
    let mut bits = inputs[..3].to_vec();
    let mut words =
        vec![b.resize(inputs[3], WIDTH), b.resize(inputs[4], WIDTH), b.word(WIDTH, 0u32), b.word(WIDTH, 5u32)];
    let registers = [(); 3].map(|()| b.register("register", WIDTH, random.u8(..3), &[]));
    words.extend(registers.map(|(_, value)| value));
    let memory = b.add_memory("memory", WIDTH, 4);
    for _ in 0..operators {
        let [p, q] = [(); 2].map(|()| bits[random.usize(..bits.len())]);
        let [x, y] = [(); 2].map(|()| words[random.usize(words.len().saturating_sub(8)..words.len())]);
        match random.u8(..15) {
            0 | 1 => bits.push(b.and(p, q)),
            2 => bits.push(b.or(p, q)),
            3 => bits.push(b.not(p)),
            4 => bits.push(b.equal(x, y)),
            5 | 6 => bits.push(b.less(x, y)),
            7 => words.push(b.add(x, y)),
            8 => words.push(b.sub(x, y)),
            9 => words.push(b.xor(x, y)),
            10 => words.push(b.read_at(memory, x)),
            11 => {
                let part = b.slice(x, random.u32(..WIDTH - 3), 3);
                words.push(b.resize_signed(part, WIDTH));
            }
            _ => words.push(b.mux(p, x, y)),
        }
    }
    let mut pick = |nodes: &[Node]| nodes[random.usize(..nodes.len())];
    registers.iter().for_each(|&(register, _)| b.drive(register, pick(&bits), pick(&words)));
    b.write_at(memory, pick(&bits), pick(&words), pick(&words));
    let through = b.read_through(memory, pick(&words));
    [bits[bits.len() - 1], bits[bits.len() - 2], through].into_iter().for_each(|node| show(&mut b, node));
    b.finish()
}

fn numbers<const N: usize>(values: [u64; N]) -> Vec<BigUint> {
    values.map(BigUint::from).into()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn optimising_changes_no_output(operators in 0..60usize, seed in any::<u64>()) {
        let circuit = random_circuit(seed, operators);
        let events = events(seed, 40);
        prop_assert_eq!(run(&optimise(circuit.clone()), &events), run(&circuit, &events));
    }

    #[test]
    fn a_table_is_a_set(kind in 0..3usize, count in 0..80usize, seed in any::<u64>()) {
        let mut b = Builder::default();
        let [clear, insert, remove, new, old] = inputs(&mut b);
        let kind = [TableKind::Direct, TableKind::Growing, TableKind::Hashed { bucket_bits: 1 }][kind];
        let table = b.add_table("keys", 3, kind);
        let always = b.bit(true);
        // All eight keys fit, whatever their buckets.
        let ports = [new, old].map(|key| {
            let buckets = matches!(kind, TableKind::Hashed { .. }).then(|| [0, 2].map(|low| b.slice(key, low, 1)));
            let placement = buckets.map(|buckets| Placement { buckets, whole: b.resize(key, 4) });
            b.look_up(table, "port", always, key, placement)
        });
        b.insert(ports[0], insert);
        b.remove(ports[1], remove);
        b.clear_table(table, clear, false);
        ports.iter().for_each(|port| show(&mut b, port.found));
        let events = events(seed, count);
        let mut set = BTreeSet::new();
        let expected: Vec<Vec<BigUint>> = events.iter().map(|&[clear, insert, remove, new, old]| {
            let found = [new, old].map(|key| u64::from(set.contains(&key)));
            set.extend((insert == 1).then_some(new));
            set.retain(|&key| clear == 0 && !(key == old && remove & found[1] == 1));
            numbers(found)
        }).collect();
        prop_assert_eq!(run(&b.finish(), &events), expected);
    }

    #[test]
    fn a_growing_queue_is_a_deque_for_each_key(wide in any::<bool>(), count in 0..80usize, seed in any::<u64>()) {
        let mut b = Builder::default();
        let [reset, push, pop, new, old] = inputs(&mut b);
        let keys = [new, old].map(|key| {
            let low = b.slice(key, 0, 1);
            b.resize(low, if wide { 40 } else { 1 })
        });
        let head = b.growing_queue("queue", &QueueEnds { reset, push, keys: Some(keys), fields: vec![new] });
        b.drive_extern(head.queue, vec![pop]);
        [head.found, head.count, head.age, head.oldest, head.fields[0]].into_iter().for_each(|node| show(&mut b, node));
        let events = events(seed, count);
        let mut queues: BTreeMap<u64, VecDeque<(u64, u64)>> = BTreeMap::new();
        let expected: Vec<Vec<BigUint>> = events.iter().zip(0..).map(|(&[reset, push, pop, new, old], now)| {
            queues.entry(new % 2).or_default().extend((push == 1).then_some((now, new)));
            queues.retain(|_, _| reset == 0);
            let count = queues.values().flatten().count() as u64;
            let oldest = queues.values().flatten().map(|&(pushed, _)| now - pushed).max().unwrap_or(0);
            let queue = queues.entry(old % 2).or_default();
            let head = if pop == 1 { queue.pop_front() } else { queue.front().copied() };
            let (pushed, field) = head.unwrap_or((now, 0));
            numbers([head.is_some().into(), count, now - pushed, oldest, field])
        }).collect();
        prop_assert_eq!(run(&b.finish(), &events), expected);
    }
}

#[test]
fn skipping_changes_no_output() {
    let skipped = (0..300).map(|seed| run_held(&random_circuit(seed, seed as usize % 60), &events(seed, 12), seed));
    assert!(skipped.filter(|&skipped| skipped > 0).count() > 100);
}

#[test]
fn a_full_table_replaces_its_victim_and_a_listing_shows_what_is_left() {
    let mut b = Builder::default();
    let key = b.input(Input { name: "key".to_owned(), width: 8, signed: false });
    let table = b.add_table("keys", 8, TableKind::Hashed { bucket_bits: 1 });
    let [always, bucket] = [true, false].map(|value| b.bit(value));
    let second_way_of_second_bank = b.word(3, 0b101u32);
    b.replace_when_full(table, second_way_of_second_bank);
    let placement = Placement { buckets: [bucket; 2], whole: b.resize(key, 9) };
    let port = b.look_up(table, "keys", always, key, Some(placement));
    b.insert(port, always);
    let doubles = b.add_memory("doubles", 8, b[table].slots());
    let double = b.add(key, key);
    b.write_at(doubles, always, port.slot, double);
    let listing = b.listing("keys", State::Table(table), &[State::Memory(doubles)]);
    let circuit = b.finish();
    let mut simulator = Simulator::new(&circuit);
    simulator.steps(Stimulus::new(9, &[&[1, 2, 3, 4, 5, 6, 7, 8, 9]]));
    let rows: Vec<Vec<BigUint>> =
        simulator.rows(listing).into_iter().map(|row| row.key.into_iter().chain(row.values).collect()).collect();
    assert_eq!(rows, [1, 3, 5, 7, 2, 9, 6, 8].map(|key| numbers([key, 2 * key])));
}
