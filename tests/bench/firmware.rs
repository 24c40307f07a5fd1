//! Instructions for each event, and bytes, on a Cortex-M0 and on RISC-V.

use std::path::Path;
use std::process::Command;

use crate::cost::{self, CORES, Subject};
use crate::measure::{examples, printed, row, table};

/// What every subject that twinwatch did not generate starts with.
const PRELUDE: &str = "#![no_std]
pub struct Flags { pub violated: u64, pub satisfied: u64, pub incomplete: u64 }
fn flags(violated: bool) -> Flags { Flags { violated: violated.into(), satisfied: 0, incomplete: 0 } }
";

const BITMAP: &str = "pub struct Event { pub key: u8, pub value: u8 }
#[repr(C)]
pub struct Monitor { violated: bool, seen: [u32; 8], values: [u8; 256] }
impl Monitor {
    pub fn new() -> Self { Self { violated: false, seen: [0; 8], values: [0; 256] } }
    pub fn step(&mut self, event: &Event) -> Flags {
        let (key, bit) = (usize::from(event.key), 1 << (event.key % 32));
        if self.seen[key / 32] & bit == 0 {
            self.seen[key / 32] |= bit;
            self.values[key] = event.value;
        } else if self.values[key] != event.value {
            self.violated = true;
        }
        flags(self.violated)
    }
}";

const HEAPLESS: &str = "pub struct Event { pub nonce: u32 }
pub struct Monitor(bool, heapless::FnvIndexSet<u32, 1024>);
impl Monitor {
    pub fn new() -> Self { Self(false, Default::default()) }
    pub fn step(&mut self, event: &Event) -> Flags {
        self.0 |= self.1.insert(event.nonce) == Ok(false);
        flags(self.0)
    }
}";

const RTLOLA: &str = "#[allow(warnings)]
mod monitor;
pub struct Event { pub key: u8, pub value: u8 }
pub struct Monitor(bool, monitor::Monitor);
impl Monitor {
    pub fn new() -> Self { Self(false, monitor::Monitor::new(Default::default())) }
    pub fn step(&mut self, event: &Event) -> Flags {
        self.0 |= monitor::differs(&mut self.1, event.key, event.value);
        flags(self.0)
    }
}";

/// The fields of its events and verdicts are private, so this goes into its module.
const RTLOLA_STEP: &str = "pub fn differs(monitor: &mut Monitor, key: u8, value: u8) -> bool {
    let verdicts = monitor.accept_event(Event { key: Some(key), value: Some(value) }, Default::default()).ok().unwrap();
    verdicts[0].differs == Some(true)
}";

/// Other code for the events of `ours`.
fn rival(ours: &Subject, source: &str) -> Subject {
    let heapless = if source == BITMAP { "" } else { "heapless = \"0.8\"" };
    let manifest =
        format!("[package]\nname = \"subject\"\nedition = \"2021\"\n[dependencies]\n{heapless}\n[workspace]\n");
    Subject {
        files: vec![("Cargo.toml".to_owned(), manifest), ("src/lib.rs".to_owned(), format!("{PRELUDE}{source}"))],
        episodes: ours.episodes.clone(),
    }
}

fn compiled_rtlola(ours: &Subject, compiler: &Path, folder: &Path) -> Subject {
    // A trigger would be a `String`, which `no_std` lacks.
    let spec = crate::host::RTLOLA.replace("trigger", "output differs :=").replace("\"differs\"", "");
    std::fs::write(folder.join("direct.lola"), spec).unwrap();
    let options = "direct.lola --optimize --overwrite --output-streams differs --no-std --num-instances first=256 --max-spawned 1 --max-closed 1 --max-verdict-periodic 1";
    printed(Command::new(compiler).args(options.split(' ')).current_dir(folder));
    let mut subject = rival(ours, RTLOLA);
    subject
        .files
        .push(("src/monitor.rs".to_owned(), std::fs::read_to_string(folder.join("main.rs")).unwrap() + RTLOLA_STEP));
    subject
}

fn rows(title: &str, subjects: &[(String, Subject)], folder: &Path) {
    let counts = CORES.map(|core| format!("{}: mean | worst", core.name));
    table(
        title,
        &[
            &["Monitor"][..],
            &counts.iter().flat_map(|both| both.split(" | ")).collect::<Vec<_>>(),
            &["Code, bytes", "State, bytes", "Stack, bytes"],
        ]
        .concat(),
    );
    for (name, subject) in subjects {
        let costs = CORES.map(|core| cost::measure(subject, &core, folder));
        let counts = costs.iter().flat_map(|cost| [format!("{:.1}", cost.mean()), cost.worst().to_string()]);
        row(&[name.clone()]
            .into_iter()
            .chain(counts)
            .chain([costs[0].flash, costs[0].ram, costs[0].stack].map(|bytes| bytes.to_string()))
            .collect::<Vec<_>>());
    }
}

pub fn measure(folder: &Path, rtlola2rust: Option<&Path>) {
    let (direct, hashed) = (
        cost::generated(cost::DIRECT, |_| vec![cost::direct_events()]),
        cost::generated(cost::HASHED, |_| vec![cost::hashed_events()]),
    );
    let (bitmap, heapless, rtlola) = (
        rival(&direct, BITMAP),
        rival(&hashed, HEAPLESS),
        rtlola2rust.map(|compiler| compiled_rtlola(&direct, compiler, folder)),
    );
    let subjects = [
        ("equal keys: twinwatch", Some(direct)),
        ("equal keys: an array and a bitmap, by hand", Some(bitmap)),
        ("equal keys: rtlola2rust", rtlola),
        ("no repeat: twinwatch", Some(hashed)),
        ("no repeat: heapless's `FnvIndexSet`", Some(heapless)),
    ];
    rows(
        "Instructions beside other code",
        &subjects.into_iter().filter_map(|(name, subject)| Some((name.to_owned(), subject?))).collect::<Vec<_>>(),
        folder,
    );
    let queues = [("scoreboard", cost::SCOREBOARD, false), ("ids", cost::IDS, true)].map(|(name, spec, has_ids)| {
        (name.to_owned(), cost::generated(spec, |_| vec![cost::queue_events(has_ids, 100, 900)]))
    });
    rows("Instructions with 100 entries open", &queues, folder);
    let window = cost::generated(cost::WINDOW, |_| vec![cost::hashed_events()]);
    rows("Instructions of a window", &[("window".to_owned(), window)], folder);
    let example = |(name, source): (String, String)| {
        (format!("`{name}`"), cost::generated(&source, |circuit| twinwatch_cosim::stimulus(circuit, 1, 1000).0))
    };
    rows("Instructions of the examples", &examples().into_iter().map(example).collect::<Vec<_>>(), folder);
}
