//! Properties over runs. `exists` is the mirror of `forall`, so every store looks for one thing: a bad tuple.

mod archive;
mod clash;
mod coverage;
mod cut;
mod event_pool;
mod keyed;
mod relation;
mod run_pool;
mod shelf;
mod strategy;
mod tree;
mod tuples;
mod witness;

use twinwatch_circuit::Node;
use twinwatch_lang::{Diagnostic, OverRuns, Property, Quantifier, Span, TermId};

pub use cut::Cut;
use strategy::{Redundancy, Store, Strategy, Tuples};

use crate::automaton::{Automaton, Keeping, Layout};
use crate::logic::Logic;
use crate::lower::{Clock, Frame, Lowering};
use crate::quantifier::Few;
use crate::rewrite::Rewrite;
use crate::verdict::Findings;
use crate::{Explanation, MAX_TUPLES, Planned, Reason, StoreKind, Stores, Target, counted};

/// The most events that a pool stores in all.
const MAX_STORED_EVENTS: u128 = 1 << 26;

/// A formula that every tuple of runs must satisfy.
#[derive(Clone)]
struct Job {
    formula: TermId,
    variables: usize,
    cut: Cut,
    capacity: Option<u64>,
    length: Option<u64>,
    window: Option<u64>,
    /// What a witness says of the open run: its first and last event, and then its values.
    witness: Vec<Node>,
}

/// What the stores find at this event.
#[derive(Default)]
struct Search {
    /// Whether a tuple is bad, and if so the witness of each stored run in it.
    hits: Vec<(Node, Vec<Vec<Node>>)>,
    gaps: Vec<(Reason, Node)>,
    key: Vec<TermId>,
    explanation: Explanation,
}

impl Lowering {
    pub fn over_runs(&mut self, property: &Property, over: &OverRuns) -> Planned<Findings> {
        let cut = self.cut(over.runs, property.reset);
        self.set_end_of_run(cut.last);
        let (span, universal) = (self.place(property, over.formula), over.quantifier == Quantifier::Forall);
        let mut shown = if cut.is_single_event() { self.signals_read(over.formula) } else { Vec::new() };
        let over = &OverRuns { formula: self.without_quantifiers(over.formula, Few::Guessed)?, ..over.clone() };
        let formula = if universal { over.formula } else { self.spec.terms.not(over.formula) };
        let classes = if cut.is_single_event() { self.show_classes(&mut shown) } else { Vec::new() };
        let witness: Vec<Node> = shown.iter().map(|&(signal, _)| self.packed_signal(signal)).collect();
        let witness = [&[cut.started, self.now], &witness[..]].concat();
        let Property { capacity, length, window, .. } = *property;
        let job = Job { formula, variables: over.variables.len(), cut, capacity, length, window, witness };
        let search = self.search(&job, span)?;

        let mut findings = Findings::new(self.b.bit(false));
        let found = self.b.some(search.hits.iter().map(|&(hit, _)| hit));
        *if universal { &mut findings.violated } else { &mut findings.satisfied } = found;
        findings.runs = self.witnesses(&job, &search, &shown);
        (findings.gaps, findings.explanation) = (search.gaps, search.explanation);
        (findings.explanation.classes, findings.explanation.longest_run) = (classes, cut.longest);
        let can_decide = !self.b.is_zero(found);
        (findings.explanation.can_be_violated, findings.explanation.can_be_satisfied) =
            (can_decide && universal, can_decide && !universal);
        if !can_decide {
            findings.explanation.notes.push(format!("it is always {universal}"));
        }

        // A run that is missed takes nothing from what the others prove, unless runs are counted or can be forgotten.
        let runs_stand_alone = cut.is_single_event() && window.is_none();
        if runs_stand_alone { &mut findings.gaps } else { &mut findings.stops }
            .push((Reason::UnknownValue, cut.unsure));
        findings.stops.extend([(Reason::UnknownValue, cut.unsure_of_reset), (Reason::Overlap, cut.overlap)]);
        let declaration = &self.spec.runs[over.runs];
        let mut read = [declaration.when, declaration.unless, Some(formula)].into_iter().flatten();
        findings.survives_loss =
            runs_stand_alone && property.reset.is_none() && !read.any(|term| self.has_history(term));
        if !self.b.is_zero(cut.overlap) {
            findings
                .explanation
                .limit(Reason::Overlap, format!("a run of `{}` starts inside another", declaration.name));
        }
        if self.on_host() {
            findings.explanation.key = search.key.iter().map(|&part| self.key_part(&job, part)).collect();
            findings.exercised = self.enough_runs(&job);
            findings.run_count = cut.count;
            findings.premise_met = self.premise(property, over, &job);
        }
        Ok(findings)
    }

