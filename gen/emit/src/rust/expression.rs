//! Pure operators as expressions. A word sits in the smallest native type that holds it, with zeros above it.

use num_bigint::BigUint;
use twinwatch_circuit::{Node, Op, Operation, ones};

use super::step::Step;
use super::types::{Native, word};

/// A longer expression gets a name before it becomes an operand.
const LONGEST_OPERAND: usize = 44;

#[derive(Clone, PartialEq)]
pub struct Expression {
    pub text: String,
    pub ty: Native,
    shape: Shape,
}

#[derive(Clone, PartialEq)]
enum Shape {
    /// A number, which takes its type from its surroundings.
    Number,
    /// A name, a field or a call.
    Primary,
    /// `!` and this operand.
    Negation(Box<Expression>),
    /// An infix operator, which starts at this byte.
    Infix(&'static str, usize),
}

impl Expression {
    pub fn primary(text: impl Into<String>, ty: Native) -> Expression {
        Expression { text: text.into(), ty, shape: Shape::Primary }
    }

    pub fn is_simple(&self) -> bool {
        matches!(self.shape, Shape::Number | Shape::Primary) && !self.text.contains('(')
    }

    /// The text where nothing around it says what its type is.
    pub fn typed(&self) -> String {
        if self.shape == Shape::Number { format!("{}_{}", self.text, self.ty) } else { self.text.clone() }
    }

    fn receiver(&self) -> String {
        if matches!(self.shape, Shape::Number | Shape::Primary) { self.typed() } else { format!("({})", self.text) }
    }

    /// The text as an operand of `operator`.
    pub fn under(&self, operator: &str) -> String {
        match self.shape {
            Shape::Infix("==" | "!=" | "<" | ">=" | "<=" | ">", _) if matches!(operator, "&&" | "||") => {
                self.text.clone()
            }
            Shape::Infix(own, _) if own != operator || !matches!(own, "&&" | "||" | "&" | "|" | "^") => {
                format!("({})", self.text)
            }
            _ => self.text.clone(),
        }
    }

    pub fn negated(&self) -> Expression {
        let (text, shape) = match &self.shape {
            Shape::Negation(operand) => return (**operand).clone(),
            &Shape::Infix(own @ ("==" | "<" | ">"), at) => {
                let opposite = if own == "==" {
                    "!="
                } else if own == "<" {
                    ">="
                } else {
                    "<="
                };
                (format!("{}{opposite}{}", &self.text[..at], &self.text[at + own.len()..]), Shape::Infix(opposite, at))
            }
            _ => (format!("!{}", self.under("!")), Shape::Negation(self.clone().into())),
        };
        Expression { text, shape, ty: self.ty }
    }
}

impl Step<'_> {
    pub fn literal(&mut self, value: &BigUint, ty: Native) -> Expression {
        match ty {
            Native::Bool => Expression::primary(value.bit(0).to_string(), ty),
            Native::Words(words) => Expression::primary(self.constants.wide(value, words), ty),
            _ if value.bits() < 4 || value.bits() < 20 && value.count_ones() < value.bits() => {
                Expression { text: value.to_string(), ty, shape: Shape::Number }
            }
            _ => Expression { text: format!("{value:#x}"), ty, shape: Shape::Number },
        }
    }

    /// The expression, or a name for it if it is long.
    pub fn short(&mut self, expression: Expression) -> Expression {
        if expression.text.len() <= LONGEST_OPERAND || expression.is_simple() {
            expression
        } else {
            self.bind("part", &expression)
        }
    }

    pub fn infix(&mut self, left: Expression, operator: &'static str, right: Expression) -> Expression {
        let (left, right) = (self.short(left), self.short(right));
        let is_comparison = matches!(operator, "==" | "<" | ">" | "!=");
        let left_text = if left.shape == Shape::Number && matches!(operator, "<<" | ">>") {
            left.typed()
        } else {
            left.under(operator)
        };
        // A chain loses its parentheses, so `a && (a && b)` would say `a` twice in a row.
        let continues = matches!(right.shape, Shape::Infix(own @ ("&&" | "||" | "&" | "|"), _) if own == operator);
        if continues && right.text.starts_with(&format!("{left_text} {operator} ")) {
            return right;
        }
        let shape = Shape::Infix(operator, left_text.len() + 1);
        Expression {
            text: format!("{left_text} {operator} {}", right.under(operator)),
            ty: if is_comparison { Native::Bool } else { left.ty },
            shape,
        }
    }

    fn method(&mut self, receiver: Expression, call: &str, ty: Native) -> Expression {
        Expression::primary(format!("{}.{call}", self.short(receiver).receiver()), ty)
    }

    fn with_constant(&mut self, left: Expression, operator: &'static str, value: &BigUint) -> Expression {
        let right =
            self.literal(value, if matches!(operator, "<<" | ">>") { Native::Unsigned(u32::BITS) } else { left.ty });
        self.infix(left, operator, right)
    }

    fn shifted(&mut self, value: Expression, operator: &'static str, count: u32) -> Expression {
        if count == 0 {
            value
        } else {
            self.infix(
                value,
                operator,
                Expression { text: count.to_string(), ty: Native::Unsigned(u32::BITS), shape: Shape::Number },
            )
        }
    }

    /// The low `width` bits.
    pub fn masked(&mut self, value: Expression, width: u32) -> Expression {
        if width >= value.ty.bits() { value } else { self.with_constant(value, "&", &ones(width)) }
    }

