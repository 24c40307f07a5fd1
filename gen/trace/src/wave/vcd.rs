//! VCD, as a stream: it may come through a pipe or be cut off, and only the values of the signals in use are looked at.

use std::io::BufRead;

use rustc_hash::FxHashMap;
use twinwatch_lang::Input;

use super::Listeners;
use crate::bind::Signals;
use crate::open::{Bytes, read_line};
use crate::sampler::{Outlet, Sampler};
use crate::{Error, Options, Period, Result, Signal};

#[derive(Default)]
struct Header {
    signals: Vec<Signal>,
    /// The net of each identifier code.
    nets: FxHashMap<Vec<u8>, usize>,
    tick: Option<i128>,
    scopes: Vec<String>,
    lines: usize,
    /// What follows it on its last line.
    rest: Vec<u8>,
}

impl Header {
    fn declare(&mut self, words: &[Vec<u8>]) -> std::result::Result<(), &'static str> {
        let text = |words: &[Vec<u8>]| {
            words
                .iter()
                .map(|word| String::from_utf8_lossy(word.strip_prefix(b"\\").unwrap_or(word)).into_owned())
                .collect::<Vec<String>>()
        };
        match (&words[0][..], &words[1..]) {
            (b"$scope", rest) => self.scopes.push(text(rest.get(1..).unwrap_or_default()).join(" ")),
            (b"$upscope", _) => _ = self.scopes.pop(),
            (b"$timescale", rest) => {
                self.tick = text(rest)
                    .concat()
                    .parse::<Period>()
                    .ok()
                    .filter(|period| matches!(period, Period::Exact(_)))
                    .and_then(|period| period.in_ticks(Some(1)))
            }
            (b"$var", [kind, width, code, name @ ..]) if !name.is_empty() => {
                let width: u32 = str::from_utf8(width)
                    .ok()
                    .and_then(|width| width.parse().ok())
                    .ok_or("this `$var` has no width")?;
                let has_bits = !["real", "realtime", "shortreal", "real_parameter", "string", "event"]
                    .iter()
                    .any(|other| other.as_bytes() == kind);
                let scopes = self.scopes.iter().filter(|scope| !scope.is_empty()).cloned();
                let (path, next) = (
                    scopes.chain([text(name).join(" ").replace(" [", "[")]).collect::<Vec<String>>().join("."),
                    self.nets.len(),
                );
                self.signals.push(Signal {
                    path,
                    net: *self.nets.entry(code.clone()).or_insert(next),
                    width: Some(if has_bits { width } else { 0 }),
                    is_signed: false,
                });
            }
            (b"$var", _) => return Err("a `$var` has a type, a width, a code and a name"),
            _ => {}
        }
        Ok(())
    }

    fn read(bytes: &mut Bytes) -> Result<Header> {
        let (mut header, mut line, mut command) = (Header::default(), Vec::new(), Vec::<Vec<u8>>::new());
        while read_line(bytes, &mut line)? {
            header.lines += 1;
            let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            while let Some(word) = words.next() {
                match (command.first().map(Vec::as_slice), word) {
                    // Migen leaves `$enddefinitions` out.
                    (Some(b"$enddefinitions"), b"$end") | (None, b"$dumpvars" | [b'#', ..]) => {
                        return Ok(Header {
                            rest: [word].into_iter().chain(words).flat_map(|word| [word, b" "].concat()).collect(),
                            ..header
                        });
                    }
                    (Some(_), b"$end") => header
                        .declare(&std::mem::take(&mut command))
                        .map_err(|cause| format!("line {}: {cause}", header.lines))?,
                    (None, b"$end") => {}
                    (None, [b'$', ..]) | (Some(b"$var" | b"$scope" | b"$timescale"), _) => command.push(word.to_vec()),
                    (None, _) => {
                        return Err(format!(
                            "line {}: expected a declaration such as `$var`, found `{}`",
                            header.lines,
                            word.escape_ascii()
                        )
                        .into());
                    }
                    (Some(_), _) => {}
                }
            }
        }
        Err("it ends before `$enddefinitions`, so it has no values".into())
    }
}

pub fn signals(mut bytes: Bytes) -> Result<Vec<Signal>> {
    Ok(Header::read(&mut bytes)?.signals)
}

struct Body<'s, 'a, 'b> {
    /// The listeners of each code in use, and the last bytes of those codes, which rule out most others at once.
    codes: FxHashMap<&'s [u8], &'s Listeners<'s>>,
    endings: Box<[bool; 1 << 16]>,
    sampler: Sampler<'a, 'b>,
    time: Option<u64>,
    in_comment: bool,
    words: Vec<u64>,
}

#[inline]
fn ending(code: &[u8]) -> usize {
    code.iter().rev().take(2).fold(0, |ending, &byte| ending << 8 | usize::from(byte))
}

/// The next word of `text` from `at` on, which then is its end.
#[inline]
fn word<'t>(text: &'t [u8], at: &mut usize) -> &'t [u8] {
    const ONES: u64 = u64::MAX / 255;
    while text.get(*at).is_some_and(|&byte| byte <= b' ') {
        *at += 1;
    }
    let start = *at;
    // Eight bytes at a time: the lowest that is a space or below gets its top bit set.
    while let Some(bytes) = text[*at..].first_chunk() {
        let bytes = u64::from_le_bytes(*bytes);
        let blanks = bytes.wrapping_sub(ONES * 0x21) & !bytes & (ONES * 0x80);
        *at += blanks.trailing_zeros() as usize / 8;
        if blanks != 0 {
            return &text[start..*at];
        }
    }
    *at += text[*at..].iter().take_while(|&&byte| byte > b' ').count();
    &text[start..*at]
}

