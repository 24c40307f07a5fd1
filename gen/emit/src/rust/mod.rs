//! The Rust back end: a `no_std` crate with no dependencies, which allocates nothing and cannot panic.

mod constants;
mod expression;
mod layout;
mod lines;
mod split;
mod step;
mod types;

use askama::Template;
use twinwatch_circuit::{Circuit, Flag, Input, Register, Role};

pub use layout::{monitor_bytes, ram_bytes};
pub use split::generate_split;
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
    /// The name of the crate, unless this is only a module of one.
    name: Option<&'a str>,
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

/// Legal and distinct identifiers that are as near to `wishes` as can be.
pub fn identifiers<'a>(wishes: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let is_in = |words: &str, name: &str| words.split_whitespace().any(|word| word == name);
    // A name that has to change must not take one that need not.
    let (mut names, mut given) = (Names::default(), Names::default());
    wishes.clone().for_each(|name| names.reserve(name));
    let identifier = |name: &str| match name {
        _ if is_in(FORBIDDEN, name) => names.fresh(&format!("{name}_")),
        _ if is_in(KEYWORDS, name) => format!("r#{name}"),
        _ => given.fresh(name),
    };
    wishes.map(identifier).collect()
}

fn event_fields(circuit: &Circuit) -> Vec<Field> {
    let field = |(name, &Input { width, signed, .. }): (String, &Input)| Field {
        name,
        ty: Native::holding(width, signed),
        width,
        comment: format!("{width} bit{}.", if width == 1 { "" } else { "s" }),
    };
    identifiers(circuit.inputs.iter().map(|input| input.name.as_str()))
        .into_iter()
        .zip(&circuit.inputs)
        .map(field)
        .collect()
}

fn detail_fields(circuit: &Circuit) -> Vec<Field> {
    let details: Vec<_> = circuit.details().map(|(id, comment, signed)| (&circuit[id], comment, signed)).collect();
    let field = |(name, &(register, comment, signed)): (String, &(&Register, &str, bool))| {
        let comment = format!("{}{}.", comment[..1].to_uppercase(), &comment[1..]);
        Field { name, ty: Native::holding(register.width, signed), width: register.width, comment }
    };
    identifiers(details.iter().map(|(register, ..)| register.name.as_str()))
        .into_iter()
        .zip(&details)
        .map(field)
        .collect()
}

fn crate_name(stem: &str) -> String {
    monitor_name(stem, &[FORBIDDEN, KEYWORDS, BUILT_IN_CRATES])
}

/// A monitor as the root of the crate `name`, or else as a module.
fn library(circuit: &Circuit, name: Option<&str>) -> String {
    const RECORD: &str = "#[cfg(feature = \"witness\")]\nrecord: Record::new()";
    let (event, witness, core) = (
        event_fields(circuit),
        detail_fields(circuit),
        circuit.needed_by(|output| matches!(output.role, Role::Flag(..))),
    );
    let layout = Layout::new(circuit, &core);
    let mut writer = Step::new(circuit, &core, &layout, &event);
    let (step, lost, read_witness) = (writer.step("self.flags()"), writer.lost(), writer.details("Witness", &witness));
    let ((monitor_fields, new_monitor), (record_fields, new_record)) =
        (layout.declare(true, Some(RECORD), &mut writer), layout.declare(false, None, &mut writer));
    let (constants, properties, flags) =
        (writer.constants.declarations(), crate::property_names(circuit), flags(circuit, &layout));
    let has_store =
        [&monitor_fields, &record_fields, &step, &constants].iter().any(|lines| lines.to_string().contains("store::"));
    let (event, witness) = (&event, &witness);
    Library {
        name,
        properties,
        has_store,
        event,
        witness,
        constants,
        monitor_fields,
        record_fields,
        new_monitor,
        new_record,
        step,
        lost,
        flags,
        read_witness,
    }
    .to_string()
}

/// The files of a crate with these sources, each a path and a text, and with the stores that they use.
pub fn package(name: &str, signature: &str, mut sources: Vec<(String, String)>) -> Vec<File> {
    let uses = |ty: &str| sources.iter().any(|(_, text)| text.contains(&format!("store::{ty}")));
    let has_answers = ["Direct", "Hashed", "Pool", "Small"].into_iter().any(uses);
    let stores: Vec<_> = twinwatch_firmware::STORE_SOURCES
        .into_iter()
        .filter(|(_, ty, _)| uses(ty) || *ty == "Answer" && has_answers)
        .collect();
    sources.extend(stores.iter().map(|(module, _, source)| (format!("src/store/{module}.rs"), (*source).to_owned())));
    if !stores.is_empty() {
        let modules: String = stores.iter().map(|(module, ..)| format!("mod {module};\n")).collect();
        let exports: String = stores.iter().map(|(module, ty, _)| format!("pub use {module}::{ty};\n")).collect();
        sources
            .push(("src/store/mod.rs".to_owned(), format!("//! The stores of the monitor.\n\n{modules}\n{exports}")));
    }

    let settings = format!("# {signature}\nmax_width = {}\nuse_small_heuristics = \"Max\"\n", lines::MAX_WIDTH);
    let head = [("Cargo.toml", format!("{}\n", Manifest { signature, name })), ("rustfmt.toml", settings)]
        .map(|(path, text)| File { path: path.into(), text });
    head.into_iter()
        .chain(
            sources.into_iter().map(|(path, text)| File {
                path: path.into(),
                text: format!("// {signature}\n\n{}\n", text.trim_end()),
            }),
        )
        .collect()
}

/// Generates the crate for a spec whose file has this stem.
pub fn generate(circuit: &Circuit, stem: &str) -> Crate {
    let name = crate_name(stem);
    let files = package(&name, &signature(), vec![("src/lib.rs".to_owned(), library(circuit, Some(&name)))]);
    Crate { name, event: event_fields(circuit), witness: detail_fields(circuit), files }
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
