//! Names and paths: `x`, `a.x`, `cores[0].pc`, `a.bus.data`, `Phase.Idle`.

use std::rc::Rc;

use num_traits::ToPrimitive;

use super::context::{Checked, Context, Fault, Local, Place};
use super::value::{DeclaredType, EnumType, Kind, LaneSignals, Meaning, Operand, Subject, Value};
use super::{expect, operator, store};
use crate::ast::{ItemKind, Name};
use crate::diagnostic::{Diagnostic, listed};
use crate::limits::MAX_WIDTH;
use crate::op::Op;
use crate::program::{DeclarationId, Entity, RATE, ScopeId};
use crate::range::{Range, Type};
use crate::span::Span;
use crate::spec::Sampling;

/// A name that no binder of the item has bound. `run` is the run variable that stands before it.
pub fn declared(cx: &mut Context, name: &Name, run: Option<usize>, span: Span) -> Checked<Operand> {
    match (cx.program.value(cx.here.scope, &name.text), run, name.text.as_str()) {
        (Some(entity), ..) => operand(cx, entity, name, run, span),
        (None, Some(run), "duration") => {
            let term = cx.spec.terms.leaf(Op::Duration(run), Range::new(1, u32::MAX), span);
            Ok(Value::number(term, Some(Type::unsigned(32)), span).into())
        }
        (None, _, RATE) => rate(cx, None, span).map(Operand::from),
        _ => Err(unknown(cx, name)),
    }
}

fn unknown(cx: &mut Context, name: &Name) -> Fault {
    if !cx.unknown_names.insert(name.text.clone()) {
        return Fault::Inherited;
    }
    let error = Diagnostic::error(name.span, format!("unknown name `{}`", name.text)).label("not declared");
    if cx.program.callable(cx.here.scope, &name.text).is_some() {
        return error.help(format!("call it: `{}(...)`", name.text)).into();
    }
    let declared = cx.program.visible(cx.here.scope, |scope| vec![&scope.parameters, &scope.values, &scope.variants]);
    let locals = cx.here.locals.iter().map(|(text, _)| text.as_str());
    let words =
        ["true", "false", "always", "eventually", "never", "duration"].into_iter().filter(|&word| word != name.text);
    let otherwise = format!("declare it, as in `input {}: u8;`", name.text);
    error.suggest(&name.text, declared.chain(locals).chain(words), otherwise).into()
}

pub fn ambiguous(name: &Name, first: Span, second: Span) -> Fault {
    let error = Diagnostic::error(name.span, format!("`{}` is ambiguous", name.text));
    let help =
        "write a variant with its `enum`, as in `Phase.Idle`; a declaration in this file hides those of used files";
    error.also(first, "it is declared here").also(second, "and here").help(help).into()
}

fn operand(cx: &mut Context, entity: Entity, name: &Name, run: Option<usize>, span: Span) -> Checked<Operand> {
    let subject = match entity {
        Entity::Ambiguous(first, second) => return Err(ambiguous(name, first, second)),
        Entity::Instance(scope) => Subject::Instance(scope),
        Entity::Variant(id, index) => {
            let Meaning::Enum(enumeration) = cx.meaning(id)? else { return Err(Fault::Inherited) };
            Subject::Value(variant(cx, &enumeration, index, span))
        }
        Entity::Declaration(id) => {
            refuse_signal_in_function(cx, id, name)?;
            match cx.meaning(id)? {
                Meaning::Value(value) | Meaning::Register(_, value, _) => Subject::Value(in_run(cx, value, run, span)?),
                Meaning::Keyed(register) => {
                    let signal = store::keyed_signal(cx, &register, register.key, span)?;
                    Subject::Value(in_run(cx, signal, run, span)?)
                }
                Meaning::Sampling(sampling) => Subject::Value(rate(cx, Some(sampling), span)?),
                Meaning::Enum(enumeration) => Subject::Enum(enumeration),
                Meaning::Lanes(lanes) => Subject::Lanes(lanes),
                Meaning::Runs(runs) => Subject::Runs(runs),
                Meaning::Queue(queue) => Subject::Queue(queue),
                Meaning::Function(_) => unreachable!("functions have names of their own"),
            }
        }
    };
    Ok(Operand { subject, run, span })
}

