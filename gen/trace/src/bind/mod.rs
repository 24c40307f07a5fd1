//! Finding the signals of a capture that an input means.

mod names;
mod pieces;

use std::collections::BTreeMap;

use names::{RULES, split_bits};
pub use names::{as_identifier, last_part};
use pieces::{Piece, assembled};
use twinwatch_lang::{Input, Source, Type, closest};

use crate::batch::Field;
use crate::{Error, Options, Result};

/// How many candidates an error lists.
const MOST_LISTED: usize = 12;

/// The input that an option names. `cores[0].pc` is `cores_0_pc`.
pub fn input_named(inputs: &[Input], name: &str, option: &str) -> Result<usize> {
    inputs.iter().position(|input| input.is_called(name)).ok_or_else(|| {
        let meant = closest(name, inputs.iter().map(|input| input.name.as_str()))
            .map(|meant| format!("; did you mean `{meant}`?"));
        format!("`{option}` names `{name}`, which is no input of the spec{}", meant.unwrap_or_default()).into()
    })
}

fn listed<'a>(paths: impl Iterator<Item = &'a str>) -> String {
    let paths: Vec<&str> = paths.collect();
    let shown: Vec<String> = paths.iter().take(MOST_LISTED).map(|path| format!("`{}`", path.escape_debug())).collect();
    shown.join(", ")
        + &paths.len().checked_sub(MOST_LISTED + 1).map(|more| format!(" and {} more", more + 1)).unwrap_or_default()
}

/// A signal of a capture. Several paths may lead to one net.
#[derive(Clone, Debug)]
pub struct Signal {
    /// Its scopes and its name.
    pub path: String,
    pub(crate) net: usize,
    /// Its number of bits, if the capture says; 0 if it holds text, real numbers or events.
    pub width: Option<u32>,
    /// Whether it has been seen to be negative.
    pub is_signed: bool,
}

impl Signal {
    /// The number of bits that a name such as `data[15:0]` gives it.
    pub(crate) fn named_width(&self) -> Option<u32> {
        split_bits(&self.path, false).1.map(|[high, low]| high.abs_diff(low).saturating_add(1))
    }

    /// Whether both are one net.
    pub fn is_alias_of(&self, other: &Signal) -> bool {
        self.net == other.net
    }
}

/// A signal, and the bits of an input that it gives.
#[derive(Clone, Copy)]
pub struct Tap<'a> {
    pub signal: &'a Signal,
    pub field: Field,
}

/// The signals of a capture.
pub struct Signals(pub Vec<Signal>);

impl Signals {
    /// The one net that has one of `names`. `option` is how the user can pick another.
    pub fn find(&self, names: &[&str], option: &str) -> Result<Option<&Signal>> {
        for rule in RULES {
            let is_meant = |signal: &&Signal| {
                names.iter().any(|name| rule(&signal.path, name) || rule(split_bits(&signal.path, false).0, name))
            };
            let found: Vec<&Signal> = self.0.iter().filter(is_meant).collect();
            if found.iter().any(|signal| signal.net != found[0].net) {
                return Err(ambiguous(names[0], found.into_iter(), option));
            } else if !found.is_empty() {
                return Ok(Some(found[0]));
            }
        }
        Ok(None)
    }

