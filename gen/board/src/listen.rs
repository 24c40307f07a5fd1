//! Puts a board's status frames together into what its monitor has found.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use num_bigint::BigUint;
use twinwatch_circuit::{OutputId, ones};
use twinwatch_lang::Spec;
use twinwatch_plan::Plan;

use crate::console::{Console, is_interrupted};
use crate::protocol::*;

/// Room for the longest frame that any spec gives.
const MOST_BYTES: usize = 1 << 20;

/// What a board has told since it last started.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Told {
    /// How many events it has taken.
    pub events: u64,
    /// The masks: violated, satisfied and incomplete.
    pub flags: [u64; 3],
    /// The details that it has given.
    pub outputs: BTreeMap<OutputId, BigUint>,
    /// The properties whose details are still to come.
    pub unexplained: u64,
}

/// What has come from the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum News {
    /// Nothing, for a moment.
    Silence,
    /// A status, which is now in [`Listener::told`].
    Status,
    /// The first status since the board has started again.
    Reboot,
    /// Bytes that are no frame.
    Noise,
    /// The port is gone, or the recording is over.
    End,
}

/// Listens to a board that should be running a spec.
pub struct Listener<'a> {
    plan: &'a Plan,
    hash: u64,
    decoder: Decoder<Vec<u8>>,
    unread: VecDeque<u8>,
    sequence: Option<u32>,
    /// What the board has told.
    pub told: Told,
}

impl Told {
    fn update(&mut self, plan: &Plan, status: &Status, flags: [u64; 3]) {
        let risen = flags.iter().zip(self.flags).fold(0, |risen, (now, before)| risen | now & !before);
        // What explained a property's earlier flags says nothing of its verdict.
        for (_, property) in plan.properties.iter().enumerate().filter(|(index, _)| risen >> index & 1 == 1) {
            detail_outputs(&property.readout).iter().for_each(|output| _ = self.outputs.remove(output));
        }
        self.unexplained |= risen;
        (self.events, self.flags) = (status.events, flags);
        let Some(property) = plan.properties.get(usize::from(status.property)) else {
            // This board explains nothing.
            self.unexplained = 0;
            return;
        };
        self.unexplained &= !(1 << status.property);
        let (circuit, mut details) = (&plan.circuit, status.details);
        for output in detail_outputs(&property.readout) {
            let Some(bytes) = details.split_off(..detail_bytes(circuit, output)) else { break };
            self.outputs.insert(output, BigUint::from_bytes_le(bytes) & ones(circuit[circuit[output].register].width));
        }
    }
}

impl<'a> Listener<'a> {
    /// A listener that has heard nothing.
    pub fn new(spec: &Spec, plan: &'a Plan) -> Self {
        let (hash, decoder) = (spec_hash(spec, plan), Decoder::new(vec![0; MOST_BYTES]));
        Listener { plan, hash, decoder, unread: VecDeque::new(), sequence: None, told: Told::default() }
    }

    /// Whether any status has come.
    pub fn has_heard(&self) -> bool {
        self.sequence.is_some()
    }

    fn push(&mut self, byte: u8) -> Result<Option<News>> {
        let status = match self.decoder.push(byte) {
            None => return Ok(None),
            Some(Ok(Message::Status(status))) => status,
            Some(Err(Fault::Version(version))) => bail!(
                "the board speaks version {version} of the protocol, and this is version {VERSION}; build and flash it again"
            ),
            Some(_) => return Ok(Some(News::Noise)),
        };
        ensure!(
            status.spec == self.hash && status.flags.len() == self.plan.properties.len(),
            "the board runs another spec: its hash is {:016x}, and this one's is {:016x}; \
             name the spec that it was built from, or flash this one",
            status.spec,
            self.hash
        );
        let mask = |flag: u8| status.flags.iter().rev().fold(0, |mask, byte| mask << 1 | u64::from(byte & flag != 0));
        let flags = [VIOLATED, SATISFIED, INCOMPLETE].map(mask);
        let has_rebooted = self.sequence.is_some_and(|last| status.sequence <= last && status.sequence != u32::MAX)
            || status.events < self.told.events
            || flags.iter().zip(self.told.flags).any(|(now, before)| before & !now != 0);
        if has_rebooted {
            self.told = Told::default();
        }
        self.sequence = Some(status.sequence);
        self.told.update(self.plan, &status, flags);
        Ok(Some(if has_rebooted { News::Reboot } else { News::Status }))
    }

    /// Waits a moment for news. A board that runs another spec is an error.
    pub fn next(&mut self, console: &mut Console) -> Result<News> {
        if self.unread.is_empty() {
            let mut buffer = [0; 4096];
            match console.read(&mut buffer) {
                Ok(length) => self.unread.extend(&buffer[..length]),
                Err(_) => return Ok(News::End),
            }
        }
        while let Some(byte) = self.unread.pop_front() {
            if let Some(news) = self.push(byte)? {
                return Ok(news);
            }
        }
        Ok(News::Silence)
    }

    /// Listens until a status meets a condition. Returns whether one did in time.
    pub fn wait(&mut self, console: &mut Console, limit: Duration, met: impl Fn(News, &Told) -> bool) -> Result<bool> {
        let begun = Instant::now();
        while begun.elapsed() < limit {
            ensure!(!is_interrupted(), "interrupted");
            match self.next(console)? {
                News::End => bail!("the board's serial port has closed"),
                news @ (News::Status | News::Reboot) if met(news, &self.told) => return Ok(true),
                _ => {}
            }
        }
        Ok(false)
    }
}

/// Waits for any status, whatever its spec. Returns its hash, if one came in time.
pub fn first_hash(console: &mut Console, limit: Duration) -> Option<u64> {
    let (begun, mut decoder, mut byte) = (Instant::now(), Decoder::new(vec![0; MOST_BYTES]), [0]);
    while begun.elapsed() < limit && !is_interrupted() {
        if console.read(&mut byte).ok()? == 1
            && let Some(Ok(Message::Status(status))) = decoder.push(byte[0])
        {
            return Some(status.spec);
        }
    }
    None
}