pub fn refuse_signal_in_function(cx: &Context, id: DeclarationId, name: &Name) -> Checked<()> {
    let is_constant = matches!(cx.program[id].item.kind, ItemKind::Const(_) | ItemKind::Enum(_) | ItemKind::Sample(_));
    if is_constant || cx.here.place != Place::Function {
        return Ok(());
    }
    let message = format!("a `fn` sees only its parameters and constants, so it cannot read `{}`", name.text);
    Err(Diagnostic::error(name.span, message).help("pass it as a parameter").into())
}

fn rate(cx: &mut Context, sampling: Option<Sampling>, span: Span) -> Checked<Value> {
    match (cx.rate, sampling) {
        (Some(rate), _) | (None, Some(Sampling::Rate(rate))) => Ok(cx.literal(rate, span)),
        _ if !cx.unknown_names.insert(RATE.to_owned()) => Err(Fault::Inherited),
        _ => {
            let error = Diagnostic::error(span, "`RATE` is the number of events in a second, and the spec gives none");
            let verb = if sampling.is_some() { "replace `sample on change` with" } else { "add" };
            Err(error.help(format!("{verb} a rate, such as `sample 1_000_000;`")).into())
        }
    }
}

pub fn variant(cx: &mut Context, enumeration: &EnumType, index: usize, span: Span) -> Value {
    let term = cx.spec.terms.int(enumeration.names.variants[index].1.clone());
    Value { term, ty: Some(enumeration.ty.bits), kind: enumeration.ty.kind, span }
}

/// A signal in a run, or with no run at the current event. A constant stays as it is.
pub fn in_run(cx: &mut Context, value: Value, run: Option<usize>, span: Span) -> Checked<Value> {
    let Op::Signal(signal) = cx.spec.terms[value.term].op else { return Ok(Value { span, ..value }) };
    if let Some(run) = run {
        let range = cx.range(value).clone();
        return Ok(Value { term: cx.spec.terms.leaf(Op::Of(run, signal), range, span), span, ..value });
    }
    if cx.here.place != Place::Runs {
        return Ok(Value { span, ..value });
    }
    let text = cx.quote(span);
    let is_run = |local: &Local| matches!(local, Local::Operand(Operand { subject: Subject::Run(_), .. }));
    let runs = cx.here.locals.iter().filter(|(_, local)| is_run(local));
    let choices: Vec<String> = runs.map(|(run, _)| format!("`{run}.{text}`")).collect();
    let error = Diagnostic::error(span, format!("`{text}` needs a run")).label("in which run?");
    Err(error.help(format!("write {}", choices.join(" or "))).into())
}

/// `owner.name`.
pub fn member(cx: &mut Context, owner: &Operand, name: &Name, span: Span) -> Checked<Operand> {
    let run = owner.run;
    let subject = match &owner.subject {
        Subject::Run(run) => return declared(cx, name, Some(*run), span),
        Subject::Instance(instance) => {
            let entity = cx.program.member(*instance, &name.text).ok_or_else(|| no_member(cx, *instance, name))?;
            return operand(cx, entity, name, run, span);
        }
        Subject::Lane(lanes, number) => Subject::Value(lane_field(cx, lanes, *number, name, run, span)?),
        Subject::Queue(queue) => match store::queue_member(cx, queue, name)? {
            Subject::Value(signal) => Subject::Value(in_run(cx, signal, run, span)?),
            oldest => oldest,
        },
        Subject::Enum(enumeration) => {
            let names = enumeration.names.variants.iter().map(|(name, _)| name.as_str());
            let index = names.clone().position(|own| own == name.text).ok_or_else(|| {
                let error = Diagnostic::error(
                    name.span,
                    format!("`{}` has no variant `{}`", enumeration.names.name, name.text),
                );
                error.suggest(&name.text, names.clone(), format!("it has {}", listed(names)))
            })?;
            Subject::Value(variant(cx, enumeration, index, span))
        }
        Subject::Lanes(_) => {
            let help = format!("pick one, as in `{}[0].{}`, or quantify over them", cx.quote(owner.span), name.text);
            return Err(Diagnostic::error(owner.span, "these are several lanes").help(help).into());
        }
        Subject::Value(_) | Subject::Tuple(_) | Subject::Runs(_) | Subject::Oldest(_) => {
            let text = cx.quote(owner.span);
            let message =
                format!("`{text}` is not a run, a lane, a queue or an instance, so it has no `.{}`", name.text);
            return Err(Diagnostic::error(span, message).into());
        }
    };
    Ok(Operand { subject, run, span })
}