    /// Likewise, for a net that must be there.
    pub fn require(&self, names: &[&str], option: &str) -> Result<&Signal> {
        self.find(names, option)?.ok_or_else(|| {
            let hint = match closest(names[0], self.0.iter().map(|signal| last_part(&signal.path))) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None if self.0.is_empty() => "it has no signals at all".to_owned(),
                None => format!("it has {}", listed(self.0.iter().map(|signal| signal.path.as_str()))),
            };
            format!("no signal is called `{}`; {hint}\n  help: name the signal with `{option}`", names[0]).into()
        })
    }

    /// What has one of `names` by the strictest rule that finds anything: whole signals, and vectors in pieces. Each
    /// comes as its signals, the lowest bits first.
    fn vectors(&self, names: &[&str]) -> Result<Vec<Vec<&Signal>>> {
        let mut vectors = Vec::new();
        for rule in RULES {
            let (is_meant, mut groups) =
                (|path: &str| names.iter().any(|name| rule(path, name)), BTreeMap::<&str, Vec<Piece>>::new());
            for signal in &self.0 {
                match Piece::of(signal).filter(|piece| is_meant(piece.vector)) {
                    Some(piece) => groups.entry(piece.vector).or_default().push(piece),
                    None if is_meant(&signal.path) || is_meant(split_bits(&signal.path, false).0) => {
                        vectors.push(vec![signal])
                    }
                    None => {}
                }
            }
            // A vector may be declared whole, and bit by bit as well.
            groups.retain(|name, _| vectors.iter().all(|whole| whole[0].path != *name));
            groups.into_values().try_for_each(|pieces| assembled(pieces).map(|group| vectors.extend(group)))?;
            if !vectors.is_empty() {
                break;
            }
        }
        Ok(vectors)
    }

    /// Fails if an input has room for bits that Vivado has split off into a signal such as `data_1[7:4]`.
    fn require_whole(&self, signal: &Signal, input: &Input) -> Result<()> {
        let Some(own) = Piece::of(signal).filter(|own| own.width < input.ty.width) else { return Ok(()) };
        let is_sibling = |other: &Piece| {
            other
                .vector
                .rsplit_once('_')
                .is_some_and(|(stem, number)| stem == own.vector && number.parse::<u32>().is_ok())
        };
        let adjoins = |other: &Piece| other.low == own.end() || other.end() == own.low;
        let Some(other) = self.0.iter().filter_map(Piece::of).find(|other| is_sibling(other) && adjoins(other)) else {
            return Ok(());
        };
        let (path, rest, name, width) = (&signal.path, &other.signal.path, &input.name, own.width);
        let join = format!("take both with `--join '{name}={path},{rest}'`, the lowest bits first");
        Err(format!("`{path}` seems to go on in `{rest}`\n  help: {join}, or declare `{name}` with {width} bits")
            .into())
    }

    /// The signals that give an input its bits. One that is the time has none.
    pub(crate) fn taps(&self, inputs: &[Input], index: usize, options: &Options) -> Result<Vec<Tap<'_>>> {
        let (input, mapping) = (&inputs[index], format!("--map {}=SIGNAL", inputs[index].name));
        let joined = options.join.iter().find(|(name, _)| input_named(inputs, name, "--join").ok() == Some(index));
        let signals: Vec<&Signal> = match (joined, &input.source) {
            (Some((_, channels)), _) => {
                channels.iter().map(|name| self.require(&[name], "--join")).collect::<Result<_>>()?
            }
            (None, Source::Named(names)) => {
                let names: Vec<&str> = names.iter().map(String::as_str).collect();
                let vectors = self.vectors(&names)?;
                let nets = |vector: &[&Signal]| vector.iter().map(|signal| signal.net).collect::<Vec<usize>>();
                if vectors.iter().any(|vector| nets(vector) != nets(&vectors[0])) {
                    return Err(ambiguous(names[0], vectors.iter().map(|vector| vector[0]), &mapping));
                }
                match vectors
                    .into_iter()
                    .next()
                    .map_or_else(|| self.require(&names, &mapping).map(|signal| vec![signal]), Ok)?[..]
                {
                    [signal] => {
                        return self
                            .require_whole(signal, input)
                            .and_then(|()| Ok(vec![checked(signal, Field { input: index, low: 0, ty: input.ty })?]));
                    }
                    ref pieces => pieces.to_vec(),
                }
            }
            _ => return Ok(Vec::new()),
        };
        let pieces: Vec<(&Signal, u32)> =
            signals.into_iter().map(|signal| (signal, signal.width.or(signal.named_width()).unwrap_or(1))).collect();
        let width: u64 = pieces.iter().map(|&(_, bits)| u64::from(bits)).sum();
        if width > input.ty.width.into() || input.ty.signed && width < input.ty.width.into() {
            let pieces = listed(pieces.iter().map(|(signal, _)| signal.path.as_str()));
            return Err(format!(
                "{pieces} have {width} bits, and `{}` is `{}`\n  help: declare the input with {width} bits",
                input.name, input.ty
            )
            .into());
        }
        let place = |low: &mut u32, &(signal, bits): &(_, u32)| {
            Some(checked(
                signal,
                Field { input: index, low: std::mem::replace(low, *low + bits), ty: Type::unsigned(bits) },
            ))
        };
        pieces.iter().scan(0, place).collect()
    }

    pub(crate) fn all_taps(&self, inputs: &[Input], options: &Options) -> Result<Vec<Tap<'_>>> {
        Ok((0..inputs.len()).map(|input| self.taps(inputs, input, options)).collect::<Result<Vec<_>>>()?.concat())
    }

    /// The clock, unless there is none and `is_needed` is not set.
    pub(crate) fn clock(&self, options: &Options, is_needed: bool) -> Result<Option<&Signal>> {
        const OPTION: &str = "--clock SIGNAL";
        let clock = match &options.clock {
            Some(name) => self.require(&[name], OPTION)?,
            None if options.sample.is_some() || !is_needed && options.edge == Default::default() => return Ok(None),
            None => self.find(&["clk", "clock"], OPTION)?.ok_or_else(|| {
                format!("no signal is called `clk` or `clock`\n  help: name the clock with `{OPTION}`, or make events from time with `--sample PERIOD`")
            })?,
        };
        if clock.width.is_none_or(|width| width == 1) {
            Ok(Some(clock))
        } else {
            Err(format!("the clock `{}` is not a single bit", clock.path).into())
        }
    }
}

fn ambiguous<'a>(name: &str, candidates: impl Iterator<Item = &'a Signal>, option: &str) -> Error {
    format!(
        "`{name}` is ambiguous: it could be {}\n  help: pick one with `{option}`",
        listed(candidates.map(|signal| signal.path.as_str()))
    )
    .into()
}

impl Tap<'_> {
    /// Fails if `width` bits cannot give the sign of the field.
    pub fn require_sign(&self, width: Option<u32>) -> Result<()> {
        let (path, ty) = (&self.signal.path, self.field.ty);
        let Some(width) = width.filter(|&width| ty.signed && width < ty.width) else { return Ok(()) };
        let help = format!("declare the input as `i{width}` or `u{width}`");
        Err(format!("`{path}` has {width} bits, so its sign as `{ty}` is unclear\n  help: {help}").into())
    }
}

fn checked(signal: &Signal, field: Field) -> Result<Tap<'_>> {
    let tap = Tap { signal, field };
    if signal.width == Some(0) {
        return Err(format!("`{}` holds text, real numbers or events, not bits", signal.path).into());
    }
    tap.require_sign(signal.width).map(|()| tap)
}
