//! The limits, and the phases in which a search ends.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU8};
use std::time::{Duration, Instant};

use engine_core::clock::Budget;
use engine_core::{Game, Limits};

use super::{Budgets, Search};
use crate::SearchMode;
use crate::settings::Config;

/// The hybrid's root search has the main thread to itself up to this depth, and a limit on
/// playouts does not end it sooner.
pub(crate) const MIN_ROOT_DEPTH: u32 = 4;
/// Alpha-beta nodes between two looks at the limits and the other roles.
const POLL_NODES: u64 = 1000;
/// However few nodes a search may spend, the other roles get this many turns.
const LEAST_TURNS: u64 = 16;
/// The depth that `go mate` alone goes to beyond the length of the mate, for the reductions' sake.
const MATE_DEPTH_SLACK: u32 = 16;
/// Keeps deadlines within what `Instant` can hold.
const LONGEST_SEARCH: Duration = Duration::from_secs(1 << 30);

/// Only ever advances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Phase {
    Running,
    /// A limit that may be overrun is reached: only the guard's last checks are still made.
    Settling,
    /// Every thread is to return.
    Halted,
    /// The result has been taken.
    Closed,
}

pub(super) struct Ending {
    phase: AtomicU8,
    /// From the start, or from the ponder hit.
    time_allowed: Option<Duration>,
    /// What a move on the clock should take, pondering included.
    pub(super) target: Option<Duration>,
    target_is_reached: AtomicBool,
    pub(super) max_depth: u32,
    /// The depth that the root search reaches before a limit on playouts ends it.
    min_depth: u32,
    /// Whether finding a mate is the only limit.
    seeks_only_mate: bool,
}

impl Ending {
    pub(super) fn new(config: &Config, game: &Game, limits: &Limits, budgets: Budgets) -> Self {
        let overhead = config.move_overhead;
        let budget = limits
            .clock
            .map(|clock| Budget::new(clock, overhead, game.position().game_ply()));
        let movetime = limits.movetime.map(|time| time - overhead.min(time / 20));
        let time_allowed = movetime
            .into_iter()
            .chain(budget.map(|budget| budget.maximum))
            .min();
        let is_otherwise_limited = time_allowed.is_some() || budgets.is_limited();
        let mate_depth = limits
            .mate
            .filter(|_| !is_otherwise_limited)
            .map(|moves| match moves {
                0 => 0,
                _ => moves.saturating_mul(2).saturating_add(MATE_DEPTH_SLACK),
            });
        let max_depth = limits
            .depth
            .or(mate_depth)
            .unwrap_or(u32::MAX)
            .clamp(1, alphabeta::MAX_DEPTH);
        Self {
            phase: AtomicU8::new(Phase::Running as u8),
            time_allowed: time_allowed.map(|time| time.min(LONGEST_SEARCH)),
            target: budget.map(|budget| budget.target.min(LONGEST_SEARCH)),
            target_is_reached: AtomicBool::new(false),
            max_depth,
            min_depth: config.depth_cap.unwrap_or(MIN_ROOT_DEPTH).min(max_depth),
            seeks_only_mate: mate_depth.is_some() && limits.depth.is_none(),
        }
    }
}

/// The depth that `mcts` mode reports and is limited by. A tree's mean depth would fall at times,
/// and might never reach the depth that a GUI asks for.
pub(super) fn tree_depth(visits: u64) -> u32 {
    // 1.5 log2(v) in integers. The cap keeps the cube within 128 bits.
    1 + u128::from(visits.clamp(1, 1 << 42)).pow(3).ilog2() / 2
}

impl Search {
    pub(crate) fn phase(&self) -> Phase {
        [
            Phase::Running,
            Phase::Settling,
            Phase::Halted,
            Phase::Closed,
        ][usize::from(self.ending.phase.load(SeqCst))]
    }

    pub(crate) fn advance_to(&self, phase: Phase) {
        if self.ending.phase.fetch_max(phase as u8, SeqCst) < phase as u8 && phase == Phase::Halted
        {
            self.wake_supervisor();
        }
    }

    pub(crate) fn max_depth(&self) -> u32 {
        self.ending.max_depth
    }

    /// `None` while pondering.
    fn clock_start(&self) -> Option<Instant> {
        if self.limits.ponder {
            self.stop.ponder_hit_at()
        } else {
            Some(self.start)
        }
    }

    pub(crate) fn deadline(&self) -> Option<Instant> {
        Some(self.clock_start()? + self.ending.time_allowed?)
    }

    /// Ends a search on the clock, as soon as it is not pondering.
    pub(super) fn reach_target(&self) {
        self.ending.target_is_reached.store(true, SeqCst);
    }

