//! Finding the signals of a capture that an input means.

use twinwatch_lang::{Input, Source, Type, closest};

use crate::batch::Field;
use crate::{Options, Result};

/// How many candidates an error lists.
const MOST_LISTED: usize = 12;
const SEPARATORS: [char; 4] = ['.', '/', '\\', '|'];

/// The input that an option names. `cores[0].pc` is `cores_0_pc`.
pub fn input_named(inputs: &[Input], name: &str, option: &str) -> Result<usize> {
    inputs
        .iter()
        .position(|input| input.name == name || input.name == name.replace("].", "_").replace('[', "_"))
        .ok_or_else(|| {
            let meant = closest(name, inputs.iter().map(|input| input.name.as_str()))
                .map(|meant| format!("; did you mean `{meant}`?"));
            format!("`{option}` names `{name}`, which is no input of the spec{}", meant.unwrap_or_default()).into()
        })
}

/// A path without the bits at its end, and the highest and the lowest of those: `[7:0]`, `[7..0]`, or with `or_one` `[3]`.
pub fn split_bits(path: &str, or_one: bool) -> (&str, Option<[u32; 2]>) {
    let split = || {
        let (name, bits) = path.strip_suffix(']')?.rsplit_once('[')?;
        let (high, low) = bits.split_once(':').or(bits.split_once("..")).or(or_one.then_some((bits, bits)))?;
        Some((name.trim_end(), [high, low].map(|end| end.trim().parse().ok())))
    };
    split().map_or((path, None), |(name, [high, low])| (name, high.zip(low).map(Into::into)))
}

/// The last part of a path.
pub fn last_part(path: &str) -> &str {
    split_bits(path, false).0.rsplit(SEPARATORS).next().unwrap_or(path)
}

/// Whether `path` is `name`, or ends with it after a separator.
fn ends_with(path: &str, name: &str) -> bool {
    path.strip_suffix(name).is_some_and(|scope| scope.is_empty() || scope.ends_with(SEPARATORS))
}

/// A name in lower case, with `_` between its words: `Channel 6` is `channel_6`, and `CS#` is `cs`.
pub fn as_identifier(name: &str) -> String {
    name.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<&str>>()
        .join("_")
        .to_lowercase()
}

/// A path without what tools differ on: the backslash of an escaped name, a dot before an index, a scope with no name.
fn unescaped(path: &str) -> String {
    path.replace(".\\", ".").replace(".[", "[").replace(" [", "[").trim_start_matches(['.', '\\']).trim_end().to_owned()
}

/// The ways in which a path can be a name, the strictest first.
const RULES: [fn(&str, &str) -> bool; 5] = [
    |path, name| path == name,
    ends_with,
    |path, name| ends_with(&unescaped(path), &unescaped(name)),
    |path, name| ends_with(&path.to_lowercase(), &name.to_lowercase()),
    |path, name| as_identifier(last_part(path)) == name.to_lowercase(),
];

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
                let candidates = listed(found.iter().map(|signal| signal.path.as_str()));
                return Err(format!(
                    "`{}` is ambiguous: it could be {candidates}\n  help: pick one with `{option}`",
                    names[0]
                )
                .into());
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

    /// The pieces of a vector that is declared bit by bit, each with its width, the lowest first.
    fn pieces(&self, names: &[&str]) -> Option<Vec<(&Signal, u32)>> {
        let meant = |rule: &fn(&str, &str) -> bool| {
            self.0
                .iter()
                .filter_map(piece)
                .filter(|(own, ..)| names.iter().any(|name| rule(own, name)))
                .collect::<Vec<_>>()
        };
        let mut pieces = RULES.iter().map(meant).find(|pieces| !pieces.is_empty())?;
        pieces.sort_by_key(|&(_, low, signal, _)| (low, signal.net));
        pieces.dedup_by_key(|&mut (_, low, signal, _)| (low, signal.net));
        let are_whole = pieces.windows(2).all(|pair| pair[0].1.checked_add(pair[0].3) == Some(pair[1].1));
        are_whole.then(|| pieces.into_iter().map(|(.., signal, bits)| (signal, bits)).collect())
    }

    /// The signals that give an input its bits. One that is the time has none.
    pub(crate) fn taps(&self, inputs: &[Input], index: usize, options: &Options) -> Result<Vec<Tap<'_>>> {
        let (input, mapping) = (&inputs[index], format!("--map {}=SIGNAL", inputs[index].name));
        let joined = options.join.iter().find(|(name, _)| input_named(inputs, name, "--join").ok() == Some(index));
        let pieces = match (joined, &input.source) {
            (Some((_, channels)), _) => channels
                .iter()
                .map(|name| self.require(&[name], "--join").map(|signal| (signal, signal.width.unwrap_or(1))))
                .collect::<Result<_>>()?,
            (None, Source::Named(names)) => {
                let names: Vec<&str> = names.iter().map(String::as_str).collect();
                match self.require(&names, &mapping) {
                    Ok(signal) => {
                        return Ok(vec![checked(signal, input, Field { input: index, low: 0, ty: input.ty })?]);
                    }
                    Err(error) => self.pieces(&names).ok_or(error)?,
                }
            }
            _ => return Ok(Vec::new()),
        };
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
                input,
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

/// A signal that is some bits of a vector: the vector's name, its lowest bit, the signal, and its width.
fn piece(signal: &Signal) -> Option<(&str, u32, &Signal, u32)> {
    let (name, bits) = split_bits(&signal.path, true);
    let [high, low] = bits?;
    let width = high.checked_sub(low)?.saturating_add(1);
    signal.width.is_none_or(|own| own == width).then_some((name, low, signal, width))
}

fn checked<'a>(signal: &'a Signal, input: &Input, field: Field) -> Result<Tap<'a>> {
    let path = &signal.path;
    match signal.width {
        Some(0) => Err(format!("`{path}` holds text, real numbers or events, not bits").into()),
        Some(width) if field.ty.signed && width < field.ty.width => {
            Err(format!("`{path}` has {width} bits, so its sign as `{}` is unclear\n  help: declare the input as `i{width}` or `u{width}`", input.ty).into())
        }
        _ => Ok(Tap { signal, field }),
    }
}
