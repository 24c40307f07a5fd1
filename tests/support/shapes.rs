//! Properties that keep many runs or obligations, with events that make them. A naive monitor is quadratic on each.

pub const INPUTS: &str = "input p, q: bool; input k, v, t: u32;";

/// The values of the inputs.
pub type Event = [u64; 5];

pub struct Shape {
    pub name: &'static str,
    /// `DEADLINE` stands for a tenth of the events.
    items: &'static str,
    /// The event with a number, among so many. The property holds on those.
    holding: fn(u64, u64) -> Event,
    /// What comes after so many, and violates it.
    breaking: fn(u64) -> Vec<Event>,
}

impl Shape {
    pub fn spec(&self, count: u64) -> String {
        format!("{INPUTS} {}", self.items.replace("DEADLINE", &(count / 10).to_string()))
    }

    /// The count must be a multiple of 80.
    pub fn events(&self, count: u64) -> impl Iterator<Item = Event> {
        (0..count).map(move |number| (self.holding)(number, count)).chain((self.breaking)(count))
    }
}

/// Distinct numbers of 32 bits, in no order.
fn scrambled(number: u64) -> u64 {
    (number + 1) * 0x9e37_79b9 % (1 << 32)
}

fn point(k: u64, v: u64) -> Event {
    [1, 1, k, v, 0]
}

fn on_a_line(number: u64, _: u64) -> Event {
    point(scrambled(number), scrambled(number) / 3)
}

/// Each event asks for a new id, and answers one of the twentieth that are open.
fn requests(number: u64, count: u64) -> Event {
    let block = count / 40;
    let answered = number.checked_sub(2 * block).map(|it| it / block * block + it * 7919 % block);
    [1, answered.is_some().into(), scrambled(number), answered.map_or(0, scrambled), 10 * number]
}

fn silence(count: u64) -> Vec<Event> {
    (count..count + count / 10).map(|number| [0, 0, 0, 0, 10 * number]).collect()
}

/// Operations of four events, of which three in a row have one key and the same values.
fn operations(number: u64, _: u64) -> Event {
    [number.is_multiple_of(4).into(), (number % 4 == 3).into(), scrambled(number / 12), number / 12 + number % 4, 0]
}

fn odd_operations(count: u64) -> Vec<Event> {
    (0..8).map(|number| operations(number, count)).zip(0..).map(|([p, q, k, ..], at)| [p, q, k, 99 + at, 0]).collect()
}

/// Runs of four events, in which the values rise with the first key.
fn slopes(number: u64, _: u64) -> Event {
    let [p, q, ..] = operations(number, 0);
    [p, q, scrambled(number / 4), scrambled(number / 4) / 2 + number % 4, 0]
}

/// Such a run again, whose third value is far too high.
fn a_spike(_: u64) -> Vec<Event> {
    (28..32)
        .map(|number| slopes(number, 0))
        .zip([0, 0, 1 << 31, 0])
        .map(|([p, q, k, v, t], more)| [p, q, k, v + more, t])
        .collect()
}

/// Runs of 16 random bytes, with an output that depends on those before.
fn bytes(number: u64, _: u64) -> Event {
    let byte = |number: u64| fastrand::Rng::with_seed(number).u64(..256);
    [(number / 16 * 16..number).map(byte).sum::<u64>() % 2, u64::from(number % 16 == 5), byte(number), 0, number % 16]
}

fn first_run_with_other_outputs(count: u64) -> Vec<Event> {
    (0..16).map(|number| bytes(number, count)).map(|[p, q, k, v, t]| [1 - p, 1 - q, k, v, t]).collect()
}

/// Operations of 3 to 5 events, and a pause up to the eighth.
fn timed_operations(number: u64, _: u64) -> Event {
    let key = scrambled(number / 8) % 50;
    [number.is_multiple_of(8).into(), (number % 8 == 2 + key % 3).into(), key, 0, 0]
}

fn a_hang(count: u64) -> Vec<Event> {
    [vec![timed_operations(0, count)], vec![[0; 5]; 9]].concat()
}

