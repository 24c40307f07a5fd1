//! The checked spec.

use std::collections::BTreeSet;
use std::sync::Arc;

use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::Diagnostic;
use crate::identity::Identity;
use crate::lex::identifier;
use crate::notation::Notation;
use crate::op::{Op, SignalId, VariableId};
use crate::property::{Body, Property};
use crate::range::{Range, Type};
use crate::source::SourceMap;
use crate::span::Span;
use crate::store::{KeyedRegister, Queue, QueueRead};
use crate::term::{TermId, Terms};

/// A spec that has passed every check of the language.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    /// What names it to a flashed board or a saved monitor.
    pub identity: Identity,
    /// The text behind every span.
    pub sources: Arc<SourceMap>,
    /// Every expression and formula.
    pub terms: Terms,
    /// The inputs, in the order of their declaration, those of lanes included.
    pub inputs: Vec<Input>,
    /// Inputs, `let`s, `reg`s, and the reads of queues and keyed registers.
    pub signals: Vec<Signal>,
    /// Bound variables, by [`VariableId`].
    pub variables: Vec<Variable>,
    /// The name of each fixpoint, by its number.
    pub fixpoints: Vec<String>,
    /// The `lanes` declarations.
    pub lanes: Vec<Lanes>,
    /// The `fn`s that the top of the spec can call, but for those that look back. Calls have been inlined.
    pub functions: Vec<Function>,
    /// The `runs` declarations.
    pub runs: Vec<Runs>,
    /// The condition of each `assume` that binds every property.
    pub assumptions: Vec<TermId>,
    /// Properties and automata, in the order of the flags.
    pub properties: Vec<Property>,
    /// What was accepted, but deserves a look.
    pub warnings: Vec<Diagnostic>,
    /// The `queue` declarations.
    pub queues: Vec<Queue>,
    /// The `reg` declarations that have a key.
    pub keyed_registers: Vec<KeyedRegister>,
    /// What its `sample` item says.
    pub sampling: Option<Sampling>,
    /// The text that each of the first numbers stands for: the empty one, and then the literals of the spec.
    pub texts: Vec<String>,
    /// The expressions that were added to the spec by text, in that order.
    pub probes: Vec<SignalId>,
    pub(crate) signal_notations: FxHashMap<SignalId, Notation>,
    pub(crate) variable_notations: FxHashMap<VariableId, Notation>,
}

impl Spec {
    /// How the values of a signal are written.
    pub fn notation(&self, signal: SignalId) -> &Notation {
        self.signal_notations.get(&signal).unwrap_or(&Notation::Number)
    }

    /// How the values of a bound variable are written.
    pub fn notation_of_variable(&self, variable: VariableId) -> &Notation {
        self.variable_notations.get(&variable).unwrap_or(&Notation::Number)
    }

    /// The signals that a property reads, directly or through other signals, its runs, its clauses and the spec's assumptions.
    pub fn signals_read(&self, property: &Property) -> BTreeSet<SignalId> {
        let mut open = property.terms();
        open.extend(&self.assumptions);
        if let Body::Runs(over) = &property.body {
            open.extend(self.runs[over.runs].conditions());
        }
        let mut visited = FxHashSet::default();
        let mut read = BTreeSet::new();
        while let Some(term) = open.pop() {
            if !visited.insert(term) {
                continue;
            }
            open.extend(&self.terms[term].args);
            let (Op::Signal(signal) | Op::Of(_, signal)) = self.terms[term].op else { continue };
            read.insert(signal);
            match self.signals[signal.0].definition {
                Definition::Input(_) => {}
                Definition::Let(value) => open.push(value),
                Definition::Reg { next, settles, .. } => open.extend(settles.into_iter().chain([next])),
                Definition::Planned(ref terms) => open.extend(terms),
                Definition::Queue(queue, _) => open.extend(self.queues[queue].terms()),
                Definition::Keyed { register, key } => open.extend(self.keyed_registers[register].terms().chain([key])),
            }
        }
        read
    }
}

