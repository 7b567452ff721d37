//! Where checks meet the workers: jobs go out on one channel and results return on another.
//!
//! The desk has no thread of its own. Whichever worker needs it runs it.

use std::sync::Arc;

use alphabeta::Iteration;
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use mcts::{Bars, NodeId, Tree};
use parking_lot::Mutex;

use super::opinions::Opinions;
use super::{SharedTree, Task};
use crate::Trust;
use crate::vetoes::{Check, Checked};

/// In percent, about the most that trust gives.
const USUAL_CHECK_SHARE: i32 = 8;

pub(crate) struct Desk {
    /// Taken after the root results and before the tree, by whoever needs more than one.
    opinions: Mutex<Opinions>,
    tree: SharedTree,
    /// A copy of the driver's, so that playouts need not wait for it.
    bars: Mutex<Option<Arc<Bars>>>,
    jobs: (Sender<Vec<Check>>, Receiver<Vec<Check>>),
    /// Holds no more than the jobs that were out.
    results: (Sender<Vec<Checked>>, Receiver<Vec<Checked>>),
    is_reproducible: bool,
}

impl Desk {
    pub(super) fn new(task: Arc<Task>, tree: SharedTree, queue_capacity: usize) -> Self {
        let config = &task.config;
        // A job grows stale while it waits, so there are only about as many as threads that check.
        let checking_threads = (config.threads
            * config.hybrid.check_share.max(USUAL_CHECK_SHARE) as usize)
            .div_ceil(100);
        Self {
            tree,
            bars: Mutex::new(None),
            jobs: bounded(checking_threads),
            results: unbounded(),
            is_reproducible: task.counts_work(),
            opinions: Mutex::new(Opinions::new(task, queue_capacity)),
        }
    }

    /// Runs `work` once every result has been taken in. `None` after the search has returned.
    pub(super) fn consult<T>(&self, work: impl FnOnce(&mut Opinions, &Tree) -> T) -> Option<T> {
        let mut opinions = self.opinions.lock();
        let tree = self.tree.read()?;
        for checked in self.results.1.try_iter().flatten() {
            opinions.record(&tree, &checked);
        }
        Some(work(&mut opinions, &tree))
    }

    pub(super) fn follow_root(&self, root: &Iteration, trust: Trust) {
        let mut opinions = self.opinions.lock();
        opinions.follow_root(root, trust);
        *self.bars.lock() = opinions.driver.applied_bars().cloned();
    }

    /// The bars that steer the tree.
    pub(crate) fn bars(&self) -> Option<Arc<Bars>> {
        self.bars.lock().clone()
    }

    /// Takes in nodes that are new or have gained weight.
    pub(crate) fn notice(&self, grown: &[NodeId]) {
        self.consult(|opinions, tree| opinions.notice(tree, grown));
    }

    /// A job, if there is anything to check.
    pub(crate) fn take_job(&self) -> Option<Vec<Check>> {
        let (outbox, inbox) = &self.jobs;
        inbox.try_recv().ok().or_else(|| {
            self.consult(|opinions, tree| {
                // Only the holder of the lock sends, so the room that it sees is still there.
                while !outbox.is_full()
                    && let Some(job) = opinions.next_job(tree)
                {
                    let _ = outbox.try_send(job);
                }
            });
            inbox.try_recv().ok()
        })
    }

    /// Returns a job's results. They reach the tree at once unless the desk is busy.
    pub(crate) fn hand_in(&self, results: Vec<Checked>) {
        // The receiver lives as long as the sender.
        let _ = self.results.0.send(results);
        // A reproducible search must not depend on when the caller happens to look at it.
        if self.is_reproducible || !self.opinions.is_locked() {
            self.consult(|_, _| {});
        }
    }

    /// The check that the guard still needs before a move can be chosen.
    pub(crate) fn last_guard_check(&self) -> Option<Check> {
        self.consult(|opinions, tree| opinions.guard_check(tree))?
    }
}
