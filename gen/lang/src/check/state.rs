//! Registers and queues. Each is checked in two steps: what its reads need, and later what changes it, which may read it.

use rustc_hash::FxHashSet;

use super::context::{Checked, Context};
use super::restriction::Restricted;
use super::value::{KeyedType, Meaning, QueueType};
use super::{declaration, expect, expr, temporal};
use crate::ast::{self, Expr, all_different};
use crate::diagnostic::Diagnostic;
use crate::lex;
use crate::limits::{MAX_QUEUES, MAX_SIZE};
use crate::op::{Op, SignalId};
use crate::span::Span;
use crate::spec::{Definition, Spec};
use crate::store::{KeyedRegister, Queue, QueueField, QueueKeys, QueueRead};
use crate::term::{Term, TermId};

const DEFAULT_CAPACITY: u64 = 256;
const DEFAULT_DEPTH: u64 = 256;
const DEFAULT_DEPTH_FOR_A_KEY: u64 = 4;
const DEFAULT_LENGTH: u64 = 4095;

pub fn size(cx: &mut Context, size: &Option<Expr>, word: &str, least: u64) -> Checked<Option<u64>> {
    size.as_ref().map(|size| expr::constant_in(cx, size, &format!("`{word}`"), least..=MAX_SIZE)).transpose()
}

fn capacity_without_key(capacity: &Expr, help: &str) -> Diagnostic {
    Diagnostic::error(capacity.span, "`capacity` counts keys, and there is no `by`").help(help)
}

pub fn register(cx: &mut Context, declared: &ast::Reg, span: Span) -> Checked<Meaning> {
    let name = cx.qualified(&declared.register.name);
    let ty = expr::declared_type(cx, &declared.register.ty)?;
    let start = declaration::start_value(cx, &declared.register, &ty)?;
    let next = cx.spec.terms.int(start.clone());
    let Some(key) = &declared.key else {
        if let Some(capacity) = &declared.capacity {
            return Err(capacity_without_key(capacity, "remove it, or add `by KEY`").into());
        }
        let id = SignalId(cx.spec.signals.len());
        let value =
            cx.signal(name, &ty, Definition::Reg { start, next, settles: None }, 0, declared.register.name.span);
        return Ok(Meaning::Register(id, value, ty));
    };
    if let Some(settles) = &declared.settles {
        let error = Diagnostic::error(settles.span, "a register with a key cannot settle");
        return Err(error.help("an event sets only the value of its own key").into());
    }
    let key = expr::value(cx, key)?;
    let capacity = size(cx, &declared.capacity, "capacity", 1)?.unwrap_or(DEFAULT_CAPACITY);
    let text = lex::without_comments(cx.spec.sources.text(span));
    let index = cx.spec.keyed_registers.len();
    cx.spec.keyed_registers.push(KeyedRegister {
        name,
        span,
        text,
        ty: ty.bits,
        start,
        key: key.term,
        when: None,
        next,
        capacity,
    });
    Ok(Meaning::Keyed(KeyedType { index, ty, key }.into()))
}

pub fn complete_register(cx: &mut Context, declared: &ast::Reg, meaning: &Meaning, span: Span) -> Checked<()> {
    let holder = format!("`{}`", declared.register.name.text);
    let when = expr::optional_condition(cx, &declared.when)?;
    match meaning {
        Meaning::Register(id, held, ty) => {
            let mut value = expr::fitting(cx, &declared.next, ty, &holder)?.term;
            if let Some(when) = when {
                let when = temporal::powered_up(cx, when, span)?;
                value = cx.apply(Op::If, &[when, value, held.term], span)?;
            }
            let settling = expr::optional_condition(cx, &declared.settles)?;
            if let Definition::Reg { next, settles, .. } = &mut cx.spec.signals[id.0].definition {
                *next = value;
                *settles = settling;
            }
            Ok(Restricted::new(&cx.spec, settling.into_iter().chain([value]), span).check(None)?)
        }
        Meaning::Keyed(keyed) => {
            let next = expr::fitting(cx, &declared.next, &keyed.ty, &holder)?.term;
            let register = &mut cx.spec.keyed_registers[keyed.index];
            register.when = when;
            register.next = next;
            Ok(Restricted::new(&cx.spec, cx.spec.keyed_registers[keyed.index].terms(), span).check(None)?)
        }
        _ => unreachable!("a `reg` means a register"),
    }
}