    fn search(&mut self, job: &Job, span: Span) -> Planned<Search> {
        let strategy = self.strategy(job, Logic::default()).or_else(|_| self.strategy(job, Logic::coarse()));
        let Strategy { alone, store, relation, pair } = strategy.map_err(|refusal| refusal.at(span))?;
        let networks = if let Store::Pool(tuples) = &store { &tuples.networks[..] } else { &[] };
        let mut states =
            networks.iter().chain([&alone]).flat_map(|network| network.parts()).flat_map(|part| &part.automaton.states);
        if states.any(|state| state.keeping == Keeping::Many) {
            return Err(Diagnostic::error(
                span,
                "no fixed monitor can hold a `freeze` that repeats under a run quantifier",
            )
            .label("each tuple of runs would have to keep any number of values")
            .help("freeze once, outside `always` and `until`, or keep the value in a `reg` and read it as `a.name`"));
        }

        let mut search = Search::default();
        let (clock, mut frame) = (Clock { step: job.cut.step, first: job.cut.first, axes: &[] }, self.frame());
        let outcome = self.network("alone_", &alone, clock, job.cut.last, &mut frame, true);
        if alone.can_fail() {
            search.hits.push((self.b.and(job.cut.step, outcome.fails), Vec::new()));
            search.gaps.push((Reason::UnknownValue, self.b.and(job.cut.step, outcome.unsure)));
        }
        match &store {
            Store::None => search.explanation.store(StoreKind::Registers, "nothing of earlier runs"),
            Store::Tables(clashes) => self.keyed(job, clashes, &mut search),
            Store::Tree(levels) => self.tree(job, levels, &mut search),
            Store::Pool(tuples) => self.pool(job, tuples, pair.as_ref(), span, &mut search)?,
        }
        search.explanation.relation = relation;
        search.key = store.key();
        if !job.cut.is_single_event() {
            let automata = &mut search.explanation.automata;
            automata.extend(alone.drawings(&self.spec, "a run with itself"));
            automata.extend(
                networks.iter().flat_map(|network| network.drawings(&self.spec, "the new run with stored ones")),
            );
            automata.extend(
                pair.filter(|_| matches!(store, Store::Tree(_)))
                    .map(|pair| pair.drawing(&self.spec, "two runs", "false")),
            );
        }
        Ok(search)
    }

    fn pool(
        &mut self,
        job: &Job,
        tuples: &Tuples,
        pair: Option<&Automaton<TermId>>,
        span: Span,
        search: &mut Search,
    ) -> Planned<()> {
        let single = job.cut.is_single_event();
        let one_is_enough = matches!(tuples.redundancy, Redundancy::AllButOne) && !single;
        let size = match job.window {
            Some(window) => window + u64::from(!single),
            None if one_is_enough => 1 + u64::from(job.cut.length.is_none() || job.cut.can_be_abandoned),
            None => job.capacity.unwrap_or(tuples::DEFAULT_RUNS),
        };
        let (count, length) =
            (u128::from(size).saturating_pow(job.variables as u32 - 1), job.lengths(&self.spec.terms).0);
        let excess = match u128::from(size) * u128::from(length) {
            _ if count > MAX_TUPLES => {
                Some(format!("compare each event with {count} tuples of stored runs, and the limit is {MAX_TUPLES}"))
            }
            events if events > MAX_STORED_EVENTS => {
                Some(format!("store {events} events, and the limit is {MAX_STORED_EVENTS}"))
            }
            _ => None,
        };
        if let Some(excess) = excess {
            return Err(Diagnostic::error(span, format!("this monitor would {excess}"))
                .label(format!(
                    "{} at once, in a pool of {}",
                    counted(job.variables as u64, "run"),
                    counted(size, "slot")
                ))
                .help("lower `capacity`, `window` or `length`, or compare fewer runs"));
        }
        let grows = self.options.target == Target::Host && self.options.stores != Stores::Pools && job.window.is_none();
        if let Some(pair) = pair.filter(|_| grows && !one_is_enough) {
            self.archive(job, pair, search);
            return Ok(());
        }
        let slots = if job.window.is_some() || one_is_enough { size } else { self.sized(size) };
        if single {
            self.event_pool(job, tuples, slots, search)
        } else {
            self.run_pool(job, tuples, slots, search)
        }

        let runs = match (job.window, &tuples.redundancy) {
            (Some(window), _) => format!("the last {}", counted(window, "run")),
            _ if one_is_enough => "one run, which stands for all".to_owned(),
            (_, Redundancy::None) => counted(size, "run"),
            (_, Redundancy::Duplicates) => format!("{}, without duplicates", counted(size, "run")),
            _ => format!("{}, without duplicate and dominated ones", counted(size, "run")),
        };
        let events = if single { String::new() } else { format!("; {} of each", counted(length, "event")) };
        search.explanation.store(StoreKind::Pool, runs + &events);
        if job.window.is_none() && !one_is_enough {
            search.explanation.limit(Reason::Capacity, format!("more than {} must be kept", counted(size, "run")));
        }
        Ok(())
    }

    /// Whether an automaton has surely not gone bad so far.
    fn never_bad(&mut self, name: &str, automaton: &Automaton<TermId>, clock: Clock, frame: &mut Frame) -> Node {
        let step = self.automaton(&format!("{name}_"), automaton, &Layout::default(), clock, frame);
        let may_be_bad = self.b.or(step.bad, step.unsure);
        let ever = self.ever(&format!("not_{name}"), clock, may_be_bad);
        self.b.not(ever)
    }
}
