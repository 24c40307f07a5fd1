//! Operators of the past and the future.

use super::*;
use crate::ast::{Interval, Prefix};

/// The greatest bound of a temporal operator.
const MAX_BOUND: u64 = (1 << 40) - 1;
/// The greatest `n` of `prev[n]`.
const MAX_PREV: u64 = 1024;

impl Checker<'_> {
    /// Refuses a past operator where there is no one stream to look back on.
    fn allow_past(&mut self, span: Span) -> Checked<()> {
        let (message, help) = match self.scope.place {
            Place::Stream => return Ok(()),
            Place::Pure => ("a `fn` is pure, so it cannot look back", "pass the earlier value as a parameter"),
            Place::Runs => (
                "a past operator cannot look back inside a quantified run",
                "name it outside, as in `let before = prev(x);`, and write `a.before`",
            ),
        };
        self.fail(Diagnostic::error(span, message).help(help))
    }

    fn past(&mut self, op: Op, args: &[TermId], span: Span) -> Checked<TermId> {
        let term = self.apply(op, args, span)?;
        let Some(variable) = self.spec.terms.facts(term).variables.first() else { return Ok(term) };
        let Variable { name, span: bound_at, .. } = &self.spec.variables[variable.0];
        let error = Diagnostic::error(span, format!("a past operator cannot mention `{name}`"))
            .also(*bound_at, "it had no value before it was bound here")
            .help(format!("move `{name}` outside, as in `prev(x) == {name}`, or say it forwards in time"));
        self.fail(error)
    }

    pub(super) fn prev(
        &mut self,
        count: Option<&Expr>,
        value: &Expr,
        when: &Option<Expr>,
        span: Span,
    ) -> Checked<Value> {
        self.allow_past(span)?;
        let count = count.map_or(Ok(1), |count| self.constant_in(count, "the count of `prev`", 0..=MAX_PREV))?;
        let Value { mut term, ty } = self.value(value)?;
        let when = self.optional_condition(when)?.unwrap_or_else(|| self.spec.terms.int(1));
        self.spend(count as usize, span)?;
        for _ in 0..count {
            term = self.past(Op::Prev, &[term, when], span)?;
        }
        Ok(Value { term, ty: ty.or(Some(self.spec.terms.range(term).smallest_type())) })
    }

    pub(super) fn since(&mut self, kept: &Expr, trigger: &Expr, span: Span) -> Checked<TermId> {
        self.allow_past(span)?;
        let operands = [self.condition(kept)?, self.condition(trigger)?];
        self.past(Op::Since, &operands, span)
    }

    fn bound(&mut self, interval: &Option<Interval>) -> Checked<Option<Bound>> {
        let Some(interval) = interval else { return Ok(None) };
        let low = self.constant_in(&interval.low, "a bound", 0..=MAX_BOUND)?;
        let high = self.constant_in(&interval.high, "the far end of this bound", low..=MAX_BOUND)?;
        self.scope.position.steps += u32::from(low > 0);
        Ok(Some(Bound { low, high }))
    }

    pub(super) fn prefix(&mut self, operator: &Prefix, operand: &Expr, span: Span) -> Checked<TermId> {
        match operator {
            Prefix::Initially => {
                self.scope.has_initially = true;
                self.formula(operand)
            }
            Prefix::Next(count) => {
                let count = count.as_ref().map_or(Ok(1), |count| self.constant_in(count, "a bound", 0..=MAX_BOUND))?;
                self.scope.position.steps += u32::from(count > 0);
                let operand = self.formula(operand)?;
                self.apply(Op::Next(count), &[operand], span)
            }
            Prefix::Always(bound) | Prefix::Eventually(bound) => {
                let bound = self.bound(bound)?;
                let op = if matches!(operator, Prefix::Always(_)) { Op::Always(bound) } else { Op::Eventually(bound) };
                let operand = self.formula(operand)?;
                self.apply(op, &[operand], span)
            }
            Prefix::Never(bound) => {
                let (bound, operand) = (self.bound(bound)?, self.negated(operand)?);
                self.nested([Op::Not, Op::Always(bound)], operand, span)
            }
            Prefix::Once(bound) | Prefix::Historically(bound) => {
                self.allow_past(span)?;
                let (bound, operand) = (self.bound(bound)?, self.condition(operand)?);
                if matches!(operator, Prefix::Once(_)) {
                    return self.past(Op::Once(bound), &[operand], span);
                }
                let failed = self.apply(Op::Not, &[operand], span)?;
                let once_failed = self.past(Op::Once(bound), &[failed], span)?;
                self.apply(Op::Not, &[once_failed], span)
            }
            Prefix::Necessity(guard) | Prefix::Possibility(guard) => {
                let guard = self.condition(guard)?;
                self.scope.position.steps += 1;
                let operand = self.formula(operand)?;
                let (op, later) = match operator {
                    Prefix::Necessity(_) => (Op::Implies, self.apply(Op::Next(1), &[operand], span)?),
                    _ => (Op::And, self.nested([Op::Not, Op::Next(1), Op::Not], operand, span)?),
                };
                self.apply(op, &[guard, later], span)
            }
        }
    }

    /// `operand` under each of `ops`, innermost first.
    fn nested(&mut self, ops: impl IntoIterator<Item = Op>, operand: TermId, span: Span) -> Checked<TermId> {
        ops.into_iter().try_fold(operand, |inner, op| self.apply(op, &[inner], span))
    }
}
