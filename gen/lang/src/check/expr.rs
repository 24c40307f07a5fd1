//! The walk over an expression. It binds names and checks operands, and leaves each operator's rules to its own file.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::call::{self, Call};
use super::context::{Checked, Context, Local, Place, bits_for};
use super::value::{DeclaredType, Kind, LaneSignals, Operand, Subject, Value};
use super::{compare, expect, matching, operator, path, temporal};
use crate::ast::{
    Argument, Arm, Binary, Domain, Expr, ExprKind, Interval, Name, Prefix, Quantity, TypeExpr, TypeKind, TypedName,
    Unary, all_different,
};
use crate::diagnostic::Diagnostic;
use crate::limits::{MAX_BOUND, MAX_PREV, MAX_WIDTH};
use crate::op::{Bound, Fixpoint, Op, Quantifier};
use crate::range::{Range, Type};
use crate::span::Span;
use crate::term::TermId;

/// An expression of the present or the past.
pub fn value(cx: &mut Context, expr: &Expr) -> Checked<Value> {
    let value = any_value(cx, expr)?;
    expect::present(cx, value)
}

fn any_value(cx: &mut Context, expr: &Expr) -> Checked<Value> {
    let operand = operand(cx, expr)?;
    expect::any_value(cx, &operand)
}

/// A truth value, perhaps of the future.
pub fn formula(cx: &mut Context, expr: &Expr) -> Checked<TermId> {
    let value = any_value(cx, expr)?;
    expect::formula(cx, value)
}

/// A truth value of the present or the past.
pub fn condition(cx: &mut Context, expr: &Expr) -> Checked<TermId> {
    let value = any_value(cx, expr)?;
    expect::condition(cx, value)
}

pub fn optional_condition(cx: &mut Context, expr: &Option<Expr>) -> Checked<Option<TermId>> {
    expr.as_ref().map(|expr| condition(cx, expr)).transpose()
}

pub fn constant_in(cx: &mut Context, expr: &Expr, what: &str, allowed: RangeInclusive<u64>) -> Checked<u64> {
    let value = value(cx, expr)?;
    expect::constant_in(cx, value, what, allowed)
}

/// An expression that must fit `ty`, the type of `holder`.
pub fn fitting(cx: &mut Context, expr: &Expr, ty: &DeclaredType, holder: &str) -> Checked<Value> {
    let value = value(cx, expr)?;
    expect::fitting(cx, value, ty, holder)
}

pub fn declared_type(cx: &mut Context, ty: &TypeExpr) -> Checked<DeclaredType> {
    match &*ty.kind {
        TypeKind::Named(name) => path::named_type(cx, name).unwrap_or_else(|| {
            let error = Diagnostic::error(name.span, format!("unknown type `{}`", name.text));
            Err(error
                .help("types are `bool`, `uN` and `iN`, such as `u8` or `i12`, `text`, and those of `enum`s")
                .into())
        }),
        &TypeKind::Sized { signed, ref width } => {
            let width = constant_in(cx, width, "the number of bits", 1..=MAX_WIDTH.into())? as u32;
            Ok(DeclaredType::of_bits(Type { signed, width }))
        }
        TypeKind::Range(Interval { low, high }) => {
            let ends = [value(cx, low)?, value(cx, high)?];
            let [low, high] = ends.map(|end| expect::constant(cx, expect::numeric(cx, end)?, "the end of a range"));
            let range = Range::new(low?, high?);
            if range.low > range.high {
                return Err(Diagnostic::error(ty.span, "this range is empty").into());
            }
            Ok(DeclaredType { bits: bits_for(&range, ty.span)?, range, kind: Kind::Number })
        }
    }
}

