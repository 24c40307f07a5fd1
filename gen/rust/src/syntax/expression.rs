//! Expressions, and their text on one line.

use std::fmt::{self, Display, Formatter};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use num_bigint::BigUint;

use crate::native::Native;

/// What a function reaches through a reference, in the order of the parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    /// `self`.
    Own,
    Event,
    Shared,
    Verdicts,
    Witness,
}

impl Reference {
    pub fn name(self) -> &'static str {
        match self {
            Reference::Own => "self",
            Reference::Event => "event",
            Reference::Shared => "shared",
            Reference::Verdicts => "verdicts",
            Reference::Witness => "witness",
        }
    }

    pub fn ty(self) -> &'static str {
        match self {
            Reference::Own => "Self",
            Reference::Event => "Event",
            Reference::Shared => "SharedState",
            Reference::Verdicts => "Verdicts",
            Reference::Witness => "Witness",
        }
    }
}

/// A variable. Its value can be copied.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Local {
    /// Tells it from others of its name in other blocks.
    pub id: usize,
    pub name: Rc<str>,
    pub ty: Rc<str>,
}

/// Few variables share an id, and their names are long.
impl Hash for Local {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    Bool(bool),
    Number(BigUint, Native),
    /// A constant or a function that is always there.
    Path(String),
    /// One that is declared only if something mentions it.
    Helper(String),
    Local(Local),
    Reference(Reference),
    /// A reference that is passed on to a function, which may change things through it.
    Lend {
        reference: Reference,
        mutable: bool,
    },
    Member(Box<Expression>, String),
    Not(Box<Expression>),
    /// Two or more operands with one operator between them.
    Infix(&'static str, Vec<Expression>),
    Cast(Box<Expression>, String),
    Borrow {
        place: Box<Expression>,
        mutable: bool,
    },
    Call(Box<Expression>, Vec<Expression>),
    Method {
        receiver: Box<Expression>,
        name: String,
        arguments: Vec<Expression>,
        mutates: bool,
    },
    /// A condition, and the values if it is true and if it is false.
    If(Box<[Expression; 3]>),
}

/// A longer chain is negated operand by operand, so that it can still be broken into lines.
const WIDEST_NEGATED: usize = 60;

const OPPOSITES: [(&str, &str); 6] = [("==", "!="), ("!=", "=="), ("<", ">="), (">=", "<"), (">", "<="), ("<=", ">")];

fn opposite(operator: &str) -> Option<&'static str> {
    OPPOSITES.iter().find(|(own, _)| *own == operator).map(|&(_, opposite)| opposite)
}

impl Expression {
    /// A number that needs no type of its own: an index, or the count of a shift.
    pub fn count(value: impl Into<BigUint>) -> Self {
        Self::Number(value.into(), Native::Unsigned(u32::BITS))
    }

    pub fn member(self, name: &str) -> Self {
        Self::Member(self.into(), name.to_owned())
    }

    pub fn cast(self, ty: impl ToString) -> Self {
        Self::Cast(self.into(), ty.to_string())
    }

    pub fn call(function: impl Into<String>, argument: Self) -> Self {
        Self::Call(Self::Path(function.into()).into(), vec![argument])
    }

    pub fn method(self, name: &str, arguments: Vec<Self>) -> Self {
        Self::Method { receiver: self.into(), name: name.to_owned(), arguments, mutates: false }
    }

    pub fn mutating_method(self, name: &str, arguments: Vec<Self>) -> Self {
        Self::Method { receiver: self.into(), name: name.to_owned(), arguments, mutates: true }
    }

