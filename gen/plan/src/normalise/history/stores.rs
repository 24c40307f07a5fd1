//! Adding histories to the plan, from terms in which no past operator mentions any other variable.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use twinwatch_lang::{
    Definition, Diagnostic, Op, Range, Signal, SignalId, Span, Spec, Term, TermId, Type, Variable, VariableId,
};

use super::pins::{Pins, equality};
use super::state::{counted_down, unfolded};
use crate::history::{Change, History, Layout, Question, Set, StatePool};
use crate::limits::Planned;
use crate::rewrite::Rewrite;

/// The events that the past operators of an item count.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Counted {
    /// It counts this event. Never set with `reset`.
    pub step: TermId,
    pub reset: TermId,
}

/// The item that is being rewritten.
pub struct Owner {
    pub name: String,
    pub span: Span,
    pub counted: Counted,
}

pub struct Stores<'a> {
    pub spec: &'a mut Spec,
    pub histories: Vec<History>,
    pub owner: Owner,
    lifted: FxHashMap<(Counted, TermId), TermId>,
}

/// A set that has been added. `pending` is an insertion that it takes one event late.
#[derive(Clone, Copy)]
pub struct SetHandle {
    history: usize,
    pending: Option<Change>,
}

/// What an event does to the values for which `A since B` holds. Each term is the item's own.
pub struct Changes {
    pub insert: (TermId, Pins),
    pub remove: Option<(TermId, Pins)>,
    /// It removes every value, but for the one that it inserts.
    pub clear: TermId,
}

impl<'a> Stores<'a> {
    pub fn new(spec: &'a mut Spec, owner: Owner) -> Self {
        Stores { spec, histories: Vec::new(), owner, lifted: FxHashMap::default() }
    }

    fn signal(&mut self, name: String, range: Range, definition: Definition) -> (SignalId, TermId) {
        add_signal(self.spec, name, range, definition)
    }

    /// A term that means the same at the events that the item counts, and whose past is all events.
    fn lifted(&mut self, term: TermId) -> Planned<TermId> {
        let counted @ Counted { step, reset } = self.owner.counted;
        if self.spec.terms.truth(step) == Some(true) {
            return Ok(term);
        }
        if let Some(&result) = self.lifted.get(&(counted, term)) {
            return Ok(result);
        }
        let Term { op, args } = self.spec.terms[term].clone();
        let operands = args.iter().map(|&arg| self.lifted(arg)).collect::<Planned<Vec<TermId>>>()?;
        let result = if op.is_past() {
            let zero = self.spec.terms.int(0);
            let name = format!("{}_earlier", self.owner.name);
            let register = |spec: &mut Spec, range| {
                add_signal(spec, name.clone(), range, Definition::Reg { start: 0.into(), next: zero, settles: None }).1
            };
            let unfolded = unfolded(self.spec, term, &operands, register)?;
            for (held, stepped) in unfolded.state {
                let kept = self.spec.terms.make(Op::If, &[step, stepped, held]);
                let next = self.spec.terms.make(Op::If, &[reset, zero, kept]);
                let Op::Signal(signal) = self.spec.terms[held].op else { unreachable!("it is a register") };
                self.spec.signals[signal.0].definition = Definition::Reg { start: 0.into(), next, settles: None };
            }
            unfolded.now
        } else if operands == args {
            term
        } else {
            self.spec.terms.make(op, &operands)
        };
        self.lifted.insert((counted, term), result);
        Ok(result)
    }

    /// The values of some variables as one unsigned key, and whether each lies in its variable's range.
    fn key(&mut self, pins: &Pins) -> Planned<(TermId, TermId)> {
        let mut key = None;
        let mut fits = self.spec.terms.int(true);
        for (variable, &value) in pins {
            let value = self.lifted(value)?;
            let range = self.spec.variables[variable.0].range.clone();
            let terms = &mut self.spec.terms;
            let within = terms.within(value, &range);
            fits = terms.and(fits, within);
            let bits = Type::unsigned(range.smallest_type().width);
            let part =
                if bits.range().contains(terms.range(value)) { value } else { terms.make(Op::Wrap(bits), &[value]) };
            key = Some(key.map_or(part, |high| terms.make(Op::Concat(bits.width), &[high, part])));
        }
        Ok((key.expect("a variable is pinned"), fits))
    }

