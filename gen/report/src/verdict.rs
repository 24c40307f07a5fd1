//! Verdicts, the reasons for which one may be missing, and what they add up to.

use std::fmt;

use serde::{Serialize, Serializer};
use twinwatch_plan::Reason as Coded;

/// What is known of a property. A verdict other than pending is final.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Later events could still decide it. Most properties that hold stay pending for ever.
    #[default]
    Pending,
    /// It is false, whatever follows.
    Violated,
    /// It is true, whatever follows.
    Satisfied,
}

/// Why a verdict may have been missed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// A store was full.
    Capacity,
    /// A run was longer than what is stored of it.
    Length,
    /// A run began inside another.
    Overlap,
    /// An assumption failed.
    Assumption,
    /// Events were missed.
    LostEvents,
    /// A value that was needed is unknown.
    UnknownValue,
    /// A run ended while a longer one still owed something to the comparison.
    Uneven,
    /// The events gave it nothing to check.
    Unexercised,
    /// A board does not say why.
    Unreported,
}

/// What a result adds up to. Its number is the exit status of a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// All was checked, and it held.
    Fine = 0,
    /// Something is violated.
    Violation = 1,
    /// The input could not be used.
    BadInput = 2,
    /// Nothing is violated, but something was not checked.
    Incomplete = 3,
}

impl Reason {
    /// The reason that a monitor's `reason` output stands for, unless that is 0.
    pub fn from_code(code: u64) -> Option<Reason> {
        let coded = Coded::ALL.into_iter().find(|&coded| coded as u64 == code);
        (code != 0).then(|| coded.map_or(Reason::Unreported, Reason::from))
    }

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match Coded::ALL.into_iter().find(|&coded| self == coded.into()) {
            Some(coded) => coded.name(),
            None if self == Reason::Unexercised => "unexercised",
            None => "unreported",
        }
    }
}

impl From<Coded> for Reason {
    fn from(coded: Coded) -> Reason {
        match coded {
            Coded::Capacity => Reason::Capacity,
            Coded::Length => Reason::Length,
            Coded::Overlap => Reason::Overlap,
            Coded::Assumption => Reason::Assumption,
            Coded::LostEvents => Reason::LostEvents,
            Coded::UnknownValue => Reason::UnknownValue,
            Coded::Uneven => Reason::Uneven,
        }
    }
}

impl Status {
    /// What two results add up to.
    pub fn and(self, other: Status) -> Status {
        let gravest = [Status::BadInput, Status::Violation, Status::Incomplete];
        gravest.into_iter().find(|&status| status == self || status == other).unwrap_or(Status::Fine)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Verdict::Pending => "pending",
            Verdict::Violated => "violated",
            Verdict::Satisfied => "satisfied",
        })
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::Reason;

    #[test]
    fn each_code_of_a_monitor_has_its_name() {
        for reason in twinwatch_plan::Reason::ALL {
            assert_eq!(Reason::from_code(reason as u64).map(Reason::name), Some(reason.name()));
        }
        assert_eq!(Reason::from_code(0), None);
        assert_eq!(Reason::from_code(99), Some(Reason::Unreported));
    }
}
