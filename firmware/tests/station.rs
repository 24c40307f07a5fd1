//! The taps and the main loop, on a chip whose every access may be overtaken by the signals.

use std::cell::{Cell, RefCell};
use std::convert::Infallible;

use embedded_hal::digital::{self, InputPin, OutputPin};
use embedded_hal_nb::{nb, serial};
use twinwatch_firmware::board::protocol::{Decoder, Message, encode};
use twinwatch_firmware::board::{
    Buffers, Capture, Captured, Chip, Edge, EmulationPort, Nonblocking, Parity, Parts, Pull, Queued, STEADY_POLLS,
    Settings, Source, Station, Tap, Value, Watched, WideCounter, read_pins, time,
};

const STROBE: Tap = Tap::Strobe { pin: 0, edge: Edge::Rising };
const FRAMES: Tap = Tap::Serial { rx: Some(1), second_rx: None, baud: 9600, parity: Parity::None, framed: true };

/// A source counts on the pins above its strobe, and changes them while the strobe is low.
#[derive(Default)]
struct Bench<const FRAMED: bool> {
    half_periods: Cell<u64>,
    latches: Cell<[bool; 2]>,
    listening: Cell<bool>,
    ticks: Cell<u64>,
    /// One in this many accesses is overtaken by an edge, unless it is 0.
    haste: Cell<u32>,
}

impl<const FRAMED: bool> Bench<FRAMED> {
    fn toggle(&self) {
        self.half_periods.set(self.half_periods.get() + 1);
        let mut latches = self.latches.get();
        latches[self.half_periods.get() as usize % 2] = true;
        self.latches.set(latches);
    }

    fn race(&self) {
        while self.haste.get() > 0 && fastrand::u32(..self.haste.get()) == 0 {
            self.toggle();
        }
    }
}

impl<const FRAMED: bool> Chip for Bench<FRAMED> {
    const SETTINGS: Settings = Settings {
        tap: if FRAMED { FRAMES } else { STROBE },
        inputs: u64::MAX,
        pull: Pull::None,
        alarm: None,
        baud: 9600,
        timed: false,
    };
    const TICKS_PER_SECOND: u32 = 48_000_000;

    fn ticks(&self) -> u64 {
        self.ticks.get()
    }

    fn read_port(&self) -> u64 {
        self.race();
        self.half_periods.get()
    }

    fn take_edges(&self) -> u32 {
        self.race();
        self.latches.take().into_iter().map(u32::from).sum()
    }

    fn listen(&self, listening: bool) {
        self.listening.set(listening);
    }
}

/// A monitor that writes down each event, and a loss as `None`. Its one property is incomplete after a loss.
struct Diary<'a>(&'a RefCell<Vec<Option<u64>>>);

impl Watched for Diary<'_> {
    const SPEC: u64 = 7;
    const DESCRIPTION: &'static [u8] = &[0, 0];
    const DESCRIPTION_CHECKSUM: u32 = 9;
    const PROPERTIES: usize = 1;
    const INPUT_BYTES: usize = 1;

    fn sample(&mut self, word: u64, _: u64) {
        self.0.borrow_mut().push(Some(word));
    }

    fn frame(&mut self, inputs: &[u8]) {
        self.sample(u64::read(inputs), 0);
    }

    fn lost(&mut self) {
        self.0.borrow_mut().push(None);
    }

    fn reset(&mut self) {
        self.0.borrow_mut().clear();
    }

    fn flags(&self) -> [u64; 3] {
        [0, 0, self.0.borrow().contains(&None).into()]
    }

    fn details(&self, _: u8, _: &mut [u8]) -> usize {
        0
    }
}

/// A serial line with room for so many bytes. As a receiver, it gives an error for each `None`.
struct Wire<'a>(&'a RefCell<Vec<Option<u8>>>, usize);

impl serial::ErrorType for Wire<'_> {
    type Error = serial::ErrorKind;
}

impl serial::Write for Wire<'_> {
    fn write(&mut self, byte: u8) -> nb::Result<(), Self::Error> {
        let mut sent = self.0.borrow_mut();
        (sent.len() < self.1).then(|| sent.push(Some(byte))).ok_or(nb::Error::WouldBlock)
    }

    fn flush(&mut self) -> nb::Result<(), Self::Error> {
        Ok(())
    }
}

impl serial::Read for Wire<'_> {
    fn read(&mut self) -> nb::Result<u8, Self::Error> {
        let mut waiting = self.0.borrow_mut();
        let first = (!waiting.is_empty()).then(|| waiting.remove(0)).ok_or(nb::Error::WouldBlock)?;
        first.ok_or(nb::Error::Other(serial::ErrorKind::FrameFormat))
    }
}

struct Level(bool);

impl digital::ErrorType for Level {
    type Error = Infallible;
}

