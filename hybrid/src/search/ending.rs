//! The limits, and the phases in which a search ends.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicUsize};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded};
use engine_core::clock::Budget;

use super::{Spending, Task};
use crate::{SearchMode, StopHandle};

/// The hybrid's root search has the main thread to itself up to this depth, and a limit on
/// playouts does not end it sooner.
pub(crate) const MIN_ROOT_DEPTH: u32 = 4;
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
}

pub(crate) struct Ending {
    phase: AtomicU8,
    stop: StopHandle,
    /// Wakes the calling thread.
    wake: (Sender<()>, Receiver<()>),
    working_threads: AtomicUsize,
    /// `None` for a search that ponders.
    start: Option<Instant>,
    /// From the start, or from the ponder hit.
    time_allowed: Option<Duration>,
    /// What a move on the clock should take, pondering included.
    pub(super) target: Option<Duration>,
    target_is_reached: AtomicBool,
    pub(crate) max_depth: u32,
    /// The depth that the root search reaches before a limit on playouts ends it.
    min_depth: u32,
    /// The last depth that the main thread finished.
    depth: AtomicU32,
    /// Whether finding a mate is the only limit.
    seeks_only_mate: bool,
}

impl Ending {
    pub(super) fn new(task: &Task, stop: StopHandle) -> Self {
        let Task { config, limits, .. } = task;
        let overhead = config.move_overhead;
        let budget = limits
            .clock
            .map(|clock| Budget::new(clock, overhead, task.game.position().game_ply()));
        let movetime = limits.movetime.map(|time| time - overhead.min(time / 20));
        let time_allowed = movetime
            .into_iter()
            .chain(budget.map(|budget| budget.maximum))
            .min();
        let is_otherwise_limited = time_allowed.is_some() || task.budgets.is_limited();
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
        let wake = bounded(1);
        stop.listen(wake.0.clone());
        Self {
            phase: AtomicU8::new(Phase::Running as u8),
            stop,
            wake,
            working_threads: AtomicUsize::new(config.threads),
            start: (!limits.ponder).then_some(task.start),
            time_allowed: time_allowed.map(|time| time.min(LONGEST_SEARCH)),
            target: budget.map(|budget| budget.target.min(LONGEST_SEARCH)),
            target_is_reached: AtomicBool::new(false),
            max_depth,
            min_depth: config.depth_cap.unwrap_or(MIN_ROOT_DEPTH).min(max_depth),
            depth: AtomicU32::new(0),
            seeks_only_mate: mate_depth.is_some() && limits.depth.is_none(),
        }
    }

    /// Advances the phase as far as the limits call for, and returns it.
    pub(super) fn check_limits(&self, task: &Task, spending: &Spending) -> Phase {
        let mode = task.config.mode;
        let has_its_playouts = spending.playouts_are_spent() && !task.budgets.are_separate();
        if self.is_stopped()
            || spending.is_all_spent()
            || self
                .deadline()
                .is_some_and(|deadline| Instant::now() >= deadline)
            || mode == SearchMode::Mcts && (has_its_playouts || spending.tree_is_done())
        {
            self.advance_to(Phase::Halted);
        } else if self.target_is_reached.load(SeqCst) && self.clock_start().is_some()
            || has_its_playouts && self.depth.load(SeqCst) >= self.min_depth
        {
            self.advance_to(match mode {
                SearchMode::Hybrid => Phase::Settling,
                _ => Phase::Halted,
            });
        }
        self.phase()
    }

    pub(crate) fn phase(&self) -> Phase {
        [Phase::Running, Phase::Settling, Phase::Halted][usize::from(self.phase.load(SeqCst))]
    }

    pub(crate) fn advance_to(&self, phase: Phase) {
        if self.phase.fetch_max(phase as u8, SeqCst) < phase as u8 && phase == Phase::Halted {
            self.wake_caller();
        }
    }

    pub(crate) fn deadline(&self) -> Option<Instant> {
        Some(self.clock_start()? + self.time_allowed?)
    }

    /// The part of the time to the deadline that is left, from 0 to 1.
    pub(super) fn part_left(&self) -> Option<f64> {
        let left = self.deadline()?.saturating_duration_since(Instant::now());
        Some(left.div_duration_f64(self.time_allowed?))
    }

    /// `None` while pondering.
    fn clock_start(&self) -> Option<Instant> {
        self.start.or_else(|| self.stop.ponder_hit_at())
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.stop.is_stopped()
    }

    pub(super) fn finish_depth(&self, depth: u32) {
        self.depth.store(depth, SeqCst);
    }

    /// Ends a search on the clock, as soon as it is not pondering.
    pub(super) fn reach_target(&self) {
        self.target_is_reached.store(true, SeqCst);
    }

    /// Ends a search that was only for a mate. One with another limit still owes its best move.
    pub(crate) fn give_up_mate(&self) {
        if self.seeks_only_mate {
            self.advance_to(Phase::Halted);
        }
    }

    /// Whether `mcts` mode has reached its depth limit. With a mate proven, that limit is no more
    /// than the depth to which `go mate` would look for a shorter one.
    pub(crate) fn tree_is_deep_enough(
        &self,
        task: &Task,
        visits: u64,
        mate_plies: Option<u32>,
    ) -> bool {
        let beyond_mate = mate_plies
            .filter(|_| task.limits.depth.is_some())
            .map_or(u32::MAX, |plies| plies + MATE_DEPTH_SLACK);
        task.config.mode == SearchMode::Mcts
            && visits > 0
            && tree_depth(visits) >= self.max_depth.min(beyond_mate)
    }

    pub(crate) fn thread_finished(&self) {
        if self.working_threads.fetch_sub(1, SeqCst) == 1 {
            self.wake_caller();
        }
    }

    pub(super) fn is_working(&self) -> bool {
        self.working_threads.load(SeqCst) > 0
    }

    /// Sleeps until a halt, a signal or the last thread's return. False if `until` came first.
    pub(super) fn sleep(&self, until: Instant) -> bool {
        self.wake.1.recv_deadline(until).is_ok()
    }

    /// Lets go of the threads and the stop handle.
    pub(super) fn close(&self) {
        self.advance_to(Phase::Halted);
        self.stop.forget(&self.wake.0);
    }

    fn wake_caller(&self) {
        // A full channel has a wake-up waiting already.
        let _ = self.wake.0.try_send(());
    }
}

/// The depth that `mcts` mode reports and is limited by. A tree's mean depth would fall at times,
/// and might never reach the depth that a GUI asks for.
pub(super) fn tree_depth(visits: u64) -> u32 {
    // 1.5 log2(v) in integers. The cap keeps the cube within 128 bits.
    1 + u128::from(visits.clamp(1, 1 << 42)).pow(3).ilog2() / 2
}
