//! Putting a monitor into the user's design: by hand from a snippet, or in simulation with `bind`.

use anyhow::{Result, bail, ensure};
use askama::Template;
use twinwatch_circuit::OutputId;
use twinwatch_emit::{File, signature};
use twinwatch_lang::{Source, Spec};
use twinwatch_plan::{Plan, PropertyPlan, Reason, RunWitness};
use twinwatch_verilog::{Verilog, generate_plain, is_keyword};

use crate::ports::{detail, details, shape};

/// Where a monitor goes, and the signals there that it reads.
#[derive(Clone, Debug)]
pub struct Site {
    /// The clock.
    pub clock: String,
    /// The reset, active high.
    pub reset: String,
    /// Whether a clock is an event.
    pub enable: String,
    /// The signals of those inputs that do not have their own name there.
    pub map: Vec<(String, String)>,
}

/// Refuses what is not a signal, a bit of Verilog as harmless as `!cpu.regs[3][7:0]` or `1'b1`.
fn checked(signal: &str) -> Result<&str> {
    let path = signal.trim_start_matches(['!', '~']);
    let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "_$.[]:'".contains(c));
    let begins_well = path.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    ensure!(
        is_plain && begins_well && path.matches('[').count() == path.matches(']').count(),
        "`{}` is not a Verilog signal: write a name or a path, such as `cpu.pc[31:2]` or `!resetn`",
        signal.escape_debug()
    );
    Ok(signal)
}

impl Site {
    /// Each input port of the monitor, with the signal that drives it.
    pub(crate) fn connections(&self, spec: &Spec, monitor: &Verilog) -> Result<Vec<(String, String)>> {
        if let Some((unknown, _)) = self.map.iter().find(|(name, _)| spec.inputs.iter().all(|it| it.name != *name)) {
            let inputs: Vec<&str> = spec.inputs.iter().map(|input| input.name.as_str()).collect();
            bail!("--map names `{unknown}`, but the inputs are: {}", inputs.join(", "));
        }
        let inputs = spec.inputs.iter().zip(&monitor.inputs).map(|(input, port)| {
            let mapped = self.map.iter().rfind(|(name, _)| *name == input.name).map(|(_, signal)| signal);
            let declared = if let Source::Named(names) = &input.source { names.first() } else { None };
            (port.name.as_str(), mapped.or(declared).unwrap_or(&input.name))
        });
        let all = [("clk", &self.clock), ("rst", &self.reset), ("en", &self.enable)].into_iter().chain(inputs);
        let escaped = |signal: &str| if is_keyword(signal) { format!("\\{signal} ") } else { signal.to_owned() };
        all.map(|(port, signal)| Ok((port.to_owned(), escaped(checked(signal)?)))).collect()
    }
}

#[derive(Template)]
#[template(path = "instance.vh", escape = "none")]
struct Snippet<'a> {
    monitor: &'a Verilog,
    connections: Vec<(String, String)>,
}

/// An instance of the monitor, to paste or to include.
pub fn snippet(spec: &Spec, monitor: &Verilog, site: &Site) -> Result<File> {
    let text = Snippet { monitor, connections: site.connections(spec, monitor)? };
    Ok(File { path: format!("{}_instance.vh", monitor.name).into(), text: format!("{text}\n") })
}

#[derive(Template)]
#[template(path = "bind.sv", escape = "none")]
struct Bind<'a> {
    monitor: &'a Verilog,
    /// The same monitor with no pipeline.
    plain: Verilog,
    plan: &'a Plan,
    target: &'a str,
    connections: Vec<(String, String)>,
}

impl Bind<'_> {
    fn net(&self, output: &OutputId) -> String {
        format!("out_{}", detail(&self.plan.circuit, &self.plain, *output).name)
    }

    fn display(&self, label: &str, run: &RunWitness<OutputId>) -> String {
        let (events, mut shown) = match run.first == run.last {
            true => ("event %0d", vec![self.net(&run.first)]),
            false => ("events %0d to %0d", vec![self.net(&run.first), self.net(&run.last)]),
        };
        shown.extend(run.values.iter().map(|value| self.net(&value.at)));
        let name = |name: &str| name.replace(|c: char| !c.is_ascii_alphanumeric() && !"_.[]".contains(c), "_");
        let values: String = run.values.iter().map(|value| format!(", {} = %0d", name(&value.name))).collect();
        format!("$display(\"  {label}: {events}{values}\", {});", shown.join(", "))
    }

    /// The statements that print a property's witness.
    fn witness(&self, property: &PropertyPlan) -> Vec<String> {
        let runs =
            property.readout.runs.iter().enumerate().map(|(index, run)| self.display(&format!("run {index}"), run));
        let held = property
            .readout
            .instance
            .iter()
            .map(|(number, held)| format!("if ({} != 0) {}", self.net(number), self.display("held", held)));
        runs.chain(held).collect()
    }
}

/// A file that puts the monitor into every instance of the module `target`, and prints what it finds.
pub fn bind(spec: &Spec, plan: &Plan, monitor: &Verilog, target: &str, site: &Site) -> Result<File> {
    let is_path = target.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && checked(target).is_ok();
    ensure!(is_path, "`{}` is not the name of a Verilog module or instance", target.escape_debug());
    let plain = generate_plain(&plan.circuit, &format!("plain_{}", monitor.name));
    let text = Bind { monitor, plain, plan, target, connections: site.connections(spec, monitor)? };
    Ok(File { path: format!("{}_bind.sv", monitor.name).into(), text: format!("{text}\n") })
}
