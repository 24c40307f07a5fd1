//! Damaged specs are accepted or refused, and their errors can be shown. `tests/fuzz` tries many more.

use fastrand::Rng;

use crate::{SpecFile, lex};

const SAMPLES: [&str; 4] = [
    r#"sample 1_000; enum Phase: u2 { Idle, Busy = 2 } const W = width(RATE) + 1;
    module m(go: bool, data, const N: u4 = 3) { require N > 0, "é"; input up: u<N> = 1; lanes l[N] { x: Phase }
        reg phase: Phase when go next match phase { Idle if rose(go) => Busy, 0..=1 | Busy => Idle, _ => phase };
        fn twice(x: i<N>) -> -99..=99 = 2 * prev(x); let y = l[min(up, N - 1)].x == Idle; assume !y for phase;
        property held if N > 1 reset !go: always (go -> next stable(data, up)); }
    input p: bool; input n: u<W> from "a b"; let a = m(p, n[n as u2] << p, N = 2) from "x."; property q: never a.twice(1) == 3;"#,
    r#"input put, take: bool; input k: u3; input user: text; input t: u32 from time(us);
    queue q reset t == 0 with depth 2, capacity 4 { push when put by k { user, at = t }; pop when take && q.found by k + 1; }
    reg n: 0..=9 = 1 by user when put with capacity 2 next if n == 9 then 0 else n + 1; runs r = from put to take unless k == 7;
    property a: always (q.oldest in 0..=8 && q.user != "root" && n("x") < q.age);
    property b: forall x, y in r: x.q.count == y.n -> abs(x.duration - y.duration) <= 2;
    property c when put: always freeze h = k: !(take && k == h) since (put && k == h);"#,
    r#"input a, b: bool; input k: u16; fn f(x, y: u4) -> u5 = x + y; runs r = every 4 when a;
    automaton m with capacity 4 { reg r: u16 = 1; state s initial { on a goto t { r = any; } } state t { on k == r goto violated; } }
    property p assuming a: max X(v: u2 = 0): ([a] X((v + 1) as u2)) && (<b> eventually[1..=3] exists i in 0..=3: f(i, k[3:0]) > ~v);
    property q with window 3: forall x, y in r: (x.k, x < y) == (y.k, true) -> (x.a weak_until popcount(concat(y.k, y.b)) % 3 != 0);"#,
    r#"forall x. forall y. /* c */ G[1:2](a.b_x xor X[!] "c d_y") U !(F[0:$] a_y <-> 1) W X[2] b_x"#,
];

const TROUBLE: [&str; 12] =
    ["0", "1", "64", "1024", "99999999999999999999", "-1", "\"", "/*", "é", "\n", "///", "u1024"];

/// A sample with a few tokens dropped, moved or replaced, mostly by one of their own kind.
fn damaged(random: &mut Rng, sample: &str) -> String {
    let tokens = lex::tokens(sample, 0);
    let starts = tokens.windows(2).map(|pair| (pair[0].0, &sample[pair[0].1.start..pair[1].1.start]));
    let mut pieces: Vec<(lex::Token, &str)> = starts.collect();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..pieces.len());
        let from = random.usize(..pieces.len());
        match random.u8(..10) {
            0 => _ = pieces.remove(at),
            1 => pieces[at].1 = random.choice(TROUBLE).unwrap(),
            2 => _ = pieces.splice(at..at, pieces[from..pieces.len().min(from + random.usize(..30))].to_vec()),
            3 => pieces[at] = pieces[from],
            _ => pieces[at] = *pieces.iter().cycle().skip(from).find(|(kind, _)| *kind == pieces[at].0).unwrap(),
        }
    }
    pieces.into_iter().map(|(_, text)| text).collect()
}

#[test]
fn damaged_specs_never_panic() {
    let setting = |name: &str| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let count = 600 * setting("TWINWATCH_SWEEP").unwrap_or(1);
    let first = count * setting("TWINWATCH_ROUND").unwrap_or(0);
    let mut accepted = 0;
    for seed in first..first + count {
        let mut random = Rng::with_seed(seed);
        let sample = random.choice(SAMPLES).unwrap();
        let text = damaged(&mut random, sample);
        let is_accepted = std::panic::catch_unwind(|| {
            let file = SpecFile::new(if sample.starts_with("forall") { "t.hltl" } else { "t.tw" }, text.as_str());
            let outcome = file.compile();
            assert!(outcome.as_ref().err().is_none_or(|errors| !errors.is_empty()));
            outcome.map_err(|errors| errors.iter().for_each(|error| drop(file.render(error)))).is_ok()
        });
        accepted += u64::from(is_accepted.unwrap_or_else(|_| panic!("seed {seed}:\n{text}")));
    }
    assert!((count / 30..count / 2).contains(&accepted), "{accepted} of {count} were accepted");
}

#[test]
fn the_samples_are_whole() {
    SAMPLES[..3].iter().for_each(|sample| drop(super::support::spec(sample)));
    crate::compile_hltl(SAMPLES[3], "t").unwrap();
}
