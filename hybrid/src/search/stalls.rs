//! Noticing that an evaluator has stopped answering.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

use super::Search;
use crate::Fault;

/// A pause is a stall once it has lasted half of the search, within these bounds.
const SHORTEST_STALL: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// When the playouts, and the work of any kind, were last seen to grow.
pub(super) struct StallWatch<'a> {
    search: &'a Search,
    last_growth: [(u64, Instant); 2],
}

impl<'a> StallWatch<'a> {
    pub(super) fn new(search: &'a Search) -> Self {
        Self {
            search,
            last_growth: [(0, search.start); 2],
        }
    }

    pub(super) fn look(&mut self) {
        let playouts = self.search.counters.playouts.load(Relaxed);
        let work = playouts + self.search.counters.alphabeta_nodes.load(Relaxed);
        for (last, count) in self.last_growth.iter_mut().zip([playouts, work]) {
            if last.0 != count {
                *last = (count, Instant::now());
            }
        }
    }

    /// What has stalled, once the threads have had their time to return.
    pub(super) fn finding(mut self) -> Option<Fault> {
        self.look();
        let limit = (self.search.start.elapsed() / 2).clamp(SHORTEST_STALL, LONGEST_PAUSE);
        let [no_playouts, no_work] = self.last_growth.map(|(_, when)| when.elapsed() >= limit);
        if self.search.evaluating.load(SeqCst) > 0 {
            no_playouts.then_some(Fault::EvaluatorStalled)
        } else {
            (no_work && self.search.is_working()).then_some(Fault::ThreadStalled)
        }
    }
}
