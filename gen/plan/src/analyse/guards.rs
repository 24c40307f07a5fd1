//! Reading a formula as `guard -> demand`, however it is spelled.

use twinwatch_lang::{Definition, Op, Spec, TermId};

use crate::automaton::Goal;
use crate::reads::has_operator;
use crate::rewrite::Rewrite;

/// A formula is not opened into more parts than this.
const MOST_PARTS: usize = 256;

/// A disjunction, sorted into what lets it apply and what it then asks.
pub struct Guarded {
    /// Conditions that must all hold for it to ask anything.
    pub guards: Vec<TermId>,
    /// One of these must then hold.
    pub demands: Vec<Goal>,
}

/// A goal with no `!` at its top, and with the definition in place of a `let` that only combines truth values.
pub fn opened(spec: &Spec, goal: Goal) -> Goal {
    let goal = goal.bare(&spec.terms);
    if let Op::Signal(signal) = spec.terms[goal.term].op
        && let Definition::Let(definition) = spec.signals[signal.0].definition
        && matches!(spec.terms[definition].op, Op::Not | Op::And | Op::Or | Op::Implies)
        // Past operators count other events in a `let` than in a formula.
        && !has_operator(&spec.terms, definition, Op::is_past)
    {
        return opened(spec, goal.with(definition));
    }
    goal
}

/// The operands of the conjunction or disjunction that a goal is, each with whether it stood to the left of a `->`.
fn operands(spec: &Spec, goal: Goal, conjunction: bool) -> Vec<(Goal, bool)> {
    let mut found = Vec::new();
    let mut open = vec![(goal, false)];
    while let Some((goal, is_antecedent)) = open.pop() {
        let inner = opened(spec, goal);
        let term = &spec.terms[inner.term];
        let splits = matches!(term.op, Op::And | Op::Or | Op::Implies)
            && ((term.op == Op::And) != inner.negated) == conjunction
            && found.len() + open.len() < MOST_PARTS;
        if !splits || is_antecedent && !spec.terms.facts(inner.term).future {
            found.push((goal.bare(&spec.terms), is_antecedent));
            continue;
        }
        let left = inner.with(term.args[0]);
        open.push((inner.with(term.args[1]), is_antecedent));
        open.push(if term.op == Op::Implies { (left.opposite(), !conjunction) } else { (left, is_antecedent) });
    }
    found
}

pub fn conjuncts(spec: &Spec, goal: Goal) -> Vec<Goal> {
    operands(spec, goal, true).into_iter().map(|(goal, _)| goal).collect()
}

/// Whether a goal fails whatever happens, now or some events later.
fn is_false(spec: &Spec, goal: Goal) -> bool {
    let term = &spec.terms[goal.term];
    match term.op {
        Op::Not => is_false(spec, goal.with(term.args[0]).opposite()),
        Op::Next(_) => is_false(spec, goal.with(term.args[0])),
        _ => spec.terms.truth(goal.term) == Some(goal.negated),
    }
}

/// Puts a `let` back in the place of its parts, if all of them are among these, so that users read their own words.
fn close(spec: &Spec, named: Goal, parts: &mut Vec<Goal>) {
    let own: Vec<Goal> = operands(spec, named, false).into_iter().map(|(part, _)| part).collect();
    let place = parts.iter().position(|part| own.contains(part));
    if let Some(place) = place.filter(|_| own.len() > 1 && own.iter().all(|part| parts.contains(part))) {
        parts.retain(|part| !own.contains(part));
        parts.insert(place, named);
    }
}

impl Guarded {
    /// The guards are the antecedents. Where there is none and `may_infer`, they are what an antecedent would be:
    /// what the present must be like for the future to matter, or else the strobes that a violation needs.
    pub fn read(spec: &mut Spec, goal: Goal, may_infer: bool) -> Guarded {
        let mut parts = operands(spec, goal, false);
        parts.retain(|&(part, _)| !is_false(spec, part));
        if parts.iter().all(|&(_, is_antecedent)| is_antecedent) {
            // `a && b -> false` only says that the two never meet.
            let conditions = parts.iter().flat_map(|&(part, _)| operands(spec, part, false));
            parts = conditions.map(|(part, _)| (part, false)).collect();
        }
        let is_future = |part: Goal| spec.terms.facts(part.term).future;
        let is_equality = |part: Goal| {
            let facts = spec.terms.facts(part.term);
            part.negated && spec.terms[part.term].op == Op::Equal && facts.variables.is_empty()
        };
        let is_strobe = |part: Goal| part.negated && !matches!(spec.terms[part.term].op, Op::Equal | Op::Less);
        let any = |test: &dyn Fn(Goal) -> bool| parts.iter().any(|&(part, _)| test(part));
        let is_spelled = parts.iter().any(|&(_, is_antecedent)| is_antecedent);
        let is_guard = |&&(part, is_antecedent): &&(Goal, bool)| match () {
            _ if is_spelled => is_antecedent,
            _ if any(&is_future) => !is_future(part),
            _ if !may_infer || parts.len() == 1 => false,
            _ if any(&is_strobe) => is_strobe(part),
            _ => is_equality(part),
        };
        let (guards, demands): (Vec<_>, Vec<_>) = parts.iter().partition(is_guard);
        let demands: Vec<Goal> = demands.into_iter().map(|&(part, _)| part).collect();
        let mut guards: Vec<Goal> = guards.into_iter().map(|&(part, _)| part).collect();
        if !demands.is_empty() && guards.len() > 1 {
            let signals =
                spec.terms.under(goal.term).into_iter().filter(|&it| matches!(spec.terms[it].op, Op::Signal(_)));
            signals.for_each(|signal| close(spec, Goal::of(signal).opposite(), &mut guards));
        }
        let mut guards: Vec<TermId> = guards.into_iter().map(|part| part.opposite().as_term(&mut spec.terms)).collect();
        if demands.is_empty() && !guards.is_empty() {
            // Signals that must never meet guard each other, so any one of them will do.
            guards = vec![spec.terms.any(guards)];
        }
        Guarded { guards, demands }
    }
}