    fn change(&mut self, (when, pins): &(TermId, Pins)) -> Planned<Change> {
        let when = self.lifted(*when)?;
        let (key, fits) = self.key(pins)?;
        Ok(Change { when: self.spec.terms.all([self.owner.counted.step, fits, when]), key })
    }

    /// `change`, unless `other` is made to the same key.
    fn unless(&mut self, change: Change, other: Change) -> Change {
        let terms = &mut self.spec.terms;
        let is_same =
            if change.key == other.key { terms.int(true) } else { terms.make(Op::Equal, &[change.key, other.key]) };
        let collides = terms.and(other.when, is_same);
        let is_apart = terms.not(collides);
        Change { when: terms.and(change.when, is_apart), ..change }
    }

    fn add(&mut self, formula: TermId, layout: Layout) -> usize {
        let text = self.spec.show(formula, &[]);
        self.histories.push(History { name: format!("{}_past", self.owner.name), text, capacity: 0, layout });
        self.histories.len() - 1
    }

    pub fn add_set(&mut self, formula: TermId, changes: &Changes) -> Planned<SetHandle> {
        let width =
            changes.insert.1.keys().map(|variable| self.spec.variables[variable.0].range.smallest_type().width).sum();
        let mut insert = self.change(&changes.insert)?;
        let mut remove = changes.remove.as_ref().map(|remove| self.change(remove)).transpose()?;
        let clear = self.lifted(changes.clear)?;
        let terms = &mut self.spec.terms;
        // A table clears last, so beside a clear an insertion waits for one event, which may then remove or clear it.
        let waits = terms.truth(clear) != Some(false);
        let always = terms.int(true);
        let pending = waits.then(|| Change {
            when: terms.make(Op::Prev, &[insert.when, always]),
            key: terms.make(Op::Prev, &[insert.key, always]),
        });
        let clear = terms.and(self.owner.counted.step, clear);
        let clear = terms.or(self.owner.counted.reset, clear);
        match (pending, remove) {
            (Some(pending), Some(removal)) => insert = self.unless(pending, removal),
            (Some(pending), None) => insert = pending,
            (None, Some(removal)) => remove = Some(self.unless(removal, insert)),
            (None, None) => {}
        }
        let set = Set { key: Type::unsigned(width), insert, remove, clear, reads: Vec::new() };
        Ok(SetHandle { history: self.add(formula, Layout::Set(set)), pending })
    }

    /// Whether the pinned values were in a set before this event.
    pub fn was_in(&mut self, handle: SetHandle, pins: &Pins) -> Planned<TermId> {
        let (key, _) = self.key(pins)?;
        let History { name, layout: Layout::Set(set), .. } = &mut self.histories[handle.history] else {
            unreachable!("it is a set")
        };
        let found = match set.reads.iter().find(|&&(_, own)| own == key) {
            Some(&(signal, _)) => self.spec.terms.leaf(Op::Signal(signal), Type::BOOL.range(), Span::default()),
            None => {
                let changes =
                    [Some(set.insert), set.remove].into_iter().flatten().flat_map(|change| [change.when, change.key]);
                let definition = Definition::Planned(changes.chain([set.clear, key]).collect());
                let name = format!("{name}({})", self.spec.show(key, &[]));
                let (signal, found) = add_signal(self.spec, name, Type::BOOL.range(), definition);
                set.reads.push((signal, key));
                found
            }
        };
        let Some(pending) = handle.pending else { return Ok(found) };
        let terms = &mut self.spec.terms;
        let is_same = terms.make(Op::Equal, &[pending.key, key]);
        let is_pending = terms.and(pending.when, is_same);
        // Formulas count their own events, so what looks back over all must be a signal.
        let either = terms.or(found, is_pending);
        let name = format!("{}_held", self.histories[handle.history].name);
        Ok(self.signal(name, Type::BOOL.range(), Definition::Let(either)).1)
    }

