//! Pure operators and folds. A wide one outside any loop becomes several values, between which a stage may end.

use num_bigint::BigUint;
use twinwatch_circuit::{AxisId, Node, Op, Operation, SectionId, bits_for};
use twinwatch_hdl::Module;

use super::draft::{Draft, output};
use crate::dataflow::{Expr, Kind, Output, Pin, Source, gates, values_in};
use crate::expr::Operator;

/// A longer carry chain does not fit a fast clock.
const LONGEST_CARRY: u64 = 32;
/// A comparison is cut sooner, since only one bit has to be carried from piece to piece.
const LONGEST_COMPARISON: u64 = 24;
/// How many bits a sum of ones takes in one step.
const COUNTED_AT_ONCE: u64 = 4;

/// What a node computes from its operands.
pub fn lower(draft: &mut Draft, node: Node, section: SectionId) -> Expr {
    let Operation { op, args, width, name, .. } = &draft.circuit[node];
    let width = u64::from(*width);
    let first_new = draft.flow.values.len();
    let expr = match *op {
        Op::First(axis) => return first(draft, node, axis, section),
        Op::Slot(axis) => return Expr::Slot(axis, width),
        Op::Any(axis) => draft.expr(args[0]).and(draft.across(args[1], axis).reduce(Operator::Any)),
        Op::Count(axis) => {
            let bits = draft.across(args[1], axis);
            let count = count_ones(draft, &draft.name(node), bits);
            draft.expr(args[0]).mux(count, Expr::word(width, 0u32))
        }
        _ => pure(draft, node),
    };
    let is_alias = matches!(op, Op::And | Op::Or | Op::Mux) && matches!(expr, Expr::Bits(_));
    let is_glue = name.is_none() && matches!(op, Op::Not | Op::ZeroExtend);
    if is_alias || is_glue || expr.leaves().is_empty() {
        return expr;
    }
    let whole = whole_comparison(draft, node, &expr).filter(|(parts, _)| parts.0 >= first_new);
    let value = draft.push(draft.name(node), width, expr.axes(), Source::Logic { expr, whole });
    draft.flow.values[value.0].has_role = name.is_some();
    draft.flow.read(value)
}

/// If a comparison was split: the value with its parts, and the comparison in one piece.
fn whole_comparison(draft: &Draft, node: Node, expr: &Expr) -> Option<(crate::dataflow::ValueId, Expr)> {
    let Operation { op: Op::Equal, args, .. } = &draft.circuit[node] else { return None };
    let Expr::Apply(Operator::All, ..) = expr else { return None };
    Some((values_in(expr).next()?, draft.expr(args[0]).binary(Operator::Equal, draft.expr(args[1]))))
}

fn pure(draft: &mut Draft, node: Node) -> Expr {
    let Operation { op, args, width, .. } = &draft.circuit[node];
    let mut operands: Vec<Expr> = args.iter().map(|&arg| draft.expr(arg)).collect();
    if let Some(value) = constants(&operands).and_then(|values| op.evaluate(&values, *width)) {
        return Expr::word((*width).into(), value);
    }
    let width = u64::from(*width);
    let may_split = !draft.forms.is_plain && !draft.loops.is_in_loop(node);
    let operand_width = operands[0].width();
    let mut next = || operands.remove(0);
    match op {
        Op::Not => next().not(),
        Op::And => next().and(next()),
        Op::Or => next().or(next()),
        Op::Mux => next().mux(next(), next()),
        Op::ZeroExtend => next().zero_extend(width),
        Op::Equal if may_split => equal(draft, node, next(), next()),
        Op::Less if may_split && operand_width > LONGEST_COMPARISON => less(draft, node, next(), next()),
        Op::Add if may_split && width > LONGEST_CARRY => sum(draft, node, Operator::Add, next(), next()),
        Op::Sub if may_split && width > LONGEST_CARRY => sum(draft, node, Operator::Sub, next(), next()),
        Op::Xor => next().binary(Operator::Xor, next()),
        Op::Add => next().binary(Operator::Add, next()),
        Op::Sub => next().binary(Operator::Sub, next()),
        Op::Mul => next().binary(Operator::Mul, next()),
        Op::Div => next().binary(Operator::Div, next()),
        Op::Rem => next().binary(Operator::Rem, next()),
        Op::ShiftRight => next().binary(Operator::ShiftRight, next()),
        Op::Equal => next().binary(Operator::Equal, next()),
        Op::Less => next().binary(Operator::Less, next()),
        Op::Slice(low) => draft.select(&draft.name(args[0]), next(), (*low).into(), width),
        Op::SignExtend => {
            let word = next();
            let sign = draft.select(&draft.name(args[0]), word.clone(), operand_width - 1, 1);
            Expr::concat([sign.repeat(width - operand_width), word])
        }
        Op::Popcount => count_ones(draft, &draft.name(node), next()),
        Op::Concat => Expr::concat(operands),
        Op::Rom(table) => Expr::Apply(Operator::Rom(table.clone()), operands, width),
        _ => unreachable!("{op:?} reads state"),
    }
}

