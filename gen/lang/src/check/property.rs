//! Properties: their clauses, the run quantifiers that stand first, and the assumptions that bind them.

use indexmap::IndexMap;

use super::context::{Checked, Context, Local, Place};
use super::expr::{self, Over};
use super::restriction::Restricted;
use super::value::{Operand, Subject};
use super::{automaton, expect, path, state};
use crate::ast::{self, Expr, ExprKind, Item, Name, PropertyBody, all_different};
use crate::diagnostic::Diagnostic;
use crate::lex;
use crate::limits::{MAX_PROPERTIES, MAX_RUN_VARIABLES};
use crate::op::{Op, Quantifier, SignalId};
use crate::program::{DeclarationId, Program};
use crate::property::{Body, OverRuns, Property};
use crate::span::Span;
use crate::spec::Cut;
use crate::term::TermId;

/// `assume condition for signals;`
pub struct Proviso {
    condition: TermId,
    signals: Vec<SignalId>,
}

/// Adds an assumption to the spec, or returns it if it binds only some properties.
pub fn assumption(cx: &mut Context, condition: &Expr, signals: &[Expr]) -> Checked<Option<Proviso>> {
    let term = expr::condition(cx, condition)?;
    Restricted::new(&cx.spec, [term], condition.span).check(None)?;
    if signals.is_empty() {
        cx.spec.assumptions.push(term);
        return Ok(None);
    }
    let mut proviso = Proviso { condition: term, signals: Vec::new() };
    for signal in signals {
        let value = match &*signal.kind {
            // It is a module's members that others read, so here one of them hides a parameter of its name.
            ExprKind::Name(name) if cx.program.member(cx.here.scope, &name.text).is_some() => {
                let own = Operand { subject: Subject::Instance(cx.here.scope), run: None, span: name.span };
                path::member(cx, &own, name, name.span).and_then(|member| expect::any_value(cx, &member))?
            }
            _ => expr::value(cx, signal)?,
        };
        match cx.spec.terms[value.term].op {
            Op::Signal(signal) => proviso.signals.push(signal),
            Op::Int(_) => {}
            _ => {
                return Err(Diagnostic::error(signal.span, "an assumption is made `for` signals")
                    .help("name this with `let`")
                    .into());
            }
        }
    }
    Ok(Some(proviso))
}

/// Refuses more properties than the flags have bits, and says where they come from.
pub fn refuse_too_many(program: &Program, properties: &[DeclarationId]) -> Result<(), Diagnostic> {
    let Some(&extra) = properties.get(MAX_PROPERTIES) else { return Ok(()) };
    let mut in_instances: IndexMap<&str, usize> = IndexMap::new();
    for (instance, _) in properties.iter().filter_map(|&id| program[program[id].scope].path.split_once('.')) {
        *in_instances.entry(instance).or_default() += 1;
    }
    let item = &program[extra].item;
    let message = format!("the spec has {} properties, and the limit is {MAX_PROPERTIES}", properties.len());
    let error = Diagnostic::error(item.kind.name().map_or(item.span, |name| name.span), message);
    let shares: Vec<String> =
        in_instances.iter().take(8).map(|(name, count)| format!("`{name}` has {count}")).collect();
    Err(match shares.is_empty() {
        true => error.help("split it into several specs"),
        false => error.help(format!("{}; give some of the instances a spec of their own", shares.join(", "))),
    })
}

pub fn property(cx: &mut Context, item: &Item, declared: &ast::Property, provisos: &[Proviso]) -> Checked<()> {
    let ast::Property { name, clauses, body } = declared;
    let mut property = Property {
        capacity: state::size(cx, &clauses.capacity, "capacity", 1)?,
        length: state::size(cx, &clauses.length, "length", 1)?,
        window: state::size(cx, &clauses.window, "window", 0)?,
        name: cx.qualified(name),
        documentation: item.documentation.to_string(),
        span: item.span,
        text: lex::without_comments(cx.spec.sources.text(item.span)),
        when: expr::optional_condition(cx, &clauses.when)?,
        reset: expr::optional_condition(cx, &clauses.reset)?,
        assuming: expr::optional_condition(cx, &clauses.assuming)?,
        assumes: clauses.assuming.is_some(),
        body: {
            cx.here.has_own_past = clauses.when.is_some() || clauses.reset.is_some();
            match body {
                PropertyBody::Formula(formula) => quantified_formula(cx, formula)?,
                PropertyBody::Automaton { registers, states } => {
                    Body::Automaton(automaton::automaton(cx, name, registers, states)?)
                }
            }
        },
    };
    let automaton = if let Body::Automaton(automaton) = &property.body { Some(automaton) } else { None };
    Restricted::new(&cx.spec, property.terms(), item.span).check(automaton)?;
    refuse_misplaced_clause(cx, &property.body, clauses)?;
    if let Some(other) = cx.spec.properties.iter().find(|other| other.identifier() == property.identifier()) {
        let message = format!("in generated code, two properties would both be called `{}`", property.identifier());
        return Err(Diagnostic::error(name.span, message)
            .also(other.span, "first here")
            .help("rename one of them")
            .into());
    }
    if !provisos.is_empty() {
        let read = cx.spec.signals_read(&property);
        let binding = provisos.iter().filter(|proviso| proviso.signals.iter().any(|signal| read.contains(signal)));
        let assumed: Vec<TermId> =
            property.assuming.into_iter().chain(binding.map(|proviso| proviso.condition)).collect();
        if !assumed.is_empty() {
            property.assuming = Some(cx.joined(&Op::And, &assumed, item.span)?);
        }
    }
    cx.spec.properties.push(property);
    Ok(())
}

