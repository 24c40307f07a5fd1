//! The web page, the witness and the test report.

use super::*;

/// Opens the report in a frame, and writes down what the browser has made of it.
const INSPECTOR: &str = r#"<iframe src="r.html" width="1200" onload="
    const page = this.contentDocument, left = (selector) => page.querySelector(selector).getBoundingClientRect().left;
    document.body.textContent = encodeURIComponent(JSON.stringify({
        text: page.body.innerText,
        active: page.querySelectorAll('script, img, link, [src], [href]').length,
        starts: ['.wave.run0 td', '.wave.run1 td'].map(left),
        marks: ['.mark', '.differs', '.run1 .high'].map(left),
    }));
"></iframe>"#;

#[test]
fn a_browser_shows_the_runs_aligned_and_every_name_as_text() {
    let (name, file) = ("<script>alert(1)</script>", "<img src=x>&.csv");
    let spec = "forall x. forall y. G(\"<script>_x\" <-> \"<script>_y\")";
    let desk = Desk::new()
        .with("s.hltl", spec)
        .with("a.tr", "\n\n")
        .with("b.tr", "\n<script>\n")
        .with("inspector.html", INSPECTOR);
    let desk = desk
        .with(
            "s.tw",
            TIMING.replace("input s, d, go: bool;", &format!("input s, go: bool; input d: bool from \"{name}\";")),
        )
        .with(file, LEAK.replace(",d,", &format!(",{name},")));
    for (arguments, shown) in
        [(&["s.tw", file][..], [name, file]), (&["s.hltl", "a.tr", "b.tr"], ["is <script>", "b.tr"])]
    {
        desk.run_with(&[&["run", "--report", "r.html"], arguments].concat()).exits(1);
        let (profile, page) = (
            format!("--user-data-dir={}", desk.path("profile").display()),
            format!("file://{}", desk.path("inspector.html").display()),
        );
        let options = [
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--allow-file-access-from-files",
            "--dump-dom",
            &profile,
            &page,
        ];
        let document = desk.tool("chromium", &options).exits(0).stdout;
        let encoded = document.split("<body>").nth(1).and_then(|body| body.split('<').next()).unwrap();
        let seen: serde_json::Value =
            serde_json::from_str(&percent_encoding::percent_decode_str(encoded.trim()).decode_utf8().unwrap()).unwrap();
        assert!(shown.iter().all(|text| seen["text"].as_str().unwrap().contains(text)), "{seen}");
        assert_eq!(seen["active"], 0);
        assert!(
            seen["starts"][0] == seen["starts"][1] && seen["marks"][0].as_f64() > seen["starts"][0].as_f64(),
            "{seen}"
        );
        assert!(seen["marks"][0] == seen["marks"][1] && seen["marks"][1] == seen["marks"][2], "{seen}");
    }
}

#[test]
fn the_witness_is_a_waveform_that_gtkwave_reads() {
    let replay = "input a: bool from \"run0.d\"; input b: bool from \"run1.d\"; input event_of_run0: u48; input differs, verdict: bool;
        property t: initially (a == b && !differs && next (!a && b && differs && verdict && event_of_run0 == 2 && next (a && !known(b))));";
    let desk = Desk::new().with("s.tw", TIMING).with("t.csv", LEAK).with("replay.tw", replay);
    desk.run("run s.tw t.csv --json --witness out/w.vcd").exits(1);
    desk.tool("vcd2fst", &["out/w.vcd", "w.fst"]).exits(0);
    for file in ["out/w.vcd", "w.fst"] {
        desk.run(&format!("run replay.tw {file}")).exits(0).says("t: satisfied at event 2");
    }
}

#[test]
fn junit_has_a_case_for_each_property() {
    let spec = "input v: u8; property passes: always (known(v) -> v < 9); property fails: never v == 2; property misses: never v == 7;";
    let desk = Desk::new().with("s.tw", spec).with("a<&\u{1}.csv", "v\n1\n2\nx\n");
    desk.run_with(&["run", "s.tw", "a<&\u{1}.csv", "--junit", "j.xml"]).exits(1);
    let text = desk.read("j.xml");
    let document = roxmltree::Document::parse(&text).unwrap();
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let cases: Vec<_> = cases
        .map(|case| (case.attribute("name").unwrap(), case.first_element_child().unwrap().tag_name().name()))
        .collect();
    assert_eq!(cases, [("passes", "system-out"), ("fails", "failure"), ("misses", "error")]);
}

#[test]
fn a_report_replaces_only_what_twinwatch_wrote() {
    let desk = Desk::new().with("s.tw", TIMING).with("t.csv", LEAK);
    for option in ["--report", "--witness", "--junit"] {
        (0..2).for_each(|_| _ = desk.run(&format!("run s.tw t.csv {option} own")).exits(1));
        desk.run(&format!("run s.tw t.csv {option} t.csv")).exits(2).says("twinwatch did not generate it");
        assert_eq!(desk.read("t.csv"), LEAK);
    }
    let before = desk.read("own");
    desk.run("run s.tw absent.csv --junit own").exits(2);
    assert_eq!((desk.read("own"), entries(&desk.path("")).len()), (before, 3));
}