fn constants(operands: &[Expr]) -> Option<Vec<(&BigUint, u32)>> {
    operands
        .iter()
        .map(|it| if let Expr::Const(value, width) = it { Some((value, *width as u32)) } else { None })
        .collect()
}

/// An expression as a net, from which Verilog can select bits.
fn selectable(draft: &mut Draft, name: &str, expr: Expr) -> Expr {
    if matches!(expr, Expr::Bits(_)) { expr } else { draft.logic(name.to_owned(), expr) }
}

/// Whether a node is some of what a RAM gives, which comes late in its clock.
fn comes_from_ram(draft: &Draft, node: Node) -> bool {
    match draft.circuit[node].op {
        Op::Read(..) | Op::ReadThrough(_) => true,
        Op::Slice(_) => comes_from_ram(draft, draft.circuit[node].args[0]),
        _ => false,
    }
}

fn equal(draft: &mut Draft, node: Node, a: Expr, b: Expr) -> Expr {
    let width = a.width();
    let at_once = match &draft.circuit[node].args {
        args if args.iter().any(|&arg| comes_from_ram(draft, arg)) => 4,
        _ if matches!(b, Expr::Const(..)) => 16,
        _ => 8,
    };
    if width <= at_once {
        return a.binary(Operator::Equal, b);
    }
    let name = format!("{}_parts", draft.name(node));
    let [a, b] = [a, b].map(|operand| selectable(draft, &name, operand));
    let mut parts = Vec::new();
    for low in (0..width).step_by(at_once as usize) {
        let [a, b] = [&a, &b].map(|operand| draft.select(&name, operand.clone(), low, at_once.min(width - low)));
        parts.push(a.binary(Operator::Equal, b));
    }
    draft.logic(name, Expr::concat(parts.into_iter().rev())).reduce(Operator::All)
}

/// Both operands in pieces that each fit a carry chain, from the least significant on.
fn pieces(draft: &mut Draft, node: Node, operands: [Expr; 2]) -> Vec<[Expr; 2]> {
    let width = operands[0].width();
    let step = width.div_ceil(width.div_ceil(LONGEST_CARRY * 3 / 4));
    let names = [0, 1].map(|index| draft.name(draft.circuit[node].args[index]));
    let operands = [0, 1].map(|index| selectable(draft, &names[index], operands[index].clone()));
    let piece = |low: u64| {
        [0, 1].map(|index| {
            draft.field(format!("{}_part", names[index]), operands[index].clone(), low, step.min(width - low))
        })
    };
    (0..width).step_by(step as usize).map(piece).collect()
}

