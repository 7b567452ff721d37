//! Where the driver meets the workers: jobs go out on one channel and results return on another.
//!
//! The driver has no thread of its own. Whichever worker needs it runs it.

use std::sync::Arc;

use alphabeta::Iteration;
use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use engine_core::Move;
use mcts::{Bars, NodeId, Tree};
use parking_lot::Mutex;

use super::Search;
use crate::settings::Config;
use crate::veto::{Check, Checked, Driver};

pub(super) struct CheckDesk {
    /// Taken after the root results and before the tree, by whoever needs more than one.
    driver: Mutex<Driver>,
    /// A copy of the driver's, so that playouts need not wait for it.
    bars: Mutex<Option<Arc<Bars>>>,
    jobs: (Sender<Vec<Check>>, Receiver<Vec<Check>>),
    /// Holds no more than the jobs that were out.
    results: (Sender<Vec<Checked>>, Receiver<Vec<Checked>>),
}

impl CheckDesk {
    pub(super) fn new(config: &Config, root_moves: &[Move], queue_capacity: usize) -> Self {
        // A job grows stale while it waits, so there are only about as many as threads that check.
        let checking_threads = (config.threads * config.hybrid.check_share as usize).div_ceil(100);
        Self {
            driver: Mutex::new(Driver::new(
                config.clone(),
                root_moves.to_vec(),
                queue_capacity,
            )),
            bars: Mutex::new(None),
            jobs: bounded(checking_threads),
            results: unbounded(),
        }
    }
}

impl Search {
    /// Runs the driver, once it has taken in every result. `None` after the search has returned.
    pub(super) fn drive<T>(&self, work: impl FnOnce(&mut Driver, &Tree) -> T) -> Option<T> {
        let mut driver = self.desk.driver.lock();
        let tree = self.tree()?;
        for checked in self.desk.results.1.try_iter().flatten() {
            driver.record(&tree, &checked);
        }
        Some(work(&mut driver, &tree))
    }

    pub(super) fn follow_root(&self, root: &Iteration) {
        let mut driver = self.desk.driver.lock();
        driver.follow_root(root);
        *self.desk.bars.lock() = driver.applied_bars().cloned();
    }

    /// The bars that steer the tree.
    pub(crate) fn bars(&self) -> Option<Arc<Bars>> {
        self.desk.bars.lock().clone()
    }

    /// Tells the driver of nodes that are new or have gained weight.
    pub(crate) fn notice(&self, grown: &[NodeId]) {
        self.drive(|driver, tree| driver.notice(tree, grown));
    }

    /// A job, if there is anything to check.
    pub(crate) fn take_job(&self) -> Option<Vec<Check>> {
        let (outbox, inbox) = &self.desk.jobs;
        inbox.try_recv().ok().or_else(|| {
            self.drive(|driver, tree| {
                // Only the driver sends, so the room that it sees is still there.
                while !outbox.is_full()
                    && let Some(job) = driver.next_job(tree)
                {
                    let _ = outbox.try_send(job);
                }
            });
            inbox.try_recv().ok()
        })
    }

    /// Returns a job's results. They reach the tree at once unless the driver is busy.
    pub(crate) fn hand_in(&self, results: Vec<Checked>) {
        // The receiver lives as long as the sender.
        let _ = self.desk.results.0.send(results);
        // A reproducible search must not depend on when the caller happens to look at it.
        if self.counts_work || !self.desk.driver.is_locked() {
            self.drive(|_, _| {});
        }
    }

    /// The check that the guard still needs before a move can be chosen.
    pub(crate) fn last_guard_check(&self) -> Option<Check> {
        self.drive(|driver, tree| driver.guard_check(tree))
            .flatten()
    }
}
