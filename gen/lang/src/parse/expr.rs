//! Expressions and formulas, by precedence climbing.

use num_bigint::BigInt;

use super::{MAX_DEPTH, Parsed, Parser, ambiguity, too_deep};
use crate::ast::*;
use crate::lex::Token;
use crate::{Diagnostic, MAX_WIDTH, Quantifier};

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Iff,
    Implies,
    Or,
    And,
    Until,
    Compare,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Cast,
    Unary,
}

/// An infix operator, its level, and the loosest level that its right operand may have.
fn infix(text: &str) -> Option<(Binary, Level, Level)> {
    let compare = |comparison| (Binary::Compare(comparison), Level::Compare, Level::BitOr);
    Some(match text {
        "<->" => (Binary::Iff, Level::Iff, Level::Implies),
        "->" => (Binary::Implies, Level::Implies, Level::Implies),
        "||" => (Binary::Or, Level::Or, Level::And),
        "&&" => (Binary::And, Level::And, Level::Until),
        "until" => (Binary::Until, Level::Until, Level::Compare),
        "weak_until" => (Binary::WeakUntil, Level::Until, Level::Compare),
        "since" => (Binary::Since, Level::Until, Level::Compare),
        "==" => compare(Comparison::Equal),
        "!=" => compare(Comparison::Unequal),
        "<" => compare(Comparison::Less),
        "<=" => compare(Comparison::AtMost),
        ">" => compare(Comparison::Greater),
        ">=" => compare(Comparison::AtLeast),
        "|" => (Binary::BitOr, Level::BitOr, Level::BitXor),
        "^" => (Binary::BitXor, Level::BitXor, Level::BitAnd),
        "&" => (Binary::BitAnd, Level::BitAnd, Level::Shift),
        "<<" => (Binary::ShiftLeft, Level::Shift, Level::Sum),
        ">>" => (Binary::ShiftRight, Level::Shift, Level::Sum),
        "+" => (Binary::Add, Level::Sum, Level::Product),
        "-" => (Binary::Sub, Level::Sum, Level::Product),
        "*" => (Binary::Mul, Level::Product, Level::Cast),
        "/" => (Binary::Div, Level::Product, Level::Cast),
        "%" => (Binary::Rem, Level::Product, Level::Cast),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Parsed<Expr> {
        self.expr_from(Level::Iff)
    }

    /// Parses between brackets, where `>` is an operator again unless the brackets are `<` and `>`.
    fn bracketed<T>(&mut self, angle: bool, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = std::mem::replace(&mut self.in_angle_brackets, angle);
        let result = inside(self);
        self.in_angle_brackets = outer;
        result
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(too_deep(self.span())) } else { Ok(()) }
    }

    fn expr_from(&mut self, loosest: Level) -> Parsed<Expr> {
        let depth = self.depth;
        self.descend()?;
        let mut left = self.operand()?;
        loop {
            let start = left.span;
            let kind = match (self.text(), infix(self.text())) {
                ("as", _) if loosest <= Level::Cast => {
                    self.advance();
                    ExprKind::Cast(left, self.name("a type")?)
                }
                ("in", _) if loosest <= Level::Compare => {
                    self.comparison_after(&left)?;
                    ExprKind::InRange(left, self.interval()?)
                }
                (">", _) if self.in_angle_brackets => break,
                (_, Some((operator, level, right_level))) if loosest <= level => {
                    if level == Level::Compare {
                        self.comparison_after(&left)?;
                    } else {
                        self.advance();
                    }
                    let right = self.expr_from(right_level)?;
                    ambiguity::refuse(self.source, operator, &left, &right)?;
                    ExprKind::Binary(operator, left, right)
                }
                _ => break,
            };
            left = Expr::new(kind, start.to(self.last_span()));
            self.descend()?;
        }
        self.depth = depth;
        Ok(left)
    }

    fn comparison_after(&mut self, left: &Expr) -> Parsed<()> {
        let operator = self.advance();
        if matches!(*left.kind, ExprKind::Binary(Binary::Compare(_), ..) | ExprKind::InRange(..)) {
            let error =
                Diagnostic::error(operator, "comparisons cannot be chained").also(left.span, "already a comparison");
            return Err(error.help("join two comparisons with `&&`, or put the first in parentheses"));
        }
        Ok(())
    }

    fn interval(&mut self) -> Parsed<Interval> {
        let low = self.expr_from(Level::BitOr)?;
        self.rest_of_interval(low)
    }

    fn rest_of_interval(&mut self, low: Expr) -> Parsed<Interval> {
        self.expect("..=")?;
        Ok(Interval { low, high: self.expr_from(Level::BitOr)? })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let unary = match self.text() {
            "!" => Some(Unary::Not),
            "~" => Some(Unary::Flip),
            "-" => Some(Unary::Negate),
            _ => None,
        };
        let kind = if let Some(operator) = unary {
            self.advance();
            ExprKind::Unary(operator, self.expr_from(Level::Unary)?)
        } else if let Some(prefix) = self.prefix()? {
            ExprKind::Prefix(prefix, self.expr_from(Level::Compare)?)
        } else if let Some(binder) = self.binder()? {
            binder
        } else {
            return self.postfix();
        };
        Ok(Expr::new(kind, start.to(self.last_span())))
    }

    /// Reads an operator's word, and `[...]` if it follows with no space: with one, it is `[g]`.
    fn bound<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        let word = self.advance();
        if self.span().start != word.end || !self.eat("[") {
            return Ok(None);
        }
        let bound = self.bracketed(false, inside)?;
        self.expect("]")?;
        Ok(Some(bound))
    }

    fn prefix(&mut self) -> Parsed<Option<Prefix>> {
        Ok(Some(match self.text() {
            "initially" => {
                self.advance();
                Prefix::Initially
            }
            "next" => Prefix::Next(self.bound(Self::expr)?),
            "always" => Prefix::Always(self.bound(Self::interval)?),
            "never" => Prefix::Never(self.bound(Self::interval)?),
            "eventually" => Prefix::Eventually(self.bound(Self::interval)?),
            "once" => Prefix::Once(self.bound(Self::interval)?),
            "historically" => Prefix::Historically(self.bound(Self::interval)?),
            "[" => {
                let open = self.advance();
                let guard = self.bracketed(false, Self::expr)?;
                if self.text() == "..=" || matches!(*guard.kind, ExprKind::Int(_)) {
                    let error = Diagnostic::error(open, "a bound must follow its operator with no space");
                    return Err(error.help("as in `eventually[0..=3]` or `next[2]`; a constant guard is `[true]`"));
                }
                self.expect("]")?;
                Prefix::Necessity(guard)
            }
            "<" => {
                self.advance();
                let guard = self.bracketed(true, Self::expr)?;
                self.expect(">")?;
                Prefix::Possibility(guard)
            }
            _ => return Ok(None),
        }))
    }

    /// The forms that reach as far right as they can.
    fn binder(&mut self) -> Parsed<Option<ExprKind>> {
        // `max` and `min` may also name a signal or a call.
        let names_fixpoint = self.ahead(1).0 == Token::Word
            && (self.ahead(2).1 == ":" || self.ahead(2).1 == "(" && self.ahead(4).1 == ":");
        let word = self.text();
        if !(matches!(word, "if" | "forall" | "exists" | "freeze") || matches!(word, "max" | "min") && names_fixpoint) {
            return Ok(None);
        }
        self.advance();
        Ok(Some(match word {
            "if" => {
                let condition = self.expr()?;
                self.expect("then")?;
                let then = self.expr()?;
                self.expect("else")?;
                ExprKind::If(condition, then, self.expr()?)
            }
            "forall" | "exists" => {
                let quantifier = if word == "forall" { Quantifier::Forall } else { Quantifier::Exists };
                ExprKind::Quantified { quantifier, names: self.names()?, domain: self.domain()?, body: self.body()? }
            }
            "freeze" => {
                let name = self.name("a name")?;
                self.expect("=")?;
                ExprKind::Freeze { name, value: self.expr()?, body: self.body()? }
            }
            _ => {
                let name = self.name("a name")?;
                let parameters = if self.eat("(") { self.list(")", Self::fixpoint_parameter)? } else { Vec::new() };
                ExprKind::Fixpoint { greatest: word == "max", name, parameters, body: self.body()? }
            }
        }))
    }

    fn fixpoint_parameter(&mut self) -> Parsed<(Name, Name, Expr)> {
        let (name, ty) = (self.name("a name")?, self.annotation()?);
        self.expect("=")?;
        Ok((name, ty, self.expr()?))
    }

    fn domain(&mut self) -> Parsed<Domain> {
        self.expect("in")?;
        let first = self.expr_from(Level::BitOr)?;
        match &*first.kind {
            ExprKind::Name(name) if !self.text().starts_with("..") => Ok(Domain::Named(name.clone())),
            _ => self.rest_of_interval(first).map(Domain::Interval),
        }
    }

    fn body(&mut self) -> Parsed<Expr> {
        self.expect(":")?;
        self.expr()
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = self.bracketed(false, Self::primary)?;
        let mut expr = Expr::new(kind, start.to(self.last_span()));
        loop {
            let kind = if self.eat(".") {
                ExprKind::Field(expr, self.name("a signal")?)
            } else if self.eat("[") {
                let (high, low) = self.bracketed(false, |parser| Ok((parser.expr()?, parser.clause(":")?)))?;
                self.expect("]")?;
                ExprKind::Index(expr, high, low)
            } else {
                return Ok(expr);
            };
            expr = Expr::new(kind, start.to(self.last_span()));
            self.descend()?;
        }
    }

    fn primary(&mut self) -> Parsed<ExprKind> {
        match (self.token(), self.text()) {
            (Token::Number, _) => self.number().map(ExprKind::Int),
            (Token::Word, _) => {
                let name = self.name("a name")?;
                Ok(if self.eat("(") { ExprKind::Call(name, self.list(")", Self::expr)?) } else { ExprKind::Name(name) })
            }
            (_, word @ ("true" | "false")) => {
                self.advance();
                Ok(ExprKind::Bool(word == "true"))
            }
            (_, "prev") => {
                let count = self.bound(Self::expr)?;
                self.expect("(")?;
                let (value, when) = (self.expr()?, self.clause("when")?);
                self.expect(")")?;
                Ok(ExprKind::Prev { count, value, when })
            }
            (_, "(") if self.ahead(1).1 != ")" => {
                self.advance();
                self.list(")", Self::expr).map(ExprKind::Group)
            }
            _ => Err(self.expected("an expression")),
        }
    }

    fn number(&mut self) -> Parsed<BigInt> {
        let text = self.text().replace('_', "");
        let span = self.advance();
        let (digits, radix) = match text.split_at_checked(2) {
            Some(("0x" | "0X", digits)) => (digits, 16),
            Some(("0b" | "0B", digits)) => (digits, 2),
            _ => (text.as_str(), 10),
        };
        if digits.trim_start_matches('0').len() > MAX_WIDTH as usize {
            return Err(Diagnostic::error(span, format!("this number is wider than the limit of {MAX_WIDTH} bits")));
        }
        BigInt::parse_bytes(digits.as_bytes(), radix).ok_or_else(|| {
            Diagnostic::error(span, "this is not a number").help("integers are written as `31`, `0x1f` or `0b1_1111`")
        })
    }
}
