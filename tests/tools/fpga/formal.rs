//! The formal properties of the hand-written modules that are no stores.

use twinwatch_fpga::prove::TO_GATES;
use twinwatch_hdl::Module;

use crate::support::Scratch;

/// How a module's assertions are checked.
#[derive(Clone, Copy)]
enum Method {
    /// The model checker finds an invariant.
    Reachability,
    /// They are true in the first so many clocks, and after any run of one less in which they were.
    Induction(u32),
    /// They are true in the first so many clocks.
    Search(u32),
}

/// A module with some parameters.
struct Subject<'a> {
    module: &'a str,
    parameters: &'a str,
    /// What Yosys is to do before it flattens the design, and after.
    preparation: [&'a str; 2],
    method: Method,
}

/// The properties of a module's parts assume less than it gives them, so only its own count.
const ALONE: [&str; 2] = ["chformal -remove A:top %n; opt -keepdc -fast; wreduce -keepdc", "opt_clean"];
/// The reporter must meet what the framer assumes, and may use what that asserts.
const WITH_FRAMER: [&str; 2] = [
    "chformal -remove *uart* *ticker*; chformal -cover -remove A:top %n; chformal -assume2assert A:top %n",
    "opt_clean",
];
const METASTABLE: [&str; 2] = ["opt_clean", "techmap -map metastable.v"];

/// Turns each `cover` into an assertion that it is never met.
const NEVER: &str = r#"(* techmap_celltype = "$cover" *) module never(input A, EN);
    \$assert _TECHMAP_REPLACE_ (.A(!A), .EN(EN));
endmodule"#;

impl Subject<'_> {
    /// Writes `asserted.aig` and `covered.aig`, with some text of the modules replaced.
    fn models(&self, edit: Option<(&str, &str)>) -> Scratch {
        let sources: String = Module::ALL.iter().map(|module| module.source()).collect();
        let sources = edit.map_or(sources.clone(), |(right, wrong)| {
            assert!(sources.contains(right), "{right}");
            sources.replace(right, wrong)
        });
        let scratch = Scratch::new().with("hdl.v", sources + include_str!("crossing/proofs.v"));
        let scratch = scratch.with("never.v", NEVER).with("metastable.v", include_str!("crossing/metastable.v"));
        let Subject { module, preparation: [before, after], .. } = self;
        let parameters: String =
            self.parameters.split(' ').map(|pair| format!(" -chparam {}", pair.replace('=', " "))).collect();
        let script = format!(
            "read_verilog -formal -defer hdl.v; hierarchy -top tw_{module}{parameters}; proc; delete -port A:top/o:*; \
             {before}; flatten; opt_clean; memory_collect; memory_map; {after}; {TO_GATES}; design -save gates; \
             chformal -cover -remove; write_aiger -zinit -L asserted.aig; design -load gates; chformal -assert -remove; \
             techmap -map never.v t:$cover; aigmap; select -assert-min 1 t:$assert; write_aiger -zinit -L covered.aig"
        );
        scratch.tool("yosys", &["-q", "-p", &script]).exits(0);
        scratch
    }

    fn abc(scratch: &Scratch, model: &str, engine: &str, result: &str) {
        scratch
            .tool("yosys-abc", &["-c", &format!("read_aiger {model}.aig; fold; strash; {engine}")])
            .exits(0)
            .says(result);
    }

    /// Its assertions hold, and every cover is reached within so many clocks.
    fn holds(&self, cover_clocks: u32) {
        println!("{} {}", self.module, self.parameters);
        let scratch = self.models(None);
        let search = |clocks: u32| {
            Self::abc(
                &scratch,
                "asserted",
                &format!("bmc3 -g -F {clocks}"),
                &format!("No output asserted in {clocks} frames"),
            );
        };
        match self.method {
            Method::Reachability => Self::abc(&scratch, "asserted", "dc2; pdr", "Property proved"),
            Method::Induction(clocks) => {
                search(clocks);
                Self::abc(&scratch, "asserted", &format!("orpos; ind -F {clocks}"), "Networks are equivalent");
            }
            Method::Search(clocks) => search(clocks),
        }
        Self::abc(&scratch, "covered", &format!("bmc3 -a -g -F {cover_clocks}"), "are found to be SAT");
    }

    /// With an edit, an assertion fails within so many clocks.
    fn fails(&self, edit: (&str, &str), clocks: u32) {
        Self::abc(&self.models(Some(edit)), "asserted", &format!("bmc3 -g -F {clocks}"), "was asserted in frame");
    }
}

