//! What a search's threads have spent, and what its budgets leave.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Duration;

use alphabeta::Effort;

use super::{Budgets, Task};
use crate::Statistics;
use crate::decision::Work;

/// Alpha-beta nodes between two looks at the limits and the other roles.
const POLL_NODES: u64 = 1000;
/// However few nodes a search may spend, the other roles get this many turns.
const LEAST_TURNS: u64 = 16;

/// What a thread can spend its time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Tree,
    Checks,
    Root,
}

#[derive(Default)]
pub(crate) struct Spending {
    budgets: Budgets,
    /// A budget for each search, if no other limit can come first.
    promised: Option<Work>,
    playout_cost: u64,
    nodes: AtomicU64,
    playouts: AtomicU64,
    /// Playouts finished or in flight.
    playouts_reserved: AtomicU64,
    /// Set once the tree is solved or its evaluator has failed.
    tree_is_done: AtomicBool,
    tablebase_hits: AtomicU64,
    longest_playout: AtomicUsize,
    /// Indexed by `Role`.
    nanos: [AtomicU64; 3],
}

impl Spending {
    pub(super) fn new(task: &Task) -> Self {
        let budgets = task.budgets.nodes.zip(task.budgets.playouts);
        let may_end_sooner =
            task.is_timed() || task.limits.depth.is_some() || task.budgets.work.is_some();
        Self {
            budgets: task.budgets,
            promised: budgets
                .filter(|_| !may_end_sooner)
                .map(|(nodes, playouts)| Work { nodes, playouts }),
            playout_cost: task.playout_cost,
            ..Self::default()
        }
    }

    pub(crate) fn nodes(&self) -> u64 {
        self.nodes.load(Relaxed)
    }

    pub(crate) fn playouts(&self) -> u64 {
        self.playouts.load(Relaxed)
    }

    /// The work that each search has had, or that a budget of its own will give it.
    pub(super) fn work(&self) -> Work {
        let promised = self.promised.filter(|_| !self.tree_is_done());
        promised.unwrap_or_else(|| Work {
            // The first nodes are not counted until the first poll.
            nodes: self.nodes().max(POLL_NODES),
            playouts: self.playouts(),
        })
    }

    /// The part of a limit on nodes or work that is left, from 0 to 1.
    pub(super) fn part_left(&self) -> Option<f64> {
        let whole = self
            .budgets
            .nodes
            .into_iter()
            .chain(self.budgets.work)
            .min()?;
        Some(self.nodes_left()? as f64 / whole.max(1) as f64)
    }

    pub(super) fn longest_playout(&self) -> usize {
        self.longest_playout.load(Relaxed)
    }

    pub(crate) fn count_nodes(&self, effort: Effort) {
        self.nodes.fetch_add(effort.nodes, Relaxed);
        self.tablebase_hits
            .fetch_add(effort.tablebase_hits, Relaxed);
    }

    pub(crate) fn count_time(&self, role: Role, nanos: u64) {
        self.nanos[role as usize].fetch_add(nanos, Relaxed);
    }

    /// Takes up to `wanted` of the playouts that the limits leave, until they are counted.
    pub(crate) fn reserve_playouts(&self, wanted: u64) -> u64 {
        if self.tree_is_done() {
            return 0;
        }
        let wanted = self.work_left().map_or(wanted, |work| {
            wanted.min(work.div_ceil(self.playout_cost).max(1))
        });
        let limit = self.budgets.playouts.unwrap_or(u64::MAX);
        let grow = |reserved: u64| limit.min(reserved + wanted);
        let before = self
            .playouts_reserved
            .fetch_update(SeqCst, SeqCst, |reserved| Some(grow(reserved)));
        before.map_or(0, |before| grow(before) - before)
    }

    /// Counts the playouts that were run, and gives back the rest of those `reserved`.
    pub(crate) fn count_playouts(
        &self,
        reserved: u64,
        run: u64,
        tablebase_hits: u64,
        longest: usize,
    ) {
        self.playouts.fetch_add(run, Relaxed);
        self.tablebase_hits.fetch_add(tablebase_hits, Relaxed);
        self.longest_playout.fetch_max(longest, Relaxed);
        self.playouts_reserved.fetch_sub(reserved - run, SeqCst);
    }

    /// Ends the playouts. What else the search does goes on.
    pub(crate) fn finish_tree(&self) {
        self.tree_is_done.store(true, SeqCst);
    }

    pub(crate) fn tree_is_done(&self) -> bool {
        self.tree_is_done.load(SeqCst)
    }

    /// Whether a limit on playouts has yet to be reached.
    pub(crate) fn awaits_playouts(&self) -> bool {
        self.budgets
            .playouts
            .is_some_and(|limit| self.playouts() < limit)
            && !self.tree_is_done()
    }

    pub(super) fn playouts_are_spent(&self) -> bool {
        self.budgets.playouts.is_some() && !self.awaits_playouts()
    }

    /// Whether alpha-beta must stop. With a budget of its own the tree may still go on.
    pub(crate) fn nodes_are_spent(&self) -> bool {
        self.nodes_left() == Some(0)
    }

    /// Whether the budgets leave nothing for either search.
    pub(super) fn is_all_spent(&self) -> bool {
        let tree_goes_on = self.budgets.are_separate() && self.awaits_playouts();
        self.work_left() == Some(0) || self.nodes_are_spent() && !tree_goes_on
    }

    /// The alpha-beta nodes that a thread may search before it polls again.
    pub(crate) fn node_grant(&self) -> u64 {
        let turn = self.budgets.nodes.map(|nodes| nodes / LEAST_TURNS);
        let most = turn.map_or(POLL_NODES, |turn| turn.clamp(1, POLL_NODES));
        self.nodes_left().map_or(most, |left| left.clamp(1, most))
    }

    pub(super) fn add_to(&self, statistics: &mut Statistics) {
        let time = |role: Role| Duration::from_nanos(self.nanos[role as usize].load(Relaxed));
        statistics.playouts += self.playouts();
        statistics.alphabeta_nodes += self.nodes();
        statistics.tablebase_hits += self.tablebase_hits.load(Relaxed);
        statistics.tree_time += time(Role::Tree);
        statistics.check_time += time(Role::Checks);
        statistics.root_time += time(Role::Root);
    }

    fn work_left(&self) -> Option<u64> {
        let work = self.budgets.work?;
        let in_playouts = self.playouts().saturating_mul(self.playout_cost);
        Some(work.saturating_sub(in_playouts.saturating_add(self.nodes())))
    }

    fn nodes_left(&self) -> Option<u64> {
        let allowed = self
            .budgets
            .nodes
            .map(|nodes| nodes.saturating_sub(self.nodes()));
        allowed.into_iter().chain(self.work_left()).min()
    }
}
