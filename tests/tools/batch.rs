//! Many monitors on each toolchain at once. Starting a toolchain costs far more than one further monitor does.

use std::path::Path;

use twinwatch_circuit::Split;
use twinwatch_cosim::{Design, Episode, Target, Trial};
use twinwatch_lang::Spec;
use twinwatch_plan::Plan;

use crate::support::{Scratch, compile, plan};

pub const EMBEDDED_TARGETS: [&str; 2] = ["thumbv6m-none-eabi", "riscv32imac-unknown-none-elf"];

/// A monitor for a device, and what to play to it.
pub struct Subject {
    /// Distinct within a batch, and a name that needs no change in Rust or Verilog.
    name: String,
    source: String,
    spec: Spec,
    pub plan: Plan,
    split: Option<Split>,
    pub episodes: Vec<Episode>,
}

impl Subject {
    pub fn new(name: &str, source: &str) -> Subject {
        Subject {
            name: name.to_owned(),
            source: source.to_owned(),
            spec: compile(source),
            plan: plan(source, twinwatch_plan::Target::Device),
            split: None,
            episodes: Vec::new(),
        }
    }

    /// Splits the monitor over its lanes.
    pub fn distributed(self) -> Subject {
        Subject { split: Some(twinwatch_plan::split(&self.spec).unwrap()), ..self }
    }

    pub fn with_stimulus(mut self, events: usize) -> Subject {
        self.episodes.extend(twinwatch_cosim::stimulus(&self.plan.circuit, 1, events).0);
        self
    }

    pub fn with_capture(mut self, path: &Path) -> Subject {
        let mut episode = Episode { name: path.display().to_string(), ..Episode::default() };
        let take = |event: &twinwatch_trace::Event| episode.events.push(event.words().to_vec());
        twinwatch_trace::read(path, &(&self.spec).into(), &twinwatch_trace::Options::default(), take).unwrap();
        self.episodes.push(episode);
        self
    }

    fn design(&self) -> Design<'_> {
        match &self.split {
            Some(split) => Design::distributed(split, &self.name),
            None => Design::new(&self.plan.circuit, &self.name),
        }
    }
}

/// Every monitor agrees with the host simulation at every event, on each of the targets.
pub fn assert_agree(subjects: &[Subject], targets: &[Target]) {
    let trials: Vec<Trial> = subjects.iter().map(|it| Trial { design: it.design(), episodes: &it.episodes }).collect();
    for &target in targets {
        let comparisons = twinwatch_cosim::compare(target, &trials).unwrap();
        assert_eq!(comparisons.len(), subjects.len());
        for (subject, comparison) in subjects.iter().zip(comparisons) {
            let agrees = comparison.difference.is_none() && comparison.events > 0;
            assert!(agrees, "{} on {} {comparison}\n{}", subject.name, target.name(), subject.source);
        }
    }
}

/// The code of every monitor is formatted, has no lint, and can neither panic nor allocate.
pub fn assert_all_clean(subjects: &[Subject]) {
    let scratch = Scratch::new();
    for subject in subjects {
        eprintln!("{}:\n{}", subject.name, subject.source);
        subject.design().write(&scratch.path("out")).unwrap();
    }
    assert_clean(&scratch, &subjects.iter().map(|subject| subject.name.as_str()).collect::<Vec<_>>());
}

/// The same of the monitors that `cosim --out out` has left in a folder. Their crates become the modules of one.
pub fn assert_clean(scratch: &Scratch, names: &[&str]) {
    let run = |program: &str, line: String| scratch.tool(program, &line.split(' ').collect::<Vec<_>>()).exits(0);
    // `no_std` is for the root of a crate.
    let mut modules = "#![no_std]\n".to_owned();
    for name in names {
        assert_eq!(run("verilator", format!("--lint-only -Wall out/{name}.v")).stderr, "");
        run("rustfmt", format!("--check --edition 2021 out/{name}/src/lib.rs"));
        let root = scratch.read(&format!("out/{name}/src/lib.rs"));
        assert!(root.contains("\n#![no_std]\n"), "{name}");
        // An inline function is compiled only where it is called, so nothing would be seen of it.
        let module = root.replace("\n#![no_std]\n", "\n").replace("    #[inline]\n    pub fn", "    pub fn");
        scratch.put(&format!("out/{name}/src/mod.rs"), module);
        modules += &format!("#[path = \"out/{name}/src/mod.rs\"]\npub mod {name};\n");
    }
    scratch.put("all.rs", modules);

    let manifest = scratch.read(&format!("out/{}/Cargo.toml", names[0]));
    let features = manifest.lines().filter_map(|line| line.split_once(" = [")).map(|(feature, _)| feature);
    let all_features: String = features.map(|feature| format!(" --cfg feature=\"{feature}\"")).collect();
    let library = "all.rs --edition 2021 --crate-type lib -Dwarnings";
    for features in ["", &all_features] {
        run("clippy-driver", format!("{library} --emit metadata{features}"));
    }
    for target in EMBEDDED_TARGETS {
        run("rustc", format!("{library} --emit obj -Copt-level=3 --target {target}{all_features}"));
        assert!(run("nm", "--defined-only all.o".to_owned()).stdout.contains("step"), "nothing was compiled");
        let needed = run("nm", "--undefined-only all.o".to_owned()).stdout;
        assert!(!["panic", "fail", "alloc"].iter().any(|word| needed.contains(word)), "{needed}");
    }
}
