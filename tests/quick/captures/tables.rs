//! Tables, as analysers and spreadsheets write them.

use twinwatch_trace::{Edge, Options};

use crate::support::captures::{events_of, gzipped};
use crate::support::{Outcome, Scratch, command};

const SPEC: &str = "input k: u8; input v: i8; property t: never (k == 31 && v == -1);";

#[test]
fn a_table_as_people_save_it_reads_like_a_clean_one() {
    let utf16 = "\u{feff}k\tv\r\n1\t2\r\n31\t-1\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "k,v\n1,2\n31,-1",
        "k,v\r1,2\r31,-1\r",
        "\u{feff}k, v\r\n1, 2\r\n\r\n0x1F, 0xff\r\n",
        "# a comment\nV;note;K\n2;\"a;b\";1\n-1;;31.0\n;;\n",
        "\"top.k\",\"top.v\"\n\"1\",2\n0b11111,-1\n",
    ];
    for bytes in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16]) {
        Scratch::new()
            .with("s.tw", SPEC)
            .with("t.csv", bytes)
            .run("run s.tw t.csv")
            .exits(1)
            .says("violated at event 1");
    }
    let scratch = Scratch::new().with("s.tw", SPEC);
    Outcome::of(command().arg("run").args([scratch.path("s.tw"), "-".into()]).write_stdin("k,v\n31,-1\n")).exits(1);
}

#[test]
fn a_bad_table_gets_the_place_and_the_cause() {
    let cases = [
        ("k,v\n1,2\n3\n", "line 3 has 1 of the 2 cells"),
        ("k,v\n1,2\n256,1\n", "line 3, column 1 (`k`): 256 does not fit"),
        ("k,v\n1,2.5\n", "line 2, column 2 (`v`): `2.5` is not a whole number"),
        ("kk,v\n1,2\n", "no signal is called `k`"),
        ("a.k,b.k,v\n1,2,3\n", "`a.k`, `b.k`"),
        ("", "it is empty"),
    ];
    cases.iter().for_each(|(table, phrase)| {
        _ = Scratch::new().with("s.tw", SPEC).with("t.csv", table).run("run s.tw t.csv").exits(2).says(phrase)
    });
    Scratch::new().with("s.tw", SPEC).with("t.csv", "a.k,b.k,v\n1,31,-1\n").run("run s.tw t.csv --map k=b.k").exits(1);
    Scratch::new().with("s.tw", SPEC).run("run s.tw absent.csv").exits(2).says("absent.csv");
}

#[test]
fn numbers_are_read_in_every_usual_spelling() {
    let table = "Bench 3, März\n\nk\n0x1F\n8'h1f\n31.0\n0b1_1111\n +31 \nTRUE\nfalse\nx\n8'hxx\nNaN\n";
    assert_eq!(events_of(table, "input k: u8;", &Options::default()).join(" "), "31 31 31 31 31 1 0 x x x");
    let wide = format!("k,note\n{},\"a, \"\"b\"\"\nc\"\n123456789012,\n", u128::MAX);
    assert_eq!(
        events_of(wide, "input k: u128;", &Options::default()),
        [u128::MAX, 123456789012].map(|value| value.to_string())
    );
}

#[test]
fn nothing_is_guessed_and_the_option_that_settles_it_works() {
    let cases = [
        ("k,v\n1,2\n1f,-1\n", "line 3, column 1 (`k`): `1f` does not say what its radix is", "--radix k=hex"),
        ("k,v\n00011111,-1\n", "line 2, column 1 (`k`): `00011111` does not say what its radix is", "--radix k=bin"),
        ("k,v\n11111,-1\n", "if it is binary", "--radix k=bin"),
        ("k,v\n31.000,-1\n", "thousands separator", "--radix k=dec"),
        ("k,v\nidle,0\nWRITE,-1\n", "give each text its number with `--text k=", "--text k=*:0,WRITE:31"),
        ("bus,k,v\nspi,start,\nuart,31,-1\n", "leave rows out with `--where`", "--where bus=uart"),
        ("bus,k,v\nspi,start,\nuart,31,-1\n", "line 2, column 2", "--where bus!=spi"),
        ("D0,D1,D2,D3,D4,D5,v\n1,1,1,1,1,0,-1\n", "no signal is called `k`", "--join k=D0,D1,D2,D3,D4,D5"),
    ];
    for (table, message, option) in cases {
        let scratch = Scratch::new().with("s.tw", SPEC).with("t.csv", table);
        scratch.run("run s.tw t.csv").exits(2).says(message);
        scratch.run(&format!("run s.tw t.csv {option}")).exits(1);
    }
}

