//! BDDs within a budget.

pub use biodivine_lib_bdd::Bdd;
use biodivine_lib_bdd::{BddNode, BddPointer, BddVariable, op_function};

pub const MAX_VARIABLES: u16 = 16384;
const MAX_NODES: usize = 50_000;

/// A BDD would pass its budget.
#[derive(Debug)]
pub struct TooLarge;

/// A BDD from its nodes after the terminal for false. A set of variables would give the same, but names them all first.
fn of_nodes(nodes: &[BddNode]) -> Bdd {
    Bdd::from_nodes(&[&[BddNode::mk_zero(MAX_VARIABLES)], nodes].concat()).expect("the nodes are in order")
}

pub fn constant(value: bool) -> Bdd {
    of_nodes(&[BddNode::mk_one(MAX_VARIABLES)][..value.into()])
}

/// Whether any of some variables is set. They come in order.
pub fn any_is_set(variables: impl DoubleEndedIterator<Item = BddVariable>) -> Bdd {
    let mut nodes = vec![BddNode::mk_one(MAX_VARIABLES)];
    for variable in variables.rev() {
        let otherwise = if nodes.len() == 1 { BddPointer::zero() } else { BddPointer::from_index(nodes.len()) };
        nodes.push(BddNode::mk_node(variable, otherwise, BddPointer::one()));
    }
    if nodes.len() == 1 { constant(false) } else { of_nodes(&nodes) }
}

pub fn and(a: &Bdd, b: &Bdd) -> Result<Bdd, TooLarge> {
    Bdd::binary_op_with_limit(MAX_NODES, a, b, op_function::and).ok_or(TooLarge)
}

pub fn or(a: &Bdd, b: &Bdd) -> Result<Bdd, TooLarge> {
    or_within(MAX_NODES, a, b).ok_or(TooLarge)
}

/// The disjunction, unless it has more than `most_nodes`.
pub fn or_within(most_nodes: usize, a: &Bdd, b: &Bdd) -> Option<Bdd> {
    Bdd::binary_op_with_limit(most_nodes, a, b, op_function::or)
}

pub fn implies(a: &Bdd, b: &Bdd) -> bool {
    Bdd::binary_op_with_limit(1, a, b, op_function::and_not).is_some_and(|rest| rest.is_false())
}

/// Whether both can hold. It stops at the first node of their conjunction, which could be vast.
pub fn overlap(a: &Bdd, b: &Bdd) -> bool {
    Bdd::binary_op_with_limit(1, a, b, op_function::and).is_none_or(|both| !both.is_false())
}

/// Whether any of `parts` holds.
pub fn any<'a>(parts: impl IntoIterator<Item = &'a Bdd>) -> Result<Bdd, TooLarge> {
    parts.into_iter().try_fold(constant(false), |any, part| or(&any, part))
}
