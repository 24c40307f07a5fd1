//! `twinwatch gen`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;
use twinwatch_emit::File;
use twinwatch_plan::Target;

use crate::source::Source;
use crate::{Output, Status};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    /// DIR/NAME.v, in Verilog-2005
    Verilog,
    /// DIR as a no_std crate
    Rust,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The spec: a .tw or .hltl file, whose stem names the monitor
    spec: PathBuf,
    /// What to write
    #[arg(long)]
    target: Language,
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Split it into a monitor for each lane, and a combiner
    #[arg(long)]
    distributed: bool,
}

/// Writes files below `folder`, and says so in `text`. Returns their paths.
pub fn write(folder: &Path, files: &[File], text: &mut String) -> Result<Vec<String>> {
    twinwatch_emit::write(folder, files)?;
    let paths: Vec<String> = files.iter().map(|file| folder.join(&file.path).display().to_string()).collect();
    text.extend(paths.iter().map(|path| format!("wrote {path}\n")));
    Ok(paths)
}

pub fn generate(arguments: &Arguments) -> Result<Output> {
    let source = Source::load(&arguments.spec, Target::Device)?;
    let (split, mut text) = (source.split(arguments.distributed)?, String::new());
    let monitor = source.monitor(split.as_ref(), &arguments.out);
    let (name, files) = match arguments.target {
        Language::Verilog => monitor.verilog().map(|generated| (generated.name, vec![generated.file]))?,
        Language::Rust => {
            let generated = monitor.firmware();
            (generated.name, generated.files)
        }
    };
    let paths = write(&arguments.out, &files, &mut text)?;
    Ok(Output { text, json: json!({ "name": name, "files": paths }), status: Status::Fine })
}
