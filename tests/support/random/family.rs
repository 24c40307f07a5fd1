//! The kinds of random property.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Every operator, at every width.
    Arithmetic,
    /// Formulas over one-event runs.
    Pairs,
    /// Temporal formulas over longer runs.
    Runs,
    /// Temporal formulas on the stream.
    Stream,
    /// Formulas with frozen and quantified values, and fixpoints.
    Data,
    /// The same binders, anywhere among the temporal operators.
    Nested,
    /// Ranges, counters and shared keys, by which the host finds what it has stored.
    Indexed,
    /// `automaton` blocks.
    Automata,
    /// Quantifiers over lanes.
    Lanes,
    /// Quantifiers over the data of one event.
    Model,
    /// Properties that read a queue.
    Queues,
    /// Properties that read a keyed register.
    KeyedRegisters,
    /// Past operators over a frozen or quantified value.
    DataPast,
    /// Comparisons of the durations of runs.
    Durations,
}