    pub fn cast(&mut self, value: Expression, to: &str, ty: Native) -> Expression {
        let value = self.short(value);
        let operand = if value.shape == Shape::Number { value.typed() } else { value.under("as") };
        Expression { text: format!("{operand} as {to}"), ty, shape: Shape::Infix("as", 0) }
    }

    /// As many low bits as `to` has.
    pub fn convert(&mut self, value: Expression, to: Native) -> Expression {
        const WIDEST: Native = Native::Unsigned(u128::BITS);
        match (value.ty, to) {
            (from, _) if from == to => value,
            (Native::Words(_), Native::Words(words)) => self.method(value, &format!("resize::<{words}>()"), to),
            (Native::Words(_), _) => {
                let low = self.method(value, "low()", WIDEST);
                self.convert(low, to)
            }
            (_, Native::Words(words)) => {
                let value = self.convert(value, WIDEST);
                Expression::primary(format!("store::Wide::<{words}>::new({})", self.short(value).text), to)
            }
            (_, Native::Bool) => {
                let low = self.masked(value, 1);
                self.with_constant(low, "==", &1u32.into())
            }
            (Native::Bool | Native::Unsigned(_), Native::Unsigned(bits)) if value.ty.bits() < bits => {
                Expression::primary(format!("{to}::from({})", self.short(value).typed()), to)
            }
            _ => self.cast(value, &to.to_string(), to),
        }
    }

    /// A node as an index.
    pub fn index(&mut self, node: Node) -> Expression {
        match &self.circuit[node].op {
            Op::Const(value) => Expression::primary(value.to_string(), Native::Unsigned(u32::BITS)),
            Op::Port(twinwatch_circuit::Port::Slot, request) => {
                self.answer(self.circuit[node].args[0], *request, "slot", Native::Unsigned(u32::BITS))
            }
            _ => {
                let value = self.value(node);
                let index = self.cast(value, "usize", Native::Unsigned(u32::BITS));
                self.short(index)
            }
        }
    }

    /// `value`, of `from` bits, with copies of its top bit up to `width`.
    pub fn sign_extended(&mut self, value: Expression, from: u32, width: u32) -> Expression {
        let (value, sign) = (self.convert(value, word(width)), BigUint::from(1u32) << (from - 1));
        let (biased, sign) = (self.with_constant(value, "^", &sign), self.literal(&sign, word(width)));
        let extended = self.method(biased, &format!("wrapping_sub({})", sign.text), word(width));
        self.masked(extended, width)
    }

    /// A pure operator.
    pub fn pure(&mut self, node: Node) -> Expression {
        let circuit = self.circuit;
        let &Operation { ref op, ref args, width, .. } = &circuit[node];
        let ty = word(width);
        if let Op::Const(value) = op {
            return self.literal(value, ty);
        }
        if let Op::Rom(table) = op {
            let (name, index) = (self.constants.rom(table, ty), self.index(args[0]));
            return Expression::primary(format!("{name}.get({})", index.text), ty);
        }
        let mut operands: Vec<Expression> = args.iter().map(|&arg| self.value(arg)).collect();
        let (first, inner) = (operands.remove(0), circuit[args[0]].width);
        let logical = |word: &'static str, bit: &'static str| if width == 1 { bit } else { word };
        let operator = match op {
            Op::And | Op::Or if width == 1 && first.text == "true" => {
                return if *op == Op::And { operands.remove(0) } else { first };
            }
            Op::And if operands[0].text == "true" => return first,
            Op::And => logical("&", "&&"),
            Op::Or => logical("|", "||"),
            Op::Xor => "^",
            Op::Div => "/",
            Op::Rem => "%",
            Op::Equal => "==",
            Op::Less if first.shape == Shape::Number => return self.infix(operands.remove(0), ">", first),
            Op::Less => "<",
            Op::Not if width == 1 => return self.short(first).negated(),
            Op::Not => return self.with_constant(first, "^", &ones(width)),
            Op::ShiftRight => {
                let count = self.convert(operands.remove(0), Native::Unsigned(u32::BITS));
                return self.infix(first, ">>", count);
            }
            Op::Add | Op::Sub | Op::Mul => {
                let (name, operand) = (format!("{op:?}").to_lowercase(), self.short(operands.remove(0)));
                let result = self.method(first, &format!("wrapping_{name}({})", operand.text), ty);
                return self.masked(result, width);
            }
            Op::Slice(low) => {
                let shifted = self.shifted(first, ">>", *low);
                let narrow = self.convert(shifted, ty);
                return if low + width == inner { narrow } else { self.masked(narrow, width) };
            }
            Op::ZeroExtend => return self.convert(first, ty),
            Op::SignExtend => return self.sign_extended(first, inner, width),
            Op::Popcount => {
                let count = self.method(first, "count_ones()", Native::Unsigned(u32::BITS));
                return self.convert(count, ty);
            }
            Op::Concat => return self.concat(args, [vec![first], operands].concat(), width),
            _ => unreachable!("{op:?} needs statements"),
        };
        self.infix(first, operator, operands.remove(0))
    }

    fn concat(&mut self, args: &[Node], parts: Vec<Expression>, width: u32) -> Expression {
        let (mut joined, mut low) = (None, width);
        for (&arg, part) in args.iter().zip(parts) {
            low -= self.circuit[arg].width;
            let part = match self.circuit.constant(arg) {
                Some(value) if value.bits() == 0 => continue,
                Some(value) => self.literal(&(value << low), word(width)),
                None => {
                    let part = self.convert(part, word(width));
                    self.shifted(part, "<<", low)
                }
            };
            joined = Some(match joined {
                Some(high) => self.infix(high, "|", part),
                None => part,
            });
        }
        joined.expect("constant parts are folded")
    }
}
