//! How one property is monitored.

use std::fmt::{Display, Formatter, Result};

use serde::Serialize;
use twinwatch_circuit::{Circuit, SectionId};
use twinwatch_plan::PropertyPlan;

#[derive(Serialize)]
pub struct PropertyOverview {
    name: String,
    verdicts: Vec<&'static str>,
    fragment: Option<String>,
    relation: Option<Relation>,
    stores: Vec<Store>,
    incomplete: Vec<Limit>,
    after_loss: String,
    notes: Vec<String>,
    automaton_states: Vec<usize>,
    #[serde(flatten)]
    size: Size,
}

#[derive(Serialize)]
struct Relation {
    reflexive: bool,
    symmetric: bool,
    transitive: bool,
}

#[derive(Serialize)]
struct Store {
    kind: &'static str,
    holds: String,
}

#[derive(Serialize)]
struct Limit {
    reason: &'static str,
    #[serde(rename = "if")]
    when: String,
}

#[derive(Serialize)]
struct Size {
    state_bits: u64,
    ram_bytes: u64,
}

impl Size {
    fn of_section(circuit: &Circuit, section: SectionId) -> Size {
        let states = || circuit.all_state().filter(|&state| circuit.label(state).1 == section);
        Size {
            state_bits: states().map(|state| circuit.bits(state)).sum(),
            ram_bytes: states().map(|state| twinwatch_rust::ram_bytes(circuit, state)).sum(),
        }
    }
}

/// The words whose conditions hold.
fn those<const N: usize>(pairs: [(bool, &'static str); N]) -> Vec<&'static str> {
    pairs.into_iter().filter_map(|(holds, word)| holds.then_some(word)).collect()
}

fn joined_or(words: &[&str], separator: &str, otherwise: &str) -> String {
    if words.is_empty() { otherwise.to_owned() } else { words.join(separator) }
}

impl PropertyOverview {
    /// `flags_only` is the monitor's circuit without its witness.
    pub fn new(property: &PropertyPlan, flags_only: &Circuit) -> PropertyOverview {
        let explanation = &property.explanation;
        let stores = explanation.stores.iter().map(|it| Store { kind: it.kind.name(), holds: it.holds.clone() });
        let limits =
            explanation.limits.iter().map(|(reason, when)| Limit { reason: reason.name(), when: when.clone() });
        PropertyOverview {
            name: property.name.clone(),
            verdicts: those([(explanation.can_be_violated, "violated"), (explanation.can_be_satisfied, "satisfied")]),
            fragment: explanation.fragment.clone(),
            relation: explanation.relation.map(|it| Relation {
                reflexive: it.reflexive,
                symmetric: it.symmetric,
                transitive: it.transitive,
            }),
            stores: stores.collect(),
            incomplete: limits.collect(),
            after_loss: explanation.after_loss.clone(),
            notes: explanation.notes.clone(),
            automaton_states: explanation.automata.iter().map(|drawing| drawing.states.len()).collect(),
            size: Size::of_section(flags_only, property.section),
        }
    }
}

impl Display for PropertyOverview {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "property {}", self.name)?;
        writeln!(f, "  verdicts    {}", joined_or(&self.verdicts, " or ", "none"))?;
        if let Some(fragment) = &self.fragment {
            writeln!(f, "  fragment    {fragment}")?;
        }
        if let Some(Relation { reflexive, symmetric, transitive }) = self.relation {
            let qualities = those([(reflexive, "reflexive"), (symmetric, "symmetric"), (transitive, "transitive")]);
            writeln!(f, "  relation    {}", joined_or(&qualities, ", ", "nothing special"))?;
        }
        for Store { kind, holds } in &self.stores {
            writeln!(f, "  store       {kind}: {holds}")?;
        }
        for Limit { reason, when } in &self.incomplete {
            writeln!(f, "  incomplete  ({reason}) if {when}")?;
        }
        if self.incomplete.is_empty() {
            writeln!(f, "  incomplete  only if events are lost or values are unknown")?;
        }
        writeln!(f, "  after loss  {}", self.after_loss)?;
        for note in &self.notes {
            writeln!(f, "  note        {note}")?;
        }
        let Size { state_bits, ram_bytes } = self.size;
        writeln!(f, "  state       {state_bits} bits; {ram_bytes} bytes of RAM in firmware")
    }
}
