//! The Rust back end: a `no_std` crate with no dependencies, which allocates nothing and cannot panic.

mod constants;
mod expression;
mod layout;
mod lines;
mod step;
mod types;

use askama::Template;
use twinwatch_circuit::{Circuit, Flag, Role};

pub use layout::ram_bytes;
pub use types::Native;

use crate::names::{Names, monitor_name};
use crate::{File, signature};
use layout::Layout;
use lines::Lines;
use step::Step;

/// The words that a name cannot be, even as a raw identifier.
const FORBIDDEN: &str = "_ crate self Self super";
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final fn for gen \
    if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof \
    unsafe unsized use virtual where while yield";
/// The names that the crates of the toolchain have.
const BUILT_IN_CRATES: &str = "alloc compiler_builtins core proc_macro std test";

/// A public field of `Event` or `Witness`.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name, as source text.
    pub name: String,
    /// Its type.
    pub ty: Native,
    /// The number of bits that count.
    pub width: u32,
    /// What it holds.
    pub comment: String,
}

/// A generated crate.
#[derive(Clone, Debug)]
pub struct Crate {
    /// Its name.
    pub name: String,
    /// A field for each input of the circuit.
    pub event: Vec<Field>,
    /// A field for each detail of the circuit.
    pub witness: Vec<Field>,
    /// Its files.
    pub files: Vec<File>,
}

#[derive(Template)]
#[template(path = "lib.rs.txt", escape = "none")]
struct Library<'a> {
    signature: &'a str,
    name: &'a str,
    properties: Vec<&'a str>,
    has_store: bool,
    event: &'a [Field],
    witness: &'a [Field],
    constants: Lines,
    monitor_fields: Lines,
    record_fields: Lines,
    new_monitor: Lines,
    new_record: Lines,
    step: Lines,
    lost: Lines,
    flags: Lines,
    read_witness: Lines,
}

#[derive(Template)]
#[template(path = "Cargo.toml.txt", escape = "none")]
struct Manifest<'a> {
    signature: &'a str,
    name: &'a str,
}

fn fields<'a>(wishes: impl Iterator<Item = (&'a str, u32, bool, String)> + Clone) -> Vec<Field> {
    let is_in = |words: &str, name: &str| words.split_whitespace().any(|word| word == name);
    // A name that has to change must not take one that need not.
    let mut names = Names::default();
    wishes.clone().for_each(|(name, ..)| names.reserve(name));
    let mut given = Names::default();
    let field = |(name, width, signed, comment): (&str, u32, bool, String)| {
        let name = match name {
            _ if is_in(FORBIDDEN, name) => names.fresh(&format!("{name}_")),
            _ if is_in(KEYWORDS, name) => format!("r#{name}"),
            _ => given.fresh(name),
        };
        Field { name, ty: Native::holding(width, signed), width, comment }
    };
    wishes.map(field).collect()
}

/// Generates the crate for a spec whose file has this stem.
pub fn generate(circuit: &Circuit, stem: &str) -> Crate {
    let name = monitor_name(stem, &[FORBIDDEN, KEYWORDS, BUILT_IN_CRATES]);
    let describe = |width: u32| if width == 1 { "1 bit.".to_owned() } else { format!("{width} bits.") };
    let event = fields(
        circuit.inputs.iter().map(|input| (input.name.as_str(), input.width, input.signed, describe(input.width))),
    );
    let details: Vec<_> = circuit.details().collect();
    let witness = fields(details.iter().map(|&(id, comment, signed)| {
        (
            circuit[id].name.as_str(),
            circuit[id].width,
            signed,
            format!("{}{}.", comment[..1].to_uppercase(), &comment[1..]),
        )
    }));

    let core = circuit.needed_by(|output| matches!(output.role, Role::Flag(..)));
    let layout = Layout::new(circuit, &core);
    let mut step = Step::new(circuit, &core, &layout, &event);
    let (step_lines, lost) = (step.step(), step.lost());
    let read_witness = step.witness(&details.iter().map(|&(id, ..)| id).zip(&witness).collect::<Vec<_>>());
    let [(monitor_fields, new_monitor), (record_fields, new_record)] =
        [true, false].map(|in_core| layout.declare(in_core, &mut step));
    let (signature, constants) = (signature(), step.constants.declarations());
    let text = [&monitor_fields, &record_fields, &step_lines, &constants].map(ToString::to_string).concat();
    let has_answers = ["Direct", "Hashed", "Pool"].iter().any(|ty| text.contains(&format!("store::{ty}")));
    let stores = twinwatch_firmware::STORE_SOURCES
        .into_iter()
        .filter(|(_, ty, _)| text.contains(&format!("store::{ty}")) || *ty == "Answer" && has_answers);
    let stores: Vec<(&str, &str, &str)> = stores.collect();
    let library = Library {
        signature: &signature,
        name: &name,
        properties: crate::property_names(circuit),
        has_store: !stores.is_empty(),
        event: &event,
        witness: &witness,
        constants,
        monitor_fields,
        record_fields,
        new_monitor,
        new_record,
        step: step_lines,
        lost,
        flags: flags(circuit, &layout),
        read_witness,
    };

    let file = |path: &str, text: String| File { path: path.into(), text };
    let mut files = vec![
        file("Cargo.toml", format!("{}\n", Manifest { signature: &signature, name: &name })),
        file(
            "rustfmt.toml",
            format!("# {signature}\nmax_width = {}\nuse_small_heuristics = \"Max\"\n", lines::MAX_WIDTH),
        ),
        file("src/lib.rs", format!("{library}\n")),
    ];
    files.extend(
        stores
            .iter()
            .map(|(module, _, source)| file(&format!("src/store/{module}.rs"), format!("// {signature}\n\n{source}"))),
    );
    if !stores.is_empty() {
        let modules: String = stores.iter().map(|(module, ..)| format!("mod {module};\n")).collect();
        let exports: String = stores.iter().map(|(module, ty, _)| format!("pub use {module}::{ty};\n")).collect();
        files.push(file(
            "src/store/mod.rs",
            format!("// {signature}\n\n//! The stores of the monitor.\n\n{modules}\n{exports}"),
        ));
    }
    Crate { name, event, witness, files }
}

/// The body of `flags`.
fn flags(circuit: &Circuit, layout: &Layout) -> Lines {
    let mut lines = Lines::at(2);
    lines.push("let mut flags = Flags::default();");
    for flag in Flag::ALL {
        for (index, register) in
            (0..circuit.property_count()).filter_map(|index| Some((index, circuit.flag(flag, index)?)))
        {
            let shift = if index == 0 { String::new() } else { format!(" << {index}") };
            lines.push(format!(
                "flags.{} |= u64::from({}){shift};",
                flag.name(),
                layout.path(twinwatch_circuit::State::Register(register))
            ));
        }
    }
    lines.push("flags");
    lines
}