#[test]
fn a_table_can_have_a_clock_and_times() {
    let (table, inputs) =
        ("Time [ms],ck,d\n0,1,7\n0.5,0,1\n1,1,2\n2.25,0,3\n3,1,4\n", "input d: u3; input t: u16 from time(us);");
    let clocked = |edge| Options { clock: Some("ck".to_owned()), edge, ..Options::default() };
    assert_eq!(events_of(table, inputs, &clocked(Edge::Rising)), ["1 1000", "3 3000"]);
    assert_eq!(events_of(table, inputs, &clocked(Edge::Falling)), ["7 500", "2 2250"]);
    assert_eq!(
        events_of(table, inputs, &Options { sample: "1ms".parse().ok(), ..Options::default() }),
        ["7 0", "2 1000", "2 2000", "4 3000"]
    );
}

#[test]
fn json_lines_are_a_table() {
    let lines = "{\"k\": 1, \"ok\": true, \"cores\": [{\"pc\": \"0x10\"}]}\r\n\n{\"ok\": false, \"k\": null, \"cores\": [{\"pc\": 4}]}";
    for bytes in [lines.into(), gzipped(lines.as_bytes())] {
        assert_eq!(
            events_of(bytes, "input k: u8; input ok: bool; lanes cores[1] { pc: u8 }", &Options::default()),
            ["1 1 16", "x 0 4"]
        );
    }
    Scratch::new()
        .with("s.tw", SPEC)
        .with("t.jsonl", "{\"k\": 1, \"v\": 2}\n{\"k\": 1,\n")
        .run("run s.tw t.jsonl")
        .exits(2)
        .says("line 2");
}

/// Plain rows take a quicker way through the reader than others, and a long table spans many buffers.
#[test]
fn a_long_table_reads_the_same_in_any_mixture_of_spellings() {
    let (mut random, mut table, mut expected) = (fastrand::Rng::with_seed(1), "a,unused,b\n".to_owned(), Vec::new());
    for _ in 0..40_000 {
        let (a, b) = (random.u64(..) >> random.u32(..64), random.u8(..));
        let (cell, value) = [(String::new(), "x".to_owned()), (format!("{b:#x}"), b.to_string())]
            .get(random.usize(..50))
            .cloned()
            .unwrap_or((b.to_string(), b.to_string()));
        table += &format!(
            "{a},{},{cell}{}",
            ["", "text", "\"a,b\""][random.usize(..3)],
            ["\n", "\r\n", "\n\n"][random.usize(..3)]
        );
        expected.push(format!("{a} {value}"));
    }
    assert!(events_of(&table, "input a: u64; input b: u8;", &Options::default()) == expected);
    let lines = table.lines().count();
    Scratch::new()
        .with("s.tw", "input a: u64; input b: u8; property t: never a + b == 1 << 64;")
        .with("t.csv", table + "1,,256\n")
        .run("run s.tw t.csv")
        .exits(2)
        .says(&format!("line {}, column 3", lines + 1));
}

/// A sign before the first cell sends a row the general way. Each table has one odd line, which must be read or refused alike.
#[test]
fn plain_rows_read_as_the_general_reader_reads_them() {
    let odd = [
        "",
        ",,,,",
        "# 1,1,1,1,1",
        "1,2",
        "1,2\n3,4,5",
        "1,1,1,1,1,1",
        "1,010,1,1,1",
        "2,1,1,1,1",
        "1,10000,1,1,1",
        "1,1 ,1,1,1",
        "1,1,00000000,1,1",
        "1,1,1,18446744073709551616,1",
        "1,1,1,01234567890,1",
        "1,1,1:,1,1",
        "1,1,1,1,\"\n\"",
        "1,1,1,1,1\r",
    ];
    let spec = "input a: bool; input b: u12; input c: u24; input d: u64; property t: never d == 1 << 63;";
    for (seed, odd) in (0..).zip(odd) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut row =
            |_| [1, 12, 24, 64, 8].map(|bits| (random.u64(..) >> random.u32(64 - bits..64)).to_string()).join(",");
        let rows: Vec<String> = (0..600).map(&mut row).collect();
        let [quick, general] = ["", "+"].map(|sign| {
            let mut lines = Vec::from_iter(rows.iter().map(|row| format!("{sign}{row}")));
            lines.insert(300 + seed as usize, odd.to_owned());
            let end = if seed % 2 == 0 { "\n" } else { "\r\n" };
            let table = format!("a,b,c,d,unused{end}{}{end}", lines.join(end));
            let shown = Scratch::new().with("s.tw", spec).with("t.csv", table).run("show s.tw t.csv");
            (shown.status, shown.stdout, shown.stderr)
        });
        assert!(quick == general && quick.1.lines().count() > 300, "{odd:?}: {}\n{}", quick.2, general.2);
    }
}

