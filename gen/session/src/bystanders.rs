//! Signals of the captures that the spec does not declare, and that the user wants to see in the scenes.

use std::collections::BTreeMap;
use std::path::Path;

use num_bigint::BigInt;
use twinwatch_lang::{Input, Notation};
use twinwatch_report::{Scene, Signal, Step};
use twinwatch_trace::{Request, Signals, Texts, bystander, read_bystanders};

use crate::error::Error;
use crate::settings::Settings;
use crate::timeline::Timeline;

fn steps(scene: &mut Scene) -> impl Iterator<Item = &mut Step> {
    scene.runs.iter_mut().flat_map(|run| run.steps.iter_mut().chain(&mut run.words))
}

fn failure(path: &Path) -> impl Fn(twinwatch_trace::Error) -> Error {
    |cause| Error::Capture { path: path.to_owned(), cause }
}

fn input(name: &str, captures: &[(&Path, Signals)]) -> Result<Input, Error> {
    let find = |(path, all): &(&Path, Signals)| all.require(name, "--signals SIGNAL").map_err(failure(path));
    let found: Vec<_> = captures.iter().map(find).collect::<Result<_, _>>()?;
    bystander(name, &found).map_err(Error::Options)
}

fn add_to_scene(scene: &mut Scene, input: &Input, value: impl Fn(u64) -> Option<BigInt>, texts: &Texts) {
    if scene.signals.iter().any(|signal| signal.name == input.name) {
        return;
    }
    let mut labels = BTreeMap::new();
    for step in steps(scene) {
        let value = value(step.event);
        let text = value.clone().filter(|_| input.notation == Notation::Text);
        labels.extend(text.and_then(|number| Some((number.clone(), texts.get(number.try_into().ok()?)?.into()))));
        step.values.push(value);
    }
    scene.signals.push(Signal {
        name: input.name.clone(),
        ty: input.ty,
        is_compared: false,
        only_at_start: false,
        is_context: true,
        is_bystander: true,
        labels,
    });
}

/// Adds the signals that the settings name to the scenes. `skip` hears why one is left out.
pub fn add(
    scenes: &mut [&mut Scene],
    request: &Request,
    settings: &Settings,
    timeline: &Timeline,
    mut skip: impl FnMut(Error),
) -> Result<(), Error> {
    let mut events: Vec<u64> = scenes.iter_mut().flat_map(|scene| steps(scene)).map(|step| step.event).collect();
    events.sort_unstable();
    events.dedup();
    let parts: Vec<_> = timeline.by_file(&events).collect();
    let mut captures = Vec::new();
    for part in &parts {
        let signals =
            twinwatch_trace::signals(part.path).and_then(|all| all.within(settings.captures.scope.as_deref()));
        captures.push((part.path, signals.map_err(failure(part.path))?));
    }
    let inputs = settings.signals.iter().filter_map(|name| input(name, &captures).map_err(&mut skip).ok());
    let inputs: Vec<Input> = inputs.collect();
    let request = request.with_bystanders(&inputs);
    let mut values = vec![vec![None; inputs.len()]; events.len()];
    for part in parts.into_iter().filter(|_| !inputs.is_empty()) {
        let own: Vec<u64> = events[part.indices.clone()].iter().map(|event| event - part.first).collect();
        let read = read_bystanders(part.path, &request, &settings.captures, &own).map_err(failure(part.path))?;
        values.splice(part.indices, read);
    }

    for scene in scenes {
        for (index, input) in inputs.iter().enumerate() {
            let value = |event: u64| values[events.partition_point(|&other| other < event)][index].clone();
            add_to_scene(scene, input, value, &request.texts);
        }
    }
    Ok(())
}