fn less(draft: &mut Draft, node: Node, a: Expr, b: Expr) -> Expr {
    let name = format!("{}_so_far", draft.name(node));
    let compare = |below: Option<Expr>, [a, b]: [Expr; 2], draft: &mut Draft| match below {
        None => a.binary(Operator::Less, b),
        Some(below) => {
            let below = draft.logic(name.clone(), below);
            Expr::concat([a, Expr::bit(false)]).binary(Operator::Less, Expr::concat([b, below]))
        }
    };
    // Low pieces that cannot be less decide nothing, and linters refuse them.
    let is_never_less = |piece: &[Expr; 2]| match piece {
        [Expr::Const(a, width), _] => a.count_ones() == *width,
        [_, Expr::Const(b, _)] => *b == BigUint::ZERO,
        _ => false,
    };
    let pieces = pieces(draft, node, [a, b]).into_iter().skip_while(is_never_less);
    pieces.fold(None, |below, piece| Some(compare(below, piece, draft))).unwrap_or(Expr::bit(false))
}

/// A sum or a difference. The carry enters each piece through one more bit below it, and leaves through one above.
fn sum(draft: &mut Draft, node: Node, operator: Operator, a: Expr, b: Expr) -> Expr {
    let name = format!("{}_part", draft.name(node));
    let pieces = pieces(draft, node, [a, b]);
    let count = pieces.len();
    let mut carry: Option<Expr> = None;
    let mut results = Vec::new();
    for (index, [a, b]) in pieces.into_iter().enumerate() {
        let width = a.width();
        let below = u64::from(carry.is_some());
        let above = u64::from(index + 1 < count);
        let [a, b] = match carry.take() {
            Some(carry) => [Expr::concat([a, Expr::bit(operator == Operator::Add)]), Expr::concat([b, carry])],
            None => [a, b],
        }
        .map(|operand| operand.zero_extend(above + width + below));
        let result = draft.logic(name.clone(), a.binary(operator.clone(), b));
        results.push(draft.field(name.clone(), result.clone(), below, width));
        carry = (above == 1).then(|| draft.field(format!("{}_carry", draft.name(node)), result, below + width, 1));
    }
    Expr::concat(results.into_iter().rev())
}

/// The number of ones, as a tree of sums.
fn count_ones(draft: &mut Draft, name: &str, bits: Expr) -> Expr {
    let part = format!("{name}_part");
    let count = bits.width();
    let bits = selectable(draft, &part, bits);
    let terms: Vec<Expr> = if count <= COUNTED_AT_ONCE {
        (0..count).map(|bit| draft.select(&part, bits.clone(), bit, 1)).collect()
    } else {
        let half = |(low, width): (u64, u64)| {
            let half = draft.select(&part, bits.clone(), low, width);
            let ones = count_ones(draft, name, half);
            draft.logic(part.clone(), ones)
        };
        [(0, count / 2), (count / 2, count - count / 2)].map(half).into()
    };
    let terms = terms.into_iter().map(|term| term.zero_extend(bits_for(count).into()));
    terms.reduce(|sum, term| sum.binary(Operator::Add, term)).expect("a word has bits")
}

fn first(draft: &mut Draft, node: Node, axis: AxisId, section: SectionId) -> Expr {
    let args = &draft.circuit[node].args;
    let hits = draft.across(args[1], axis);
    let none = Expr::word(hits.width(), 0u32);
    let hits = draft.expr(args[0]).mux(hits, none);
    let values = draft.across(args[2], axis);
    first_of(draft, &draft.name(node), section, hits, values)
}

/// The value of the lowest slot that is hit, or 0.
pub fn first_of(draft: &mut Draft, name: &str, section: SectionId, hits: Expr, values: Expr) -> Expr {
    let slots = hits.width();
    let width = values.width() / slots;
    let element =
        draft.element(name, section, Kind::Instance(Module::First, vec![("SLOTS", slots), ("WIDTH", width)]), None);
    draft.flow.elements[element.0].axes = Expr::concat([hits.clone(), values.clone()]).axes();
    draft.connect(element, [Pin::new("hits", hits, 0, 0), Pin::new("values", values, 0, 0)]);
    let chosen = Output { follows_pins: true, ..output(element, "value", 15 + gates(2 * slots)) };
    let value = draft.output(name.to_owned(), width, chosen);
    draft.flow.read(value)
}
