//! A spec's properties for formal tools: assertions and assumptions on the flags of its monitor.

use std::fmt::{self, Display, Formatter};

use anyhow::{Result, bail, ensure};
use askama::Template;
use serde::Serialize;
use twinwatch_emit::names::Names;
use twinwatch_emit::{File, property_names, signature};
use twinwatch_lang::Spec;
use twinwatch_plan::Plan;
use twinwatch_verilog::{Verilog, generate_plain};

use crate::bind::Site;
use crate::ports::{details, shape};

/// What a formal tool is to do with a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Use {
    /// Show that it is never violated.
    Asserted,
    /// Look only at traces that do not violate it.
    Assumed,
    /// Nothing, since no finite trace violates it. Its assertion would pass whatever the design does.
    LeftOut,
}

/// Each property of a spec, with its use.
#[derive(Clone, Debug, Serialize)]
pub struct Uses(Vec<Usage>);

#[derive(Clone, Debug, Serialize)]
struct Usage {
    name: String,
    purpose: Use,
}

/// Whether a name is this one, or starts with what stands before its `*`.
fn is_named(name: &str, pattern: &str) -> bool {
    let [name, pattern] = [name, pattern].map(|it| it.replace('.', "_"));
    pattern.strip_suffix('*').map_or(name == pattern, |start| name.starts_with(start))
}

impl Uses {
    /// The properties that `assumed` names are assumed, and the others asserted.
    pub fn new(plan: &Plan, assumed: &[String]) -> Result<Uses> {
        let names: Vec<&str> = plan.properties.iter().map(|property| property.name.as_str()).collect();
        if let Some(unknown) = assumed.iter().find(|pattern| !names.iter().any(|name| is_named(name, pattern))) {
            bail!("--assume names `{}`, but the properties are: {}", unknown.escape_debug(), names.join(", "));
        }
        let usage = |property: &twinwatch_plan::PropertyPlan| {
            let is_assumed = assumed.iter().any(|pattern| is_named(&property.name, pattern));
            let purpose = match (property.explanation.can_be_violated, is_assumed) {
                (false, _) => Use::LeftOut,
                (true, true) => Use::Assumed,
                (true, false) => Use::Asserted,
            };
            Usage { name: property.name.clone(), purpose }
        };
        let uses = Uses(plan.properties.iter().map(usage).collect());
        ensure!(
            uses.0.iter().any(|usage| usage.purpose != Use::LeftOut),
            "no finite trace violates a property of this spec, so an assertion could never fail; give `eventually` a bound"
        );
        Ok(uses)
    }
}

impl Display for Uses {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let labels = [
            (Use::Asserted, "asserted"),
            (Use::Assumed, "assumed"),
            (Use::LeftOut, "not checked, since no finite trace violates them"),
        ];
        for (wanted, label) in labels {
            let names: Vec<&str> = self.0.iter().filter(|it| it.purpose == wanted).map(|it| it.name.as_str()).collect();
            if !names.is_empty() {
                writeln!(f, "{label}: {}", names.join(", "))?;
            }
        }
        Ok(())
    }
}

/// A property's bit of the flags, and the labels of its two statements.
struct Statements {
    bit: usize,
    purpose: Use,
    holds: String,
    complete: String,
}

#[derive(Template)]
#[template(path = "formal.sv", escape = "none")]
struct Checker<'a> {
    name: &'a str,
    /// The monitor with no pipeline, in which a reset could catch a verdict on its way.
    plain: Verilog,
    statements: Vec<Statements>,
}

#[derive(Template)]
#[template(path = "formal.vh", escape = "none")]
struct Instance<'a> {
    name: &'a str,
    connections: Vec<(String, String)>,
}

/// A module with the assertions and the assumptions, and an instance of it to paste or to include.
pub fn checker(spec: &Spec, plan: &Plan, monitor: &Verilog, uses: &Uses, site: &Site) -> Result<[File; 2]> {
    let name = &monitor.name;
    let mut labels = Names::default();
    let statements = |(bit, (usage, name)): (usize, (&Usage, &str))| {
        let [holds, complete] =
            ["_holds", "_is_complete"].map(|suffix| labels.fresh_with(&format!("p_{name}"), suffix));
        Statements { bit, purpose: usage.purpose, holds, complete }
    };
    let statements = uses.0.iter().zip(property_names(&plan.circuit)).enumerate().map(statements).collect();
    let checker = Checker { name, plain: generate_plain(&plan.circuit, &format!("formal_{name}")), statements };
    let instance = Instance { name, connections: site.connections(spec, monitor)? };
    Ok([("sv", checker.to_string()), ("vh", instance.to_string())]
        .map(|(extension, text)| File { path: format!("{name}_formal.{extension}").into(), text: text + "\n" }))
}
