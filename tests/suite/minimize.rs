//! Data minimality, offline.

use serde_json::json;

use crate::support::*;

const TOLL: &str = "--fn fee --range x=0..=23 --range y=0..=23 --range z=0..=23 --range n=1..=5";

fn toll_road() -> Desk {
    Desk::new().with("toll.tw", std::fs::read(root().join("examples/toll_road.tw")).unwrap())
}

#[test]
fn the_toll_road_needs_two_classes_of_each_input() {
    let report = toll_road().run(&format!("minimize toll.tw {TOLL} --json")).exits(1).json();
    assert_eq!(
        ([0, 1, 2, 3].map(|input| report["inputs"][input]["classes"].as_u64().unwrap()), &report["outputs"]),
        ([2; 4], &json!(8))
    );
    assert_eq!(report["verdict"], "not minimal");
}

#[test]
fn the_two_kinds_of_minimality_differ() {
    let desk = Desk::new().with("f.tw", "fn sum(a: u2, b: i2) -> i4 = a + b; fn wide(a: u32) -> u32 = a;");
    desk.run("minimize f.tw --fn sum").exits(0).says("distributed: minimal");
    desk.run("minimize f.tw --fn sum --monolithic")
        .exits(1)
        .says("(a = 0, b = -1) and (a = 1, b = -2) have the same result");
    desk.run("minimize f.tw --fn sun").exits(2).says("did you mean `sum`?");
    desk.run("minimize f.tw --fn sum --range a=0..=4").exits(2).says("does not fit");
    desk.run("minimize f.tw --fn wide").exits(2).says("4294967296 points");
}

#[test]
fn a_table_is_minimal_only_if_it_is_a_whole_function() {
    let whole = "a,b,out\n0,0,0\n0,1,1\n1,0,2\n1,1,3\n";
    let verdict = |table: &str, status: i32| {
        Desk::new()
            .with("t.csv", table)
            .run("minimize --table t.csv --range a=0..=1 --range b=0..=1 --output out")
            .exits(status)
    };
    verdict(whole, 0).says("monolithic: minimal");
    verdict(&whole.replace("1,1,3\n", ""), 3).says("1 of the 4 inputs were not observed, such as (a = 1, b = 1)");
    verdict(&format!("{whole}0,1,7\n"), 3).says("not deterministic: (a = 0, b = 1)");
    verdict(&whole.replace("1,0,2\n1,1,3", "1,0,0\n1,1,1"), 1).says("no result tells a = 0 from a = 1");
    verdict("a,b,out\n0,0,0\n1,0,0\n", 3).says("monolithic: not minimal");
}

#[test]
fn a_program_is_driven_over_its_domain() {
    let desk = Desk::new().with("third.sh", "[ $1 -lt 9 ] || exit 4\necho band $(($1 / 3))\n");
    let report = desk.run("minimize --range age=-2..=8 --json -- sh third.sh").exits(1).json();
    assert_eq!((&report["inputs"][0]["classes"], &report["outputs"]), (&json!(3), &json!(3)));
    desk.run("minimize --range age=0..=9 -- sh third.sh").exits(2).says("for (age = 9)");
}