fn operand(cx: &mut Context, expr: &Expr) -> Checked<Operand> {
    cx.spend(1, expr.span)?;
    cx.allow_locals(expr.span)?;
    let operand = cx.scoped(|cx| operand_by_kind(cx, expr))?;
    if let Subject::Value(value) = operand.subject {
        cx.spec.terms.note_use(value.term, expr.span);
    }
    Ok(Operand { span: expr.span, ..operand })
}

fn operands<'e>(cx: &mut Context, exprs: impl IntoIterator<Item = &'e Expr>) -> Checked<Vec<Operand>> {
    exprs.into_iter().map(|expr| operand(cx, expr)).collect()
}

fn operand_by_kind(cx: &mut Context, expr: &Expr) -> Checked<Operand> {
    let span = expr.span;
    let truth = |term: TermId| Value::truth(term, span);
    Ok(Operand::from(match &*expr.kind {
        ExprKind::Name(name) => match cx.here.local(&name.text) {
            Some(Local::Operand(operand)) => return Ok(operand.clone()),
            Some(Local::Fixpoint { .. }) => call(cx, None, name, &[], span)?,
            None => return path::declared(cx, name, None, span),
        },
        ExprKind::Field(owner, name) => {
            return operand(cx, owner).and_then(|owner| path::member(cx, &owner, name, span));
        }
        ExprKind::Index(owner, high, low) => return index(cx, owner, high, low.as_ref(), span),
        ExprKind::Group(members) if members.len() == 1 => return operand(cx, &members[0]),
        ExprKind::Group(members) => {
            return Ok(Operand { subject: Subject::Tuple(operands(cx, members)?), run: None, span });
        }
        ExprKind::Int(number) => {
            let literal = cx.literal(number.clone(), span);
            cx.within_limits(literal.term, span).map(|_| literal)?
        }
        ExprKind::Bool(holds) => truth(cx.spec.terms.int(*holds)),
        ExprKind::Text(text) => {
            let (number, _) = cx.texts.insert_full(text.clone());
            Value { term: cx.spec.terms.int(number), ty: Some(Type::TEXT), kind: Kind::Text, span }
        }
        ExprKind::Call { owner, name, arguments } => call(cx, owner.as_ref(), name, arguments, span)?,
        ExprKind::Prev { count, value, when } => prev(cx, count.as_ref(), value, when, span)?,
        ExprKind::Unary(operator, operand) => unary(cx, *operator, operand, span)?,
        ExprKind::Cast(operand, ty) => {
            let operand = value(cx, operand)?;
            let ty = declared_type(cx, ty)?;
            operator::cast(cx, operand, &ty, span)?
        }
        ExprKind::Binary(operator, left, right) => binary(cx, *operator, left, right, span)?,
        ExprKind::InRange(inner, Interval { low, high }) => {
            let parts = operands(cx, [inner, low, high])?;
            truth(compare::within(cx, &parts[0], &parts[1], &parts[2], span)?)
        }
        ExprKind::If(test, then, otherwise) => {
            let test = condition(cx, test)?;
            let branches = [any_value(cx, then)?, any_value(cx, otherwise)?];
            operator::choice(cx, test, branches[0], branches[1], span)?
        }
        ExprKind::Match(subject, arms) => {
            let subject = value(cx, subject)?;
            let arms = arms.iter().map(|own| arm(cx, subject, own)).collect::<Checked<Vec<_>>>()?;
            matching::choose(cx, subject, &arms, span)?
        }
        ExprKind::Prefix(operator, operand) => truth(prefix(cx, operator, operand, span)?),
        ExprKind::Quantified { quantifier, names, domain, body } => {
            truth(quantified(cx, *quantifier, names, domain, body, span)?)
        }
        ExprKind::Freeze { name, value, body } => truth(freeze(cx, name, value, body, span)?),
        ExprKind::Fixpoint { greatest, name, parameters, body } => {
            truth(fixpoint(cx, *greatest, name, parameters, body, span)?)
        }
    }))
}