impl OutputPin for Level {
    fn set_low(&mut self) -> Result<(), Infallible> {
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl InputPin for Level {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(self.0)
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        Ok(!self.0)
    }
}

/// Runs a script, which can take turns of the main loop. Returns what the monitor heard, and what the console sent.
fn run<const FRAMED: bool, const QUEUE: usize>(
    console_room: usize,
    script: impl FnOnce(&Bench<FRAMED>, &Capture<QUEUE>, &mut dyn FnMut(usize)),
) -> (Vec<Option<u64>>, Vec<u8>) {
    let bench = Bench::default();
    let capture = Capture::new();
    let port = EmulationPort::new(1);
    let heard = RefCell::default();
    let sent = RefCell::default();
    let parts = Parts { console: Nonblocking::new(Wire(&sent, console_room)), alarm: None::<Level>, led: Level(false) };
    let buffers = Buffers { status: &mut [0; 64], details: &mut [], event: &mut [0; 32] };
    let mut diary = Diary(&heard);
    let mut station = Station::new(&bench, &mut diary, parts, buffers);
    let mut source = Queued { capture: &capture, chip: &bench, port: &port };
    station.turn(&mut source);
    script(&bench, &capture, &mut |turns| (0..turns).for_each(|_| station.turn(&mut source)));
    (0..1000).for_each(|_| station.turn(&mut source));
    (heard.take(), sent.take().into_iter().flatten().collect())
}

#[test]
fn every_gap_in_a_strobed_stream_is_marked_where_it_is() {
    let mut whole_streams = 0;
    for seed in 0..2000 {
        fastrand::seed(seed);
        let mut half_periods = 0;
        let (heard, _) = run::<false, 4>(usize::MAX, |bench, capture, turn| {
            bench.haste.set([0, 0, 100, 3][seed as usize % 4]);
            for _ in 0..40 {
                bench.toggle();
                while bench.listening.get() && bench.latches.get() != [false; 2] {
                    capture.edge(bench);
                }
                turn(fastrand::usize(..2 + seed as usize % 5));
            }
            bench.haste.set(0);
            half_periods = bench.half_periods.get();
        });
        // The source's last word is that after its last rising edge.
        let stream: Vec<Option<u64>> =
            [Some(u64::MAX)].into_iter().chain(heard.clone()).chain([Some((half_periods + 1) | 1)]).collect();
        for pair in stream.windows(2) {
            assert!(pair[1].is_none_or(|word| word % 2 == 1), "seed {seed}: the strobe was low in {heard:?}");
            if let [Some(before), Some(after)] = *pair {
                assert_eq!(before.wrapping_add(2), after, "seed {seed}: {heard:?}");
            }
        }
        whole_streams += usize::from(!heard.contains(&None));
    }
    assert!((500..1500).contains(&whole_streams), "{whole_streams} streams had no loss");
}

#[test]
fn a_polled_strobe_must_stand_still() {
    let heard = |polls: u8| {
        let script = |bench: &Bench<false>, capture: &Capture<8>, _: &mut dyn FnMut(usize)| {
            for polls in [9, 9, polls, 9] {
                bench.toggle();
                (0..polls).for_each(|_| capture.poll(bench));
            }
        };
        run(usize::MAX, script).0
    };
    assert_eq!(heard(STEADY_POLLS + 1), [Some(1), Some(3)]);
    assert_eq!(heard(STEADY_POLLS), [Some(1), None]);
}

/// A chip that is to sample every 1,000 ticks, and whose port is its timer.
struct Sampler(Cell<u64>);

impl Chip for Sampler {
    const SETTINGS: Settings = Settings { tap: Tap::Sampled(1000), ..Bench::<false>::SETTINGS };
    const TICKS_PER_SECOND: u32 = 1_000_000;

    fn ticks(&self) -> u64 {
        self.0.get()
    }

    fn read_port(&self) -> u64 {
        self.0.get()
    }
}

#[test]
fn a_missed_period_of_the_sampling_timer_is_a_loss() {
    let losses_before = |times: &[u64]| {
        let sampler = Sampler(Cell::new(0));
        let capture = Capture::<4>::new();
        let mut source = Queued { capture: &capture, chip: &sampler, port: &EmulationPort::new(1) };
        let is_after_loss = |&&time: &&u64| {
            sampler.0.set(time);
            capture.sample(&sampler);
            std::iter::from_fn(|| source.take()).filter(|&taken| taken == Captured::Lost).count() > 0
        };
        times.iter().filter(is_after_loss).copied().collect::<Vec<u64>>()
    };
    assert_eq!(losses_before(&[5000, 6400, 7000, 8700, 9000]), []);
    assert_eq!(losses_before(&Vec::from_iter((0..1000).map(|period| 1010 * period))), []);
    assert_eq!(losses_before(&[0, 1000, 3000, 4000]), [3000]);
    // No gap is long, but the handler falls behind until a period is gone.
    assert_eq!(losses_before(&[0, 1400, 2800, 4200]), [2800]);
}

/// A chip on whose serial line a byte takes 1,000 ticks.
struct Listener(Cell<u64>);

impl Chip for Listener {
    const SETTINGS: Settings = Settings {
        tap: Tap::Serial { rx: Some(1), second_rx: None, baud: 10_000, parity: Parity::None, framed: false },
        ..Bench::<false>::SETTINGS
    };
    const TICKS_PER_SECOND: u32 = 1_000_000;

