//! Reviews games on many threads and hands them back in order, holding only a few at a time.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};
use engine_core::formats::pgn::{Entry, RawGame, Reader};
use engine_core::formats::{RecordError, limits};
use hybrid::analysis::{Review, Terms};
use hybrid::{Limits, Searcher, StopHandle, Variant};

use super::journal::Journal;
use super::reviewed::Reviewed;
use super::stretch::{Stretch, stretches};
use crate::wording;

const GAMES_PER_THREAD: usize = 4;
const TAGS: [&str; 6] = ["Event", "White", "Black", "Result", "FEN", "Variant"];
const TICK: Duration = Duration::from_millis(200);
/// Variations are parsed by recursion.
const READER_STACK_BYTES: usize = 8 << 20;

/// A part of the input, ready to be written.
pub enum Item {
    /// The number of a line that belongs to no game.
    Text(usize),
    Declined(RawGame, RecordError),
    Reviewed {
        source: Box<Reviewed>,
        degraded: Option<String>,
        /// Whether an earlier run made all of the review.
        is_recalled: bool,
    },
}

impl Item {
    /// Junk can pass for a game until it is read. A real one has a tag or a move.
    pub fn is_game(&self) -> bool {
        match self {
            Self::Text(_) => false,
            Self::Declined(_, error) if limits::is_refusal(error) => false,
            Self::Declined(raw, _) => TAGS.iter().any(|name| raw.tag(name).is_some()),
            Self::Reviewed { source, .. } => {
                !(source.game.tags.is_empty() && source.moves.is_empty())
            }
        }
    }
}

/// How games are read.
#[derive(Clone, Copy)]
pub struct Reading {
    pub variant: Variant,
    pub uses_elo_tags: bool,
}

struct Reply {
    review: Review,
    is_recalled: bool,
}

struct Job {
    stretch: Stretch,
    reply: Sender<Result<Reply>>,
}

/// An item, and the replies to its stretches as these are handed out.
type Pending = std::io::Result<(Item, Receiver<Receiver<Result<Reply>>>)>;

/// What one thread reviews with.
struct Annotator {
    searcher: Searcher,
    limits: Limits,
    journal: Option<Arc<Journal>>,
    moves_done: Arc<AtomicU64>,
    stop: StopHandle,
}

impl Annotator {
    fn review(&mut self, stretch: &Stretch) -> Result<Reply> {
        let count = |moves: usize| _ = self.moves_done.fetch_add(moves as u64, Relaxed);
        let journal = self.journal.as_deref();
        let recalled = journal.and_then(|journal| journal.find(stretch));
        let is_recalled = recalled.is_some();
        let review = match recalled {
            Some(review) => {
                count(review.moves.len());
                review
            }
            None => {
                // The result must not depend on what this searcher happened to do before.
                self.searcher.new_game();
                let mut terms = Terms::new(self.limits.clone());
                (terms.skipped, terms.ratings) = (stretch.skipped, stretch.ratings);
                self.searcher
                    .review_on(&stretch.game, &terms, &self.stop, |_| count(1))?
            }
        };
        self.searcher.take_notes().iter().for_each(wording::note);
        let is_sound = !self.stop.is_stopped() && review.degraded.is_none();
        if let Some(journal) = journal.filter(|_| is_sound && !is_recalled) {
            journal.keep(stretch, &review)?;
        }
        Ok(Reply {
            review,
            is_recalled,
        })
    }
}

pub struct Pipeline {
    pending: Receiver<Pending>,
    moves_done: Arc<AtomicU64>,
    stop: StopHandle,
}

impl Pipeline {
    pub fn start(
        reader: Reader<'static>,
        reading: Reading,
        searchers: Vec<Searcher>,
        limits: &Limits,
        journal: Option<&Arc<Journal>>,
    ) -> Result<Self> {
        let (in_order, pending) = bounded(searchers.len() * GAMES_PER_THREAD);
        let (outbox, jobs) = bounded::<Job>(searchers.len());
        let pipeline = Self {
            pending,
            moves_done: Arc::default(),
            stop: StopHandle::new(),
        };
        for searcher in searchers {
            let mut worker = Annotator {
                searcher,
                limits: limits.clone(),
                journal: journal.cloned(),
                moves_done: pipeline.moves_done.clone(),
                stop: pipeline.stop.clone(),
            };
            let jobs = jobs.clone();
            let serve = move || {
                for job in jobs {
                    if job.reply.send(worker.review(&job.stretch)).is_err() {
                        return;
                    }
                }
            };
            thread::Builder::new()
                .spawn(serve)
                .context("cannot start a thread")?;
        }
        let read = move || _ = distribute(reader, reading, &in_order, &outbox);
        let builder = thread::Builder::new().stack_size(READER_STACK_BYTES);
        builder.spawn(read).context("cannot start a thread")?;
        Ok(pipeline)
    }

    pub fn moves_done(&self) -> u64 {
        self.moves_done.load(Relaxed)
    }

    /// Waits for the next item of the input, telling `tick` now and then how many moves are done.
    pub fn next(&self, tick: &mut dyn FnMut(u64)) -> Option<Result<Item>> {
        let pending = self.wait(&self.pending, tick)?;
        Some(self.complete(pending, tick))
    }

    fn complete(&self, pending: Pending, tick: &mut dyn FnMut(u64)) -> Result<Item> {
        let (mut item, stretches) = pending?;
        if let Item::Reviewed {
            source,
            degraded,
            is_recalled,
        } = &mut item
        {
            let Reviewed { line, moves, .. } = &mut **source;
            while let Some(stretch) = self.wait(&stretches, tick) {
                let reply = self
                    .wait(&stretch, tick)
                    .ok_or_else(|| anyhow!("line {line}: a thread failed"))??;
                if let Some((last, next)) = moves.last_mut().zip(reply.review.moves.first()) {
                    last.lead_into(next);
                }
                moves.extend(reply.review.moves);
                *degraded = degraded.take().or(reply.review.degraded);
                *is_recalled &= reply.is_recalled;
            }
        }
        Ok(item)
    }

    fn wait<T>(&self, channel: &Receiver<T>, tick: &mut dyn FnMut(u64)) -> Option<T> {
        loop {
            tick(self.moves_done());
            match channel.recv_timeout(TICK) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.ok(),
            }
        }
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        self.stop.stop();
    }
}

/// `None` if it ends early, because the input has failed or nobody wants the results.
fn distribute(
    reader: Reader<'_>,
    reading: Reading,
    in_order: &Sender<Pending>,
    outbox: &Sender<Job>,
) -> Option<()> {
    for entry in reader {
        let mut work = None;
        let item = match entry {
            Err(error) => return in_order.send(Err(error)).ok(),
            Ok(Entry::Text(line)) => Item::Text(line.number),
            Ok(Entry::Game(raw)) => match raw.parse(reading.variant) {
                Err(error) => Item::Declined(raw, error),
                Ok(game) => {
                    work = Some(stretches(&game, reading.uses_elo_tags));
                    Item::Reviewed {
                        source: Box::new(Reviewed {
                            line: raw.line,
                            game,
                            moves: Vec::new(),
                        }),
                        degraded: None,
                        is_recalled: true,
                    }
                }
            },
        };
        let (announce, replies) = unbounded();
        in_order.send(Ok((item, replies))).ok()?;
        for stretch in work.into_iter().flatten() {
            let (reply, receiver) = bounded(1);
            announce.send(receiver).ok()?;
            outbox.send(Job { stretch, reply }).ok()?;
        }
    }
    Some(())
}
