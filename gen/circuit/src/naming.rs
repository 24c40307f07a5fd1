//! Names for nodes that a reader of generated code can follow.

use rustc_hash::FxHashMap;

use crate::{Circuit, Node, Op, Operation};

/// A name made from those of its operands may be this long.
const LONGEST_DERIVED: usize = 32;

/// `text` with every run of characters that cannot be in a name replaced by one `_`.
pub fn legal(text: &str) -> String {
    let words: Vec<&str> =
        text.split(|c: char| !(c.is_ascii_alphanumeric() || c == '_')).filter(|word| !word.is_empty()).collect();
    words.join("_")
}

/// What to call each node: what the planner calls it, what it drives, or what it is made of.
pub fn node_names(circuit: &Circuit) -> Vec<String> {
    let mut purposes: FxHashMap<Node, String> = FxHashMap::default();
    for register in circuit.registers.iter().rev() {
        let is_flag = circuit.constant(register.next).is_some();
        purposes.insert(register.enable, format!("{}_{}", register.name, if is_flag { "now" } else { "enable" }));
        purposes.insert(register.next, format!("{}_next", register.name));
    }
    for memory in circuit.memories.iter().rev() {
        purposes.extend([
            (memory.write, format!("{}_write", memory.name)),
            (memory.address, format!("{}_address", memory.name)),
        ]);
    }
    let mut names: Vec<String> = Vec::new();
    for node in circuit.all_nodes() {
        let Operation { op, args, name, .. } = &circuit[node];
        let operands: Vec<&str> = args.iter().map(|arg| names[arg.0].as_str()).collect();
        let name = match (name, op, op.state(circuit)) {
            (Some(name), ..) => name.clone(),
            (_, Op::Const(value), _) => value.to_string(),
            (_, Op::Input(input), _) => circuit.inputs[*input].name.clone(),
            (_, Op::Live(_), Some(pool)) => format!("{}_live", circuit.label(pool).0),
            (_, Op::Port(port, _), _) => format!("{}_{}", operands[0], format!("{port:?}").to_lowercase()),
            (.., Some(state)) => circuit.label(state).0.to_owned(),
            _ => purposes.remove(&node).unwrap_or_else(|| derived_name(op, &operands)),
        };
        names.push(legal(&name));
    }
    names
}

fn derived_name(op: &Op, operands: &[&str]) -> String {
    let joined = |word: &str| operands.join(&format!("_{word}_"));
    let (name, fallback) = match op {
        Op::Not => (format!("not_{}", operands[0]), "inverse"),
        Op::And => (joined("and"), "both"),
        Op::Or => (joined("or"), "either"),
        Op::Xor => (joined("xor"), "mixed"),
        Op::Add => (joined("plus"), "sum"),
        Op::Sub => (joined("minus"), "difference"),
        Op::Mul => (joined("times"), "product"),
        Op::Div => (joined("by"), "quotient"),
        Op::Rem => (joined("mod"), "remainder"),
        Op::ShiftRight => (format!("{}_shifted", operands[0]), "shifted"),
        Op::Equal => (joined("is"), "equal"),
        Op::Less => (joined("below"), "less"),
        Op::Mux => (operands[1..].join("_or_"), "chosen"),
        Op::Concat => (operands.join("_"), "joined"),
        Op::Popcount => (format!("ones_of_{}", operands[0]), "ones"),
        Op::ZeroExtend | Op::SignExtend => (format!("{}_wide", operands[0]), "wide"),
        Op::Slice(_) => (format!("{}_bits", operands[0]), "bits"),
        Op::Rom(_) => (format!("class_of_{}", operands[0]), "class"),
        Op::Count(_) => (String::new(), "slot_count"),
        Op::Any(_) => (String::new(), "any_slot"),
        Op::First(_) => (String::new(), "first_slot"),
        _ => (String::new(), "slot"),
    };
    let is_readable = name.len() <= LONGEST_DERIVED && name.starts_with(|c: char| c.is_ascii_alphabetic());
    if is_readable { name } else { fallback.to_owned() }
}
