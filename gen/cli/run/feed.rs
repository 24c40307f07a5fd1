//! Reading captures on a thread of its own, so that parsing and monitoring overlap.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};

use anyhow::{Result, anyhow};
use indicatif::{ProgressBar, ProgressStyle};
use twinwatch_lang::{Input, Source};
use twinwatch_trace::{Batch, Options, Reader, Sink};

/// How many batches may wait for the monitor.
const QUEUE: usize = 3;
/// Less than this is read before a progress bar could be of use.
const LONG_BYTES: u64 = 16 << 20;

enum Message {
    /// The first events of the files that have begun since the last message, and the next events unless all are read.
    Events(Vec<u64>, Option<Batch>),
    Loss,
    Warning(String),
    Failure(anyhow::Error),
}

struct Post<'a> {
    starts: &'a RefCell<Vec<u64>>,
    messages: &'a SyncSender<Message>,
    spares: Receiver<Batch>,
}

impl Sink for Post<'_> {
    fn take(&mut self, batch: &mut Batch) -> bool {
        let spare = self.spares.try_recv().unwrap_or_else(|_| batch.clone());
        self.messages.send(Message::Events(self.starts.take(), Some(std::mem::replace(batch, spare)))).is_ok()
    }

    fn lose(&mut self) {
        _ = self.messages.send(Message::Loss);
    }

    fn warn(&mut self, warning: String) {
        _ = self.messages.send(Message::Warning(warning));
    }
}

/// Whether the monitor sees for itself where each file begins, so that one batch may span many.
fn marks_files(inputs: &[Input]) -> bool {
    inputs.iter().any(|input| input.source == Source::FirstEvent)
}

fn read(
    paths: &[PathBuf],
    inputs: &[Input],
    options: &Options,
    progress: Arc<AtomicU64>,
    mut post: Post,
) -> Result<()> {
    let (starts, spans_files) = (post.starts, marks_files(inputs));
    let mut reader = Reader::new(inputs, options, &mut post)?;
    reader.progress = progress;
    for path in paths {
        starts.borrow_mut().push(reader.events());
        let outcome = reader.read(path).map_err(|error| anyhow!("{}: {error}", path.display()));
        if !spans_files || outcome.is_err() {
            reader.flush()?;
        }
        outcome?;
    }
    Ok(reader.flush()?)
}

/// Some events.
pub struct Delivery<'a> {
    pub batch: &'a Batch,
    pub columns: Vec<&'a [u64]>,
    /// Whether a monitor must be told first that another capture begins.
    pub restarts: bool,
    /// Whether events may be missing before these.
    pub follows_loss: bool,
}

pub struct Feed<'a> {
    paths: &'a [PathBuf],
    messages: Receiver<Message>,
    spares: Sender<Batch>,
    current: Option<Batch>,
    spans_files: bool,
    progress: Arc<AtomicU64>,
    bar: ProgressBar,
    pub shows_warnings: bool,
    /// Whether events may be missing after the last delivery.
    pub has_lost: bool,
    /// Each capture so far, with the number of its first event.
    pub files: Vec<(String, u64)>,
}

impl<'a> Feed<'a> {
    /// The thread is not waited for: it may be waiting for a pipe.
    pub fn start(paths: &'a [PathBuf], inputs: &[Input], options: Options) -> Result<Feed<'a>> {
        let ((sender, messages), (spares, returned), progress) =
            (sync_channel(QUEUE), channel(), Arc::<AtomicU64>::default());
        let owned = (paths.to_vec(), inputs.to_vec(), progress.clone());
        std::thread::Builder::new().spawn(move || {
            let starts = RefCell::default();
            let outcome = read(
                &owned.0,
                &owned.1,
                &options,
                owned.2,
                Post { starts: &starts, messages: &sender, spares: returned },
            );
            _ = sender.send(outcome.map_or_else(Message::Failure, |()| Message::Events(starts.take(), None)));
        })?;
        let bar = ProgressBar::no_length()
            .with_style(ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}, {eta} left")?);
        Ok(Feed {
            paths,
            messages,
            spares,
            current: None,
            spans_files: marks_files(inputs),
            progress,
            bar,
            shows_warnings: true,
            has_lost: false,
            files: Vec::new(),
        })
    }

    fn show_progress(&self) {
        let done = self.progress.load(Ordering::Relaxed);
        if done > LONG_BYTES && !self.bar.is_hidden() {
            if self.bar.length().is_none() {
                self.bar.set_length(
                    self.paths.iter().filter_map(|path| path.metadata().ok()).map(|about| about.len()).sum(),
                );
            }
            self.bar.set_position(done);
        }
    }

    /// The next events, unless all have been read.
    pub fn next(&mut self) -> Result<Option<Delivery<'_>>> {
        self.current.take().into_iter().for_each(|batch| _ = self.spares.send(batch));
        let mut warnings = Vec::new();
        let (starts, batch) = loop {
            match self.messages.recv()? {
                Message::Events(starts, batch) => break (starts, batch),
                Message::Loss => self.has_lost = true,
                Message::Warning(warning) => warnings.push(warning),
                Message::Failure(error) => return Err(error),
            }
        };
        warnings
            .iter()
            .filter(|_| self.shows_warnings)
            .for_each(|warning| self.bar.suspend(|| eprintln!("warning: {warning}")));
        let (restarts, names) = (
            !starts.is_empty() && !self.spans_files,
            self.paths[self.files.len()..].iter().map(|path| path.display().to_string()),
        );
        self.files.extend(names.zip(starts));
        self.current = batch;
        self.show_progress();
        let follows_loss = self.current.is_some() && std::mem::take(&mut self.has_lost);
        Ok(self.current.as_ref().map(|batch| Delivery {
            batch,
            columns: batch.columns().collect(),
            restarts,
            follows_loss,
        }))
    }
}

impl Drop for Feed<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
