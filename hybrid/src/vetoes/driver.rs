//! The driver: it owns the queue, hands out checks and turns their results into verdicts.

use std::sync::Arc;

use alphabeta::Line;
use engine_core::Move;
use mcts::{Bars, NodeId, NodeView, Tree};

use super::rule::BarTracker;
use super::scheduler::{Scheduler, View};
use super::{Check, Checked};
use crate::settings::Config;
use crate::{Statistics, VetoSchedule};

/// The nodes in one message to a worker: about a millisecond's worth.
const JOB_COST: f32 = 1500.0;
/// Checks with a smaller share of the time get smaller jobs, or the first would overspend it.
const FULL_JOB_SHARE: f64 = 0.05;
/// When the bars move, nodes with this part of the root's visits are ranked anew at once. Lighter
/// ones wait for their turn or their next visits.
const PARTS_AFTER_NEW_BARS: u64 = 128;
/// The same for a reused tree at the start, when no node is queued.
const PARTS_AT_START: u64 = 1024;

/// It lives for one search, so a result from any other cannot reach it.
pub(crate) struct Driver {
    config: Config,
    root_moves: Vec<Move>,
    tracker: BarTracker,
    bars: Option<Arc<Bars>>,
    scheduler: Scheduler,
    /// Set while the queue's order is out of date, to the parts for `consider_heaviest`.
    reranking: Option<u64>,
    counts: Statistics,
}

impl Driver {
    pub(crate) fn new(config: Config, root_moves: Vec<Move>, queue_capacity: usize) -> Self {
        Self {
            config,
            root_moves,
            tracker: BarTracker::default(),
            bars: None,
            scheduler: Scheduler::new(queue_capacity),
            reranking: Some(PARTS_AT_START),
            counts: Statistics::default(),
        }
    }

    /// Takes in the root search's latest result.
    pub(crate) fn follow_root(&mut self, lines: &[Line], margin: i32) {
        let (bars, moved) = self.tracker.follow(&self.config, lines, margin);
        self.bars = bars.map(Arc::new);
        if moved {
            self.reranking.get_or_insert(PARTS_AFTER_NEW_BARS);
        }
    }

    /// The bars that verdicts are held against, whether or not vetoes are applied.
    pub(crate) fn bars(&self) -> Option<&Arc<Bars>> {
        self.bars.as_ref()
    }

    /// The bars that steer the tree.
    pub(crate) fn applied_bars(&self) -> Option<&Arc<Bars>> {
        self.bars().filter(|_| self.config.applies_vetoes())
    }

    /// The counts of checks, vetoes and reversals, and the backlog.
    pub(crate) fn statistics(&self) -> Statistics {
        Statistics {
            backlog: self.scheduler.backlog() as u64,
            ..self.counts.clone()
        }
    }

    /// Runs `work` on the scheduler, if there is a schedule and a bar to check against.
    fn schedule<T>(
        &mut self,
        tree: &Tree,
        work: impl FnOnce(&mut Scheduler, View<'_>) -> T,
    ) -> Option<T> {
        let bars = self
            .bars
            .as_deref()
            .filter(|_| self.config.schedule != VetoSchedule::Off)?;
        let view = View {
            config: &self.config,
            tree,
            bars,
            root_moves: &self.root_moves,
        };
        if let Some(parts) = self.reranking.take() {
            self.scheduler.consider_heaviest(view, parts);
        }
        Some(work(&mut self.scheduler, view))
    }

    /// Takes in nodes that are new or have gained weight.
    pub(crate) fn notice(&mut self, tree: &Tree, grown: &[NodeId]) {
        self.schedule(tree, |scheduler, view| {
            grown
                .iter()
                .filter_map(|&id| tree.node(id))
                .for_each(|node| scheduler.consider(view, node));
        });
    }

    /// The next message for a worker: the head of the queue. `share` is the checks' part of the time.
    pub(crate) fn next_job(&mut self, tree: &Tree, share: f64) -> Option<Vec<Check>> {
        let job_cost = JOB_COST * (share / FULL_JOB_SHARE).min(1.0) as f32;
        let job = self.schedule(tree, |scheduler, view| {
            let (mut job, mut cost) = (Vec::new(), 0.0);
            while cost < job_cost
                && let Some((check, expected)) = scheduler.next(view)
            {
                job.push(check);
                cost += expected;
            }
            job
        });
        job.filter(|job| !job.is_empty())
    }

    /// Takes in a check that has come back. A stopped one gives no verdict, nor does one whose
    /// node has been recycled.
    pub(crate) fn record(&mut self, tree: &Tree, checked: &Checked) {
        let check = &checked.check;
        if !check.for_guard {
            self.scheduler.release(check);
        }
        let Some(node) = tree.node(check.node) else {
            return;
        };
        if checked.bound.is_some() {
            self.counts.count_checks(check.depth.into(), 1);
            self.store(node, checked);
        }
        self.schedule(tree, |scheduler, view| scheduler.consider(view, node));
    }

    fn store(&mut self, node: NodeView<'_>, checked: &Checked) {
        let check = &checked.check;
        let bar = self
            .bars
            .as_ref()
            .map_or(check.bar, |bars| bars.after(&check.line));
        let old = node.verdict(check.edge);
        let new = checked.applied_to(old);
        // Falling short of the guard's tighter bar need not say anything about this one.
        let is_telling = !check.for_guard || new.passes(bar) || new.fails(bar);
        if !is_telling
            || self.config.schedule == VetoSchedule::Off
            || !node.store_verdict(check.edge, new)
        {
            return;
        }
        match (old.fails(bar), new.fails(bar)) {
            (false, true) => {
                self.counts.vetoes += 1;
                if node
                    .verdicts()
                    .take(node.edge_count().into())
                    .all(|verdict| verdict.fails(bar))
                {
                    self.doubt_the_way_to(node, new.depth);
                }
            }
            (true, false) => self.counts.reversals += 1,
            _ => {}
        }
    }

    /// Every move at a node fails, so a move on the way there was worse than it seemed. Checks the
    /// last move of each side deep enough to see as far as the failing checks did.
    fn doubt_the_way_to(&mut self, node: NodeView<'_>, depth: u8) {
        let way = std::iter::successors(node.parent(), |(parent, _)| parent.parent());
        for ((parent, edge), plies_back) in way.zip(1..=2) {
            self.scheduler
                .hasten(parent.id(), edge, depth.saturating_add(plies_back));
        }
    }
}
