//! Expressions as text.

use std::sync::Arc;

use indexmap::IndexMap;
use num_bigint::BigUint;

use crate::netlist::{Bits, Expr, NetId, Netlist, Operator};

/// An expression that is longer gets a line for each operand.
const LONGEST_LINE: usize = 90;
const CONTINUATION: &str = "\n    ";

/// `[high:0] `, or nothing for one bit.
pub fn range(width: u64) -> String {
    if width == 1 { String::new() } else { format!("[{}:0] ", width - 1) }
}

pub fn literal(value: &BigUint, width: u64) -> String {
    match width {
        1 => format!("1'b{value}"),
        _ if value.bits() <= 16 => format!("{width}'d{value}"),
        _ => format!("{width}'h{value:x}"),
    }
}

pub struct Printer<'a> {
    pub netlist: &'a Netlist,
    /// The name of the function for each table of constants.
    pub roms: &'a IndexMap<Arc<[u64]>, String>,
    /// For each net, whether each slot has a wire of its own.
    pub is_local: &'a [bool],
}

/// What stands between the operands of an operator.
fn infix(expr: &Expr) -> Option<&'static str> {
    let Expr::Apply(operator, operands, width) = expr else { return None };
    Some(match operator {
        Operator::Not if infix(&operands[0]) == Some("==") => "!=",
        Operator::Not if infix(&operands[0]) == Some("<") => ">=",
        Operator::And if *width == 1 => "&&",
        Operator::Or if *width == 1 => "||",
        Operator::And => "&",
        Operator::Or => "|",
        Operator::Xor => "^",
        Operator::Add => "+",
        Operator::Sub => "-",
        Operator::Mul => "*",
        Operator::Div => "/",
        Operator::Rem => "%",
        Operator::ShiftRight => ">>",
        Operator::Equal => "==",
        Operator::Less => "<",
        Operator::Mux => "?",
        _ => return None,
    })
}

/// Parts with something between them, on one line if they fit.
fn joined(parts: &[String], between: &str) -> String {
    let length: usize = parts.iter().map(|part| part.len() + between.len() + 1).sum();
    if length <= LONGEST_LINE && parts.iter().all(|part| !part.contains('\n')) {
        return parts.join(&format!("{between} "));
    }
    let indented: Vec<String> = parts.iter().map(|part| part.replace('\n', "\n  ")).collect();
    indented.join(&format!("{between}{CONTINUATION}"))
}

impl Printer<'_> {
    pub fn bits(&self, &Bits { of, ref strides, low, width }: &Bits<NetId>) -> String {
        let net = &self.netlist.nets[of.0];
        let name = &net.name;
        let (axes, strides): (&[_], &[_]) = if self.is_local[of.0] { (&[], &[]) } else { (&net.axes, strides) };
        let is_whole = width == net.width * self.netlist.extent(axes);
        let term = |&(axis, stride): &(twinwatch_circuit::AxisId, u64)| {
            let genvar = &self.netlist.axes[axis.0].0;
            if stride == 1 { genvar.clone() } else { format!("{stride}*{genvar}") }
        };
        let start: Vec<String> = strides.iter().map(term).chain((low > 0).then(|| low.to_string())).collect();
        match width {
            _ if is_whole && (axes.is_empty() || strides.is_empty()) => name.clone(),
            1 if strides.is_empty() => format!("{name}[{low}]"),
            _ if strides.is_empty() => format!("{name}[{}:{low}]", low + width - 1),
            1 => format!("{name}[{}]", start.join(" + ")),
            _ => format!("{name}[{} +: {width}]", start.join(" + ")),
        }
    }

    /// An operand, in parentheses unless it is a primary.
    fn operand(&self, expr: &Expr) -> String {
        let is_reduction = matches!(expr, Expr::Apply(Operator::Any | Operator::All, ..));
        if infix(expr).is_some() || is_reduction { format!("({})", self.expr(expr)) } else { self.expr(expr) }
    }

    /// The operands of a chain of one associative operator.
    fn chain(&self, expr: &Expr, symbol: &str, parts: &mut Vec<String>) {
        match expr {
            Expr::Apply(_, operands, _) if infix(expr) == Some(symbol) => {
                operands.iter().for_each(|operand| self.chain(operand, symbol, parts));
            }
            _ => parts.push(self.operand(expr)),
        }
    }

    /// The words of a concatenation, with those of the concatenations in it.
    fn words(&self, expr: &Expr, parts: &mut Vec<String>) {
        match expr {
            Expr::Apply(Operator::Concat, operands, _) => {
                operands.iter().for_each(|operand| self.words(operand, parts))
            }
            _ => parts.push(self.expr(expr)),
        }
    }

    pub fn expr(&self, expr: &Expr) -> String {
        let (operator, operands, width) = match expr {
            Expr::Bits(bits) => return self.bits(bits),
            Expr::Const(value, width) => return literal(value, *width),
            Expr::Slot(axis, width) => return format!("{}[{}:0]", self.netlist.axes[axis.0].0, width - 1),
            Expr::Apply(operator, operands, width) => (operator, operands, *width),
        };
        let mut parts = Vec::new();
        match (operator, infix(expr)) {
            (Operator::Mux, _) => {
                let otherwise = &operands[2];
                let otherwise =
                    if infix(otherwise) == Some("?") { self.expr(otherwise) } else { self.operand(otherwise) };
                joined(&[format!("{} ? {}", self.operand(&operands[0]), self.operand(&operands[1])), otherwise], " :")
            }
            (Operator::And | Operator::Or | Operator::Xor | Operator::Add, Some(symbol)) => {
                self.chain(expr, symbol, &mut parts);
                joined(&parts, &format!(" {symbol}"))
            }
            (_, Some(symbol)) => {
                let operands = match &operands[0] {
                    Expr::Apply(_, negated, _) if *operator == Operator::Not => negated,
                    _ => operands,
                };
                joined(&[self.operand(&operands[0]), self.operand(&operands[1])], &format!(" {symbol}"))
            }
            (Operator::Concat, _) => {
                self.words(expr, &mut parts);
                format!("{{{}}}", joined(&parts, ","))
            }
            (Operator::Repeat, _) => format!("{{{}{{{}}}}}", width / operands[0].width(), self.expr(&operands[0])),
            (Operator::Rom(table), _) => format!("{}({})", self.roms[table], self.expr(&operands[0])),
            (Operator::Not, _) => format!("{}{}", if width == 1 { "!" } else { "~" }, self.operand(&operands[0])),
            _ => {
                let symbol = if *operator == Operator::Any { "|" } else { "&" };
                let is_primary = !matches!(operands[0], Expr::Apply(Operator::Not, ..));
                if is_primary {
                    format!("{symbol}{}", self.operand(&operands[0]))
                } else {
                    format!("{symbol}({})", self.expr(&operands[0]))
                }
            }
        }
    }
}
