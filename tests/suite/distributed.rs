//! Monitors that are split over their lanes.

use serde_json::Value;

use crate::generated::assert_clean;
use crate::support::*;

fn links(spec: &str) -> Vec<(String, u64)> {
    let link = |link: &Value| {
        (format!("{} {}", link["from"].as_str().unwrap(), link["to"].as_str().unwrap()), link["bits"].as_u64().unwrap())
    };
    Desk::new().with("s.tw", spec).run("check s.tw --json").exits(0).json()["links"]
        .as_array()
        .unwrap()
        .iter()
        .map(link)
        .collect()
}

fn between_lanes(spec: &str) -> Vec<(String, u64)> {
    links(spec).into_iter().filter(|(ends, _)| !ends.ends_with("combiner")).collect()
}

#[test]
fn only_what_a_formula_shares_crosses() {
    let a_then_b = "lanes n[2] { a: bool } property t: exists p, q in n: min X: (<p.a> min Y: (<!q.a> true) || <q.a> Y) || <!p.a> X;";
    assert_eq!(between_lanes(a_then_b), [("n_0 n_1".to_owned(), 1), ("n_1 n_0".to_owned(), 1)]);
    let local = "lanes n[3] { x: u32, y: u32 } property t: forall p in n: always (p.x < p.y -> next p.x == prev(p.y));";
    assert_eq!(
        links(local).iter().map(|(ends, bits)| (ends.ends_with("combiner"), *bits)).collect::<Vec<_>>(),
        [(true, 1); 3]
    );
    let bits = |formula: &str| {
        between_lanes(&format!("lanes n[4] {{ x: u32, y: u32 }} property t: {formula};"))
            .iter()
            .map(|link| link.1)
            .sum::<u64>()
    };
    assert_eq!(bits("always forall p, q in n: (p.x > p.y) == (q.x > q.y)"), 3);
    assert_eq!(bits("forall p, q in n: always p.x == q.x"), 3 * 32);
}

#[test]
fn the_lanes_cases_give_the_central_verdicts() {
    for case in shared("cases/lanes").iter().flat_map(|folder| entries(folder)) {
        let (desk, name) = (Desk::new(), case.file_name().unwrap().to_str().unwrap());
        let traces =
            entries(&case).into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "csv"));
        let options = ["--distributed", "--on", "verilator,native", "--out"];
        Outcome::of(
            command()
                .arg("cosim")
                .arg(case.join(format!("{name}.tw")))
                .args(traces)
                .args(options)
                .arg(desk.path("out")),
        )
        .exits(0);
        assert_clean(&desk, name);
    }
}

#[test]
fn stores_and_shared_inputs_are_split_too() {
    let spec = "input valid, kill, spare: bool; lanes n[3] { id: u16, wide: u130, up: bool } lanes idle[1] { x: u3 } assume !(kill && n[0].up);
        let a = n[0].id; let b = n[1].id; runs calls = each when valid;
        property pairs: forall r, s in calls: r.a == s.a -> r.b == s.b;
        property own reset kill with capacity 4: forall p in n: always (p.up -> freeze x = p.id: next never (p.up && p.id == x));
        property across when valid with capacity 2: always (n[0].up -> freeze x = n[0].id: eventually[1..=30] n[2].id == x);
        property past: always forall p, q in n: (once p.up) -> next q.up;
        property wide: always (valid -> n[1].wide != n[2].wide); property nobody: always (valid -> next !kill);";
    let desk = Desk::new().with("m.tw", spec);
    desk.run("cosim m.tw --distributed --on verilator,icarus,native,qemu --events 2000 --out out").exits(0);
    assert_clean(&desk, "m");
    desk.with("plain.tw", "input a: bool; property t: always a;")
        .run("gen plain.tw --distributed --target rust --out p")
        .exits(2)
        .says("no lanes");
}

#[test]
fn a_message_that_is_lost_or_late_never_gives_a_wrong_verdict() {
    let program = "use m::*;
        fn main() {
            // Without a fault the lanes agree at every event, but each differs from the other's event before.
            for fault in [\"none\", \"dropped\", \"late\", \"repeated\", \"no report\", \"missed event\"] {
                let (mut first, mut second, mut combiner) = (n_0::Node::new(), n_1::Node::new(), Combiner::new());
                let mut before = Vec::new();
                for x in 0..9 {
                    let shared = [&first.share(&n_0::Event { n_0_x: x })[..], &second.share(&n_1::Event { n_1_x: x + u8::from(x == 8) })[..]].concat();
                    let mut inbox: Vec<Message> = shared.iter().map(|message| Message::from_bytes(message.as_bytes()).unwrap()).collect();
                    match (fault, x) {
                        (\"dropped\", 3) => inbox.clear(),
                        (\"late\", 3..) => inbox = before.clone(),
                        (\"repeated\", _) => inbox.splice(..0, before.clone()).for_each(drop),
                        (\"missed event\", 3) => second.lost(),
                        _ => {}
                    }
                    let reports = [second.report(&inbox), first.report(&inbox)];
                    combiner.step(if (fault, x) == (\"no report\", 3) { &[] } else { &reports });
                    before = shared;
                }
                println!(\"{fault}: {} {}\", combiner.flags().violated, combiner.flags().incomplete);
            }
        }";
    let manifest = "[package]\nname = \"net\"\nedition = \"2021\"\n[dependencies]\nm.path = \"../m\"\n[workspace]\n";
    let desk = Desk::new()
        .with("m.tw", "lanes n[2] { x: u8 } property t: always n[0].x == n[1].x;")
        .with("net/Cargo.toml", manifest)
        .with("net/src/main.rs", program);
    desk.run("gen m.tw --distributed --target rust --out m").exits(0);
    let printed = desk.tool("cargo", &["run", "--offline", "--manifest-path", "net/Cargo.toml"]).exits(0).stdout;
    assert_eq!(printed, "none: 1 0\ndropped: 0 1\nlate: 0 1\nrepeated: 1 0\nno report: 0 1\nmissed event: 0 1\n");
}