/// A second reading passes over the rows that a report does not show, unless a comment among them upsets the count.
#[test]
fn the_rows_of_a_witness_are_found_again_far_apart() {
    let formula = "runs r = each; property t: forall a, b in r: a != b -> a.k != b.k;";
    let delayed = "input j: u32 from \"k\"; let k = prev(j);";
    for (signals, comment_at, end) in
        [("input k: u32;", 0, "\r\n"), ("input k: u32;", 15_000, "\n"), (delayed, 0, "\n")]
    {
        let row = |row: u64| {
            let comment = if row == comment_at { "# a remark\n" } else { "" };
            format!("{comment}{},{}\n", 3 * row, if row == 29_000 { 9001 } else { row + 1 })
        };
        let table = format!("time_us,k\n{}", String::from_iter((0..30_000).map(row))).replace('\n', end);
        let scratch = Scratch::new().with("s.tw", format!("{signals} {formula}")).with("t.csv", table);
        let late = u64::from(signals.contains("prev"));
        let times = [27_000 + 3 * late, 87_000 + 3 * late].map(|micros| format!("{} ms", micros as f64 / 1000.0));
        for options in ["", "--json"] {
            scratch.run(&format!("run s.tw t.csv {options}")).exits(1).says(&times[0]).says(&times[1]);
        }
        assert_eq!(scratch.run("run s.tw t.csv").stdout.matches("0x2329").count(), 4);
    }
}

#[test]
fn a_spec_with_no_input_still_counts_the_rows() {
    let scratch = Scratch::new().with("s.tw", "reg n: u8 next min(n + 1, 9); property t: never n == 2;");
    scratch.with("t.csv", "k\n1\n1\n1\n").run("run s.tw t.csv").exits(1).says("violated at event 2");
}

#[test]
fn a_comment_is_no_event_and_a_spreadsheet_s_error_is_no_comment() {
    let table = "n,v\n1,1\n# 2,7\n# second board, rev B\n#N/A,9\n#DIV/0!,4\n";
    assert_eq!(events_of(table, "input v: u8;", &Options::default()), ["1", "9", "4"]);
    assert_eq!(events_of(table.replace("#DIV/0!", "5"), "input n: u8;", &Options::default()), ["1", "x", "5"]);
}

#[test]
fn the_separator_is_the_one_that_fits_the_rows() {
    for table in [
        "t|v\n1|2\n",
        "t;tb.v\n1;2\n",
        "t\ttb/v\n1\t2\n",
        "Zeit, s;a, b, c;v\n0,5;1;2\n",
        "v\n2.000000000000000000e+00\n",
    ] {
        assert_eq!(events_of(table, "input v: u8;", &Options::default()), ["2"], "{table}");
    }
}

#[test]
fn what_could_be_misread_is_refused_or_mentioned() {
    let cases = [
        ("k,v,note\n1,2,\"open\n31,-1,b\n", 2, "line 2: a quote is never closed"),
        ("k,v\n1,2,3\n", 2, "line 2 has 3 cells"),
        ("k,v\n1.2e+02,1\n", 2, "may have been rounded"),
        ("k,v[3:0]\nRadix - HEX,HEX\n1f,f\n", 2, "its sign as `i8` is unclear"),
        ("k,v\nRadix - ASCII,HEX\n5,1\n", 2, "characters or real numbers"),
        ("u/k[3:0],u/k_1[7:4],v\n1,1,1\n", 2, "seems to go on in `u/k_1[7:4]`"),
        ("k,v\n31,2\n,\n3,4\n", 0, "line 3 has only empty cells"),
        ("k,v\n31,4'shf\n", 1, "violated at event 0"),
        ("k,v\n31,-1\n1,oops\n", 2, "before the error, t: violated at event 0"),
    ];
    for (table, status, message) in cases {
        Scratch::new().with("s.tw", SPEC).with("t.csv", table).run("run s.tw t.csv").exits(status).says(message);
    }
    let binary = Options { radix: vec![("v".to_owned(), "bin".parse().unwrap())], ..Options::default() };
    assert_eq!(events_of("v\n0x01\n0101\n", "input v: u4;", &binary), ["x", "5"]);
}

#[test]
fn a_sample_rate_gives_each_row_its_exact_time() {
    let (inputs, rate) = ("input t: u16 from time(us);", "; Samplerate: 24 MHz\n");
    let table = format!("{rate}A,B\n{}1,1\n", "1,0\n".repeat(48));
    let last_only = Options { filters: vec!["B=1".parse().unwrap()], ..Options::default() };
    assert_eq!(events_of(&table, &format!("input A: bool; {inputs}"), &last_only), ["1 2"]);
    assert_eq!(
        events_of(&table, inputs, &Options { sample: "1us".parse().ok(), ..Options::default() }),
        ["0", "1", "2"]
    );
    assert_eq!(events_of(format!("{rate}Time [us],A\n0,1\n500,0\n"), inputs, &Options::default()), ["0", "500"]);
    let scratch = Scratch::new()
        .with("s.tw", format!("{inputs} property p: always t < 9;"))
        .with("t.csv", format!("{rate}Time,A\n41,1\n82,0\n900,1\n"));
    scratch.run("run s.tw t.csv").exits(2).says("line 5, column 1 (`Time`): rows are left out");
}