/// What makes an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampling {
    /// A timer, so many times a second.
    Rate(u64),
    /// The start, and each change of an input.
    OnChange,
}

/// A value that is read at every event.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its name in generated code: `pc` of lane 0 of `cores` is `cores_0_pc`.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Where a capture has it.
    pub source: Source,
    /// Its value if a capture lacks it. With none, a capture must have it.
    pub default: Option<BigInt>,
    /// What its numbers stand for.
    pub notation: Notation,
}

impl Input {
    /// A number that a capture must have under the same name.
    pub fn named(name: impl Into<String>, ty: Type) -> Input {
        let name = name.into();
        Input { source: Source::Named(vec![name.clone()]), name, ty, default: None, notation: Notation::Number }
    }

    /// Whether a user means this input by `name`, which may be spelled as in the spec or as in generated code.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == identifier(name)
    }
}

/// Where a capture has an input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// In the signal that has one of these names, or a path that ends with one.
    Named(Vec<String>),
    /// In the time of the event, counted in units of ten to this power of a second.
    Time(i8),
    /// In where its file begins: the input is set at the first event, and only there.
    FirstEvent,
}

/// A named value of the stream.
#[derive(Clone, Debug)]
pub struct Signal {
    /// Its name, as the spec spells it.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// How it gets its value.
    pub definition: Definition,
}

/// How a signal gets its value.
#[derive(Clone, Debug)]
pub enum Definition {
    /// From the input with this index.
    Input(usize),
    /// From an expression.
    Let(TermId),
    /// From the event before.
    Reg {
        /// The value at event 0.
        start: BigInt,
        /// The value for the following event.
        next: TermId,
        /// Where this holds, the spec vouches that `next` does not depend on anything that this does not look at.
        settles: Option<TermId>,
    },
    /// From the queue with this index.
    Queue(usize, QueueRead),
    /// From a register with a key, as it was before this event.
    Keyed {
        /// An index into [`Spec::keyed_registers`].
        register: usize,
        /// The key that is read.
        key: TermId,
    },
    /// From these terms, in a way that the planner keeps to itself. Only the planner makes these.
    Planned(Vec<TermId>),
}

/// A bound variable.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// The values that it can take.
    pub range: Range,
    /// Where it is bound.
    pub span: Span,
}

/// Copies of a group of inputs.
#[derive(Clone, Debug)]
pub struct Lanes {
    /// The name of the group.
    pub name: String,
    /// For each lane, the indices of its inputs.
    pub inputs: Vec<Vec<usize>>,
}

/// A pure function.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name.
    pub name: String,
    /// Its parameters, with their types.
    pub parameters: Vec<(VariableId, Type)>,
    /// The type of its result.
    pub result: Type,
    /// Its result.
    pub body: TermId,
}

/// A way to cut the stream into runs.
#[derive(Clone, Debug)]
pub struct Runs {
    /// Its name.
    pub name: String,
    /// Where runs begin and end.
    pub cut: Cut,
    /// Which events the declaration sees.
    pub when: Option<TermId>,
    /// What abandons the open run.
    pub unless: Option<TermId>,
    /// The declaration, without comments.
    pub text: String,
}

impl Runs {
    /// Every term that decides where its runs lie.
    pub fn conditions(&self) -> impl Iterator<Item = TermId> + use<> {
        let cuts = match self.cut {
            Cut::Every(_) => [None, None],
            Cut::Marked(first) => [Some(first), None],
            Cut::Between { start, done, .. } => [Some(start), Some(done)],
        };
        cuts.into_iter().chain([self.when, self.unless]).flatten()
    }
}

/// Where runs begin and end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cut {
    /// After this many events. `each` is `Every(1)`.
    Every(u64),
    /// Wherever this condition holds a run begins, and the one before is abandoned. No run ends.
    Marked(TermId),
    /// From one condition to another.
    Between {
        /// What opens a run.
        start: TermId,
        /// What ends it.
        done: TermId,
        /// Whether `start` may rise inside a run.
        ignoring_restarts: bool,
    },
}
