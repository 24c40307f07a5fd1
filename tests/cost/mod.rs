//! Counting the instructions that firmware takes for each event, in QEMU. The tests and the benchmark share this.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Command;

use twinwatch_cosim::{Episode, present};
use twinwatch_plan::Target;
use twinwatch_rust::{Field, Native};
use twinwatch_sim::Simulator;

/// The properties of the hand-written baselines.
pub const DIRECT: &str = "input key, value: u8; runs calls = each; property same: forall a, b in calls: a.key == b.key -> a.value == b.value;";
pub const HASHED: &str = "input nonce: u32; runs calls = each; property fresh with capacity 1024: forall a, b in calls: a != b -> a.nonce != b.nonce;";
pub const WINDOW: &str = "input nonce: u32; runs calls = each; property fresh with window 256: forall a, b in calls: a != b -> a.nonce != b.nonce;";
pub const SCOREBOARD: &str = "input put, take: bool; input put_data, take_data: u32;
    queue words with depth 256 { push when put { data = put_data }; pop when take; }
    property p: always (take -> words.found && words.data == take_data);";
pub const IDS: &str = "input req, rsp: bool; input req_id, rsp_id: u6; input req_len, rsp_len: u8;
    queue reads with depth 4 { push when req by req_id { len = req_len }; pop when rsp by rsp_id; }
    property p: always ((rsp -> reads.found && reads.len == rsp_len) && reads.oldest < 256);";

pub struct Core {
    pub name: &'static str,
    target: &'static str,
    qemu: &'static str,
    /// Where code and data go.
    origins: [&'static str; 2],
}

pub const CORES: [Core; 2] = [
    Core {
        name: "Cortex-M0",
        target: "thumbv6m-none-eabi",
        qemu: "qemu-system-arm -M microbit -global nrf51-soc.sram-size=0x100000 -global nrf51-soc.flash-size=0x100000",
        origins: ["0", "0x20000000"],
    },
    Core {
        name: "RISC-V",
        target: "riscv32imac-unknown-none-elf",
        qemu: "qemu-system-riscv32 -M virt -bios none",
        origins: ["0x80000000", "0x80100000"],
    },
];

/// Code that is measured. It has `Monitor`, `Event` and `Flags` as a generated crate does.
pub struct Subject {
    pub files: Vec<(String, String)>,
    /// For each episode, each event as an expression, and the flags at its end.
    pub episodes: Vec<(Vec<String>, [u64; 3])>,
}

pub struct Cost {
    pub instructions: Vec<u64>,
    pub flash: u64,
    pub ram: u64,
    pub stack: u64,
}

impl Cost {
    pub fn mean(&self) -> f64 {
        self.instructions.iter().sum::<u64>() as f64 / self.instructions.len() as f64
    }

