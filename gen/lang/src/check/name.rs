//! Names and paths: `x`, `a.x`, `cores[0].pc`, `c.pc`.

use super::*;
use crate::ast::ExprKind;

/// What a name or a path leads to. `run` is the run variable that the path started with, if any.
pub(super) enum Resolved {
    Value(Value),
    Run(usize),
    Lanes { item: usize, run: Option<usize> },
    Lane { item: usize, lane: usize, run: Option<usize> },
}

impl Checker<'_> {
    pub(super) fn local(&self, name: &Name) -> Option<Local> {
        self.scope.locals.iter().rev().find(|(text, _)| *text == name.text).map(|(_, local)| local.clone())
    }

    /// The index of the item that declares `name`. A name that is unknown is reported once, however often it is used.
    pub(super) fn declaration_of(&mut self, name: &Name, function: bool) -> Checked<usize> {
        if let Some(&index) = self.declared.get(&(name.text.as_str(), function)) {
            return Ok(index);
        }
        if !self.unknown_names.insert(name.text.clone()) {
            return Err(Failed);
        }
        let declared = self.declared.keys().filter(|key| key.1 == function).map(|key| key.0);
        let locals = self.scope.locals.iter().map(|(text, _)| text.as_str());
        let built_in = if function { &call::BUILT_IN[..] } else { &["true", "false", "always", "eventually", "never"] };
        let help = match closest(&name.text, declared.chain(locals).chain(built_in.iter().copied())) {
            _ if self.declared.contains_key(&(name.text.as_str(), true)) => format!("call it: `{}(...)`", name.text),
            Some(meant) => format!("did you mean `{meant}`?"),
            None if function => format!("declare it with `fn`; built in are {}", call::BUILT_IN.join(", ")),
            None => format!("declare it, as in `input {}: u8;`", name.text),
        };
        let kind = if function { "function" } else { "name" };
        self.fail(
            Diagnostic::error(name.span, format!("unknown {kind} `{}`", name.text)).label("not declared").help(help),
        )
    }

    pub(super) fn resolve(&mut self, expr: &Expr) -> Checked<Resolved> {
        match &*expr.kind {
            ExprKind::Name(name) => match self.local(name) {
                Some(Local::Value(value)) => Ok(Resolved::Value(value)),
                Some(Local::Run(run)) => Ok(Resolved::Run(run)),
                Some(Local::Lane(item, lane)) => Ok(Resolved::Lane { item, lane, run: None }),
                Some(Local::Fixpoint { .. }) => self.call(name, &[], expr.span).map(Resolved::Value),
                None => self.global(name, None),
            },
            ExprKind::Field(owner, field) => match self.resolve(owner)? {
                Resolved::Run(run) => self.global(field, Some(run)),
                Resolved::Lane { item, lane, run } => self.lane_field(item, lane, run, field, expr.span),
                Resolved::Lanes { .. } => {
                    let help =
                        format!("pick one, as in `{}[0].{}`, or quantify over them", self.quote(owner), field.text);
                    self.fail(Diagnostic::error(owner.span, "these are several lanes").help(help))
                }
                Resolved::Value(_) => {
                    let message =
                        format!("`{}` is not a run or a lane, so it has no `.{}`", self.quote(owner), field.text);
                    self.fail(Diagnostic::error(expr.span, message))
                }
            },
            ExprKind::Index(owner, high, low) => match (self.resolve(owner)?, low) {
                (Resolved::Lanes { item, run }, None) => {
                    Ok(Resolved::Lane { item, lane: self.lane_number(item, high)?, run })
                }
                (resolved, _) => {
                    let value = self.as_value(resolved, owner)?;
                    self.slice(value, high, low.as_ref(), expr.span).map(Resolved::Value)
                }
            },
            _ => self.term(expr).map(Resolved::Value),
        }
    }

    pub(super) fn as_value(&mut self, resolved: Resolved, expr: &Expr) -> Checked<Value> {
        let what = match resolved {
            Resolved::Value(value) => return Ok(value),
            Resolved::Run(_) => "a run",
            Resolved::Lane { .. } => "a lane",
            Resolved::Lanes { .. } => "a group of lanes",
        };
        let text = self.quote(expr);
        let index = if matches!(resolved, Resolved::Lanes { .. }) { "[0]" } else { "" };
        let error = Diagnostic::error(expr.span, format!("`{text}` is {what}, not a value"));
        self.fail(error.help(format!("read one of its signals, as in `{text}{index}.x`")))
    }

    fn global(&mut self, name: &Name, run: Option<usize>) -> Checked<Resolved> {
        let item = self.declaration_of(name, false)?;
        if self.scope.place == Place::Pure && !matches!(self.items[item].kind, ItemKind::Const { .. }) {
            let error = Diagnostic::error(name.span, format!("a `fn` is pure, so it cannot read `{}`", name.text));
            return self.fail(error.help("pass it as a parameter"));
        }
        match self.meaning(item)? {
            Meaning::Const(value) => Ok(Resolved::Value(value)),
            Meaning::Signal(signal, value) => self.read(signal, value, run, name.span),
            Meaning::Lanes(_) => Ok(Resolved::Lanes { item, run }),
            Meaning::Runs(_) | Meaning::Function(_) => {
                let error = Diagnostic::error(name.span, format!("`{}` names runs, not a value", name.text));
                self.fail(error.help(format!("quantify over them: `forall a, b in {}: ...`", name.text)))
            }
        }
    }

    fn read(&mut self, signal: SignalId, value: Value, run: Option<usize>, span: Span) -> Checked<Resolved> {
        if let Some(run) = run {
            let range = self.spec.terms.range(value.term).clone();
            return Ok(Resolved::Value(Value {
                term: self.spec.terms.leaf(Op::Of(run, signal), range, span),
                ..value
            }));
        }
        if self.scope.place != Place::Runs {
            return Ok(Resolved::Value(value));
        }
        let name = &self.spec.signals[signal.0].name;
        let runs = self.scope.locals.iter().filter(|(_, local)| matches!(local, Local::Run(_)));
        let choices: Vec<String> = runs.map(|(run, _)| format!("`{run}.{name}`")).collect();
        let error = Diagnostic::error(span, format!("`{name}` needs a run")).label("in which run?");
        self.fail(error.help(format!("write {}", choices.join(" or "))))
    }

    fn lane_number(&mut self, item: usize, index: &Expr) -> Checked<usize> {
        if let ExprKind::Name(name) = &*index.kind
            && let Some(Local::Lane(of, lane)) = self.local(name)
            && of == item
        {
            return Ok(lane);
        }
        let last = self.lane_count(item)? as u64 - 1;
        Ok(self.constant_in(index, "the number of a lane", 0..=last)? as usize)
    }

    pub(super) fn lane_count(&mut self, item: usize) -> Checked<usize> {
        match self.meaning(item)? {
            Meaning::Lanes(lanes) => Ok(lanes.1.len()),
            _ => Err(Failed),
        }
    }

    fn lane_field(
        &mut self,
        item: usize,
        lane: usize,
        run: Option<usize>,
        field: &Name,
        span: Span,
    ) -> Checked<Resolved> {
        let Meaning::Lanes(lanes) = self.meaning(item)? else { return Err(Failed) };
        let (fields, signals) = &*lanes;
        match fields.iter().position(|name| *name == field.text).map(|index| &signals[lane][index]) {
            Some(&Meaning::Signal(signal, value)) => self.read(signal, value, run, span),
            _ => {
                let error = Diagnostic::error(field.span, format!("these lanes have no `{}`", field.text));
                self.fail(error.help(match closest(&field.text, fields.iter().map(String::as_str)) {
                    Some(meant) => format!("did you mean `{meant}`?"),
                    None => format!("each has: {}", fields.join(", ")),
                }))
            }
        }
    }
}