fn index(cx: &mut Context, owner: &Expr, high: &Expr, low: Option<&Expr>, span: Span) -> Checked<Operand> {
    let owner = operand(cx, owner)?;
    if let (Subject::Lanes(lanes), None) = (&owner.subject, low) {
        let number = operand(cx, high)?;
        return Ok(Operand { subject: path::lane(cx, lanes, &number)?, run: owner.run, span });
    }
    let whole = expect::any_value(cx, &owner)?;
    let high = value(cx, high)?;
    let low = low.map(|low| value(cx, low)).transpose()?;
    operator::slice(cx, whole, high, low, span).map(Operand::from)
}

fn call(cx: &mut Context, owner: Option<&Expr>, name: &Name, arguments: &[Argument], span: Span) -> Checked<Value> {
    let owner = owner.map(|owner| operand(cx, owner)).transpose()?;
    let callee = call::callee(cx, owner.as_ref(), name)?;
    if matches!(callee, call::Callee::BuiltIn) && name.text == "width" {
        // It reads no value, so it can name any signal anywhere.
        cx.here.place = Place::Stream;
    }
    let operands = operands(cx, arguments.iter().map(|argument| &argument.value))?;
    call::call(cx, callee, &Call { name, arguments, operands: &operands, span })
}

fn arm(cx: &mut Context, subject: Value, arm: &Arm) -> Checked<matching::Arm> {
    let mut end = |expr: &Expr| matching::own_variant(cx, subject, expr).map_or_else(|| value(cx, expr), Ok);
    let patterns =
        arm.patterns.iter().map(|pattern| Ok((end(&pattern.low)?, pattern.high.as_ref().map(&mut end).transpose()?)));
    let patterns = patterns.collect::<Checked<_>>()?;
    Ok(matching::Arm { patterns, guard: optional_condition(cx, &arm.guard)?, value: any_value(cx, &arm.value)? })
}

fn negated(cx: &mut Context, operand: &Expr) -> Checked<TermId> {
    cx.scoped(|cx| {
        cx.here.position.negations += 1;
        formula(cx, operand)
    })
}

fn unary(cx: &mut Context, operator: Unary, operand: &Expr, span: Span) -> Checked<Value> {
    match operator {
        Unary::Not => negated(cx, operand).and_then(|operand| Ok(Value::truth(cx.not(operand, span)?, span))),
        Unary::Flip => value(cx, operand).and_then(|operand| operator::flip(cx, operand, span)),
        Unary::Negate => {
            let operands = [cx.literal(0, span), value(cx, operand)?];
            operator::compute(cx, Op::Sub, &operands, span)
        }
    }
}

fn binary(cx: &mut Context, operator: Binary, left: &Expr, right: &Expr, span: Span) -> Checked<Value> {
    cx.here.position.equivalences += u32::from(operator == Binary::Iff);
    let (op, sides) = match operator {
        Binary::Arithmetic(operator) => {
            let sides = [value(cx, left)?, value(cx, right)?];
            return operator::arithmetic(cx, operator, sides[0], sides[1], span);
        }
        Binary::Compare(comparison) => {
            let sides = operands(cx, [left.bare(), right.bare()])?;
            return Ok(Value::truth(compare::compare(cx, comparison, &sides[0], &sides[1], span)?, span));
        }
        Binary::Since => {
            temporal::allow_past(cx, span)?;
            (Op::Since, [condition(cx, left)?, condition(cx, right)?])
        }
        Binary::Implies => (Op::Implies, [negated(cx, left)?, formula(cx, right)?]),
        Binary::And => (Op::And, [formula(cx, left)?, formula(cx, right)?]),
        Binary::Or => (Op::Or, [formula(cx, left)?, formula(cx, right)?]),
        Binary::Iff => (Op::Iff, [formula(cx, left)?, formula(cx, right)?]),
        Binary::Until => (Op::Until, [formula(cx, left)?, formula(cx, right)?]),
        Binary::WeakUntil => (Op::WeakUntil, [formula(cx, left)?, formula(cx, right)?]),
    };
    Ok(Value::truth(cx.apply(op, &sides, span)?, span))
}

