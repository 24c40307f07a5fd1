//! Captures that are read on other threads, and come out in order.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use twinwatch_lang::{Notation, Spec};
use twinwatch_sim::Stimulus;
use twinwatch_trace::{Batch, Options, Request, is_live, is_rvhyper_trace};

use crate::error::Error;
use crate::worker::{Job, Message, Notice, Worker, marks_captures};

/// The most threads that read. One monitor cannot keep up with more.
const MOST_WORKERS: usize = 8;
/// The most captures that a worker reads in one turn. Tiny ones are not worth a turn each.
const LONGEST_TURN: usize = 64;

/// What comes of reading.
pub enum Item<'a> {
    Events(Events<'a>),
    Notice(Notice),
}

/// Some events. There may be none, if a capture has begun with a notice.
pub struct Events<'a> {
    pub batch: &'a Batch,
    columns: Vec<&'a [u64]>,
    /// Whether these are the first of a capture, and the monitor must be told so.
    pub restarts: bool,
    /// The first event of each capture that has begun, counted from the feed's own first.
    pub starts: &'a [u64],
}

impl Events<'_> {
    pub fn stimulus(&self) -> Stimulus<'_> {
        Stimulus::new(self.batch.rows(), &self.columns).with_ends(self.batch.ends())
    }
}

/// Captures that are being read.
pub struct Feed {
    pub(crate) paths: Arc<[PathBuf]>,
    pub(crate) request: Request,
    /// Whether one of them is a pipe, which cannot be read again.
    pub(crate) is_live: bool,
    pub(crate) starts: Vec<u64>,
    /// They take turns, and `turn` is the index of the one whose captures come now.
    workers: Vec<Worker>,
    turn: usize,
    current: Option<Batch>,
    events: u64,
    spans_captures: bool,
    progress: Arc<AtomicU64>,
}

impl Feed {
    /// Starts to read captures for a spec, which need not have been planned yet. The path `-` is standard input.
    pub fn start(paths: &[PathBuf], spec: &Spec, options: &Options) -> Feed {
        Feed::of(paths, Request::from(spec), options)
    }

    /// Likewise, and texts keep the numbers that they have in the request.
    pub(crate) fn of(paths: &[PathBuf], request: Request, options: &Options) -> Feed {
        // RVHyper's traces come in thousands, so they are not looked at unless they must be read again.
        let is_live = paths.iter().any(|path| !is_rvhyper_trace(path) && is_live(path));
        // Texts are numbered as they come, and the numbers must not depend on a race.
        let is_serial =
            is_live || paths.len() < 2 || request.inputs.iter().any(|input| input.notation == Notation::Text);
        let cores = if is_serial { 1 } else { std::thread::available_parallelism().map_or(1, usize::from) };
        let workers = cores.min(MOST_WORKERS).min(paths.len()).max(1);
        let job = Arc::new(Job {
            paths: paths.into(),
            request: request.clone(),
            options: Options { wants_times: options.wants_times || is_live, wants_repeats: true, ..options.clone() },
            progress: Arc::default(),
            is_live,
            workers,
            turn_length: (paths.len() / (16 * workers)).clamp(1, LONGEST_TURN),
        });
        Feed {
            paths: job.paths.clone(),
            spans_captures: marks_captures(&request.inputs),
            request,
            is_live,
            starts: Vec::new(),
            workers: (0..workers).map(|index| Worker::start(job.clone(), index)).collect(),
            turn: 0,
            current: None,
            events: 0,
            progress: job.progress.clone(),
        }
    }

    /// How many bytes of files have been read.
    pub(crate) fn progress(&self) -> u64 {
        self.progress.load(Ordering::Relaxed)
    }

    /// What comes next, unless all has been read.
    pub(crate) fn next_item(&mut self) -> Result<Option<Item<'_>>, Error> {
        if let Some(spare) = self.current.take() {
            self.workers[self.turn].give_back(spare);
        }
        loop {
            let Some((starts, message)) = self.workers[self.turn].receive() else { return Ok(None) };
            let restarts = !starts.is_empty() && !self.spans_captures;
            self.starts.extend(starts.iter().map(|start| self.events + start));
            match message {
                Message::Events(batch) => {
                    self.events += batch.events();
                    let batch = &*self.current.insert(batch);
                    let columns = batch.columns().collect();
                    return Ok(Some(Item::Events(Events { batch, columns, restarts, starts: &self.starts })));
                }
                Message::Notice(notice) => return Ok(Some(Item::Notice(notice))),
                Message::Failure(error) => return Err(error),
                Message::EndOfTurn => self.turn = (self.turn + 1) % self.workers.len(),
            }
        }
    }
}
