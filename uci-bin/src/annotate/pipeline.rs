//! Reviews games on many threads and hands them back in order, holding only a few at a time.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
use engine_core::formats::RecordError;
use engine_core::formats::pgn::{Entry, PgnGame, RawGame, Reader};
use hybrid::analysis::{MoveReview, Review};
use hybrid::{Game, Limits, Searcher, StopHandle, Variant};

/// A game is shared out in stretches of this many moves, so that one game can keep several threads
/// busy. Each stretch costs one more search.
const STRETCH: usize = 16;
const GAMES_PER_THREAD: usize = 4;
const TICK: Duration = Duration::from_millis(200);
/// Variations are parsed by recursion.
const READER_STACK_BYTES: usize = 8 << 20;

/// A part of the input, ready to be written.
pub enum Item {
    /// The number of a line that belongs to no game.
    Text(usize),
    Declined(RawGame, RecordError),
    Reviewed {
        line: usize,
        game: Box<PgnGame>,
        /// One for each move of the main line but the null moves.
        moves: Vec<MoveReview>,
        degraded: Option<String>,
    },
}

type Reviewed = Result<Review, hybrid::Error>;

struct Job {
    game: Game,
    skipped: usize,
    reply: Sender<Reviewed>,
}

/// An item whose reviews are still to come.
type Pending = std::io::Result<(Item, Vec<Receiver<Reviewed>>)>;

pub struct Pipeline {
    pending: Receiver<Pending>,
    moves_done: Arc<AtomicU64>,
    stop: StopHandle,
}

impl Pipeline {
    pub fn start(
        reader: Reader<Box<dyn Read + Send>>,
        variant: Variant,
        searchers: Vec<Searcher>,
        limits: Limits,
    ) -> Result<Self> {
        let (in_order, pending) = bounded(searchers.len() * GAMES_PER_THREAD);
        let (outbox, jobs) = bounded::<Job>(searchers.len());
        let pipeline = Self {
            pending,
            moves_done: Arc::default(),
            stop: StopHandle::new(),
        };
        for mut searcher in searchers {
            let (jobs, limits) = (jobs.clone(), limits.clone());
            let (done, stop) = (pipeline.moves_done.clone(), pipeline.stop.clone());
            let serve = move || {
                for job in jobs {
                    // The result must not depend on what this searcher happened to do before.
                    searcher.new_game();
                    let count = |_: &MoveReview| _ = done.fetch_add(1, Relaxed);
                    let review =
                        searcher.review_with(&job.game, job.skipped, limits.clone(), &stop, count);
                    if job.reply.send(review).is_err() {
                        return;
                    }
                }
            };
            thread::Builder::new()
                .spawn(serve)
                .context("cannot start a thread")?;
        }
        let read = move || _ = distribute(reader, variant, &in_order, &outbox);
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
            line,
            moves,
            degraded,
            ..
        } = &mut item
        {
            for stretch in stretches {
                let review = self
                    .wait(&stretch, tick)
                    .ok_or_else(|| anyhow!("line {line}: a thread failed"))??;
                moves.extend(review.moves);
                *degraded = degraded.take().or(review.degraded);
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
    reader: Reader<impl Read>,
    variant: Variant,
    in_order: &Sender<Pending>,
    outbox: &Sender<Job>,
) -> Option<()> {
    for entry in reader {
        let (mut jobs, mut replies) = (Vec::new(), Vec::new());
        let item = match entry {
            Err(error) => return in_order.send(Err(error)).ok(),
            Ok(Entry::Text(line)) => Item::Text(line.number),
            Ok(Entry::Game(raw)) => match raw.parse(variant) {
                Err(error) => Item::Declined(raw, error),
                Ok(game) => {
                    for (game, skipped) in stretches(&game) {
                        let (reply, receiver) = bounded(1);
                        jobs.push(Job {
                            game,
                            skipped,
                            reply,
                        });
                        replies.push(receiver);
                    }
                    Item::Reviewed {
                        line: raw.line,
                        game: Box::new(game),
                        moves: Vec::new(),
                        degraded: None,
                    }
                }
            },
        };
        in_order.send(Ok((item, replies))).ok()?;
        jobs.into_iter().try_for_each(|job| outbox.send(job).ok())?;
    }
    Some(())
}

/// The game up to the end of each stretch, and its moves before that stretch.
fn stretches(source: &PgnGame) -> Vec<(Game, usize)> {
    let mut stretches = Vec::new();
    let (mut game, mut skipped) = (source.start.clone(), 0);
    for ply in &source.main_line.plies {
        if game.play(ply.played).is_err() {
            // A null move, after which the game goes on with no history.
            let mut position = *game.position();
            position.play_null();
            let onward = Game::starting_at(position, game.variant());
            stretches.push((
                std::mem::replace(&mut game, onward),
                std::mem::take(&mut skipped),
            ));
        } else if game.moves().len() == skipped + STRETCH {
            stretches.push((game.clone(), skipped));
            skipped += STRETCH;
        }
    }
    stretches.push((game, skipped));
    stretches.retain(|(game, skipped)| game.moves().len() > *skipped);
    stretches
}
