//! `watch`, on recorded bytes and on a pseudo-terminal that comes and goes.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use twinwatch_board::protocol::*;
use twinwatch_plan::Target;

use super::{example, json_lines};
use crate::support::{Desk, compile, plan};

/// Reason, event, and two runs of one event, each with its key and value.
const DETAILS: [u8; 23] = [0, 4, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 2, 0, 4, 0, 0, 0, 0, 0, 2, 1];

fn status(sequence: u32, events: u64, flags: u8, details: &[u8]) -> Vec<u8> {
    let source = example("answers.tw");
    let (spec, property) = (
        spec_hash(&compile(&source), &plan(&source, Target::Device)),
        if details.is_empty() { NO_PROPERTY } else { 0 },
    );
    [vec![0], frame(&Message::Status(Status { spec, sequence, events, flags: &[flags], property, details }))].concat()
}

fn desk(frames: &[Vec<u8>]) -> Desk {
    Desk::new().with("s.tw", example("answers.tw")).with("bytes", frames.concat())
}

#[test]
fn a_late_host_learns_the_witness_through_noise() {
    let cut = status(900, 6, VIOLATED, &DETAILS)[..20].to_vec();
    let desk = desk(&[b"\xffboot\0\0\x03".to_vec(), cut, status(901, 6, VIOLATED, &DETAILS), vec![9; 300]]);
    desk.run("watch s.tw --port bytes --once")
        .exits(1)
        .says("same_answer: violated at event 4")
        .says("run at event 1: key = 2, value = 0");
}

#[test]
fn a_small_sender_may_leave_details_out() {
    for (details, event) in [(&DETAILS[..0], None), (&DETAILS[..7], Some(4)), (&DETAILS[..9], Some(4))] {
        let lines =
            json_lines(&desk(&[status(0, 6, VIOLATED, details)]).run("watch s.tw --port bytes --json").exits(1));
        let finding = &lines[0]["properties"][0];
        assert_eq!((lines.len(), finding["event"].as_u64(), &finding["witness"]), (1, event, &serde_json::json!([])));
    }
    desk(&[status(0, 6, INCOMPLETE, &[])]).run("watch s.tw --port bytes").exits(3).says("incomplete");
}

#[test]
fn details_from_before_a_verdict_are_not_taken_for_its_witness() {
    let mut lost = [0; DETAILS.len()];
    lost[0] = 5;
    let desk = desk(&[status(0, 2, INCOMPLETE, &lost), status(1, 6, INCOMPLETE | VIOLATED, &[])]);
    let lines = json_lines(&desk.run("watch s.tw --port bytes --json").exits(1));
    assert_eq!(lines[0]["properties"][0]["incomplete"], "lost_events");
    assert!(lines[1]["properties"][0]["event"].is_null());
}

#[test]
fn a_reboot_is_shown_and_forgives_nothing() {
    let quiet = status(7, 3, 0, &[]);
    desk(&[quiet.clone(), status(8, 3, 0, &[])]).run("watch s.tw --port bytes").exits(0);
    for after in [status(0, 3, 0, &[]), status(7, 9, 0, &[]), status(20, 2, 0, &[])] {
        desk(&[quiet.clone(), after]).run("watch s.tw --port bytes").exits(3).says("has rebooted");
    }
    let rebooted = desk(&[status(7, 6, VIOLATED, &DETAILS), status(20, 9, 0, &[])]);
    let lines = json_lines(&rebooted.run("watch s.tw --port bytes --json").exits(1));
    let summary = |line: &serde_json::Value| format!("{} {}", line["reboots"], line["properties"][0]["verdict"]);
    assert_eq!(lines.iter().map(summary).collect::<Vec<_>>(), ["0 \"violated\"", "1 \"pending\""]);
}

#[test]
fn what_is_not_this_monitor_is_refused() {
    let other = desk(&[status(0, 0, 0, &[])]).with("s.tw", example("answers.tw").replace("u2", "u3"));
    other.run("watch s.tw --port bytes").exits(2).says("runs another spec");
    desk(&[b"hello\0".to_vec()]).run("watch s.tw --port bytes").exits(2).says("--baud");
    desk(&[]).run("watch s.tw --port nowhere").exits(2).says("cannot open nowhere");
    // Version 2 and its CRC.
    desk(&[vec![6, 2, 0xa1, 0x8e, 0x0c, 0x3c, 0]]).run("watch s.tw --port bytes").exits(2).says("version 2");
}

/// Ends with the test, however that ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

/// A serial port called `port`, which repeats some bytes until it is dropped.
fn plug(desk: &Desk, bytes: &[u8]) -> Running {
    const SCRIPT: &str = "import os, pty, sys, time, tty
board, host = pty.openpty()
tty.setraw(host)
os.symlink(os.ttyname(host), 'port')
frame = sys.stdin.buffer.read()
print(flush=True)
while True:
    os.write(board, frame)
    time.sleep(0.05)";
    let mut python = Command::new("python3");
    let mut board = Running(
        python
            .args(["-c", SCRIPT])
            .current_dir(desk.path(""))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    board.0.stdin.take().unwrap().write_all(bytes).unwrap();
    BufReader::new(board.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    board
}

#[test]
fn a_board_may_be_unplugged_and_plugged_in_again() {
    let desk = desk(&[]);
    // A saturated sequence number may repeat.
    let board = plug(&desk, &status(u32::MAX, 3, 0, &[]));
    let mut watch = Command::new(env!("CARGO_BIN_EXE_twinwatch"));
    watch.current_dir(desk.path("")).args("watch s.tw --port port --until-violation --timeout 60".split(' '));
    let mut watch = Running(watch.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
    let mut results = BufReader::new(watch.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut remarks = BufReader::new(watch.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(results.next().unwrap(), "same_answer: pending");

    std::fs::remove_file(desk.path("port")).unwrap();
    drop(board);
    assert!(remarks.any(|remark| remark.contains("port is gone")));
    let _board = plug(&desk, &status(u32::MAX, 6, VIOLATED, &DETAILS));
    assert!(results.any(|line| line == "same_answer: violated at event 4"));
    assert_eq!(watch.0.wait().unwrap().code(), Some(1));
}
