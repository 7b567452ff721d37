//! How slow and how busy the policy/value evaluator is, across searches.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

use crate::search::Search;

#[derive(Default)]
pub(super) struct EvaluatorLoad {
    /// With the tree's own work on the leaf. 0 until it is measured.
    nanos_per_leaf: AtomicU64,
    /// Threads inside the evaluator, with those that earlier searches left behind.
    evaluating: AtomicUsize,
}

/// A thread's stay with the evaluator, which ends when this is dropped.
pub(super) struct Stay<'a> {
    load: &'a EvaluatorLoad,
    search: &'a Search,
    started: Instant,
}

impl Drop for Stay<'_> {
    fn drop(&mut self) {
        self.load.evaluating.fetch_sub(1, SeqCst);
        self.search.health.evaluating.fetch_sub(1, SeqCst);
    }
}

impl Stay<'_> {
    /// Ends a stay in which so many leaves were evaluated.
    pub(super) fn end(self, leaves: u64) {
        let Some(nanos) = (self.started.elapsed().as_nanos() as u64).checked_div(leaves) else {
            return;
        };
        // A fall is followed at once and a rise slowly, since a thread may just have been descheduled.
        let old = self.load.nanos_per_leaf.load(Relaxed);
        let new = if old == 0 {
            nanos
        } else {
            nanos.min((3 * old + nanos) / 4)
        };
        self.load.nanos_per_leaf.store(new, Relaxed);
    }
}

impl EvaluatorLoad {
    pub(super) fn enter<'a>(&'a self, search: &'a Search) -> Stay<'a> {
        search.health.evaluating.fetch_add(1, SeqCst);
        self.evaluating.fetch_add(1, SeqCst);
        Stay {
            load: self,
            search,
            started: Instant::now(),
        }
    }

    /// Lowers the latency before each search. One too high for any leaf to be tried would
    /// otherwise never be corrected.
    pub(super) fn relax(&self) {
        self.nanos_per_leaf
            .store(self.nanos_per_leaf.load(Relaxed) / 4 * 3, Relaxed);
    }

    pub(super) fn leaves_within(&self, time: Duration) -> usize {
        let leaves = time.as_nanos() / u128::from(self.nanos_per_leaf.load(Relaxed).max(1));
        leaves.try_into().unwrap_or(usize::MAX)
    }

    /// Whether playouts should wait for threads that earlier searches left in the evaluator, as
    /// more would only pile up there. Pure MCTS has nothing else to go by, so it bears with a few.
    pub(super) fn is_clogged(&self, search: &Search) -> bool {
        let tolerated = if search.task.config.uses_alphabeta() {
            0
        } else {
            2 * search.task.config.threads
        };
        self.evaluating.load(SeqCst) > search.health.evaluating.load(SeqCst) + tolerated
    }
}