    pub fn negated(self) -> Self {
        let is_long = matches!(self, Self::Infix("&&", _)) && self.width() > WIDEST_NEGATED;
        match self {
            Self::Bool(value) => Self::Bool(!value),
            Self::Not(operand) => *operand,
            Self::Infix("||", operands) => operands.into_iter().map(Self::negated).fold(Self::Bool(true), Self::and),
            Self::Infix("&&", operands) if is_long => {
                operands.into_iter().map(Self::negated).fold(Self::Bool(false), Self::or)
            }
            Self::Infix(operator, operands) => match opposite(operator) {
                Some(opposite) => Self::Infix(opposite, operands),
                None => Self::Not(Self::Infix(operator, operands).into()),
            },
            operand => Self::Not(operand.into()),
        }
    }

    /// `self OPERATOR right`. Chains of an associative operator become one.
    pub fn infix(self, operator: &'static str, right: Self) -> Self {
        if !matches!(operator, "&&" | "||" | "&" | "|" | "^") {
            return Self::Infix(operator, vec![self, right]);
        }
        let mut chain: Vec<Self> = Vec::new();
        for side in [self, right] {
            let operands = match side {
                Self::Infix(own, operands) if own == operator => operands,
                operand => vec![operand],
            };
            for operand in operands {
                if operator == "^" || !chain.contains(&operand) {
                    chain.push(operand);
                }
            }
        }
        if chain.len() == 1 { chain.remove(0) } else { Self::Infix(operator, chain) }
    }

    pub fn and(self, right: Self) -> Self {
        match (self, right) {
            (Self::Bool(false), _) | (_, Self::Bool(false)) => Self::Bool(false),
            (Self::Bool(true), other) | (other, Self::Bool(true)) => other,
            (left, right) => left.infix("&&", right),
        }
    }

    pub fn or(self, right: Self) -> Self {
        match (self, right) {
            (Self::Bool(true), _) | (_, Self::Bool(true)) => Self::Bool(true),
            (Self::Bool(false), other) | (other, Self::Bool(false)) => other,
            (left, right) => left.infix("||", right),
        }
    }

    /// `if self { then } else { otherwise }`.
    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        match (self, then, otherwise) {
            (Self::Bool(true), value, _) | (Self::Bool(false), _, value) => value,
            (_, then, otherwise) if then == otherwise => then,
            (condition, Self::Bool(true), otherwise) => condition.or(otherwise),
            (condition, Self::Bool(false), otherwise) => condition.negated().and(otherwise),
            (condition, then, Self::Bool(true)) => condition.negated().or(then),
            (condition, then, Self::Bool(false)) => condition.and(then),
            (condition, then, otherwise) => Self::If([condition, then, otherwise].into()),
        }
    }

    pub fn operands(&self) -> impl Iterator<Item = &Self> {
        let (first, others): (Option<&Self>, &[Self]) = match self {
            Self::Member(operand, _) | Self::Not(operand) | Self::Cast(operand, _) => (Some(operand), &[]),
            Self::Borrow { place, .. } => (Some(place), &[]),
            Self::Infix(_, operands) => (None, operands),
            Self::Call(first, arguments) | Self::Method { receiver: first, arguments, .. } => (Some(first), arguments),
            Self::If(parts) => (None, &**parts),
            _ => (None, &[]),
        };
        first.into_iter().chain(others)
    }

    /// Whether it is a literal, a name or a field, which a variable would not make clearer.
    pub fn is_atom(&self) -> bool {
        matches!(self, Self::Member(..)) || self.operands().next().is_none()
    }

    /// Whether it takes its type from its surroundings.
    pub fn is_untyped(&self) -> bool {
        match self {
            Self::Number(..) => true,
            Self::If(parts) => parts[1].is_untyped() && parts[2].is_untyped(),
            _ => false,
        }
    }

    pub fn width(&self) -> usize {
        self.to_string().len()
    }

    /// Its text where nothing around it tells its type, and where any operator needs parentheses.
    pub fn as_receiver(&self) -> impl Display {
        Part { expression: self, is_bare: false }
    }

    /// Its text as the operand with this index of `operator`.
    pub fn as_operand(&self, operator: &str, index: usize) -> impl Display {
        let is_bare = match self {
            Self::Infix(own, _) => opposite(own).is_some() && matches!(operator, "&&" | "||"),
            Self::Number(..) => index > 0 || !matches!(operator, "<<" | ">>" | "as"),
            _ => matches!(self, Self::Not(_)),
        };
        Part { expression: self, is_bare }
    }
}

