//! The bit rate of a line with no clock, from the lengths of its pulses.

use std::path::Path;

use twinwatch_lang::{Input, Source, Type};
use twinwatch_trace::{Batch, Options, Reader, Request, Sampling, Signal, Time};

const FEMTOSECONDS: f64 = 1e15;
/// The rates of UARTs and of CAN that a measurement is rounded to, if it is this close.
const USUAL: [u64; 24] = [
    300, 1200, 2400, 4800, 9600, 10_000, 14_400, 19_200, 20_000, 31_250, 38_400, 50_000, 57_600, 100_000, 115_200,
    125_000, 230_400, 250_000, 460_800, 500_000, 921_600, 1_000_000, 2_000_000, 3_000_000,
];
const TOLERANCE: f64 = 0.04;

/// The times of a line's first changes.
fn changes(capture: &Path, signal: &Signal) -> Option<Vec<i128>> {
    let line = Input { source: Source::Named(vec![signal.path.clone()]), ..Input::named("line", Type::BOOL) };
    let options = Options { sample: Some(Sampling::OnChange), wants_times: true, ..Options::default() };
    let mut times = Vec::new();
    let mut take = |batch: &mut Batch| {
        // The first event is the start, and no change.
        times.extend((1..batch.events()).filter_map(|event| batch.time(event).and_then(Time::femtoseconds)));
        times.is_empty()
    };
    let mut reader = Reader::new(&Request::from(vec![line]), &options, &mut take).ok()?;
    // Reading stops with an error once there are enough.
    _ = reader.read(capture).and_then(|()| reader.flush());
    Some(times)
}

/// The bits in a second, given the times of some changes. The shortest pulses, but for a few glitches, are one bit.
fn estimate(changes: &[i128]) -> Option<u64> {
    let mut pulses: Vec<f64> = changes.windows(2).map(|pair| (pair[1] - pair[0]) as f64).collect();
    pulses.sort_by(f64::total_cmp);
    let short = *pulses.get(pulses.len() / 10).filter(|&&short| short > 0.0)?;
    let single: Vec<f64> = pulses.into_iter().filter(|&pulse| (0.6..1.5).contains(&(pulse / short))).collect();
    let rate = FEMTOSECONDS * single.len() as f64 / single.iter().sum::<f64>();
    let error = |usual: u64| (rate / usual as f64 - 1.0).abs();
    let nearest = USUAL.into_iter().min_by(|&one, &other| error(one).total_cmp(&error(other)));
    nearest.filter(|&usual| error(usual) < TOLERANCE).or((rate >= 1.0).then_some(rate.round() as u64))
}

/// The bits in a second on a line, unless it is idle or the capture has no times.
pub fn measure(capture: &Path, signal: &Signal) -> Option<u64> {
    estimate(&changes(capture, signal)?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_rate_is_found_among_long_pulses_a_glitch_and_coarse_samples() {
        let microseconds = [0, 9, 17, 43, 44, 52, 61, 78, 87, 96, 104, 900, 909];
        assert_eq!(super::estimate(&microseconds.map(|time| time * 1_000_000_000)), Some(115_200));
        assert_eq!(super::estimate(&[5]), None);
    }
}