/// Shows P(M(x)) = P(x) and M(M(x)) = M(x) for the minimiser in a spec, and that Verilog and Rust have the same M.
fn assert_minimises(desk: &Desk, source: &str, (function, domain): (&str, &[(&str, &str, i32, i32)]), kind: &str) {
    let ranges: String = domain.iter().map(|(name, _, low, high)| format!(" --range {name}={low}..={high}")).collect();
    desk.run(&format!("minimize {source} --fn {function}{ranges} {kind} --out out")).exits(0);
    let points = domain.iter().fold(vec![Vec::new()], |points: Vec<Vec<i32>>, &(.., low, high)| {
        points.iter().flat_map(|point| (low..=high).map(move |value| [&point[..], &[value]].concat())).collect()
    });
    let list = |item: &dyn Fn(usize, &str) -> String, separator: &str| {
        domain.iter().enumerate().map(|(index, it)| item(index, it.0)).collect::<Vec<_>>().join(separator)
    };
    let call = |own: &str, prefix: &str| {
        format!(
            "minimal_{own}({})",
            if kind.is_empty() { format!("{prefix}{own}") } else { list(&|_, name| format!("{prefix}{name}"), ", ") }
        )
    };
    let (stem, row) = (format!("{function}_minimiser"), list(&|_, _| "{}".to_owned(), ","));

    let loops = list(&|index, name| format!("for p_{name} in {}..={} {{", domain[index].2, domain[index].3), " ");
    let main = format!(
        "use m::*; fn main() {{ {loops} println!(\"{row}\", {}); {} }}",
        list(&|_, name| call(name, "p_"), ", "),
        "}".repeat(domain.len())
    );
    let manifest = format!(
        "[package]\nname = \"all\"\nedition = \"2021\"\n[dependencies]\nm = {{ package = \"{stem}\", path = \"../out/{stem}\" }}\n[workspace]\n"
    );
    [("all/src/main.rs", main), ("all/Cargo.toml", manifest)].into_iter().for_each(|(name, text)| desk.put(name, text));
    let in_rust = desk.tool("cargo", &["run", "--offline", "--manifest-path", "all/Cargo.toml"]).exits(0).stdout;
    desk.tool(
        "cargo",
        &[
            "clippy",
            "--manifest-path",
            &format!("out/{stem}/Cargo.toml"),
            "--target",
            "thumbv6m-none-eabi",
            "--",
            "-Dwarnings",
        ],
    )
    .exits(0);

    let nets = list(
        &|index, name| format!("reg {0} i_{name}; wire {0} o_{name}; integer n_{name};", verilog_type(domain[index].1)),
        "\n",
    );
    let loops = list(
        &|index, name| {
            format!("for (n_{name} = {}; n_{name} <= {}; n_{name} = n_{name} + 1)", domain[index].2, domain[index].3)
        },
        " ",
    );
    let (ports, set) = (
        list(&|_, name| format!(".in_{name}(i_{name}), .out_{name}(o_{name})"), ", "),
        list(&|_, name| format!("i_{name} = n_{name};"), " "),
    );
    let show = format!("$display(\"{}\", {});", row.replace("{}", "%0d"), list(&|_, name| format!("o_{name}"), ", "));
    desk.put(
        "all.v",
        format!("module all; {nets} {stem} u({ports}); initial {loops} begin {set} #1 {show} end endmodule"),
    );
    desk.tool("iverilog", &["-g2005", "-o", "all.vvp", "all.v", &format!("out/{stem}.v")]).exits(0);
    assert!(desk.tool("vvp", &["all.vvp"]).exits(0).stdout == in_rust, "Verilog and Rust differ");
    desk.tool("verilator", &["--lint-only", "-Wall", &format!("out/{stem}.v")]).exits(0);

    let inputs = list(&|index, name| format!("input p_{name}, m_{name}: {};", domain[index].1), " ");
    let (original, minimal) = (list(&|_, name| format!("p_{name}"), ","), list(&|_, name| format!("m_{name}"), ","));
    let same = list(&|_, name| format!("{} == m_{name} && {} == m_{name}", call(name, "p_"), call(name, "m_")), " && ");
    let functions: String = desk.read(source).lines().filter(|line| line.starts_with("fn ")).collect();
    let laws = format!("property laws: always ({same} && {function}({minimal}) == {function}({original}));");
    let spec = format!(
        "{inputs} {functions}\n{}\n{laws} property changes: eventually ({original}) != ({minimal});",
        desk.read(&format!("out/{stem}.tw"))
    );
    let rows: String = points
        .iter()
        .zip(in_rust.lines())
        .map(|(point, minimal)| format!("{},{minimal}\n", list(&|index, _| point[index].to_string(), ",")))
        .collect();
    assert_eq!(rows.lines().count(), points.len());
    let found = findings(&spec, &format!("{original},{minimal}\n{rows}"), "");
    assert_eq!([&found[0]["verdict"], &found[1]["verdict"]], ["pending", "satisfied"]);
}

fn verilog_type(ty: &str) -> String {
    format!("{}[{}:0]", if ty.starts_with('i') { "signed " } else { "" }, ty[1..].parse::<u32>().unwrap() - 1)
}

#[test]
fn each_minimiser_keeps_the_results_and_is_idempotent() {
    for kind in ["", "--monolithic"] {
        assert_minimises(
            &toll_road(),
            "toll.tw",
            ("fee", &[("x", "u5", 0, 23), ("y", "u5", 0, 23), ("z", "u5", 0, 23), ("n", "u3", 1, 5)]),
            kind,
        );
        let desk = Desk::new()
            .with("f.tw", "fn odd(type: i4, b: u1, c: u8) -> i9 = if b then abs(type) / 2 else min(type, c / 100);\n");
        assert_minimises(
            &desk,
            "f.tw",
            ("odd", &[("type", "i4", -8, 7), ("b", "u1", 0, 1), ("c", "u8", 0, 255)]),
            kind,
        );
    }
}