fn refuse_misplaced_clause(cx: &Context, body: &Body, clauses: &ast::Clauses) -> Result<(), Diagnostic> {
    match (body, &clauses.when, &clauses.window) {
        (Body::Runs(over), Some(when), _) => {
            let help = format!(
                "put it on the runs: `runs {} = ... when {};`",
                cx.spec.runs[over.runs].name,
                cx.quote(when.span)
            );
            Err(Diagnostic::error(when.span, "`when` is only for formulas with no run quantifier").help(help))
        }
        (Body::Runs(over), _, Some(window)) if cx.spec.terms.facts(over.formula).duration => {
            let error = Diagnostic::error(window.span, "a formula with a duration cannot have a `window`");
            Err(error.help("let it forget with `reset` instead"))
        }
        (Body::Stream(_) | Body::Automaton(_), _, Some(window)) => {
            let error = Diagnostic::error(window.span, "`window` counts runs, and this property quantifies over none");
            Err(error.help("bound a temporal operator instead, as in `always[0..=8]`"))
        }
        _ => Ok(()),
    }
}

/// The first quantifier over runs, which all others must agree with.
#[derive(Clone, Copy)]
struct Head {
    quantifier: Quantifier,
    runs: usize,
    span: Span,
}

fn quantified_formula(cx: &mut Context, whole: &Expr) -> Checked<Body> {
    let mut head: Option<Head> = None;
    let mut names: Vec<&Name> = Vec::new();
    let mut rest = whole.bare();
    while let ExprKind::Quantified { quantifier, names: bound, domain, body } = &*rest.kind
        && let Over::Runs(runs) = expr::domain(cx, domain)?
    {
        let span = rest.span.to(bound[bound.len() - 1].span);
        let first = *head.get_or_insert(Head { quantifier: *quantifier, runs, span });
        if first.quantifier != *quantifier {
            return Err(alternation(span, first.span).into());
        }
        if first.runs != runs {
            let error = Diagnostic::error(span, "the run quantifiers of a property range over one `runs`")
                .also(first.span, format!("this ranges over `{}`", cx.spec.runs[first.runs].name));
            return Err(error.help("declare runs of both kinds as one, and tell them apart in the formula").into());
        }
        names.extend(bound);
        rest = body.bare();
    }
    let Some(Head { quantifier, runs, .. }) = head else { return lasting_formula(cx, whole, false).map(Body::Stream) };
    all_different(names.iter().copied())?;
    if let Some(extra) = names.get(MAX_RUN_VARIABLES) {
        return Err(Diagnostic::error(
            extra.span,
            format!("a property compares at most {MAX_RUN_VARIABLES} runs at once"),
        )
        .into());
    }
    cx.here.place = Place::Runs;
    for (run, name) in names.iter().enumerate() {
        let operand = Operand { subject: Subject::Run(run), run: None, span: name.span };
        cx.here.locals.push((name.text.clone(), Local::Operand(operand)));
    }
    let formula = lasting_formula(cx, rest, cx.spec.runs[runs].cut == Cut::Every(1))?;
    let variables = names.iter().map(|name| name.text.clone()).collect();
    Ok(Body::Runs(OverRuns { quantifier, runs, variables, formula }))
}

/// A formula that looks past its first event, unless there is only one or it says that it does not.
fn lasting_formula(cx: &mut Context, written: &Expr, has_one_event: bool) -> Checked<TermId> {
    let formula = expr::formula(cx, written)?;
    let facts = cx.spec.terms.facts(formula);
    if matches!(cx.spec.terms[formula].op, Op::Min | Op::Max | Op::Mul | Op::Add | Op::Sub | Op::Abs) && facts.duration
    {
        return Err(Diagnostic::error(written.span, "a duration must be compared with something").into());
    }
    if has_one_event || cx.here.has_initially || facts.future || facts.duration {
        return Ok(formula);
    }
    let text = cx.quote(written.span);
    let error = Diagnostic::error(written.span, "this would check the first event alone").label("no future operator");
    Err(error
        .help(format!("write `always ({text})` to check every event, or `initially ({text})` if the first is meant"))
        .into())
}

fn alternation(inner: Span, outer: Span) -> Diagnostic {
    Diagnostic::error(inner, "no finite observation can decide `forall` and `exists` alternating over runs")
        .label("a run that settles this may always be still to come")
        .also(outer, "")
        .help("if the number of traces is fixed, declare them as `lanes`, where quantifiers may alternate")
        .help("with a model of the system as a `fn`, quantify over data instead: `exists x in u8: ...`")
}
