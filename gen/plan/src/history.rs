//! What is kept of the past for each value of a variable. Every term here is of the stream, and sees all events.

use twinwatch_lang::{Range, SignalId, TermId, Type};

/// A store, and the signals that read it.
pub struct History {
    /// What generated code calls it.
    pub name: String,
    /// The formula whose past it keeps.
    pub text: String,
    /// How many values it holds in a fixed monitor.
    pub capacity: u64,
    pub layout: Layout,
}

pub enum Layout {
    Set(Set),
    Pool(StatePool),
}

/// The values for which `A since B` holds, in a table. An event changes at most two, unless it clears them all.
pub struct Set {
    pub key: Type,
    pub insert: Change,
    /// Never of the key that is inserted at the same event.
    pub remove: Option<Change>,
    /// This comes after the other two.
    pub clear: TermId,
    /// Each signal tells whether a key was in the set before this event.
    pub reads: Vec<(SignalId, TermId)>,
}

#[derive(Clone, Copy)]
pub struct Change {
    pub when: TermId,
    pub key: TermId,
}

/// The general store: one state for all values that no event has told apart, and a slot for each value whose state differs.
pub struct StatePool {
    /// The term that reads the variable. It is only ever an operand of `==`.
    pub variable: TermId,
    pub domain: Range,
    /// What the variable is compared with. At each event, only these values can leave the common state.
    pub compared: Vec<TermId>,
    /// The term that reads each part of the state, which starts at 0, and its next value.
    pub state: Vec<(TermId, TermId)>,
    /// What each part would become if it were a timer.
    pub counted_down: Vec<TermId>,
    pub step: TermId,
    pub reset: TermId,
    pub question: Question,
    /// The signal that has the answer.
    pub read: SignalId,
}

/// What `value` is for a value of the variable that meets `condition`, or 0 if none does.
#[derive(Clone, Copy)]
pub struct Question {
    pub condition: TermId,
    pub value: TermId,
}

impl StatePool {
    /// Every term that it evaluates.
    pub fn terms(&self) -> impl Iterator<Item = TermId> {
        let next = self.state.iter().map(|&(_, next)| next);
        next.chain([self.question.condition, self.question.value, self.step, self.reset])
    }
}

impl History {
    /// What makes it forget every value.
    pub fn reset(&self) -> TermId {
        match &self.layout {
            Layout::Set(set) => set.clear,
            Layout::Pool(pool) => pool.reset,
        }
    }

    /// The signals that read it.
    pub fn signals(&self) -> Vec<SignalId> {
        match &self.layout {
            Layout::Set(set) => set.reads.iter().map(|&(signal, _)| signal).collect(),
            Layout::Pool(pool) => vec![pool.read],
        }
    }
}
