//! Waveforms: signals whose bits change with time.

mod binary;
mod vcd;

pub use binary::{read as read_binary, signals as binary_signals};
use rustc_hash::FxHashMap;
use twinwatch_lang::{Input, Type};
pub use vcd::{read as read_vcd, signals as vcd_signals};

use crate::bind::{Signals, Tap};
use crate::sampler::{Outlet, Sampler};
use crate::{Options, Result};

/// What listens to one net.
#[derive(Default)]
struct Listeners<'a> {
    taps: Vec<Tap<'a>>,
    is_clock: bool,
}

/// The listeners of each net that is used, and a sampler in which their bits are unknown.
fn listen<'s, 'a, 'b>(
    signals: &'s Signals,
    inputs: &[Input],
    options: &Options,
    tick: Option<i128>,
    outlet: &'a mut Outlet<'b>,
) -> Result<(FxHashMap<usize, Listeners<'s>>, Sampler<'a, 'b>)> {
    let (taps, clock, mut nets) =
        (signals.all_taps(inputs, options)?, signals.clock(options, true)?, FxHashMap::<usize, Listeners>::default());
    let mut sampler = Sampler::new(outlet, inputs, options, clock.is_some(), tick)?;
    for tap in taps {
        sampler.now.set(tap.field, None);
        nets.entry(tap.signal.net).or_default().taps.push(tap);
    }
    clock.into_iter().for_each(|clock| nets.entry(clock.net).or_default().is_clock = true);
    Ok((nets, sampler))
}

impl Listeners<'_> {
    /// Takes the net's new bits as characters, the most significant first. VHDL's weak `H` and `L` are 1 and 0.
    /// `words` is room to work in.
    fn change(&self, digits: &[u8], words: &mut Vec<u64>, sampler: &mut Sampler) -> std::result::Result<(), String> {
        let mut is_known = true;
        words.clear();
        for chunk in digits.rchunks(u64::BITS as usize) {
            let (word, oddities) = chunk.iter().fold((0, 0), |(word, oddities), &digit| {
                (word << 1 | u64::from(digit & 1), oddities | (digit & !1) ^ b'0')
            });
            if oddities != 0 && !chunk.iter().all(|digit| b"01hlxzuw-".contains(&digit.to_ascii_lowercase())) {
                return Err(format!("`{}` is no string of bits", digits.escape_ascii()));
            }
            is_known &= oddities == 0 || chunk.iter().all(|digit| b"01hlHL".contains(digit));
            words.push(if oddities == 0 {
                word
            } else {
                chunk.iter().fold(0, |word, digit| word << 1 | u64::from(b"1hH".contains(digit)))
            });
        }
        if self.is_clock {
            sampler.clock = words.first().filter(|_| is_known).map(|word| word & 1 == 1);
        }
        for &Tap { signal, field } in &self.taps {
            let width = signal.width.unwrap_or(0).max(digits.len() as u32);
            if is_known && width > field.ty.width {
                let value = Type { width, ..field.ty }.wrap(
                    &num_bigint::BigUint::new(
                        words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect(),
                    )
                    .into(),
                );
                if field.ty.wrap(&value) != value {
                    return Err(format!(
                        "`{}` is {value}, which does not fit the input's type `{}`\n  help: the signal has {width} bits; declare the input so",
                        signal.path, field.ty
                    ));
                }
            }
            sampler.now.set(field, is_known.then_some(words));
        }
        Ok(())
    }
}
