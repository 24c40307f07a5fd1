//! Modules as a crate, with a copy of each store that they use.

use askama::Template;
use twinwatch_emit::File;
use twinwatch_firmware::{STORE_SOURCES, StoreSource};

use crate::interface::{Constants, Field};
use crate::syntax::print::MAX_WIDTH;

/// A generated crate.
#[derive(Clone, Debug)]
pub struct Crate {
    /// Its name.
    pub name: String,
    /// A field for each input of the circuit.
    pub event: Vec<Field>,
    /// A field for each detail of the circuit.
    pub witness: Vec<Field>,
    /// The modules of named numbers.
    pub constants: Vec<Constants>,
    /// Whether it is in one piece, and so can be saved and re-armed.
    pub is_whole: bool,
    /// Its files.
    pub files: Vec<File>,
}

#[derive(Template)]
#[template(path = "Cargo.toml.txt", escape = "none")]
struct Manifest<'a> {
    signature: &'a str,
    name: &'a str,
    has_journal: bool,
}

/// The files of the module `store`, if the sources need one.
fn stores(sources: &[(String, String)]) -> Vec<(String, String)> {
    let is_named = |ty: &&str| {
        let path = format!("store::{ty}");
        sources.iter().any(|(_, text)| text.contains(&path))
    };
    let is_used = |store: &&StoreSource| store.exports.iter().any(is_named);
    if !STORE_SOURCES.iter().any(|store| is_used(&store)) {
        return Vec::new();
    }
    let is_imported = |store: &StoreSource| {
        let path = format!("use super::{}::", store.module);
        STORE_SOURCES.iter().filter(is_used).any(|user| user.text.contains(&path))
    };
    let used: Vec<&StoreSource> = STORE_SOURCES.iter().filter(|store| is_used(store) || is_imported(store)).collect();
    let export = |store: &&StoreSource| match store.exports {
        [only] => format!("pub use {}::{only};\n", store.module),
        exports => format!("pub use {}::{{{}}};\n", store.module, exports.join(", ")),
    };
    let modules: String = used.iter().map(|store| format!("mod {};\n", store.module)).collect();
    let exports: String = used.iter().map(export).collect();
    let saves = if is_named(&"save_fields") { "pub(crate) use saved::save_fields;\n" } else { "" };
    let root =
        ("src/store/mod.rs".to_owned(), format!("//! The stores of the monitor.\n\n{modules}\n{exports}{saves}"));
    used.iter().map(|store| (format!("src/store/{}.rs", store.module), store.text.to_owned())).chain([root]).collect()
}

/// The files of a crate with these sources, each a path and a text, and with the stores that they use.
pub fn package(name: &str, signature: &str, sources: Vec<(String, String)>) -> Vec<File> {
    let has_journal = sources.iter().any(|(path, _)| path == "src/journal.rs");
    let manifest = format!("{}\n", Manifest { signature, name, has_journal });
    let settings = format!("# {signature}\nmax_width = {MAX_WIDTH}\nuse_small_heuristics = \"Max\"\n");
    let stores = stores(&sources);
    let sources = sources
        .into_iter()
        .chain(stores)
        .map(|(path, text)| (path, format!("// {signature}\n\n{}\n", text.trim_end())));
    let files = [("Cargo.toml".to_owned(), manifest), ("rustfmt.toml".to_owned(), settings)].into_iter().chain(sources);
    files.map(|(path, text)| File { path: path.into(), text }).collect()
}
