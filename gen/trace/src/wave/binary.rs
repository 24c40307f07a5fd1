//! FST and GHW, through wellen.

use std::io::{Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use twinwatch_lang::Input;
use wellen::simple::Waveform;
use wellen::{SignalRef, SignalValueRef};

use crate::bind::Signals;
use crate::open::Bytes;
use crate::sampler::Outlet;
use crate::{Options, Result, Signal, time};

/// Runs a part of wellen, which panics on some damaged files.
fn guarded<T>(part: impl FnOnce() -> wellen::Result<T>) -> Result<T> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let outcome = catch_unwind(AssertUnwindSafe(part));
    std::panic::set_hook(hook);
    match outcome {
        Ok(outcome) => outcome
            .map_err(|error| format!("it is no readable waveform: {}", error.to_string().replace('\n', " ")).into()),
        Err(panic) => Err(format!(
            "the waveform is damaged: {}",
            panic.downcast_ref::<String>().map_or("a value is malformed", String::as_str)
        )
        .into()),
    }
}

/// The waveform, its signals, and the reference for each net.
fn open(path: &Path, mut bytes: Bytes) -> Result<(Waveform, Signals, Vec<SignalRef>)> {
    let is_plain_file =
        !crate::is_live(path) && wellen::viewers::open_and_detect_file_format(path) != wellen::FileFormat::Unknown;
    let wave = guarded(|| {
        if is_plain_file {
            return wellen::simple::read(path);
        }
        let mut all = Vec::new();
        bytes.read_to_end(&mut all)?;
        wellen::simple::read_from_reader(Cursor::new(all))
    })?;
    let hierarchy = wave.hierarchy();
    let mut references: Vec<SignalRef> =
        hierarchy.all_vars().map(|variable| hierarchy[variable].signal_ref()).collect();
    references.sort_by_key(SignalRef::index);
    let signal = |variable: &wellen::Var| Signal {
        path: variable.full_name(hierarchy),
        net: references.partition_point(|other| other.index() < variable.signal_ref().index()),
        width: Some(variable.length(hierarchy).unwrap_or(0)),
        is_signed: false,
    };
    let signals = Signals(hierarchy.all_vars().map(|variable| signal(&hierarchy[variable])).collect());
    Ok((wave, signals, references))
}

pub fn signals(path: &Path, bytes: Bytes) -> Result<Vec<Signal>> {
    Ok(open(path, bytes)?.1.0)
}

pub fn read(path: &Path, bytes: Bytes, inputs: &[Input], options: &Options, outlet: &mut Outlet) -> Result<()> {
    let (mut wave, signals, references) = open(path, bytes)?;
    let tick = wave
        .hierarchy()
        .timescale()
        .and_then(|scale| Some(i128::from(scale.factor.max(1)) * time::femtoseconds(scale.unit.to_exponent()?)));
    let (nets, mut sampler) = super::listen(&signals, inputs, options, tick, outlet)?;
    guarded(|| {
        wave.load_signals(&nets.keys().map(|&net| references[net]).collect::<Vec<SignalRef>>());
        Ok(())
    })?;
    let changes =
        |net: usize| wave.get_signal(references[net]).into_iter().flat_map(|signal| signal.iter_changes()).peekable();
    let (mut changes, mut digits, mut words): (Vec<_>, Vec<u8>, _) =
        (nets.iter().map(|(&net, listeners)| (listeners, changes(net))).collect(), Vec::new(), Vec::new());
    for (step, &ticks) in wave.time_table().iter().enumerate() {
        sampler.begin(Some(ticks.into()))?;
        for (listeners, changes) in &mut changes {
            let Some((_, SignalValueRef::BitVec(vector))) =
                std::iter::from_fn(|| changes.next_if(|&(at, _)| at as usize <= step)).last()
            else {
                continue;
            };
            digits.clear();
            digits.extend(vector.iter_msb_to_lsb().map(|bit| bit.as_ascii() as u8));
            listeners.change(&digits, &mut words, &mut sampler).map_err(|cause| format!("at time {ticks}, {cause}"))?;
        }
    }
    sampler.finish()
}
