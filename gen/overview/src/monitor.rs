//! A monitor as a whole.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use twinwatch_circuit::{Circuit, Role};
use twinwatch_plan::counted;
use twinwatch_report::{Monitor, Refused};
use twinwatch_verilog::Footprint;

use crate::links::Links;
use crate::property::PropertyOverview;

/// Past this many lanes, the distributed monitor is only worked out on request.
const MANY_LANES: usize = 32;

/// How each property of a monitor is monitored, and what all that costs. It displays as text, and serialises.
#[derive(Serialize)]
pub struct Overview {
    name: String,
    properties: Vec<PropertyOverview>,
    #[serde(flatten)]
    flags_only: Cost,
    with_witness: Cost,
    latency: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    links: Option<Links>,
}

#[derive(Serialize)]
struct Cost {
    state_bits: u64,
    ram_bytes: u64,
    block_rams: u64,
}

impl Cost {
    fn new(circuit: &Circuit, ram_bytes: u64, block_rams: u64) -> Cost {
        Cost { state_bits: circuit.all_state().map(|state| circuit.bits(state)).sum(), ram_bytes, block_rams }
    }
}

impl Overview {
    /// The overview of a monitor for a device. With `all_links`, it has every link between lanes, however many.
    pub fn new(monitor: &Monitor, all_links: bool) -> Result<Overview, Refused> {
        let circuit = &monitor.plan.circuit;
        let flags_only = twinwatch_circuit::prune(circuit.clone(), |output| matches!(output.role, Role::Flag(..)));
        let [bytes, bytes_with_witness] = twinwatch_rust::monitor_bytes(circuit);
        let lanes: usize = monitor.spec.lanes.iter().map(|group| group.inputs.len()).sum();
        let split = monitor.split(all_links || (1..=MANY_LANES).contains(&lanes))?;
        let footprint = Footprint::of(circuit);
        let has_no_store = flags_only.tables.is_empty() && flags_only.memories.is_empty();
        let block_rams = if has_no_store { 0 } else { Footprint::of(&flags_only).ice40_block_rams };
        Ok(Overview {
            name: monitor.stem.clone(),
            properties: monitor.plan.properties.iter().map(|it| PropertyOverview::new(it, &flags_only)).collect(),
            flags_only: Cost::new(&flags_only, bytes, block_rams),
            with_witness: Cost::new(circuit, bytes_with_witness, footprint.ice40_block_rams),
            latency: footprint.latency,
            links: split.map(|split| Links::new(&split, all_links)),
        })
    }
}

impl Display for Overview {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.properties.iter().try_for_each(|property| writeln!(f, "{property}"))?;
        let Overview { name, flags_only: less, with_witness: more, .. } = self;
        writeln!(f, "monitor {name}")?;
        writeln!(f, "  state       {} bits; {} with the witness", less.state_bits, more.state_bits)?;
        writeln!(f, "  RAM         {} bytes in firmware; {} with the witness", less.ram_bytes, more.ram_bytes)?;
        writeln!(f, "  block RAMs  {} on an iCE40; {} with the witness", less.block_rams, more.block_rams)?;
        writeln!(f, "  latency     {} in Verilog", counted(self.latency.into(), "clock"))?;
        self.links.iter().try_for_each(|links| write!(f, "\n{links}"))
    }
}
