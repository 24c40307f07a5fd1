//! `twinwatch run`.

use std::path::PathBuf;

use anyhow::Result;
use twinwatch_plan::Target;
use twinwatch_sim::Simulator;

use crate::report::Report;
use crate::source::Source;
use crate::{Capture, Output};

#[derive(clap::Args)]
pub struct Arguments {
    /// The spec: a .tw or .hltl file
    spec: PathBuf,
    /// Captures: CSV, VCD, FST, GHW, or RVHyper's .tr; `-` is standard input
    #[arg(required = true, value_name = "TRACE")]
    traces: Vec<PathBuf>,
    /// Simulate the fixed monitor, whose stores do not grow
    #[arg(long)]
    bounded: bool,
    #[command(flatten)]
    capture: Capture,
}

pub fn run(arguments: &Arguments) -> Result<Output> {
    let source = Source::load(&arguments.spec, if arguments.bounded { Target::BoundedHost } else { Target::Host })?;
    let (mut simulator, inputs) = (Simulator::new(&source.plan.circuit), source.spec.inputs.len());
    let (mut events, mut files) = (0, Vec::new());
    for path in &arguments.traces {
        simulator.restart();
        files.push((path.display().to_string(), events));
        arguments.capture.read(path, &source.spec, |event| {
            for input in 0..inputs {
                simulator.set_input(input, event.bits(input));
                simulator.set_input(inputs + input, &[event.is_known(input).into()]);
            }
            simulator.step();
            events += 1;
        })?;
    }
    let report = Report::new(&source, &simulator, events, files);
    Ok(Output { text: report.to_string(), json: serde_json::to_value(&report)?, status: report.status() })
}
