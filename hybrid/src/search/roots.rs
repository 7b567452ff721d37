//! The root searches' results, one for each thread.

use alphabeta::{Iteration, TimeManager};

pub(super) struct Roots {
    by_thread: Vec<Option<Iteration>>,
    /// The greatest depth behind any result so far, so that the reported depth never falls.
    pub(super) reported_depth: u32,
    pub(super) time_manager: TimeManager,
}

impl Roots {
    pub(super) fn new(threads: usize) -> Self {
        Self {
            by_thread: vec![None; threads],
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

    pub(super) fn add(&mut self, thread: usize, iteration: &Iteration) {
        self.by_thread[thread] = Some(iteration.clone());
        let depth = self.best().map_or(0, |best| best.depth);
        self.reported_depth = self.reported_depth.max(depth);
    }
}