pub fn no_member(cx: &Context, instance: ScopeId, name: &Name) -> Diagnostic {
    let scope = &cx.program[instance];
    let mut members: Vec<_> = scope.values.iter().collect();
    members.sort_by_key(|(_, binding)| binding.declared_at);
    let names = members.iter().map(|(name, _)| name.as_str());
    let error =
        Diagnostic::error(name.span, format!("`{}` has no member `{}`", scope.path.trim_end_matches('.'), name.text));
    error.suggest(&name.text, names.clone(), format!("it has {}", listed(names)))
}

/// `lanes[number]`.
pub fn lane(cx: &Context, lanes: &Rc<LaneSignals>, number: &Operand) -> Checked<Subject> {
    const WHAT: &str = "the number of a lane";
    if let Subject::Lane(own, number) = &number.subject
        && Rc::ptr_eq(own, lanes)
    {
        return Ok(Subject::Lane(lanes.clone(), *number));
    }
    let number = expect::numeric(cx, expect::present(cx, expect::any_value(cx, number)?)?)?;
    let last = lanes.signals.len() as u64 - 1;
    if cx.spec.terms.as_int(number.term).is_some() {
        expect::constant_in(cx, number, WHAT, 0..=last)?;
    } else if !Range::new(0, last).contains(cx.range(number)) {
        let error = Diagnostic::error(number.span, format!("{WHAT} must be from 0 to {last}"));
        let help = format!("bound it, as in `min({}, {last})`", cx.quote(number.span));
        return Err(error.label(format!("this ranges over {}", cx.range(number))).help(help).into());
    }
    Ok(Subject::Lane(lanes.clone(), number))
}

fn lane_field(
    cx: &mut Context,
    lanes: &LaneSignals,
    number: Value,
    name: &Name,
    run: Option<usize>,
    span: Span,
) -> Checked<Value> {
    let Some(field) = lanes.fields.iter().position(|own| *own == name.text) else {
        let error = Diagnostic::error(name.span, format!("these lanes have no `{}`", name.text));
        let otherwise = format!("each has: {}", lanes.fields.join(", "));
        return Err(error.suggest(&name.text, lanes.fields.iter().map(String::as_str), otherwise).into());
    };
    let Range { low, high } = cx.range(number).clone();
    let [first, last] = [&low, &high].map(|end| end.to_usize().expect("the number of a lane has been checked"));
    let choices = lanes.signals[first..=last].iter().map(|signals| in_run(cx, signals[field], run, span));
    let choices = choices.collect::<Checked<Vec<Value>>>()?;
    operator::select(cx, number, &low, &choices, span)
}

/// `bool`, `u8`, `text` or an `enum`, if the name is one of these.
pub fn named_type(cx: &Context, name: &Name) -> Option<Checked<DeclaredType>> {
    Some(match (cx.program.enumeration(cx.here.scope, &name.text), name.text.as_str()) {
        (Some(Entity::Ambiguous(first, second)), _) => Err(ambiguous(name, first, second)),
        (Some(Entity::Declaration(id)), _) => match cx.meaning(id) {
            Ok(Meaning::Enum(enumeration)) => Ok(enumeration.ty.clone()),
            _ => Err(Fault::Inherited),
        },
        (_, "bool") => Ok(DeclaredType::of_bits(Type::BOOL)),
        (_, "text") => Ok(DeclaredType { kind: Kind::Text, ..DeclaredType::of_bits(Type::TEXT) }),
        (_, text) => {
            let width =
                text.strip_prefix(['u', 'i']).filter(|width| width.starts_with(|c: char| c.is_ascii_digit()))?;
            match width.parse() {
                Ok(width @ 1..=MAX_WIDTH) => Ok(DeclaredType::of_bits(Type { signed: text.starts_with('i'), width })),
                _ => Err(Diagnostic::error(name.span, format!("a type has from 1 to {MAX_WIDTH} bits")).into()),
            }
        }
    })
}
