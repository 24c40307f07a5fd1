//! `twinwatch minimize`.

mod observe;

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::{Value, json};
use twinwatch_minimize::{Kind, Minimiser, Observations, Verdict};
use twinwatch_plan::counted;

use crate::{Output, Status};

/// How many classes of a parameter are listed.
const MOST_LISTED: usize = 8;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("function").required(true).args(["spec", "table", "program"]))]
pub struct Arguments {
    /// The spec that has the function
    #[arg(requires = "name")]
    spec: Option<PathBuf>,
    /// The function of the spec; for a table or a program, what to call the minimiser
    #[arg(long = "fn", value_name = "NAME")]
    name: Option<String>,
    /// The values of a parameter. For a table or a program, these declare the parameters
    #[arg(long, value_name = "PARAM=LO..=HI", value_parser = observe::range)]
    range: Vec<observe::Range>,
    /// A table of observed inputs and results
    #[arg(long, value_name = "FILE", requires_all = ["range", "output"])]
    table: Option<PathBuf>,
    /// The table's column of results
    #[arg(long, value_name = "COLUMN", requires = "table")]
    output: Option<String>,
    /// Write the minimiser there: as functions of a spec, as Verilog and as a no_std crate
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Judge and minimise all inputs together, not each by itself
    #[arg(long)]
    monolithic: bool,
    /// A program to run for each input: it gets the values as further arguments, and prints the result
    #[arg(last = true, value_name = "PROGRAM", requires = "range")]
    program: Vec<String>,
}

fn shown(observations: &Observations, point: usize) -> String {
    let values = observations
        .parameters
        .iter()
        .zip(observations.values(point))
        .map(|(parameter, value)| format!("{} = {value}", parameter.name));
    format!("({})", values.collect::<Vec<String>>().join(", "))
}

/// The classes of a parameter's values, each as stretches such as `0..=8, 18..=23`.
fn classes(observations: &Observations, parameter: usize) -> Vec<String> {
    let (representatives, mut classes) =
        (observations.representatives(parameter), std::collections::BTreeMap::<usize, Vec<String>>::new());
    let mut low = observations.parameters[parameter].low;
    for stretch in representatives.chunk_by(usize::eq) {
        let high = low + stretch.len() as i128 - 1;
        classes.entry(stretch[0]).or_default().push(if low == high {
            low.to_string()
        } else {
            format!("{low}..={high}")
        });
        low = high + 1;
    }
    let listed = |stretches: Vec<String>| {
        stretches[..stretches.len().min(MOST_LISTED)].join(", ")
            + if stretches.len() > MOST_LISTED { ", ..." } else { "" }
    };
    classes.into_values().map(listed).collect()
}

/// Why the observations are no function on the whole domain, unless they are.
fn gap(observations: &Observations) -> Option<String> {
    let conflict = observations
        .conflict
        .map(|point| format!("it is not deterministic: {} has several results", shown(observations, point)));
    let (missing, all) = (observations.unseen().count(), observations.points());
    conflict.or_else(|| {
        Some(format!(
            "{missing} of the {all} inputs were not observed, such as {}",
            shown(observations, observations.unseen().next()?)
        ))
    })
}

pub fn minimize(arguments: &Arguments) -> Result<Output> {
    let observations = observe::observe(arguments)?;
    let (gap, mut text, mut inputs) = (gap(&observations), String::new(), Vec::new());
    for (index, parameter) in observations.parameters.iter().enumerate() {
        let classes = gap.is_none().then(|| classes(&observations, index));
        write!(text, "{}: {}", parameter.name, counted(parameter.count as u64, "value"))?;
        writeln!(
            text,
            "{}",
            classes.as_ref().map_or(String::new(), |classes| format!(
                " in {} class{}",
                classes.len(),
                if classes.len() == 1 { "" } else { "es" }
            ))
        )?;
        classes
            .iter()
            .filter(|classes| classes.len() <= MOST_LISTED)
            .flatten()
            .try_for_each(|class| writeln!(text, "  {class}"))?;
        inputs.push(json!({ "name": parameter.name, "values": parameter.count, "classes": classes.map(|classes| classes.len()) }));
    }
    writeln!(text, "{}", counted(observations.outputs.len() as u64, "different result"))?;
    let distributed = match observations.distributed() {
        Verdict::NotMinimal((index, [a, b])) => Verdict::NotMinimal(format!(
            "no result tells {0} = {a} from {0} = {b}",
            observations.parameters[index].name
        )),
        Verdict::Minimal => Verdict::Minimal,
        Verdict::Unknown => Verdict::Unknown,
    };
    let monolithic = match observations.monolithic() {
        Verdict::NotMinimal([a, b]) => Verdict::NotMinimal(format!(
            "{} and {} have the same result",
            shown(&observations, a),
            shown(&observations, b)
        )),
        Verdict::Minimal => Verdict::Minimal,
        Verdict::Unknown => Verdict::Unknown,
    };
    let (mut json, mut status) =
        (json!({ "inputs": inputs, "outputs": observations.outputs.len(), "complete": gap.is_none() }), Status::Fine);
    for (kind, verdict, is_asked) in
        [("distributed", distributed, !arguments.monolithic), ("monolithic", monolithic, arguments.monolithic)]
    {
        let (word, why, own) = match verdict {
            Verdict::Minimal => ("minimal", None, Status::Fine),
            Verdict::NotMinimal(witness) => ("not minimal", Some(witness), Status::Violation),
            Verdict::Unknown => ("unknown", gap.clone(), Status::Incomplete),
        };
        writeln!(text, "{kind}: {word}{}", why.as_ref().map_or(String::new(), |why| format!("; {why}")))?;
        json[kind] = json!({ "verdict": word, "why": why });
        if is_asked {
            (json["verdict"], status) = (word.into(), own);
        }
    }
    if let Some(out) = &arguments.out {
        if let Some(gap) = gap {
            bail!("there can be no minimiser, since {gap}");
        }
        let minimiser =
            Minimiser::new(&observations, if arguments.monolithic { Kind::Monolithic } else { Kind::Distributed })?;
        let paths =
            crate::generate::write(out, &minimiser.files(arguments.name.as_deref().unwrap_or("function")), &mut text)?;
        (json["files"], status) = (Value::from(paths), Status::Fine);
    }
    Ok(Output { text, json, status })
}