    pub fn worst(&self) -> u64 {
        self.instructions.iter().copied().max().unwrap()
    }
}

/// 900 random events that do not violate [`DIRECT`], and then one that does.
pub fn direct_events() -> Episode {
    let mut random = fastrand::Rng::with_seed(1);
    let mut events: Vec<Vec<u64>> = (0..900).map(|_| random.u64(..256)).map(|key| vec![key, key * 7 % 256]).collect();
    events.push(vec![events[0][0], events[0][1] ^ 1]);
    Episode { events, ..Episode::default() }
}

/// Likewise for [`HASHED`].
pub fn hashed_events() -> Episode {
    let mut random = fastrand::Rng::with_seed(1);
    let mut events: Vec<Vec<u64>> = (0..900).map(|_| vec![random.u32(..).into()]).collect();
    events.push(events[0].clone());
    Episode { events, ..Episode::default() }
}

/// Events for [`SCOREBOARD`], or with `has_ids` for [`IDS`]. All but the first push and pop, with `open` entries waiting.
pub fn queue_events(has_ids: bool, open: u64, count: u64) -> Episode {
    let event = |pushed: u64| {
        let popped = pushed.saturating_sub(open);
        let ids = [pushed, popped].map(|entry| entry * 5 % 64).into_iter().filter(|_| has_ids);
        [1, (pushed >= open).into()].into_iter().chain(ids).chain([pushed % 251, popped % 251]).collect()
    };
    Episode { events: (0..count).map(event).collect(), ..Episode::default() }
}

fn literal(fields: &[Field], mut words: &[u64]) -> String {
    let field = |Field { name, ty, width, .. }: &Field| {
        let own = words.split_off(..width.div_ceil(64) as usize).unwrap();
        match ty {
            Native::Bool => format!("{name}: {}, ", own[0] & 1 == 1),
            Native::Words(_) => format!("{name}: {own:?}, "),
            _ => {
                format!("{name}: {}u128 as {ty}, ", own.iter().rev().fold(0, |high, &low| high << 64 | u128::from(low)))
            }
        }
    };
    format!("Event {{ {}}}", fields.iter().map(field).collect::<String>())
}

/// The monitor of a spec. Each episode ends at its first verdict, after which events cost next to nothing.
pub fn generated(source: &str, episodes: impl FnOnce(&twinwatch_circuit::Circuit) -> Vec<Episode>) -> Subject {
    let circuit = twinwatch_plan::plan(&twinwatch_lang::compile(source).unwrap(), Target::Device).unwrap().circuit;
    let generated = twinwatch_rust::generate(&circuit, "subject");
    let played = |episode: &Episode| {
        let (mut simulator, mut events) = (Simulator::new(&circuit), Vec::new());
        for event in &episode.events {
            if simulator.flags()[..2] == [0, 0] {
                present(&mut simulator, &circuit, event);
                simulator.step();
                events.push(literal(&generated.event, event));
            }
        }
        (events, simulator.flags())
    };
    let files = generated.files.iter().map(|file| (file.path.display().to_string(), file.text.clone())).collect();
    Subject { files, episodes: episodes(&circuit).iter().map(played).collect() }
}

fn succeed(command: &mut Command) -> String {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?} does not start, so run tests/install-tools: {error}"));
    let printed = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{command:?}:\n{printed}");
    printed
}

/// Builds the subject at `opt-level = 3`, runs it, and checks its flags. A step is counted with its call's own work.
pub fn measure(subject: &Subject, core: &Core, folder: &Path) -> Cost {
    let episodes: String =
        subject.episodes.iter().map(|(events, flags)| format!("(&[{}], {flags:?}),\n", events.join(",\n"))).collect();
    let own = [
        ("Cargo.toml", include_str!("driver.toml").to_owned()),
        ("src/main.rs", include_str!("driver.rs.txt").replace("$EPISODES", &episodes)),
        ("link.x", include_str!("link.x").replace("$FLASH", core.origins[0]).replace("$RAM", core.origins[1])),
    ];
    let files = subject.files.iter().map(|(path, text)| (format!("../subject/{path}"), text));
    for (path, text) in own.iter().map(|(path, text)| ((*path).to_owned(), text)).chain(files) {
        let path = folder.join("driver").join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let build = [
        "rustc",
        "--quiet",
        "--release",
        "--target-dir",
        "target",
        "--target",
        core.target,
        "--",
        "-Clink-arg=-Tlink.x",
    ];
    succeed(Command::new("cargo").args(build).current_dir(folder.join("driver")));

    let (program, machine) = core.qemu.split_once(' ').unwrap();
    let options = format!(
        "{machine} -display none -serial none -monitor none -semihosting -singlestep -d exec,nochain -D log -kernel driver/target/{}/release/driver",
        core.target
    );
    let printed = succeed(Command::new(program).args(options.split(' ')).current_dir(folder));
    let sizes: Vec<u64> = printed.split_whitespace().map(|size| u64::from_str_radix(size, 16).unwrap()).collect();

    // A line of the log is an instruction, and ends with the name of its function.
    let (mut instructions, mut count) = (Vec::new(), None);
    for line in BufReader::new(std::fs::File::open(folder.join("log")).unwrap()).lines().map(Result::unwrap) {
        match line.rsplit(' ').next().unwrap() {
            "driver" => instructions.extend(count.take()),
            function => count = count.or((function == "measured").then_some(0)).map(|count| count + 1),
        }
    }
    assert_eq!(instructions.len(), subject.episodes.iter().map(|(events, _)| events.len()).sum::<usize>());
    Cost { instructions, flash: sizes[0], ram: sizes[1], stack: sizes[2] }
}