    /// The answer to a question about one variable. `shown` is what messages call its past.
    pub fn add_pool(&mut self, variable: VariableId, question: Question, shown: TermId) -> Planned<TermId> {
        let mut parts =
            PoolParts { variable, state: Vec::new(), compared: IndexSet::new(), done: FxHashMap::default() };
        let question = Question {
            condition: self.with_state(question.condition, &mut parts)?,
            value: self.with_state(question.value, &mut parts)?,
        };
        let Counted { step, reset } = self.owner.counted;
        let read = parts
            .state
            .iter()
            .map(|&(_, next)| next)
            .chain([question.condition, question.value, step, reset])
            .collect();
        let (signal, answer) = self.signal(
            format!("{}_past", self.owner.name),
            self.spec.terms.range(question.value).union(&Range::new(0, 0)),
            Definition::Planned(read),
        );
        let domain = self.spec.variables[variable.0].range.clone();
        let pool = StatePool {
            variable: self.spec.terms.variable(variable, domain.clone()),
            domain,
            compared: parts.compared.into_iter().collect(),
            counted_down: parts.state.iter().map(|&(part, _)| counted_down(&mut self.spec.terms, part)).collect(),
            state: parts.state,
            step,
            reset,
            question,
            read: signal,
        };
        self.add(shown, Layout::Pool(pool));
        Ok(answer)
    }

    /// `term` with a part of the pool's state for each past operator that mentions its variable.
    fn with_state(&mut self, term: TermId, parts: &mut PoolParts) -> Planned<TermId> {
        if self.spec.terms.facts(term).variables.is_empty() {
            return self.lifted(term);
        }
        if let Some(&result) = parts.done.get(&term) {
            return Ok(result);
        }
        let Term { op, args } = self.spec.terms[term].clone();
        if self.spec.terms.facts(term).variables != [parts.variable] {
            return Err(self.too_many_variables(term));
        }
        let operands = args.iter().map(|&arg| self.with_state(arg, parts)).collect::<Planned<Vec<TermId>>>()?;
        let result = match op {
            Op::Variable(_) => term,
            Op::Equal if operands[0] == operands[1] => self.spec.terms.int(true),
            _ if op.is_past() => {
                let part = |spec: &mut Spec, range: Range| {
                    spec.variables.push(Variable {
                        name: "held".to_owned(),
                        range: range.clone(),
                        span: Span::default(),
                    });
                    spec.terms.variable(VariableId(spec.variables.len() - 1), range)
                };
                let unfolded = unfolded(self.spec, term, &operands, part)?;
                parts.state.extend(unfolded.state);
                unfolded.now
            }
            _ => self.spec.terms.make(op, &operands),
        };
        if operands.iter().any(|&operand| self.spec.terms[operand].op == Op::Variable(parts.variable))
            && self.spec.terms.as_int(result).is_none()
        {
            let (_, side) = equality(&self.spec.terms, result).ok_or_else(|| self.too_many_variables(term))?;
            parts.compared.insert(side);
        }
        parts.done.insert(term, result);
        Ok(result)
    }

    pub fn place(&self, term: TermId) -> Span {
        self.spec.terms.span_within(term, self.owner.span).unwrap_or(self.owner.span)
    }

    pub fn too_many_variables(&self, term: TermId) -> Diagnostic {
        Diagnostic::error(self.place(term), "no fixed monitor can keep this past for several values at once")
            .help("let each past operator mention one value, or compare all of them in each of its conditions")
            .help("as in `!(close && user == u && file == f) since (open && user == u && file == f)`")
    }
}

struct PoolParts {
    variable: VariableId,
    state: Vec<(TermId, TermId)>,
    compared: IndexSet<TermId>,
    done: FxHashMap<TermId, TermId>,
}

fn add_signal(spec: &mut Spec, name: String, range: Range, definition: Definition) -> (SignalId, TermId) {
    let signal = SignalId(spec.signals.len());
    spec.signals.push(Signal { name, ty: range.smallest_type(), definition });
    (signal, spec.terms.leaf(Op::Signal(signal), range, Span::default()))
}
