//! `twinwatch gen`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use twinwatch_emit::{rust, verilog};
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
}

pub fn generate(arguments: &Arguments) -> Result<Output> {
    let Source { stem, plan, .. } = Source::load(&arguments.spec, Target::Device)?;
    let (name, files) = match arguments.target {
        Language::Verilog => {
            let generated = verilog::generate(&plan.circuit, &stem);
            (generated.name, vec![generated.file])
        }
        Language::Rust => {
            let generated = rust::generate(&plan.circuit, &stem);
            (generated.name, generated.files)
        }
    };
    twinwatch_emit::write(&arguments.out, &files)?;
    let paths: Vec<String> = files.iter().map(|file| arguments.out.join(&file.path).display().to_string()).collect();
    let text = paths.iter().map(|path| format!("wrote {path}\n")).collect();
    Ok(Output { text, json: json!({ "name": name, "files": paths }), status: Status::Fine })
}
