//! Binders inside a formula: quantifiers over lanes and data, `freeze`, and fixpoints.

use super::*;
use crate::ast::Domain;

/// What a quantifier ranges over.
pub(super) enum Over {
    Runs(usize),
    /// The item that declares the lanes.
    Lanes(usize),
    Data(Range, Type),
}

impl Checker<'_> {
    pub(super) fn domain(&mut self, domain: &Domain) -> Checked<Over> {
        let name = match domain {
            Domain::Named(name) => name,
            Domain::Interval(interval) => {
                let what = "the end of a quantifier's range";
                let range = Range::new(self.constant(&interval.low, what)?, self.constant(&interval.high, what)?);
                if range.low > range.high {
                    return self
                        .fail(Diagnostic::error(interval.low.span.to(interval.high.span), "this range is empty"));
                }
                let ty = range.smallest_type();
                return Ok(Over::Data(range, ty));
            }
        };
        if looks_like_type(&name.text) && !self.declared.contains_key(&(name.text.as_str(), false)) {
            return self.ty(name).map(|ty| Over::Data(ty.range(), ty));
        }
        let item = self.declaration_of(name, false)?;
        match self.meaning(item)? {
            Meaning::Runs(runs) => Ok(Over::Runs(runs)),
            Meaning::Lanes(_) if self.scope.place != Place::Pure => Ok(Over::Lanes(item)),
            _ => {
                let error = Diagnostic::error(name.span, format!("cannot quantify over `{}` here", name.text));
                self.fail(error.help("a quantifier ranges over `runs`, `lanes`, a type such as `u8`, or `0..=23`"))
            }
        }
    }

    pub(super) fn quantified(
        &mut self,
        quantifier: Quantifier,
        names: &[Name],
        domain: &Domain,
        body: &Expr,
        span: Span,
    ) -> Checked<TermId> {
        self.all_different(names)?;
        match self.domain(domain)? {
            Over::Runs(_) => {
                let error = Diagnostic::error(span, "a quantifier over runs must stand first in its property");
                self.fail(error.help(
                    "move it to the front (`!exists` becomes `forall ...: !(...)`), or give it a property of its own",
                ))
            }
            Over::Lanes(item) => self.over_lanes(quantifier, names, item, body, span),
            Over::Data(range, ty) => {
                let variables: Vec<VariableId> =
                    names.iter().map(|name| self.bind(name, range.clone(), Some(ty))).collect();
                let body = self.formula(body)?;
                if self.scope.place == Place::Runs && self.spec.terms.facts(body).future {
                    let error =
                        Diagnostic::error(span, "under a run quantifier, a quantifier over data cannot span events");
                    return self.fail(error.help("move it inside the temporal operators, or use `freeze`"));
                }
                variables
                    .iter()
                    .rev()
                    .try_fold(body, |body, &bound| self.apply(Op::Quantified(quantifier, bound), &[body], span))
            }
        }
    }

    fn over_lanes(
        &mut self,
        quantifier: Quantifier,
        names: &[Name],
        item: usize,
        body: &Expr,
        span: Span,
    ) -> Checked<TermId> {
        let Some((name, inner)) = names.split_first() else { return self.formula(body) };
        let mut instances = Vec::new();
        for lane in 0..self.lane_count(item)? {
            instances.push(self.scoped(|checker| {
                checker.scope.locals.push((name.text.clone(), Local::Lane(item, lane)));
                checker.over_lanes(quantifier, inner, item, body, span)
            })?);
        }
        self.joined(if quantifier == Quantifier::Forall { &Op::And } else { &Op::Or }, &instances, span)
    }

    pub(super) fn freeze(&mut self, name: &Name, value: &Expr, body: &Expr, span: Span) -> Checked<TermId> {
        let value = self.value(value)?;
        let variable = self.bind(name, self.spec.terms.range(value.term).clone(), value.ty);
        let body = self.formula(body)?;
        self.apply(Op::Freeze(variable), &[value.term, body], span)
    }

    pub(super) fn fixpoint(
        &mut self,
        greatest: bool,
        name: &Name,
        parameters: &[(Name, Name, Expr)],
        body: &Expr,
        span: Span,
    ) -> Checked<TermId> {
        self.all_different(parameters.iter().map(|(name, ..)| name))?;
        let (mut types, mut operands) = (Vec::new(), Vec::new());
        for (parameter, ty, argument) in parameters {
            let ty = self.ty(ty)?;
            operands.push(self.fitting(argument, ty, &format!("`{}`", parameter.text))?.term);
            types.push(ty);
        }
        let bound =
            parameters.iter().zip(&types).map(|((name, ..), &ty)| self.bind(name, ty.range(), Some(ty))).collect();
        let number = self.spec.fixpoints.len();
        self.spec.fixpoints.push(name.text.clone());
        let local = Local::Fixpoint { number, parameters: types, bound_at: self.scope.position };
        self.scope.locals.push((name.text.clone(), local));
        operands.push(self.formula(body)?);
        self.apply(Op::Fixpoint(Fixpoint { number, greatest, parameters: bound }), &operands, span)
    }

    pub(super) fn refuse_misplaced_recursion(&mut self, name: &Name, bound_at: Position) -> Checked<()> {
        let (here, text) = (self.scope.position, &name.text);
        let error = if here.steps == bound_at.steps {
            Diagnostic::error(name.span, format!("`{text}` must stand under a step"))
                .label("this would recur without any event passing")
                .help(format!("write `next {text}`, `[g] {text}` or `<g> {text}`"))
        } else if here.equivalences != bound_at.equivalences || (here.negations - bound_at.negations) % 2 == 1 {
            Diagnostic::error(name.span, format!("`{text}` must occur positively"))
                .help("it cannot stand under `<->`, or under an odd number of `!`, `never` and left sides of `->`")
        } else {
            return Ok(());
        };
        self.fail(error)
    }
}