    fn ticks(&self) -> u64 {
        self.0.get()
    }

    fn read_port(&self) -> u64 {
        0
    }
}

#[test]
fn after_a_bad_byte_a_line_is_trusted_only_from_a_pause() {
    let listener = Listener(Cell::new(0));
    let capture = Capture::<8>::new();
    let arrivals = [(0, Some(1)), (1, None), (2, Some(2)), (4, Some(3)), (8, Some(4)), (9, Some(5))];
    for (time, byte) in arrivals {
        listener.0.set(1000 * time);
        capture.receive(&listener, &mut Nonblocking::new(Wire(&RefCell::new(vec![byte]), 0)));
    }
    let mut source = Queued { capture: &capture, chip: &listener, port: &EmulationPort::new(1) };
    let sample = |word| Captured::Sample { word, ticks: 0 };
    assert_eq!(Vec::from_iter(std::iter::from_fn(|| source.take())), [sample(1), Captured::Lost, sample(5)]);
}

#[test]
fn a_console_that_is_stuck_holds_nothing_up() {
    let (heard, sent) = run::<false, 2>(5, |bench, capture, turn| {
        for _ in 0..200 {
            bench.toggle();
            capture.edge(bench);
            turn(1);
        }
    });
    assert_eq!((heard, sent.len()), ((0..100).map(|event| Some(2 * event + 1)).collect(), 5));
}

fn wire(message: Message) -> Vec<Option<u8>> {
    let mut buffer = [0; 32];
    let length = encode(&message, &mut buffer).unwrap();
    buffer[..length].iter().copied().map(Some).collect()
}

#[test]
fn whatever_goes_wrong_with_frames_is_a_loss() {
    let event = |sequence: u32| wire(Message::Event { sequence, inputs: &[sequence as u8] });
    let heard = |frames: &[Vec<Option<u8>>]| {
        let (mut heard, sent) = run::<true, 64>(usize::MAX, |bench, capture, turn| {
            for frame in frames {
                let waiting = RefCell::new(frame.clone());
                while !waiting.borrow().is_empty() {
                    capture.receive(bench, &mut Nonblocking::new(Wire(&waiting, 0)));
                }
                turn(100);
            }
            for _ in 0..8 {
                bench.ticks.set(bench.ticks.get() + u64::from(Bench::<true>::TICKS_PER_SECOND / 4));
                turn(200);
            }
        });
        let mut decoder = Decoder::new([0; 64]);
        let flags = sent.into_iter().filter_map(|byte| match decoder.push(byte)? {
            Ok(Message::Report { description: 9, status }) => Some(status.flags[0] != 0),
            other => panic!("{other:?}"),
        });
        assert_eq!(flags.last(), Some(heard.contains(&None)));
        heard.dedup();
        heard
    };
    assert_eq!(heard(&[event(0), vec![Some(0)], event(1)]), [Some(0), Some(1)]);
    assert_eq!(heard(&[event(1), event(2)]), [None, Some(1), Some(2)]);
    assert_eq!(heard(&[event(0), event(2)]), [Some(0), None, Some(2)]);
    assert_eq!(heard(&[event(0), event(0), event(1)]), [Some(0), None, Some(1)]);
    assert_eq!(heard(&[event(0), event(1)[3..].to_vec()]), [Some(0), None]);
    assert_eq!(heard(&[event(0), event(1)[..3].to_vec()]), [Some(0), None]);
    assert_eq!(heard(&[event(0), vec![None]]), [Some(0), None]);
    assert_eq!(heard(&[event(0), wire(Message::Event { sequence: 1, inputs: &[1, 1] })]), [Some(0), None]);
    assert_eq!(heard(&[event(0), wire(Message::Reset)]), [Some(0), None]);
}

#[test]
fn time_and_pins_are_read_exactly() {
    for ticks in [0, 47, 48, 1 << 40, u64::MAX] {
        assert_eq!(time::<Bench<false>, 1_000_000>(ticks), ticks / 48);
        assert_eq!(time::<Bench<false>, 1_000_000_000>(ticks), (u128::from(ticks) * 1000 / 48) as u64);
    }
    let counter = WideCounter::new();
    assert_eq!(
        [u32::MAX, 5, 5, 4].map(|low| counter.now(|| low)),
        [0xffff_ffff, 0x1_0000_0005, 0x1_0000_0005, 0x2_0000_0004]
    );
    let port = read_pins(&mut [(40, Level(true)), (3, Level(false)), (1, Level(true))]).unwrap();
    assert_eq!(port, 1 << 40 | 1 << 1);
}
