//! The whole monitor beside a plain rendering of its circuit, from a reset. Every stored bit becomes a flip-flop.

use askama::Template;
use twinwatch_hdl::Module;
use twinwatch_verilog::{Port, Verilog, module_prefix};

use super::library::with_body;
use super::task::Task;
use crate::ports::shape;

/// Past this many bits of state, even the first clocks take minutes.
pub const MOST_STATE_BITS: u64 = 1 << 16;

#[derive(Template)]
#[template(path = "proof/flat.v", escape = "none")]
struct Miter<'a> {
    monitor: &'a Verilog,
    plain: &'a Verilog,
    compared: &'a [Port],
}

#[derive(Template)]
#[template(path = "proof/colliding_ram.v", escape = "none")]
struct CollidingRam<'a> {
    prefix: &'a str,
}

/// The search of some clocks.
pub fn task(shipped: &str, monitor: &Verilog, plain: &Verilog, compared: &[Port], clocks: u32) -> Task {
    let mut harness = format!("{}{}\n", plain.file.text, Miter { monitor, plain, compared });
    for netlist in &monitor.netlists {
        let prefix = module_prefix(&netlist.name);
        let ram =
            shipped.split_once(&format!("module {prefix}ram ")).and_then(|(_, rest)| rest.split_once("endmodule"));
        if let Some((ram, _)) = ram {
            harness += &format!("module {prefix}ram_cells {ram}endmodule\n");
            harness += &with_body(Module::Ram, &prefix, &format!("{}\n", CollidingRam { prefix: &prefix }));
        }
    }
    let checks = compared.iter().map(|port| port.name.clone()).collect();
    Task { label: "whole", top: format!("{}_flat", monitor.name), harness, checks, clocks, is_miter: true }
}