fn prev(cx: &mut Context, count: Option<&Expr>, earlier: &Expr, when: &Option<Expr>, span: Span) -> Checked<Value> {
    temporal::allow_past(cx, span)?;
    let count = count.map_or(Ok(1), |count| constant_in(cx, count, "the count of `prev`", 0..=MAX_PREV))?;
    let earlier = value(cx, earlier)?;
    let when = optional_condition(cx, when)?;
    temporal::prev(cx, count, earlier, when, span)
}

fn bound(cx: &mut Context, interval: &Interval) -> Checked<Bound> {
    let low = constant_in(cx, &interval.low, "a bound", 0..=MAX_BOUND)?;
    let high = constant_in(cx, &interval.high, "the far end of this bound", low..=MAX_BOUND)?;
    cx.here.position.steps += u32::from(low > 0);
    Ok(Bound { low, high })
}

fn prefix(cx: &mut Context, operator: &Prefix, operand: &Expr, span: Span) -> Checked<TermId> {
    match operator {
        Prefix::Initially => {
            cx.here.has_initially = true;
            formula(cx, operand)
        }
        Prefix::Next(count) => {
            let count = count.as_ref().map_or(Ok(1), |count| constant_in(cx, count, "a bound", 0..=MAX_BOUND))?;
            cx.here.position.steps += u32::from(count > 0);
            let operand = formula(cx, operand)?;
            cx.apply(Op::Next(count), &[operand], span)
        }
        Prefix::Bounded(quantity, interval) => {
            if matches!(quantity, Quantity::Once | Quantity::Historically) {
                temporal::allow_past(cx, span)?;
            }
            let bound = interval.as_ref().map(|interval| bound(cx, interval)).transpose()?;
            cx.here.position.negations += u32::from(*quantity == Quantity::Never);
            let operand = any_value(cx, operand)?;
            temporal::bounded(cx, *quantity, bound, operand, span)
        }
        Prefix::Necessity(guard) | Prefix::Possibility(guard) => {
            let guard = condition(cx, guard)?;
            cx.here.position.steps += 1;
            let operand = formula(cx, operand)?;
            match operator {
                Prefix::Necessity(_) => temporal::necessity(cx, guard, operand, span),
                _ => temporal::possibility(cx, guard, operand, span),
            }
        }
    }
}

/// What a quantifier ranges over.
pub enum Over {
    Runs(usize),
    Lanes(Rc<LaneSignals>),
    Data(DeclaredType),
}

pub fn domain(cx: &mut Context, domain: &Domain) -> Checked<Over> {
    let expr = match domain {
        Domain::Type(ty) => return declared_type(cx, ty).map(Over::Data),
        Domain::Path(expr) => expr,
    };
    if let ExprKind::Name(name) = &*expr.kind
        && cx.program.value(cx.here.scope, &name.text).is_none()
        && let Some(ty) = path::named_type(cx, name)
    {
        return ty.map(Over::Data);
    }
    // No bound name can stand for a domain, so none hides one.
    let locals = std::mem::take(&mut cx.here.locals);
    let named = cx.scoped(|cx| {
        if cx.here.place == Place::Runs {
            cx.here.place = Place::Stream;
        }
        operand(cx, expr)
    });
    cx.here.locals = locals;
    match named?.subject {
        Subject::Runs(runs) => Ok(Over::Runs(runs)),
        Subject::Lanes(lanes) => Ok(Over::Lanes(lanes)),
        Subject::Enum(own) if own.ty.range.count() == own.names.variants.len().into() => Ok(Over::Data(own.ty.clone())),
        _ => {
            let error = Diagnostic::error(expr.span, format!("cannot quantify over `{}` here", cx.quote(expr.span)));
            Err(error.help("a quantifier ranges over `runs`, `lanes`, a type such as `u8` or an `enum` with no gaps, or `0..=23`").into())
        }
    }
}