pub const SHAPES: [Shape; 29] = [
    Shape {
        name: "no repeat in `window 1000`",
        items: "runs r = each; property x with window 1000: forall a, b in r: a != b -> a.k != b.k;",
        holding: on_a_line,
        breaking: |count| vec![on_a_line(count - 999, count)],
    },
    Shape {
        name: "an order within a window",
        items: "runs r = each; property x with window DEADLINE: forall a, b in r: a.k <= b.k -> a.v <= b.v;",
        holding: on_a_line,
        breaking: |_| vec![point(1 << 31, 1 << 20)],
    },
    Shape {
        name: "longer runs with one key within a window",
        items: "runs r = from p to q; property x with window DEADLINE: forall a, b in r: a.k == b.k -> always a.v == b.v;",
        holding: operations,
        breaking: |count| (count - 12..count - 8).map(|number| operations(number, count)).map(|[p, q, k, v, t]| [p, q, k, v + 1, t]).collect(),
    },
    Shape {
        name: "three events with one key",
        items: "runs r = each; property x: forall a, b, c in r: a.k == b.k && b.k == c.k -> a.v + b.v != c.v;",
        holding: |number, _| point(scrambled(number / 3), 2 * number + 1),
        breaking: |_| vec![point(scrambled(0), 4)],
    },
    Shape {
        name: "the same, with a slice for the key",
        items: "runs r = each;
            property x: forall a, b, c in r: a.k[31:4] == b.k[31:4] && c.k[31:4] == b.k[31:4] -> a.v + b.v + 2 != c.v;",
        holding: |number, _| point(scrambled(number / 3), 2 * number + 1),
        breaking: |_| vec![point(scrambled(0), 4)],
    },
    Shape {
        name: "three longer runs with one key",
        items: "runs r = every 4;
            property x: forall a, b, c in r: a.k == b.k && b.k == c.k -> always (a.v == b.v || b.v == c.v || a.v == c.v);",
        holding: operations,
        breaking: odd_operations,
    },
    Shape {
        name: "two longer runs with one key",
        items: "runs r = from p to q; property x: forall a, b in r: a.k == b.k -> always (a.v <= b.v + 2 || a.t < b.t);",
        holding: operations,
        breaking: odd_operations,
    },
    Shape {
        name: "`a.k <= b.k -> a.v <= b.v`",
        items: "runs r = each; property x: forall a, b in r: a.k <= b.k -> a.v <= b.v;",
        holding: on_a_line,
        breaking: |_| vec![point(1 << 31, 1 << 20)],
    },
    Shape {
        name: "intervals do not overlap",
        items: "runs r = each; property x: forall a, b in r: a != b -> a.v < b.k || b.v < a.k;",
        holding: |number, _| point(scrambled(number) / 2, scrambled(number) / 2 + 9),
        breaking: |_| vec![point(scrambled(7) / 2 + 9, scrambled(7) / 2 + 20)],
    },
    Shape {
        name: "intervals of different channels do not overlap",
        items: "runs r = each; property x: forall a, b in r: a.t != b.t -> max(a.k, b.k) > min(a.v, b.v);",
        holding: |number, _| [1, 1, scrambled(number) / 2, scrambled(number) / 2 + 9, number % 7],
        breaking: |_| vec![[1, 1, scrambled(7) / 2 + 9, scrambled(7) / 2 + 20, 1]],
    },
    Shape {
        name: "values change no faster than keys",
        items: "runs r = each; property x: forall a, b in r: abs(a.v - b.v) <= abs(a.k - b.k) + 1;",
        holding: on_a_line,
        breaking: |_| vec![point(scrambled(7) + 5, 0)],
    },
    Shape {
        name: "near keys have near values",
        items: "runs r = each; property x: forall a, b in r: abs(a.k - b.k) <= 3_000_000 -> abs(a.v - b.v) <= 1_000_000;",
        holding: on_a_line,
        breaking: |_| vec![point(scrambled(7) + 5, 0)],
    },
    Shape {
        name: "a slice of a frozen value",
        items: "property x: always (p -> freeze b = k: next never (q && v[31:6] == b[31:6]));",
        holding: |number, count| point(scrambled(number) | 64, scrambled(number + count) & !64),
        breaking: |_| vec![point(64, (scrambled(7) | 64) ^ 5)],
    },
    Shape {
        name: "the same, as `(v ^ b) < 64`",
        items: "property x: always (p -> freeze b = k: next never (q && (v ^ b) < 64));",
        holding: |number, count| point(scrambled(number) | 64, scrambled(number + count) & !64),
        breaking: |_| vec![point(64, (scrambled(7) | 64) ^ 5)],
    },
    Shape {
        name: "a frozen interval",
        items: "property x: always (p -> freeze low = k: freeze high = v: next never (q && low <= t && t <= high));",
        holding: |number, count| [1, 1, scrambled(number) & !63, scrambled(number) & !63 | 9, scrambled(number + count) | 32],
        breaking: |_| vec![[0, 1, 0, 0, scrambled(7) & !63 | 4]],
    },
    Shape {
        name: "an id with a deadline in events",
        items: "property x: always (p -> freeze id = k: eventually[1..=DEADLINE] (q && v == id));",
        holding: requests,
        breaking: silence,
    },
    Shape {
        name: "an id with a deadline in time",
        items: "property x: always (p -> freeze id = k: freeze then_ = t:
            next (((t - then_) as u32) < 10 * DEADLINE weak_until (q && v == id)));",
        holding: requests,
        breaking: silence,
    },
    Shape {
        name: "an automaton with an age register",
        items: "automaton x { reg id: u32; reg age: u20;
            state idle initial { on true goto idle; on p goto open { id = k; age = 1; } }
            state open { on !(q && v == id) goto open { age = (age + 1) as u20; } on age >= DEADLINE goto violated; } }",
        holding: requests,
        breaking: silence,
    },
    Shape {
        name: "an id in a queue",
        items: "queue open with depth 1 { push when p by k; pop when q by v; }
            property x: always ((q -> open.found) && open.oldest < DEADLINE);",
        holding: requests,
        breaking: silence,
    },
    Shape {
        name: "an id within `once[0..=N]`",
        items: "property x: always (q -> freeze id = v: once[0..=DEADLINE] (p && k == id));",
        holding: requests,
        breaking: |_| vec![point(0, scrambled(0))],
    },
    Shape {
        name: "`prev(... when ...)` of an id",
        items: "property x: always (q -> freeze id = v: t - prev(t when p && k == id) < 10 * DEADLINE);",
        holding: requests,
        breaking: |count| vec![[0, 1, 0, scrambled(0), 10 * count]],
    },
    Shape {
        name: "a guarded invariant",
        items: "runs r = every 16; let i = k as u8; property x: forall a, b in r: (eventually a.i != b.i) -> always a.q == b.q;",
        holding: bytes,
        breaking: first_run_with_other_outputs,
    },
    Shape {
        name: "noninterference over 16 steps",
        items: "runs r = every 16; let i = k as u8;
            property x: forall a, b in r: (always[0..=15] a.i == b.i) -> always[0..=15] a.p == b.p;",
        holding: bytes,
        breaking: first_run_with_other_outputs,
    },
    Shape {
        name: "the same, for runs that could differ in length",
        items: "runs r = from t == 0 to t == 15; let i = k as u8;
            property x: forall a, b in r: (always a.i == b.i) -> always a.p == b.p;",
        holding: bytes,
        breaking: first_run_with_other_outputs,
    },
    Shape {
        name: "longer runs in the order of their keys",
        items: "runs r = from p to q; property x: forall a, b in r: a.k <= b.k -> always a.v <= b.v;",
        holding: slopes,
        breaking: a_spike,
    },
    Shape {
        name: "near inputs give near outputs, in longer runs",
        items: "runs r = every 4;
            property x: forall a, b in r: (always abs(a.k - b.k) <= 1000) -> always abs(a.v - b.v) <= 1000;",
        holding: slopes,
        breaking: a_spike,
    },
    Shape {
        name: "a key decides the next value",
        items: "runs r = every 4; property x: forall a, b in r: always (a.k == b.k -> next a.v == b.v);",
        holding: slopes,
        breaking: a_spike,
    },
    Shape {
        name: "durations",
        items: "runs r = from p to q; property x: forall a, b in r: a.k == b.k -> abs(a.duration - b.duration) <= 2;",
        holding: timed_operations,
        breaking: a_hang,
    },
    Shape {
        name: "durations, with `a != b`",
        items: "runs r = from p to q; property x: forall a, b in r: a != b && a.k == b.k -> abs(a.duration - b.duration) <= 2;",
        holding: timed_operations,
        breaking: a_hang,
    },
];
