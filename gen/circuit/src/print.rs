//! The circuit as text, for those who work on the compiler or doubt it.

use std::fmt::{self, Display, Formatter};

use crate::*;

impl Display for Node {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

fn list(nodes: &[Node]) -> String {
    nodes.iter().map(|node| format!(" {node}")).collect()
}

fn over(axes: &[AxisId]) -> String {
    axes.iter().map(|axis| format!("[i{}]", axis.0)).collect()
}

impl Circuit {
    fn operator_text(&self, op: &Op) -> String {
        match op {
            Op::Const(value) => value.to_string(),
            Op::Input(index) => format!("input {}", self.inputs[*index].name),
            Op::Register(id, axes) => format!("register {}{}", self[*id].name, over(axes)),
            Op::Read(id, axis) => format!("read {}{}", self[*id].name, over(axis.as_slice())),
            Op::Lookup(id) => format!("lookup {}", self[*id].name),
            Op::Allocate(id) => format!("allocate {}", self[*id].name),
            Op::Compare(id) => format!("compare {}", self[*id].name),
            _ => format!("{op:?}").replace("AxisId", "i").to_lowercase(),
        }
    }
}

impl Display for Circuit {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for node in self.all_nodes() {
            let Operation { op, args, width, axes, name } = &self[node];
            let name = name.as_ref().map_or(String::new(), |name| format!("  // {name}"));
            writeln!(f, "{node}{}: u{width} = {}{}{name}", over(axes), self.operator_text(op), list(args))?;
        }
        for Register { name, width, axes, start, enable, next, on_allocate, .. } in &self.registers {
            let allocated = if on_allocate.is_empty() { String::new() } else { format!(", new{}", list(on_allocate)) };
            writeln!(f, "register {name}{}: u{width} = {start}, next {next} if {enable}{allocated}", over(axes))?;
        }
        for Table { name, key_width, kind, clear, .. } in &self.tables {
            writeln!(f, "table {name}: u{key_width}, {kind:?}, clear if {clear}")?;
        }
        for Memory { name, width, depth, axis, write, value, .. } in &self.memories {
            writeln!(f, "memory {name}{}: {depth} x u{width}, write {value} if {write}", over(axis.as_slice()))?;
        }
        for Pool { name, slots, axis, .. } in &self.pools {
            writeln!(f, "pool {name}{}: {slots} slots", over(&[*axis]))?;
        }
        for (occasion, assignments) in [("loss", &self.on_loss), ("restart", &self.on_restart)] {
            for &(register, value) in assignments {
                writeln!(f, "on {occasion} {} = {value}", self[register].name)?;
            }
        }
        self.outputs.iter().try_for_each(|output| writeln!(f, "output {}", self[output.register].name))
    }
}
