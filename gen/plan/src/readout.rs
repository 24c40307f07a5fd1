//! Which outputs of the circuit say what of a property.

use num_bigint::{BigInt, BigUint};
use twinwatch_circuit::OutputId;
use twinwatch_lang::Type;

/// Why a property is incomplete. The number is the value of its `reason` output, which is 0 until then.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// A store was full.
    Capacity = 1,
    /// A run was longer than what is stored of it.
    Length,
    /// A run began inside another.
    Overlap,
    /// An assumption was broken.
    Assumption,
    /// Events were missed.
    LostEvents,
    /// A value that was needed is unknown.
    UnknownValue,
}

impl Reason {
    /// Every reason.
    pub const ALL: [Reason; 6] = [
        Reason::Capacity,
        Reason::Length,
        Reason::Overlap,
        Reason::Assumption,
        Reason::LostEvents,
        Reason::UnknownValue,
    ];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Reason::Capacity => "capacity",
            Reason::Length => "length",
            Reason::Overlap => "overlap",
            Reason::Assumption => "assumption",
            Reason::LostEvents => "lost_events",
            Reason::UnknownValue => "unknown_value",
        }
    }
}

/// The outputs that explain the flags of a property.
#[derive(Clone, Debug)]
pub struct Readout {
    /// The event that decided it.
    pub event: OutputId,
    /// The first [`Reason`] for which it was incomplete.
    pub reason: OutputId,
    /// The runs that decided it.
    pub runs: Vec<RunWitness<OutputId>>,
    /// The instance of an automaton's state that decided it: its number among the obligations of the explanation, from 1,
    /// or 0 if there is none; and from when it held which values.
    pub instance: Option<(OutputId, RunWitness<OutputId>)>,
    /// What only the host keeps track of.
    pub coverage: Option<Coverage>,
}

/// A run that took part in a verdict. `T` says where each number is.
#[derive(Clone, Debug)]
pub struct RunWitness<T> {
    /// Its first event.
    pub first: T,
    /// Its last event so far.
    pub last: T,
    /// For a run of one event, the signals that the formula reads.
    pub values: Vec<Reading<T>>,
}

/// A named value. On the host it may have one bit above its type, which is set if the value is unknown.
#[derive(Clone, Debug)]
pub struct Reading<T> {
    /// Its name in the spec.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Where it is.
    pub at: T,
}

/// How much of a property a capture has exercised.
#[derive(Clone, Debug)]
pub struct Coverage {
    /// Whether it has had anything to check: an event, or enough runs to compare.
    pub exercised: OutputId,
    /// The event at which it became incomplete.
    pub incomplete_at: OutputId,
    /// One more than the event from which no verdict is possible, or 0.
    pub ended: OutputId,
    /// The number of runs, and whether one is still open.
    pub runs: Option<(OutputId, OutputId)>,
    /// Whether two different runs have met the premise, if it has one.
    pub premise_met: Option<OutputId>,
}

impl<T> Reading<T> {
    /// The value that these bits stand for, unless it is unknown.
    pub fn value(&self, bits: BigUint) -> Option<BigInt> {
        (!bits.bit(self.ty.width.into())).then(|| self.ty.wrap(&bits.into()))
    }
}