/// An expression within another. A bare one needs neither a type nor parentheses there.
struct Part<'a> {
    expression: &'a Expression,
    is_bare: bool,
}

impl Display for Part<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.expression {
            bare if self.is_bare => bare.fmt(f),
            number @ Expression::Number(_, ty) => write!(f, "{number}_{ty}"),
            compound @ (Expression::Not(_) | Expression::Infix(..) | Expression::Cast(..) | Expression::If(_)) => {
                write!(f, "({compound})")
            }
            simple => simple.fmt(f),
        }
    }
}

pub fn comma_separated(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

/// Masks and large numbers are in hexadecimal, in groups of four digits.
fn number_text(value: &BigUint) -> String {
    let is_mask = value.count_ones() == value.bits();
    if value.bits() <= 6 || value.bits() <= 16 && !is_mask {
        return value.to_string();
    }
    let digits = format!("{value:x}");
    let groups: Vec<_> = digits.as_bytes().rchunks(4).rev().map(String::from_utf8_lossy).collect();
    format!("0x{}", groups.join("_"))
}

impl Display for Expression {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Number(value, _) => f.write_str(&number_text(value)),
            Self::Path(path) | Self::Helper(path) => f.write_str(path),
            Self::Local(local) => f.write_str(&local.name),
            Self::Reference(reference) | Self::Lend { reference, .. } => f.write_str(reference.name()),
            Self::Member(whole, name) => write!(f, "{}.{name}", whole.as_receiver()),
            Self::Not(operand) => write!(f, "!{}", operand.as_receiver()),
            Self::Infix(operator, operands) => {
                operands[0].as_operand(operator, 0).fmt(f)?;
                let mut others = operands.iter().enumerate().skip(1);
                others.try_for_each(|(index, operand)| write!(f, " {operator} {}", operand.as_operand(operator, index)))
            }
            Self::Cast(operand, ty) => write!(f, "{} as {ty}", operand.as_operand("as", 0)),
            Self::Borrow { place, mutable } => write!(f, "&{}{place}", if *mutable { "mut " } else { "" }),
            Self::Call(function, arguments) => write!(f, "{function}({})", comma_separated(arguments)),
            Self::Method { receiver, name, arguments, .. } => {
                write!(f, "{}.{name}({})", receiver.as_receiver(), comma_separated(arguments))
            }
            Self::If(parts) => match &**parts {
                [condition, then, otherwise @ Self::If(_)] => write!(f, "if {condition} {{ {then} }} else {otherwise}"),
                [condition, then, otherwise] => write!(f, "if {condition} {{ {then} }} else {{ {otherwise} }}"),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Expression, Native};

    fn name(name: &str) -> Expression {
        Expression::Path(name.to_owned())
    }

    #[test]
    fn parentheses_stand_wherever_two_operators_meet() {
        let comparison = name("a").cast("u8").infix("<", name("b").infix("&", Expression::count(255u32)));
        let either = name("c").or(name("d").negated());
        assert_eq!(comparison.negated().and(either).to_string(), "(a as u8) >= (b & 0xff) && (c || !d)");
    }

    #[test]
    fn a_chain_says_nothing_twice_unless_that_matters() {
        assert_eq!(name("a").and(name("b").and(name("a"))).to_string(), "a && b");
        assert_eq!(name("a").infix("^", name("b").infix("^", name("a"))).to_string(), "a ^ b ^ a");
    }

    #[test]
    fn a_number_has_its_type_where_nothing_else_gives_it() {
        let number = Expression::Number(0x12345u32.into(), Native::Unsigned(64));
        assert_eq!(number.infix(">>", name("n")).to_string(), "0x1_2345_u64 >> n");
    }
}
