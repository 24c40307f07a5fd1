//! Which outputs of the circuit say what of a property.

use num_bigint::{BigInt, BigUint};
use twinwatch_circuit::{ExternId, OutputId};
use twinwatch_lang::Type;

use crate::owed::Debts;
use crate::statistics::Statistics;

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
    /// A run ended before another, while the two still owed an `eventually` or an `until`.
    Uneven,
}

impl Reason {
    /// Every reason.
    pub const ALL: [Reason; 7] = [
        Reason::Capacity,
        Reason::Length,
        Reason::Overlap,
        Reason::Assumption,
        Reason::LostEvents,
        Reason::UnknownValue,
        Reason::Uneven,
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
            Reason::Uneven => "uneven",
        }
    }

    /// What generated code calls a bit that raises it.
    pub(crate) fn role(self) -> &'static str {
        match self {
            Reason::Capacity => "out_of_room",
            Reason::Length => "too_long",
            Reason::Overlap => "overlaps",
            Reason::Assumption => "assumption_fails",
            Reason::LostEvents => "has_lost_events",
            Reason::UnknownValue => "needs_unknown",
            Reason::Uneven => "ends_unevenly",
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
    /// On the host: for each of those values, the event at which it was taken.
    pub taken_at: Vec<OutputId>,
    /// On the host: the entries of queues that it read at that event, unless it is over runs.
    pub entries: Vec<EntryWitness>,
    /// The queues and keyed registers that it reads, where they grow.
    pub declared: Vec<DeclaredStore>,
    /// What only the host keeps track of.
    pub coverage: Option<Coverage>,
}

/// An entry of a queue that took part in a verdict.
#[derive(Clone, Debug)]
pub struct EntryWitness {
    /// The event of its push, under the queue's name. It is unknown if there was no such entry.
    pub pushed: Reading<OutputId>,
    /// It is the oldest of any key, and not the head.
    pub is_oldest: bool,
    /// Its fields.
    pub values: Vec<Reading<OutputId>>,
}

/// What the witness of a run calls the event at which the head of a queue was pushed. No signal has such a name.
pub fn pushed_name(queue: &str) -> String {
    format!("{queue}{PUSHED}")
}

/// The queue of such a name.
pub fn pushed_into(name: &str) -> Option<&str> {
    name.strip_suffix(PUSHED)
}

const PUSHED: &str = " pushed";

/// A queue or a keyed register that grows.
#[derive(Clone, Debug)]
pub enum DeclaredStore {
    /// A queue.
    Queue {
        /// Its name.
        name: String,
        /// Its index among the spec's queues.
        declared: usize,
        /// Whether the property bounds its `oldest`, and so is owed the pop of each entry.
        is_owed: bool,
        /// What the simulator calls it.
        queue: ExternId,
        /// Whether a fixed one needs a `capacity`.
        has_capacity: bool,
        /// Whether it needs a `length`.
        has_length: bool,
    },
    /// A register with a wide key.
    KeyedRegister {
        /// Its name.
        name: String,
        /// The name of its table, in the shared section.
        table: String,
    },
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
    /// How often it has been triggered. With no trigger, that is the events that it has seen, or the runs that had
    /// something to be compared with.
    pub triggers: OutputId,
    /// Where counting stops, if it does.
    pub trigger_limit: Option<u64>,
    /// The event at which it became incomplete.
    pub incomplete_at: OutputId,
    /// One more than the event from which no verdict is possible, or 0.
    pub ended: OutputId,
    /// Its runs, if it is over runs.
    pub cut: Option<RunCoverage>,
    /// Where to find what it still owes, if it can owe anything.
    pub debts: Option<Debts>,
    /// What each age or duration that it compares has been.
    pub statistics: Vec<Statistics>,
}

/// The runs that a capture has had.
#[derive(Clone, Copy, Debug)]
pub struct RunCoverage {
    /// How many.
    pub count: OutputId,
    /// Whether the latest is still open.
    pub is_open: OutputId,
    /// Its first event, unless no run has a second.
    pub started: Option<OutputId>,
}

impl<T> Reading<T> {
    /// The value that these bits stand for, unless it is unknown.
    pub fn value(&self, bits: BigUint) -> Option<BigInt> {
        (!bits.bit(self.ty.width.into())).then(|| self.ty.wrap(&bits.into()))
    }
}
