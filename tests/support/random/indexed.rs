//! Random properties whose runs and obligations the host finds by ranges, by counters, or by their beginnings.

use super::draw::Draw;

/// Each compares a stored `X` or `Y` with a value `N` or `M` of the event.
const COMPARISONS: [&str; 18] = [
    "X <= N",
    "N + 1 < Y",
    "X == N",
    "X != N",
    "abs(X - N) <= 2",
    "abs(Y - M) > 3",
    "X <= N && N <= Y",
    "N <= X && X <= M + 2",
    "((N - X) as u14) < 4",
    "((N - X) as u2) == 1",
    "((Y - M) as i3) in -2..=1",
    "X / 2 == N / 2",
    "X + Y > 2 * M",
    "(X ^ N) & 6 == 0",
    "(X ^ N) < 4",
    "(X ^ N) > 1",
    "min(X, N) + 2 < max(Y, M)",
    "X * (1 << 70) < N * (1 << 70) + M",
];

fn comparison(draw: &mut Draw, stored: [&str; 2], run: &str) -> String {
    let [n, m] = [0, 1].map(|_| format!("{run}{}", draw.pick(&["w", "z", "s", "k", "count"])));
    let text =
        draw.pick(&COMPARISONS).replace('X', stored[0]).replace('Y', stored[1]).replace('N', &n).replace('M', &m);
    format!("({text})")
}

fn filled(draw: &mut Draw, shapes: &[&str], stored: [&str; 2], run: &str) -> String {
    let shape = draw.pick(shapes).to_owned();
    ["A", "B", "C"].iter().fold(shape, |shape, slot| shape.replace(slot, &comparison(draw, stored, run)))
}

fn over_runs(draw: &mut Draw, sized: &str, index: usize) -> String {
    let stored = [0, 1].map(|_| format!("a.{}", draw.pick(&["w", "z", "s", "v"])));
    let longer = ["every 2", "every 3", "from p to q ignoring restarts", "from true to q unless rare"];
    let (cut, variables, shapes): (&str, &str, &[&str]) = match draw.random.u8(..4) {
        0 => (
            draw.pick(&longer),
            "a, b",
            &[
                "a.k == b.k -> always (a.rare -> A)",
                "(always[0..=1] a.p == b.p) -> always[0..=2] (A || B)",
                "(always a.r == b.r) -> eventually (A || B)",
                "(always a.r == b.r) -> always (A || B)",
                "a.k == b.k -> ((A || B) until a.q)",
                "a != b && A -> always (a.rare -> B)",
                "a < b -> always (A && a.rare -> next (B || C))",
                "(always A) -> always (b.rare -> B)",
            ],
        ),
        1 => (
            draw.pick(&longer),
            "a, b, c",
            &[
                "a.k == b.k && b.k == c.k -> always (c.rare -> A)",
                "a < b && b < c && a.r == c.r && a.r == b.r -> next (c.p -> A || B)",
            ],
        ),
        _ => ("each when p", "a, b", &["a != b && A -> B", "a < b && A && B -> C", "a.rare && b.q && A -> a == b"]),
    };
    let sized = sized.replace("capacity", draw.pick(&["capacity", "capacity", "window"]));
    let formula = filled(draw, shapes, [&stored[0], &stored[1]], "b.");
    format!("runs runs{index} = {cut};\nproperty {sized}: forall {variables} in runs{index}: initially ({formula});\n")
}

fn frozen(draw: &mut Draw, sized: &str) -> String {
    let shapes = [
        "next never (rare && A)",
        "next never (A && B && q)",
        "next ((q -> A) weak_until B)",
        "next ((A || B) until (q && C))",
        "eventually[1..=9] (q && A)",
        "(rare -> A) weak_until (q && next B)",
    ];
    let [x, y] = [0, 1].map(|_| draw.pick(&["w", "z", "s"]));
    format!(
        "property {sized}: always (p -> freeze x = {x}: freeze y = {y}: ({}));\n",
        filled(draw, &shapes, ["x", "y"], "")
    )
}

fn counting(draw: &mut Draw, sized: &str) -> String {
    let counts = [
        "(age + 1) as u4",
        "(age + q) as u4",
        "(age - k) as u4",
        "min(age + 1, 15)",
        "if r then (age + 2) as u4 else age",
        "if age == 9 then 0 else min(age + 1, 15)",
    ];
    let [counted, other] = [0, 1].map(|_| draw.pick(&counts));
    let ends = draw.pick(&["q && z == id", "q && z >= id", "rare", "r && age == count"]);
    let loops = match draw.one_in(3) {
        true => format!(
            "on !({ends}) && p goto open {{ age = {counted}; }}\non !({ends}) && !p goto open {{ age = {other}; }}"
        ),
        false => format!("on !({ends}) goto open {{ age = {counted}; }}"),
    };
    let fails = draw.pick(&["age == 7", "age >= 8 && r", "age in 5..=6 && w == id", "age > count + 6"]);
    let first = draw.pick(&["0", "1", "v"]);
    format!(
        "automaton {sized} {{\nreg id: u14;\nreg age: u4;\nstate idle initial {{\non true goto idle;\n\
         on p goto open {{ id = w; age = {first}; }}\n}}\nstate open {{\n{loops}\non {fails} goto violated;\n}}\n}}\n"
    )
}

/// `sized` is what stands between `property` and the colon.
pub fn indexed_property(draw: &mut Draw, sized: &str, index: usize) -> String {
    match draw.random.u8(..4) {
        0 => frozen(draw, sized),
        1 => counting(draw, sized),
        _ => over_runs(draw, &sized.replace(" when r", "").replace(" when k != 0", ""), index),
    }
}
