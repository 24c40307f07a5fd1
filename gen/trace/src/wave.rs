//! Waveforms, through wellen.

use std::io::{BufRead, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use num_bigint::{BigInt, BigUint};
use twinwatch_lang::{Input, Source, Type};
use wellen::simple::Waveform;
use wellen::{SignalRef, SignalValueRef, Time, TimeTableIdx};

use crate::bind::Signals;
use crate::{Error, Event, Options, Result, time};

/// Runs a part of wellen, which panics on some damaged files.
fn guarded<T>(part: impl FnOnce() -> wellen::Result<T>) -> Result<T> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let outcome = catch_unwind(AssertUnwindSafe(part));
    std::panic::set_hook(hook);
    match outcome {
        Ok(outcome) => outcome
            .map_err(|error| Error(format!("it is no readable waveform: {}", error.to_string().replace('\n', " ")))),
        Err(panic) => Err(Error(format!(
            "the waveform is damaged: {}",
            panic.downcast_ref::<String>().map_or("a value is malformed", String::as_str)
        ))),
    }
}

/// wellen would skip the changes of such a time, and say so on standard output.
fn refuse_time_going_back(mut text: impl BufRead) -> Result<()> {
    let (mut line, mut latest, is_text) = (Vec::new(), 0, text.fill_buf()?.trim_ascii_start().starts_with(b"$"));
    for number in (1..).take_while(|_| is_text) {
        line.clear();
        if text.read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let digits = line.strip_prefix(b"#").and_then(|rest| rest.split(u8::is_ascii_whitespace).next());
        let time = digits.and_then(|digits| str::from_utf8(digits).ok()?.parse::<u64>().ok()).unwrap_or(latest);
        if time < std::mem::replace(&mut latest, time) {
            return Err(Error(format!("line {number}: the time goes back to {time}")));
        }
    }
    Ok(())
}

/// The bits of a value, unless one of them is unknown. VHDL's weak `H` and `L` are 1 and 0.
fn bits(value: SignalValueRef) -> Option<BigUint> {
    let SignalValueRef::BitVec(vector) = value else { return None };
    if let Some(bytes) = vector.be_bytes() {
        return Some(BigUint::from_bytes_be(bytes));
    }
    let digit = |bit: char| ["0l", "1h"].iter().position(|spellings| spellings.contains(bit)).map(|digit| digit as u8);
    BigUint::from_radix_be(&vector.iter_msb_to_lsb().map(|bit| digit(bit.as_ascii())).collect::<Option<Vec<u8>>>()?, 2)
}

/// An input and the signal that it reads.
struct Tap<'a> {
    input: usize,
    ty: Type,
    path: &'a str,
    signal: SignalRef,
    width: u32,
}

/// The moments that are events: each with its time, and the number of time steps whose changes it sees.
type Moments<'a> = Box<dyn Iterator<Item = (Time, usize)> + 'a>;

fn rising_edges(wave: &Waveform, clock: SignalRef) -> Moments<'_> {
    let changes = wave.get_signal(clock).into_iter().flat_map(|signal| signal.iter_changes());
    let mut changes = changes.map(|(step, value)| (step, bits(value).map(|level| level.bit(0)))).peekable();
    let mut level = None;
    Box::new(std::iter::from_fn(move || {
        loop {
            let (step, new): (TimeTableIdx, Option<bool>) = changes.next()?;
            // Only the level that a time step settles on counts.
            if changes.peek().is_none_or(|&(next, _)| next != step)
                && (std::mem::replace(&mut level, new), new) == (Some(false), Some(true))
            {
                return Some((wave.time_table()[step as usize], step as usize));
            }
        }
    }))
}

fn samples(times: &[Time], period: u64) -> Moments<'_> {
    let moments = std::iter::successors(times.first().copied(), move |time| time.checked_add(period));
    Box::new(
        moments
            .take_while(|time| Some(time) <= times.last())
            .map(|time| (time, times.partition_point(|&step| step <= time))),
    )
}

