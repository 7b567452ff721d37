//! The tree role: one batch of playouts at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use engine_core::{EvaluatorError, EvaluatorSession, PolicyValueEvaluator};
use mcts::{Batch, Proof, Tree};

use super::load::EvaluatorLoad;
use super::panic_message;
use super::shares::Ledger;
use crate::search::{Role, Search};
use crate::{Fault, SearchMode, VetoSchedule};

/// A longer batch would leave its thread deaf to a stop.
const LONGEST_BATCH: Duration = Duration::from_millis(50);
/// Grown nodes are passed to the driver once there are this many, and at the end of a turn.
const NOTICE_BATCH: usize = 64;

pub(super) struct Playouts {
    evaluator: Arc<dyn PolicyValueEvaluator>,
    /// Dropped after a failure, and opened again when next needed.
    session: Option<Box<dyn EvaluatorSession>>,
    load: Arc<EvaluatorLoad>,
    batch: Batch,
}

impl Playouts {
    pub(super) fn new(evaluator: Arc<dyn PolicyValueEvaluator>, load: Arc<EvaluatorLoad>) -> Self {
        Self {
            session: evaluator.session().ok(),
            evaluator,
            load,
            batch: Batch::default(),
        }
    }

    /// Node ids mean nothing in another search.
    pub(super) fn begin(&mut self) {
        self.batch.grown.clear();
    }

    /// Runs one batch. False if there was nothing to do.
    pub(super) fn step(&mut self, search: &Search, ledger: &mut Ledger<'_>) -> bool {
        if self.load.is_clogged(search) {
            search.was_held_up.store(true, Relaxed);
            return false;
        }
        let leaves = self.batch_size(search);
        let reserved = search.reserve_playouts(leaves as u64 * mcts::PLAYOUTS_PER_LEAF);
        if reserved == 0 {
            return false;
        }
        let finished = self.run_batch(search, leaves, reserved).unwrap_or(0);
        search.counters.playouts.fetch_add(finished, Relaxed);
        search.return_playouts(reserved - finished);
        ledger.charge(Role::Tree, finished * search.playout_cost);
        if self.batch.grown.len() >= NOTICE_BATCH {
            self.end_turn(search, ledger);
        }
        finished > 0
    }

    /// Tells the driver how the tree has grown.
    pub(super) fn end_turn(&mut self, search: &Search, ledger: &mut Ledger<'_>) {
        if !self.batch.grown.is_empty() {
            self.batch.grown.sort_unstable();
            self.batch.grown.dedup();
            search.notice(&self.batch.grown);
            self.batch.grown.clear();
            ledger.charge(Role::Checks, 0);
        }
    }

    /// 0 if even one leaf would outlast the move and alpha-beta can answer alone.
    fn batch_size(&self, search: &Search) -> usize {
        let wanted = match search.config.minibatch {
            0 => self.evaluator.preferred_batch().clamp(1, 1024),
            given => given,
        };
        if search.counts_work {
            return wanted;
        }
        let time_left = search
            .deadline()
            .map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let in_time = time_left.map_or(wanted, |time| self.load.leaves_within(time / 2));
        let least = usize::from(!search.config.uses_alphabeta());
        wanted
            .min(self.load.leaves_within(LONGEST_BATCH).max(1))
            .min(in_time.max(least))
    }

    /// The playouts finished, or `None` if the search has returned meanwhile.
    fn run_batch(&mut self, search: &Search, leaves: usize, playouts: u64) -> Option<u64> {
        let config = &search.config;
        let bars = search.bars();
        let context = mcts::Context {
            game: &search.game,
            root_moves: &search.root_moves,
            puct: &config.puct,
            params: &config.tree,
            cache: &search.memory.cache,
            tablebases: search.tablebases.as_ref(),
            bars: bars.as_deref(),
            report_gate: match (config.mode, config.schedule) {
                (SearchMode::Hybrid, VetoSchedule::Eager) => Some(1),
                (SearchMode::Hybrid, VetoSchedule::Lazy) => Some(config.hybrid.check_gate as u64),
                _ => None,
            },
        };

        if search.tree()?.is_full() {
            search.recycle_tree();
        }
        self.batch
            .gather(&*search.tree()?, &context, leaves, playouts);
        let may_be_solved = self.batch.playouts > 0;
        if let Err(cause) = self.evaluate(search) {
            search.report_fault(Fault::Evaluator {
                cause: cause.to_string(),
            });
            search.finish_tree();
        }
        let tree = search.tree()?;
        self.batch.back_up(&tree, &context);

        if may_be_solved && is_solved(search, &tree) {
            search.finish_tree();
        }
        search.note_root_visits(tree.root().visits());
        search
            .counters
            .tablebase_hits
            .fetch_add(self.batch.tablebase_hits, Relaxed);
        search
            .counters
            .longest_playout
            .fetch_max(self.batch.longest_line, Relaxed);
        Some(self.batch.playouts)
    }

    fn evaluate(&mut self, search: &Search) -> Result<(), EvaluatorError> {
        let leaves = self.batch.leaf_count() as u64;
        if leaves == 0 {
            return Ok(());
        }

        // A panic is caught here so that alpha-beta, further up this thread's stack, can go on.
        let evaluation = AssertUnwindSafe(|| {
            let mut session = self
                .session
                .take()
                .map_or_else(|| self.evaluator.session(), Ok)?;
            self.batch.evaluate(&search.game, session.as_mut())?;
            self.session = Some(session);
            Ok(())
        });
        let attempt = self
            .load
            .measure(search, leaves, || catch_unwind(evaluation));
        attempt.unwrap_or_else(|panic| Err(panic_message(panic.as_ref()).into()))
    }
}

/// Whether more playouts could not change what is reported.
fn is_solved(search: &Search, tree: &Tree) -> bool {
    if tree.root().children().all(|child| child.proof().is_none()) {
        return false;
    }
    let searched = || {
        tree.root()
            .edges()
            .filter(|edge| search.root_moves.contains(&edge.played))
    };
    // The first mate that the tree proves need not be the shortest, but on a clock any will do.
    let good_enough = search
        .limits
        .mate
        .unwrap_or(if search.limits.clock.is_some() {
            u32::MAX
        } else {
            1
        });
    let mates = searched().filter(|edge| {
        matches!(edge.reply_proof(), Some(Proof::Mated(plies)) if u32::from(plies / 2) < good_enough)
    });
    mates.count() >= search.config.multi_pv || searched().all(|edge| edge.reply_proof().is_some())
}
