//! The named values of a witness.

use std::fmt::{self, Display, Formatter};

use num_bigint::BigInt;
use serde::Serialize;
use twinwatch_circuit::OutputId;
use twinwatch_plan::Reading;

use super::Outputs;

/// Names, each with its value unless that is unknown.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Values(pub Vec<(String, Option<BigInt>)>);

impl Values {
    pub fn read(readings: &[Reading<OutputId>], outputs: &impl Outputs) -> Values {
        let value = |reading: &Reading<OutputId>| {
            (reading.name.clone(), outputs.output(reading.at).and_then(|bits| reading.value(bits)))
        };
        Values(readings.iter().map(value).collect())
    }

    pub fn get(&self, name: &str) -> Option<&BigInt> {
        self.0.iter().find(|(own, _)| own == name)?.1.as_ref()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Serialize for Values {
    /// A value that a JSON reader could round is a string.
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = |value: &BigInt| {
            i64::try_from(value)
                .ok()
                .filter(|_| value.bits() <= 53)
                .map_or(serde_json::Value::from(value.to_string()), Into::into)
        };
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value.as_ref().map(json))))
    }
}

impl Display for Values {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let shown = self.0.iter().map(|(name, value)| match value {
            Some(value) if value.bits() > 8 && *value > BigInt::ZERO => format!("{name} = {value} ({value:#x})"),
            Some(value) => format!("{name} = {value}"),
            None => format!("{name} = unknown"),
        });
        f.write_str(&shown.collect::<Vec<_>>().join(", "))
    }
}