fn quantified(
    cx: &mut Context,
    quantifier: Quantifier,
    names: &[Name],
    over: &Domain,
    body: &Expr,
    span: Span,
) -> Checked<TermId> {
    all_different(names)?;
    match domain(cx, over)? {
        Over::Runs(_) => {
            let error = Diagnostic::error(span, "a quantifier over runs must stand first in its property");
            Err(error
                .help("move it to the front (`!exists` becomes `forall ...: !(...)`), or give it a property of its own")
                .into())
        }
        Over::Lanes(lanes) => over_lanes(cx, quantifier, names, &lanes, body, span),
        Over::Data(ty) => {
            let variables: Vec<_> = names.iter().map(|name| cx.bind(name, &ty)).collect();
            let body = formula(cx, body)?;
            if cx.here.place == Place::Runs && cx.spec.terms.facts(body).future {
                let error =
                    Diagnostic::error(span, "under a run quantifier, a quantifier over data cannot span events");
                return Err(error.help("move it inside the temporal operators, or use `freeze`").into());
            }
            variables
                .iter()
                .rev()
                .try_fold(body, |body, &bound| cx.apply(Op::Quantified(quantifier, bound), &[body], span))
        }
    }
}

fn over_lanes(
    cx: &mut Context,
    quantifier: Quantifier,
    names: &[Name],
    lanes: &Rc<LaneSignals>,
    body: &Expr,
    span: Span,
) -> Checked<TermId> {
    let Some((name, inner)) = names.split_first() else { return formula(cx, body) };
    cx.allow_locals(name.span)?;
    let mut instances = Vec::new();
    for lane in 0..lanes.signals.len() {
        instances.push(cx.scoped(|cx| {
            let subject = Subject::Lane(lanes.clone(), cx.literal(lane, name.span));
            cx.here.locals.push((name.text.clone(), Local::Operand(Operand { subject, run: None, span: name.span })));
            over_lanes(cx, quantifier, inner, lanes, body, span)
        })?);
    }
    cx.joined(if quantifier == Quantifier::Forall { &Op::And } else { &Op::Or }, &instances, span)
}

fn freeze(cx: &mut Context, name: &Name, frozen: &Expr, body: &Expr, span: Span) -> Checked<TermId> {
    let frozen = value(cx, frozen)?;
    let variable = cx.bind_with_width(name, &cx.type_of(frozen), frozen.ty);
    let body = formula(cx, body)?;
    cx.apply(Op::Freeze(variable), &[frozen.term, body], span)
}

fn fixpoint(
    cx: &mut Context,
    greatest: bool,
    name: &Name,
    parameters: &[(TypedName, Expr)],
    body: &Expr,
    span: Span,
) -> Checked<TermId> {
    all_different(parameters.iter().map(|(parameter, _)| &parameter.name))?;
    let mut types = Vec::new();
    let mut operands = Vec::new();
    for (parameter, argument) in parameters {
        let ty = declared_type(cx, &parameter.ty)?;
        operands.push(fitting(cx, argument, &ty, &format!("`{}`", parameter.name.text))?.term);
        types.push(ty);
    }
    let bound: Vec<_> = parameters.iter().zip(types).map(|((own, _), ty)| (cx.bind(&own.name, &ty), ty)).collect();
    let number = cx.spec.fixpoints.len();
    let head = Fixpoint { number, greatest, parameters: bound.iter().map(|&(variable, _)| variable).collect() };
    cx.spec.fixpoints.push(name.text.clone());
    cx.here.locals.push((name.text.clone(), Local::Fixpoint { number, parameters: bound, bound_at: cx.here.position }));
    operands.push(formula(cx, body)?);
    cx.apply(Op::Fixpoint(head), &operands, span)
}
