//! Monitors in which a processor can make one property start afresh, by resetting its section alone.

use twinwatch_circuit::{RegisterId, SectionId};
use twinwatch_lang::{Body, Diagnostic, Property, Spec};

use crate::lower::Lowering;
use crate::{Plan, PropertyPlan, Target};

/// The count of runs fits one word of a bus, so that it can be read while it changes. It saturates.
const RUN_COUNT_BITS: u32 = 32;

impl Plan {
    /// The monitor for a device, in which the section of any property may be reset at any time. Each property over runs
    /// comes with an output that counts them.
    pub fn rearmable(spec: &Spec) -> Result<Plan, Diagnostic> {
        let mut lowering = Lowering::new(spec, Target::Device.into());
        let planned = spec.properties.iter().enumerate().map(|(index, property)| lowering.rearmable(index, property));
        let (properties, own): (Vec<PropertyPlan>, Vec<_>) = planned.collect::<Result<_, _>>()?;
        lowering.drive_registers();
        if let Some(error) = lowering.errors.pop() {
            return Err(error);
        }
        let mut circuit = (*lowering.b).clone();
        for (property, registers) in properties.iter().zip(&own) {
            registers.iter().for_each(|register| circuit.registers[register.0].section = property.section);
        }
        Ok(Plan { circuit: circuit.pruned(|_| true), properties, warnings: lowering.spec.warnings })
    }
}

impl Lowering {
    /// Also returns the registers that were made before the property's section, but belong to it.
    fn rearmable(&mut self, index: usize, property: &Property) -> Result<(PropertyPlan, Vec<RegisterId>), Diagnostic> {
        let Body::Runs(over) = &property.body else { return Ok((self.property(index, property)?, Vec::new())) };
        self.b.enter(SectionId::SHARED);
        let (cut, name) = (self.cut(over.runs, property.reset), &property.name);

        // The rest of a run whose beginning was forgotten would pass for a whole one, so it is left out.
        let (joined, has_joined) = self.b.register(&format!("{name}_joined"), 1, 0u32, &[]);
        let (begins, one) = (self.b.and(cut.step, cut.first), self.b.bit(true));
        self.b.drive(joined, begins, one);
        let follows = self.b.or(cut.first, has_joined);
        let step = self.b.and(cut.step, follows);

        let (counter, count) = self.b.register(&format!("{name}_runs"), RUN_COUNT_BITS, 0u32, &[]);
        let next = self.b.increment_up_to(count, (1 << RUN_COUNT_BITS) - 1);
        self.b.drive(counter, begins, next);

        self.cuts.insert((over.runs, property.reset), crate::runs::Cut { step, ..cut });
        let planned = self.property(index, property)?;
        self.cuts.insert((over.runs, property.reset), cut);
        self.detail(counter, format!("the number of runs that `{name}` has seen"));
        Ok((planned, vec![joined, counter]))
    }
}
