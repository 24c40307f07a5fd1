//! Formulas in which the only quantifiers over data span events, and every quantifier over runs is universal.

use indexmap::IndexSet;
use twinwatch_lang::{
    Automaton, Body, Definition, Diagnostic, Op, OverRuns, Property, Quantifier, Signal, SignalId, Span, Spec, Term,
    TermId, Type,
};

use super::frozen_part::freezing_parts;
use super::history::without_data_past;
use super::quantifier::{SmallDomain, joined, small_domain, without_quantifiers};
use crate::automaton::Goal;
use crate::history::History;
use crate::limits::{MAX_CONJUNCTS, Planned};
use crate::logic::Fuel;
use crate::reads::signals_read;
use crate::rewrite::Rewrite;

/// With at most this many values, a quantifier is written out before anything else is tried.
const TINY_DOMAIN: u32 = 4;
const MANY_CONJUNCTS: usize = 1024;

pub struct NormalSpec {
    /// The spec, to which the planner adds terms, signals and variables of its own.
    pub spec: Spec,
    /// A made-up signal: whether this event ends its run.
    pub end_of_run: SignalId,
    pub histories: Vec<History>,
    /// One for each property, up to one that has used up the fuel. A refusal waits here, so that all are shown together.
    pub formulas: Vec<Planned<Formula>>,
    /// What is left for the analysis.
    pub fuel: Fuel,
}

pub enum Formula {
    /// A formula on the stream as it was written, and its conjuncts.
    Stream(TermId, Vec<Conjunct>),
    Automaton(Automaton),
    Runs(RunFormula),
}

/// A part of a formula on the stream that is monitored on its own.
pub struct Conjunct {
    pub span: Span,
    /// Equal formulas, in the order in which to try them. A quantifier over few values can be guessed or written out.
    pub forms: Vec<(Goal, SmallDomain)>,
}

/// What every tuple of runs must satisfy. For `exists` that is the negation, so a bad tuple satisfies the property.
#[derive(Clone)]
pub struct RunFormula {
    pub span: Span,
    pub quantifier: Quantifier,
    /// An index into the spec's `runs`.
    pub runs: usize,
    pub variables: Vec<String>,
    pub formula: TermId,
    /// What a witness shows of a run that is one event.
    pub shown: Vec<SignalId>,
    /// Those of them that are classes of a model, each with the signals that it sorts.
    pub classes: Vec<(String, Vec<String>)>,
}

pub fn normalise(spec: &Spec) -> Result<NormalSpec, Vec<Diagnostic>> {
    if spec.properties.is_empty() {
        let help = "add one, such as `property same: forall a, b in calls: a.key == b.key -> a.value == b.value;`";
        return Err(vec![Diagnostic::unplaced("the spec has no property").help(help)]);
    }
    let mut own = spec.clone();
    let histories = without_data_past(&mut own)?;
    let never = own.terms.int(false);
    let end_of_run = add_signal(&mut own, "ends".to_owned(), Type::BOOL, never);
    let fuel = Fuel::default();
    let mut formulas = Vec::new();
    let mut conjuncts = 0;
    for property in &own.properties.clone() {
        let formula = formula(&mut own, property, &mut conjuncts, &fuel);
        let is_last = formula.is_err() && (fuel.is_low() || conjuncts > MAX_CONJUNCTS);
        formulas.push(formula);
        if is_last {
            break;
        }
    }
    Ok(NormalSpec { spec: own, end_of_run, histories, formulas, fuel })
}

fn add_signal(spec: &mut Spec, name: String, ty: Type, definition: TermId) -> SignalId {
    spec.signals.push(Signal { name, ty, definition: Definition::Let(definition) });
    SignalId(spec.signals.len() - 1)
}

/// `conjuncts` counts those of the spec's formulas on the stream.
fn formula(spec: &mut Spec, property: &Property, conjuncts: &mut usize, fuel: &Fuel) -> Planned<Formula> {
    Ok(match &property.body {
        Body::Stream(formula) => {
            let goals = separate_goals(spec, *formula);
            *conjuncts += goals.len();
            if *conjuncts > MAX_CONJUNCTS {
                let message =
                    format!("with lanes written out, the spec passes the limit of {MAX_CONJUNCTS} separate formulas");
                return Err(Diagnostic::error(property.span, message)
                    .help("each part of a top-level `&&` or `forall` over lanes is one"));
            }
            let parts = goals.into_iter().map(|goal| Conjunct::new(spec, property, goal, fuel));
            Formula::Stream(*formula, parts.collect::<Planned<_>>()?)
        }
        Body::Automaton(block) => Formula::Automaton(automaton(spec, block.clone(), fuel)?),
        Body::Runs(over) => Formula::Runs(over_runs(spec, property, over, fuel)?),
    })
}

