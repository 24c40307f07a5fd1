//! Which bits of a node are in doubt, from those of its operands.

use twinwatch_circuit::{Builder, Node, Op, Operation, SectionId, ones};

use crate::build::lowering::Lowering;

/// A word as wide as the node. A bit that is clear in it has the same value in the node whatever events were missed.
pub fn doubt(lowering: &mut Lowering, node: Node) -> Node {
    if let Some(&known) = lowering.doubts.nodes.get(&node) {
        return known;
    }
    let Operation { op, args, width, axes, name } = lowering.b[node].clone();
    let doubts: Vec<Node> = args.iter().map(|&arg| doubt(lowering, arg)).collect();
    let Lowering { b, doubts: state, target, .. } = lowering;
    let result = match state.of_read(b, *target, node) {
        Some(own) if args.is_empty() && b.width(own) == width => own,
        own if own.is_some() || !op.is_pure() || !axes.is_empty() => wholly(b, own.iter().chain(&doubts), width),
        _ if doubts.iter().all(|&doubt| b.is_zero(doubt)) => b.word(width, 0u32),
        _ => of_operator(b, &op, &args, &doubts, width),
    };
    if let Some(name) = name {
        let outer = b.enter(SectionId::SHARED);
        b.name(result, &format!("{name}_doubt"));
        b.enter(outer);
    }
    lowering.doubts.nodes.insert(node, result);
    result
}

/// Whether any bit of some nodes is in doubt.
pub fn is_any_doubted(lowering: &mut Lowering, nodes: impl IntoIterator<Item = Node>) -> Node {
    let doubts: Vec<Node> = nodes.into_iter().map(|node| doubt(lowering, node)).collect();
    wholly(&mut lowering.b, &doubts, 1)
}

/// Whether a bit is set beyond doubt.
pub fn surely(lowering: &mut Lowering, bit: Node) -> Node {
    let doubt = doubt(lowering, bit);
    lowering.b.and_not(bit, doubt)
}

/// The doubt of a choice, from its three operands and their doubts.
pub fn of_choice(b: &mut Builder, [condition, then, otherwise]: [Node; 3], doubts: [Node; 3]) -> Node {
    let differing = b.xor(then, otherwise);
    let either = b.or(doubts[1], doubts[2]);
    let unchosen = b.or(differing, either);
    let chosen = b.mux(condition, doubts[1], doubts[2]);
    b.mux(doubts[0], unchosen, chosen)
}

/// Every bit of a word, if any bit of these doubts is set.
fn wholly<'a>(b: &mut Builder, doubts: impl IntoIterator<Item = &'a Node>, width: u32) -> Node {
    let are_clear: Vec<Node> = doubts.into_iter().map(|&doubt| b.equals(doubt, 0u32)).collect();
    let are_clear = b.all(are_clear);
    let all = b.word(width, ones(width));
    b.zero_if(are_clear, all)
}

fn of_operator(b: &mut Builder, op: &Op, args: &[Node], doubts: &[Node], width: u32) -> Node {
    match op {
        Op::Not => doubts[0],
        Op::Xor => b.or(doubts[0], doubts[1]),
        Op::And | Op::Or => {
            // An operand that surely decides the result hides the other's doubt.
            let [first, second] = [0, 1].map(|index| if *op == Op::And { args[index] } else { b.not(args[index]) });
            let second_may_yield = b.or(second, doubts[1]);
            let through_first = b.and(doubts[0], second_may_yield);
            let through_second = b.and(doubts[1], first);
            b.or(through_first, through_second)
        }
        Op::Mux => of_choice(b, [args[0], args[1], args[2]], [doubts[0], doubts[1], doubts[2]]),
        Op::Slice(_) | Op::Concat | Op::ZeroExtend | Op::SignExtend => b.apply(op, doubts, width),
        Op::Equal => {
            let either = b.or(doubts[0], doubts[1]);
            let differing = b.xor(args[0], args[1]);
            let surely_differing = b.and_not(differing, either);
            let may_be_equal = b.equals(surely_differing, 0u32);
            let is_doubted = wholly(b, &[either], 1);
            b.and(is_doubted, may_be_equal)
        }
        _ => wholly(b, doubts, width),
    }
}
