//! The wiring file.

use twinwatch_board::wiring::*;

#[test]
fn pins_go_by_name_label_or_number() {
    let pin = |name: &str, label: &str| Pin { name: name.into(), labels: vec![label.into()], ..Pin::default() };
    let pins = [pin("P0_01", "2"), pin("P0_02", "1"), pin("P0_03", "0"), pin("P0_04", "3")];
    let spec = crate::support::compile("input k: u2; lanes c[1] { x: bool } property p: always (k != 3 || c[0].x);");
    let text = "board = 'b'\nstrobe = { pin = 0 }\n[inputs]\nk = ['p0.02', 2]\n'c[0].x' = '3'";
    let connections = Wiring::parse(text).unwrap().connect(&spec.inputs, Pinout { board: "b", pins: &pins }).unwrap();
    assert!(matches!(&connections.tap, Tap::Strobe { pin, edge: Edge::Rising } if *pin == pins[2]));
    let [Feed::Pins(k), Feed::Pins(x)] = &connections.feeds[..] else { panic!("{:?}", connections.feeds) };
    assert_eq!((&k[..], &x[..]), (&[pins[1].clone(), pins[0].clone()][..], &pins[3..]));
}
