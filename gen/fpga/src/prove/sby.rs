//! A proof's tasks as a SymbiYosys project, for a reviewer to run again.

use askama::Template;
use twinwatch_emit::{File, signature};

use super::task::{SHIPPED, Task};

#[derive(Template)]
#[template(path = "proof/project.sby", escape = "none")]
struct Project<'a> {
    monitor: &'a str,
    /// Each with its name.
    tasks: Vec<(String, &'a Task)>,
    /// The stores that have no task.
    definitions: &'a [&'a str],
}

/// The files of the project.
pub fn project(monitor: &str, shipped: &str, tasks: &[Task], definitions: &[&str]) -> Vec<File> {
    let named = tasks.iter().enumerate().map(|(index, task)| (format!("part{index}_{}", task.label), task));
    let project = Project { monitor, tasks: named.collect(), definitions };
    let harnesses = project.tasks.iter().map(|(name, task)| File {
        path: format!("{name}.v").into(),
        text: format!("// {}\n\n{}", signature(), task.harness),
    });
    let description = File { path: format!("{monitor}.sby").into(), text: format!("{project}\n") };
    [description, File { path: SHIPPED.into(), text: shipped.to_owned() }].into_iter().chain(harnesses).collect()
}