/// The operands of a conjunction. Where they are very many, all that are invariants become one.
fn separate_goals(spec: &mut Spec, formula: TermId) -> Vec<Goal> {
    let mut goals = Goal::of(formula).operands(&spec.terms, true);
    if goals.len() > MANY_CONJUNCTS {
        let terms = &spec.terms;
        let is_invariant = |goal: &mut Goal| {
            let Term { op, args } = &terms[goal.term];
            !goal.negated && *op == Op::Always(None) && !terms.facts(args[0]).future
        };
        let conditions = Vec::from_iter(goals.extract_if(.., is_invariant).map(|goal| terms[goal.term].args[0]));
        if !conditions.is_empty() {
            let all = joined(spec, Quantifier::Forall, &conditions);
            goals.push(Goal::of(spec.terms.make(Op::Always(None), &[all])));
        }
    }
    goals
}

impl Conjunct {
    /// The conjuncts of a formula on the stream.
    pub fn all(spec: &mut Spec, property: &Property, formula: TermId, fuel: &Fuel) -> Planned<Vec<Conjunct>> {
        separate_goals(spec, formula).into_iter().map(|goal| Conjunct::new(spec, property, goal, fuel)).collect()
    }

    fn new(spec: &mut Spec, property: &Property, goal: Goal, fuel: &Fuel) -> Planned<Conjunct> {
        let domain = |term: TermId| match spec.terms[term].op {
            Op::Quantified(_, variable) if spec.terms.facts(term).future => small_domain(spec, variable),
            _ => None,
        };
        let (first, second) = match spec.terms.under(goal.term).into_iter().filter_map(domain).max() {
            None => (SmallDomain::Guessed, None),
            Some(..=TINY_DOMAIN) => (SmallDomain::WrittenOut, Some(SmallDomain::Guessed)),
            Some(_) => (SmallDomain::Guessed, Some(SmallDomain::WrittenOut)),
        };
        let span = spec.terms.span_within(goal.term, property.span).unwrap_or(property.span);
        let goal = goal.with(freezing_parts(spec, goal.term));
        let mut form =
            |small| without_quantifiers(spec, goal.term, small, fuel).map(|plain| (goal.with(plain.term), small));
        let mut forms = vec![form(first)?];
        forms.extend(second.and_then(|small| form(small).ok()));
        Ok(Conjunct { span, forms })
    }
}

fn automaton(spec: &mut Spec, mut block: Automaton, fuel: &Fuel) -> Planned<Automaton> {
    for transition in block.states.iter_mut().flat_map(|state| &mut state.transitions) {
        let values = transition.assignments.iter_mut().filter_map(|(_, value)| value.as_mut());
        for term in values.chain([&mut transition.guard]) {
            *term = without_quantifiers(spec, *term, SmallDomain::Guessed, fuel)?.term;
        }
    }
    Ok(block)
}

fn over_runs(spec: &mut Spec, property: &Property, over: &OverRuns, fuel: &Fuel) -> Planned<RunFormula> {
    let plain = without_quantifiers(spec, over.formula, SmallDomain::Guessed, fuel)?;
    let mut shown = Vec::from_iter(signals_read(spec, &[over.formula]));
    let mut classes: Vec<(String, Vec<String>)> = Vec::new();
    for class in IndexSet::<TermId>::from_iter(plain.classes) {
        let sorted: Vec<String> =
            signals_read(spec, &[class]).iter().map(|signal| spec.signals[signal.0].name.clone()).collect();
        let name = format!("class_of_{}", sorted.join("_"));
        if !spec.terms[class].args.is_empty() && classes.iter().all(|(other, _)| *other != name) {
            shown.push(add_signal(spec, name.clone(), spec.terms.range(class).smallest_type(), class));
            classes.push((name, sorted));
        }
    }
    Ok(RunFormula {
        span: spec.terms.span_within(over.formula, property.span).unwrap_or(property.span),
        quantifier: over.quantifier,
        runs: over.runs,
        variables: over.variables.clone(),
        formula: if over.quantifier == Quantifier::Forall { plain.term } else { spec.terms.not(plain.term) },
        shown,
        classes,
    })
}
