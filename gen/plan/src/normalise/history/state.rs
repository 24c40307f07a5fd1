//! A past operator as state and terms of the present.

use num_bigint::BigInt;
use twinwatch_lang::{Bound, Diagnostic, MAX_WIDTH, Op, Range, Spec, TermId, Terms, Type};

use crate::limits::Planned;
use crate::rewrite::Rewrite;

/// The value of a past operator, and each part of its state with its next value. Every part starts at 0.
pub struct Unfolded {
    pub now: TermId,
    pub state: Vec<(TermId, TermId)>,
}

/// One less than a part of the state, down to 0.
pub fn counted_down(terms: &mut Terms, part: TermId) -> TermId {
    let operands = [terms.plus(part, &BigInt::from(-1)), terms.int(0)];
    terms.make(Op::Max, &operands)
}

/// `operands` stand for those of `past`. `new_part` gives the term that reads a new part of the state.
pub fn unfolded(
    spec: &mut Spec,
    past: TermId,
    operands: &[TermId],
    mut new_part: impl FnMut(&mut Spec, Range) -> TermId,
) -> Planned<Unfolded> {
    let Op::Once(Some(Bound { low, high })) = spec.terms[past].op else {
        let held = new_part(spec, spec.terms.range(past).clone());
        let terms = &mut spec.terms;
        let (now, next) = match terms[past].op {
            Op::Prev => (held, terms.make(Op::If, &[operands[1], operands[0], held])),
            _ => {
                let kept = if let [kept, _] = operands { terms.and(*kept, held) } else { held };
                let holds = terms.or(operands[operands.len() - 1], kept);
                (holds, holds)
            }
        };
        return Ok(Unfolded { now, state: vec![(held, next)] });
    };
    if low > MAX_WIDTH.into() {
        let message = format!("beside a frozen or quantified value, a bound starts at most {MAX_WIDTH} events back");
        return Err(Diagnostic::error(spec.terms.facts(past).span, message));
    }
    let mut unfolded = Unfolded { now: operands[0], state: Vec::new() };
    if low > 0 {
        let ty = Type::unsigned(low as u32);
        let line = new_part(spec, ty.range());
        let terms = &mut spec.terms;
        let longer = terms.make(Op::Concat(1), &[line, unfolded.now]);
        unfolded.state.push((line, terms.make(Op::Wrap(ty), &[longer])));
        let last = terms.int(low - 1);
        unfolded.now = terms.make(Op::ShiftRight, &[line, last]);
    }
    if high > low {
        let left = new_part(spec, Range::new(0, high - low));
        let terms = &mut spec.terms;
        let [zero, full] = [0, high - low].map(|events| terms.int(events));
        let running = counted_down(terms, left);
        unfolded.state.push((left, terms.make(Op::If, &[unfolded.now, full, running])));
        let lingers = terms.make(Op::Less, &[zero, left]);
        unfolded.now = terms.or(unfolded.now, lingers);
    }
    Ok(unfolded)
}