    /// Ends a search that was only for a mate. One with another limit still owes its best move.
    pub(crate) fn give_up_mate(&self) {
        if self.ending.seeks_only_mate {
            self.advance_to(Phase::Halted);
        }
    }

    /// The work that the work limit still allows.
    fn work_left(&self) -> Option<u64> {
        let playouts = self
            .counters
            .playouts
            .load(Relaxed)
            .saturating_mul(self.playout_cost);
        let nodes = self.counters.alphabeta_nodes.load(Relaxed);
        let spent = playouts.saturating_add(nodes.saturating_mul(self.config.node_cost()));
        self.budgets.work.map(|work| work.saturating_sub(spent))
    }

    fn alphabeta_nodes_left(&self) -> Option<u64> {
        let spent = self.counters.alphabeta_nodes.load(Relaxed);
        let nodes_left = self.budgets.nodes.map(|nodes| nodes.saturating_sub(spent));
        let affordable = self
            .work_left()
            .map(|work| work.div_ceil(self.config.node_cost()));
        nodes_left.into_iter().chain(affordable).min()
    }

    /// The alpha-beta nodes that a thread may search before it polls again.
    pub(crate) fn node_grant(&self) -> u64 {
        let turn = self.budgets.nodes.map(|nodes| nodes / LEAST_TURNS);
        let most = turn.map_or(POLL_NODES, |turn| turn.clamp(1, POLL_NODES));
        let most = most.div_ceil(self.config.node_cost());
        self.alphabeta_nodes_left()
            .map_or(most, |left| left.clamp(1, most))
    }

    /// Whether alpha-beta must stop. With a budget of its own the tree may still go on.
    pub(crate) fn nodes_are_spent(&self) -> bool {
        self.alphabeta_nodes_left() == Some(0)
    }

    /// Takes up to `wanted` of the playouts that the limits leave. Those not run must be returned.
    pub(crate) fn reserve_playouts(&self, wanted: u64) -> u64 {
        if self.tree_is_done.load(SeqCst) {
            return 0;
        }
        let wanted = self.work_left().map_or(wanted, |work| {
            wanted.min(work.div_ceil(self.playout_cost).max(1))
        });
        let limit = self.budgets.playouts.unwrap_or(u64::MAX);
        let grow = |reserved: u64| limit.min(reserved + wanted);
        let before = self
            .counters
            .playouts_reserved
            .fetch_update(SeqCst, SeqCst, |reserved| Some(grow(reserved)));
        before.map_or(0, |before| grow(before) - before)
    }

    pub(crate) fn return_playouts(&self, unused: u64) {
        self.counters.playouts_reserved.fetch_sub(unused, SeqCst);
    }

    /// Whether a limit on playouts has yet to be reached.
    pub(crate) fn awaits_playouts(&self) -> bool {
        let unmet = |limit: u64| self.counters.playouts.load(Relaxed) < limit;
        self.budgets.playouts.is_some_and(unmet) && !self.tree_is_done.load(SeqCst)
    }

    /// Ends `mcts` mode at its depth limit. With a mate proven, that limit is no more than the
    /// depth to which `go mate` would look for a shorter one.
    pub(crate) fn note_root_visits(&self, visits: u64, mate_plies: Option<u32>) {
        let beyond_mate = mate_plies
            .filter(|_| self.limits.depth.is_some())
            .map_or(u32::MAX, |plies| plies + MATE_DEPTH_SLACK);
        if self.config.mode == SearchMode::Mcts
            && visits > 0
            && tree_depth(visits) >= self.ending.max_depth.min(beyond_mate)
        {
            self.finish_tree();
        }
    }

    /// Advances the phase as far as the limits call for, and returns it.
    pub(crate) fn check_limits(&self) -> Phase {
        let playouts_are_spent = self.budgets.playouts.is_some() && !self.awaits_playouts();
        let are_separate = self.budgets.are_separate();
        if self.stop.is_stopped()
            || self.work_left() == Some(0)
            || self.nodes_are_spent() && (playouts_are_spent || !are_separate)
            || self
                .deadline()
                .is_some_and(|deadline| Instant::now() >= deadline)
            || !self.config.uses_alphabeta()
                && (playouts_are_spent || self.tree_is_done.load(SeqCst))
        {
            self.advance_to(Phase::Halted);
        } else if self.ending.target_is_reached.load(SeqCst) && self.clock_start().is_some()
            || playouts_are_spent && !are_separate && self.root_depth() >= self.ending.min_depth
        {
            self.advance_to(if self.config.mode == SearchMode::Hybrid {
                Phase::Settling
            } else {
                Phase::Halted
            });
        }
        self.phase()
    }
}
