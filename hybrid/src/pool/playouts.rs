//! The tree role: a short run of batches of playouts at a time.

mod pipeline;
mod run;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::{Duration, Instant};

use engine_core::PolicyValueEvaluator;
use mcts::NodeId;

use self::pipeline::Pipeline;
use self::run::{Done, Plan, run};
use super::load::EvaluatorLoad;
use super::shares::Ledger;
use crate::search::{Role, Search};

/// A longer batch would leave its thread deaf to a stop.
const LONGEST_BATCH: Duration = Duration::from_millis(50);
/// A tree that has only a trickle of the time takes no leaf that would last this part of what is left.
const TRICKLE_PARTS: u32 = 64;
/// Grown nodes are passed to the driver once there are this many, and at the end of a turn.
const NOTICE_BATCH: usize = 64;
/// A run lasts about as long as this many alpha-beta nodes. Clocks and shared counters are touched
/// once a run, as they would take a good part of a fast net's playout.
const RUN_NODES: u64 = 200;
/// The batches of a run on an asynchronous evaluator, which idles between runs.
const OVERLAPPED_BATCHES: usize = 8;
/// A run adds a batch for this many batches so far, so that a short search keeps to its limits.
const BATCHES_PER_GROWTH: u64 = 16;
/// A net is fast if a leaf costs at most this many alpha-beta nodes. Every Lc0 net costs more.
const FAST_NET_COST: u32 = 9;
/// A fast net's batch grows to this many leaves, by one for so many visits of the root.
const FAST_NET_BATCH: u64 = 24;
const VISITS_PER_FAST_LEAF: u64 = 1024;

pub(super) struct Playouts {
    evaluator: Arc<dyn PolicyValueEvaluator>,
    load: Arc<EvaluatorLoad>,
    pipeline: Pipeline,
    grown: Vec<NodeId>,
}

impl Playouts {
    pub(super) fn new(evaluator: Arc<dyn PolicyValueEvaluator>, load: Arc<EvaluatorLoad>) -> Self {
        Self {
            pipeline: Pipeline::new(evaluator.clone()),
            evaluator,
            load,
            grown: Vec::new(),
        }
    }

    /// Node ids mean nothing in another search.
    pub(super) fn begin(&mut self) {
        self.grown.clear();
    }

    /// Makes one run. False if there was nothing to do.
    pub(super) fn step(&mut self, search: &Search, ledger: &mut Ledger<'_>) -> bool {
        if self.load.is_clogged(search) {
            search.health.note_hold_up();
            return false;
        }
        let plan = self.plan(search, ledger.is_trickle);
        let leaves = (plan.batches * plan.leaves_per_batch) as u64;
        let reserved = search
            .spending
            .reserve_playouts(leaves * mcts::PLAYOUTS_PER_LEAF);
        if reserved == 0 {
            return false;
        }

        let stay = self.load.enter(search);
        let mut done = Done::default();
        if run(
            &mut self.pipeline,
            search,
            plan,
            reserved,
            &mut done,
            &mut self.grown,
        )
        .is_none()
        {
            self.pipeline.abandon();
        }
        stay.end(done.leaves);

        search.spending.count_playouts(
            reserved,
            done.playouts,
            done.tablebase_hits,
            done.longest_line,
        );
        ledger.charge(Role::Tree, done.playouts * search.task.playout_cost);
        if self.grown.len() >= NOTICE_BATCH {
            self.end_turn(search, ledger);
        }
        done.playouts > 0
    }

    /// Tells the driver how the tree has grown.
    pub(super) fn end_turn(&mut self, search: &Search, ledger: &mut Ledger<'_>) {
        if !self.grown.is_empty() {
            self.grown.sort_unstable();
            self.grown.dedup();
            search.desk.notice(&self.grown);
            self.grown.clear();
            ledger.charge(Role::Checks, 0);
        }
    }

    /// A fast net gains nothing from a batch, but a large tree is walked faster by several playouts
    /// at once, and is too settled for them to miss each other's results.
    fn natural_batch(&self, search: &Search) -> usize {
        let is_fast = self.evaluator.nominal_cost() <= FAST_NET_COST;
        let tree = is_fast.then(|| search.tree.read()).flatten();
        let for_tree = tree.map_or(1, |tree| tree.root().visits() / VISITS_PER_FAST_LEAF);
        let for_net = self.evaluator.preferred_batch().clamp(1, 1024);
        for_net.max(for_tree.min(FAST_NET_BATCH) as usize)
    }

    /// Fits a run to the clock. It has no leaf if even one would outlast the move and alpha-beta
    /// can answer alone.
    fn plan(&self, search: &Search, is_trickle: bool) -> Plan {
        let mut leaves = match search.task.config.minibatch {
            _ if is_trickle => 1,
            0 => self.natural_batch(search),
            given => given,
        };
        let mut batches = if self.evaluator.is_asynchronous() && !is_trickle {
            OVERLAPPED_BATCHES
        } else {
            (RUN_NODES / (search.task.playout_cost * leaves as u64)) as usize
        };
        let so_far = search.spending.playouts() / leaves as u64;
        batches = batches.min(1 + (so_far / BATCHES_PER_GROWTH) as usize);

        if !search.task.counts_work() {
            let time_left = search
                .ending
                .deadline()
                .map(|deadline| deadline.saturating_duration_since(Instant::now()));
            let parts = if is_trickle { TRICKLE_PARTS } else { 2 };
            let in_time =
                time_left.map_or(usize::MAX, |time| self.load.leaves_within(time / parts));
            let least = usize::from(!search.task.config.uses_alphabeta());
            leaves = leaves
                .min(self.load.leaves_within(LONGEST_BATCH).max(1))
                .min(in_time.max(least));
            batches = batches.min(in_time / leaves.max(1));
        }
        Plan {
            batches: batches.max(1),
            leaves_per_batch: leaves,
        }
    }
}
