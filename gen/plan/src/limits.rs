//! Default sizes, and the limits past which a spec is refused.

use twinwatch_lang::Diagnostic;

/// A result, unless the spec is refused.
pub type Planned<T> = Result<T, Diagnostic>;

/// The number of bits of an event's number. It saturates after 32 days at 100 MHz.
pub const EVENT_BITS: u32 = 48;
/// How many of those a device keeps of an earlier event, for its witness.
pub const STAMP_BITS: u32 = 32;

/// The `capacity` of a table or a tree unless the spec gives one.
pub const DEFAULT_KEYS: u64 = 256;
/// The `capacity` of a pool of obligations unless the spec gives one.
pub const DEFAULT_OBLIGATIONS: u64 = 16;
/// The `capacity` of a pool of runs unless the spec gives one.
pub const DEFAULT_RUNS: u64 = 16;
/// The `length` of a run from one condition to another, unless the spec gives one.
pub const DEFAULT_LENGTH: u64 = 32;

/// A fixed monitor keeps a `window` of up to this many runs in a pool, which is smaller than a table.
pub const LARGEST_POOLED_WINDOW: u64 = 16;

/// The most formulas of a spec that are monitored on their own.
pub const MAX_CONJUNCTS: usize = 5000;
/// The most states of one automaton.
pub const MAX_STATES: usize = 4096;
/// The most registers of one state. More are the sign of a disjunction that grows without end.
pub const MAX_REGISTERS: usize = 10;
/// The longest delay line, in events.
pub const MAX_DELAY: u64 = 1 << 20;
/// The most tuples of slots that a pool compares at each event.
pub const MAX_TUPLES: u128 = 1 << 16;
/// The most events that a pool stores in all.
pub const MAX_STORED_EVENTS: u128 = 1 << 26;

/// A key of at most this many bits has a slot of its own whatever the capacity.
pub const WIDEST_DIRECT_KEY: u32 = 12;

/// Whether every key of this width has a slot of its own.
pub fn is_direct(width: u32, capacity: u64) -> bool {
    width <= WIDEST_DIRECT_KEY.max(capacity.max(1).ilog2())
}