#[test]
fn the_small_modules_meet_their_formal_properties_and_covers() {
    use Method::{Reachability, Search};
    let modules: &[(&str, &[&str], Method)] = &[
        ("first", &["SLOTS=1 WIDTH=1", "SLOTS=7 WIDTH=3"], Reachability),
        ("pool", &["SLOTS=1 SLOT_BITS=1 REQUESTS=1", "SLOTS=5 SLOT_BITS=3 REQUESTS=3"], Reachability),
        ("registers", &["PROPERTIES=1 LATENCY=1", "PROPERTIES=35 DETAILS=17 WORD_BITS=6 LATENCY=5"], Reachability),
        ("axi_lite", &["WORD_BITS=5", "WORD_BITS=9"], Reachability),
        ("wishbone", &["WORD_BITS=5", "WORD_BITS=9"], Reachability),
        ("ticker", &["TICKS=1 CLOCKS=1", "TICKS=0 CLOCKS=1", "TICKS=3 CLOCKS=8", "TICKS=6 CLOCKS=7"], Reachability),
        ("timer", &["WIDTH=3 WHOLE=0 TICKS=1 CLOCKS=12", "WIDTH=9 WHOLE=83 TICKS=1 CLOCKS=3"], Search(32)),
        ("uart", &["BITS=1 CLOCKS=1", "BITS=2 CLOCKS=5"], Reachability),
    ];
    for &(module, sets, method) in modules {
        sets.iter().for_each(|parameters| Subject { module, parameters, preparation: ALONE, method }.holds(40));
    }
}

#[test]
fn the_framer_sends_any_message_with_its_crc_in_cobs() {
    Subject { module: "framer", parameters: "BYTES=40", preparation: ALONE, method: Method::Induction(2) }.holds(60);
}

#[test]
fn the_reporter_gives_the_framer_a_picture_of_one_clock() {
    let parameters = "PROPERTIES=3 DETAIL_BYTES=2 DESCRIPTION_BYTES=2 DESCRIPTION=258 BITS=1 CLOCKS=2";
    Subject { module: "reporter", parameters, preparation: WITH_FRAMER, method: Method::Induction(4) }.holds(30);
}

/// The clocks that a proof of `crossing/proofs.v` takes, of four steps each.
const CROSSING_STEPS: u32 = 14 * 4;

fn crossing<'a>(module: &'a str, parameters: &'a str) -> Subject<'a> {
    Subject { module, parameters, preparation: METASTABLE, method: Method::Search(CROSSING_STEPS) }
}

#[test]
fn a_strobe_crosses_into_the_clock_though_flip_flops_are_metastable() {
    for edges in ["RISING=1 FALLING=0", "RISING=0 FALLING=1", "RISING=1 FALLING=1"] {
        crossing("strobe_proof", edges).holds(CROSSING_STEPS);
    }
    // Only the model of metastability tells a binary counter from a Gray one.
    let gray = "successor[place] = ^(gray >> place);\n      successor = successor + 1'b1;\n      successor = successor ^ successor >> 1;";
    let binary = "successor[place] = gray[place];\n      successor = successor + 1'b1;";
    for edit in [(gray, binary), (".STAGES(5)", ".STAGES(4)")] {
        crossing("strobe_proof", "S=4").fails(edit, CROSSING_STEPS);
    }
}

#[test]
fn no_pulse_of_a_pin_goes_unseen_though_flip_flops_are_metastable() {
    crossing("changes_proof", "S=4").holds(CROSSING_STEPS);
    crossing("changes_proof", "S=4").fails((" | paired_q & (counted | rose)", ""), CROSSING_STEPS);
}
