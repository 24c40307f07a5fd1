//! Small specs and tables that tests in both tiers use.

pub const TIMING: &str = "input s, d, go: bool; input op: u2; runs ops = from s to d when go; property t: forall a, b in ops: a.op == b.op -> always a.d == b.d;";

/// A run of three steps around a hidden event, and one of two.
pub const LEAK: &str = "time_ns,go,s,d,op\n10,1,1,0,2\n20,0,0,1,3\n30,1,0,0,2\n40,1,0,1,2\n50,1,1,0,2\n60,1,0,1,2\n";

pub const KEYED: &str = "input go, forget: bool; input k: u32; input v: u8; runs calls = each when go;
    property t reset forget with capacity 16: forall a, b in calls: a.k == b.k -> a.v == b.v;";

/// Each has a `prev` that is long enough for a ring. The values are wide, but have few bits that differ.
pub const LONG_DELAYS: [&str; 4] = [
    "input p, q: bool;\ninput k: u2;\nproperty t: always (p && q -> prev[17](k << 14) != 3 << 14);\n",
    "input p, q: bool;\ninput k: i2;\nproperty t: always (q -> prev[19](k << 14 when p || q) >= -(1 << 14));\n",
    "input p: bool;\ninput k: u2;\ninput n: u5;\n\
     property t when p || k != 0 reset n == 9: always (k == 1 -> prev[18](k << 14) <= prev[37](k << 14) + (1 << 15));\n",
    "input p: bool;\ninput k: u2;\nreg sum: u16 next (prev[20](sum) + (k << 14)) as u16;\n\
     property t: always (p -> prev[17](sum) != 3 << 14);\n",
];