fn time_of(digits: &[u8]) -> Option<u64> {
    let digits = Some(digits.strip_suffix(b".0").unwrap_or(digits)).filter(|digits| !digits.is_empty())?;
    digits.iter().try_fold(0u64, |time, digit| {
        time.checked_mul(10)?.checked_add(digit.is_ascii_digit().then(|| digit - b'0')?.into())
    })
}

impl Body<'_, '_, '_> {
    /// Takes whole lines. `at` is where it has got to.
    fn take(&mut self, text: &[u8], at: &mut usize) -> Result<()> {
        loop {
            let (digits, code) = match word(text, at) {
                [] => return Ok(()),
                word if self.in_comment => {
                    self.in_comment = word != b"$end";
                    continue;
                }
                word @ [b'$', ..] => {
                    self.in_comment = word == b"$comment";
                    continue;
                }
                [b'#', digits @ ..] => {
                    let time = time_of(digits).ok_or_else(|| format!("`{}` is no time", digits.escape_ascii()))?;
                    match self.time.replace(time) {
                        Some(before) if time < before => {
                            return Err(format!("the time goes back from {before} to {time}").into());
                        }
                        Some(before) if time == before => {}
                        _ => self.sampler.begin(Some(time.into()))?,
                    }
                    continue;
                }
                // PyMTL writes `b0b1` for `b1`.
                [b'b', b'0', b'b', digits @ ..] | [b'b' | b'B', digits @ ..] => (digits, word(text, at)),
                [b'r' | b'R' | b's' | b'S', ..] => (&b"x"[..], word(text, at)),
                [digit] => (std::slice::from_ref(digit), word(text, at)),
                word => word.split_at(1),
            };
            if code.is_empty() || digits.is_empty() {
                return Err("a change needs a value and the code of a signal".into());
            } else if let Some(listeners) = self.endings[ending(code)].then(|| self.codes.get(code)).flatten() {
                // Values before the first time are those of time 0.
                if self.time.is_none() {
                    self.time = Some(0);
                    self.sampler.begin(Some(0))?;
                }
                listeners.change(digits, &mut self.words, &mut self.sampler)?;
            }
        }
    }
}

/// Whether a last line with no end cannot be the beginning of a longer one.
fn is_whole(line: &[u8], header: &FxHashMap<Vec<u8>, usize>, time: Option<u64>) -> bool {
    let is_code =
        |code: &[u8]| header.contains_key(code) && header.keys().all(|other| other == code || !other.starts_with(code));
    match line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect::<Vec<&[u8]>>()[..] {
        [] | [.., b"$end"] => true,
        [.., [b'b' | b'B' | b'r' | b'R' | b's' | b'S', ..], code] => is_code(code),
        [.., [b'#', digits @ ..]] => time_of(digits).is_some_and(|last| Some(last) > time),
        [.., [b'b' | b'B', ..]] => false,
        [.., last] => is_code(&last[1..]),
    }
}

pub fn read(mut bytes: Bytes, inputs: &[Input], options: &Options, outlet: &mut Outlet) -> Result<()> {
    let Header { signals, nets: codes, tick, mut lines, rest, .. } = Header::read(&mut bytes)?;
    let signals = Signals(signals);
    let (nets, sampler) = super::listen(&signals, inputs, options, tick, outlet)?;
    let used = codes.iter().filter_map(|(code, net)| Some((&code[..], nets.get(net)?))).collect();
    let mut body = Body {
        codes: used,
        endings: Box::new([false; 1 << 16]),
        sampler,
        time: None,
        in_comment: false,
        words: Vec::new(),
    };
    body.codes.keys().for_each(|code| body.endings[ending(code)] = true);
    let take = |body: &mut Body, text: &[u8], lines: &mut usize| {
        let mut at = 0;
        let outcome = body.take(text, &mut at);
        *lines += memchr::memchr_iter(b'\n', &text[..at]).count();
        outcome.map_err(|error| {
            if let Error::Bad(cause) = error { format!("line {}: {cause}", *lines + 1).into() } else { error }
        })
    };
    take(&mut body, &rest, &mut (lines - 1))?;
    let mut line = Vec::new();
    loop {
        let whole = memchr::memrchr(b'\n', bytes.buffer()).map_or(0, |last| last + 1);
        take(&mut body, &bytes.buffer()[..whole], &mut lines)?;
        bytes.consume(whole);
        body.sampler.outlet.before_waiting()?;
        match read_line(&mut bytes, &mut line) {
            Ok(false) => break,
            Ok(true) if line.ends_with(b"\n") || is_whole(&line, &codes, body.time) => {
                take(&mut body, &line, &mut lines)?
            }
            Ok(true) | Err(Error::CutOff) => {
                body.sampler
                    .outlet
                    .warn(&format!("the dump is cut off in line {}; all before that line is used", lines + 1));
                break;
            }
            Err(error) => return Err(error),
        }
    }
    body.sampler.finish()
}
