//! The scenes as one VCD, in which all runs start at time 0 and take one clock for each event.

use std::io::Result;

use num_bigint::BigInt;
use vcd::{IdCode, TimescaleUnit, Value, Writer};

use crate::{Scene, Summary};

/// A step takes this many nanoseconds.
const PERIOD: u64 = 10;
const EVENT_BITS: u32 = 48;

/// A variable, with what gives its value at each position.
struct Variable<'a> {
    code: IdCode,
    width: u32,
    value: Box<dyn Fn(u64) -> Option<BigInt> + 'a>,
}

fn declare<'a>(out: &mut Writer<&mut Vec<u8>>, scene: &'a Scene, variables: &mut Vec<Variable<'a>>) -> Result<()> {
    let mut add =
        |out: &mut Writer<&mut Vec<u8>>, name: &str, width: u32, value: Box<dyn Fn(u64) -> Option<BigInt> + 'a>| {
            let name = name.replace("].", "_").replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            out.add_wire(width, &name).map(|code| variables.push(Variable { code, width, value }))
        };
    let deciding = scene.deciding_position();
    add(out, "verdict", 1, Box::new(move |position| Some((Some(position) == deciding).into())))?;
    if scene.runs.len() > 1 {
        add(
            out,
            "differs",
            1,
            Box::new(|position| Some((0..scene.signals.len()).any(|signal| scene.differs(signal, position)).into())),
        )?;
    }
    for run in &scene.runs {
        let name = if run.name.is_empty() { "stream" } else { &run.name };
        add(out, &format!("event_of_{name}"), EVENT_BITS, Box::new(|position| Some(run.at(position)?.event.into())))?;
        out.add_module(name)?;
        for (index, signal) in scene.signals.iter().enumerate() {
            add(out, &signal.name, signal.ty.width, Box::new(move |position| run.at(position)?.values[index].clone()))?;
        }
        out.upscope()?;
    }
    Ok(())
}

/// The witnesses as a waveform, with a scope for each property and in it one for each run.
pub fn waveform(summary: &Summary) -> Result<String> {
    let (mut bytes, mut variables, mut positions) = (Vec::new(), Vec::new(), std::collections::BTreeSet::new());
    let mut out = Writer::new(&mut bytes);
    out.version(summary.signature)?;
    out.timescale(1, TimescaleUnit::NS)?;
    out.add_module("witness")?;
    let clock = out.add_wire(1, "clk")?;
    for (name, scene) in summary.outcomes.iter().filter_map(|outcome| Some((outcome.name, outcome.scene?))) {
        out.add_module(&name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"))?;
        declare(&mut out, scene, &mut variables)?;
        out.upscope()?;
        positions.extend(scene.positions());
    }
    out.upscope()?;
    out.enddefinitions()?;

    let mut shown: Vec<Option<Option<BigInt>>> = vec![None; variables.len()];
    // After each stretch comes a step with no edge, in which all is unknown.
    for position in positions
        .iter()
        .flat_map(|&position| [position, position + 1])
        .chain([0])
        .collect::<std::collections::BTreeSet<u64>>()
    {
        out.timestamp(position * PERIOD)?;
        out.change_scalar(clock, false)?;
        for (Variable { code, width, value }, shown) in variables.iter().zip(&mut shown) {
            let value = value(position);
            let mut bits =
                (0..u64::from(*width)).rev().map(|bit| value.as_ref().map_or(Value::X, |value| value.bit(bit).into()));
            match shown.replace(value.clone()) {
                Some(old) if old == value => {}
                _ if *width == 1 => bits.try_for_each(|bit| out.change_scalar(*code, bit))?,
                _ => out.change_vector(*code, bits)?,
            }
        }
        if positions.contains(&position) {
            out.timestamp(position * PERIOD + PERIOD / 2)?;
            out.change_scalar(clock, true)?;
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