pub fn queue(cx: &mut Context, declared: &ast::Queue, span: Span) -> Checked<Meaning> {
    if cx.spec.queues.len() == MAX_QUEUES {
        cx.exhaust();
        return Err(
            Diagnostic::error(declared.name.span, format!("the spec passes the limit of {MAX_QUEUES} queues")).into()
        );
    }
    let reset = expr::optional_condition(cx, &declared.reset)?;
    let push = expr::condition(cx, &declared.push.when)?;
    let keys = queue_keys(cx, declared)?;
    all_different(declared.fields.iter().map(|(name, _)| name))?;
    let values = declared.fields.iter().map(|(_, value)| expr::value(cx, value)).collect::<Checked<Vec<_>>>()?;
    let fields = declared.fields.iter().zip(&values);
    let fields = fields.map(|((name, _), &value)| QueueField {
        name: name.text.clone(),
        ty: cx.type_of(value).bits,
        value: value.term,
    });
    let default_depth = if keys.is_some() { DEFAULT_DEPTH_FOR_A_KEY } else { DEFAULT_DEPTH };
    let queue = Queue {
        name: cx.qualified(&declared.name),
        span,
        text: lex::without_comments(cx.spec.sources.text(span)),
        fields: fields.collect(),
        reset,
        push,
        pop: cx.spec.terms.int(false),
        keys,
        depth: size(cx, &declared.depth, "depth", 1)?.unwrap_or(default_depth),
        capacity: size(cx, &declared.capacity, "capacity", 1)?.unwrap_or(DEFAULT_CAPACITY),
        length: size(cx, &declared.length, "length", 1)?.unwrap_or(DEFAULT_LENGTH),
    };
    let depth = cx.depth_through_signals(&queue.terms().collect::<Vec<_>>(), span)?;
    cx.spec.queues.push(queue);
    Ok(Meaning::Queue(QueueType { index: cx.spec.queues.len() - 1, fields: values, depth }.into()))
}

fn queue_keys(cx: &mut Context, declared: &ast::Queue) -> Checked<Option<QueueKeys>> {
    match (&declared.push.key, &declared.pop.key, &declared.capacity) {
        (Some(push), Some(pop), _) => {
            let push = expr::value(cx, push)?;
            let pop = expr::value(cx, pop)?;
            expect::common_kind(cx, push, pop)?;
            Ok(Some(QueueKeys {
                push: push.term,
                pop: pop.term,
                ty: cx.range(push).union(cx.range(pop)).smallest_type(),
            }))
        }
        (Some(key), None, _) | (None, Some(key), _) => {
            let error = Diagnostic::error(key.span, "only one end of this queue has a key");
            Err(error.help("give `by KEY` to both the push and the pop, or to neither").into())
        }
        (None, None, Some(capacity)) => Err(capacity_without_key(capacity, "`depth` is the number of entries").into()),
        (None, None, None) => Ok(None),
    }
}

pub fn complete_queue(cx: &mut Context, declared: &ast::Queue, queue: &QueueType, span: Span) -> Checked<()> {
    cx.spec.queues[queue.index].pop = expr::condition(cx, &declared.pop.when)?;
    Ok(Restricted::new(&cx.spec, cx.spec.queues[queue.index].terms(), span).check(None)?)
}

/// Raises the `length` of a queue to the greatest age that the spec tells from the next lower one.
pub fn fit_length_to_ages(spec: &mut Spec, queue: usize) {
    let terms = &spec.terms;
    let mut from_age: FxHashSet<TermId> = FxHashSet::default();
    let mut length = spec.queues[queue].length;
    for term in terms.ids() {
        let Term { op, args } = &terms[term];
        let has_age = args.iter().any(|arg| from_age.contains(arg));
        match op {
            Op::Signal(signal) | Op::Of(_, signal) => match spec.signals[signal.0].definition {
                Definition::Queue(own, QueueRead::Reached(age)) if own == queue => length = length.max(age),
                Definition::Queue(own, QueueRead::Age) if own == queue => _ = from_age.insert(term),
                Definition::Let(value) if from_age.contains(&value) => _ = from_age.insert(term),
                _ => {}
            },
            Op::Equal | Op::Less if has_age => {
                let constants = args.iter().enumerate().filter_map(|(side, &arg)| Some((side, terms.as_int(arg)?)));
                for (side, constant) in constants {
                    let told = u32::try_from(constant + u8::from(*op == Op::Less && side == 0));
                    length = length.max(told.unwrap_or(0).into());
                }
            }
            _ if has_age => _ = from_age.insert(term),
            _ => {}
        }
    }
    spec.queues[queue].length = length;
}
