//! The witness of a property on the stream: the values of the instance that decided it, and when it took them.

use indexmap::{IndexMap, IndexSet};
use twinwatch_circuit::bits_for;
use twinwatch_lang::Type;

use crate::lower::{Lowering, Value};
use crate::realise::{Evidence, Outcome};
use crate::verdict::Findings;
use crate::{Reading, RunWitness};

impl Lowering {
    pub(super) fn stream_witness(&mut self, outcome: &Outcome, findings: &mut Findings) {
        let evidence: Vec<&(bool, Evidence)> =
            outcome.evidence.iter().filter(|(_, evidence)| !evidence.values.is_empty()).collect();
        let labels: IndexSet<&String> = evidence.iter().map(|(_, evidence)| &evidence.label).collect();
        let mut types: IndexMap<&String, Type> = IndexMap::new();
        for (name, value) in evidence.iter().flat_map(|(_, evidence)| &evidence.values) {
            let ty = self.type_of(*value);
            types.entry(name).and_modify(|all| *all = all.join(ty)).or_insert(ty);
        }
        if types.is_empty() {
            return;
        }
        // On the host, a value that the deciding instance does not have is marked like an unknown one.
        let (known, width) = (self.b.bit(!self.on_host()), bits_for(labels.len() as u64));
        let absent: Vec<Value> = types.values().map(|&ty| Value { known, ..self.constant(&0.into(), ty) }).collect();
        let (mut values, mut since, mut number) = (absent.clone(), self.now, self.b.word(width, 0u32));
        for (holds, evidence) in evidence {
            let decides = self.b.and(evidence.reaches, if *holds { findings.satisfied } else { findings.violated });
            for (index, (&name, &ty)) in types.iter().enumerate() {
                let own = evidence
                    .values
                    .iter()
                    .find(|(own, _)| own == name)
                    .map_or(absent[index], |&(_, value)| self.convert(value, ty));
                values[index] = Value {
                    bits: self.b.mux(decides, own.bits, values[index].bits),
                    known: self.b.mux(decides, own.known, values[index].known),
                    ..own
                };
            }
            let own = self.b.word(width, labels.get_index_of(&evidence.label).map_or(0, |index| index + 1));
            (since, number) = (self.b.mux(decides, evidence.since, since), self.b.mux(decides, own, number));
        }
        let values = types
            .into_iter()
            .zip(values)
            .map(|((name, ty), value)| Reading { name: name.clone(), ty, at: self.packed(value) })
            .collect();
        findings.instance = Some((number, RunWitness { first: since, last: self.now, values }));
        findings.explanation.obligations = labels.into_iter().map(|label| label.replace('\n', " || ")).collect();
    }
}
