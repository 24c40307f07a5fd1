//! Finding the fastest forms of a circuit's stores with which every loop closes, and the stages for them.

use std::ops::RangeInclusive;

use twinwatch_circuit::Circuit;

use crate::dataflow::Dataflow;
use crate::forms::{Forms, Store};
use crate::loops::Loops;
use crate::lower::lower;
use crate::schedule::{Earliest, MAX_LATENCY, Schedule, Scheduler, Units};

/// Each try lowers the whole circuit, so only this many stores fall back one by one, and are tried again afterwards.
const FEW_FALLS: usize = 16;

pub struct Pipeline {
    pub flow: Dataflow,
    pub schedule: Schedule,
}

impl Pipeline {
    /// A pipeline whose latency is in `wanted` unless its stores alone take longer, and is at most [`MAX_LATENCY`].
    pub fn new(circuit: &Circuit, wanted: RangeInclusive<u32>) -> Pipeline {
        let (flow, units, earliest) = within_latency(circuit, &wanted);
        let schedule = Scheduler::new(&flow, &units).schedule(earliest);
        Pipeline { flow, schedule }
    }

    /// No pipeline at all, with stores that answer at once.
    pub fn plain(circuit: &Circuit) -> Pipeline {
        let (flow, units) = close_loops(circuit, &Loops::new(circuit), &mut Forms::plain());
        let schedule = Scheduler::new(&flow, &units).flat();
        Pipeline { flow, schedule }
    }
}

/// What the Verilog of a circuit takes.
pub struct Footprint {
    /// The number of clocks from an event to its flags.
    pub latency: u32,
    /// The 4-kbit block RAMs on an iCE40. Yosys finds fewer where it sees that stored bits are constant.
    pub ice40_block_rams: u64,
}

impl Footprint {
    /// Works it out, which is quicker than generating the monitor.
    pub fn of(circuit: &Circuit) -> Footprint {
        let (flow, _, Earliest { latency, .. }) = within_latency(circuit, &(1..=MAX_LATENCY));
        let live = flow.elements.iter().zip(flow.cone(&flow.outputs).elements).filter(|(_, is_live)| *is_live);
        let block_rams = live.map(|(element, _)| element.block_rams * flow.extent(&element.axes));
        Footprint { latency, ice40_block_rams: block_rams.sum() }
    }
}

fn within_latency(circuit: &Circuit, wanted: &RangeInclusive<u32>) -> (Dataflow, Units, Earliest) {
    let loops = Loops::new(circuit);
    let mut forms = Forms::default();
    loop {
        let (flow, units) = close_loops(circuit, &loops, &mut forms);
        let earliest = Scheduler::new(&flow, &units).earliest(wanted);
        let stores = flow.elements.iter().filter_map(|element| element.store);
        if earliest.latency <= MAX_LATENCY
            || forms.fall_back(stores.filter(|it| !matches!(it, Store::Register(_)))).is_none()
        {
            return (flow, units, earliest);
        }
    }
}

fn close_loops(circuit: &Circuit, loops: &Loops, forms: &mut Forms) -> (Dataflow, Units) {
    let mut fallen = Vec::new();
    let mut best = loop {
        let flow = lower(circuit, loops, forms);
        match Units::new(&flow) {
            Ok(units) => break (flow, units),
            Err(open) => {
                let before = fallen.len();
                for elements in &open[..if before < FEW_FALLS { 1 } else { open.len() }] {
                    let stores = elements.iter().filter_map(|element| flow.elements[element.0].store);
                    fallen.extend(forms.fall_back(stores));
                }
                assert!(fallen.len() > before, "a loop of plain stores always closes");
            }
        }
    };
    // A later fall may have made an earlier one needless.
    for store in fallen.into_iter().rev().skip(1).take(FEW_FALLS) {
        let mut faster = forms.with_step_undone(store);
        let flow = lower(circuit, loops, &mut faster);
        if let Ok(units) = Units::new(&flow) {
            *forms = faster;
            best = (flow, units);
        }
    }
    best
}
