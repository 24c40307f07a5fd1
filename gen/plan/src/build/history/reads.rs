//! Building each history, and giving the signals that read it their values.

use rustc_hash::{FxHashMap, FxHashSet};
use twinwatch_circuit::Node;
use twinwatch_lang::{Definition, Op, Property, SignalId, Spec, TermId};

use super::pool::PoolBuilder;
use super::set::SetBuilder;
use crate::build::loss::{Forgetting, Store};
use crate::build::lowering::Lowering;
use crate::build::state::restarting;
use crate::expression::{Value, Values};
use crate::history::{History, Layout, StatePool};
use crate::readout::Reason;

type Stops = Vec<(Reason, Node)>;

/// For each history that has been built, the signals that read it and what makes them untrustworthy.
pub struct Histories(Vec<(Vec<SignalId>, Stops)>);

impl Histories {
    pub fn build(lowering: &mut Lowering, histories: &[History]) -> Histories {
        let owners: FxHashMap<SignalId, usize> = histories
            .iter()
            .enumerate()
            .flat_map(|(index, own)| own.signals().into_iter().map(move |signal| (signal, index)))
            .collect();
        let mut sets: Vec<Option<SetBuilder>> = histories.iter().map(|_| None).collect();
        let mut stops = vec![Vec::new(); histories.len()];
        for signal in in_order_of_need(&lowering.spec, histories) {
            let Some(&index) = owners.get(&signal) else { continue };
            let history = &histories[index];
            let value = match &history.layout {
                Layout::Set(set) => {
                    let new = || SetBuilder::new(lowering, history, Store::History(index), set);
                    sets[index].get_or_insert_with(new).read(lowering, signal)
                }
                Layout::Pool(pool) => {
                    let stream: FxHashMap<TermId, Value> = stream_terms(&lowering.spec, pool)
                        .into_iter()
                        .map(|term| (term, lowering.current(term)))
                        .collect();
                    let Lowering { b, spec, target, doubts, .. } = lowering;
                    let (value, own) = doubts.within(b, Store::History(index), |b| {
                        PoolBuilder { b, target: *target, terms: &spec.terms, history, pool, stream: &stream }.build()
                    });
                    stops[index] = own;
                    value
                }
            };
            lowering.define(signal, value);
        }
        for (set, stops) in sets.into_iter().zip(&mut stops) {
            stops.extend(set.into_iter().flat_map(|set| set.finish(lowering)));
        }
        for (index, history) in histories.iter().enumerate() {
            let forgetting = forgetting(lowering, history);
            lowering.doubts.declare(Store::History(index), forgetting);
        }
        // A property that is re-armed must find that its history is still damaged.
        for (history, stops) in histories.iter().zip(&mut stops) {
            for (reason, stop) in stops {
                let b = &mut lowering.b;
                let (register, has_stopped) =
                    restarting(b, lowering.target, &format!("{}_{}", history.name, reason.role()), 1, 0u32);
                let always = b.bit(true);
                b.drive(register, *stop, always);
                *stop = b.or(has_stopped, *stop);
            }
        }
        Histories(histories.iter().map(History::signals).zip(stops).collect())
    }

    /// What ends the verdicts of a property, because a history that it reads has lost something.
    pub fn stops(&self, spec: &Spec, property: &Property) -> Stops {
        if self.0.is_empty() {
            return Vec::new();
        }
        let read = spec.signals_read(property);
        let own = self.0.iter().filter(|(signals, _)| signals.iter().any(|signal| read.contains(signal)));
        own.flat_map(|(_, stops)| stops.clone()).collect()
    }
}

fn forgetting(lowering: &mut Lowering, history: &History) -> Forgetting {
    let takes: Vec<(TermId, TermId)> = match &history.layout {
        Layout::Set(set) => set.remove.iter().chain([&set.insert]).map(|change| (change.when, change.key)).collect(),
        Layout::Pool(pool) => stream_terms(&lowering.spec, pool).into_iter().map(|term| (pool.step, term)).collect(),
    };
    let takes =
        takes.into_iter().map(|(when, word)| (lowering.current(when).bits, lowering.current(word).bits)).collect();
    let reset = lowering.current(history.reset());
    Forgetting { name: history.name.clone(), reset: lowering.b.surely(reset), takes, horizon: None }
}

/// The signals of the histories, and those that they need at the same event, each after all that it needs.
fn in_order_of_need(spec: &Spec, histories: &[History]) -> Vec<SignalId> {
    fn visit(spec: &Spec, signal: SignalId, seen: &mut FxHashSet<SignalId>, order: &mut Vec<SignalId>) {
        if !seen.insert(signal) {
            return;
        }
        let needed: Vec<TermId> = match &spec.signals[signal.0].definition {
            Definition::Input(_) | Definition::Reg { .. } => Vec::new(),
            Definition::Let(term) | Definition::Keyed { key: term, .. } => vec![*term],
            Definition::Queue(queue, _) => spec.queues[*queue].terms_before_pop().collect(),
            Definition::Planned(terms) => terms.clone(),
        };
        for term in spec.terms.under_all(needed) {
            if let Op::Signal(other) = spec.terms[term].op {
                visit(spec, other, seen, order);
            }
        }
        order.push(signal);
    }
    let mut order = Vec::new();
    let mut seen = FxHashSet::default();
    histories.iter().flat_map(History::signals).for_each(|signal| visit(spec, signal, &mut seen, &mut order));
    order
}

/// The largest parts of a pool's terms that depend on neither its variable nor its state.
fn stream_terms(spec: &Spec, pool: &StatePool) -> Vec<TermId> {
    let terms = &spec.terms;
    let is_closed = |term: &TermId| terms.facts(*term).variables.is_empty();
    let mut open: Vec<TermId> = pool.terms().collect();
    let mut seen = FxHashSet::default();
    let mut closed = Vec::new();
    while let Some(term) = open.pop() {
        match seen.insert(term) {
            true if is_closed(&term) => closed.push(term),
            true => open.extend(&terms[term].args),
            false => {}
        }
    }
    closed
}
