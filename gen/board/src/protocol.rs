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
    let circuit @ Circuit { tables, memories, pools, .. } = &plan.circuit;
    // The text of a circuit leaves out some of what drives its stores.
    let text = format!("{}{circuit}{tables:?}{memories:?}{pools:?}", inputs.collect::<String>());
    Crc::<u64>::new(&CRC_64_XZ).checksum(text.as_bytes())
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

/// How many bytes each input takes in a [`Message::Event`].
pub fn input_bytes(circuit: &Circuit) -> impl Iterator<Item = usize> {
    circuit.inputs.iter().map(|input| input.width.div_ceil(u8::BITS) as usize)
}

/// The 64-bit words of each input, given those of all.
pub fn split_inputs<'a>(circuit: &'a Circuit, mut event: &'a [u64]) -> impl Iterator<Item = &'a [u64]> {
    input_bytes(circuit).map(move |bytes| event.split_off(..bytes.div_ceil(8)).unwrap_or_default())
}

/// The frame for an event, given the words of all its inputs.
pub fn event_frame(circuit: &Circuit, sequence: u32, event: &[u64]) -> Vec<u8> {
    let inputs = split_inputs(circuit, event).zip(input_bytes(circuit));
    let inputs = inputs.flat_map(|(words, bytes)| words.iter().flat_map(|word| word.to_le_bytes()).take(bytes));
    frame(&Message::Event { sequence, inputs: &inputs.collect::<Vec<u8>>() })
}
