//! Gives the numbers of a finding the names of their enums, and their text.

use std::collections::HashMap;

use num_bigint::BigInt;
use twinwatch_lang::{Notation, Property, SignalId, Spec, VariableId};

use crate::finding::Finding;
use crate::scene::Scene;
use crate::value::Values;
use crate::witness::Witness;

/// How the values with these names are written, if not as numbers.
type Notations<'a> = HashMap<&'a str, &'a Notation>;

/// Labels the values of a finding.
struct Labeller<'a> {
    signals: Notations<'a>,
    variables: Notations<'a>,
    text: &'a dyn Fn(u64) -> Option<String>,
}

impl Labeller<'_> {
    fn label(&self, notation: &Notation, number: &BigInt) -> Option<Box<str>> {
        match notation {
            Notation::Number => None,
            Notation::Enum(enumeration) => enumeration.name_of(number).map(Into::into),
            Notation::Text => Some(format!("\"{}\"", (self.text)(number.try_into().ok()?)?).into()),
        }
    }

    fn values(&self, values: &mut Values, notations: &Notations) {
        for value in &mut values.0 {
            if let Some((notation, number)) = notations.get(value.name.as_str()).zip(value.number.as_ref()) {
                value.label = self.label(notation, number);
            }
        }
    }

    fn notations_of(&self, witness: &Witness) -> &Notations<'_> {
        if witness.obligation.is_some() { &self.variables } else { &self.signals }
    }

    fn witness(&self, witness: &mut Witness) {
        let notations = self.notations_of(witness);
        witness.runs.iter_mut().for_each(|run| self.values(&mut run.values, notations));
    }

    fn scene(&self, scene: &mut Scene) {
        for (index, signal) in scene.signals.iter_mut().enumerate() {
            let Some(notation) = self.signals.get(signal.name.as_str()) else { continue };
            let numbers = scene
                .runs
                .iter()
                .flat_map(|run| run.steps.iter().chain(&run.words))
                .filter_map(|step| step.values[index].as_ref());
            signal.labels = numbers.filter_map(|it| Some((it.clone(), self.label(notation, it)?))).collect();
        }
    }
}

/// Labels every value of a property's finding. `text` gives the text that a number stands for.
pub fn label(finding: &mut Finding, spec: &Spec, property: &Property, text: &dyn Fn(u64) -> Option<String>) {
    let is_special = |(_, notation): &(&str, &Notation)| !matches!(notation, Notation::Number);
    let signals = spec.signals.iter().enumerate().map(|(id, it)| (it.name.as_str(), spec.notation(SignalId(id))));
    let own = spec.variables.iter().enumerate().filter(|(_, variable)| property.span.contains(variable.span));
    let variables = own.map(|(id, it)| (it.name.as_str(), spec.notation_of_variable(VariableId(id))));
    let labeller = Labeller {
        signals: signals.filter(is_special).collect(),
        variables: variables.filter(is_special).collect(),
        text,
    };
    if labeller.signals.is_empty() && labeller.variables.is_empty() {
        return;
    }
    labeller.witness(&mut finding.witness);
    for open in &mut finding.open {
        labeller.values(&mut open.values, &labeller.signals);
        labeller.values(&mut open.values, &labeller.variables);
    }
    finding.spreads.iter_mut().for_each(|spread| labeller.values(&mut spread.key, &labeller.signals));
    finding.scene.iter_mut().for_each(|scene| labeller.scene(scene));
    if let Some(all) = &mut finding.all {
        for (mut key, mut group) in std::mem::take(&mut all.groups) {
            labeller.values(&mut key, labeller.notations_of(&group[0].witness));
            group.iter_mut().for_each(|violation| labeller.witness(&mut violation.witness));
            all.groups.insert(key, group);
        }
    }
}
