//! Finding the signal of a capture that an input means.

use twinwatch_lang::{Input, Source, closest};

use crate::{Error, Result};

/// How many candidates an error lists.
const MOST_LISTED: usize = 12;

/// The inputs, with the sources that `--map` gives them.
pub fn mapped(inputs: &[Input], map: &[(String, String)]) -> Result<Vec<Input>> {
    let mut inputs = inputs.to_vec();
    for (name, signal) in map {
        let is_meant = |input: &Input| input.name == *name || input.name == name.replace("].", "_").replace('[', "_");
        let Some(index) = inputs.iter().position(is_meant) else {
            let meant = closest(name, inputs.iter().map(|input| input.name.as_str()))
                .map(|meant| format!("; did you mean `{meant}`?"));
            return Err(Error(format!(
                "`--map` names `{name}`, which is no input of the spec{}",
                meant.unwrap_or_default()
            )));
        };
        inputs[index].source = Source::Named(vec![signal.clone()]);
    }
    Ok(inputs)
}

/// A path without a range of bits at its end.
fn without_range(path: &str) -> &str {
    let range = path.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')).filter(|(_, range)| range.contains(':'));
    range.map_or(path, |(name, _)| name.trim_end())
}

/// Whether `path` is `name`, or ends with it after a separator.
fn ends_with(path: &str, name: &str) -> bool {
    path.strip_suffix(name).is_some_and(|scope| scope.is_empty() || scope.ends_with(['.', '/', '\\']))
}

fn listed<'a>(paths: impl Iterator<Item = &'a str>) -> String {
    let paths: Vec<&str> = paths.collect();
    let shown: Vec<String> = paths.iter().take(MOST_LISTED).map(|path| format!("`{}`", path.escape_debug())).collect();
    shown.join(", ")
        + &paths.len().checked_sub(MOST_LISTED + 1).map(|more| format!(" and {} more", more + 1)).unwrap_or_default()
}

/// The signals of a capture: each path, with the net behind it. Several paths may lead to one net.
pub struct Signals<Net>(pub Vec<(String, Net)>);

impl<Net: Copy + PartialEq> Signals<Net> {
    /// The one net that has one of `names`, and a path to it. `option` is how the user can pick another.
    pub fn find(&self, names: &[&str], option: &str) -> Result<Option<(&str, Net)>> {
        let rules: [fn(&str, &str) -> bool; 3] =
            [|path, name| path == name, ends_with, |path, name| ends_with(&path.to_lowercase(), &name.to_lowercase())];
        for rule in rules {
            let is_meant = |path: &str| names.iter().any(|name| rule(path, name) || rule(without_range(path), name));
            let found: Vec<(&str, Net)> =
                self.0.iter().filter(|(path, _)| is_meant(path)).map(|(path, net)| (path.as_str(), *net)).collect();
            if found.iter().any(|&(_, net)| net != found[0].1) {
                let candidates = listed(found.iter().map(|&(path, _)| path));
                return Err(Error(format!(
                    "`{}` is ambiguous: it could be {candidates}\n  help: pick one with `{option}`",
                    names[0]
                )));
            }
            if !found.is_empty() {
                return Ok(Some(found[0]));
            }
        }
        Ok(None)
    }

    /// Likewise, for a net that must be there.
    pub fn require(&self, names: &[&str], option: &str) -> Result<(&str, Net)> {
        self.find(names, option)?.ok_or_else(|| {
            let last_parts = self.0.iter().filter_map(|(path, _)| without_range(path).rsplit(['.', '/']).next());
            let hint = match closest(names[0], last_parts) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None if self.0.is_empty() => "it has no signals at all".to_owned(),
                None => format!("it has {}", listed(self.0.iter().map(|(path, _)| path.as_str()))),
            };
            Error(format!("no signal is called `{}`; {hint}\n  help: name the signal with `{option}`", names[0]))
        })
    }

    pub fn of_input(&self, input: &Input, names: &[String]) -> Result<(&str, Net)> {
        self.require(&names.iter().map(String::as_str).collect::<Vec<_>>(), &format!("--map {}=SIGNAL", input.name))
    }
}
