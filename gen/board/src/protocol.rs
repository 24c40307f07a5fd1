//! The host's side of the wire protocol: what ties a frame to a spec.

use crc::{CRC_64_XZ, Crc};
use twinwatch_circuit::{Circuit, OutputId};
use twinwatch_lang::{Source, Spec};
use twinwatch_plan::{Plan, Readout};

pub use twinwatch_firmware::board::protocol::*;

/// The speed of a board's console, unless its wiring says otherwise.
pub const DEFAULT_BAUD: u32 = 115_200;

/// Identifies the monitor of a spec that was planned for a device. Comments, layout and the file's name do not count.
pub fn spec_hash(spec: &Spec, plan: &Plan) -> u64 {
    let inputs = spec.inputs.iter().map(|input| {
        let unit = if let Source::Time(exponent) = input.source { Some(exponent) } else { None };
        format!("{} {} {} {unit:?}\n", input.name, input.ty.width, input.ty.signed)
    });
    Crc::<u64>::new(&CRC_64_XZ).checksum(format!("{}{}", inputs.collect::<String>(), plan.circuit).as_bytes())
}

/// The outputs in [`Status::details`] for a property, in order: its reason, its deciding event, and its witness.
pub fn detail_outputs(readout: &Readout) -> Vec<OutputId> {
    let mut outputs = vec![readout.reason, readout.event];
    outputs.extend(readout.instance.as_ref().map(|&(obligation, _)| obligation));
    for run in readout.runs.iter().chain(readout.instance.as_ref().map(|(_, held)| held)) {
        outputs.push(run.first);
        outputs.extend(Some(run.last).filter(|&last| last != run.first));
        outputs.extend(run.values.iter().map(|value| value.at));
    }
    outputs
}

/// How many bytes an output takes in [`Status::details`].
pub fn detail_bytes(circuit: &Circuit, output: OutputId) -> usize {
    circuit[circuit[output].register].width.div_ceil(u8::BITS) as usize
}

/// A message as it goes on the wire.
pub fn frame(message: &Message) -> Vec<u8> {
    let strings = match message {
        Message::Status(status) => status.flags.len() + status.details.len(),
        Message::Event { inputs, .. } => inputs.len(),
        Message::Reset => 0,
    };
    let mut buffer = vec![0; frame_bytes(strings)];
    let length = encode(message, &mut buffer).expect("`frame_bytes` is enough");
    buffer.truncate(length);
    buffer
}
