//! Random signals, clauses and temporal formulas.

use super::draw::Draw;

const INPUTS: &str = "input p, q, r, rare: bool;\ninput k, v: u2;\ninput w, z: u14;\ninput s: i3;\n";

pub fn prelude(draw: &mut Draw) -> String {
    let flag = draw.pick(&["p && !q", "prev(p)", "k == v", "q since r", "once[1..=2] p", "prev(q when r)"]);
    let count = draw.pick(&["if p then 0 else min(count + 1, 7)", "(count + k) as u3", "v"]);
    let assumption = draw.sometimes(8, &["assume !(rare && p && q);\n"]);
    format!("{INPUTS}let flag = {flag};\nreg count: u3 = 1 next {count};\n{assumption}")
}

pub fn clauses(draw: &mut Draw) -> String {
    draw.sometimes(4, &[" reset rare", " reset rare && q"]) + &draw.sometimes(8, &[" assuming !(rare && r && k == 3)"])
}

pub fn interval(draw: &mut Draw) -> String {
    let low = draw.random.choice([0, 0, 0, 1, 2, 5]).unwrap();
    format!("[{low}..={}]", low + draw.random.choice([0, 1, 2, 4, 6]).unwrap())
}

pub fn temporal(draw: &mut Draw, depth: u32, atom: &mut dyn FnMut(&mut Draw) -> String) -> String {
    // A module's parameters leave constants in a formula.
    if draw.one_in(20) {
        return draw.pick(&["true", "false"]).to_owned();
    } else if depth == 0 || draw.one_in(6) {
        return atom(draw);
    }
    let a = temporal(draw, depth - 1, atom);
    let b = temporal(draw, depth - 1, atom);
    match draw.random.u8(..16) {
        0..5 => format!("({a} {} {b})", draw.pick(&["&&", "||", "||", "->", "->", "<->"])),
        5 | 6 => format!("({a} {} {b})", draw.pick(&["until", "weak_until"])),
        7..11 => format!(
            "({} {a})",
            draw.pick(&["always", "always", "never", "eventually", "next", "!next !", "next[2]", "next[5]", "!"])
        ),
        11..14 => format!("({}{} {a})", draw.pick(&["always", "eventually", "eventually"]), interval(draw)),
        14 => format!("(if {} then {a} else {b})", atom(draw)),
        _ => format!("({} {a})", draw.pick(&["[G]", "<G>"]).replace('G', &atom(draw))),
    }
}

pub fn stream_atom(draw: &mut Draw) -> String {
    let atoms = [
        "p",
        "q",
        "r",
        "!p",
        "!rare",
        "rare",
        "flag",
        "k == 1",
        "k != v",
        "k < 3",
        "s >= -2",
        "prev(q)",
        "p since q",
        "once rare",
        "historically[0..=1] r",
    ];
    if draw.one_in(10) { format!("(once{} p)", interval(draw)) } else { format!("({})", draw.pick(&atoms)) }
}

pub fn stream_formula(draw: &mut Draw) -> String {
    let body = temporal(draw, 3, &mut stream_atom);
    draw.pick(&["initially F", "always F", "always (rare -> F)", "always (p && q -> F)", "eventually (rare && F)"])
        .replace('F', &body)
}
