//! Rewriting every item of a spec.

use rustc_hash::FxHashMap;
use twinwatch_lang::{Body, Cut, Definition, Diagnostic, Op, Property, SMALL_DOMAIN, Span, Spec, TermId};

use super::close::{Closer, Obstacle};
use super::pins::Cases;
use super::sink::sunk;
use super::stores::{Counted, Owner, Stores};
use crate::history::{History, Layout};
use crate::limits::{DEFAULT_KEYS, DEFAULT_OBLIGATIONS};
use crate::rewrite::Rewrite;

/// Leaves no past operator that mentions a variable, and returns the stores that take their place.
pub fn without_data_past(spec: &mut Spec) -> Result<Vec<History>, Vec<Diagnostic>> {
    if !spec.terms.ids().any(|term| spec.terms[term].op.is_past() && !spec.terms.facts(term).variables.is_empty()) {
        return Ok(Vec::new());
    }
    let all = Counted { step: spec.terms.int(true), reset: spec.terms.int(false) };
    let owner = Owner { name: String::new(), span: Span::default(), counted: all };
    let mut items = Items { closer: Closer::new(Stores::new(spec, owner)), all, errors: Vec::new() };
    items.signals();
    items.stores();
    items.conditions();
    items.properties();
    if !items.errors.is_empty() {
        return Err(items.errors);
    }
    let mut histories = items.closer.stores.histories;
    let read: Vec<_> = spec.properties.iter().map(|property| spec.signals_read(property)).collect();
    for history in &mut histories {
        let signals = history.signals();
        let readers =
            spec.properties.iter().zip(&read).filter(|(_, read)| signals.iter().any(|signal| read.contains(signal)));
        let default = if matches!(history.layout, Layout::Set(_)) { DEFAULT_KEYS } else { DEFAULT_OBLIGATIONS };
        history.capacity = readers.filter_map(|(property, _)| property.capacity).max().unwrap_or(default);
    }
    Ok(histories)
}

struct Items<'a> {
    closer: Closer<'a>,
    /// What the past counts outside a formula.
    all: Counted,
    errors: Vec<Diagnostic>,
}

impl Items<'_> {
    fn spec(&mut self) -> &mut Spec {
        self.closer.stores.spec
    }

    fn rewrite<'t>(&mut self, name: &str, counted: Counted, terms: impl IntoIterator<Item = &'t mut TermId>) {
        for term in terms {
            if !self.closer.has_data_past(*term) {
                continue;
            }
            let span = self.spec().terms.facts(*term).span;
            self.closer.stores.owner = Owner { name: name.to_owned(), span, counted };
            let sunk = sunk(&mut self.spec().terms, *term, &mut FxHashMap::default());
            match self.closer.close(sunk, &Cases::unpinned()) {
                Ok(closed) => *term = closed,
                Err(Obstacle::Refused(error)) => self.errors.push(error),
                Err(Obstacle::Unpinned(past)) => self.errors.push(unpinned(&self.closer.stores, past)),
            }
        }
    }

    fn signals(&mut self) {
        for index in 0..self.spec().signals.len() {
            let mut signal = self.spec().signals[index].clone();
            if let Definition::Let(term) | Definition::Reg { next: term, .. } | Definition::Keyed { key: term, .. } =
                &mut signal.definition
            {
                self.rewrite(&signal.name, self.all, [term]);
            }
            if let Definition::Reg { settles, .. } = &mut signal.definition {
                self.rewrite(&signal.name, self.all, settles);
            }
            self.spec().signals[index] = signal;
        }
    }

    fn stores(&mut self) {
        let mut queues = self.spec().queues.clone();
        for queue in &mut queues {
            let keys = queue.keys.iter_mut().flat_map(|keys| [&mut keys.push, &mut keys.pop]);
            let fields = queue.fields.iter_mut().map(|field| &mut field.value);
            self.rewrite(
                &queue.name,
                self.all,
                [&mut queue.push, &mut queue.pop].into_iter().chain(&mut queue.reset).chain(keys).chain(fields),
            );
        }
        self.spec().queues = queues;
        let mut registers = self.spec().keyed_registers.clone();
        for register in &mut registers {
            self.rewrite(
                &register.name,
                self.all,
                [&mut register.key, &mut register.next].into_iter().chain(&mut register.when),
            );
        }
        self.spec().keyed_registers = registers;
    }

    fn conditions(&mut self) {
        let mut assumptions = self.spec().assumptions.clone();
        self.rewrite("assumption", self.all, &mut assumptions);
        self.spec().assumptions = assumptions;
        let mut declarations = self.spec().runs.clone();
        for runs in &mut declarations {
            if let Cut::Between { start, done, .. } = &mut runs.cut {
                self.rewrite(&runs.name, self.all, [start, done]);
            }
            self.rewrite(&runs.name, self.all, runs.when.iter_mut().chain(&mut runs.unless));
        }
        self.spec().runs = declarations;
    }

    fn properties(&mut self) {
        let mut properties = self.spec().properties.clone();
        for Property { name, when, reset, assuming, body, .. } in &mut properties {
            self.rewrite(name, self.all, when.iter_mut().chain(&mut *reset).chain(assuming));
            let counted = self.counted(*when, *reset);
            match body {
                Body::Stream(formula) => self.rewrite(name, counted, [formula]),
                Body::Automaton(block) => {
                    for transition in block.states.iter_mut().flat_map(|state| &mut state.transitions) {
                        let values = transition.assignments.iter_mut().filter_map(|(_, value)| value.as_mut());
                        self.rewrite(name, counted, values.chain([&mut transition.guard]));
                    }
                }
                Body::Runs(_) => {}
            }
        }
        self.spec().properties = properties;
    }

    /// Either condition is false until it has been known.
    fn counted(&mut self, when: Option<TermId>, reset: Option<TermId>) -> Counted {
        let all = self.all;
        let terms = &mut self.spec().terms;
        let mut powered_up = |condition: TermId| {
            let is_known = terms.make(Op::Known, &[condition]);
            let has_been_known = terms.make(Op::Once(None), &[is_known]);
            terms.and(has_been_known, condition)
        };
        let when = when.map_or(all.step, &mut powered_up);
        let reset = reset.map_or(all.reset, &mut powered_up);
        let goes_on = terms.not(reset);
        Counted { step: terms.and(when, goes_on), reset }
    }
}

fn unpinned(stores: &Stores, past: TermId) -> Diagnostic {
    let variables = &stores.spec.terms.facts(past).variables;
    if variables.len() > 1 {
        return stores.too_many_variables(past);
    }
    let variable = &stores.spec.variables[variables[0].0];
    let name = &variable.name;
    Diagnostic::error(stores.place(past), format!("nothing at this event says which value of `{name}` to look back on"))
        .also(variable.span, "this is bound at an earlier event")
        .help(format!("put a comparison beside it, as in `id == {name} && ...`, or bind `{name}` at the event where the past is asked"))
        .help(format!("a variable of at most {SMALL_DOMAIN} values needs neither"))
}