pub fn read(
    path: Option<&Path>,
    mut bytes: impl Read,
    inputs: &[Input],
    options: &Options,
    emit: &mut impl FnMut(&mut Event),
) -> Result<()> {
    let mut all = Vec::new();
    if path.is_none() {
        bytes.read_to_end(&mut all)?;
    }
    refuse_time_going_back(std::io::BufReader::new(all.as_slice().chain(bytes)))?;
    let mut wave = guarded(|| match path {
        Some(path) => wellen::simple::read(path),
        None => wellen::simple::read_from_reader(Cursor::new(all)),
    })?;
    let hierarchy = wave.hierarchy();
    let variables = hierarchy.all_vars().map(|variable| &hierarchy[variable]);
    let signals = Signals(
        variables
            .map(|variable| (variable.full_name(hierarchy), (variable.signal_ref(), variable.length(hierarchy))))
            .collect(),
    );
    let tick = hierarchy.timescale().and_then(|scale| Some((scale.factor, scale.unit.to_exponent()?)));
    let (taps, timers) = (taps(&signals, inputs)?, timers(inputs, tick)?);
    let clock = if options.sample.is_none() { Some(clock(&signals, options.clock.as_deref())?) } else { None };
    let period = options.sample.map(|period| {
        period
            .in_ticks(tick)
            .ok_or_else(|| Error("`--sample` is no whole number of the capture's time units".to_owned()))
    });

    let wanted: Vec<SignalRef> = taps.iter().map(|tap| tap.signal).chain(clock).collect();
    guarded(|| {
        wave.load_signals(&wanted);
        Ok(())
    })?;
    let moments = match clock {
        Some(clock) => rising_edges(&wave, clock),
        None => samples(wave.time_table(), period.transpose()?.unwrap_or(1)),
    };
    let mut changes: Vec<_> = taps
        .iter()
        .map(|tap| wave.get_signal(tap.signal).into_iter().flat_map(|signal| signal.iter_changes()).peekable())
        .collect();
    let mut event = Event::new(inputs);
    for (now, steps) in moments {
        for (tap, changes) in taps.iter().zip(&mut changes) {
            match std::iter::from_fn(|| changes.next_if(|&(step, _)| (step as usize) < steps))
                .last()
                .map(|(_, value)| bits(value))
            {
                Some(Some(bits)) => event.set(tap.input, tap.ty, &tap.value(bits, now)?),
                Some(None) => event.set_unknown(tap.input),
                None => {}
            }
        }
        timers.iter().for_each(|(input, (numerator, denominator))| {
            event.set(*input, inputs[*input].ty, &(numerator * now / denominator))
        });
        emit(&mut event);
    }
    Ok(())
}

impl Tap<'_> {
    fn value(&self, bits: BigUint, now: Time) -> Result<BigInt> {
        let value =
            if self.ty.signed { Type { signed: true, width: self.width }.wrap(&bits.into()) } else { bits.into() };
        if self.width <= self.ty.width || self.ty.wrap(&value) == value {
            return Ok(value);
        }
        let (path, ty, width) = (self.path, self.ty, self.width);
        Err(Error(format!(
            "at time {now}, `{path}` is {value}, which does not fit the input's type `{ty}`\n  help: the signal has {width} bits; declare the input so"
        )))
    }
}

type Net = (SignalRef, Option<u32>);

fn taps<'a>(signals: &'a Signals<Net>, inputs: &[Input]) -> Result<Vec<Tap<'a>>> {
    let mut taps = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        let Source::Named(names) = &input.source else { continue };
        let (path, (signal, width)) = signals.of_input(input, names)?;
        let width = width
            .filter(|&width| width > 0)
            .ok_or_else(|| Error(format!("`{path}` holds text, real numbers or events, not bits")))?;
        if input.ty.signed && width < input.ty.width {
            return Err(Error(format!(
                "`{path}` has {width} bits, so its sign as `{}` is unclear\n  help: declare the input as `i{width}` or `u{width}`",
                input.ty
            )));
        }
        taps.push(Tap { input: index, ty: input.ty, path, signal, width });
    }
    Ok(taps)
}

/// Each input that is the time, with the fraction of its unit that one tick is.
fn timers(inputs: &[Input], tick: Option<(u32, i8)>) -> Result<Vec<(usize, (BigInt, BigInt))>> {
    let timer = |(index, input): (usize, &Input)| match (&input.source, tick) {
        (Source::Time(unit), Some((factor, exponent))) => {
            Some(Ok((index, time::converted(factor.into(), exponent, *unit))))
        }
        (Source::Time(_), None) => {
            Some(Err(Error(format!("it has no `$timescale`, so `{}` cannot be the time", input.name))))
        }
        _ => None,
    };
    inputs.iter().enumerate().filter_map(timer).collect()
}

fn clock(signals: &Signals<Net>, named: Option<&str>) -> Result<SignalRef> {
    const OPTION: &str = "--clock SIGNAL";
    let (path, (signal, width)) = match named {
        Some(name) => signals.require(&[name], OPTION)?,
        None => signals.find(&["clk", "clock"], OPTION)?.ok_or_else(|| {
            Error(format!("no signal is called `clk` or `clock`\n  help: name the clock with `{OPTION}`, or make events from time with `--sample PERIOD`"))
        })?,
    };
    if width == Some(1) { Ok(signal) } else { Err(Error(format!("the clock `{path}` is not a single bit"))) }
}
