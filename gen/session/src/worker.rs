//! A thread that reads some of a feed's captures, so that parsing and monitoring overlap.

use std::cell::{Cell, RefCell};
use std::iter::Flatten;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::mpsc::{IntoIter, Receiver, Sender, SyncSender, channel, sync_channel};

use twinwatch_lang::{Input, Source};
use twinwatch_trace::{Batch, Loss, Options, Reader, Request, Sink};

use crate::error::Error;

/// How many bundles of a lone worker may wait for the monitor.
const SHORT_QUEUE: usize = 3;
/// Waking the monitor takes as long as reading hundreds of rows, so batches are sent in bundles of about this size.
const BUNDLE_BYTES: usize = 2 << 20;
/// How far each of several workers may read ahead of its turn.
const BYTES_AHEAD: usize = 32 << 20;

/// What a reader has to say between events.
pub enum Notice {
    /// Events are missing here, for this reason.
    Loss(String),
    /// The unknown values from here on are not those of a power-up.
    PoweredUp,
    /// The current capture lacks this optional input.
    Lack(usize),
    Warning(String),
}

pub enum Message {
    Events(Batch),
    Notice(Notice),
    EndOfTurn,
    Failure(Error),
}

/// A message, after the first events of the captures that begin with it, counted from its own first.
type Letter = (Vec<u64>, Message);

/// Whether the monitor sees for itself where each capture begins, so that one batch may span many.
pub fn marks_captures(inputs: &[Input]) -> bool {
    inputs.iter().any(|input| input.source == Source::FirstEvent)
}

/// What all workers of a feed are to do.
pub struct Job {
    pub paths: Arc<[PathBuf]>,
    pub request: Request,
    pub options: Options,
    pub progress: Arc<AtomicU64>,
    /// Somebody waits for each event.
    pub is_live: bool,
    pub workers: usize,
    /// How many captures a worker reads before the next has its turn.
    pub turn_length: usize,
}

/// The thread's end of the channels.
struct Post {
    bundles: SyncSender<Vec<Letter>>,
    /// The letters that have not been sent yet, and how many make a bundle.
    bundle: RefCell<Vec<Letter>>,
    bundle_size: usize,
    spares: Receiver<Batch>,
    /// The first events of the captures that have begun since the last letter, and how many events have been sent.
    starts: RefCell<Vec<u64>>,
    sent: Cell<u64>,
}

impl Post {
    /// Returns whether anybody still listens.
    fn send(&self, message: Message) -> bool {
        let starts = self.starts.take().into_iter().map(|start| start - self.sent.get()).collect();
        if let Message::Events(batch) = &message {
            self.sent.set(self.sent.get() + batch.events());
        }
        self.post((starts, message))
    }

    fn post(&self, letter: Letter) -> bool {
        let may_wait = matches!(letter.1, Message::Events(_));
        let mut bundle = self.bundle.borrow_mut();
        bundle.push(letter);
        may_wait && bundle.len() < self.bundle_size || self.bundles.send(std::mem::take(&mut bundle)).is_ok()
    }
}

struct Poster<'a> {
    post: &'a Post,
    request: &'a Request,
}

impl Poster<'_> {
    /// The monitor must have begun the capture that a notice is about.
    fn notify(&mut self, notice: Notice) {
        if !self.post.starts.borrow().is_empty() {
            self.take(&mut Batch::empty(self.request));
        }
        self.post.send(Message::Notice(notice));
    }
}

impl Sink for Poster<'_> {
    fn take(&mut self, batch: &mut Batch) -> bool {
        let spare = self.post.spares.try_recv().unwrap_or_else(|_| Batch::empty(self.request));
        self.post.send(Message::Events(std::mem::replace(batch, spare)))
    }

    fn lose(&mut self, loss: Loss) {
        self.notify(Notice::Loss(loss.to_string()));
    }

    fn powered_up(&mut self) {
        self.notify(Notice::PoweredUp);
    }

    fn lack(&mut self, input: usize) {
        self.notify(Notice::Lack(input));
    }

    fn warn(&mut self, warning: String) {
        self.post.post((Vec::new(), Message::Notice(Notice::Warning(warning))));
    }
}

/// Reads the captures of every turn of the worker with this index.
fn read_turns(job: &Job, index: usize, post: &Post) -> Result<(), Error> {
    let spans_captures = marks_captures(&job.request.inputs);
    let mut poster = Poster { post, request: &job.request };
    let mut reader = Reader::new(&job.request, &job.options, &mut poster).map_err(Error::Options)?;
    reader.progress = job.progress.clone();
    for turn in job.paths.chunks(job.turn_length).skip(index).step_by(job.workers) {
        for (place, path) in turn.iter().enumerate() {
            post.starts.borrow_mut().push(reader.events());
            let outcome = reader.read(path);
            let must_flush = !spans_captures || outcome.is_err() || place + 1 == turn.len();
            let flushed = if must_flush { reader.flush() } else { Ok(()) };
            outcome.and(flushed).map_err(|cause| Error::Capture { path: path.clone(), cause })?;
        }
        post.send(Message::EndOfTurn);
    }
    Ok(())
}

/// The feed's end of the channels.
pub struct Worker {
    letters: Flatten<IntoIter<Vec<Letter>>>,
    spares: Sender<Batch>,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl Worker {
    pub fn start(job: Arc<Job>, index: usize) -> Worker {
        let batch_bytes = Batch::bytes(&job.request);
        let bundle_size = if job.is_live { 1 } else { (BUNDLE_BYTES / batch_bytes).max(1) };
        let ahead = if job.workers > 1 { BYTES_AHEAD / (bundle_size * batch_bytes) } else { 0 };
        let (bundles, arrived) = sync_channel(ahead.max(SHORT_QUEUE));
        let (spares, returned) = channel();
        let thread = std::thread::spawn(move || {
            let post = Post {
                bundles,
                bundle: RefCell::default(),
                bundle_size,
                spares: returned,
                starts: RefCell::default(),
                sent: Cell::new(0),
            };
            if let Err(error) = read_turns(&job, index, &post) {
                post.send(Message::Failure(error));
            }
        });
        Worker { letters: arrived.into_iter().flatten(), spares, thread: Some(thread) }
    }

    /// The next letter, unless the worker has had all its turns. Only then is its thread joined: it may wait for a pipe.
    pub fn receive(&mut self) -> Option<Letter> {
        let letter = self.letters.next();
        if let Some(Err(panic)) = self.thread.take_if(|_| letter.is_none()).map(|thread| thread.join()) {
            std::panic::resume_unwind(panic);
        }
        letter
    }

    pub fn give_back(&self, batch: Batch) {
        _ = self.spares.send(batch);
    }
}
