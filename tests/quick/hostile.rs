//! Absurd and damaged input gets an error, never a crash.

use fastrand::Rng;

use crate::support::{Outcome, Scratch, TWINWATCH, entries, root, seeds};

fn within_two_gibibytes(scratch: &Scratch, arguments: &str) -> Outcome {
    scratch.tool("sh", &["-c", &format!("ulimit -v 2097152 && exec \"$0\" {arguments}"), TWINWATCH])
}

#[test]
fn absurd_specs_are_refused_within_two_gibibytes() {
    let over = |formula: String| format!("input v: u8; input p: bool; property t: always {formula};");
    let specs = [
        over(format!("{}p{}", "(".repeat(200_000), ")".repeat(200_000))),
        over(format!("{}p", "!".repeat(200_000))),
        over(format!("({}p)", "p || ".repeat(200_000))),
        over(format!("{}p", "next ".repeat(200_000))),
        over(format!("v == {}", "9".repeat(2_000_000))),
        over("v << 99999999999 == 0".to_owned()),
        over("prev[99999999999](p)".to_owned()),
        over("(p -> next[999999999] p)".to_owned()),
        format!(
            "const C0 = 999; {} {}",
            (1..60).map(|level| format!("const C{level} = C{0} * C{0};", level - 1)).collect::<String>(),
            over("v < C59".to_owned())
        ),
        "input v: u99999999999; property t: always v == 0;".to_owned(),
        "lanes c[1000000000] { p: bool } property t: always forall a in c: a.p;".to_owned(),
        "lanes c[256] { p: bool } property t: always forall a, b, d, e, f in c: a.p || b.p || d.p || e.p || f.p;"
            .to_owned(),
        "lanes c[80] { p: bool } property t: forall a, b in c: always (a.p -> next b.p);".to_owned(),
        "input n: u64; property t: always exists p, q in u32: p > 1 && q > 1 && p * q == n;".to_owned(),
        "input v: u32; runs r = each; property t with capacity 99999999999: forall a, b in r: a.v == b.v;".to_owned(),
        " ".repeat(5 << 20),
    ];
    let scratch = Scratch::new();
    for spec in specs {
        scratch.put("s.tw", &spec);
        let said = within_two_gibibytes(&scratch, "check s.tw");
        assert!(
            said.status == 2 && said.stderr.contains("error") && said.stderr.len() < 10_000,
            "{:.200}\n{}: {:.2000}",
            spec,
            said.status,
            said.stderr
        );
    }
}

/// Each property has a BDD of its own. That of `wide` outgrows its first room, and must still hold the earliest runs.
#[test]
fn several_constraints_fit_two_gibibytes() {
    let guarded =
        |index| format!("property p{index}: forall a, b in frames: (eventually a.i != b.i) -> always a.p == b.p;");
    let spec = format!(
        "input i: u32; input p: bool; runs frames = every 4;
        property wide: forall a, b in frames: a == b || eventually[0..=2] popcount(a.i ^ b.i) > 0; {}",
        (0..4).map(guarded).collect::<String>()
    );
    let mut random = Rng::with_seed(1);
    let rows: Vec<String> = (0..18_000).map(|_| format!("{},0\n", random.u32(..))).collect();
    let scratch =
        Scratch::new().with("s.tw", spec).with("t.csv", format!("i,p\n{}{}", rows.concat(), rows[4..7].concat()));
    let report = within_two_gibibytes(&scratch, "run s.tw t.csv --json").exits(1).json();
    let (wide, others) = report["properties"].as_array().unwrap().split_first().unwrap();
    assert!(wide["event"] == 18_002 && wide["witness"][0]["first"] == 4, "{wide}");
    assert!(others.iter().all(|other| other["verdict"] == "pending" && other["incomplete"].is_null()), "{others:?}");
}

/// A sample with a few stretches cut, doubled, or replaced by other stretches or by troublesome bytes.
fn mutated(random: &mut Rng, samples: &[Vec<u8>]) -> Vec<u8> {
    const TROUBLE: [&str; 16] = [
        "\n",
        "\"",
        "\0",
        "é",
        "-",
        "0",
        "99999999999999999999999",
        "(",
        "[",
        "]",
        ",",
        ".",
        "#",
        "$end",
        "1e999",
        "\u{feff}",
    ];
    let mut bytes = random.choice(samples).unwrap().clone();
    for _ in 0..random.usize(1..4) {
        let (other, start) = (random.choice(samples).unwrap(), random.usize(..=bytes.len()));
        let (from, end) = (random.usize(..other.len()), bytes.len().min(start + random.usize(..6)));
        let insert = match random.u8(..4) {
            0 => Vec::new(),
            1 => vec![random.u8(..)],
            2 => random.choice(TROUBLE).unwrap().into(),
            _ => other[from..other.len().min(from + random.usize(..24))].to_vec(),
        };
        bytes.splice(start..end, insert);
    }
    bytes
}

/// Gives `accepts` mutations of the samples. It must accept some and refuse some, and never panic.
fn fuzz(samples: &[Vec<u8>], count: u64, accepts: impl Fn(&[u8], &mut Rng) -> bool + std::panic::RefUnwindSafe) {
    let outcomes = seeds(count).map(|seed| {
        let bytes = mutated(&mut Rng::with_seed(seed), samples);
        std::panic::catch_unwind(|| accepts(&bytes, &mut Rng::with_seed(!seed)))
            .unwrap_or_else(|_| panic!("seed {seed}: {}", bytes.escape_ascii()))
    });
    let (accepted, refused): (Vec<bool>, Vec<bool>) = outcomes.partition(|&accepted| accepted);
    assert!(
        accepted.len().min(refused.len()) as u64 >= count / 100,
        "{} accepted, {} refused",
        accepted.len(),
        refused.len()
    );
}

#[test]
fn damaged_specs_and_formulas() {
    let specs = entries(&root().join("examples"))
        .into_iter()
        .filter(|path| path.extension().is_some_and(|it| it == "tw") && !path.ends_with("toll_road.tw"));
    let formulas = [
        "forall x. forall y. (o_x <-> o_y) W ~(i_x <-> i_y)",
        "exists x. F(a_x & X[2] b_x) | (c_x U G[1..3] !\"d_x\")",
    ];
    let samples = [specs.map(|path| std::fs::read(path).unwrap()).collect(), Vec::from(formulas.map(Vec::from))];
    for (samples, is_hltl) in samples.iter().zip([false, true]) {
        fuzz(samples, 3000, |bytes, _| {
            let text = String::from_utf8_lossy(bytes);
            let spec = if is_hltl { twinwatch_lang::compile_hltl(&text, "t") } else { twinwatch_lang::compile(&text) };
            let plan = spec.and_then(|spec| twinwatch_plan::plan(&spec, twinwatch_plan::Target::Device));
            plan.map_err(|errors| errors.iter().map(|error| error.render("s", &text)).collect::<String>()).is_ok()
        });
    }
}
