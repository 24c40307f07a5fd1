//! Operators of the present: logic, comparison and arithmetic.

use num_bigint::BigInt;
use num_traits::{One, Signed};

use super::name::Resolved;
use super::*;
use crate::ast::{Binary, Comparison, ExprKind, Interval, Unary};

pub(super) fn truth(term: TermId) -> Value {
    Value { term, ty: Some(Type::BOOL) }
}

impl Checker<'_> {
    /// An expression of the present or the past.
    pub(super) fn value(&mut self, expr: &Expr) -> Checked<Value> {
        let value = self.term(expr)?;
        self.present(value, expr)
    }

    fn present(&mut self, value: Value, expr: &Expr) -> Checked<Value> {
        if !self.spec.terms.facts(value.term).future {
            return Ok(value);
        }
        let error = Diagnostic::error(expr.span, "a future operator cannot stand here")
            .label("this needs its value now")
            .help("future operators belong in a property's formula, joined by `!`, `&&`, `||`, `->` and `<->`");
        self.fail(error)
    }

    /// A truth value, perhaps of the future.
    pub(super) fn formula(&mut self, expr: &Expr) -> Checked<TermId> {
        let term = self.term(expr)?.term;
        let range = self.spec.terms.range(term);
        if Type::BOOL.range().contains(range) {
            return Ok(term);
        }
        let text = self.quote(expr);
        let error = Diagnostic::error(expr.span, format!("expected a `bool`, but `{text}` is a number"))
            .label(format!("this ranges over {range}"))
            .help(format!("compare it, as in `{text} != 0`"));
        self.fail(error)
    }

    /// A truth value of the present or the past.
    pub(super) fn condition(&mut self, expr: &Expr) -> Checked<TermId> {
        let term = self.formula(expr)?;
        Ok(self.present(truth(term), expr)?.term)
    }

    pub(super) fn optional_condition(&mut self, expr: &Option<Expr>) -> Checked<Option<TermId>> {
        expr.as_ref().map(|expr| self.condition(expr)).transpose()
    }

    pub(super) fn term(&mut self, expr: &Expr) -> Checked<Value> {
        self.spend(1, expr.span)?;
        if self.depth > MAX_DEPTH {
            return self.fail(too_deep(expr.span));
        }
        self.depth += 1;
        let value = self.scoped(|checker| checker.term_by_kind(expr));
        self.depth -= 1;
        value
    }

    fn term_by_kind(&mut self, expr: &Expr) -> Checked<Value> {
        let span = expr.span;
        match &*expr.kind {
            ExprKind::Int(value) => {
                let term = self.spec.terms.int(value.clone());
                Ok(Value { term: self.within_limits(term, span)?, ty: None })
            }
            ExprKind::Bool(value) => Ok(truth(self.spec.terms.int(*value))),
            ExprKind::Name(_) | ExprKind::Field(..) | ExprKind::Index(..) => {
                let resolved = self.resolve(expr)?;
                self.as_value(resolved, expr)
            }
            ExprKind::Group(members) => match members.as_slice() {
                [inner] => self.term(inner),
                _ => self.fail(Diagnostic::error(span, "a tuple can only be compared with another, by `==` or `!=`")),
            },
            ExprKind::Call(name, arguments) => self.call(name, arguments, span),
            ExprKind::Prev { count, value, when } => self.prev(count.as_ref(), value, when, span),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand, span),
            ExprKind::Cast(operand, ty) => {
                let (operand, ty) = (self.value(operand)?, self.ty(ty)?);
                self.wrap(operand.term, ty, span)
            }
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right, span),
            ExprKind::InRange(operand, interval) => self.in_range(operand, interval, span),
            ExprKind::If(condition, then, otherwise) => self.choice(condition, then, otherwise, span),
            ExprKind::Prefix(operator, operand) => self.prefix(operator, operand, span).map(truth),
            ExprKind::Quantified { quantifier, names, domain, body } => {
                self.quantified(*quantifier, names, domain, body, span).map(truth)
            }
            ExprKind::Freeze { name, value, body } => self.freeze(name, value, body, span).map(truth),
            ExprKind::Fixpoint { greatest, name, parameters, body } => {
                self.fixpoint(*greatest, name, parameters, body, span).map(truth)
            }
        }
    }

    /// An arithmetic result. Its type is the smallest that holds its range and the types of its operands.
    pub(super) fn number(&mut self, op: Op, operands: &[Value], span: Span) -> Checked<Value> {
        let terms: Vec<TermId> = operands.iter().map(|operand| operand.term).collect();
        let term = self.apply(op, &terms, span)?;
        let inherited = operands.iter().filter_map(|operand| operand.ty).reduce(Type::join);
        Ok(Value { term, ty: inherited.map(|ty| ty.join(self.spec.terms.range(term).smallest_type())) })
    }

    fn literal(&mut self, value: impl Into<BigInt>) -> Value {
        Value { term: self.spec.terms.int(value), ty: None }
    }

    pub(super) fn wrap(&mut self, term: TermId, ty: Type, span: Span) -> Checked<Value> {
        let fits = ty.range().contains(self.spec.terms.range(term));
        Ok(Value { term: if fits { term } else { self.apply(Op::Wrap(ty), &[term], span)? }, ty: Some(ty) })
    }

    /// The type of an operand whose width matters.
    pub(super) fn sized(&mut self, value: Value, expr: &Expr, operator: &str) -> Checked<Type> {
        match value.ty {
            Some(ty) => Ok(ty),
            None => {
                let error =
                    Diagnostic::error(expr.span, format!("{operator} needs a width, and a bare number has none"));
                self.fail(error.help(format!("give it one: `({} as u8)`", self.quote(expr))))
            }
        }
    }

    pub(super) fn negated(&mut self, operand: &Expr) -> Checked<TermId> {
        self.scoped(|checker| {
            checker.scope.position.negations += 1;
            checker.formula(operand)
        })
    }

    fn unary(&mut self, operator: Unary, operand: &Expr, span: Span) -> Checked<Value> {
        match operator {
            Unary::Not => {
                let operand = self.negated(operand)?;
                self.apply(Op::Not, &[operand], span).map(truth)
            }
            Unary::Negate => {
                let operands = [self.literal(0), self.value(operand)?];
                self.number(Op::Sub, &operands, span)
            }
            Unary::Flip => {
                let value = self.value(operand)?;
                let ty = self.sized(value, operand, "`~`")?;
                let ones = self.spec.terms.int(ty.wrap(&BigInt::from(-1)));
                let term = match ty {
                    Type::BOOL => self.apply(Op::Not, &[value.term], span)?,
                    _ => self.apply(Op::BitXor, &[value.term, ones], span)?,
                };
                Ok(Value { term, ty: Some(ty) })
            }
        }
    }

    fn binary(&mut self, operator: Binary, left: &Expr, right: &Expr, span: Span) -> Checked<Value> {
        let op = match operator {
            Binary::Compare(comparison) => return self.comparison(comparison, left, right, span).map(truth),
            Binary::Since => return self.since(left, right, span).map(truth),
            Binary::And => Op::And,
            Binary::Or => Op::Or,
            Binary::Implies => Op::Implies,
            Binary::Iff => Op::Iff,
            Binary::Until => Op::Until,
            Binary::WeakUntil => Op::WeakUntil,
            _ => return self.arithmetic(operator, left, right, span),
        };
        self.scope.position.equivalences += u32::from(op == Op::Iff);
        let operands =
            [if op == Op::Implies { self.negated(left)? } else { self.formula(left)? }, self.formula(right)?];
        self.apply(op, &operands, span).map(truth)
    }

    fn arithmetic(&mut self, operator: Binary, left: &Expr, right: &Expr, span: Span) -> Checked<Value> {
        let left = self.value(left)?;
        let right = match operator {
            Binary::Div | Binary::Rem => {
                let divisor = self.constant(right, "a divisor")?;
                if !divisor.is_positive() {
                    let error = Diagnostic::error(right.span, "a divisor must be positive");
                    return self.fail(error.label(format!("this is {divisor}")));
                }
                self.literal(divisor)
            }
            Binary::ShiftLeft => {
                let count = self.constant_in(right, "the count of `<<`", 0..=MAX_WIDTH.into())?;
                self.literal(BigInt::one() << count)
            }
            Binary::ShiftRight => {
                let count = self.value(right)?;
                if self.spec.terms.range(count.term).low.is_negative() {
                    let error = Diagnostic::error(right.span, "the count of `>>` may be negative");
                    return self.fail(error.help(format!("write `max({}, 0)`", self.quote(right))));
                }
                Value { ty: left.ty, ..count }
            }
            _ => self.value(right)?,
        };
        // On truth values these are the connectives, so that `false & x` is false whatever `x` is.
        let logical = left.ty == Some(Type::BOOL) && right.ty == Some(Type::BOOL);
        let op = match operator {
            Binary::Add => Op::Add,
            Binary::Sub => Op::Sub,
            Binary::Div => Op::Div,
            Binary::Rem => Op::Rem,
            Binary::ShiftRight => Op::ShiftRight,
            Binary::BitAnd if logical => Op::And,
            Binary::BitOr if logical => Op::Or,
            Binary::BitAnd => Op::BitAnd,
            Binary::BitOr => Op::BitOr,
            Binary::BitXor => Op::BitXor,
            _ => Op::Mul,
        };
        self.number(op, &[left, right], span)
    }

    fn comparison(&mut self, comparison: Comparison, left: &Expr, right: &Expr, span: Span) -> Checked<TermId> {
        let (ordered, swapped, negated) = match comparison {
            Comparison::Equal => (false, false, false),
            Comparison::Unequal => (false, false, true),
            Comparison::Less => (true, false, false),
            Comparison::AtLeast => (true, false, true),
            Comparison::Greater => (true, true, false),
            Comparison::AtMost => (true, true, true),
        };
        let holds = self.relation(ordered, swapped, left.bare(), right.bare(), span)?;
        if negated { self.apply(Op::Not, &[holds], span) } else { Ok(holds) }
    }

    /// `left == right`, or if `ordered` then `left < right`, with the sides exchanged if `swapped`.
    fn relation(&mut self, ordered: bool, swapped: bool, left: &Expr, right: &Expr, span: Span) -> Checked<TermId> {
        if let (ExprKind::Group(lefts), ExprKind::Group(rights), false) = (&*left.kind, &*right.kind, ordered) {
            if lefts.len() != rights.len() {
                let error = Diagnostic::error(right.span, "these tuples differ in length");
                return self.fail(
                    error.label(format!("{} values", rights.len())).also(left.span, format!("{} values", lefts.len())),
                );
            }
            let pairs = lefts
                .iter()
                .zip(rights)
                .map(|(left, right)| self.relation(false, false, left.bare(), right.bare(), span));
            let pairs = pairs.collect::<Checked<Vec<TermId>>>()?;
            return self.joined(&Op::And, &pairs, span);
        }
        let mut sides = [(self.resolve(left)?, left), (self.resolve(right)?, right)];
        if swapped {
            sides.reverse();
        }
        match sides {
            [(Resolved::Run(first), _), (Resolved::Run(second), _)] => {
                let op = if ordered { Op::EarlierRun(first, second) } else { Op::SameRun(first, second) };
                Ok(self.spec.terms.leaf(op, Type::BOOL.range(), span))
            }
            [(Resolved::Lane { lane: first, .. }, _), (Resolved::Lane { lane: second, .. }, _)] => {
                Ok(self.spec.terms.int(if ordered { first < second } else { first == second }))
            }
            sides => {
                let mut operands = Vec::new();
                for (resolved, expr) in sides {
                    let value = self.as_value(resolved, expr)?;
                    operands.push(self.present(value, expr)?.term);
                }
                self.apply(if ordered { Op::Less } else { Op::Equal }, &operands, span)
            }
        }
    }

    /// One or more terms joined by an associative operator, in a balanced tree.
    pub(super) fn joined(&mut self, op: &Op, terms: &[TermId], span: Span) -> Checked<TermId> {
        if let [only] = terms {
            return Ok(*only);
        }
        let (first, second) = terms.split_at(terms.len() / 2);
        let halves = [self.joined(op, first, span)?, self.joined(op, second, span)?];
        self.apply(op.clone(), &halves, span)
    }

    fn in_range(&mut self, operand: &Expr, interval: &Interval, span: Span) -> Checked<Value> {
        let (value, low, high) =
            (self.value(operand)?.term, self.value(&interval.low)?.term, self.value(&interval.high)?.term);
        let outside = [self.apply(Op::Less, &[value, low], span)?, self.apply(Op::Less, &[high, value], span)?];
        let outside = self.apply(Op::Or, &outside, span)?;
        self.apply(Op::Not, &[outside], span).map(truth)
    }

    fn choice(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr, span: Span) -> Checked<Value> {
        let condition = Value { term: self.condition(condition)?, ty: None };
        let branches = [self.term(then)?, self.term(otherwise)?];
        if branches.iter().any(|branch| self.spec.terms.facts(branch.term).future) {
            for (branch, expr) in branches.iter().zip([then, otherwise]) {
                if !Type::BOOL.range().contains(self.spec.terms.range(branch.term)) {
                    self.formula(expr)?;
                }
            }
        }
        let value = self.number(Op::If, &[condition, branches[0], branches[1]], span)?;
        let varies = self.spec.terms.as_int(value.term).is_none();
        Ok(Value { ty: value.ty.or(varies.then(|| self.spec.terms.range(value.term).smallest_type())), ..value })
    }

    pub(super) fn slice(&mut self, value: Value, high: &Expr, low: Option<&Expr>, span: Span) -> Checked<Value> {
        let top = u64::from(value.ty.map_or(MAX_WIDTH, |ty| ty.width)) - 1;
        let high = self.constant_in(high, "this bit number", 0..=top)?;
        let low = match low {
            Some(low) => self.constant_in(low, "the low end of this slice", 0..=high)?,
            None => high,
        };
        if self.spec.terms.facts(value.term).future {
            return self.fail(Diagnostic::error(span, "a formula of the future has no bits"));
        }
        let count = self.spec.terms.int(low);
        let shifted = if low == 0 { value.term } else { self.apply(Op::ShiftRight, &[value.term, count], span)? };
        self.wrap(shifted, Type::unsigned((high - low + 1) as u32), span)
    }
}
