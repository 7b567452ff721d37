//! The root searches' results, one for each thread.

use alphabeta::{Iteration, TimeManager};
use engine_core::Score;

use super::{MIN_ROOT_DEPTH, Phase, Search};
use crate::SearchMode;

pub(super) struct Roots {
    by_thread: Vec<Option<Iteration>>,
    /// The last depth that the main thread finished.
    main_depth: u32,
    /// The greatest depth behind any result so far, so that the reported depth never falls.
    pub(super) reported_depth: u32,
    time_manager: TimeManager,
}

impl Roots {
    pub(super) fn new(threads: usize) -> Self {
        Self {
            by_thread: vec![None; threads],
            main_depth: 0,
            reported_depth: 0,
            time_manager: TimeManager::default(),
        }
    }

    /// The result to go by. Votes compare best moves, so several lines come from the main thread.
    pub(super) fn best(&self) -> Option<&Iteration> {
        let results: Vec<&Iteration> = self.by_thread.iter().flatten().collect();
        let first = *results.first()?;
        Some(if first.lines.len() > 1 {
            first
        } else {
            results[alphabeta::vote(&results)]
        })
    }
}

impl Search {
    /// The last depth that the main thread finished.
    pub(crate) fn root_depth(&self) -> u32 {
        self.roots.lock().main_depth
    }

    fn agreement_scale(&self, iteration: &Iteration) -> f64 {
        let best = iteration.lines[0].moves[0];
        let factor = || self.drive(|driver, tree| driver.time_factor(tree, best));
        let is_hybrid = self.config.mode == SearchMode::Hybrid;
        is_hybrid.then(factor).flatten().unwrap_or(1.0)
    }

    /// Publishes a thread's result, and ends the search if that result calls for it.
    pub(crate) fn publish(&self, thread: usize, iteration: &Iteration) {
        let mut roots = self.roots.lock();
        roots.by_thread[thread] = Some(iteration.clone());
        if let Some(best) = roots.best() {
            if self.config.mode == SearchMode::Hybrid {
                self.follow_root(best);
            }
            roots.reported_depth = roots.reported_depth.max(best.depth);
        }

        let score = Score::from_value(iteration.lines[0].value);
        let is_mate_asked_for =
            |moves: u32| matches!(score, Score::Mate(found) if found > 0 && found as u32 <= moves);
        if self.limits.mate.is_some_and(is_mate_asked_for) && !iteration.lines[0].is_lower_bound {
            self.advance_to(Phase::Halted);
        }
        if thread == 0 && iteration.complete {
            roots.main_depth = iteration.depth;
            if let Some(target) = self.ending.target {
                let scale = roots
                    .time_manager
                    .target_scale(&self.config.alphabeta, iteration)
                    * self.agreement_scale(iteration);
                let is_forced = self.root_moves.len() == 1 && iteration.depth >= 2 * MIN_ROOT_DEPTH;
                if is_forced || self.start.elapsed().as_secs_f64() >= target.as_secs_f64() * scale {
                    self.reach_target();
                }
            }
        }
    }
}
