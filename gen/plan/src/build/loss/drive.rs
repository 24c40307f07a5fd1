//! How the doubt of each piece of state changes at an event.

use twinwatch_circuit::{Node, RegisterId};

use super::doubt::{doubt, is_any_doubted, of_choice, surely};
use super::state::{Forgetting, Store, Subject};
use crate::build::lowering::{Frame, Lowering};
use crate::build::past::Seen;
use crate::expression::Values;

fn next_of_register(lowering: &mut Lowering, id: RegisterId, own: Node) -> Node {
    let operands = [lowering.b[id].enable, lowering.b[id].next, lowering.b.read_register(id, &[])];
    let doubts = [doubt(lowering, operands[0]), doubt(lowering, operands[1]), own];
    let next = of_choice(&mut lowering.b, operands, doubts);
    let Some(&condition) = lowering.doubts.settling.get(&id) else { return next };
    // The condition's past operators cost nothing until they are needed.
    let step = lowering.doubts.recovering(&mut lowering.b, lowering.target);
    let mut frame = Frame::new(Seen { step, reset: lowering.b.bit(false) });
    let condition = lowering.lower(&mut frame, condition);
    let holds = lowering.b.surely(condition);
    let settles = surely(lowering, holds);
    lowering.b.zero_if(settles, next)
}

fn next_of_store(lowering: &mut Lowering, store: Store, left: Node) -> Node {
    let Forgetting { reset, takes, horizon, .. } = lowering.doubts.stores[&store].clone();
    let mut spoilers = vec![doubt(lowering, reset)];
    for (when, word) in takes {
        let is_doubted = is_any_doubted(lowering, [word]);
        spoilers.extend([doubt(lowering, when), lowering.b.and(when, is_doubted)]);
    }
    let is_emptied = surely(lowering, reset);
    let b = &mut lowering.b;
    let (step, steps) = horizon.unwrap_or((b.bit(false), 1));
    let is_over = b.equals(left, 0u32);
    let counts = b.and_not(step, is_over);
    let counts = b.resize(counts, b.width(left));
    let fewer = b.sub(left, counts);
    let all = b.word(b.width(left), steps.max(1));
    let is_spoiled = b.some(spoilers);
    let next = b.mux(is_spoiled, all, fewer);
    b.zero_if(is_emptied, next)
}

/// Drives every register of doubt, and all that their logic reads for the first time.
pub fn drive_doubts(lowering: &mut Lowering) {
    lowering.drive_registers();
    while let Some((&subject, &(register, own))) = lowering.doubts.registers.get_index(lowering.doubts.driven) {
        lowering.doubts.driven += 1;
        let next = match subject {
            Subject::Register(id) => next_of_register(lowering, id, own),
            Subject::Store(store) => next_of_store(lowering, store, own),
            Subject::Rest => own,
        };
        let recovering = lowering.doubts.recovering(&mut lowering.b, lowering.target);
        lowering.b.name(next, &format!("{}_next", lowering.b[register].name));
        lowering.b.drive(register, recovering, next);
        lowering.doubts.lasting.push(next);
        lowering.drive_registers();
    }
    let Some((register, recovering)) = lowering.doubts.recovering else { return };
    let b = &mut lowering.b;
    let are_over: Vec<Node> = lowering.doubts.lasting.iter().map(|&next| b.equals(next, 0u32)).collect();
    let is_over = b.all(are_over);
    let lasts = b.not(is_over);
    b.drive(register, recovering, lasts);
}
